//! Describing any write to an event, and restoring one that was made or moved to another calendar.

use gatehouse_restore::{send, unless_changed};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Result, Value};
use gatehouse_undo::compare;
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::members::{self, DETAILS, TIMES, comparable, shown, shown_members, title};
use super::step::{action, calendar_id, on_event, read_event};
use super::{edit, guests, occurrences};

pub fn describe(record: &Record) -> Description {
    let (before, members) = (record.before("event"), shown_members());
    let written = record.answer.as_ref().unwrap_or(&record.body);
    match action(record) {
        "events.patch" | "events.delete" => {
            let (subject, left) = (title(before), edit::left_as(record));
            let mut description = compare::describe(&subject, &members, &shown(before), &shown(&left));
            description.readmits = guests::readmissions(&subject, before, &left);
            match (before["status"] == "cancelled", left["status"] == "cancelled") {
                (false, true) => description.summary = format!("deleted {subject}"),
                (true, false) => description.summary = format!("brought back {subject}"),
                _ => {}
            }
            description
        }
        "events.move" => {
            let destination = record.param("destination").unwrap_or_default();
            let name = written["organizer"]["displayName"].as_str().unwrap_or(destination);
            Description {
                before: format!("calendar: {}\n", calendar_id(record)),
                after: format!("calendar: {destination}\n"),
                ..Description::of(format!("moved {} to the calendar {}", title(written), quoted(name)))
            }
        }
        _ => Description {
            after: compare::lines(&members, &shown(written)),
            ..Description::of(format!("made {}", title(written)))
        },
    }
}

/// What the write had Google send.
pub fn mail(record: &Record) -> Option<String> {
    let tells = record.param("sendUpdates").is_some_and(|whom| whom != "none")
        || record.param("sendNotifications") == Some("true");
    let has_others = |event: &Value| items(&event["attendees"]).iter().any(|guest| guest["self"] != true);
    let declines = ["outOfOfficeProperties", "focusTimeProperties"]
        .iter()
        .any(|key| record.body[key]["autoDeclineMode"] == "declineAllConflictingInvitations");
    if declines {
        return Some("the invitations that the event declined".to_owned());
    }
    let had_guests = [record.before("event"), record.answer(), &record.body].into_iter().any(has_others);
    (tells && had_guests).then(|| "Google's mail to the guests".to_owned())
}

pub fn remove(job: &Job) -> Result<Outcome> {
    let (record, calendar) = (&job.record, calendar_id(&job.record));
    let Some(id) = record.answer()["id"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let subject = title(record.answer());
    if let Some(now) = read_event(calendar, id)?.filter(|now| now["status"] != "cancelled") {
        let made = members::with_late_conference(record.answer(), &now);
        if !compare::differing(&[DETAILS, TIMES].concat(), &comparable(&made), &comparable(&now)).is_empty()
            || !guests::are_same(&made, &now)
            || occurrences::changed_since(record, &now)?
        {
            return Ok(Outcome::left(format!("{subject}, changed since")));
        }
        send(job, unless_changed(on_event("calendar.events.delete", calendar, id), &now))?;
    }
    Ok(Outcome::restored(format!("{subject} is gone")))
}

pub fn move_back(job: &Job) -> Result<Outcome> {
    let (record, source) = (&job.record, calendar_id(&job.record));
    let [id, destination] = ["eventId", "destination"].map(|name| record.param(name).unwrap_or_default());
    let part = format!("{}: calendar", title(record.answer()));
    // A calendar keeps a cancelled trace of an event that has left it, and its copy of one that it is a guest of.
    let holds = |calendar| -> Result<bool> {
        let event = read_event(calendar, id)?;
        Ok(event
            .is_some_and(|event| event["organizer"]["self"] == true && text(&event["status"]) != "cancelled"))
    };
    if !holds(source)? {
        let was_cancelled = record.answer()["status"] == "cancelled";
        if !was_cancelled && !holds(destination)? {
            return Ok(Outcome::left(format!("{part}, since the event has been moved or deleted")));
        }
        send(job, on_event("calendar.events.move", destination, id).param("destination", source))?;
    }
    Ok(Outcome::restored(part))
}
