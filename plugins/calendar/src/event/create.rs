//! `calendar_create_event` and `calendar_quick_add_event`.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::items;
use gatehouse_sdk::{Reply, Request, Result, Value, json};
use jiff::fmt::temporal::{Pieces, PiecesOffset};

use super::fields::{self, fields_of};
use super::schedule::Schedule;
use super::twin::{self, Twins};
use super::{attachments, guests, recurrence};
use crate::ids;
use crate::time::Clock;
use crate::tools::{CreateEventArgs, QuickAddEventArgs};

const DUPLICATE: &str = "The calendar already had an event with this title and time (duplicateOf), and now has two. skip_existing avoids that.";
const SIMILAR: &str = "These guests also have a meeting with this title within a few days (similarTo). If only one was meant, delete the other.";

pub fn run(args: CreateEventArgs) -> Result<Reply> {
    let calendar = ids::calendar(&args.calendar_id);
    let clock = Clock::for_calendar(&args.time_zone, &calendar)?;
    let mut event = fields_of!(args).event()?;
    event["summary"] = args.summary.trim().into();
    if let Some(minutes) = &args.reminders {
        event["reminders"] = fields::reminders(minutes)?;
    }
    let guests = guests::added(Vec::new(), args.attendees.as_deref().unwrap_or_default())?;
    let mut warnings = guests::warnings(&[], &guests, args.send_updates);
    if !guests.is_empty() {
        event["attendees"] = guests.into();
    }
    let lines = recurrence::lines(&args.recurrence)?;
    Schedule::read(&clock, &args.start, &args.end)?.add_to(&mut event, &lines, &clock)?;
    if !lines.is_empty() && given(&args.time_zone).is_none() {
        warnings.extend(foreign_offset(&args.start, &clock));
    }
    if args.add_conference {
        event["conferenceData"] = fields::new_conference();
    }
    let files = attachments::added(&Value::Null, &attachments::look_up(&args.attachments)?)?;
    if !files.is_empty() {
        event["attachments"] = files.into();
    }
    fields::add_extra(&mut event, &args.extra_fields)?;
    let twins = match twin::find(&calendar, &event) {
        Ok(Twins { exact: Some(twin), .. }) if args.skip_existing => {
            return Ok(attachments::check_access(skipped(twin, &event)));
        }
        Err(error) if args.skip_existing => return Err(error),
        // It would only have given a warning.
        twins => twins.unwrap_or_default(),
    };
    let mut reply = super::insert(&calendar, &event, args.send_updates)?;
    if let Some(twin) = twins.exact {
        reply.json["duplicateOf"] = twin["id"].clone();
        warnings.push(DUPLICATE.to_owned());
    } else if let Some(twin) = twins.similar {
        reply.json["similarTo"] = twin["id"].clone();
        warnings.push(SIMILAR.to_owned());
    }
    Ok(attachments::check_access(reply.warn(warnings)))
}

fn skipped(twin: Value, wanted: &Value) -> Reply {
    let invited: Vec<_> = items(&twin["attendees"]).iter().map(guests::address).collect();
    let lacks_guest =
        items(&wanted["attendees"]).iter().any(|guest| !invited.contains(&guests::address(guest)));
    let lacks_file = attachments::added(&twin, items(&wanted["attachments"]))
        .is_ok_and(|all| all.len() > items(&twin["attachments"]).len());
    let differs =
        ["description", "location"].iter().any(|key| wanted.get(key).is_some_and(|text| *text != twin[key]));
    let warning = "The event that is already there has other guests, attachments or details. Change it with calendar_patch_event.";
    Reply::new(json!({"event": super::shown(twin, None), "skipped": true}))
        .warn((lacks_guest || lacks_file || differs).then_some(warning))
}

/// An offset names no zone, so a series that starts at another one still follows the calendar's clock.
fn foreign_offset(start: &str, clock: &Clock) -> Option<String> {
    let PiecesOffset::Numeric(written) = Pieces::parse(start.trim()).ok()?.offset()? else { return None };
    let zone = clock.known_zone()?;
    let name = zone
        .iana_name()
        .filter(|_| start.trim().parse().is_ok_and(|at| zone.to_offset(at) != written.offset()))?;
    Some(format!(
        "The series follows the clock in {name}, which is not at the offset of start. To follow another, patch time_zone."
    ))
}

pub fn quick_add(args: QuickAddEventArgs) -> Result<Reply> {
    let request = Request::google("calendar.events.quickAdd")
        .param("calendarId", ids::calendar(&args.calendar_id))
        .param("text", args.text.trim());
    super::write(request, None, args.send_updates)
}
