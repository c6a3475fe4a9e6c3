//! Public links that last for one call.
//!
//! Each link belongs to a task of its own, which no trap, timeout or cancellation of the call can stop.
//! Its requests pass no gate and count against no budget.

mod record;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use record::{Link, Record};
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::inspect::Effects;
use super::{Answer, GoogleRequest, Response, send};
use crate::call::{Account, Call, Gateway, lock};
use crate::failure::{Exit, Failure};
use crate::guard::audit;

const CREATE: &str = "drive.permissions.create";

/// How long an ended call waits to hear whether its link was made. Withdrawing first could miss it.
const GRACE: Duration = Duration::from_secs(5);

/// How long a withdrawal may take before it is left to the next start.
const PATIENCE: Duration = Duration::from_secs(30);

/// When to stop trying to withdraw a link.
const GIVE_UP_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

/// The links of one call.
#[derive(Default)]
pub struct TemporaryLinks {
    ended: CancellationToken,
    /// Each gives a warning if its link stays open.
    keepers: Mutex<Vec<JoinHandle<Option<String>>>>,
}

impl TemporaryLinks {
    /// Starts the withdrawals when dropped, so that they happen even if nobody waits for them.
    pub fn guard(&self) -> DropGuard {
        self.ended.clone().drop_guard()
    }

    /// Withdraws every link, and gives a warning for each that is still open.
    pub async fn withdraw(&self) -> Vec<String> {
        self.ended.cancel();
        let keepers = std::mem::take(&mut *lock(&self.keepers));
        join_all(keepers).await.into_iter().flatten().flatten().collect()
    }
}

/// Only a link can be told from the permissions that were there before: an address may be another's alias.
pub(super) fn check(request: &GoogleRequest) -> Result<(), Failure> {
    let is_link = request.body.as_ref().is_some_and(|body| body["type"] == "anyone");
    if request.temporary && !(request.method.id == CREATE && is_link) {
        return Err(Failure::usage(format!("only a {CREATE} of type anyone can be temporary")));
    }
    Ok(())
}

/// Makes the link, unless the file has one: that one is the answer, and is neither changed nor withdrawn.
pub(super) async fn grant(call: &Call, request: GoogleRequest) -> Answer {
    let file_id = request.param("fileId").unwrap_or_default();
    if let Some(existing) = find_link(call, file_id).await? {
        return Ok(Response { status: 200, headers: Default::default(), body: existing.to_string().into() });
    }
    let link = Link::new(call.account().credentials.address(), endpoint(&call.gateway), file_id);
    let record = Record::write(&directory(&call.gateway), link).map_err(|error| {
        Failure::internal(format!("the temporary link cannot be recorded ({error}), so it was not made"))
            .with_hint("Make the server's state directory writable.")
    })?;
    call.usage.record_write();
    let chore = Call::chore(&call.gateway, &call.tool, &call.caller.account, PATIENCE);
    let (sender, answer) = oneshot::channel();
    let keeper = tokio::spawn(keep(chore, request, record, call.links.ended.clone(), sender));
    lock(&call.links.keepers).push(keeper);
    answer.await.unwrap_or_else(|_| Err(Failure::internal("the call ended before the link was made")))
}

async fn keep(
    chore: Call,
    request: GoogleRequest,
    record: Record,
    ended: CancellationToken,
    sender: oneshot::Sender<Answer>,
) -> Option<String> {
    let overdue = async {
        ended.cancelled().await;
        sleep(GRACE).await;
    };
    let answer = tokio::select! {
        answer = send::one(&chore, &request) => Some(answer),
        () = overdue => None,
    };
    let refused = matches!(&answer, Some(Err(failure)) if !failure.outcome_unknown);
    let made = answer.iter().flatten().find_map(|made| serde_json::from_slice::<Value>(&made.body).ok());
    _ = answer.map(|answer| sender.send(answer));
    if !refused {
        ended.cancelled().await;
        match withdraw(&chore, &record.link.file_id, made).await {
            Err(failure) if failure.exit != Exit::NotFound => return Some(left_open(&record, &failure)),
            _ => {}
        }
    }
    record.remove();
    None
}

/// Withdraws the links that a killed process left open for this account.
pub async fn withdraw_abandoned(gateway: Arc<Gateway>, account: Arc<Account>) {
    if gateway.settings.dry_run {
        return;
    }
    for record in Record::abandoned(&directory(&gateway)) {
        let Link { account: owner, endpoint: its_endpoint, file_id, .. } = &record.link;
        let is_ours = owner.as_ref().zip(account.credentials.address()).map(|(its, ours)| *its == ours);
        if is_ours == Some(false) || *its_endpoint != endpoint(&gateway) {
            continue;
        }
        let Some(tool) = gateway.catalog.tools().iter().find(|tool| tool.method(CREATE).is_some()) else {
            return;
        };
        match withdraw(&Call::chore(&gateway, tool, &account, PATIENCE), file_id, None).await {
            Ok(()) => {
                tracing::warn!("withdrew the public link that an earlier run left on Drive file {file_id}")
            }
            // The file is gone, unless it is only hidden from an account that may be another.
            Err(failure) if failure.exit == Exit::NotFound && is_ours.is_some() => {}
            Err(failure) => {
                tracing::warn!("{}", left_open(&record, &failure));
                if record.age() < GIVE_UP_AFTER {
                    continue;
                }
            }
        }
        record.remove();
    }
}

fn left_open(record: &Record, failure: &Failure) -> String {
    format!(
        "Drive file {} may still be open to anyone with the link ({}). The server tries again when it next \
         starts; drive_delete_permission closes it now.",
        record.link.file_id, failure.message
    )
}

/// `made` is Google's answer to the creation, if there was one.
async fn withdraw(chore: &Call, file_id: &str, made: Option<Value>) -> Result<(), Failure> {
    chore.deadline.restart();
    let work = async {
        let link = match made.filter(|made| made["id"].is_string()) {
            Some(made) => Some(made),
            None => find_link(chore, file_id).await?,
        };
        let Some(id) = link.as_ref().and_then(|link| link["id"].as_str()) else { return Ok(()) };
        let delete =
            GoogleRequest::of_host("drive.permissions.delete", &[("fileId", file_id), ("permissionId", id)])?;
        // Deleting twice does no harm, so even an unknown outcome is tried again.
        let outgoing = send::Outgoing { harmless: true, ..super::upload::outgoing(chore, &delete)? };
        // Closing a link matters more than recording it.
        let intent = audit::intend(chore, &Effects::of(&delete), false).await;
        let answer = send::with_retries(chore, &outgoing).await;
        intent.into_iter().for_each(|intent| intent.conclude(&answer));
        match answer {
            Err(failure) if failure.exit != Exit::NotFound => Err(failure),
            _ => Ok(()),
        }
    };
    timeout(PATIENCE, work)
        .await
        .unwrap_or_else(|_| Err(Failure::new(Exit::Timeout, "Google did not answer")))
}

async fn find_link(call: &Call, file_id: &str) -> Result<Option<Value>, Failure> {
    let mut token = String::new();
    loop {
        let fields = "nextPageToken,permissions(id,type,role)";
        let params = [("fileId", file_id), ("fields", fields), ("pageToken", &token)];
        let answer = send::one(call, &GoogleRequest::of_host("drive.permissions.list", &params)?).await?;
        let page: Value = serde_json::from_slice(&answer.body)
            .map_err(|_| Failure::new(Exit::Retryable, "Google's list of permissions is not JSON"))?;
        let link =
            page["permissions"].as_array().into_iter().flatten().find(|found| found["type"] == "anyone");
        match (link, page["nextPageToken"].as_str()) {
            (None, Some(next)) => token = next.to_owned(),
            _ => return Ok(link.cloned()),
        }
    }
}

fn directory(gateway: &Gateway) -> PathBuf {
    gateway.settings.paths.state.join("temporary-links")
}

fn endpoint(gateway: &Gateway) -> Option<String> {
    gateway.settings.google_endpoint.as_ref().map(ToString::to_string)
}
