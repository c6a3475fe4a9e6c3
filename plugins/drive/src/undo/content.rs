//! Replaced content. It comes back from Drive's own earlier version, so the journal need not hold it.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Class, Error, Result, Value, json};
use gatehouse_undo::{Action, Job, Outcome, Record, content_obstacle};

use super::step::{file_id, file_name, on};
use crate::api;

/// Gives whether the content is now as it was before the write.
pub fn restore(job: &Job, now: &Value, outcome: &mut Outcome) -> Result<bool> {
    let (record, id) = (&job.record, file_id(&job.record));
    let (before, part) = (record.before("file"), format!("{}: content", file_name(record)));
    let md5 = &before["md5Checksum"];
    let is_back = md5.is_string() && now["md5Checksum"] == *md5;
    if !is_back || now["mimeType"] != before["mimeType"] {
        if let Some(reason) = content_obstacle(record) {
            outcome.lost.push(reason.to_owned());
            return Ok(false);
        }
        let is_as_left = match &record.answer {
            Some(answer) => answer["md5Checksum"] == now["md5Checksum"],
            None => is_only_change(record)?,
        };
        if !is_as_left {
            outcome.left.push(part);
            return Ok(false);
        }
        let revision = on("drive.revisions.get", id).param("revisionId", text(&before["headRevisionId"]));
        if found(revision.clone().param("fields", "id").send_json())?.is_none() {
            outcome.lost.push(format!("{part}, since Drive no longer has that version"));
            return Ok(false);
        }
        if job.action == Action::Restore {
            let bytes = download(job)?;
            let update = on("drive.files.update", id)
                .param("fields", "id")
                .json(&json!({"mimeType": before["mimeType"]}));
            send(job, update.media(text(&before["mimeType"]), &bytes))?;
        }
    }
    outcome.restored.push(part);
    Ok(true)
}

/// For an upload whose answer never came: whether the one version after the old one has its size.
fn is_only_change(record: &Record) -> Result<bool> {
    let request =
        on("drive.revisions.list", file_id(record)).param("fields", "nextPageToken,revisions(id,size)");
    let revisions: Vec<Value> = crate::paging::all(request, "revisions", 1000)?;
    let size = record.upload.as_ref().map(|(_, size)| size.to_string());
    Ok(matches!(&revisions[..], [.., old, new]
        if old["id"] == record.before("file")["headRevisionId"] && new["size"].as_str() == size.as_deref()))
}

/// Drive may give out an old version only once it is marked Keep forever.
fn download(job: &Job) -> Result<Vec<u8>> {
    let before = job.record.before("file");
    let revision =
        |method| on(method, file_id(&job.record)).param("revisionId", text(&before["headRevisionId"]));
    let fetch = || revision("drive.revisions.get").param("alt", "media").send();
    let bytes = match fetch() {
        Err(error)
            if matches!(error.status(), Some(400 | 403 | 404)) && error.class() != Class::RateLimited =>
        {
            send(job, revision("drive.revisions.update").json(&json!({"keepForever": true})))?;
            fetch()?
        }
        answer => answer?,
    }
    .bytes();
    if before["md5Checksum"] != api::md5(&bytes) {
        return Err(Error::new(
            Class::Retryable,
            "the old version that arrived has another MD5 than the recorded one",
        )
        .with_hint("Nothing was changed. Run the undo again."));
    }
    Ok(bytes)
}
