//! The tools that work on one event, and what their writes share.

pub mod create;
mod fields;
mod guests;
pub mod patch;
pub mod respond;
mod schedule;
pub mod status;

use gatehouse_sdk::{Class, Error, Request, Result, Value, json};
use jiff::tz::TimeZone;

use crate::ids::{self, EventId};
use crate::time::given_zone;
use crate::tools::{DeleteEventArgs, GetEventArgs, MoveEventArgs, SendUpdates};
use crate::{show, without_nulls};

pub fn get(args: GetEventArgs) -> Result<Value> {
    let zone = given_zone(&args.time_zone)?;
    let event =
        EventId::new(&args.calendar_id, &args.event_id)?.request("calendar.events.get").send_json()?;
    Ok(json!({"event": shown(event, zone.as_ref())}))
}

pub fn transfer(args: MoveEventArgs) -> Result<Value> {
    let destination = ids::calendar(&args.dest_calendar_id);
    let request = EventId::new(&args.calendar_id, &args.event_id)?.request("calendar.events.move");
    let mut result = write(request.param("destination", &destination), args.send_updates)?;
    result["calendarId"] = destination.into();
    Ok(result)
}

pub fn delete(args: DeleteEventArgs) -> Result<Value> {
    let id = EventId::new(&args.calendar_id, &args.event_id)?;
    let told = args.send_updates.name();
    let explain = |error: Error| match error.status() {
        Some(410) => error
            .with_class(Class::NotFound)
            .with_category("not_found")
            .with_hint("The event is already deleted. calendar_patch_event with restore can bring it back."),
        _ => error,
    };
    id.request("calendar.events.delete").param("sendUpdates", told).send().map_err(explain)?;
    Ok(json!({"deleted": true, "eventId": id.event, "calendarId": id.calendar, "guests_emailed": told}))
}

/// Adds an event as the body. Google ignores some members unless a parameter says that they are meant.
fn with_event(request: Request<'static>, event: &Value) -> Result<Request<'static>> {
    let (body, hidden) = (event.to_string(), format!("pwd={}", show::REDACTED));
    if body.contains(&hidden) {
        return Err(Error::usage(format!("the event holds {hidden}, which would break its Zoom link"))
            .with_hint("Results hide Zoom passwords. Leave the field out, or ask the user for the link."));
    }
    Ok(request
        .params("conferenceDataVersion", event.get("conferenceData").map(|_| 1))
        .params("eventLabelVersion", event.get("eventLabelId").map(|_| 1))
        .params("supportsAttachments", event.get("attachments").map(|_| true))
        .json_text(body))
}

fn insert(calendar_id: &str, event: &Value, send_updates: SendUpdates) -> Result<Value> {
    let request = Request::google("calendar.events.insert").param("calendarId", calendar_id);
    write(with_event(request, event)?, send_updates)
}

/// Sends a write that answers with the event, and says whom it reached.
fn write(request: Request, send_updates: SendUpdates) -> Result<Value> {
    let event: Value = request.param("sendUpdates", send_updates.name()).send_json()?;
    let scope = [("recurringEventId", "occurrence"), ("recurrence", "series")]
        .into_iter()
        .find_map(|(member, scope)| event.get(member).map(|_| scope));
    Ok(without_nulls(
        json!({"event": shown(event, None), "scope": scope, "guests_emailed": send_updates.name()}),
    ))
}

fn shown(mut event: Value, zone: Option<&TimeZone>) -> Value {
    show::remove(&mut event, &["kind", "etag"]);
    show::event(event, zone, None)
}

impl SendUpdates {
    fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::All => "all",
            Self::ExternalOnly => "externalOnly",
        }
    }
}
