//! `calendar_events`: which calendars to read, and what to ask of each.

mod directory;
mod listing;
mod window;

use std::cell::Cell;

use gatehouse_sdk::args::given;
use gatehouse_sdk::paging::{Cursor, Page};
use gatehouse_sdk::{Error, Reply, Request, Result, Value};
use jiff::Timestamp;

use self::directory::Directory;
use self::listing::{Layout, Listing};
use self::window::Window;
use crate::ids::PRIMARY;
use crate::paging;
use crate::time::{Clock, Period};
use crate::tools::{EventType, EventsArgs, Order};
use crate::zone::{given_zone, zone_of};

/// What a page token holds: the window in seconds, since `now` moves on and Google's tokens are good for
/// one query only, and the calendars that have more.
type Position = (i64, i64, Vec<(String, Cursor)>);

pub fn run(args: EventsArgs) -> Result<Reply> {
    let directory = Directory::default();
    let asked_zone = given_zone(&args.time_zone)?;
    let clock = Clock::new(asked_zone.clone(), || directory.primary_zone());
    let (period, cursors) = position(&args, directory.chosen(&args)?, &clock)?;

    let request = request(&args, period, &clock)?;
    let request = |list: usize, token: Option<&str>| {
        request.clone().param("calendarId", &cursors[list].0).params("pageToken", token)
    };
    // Google lists a series' cancelled occurrences even without showDeleted.
    let wants_cancelled = args.show_deleted || given(&args.updated_since).is_some();
    let hides_gaps = Cell::new(false);
    let wanted = |event: Value| {
        let is_wanted = wants_cancelled || event["status"] != "cancelled";
        if !is_wanted && !args.single_events {
            hides_gaps.set(true);
        }
        is_wanted.then_some(event)
    };
    let mut pages =
        Page::read_each("items", cursors.iter().map(|(_, cursor)| cursor.clone()), request, wanted);
    if !pages.is_empty() && pages.iter().all(Result::is_err) {
        return Err(pages.swap_remove(0).err().expect("every page is an error"));
    }
    let pages: Vec<_> = cursors.into_iter().map(|(id, _)| id).zip(pages).collect();

    let several = args.all_calendars || args.calendar_ids.as_ref().is_some_and(|ids| !ids.is_empty());
    let layout = match (args.group_by_calendar, several) {
        (true, _) => Layout::Grouped,
        (false, true) => Layout::Merged,
        (false, false) => Layout::Single,
    };
    let primary = pages.iter().find(|(id, _)| id == PRIMARY).and_then(|(_, page)| page.as_ref().ok());
    let zone = match asked_zone {
        None if several => match primary.and_then(|page| zone_of(&page.head).ok()) {
            None => Some(clock.zone()?.clone()),
            listed => listed,
        },
        asked => asked,
    };
    let by_update = matches!(args.order_by, Some(Order::Updated));
    let gaps = "Some occurrences are cancelled, which recurrence does not show. single_events lists those that take place.";
    Ok(Listing::new(pages, layout, period, zone, by_update).reply().warn(hides_gaps.get().then_some(gaps)))
}

fn position(args: &EventsArgs, ids: Vec<String>, clock: &Clock) -> Result<(Period, Vec<(String, Cursor)>)> {
    let Some((start, end, mut cursors)) = paging::decode::<Position>(&args.page_token)? else {
        let (today, tomorrow, days) = (args.today, args.tomorrow, args.days);
        let window = Window { from: given(&args.from), to: given(&args.to), today, tomorrow, days };
        return Ok((window.period(clock)?, ids.into_iter().map(|id| (id, Cursor::default())).collect()));
    };
    cursors.retain(|(id, _)| ids.contains(id));
    match (Timestamp::from_second(start), Timestamp::from_second(end)) {
        (Ok(start), Ok(end)) if !cursors.is_empty() => Ok((Period { start, end }, cursors)),
        _ => Err(paging::invalid_token()),
    }
}

fn request(args: &EventsArgs, period: Period, clock: &Clock) -> Result<Request<'static>> {
    let order = match (args.order_by, args.single_events) {
        (Some(Order::Updated), _) => Some("updated"),
        (_, true) => Some("startTime"),
        (None, false) => None,
        (Some(Order::StartTime), false) => {
            return Err(Error::usage("a series has no one start, so order_by startTime needs single_events")
                .with_hint("Leave out order_by, or set single_events to true."));
        }
    };
    let since = given(&args.updated_since).map(|since| clock.start_of(clock.read("updated_since", since)?));
    Ok(Request::google("calendar.events.list")
        .param("timeMin", clock.write(period.start))
        .param("timeMax", clock.write(period.end))
        .param("singleEvents", args.single_events)
        .params("orderBy", order)
        .param("maxResults", args.max)
        .params("q", given(&args.query))
        .params("showDeleted", args.show_deleted.then_some(true))
        .params("updatedMin", since.transpose()?)
        .params("eventTypes", args.event_types.iter().flatten().copied().map(type_name))
        .param("fields", "nextPageToken,summary,timeZone,items"))
}

fn type_name(event_type: EventType) -> &'static str {
    match event_type {
        EventType::Default => "default",
        EventType::Birthday => "birthday",
        EventType::FocusTime => "focusTime",
        EventType::FromGmail => "fromGmail",
        EventType::OutOfOffice => "outOfOffice",
        EventType::WorkingLocation => "workingLocation",
    }
}
