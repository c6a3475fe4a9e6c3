//! An event that was patched or deleted. Google keeps a deleted one, with the status `cancelled`.

use gatehouse_restore::{send, unless_changed};
use gatehouse_sdk::value::items;
use gatehouse_sdk::{Result, Value, json};
use gatehouse_undo::compare::{self, Reversal};
use gatehouse_undo::{Job, Outcome, Record};

use super::members::{self, DETAILS, TIMES, comparable};
use super::step::{action, calendar_id, on_event, read_event};
use super::{guests, occurrences};
use crate::event::with_body;

/// How often to start again when someone changes the event between the read and the write.
const MOST_TRIES: usize = 5;

/// The event as the write left it.
pub fn left_as(record: &Record) -> Value {
    match &record.answer {
        _ if action(record) == "events.delete" => {
            compare::patched(record.before("event"), &json!({"status": "cancelled"}))
        }
        Some(answer) => answer.clone(),
        None => compare::patched(record.before("event"), &record.body),
    }
}

pub fn restore(job: &Job) -> Result<Outcome> {
    let mut tries = 1;
    loop {
        match attempt(job) {
            Err(error) if error.is_conflict() && tries < MOST_TRIES => tries += 1,
            outcome => return outcome,
        }
    }
}

fn attempt(job: &Job) -> Result<Outcome> {
    let (record, calendar) = (&job.record, calendar_id(&job.record));
    let (id, subject) = (record.param("eventId").unwrap_or_default(), members::title(record.before("event")));
    let Some(stored) = read_event(calendar, id)? else {
        return Ok(Outcome::left(format!("{subject}, gone since")));
    };
    let (before, now) = (comparable(record.before("event")), comparable(&stored));
    let mut left = comparable(&members::with_late_conference(&left_as(record), &stored));
    let was_cancelled = left["status"] == "cancelled";
    if now["status"] == "cancelled" && !was_cancelled && before["status"] != "cancelled" {
        return Ok(Outcome::left(format!("{subject}, deleted since")));
    }
    if action(record) == "events.delete" && now["status"] == "cancelled" {
        // Google may drop details from a deleted event, and declines a deleted invitation.
        left = compare::patched(&now, &json!({"attendees": own_answer(&left, &now)}));
    }

    let mut reversal = Reversal::new(&subject, &before, &left, &now).each(DETAILS);
    let moves_series =
        compare::differing(TIMES, &before, &now).iter().any(|(key, _)| *key != "end") && !was_cancelled;
    if moves_series
        && !compare::differing(TIMES, &before, &left).is_empty()
        && occurrences::changed_since(record, &stored)?
    {
        reversal
            .outcome
            .left
            .push(format!("{subject}: its times, since single occurrences have been changed"));
    } else {
        reversal.together(TIMES);
    }
    match guests::reversed(&subject, [&before, &left, &now], job.may_readmit, &mut reversal.outcome) {
        Some((_, false)) if now["attendeesOmitted"] == true => {
            reversal.outcome.restored.retain(|part| !part.starts_with(&format!("{subject}: guest ")));
            reversal
                .outcome
                .lost
                .push(format!("{subject}: the guest list, of which Google shows only a part"));
        }
        Some((list, is_own_answer)) => {
            reversal.body.insert("attendees".into(), list.into());
            reversal.body.extend(is_own_answer.then(|| ("attendeesOmitted".into(), true.into())));
        }
        None => {}
    }
    keep_from_declining(&mut reversal, &before, &subject);

    let mut result = Some(stored.clone());
    if !reversal.body.is_empty() {
        let patch = unless_changed(on_event("calendar.events.patch", calendar, id), &stored);
        result = send(job, with_body(patch, &reversal.body.clone().into()))?;
    }
    if let Some(result) = result {
        let result_now = comparable(&result);
        if reversal.outcome.lost.is_empty() {
            reversal.confirm(&[DETAILS, TIMES].concat(), &result_now);
        }
        if compare::differing(TIMES, &before, &result_now).is_empty() {
            occurrences::reapply(job, &result, &mut reversal.outcome)?;
        }
    }
    Ok(reversal.outcome)
}

/// The guests of `left`, with the calendar's own entry as it is `now`.
fn own_answer(left: &Value, now: &Value) -> Value {
    let own = items(&now["attendees"]).iter().find(|guest| guest["self"] == true);
    let entry = |guest: &Value| own.filter(|_| guest["self"] == true).unwrap_or(guest).clone();
    items(&left["attendees"]).iter().map(entry).collect()
}

/// Time away that declines every clash would mail the organizers as soon as it is back.
fn keep_from_declining(reversal: &mut Reversal, before: &Value, subject: &str) {
    let returns = before["status"] != "cancelled"
        && ["status", "start", "end"].iter().any(|key| reversal.body.contains_key(*key));
    for key in ["outOfOfficeProperties", "focusTimeProperties"] {
        if before[key]["autoDeclineMode"] == "declineAllConflictingInvitations"
            && (returns || reversal.body.contains_key(key))
        {
            reversal.body.entry(key).or_insert(json!({}))["autoDeclineMode"] =
                "declineOnlyNewConflictingInvitations".into();
            reversal
                .outcome
                .lost
                .push(format!("{subject} now declines only new invitations, so that nobody is mailed"));
        }
    }
}
