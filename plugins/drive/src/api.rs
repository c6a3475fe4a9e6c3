//! The requests and resources that several tools share.

use std::collections::BTreeMap;

use gatehouse_sdk::args::drive_id;
use gatehouse_sdk::drive::{Export, FOLDER, SHEET, is_google_type, remember_key};
use gatehouse_sdk::files::Sink;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Request, Result, Value, json};
use md5::{Digest, Md5};
use serde::Deserialize;

/// What a write says about its file.
pub const WRITTEN_FIELDS: &str = "id,name,mimeType,size,parents,driveId,webViewLink";

/// The mask that fills a [`File`].
pub const FILE_FIELDS: &str = "id,name,mimeType,size,md5Checksum,createdTime,modifiedTime,trashed,appProperties,\
                               resourceKey,shortcutDetails(targetId,targetResourceKey)";

/// What a transfer needs to know about a file.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct File {
    pub id: String,
    pub name: String,
    pub mime_type: String,
    pub size: String,
    pub md5_checksum: Option<String>,
    pub head_revision_id: String,
    pub created_time: String,
    pub modified_time: String,
    pub trashed: bool,
    pub app_properties: BTreeMap<String, String>,
    pub resource_key: Option<String>,
    pub shortcut_details: Option<Shortcut>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shortcut {
    pub target_id: String,
    pub target_resource_key: Option<String>,
}

impl File {
    pub fn get(id: &str) -> Result<Self> {
        let file: Self = on_file("drive.files.get", id).param("fields", FILE_FIELDS).send_json()?;
        file.remember_keys();
        Ok(file)
    }

    /// Sends a write that answers with a file.
    pub fn written(request: Request) -> Result<Self> {
        let file: Self = request.send_json().map_err(explain)?;
        if file.id.is_empty() {
            return Err(Error::upstream("the answer names no file, so the outcome is unknown")
                .with_hint("Look in Drive before trying again."));
        }
        Ok(file)
    }

    /// Lets later requests reach this file and its target, if they are open only to those who have their links.
    pub fn remember_keys(&self) {
        if let Some(key) = &self.resource_key {
            remember_key(&self.id, key);
        }
        if let Some(Shortcut { target_id, target_resource_key: Some(key) }) = &self.shortcut_details {
            remember_key(target_id, key);
        }
    }

    /// `what` names the file in the refusal.
    pub fn check_is_live_folder(&self, what: &str) -> Result<()> {
        if !self.is_folder() {
            return Err(
                Error::usage(format!("{what} is not a folder")).with_hint("Find one with drive_list_files.")
            );
        }
        self.check_is_live(what)
    }

    /// What is put in the trash is deleted 30 days later, unseen.
    pub fn check_is_live(&self, what: &str) -> Result<()> {
        if self.trashed {
            return Err(Error::usage(format!("{what} is in the trash"))
                .with_hint("Restore it with drive_restore_file."));
        }
        Ok(())
    }

    /// The file, or its target if it is a shortcut.
    pub fn resolve(id: &str) -> Result<Self> {
        let file = Self::get(id)?;
        match &file.shortcut_details {
            Some(shortcut) => {
                Self::get(&shortcut.target_id).map_err(|error| error.context("the shortcut's target"))
            }
            None => Ok(file),
        }
    }

    pub fn is_folder(&self) -> bool {
        self.mime_type == FOLDER
    }

    pub fn is_google_type(&self) -> bool {
        is_google_type(&self.mime_type)
    }

    pub fn bytes(&self) -> u64 {
        self.size.parse().unwrap_or(0)
    }

    /// The size and MD5 of its bytes, as far as Drive tells them. It tells neither of an export.
    pub fn expected(&self) -> (Option<u64>, Option<&str>) {
        if self.is_google_type() {
            (None, None)
        } else {
            (self.size.parse().ok(), self.md5_checksum.as_deref())
        }
    }

    /// Has the host put `sink` in place only if it holds this file's bytes.
    pub fn expect_in(&self, sink: &Sink) {
        let (size, md5) = self.expected();
        sink.expect(size, md5);
    }

    /// Whether an export in this format holds only the first sheet.
    pub fn loses_sheets_as(&self, mime_type: &str) -> bool {
        self.mime_type == SHEET && mime_type.starts_with("text/")
    }

    /// Milliseconds since 1970.
    pub fn modified(&self) -> Result<i64> {
        let time = self.modified_time.parse::<jiff::Timestamp>();
        Ok(time.map_err(|_| Error::upstream("Drive gave no modification time"))?.as_millisecond())
    }

    /// The request for its bytes, or for its export.
    pub fn content(&self, export: Option<&Export>) -> Request<'static> {
        match export {
            Some(format) => self::export(&self.id, format),
            None => on_file("drive.files.get", &self.id).param("alt", "media"),
        }
    }
}

/// A method on one file, named by id or link, that has no `supportsAllDrives`.
pub fn on_id(method: &'static str, file: &str) -> Request<'static> {
    Request::google(method).param("fileId", drive_id(file))
}

/// A method on one file that would answer 404 inside a shared drive without `supportsAllDrives`.
pub fn on_file(method: &'static str, file: &str) -> Request<'static> {
    gatehouse_sdk::drive::on_file(method, drive_id(file))
}

pub fn export(file: &str, format: &Export) -> Request<'static> {
    on_id("drive.files.export", file).param("mimeType", &format.mime_type)
}

/// Creates a file in `parent`, else in My Drive.
pub fn create(metadata: Value, parent: Option<&str>) -> Request<'static> {
    create_with_fields(metadata, parent, &format!("{WRITTEN_FIELDS},trashed"))
}

pub fn create_with_fields(mut metadata: Value, parent: Option<&str>, fields: &str) -> Request<'static> {
    if let Some(parent) = parent {
        metadata["parents"] = json!([parent]);
    }
    Request::google("drive.files.create")
        .param("supportsAllDrives", true)
        .param("fields", fields)
        .json(&without_nulls(metadata))
}

/// Lists the files of one shared drive, or else of every drive.
pub fn list(query: &str, shared_drive: Option<&str>) -> Request<'static> {
    Request::google("drive.files.list")
        .param("q", query)
        .param("corpora", if shared_drive.is_some() { "drive" } else { "allDrives" })
        .params("driveId", shared_drive.map(drive_id))
        .param("includeItemsFromAllDrives", true)
        .param("supportsAllDrives", true)
}

/// Sends a request that answers with a file, and gives the tool's result.
pub fn file_result(request: Request) -> Result<Value> {
    Ok(json!({"file": request.send_json::<Value>()?}))
}

/// The same for an upload or a copy, less the checksum that the host's journal adds to its answer.
pub fn written_result(request: Request) -> Result<Value> {
    request.send_json().map(without_checksum)
}

/// The same for a request that makes a file, and asks whether it is `trashed`.
pub fn new_file_result(request: Request) -> Result<Value> {
    gatehouse_sdk::drive::make(request).map(without_checksum).map_err(explain)
}

fn without_checksum(mut file: Value) -> Value {
    if let Some(file) = file.as_object_mut() {
        file.shift_remove("md5Checksum");
    }
    json!({"file": file})
}

/// In hex, as Drive gives it.
pub fn md5(bytes: &[u8]) -> String {
    Md5::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `value` less its false and empty members, at any depth.
pub fn compact(value: Value) -> Value {
    let says_something = |member: &Value| match member {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        Value::Bool(true) | Value::Number(_) => true,
    };
    match value {
        Value::Array(items) => items.into_iter().map(compact).collect(),
        Value::Object(members) => {
            let members = members.into_iter().map(|(key, member)| (key, compact(member)));
            members.filter(|(_, member)| says_something(member)).collect()
        }
        other => other,
    }
}

/// Milliseconds since 1970, as Drive takes a time.
pub fn rfc3339(milliseconds: i64) -> Result<String> {
    let time = jiff::Timestamp::from_millisecond(milliseconds);
    Ok(format!("{:.3}", time.map_err(|_| Error::usage("the time is outside the calendar"))?))
}

/// Gives the next step where the general advice for an HTTP status would mislead.
pub fn explain(error: Error) -> Error {
    let hint = match (error.reason().as_deref(), error.location().as_deref()) {
        (Some("exportSizeLimitExceeded"), _) => {
            "Drive exports at most 10 MB. Read the file in parts with docs_get or sheets_read_range."
        }
        (Some("fileNotExportable"), _) => "Drive cannot export this kind of file. Open its link instead.",
        (Some("cannotCopyFile" | "fileNotCopyable"), _) => {
            "Folders cannot be copied, nor can a file whose owner forbids it."
        }
        (Some("parentNotAFolder"), _) => "Pass the id of a folder as parent.",
        (Some("teamDrivesFolderMoveInNotSupported"), _) => {
            "Create the folder in the shared drive and move its files one by one."
        }
        (Some("cannotDeletePermission" | "cannotModifyInheritedPermission"), _) => {
            "An inherited grant is changed on the folder or shared drive that it comes from."
        }
        (_, Some("convertTo")) => "This kind of file has no such format. Every kind exports as pdf.",
        (_, Some("spaces")) => "appDataFolder needs a token with the drive.appdata scope.",
        _ => return error,
    };
    error.with_hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_drops_only_what_says_nothing() {
        let full = json!({"a": false, "b": {"c": "", "d": []}, "e": [{"f": null, "g": 0}], "h": true});
        assert_eq!(compact(full), json!({"e": [{"g": 0}], "h": true}));
    }
}
