//! Has a write and what it will change on disk before it leaves, and adds its outcome afterwards.

use std::sync::Arc;
use std::time::Duration;

use gatehouse_base::{Answer, Failure, unique_name};
use gatehouse_google::undo::{Record, Undo};
use gatehouse_google::{Effects, Undoable};
use serde_json::json;
use tokio::sync::OwnedMutexGuard;

use super::admit::Admitted;
use super::capture::{Captured, MAX_ROUNDS, copy, parse, read_into};
use crate::audit::Decision;
use crate::call::Call;
use crate::journal::{Beginning, Ending, Head, Store, now};

/// How long after its first write a server asks Google whose a bare token is. No call waits for that.
const PROOF_DELAY: Duration = Duration::from_secs(60);

/// A write that is in the journal. If it is never concluded, its outcome reads as unknown.
pub struct Begun {
    id: String,
    store: Arc<Store>,
    head: Head,
    record: Record,
    /// None for a web request.
    undo: Option<&'static Undo>,
    _turns: Vec<OwnedMutexGuard<()>>,
}

/// Puts a write in the journal, or refuses it. `None` if nothing was captured, since it is not to be journalled.
pub async fn begin(
    call: &Call,
    request: &mut Admitted,
    effects: &Effects,
    captured: Option<Captured>,
) -> Result<Option<Begun>, Failure> {
    let Some(Captured { mut record, undoable, caveat, turns, .. }) = captured else { return Ok(None) };
    let (journal, id) = (&call.account().journal, effects.id.clone().unwrap_or_else(unique_name));
    let mut head = Head {
        change: call.journal.change.get().unwrap_or(&id).clone(),
        tool: call.tool.spec.name.clone(),
        client: call.caller.stored_name(),
        method: effects.method.clone(),
        undoable,
        caveat,
        undoes: call.journal.undoes.get().cloned(),
        ..Head::default()
    };
    let mut undo = None;
    if let Admitted::Google(request) = request {
        let module = *undo.insert(&request.method.api().undo);
        if undoable != Undoable::No {
            (module.amend)(request, &record);
            copy(request, &mut record);
        }
        head.items = (module.items)(&record);
    }
    let kept = async {
        let client = call.caller.run_key();
        let (store, run) = (journal.store().await?.clone(), journal.run_of(client).await?);
        let beginning = Beginning { record, resource_keys: call.sender.usage.keys.all() };
        let Beginning { record, .. } = store.begin(&id, client, &run, &head, beginning).await?;
        Ok((store, record))
    };
    let kept = kept.await.map_err(unrecorded);
    if let Err(refusal) = &kept {
        call.record_refusal(effects, Decision::Refused, refusal);
    }
    let (store, record) = kept?;
    call.journal.change.get_or_init(|| id.clone());
    if journal.wants_proof() {
        let (gateway, account) = (call.gateway.clone(), call.caller.account.clone());
        tokio::spawn(async move {
            tokio::time::sleep(PROOF_DELAY).await;
            account.journal.file_under_owner(&gateway.egress).await;
        });
    }
    Ok(Some(Begun { id, store, head, record, undo, _turns: turns }))
}

fn unrecorded(failure: Failure) -> Failure {
    if failure.is_refusal() {
        return failure;
    }
    Failure::refused(format!("the write was not sent, since it could not be undone: {}", failure.message))
        .with_hint("Mend that, move the state directory with GATEHOUSE_STATE_DIR, or start with --no-undo.")
}

impl Begun {
    /// Adds Google's answer and the reads after it. The write has left, so trouble here is only noted.
    pub async fn conclude(mut self, call: &Call, answer: &Answer) {
        let outcome = match answer {
            Ok(response) => self.complete(call, &response.body).await,
            Err(failure) if failure.outcome_unknown => Ok(()),
            Err(_) => self.store.remove(&self.id).await,
        };
        if let Err(failure) = outcome {
            tracing::warn!("the journal lacks the outcome of write {}: {}", self.id, failure.message);
            call.note(
                "The journal could not record the outcome of this change, so `gatehouse undo` may not restore it.",
            );
        }
    }

    async fn complete(&mut self, call: &Call, body: &[u8]) -> Result<(), Failure> {
        let time = now();
        self.head.answered = true;
        let Some(undo) = self.undo else { return self.save(time).await };
        self.record.answer = Some(parse(body).unwrap_or_else(|| json!({})));
        self.head.items = (undo.items)(&self.record);
        // The answer is saved first, since the call may end during the reads.
        self.save(time).await?;
        let mut outcome = Ok(());
        for _ in 0..MAX_ROUNDS {
            let mut reads = (undo.after)(&self.record);
            reads.retain(|read| !self.record.after.contains_key(&read.name));
            if reads.is_empty() || outcome.is_err() {
                break;
            }
            outcome = read_into(call, None, reads, &mut self.record.after).await;
        }
        if !self.record.after.is_empty() {
            self.head.items = (undo.items)(&self.record);
            self.save(time).await?;
        }
        outcome.or_else(|failure| if self.head.undoable == Undoable::No { Ok(()) } else { Err(failure) })
    }

    async fn save(&self, time: i64) -> Result<(), Failure> {
        let ending = Ending { answer: self.record.answer.clone(), after: self.record.after.clone() };
        self.store.end(&self.id, time, &self.head, ending).await
    }

    /// What the write has changed or made so far.
    pub fn items_after(&self, answer: &Answer) -> Vec<String> {
        let (Some(undo), Ok(response)) = (self.undo, answer) else { return Vec::new() };
        let record = Record { answer: parse(&response.body), ..self.record.clone() };
        (undo.items)(&record).into_iter().collect()
    }
}
