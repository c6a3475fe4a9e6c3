//! The steps that the built-in plugins share when they undo a write.
//!
//! They need the SDK, so they cannot be in `gatehouse-undo`, which the host links too.

#![warn(missing_docs)]

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Request, Result, Value, drive, json};
use gatehouse_undo::grants::direct_grant;
use gatehouse_undo::{Action, Description, Job, Outcome, Record};

/// Reads the argument of an `@undo` function.
pub fn read_job(json: &str) -> Result<Job> {
    serde_json::from_str(json).map_err(|_| Error::usage("the record cannot be read"))
}

/// A whole `@undo` function, for a plugin whose descriptions are cheap enough to give in full each time.
pub fn describe_or_restore(
    json: &str,
    describe: impl FnOnce(&Record) -> Description,
    restore: impl FnOnce(&Job) -> Result<Outcome>,
) -> Result<Value> {
    let job = read_job(json)?;
    Ok(match job.action {
        Action::Describe | Action::Diff => json!(describe(&job.record)),
        Action::Plan | Action::Restore => json!(restore(&job)?),
    })
}

/// What a read answers, unless its item is gone.
pub fn found(answer: Result<Value>) -> Result<Option<Value>> {
    match answer {
        Err(error) if matches!(error.status(), Some(404 | 410)) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Google's answer to a write. A plan sends nothing, and gets none.
pub fn send(job: &Job, write: Request) -> Result<Option<Value>> {
    (job.action == Action::Restore).then(|| write.send_json()).transpose()
}

/// A write that Google applies only to the item as it was just `read`.
pub fn unless_changed(write: Request<'static>, read: &Value) -> Request<'static> {
    read["etag"].as_str().into_iter().fold(write, Request::if_match)
}

/// Puts a Drive file in the trash, unless this is a plan.
pub fn trash_file(job: &Job, id: &str) -> Result<()> {
    if job.action == Action::Restore {
        drive::on_file("drive.files.update", id)
            .param("fields", "id")
            .json(&json!({"trashed": true}))
            .send()?;
    }
    Ok(())
}

/// Whether a Drive permission shares the file itself, as opposed to being its owner's or its folder's.
pub fn is_own_grant(grant: &Value) -> bool {
    grant["role"] != "owner"
        && grant["permissionDetails"].is_array()
        && direct_grant([grant], text(&grant["id"])).is_some()
}
