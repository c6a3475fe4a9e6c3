//! Reads what a write will change, whichever plugin sends it, and says how much of that could be put back.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gatehouse_base::{Category, Exit, Failure, unique_name};
use gatehouse_egress::batch;
use gatehouse_google::undo::{Capture, Read, Record};
use gatehouse_google::{Effects, GoogleRequest, Method, Undoable, scopes};
use serde_json::{Value, json};
use tokio::sync::OwnedMutexGuard;

use super::admit::Admitted;
use crate::call::Call;

/// How often an API's module may name further reads, before a write and again after it.
pub const MAX_ROUNDS: usize = 50;

/// A record with a deeper body could not be parsed again.
const MAX_DEPTH: usize = 100;

const NO_SCOPE: &str = "the sign-in lacked a scope that undoing it takes";

/// A write that is about to leave, with the state that it will change.
pub struct Captured {
    pub record: Record,
    pub undoable: Undoable,
    pub caveat: String,
    /// Whether `--assistant` let it pass without a question, which holds only if it can be undone.
    pub must_be_undoable: bool,
    /// Keeps this process's other writes to its items waiting.
    pub turns: Vec<OwnedMutexGuard<()>>,
}

/// Gives a write its id, and says how much of it could be undone.
pub fn judge(call: &Call, request: &Admitted, effects: &mut Effects) {
    if request.is_read() {
        return;
    }
    effects.id = Some(unique_name());
    effects.undoable = match request {
        Admitted::Google(request) if call.account().journal.records() => plan(call, request).undoable,
        _ => Undoable::No,
    };
}

/// The module's answer, less what this sign-in has no scope for.
fn plan(call: &Call, request: &GoogleRequest) -> Capture {
    if request.body.as_ref().is_some_and(|body| depth(body) > MAX_DEPTH) {
        return Capture::no("its request is nested too deeply");
    }
    let mut capture = request.method.api().undo.capture_of(request);
    let Some(granted) = call.account().credentials.granted() else { return capture };
    let is_granted = |id: &str| Method::find(id).is_some_and(|method| scopes::permits(&granted, method));
    let needed = capture.before.iter().filter(|read| !read.optional).map(|read| read.method);
    if capture.undoable != Undoable::No && !needed.chain(capture.needs.iter().copied()).all(is_granted) {
        (capture.undoable, capture.caveat) = (Undoable::No, NO_SCOPE.to_owned());
    }
    capture.before.retain(|read| is_granted(read.method));
    capture
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Makes the reads before a write. `None` if it is not to be journalled.
pub async fn before(call: &Call, request: &Admitted, effects: &Effects) -> Result<Option<Captured>, Failure> {
    let (journal, is_undo) = (&call.account().journal, call.journal.undoes.get().is_some());
    // A temporary link is withdrawn again. An undo is always journalled, or it could not go on after a crash.
    let is_temporary = matches!(request, Admitted::Google(link) if link.temporary);
    if is_temporary || !(journal.records() || is_undo) {
        return Ok(None);
    }
    let mut record = Record { method: effects.method.clone(), ..Record::default() };
    let Admitted::Google(request) = request else {
        let caveat = "a plugin sent it to another service".to_owned();
        return Ok(Some(Captured {
            record,
            undoable: Undoable::No,
            caveat,
            must_be_undoable: false,
            turns: Vec::new(),
        }));
    };
    // This gives the right error for a missing sign-in or scope.
    call.sender.token(request.method).await?;
    copy(request, &mut record);
    let mut items = (request.method.api().undo.items)(&record);
    items.retain(|item| !item.starts_with("in:"));
    let turns = journal.take_turns(items).await;
    let must_be_undoable = call.account().policy.guards().assistant && !effects.approved && !is_undo;
    let (undoable, caveat) = read_before(call, request, &mut record, must_be_undoable).await?;
    Ok(Some(Captured { record, undoable, caveat, must_be_undoable, turns }))
}

pub fn copy(request: &GoogleRequest, record: &mut Record) {
    record.params = request.params();
    if request.body.as_ref().is_some_and(|body| *body != record.body) {
        record.body = request.body.clone().unwrap_or_default();
    }
    record.upload = request.media.as_ref().map(|media| (media.content_type.clone(), media.size()));
}

/// Fills `record.before`, and gives what can be undone now that the reads have been tried.
async fn read_before(
    call: &Call,
    request: &GoogleRequest,
    record: &mut Record,
    must_be_undoable: bool,
) -> Result<(Undoable, String), Failure> {
    let Capture { undoable, caveat, before: mut reads, .. } = plan(call, request);
    for _ in 0..MAX_ROUNDS {
        let outcome = read_into(call, Some(request), reads, &mut record.before).await;
        match outcome {
            _ if undoable == Undoable::No => return Ok((undoable, caveat)),
            Ok(()) => {}
            // The same call can be made again, and undone then.
            Err(failure) if is_passing(&failure) => return Err(failure),
            // Nobody is to be asked about a write to an item or a range that does not exist.
            Err(failure) if must_be_undoable && matches!(failure.http_status, Some(400 | 404)) => {
                return Err(failure);
            }
            Err(failure) if failure.exit == Exit::AuthRequired => {
                return Ok((Undoable::No, NO_SCOPE.to_owned()));
            }
            Err(failure) => {
                return Ok((
                    Undoable::No,
                    format!("its state before could not be read ({})", failure.message),
                ));
            }
        }
        reads = (request.method.api().undo.further)(record);
        reads.retain(|read| !record.before.contains_key(&read.name));
        if reads.is_empty() {
            return Ok(match (request.method.api().undo.shortfall)(record) {
                Some(shortfall) => (Undoable::Partly, shortfall.to_owned()),
                None => (undoable, caveat),
            });
        }
    }
    Ok((Undoable::No, "it changed more than the journal reads for one write".to_owned()))
}

fn is_passing(failure: &Failure) -> bool {
    matches!(failure.category, Category::Transient | Category::RateLimited | Category::AuthInvalid)
        || failure.http_status.is_some_and(|status| status >= 500)
}

/// Sends `reads` together and keeps each answer that came. `write` is the one that they come before.
pub async fn read_into(
    call: &Call,
    write: Option<&GoogleRequest>,
    reads: Vec<Read>,
    answers: &mut BTreeMap<String, Value>,
) -> Result<(), Failure> {
    let mut unknown = Vec::new();
    for read in reads {
        let params: Vec<_> = read.params.iter().map(|(name, value)| (*name, value.as_str())).collect();
        let mut request = GoogleRequest::of_host(read.method, &params)?;
        request.body.clone_from(&read.body);
        let proved = read.is_current.zip(write).and_then(|(is_current, write)| {
            call.journal.last_answer(&request).filter(|answer| is_current(write, answer))
        });
        match proved {
            Some(answer) => _ = answers.insert(read.name, answer),
            None => unknown.push((read, request)),
        }
    }
    // The plugin never sees these answers, so they do not count against its limits.
    let sender = call.gateway.sender(call.account(), &call.tool, call.sender.deadline.remaining());
    sender.usage.keys.add(call.sender.usage.keys.all());
    let numbered = unknown.iter().map(|(_, request)| request).enumerate().collect();
    let mut outcome = Ok(());
    for (position, answer) in batch::read_together(&sender, numbered).await {
        let (read, request) = &unknown[position];
        if read.is_current.is_some() || write.is_none() {
            call.journal.remember(request, &answer);
        }
        let answer = answer.and_then(|response| match request.is_download() {
            true => Ok(json!({"base64": STANDARD.encode(response.body)})),
            false => {
                parse(&response.body).ok_or_else(|| Failure::internal("the answer is nested too deeply"))
            }
        });
        match answer {
            Ok(answer) => _ = answers.insert(read.name.clone(), answer),
            Err(failure) if read.optional && !is_passing(&failure) => {
                _ = answers.insert(read.name.clone(), Value::Null)
            }
            Err(failure) => outcome = Err(failure),
        }
    }
    outcome
}

pub fn parse(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(if body.is_empty() { b"{}" } else { body }).ok()
}
