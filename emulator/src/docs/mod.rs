//! Google Docs. A document's id and title are those of the Drive file that holds it.
//!
//! A `Document` has tabs, and a tab has segments: its body, headers, footers and footnotes. A segment is a
//! flat run of units, one for each index, in which a paragraph's style sits on its newline and a table is
//! marked out by units of its own. The tree that the API shows is built only when the document is read.
//!
//! Suggestions, comments, dropdowns and positioned objects are not emulated.

mod batch;
pub mod demo;
mod document;
mod export;
mod gap;
mod images;
mod import;
mod lists;
mod parts;
mod props;
mod render;
mod segment;
mod style;
mod tables;
#[cfg(test)]
mod tests;
mod text;

pub use document::Document;
use serde_json::{Value, json};

use crate::drive::Content;
use crate::{Account, Call, Error, Reply, new_id};

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    match call.method {
        "docs.documents.create" => {
            let title = call.body["title"].as_str().filter(|title| !title.is_empty());
            let file = account.drive.add(title.unwrap_or("Untitled document"), Content::Doc(Document::new()));
            let id = file.id.clone();
            get(account, &id, false)
        }
        "docs.documents.get" => {
            let masked_tabs = call.given("fields").is_some_and(|fields| fields.contains("tabs"));
            let mut document =
                get(account, call.required("documentId"), call.flag("includeTabsContent") || masked_tabs)?;
            if let Some(mode) = call.given("suggestionsViewMode").filter(|mode| mode.starts_with("PREVIEW")) {
                document["suggestionsViewMode"] = mode.into();
            }
            Ok(document)
        }
        "docs.documents.batchUpdate" => batch::apply(account, call.required("documentId"), &call.body),
        other => Err(Error::not_emulated(other)),
    }
    .map(Reply::from)
}

fn get(account: &Account, id: &str, with_tabs: bool) -> Result<Value, Error> {
    let (title, document) = open(account, id)?;
    let mut answer = json!({
        "title": title,
        "revisionId": document.revision,
        "suggestionsViewMode": "SUGGESTIONS_INLINE",
        "documentId": id,
    });
    if with_tabs {
        answer["tabs"] = render::tabs(document, None, 0).into();
    } else if let Value::Object(content) = render::tab(document, &document.tabs[0]) {
        content.into_iter().for_each(|(key, value)| answer[key] = value);
    }
    Ok(answer)
}

fn open<'a>(account: &'a Account, id: &str) -> Result<(&'a str, &'a Document), Error> {
    let file = account.drive.file(id).map_err(|_| Error::not_found("Requested entity was not found."))?;
    match &file.content {
        Content::Doc(document) => Ok((&file.name, document)),
        _ => Err(Error::new(400, "failedPrecondition", "This operation is not supported for this document")),
    }
}

/// A whole number in a request. Like any zero, it may be left out.
fn number(value: &Value) -> Result<usize, Error> {
    let given = value.as_i64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0);
    usize::try_from(given).map_err(|_| Error::bad_request("Index must be greater than or equal to 0."))
}

/// A string in a request, likewise.
fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn object_id(prefix: &str) -> String {
    format!("{prefix}.{}", new_id(12).to_lowercase())
}

fn points(magnitude: usize) -> Value {
    if magnitude == 0 { json!({"unit": "PT"}) } else { json!({"magnitude": magnitude, "unit": "PT"}) }
}

/// Refuses a request unless `holds`.
fn require(holds: bool, message: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::bad_request(message)) }
}
