//! The `recurrence` lines of RFC 5545.

use std::collections::BTreeSet;

use jiff::civil::{Date, DateTime, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::when::{When, zone};
use crate::error::Error;

/// When the occurrences of a series start.
pub(super) struct Recurrence {
    first: When,
    zone: TimeZone,
    rules: Vec<Rule>,
    added: Vec<When>,
    excluded: BTreeSet<When>,
}

#[derive(Clone, Copy, PartialEq)]
enum Frequency {
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

struct Rule {
    frequency: Frequency,
    interval: i64,
    count: Option<usize>,
    until: Option<When>,
    /// Each with its place in the month or year, such as -1 for the last.
    weekdays: Vec<(Option<i16>, Weekday)>,
    month_days: Vec<i16>,
    months: Vec<i16>,
    week_start: Weekday,
}

impl Recurrence {
    /// The series that starts at `first` and keeps its time of day in `home`.
    pub(super) fn parse<'a>(
        lines: impl IntoIterator<Item = &'a str>,
        first: When,
        home: TimeZone,
    ) -> Result<Self, Error> {
        let (mut rules, mut added, mut excluded) = (Vec::new(), Vec::new(), BTreeSet::new());
        for line in lines {
            let (head, value) = line.split_once(':').ok_or_else(bad_rule)?;
            let named = head.split(';').find_map(|parameter| parameter.strip_prefix("TZID="));
            let zone = named.map_or(Ok(home.clone()), zone)?;
            let dates = || -> Result<Vec<When>, Error> {
                let same_kind = |when: &When| matches!(when, When::Day(_)) == matches!(first, When::Day(_));
                let read = |text| When::from_stamp(text, &zone).filter(same_kind).ok_or_else(bad_rule);
                value.split(',').map(read).collect()
            };
            match head.split(';').next().unwrap_or_default() {
                "RRULE" => rules.push(Rule::parse(value, &zone)?),
                "RDATE" => added.extend(dates()?),
                "EXDATE" => excluded.extend(dates()?),
                "EXRULE" => return Err(Error::not_emulated("EXRULE")),
                _ => return Err(bad_rule()),
            }
        }
        Ok(Self { first, zone: home, rules, added, excluded })
    }

    /// Every start up to and including `limit`, in order.
    pub(super) fn starts_until(&self, limit: Timestamp) -> Vec<When> {
        let mut starts: BTreeSet<When> = self.added.iter().copied().chain([self.first]).collect();
        let first = self.zone.to_datetime(self.first.instant(&self.zone));
        let last_day = self.zone.to_datetime(limit).date();
        for rule in &self.rules {
            let later_days = first.date().series(1.day()).skip(1).take_while(|day| *day <= last_day);
            let later = later_days
                .filter(|day| rule.selects(first.date(), *day))
                .map_while(|day| self.on(day.to_datetime(first.time())))
                .take_while(|start| self.reaches(rule.until, *start));
            // The first occurrence counts towards COUNT.
            starts.extend(later.take(rule.count.map_or(usize::MAX, |count| count - 1)));
        }
        starts.retain(|start| !self.excluded.contains(start) && start.instant(&self.zone) <= limit);
        starts.into_iter().collect()
    }

    pub(super) fn includes(&self, start: When) -> bool {
        self.starts_until(start.instant(&self.zone)).last() == Some(&start)
    }

    fn on(&self, local: DateTime) -> Option<When> {
        match self.first {
            When::Day(_) => Some(When::Day(local.date())),
            When::At(_) => self.zone.to_timestamp(local).ok().map(When::At),
        }
    }

    fn reaches(&self, until: Option<When>, start: When) -> bool {
        let start = start.instant(&self.zone);
        until.is_none_or(|until| match until {
            When::Day(last) => self.zone.to_datetime(start).date() <= last,
            When::At(last) => start <= last,
        })
    }
}

impl Rule {
    fn parse(text: &str, zone: &TimeZone) -> Result<Self, Error> {
        let mut frequency = None;
        let mut rule = Self {
            frequency: Frequency::Daily,
            interval: 1,
            count: None,
            until: None,
            weekdays: Vec::new(),
            month_days: Vec::new(),
            months: Vec::new(),
            week_start: Weekday::Monday,
        };
        for part in text.split_terminator(';') {
            let (name, value) = part.split_once('=').ok_or_else(bad_rule)?;
            let numbers = |most| value.split(',').map(|text| place(text, most)).collect::<Result<_, _>>();
            let positive = || value.parse::<u32>().ok().filter(|number| *number > 0).ok_or_else(bad_rule);
            match (name, value) {
                ("FREQ", "DAILY") => frequency = Some(Frequency::Daily),
                ("FREQ", "WEEKLY") => frequency = Some(Frequency::Weekly),
                ("FREQ", "MONTHLY") => frequency = Some(Frequency::Monthly),
                ("FREQ", "YEARLY") => frequency = Some(Frequency::Yearly),
                ("INTERVAL", _) => rule.interval = positive()?.into(),
                ("COUNT", _) => rule.count = Some(positive()? as usize),
                ("UNTIL", _) => rule.until = Some(When::from_stamp(value, zone).ok_or_else(bad_rule)?),
                ("BYDAY", _) => rule.weekdays = value.split(',').map(weekday).collect::<Result<_, _>>()?,
                ("BYMONTHDAY", _) => rule.month_days = numbers(31)?,
                ("BYMONTH", _) => rule.months = numbers(12)?,
                ("WKST", _) => rule.week_start = weekday(value)?.1,
                ("BYSETPOS" | "BYYEARDAY" | "BYWEEKNO" | "BYHOUR" | "BYMINUTE" | "BYSECOND", _) => {
                    return Err(Error::not_emulated(name));
                }
                _ => return Err(bad_rule()),
            }
        }
        rule.frequency = frequency.ok_or_else(bad_rule)?;
        if rule.count.is_some() && rule.until.is_some() { Err(bad_rule()) } else { Ok(rule) }
    }

    fn selects(&self, first: Date, day: Date) -> bool {
        let days = first.duration_until(day).as_hours() / 24;
        let years = i64::from(day.year() - first.year());
        let (periods, like_first) = match self.frequency {
            Frequency::Daily => (days, true),
            Frequency::Weekly => {
                let into_week = i64::from(first.weekday().since(self.week_start));
                ((days + into_week) / 7, day.weekday() == first.weekday())
            }
            Frequency::Monthly => {
                (years * 12 + i64::from(day.month() - first.month()), day.day() == first.day())
            }
            Frequency::Yearly => {
                (years, day.day() == first.day() && (day.month() == first.month() || !self.months.is_empty()))
            }
        };
        let names_days = !self.weekdays.is_empty() || !self.month_days.is_empty();
        let in_month = (i16::from(day.day()), i16::from(day.days_in_month()));
        let counts_in_year = self.frequency == Frequency::Yearly && self.months.is_empty();
        let (number, total) = if counts_in_year { (day.day_of_year(), day.days_in_year()) } else { in_month };
        let places = [(number - 1) / 7 + 1, -((total - number) / 7 + 1)];

        periods % self.interval == 0
            && (names_days || like_first)
            && any_or_none(&self.months, |month| month == i16::from(day.month()))
            && any_or_none(&self.month_days, |wanted| {
                [in_month.0, in_month.0 - in_month.1 - 1].contains(&wanted)
            })
            && any_or_none(&self.weekdays, |(place, weekday)| {
                weekday == day.weekday() && place.is_none_or(|place| places.contains(&place))
            })
    }
}

fn any_or_none<T: Copy>(choices: &[T], fits: impl FnMut(T) -> bool) -> bool {
    choices.is_empty() || choices.iter().copied().any(fits)
}

/// A position counted from the start, or from the end if negative.
fn place(text: &str, most: i16) -> Result<i16, Error> {
    text.parse().ok().filter(|place| *place != 0 && (-most..=most).contains(place)).ok_or_else(bad_rule)
}

fn weekday(text: &str) -> Result<(Option<i16>, Weekday), Error> {
    let mut names =
        ["MO", "TU", "WE", "TH", "FR", "SA", "SU"].into_iter().zip(Weekday::Monday.cycle_forward());
    let (number, day) =
        names.find_map(|(name, day)| Some((text.strip_suffix(name)?, day))).ok_or_else(bad_rule)?;
    Ok((if number.is_empty() { None } else { Some(place(number, 53)?) }, day))
}

fn bad_rule() -> Error {
    Error::invalid("Invalid recurrence rule.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(first: &str, lines: &[&str]) -> Result<String, Error> {
        let zone = zone("America/New_York")?;
        let first = When::from_stamp(first, &zone).unwrap();
        let series = Recurrence::parse(lines.iter().copied(), first, zone)?;
        let starts = series.starts_until("2040-01-01T00:00:00Z".parse().unwrap());
        Ok(starts.into_iter().map(When::stamp).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn rules_select_the_days_that_the_standard_describes() {
        for (first, rule, expected) in [
            ("20260130", "DAILY;INTERVAL=2;COUNT=3", "20260130 20260201 20260203"),
            ("20260302", "WEEKLY;BYDAY=MO,WE;UNTIL=20260309", "20260302 20260304 20260309"),
            ("20260303", "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU", "20260303 20260308 20260317 20260322"),
            ("20260303", "WEEKLY;INTERVAL=2;COUNT=3;BYDAY=TU,SU;WKST=SU", "20260303 20260315 20260317"),
            ("20260131", "MONTHLY;COUNT=3", "20260131 20260331 20260531"),
            ("20260131", "MONTHLY;BYMONTHDAY=-1;COUNT=3", "20260131 20260228 20260331"),
            ("20260102", "MONTHLY;BYDAY=1FR,-1MO;COUNT=4", "20260102 20260126 20260206 20260223"),
            ("20260213", "MONTHLY;BYDAY=FR;BYMONTHDAY=13;COUNT=3", "20260213 20260313 20261113"),
            ("20240229", "YEARLY;COUNT=2", "20240229 20280229"),
            ("20261126", "YEARLY;BYMONTH=11;BYDAY=4TH;COUNT=2", "20261126 20271125"),
        ] {
            assert_eq!(expand(first, &[&format!("RRULE:FREQ={rule}")]).unwrap(), expected, "{rule}");
        }
    }

    #[test]
    fn a_series_keeps_its_local_time_when_the_clocks_change() {
        let starts = expand("20260302T090000", &["RRULE:FREQ=WEEKLY;UNTIL=20260309T130000Z"]);
        assert_eq!(starts.unwrap(), "20260302T140000Z 20260309T130000Z");
    }

    #[test]
    fn an_excluded_date_still_counts_and_an_added_one_does_not() {
        let lines = [
            "RRULE:FREQ=DAILY;COUNT=3",
            "EXDATE;TZID=Europe/Berlin:20260106T150000",
            "RDATE:20260120T100000Z",
        ];
        let starts = expand("20260105T090000", &lines);
        assert_eq!(starts.unwrap(), "20260105T140000Z 20260107T140000Z 20260120T100000Z");
    }

    #[test]
    fn malformed_lines_are_refused() {
        for line in [
            "WE",
            "DTSTART:20260105",
            "EXDATE:20260105T090000Z",
            "RRULE:COUNT=2",
            "RRULE:FREQ=DAILY;COUNT=0",
            "RRULE:FREQ=DAILY;COUNT=2;UNTIL=20270101",
            "RRULE:FREQ=MONTHLY;BYMONTHDAY=32",
            "RRULE:FREQ=WEEKLY;BYDAY=XX",
        ] {
            assert_eq!(expand("20260105", &[line]), Err(bad_rule()), "{line}");
        }
    }
}
