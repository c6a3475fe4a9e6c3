//! Describing and restoring one journalled write. Any plugin may have made it, so its body proves nothing.

mod comments;
mod content;
mod grants;
mod made;
mod step;
mod update;

use gatehouse_sdk::{Result, Value};
use gatehouse_undo::{Description, Job, Outcome, Record};

use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    gatehouse_restore::describe_or_restore(&args.job, describe, restore)
}

fn describe(record: &Record) -> Description {
    match step::action(record) {
        "files.create" | "files.copy" => made::describe(record),
        "files.update" => update::describe(record),
        "files.delete" => Description::of(format!("deleted {} for good", step::file_name(record))),
        "files.emptyTrash" => Description::of("emptied the trash"),
        "revisions.update" => {
            Description::of(format!("marked a version of {} Keep forever", step::file_name(record)))
        }
        action if action.starts_with("permissions.") => grants::describe(record),
        _ => comments::describe(record),
    }
}

fn restore(job: &Job) -> Result<Outcome> {
    match step::action(&job.record) {
        "files.create" | "files.copy" => made::trash(job),
        "files.update" => update::restore(job),
        "permissions.create" | "permissions.update" | "permissions.delete" => grants::restore(job),
        "comments.create" | "replies.create" => comments::remove(job),
        "comments.delete" | "replies.delete" => comments::repost(job),
        _ => Ok(Outcome::lost("this kind of write")),
    }
}
