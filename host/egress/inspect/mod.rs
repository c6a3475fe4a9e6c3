//! Reads a write for what it would do: its real class, and whom it would reach.
//!
//! Inspectors fail closed. A body with a key or shape that Discovery lacks is refused, since Google accepts
//! other spellings, and whatever they cannot bound is reported as such.

mod calendar;
mod comments;
mod drive;
mod editors;
mod effects;
mod formula;
mod gmail;
mod headers;
mod shape;

pub use effects::{Effects, Recipient};
use serde_json::Value;
pub use shape::has_repeated_key;

use super::{GoogleRequest, Media, send};
use crate::call::Call;
use crate::failure::{Exit, Failure};

/// A list of grants that runs longer is not bounded.
const MAX_PAGES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Enough to know the class, and the recipients that the request names.
    Class,
    /// Everyone it reaches, which can take reads of the host's own. What was read is then what is sent.
    Reach,
}

pub async fn inspect(call: &Call, request: &mut GoogleRequest, depth: Depth) -> Result<Effects, Failure> {
    shape::check(request)?;
    let own_address = call.account().credentials.address().map(|address| address.to_lowercase());
    let mut inspector = Inspector { call, depth, own_address, effects: Effects::of(request) };
    match request.method.api() {
        "gmail" => inspector.gmail(request).await?,
        "drive" => inspector.drive(request).await?,
        "calendar" => inspector.calendar(request).await?,
        "docs" | "sheets" => inspector.editor(request),
        _ => {}
    }
    // A message's body would show as base64, and it has facts of its own.
    if depth == Depth::Reach && !request.method.id.ends_with(".send") {
        inspector.effects.note("Request", &request.body.as_ref().map(Value::to_string).unwrap_or_default());
        let upload =
            request.media.as_ref().map(|media| format!("{} bytes of {}", media.size(), media.content_type));
        inspector.effects.note("Upload", &upload.unwrap_or_default());
    }
    Ok(inspector.effects)
}

struct Inspector<'a> {
    call: &'a Call,
    depth: Depth,
    /// In lower case.
    own_address: Option<String>,
    effects: Effects,
}

impl Inspector<'_> {
    fn is_deep(&self) -> bool {
        self.depth == Depth::Reach
    }

    fn is_own(&self, address: &str) -> bool {
        self.own_address.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(address))
    }

    /// Makes an upload's present bytes the ones that are sent. They count against the call's memory.
    fn freeze<'m>(&self, media: &'m mut Media, limit: u64) -> Result<&'m [u8], Failure> {
        self.call.usage.count_bytes(media.size().min(limit) as usize)?;
        media.freeze(limit)
    }

    /// A read of the host's own. The plugin never sees the answer.
    async fn look_up(&self, id: &str, params: &[(&str, &str)]) -> Result<Value, Failure> {
        let answer = send::one(self.call, &GoogleRequest::of_host(id, params)?).await?;
        serde_json::from_slice(&answer.body).ok().filter(Value::is_object).ok_or_else(|| {
            Failure::new(
                Exit::Retryable,
                format!("Google's answer to {id} is not JSON, so nothing was changed"),
            )
        })
    }

    /// Every grant under `key` in a list of who has access. If the account may not see it, nothing is bounded.
    async fn grants(&mut self, id: &str, params: &[(&str, &str)], key: &str) -> Result<Vec<Value>, Failure> {
        let (mut grants, mut token) = (Vec::new(), String::new());
        for _ in 0..MAX_PAGES {
            let page = match self.look_up(id, &[params, &[("pageToken", token.as_str())]].concat()).await {
                Err(failure) if self.lacks_scope(&failure) => {
                    let remedy = "run `host auth login` with the server's flags";
                    self.effects.cannot_bound(format!("the sign-in does not cover {id} ({remedy})"));
                    return Ok(grants);
                }
                Err(failure) if failure.exit == Exit::PermissionDenied => break,
                page => page?,
            };
            grants.extend_from_slice(items(&page[key]));
            match text(&page["nextPageToken"]) {
                // Everything has an owner, so an empty list is a hidden one.
                "" if grants.is_empty() => break,
                "" => return Ok(grants),
                next => token = next.to_owned(),
            }
        }
        self.effects.cannot_bound(format!("{id} does not tell this account who has access there"));
        Ok(grants)
    }

    fn lacks_scope(&self, failure: &Failure) -> bool {
        failure.exit == Exit::AuthRequired
            && (failure.http_status == Some(403)
                || self.call.account().credentials.granted_scopes().is_some())
    }
}

fn body(request: &GoogleRequest) -> &Value {
    request.body.as_ref().unwrap_or(&Value::Null)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Calls `visit` with every scalar under `value` and the nearest key above it.
fn each_scalar<'a>(key: &'a str, value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, member)| each_scalar(key, member, visit)),
        Value::Array(items) => items.iter().for_each(|item| each_scalar(key, item, visit)),
        scalar => visit(key, scalar),
    }
}
