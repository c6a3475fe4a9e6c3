//! `events.quickAdd`. Google does not document its grammar; this one knows a day and a time of day.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, ToSpan};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::edit;
use super::role::Role;
use super::store::Calendars;
use super::when::When;
use crate::call::Call;
use crate::error::Error;
use crate::stamps::now;

const DAY: &str =
    r"(?i)\b(?:on )?(today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d{4}-\d\d-\d\d)\b";
const TIME: &str = r"(?i)\b(?:at )?(\d{1,2}(?::\d\d)? ?[ap]m|\d{1,2}:\d\d)\b";

pub(super) fn run(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let zone = state.find(call.required("calendarId"), Role::FreeBusyReader)?.zone();
    let present = zone.to_datetime(now());
    let mut title = call.required("text").to_owned();
    let day = take(&mut title, DAY).and_then(|word| day(&word, present.date()));
    let time = take(&mut title, TIME).and_then(|word| time(&word));
    let (start, end) = match (day, time) {
        (Some(day), None) => (When::Day(day), When::Day(day.saturating_add(1.day()))),
        _ => {
            let local = day.unwrap_or(present.date()).to_datetime(time.unwrap_or(present.time()));
            let at = |local| {
                zone.to_timestamp(local).map(When::At).map_err(|_| Error::invalid("Invalid start time."))
            };
            (at(local)?, at(local.saturating_add(SignedDuration::from_hours(1)))?)
        }
    };
    let summary = title.split_whitespace().collect::<Vec<_>>().join(" ");
    let event =
        json!({"summary": summary, "start": start.write(&Value::Null), "end": end.write(&Value::Null)});
    edit::insert(state, call, &event)
}

/// Cuts the first match out of `title` and returns its group in lower case.
fn take(title: &mut String, pattern: &str) -> Option<String> {
    let found = Regex::new(pattern).expect("the pattern is valid").captures(title)?;
    let (whole, word) = (found.get(0)?.range(), found[1].to_lowercase());
    title.replace_range(whole, "");
    Some(word)
}

fn day(word: &str, today: Date) -> Option<Date> {
    match word {
        "today" => Some(today),
        "tomorrow" => today.tomorrow().ok(),
        _ => {
            let is_named = |day: &Date| day.strftime("%A").to_string().eq_ignore_ascii_case(word);
            today.series(1.day()).take(7).find(is_named).or_else(|| word.parse().ok())
        }
    }
}

fn time(word: &str) -> Option<Time> {
    let word = word.replace(' ', "");
    ["%I:%M%P", "%I%P", "%H:%M"].into_iter().find_map(|format| Time::strptime(format, &word).ok())
}
