//! When an event starts, ends and repeats.

use gatehouse_sdk::{Error, Result, Value, json};
use jiff::tz::TimeZone;

use crate::time::{Clock, When, days_after};
use crate::without_nulls;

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

    pub fn is_timed(self) -> bool {
        matches!(self.start, When::At(_))
    }

    /// Sets the times of a new event, whose recurrence is already in place.
    pub fn add_to(self, event: &mut Value, clock: &Clock) -> Result<()> {
        // A series needs a named zone: an offset would drift when the clocks change.
        let zone = if self.is_timed() && repeats(event) { Some(clock.zone()?) } else { clock.known_zone() };
        for (side, when) in [("start", self.start), ("end", self.end)] {
            event[side] = without_nulls(event_time(when, clock, zone.and_then(TimeZone::iana_name)));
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

pub fn repeats(event: &Value) -> bool {
    !crate::items(&event["recurrence"]).is_empty()
}

/// Checks the kind of each line. A bare `FREQ=` rule gains its `RRULE:`.
pub fn recurrence(lines: &[String]) -> Result<Vec<String>> {
    let checked = |line: &str| {
        let name = line.split([':', ';', '=']).next().unwrap_or_default().to_ascii_uppercase();
        match name.as_str() {
            "RRULE" | "EXRULE" | "RDATE" | "EXDATE" => Ok(line.to_owned()),
            "FREQ" => Ok(format!("RRULE:{line}")),
            _ => Err(Error::usage(format!("invalid recurrence line {line:?}"))
                .with_hint("Use RRULE, RDATE or EXDATE lines, such as RRULE:FREQ=WEEKLY;BYDAY=MO,WE.")),
        }
    };
    lines
        .iter()
        .flat_map(|lines| lines.lines())
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(checked)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recurrence_splits_at_line_ends_only() {
        let lines =
            recurrence(&["FREQ=WEEKLY;BYDAY=MO,WE\r\nEXDATE;VALUE=DATE:20260304\r\n".into()]).unwrap();
        assert_eq!(lines, ["RRULE:FREQ=WEEKLY;BYDAY=MO,WE", "EXDATE;VALUE=DATE:20260304"]);
        assert!(recurrence(&["DTSTART:20260302".into()]).is_err());
    }
}
