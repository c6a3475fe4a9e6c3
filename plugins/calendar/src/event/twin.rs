//! The event that an earlier run of the same job has booked.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value};
use jiff::SignedDuration;
use jiff::tz::TimeZone;

use super::guests::address;
use super::series::stored_lines;
use crate::paging;
use crate::time::{Period, When, out_of_range};

/// A second run finds the first run's slot taken, and picks another within about this.
const NEARBY: SignedDuration = SignedDuration::from_hours(6 * 24);

#[derive(Default)]
pub struct Twins {
    /// Has the title, the times and the recurrence.
    pub exact: Option<Value>,
    /// Has the title and the guests, at another time nearby.
    pub similar: Option<Value>,
}

/// The events in `calendar` that resemble `wanted`.
pub fn find(calendar: &str, wanted: &Value) -> Result<Twins> {
    let guests: Vec<_> = items(&wanted["attendees"]).iter().map(address).collect();
    let is_meeting = !guests.is_empty() && stored_lines(wanted).is_empty();
    let (start, slack) = match When::of(&wanted["start"]) {
        Some(When::At(instant)) => (instant, if is_meeting { NEARBY } else { SignedDuration::from_secs(1) }),
        // A day begins at midnight in a zone that is not known here.
        Some(When::Day(day)) => (
            TimeZone::UTC.to_timestamp(day.into()).map_err(|_| out_of_range())?,
            SignedDuration::from_hours(24),
        ),
        None => return Ok(Twins::default()),
    };
    let bound = |by| start.checked_add(by).map_err(|_| out_of_range());
    let events =
        titled(calendar, text(&wanted["summary"]), Period { start: bound(-slack)?, end: bound(slack)? })?;
    let repetition = |event: &Value| {
        let mut lines = stored_lines(event);
        lines.sort();
        lines
    };
    let is_exact = |event: &&Value| {
        ["start", "end"].iter().all(|side| When::of(&event[side]) == When::of(&wanted[side]))
            && repetition(event) == repetition(wanted)
    };
    Ok(Twins {
        exact: events.iter().find(is_exact).cloned(),
        similar: events.iter().find(|event| is_meeting && meeting_time(event, &guests).is_some()).cloned(),
    })
}

/// The id and time of the first single meeting in `window` that has this title and all of `guests`.
pub fn booked(
    calendar: &str,
    title: &str,
    guests: &[String],
    window: Period,
) -> Result<Option<(String, Period)>> {
    let events = titled(calendar, title, window)?;
    let meetings =
        events.iter().filter_map(|event| Some((text(&event["id"]).to_owned(), meeting_time(event, guests)?)));
    Ok(meetings.min_by_key(|(_, time)| *time))
}

/// When `event` is, if it is no part of a series and all of `guests` are in it.
fn meeting_time(event: &Value, guests: &[String]) -> Option<Period> {
    let people: Vec<_> =
        items(&event["attendees"]).iter().chain(event.get("organizer")).map(address).collect();
    let is_single = stored_lines(event).is_empty() && event.get("recurringEventId").is_none();
    let (When::At(start), When::At(end)) = (When::of(&event["start"])?, When::of(&event["end"])?) else {
        return None;
    };
    (is_single && guests.iter().all(|guest| people.contains(&guest.to_lowercase())))
        .then_some(Period { start, end })
}

fn titled(calendar: &str, title: &str, window: Period) -> Result<Vec<Value>> {
    let request = Request::google("calendar.events.list")
        .param("calendarId", calendar)
        .param("timeMin", format!("{:.0}", window.start))
        .param("timeMax", format!("{:.0}", window.end))
        .param("maxResults", 2500);
    let (mut events, title) = (paging::read_whole(&request)?, title.trim().to_lowercase());
    events.retain(|event| {
        event["status"] != "cancelled" && text(&event["summary"]).trim().to_lowercase() == title
    });
    Ok(events)
}
