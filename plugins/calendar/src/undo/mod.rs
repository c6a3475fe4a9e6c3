//! Describing and restoring one journalled write. Any plugin may have made it, so its body proves nothing.

mod calendars;
mod edit;
mod events;
mod guests;
mod members;
mod occurrences;
mod rules;
mod step;

use gatehouse_sdk::{Result, Value};
use gatehouse_undo::{Description, Job, Outcome, Record};

use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    gatehouse_restore::describe_or_restore(&args.job, describe, restore)
}

fn describe(record: &Record) -> Description {
    match step::action(record).split('.').next() {
        Some("events") => events::describe(record),
        Some("acl") => rules::describe(record),
        _ => calendars::describe(record),
    }
}

fn restore(job: &Job) -> Result<Outcome> {
    let mut outcome = match step::action(&job.record) {
        "events.insert" | "events.quickAdd" => events::remove(job)?,
        "events.move" => events::move_back(job)?,
        "events.patch" | "events.delete" => edit::restore(job)?,
        "acl.insert" | "acl.delete" => return rules::restore(job),
        "calendars.insert" => return calendars::remove(job),
        "calendars.patch" => return calendars::restore_details(job),
        "calendarList.insert" | "calendarList.patch" | "calendarList.delete" => {
            return calendars::restore_listing(job);
        }
        _ => return Ok(Outcome::lost("this kind of write")),
    };
    outcome.lost.extend(events::mail(&job.record));
    Ok(outcome)
}
