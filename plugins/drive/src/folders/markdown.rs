//! Google Docs that follow local Markdown files.
//!
//! A Doc cannot be compared with the file that it came from, so its `appProperties` hold that file's MD5 and the
//! revision that the upload made. A later revision is someone's edit.

use gatehouse_sdk::drive::DOC;
use gatehouse_sdk::{Error, Result, Value, json};

use super::{Action, Decision, Place};
use crate::api::{self, File};
use crate::paging;
use crate::upload::stem;

/// Marks such a Doc, and holds the extension as the local file spells it. The number is the format's version.
const EXTENSION: &str = "gatehouse1Extension";
const MD5: &str = "gatehouse1Md5";
const REVISION: &str = "gatehouse1Revision";

/// The caller's answer to a conflict.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Resolution {
    KeepLocal,
    KeepDrive,
}

pub(super) fn is_markdown(name: &str) -> bool {
    extension(name).eq_ignore_ascii_case(".md")
}

fn extension(name: &str) -> &str {
    &name[stem(name).len()..]
}

/// The name of the file that `doc` follows, if it follows one.
pub(super) fn source_name(doc: &File) -> Option<String> {
    let extension = doc.app_properties.get(EXTENSION).filter(|_| doc.mime_type == DOC)?;
    Some(format!("{}{extension}", doc.name.strip_suffix(extension.as_str()).unwrap_or(&doc.name)))
}

pub(super) fn decide(
    name: &str,
    place: &Place,
    doc: &File,
    resolution: Option<Resolution>,
    requests: &mut usize,
) -> Result<Decision> {
    let changed_here = doc.app_properties.get(MD5) != Some(&place.folder().open_file(name)?.md5()?);
    let edited_there = match doc.app_properties.get(REVISION) {
        Some(uploaded) => *uploaded != head_revision(&doc.id, requests)?,
        // A run ended between the upload and its record, so an edit cannot be ruled out.
        None => changed_here,
    };
    Ok(match (edited_there, resolution) {
        (false, _) if changed_here => (Action::Publish, "the Markdown file changed"),
        (false, _) => (Action::Unchanged, ""),
        (true, Some(Resolution::KeepLocal)) => (Action::Publish, "keep_local"),
        (true, Some(Resolution::KeepDrive)) => (Action::Settle, "keep_drive"),
        (true, None) => (Action::Conflict, "the Doc may have been edited in Drive; settle it with resolve"),
    })
}

/// Creates the Doc or replaces its content, and gives its id.
pub(super) fn publish(name: &str, place: &Place, doc: Option<&File>, requests: &mut usize) -> Result<String> {
    let source = place.folder().open_file(name)?;
    let md5 = source.md5()?;
    let request = match doc {
        Some(doc) => set_properties(&doc.id, json!({MD5: md5, REVISION: null})),
        None => {
            let properties = json!({EXTENSION: extension(name), MD5: md5});
            api::create(json!({"name": name, "mimeType": DOC, "appProperties": properties}), place.remote_id)
        }
    };
    *requests += 1;
    let id = request.media_file("text/markdown", &source).send_json::<File>()?.id;
    record(&id, &md5, requests)?;
    Ok(id)
}

pub(super) fn settle(name: &str, place: &Place, doc: &File, requests: &mut usize) -> Result<()> {
    record(&doc.id, &place.folder().open_file(name)?.md5()?, requests)
}

fn record(id: &str, md5: &str, requests: &mut usize) -> Result<()> {
    let revision = head_revision(id, requests)?;
    *requests += 1;
    set_properties(id, json!({MD5: md5, REVISION: revision})).send().map(drop)
}

fn set_properties(id: &str, properties: Value) -> gatehouse_sdk::Request<'static> {
    api::on_file("drive.files.update", id).param("fields", "id").json(&json!({"appProperties": properties}))
}

fn head_revision(id: &str, requests: &mut usize) -> Result<String> {
    let request = api::on_id("drive.revisions.list", id).param("fields", "nextPageToken,revisions(id)");
    let revisions: Vec<Value> = paging::all(request, "revisions", 1000, requests)?;
    let head = revisions.last().and_then(|head| head["id"].as_str());
    head.map(str::to_owned).ok_or_else(|| Error::upstream("Drive lists no revision of the Doc"))
}
