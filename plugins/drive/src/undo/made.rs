//! A file that was made goes to the trash, unless someone has taken it into use.

use gatehouse_restore::{found, is_own_grant, send};
use gatehouse_sdk::drive::{DOC, Export, FOLDER, SHEET, SHORTCUT, query_literal};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Response, Result, Value, args, fetch_all, json};
use gatehouse_undo::compare::same;
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::step::{action, on};
use crate::{api, query};

/// How far Drive's time of a change may be from ours, in milliseconds.
const CLOCK_SLACK: i64 = 5000;

fn title(record: &Record) -> String {
    let file = record.answer.as_ref().unwrap_or(&record.body);
    let kind = match text(&file["mimeType"]) {
        _ if action(record) == "files.copy" => "copy",
        FOLDER => "folder",
        SHORTCUT => "shortcut",
        DOC => "Doc",
        SHEET => "Sheet",
        _ => "file",
    };
    format!("the {kind} {}", quoted(text(&file["name"])))
}

pub fn describe(record: &Record) -> Description {
    let size = record.upload.as_ref().map(|(_, size)| format!(", {size} bytes")).unwrap_or_default();
    Description {
        after: format!("{}{size}\n", title(record)),
        ..Description::of(format!("made {}", title(record)))
    }
}

pub fn trash(job: &Job) -> Result<Outcome> {
    let Some(id) = job.record.answer()["id"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let fields = "name,mimeType,parents,description,starred,md5Checksum,createdTime,modifiedTime,trashed,explicitlyTrashed";
    let title = title(&job.record);
    let Some(now) = found(on("drive.files.get", id).param("fields", fields).send_json())? else {
        return Ok(Outcome::restored(format!("{title} is gone")));
    };
    if now["explicitlyTrashed"] != true {
        if let Some(reason) = taken_into_use(job, id, &now)? {
            return Ok(Outcome::left(format!("{title}, {reason}")));
        }
        send(job, on("drive.files.update", id).param("fields", "id").json(&json!({"trashed": true})))?;
    }
    Ok(Outcome::restored(format!("{title} is in the trash")))
}

fn taken_into_use(job: &Job, id: &str, now: &Value) -> Result<Option<&'static str>> {
    let (made, body) = (job.record.answer(), &job.record.body);
    // A copy takes its description from the original, which is not recorded.
    let is_described =
        action(&job.record) == "files.create" && !same(&body["description"], &now["description"]);
    if is_described || !same(&body["starred"], &now["starred"]) || made["name"] != now["name"] {
        return Ok(Some("changed since"));
    }
    if !same(&made["parents"], &now["parents"]) {
        return Ok(Some("moved since"));
    }
    let grants = on("drive.permissions.list", id)
        .param("fields", "permissions(id,role,permissionDetails(role,inherited))");
    let inside = match text(&now["mimeType"]) {
        FOLDER => {
            let query = format!("{} in parents and {}", query_literal(id), query::NOT_TRASHED);
            Some(api::list(&query, None).param("fields", "nextPageToken,files(id)"))
        }
        SHORTCUT => None,
        _ => Some(
            on("drive.comments.list", id).param("fields", "comments(createdTime)").param("pageSize", 100),
        ),
    };
    let answers = fetch_all([grants].into_iter().chain(inside)).into_iter().map(|answer| answer?.json());
    let answers: Vec<Value> = answers.collect::<Result<_>>()?;
    let (grants, inside) = (items(&answers[0]["permissions"]), answers.get(1).unwrap_or(&Value::Null));
    // A converted file can bring older comments along.
    let is_new = |comment: &Value| text(&comment["createdTime"]) >= text(&now["createdTime"]);
    Ok(if !items(&inside["files"]).is_empty() || inside["nextPageToken"].is_string() {
        Some("which now holds other files")
    } else if items(&inside["comments"]).iter().any(is_new) {
        Some("commented on since")
    } else if grants.iter().any(is_own_grant) {
        Some("shared since")
    } else {
        was_edited(job, id, now)?.then_some("edited since")
    })
}

fn was_edited(job: &Job, id: &str, now: &Value) -> Result<bool> {
    let (kind, made) = (text(&now["mimeType"]), job.record.answer());
    if made["md5Checksum"].is_string() {
        return Ok(made["md5Checksum"] != now["md5Checksum"]);
    }
    if let Some(old) = job.record.after("export")["base64"].as_str().and_then(decoded) {
        let format = Export::parse(if kind == SHEET { "xlsx" } else { "md" })?;
        let new = match on("drive.files.export", id)
            .param("mimeType", &format.mime_type)
            .send()
            .map(Response::bytes)
        {
            Err(error) if error.reason().as_deref() == Some("exportSizeLimitExceeded") => return Ok(true),
            new => new?,
        };
        // Two exports of one Sheet are not the same bytes.
        let cells =
            |bytes: &[u8]| gatehouse_extract::text(bytes, &format.mime_type, "").ok().map(|read| read.text);
        return Ok(old != new && (kind != SHEET || cells(&old) != cells(&new)));
    }
    let has_bytes = text(&now["md5Checksum"]) != api::md5(b"") && now["md5Checksum"].is_string();
    Ok(has_bytes || (kind != FOLDER && is_newer_than_our_writes(job, now)))
}

/// For a file with no checksum, its time is all that shows a person's edit.
pub fn is_newer_than_our_writes(job: &Job, now: &Value) -> bool {
    let time = |key: &str| text(&now[key]).parse().map_or(0, jiff::Timestamp::as_millisecond);
    let ours =
        job.later.iter().map(|later| later.time).fold(job.record.time.max(time("createdTime")), i64::max);
    time("modifiedTime") > ours + CLOCK_SLACK
}

fn decoded(base64: &str) -> Option<Vec<u8>> {
    args::base64("the export", base64).ok()
}
