//! Creating, changing, moving and deleting events.

use serde_json::{Value, json};

use super::request::is_person;
use super::role::Role;
use super::rules;
use super::store::{Calendar, Calendars, Topic};
use super::when::Period;
use crate::call::Call;
use crate::error::Error;
use crate::json::{items, string};
use crate::patch::{merge, pick, remove};
use crate::stamps::{new_hex_id, now, rfc3339};

/// Members that Google sets, whatever a client sends.
const READ_ONLY: [&str; 12] = [
    "attendeesOmitted",
    "created",
    "creator",
    "etag",
    "hangoutLink",
    "htmlLink",
    "kind",
    "locked",
    "organizer",
    "originalStartTime",
    "recurringEventId",
    "updated",
];

const EDITOR: Role = Role::WriterWithoutPrivateAccess;

pub(super) fn insert(state: &mut Calendars, call: &Call, body: &Value) -> Result<Value, Error> {
    let creator = json!({"email": state.owner});
    let calendar = state.find_mut(call.required("calendarId"), EDITOR)?;
    let organizer = calendar.as_organizer();
    let event = create(calendar, &supported(call, body), &organizer, &creator)?;
    let shown = calendar.show(event.clone());
    state.tell_guests(call, &Value::Null, &event);
    state.decline_conflicts(&event);
    Ok(shown)
}

/// Stores a new event and returns it as stored.
pub(super) fn create(
    calendar: &mut Calendar,
    body: &Value,
    organizer: &Value,
    creator: &Value,
) -> Result<Value, Error> {
    let id = body["id"].as_str().map_or_else(|| new_hex_id(26), str::to_owned);
    if !(5..=1024).contains(&id.len()) || !id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'v')) {
        return Err(Error::invalid("Invalid resource id value."));
    }
    if calendar.entry_position(&id).is_some() {
        return Err(Error::new(409, "duplicate", "The requested identifier already exists."));
    }
    let mut event = json!({
        "kind": "calendar#event",
        "id": id,
        "status": "confirmed",
        "created": rfc3339(now()),
        "creator": creator,
        "organizer": organizer,
        "iCalUID": format!("{id}@google.com"),
        "sequence": 0,
        "eventType": "default",
    });
    apply(calendar, &mut event, body)?;
    Ok(event)
}

pub(super) fn patch(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let calendar = state.find_mut(call.required("calendarId"), EDITOR)?;
    let before = calendar.event(call.required("eventId"))?;
    check_etag(call, &before)?;
    let mut changes = supported(call, &call.body);
    remove(&mut changes, &["id", "iCalUID"]);
    let differs = |name: &str| changes.get(name).is_some_and(|value| *value != before[name]);
    if differs("eventType") {
        return Err(Error::invalid("The event type cannot be changed."));
    }
    let shared = ["guestsCanInviteOthers", "guestsCanModify", "guestsCanSeeOtherGuests"];
    if !calendar.organizes(&before) && shared.into_iter().any(differs) {
        let message = "Shared properties can only be changed by the organizer of the event.";
        return Err(Error::new(403, "forbiddenForNonOrganizer", message));
    }
    if changes["attendeesOmitted"] == true {
        changes["attendees"] = with_own_answer(&before, &changes, &calendar.id);
    }
    let mut event = before.clone();
    if let (Some(series), Some(visibility)) = (before["recurringEventId"].as_str(), changes.get("visibility"))
    {
        // An occurrence has the visibility of its series. It can make that stricter, and never looser.
        let visibility = json!({"visibility": visibility});
        remove(&mut changes, &["visibility"]);
        if strictness(&visibility) > strictness(&before) {
            let mut series = calendar.event(series)?;
            apply(calendar, &mut series, &visibility)?;
            event = calendar.event(call.required("eventId"))?;
        }
    }
    apply(calendar, &mut event, &changes)?;
    let shown = calendar.show(event.clone());
    if calendar.organizes(&before) {
        state.tell_guests(call, &before, &event);
    } else if before["attendees"] != event["attendees"] {
        state.tell(call, &event["organizer"], Topic::Reply, &event);
    }
    state.decline_conflicts(&event);
    Ok(shown)
}

pub(super) fn delete(state: &mut Calendars, call: &Call) -> Result<(), Error> {
    let calendar = state.find_mut(call.required("calendarId"), EDITOR)?;
    let before = calendar.event(call.required("eventId"))?;
    check_etag(call, &before)?;
    if before["status"] == "cancelled" {
        return Err(Error::new(410, "deleted", "Resource has been deleted"));
    }
    let mut event = before.clone();
    apply(calendar, &mut event, &json!({"status": "cancelled"}))?;
    if calendar.organizes(&event) {
        state.tell_guests(call, &before, &event);
    } else {
        state.tell(call, &event["organizer"], Topic::Reply, &event);
    }
    Ok(())
}

pub(super) fn move_event(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let from = state.position(call.required("calendarId"), EDITOR)?;
    let to = state.position(call.required("destination"), EDITOR)?;
    let source = &mut state.all[from];
    let before = source.event(call.required("eventId"))?;
    let Some(position) = source.entry_position(call.required("eventId")) else {
        let message = "Cannot change the organizer of an instance.";
        return Err(Error::new(400, "cannotChangeOrganizerOfInstance", message));
    };
    if before["eventType"] != "default" {
        return Err(Error::new(400, "eventTypeRestriction", "Only default events can be moved."));
    }
    if !source.organizes(&before) {
        let message = "The operation can only be performed by the organizer of the event.";
        return Err(Error::new(403, "forbiddenForNonOrganizer", message));
    }
    let mut entry = source.entries.remove(position);
    let mut trace = pick(&before, &["kind", "id", "start", "end"]);
    trace["status"] = "cancelled".into();
    touch(&mut trace);
    source.store(&trace);

    let destination = &mut state.all[to];
    entry.event["organizer"] = destination.as_organizer();
    touch(&mut entry.event);
    destination.entries.retain(|other| other.event["id"] != before["id"]);
    let event = destination.entries.push_mut(entry).event.clone();
    state.tell_guests(call, &before, &event);
    Ok(state.all[to].show(event))
}

fn check_etag(call: &Call, event: &Value) -> Result<(), Error> {
    match call.headers.get("if-match") {
        Some(etag) if etag != "*" && event["etag"] != *etag => {
            Err(Error::new(412, "conditionNotMet", "Precondition Failed").at("If-Match"))
        }
        _ => Ok(()),
    }
}

fn strictness(event: &Value) -> u8 {
    match string(&event["visibility"]) {
        "public" => 0,
        "private" | "confidential" => 2,
        _ => 1,
    }
}

/// The body without the members that the client has not said it supports.
fn supported(call: &Call, body: &Value) -> Value {
    let mut body = body.clone();
    if call.number("conferenceDataVersion") != Some(1) {
        remove(&mut body, &["conferenceData"]);
    }
    if !call.flag("supportsAttachments") {
        remove(&mut body, &["attachments"]);
    }
    let labels = call.number("eventLabelVersion") == Some(1);
    remove(&mut body, &[if labels { "colorId" } else { "eventLabelId" }]);
    body
}

fn apply(calendar: &mut Calendar, event: &mut Value, changes: &Value) -> Result<(), Error> {
    let mut changes = changes.clone();
    remove(&mut changes, &READ_ONLY);
    let request = &changes["conferenceData"]["createRequest"];
    let is_new_request = request["requestId"] != event["conferenceData"]["createRequest"]["requestId"];
    let wants_conference = request.is_object() && is_new_request;
    merge(event, &changes);
    if wants_conference {
        add_meet(event);
    } else if event["conferenceData"].is_null() {
        remove(event, &["hangoutLink"]);
    }
    rules::settle(event, &calendar.zone(), !calendar.is_secondary())?;
    touch(event);
    calendar.store(event);
    Ok(())
}

fn touch(event: &mut Value) {
    event["updated"] = rfc3339(now()).into();
    event["etag"] = format!("\"{}\"", fastrand::u64(..1 << 52)).into();
}

fn add_meet(event: &mut Value) {
    let letters = |count| std::iter::repeat_with(fastrand::lowercase).take(count).collect::<String>();
    let code = [3, 4, 3].map(letters).join("-");
    let link = format!("https://meet.google.com/{code}");
    let conference = json!({
        "createRequest": {"status": {"statusCode": "success"}},
        "entryPoints": [{"entryPointType": "video", "uri": link, "label": format!("meet.google.com/{code}")}],
        "conferenceSolution": {"key": {"type": "hangoutsMeet"}, "name": "Google Meet"},
        "conferenceId": code,
    });
    merge(event, &json!({"hangoutLink": link, "conferenceData": conference}));
}

/// With `attendeesOmitted`, the only thing taken from `attendees` is the calendar's own answer.
fn with_own_answer(event: &Value, changes: &Value, own: &str) -> Value {
    let answer = items(&changes["attendees"]).iter().find(|guest| is_person(guest, own));
    let mut guests = items(&event["attendees"]).to_vec();
    if let (Some(guest), Some(answer)) = (guests.iter_mut().find(|guest| is_person(guest, own)), answer) {
        merge(guest, &pick(answer, &["responseStatus", "comment"]));
    }
    guests.into()
}

impl Calendar {
    fn organizes(&self, event: &Value) -> bool {
        is_person(&event["organizer"], &self.id)
    }

    fn as_organizer(&self) -> Value {
        let mut organizer = json!({"email": self.id});
        if self.is_secondary() {
            organizer["displayName"] = self.details["summary"].clone();
        }
        organizer
    }
}

impl Calendars {
    /// Declines the invitations that clash with time away. Their organizers hear of it whatever
    /// `sendUpdates` says.
    fn decline_conflicts(&mut self, away: &Value) {
        let properties = &away[format!("{}Properties", string(&away["eventType"]))];
        if properties["autoDeclineMode"] != "declineAllConflictingInvitations"
            || away["status"] == "cancelled"
        {
            return;
        }
        let primary = &mut self.all[0];
        let Some(position) = primary.entry_position(string(&away["id"])) else { return };
        let zone = primary.zone();
        let ahead = Period { start: Period::of(away, &zone).start, end: jiff::Timestamp::MAX };
        let mut declined = Vec::new();
        for absence in primary.entries[position].within(ahead, &zone) {
            for mut event in primary.live(Period::of(&absence, &zone)) {
                let is_open =
                    |guest: &Value| is_person(guest, &primary.id) && guest["responseStatus"] != "declined";
                let guest = items(&event["attendees"]).iter().position(is_open);
                let Some(guest) = guest.filter(|_| !primary.organizes(&event)) else { continue };
                let answer = json!({"responseStatus": "declined", "comment": properties["declineMessage"]});
                merge(&mut event["attendees"][guest], &answer);
                touch(&mut event);
                primary.store(&event);
                declined.push(event);
            }
        }
        for event in declined {
            self.record(string(&event["organizer"]["email"]), Topic::Reply, &event);
        }
    }

    /// Stores an event that someone else made, such as an invitation, whatever the account's role is.
    /// Unlike `events.insert`, it keeps the event's `organizer`. Returns the event's id.
    pub fn receive(&mut self, calendar_id: &str, event: &Value) -> Result<String, Error> {
        let calendar = self.find_mut(calendar_id, Role::None)?;
        let organizer = event.get("organizer").cloned().unwrap_or_else(|| json!({"email": calendar.id}));
        let event = create(calendar, event, &organizer, &organizer)?;
        Ok(string(&event["id"]).to_owned())
    }
}
