//! Comments and bookmarks that were tied to deleted text. No request can tie them to it again.

use std::collections::BTreeSet;

use super::describe;
use super::written::{Written, hunks};
use crate::flat::{self, Kind, Unit};
use crate::model::string;
use crate::read::comments;
use crate::render::link_target;

/// What is missing from the text that undoing `written` puts back.
pub fn lost(document_id: &str, written: &Written) -> BTreeSet<String> {
    let mut removed = Vec::new();
    for (_, _, [before, after]) in written.segments() {
        let stretches =
            hunks(before.units.len(), &after.units).into_iter().map(|hunk| &before.units[hunk.before]);
        removed.extend(stretches.filter(|units| units.iter().any(is_text)).map(flat::text));
    }
    let mut lost = BTreeSet::new();
    if removed.is_empty() {
        return lost;
    }
    // The API does not say where a bookmark is. Only a link shows that there is one.
    let mut units =
        written.before.tabs.iter().flat_map(|tab| tab.segments.values()).flat_map(|own| &own.units);
    if units.any(|unit| link_target(unit.style.get("link"), "bookmark").is_some()) {
        lost.insert(
            "any bookmark in the deleted text, so check the document's links to bookmarks".to_owned(),
        );
    }
    // A sign-in without Drive's scope can still undo the text.
    let Ok(threads) = comments::anchored_threads(document_id) else { return lost };
    let removed = removed.join("\0");
    for quote in threads.iter().map(|thread| string(&thread["quote"]).trim()) {
        // A comment stays tied while any of its text is left.
        if !quote.is_empty() && removed.contains(quote) {
            lost.insert(format!(
                "the tie of a comment to {}, if it was on the deleted text",
                describe::quote(quote)
            ));
        }
    }
    lost
}

fn is_text(unit: &Unit) -> bool {
    matches!(unit.kind, Kind::Text(_))
}
