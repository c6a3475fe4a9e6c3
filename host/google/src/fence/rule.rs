//! What each API must say about fences. No member has a default, so none can be forgotten.

use futures_util::future::BoxFuture;

use super::entry::Area;
use super::limits::{Fence, List};
use super::listing::Listing;
use super::survey::{Refusal, Survey};
use crate::method::Method;
use crate::request::GoogleRequest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// It names items, all of which must be inside.
    Names,
    /// It makes an item, which must be born inside.
    Creates,
    /// Its answer is a paged list, which the host reads and cuts into pages of its own.
    Lists,
    /// Its answer is filtered.
    Filtered,
    /// It tells nothing of any item.
    Neutral,
    /// It reaches items that it does not name, so a fence refuses it.
    Unscoped,
}

pub type Step<'a, T> = BoxFuture<'a, Result<T, Refusal>>;

pub struct Fencing {
    pub area: Area,
    /// The read that finds where an item of the area is. Only the API that owns the area has one.
    pub lookup: Option<&'static str>,
    /// Each rule with its methods, by their ids less the API's name. A method that is not here is refused.
    pub rules: &'static [(Rule, &'static [&'static str])],
    /// The list, if any, under which no request of the method could pass.
    pub bars: for<'a> fn(&'a Fence, &Method) -> Option<&'a List>,
    /// Looks up together what these reads name, so that checking each one takes no round trip.
    pub look_ahead: for<'a> fn(&'a Survey<'_>, Vec<&'a GoogleRequest>) -> Step<'a, ()>,
    /// Holds every item that a request names against the fence, and gives a new one its place.
    pub check: for<'a> fn(&'a Survey<'_>, &'a mut GoogleRequest) -> Step<'a, ()>,
    /// How to read a list of [`Rule::Lists`].
    pub listing: for<'a> fn(&'a Survey<'_>, &'a GoogleRequest) -> Step<'a, Listing>,
    /// The fields of an answer that `filter` and `made` read.
    pub needed_fields: fn(&Method) -> &'static str,
    /// Takes out of a JSON answer whatever tells of hidden items.
    pub filter: for<'a> fn(&'a Survey<'_>, &'a GoogleRequest, &'a mut Vec<u8>) -> Step<'a, ()>,
    /// What a write has made, from its answer, as `kind:id`.
    pub made: fn(&GoogleRequest, &serde_json::Value) -> Vec<String>,
}

impl Fencing {
    /// For an API whose items no entry can name, so that it is open whole or not at all.
    pub const fn all_or_nothing(
        service: &'static str,
        rules: &'static [(Rule, &'static [&'static str])],
    ) -> Self {
        Self {
            area: Area::Undivided(service),
            lookup: None,
            rules,
            bars: |_, _| None,
            look_ahead: |_, _| nothing(),
            check: |_, request| unreached(request),
            listing: |_, request| unreached(request),
            needed_fields: |_| "",
            filter: |_, _, _| nothing(),
            made: |_, _| Vec::new(),
        }
    }

    pub fn rule(&self, method: &Method) -> Option<Rule> {
        let (_, name) = method.id.split_once('.')?;
        self.rules.iter().find(|(_, names)| names.contains(&name)).map(|(rule, _)| *rule)
    }
}

/// For a step that an API has no use for.
pub fn nothing<'a>() -> Step<'a, ()> {
    Box::pin(async { Ok(()) })
}

/// For a step that no rule of the API leads to.
pub fn unreached<'a, T>(request: &GoogleRequest) -> Step<'a, T> {
    let refusal = Refusal::unknown(request.method);
    Box::pin(async { Err(refusal) })
}
