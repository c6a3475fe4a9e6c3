//! `calendar_create_status_event`.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::{remove_members, without_nulls};
use gatehouse_sdk::{Error, Result, Value, json};

use super::recurrence;
use super::schedule::Schedule;
use crate::ids::PRIMARY;
use crate::time::{Clock, When};
use crate::tools::{AutoDecline, CreateStatusEventArgs, SendUpdates, StatusType};

pub fn run(args: CreateStatusEventArgs) -> Result<Value> {
    let mut event = match args.type_ {
        StatusType::OutOfOffice => absence(&args, "outOfOffice", "Out of office")?,
        StatusType::FocusTime => absence(&args, "focusTime", "Focus time")?,
        StatusType::WorkingLocation => working_location(&args)?,
    };
    if let Some(summary) = given(&args.summary) {
        event["summary"] = summary.into();
    }
    let mut lines = recurrence::lines(&args.recurrence)?;
    let clock = Clock::for_calendar(&args.time_zone, PRIMARY)?;
    let Schedule { start, end } = Schedule::read(&clock, &args.start, &args.end)?;
    let schedule = match (args.type_, start, end) {
        (StatusType::WorkingLocation, When::Day(first), When::Day(end)) => {
            repeat_daily(&mut lines, (end - first).get_days())?;
            Schedule::new(start, start)?
        }
        _ => Schedule::new(When::At(clock.start_of(start)?), When::At(clock.start_of(end)?))?,
    };
    schedule.add_to(&mut event, &lines, &clock)?;
    let mut result = super::insert(PRIMARY, &event, SendUpdates::None)?.json;
    // There are no guests, and refusals go out whatever `sendUpdates` says.
    remove_members(&mut result, &["guests_emailed"]);
    Ok(result)
}

fn absence(args: &CreateStatusEventArgs, event_type: &str, summary: &str) -> Result<Value> {
    if given(&args.location).is_some() {
        return Err(Error::usage("location is for type working_location only").with_hint("Leave it out."));
    }
    let mode = match args.auto_decline {
        AutoDecline::None if given(&args.decline_message).is_some() => {
            return Err(Error::usage("decline_message would never be sent")
                .with_hint("Set auto_decline to new or all, or leave the message out."));
        }
        AutoDecline::None => "declineNone",
        AutoDecline::New => "declineOnlyNewConflictingInvitations",
        AutoDecline::All => "declineAllConflictingInvitations",
    };
    let mut event = json!({"eventType": event_type, "summary": summary, "transparency": "opaque"});
    event[format!("{event_type}Properties")] =
        without_nulls(json!({"autoDeclineMode": mode, "declineMessage": given(&args.decline_message)}));
    Ok(event)
}

fn working_location(args: &CreateStatusEventArgs) -> Result<Value> {
    if !matches!(args.auto_decline, AutoDecline::None) || given(&args.decline_message).is_some() {
        return Err(Error::usage("a working location declines nothing")
            .with_hint("Leave out auto_decline and decline_message."));
    }
    let (summary, place) = match given(&args.location) {
        None => {
            return Err(Error::usage("working_location needs a location").with_hint("Pass home, or a label."));
        }
        Some(home) if home.eq_ignore_ascii_case("home") => {
            ("Home", json!({"type": "homeOffice", "homeOffice": {}}))
        }
        Some(label) => (label, json!({"type": "customLocation", "customLocation": {"label": label}})),
    };
    Ok(json!({
        "eventType": "workingLocation",
        "summary": summary,
        "visibility": "public",
        "transparency": "transparent",
        "workingLocationProperties": place,
    }))
}

/// Google takes an all-day working location one day at a time.
fn repeat_daily(lines: &mut Vec<String>, days: i32) -> Result<()> {
    if days == 1 {
        return Ok(());
    }
    if !lines.is_empty() {
        return Err(Error::usage("a repeating all-day working location must last one day")
            .with_hint("Pass one day, and name the others in recurrence."));
    }
    lines.push(format!("RRULE:FREQ=DAILY;COUNT={days}"));
    Ok(())
}
