//! `docs_get` with `outline`.

use gatehouse_sdk::{Reply, Value, json, output};

use crate::api::Target;
use crate::fields::Fields;
use crate::model::{Document, Tab};
use crate::section::{self, Section};
use crate::tools::GetArgs;

/// The headings of `tabs`, or those `within` one section.
pub fn headings(tabs: &[&Tab], within: Option<&Section>, args: &GetArgs) -> Vec<Value> {
    let mut headings = Vec::new();
    for tab in tabs {
        let is_asked = |one: &Section| within.is_none_or(|outer| outer.blocks.contains(&one.blocks.start));
        let entry = |one: Section| {
            Fields::copied(&one.to_json(tab)).with("tab_id", args.all_tabs.then(|| tab.id())).values()
        };
        headings.extend(section::all(tab).into_iter().filter(is_asked).map(entry));
    }
    headings
}

/// `offset` counts headings.
pub fn of(document: &Document, target: &Target, headings: &[Value], args: &GetArgs) -> Reply {
    let offset = (args.offset.unwrap_or(0) as usize).min(headings.len());
    let (rest, all) = (&headings[offset..], document.all_tabs());
    let result = output::largest(rest.len(), |count| {
        Fields::copied(&json!({"documentId": target.id, "outline": rest[..count]}))
            .with("tabs", (all.len() > 1).then(|| all.iter().map(|tab| tab.summary()).collect::<Value>()))
            .with("revision_id", Some(&*document.revision_id).filter(|id| !id.is_empty()))
            .with("truncated", (count < rest.len()).then_some(true))
            .with("nextOffset", (count < rest.len()).then_some(offset + count))
            .values()
    });
    let advice = result
        .get("nextOffset")
        .map(|_| "There are more headings: pass nextOffset as offset, for one tab at a time.");
    Reply::new(result).warn(advice)
}
