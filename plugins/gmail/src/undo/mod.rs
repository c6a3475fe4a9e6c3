//! Describing and restoring one journalled write. Any plugin may have made it, so its body proves nothing.

mod drafts;
mod labels;
mod marks;
mod settings;
mod step;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Result, Value};
use gatehouse_undo::words::counted;
use gatehouse_undo::{Description, Job, Outcome, Record};

use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    gatehouse_restore::describe_or_restore(&args.job, describe, restore)
}

fn describe(record: &Record) -> Description {
    match step::action(record) {
        "messages.batchModify" | "threads.modify" => marks::describe(record),
        "messages.batchDelete" => Description::of(format!(
            "deleted {} for good",
            counted(items(&record.body["ids"]).len(), "message")
        )),
        action if action.starts_with("labels.") => labels::describe(record),
        action if action.starts_with("settings.") => settings::describe(record),
        _ => drafts::describe(record),
    }
}

fn restore(job: &Job) -> Result<Outcome> {
    match step::action(&job.record) {
        "messages.batchModify" | "threads.modify" => marks::restore(job),
        "drafts.create" => drafts::remove(job),
        "drafts.update" => drafts::rewrite(job),
        "drafts.delete" => drafts::remake(job),
        "labels.create" => labels::remove(job),
        "labels.patch" => labels::restyle(job),
        "labels.delete" => labels::remake(job),
        "settings.filters.create" => settings::remove_filter(job),
        "settings.filters.delete" => settings::remake_filter(job),
        "settings.updateVacation" => settings::reset_vacation(job),
        _ => Ok(Outcome::lost("this kind of write")),
    }
}
