//! `calendar_create_event` and `calendar_quick_add_event`.

use gatehouse_sdk::{Request, Result, Value};

use super::fields::{self, fields_of};
use super::schedule::Schedule;
use crate::ids;
use crate::time::Clock;
use crate::tools::{CreateEventArgs, QuickAddEventArgs};

pub fn run(args: CreateEventArgs) -> Result<Value> {
    let calendar = ids::calendar(&args.calendar_id);
    let clock = Clock::for_calendar(&args.time_zone, &calendar)?;
    let mut event = fields_of!(args).event()?;
    event["summary"] = args.summary.trim().into();
    Schedule::read(&clock, &args.start, &args.end)?.add_to(&mut event, &clock)?;
    if args.add_conference {
        event["conferenceData"] = fields::new_conference();
    }
    fields::add_extra(&mut event, &args.extra_fields)?;
    super::insert(&calendar, &event, args.send_updates)
}

pub fn quick_add(args: QuickAddEventArgs) -> Result<Value> {
    let request = Request::google("calendar.events.quickAdd")
        .param("calendarId", ids::calendar(&args.calendar_id))
        .param("text", args.text.trim());
    super::write(request, args.send_updates)
}
