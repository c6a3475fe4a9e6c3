//! Starts, ends and windows.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::request::missing;
use crate::error::Error;

/// An `EventDateTime`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum When {
    Day(Date),
    At(Timestamp),
}

impl When {
    /// Reads `event[side]`, where `side` is `start` or `end`.
    pub(super) fn read(event: &Value, side: &str) -> Result<Self, Error> {
        let time = &event[side];
        let zone = time["timeZone"].as_str().map(zone).transpose();
        let zone =
            zone.map_err(|_| Error::invalid(format!("Invalid time zone definition for {side} time.")))?;
        let when = match (time["date"].as_str(), time["dateTime"].as_str()) {
            (None, None) => return Err(missing(&format!("{side} time"))),
            (Some(_), Some(_)) => None,
            (Some(date), None) => date.parse().ok().map(Self::Day),
            (None, Some(text)) => match (text.parse(), zone) {
                (Ok(instant), _) => Some(Self::At(instant)),
                (_, Some(zone)) => text.parse().and_then(|local| zone.to_timestamp(local)).ok().map(Self::At),
                (_, None) => return Err(missing(&format!("time zone definition for {side} time"))),
            },
        };
        when.ok_or_else(|| Error::invalid(format!("Invalid {side} time.")))
    }

    /// The same for an event that has passed the checks.
    pub(super) fn of(event: &Value, side: &str) -> Self {
        Self::read(event, side).expect("stored times are valid")
    }

    /// An `EventDateTime` with the `timeZone` that `model` has.
    pub(super) fn write(self, model: &Value) -> Value {
        let mut time = match self {
            Self::Day(date) => json!({"date": date.to_string()}),
            Self::At(instant) => json!({"dateTime": instant.to_string()}),
        };
        if let Some(zone) = model.get("timeZone") {
            time["timeZone"] = zone.clone();
        }
        time
    }

    /// A day begins at midnight in `zone`.
    pub(super) fn instant(self, zone: &TimeZone) -> Timestamp {
        match self {
            Self::Day(date) => zone.to_timestamp(date.into()).unwrap_or(Timestamp::MAX),
            Self::At(instant) => instant,
        }
    }

    /// The iCalendar form, which also ends the id of an occurrence.
    pub(super) fn stamp(self) -> String {
        match self {
            Self::Day(date) => date.strftime("%Y%m%d").to_string(),
            Self::At(instant) => instant.strftime("%Y%m%dT%H%M%SZ").to_string(),
        }
    }

    /// Reads the iCalendar form. A time without `Z` is in `zone`.
    pub(super) fn from_stamp(text: &str, zone: &TimeZone) -> Option<Self> {
        if text.len() == 8 {
            return text.parse().ok().map(Self::Day);
        }
        let (local, zone) = text.strip_suffix('Z').map_or((text, zone.clone()), |utc| (utc, TimeZone::UTC));
        let local = DateTime::strptime("%Y%m%dT%H%M%S", local).ok()?;
        zone.to_timestamp(local).ok().map(Self::At)
    }
}

/// A stretch of time whose end is not part of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Period {
    pub(super) fn of(event: &Value, zone: &TimeZone) -> Self {
        Self { start: When::of(event, "start").instant(zone), end: When::of(event, "end").instant(zone) }
    }

    /// From `timeMin` and `timeMax`.
    pub(super) fn between(min: Option<&str>, max: Option<&str>) -> Result<Self, Error> {
        let read = |text: Option<&str>, open| {
            text.map_or(Ok(open), |text| text.parse().map_err(|_| Error::bad_request("Bad Request")))
        };
        let period = Self { start: read(min, Timestamp::MIN)?, end: read(max, Timestamp::MAX)? };
        if period.start < period.end { Ok(period) } else { Err(empty_range().at("timeMax")) }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }
}

pub(super) fn empty_range() -> Error {
    Error::new(400, "timeRangeEmpty", "The specified time range is empty.")
}

pub(super) fn zone(name: &str) -> Result<TimeZone, Error> {
    TimeZone::get(name).map_err(|_| Error::invalid("Invalid time zone definition."))
}

/// RFC 3339 with the offset that `zone` has then.
pub(super) fn in_zone(instant: Timestamp, zone: &TimeZone) -> String {
    match zone.to_offset(instant) {
        offset if offset.is_zero() => format!("{instant:.0}"),
        offset => format!("{:.0}", instant.display_with_offset(offset)),
    }
}
