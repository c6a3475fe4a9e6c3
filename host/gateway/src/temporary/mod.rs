//! Public links that last for one call.
//!
//! Each link belongs to a task of its own, which no trap, timeout or cancellation of the call can stop.
//! Its requests pass no gate and count against no budget.

mod record;

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use gatehouse_base::{Answer, Exit, Failure, Response, lock, off_thread};
use gatehouse_egress::{Sender, send};
use gatehouse_google::{GoogleRequest, public_link};
use record::{Link, Record, VERSION};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::audit::Recorder;

/// How long an ended call waits to hear whether its link was made. Withdrawing first could miss it.
const GRACE: Duration = Duration::from_secs(5);

/// How long one try at a withdrawal may take.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// The pause before a failed withdrawal is tried again. It doubles each time, from the first to the second.
const PAUSES: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(600)];

/// When to stop trying to withdraw a link.
const GIVE_UP_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

/// Is cancelled when the process is about to exit.
static EXITING: LazyLock<CancellationToken> = LazyLock::new(CancellationToken::new);

/// The task of every open link, whatever has become of its call.
static LINK_TASKS: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

/// Withdraws every link of this process, and lets no call make another.
pub async fn withdraw_all() {
    EXITING.cancel();
    LINK_TASKS.close();
    LINK_TASKS.wait().await;
}

/// The links of one call.
#[derive(Default)]
pub struct TemporaryLinks {
    ended: CancellationToken,
    /// Each gives a warning if its link stays open.
    tasks: Mutex<Vec<JoinHandle<Option<String>>>>,
}

/// What it takes to close a link, whatever has become of the call that made it.
pub struct Cleanup {
    pub sender: Sender,
    pub recorder: Recorder,
    /// Where open links are noted.
    pub directory: PathBuf,
}

impl TemporaryLinks {
    /// Makes the link, unless the file has one: that one is the answer, and is neither changed nor withdrawn.
    pub async fn grant(&self, sender: &Sender, cleanup: Cleanup, request: GoogleRequest) -> Answer {
        if let Some(existing) = find_link(sender, public_link::file_id(&request)).await? {
            return Ok(Response::ok(existing.to_string().into()));
        }
        sender.usage.record_write();
        let (answered, answer) = oneshot::channel();
        let task = LINK_TASKS.spawn(make_and_withdraw(cleanup, request, self.ended.clone(), answered));
        lock(&self.tasks).push(task);
        answer.await.unwrap_or_else(|_| Err(Failure::internal("the call ended before the link was made")))
    }

    /// Starts the withdrawals when dropped, so that they happen even if nobody waits for them.
    pub fn guard(&self) -> DropGuard {
        self.ended.clone().drop_guard()
    }

    /// Withdraws every link, and gives a warning for each that is still open.
    pub async fn withdraw(&self) -> Vec<String> {
        self.ended.cancel();
        let tasks = std::mem::take(&mut *lock(&self.tasks));
        join_all(tasks).await.into_iter().flatten().flatten().collect()
    }
}

/// Puts a link on disk before it is made. This runs in the link's task, so an exit either waits for it or prevents it.
async fn record(cleanup: &Cleanup, file_id: String) -> Result<Record, Failure> {
    if EXITING.is_cancelled() {
        let message = "the server is stopping, so the temporary link was not made";
        return Err(Failure::new(Exit::Cancelled, message));
    }
    let (sender, directory) = (&cleanup.sender, cleanup.directory.clone());
    let link =
        Link { version: VERSION, account: sender.credentials.address(), endpoint: endpoint(sender), file_id };
    off_thread(move || Record::write(&directory, link)).await
}

/// Makes a link, and withdraws it once its call has `ended`. Gives a warning if the link stays open.
async fn make_and_withdraw(
    cleanup: Cleanup,
    request: GoogleRequest,
    ended: CancellationToken,
    answered: oneshot::Sender<Answer>,
) -> Option<String> {
    let record = match record(&cleanup, public_link::file_id(&request).to_owned()).await {
        Ok(record) => record,
        Err(failure) => {
            _ = answered.send(Err(failure));
            return None;
        }
    };
    let unneeded = || EXITING.run_until_cancelled(ended.cancelled());
    let overdue = async {
        unneeded().await;
        sleep(GRACE).await;
    };
    let answer = tokio::select! {
        answer = send::one(&cleanup.sender, &request) => Some(answer),
        () = overdue => None,
    };
    let refused = matches!(&answer, Some(Err(failure)) if !failure.outcome_unknown);
    let made = answer.iter().flatten().find_map(|made| serde_json::from_slice::<Value>(&made.body).ok());
    if let Some(answer) = answer {
        _ = answered.send(answer);
    }
    if !refused {
        unneeded().await;
        if let Err(failure) = withdraw(&cleanup, &record.link.file_id, made.clone()).await
            && failure.exit != Exit::NotFound
        {
            // The call's result may reach nobody.
            let warning = left_open(&record, &failure);
            tracing::warn!("{warning}");
            LINK_TASKS.spawn(keep_withdrawing(cleanup, record, made));
            return Some(warning);
        }
    }
    record.remove().await;
    None
}

/// A server can run for weeks, so a link is not left to its next start. The last try is made at the exit.
async fn keep_withdrawing(cleanup: Cleanup, record: Record, made: Option<Value>) {
    let [mut pause, longest] = PAUSES;
    while !EXITING.is_cancelled() {
        EXITING.run_until_cancelled(sleep(pause)).await;
        match withdraw(&cleanup, &record.link.file_id, made.clone()).await {
            Err(failure) if failure.exit != Exit::NotFound => pause = longest.min(2 * pause),
            _ => return record.remove().await,
        }
    }
}

/// Withdraws the links that a killed process left open for this account.
pub(crate) async fn withdraw_abandoned(cleanup: &Cleanup) {
    let directory = cleanup.directory.clone();
    for record in off_thread(move || Ok(Record::abandoned(&directory))).await.unwrap_or_default() {
        let Link { account: owner, endpoint: its_endpoint, file_id, .. } = &record.link;
        let is_ours =
            owner.as_ref().zip(cleanup.sender.credentials.address()).map(|(its, ours)| *its == ours);
        if is_ours == Some(false) || *its_endpoint != endpoint(&cleanup.sender) {
            continue;
        }
        match withdraw(cleanup, file_id, None).await {
            Ok(()) => {
                tracing::warn!("withdrew the public link that an earlier run left on Drive file {file_id}")
            }
            // The file is gone, unless it is only hidden from an account that may be another.
            Err(failure) if failure.exit == Exit::NotFound && is_ours.is_some() => {}
            Err(failure) => {
                tracing::warn!("{}", left_open(&record, &failure));
                if record.age < GIVE_UP_AFTER {
                    continue;
                }
            }
        }
        record.remove().await;
    }
}

fn left_open(record: &Record, failure: &Failure) -> String {
    format!(
        "Drive file {} may still be open to anyone with the link ({}). The server will try again; \
         drive_delete_permission closes it now.",
        record.link.file_id, failure.message
    )
}

/// `made` is Google's answer to the creation, if there was one.
async fn withdraw(cleanup: &Cleanup, file_id: &str, made: Option<Value>) -> Result<(), Failure> {
    cleanup.sender.deadline.restart();
    let work = async {
        let link = match made.filter(|made| made["id"].is_string()) {
            Some(made) => Some(made),
            None => find_link(&cleanup.sender, file_id).await?,
        };
        let Some(id) = link.as_ref().and_then(|link| link["id"].as_str()) else { return Ok(()) };
        let withdrawal = public_link::withdrawal(file_id, id)?;
        let effects = withdrawal.method.api().effects(&withdrawal);
        // Closing a link matters more than recording it.
        let intent = cleanup.recorder.intend(&effects, false).await;
        let answer = send::repeatable(&cleanup.sender, &withdrawal).await;
        if let Ok(intent) = intent {
            intent.conclude(&effects, &answer);
        }
        match answer {
            Err(failure) if failure.exit != Exit::NotFound => Err(failure),
            _ => Ok(()),
        }
    };
    timeout(PATIENCE, work)
        .await
        .unwrap_or_else(|_| Err(Failure::new(Exit::Timeout, "Google did not answer")))
}

async fn find_link(sender: &Sender, file_id: &str) -> Result<Option<Value>, Failure> {
    public_link::find(file_id, |request| async move { send::one(sender, &request).await }).await
}

fn endpoint(sender: &Sender) -> Option<String> {
    sender.egress.endpoint.as_ref().map(ToString::to_string)
}
