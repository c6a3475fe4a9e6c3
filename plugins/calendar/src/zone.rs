//! Time zones, from an argument or from a calendar.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Request, Result, Value};
use jiff::tz::TimeZone;

pub fn named_zone(name: &str) -> Option<TimeZone> {
    TimeZone::get(name).ok().filter(|zone| zone.iana_name().is_some())
}

/// The zone in a `time_zone` argument.
pub fn given_zone(time_zone: &Option<String>) -> Result<Option<TimeZone>> {
    let unknown = |name: &str| {
        Error::usage(format!("invalid time_zone {name:?}"))
            .with_hint("Use an IANA name, such as Europe/Berlin.")
    };
    given(time_zone).map(|name| named_zone(name).ok_or_else(|| unknown(name))).transpose()
}

pub fn zone_request(calendar_id: &str) -> Request<'static> {
    Request::google("calendar.calendars.get").param("calendarId", calendar_id).param("fields", "timeZone")
}

pub fn zone_of(calendar: &Value) -> Result<TimeZone> {
    named_zone(text(&calendar["timeZone"])).ok_or_else(|| {
        Error::upstream("the calendar's time zone is not a known one").with_hint("Pass time_zone.")
    })
}
