//! Describing and undoing a journalled write.
//!
//! The host read part of the spreadsheet before the write: a [`book::Book`]. [`replay`] applies the write to it,
//! and [`change`] is the difference. [`restore`] reads the spreadsheet as it is now, finds the same rows and columns
//! in it with [`align`], and takes back whatever is still as the write left it.

mod align;
mod book;
mod cell;
mod change;
mod created;
mod describe;
mod moves;
mod objects;
mod parts;
mod replay;
mod restore;

use gatehouse_restore::read_job;
use gatehouse_sdk::{Class, Result, Value, json};
use gatehouse_undo::{Action, Description, Outcome};

use self::change::Change;
use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    let job = read_job(&args.job)?;
    drop(args);
    let (record, is_creation) = (&job.record, job.record.method == "sheets.spreadsheets.create");
    if matches!(job.action, Action::Describe | Action::Diff) {
        return Ok(json!(match Change::of(record) {
            _ if is_creation => Description::of(describe::created(record)),
            Ok(change) => describe::describe(&change, job.action == Action::Diff),
            Err(_) if record.before.is_empty() || job.is_unsent =>
                Description::of(describe::requests(record)),
            Err(error) =>
                Description { lost: vec![error.to_string()], ..Description::of(describe::requests(record)) },
        }));
    }
    let outcome = match Change::of(record) {
        _ if is_creation => created::trash(&job),
        Ok(change) => restore::run(&job, &change),
        Err(error) => Ok(Outcome::lost(error.to_string())),
    };
    Ok(json!(match outcome {
        Err(error) if error.class() == Class::NotFound => Outcome::left("the spreadsheet is gone"),
        outcome => outcome?,
    }))
}
