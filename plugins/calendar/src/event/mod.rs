//! The tools that work on one event, and what their writes share.

mod attachments;
pub mod create;
mod fields;
pub mod guests;
pub mod patch;
mod recurrence;
mod reschedule;
pub mod respond;
mod schedule;
pub mod series;
pub mod status;
pub mod twin;

use gatehouse_sdk::value::{items, remove_members, text, without_nulls};
use gatehouse_sdk::{Class, Error, Reply, Request, Response, Result, Value, json};
use jiff::tz::TimeZone;

use crate::ids::{self, EventId};
use crate::tools::{DeleteEventArgs, GetEventArgs, MoveEventArgs, SendUpdates};
use crate::zone::given_zone;
use crate::{description, show};

/// Of several writers at once, one gets through in each round.
const MOST_TRIES: usize = 25;

pub fn get(args: GetEventArgs) -> Result<Value> {
    let zone = given_zone(&args.time_zone)?;
    let event: Value =
        EventId::new(&args.calendar_id, &args.event_id)?.request("calendar.events.get").send_json()?;
    let source = args.raw_description.then(|| description::without_passwords(text(&event["description"])));
    let mut event = shown(event, zone.as_ref());
    if let Some(source) = source.filter(|source| !source.is_empty()) {
        event["description"] = source.into();
        remove_members(&mut event, &["descriptionFromHtml"]);
    }
    Ok(json!({"event": event}))
}

pub fn transfer(args: MoveEventArgs) -> Result<Reply> {
    let destination = ids::calendar(&args.dest_calendar_id);
    let request = EventId::new(&args.calendar_id, &args.event_id)?.request("calendar.events.move");
    let mut reply = write(request.param("destination", &destination), None, args.send_updates)?;
    reply.json["calendarId"] = destination.into();
    Ok(reply)
}

pub fn delete(args: DeleteEventArgs) -> Result<Reply> {
    let id = EventId::new(&args.calendar_id, &args.event_id)?;
    // Deleting has no answer, so what it removes is read first. Without that the result only says less.
    let event =
        id.request("calendar.events.get").send().and_then(Response::json::<Value>).unwrap_or_default();
    let explain = |error: Error| match error.status() {
        Some(410) => error
            .with_class(Class::NotFound)
            .with_category("not_found")
            .with_hint("The event is already deleted. calendar_patch_event with restore can bring it back."),
        _ => error,
    };
    id.request("calendar.events.delete")
        .param("sendUpdates", args.send_updates.name())
        .send()
        .map_err(explain)?;

    let result = without_nulls(json!({
        "deleted": true,
        "eventId": id.event,
        "calendarId": id.calendar,
        "summary": event["summary"].as_str().map(description::without_passwords),
        "scope": scope(&event),
        "guests_emailed": args.send_updates.outcome(event.is_null() || has_guests(&event)),
    }));
    let copy_only =
        "Only this calendar's copy is deleted. The meeting goes on for its organizer and the other guests.";
    Ok(Reply::new(result).warn(is_invitation(&event).then_some(copy_only)))
}

/// A patch that was worked out from an event as it stood.
pub struct Change {
    body: Value,
    warnings: Vec<String>,
}

/// Reads an event and patches it, and starts again if someone else has changed it in between.
fn change(id: &EventId, send_updates: SendUpdates, plan: impl Fn(&Value) -> Result<Change>) -> Result<Reply> {
    let mut tries = 1;
    loop {
        let current: Value = id.request("calendar.events.get").send_json()?;
        let Change { body, warnings } = plan(&current)?;
        let mut request = id.request("calendar.events.patch");
        if let Some(etag) = current["etag"].as_str() {
            request = request.if_match(etag);
        }
        match write(request, Some(&body), send_updates) {
            Err(error) if error.is_conflict() && tries < MOST_TRIES => tries += 1,
            reply => return Ok(reply?.warn(warnings)),
        }
    }
}

/// Adds a caller's event as the body, unless it holds the stand-in for a hidden password.
fn with_event(request: Request<'static>, event: &Value) -> Result<Request<'static>> {
    let hidden = format!("pwd={}", description::REDACTED);
    if event.to_string().contains(&hidden) {
        return Err(Error::usage(format!("the event holds {hidden}, which would break its Zoom link"))
            .with_hint("Results hide Zoom passwords. Leave the field out, or ask the user for the link."));
    }
    Ok(with_body(request, event))
}

/// A write of an event, with the parameters without which Google ignores some of its members.
pub fn with_body(request: Request<'static>, body: &Value) -> Request<'static> {
    request
        .params("conferenceDataVersion", body.get("conferenceData").map(|_| 1))
        .params("eventLabelVersion", body.get("eventLabelId").map(|_| 1))
        .params("supportsAttachments", body.get("attachments").map(|_| true))
        .json(body)
}

fn insert(calendar_id: &str, event: &Value, send_updates: SendUpdates) -> Result<Reply> {
    write(
        Request::google("calendar.events.insert").param("calendarId", calendar_id),
        Some(event),
        send_updates,
    )
}

/// Sends a write that answers with the event, and says whom it reached.
fn write(mut request: Request<'static>, body: Option<&Value>, send_updates: SendUpdates) -> Result<Reply> {
    if let Some(body) = body {
        request = with_event(request, body)?;
    }
    let event: Value = request.param("sendUpdates", send_updates.name()).send_json()?;
    let body = body.unwrap_or(&Value::Null);
    let told = send_updates.outcome(has_guests(&event) || body.get("attendees").is_some());
    let lacks_link = body["conferenceData"]["createRequest"].is_object()
        && items(&event["conferenceData"]["entryPoints"]).is_empty()
        && event["hangoutLink"].is_null();
    let no_link = "Google has made no conference link yet. Look again with calendar_get_event.";
    let scope = scope(&event);
    let result = without_nulls(json!({"event": shown(event, None), "scope": scope, "guests_emailed": told}));
    Ok(Reply::new(result).warn(lacks_link.then_some(no_link)))
}

fn scope(event: &Value) -> Option<&'static str> {
    let scopes = [("recurringEventId", "occurrence"), ("recurrence", "series")];
    scopes.into_iter().find_map(|(member, scope)| event.get(member).map(|_| scope))
}

/// Whether someone else organizes it.
fn is_invitation(event: &Value) -> bool {
    event["organizer"].is_object() && event["organizer"]["self"] != true
}

fn has_guests(event: &Value) -> bool {
    let mut people = items(&event["attendees"]).iter().chain(event.get("organizer"));
    event["attendeesOmitted"] == true || people.any(|person| person["self"] != true)
}

fn shown(mut event: Value, zone: Option<&TimeZone>) -> Value {
    remove_members(&mut event, &["kind", "etag"]);
    let mut event = show::event(event, zone, None);
    if gatehouse_sdk::context::lean() {
        show::lean(&mut event);
    }
    event
}

impl SendUpdates {
    fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::All => "all",
            Self::ExternalOnly => "externalOnly",
        }
    }

    /// Google may email guests although it was asked not to, so `none` is certain only without any.
    fn outcome(self, has_guests: bool) -> &'static str {
        match (self, has_guests) {
            (_, false) => "none",
            (Self::None, true) => "not_requested",
            (asked, true) => asked.name(),
        }
    }
}
