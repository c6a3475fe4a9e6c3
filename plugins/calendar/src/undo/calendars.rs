//! Calendars themselves, and the account's list of them.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Request, Result, Value, json};
use gatehouse_undo::compare::{self, Member, Reversal};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::step::action;
use crate::paging;

const DETAILS: &[Member] = &[
    ("summary", "name"),
    ("description", "description"),
    ("location", "location"),
    ("timeZone", "time zone"),
];

const LISTING: &[Member] = &[
    ("colorId", "colour"),
    ("hidden", "hidden"),
    ("selected", "shown"),
    ("summaryOverride", "own name"),
    ("defaultReminders", "reminders"),
    ("notificationSettings", "notifications"),
];

fn id(record: &Record) -> &str {
    match action(record) {
        "calendars.insert" => text(&record.answer()["id"]),
        _ => record.param("calendarId").unwrap_or(text(&record.body["id"])),
    }
}

fn subject(record: &Record) -> String {
    let states = [record.before("calendar"), record.before("listing"), record.answer(), &record.body];
    format!(
        "the calendar {}",
        quoted(states.iter().find_map(|state| state["summary"].as_str()).unwrap_or(id(record)))
    )
}

fn on(method: &'static str, record: &Record) -> Request<'static> {
    Request::google(method).param("calendarId", id(record))
}

/// The calendar before the write and as the write left it.
fn details(record: &Record) -> (&Value, Value) {
    let before = record.before("calendar");
    (before, record.answer.clone().unwrap_or_else(|| compare::patched(before, &record.body)))
}

/// The same for its entry in the account's list.
fn listing(record: &Record) -> (&Value, Value) {
    let (before, colour) = (record.before("listing"), compare::pick(record.answer(), &LISTING[..1]));
    (before, compare::patched(&compare::patched(before, &record.body), &colour))
}

pub fn describe(record: &Record) -> Description {
    let subject = subject(record);
    match action(record) {
        "calendars.insert" => Description {
            after: compare::lines(DETAILS, &details(record).1),
            ..Description::of(format!("made {subject}"))
        },
        "calendars.patch" => compare::describe(&subject, DETAILS, details(record).0, &details(record).1),
        "calendars.delete" => Description::of(format!("deleted {subject} for good")),
        "calendarList.insert" => Description::of(format!("subscribed to {subject}")),
        "calendarList.delete" => Description::of(format!("unsubscribed from {subject}")),
        _ => compare::describe(&subject, LISTING, listing(record).0, &listing(record).1),
    }
}

/// Deleting a calendar is for good, so it must be empty, unshared and as it was made.
pub fn remove(job: &Job) -> Result<Outcome> {
    let (record, subject) = (&job.record, subject(&job.record));
    if id(record).is_empty() {
        return Ok(Outcome::lost(UNANSWERED));
    }
    if let Some(now) = found(on("calendar.calendars.get", record).send_json())? {
        let events = on("calendar.events.list", record)
            .param("fields", "nextPageToken,items(status)")
            .param("maxResults", 2500);
        let rules = paging::read_whole(&on("calendar.acl.list", record))?;
        // A secondary calendar is listed as its own owner, beside the account.
        let others =
            rules.iter().filter(|rule| rule["role"] != "none" && rule["scope"]["value"] != id(record));
        let reason = if paging::read_whole(&events)?.iter().any(|event| event["status"] != "cancelled") {
            Some("which now holds events")
        } else if others.count() > 1 {
            Some("shared since")
        } else {
            (!compare::differing(DETAILS, record.answer(), &now).is_empty()).then_some("changed since")
        };
        if let Some(reason) = reason {
            return Ok(Outcome::left(format!("{subject}, {reason}")));
        }
        send(job, on("calendar.calendars.delete", record))?;
    }
    Ok(Outcome::restored(format!("{subject} is gone")))
}

pub fn restore_details(job: &Job) -> Result<Outcome> {
    match found(on("calendar.calendars.get", &job.record).send_json())? {
        Some(now) => patch_back(job, "calendar.calendars.patch", DETAILS, details(&job.record), &now),
        None => Ok(Outcome::left(format!("{}, deleted since", subject(&job.record)))),
    }
}

pub fn restore_listing(job: &Job) -> Result<Outcome> {
    let (record, (before, left)) = (&job.record, listing(&job.record));
    let part = format!("{} in the account's list", subject(record));
    let now =
        found(on("calendar.calendarList.get", record).send_json())?.filter(|entry| entry["deleted"] != true);
    match (before.is_object() && before["deleted"] != true, now) {
        (false, None) => {}
        (false, Some(now)) if !compare::differing(&LISTING[..2], &left, &now).is_empty() => {
            return Ok(Outcome::left(format!("{part}, changed since")));
        }
        (false, Some(_)) => _ = send(job, on("calendar.calendarList.delete", record))?,
        (true, None) if action(record) == "calendarList.delete" => {
            let defaults = json!({"id": id(record), "selected": false});
            let entry = compare::patched(&defaults, &compare::pick(before, LISTING));
            send(job, Request::google("calendar.calendarList.insert").json(&entry))?;
        }
        (true, None) => return Ok(Outcome::left(format!("{part}, removed since"))),
        (true, Some(_)) if action(record) == "calendarList.delete" => {}
        (true, Some(now)) => {
            return patch_back(job, "calendar.calendarList.patch", LISTING, (before, left), &now);
        }
    }
    Ok(Outcome::restored(part))
}

fn patch_back(
    job: &Job,
    method: &'static str,
    members: &[Member],
    (before, left): (&Value, Value),
    now: &Value,
) -> Result<Outcome> {
    let subject = subject(&job.record);
    let mut reversal = Reversal::new(&subject, before, &left, now).each(members);
    if !reversal.body.is_empty()
        && let Some(answer) = send(job, on(method, &job.record).json(&reversal.body.clone().into()))?
    {
        reversal.confirm(members, &answer);
    }
    Ok(reversal.outcome)
}
