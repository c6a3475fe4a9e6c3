//! `calendar_patch_event`.

use gatehouse_sdk::args::given;
use gatehouse_sdk::{Error, Reply, Response, Result, Value, fetch_all, json};

use super::fields::{self, fields_of};
use super::guests;
use super::schedule::{Schedule, event_time, repeats};
use crate::ids::EventId;
use crate::time::{Clock, When, given_zone, zone_of, zone_request};
use crate::tools::PatchEventArgs;

pub fn run(args: PatchEventArgs) -> Result<Reply> {
    let id = EventId::new(&args.calendar_id, &args.event_id)?;
    let zone = given_zone(&args.time_zone)?;
    let mut changes = fields_of!(args).event()?;
    if let Some(summary) = &args.summary {
        changes["summary"] = summary.trim().into();
    }
    if args.restore {
        changes["status"] = "confirmed".into();
    }
    let joining = args.add_attendees.as_deref().unwrap_or_default();
    let leaving = args.remove_attendees.as_deref().unwrap_or_default();
    let edits_guests = !joining.is_empty() || !leaving.is_empty();
    if edits_guests && args.attendees.is_some() {
        return Err(Error::usage("attendees replaces the whole guest list")
            .with_hint("Pass either attendees, or add_attendees and remove_attendees."));
    }
    let edits_times =
        given(&args.start).or(given(&args.end)).is_some() || zone.is_some() || repeats(&changes);

    if edits_times || edits_guests || args.add_conference {
        let calendar = (edits_times && zone.is_none()).then(|| zone_request(&id.calendar));
        let answers = fetch_all([id.request("calendar.events.get")].into_iter().chain(calendar));
        let read: Vec<Value> =
            answers.into_iter().map(|answer| answer.and_then(Response::json)).collect::<Result<_>>()?;
        let current = &read[0];
        if edits_times {
            reschedule(&args, current, &Clock::new(zone, || zone_of(&read[1])), &mut changes)?;
        }
        if edits_guests {
            changes["attendees"] =
                guests::added(guests::removed(guests::whole_list(current)?, leaving)?, joining)?.into();
        }
        // A new conference would replace the link that the guests already have.
        if args.add_conference && current["conferenceData"].is_null() {
            changes["conferenceData"] = fields::new_conference();
        }
    }
    fields::add_extra(&mut changes, &args.extra_fields)?;
    if changes == json!({}) {
        let hint = if args.add_conference {
            "The event already has a conference."
        } else {
            "Pass a field to change."
        };
        return Err(Error::usage("nothing to change").with_hint(hint));
    }
    let result =
        super::write(super::with_event(id.request("calendar.events.patch"), &changes)?, args.send_updates)?;
    let is_deleted = result["event"]["status"] == "cancelled";
    Ok(Reply::new(result).warn(is_deleted.then_some("This event is deleted. Pass restore to bring it back.")))
}

/// Sets `start` and `end`. Each keeps its own zone unless the caller names one.
fn reschedule(args: &PatchEventArgs, current: &Value, clock: &Clock, changes: &mut Value) -> Result<()> {
    if let Some(series) = current["recurringEventId"].as_str().filter(|_| repeats(changes)) {
        return Err(Error::usage("one occurrence cannot have a recurrence")
            .with_hint(format!("To change the series, pass event_id {series}.")));
    }
    let side = |name: &str, time: &Option<String>| match given(time) {
        Some(time) => clock.read(name, time),
        None => When::of(&current[name])
            .ok_or_else(|| Error::usage(format!("the event has no {name}")).with_hint("Pass start and end.")),
    };
    let schedule = Schedule::new(side("start", &args.start)?, side("end", &args.end)?)?;
    for (side, when) in [("start", schedule.start), ("end", schedule.end)] {
        let zone = match current[side]["timeZone"].as_str().filter(|_| given(&args.time_zone).is_none()) {
            None if schedule.is_timed() => clock.zone()?.iana_name(),
            kept => kept,
        };
        changes[side] = event_time(when, clock, zone);
    }
    Ok(())
}
