//! Times as callers write them, and the zone in which they are read.

use std::cell::OnceCell;

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Result, Value, context};
use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{Timestamp, ToSpan};

use crate::zone::{given_zone, zone_of, zone_request};

const FORMS: &str = "Use RFC 3339, YYYY-MM-DD, YYYY-MM-DD HH:MM, now, today, tomorrow, yesterday, a weekday, \
                     or next and a weekday. A window also takes this week, next week and last week.";
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A whole day, which belongs to no zone, or an instant.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum When {
    Day(Date),
    At(Timestamp),
}

impl When {
    /// Reads Google's `EventDateTime`.
    pub fn of(time: &Value) -> Option<Self> {
        match time["dateTime"].as_str() {
            Some(instant) => instant.parse().ok().map(Self::At),
            None => text(&time["date"]).parse().ok().map(Self::Day),
        }
    }
}

/// A stretch of time whose end is not part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period {
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Period {
    pub fn window(start: Timestamp, end: Timestamp) -> Result<Self> {
        if start < end {
            return Ok(Self { start, end });
        }
        Err(Error::usage(format!("the window is empty: it runs from {start} to {end}"))
            .with_hint("Pass a `from` that is before `to`. Without `from`, the window starts now."))
    }
}

/// The present, and a zone that is looked up only if a time needs it, since that costs a round trip.
pub struct Clock<'a> {
    pub now: Timestamp,
    zone: OnceCell<TimeZone>,
    look_up: Box<dyn Fn() -> Result<TimeZone> + 'a>,
}

impl<'a> Clock<'a> {
    pub fn new(zone: Option<TimeZone>, look_up: impl Fn() -> Result<TimeZone> + 'a) -> Self {
        let now = Timestamp::from_second(context::now() / 1000).expect("the host's clock is in range");
        Self { now, zone: zone.map(OnceCell::from).unwrap_or_default(), look_up: Box::new(look_up) }
    }

    /// In the zone that the caller named, else the calendar's.
    pub fn for_calendar(time_zone: &Option<String>, calendar_id: &'a str) -> Result<Self> {
        Ok(Self::new(given_zone(time_zone)?, || zone_of(&zone_request(calendar_id).send_json()?)))
    }

    pub fn zone(&self) -> Result<&TimeZone> {
        if let Some(zone) = self.known_zone() {
            return Ok(zone);
        }
        let zone = (self.look_up)()?;
        Ok(self.zone.get_or_init(|| zone))
    }

    pub fn known_zone(&self) -> Option<&TimeZone> {
        self.zone.get()
    }

    pub fn date(&self, instant: Timestamp) -> Result<Date> {
        Ok(self.zone()?.to_datetime(instant).date())
    }

    /// Reads the argument that error messages call `name`.
    pub fn read(&self, name: &str, time: &str) -> Result<When> {
        let time = time.trim();
        let invalid = || Error::usage(format!("invalid {name} {time:?}")).with_hint(FORMS);
        // jiff also reads ISO 8601's compact forms and drops a zone in brackets, which would hide mistakes.
        if time.get(..10).is_some_and(|date| date.split('-').count() == 3) && !time.contains('[') {
            return match (time.len(), time.parse()) {
                (10, _) => time.parse().map(When::Day).map_err(|_| invalid()),
                (..16, _) => Err(invalid()),
                (_, Ok(instant)) => Ok(When::At(instant)),
                (_, Err(_)) => self.one_instant(name, time.parse().map_err(|_| invalid())?).map(When::At),
            };
        }
        let words = time.to_ascii_lowercase();
        let in_days = |days| Ok(When::Day(days_after(self.date(self.now)?, days)?));
        let coming = |name, earliest: i64| {
            let weekday = weekday(name).ok_or_else(invalid)?;
            let days = i64::from(self.date(self.now)?.weekday().until(weekday));
            in_days(if days < earliest { 7 } else { days })
        };
        match words.split_whitespace().collect::<Vec<_>>()[..] {
            ["now"] => Ok(When::At(self.now)),
            ["yesterday"] => in_days(-1),
            ["today"] => in_days(0),
            ["tomorrow"] => in_days(1),
            ["next", name] => coming(name, 1),
            [name] => coming(name, 0),
            _ => Err(invalid()),
        }
    }

    /// Reads the start of a window, which can also be a week.
    pub fn read_from(&self, name: &str, time: &str) -> Result<When> {
        self.monday_of(time)?.map_or_else(|| self.read(name, time), |monday| Ok(When::Day(monday)))
    }

    /// Reads the end of a window. A weekday is never before `from`, so "monday" to "friday" works on any day.
    pub fn read_to(&self, name: &str, time: &str, from: When) -> Result<When> {
        if let Some(monday) = self.monday_of(time)? {
            return Ok(When::Day(days_after(monday, 6)?));
        }
        let names_weekday = time.to_ascii_lowercase().split_whitespace().last().and_then(weekday).is_some();
        match self.read(name, time)? {
            When::Day(day) if names_weekday => {
                let first = day.max(self.date(self.start_of(from)?)?);
                Ok(When::Day(days_after(first, first.weekday().until(day.weekday()).into())?))
            }
            when => Ok(when),
        }
    }

    /// From `from` to the end of `to`, or for seven days.
    pub fn window(&self, from: &str, to: Option<&str>) -> Result<Period> {
        let from = self.read_from("from", from)?;
        let to = match to {
            Some(to) => self.read_to("to", to, from)?,
            None => When::Day(days_after(self.date(self.start_of(from)?)?, 6)?),
        };
        Period::window(self.start_of(from)?, self.end_of(to)?)
    }

    /// For `last week`, `this week` and `next week`.
    fn monday_of(&self, words: &str) -> Result<Option<Date>> {
        let weeks = match words.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["last", "week"] => -1,
            ["this", "week"] => 0,
            ["next", "week"] => 1,
            _ => return Ok(None),
        };
        let today = self.date(self.now)?;
        days_after(today, 7 * weeks - i64::from(today.weekday().to_monday_zero_offset())).map(Some)
    }

    pub fn start_of(&self, when: When) -> Result<Timestamp> {
        match when {
            When::Day(day) => self.local(day.into()),
            When::At(instant) => Ok(instant),
        }
    }

    /// A day ends at the next midnight.
    pub fn end_of(&self, when: When) -> Result<Timestamp> {
        match when {
            When::Day(day) => self.local(days_after(day, 1)?.into()),
            When::At(instant) => Ok(instant),
        }
    }

    /// With the zone's offset if that is known, else in UTC.
    pub fn write(&self, instant: Timestamp) -> String {
        rfc3339(instant, self.known_zone().unwrap_or(&TimeZone::UTC))
    }

    /// When the clocks change, a local time may happen twice or not at all.
    fn one_instant(&self, name: &str, time: DateTime) -> Result<Timestamp> {
        let zone = self.zone()?;
        let place = zone.iana_name().unwrap_or("this zone");
        match zone.to_ambiguous_timestamp(time).offset() {
            AmbiguousOffset::Unambiguous { .. } => self.local(time),
            AmbiguousOffset::Gap { .. } => Err(Error::usage(format!(
                "{name} {time} does not exist in {place}, where the clocks go forward then"
            ))
            .with_hint("Pass a time before or after the change.")),
            AmbiguousOffset::Fold { before, after } => {
                let with = |offset| {
                    let instant = TimeZone::fixed(offset).to_timestamp(time).map_err(|_| out_of_range())?;
                    Ok::<_, Error>(rfc3339(instant, zone))
                };
                Err(Error::usage(format!(
                    "{name} {time} happens twice in {place}, where the clocks go back then"
                ))
                .with_hint(format!(
                    "Pass {} for the first or {} for the second.",
                    with(before)?,
                    with(after)?
                )))
            }
        }
    }

    fn local(&self, time: DateTime) -> Result<Timestamp> {
        self.zone()?.to_timestamp(time).map_err(|_| out_of_range())
    }
}

pub fn days_after(day: Date, days: i64) -> Result<Date> {
    day.checked_add(days.days()).map_err(|_| out_of_range())
}

pub fn out_of_range() -> Error {
    Error::usage("the time is out of range").with_hint("Use a year before 9999.")
}

fn weekday(word: &str) -> Option<Weekday> {
    let is_short_for = |name: &&str| word.len() >= 3 && name.to_ascii_lowercase().starts_with(word);
    Weekday::Monday.cycle_forward().zip(WEEKDAYS).find(|(_, name)| is_short_for(name)).map(|(day, _)| day)
}

pub fn weekday_name(day: Date) -> &'static str {
    WEEKDAYS[day.weekday().to_monday_zero_offset() as usize]
}

pub fn rfc3339(instant: Timestamp, zone: &TimeZone) -> String {
    match zone.to_offset(instant) {
        offset if offset.is_zero() => format!("{instant:.0}"),
        offset => format!("{:.0}", instant.display_with_offset(offset)),
    }
}

#[cfg(test)]
impl Clock<'static> {
    /// At 22:00 on Friday 6 March 2026 in New York, where it is already Saturday in UTC.
    pub fn in_new_york() -> Self {
        let look_up = Box::new(|| Ok(crate::zone::named_zone("America/New_York").unwrap()));
        Self { now: "2026-03-07T03:00:00Z".parse().unwrap(), zone: OnceCell::new(), look_up }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(time: &str) -> Result<String> {
        Ok(match Clock::in_new_york().read("start", time)? {
            When::Day(day) => day.to_string(),
            When::At(instant) => instant.to_string(),
        })
    }

    #[test]
    fn every_accepted_form_is_read() {
        for (time, expected) in [
            ("2026-03-02T09:00:00+01:00", "2026-03-02T08:00:00Z"),
            ("2026-03-02T09:00:00-0800", "2026-03-02T17:00:00Z"),
            ("2026-03-02T09:00", "2026-03-02T14:00:00Z"),
            (" 2026-03-09 09:00:30 ", "2026-03-09T13:00:30Z"),
            ("2026-03-02", "2026-03-02"),
            ("now", "2026-03-07T03:00:00Z"),
            ("yesterday", "2026-03-05"),
            ("Today", "2026-03-06"),
            ("tomorrow", "2026-03-07"),
            ("fri", "2026-03-06"),
            ("Next Friday", "2026-03-13"),
            ("thursday", "2026-03-12"),
            ("next tues", "2026-03-10"),
        ] {
            assert_eq!(read(time).unwrap(), expected, "{time}");
        }
    }

    #[test]
    fn monday_to_friday_and_next_week_work_on_any_day() {
        for today in 2..=8 {
            let clock =
                Clock { now: format!("2026-03-0{today}T15:00:00Z").parse().unwrap(), ..Clock::in_new_york() };
            let days = |from, to| {
                let window = clock.window(from, to).unwrap();
                [window.start, window.end].map(|instant| clock.date(instant).unwrap().day())
            };
            assert_eq!(days("monday", Some("friday")), if today == 2 { [2, 7] } else { [9, 14] });
            assert_eq!(days("next monday", Some("next friday")), [9, 14]);
            assert_eq!(days("next week", Some("friday")), [9, 14]);
            assert_eq!([days("next week", None), days("Next week", Some("next week"))], [[9, 16]; 2]);
            assert_eq!(days("this week", None), [2, 9]);
        }
    }

    #[test]
    fn other_forms_are_refused() {
        let bracketed = "2026-03-02T09:00[Asia/Tokyo]";
        for time in ["", "t", "next", "20260302", "2026-02-30", "2026-03-02T09", "3/2/2026", "9am", bracketed]
        {
            assert!(read(time).unwrap_err().to_string().starts_with("invalid start"), "{time}");
        }
    }

    #[test]
    fn a_local_time_that_is_skipped_or_repeated_is_refused() {
        assert!(
            read("2026-03-08 02:30").unwrap_err().to_string().contains("does not exist in America/New_York")
        );
        let twice = read("2026-11-01 01:30").unwrap_err();
        assert!(twice.hint().unwrap().contains("01:30:00-04:00 for the first or 2026-11-01T01:30:00-05:00"));
        assert_eq!(read("2026-11-01T01:30:00-05:00").unwrap(), "2026-11-01T06:30:00Z");
        assert_eq!(read("2026-03-08 03:00").unwrap(), "2026-03-08T07:00:00Z");
    }

    #[test]
    fn a_date_or_an_offset_needs_no_zone() {
        let clock = Clock::in_new_york();
        for time in ["2026-03-02", "2026-03-02T09:00:00Z", "now"] {
            clock.read("start", time).unwrap();
        }
        assert!(clock.known_zone().is_none());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_written_instant_reads_back(second in 0..4_000_000_000_i64) {
            let (clock, instant) = (Clock::in_new_york(), Timestamp::from_second(second).unwrap());
            let written = rfc3339(instant, clock.zone().unwrap());
            prop_assert_eq!(clock.read("start", &written).unwrap(), When::At(instant));
        }

        #[test]
        fn any_text_gives_a_time_or_a_hint(time in "(9999-12-31|2026-03-08)?[-0-9T:+Zé ]{0,16}") {
            let clock = Clock::in_new_york();
            let end = clock.read("to", &time).and_then(|when| clock.end_of(when));
            prop_assert!(end.err().is_none_or(|error| error.hint().is_some()));
        }
    }
}
