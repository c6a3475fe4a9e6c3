//! The `start`, `end` and `recurrence` of a patch.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Result, Value};
use jiff::tz::TimeZone;

use super::Change;
use super::recurrence::Start;
use super::schedule::{Schedule, event_time};
use super::series::{self, Move};
use crate::time::{Clock, When, days_after, out_of_range};
use crate::tools::PatchEventArgs;
use crate::zone::{given_zone, named_zone, zone_of, zone_request};

pub struct Reschedule<'a> {
    pub args: &'a PatchEventArgs,
    pub calendar: &'a str,
    /// The lines that the caller gave.
    pub recurrence: &'a [String],
    pub ends_repetition: bool,
}

impl Reschedule<'_> {
    pub fn is_asked(&self) -> bool {
        let PatchEventArgs { start, end, time_zone, .. } = self.args;
        given(start).or(given(end)).or(given(time_zone)).is_some() || !self.recurrence.is_empty()
    }

    /// A local time is read in the zone that results show: the caller's, else the event's, else the calendar's.
    pub fn add_to(&self, change: &mut Change, current: &Value) -> Result<()> {
        if let Some(series) = current["recurringEventId"].as_str().filter(|_| !self.recurrence.is_empty()) {
            return Err(Error::usage("one occurrence cannot have a recurrence")
                .with_hint(format!("To change the series, pass event_id {series}.")));
        }
        let (chosen, own) =
            (given_zone(&self.args.time_zone)?, named_zone(text(&current["start"]["timeZone"])));
        let clock =
            Clock::new(chosen.clone().or(own.clone()), || zone_of(&zone_request(self.calendar).send_json()?));
        let schedule = self.schedule(current, &clock)?;
        let stored = if self.ends_repetition { Vec::new() } else { series::stored_lines(current) };
        if !(stored.is_empty() && self.recurrence.is_empty()) {
            let new = Start::new(schedule.start, || clock.zone().cloned())?;
            let old = When::of(&current["start"]).filter(|_| !stored.is_empty());
            let zone = || own.map_or_else(|| clock.zone().cloned(), Ok);
            let moved = Move::new(old.map_or(Ok(new.clone()), |old| Start::new(old, zone))?, new, &stored);
            let has_begun = match old {
                Some(When::At(instant)) => instant < clock.now,
                Some(When::Day(day)) => day <= TimeZone::UTC.to_datetime(clock.now).date(),
                None => false,
            };
            change.warnings.extend(moved.check(has_begun)?);
            let cancelled = moved.cancelled(self.calendar, current, self.args.reset_occurrences)?;
            let lines = moved.lines(&stored, self.recurrence, &cancelled)?;
            if lines != stored || !self.recurrence.is_empty() {
                change.body["recurrence"] = lines.into();
            }
        }
        for (side, when) in [("start", schedule.start), ("end", schedule.end)] {
            let kept = current[side]["timeZone"].as_str().filter(|_| chosen.is_none());
            change.body[side] =
                event_time(when, &clock, kept.or(clock.known_zone().and_then(TimeZone::iana_name)));
        }
        Ok(())
    }

    /// A new start alone moves the event and keeps its length. A new end alone changes the length.
    fn schedule(&self, current: &Value, clock: &Clock) -> Result<Schedule> {
        let read = |side, time| given(time).map(|time| clock.read(side, time)).transpose();
        let stored = |side: &str| {
            When::of(&current[side]).ok_or_else(|| {
                Error::usage(format!("the event has no {side}")).with_hint("Pass start and end.")
            })
        };
        match (read("start", &self.args.start)?, read("end", &self.args.end)?) {
            (Some(start), Some(end)) => Schedule::new(start, end),
            (None, end) => Schedule::new(stored("start")?, end.map_or_else(|| stored("end"), Ok)?),
            (Some(start), None) => {
                let end = match (start, stored("start")?, stored("end")?) {
                    (When::At(start), When::At(from), When::At(to)) => {
                        When::At(start.checked_add(from.duration_until(to)).map_err(|_| out_of_range())?)
                    }
                    (When::Day(start), When::Day(from), When::Day(to)) => {
                        When::Day(days_after(start, (to - from).get_days().into())?)
                    }
                    (_, _, other_kind) => other_kind,
                };
                Schedule::new(start, end)
            }
        }
    }
}
