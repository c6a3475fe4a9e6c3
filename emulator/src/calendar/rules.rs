//! What Google demands of an event beyond its schema, and the defaults that it fills in.

use std::collections::HashSet;

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::request::missing;
use super::when::{When, empty_range};
use super::{colors, series};
use crate::error::Error;
use crate::json::{items, string};
use crate::patch::{drop_empty, remove};

/// Checks an event that is about to be stored, and brings it into its stored form.
pub(super) fn settle(event: &mut Value, zone: &TimeZone, is_primary: bool) -> Result<(), Error> {
    drop_empty(event);
    settle_times(event, zone)?;
    settle_guests(event)?;
    settle_reminders(event)?;
    one_of(event, "status", &["confirmed", "tentative", "cancelled"])?;
    one_of(event, "visibility", &["default", "public", "private", "confidential"])?;
    one_of(event, "transparency", &["opaque", "transparent"])?;
    one_of(event, "eventType", &["default", "birthday", "focusTime", "outOfOffice", "workingLocation"])?;
    for (name, default) in [("visibility", "default"), ("transparency", "opaque")] {
        if event[name] == default {
            remove(event, &[name]);
        }
    }
    if event["colorId"].as_str().is_some_and(|id| colors::event(id).is_none()) {
        return Err(Error::invalid("Invalid color id."));
    }
    if items(&event["attachments"]).iter().any(|attachment| attachment["fileUrl"].is_null()) {
        return Err(missing("attachment URL"));
    }
    for attachment in event.get_mut("attachments").and_then(Value::as_array_mut).into_iter().flatten() {
        let link =
            string(&attachment["fileUrl"]).split_once(".google.com/").map(|(_, path)| path.split(['/', '?']));
        let id = link.and_then(|steps| steps.skip_while(|step| !matches!(*step, "d" | "folders")).nth(1));
        attachment["fileId"] = json!(id);
        drop_empty(attachment);
    }
    check_status_event(event, is_primary)
}

fn one_of(resource: &Value, name: &str, choices: &[&str]) -> Result<(), Error> {
    match resource[name].as_str() {
        Some(value) if !choices.contains(&value) => {
            Err(Error::invalid(format!("Invalid value for {name}: {value}")))
        }
        _ => Ok(()),
    }
}

fn settle_times(event: &mut Value, zone: &TimeZone) -> Result<(), Error> {
    let (end, start) = (When::read(event, "end")?, When::read(event, "start")?);
    match (start, end) {
        (When::Day(start), When::Day(end)) if end <= start => return Err(empty_range()),
        (When::At(start), When::At(end)) if end < start => return Err(empty_range()),
        (When::Day(_), When::At(_)) | (When::At(_), When::Day(_)) => {
            return Err(Error::bad_request(
                "Start and end times must either both be date or both be dateTime.",
            ));
        }
        _ => {}
    }
    let repeats = event.get("recurrence").is_some();
    if repeats && event.get("recurringEventId").is_some() {
        return Err(Error::invalid("Invalid recurrence rule."));
    }
    for (side, when) in [("start", start), ("end", end)] {
        if repeats && matches!(when, When::At(_)) && event[side]["timeZone"].is_null() {
            return Err(missing(&format!("time zone definition for {side} time")));
        }
        event[side] = when.write(&event[side]);
    }
    series::recurrence(event, zone).map(drop)
}

fn settle_guests(event: &mut Value) -> Result<(), Error> {
    let Some(guests) = event.get_mut("attendees").and_then(Value::as_array_mut) else { return Ok(()) };
    let mut seen = HashSet::new();
    guests.retain(|guest| seen.insert(string(&guest["email"]).to_lowercase()));
    for guest in guests {
        let email = guest["email"].as_str().ok_or_else(|| missing("attendee email"))?;
        if !is_address(email) {
            return Err(Error::invalid("Invalid attendee email."));
        }
        one_of(guest, "responseStatus", &["needsAction", "declined", "tentative", "accepted"])?;
        remove(guest, &["self", "organizer"]);
        drop_empty(guest);
        if guest["optional"] == false {
            remove(guest, &["optional"]);
        }
        if guest["responseStatus"].is_null() {
            guest["responseStatus"] = "needsAction".into();
        }
    }
    Ok(())
}

pub(super) fn is_address(text: &str) -> bool {
    let has_parts =
        text.split_once('@').is_some_and(|(name, domain)| !name.is_empty() && domain.contains('.'));
    has_parts && !text.contains([' ', ',', '<', '\n'])
}

fn settle_reminders(event: &mut Value) -> Result<(), Error> {
    let reminders = &mut event["reminders"];
    if reminders.is_null() {
        *reminders = json!({"useDefault": true});
    }
    drop_empty(reminders);
    let overrides = items(&reminders["overrides"]);
    if reminders["useDefault"] == true && !overrides.is_empty() {
        let message = "Cannot specify both default reminders and overrides at the same time.";
        return Err(Error::new(400, "cannotUseDefaultRemindersAndSpecifyOverride", message));
    }
    if overrides.len() > 5 {
        let message = "The event exceeds the allowed maximum number of reminders.";
        return Err(Error::new(400, "eventRemindersCountExceedsLimit", message));
    }
    for reminder in overrides {
        let minutes = reminder["minutes"].as_i64().ok_or_else(|| missing("override reminder minutes"))?;
        if !(0..=40320).contains(&minutes) || !matches!(string(&reminder["method"]), "popup" | "email") {
            return Err(Error::invalid("Invalid reminder."));
        }
    }
    Ok(())
}

fn check_status_event(event: &Value, is_primary: bool) -> Result<(), Error> {
    let kind = string(&event["eventType"]);
    let days = match (When::of(event, "start"), When::of(event, "end")) {
        (When::Day(start), When::Day(end)) => Some((end - start).get_days()),
        _ => None,
    };
    let is_free = event["transparency"] == "transparent";
    let properties = &event[format!("{kind}Properties")];
    let problem = match kind {
        "default" | "birthday" => return Ok(()),
        _ if !is_primary => "can only be created on a primary calendar",
        _ if properties.is_null() => "must have its properties set",
        "workingLocation" if days.is_some_and(|days| days != 1) => {
            "must span exactly one day if it is all-day"
        }
        "workingLocation" if !is_free || event["visibility"] != "public" => "must be public and transparent",
        "workingLocation" if properties["type"].is_null() => "must have a type",
        "workingLocation" => {
            return one_of(properties, "type", &["homeOffice", "officeLocation", "customLocation"]);
        }
        _ if days.is_some() => "cannot be all-day",
        _ if is_free => "must be opaque",
        _ => {
            let modes =
                ["declineNone", "declineAllConflictingInvitations", "declineOnlyNewConflictingInvitations"];
            return one_of(properties, "autoDeclineMode", &modes);
        }
    };
    Err(Error::invalid(format!("An event of type {kind} {problem}.")))
}
