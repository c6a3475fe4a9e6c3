//! Changing when a series happens without losing its past, its gaps or its changed occurrences.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Request, Result, Value};
use jiff::civil::{Date, DateTime};

use super::recurrence::{Start, name, part, weekday_code, with_part};
use crate::paging;
use crate::time::{When, days_after};

const END_AND_CREATE: &str =
    "To change it from some day on, end it with UNTIL in recurrence and create a new series.";

/// A series' first start before and after a patch.
pub struct Move {
    old: Start,
    new: Start,
    /// How many days later the series starts, not counting those that only another zone's clock adds.
    days: i64,
    /// The days that each occurrence moves on the series' clock, unless that differs among them.
    shift: Option<i64>,
    /// The fewest days between two occurrences.
    gap: i64,
}

impl Move {
    pub fn new(old: Start, new: Start, stored: &[String]) -> Self {
        let old_day = match (&old.zone, &new.zone) {
            (Some(from), Some(to)) => {
                from.to_timestamp(old.local).map_or(old.local, |at| to.to_datetime(at)).date()
            }
            _ => old.local.date(),
        };
        let between = |from: Date, to: Date| from.duration_until(to).as_hours() / 24;
        let (by_zone, days) = (between(old.local.date(), old_day), between(old_day, new.local.date()));
        let rule = stored.iter().find(|line| name(line) == "RRULE").map_or("", String::as_str);
        let interval =
            part(rule, "INTERVAL").and_then(|number| number.parse::<u16>().ok()).unwrap_or(1).max(1);
        let (unit, is_regular) = match part(rule, "FREQ") {
            Some("DAILY") => (1, true),
            Some("WEEKLY") => (7, true),
            Some("MONTHLY") => (28, false),
            Some("YEARLY") => (365, false),
            _ => (1, false),
        };
        let names_several = rule.contains(',');
        let gap = if names_several { 1 } else { unit * i64::from(interval) };
        let shift = match by_zone + days {
            0 => Some(0),
            // In a zone where the series starts on another day, each of the named days would have to change.
            _ if names_several && by_zone != 0 => None,
            _ => is_regular.then_some(by_zone + days % gap),
        };
        Self { old, new, days, shift, gap }
    }

    pub fn is_none(&self) -> bool {
        self.old == self.new
    }

    /// A caller who knows only a later occurrence's date would drop every occurrence before it.
    pub fn check(&self, has_begun: bool) -> Result<Option<String>> {
        let (old, new) = (self.old.local.date(), self.new.local.date());
        if has_begun && self.days >= self.gap {
            return Err(Error::usage(format!(
                "start is that of the whole series, which began on {old}, so this would drop its occurrences before {new}"
            ))
            .with_hint(format!(
                "To move every occurrence, pass the new time for the first one. To move one, pass its id. {END_AND_CREATE}"
            )));
        }
        Ok((self.days.abs() >= self.gap).then(|| {
            format!("The series now begins on {new}, not on {old}. Check which occurrences it has.")
        }))
    }

    /// The lines to store. `given` replaces `stored`, but a new rule alone keeps the excluded dates, and
    /// dates alone are added to the stored rule.
    pub fn lines(&self, stored: &[String], given: &[String], cancelled: &[DateTime]) -> Result<Vec<String>> {
        let is_gap = |line: &String| name(line) == "EXDATE";
        let has_new_rule = given.iter().any(|line| name(line) == "RRULE" && !stored.contains(line));
        let has_rule = |lines: &[String]| lines.iter().any(|line| name(line) == "RRULE");
        let keeps_all = given.iter().all(is_gap) || has_rule(stored) && !has_rule(given);
        let keeps_gaps = has_new_rule && !given.iter().any(is_gap);
        let kept: Vec<_> = stored.iter().filter(|line| keeps_all || keeps_gaps && is_gap(line)).collect();
        let names_dates = |line: &String| is_gap(line) || line.contains("UNTIL") || line.contains(";BY");
        if self.shift.is_none() && kept.iter().copied().any(names_dates) {
            return Err(Error::usage(
                "the series' recurrence names days that do not follow from the new start",
            )
            .with_hint("Pass recurrence too, with the rule and the excluded dates as they should be."));
        }
        let added = given.iter().filter(|line| !kept.contains(line));
        let mut lines: Vec<_> = kept.iter().copied().chain(added).cloned().collect();
        lines.sort_by_key(|line| name(line) != "RRULE");
        let place = |line: &String| match stored.contains(line) {
            true if self.is_none() => Ok(line.clone()),
            true => self.moved(line),
            false => self.new.fit(line, &lines),
        };
        let mut placed = lines.iter().map(place).collect::<Result<Vec<_>>>()?;
        if !cancelled.is_empty() {
            placed.push(self.moved_dates("EXDATE", cancelled)?);
        }
        if has_new_rule || self.old.local.date() != self.new.local.date() {
            self.new.check_against(&placed)?;
        }
        Ok(placed)
    }

    fn moved(&self, line: &str) -> Result<String> {
        if matches!(name(line), "RDATE" | "EXDATE") {
            return self.moved_dates(name(line), &self.old.dates(line)?);
        }
        let mut rule = line.to_owned();
        if let Some(last_day) = part(line, "UNTIL").and_then(|until| self.old.last_day(until)) {
            rule = with_part(&rule, "UNTIL", &self.new.until(self.shifted(last_day).unwrap_or(last_day)));
        }
        if part(line, "FREQ") == Some("WEEKLY")
            && part(line, "BYDAY") == Some(&weekday_code(self.old.local.date()))
        {
            rule = with_part(&rule, "BYDAY", &weekday_code(self.new.local.date()));
        }
        Ok(rule)
    }

    /// An added date keeps its day, and also its time if that was not the series' own.
    fn moved_dates(&self, name: &str, dates: &[DateTime]) -> Result<String> {
        let moved = |date: &DateTime| {
            let day = if name == "EXDATE" { self.shifted(date.date())? } else { date.date() };
            Ok(day.to_datetime(if date.time() == self.old.local.time() {
                self.new.local.time()
            } else {
                date.time()
            }))
        };
        Ok(self.new.dates_line(name, &dates.iter().map(moved).collect::<Result<Vec<_>>>()?))
    }

    fn shifted(&self, day: Date) -> Result<Date> {
        days_after(day, self.shift.unwrap_or(0))
    }

    /// The starts of the cancelled occurrences. Google knows a changed or cancelled occurrence by its
    /// original start, and so forgets it when the series moves.
    pub fn cancelled(&self, calendar: &str, series: &Value, may_reset: bool) -> Result<Vec<DateTime>> {
        let Some(uid) = series["iCalUID"].as_str().filter(|_| !self.is_none()) else { return Ok(Vec::new()) };
        let request = stored_events(calendar, uid)
            .param("fields", "nextPageToken,items(status,recurringEventId,originalStartTime)");
        let (mut cancelled, mut changed) = (Vec::new(), Vec::new());
        for event in
            paging::read_whole(&request)?.iter().filter(|event| event["recurringEventId"] == series["id"])
        {
            let start = match (When::of(&event["originalStartTime"]), &self.old.zone) {
                (Some(When::At(instant)), Some(zone)) => zone.to_datetime(instant),
                (Some(When::Day(day)), None) => day.into(),
                _ => continue,
            };
            let can_follow = event["status"] == "cancelled" && self.shift.is_some();
            if can_follow { &mut cancelled } else { &mut changed }.push(start);
        }
        if let Some(first) = changed.iter().min().filter(|_| !may_reset) {
            return Err(Error::failed(format!(
                "moving the series would undo the change or cancellation of {} of its occurrences, the first on {}",
                changed.len(),
                first.date()
            ))
            .with_hint(format!("Pass reset_occurrences to accept that. {END_AND_CREATE}")));
        }
        cancelled.sort();
        Ok(cancelled)
    }
}

/// Lists a series and the occurrences that Google stores apart from it, cancelled ones included.
pub fn stored_events(calendar: &str, uid: &str) -> Request<'static> {
    Request::google("calendar.events.list")
        .param("calendarId", calendar)
        .param("iCalUID", uid)
        .param("showDeleted", true)
        .param("maxResults", 2500)
}

pub fn stored_lines(event: &Value) -> Vec<String> {
    items(&event["recurrence"]).iter().map(|line| text(line).to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MONDAY: &str = "2026-03-02T09:00";

    fn owned(lines: &[&str]) -> Vec<String> {
        lines.iter().map(|line| (*line).to_owned()).collect()
    }

    fn lines(to: &str, stored: &[&str], given: &[&str]) -> Result<Vec<String>> {
        Move::new(Start::at(MONDAY), Start::at(to), &owned(stored)).lines(&owned(stored), &owned(given), &[])
    }

    #[test]
    fn the_weekday_the_gaps_and_the_end_move_with_the_series() {
        let stored = ["RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20260330T160000Z", "EXDATE:20260309T160000Z"];
        assert_eq!(
            lines("2026-03-04T15:00", &stored, &[]).unwrap(),
            [
                "RRULE:FREQ=WEEKLY;BYDAY=WE;UNTIL=20260402T065959Z",
                "EXDATE;TZID=America/Los_Angeles:20260311T150000"
            ]
        );
        assert_eq!(
            lines("2026-03-02", &stored, &[]).unwrap(),
            ["RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20260330", "EXDATE;VALUE=DATE:20260309"]
        );
    }

    #[test]
    fn a_new_rule_keeps_the_gaps_and_the_same_rule_alone_drops_them() {
        let stored = ["RRULE:FREQ=DAILY", "EXDATE:20260309T160000Z"];
        assert_eq!(lines(MONDAY, &stored, &["RRULE:FREQ=DAILY;COUNT=20"]).unwrap()[1], stored[1]);
        assert_eq!(lines(MONDAY, &stored, &stored[..1]).unwrap(), stored[..1]);
    }

    #[test]
    fn dates_alone_are_added_to_the_stored_rule() {
        let stored = ["RRULE:FREQ=DAILY", "EXDATE:20260309T160000Z"];
        for name in ["EXDATE", "RDATE"] {
            let added = format!("{name};TZID=America/Los_Angeles:20260311T090000");
            let given = format!("{name}:20260311");
            assert_eq!(lines(MONDAY, &stored, &[&given]).unwrap(), [stored[0], stored[1], &added]);
        }
    }

    #[test]
    fn a_gap_that_cannot_follow_a_new_rule_must_be_given() {
        let (stored, rule) =
            (["RRULE:FREQ=MONTHLY;BYDAY=1MO", "EXDATE:20260406"], "RRULE:FREQ=MONTHLY;BYDAY=1TU");
        assert!(lines("2026-03-03T09:00", &stored, &[rule]).is_err());
        assert_eq!(lines("2026-03-03T09:00", &stored, &[rule, "EXDATE:20260407"]).unwrap().len(), 2);
    }

    #[test]
    fn named_weekdays_go_to_another_zone_only_if_the_start_keeps_its_day() {
        let stored = owned(&["RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE", "EXDATE:20260310"]);
        let to_tokyo = |time| {
            let new = Start { zone: crate::zone::named_zone("Asia/Tokyo"), ..Start::at(time) };
            Move::new(Start::at("2026-03-02T17:00"), new, &stored).lines(&stored, &[], &[])
        };
        assert_eq!(to_tokyo("2026-03-02T10:00").unwrap()[1], "EXDATE;TZID=Asia/Tokyo:20260310T100000");
        assert!(to_tokyo("2026-03-03T10:00").is_err());
    }

    #[test]
    fn a_new_day_that_the_rule_cannot_follow_is_refused() {
        for rule in ["RRULE:FREQ=WEEKLY;BYDAY=MO,WE", "RRULE:FREQ=MONTHLY;BYDAY=1MO"] {
            assert!(lines("2026-03-03T09:00", &[rule], &[]).is_err(), "{rule}");
            assert_eq!(lines("2026-03-02T11:00", &[rule], &[]).unwrap(), [rule]);
        }
    }

    #[test]
    fn a_series_that_has_begun_moves_later_by_less_than_its_gap_only() {
        for (rule, last_allowed, first_refused) in [
            ("RRULE:FREQ=DAILY", "2026-03-02T23:00", "2026-03-03T09:00"),
            ("RRULE:FREQ=WEEKLY", "2026-03-08T09:00", "2026-03-09T09:00"),
            ("RRULE:FREQ=WEEKLY;BYDAY=MO,WE", "2026-03-02T23:00", "2026-03-04T09:00"),
            ("RRULE:FREQ=MONTHLY", "2026-03-29T09:00", "2026-04-02T09:00"),
        ] {
            let to = |start| Move::new(Start::at(MONDAY), Start::at(start), &owned(&[rule]));
            assert_eq!(to(last_allowed).check(true).unwrap(), None);
            assert!(
                to(first_refused).check(true).is_err() && to(first_refused).check(false).unwrap().is_some()
            );
        }
    }
}
