//! `freebusy.query`.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::request::{is_person, missing};
use super::role::Role;
use super::store::{Calendar, Calendars};
use super::when::{Period, in_zone, zone};
use crate::call::Call;
use crate::error::Error;
use crate::json::{items, string};
use crate::stamps::rfc3339;

const MOST_CALENDARS: usize = 50;

/// Google does not document its limit. Reports put it at about three months.
const LONGEST_WINDOW: SignedDuration = SignedDuration::from_hours(90 * 24);

pub(super) fn query(state: &Calendars, call: &Call) -> Result<Value, Error> {
    let bound = |name: &str| call.body[name].as_str().ok_or_else(|| missing(&format!("{name} parameter")));
    let window = Period::between(Some(bound("timeMin")?), Some(bound("timeMax")?))?;
    if window.start.duration_until(window.end) > LONGEST_WINDOW {
        return Err(
            Error::new(400, "timeRangeTooLong", "The requested time range is too long.").at("timeMax")
        );
    }
    let zone = zone(call.body["timeZone"].as_str().unwrap_or("UTC"))?;
    // A calendar that cannot be read does not fail the request, and its `busy` is as empty as a free one's.
    let unknown = |reason| json!({"errors": [{"domain": "global", "reason": reason}], "busy": []});
    let show = |busy: Period| json!({"start": in_zone(busy.start, &zone), "end": in_zone(busy.end, &zone)});

    let mut calendars = json!({});
    for (index, item) in items(&call.body["items"]).iter().enumerate() {
        let id = string(&item["id"]);
        calendars[id] = match state.find(id, Role::FreeBusyReader) {
            _ if index >= MOST_CALENDARS => unknown("tooManyCalendarsRequested"),
            Ok(calendar) => json!({"busy": busy(calendar, window).into_iter().map(show).collect::<Value>()}),
            Err(_) => unknown("notFound"),
        };
    }
    Ok(json!({
        "kind": "calendar#freeBusy",
        "timeMin": rfc3339(window.start),
        "timeMax": rfc3339(window.end),
        "calendars": calendars,
    }))
}

/// In order, cut to the window, and joined where they touch.
fn busy(calendar: &Calendar, window: Period) -> Vec<Period> {
    let declines = |guest: &Value| is_person(guest, &calendar.id) && guest["responseStatus"] == "declined";
    let blocks = |event: &&Value| {
        event["transparency"] != "transparent" && !items(&event["attendees"]).iter().any(declines)
    };
    let zone = calendar.zone();
    let mut periods: Vec<_> =
        calendar.live(window).iter().filter(blocks).map(|event| Period::of(event, &zone)).collect();
    periods.sort_by_key(|period| period.start);

    let mut joined: Vec<Period> = Vec::new();
    for period in periods {
        let (start, end) = (period.start.max(window.start), period.end.min(window.end));
        match joined.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => joined.push(Period { start, end }),
        }
    }
    joined
}
