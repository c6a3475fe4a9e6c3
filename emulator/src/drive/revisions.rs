//! Earlier versions of a file's content.

use jiff::Timestamp;
use md5::{Digest, Md5};
use serde_json::{Value, json};

use super::content::{self, DOC, SHEET};
use super::{Content, Drive, File, LINKS, Role, resource};
use crate::{Call, Error, Reply, now, rfc3339};

/// Google purges older revisions that are not pinned.
const KEPT: u64 = 100;

#[derive(Clone, Debug)]
pub(super) struct Revision {
    pub id: u64,
    pub author: String,
    pub md5: Option<String>,
    time: Timestamp,
    keep_forever: bool,
    content: Content,
}

impl File {
    /// Records the present content.
    pub(super) fn add_revision(&mut self, author: &str, keep_forever: bool) {
        let md5 = match &self.content {
            Content::Folder | Content::Shortcut(_) => return,
            Content::Doc(_) | Content::Sheet(_) => None,
            Content::Blob(blob) => {
                let hash = blob.chunks().fold(Md5::new(), Md5::chain_update).finalize();
                Some(hash.iter().map(|byte| format!("{byte:02x}")).collect())
            }
        };
        let id = self.revisions.last().map_or(1, |head| head.id + 1);
        self.revisions.retain(|old| old.keep_forever || old.id + KEPT > id);
        let (author, content) = (author.to_owned(), self.content.clone());
        self.revisions.push(Revision { id, author, md5, time: now(), keep_forever, content });
    }

    fn revision(&self, id: &str) -> Result<&Revision, Error> {
        let found =
            self.revisions.iter().rev().find(|revision| id == "head" || revision.id.to_string() == id);
        found.ok_or_else(|| Error::not_found(format!("Revision not found: {id}.")).at("revisionId"))
    }
}

fn render(drive: &Drive, file: &File, revision: &Revision, origin: &str) -> Value {
    let mut resource = json!({
        "kind": "drive#revision",
        "id": revision.id.to_string(),
        "mimeType": file.mime_type,
        "modifiedTime": rfc3339(revision.time),
        "lastModifyingUser": resource::user(drive, &revision.author),
    });
    let link = match (file.mime_type.as_str(), &revision.content) {
        (DOC, _) => &LINKS[0],
        (SHEET, _) => &LINKS[1],
        (_, Content::Blob(blob)) => {
            resource["size"] = json!(blob.len().to_string());
            resource["md5Checksum"] = json!(revision.md5);
            resource["keepForever"] = json!(revision.keep_forever);
            return resource;
        }
        _ => return resource,
    };
    for (mime_type, format) in content::export_formats(&file.mime_type) {
        let query = format!("id={}&revision={}&exportFormat={format}", file.id, revision.id);
        resource["exportLinks"][mime_type] = json!(format!("{origin}{}?{query}", link.path));
    }
    resource
}

pub(super) fn list(drive: &Drive, call: &Call, origin: &str) -> Result<Reply, Error> {
    let file = drive.subject(call, Role::Writer)?;
    if file.revisions.is_empty() {
        return Err(Error::new(403, "revisionsNotSupported", "The file does not support revisions."));
    }
    let page = call.page(&file.revisions, 200, 1000)?;
    let mut list = page.into_json("revisions", |revision| render(drive, file, revision, origin));
    list["kind"] = json!("drive#revisionList");
    Ok(Reply::Masked(list, "kind,nextPageToken,revisions(kind,id,mimeType,modifiedTime)"))
}

pub(super) fn get(drive: &Drive, call: &Call, origin: &str) -> Result<Reply, Error> {
    let file = drive.subject(call, Role::Writer)?;
    let revision = file.revision(call.required("revisionId"))?;
    if call.wants_media() {
        return content::download(file, &revision.content);
    }
    Ok(Reply::Masked(render(drive, file, revision, origin), "kind,id,mimeType,modifiedTime"))
}

pub(super) fn follow_link(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    let file = drive.reach(call, call.given("id").unwrap_or_default(), Role::Reader)?;
    let revision = file.revision(call.given("revision").unwrap_or("head"))?;
    let formats = content::export_formats(&file.mime_type);
    let format = formats.iter().find(|(_, name)| call.given("exportFormat") == Some(name));
    let (mime_type, _) = format.ok_or_else(|| Error::invalid_parameter("exportFormat", "Unknown format."))?;
    Ok(Reply::media(*mime_type, content::export(file, &revision.content, mime_type)?))
}
