//! The stages that every request passes, a read too. Each is a function in a module beside this one.
//!
//! [`decide`] has those that can refuse it. Then `fetch` asks a person if one must agree, and sends the reads.
//! A write goes on through [`prepare`] and [`journal_and_send`].

pub mod admit;
pub mod approve;
mod capture;
pub mod fence;
pub mod fetch;
mod filter;
pub mod guards;
mod inspect;
mod journal;
pub mod recipients;
mod send;
mod undo;
mod version;

use admit::Admitted;
use approve::Cleared;
use capture::Captured;
use gatehouse_base::{Answer, Failure, Request};
use gatehouse_google::{Effects, Undoable};
pub use undo::Undoing;

use crate::call::Call;

/// Leaves in `effects` as much as was learnt, even when a stage refuses.
async fn decide(call: &Call, request: Request, effects: &mut Effects) -> Result<Admitted, Failure> {
    let mut request = admit::admit(call, request)?;
    fence::admit(call, &mut request, effects).await?;
    inspect::inspect(call, &mut request, effects).await?;
    fence::admit_imports(call, effects)?;
    capture::judge(call, &request, effects);
    guards::admit_classes(call, effects).await?;
    guards::count_items(call, &request, effects).await?;
    recipients::admit(call, effects).await?;
    guards::check_budgets(call, effects).await?;
    Ok(request)
}

/// Decides on a request, and puts a refusal in the audit log.
pub async fn check(call: &Call, request: Request) -> Result<Cleared, Failure> {
    let mut effects = admit::declared_effects(&request);
    let decided = decide(call, request, &mut effects).await;
    if let Err(refusal) = &decided {
        guards::record_refusal(call, &effects, refusal);
    }
    decided.map(|request| (request, effects))
}

/// Sends a write that a person has approved.
pub async fn write(call: &Call, mut request: Admitted, effects: &Effects) -> Answer {
    let captured = prepare(call, &mut request, effects).await?;
    journal_and_send(call, request, effects, captured).await
}

/// Reads what the write will change.
async fn prepare(
    call: &Call,
    request: &mut Admitted,
    effects: &Effects,
) -> Result<Option<Captured>, Failure> {
    fence::admit_again(call, request, effects).await?;
    let mut captured = capture::before(call, request, effects).await?;
    // The request alone does not show that a deleted passage holds a drawing, say.
    if let Some(captured) = &mut captured
        && captured.must_be_undoable
        && effects.undoable.min(captured.undoable) == Undoable::Wholly
        && !captured.record.before.is_empty()
        && !undo::losses(call, &captured.record).await?.is_empty()
    {
        captured.undoable = Undoable::Partly;
    }
    Ok(captured)
}

async fn journal_and_send(
    call: &Call,
    mut request: Admitted,
    effects: &Effects,
    captured: Option<Captured>,
) -> Answer {
    version::check(call, &request, captured.as_ref()).await?;
    let begun = journal::begin(call, &mut request, effects, captured).await?;
    let outline = filter::outline(&request);
    let answer = record_and_send(call, request, effects).await;
    if let Some(begun) = begun {
        begun.conclude(call, &answer).await;
    }
    filter::written(call, outline, answer).await
}

async fn record_and_send(call: &Call, request: Admitted, effects: &Effects) -> Answer {
    let intent = guards::count_and_record(call, effects).await?;
    let answer = send::write(call, request, effects).await;
    intent.conclude(effects, &answer);
    answer
}
