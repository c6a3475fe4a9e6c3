//! `events.list` and `events.get`, and an event as its reader sees it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

use super::request::is_person;
use super::role::Role;
use super::store::{Calendar, Calendars};
use super::when::{Period, When, in_zone, zone};
use crate::call::Call;
use crate::error::Error;
use crate::json::{items, string};
use crate::patch::{drop_empty, pick};

/// What is left of an event whose details are hidden.
const OUTLINE: [&str; 11] = [
    "kind",
    "etag",
    "id",
    "status",
    "updated",
    "start",
    "end",
    "recurrence",
    "recurringEventId",
    "originalStartTime",
    "visibility",
];

pub(super) fn get(state: &Calendars, call: &Call) -> Result<Value, Error> {
    let calendar = state.find(call.required("calendarId"), Role::FreeBusyReader)?;
    Ok(calendar.show_in(calendar.event(call.required("eventId"))?, &answer_zone(calendar, call)?))
}

pub(super) fn list(state: &Calendars, call: &Call) -> Result<Value, Error> {
    if call.given("syncToken").is_some() {
        return Err(Error::not_emulated("syncToken"));
    }
    let calendar = state.find(call.required("calendarId"), Role::FreeBusyReader)?;
    let window = Period::between(call.given("timeMin"), call.given("timeMax"))?;
    let (home, shown_in) = (calendar.zone(), answer_zone(calendar, call)?);
    let expand = call.flag("singleEvents");

    let mut events = Vec::new();
    for entry in &calendar.entries {
        let within = entry.within(window, &home);
        if expand {
            events.extend(within);
        } else if !within.is_empty() {
            events.push(entry.event.clone());
            let exceptions = entry.exceptions(&home).into_iter();
            events.extend(exceptions.filter(|event| Period::of(event, &home).overlaps(window)));
        }
    }
    let shown = events.into_iter().map(|event| calendar.show_in(event, &shown_in));
    let mut events: Vec<_> = shown.filter(|event| is_wanted(event, call)).collect();
    match call.given("orderBy") {
        Some("startTime") if !expand => {
            return Err(Error::bad_request(
                "The requested ordering is not available for the particular query.",
            ));
        }
        Some("startTime") => events.sort_by_cached_key(|event| Period::of(event, &home).start),
        Some(_) => events.sort_by_cached_key(|event| string(&event["updated"]).to_owned()),
        None => {}
    }

    let mut answer = call.page(events, 250, 2500)?.into_json("items", |event| event);
    answer["kind"] = "calendar#events".into();
    answer["summary"] = calendar.details["summary"].clone();
    answer["timeZone"] = calendar.details["timeZone"].clone();
    answer["accessRole"] = calendar.role.name().into();
    Ok(answer)
}

fn answer_zone(calendar: &Calendar, call: &Call) -> Result<TimeZone, Error> {
    call.given("timeZone").map_or_else(|| Ok(calendar.zone()), zone)
}

fn is_wanted(event: &Value, call: &Call) -> bool {
    let instant = |text: &str| text.parse::<Timestamp>().ok();
    let since = call.given("updatedMin");
    // Without singleEvents, a client needs the cancelled occurrences to expand the series itself.
    let is_gap = !call.flag("singleEvents") && event.get("recurringEventId").is_some();
    let types = call.repeated("eventTypes");
    let has_properties = |parameter, scope: &str| {
        let mut wanted = call.repeated(parameter).into_iter().filter_map(|pair| pair.split_once('='));
        wanted.all(|(name, value)| event["extendedProperties"][scope][name] == value)
    };
    (event["status"] != "cancelled" || call.flag("showDeleted") || since.is_some() || is_gap)
        && since.is_none_or(|since| instant(string(&event["updated"])) >= instant(since))
        && (types.is_empty() || types.contains(&string(&event["eventType"])))
        && call.given("iCalUID").is_none_or(|uid| event["iCalUID"] == uid)
        && call.given("q").is_none_or(|terms| mentions(event, terms))
        && has_properties("privateExtendedProperty", "private")
        && has_properties("sharedExtendedProperty", "shared")
}

fn mentions(event: &Value, terms: &str) -> bool {
    let people = items(&event["attendees"]).iter().chain([&event["organizer"]]);
    let place = &event["workingLocationProperties"];
    let searched = [&event["summary"], &event["description"], &event["location"]]
        .into_iter()
        .chain([&place["customLocation"]["label"], &place["officeLocation"]["label"]])
        .chain(people.flat_map(|person| [&person["email"], &person["displayName"]]));
    let searched = searched.map(string).collect::<Vec<_>>().join("\n").to_lowercase();
    terms.to_lowercase().split_whitespace().all(|term| searched.contains(term))
}

impl Calendar {
    pub(super) fn show(&self, event: Value) -> Value {
        self.show_in(event, &self.zone())
    }

    fn show_in(&self, mut event: Value, zone: &TimeZone) -> Value {
        let eid = URL_SAFE_NO_PAD.encode(format!("{} {}", string(&event["id"]), self.id));
        event["htmlLink"] = format!("https://www.google.com/calendar/event?eid={eid}").into();
        for side in ["start", "end", "originalStartTime"] {
            if let Ok(When::At(instant)) = When::read(&event, side) {
                event[side]["dateTime"] = in_zone(instant, zone).into();
            }
        }
        let mark_self = |person: &mut Value| {
            if is_person(person, &self.id) {
                person["self"] = true.into();
            }
        };
        mark_self(&mut event["creator"]);
        mark_self(&mut event["organizer"]);
        let organizer = string(&event["organizer"]["email"]).to_owned();
        for guest in event["attendees"].as_array_mut().into_iter().flatten() {
            mark_self(guest);
            if is_person(guest, &organizer) {
                guest["organizer"] = true.into();
            }
        }
        drop_empty(&mut event);
        let needed = match string(&event["visibility"]) {
            "public" => Role::FreeBusyReader,
            "private" | "confidential" => Role::Writer,
            _ => Role::Reader,
        };
        if self.role >= needed { event } else { pick(&event, &OUTLINE) }
    }
}
