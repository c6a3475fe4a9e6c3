//! Reads a write for what it would do: its real class, and whom it would reach.
//!
//! Inspectors fail closed. A body with a key or shape that Discovery lacks is refused, since Google accepts
//! other spellings, and whatever they cannot bound is reported as such.

use futures_util::future::BoxFuture;
use gatehouse_base::{Answer, Category, Exit, Failure, Media};
use serde_json::Value;

use crate::effects::Effects;
use crate::marked::MarkedFormulas;
use crate::reads::read_pages;

/// Of a list that has more pages, the inspector cannot tell everyone on it.
const MAX_PAGES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Enough to know the class, and the recipients that the request names.
    Class,
    /// Everyone it reaches, which can take reads of the host's own. What was read is then what is sent.
    Reach,
}

/// What an inspector may ask of the call whose request it reads.
pub trait Lookups: Sync {
    /// A read of the host's own, by method id. The plugin never sees the answer.
    fn read<'a>(&'a self, id: &'a str, params: &'a [(&str, &str)]) -> BoxFuture<'a, Answer>;
    /// Counts bytes that are about to be held against the call's memory.
    fn hold(&self, bytes: usize) -> Result<(), Failure>;
    /// Whether the policy lets this tool do the job of the command `id`.
    fn admit_job(&self, id: &str) -> Result<(), Failure>;
    fn marked_formulas(&self) -> &MarkedFormulas;
    /// Adds a line to the call's result.
    fn note(&self, line: &str);
    /// Whether the sign-in's scopes are known without asking Google.
    fn knows_scopes(&self) -> bool;
    fn is_dry_run(&self) -> bool;
    /// Whether a fence hides some of Drive, which a formula could import.
    fn hides_files(&self) -> bool;
}

pub struct Inspector<'a> {
    pub call: &'a dyn Lookups,
    pub depth: Depth,
    /// In lower case.
    pub own_address: Option<String>,
    pub effects: Effects,
}

impl Inspector<'_> {
    pub fn is_deep(&self) -> bool {
        self.depth == Depth::Reach
    }

    pub fn is_own(&self, address: &str) -> bool {
        self.own_address.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(address))
    }

    /// Makes an upload's present bytes the ones that are sent. They count against the call's memory.
    pub async fn freeze<'m>(&self, media: &'m mut Media, limit: u64) -> Result<&'m [u8], Failure> {
        self.call.hold(media.size().min(limit) as usize)?;
        media.freeze(limit).await
    }

    pub async fn look_up(&self, id: &str, params: &[(&str, &str)]) -> Result<Value, Failure> {
        look_up(self.call, id, params).await
    }

    /// Adds to `rows` those under `key` in a paged list, and says whether that was all of it.
    pub async fn list(
        &self,
        id: &str,
        params: &[(&str, &str)],
        key: &str,
        rows: &mut Vec<Value>,
    ) -> Result<bool, Failure> {
        let page = |token: String| async move {
            self.look_up(id, &[params, &[("pageToken", &token)]].concat()).await
        };
        read_pages(page, key, MAX_PAGES, rows).await
    }

    /// Every grant under `key` in a list of who has access. If the account may not see it, nothing is bounded.
    pub async fn grants(
        &mut self,
        id: &str,
        params: &[(&str, &str)],
        key: &str,
    ) -> Result<Vec<Value>, Failure> {
        let mut grants = Vec::new();
        match self.list(id, params, key, &mut grants).await {
            // Everything has an owner, so an empty list is a hidden one.
            Ok(true) if !grants.is_empty() => {}
            Err(failure) if lacks_scope(self.call, &failure) => {
                let remedy = "run `gatehouse auth login` with the server's flags";
                self.effects.cannot_bound(format!("the sign-in does not cover {id} ({remedy})"));
            }
            Err(failure) if failure.exit != Exit::PermissionDenied => return Err(failure),
            _ => self.effects.cannot_bound(format!("{id} does not tell this account who has access there")),
        }
        Ok(grants)
    }
}

async fn look_up(call: &dyn Lookups, id: &str, params: &[(&str, &str)]) -> Result<Value, Failure> {
    let answer = call.read(id, params).await?;
    serde_json::from_slice(&answer.body).ok().filter(Value::is_object).ok_or_else(|| {
        let message = format!("Google's answer to {id} is not JSON, so nothing was changed");
        Failure::new(Exit::Retryable, message)
    })
}

/// Null if Google refuses for good, or the sign-in lacks the scope. What may pass is still an error.
pub async fn look_up_if_visible(
    call: &dyn Lookups,
    id: &str,
    params: &[(&str, &str)],
) -> Result<Value, Failure> {
    let is_hidden = |failure: &Failure| {
        lacks_scope(call, failure)
            || matches!(failure.exit, Exit::Error | Exit::Usage | Exit::NotFound | Exit::PermissionDenied)
    };
    look_up(call, id, params)
        .await
        .or_else(|failure| if is_hidden(&failure) { Ok(Value::Null) } else { Err(failure) })
}

fn lacks_scope(call: &dyn Lookups, failure: &Failure) -> bool {
    failure.exit == Exit::AuthRequired
        && failure.category != Category::AuthInvalid
        && (failure.http_status == Some(403) || call.knows_scopes())
}
