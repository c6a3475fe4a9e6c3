//! What a record names, and the requests that go to it.

use gatehouse_restore::found;
use gatehouse_sdk::{Request, Result, Value};
use gatehouse_undo::Record;

/// The method of a write, such as `events.patch`.
pub fn action(record: &Record) -> &str {
    record.method.trim_start_matches("calendar.")
}

/// The calendar in the write's path.
pub fn calendar_id(record: &Record) -> &str {
    record.param("calendarId").unwrap_or_default()
}

pub fn on_event(method: &'static str, calendar: &str, id: &str) -> Request<'static> {
    let request = Request::google(method).param("calendarId", calendar).param("eventId", id);
    request.params("sendUpdates", (method != "calendar.events.get").then_some("none"))
}

pub fn read_event(calendar: &str, id: &str) -> Result<Option<Value>> {
    found(on_event("calendar.events.get", calendar, id).send_json())
}
