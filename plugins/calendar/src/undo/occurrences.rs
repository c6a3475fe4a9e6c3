//! The changed and cancelled occurrences of a series. Google forgets them when the series moves or is deleted.

use gatehouse_restore::{send, unless_changed};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Result, Value, json};
use gatehouse_undo::compare::{self, Member, same};
use gatehouse_undo::pages::pages;
use gatehouse_undo::{Job, Outcome, Record};

use super::guests;
use super::members::{self, DETAILS, TIMES, comparable};
use super::step::{calendar_id, on_event, read_event};
use crate::event::series::stored_events;
use crate::event::with_body;
use crate::paging;
use crate::time::When;

/// Those that were stored before the write.
pub fn recorded(record: &Record) -> impl Iterator<Item = &Value> {
    let listed = pages(&record.before, "occurrences").flat_map(|page| items(&page["items"]));
    listed.filter(|event| event["recurringEventId"].as_str() == record.param("eventId"))
}

/// Those that Google stores apart from `series`.
fn stored(calendar: &str, series: &Value) -> Result<Vec<Value>> {
    let Some(uid) = series["iCalUID"].as_str().filter(|_| series["recurrence"].is_array()) else {
        return Ok(Vec::new());
    };
    let request = stored_events(calendar, uid);
    let mut events = paging::read_whole(&request)?;
    events.retain(|event| event["recurringEventId"] == series["id"]);
    Ok(events)
}

/// Whether an occurrence is other than its series makes it. One that was changed and changed back is not.
fn departs(occurrence: &Value, series: &Value) -> bool {
    let (one, all) = (comparable(occurrence), comparable(series));
    let length = |event: &Value| {
        let [start, end] = ["start", "end"].map(|side| When::of(&event[side]));
        match start.zip(end)? {
            (When::At(start), When::At(end)) => Some(start.duration_until(end)),
            (When::Day(start), When::Day(end)) => Some(start.duration_until(end)),
            _ => None,
        }
    };
    ["date", "dateTime"].iter().any(|key| one["start"][key] != one["originalStartTime"][key])
        || length(&one) != length(&all)
        || !compare::differing(DETAILS, &one, &all).is_empty()
        || !guests::are_same(&one, &all)
}

/// Whether someone has changed an occurrence of `series` since the write.
pub fn changed_since(record: &Record, series: &Value) -> Result<bool> {
    let is_known =
        |event: &Value| recorded(record).any(|old| old["id"] == event["id"] && old["etag"] == event["etag"]);
    Ok(stored(calendar_id(record), series)?.iter().any(|event| !is_known(event) && departs(event, series)))
}

/// Makes the recorded changes again, where `series` has lost them.
pub fn reapply(job: &Job, series: &Value, outcome: &mut Outcome) -> Result<()> {
    let (record, calendar) = (&job.record, calendar_id(&job.record));
    if recorded(record).next().is_none() || series["status"] == "cancelled" {
        return Ok(());
    }
    let (kept, old_series) = (stored(calendar, series)?, comparable(record.before("event")));
    for old in recorded(record) {
        // Deleting a series cancels the occurrences that it had stored, and they may stay so.
        let is_kept = |event: &Value| {
            event["id"] == old["id"] && (event["status"] != "cancelled" || old["status"] == "cancelled")
        };
        if kept.iter().any(is_kept) {
            continue;
        }
        let (id, title) = (text(&old["id"]), members::title(old));
        let Some(now) = read_event(calendar, id)? else {
            outcome.lost.push(format!("the changes to {title}"));
            continue;
        };
        let (wanted, present) = (comparable(old), comparable(&now));
        let own: Vec<Member> = match old["status"] == "cancelled" {
            true => DETAILS[..1].into(),
            false => {
                [&compare::differing(DETAILS, &wanted, &old_series), &DETAILS[..1], &TIMES[..2]].concat()
            }
        };
        let mut body = json!({});
        for (key, _) in own.into_iter().filter(|(key, _)| !same(&wanted[key], &present[key])) {
            body[key] = compare::patch(&present[key], &wanted[key]);
        }
        if body != json!({}) {
            send(
                job,
                with_body(unless_changed(on_event("calendar.events.patch", calendar, id), &now), &body),
            )?;
        }
        if old["status"] != "cancelled" && !guests::are_same(old, &now) {
            outcome.lost.push(format!("the separate guest list of {title}"));
        }
    }
    Ok(())
}
