//! When an event starts, ends and repeats.

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Result, Value, json};
use jiff::tz::TimeZone;

use super::recurrence::Start;
use crate::time::{Clock, When, days_after};

/// A start and an end of one kind, in order.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub start: When,
    pub end: When,
}

impl Schedule {
    /// The end is exclusive, so the same date twice can only mean that one day.
    pub fn new(start: When, end: When) -> Result<Self> {
        match (start, end) {
            (When::Day(_), When::At(_)) | (When::At(_), When::Day(_)) => {
                Err(Error::usage("start and end must both be dates or both be times")
                    .with_hint("Pass two dates for an all-day event, or two times."))
            }
            _ if end < start => {
                Err(Error::usage("end is before start").with_hint("Pass both, with the end later."))
            }
            (When::Day(day), _) if end == start => Ok(Self { start, end: When::Day(days_after(day, 1)?) }),
            _ => Ok(Self { start, end }),
        }
    }

    pub fn read(clock: &Clock, start: &str, end: &str) -> Result<Self> {
        Self::new(clock.read("start", start)?, clock.read("end", end)?)
    }

    /// Sets the times and the recurrence of a new event.
    pub fn add_to(self, event: &mut Value, lines: &[String], clock: &Clock) -> Result<()> {
        if !lines.is_empty() {
            // A series needs a named zone: an offset would drift when the clocks change.
            let start = Start::new(self.start, || clock.zone().cloned())?;
            start.check_against(lines)?;
            event["recurrence"] =
                lines.iter().map(|line| start.fit(line, lines)).collect::<Result<Value>>()?;
        }
        for (side, when) in [("start", self.start), ("end", self.end)] {
            event[side] =
                without_nulls(event_time(when, clock, clock.known_zone().and_then(TimeZone::iana_name)));
        }
        Ok(())
    }
}

/// Google's `EventDateTime`. A PATCH merges objects, so the member of the other kind is null.
pub fn event_time(when: When, clock: &Clock, zone: Option<&str>) -> Value {
    match when {
        When::Day(day) => json!({"date": day.to_string(), "dateTime": null, "timeZone": null}),
        When::At(instant) => json!({"date": null, "dateTime": clock.write(instant), "timeZone": zone}),
    }
}
