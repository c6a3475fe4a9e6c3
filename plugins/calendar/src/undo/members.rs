//! The members of an event that a write can change, in a form in which two readings compare equal.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Value, json};
use gatehouse_undo::compare::{self, Member};
use gatehouse_undo::words::quoted;
use jiff::Timestamp;

use crate::description;

pub const TIMES: &[Member] = &[("start", "start"), ("end", "end"), ("recurrence", "repetition")];

/// All but the times and the guests.
pub const DETAILS: &[Member] = &[
    ("status", "status"),
    ("summary", "title"),
    ("description", "description"),
    ("location", "location"),
    ("colorId", "colour"),
    ("eventLabelId", "label"),
    ("reminders", "reminders"),
    ("visibility", "visibility"),
    ("transparency", "free or busy"),
    ("attachments", "attachments"),
    ("conferenceData", "conference"),
    ("extendedProperties", "properties"),
    ("source", "source"),
    ("gadget", "gadget"),
    ("anyoneCanAddSelf", "anyone can join"),
    ("guestsCanInviteOthers", "guests can invite"),
    ("guestsCanModify", "guests can edit"),
    ("guestsCanSeeOtherGuests", "guests see each other"),
    ("outOfOfficeProperties", "out of office"),
    ("focusTimeProperties", "focus time"),
    ("workingLocationProperties", "working location"),
    ("birthdayProperties", "birthday"),
];

/// `event` with its times in UTC, and with the defaults that Google leaves out.
pub fn comparable(event: &Value) -> Value {
    let mut event = if event.is_object() { event.clone() } else { json!({}) };
    for side in ["start", "end", "originalStartTime"] {
        if let Ok(instant) = text(&event[side]["dateTime"]).parse::<Timestamp>() {
            event[side]["dateTime"] = instant.to_string().into();
        }
    }
    for key in ["guestsCanInviteOthers", "guestsCanSeeOtherGuests"] {
        event[key] = (event[key] != false).into();
    }
    for (key, default) in [("visibility", "default"), ("transparency", "opaque")] {
        if event[key].is_null() {
            event[key] = default.into();
        }
    }
    // Sent back, the request would make another conference.
    if let Some(conference) = event["conferenceData"].as_object_mut() {
        conference.shift_remove("createRequest");
    }
    let attachment = |file: &Value| compare::pick(file, &[("fileUrl", ""), ("title", ""), ("mimeType", "")]);
    event["attachments"] = items(&event["attachments"]).iter().map(attachment).collect();
    event
}

/// Google makes a conference some time after it has answered. This gives `left` the one that `now` has by then.
pub fn with_late_conference(left: &Value, now: &Value) -> Value {
    let request = |event: &Value| event["conferenceData"]["createRequest"]["requestId"].clone();
    let mut left = left.clone();
    if request(&left).is_string() && request(&left) == request(now) {
        left["conferenceData"] = now["conferenceData"].clone();
    }
    left
}

/// `2026-03-02 09:00`, as the calendar shows it, or the day.
fn when(time: &Value) -> String {
    match time["dateTime"].as_str() {
        Some(instant) => instant.get(..16).unwrap_or(instant).replace('T', " "),
        None => text(&time["date"]).to_owned(),
    }
}

pub fn title(event: &Value) -> String {
    let kind = if event["recurrence"].is_array() { "series" } else { "event" };
    format!("the {kind} {} on {}", quoted(text(&event["summary"])), when(&event["start"]))
}

/// `event` in a person's words, under the keys of [`shown_members`].
pub fn shown(event: &Value) -> Value {
    let mut shown = comparable(event);
    for side in ["start", "end"] {
        shown[side] = when(&event[side]).into();
    }
    let joined = |list: &Value, word: fn(&Value) -> String| {
        items(list).iter().map(word).collect::<Vec<_>>().join(", ").into()
    };
    shown["recurrence"] = joined(&event["recurrence"], |line| text(line).to_owned());
    shown["attachments"] = joined(&event["attachments"], |file| text(&file["title"]).to_owned());
    shown["attendees"] = joined(&event["attendees"], |guest| match text(&guest["responseStatus"]) {
        "" | "needsAction" => text(&guest["email"]).to_owned(),
        answer => format!("{} ({answer})", text(&guest["email"])),
    });
    shown["conferenceData"] = event["conferenceData"]["conferenceId"].clone();
    for key in ["description", "location"] {
        shown[key] = description::without_passwords(text(&event[key])).into();
    }
    shown
}

pub fn shown_members() -> Vec<Member> {
    [DETAILS, TIMES, &[("attendees", "guests")]].concat()
}
