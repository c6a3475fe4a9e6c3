//! The `recurrence` lines of RFC 5545, fitted to the start of their series.
//!
//! Google takes an `EXDATE` or an `UNTIL` literally. One in the wrong form excludes nothing, or ends the
//! series a day early, and no error says so.

use gatehouse_sdk::{Error, Result};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::time::{When, weekday_name};
use crate::zone::named_zone;

const STAMP: &str = "%Y%m%dT%H%M%S";
const LAST_SECOND: Time = Time::constant(23, 59, 59, 0);

/// When a series first starts, on the clock by which it repeats.
#[derive(Clone, PartialEq)]
pub struct Start {
    pub local: DateTime,
    /// An all-day series has none.
    pub zone: Option<TimeZone>,
}

impl Start {
    pub fn new(when: When, zone: impl FnOnce() -> Result<TimeZone>) -> Result<Self> {
        Ok(match when {
            When::Day(day) => Self { local: day.into(), zone: None },
            When::At(instant) => {
                let zone = zone()?;
                Self { local: zone.to_datetime(instant), zone: Some(zone) }
            }
        })
    }

    /// A date or time of a line, on this series' clock. A date alone has no time.
    pub fn read(&self, stamp: &str, written_in: Option<&TimeZone>) -> Option<(Date, Option<Time>)> {
        let stamp = stamp.trim().replace(['-', ':'], "");
        if stamp.len() == 8 {
            return Some((Date::strptime("%Y%m%d", &stamp).ok()?, None));
        }
        let mut time = DateTime::strptime(STAMP, stamp.trim_end_matches('Z')).ok()?;
        let written_in = if stamp.ends_with('Z') { Some(TimeZone::UTC) } else { written_in.cloned() };
        // Imported series end on the last day of 9999, which is too late to convert.
        if let (Some(written_in), Some(zone)) = (written_in, &self.zone)
            && let Ok(instant) = written_in.to_timestamp(time)
        {
            time = zone.to_datetime(instant);
        }
        Some((time.date(), Some(time.time())))
    }

    /// The values of an `RDATE` or `EXDATE` line. A date alone stands for the occurrence on that day.
    pub fn dates(&self, line: &str) -> Result<Vec<DateTime>> {
        let (head, values) = line.split_once(':').ok_or_else(|| invalid(line))?;
        let named = head.split(';').find_map(|parameter| parameter.strip_prefix("TZID="));
        let zone =
            named.map(|name| named_zone(name.trim_matches('"')).ok_or_else(|| invalid(line))).transpose()?;
        let read = |stamp| {
            let (date, time) = self.read(stamp, zone.as_ref()).ok_or_else(|| invalid(line))?;
            Ok(date.to_datetime(time.filter(|_| self.zone.is_some()).unwrap_or(self.local.time())))
        };
        values.split(',').map(read).collect()
    }

    pub fn dates_line(&self, name: &str, dates: &[DateTime]) -> String {
        let (parameter, format) = match self.zone.as_ref().and_then(TimeZone::iana_name) {
            Some(zone) => (format!("TZID={zone}"), STAMP),
            None => ("VALUE=DATE".to_owned(), "%Y%m%d"),
        };
        let stamps: Vec<_> = dates.iter().map(|date| date.strftime(format).to_string()).collect();
        format!("{name};{parameter}:{}", stamps.join(","))
    }

    /// The last day on which `until` lets an occurrence start.
    pub fn last_day(&self, until: &str) -> Option<Date> {
        match self.read(until, None)? {
            (day, Some(time)) if time < self.local.time() => day.yesterday().ok(),
            (day, _) => Some(day),
        }
    }

    /// The `UNTIL` that includes all of `day`. For a timed series it must be in UTC.
    pub fn until(&self, day: Date) -> String {
        let Some(zone) = &self.zone else { return day.strftime("%Y%m%d").to_string() };
        let end = day.to_datetime(LAST_SECOND);
        let in_utc = zone.to_timestamp(end).map_or(end, |end| TimeZone::UTC.to_datetime(end));
        format!("{}Z", in_utc.strftime(STAMP))
    }

    /// A line that the caller wrote, in the form in which it does what it says.
    pub fn fit(&self, line: &str, lines: &[String]) -> Result<String> {
        match name(line) {
            "RRULE" | "EXRULE" => self.fit_rule(line),
            _ if line.contains("VALUE=PERIOD") => Ok(line.to_owned()),
            name => {
                let dates = self.dates(line)?;
                let has_other_times = |line: &String| {
                    self::name(line) == "RDATE" || line.contains("HOUR") || line.contains("MINUTE")
                };
                if name == "EXDATE"
                    && !lines.iter().any(has_other_times)
                    && let Some(stray) = dates.iter().find(|date| date.time() != self.local.time())
                {
                    let time = self.local.time();
                    return Err(Error::usage(format!(
                        "EXDATE would exclude nothing: it names {stray} in the series' zone, and occurrences start at {time}"
                    ))
                    .with_hint("Pass the date alone, such as EXDATE:20260309."));
                }
                Ok(self.dates_line(name, &dates))
            }
        }
    }

    fn fit_rule(&self, rule: &str) -> Result<String> {
        let Some(until) = part(rule, "UNTIL") else { return Ok(rule.to_owned()) };
        let last_day = self.last_day(until).ok_or_else(|| invalid(rule))?;
        if last_day < self.local.date() {
            return Err(Error::usage(format!("UNTIL is before the series starts on {}", self.local.date()))
                .with_hint("Pass a later UNTIL, or delete the series."));
        }
        if self.zone.is_some() && until.len() == 16 && until.ends_with('Z') {
            return Ok(rule.to_owned());
        }
        Ok(with_part(rule, "UNTIL", &self.until(last_day)))
    }

    /// Google makes the start an occurrence even on a day that the rule does not name.
    pub fn check_against(&self, lines: &[String]) -> Result<()> {
        let day = self.local.date();
        let rules: Vec<_> = lines.iter().filter(|line| name(line) == "RRULE").collect();
        if rules.is_empty() || rules.iter().any(|rule| names_day(rule, day)) {
            return Ok(());
        }
        let zone = self.zone.as_ref().and_then(TimeZone::iana_name).map(|zone| format!(" in {zone}"));
        Err(Error::usage(format!(
            "the series would start on {} {day}{}, a day that its RRULE does not name",
            weekday_name(day),
            zone.unwrap_or_default()
        ))
        .with_hint("Pass the first occurrence as start, or a recurrence or time_zone that fits it."))
    }
}

fn names_day(rule: &str, day: Date) -> bool {
    let allows =
        |name, fits: &dyn Fn(&str) -> bool| part(rule, name).is_none_or(|list| list.split(',').any(fits));
    let is_among =
        |number: &str, choices: [i8; 2]| number.parse().is_ok_and(|number| choices.contains(&number));
    let (from_start, from_end) = (day.day(), day.day() - day.days_in_month() - 1);
    let counts_in_month = part(rule, "FREQ") == Some("MONTHLY") || part(rule, "BYMONTH").is_some();
    let is_weekday = |weekday: &str| {
        weekday.strip_suffix(&weekday_code(day)).is_some_and(|place| {
            place.is_empty()
                || !counts_in_month
                || is_among(place, [(from_start + 6) / 7, (from_end - 6) / 7])
        })
    };
    allows("BYDAY", &is_weekday)
        && allows("BYMONTHDAY", &|number| is_among(number, [from_start, from_end]))
        && allows("BYMONTH", &|number| is_among(number, [day.month(); 2]))
}

pub fn weekday_code(day: Date) -> String {
    weekday_name(day)[..2].to_ascii_uppercase()
}

pub fn name(line: &str) -> &str {
    line.split([':', ';', '=']).next().unwrap_or_default()
}

/// The value of one part of a rule, such as `FREQ`.
pub fn part<'a>(rule: &'a str, name: &str) -> Option<&'a str> {
    rule.split_once(':')?.1.split(';').find_map(|part| part.strip_prefix(name)?.strip_prefix('='))
}

pub fn with_part(rule: &str, name: &str, value: &str) -> String {
    match part(rule, name) {
        Some(old) => rule.replacen(&format!("{name}={old}"), &format!("{name}={value}"), 1),
        None => rule.to_owned(),
    }
}

/// The lines of a `recurrence` argument, each of a known kind. A bare `FREQ=` rule gains its `RRULE:`.
pub fn lines(argument: &Option<Vec<String>>) -> Result<Vec<String>> {
    let checked = |line: &str| {
        let upper = line.to_ascii_uppercase();
        match name(&upper) {
            "RRULE" | "EXRULE" => Ok(upper),
            "FREQ" => Ok(format!("RRULE:{upper}")),
            name @ ("RDATE" | "EXDATE") => Ok(format!("{name}{}", &line[name.len()..])),
            _ => Err(invalid(line)),
        }
    };
    let lines = argument.iter().flatten().flat_map(|lines| lines.lines()).map(str::trim);
    lines.filter(|line| !line.is_empty()).map(checked).collect()
}

fn invalid(line: &str) -> Error {
    Error::usage("invalid recurrence line")
        .quoting(line)
        .with_hint("Use lines such as RRULE:FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20261218 and EXDATE:20260309.")
}

#[cfg(test)]
impl Start {
    /// A time in Los Angeles, or a day.
    pub fn at(time: &str) -> Self {
        Self {
            local: time.parse().unwrap(),
            zone: named_zone("America/Los_Angeles").filter(|_| time.len() > 10),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn recurrence_splits_at_line_ends_only() {
        let split =
            lines(&Some(vec!["freq=weekly;BYDAY=MO,WE\r\nexdate;TZID=Asia/Tokyo:20260304\r\n".into()]));
        assert_eq!(split.unwrap(), ["RRULE:FREQ=WEEKLY;BYDAY=MO,WE", "EXDATE;TZID=Asia/Tokyo:20260304"]);
        assert!(lines(&Some(vec!["DTSTART:20260302".into()])).is_err());
    }

    #[test]
    fn a_date_in_a_line_means_that_day_in_the_series_zone() {
        for (start, line, fitted) in [
            (
                "2026-03-02T18:00",
                "RRULE:FREQ=DAILY;UNTIL=20260331",
                "RRULE:FREQ=DAILY;UNTIL=20260401T065959Z",
            ),
            (
                "2026-03-02T18:00",
                "RRULE:UNTIL=2026-03-31;FREQ=DAILY",
                "RRULE:UNTIL=20260401T065959Z;FREQ=DAILY",
            ),
            (
                "2026-03-02T18:00",
                "RRULE:FREQ=DAILY;UNTIL=20260331T120000Z",
                "RRULE:FREQ=DAILY;UNTIL=20260331T120000Z",
            ),
            (
                "2026-03-02T18:00",
                "EXDATE;VALUE=DATE:20260309",
                "EXDATE;TZID=America/Los_Angeles:20260309T180000",
            ),
            (
                "2026-03-02T18:00",
                "EXDATE:20260310T010000Z",
                "EXDATE;TZID=America/Los_Angeles:20260309T180000",
            ),
            ("2026-03-02", "RRULE:FREQ=DAILY;UNTIL=20260331T235959Z", "RRULE:FREQ=DAILY;UNTIL=20260331"),
            ("2026-03-02", "EXDATE:20260309T000000Z,20260310", "EXDATE;VALUE=DATE:20260309,20260310"),
        ] {
            assert_eq!(Start::at(start).fit(line, &[]).unwrap(), fitted);
        }
    }

    #[test]
    fn a_line_that_cannot_do_what_it_says_is_refused() {
        for (line, phrase) in [
            ("EXDATE:20260310T020000Z", "would exclude nothing"),
            ("RRULE:FREQ=DAILY;UNTIL=20260301", "before the series starts"),
            ("EXDATE;TZID=Nowhere:20260309T180000", "invalid recurrence"),
            ("RRULE:FREQ=DAILY;UNTIL=SOON", "invalid recurrence"),
        ] {
            let refusal = Start::at("2026-03-02T18:00").fit(line, &[]).unwrap_err().to_string();
            assert!(refusal.contains(phrase), "{refusal}");
        }
    }

    #[test]
    fn a_series_starts_on_a_day_that_its_rule_names() {
        // The fifth and last Monday of March, and its last day but one.
        let starts =
            |parts| Start::at("2026-03-30").check_against(&[format!("RRULE:FREQ=MONTHLY;{parts}")]).is_ok();
        assert_eq!(
            ["BYDAY=TU,MO", "BYDAY=5MO", "BYDAY=-1MO", "BYMONTHDAY=-2", "BYMONTH=3"].map(starts),
            [true; 5]
        );
        assert_eq!(
            ["BYDAY=TU", "BYDAY=4MO", "BYDAY=-2MO", "BYMONTHDAY=1", "BYMONTH=4"].map(starts),
            [false; 5]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn fitting_a_line_twice_changes_nothing_more(
            start in "2026-03-02(T18:00)?",
            line in "(RRULE:FREQ=DAILY;UNTIL=|EXDATE:|RDATE:)(2026|9999)(0308|1101|1231|é)(T(01|18)0000Z?)?",
        ) {
            let start = Start::at(&start);
            if let Ok(fitted) = start.fit(&line, &[]) {
                prop_assert_eq!(start.fit(&fitted, &[]).unwrap(), fitted);
            }
        }
    }
}
