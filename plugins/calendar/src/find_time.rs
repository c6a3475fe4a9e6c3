//! `calendar_find_time`: free slots that lie within everyone's working hours, each on their own clock.

use std::collections::BTreeMap;

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Reply, Result, Value, fetch_all, json};
use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::event::twin;
use crate::freebusy::{self, gaps};
use crate::ids::{self, PRIMARY};
use crate::time::{Clock, Period, rfc3339, weekday_name};
use crate::tools::FindTimeArgs;
use crate::zone::{given_zone, zone_of, zone_request};

/// Slots start on the quarter hour. Every zone's offset is a multiple of that.
const STEP: i64 = 15 * 60;
const MOST_DAYS: i64 = 62;

/// A slot is better the further it is from the edge of anyone's day, up to this.
const COMFORT: SignedDuration = SignedDuration::from_hours(1);

struct Hours {
    start: Time,
    end: Time,
    on_weekends: bool,
}

impl Hours {
    fn read(text: &str, on_weekends: bool) -> Result<Self> {
        let time = |time: &str| Time::strptime("%H:%M", time.trim()).ok();
        let times = text.split_once('-').and_then(|(start, end)| time(start).zip(time(end)));
        let (start, end) = times.filter(|(start, end)| start < end).ok_or_else(|| {
            Error::usage(format!("invalid working_hours {text:?}"))
                .with_hint("Write them like 09:00-17:00, within one day.")
        })?;
        Ok(Self { start, end, on_weekends })
    }

    /// How far `slot` is from the nearer end of the working day in `zone`, if it lies within it.
    fn margin(&self, slot: Period, zone: &TimeZone) -> Option<SignedDuration> {
        let (start, end) = (zone.to_datetime(slot.start), zone.to_datetime(slot.end));
        let is_workday = self.on_weekends || !matches!(start.weekday(), Weekday::Saturday | Weekday::Sunday);
        let margin = self.start.duration_until(start.time()).min(end.time().duration_until(self.end));
        (is_workday && start.date() == end.date() && !margin.is_negative()).then_some(margin)
    }
}

pub fn run(args: FindTimeArgs) -> Result<Reply> {
    let hours = Hours::read(&args.working_hours, args.weekends)?;
    let stated = stated_zones(&args.time_zones)?;
    let clock = Clock::for_calendar(&args.time_zone, PRIMARY)?;
    let own_zone = clock.zone()?.clone();
    let asked = clock.window(given(&args.from).unwrap_or("now"), given(&args.to))?;
    let window = Period { start: asked.start.max(clock.now), ..asked };
    if window.end <= window.start || window.start.duration_until(window.end).as_hours() > MOST_DAYS * 24 {
        return Err(Error::usage("the window must lie ahead, and be at most two months long")
            .with_hint("Change from and to."));
    }
    if let Some(guest) = args.attendees.iter().find(|guest| guest.contains('<')) {
        return Err(
            Error::usage(format!("invalid attendee {guest:?}")).with_hint("Pass one bare address for each.")
        );
    }
    let guests = args.attendees.iter().map(|guest| ids::calendar(guest));
    let ids: Vec<_> = [PRIMARY.to_owned()].into_iter().chain(guests).collect();
    let answers = freebusy::query(&ids, window, &clock)?;
    let people = freebusy::busy_periods(&answers, &ids);

    let known = |id: &str| {
        if id == PRIMARY { Some(own_zone.clone()) } else { stated.get(&id.to_lowercase()).cloned() }
    };
    let unstated = people.iter().filter(|(id, _)| known(id).is_none());
    let mut answers = fetch_all(unstated.map(|(id, _)| zone_request(id))).into_iter();
    let mut looked_up = || zone_of(&answers.next()?.ok()?.json().ok()?).ok();
    let found: Vec<_> = people.iter().map(|(id, _)| known(id).or_else(&mut looked_up)).collect();
    let zones: Vec<_> = found.iter().map(|zone| zone.as_ref().unwrap_or(&own_zone)).collect();

    let busy = people.iter().flat_map(|(_, busy)| busy.iter().flatten().copied()).collect();
    let length = SignedDuration::from_mins(args.duration_minutes.into());
    let slots = ranked(&gaps(busy, window), length, &hours, &zones, args.max as usize);
    let guests: Vec<_> = ids.iter().filter(|id| *id != PRIMARY).cloned().collect();
    let booked = given(&args.summary)
        .map(|title| twin::booked(PRIMARY, title, &guests, window))
        .transpose()?
        .flatten();
    let booked_row = booked.as_ref().map(|(id, time)| {
        let mut row = row(*time, &own_zone, &zones);
        row["bookedEventId"] = id.as_str().into();
        row
    });
    let rows = booked_row.into_iter().chain(slots.iter().map(|slot| row(*slot, &own_zone, &zones)));

    let person = |((id, busy), (zone, found)): (&(&str, freebusy::Busy), (&&TimeZone, &Option<TimeZone>))| {
        without_nulls(json!({
            "calendarId": id,
            "timezone": zone.iana_name(),
            "timezoneAssumed": found.is_none().then_some(true),
            "status": busy.is_err().then_some("unknown"),
            "reason": busy.as_ref().err(),
        }))
    };
    let unknown: Vec<_> = people.iter().filter(|(_, busy)| busy.is_err()).map(|(id, _)| *id).collect();
    let warnings = [
        (booked.is_some(), "This meeting is booked already, in the first slot (bookedEventId)."),
        (
            !unknown.is_empty(),
            "The calendars in unknown could not be read. Their owners may be busy in any slot.",
        ),
        (
            found.contains(&None),
            "Where timezoneAssumed is set, the zone could not be read. Pass it in time_zones.",
        ),
        (
            slots.is_empty() && booked.is_none(),
            "No slot is free within everyone's working hours. Try other days, wider working_hours or a shorter meeting.",
        ),
    ];
    let result = without_nulls(json!({
        "slots": rows.take(args.max as usize).collect::<Value>(),
        "timeMin": rfc3339(window.start, &own_zone),
        "timeMax": rfc3339(window.end, &own_zone),
        "timezone": own_zone.iana_name(),
        "calendars": people.iter().zip(zones.iter().zip(&found)).map(person).collect::<Value>(),
        "unknown": (!unknown.is_empty()).then_some(&unknown),
    }));
    Ok(Reply::new(result)
        .warn(warnings.into_iter().filter_map(|(applies, warning)| applies.then_some(warning))))
}

/// By address, in lower case.
fn stated_zones(argument: &Option<String>) -> Result<BTreeMap<String, TimeZone>> {
    let names: BTreeMap<String, Option<String>> = serde_json::from_str(given(argument).unwrap_or("{}"))
        .map_err(|_| Error::usage("each value in time_zones must be the name of a zone"))?;
    let mut zones = BTreeMap::new();
    for (who, name) in names {
        zones.extend(given_zone(&name)?.map(|zone| (who.trim().to_lowercase(), zone)));
    }
    Ok(zones)
}

/// The best slots that do not overlap: first by the worst margin, then on the half hour, then soonest.
fn ranked(
    free: &[Period],
    length: SignedDuration,
    hours: &Hours,
    zones: &[&TimeZone],
    most: usize,
) -> Vec<Period> {
    let mut candidates = Vec::new();
    for gap in free {
        let first = (gap.start.as_second() + STEP - 1).div_euclid(STEP) * STEP;
        let slot = |second| {
            let start = Timestamp::from_second(second).ok()?;
            Some(Period { start, end: start.checked_add(length).ok().filter(|end| *end <= gap.end)? })
        };
        for slot in (first..).step_by(STEP as usize).map_while(slot) {
            let worst =
                zones.iter().try_fold(COMFORT, |worst, zone| Some(hours.margin(slot, zone)?.min(worst)));
            let is_odd = zones.first().is_some_and(|zone| zone.to_datetime(slot.start).minute() % 30 != 0);
            candidates.extend(worst.map(|worst| (-(worst.as_mins() / 30), is_odd, slot)));
        }
    }
    candidates.sort();
    let mut chosen: Vec<Period> = Vec::new();
    for (.., slot) in candidates {
        if chosen.len() < most
            && chosen.iter().all(|other| slot.end <= other.start || other.end <= slot.start)
        {
            chosen.push(slot);
        }
    }
    chosen
}

fn row(slot: Period, own: &TimeZone, zones: &[&TimeZone]) -> Value {
    let others = zones.iter().filter(|zone| zone.iana_name() != own.iana_name());
    let local: BTreeMap<_, _> =
        others.filter_map(|zone| Some((zone.iana_name()?, rfc3339(slot.start, zone)))).collect();
    without_nulls(json!({
        "start": rfc3339(slot.start, own),
        "end": rfc3339(slot.end, own),
        "day": weekday_name(own.to_datetime(slot.start).date()),
        "localStart": (!local.is_empty()).then_some(&local),
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn every_slot_is_free_and_within_everyones_day(start in 1_770_000_000..1_800_000_000_i64, minutes in 5..240_i64) {
            let zones = ["Europe/Berlin", "Asia/Kolkata"].map(|name| TimeZone::get(name).unwrap());
            let [start, end] = [start, start + 5 * 86_400].map(|second| Timestamp::from_second(second).unwrap());
            let (hours, length) = (Hours::read("9:00-17:00", false).unwrap(), SignedDuration::from_mins(minutes));
            for slot in ranked(&[Period { start, end }], length, &hours, &[&zones[0], &zones[1]], 20) {
                prop_assert!(start <= slot.start && slot.end <= end);
                for zone in &zones {
                    let (from, to) = (zone.to_datetime(slot.start), zone.to_datetime(slot.end));
                    prop_assert!(from.hour() >= 9 && to.time() <= Time::constant(17, 0, 0, 0));
                    prop_assert!(from.weekday().to_monday_one_offset() <= 5);
                }
            }
        }
    }
}
