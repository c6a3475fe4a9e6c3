//! The Calendar plugin.
//!
//! `events` lists and `event` holds the tools that work on one event. Both read times through `time`,
//! ids and links through `ids`, and shape their results through `show`.

mod calendars;
mod colors;
mod description;
mod event;
mod events;
mod find_time;
mod freebusy;
mod ids;

mod paging;
mod permissions;
mod show;
mod time;
mod undo;
mod zone;

gatehouse_sdk::plugin! {
    world: "gatehouse:calendar/plugin",
    wit: ["../../wit", "wit"],
    tools: gatehouse::calendar::tools {
        events(EventsArgs) => events::run,
        get_event(GetEventArgs) => event::get,
        create_event(CreateEventArgs) => event::create::run,
        quick_add_event(QuickAddEventArgs) => event::create::quick_add,
        create_status_event(CreateStatusEventArgs) => event::status::run,
        patch_event(PatchEventArgs) => event::patch::run,
        respond_to_event(RespondToEventArgs) => event::respond::run,
        move_event(MoveEventArgs) => event::transfer,
        delete_event(DeleteEventArgs) => event::delete,
        freebusy(FreebusyArgs) => freebusy::run,
        find_time(FindTimeArgs) => find_time::run,
        list_calendars(ListCalendarsArgs) => calendars::list,
        get_calendar(GetCalendarArgs) => calendars::get,
        create_calendar(CreateCalendarArgs) => calendars::create,
        update_calendar(UpdateCalendarArgs) => calendars::update,
        delete_calendar(CalendarArgs) => calendars::delete,
        subscribe_calendar(SubscribeCalendarArgs) => calendars::subscribe,
        unsubscribe_calendar(CalendarArgs) => calendars::unsubscribe,
        list_permissions(ListPermissionsArgs) => permissions::list,
        share_calendar(ShareCalendarArgs) => permissions::share,
        delete_permission(DeletePermissionArgs) => permissions::delete,
        list_colors() => colors::run,
        undo(UndoArgs) => undo::run,
    }
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
