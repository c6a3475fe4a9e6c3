//! How events are stored: a series once, with what differs for each changed occurrence.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};

use super::recurrence::Recurrence;
use super::request::not_found;
use super::store::{Calendar, Entry};
use super::when::{Period, When, zone};
use crate::error::Error;
use crate::json::{items, string};
use crate::patch::{drop_empty, remove};
use crate::stamps::now;

/// How far ahead an endless series is expanded, however far a request looks.
const HORIZON: SignedDuration = SignedDuration::from_hours(5 * 366 * 24);

/// The rules of a series; `None` for a single event.
pub(super) fn recurrence(event: &Value, calendar_zone: &TimeZone) -> Result<Option<Recurrence>, Error> {
    let lines = items(&event["recurrence"]);
    if lines.is_empty() {
        return Ok(None);
    }
    let first = When::of(event, "start");
    let home = match first {
        When::Day(_) => calendar_zone.clone(),
        When::At(_) => zone(string(&event["start"]["timeZone"]))?,
    };
    Recurrence::parse(lines.iter().map(string), first, home).map(Some)
}

impl Entry {
    fn recurrence(&self, zone: &TimeZone) -> Option<Recurrence> {
        recurrence(&self.event, zone).expect("stored rules are valid")
    }

    /// The occurrence as the series alone defines it.
    fn planned(&self, start: When) -> Value {
        let end = match (When::of(&self.event, "start"), When::of(&self.event, "end"), start) {
            (When::Day(first), When::Day(end), When::Day(day)) => When::Day(day.saturating_add(end - first)),
            (When::At(first), When::At(end), When::At(instant)) => {
                When::At(instant.checked_add(first.duration_until(end)).unwrap_or(Timestamp::MAX))
            }
            _ => unreachable!("a series is all-day or timed throughout"),
        };
        let mut event = self.event.clone();
        remove(&mut event, &["recurrence"]);
        event["id"] = format!("{}_{}", string(&self.event["id"]), start.stamp()).into();
        event["recurringEventId"] = self.event["id"].clone();
        event["originalStartTime"] = start.write(&self.event["start"]);
        event["start"] = start.write(&self.event["start"]);
        event["end"] = end.write(&self.event["end"]);
        event
    }

    fn occurrence(&self, start: When) -> Value {
        let mut event = self.planned(start);
        for (name, value) in self.exceptions.get(&start).into_iter().flatten() {
            event[name] = value.clone();
        }
        drop_empty(&mut event);
        event
    }

    /// The changed and cancelled occurrences that the rules still produce.
    pub(super) fn exceptions(&self, zone: &TimeZone) -> Vec<Value> {
        let Some(recurrence) = self.recurrence(zone) else { return Vec::new() };
        let current = self.exceptions.keys().filter(|start| recurrence.includes(**start));
        current.map(|start| self.occurrence(*start)).collect()
    }

    /// The single event, or the occurrences, that overlap `window`. Cancelled ones are included.
    pub(super) fn within(&self, window: Period, zone: &TimeZone) -> Vec<Value> {
        let mut events = match self.recurrence(zone) {
            None => vec![self.event.clone()],
            Some(recurrence) => {
                let horizon = window.start.max(now()).checked_add(HORIZON).unwrap_or(Timestamp::MAX);
                let first = Period::of(&self.event, zone);
                // A day's margin, because an all-day occurrence is longer when the clocks go back.
                let length = first.start.duration_until(first.end) + SignedDuration::from_hours(24);
                let starts = recurrence.starts_until(window.end.min(horizon)).into_iter();
                let near = starts.filter(|start| start.instant(zone).duration_until(window.start) <= length);
                let unchanged = near.filter(|start| !self.exceptions.contains_key(start));
                unchanged.map(|start| self.planned(start)).chain(self.exceptions(zone)).collect()
            }
        };
        events.retain(|event| Period::of(event, zone).overlaps(window));
        events
    }
}

impl Calendar {
    pub(super) fn entry_position(&self, id: &str) -> Option<usize> {
        self.entries.iter().position(|entry| entry.event["id"] == id)
    }

    /// A single event, a series or an occurrence.
    pub(super) fn event(&self, id: &str) -> Result<Value, Error> {
        let (series, stamp) = id.split_once('_').map_or((id, None), |(series, stamp)| (series, Some(stamp)));
        let entry = &self.entries[self.entry_position(series).ok_or_else(not_found)?];
        let Some(stamp) = stamp else { return Ok(entry.event.clone()) };
        let start = When::from_stamp(stamp, &TimeZone::UTC).ok_or_else(not_found)?;
        match entry.recurrence(&self.zone()) {
            Some(recurrence) if recurrence.includes(start) => Ok(entry.occurrence(start)),
            _ => Err(not_found()),
        }
    }

    /// Adds or replaces a single event, a series or an occurrence.
    pub(super) fn store(&mut self, event: &Value) {
        let series = event["recurringEventId"].as_str();
        let Some(position) = self.entry_position(series.unwrap_or(string(&event["id"]))) else {
            return self.entries.push(Entry { event: event.clone(), exceptions: BTreeMap::new() });
        };
        let entry = &mut self.entries[position];
        if series.is_none() {
            return entry.event = event.clone();
        }
        let start = When::of(event, "originalStartTime");
        let planned = entry.planned(start);
        let names = [&planned, event].into_iter().flat_map(Value::as_object).flat_map(Map::keys);
        let changed = names.filter(|name| planned[name] != event[name]);
        entry.exceptions.insert(start, changed.map(|name| (name.clone(), json!(event[name]))).collect());
    }

    /// The events and occurrences in `window` that are not cancelled.
    pub(super) fn live(&self, window: Period) -> Vec<Value> {
        let zone = self.zone();
        let events = self.entries.iter().flat_map(|entry| entry.within(window, &zone));
        events.filter(|event| event["status"] != "cancelled").collect()
    }
}
