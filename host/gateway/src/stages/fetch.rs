//! Takes a plugin's list of requests through the stages: reads together, and writes one at a time.

use std::collections::VecDeque;

use gatehouse_base::{Answer, Failure, Request, Stop};

use super::approve::{self, Cleared};
use super::{check, fence, journal_and_send, prepare, send};
use crate::call::Call;

/// Answers in the order asked. An `Err` ends the whole call.
pub async fn fetch(call: &Call, requests: Vec<Request>) -> Result<Vec<Answer>, Stop> {
    call.sender.usage.count_requests(requests.len())?;
    fence::look_ahead(call, &requests).await;
    let mut list = Vec::new();
    for request in requests {
        list.push(check(call, request).await);
    }
    approve::obtain(call, &mut list).await?;
    let answers = match list.iter().flatten().all(|(request, _)| request.is_read()) {
        true => send::reads(call, &list).await,
        false => in_order(call, list.into()).await?,
    };
    send::stop_dry_run_if_signed_out(call, &answers)?;
    call.sender.usage.check_bytes()?;
    Ok(answers)
}

/// One at a time, since concurrent writes to one item can overwrite each other.
async fn in_order(call: &Call, mut list: VecDeque<Result<Cleared, Failure>>) -> Result<Vec<Answer>, Stop> {
    let mut answers = Vec::new();
    while let Some(checked) = list.pop_front() {
        let (mut request, mut effects) = match checked {
            Ok((request, effects)) if !request.is_read() => (request, effects),
            read_or_refusal => {
                answers.extend(send::reads(call, &[read_or_refusal]).await);
                continue;
            }
        };
        send::stop_dry_run(call, &request)?;
        match prepare(call, &mut request, &effects).await {
            Ok(Some(captured)) if captured.must_be_undoable && captured.undoable < effects.undoable => {
                effects.undoable = captured.undoable;
                // Other writes to the item must not wait for a person, and its state may change meanwhile.
                drop(captured);
                list.push_front(Ok((request, effects)));
                approve::obtain_after_all(call, list.make_contiguous()).await?;
            }
            Ok(captured) => answers.push(journal_and_send(call, request, &effects, captured).await),
            Err(failure) => answers.push(Err(failure)),
        }
    }
    Ok(answers)
}
