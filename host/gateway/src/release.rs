//! Sends a held call that a person has approved, through the same stages as any other.

use std::sync::Arc;

use futures_util::future::try_join_all;
use gatehouse_base::{Exit, Failure, Provenance};
use gatehouse_google::Description;

use crate::account::Account;
use crate::call::{Call, Caller};
use crate::gateway::Gateway;
use crate::holds::{Answered, Content, Hold, Holds, Review, State};
use crate::stages::approve::{self, Cleared};
use crate::stages::{check, recipients, write};

const CHANGED: &str = "its target, or whom it reaches, has changed since it was held";

impl Holds {
    /// Sends what `review` showed, once, if the rules of `gateway` and `account` still allow it. Those must be the
    /// server's that held it. After an `Err`, nothing was sent and it still waits.
    pub async fn approve(
        &self,
        review: &Review,
        gateway: &Arc<Gateway>,
        account: Arc<Account>,
    ) -> Result<Answered, Failure> {
        let hold = &review.hold;
        if hold.state != State::Waiting {
            return Ok(Answered::Already(hold.clone()));
        }
        let tool = match account.policy.find(&gateway.catalog, &hold.tool) {
            Ok(tool) => tool,
            Err(refusal) => return self.fail(hold, &refusal).await,
        };
        let caller = Caller { client: hold.client.clone(), ..Caller::new(account) };
        let call = Call::new(gateway, tool, caller, Provenance::default());
        let answered = self.release(&call, review).await;
        gateway.audit.flush().await;
        answered
    }

    async fn release(&self, call: &Call, review: &Review) -> Result<Answered, Failure> {
        let hold = &review.hold;
        let address = in_time(call, recipients::own_address(call)).await?;
        if address != hold.account {
            let [held, here] =
                [&hold.account, &address].map(|address| address.as_deref().unwrap_or("an unknown account"));
            return Err(Failure::usage(format!(
                "this call was held for {held}, but these credentials are those of {here}"
            ))
            .with_hint("Nothing was sent. Approve it with the credentials of the server that held it."));
        }
        let (list, shown) = match in_time(call, recheck(call, review)).await {
            Ok(checked) => checked,
            Err(failure) if may_pass(&failure) => return Err(failure),
            Err(failure) => return self.fail(hold, &failure).await,
        };
        if shown != review.requests {
            let reasons = approve::reasons(call, list.iter().map(|(_, effects)| effects));
            let (id, origin, requests) = (hold.id.clone(), review.origin.clone(), review.frozen.clone());
            let mut again = hold.then(State::Waiting, None);
            let text = again
                .fill([reasons, vec![CHANGED.to_owned()]].concat(), &Content { id, origin, requests, shown });
            return match self.store.advance(&again, Some(text)).await? {
                true => Ok(Answered::Changed(again)),
                false => self.overtaken(hold).await,
            };
        }

        // The person may have taken long to answer, and it may have expired meanwhile.
        let claimed = hold.then(State::Sending, None);
        if claimed.changed >= hold.expires || !self.store.advance(&claimed, None).await? {
            return self.overtaken(hold).await;
        }
        let (total, mut sent, mut made) = (list.len(), 0, Vec::new());
        let (mut state, mut outcome) = (State::Done, "The user approved it, and it was done.".to_owned());
        for (request, mut effects) in list {
            effects.approved = true;
            let failure = match in_time(call, write(call, request, &effects)).await {
                Ok(response) => {
                    sent += 1;
                    made.extend(effects.made_id(&response));
                    continue;
                }
                Err(failure) => failure,
            };
            if sent == 0
                && !failure.outcome_unknown
                && (may_pass(&failure) || !call.sender.usage.has_written())
            {
                self.store.advance(&claimed.then(State::Waiting, None), None).await?;
                return Err(failure);
            }
            let part = if total > 1 {
                format!("{sent} of its {total} requests were done, and then ")
            } else {
                String::new()
            };
            state = if failure.outcome_unknown { State::Unknown } else { State::Failed };
            outcome = format!("The user approved it, but {part}it failed: {failure}");
            break;
        }
        let ended = Hold { made, ..claimed.then(state, Some(outcome)) };
        // It has been sent, so no error may say otherwise. The claim stays, and is in time reported as unknown.
        if let Err(failure) = self.store.advance(&ended, None).await {
            tracing::warn!("the outcome of the held call {} was not stored: {}", ended.id, failure.message);
        }
        Ok(Answered::Now(ended))
    }

    async fn fail(&self, hold: &Hold, failure: &Failure) -> Result<Answered, Failure> {
        let failed = hold.then(
            State::Failed,
            Some(format!("The user approved it, but it can no longer be sent: {failure}")),
        );
        if self.store.advance(&failed, None).await? {
            Ok(Answered::Now(failed))
        } else {
            self.overtaken(hold).await
        }
    }

    /// For a hold that has moved on since it was shown.
    async fn overtaken(&self, hold: &Hold) -> Result<Answered, Failure> {
        let now = self.find(&hold.id).await?;
        Ok(if now.state == State::Waiting { Answered::Changed(now) } else { Answered::Already(now) })
    }
}

/// The requests as they would leave now, and what a person would be shown of them.
async fn recheck(call: &Call, review: &Review) -> Result<(Vec<Cleared>, Vec<Description>), Failure> {
    if call.is_dry_run() {
        return Err(Failure::refused("the server's safety profile now makes every call a dry run"));
    }
    call.gateway.admit_call(call.account(), &call.tool).await?;
    let mut list = Vec::new();
    for frozen in &review.frozen {
        list.push(check(call, frozen.clone().thaw()?).await?);
    }
    let shown =
        try_join_all(list.iter_mut().map(|(request, effects)| approve::describe(call, request, effects)))
            .await?;
    Ok((list, shown))
}

/// Whether approving it again later could work.
fn may_pass(failure: &Failure) -> bool {
    failure.retryable() || failure.exit == Exit::AuthRequired
}

async fn in_time<T>(call: &Call, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    tokio::select! {
        () = call.sender.deadline.passed() => Err(call.sender.interrupted(Failure::new(Exit::Timeout, "Google did not answer in time"))),
        outcome = work => outcome,
    }
}
