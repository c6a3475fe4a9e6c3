//! `calendar_freebusy`.

use std::collections::{BTreeSet, HashSet};

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::{items, text, without_nulls};
use gatehouse_sdk::{Error, Reply, Request, Result, Value, fetch_all, json, output};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::ids::{self, PRIMARY};
use crate::time::{Clock, Period, rfc3339};
use crate::tools::FreebusyArgs;

/// A calendar's busy periods, or Google's reason for not giving them.
pub type Busy<'a> = Result<Vec<Period>, &'a str>;

const UNKNOWN: &str = "Some calendars could not be read. Their owners may be busy at any time.";

/// Google refuses about three months, so a longer window is asked for in pieces.
const PIECE: SignedDuration = SignedDuration::from_hours(60 * 24);
const MOST_DAYS: i64 = 732;

pub fn run(args: FreebusyArgs) -> Result<Reply> {
    let clock = Clock::for_calendar(&args.time_zone, PRIMARY)?;
    let zone = clock.known_zone().cloned().unwrap_or(TimeZone::UTC);
    let window = clock.window(&args.from, given(&args.to))?;
    let ids: Vec<_> = args.calendar_ids.iter().map(|id| ids::calendar(id)).collect();
    let answers = query(&ids, window, &clock)?;
    let calendars = busy_periods(&answers, &ids);
    let shortest = SignedDuration::from_mins(args.min_minutes.into());
    // A result that is too large ends where a busy period starts, so that no free slot is split.
    let starts = calendars.iter().flat_map(|(_, busy)| busy.iter().flatten()).map(|busy| busy.start);
    let inside = starts.filter(|start| window.start < *start && *start < window.end);
    let ends = Vec::from_iter(inside.chain([window.end]).collect::<BTreeSet<_>>());
    let result = output::largest(ends.len() - 1, |last| {
        let mut result = report(&calendars, Period { end: ends[last], ..window }, shortest, &zone);
        if ends[last] < window.end {
            result["has_more"] = true.into();
            result["next_from"] = result["timeMax"].clone();
        }
        result
    });
    let cut = result.get("next_from").map(|_| "The result ends early. Call again with next_from as from.");
    let unknown = calendars.iter().any(|(_, busy)| busy.is_err()).then_some(UNKNOWN);
    Ok(Reply::new(result).warn(unknown).warn(cut))
}

/// Google's answer for each piece of `window`.
pub fn query(ids: &[String], window: Period, clock: &Clock) -> Result<Vec<Value>> {
    let request = |piece: Period| {
        Request::google("calendar.freebusy.query").json(&json!({
            "timeMin": clock.write(piece.start),
            "timeMax": clock.write(piece.end),
            "items": ids.iter().map(|id| json!({"id": id})).collect::<Value>(),
        }))
    };
    fetch_all(pieces(window)?.into_iter().map(request)).into_iter().map(|answer| answer?.json()).collect()
}

/// What the answers to [`query`] say about each calendar.
pub fn busy_periods<'a>(answers: &'a [Value], ids: &'a [String]) -> Vec<(&'a str, Busy<'a>)> {
    answers.iter().map(|answer| calendars(answer, ids)).reduce(joined).unwrap_or_default()
}

fn pieces(window: Period) -> Result<Vec<Period>> {
    if window.start.duration_until(window.end).as_hours() > MOST_DAYS * 24 {
        return Err(Error::usage("the window is longer than two years").with_hint("Ask for a shorter one."));
    }
    let piece = |start: Timestamp| Period {
        start,
        end: start.checked_add(PIECE).map_or(window.end, |end| end.min(window.end)),
    };
    let next = |last: &Period| (last.end < window.end).then(|| piece(last.end));
    Ok(std::iter::successors(Some(piece(window.start)), next).collect())
}

/// Adds the next piece's answer. A calendar that is unknown in either is unknown.
fn joined<'a>(
    mut all: Vec<(&'a str, Busy<'a>)>,
    mut next: Vec<(&'a str, Busy<'a>)>,
) -> Vec<(&'a str, Busy<'a>)> {
    for (id, busy) in &mut all {
        let position = next.iter().position(|(other, _)| other == id);
        match (busy.as_mut(), position.map_or(Err("noAnswer"), |position| next.remove(position).1)) {
            (Ok(periods), Ok(later)) => {
                for period in later {
                    match periods.last_mut() {
                        Some(last) if period.start <= last.end => last.end = last.end.max(period.end),
                        _ => periods.push(period),
                    }
                }
            }
            (Ok(_), Err(reason)) => *busy = Err(reason),
            (Err(_), _) => {}
        }
    }
    all.extend(next.into_iter().map(|(id, busy)| (id, busy.and(Err("noAnswer")))));
    all
}

/// What Google said about each id. A group stands for its members.
fn calendars<'a>(answer: &'a Value, ids: &'a [String]) -> Vec<(&'a str, Busy<'a>)> {
    let entry = |kind: &str, id: &str| {
        answer[kind].as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(id)).map(|(_, entry)| entry)
    };
    let mut calendars = Vec::new();
    for id in ids {
        let group = entry("groups", id).unwrap_or(&Value::Null);
        let members = items(&group["calendars"]);
        match refusal(group) {
            Some(reason) => calendars.push((id.as_str(), Err(reason))),
            None if members.is_empty() => calendars.push((id.as_str(), busy(entry("calendars", id)))),
            None => {}
        }
        calendars.extend(members.iter().map(text).map(|member| (member, busy(entry("calendars", member)))));
    }
    let mut seen = HashSet::new();
    calendars.retain(|(id, _)| seen.insert(id.to_lowercase()));
    calendars
}

fn refusal(entry: &Value) -> Option<&str> {
    items(&entry["errors"]).first().map(|error| text(&error["reason"]))
}

fn busy(entry: Option<&Value>) -> Busy<'_> {
    let entry = entry.ok_or("noAnswer")?;
    if let Some(reason) = refusal(entry) {
        return Err(reason);
    }
    let instant = |time: &Value| text(time).parse::<Timestamp>().map_err(|_| "unreadableAnswer");
    let period = |busy: &Value| Ok(Period { start: instant(&busy["start"])?, end: instant(&busy["end"])? });
    items(&entry["busy"]).iter().map(period).collect()
}

fn report(calendars: &[(&str, Busy)], window: Period, shortest: SignedDuration, zone: &TimeZone) -> Value {
    let show =
        |period: &Period| json!({"start": rfc3339(period.start, zone), "end": rfc3339(period.end, zone)});
    let (mut rows, mut taken, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    for (id, busy) in calendars {
        rows.push(match busy {
            Ok(periods) => {
                let periods: Vec<_> = periods.iter().filter(|period| period.start < window.end).collect();
                taken.extend(periods.iter().copied().copied());
                json!({"calendarId": id, "busy": periods.into_iter().map(show).collect::<Value>()})
            }
            Err(reason) => {
                unknown.push(id);
                json!({"calendarId": id, "status": "unknown", "reason": reason})
            }
        });
    }
    let slots = gaps(taken, window);
    let slots: Value =
        slots.iter().filter(|slot| slot.start.duration_until(slot.end) >= shortest).map(show).collect();
    let is_partial = !unknown.is_empty() && unknown.len() < calendars.len();
    without_nulls(json!({
        "timeMin": rfc3339(window.start, zone),
        "timeMax": rfc3339(window.end, zone),
        "timezone": zone.iana_name(),
        "calendars": rows,
        "free": unknown.is_empty().then_some(&slots),
        "free_except_unknown": is_partial.then_some(&slots),
        "unknown": (!unknown.is_empty()).then_some(&unknown),
    }))
}

/// The parts of `window` that no busy period covers.
pub fn gaps(mut busy: Vec<Period>, window: Period) -> Vec<Period> {
    busy.retain(|period| period.start < period.end);
    busy.sort();
    let (mut gaps, mut start) = (Vec::new(), window.start);
    for period in busy.into_iter().chain([Period { start: window.end, ..window }]) {
        let end = period.start.min(window.end);
        if start < end {
            gaps.push(Period { start, end });
        }
        start = start.max(period.end);
    }
    gaps
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_group_stands_for_its_members_and_a_missing_calendar_is_unknown() {
        let answer = json!({
            "groups": {"team": {"calendars": ["ann", "bob"]}, "all": {"errors": [{"reason": "groupTooBig"}]}},
            "calendars": {"Ann": {"busy": []}},
        });
        let ids = ["team", "all", "ann"].map(String::from);
        let expected = [("ann", Ok(Vec::new())), ("bob", Err("noAnswer")), ("all", Err("groupTooBig"))];
        assert_eq!(calendars(&answer, &ids), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_moment_of_the_window_is_either_busy_or_free(busy in vec((0..60_i64, 0..15_i64), 0..8)) {
            let at = |second| Timestamp::from_second(second).unwrap();
            let busy: Vec<_> = busy.iter().map(|(start, length)| Period { start: at(*start), end: at(start + length) }).collect();
            let free = gaps(busy.clone(), Period { start: at(10), end: at(50) });
            for second in 0..80 {
                let covers = |periods: &[Period]| periods.iter().any(|period| (period.start..period.end).contains(&at(second)));
                prop_assert_eq!(covers(&free), (10..50).contains(&second) && !covers(&busy));
            }
            prop_assert!(free.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }
}
