//! Calendar.
//!
//! An account holds every calendar that it can see, other people's included. A series is stored once
//! (`series`) and expanded when it is read (`recurrence`). Nothing is delivered to guests: [`Calendars::emails`]
//! records whom Google would have written to.

mod acl;
mod calendars;
mod colors;
pub mod demo;
mod edit;
mod freebusy;
mod mail;
mod quick_add;
mod read;
mod recurrence;
mod rules;
mod series;
#[cfg(test)]
mod tests;
mod when;

use jiff::tz::TimeZone;
use serde_json::{Value, json};

pub use self::acl::Role;
pub use self::mail::{Email, Topic};
use self::series::Entry;
use crate::{Account, Call, Error, Reply};

/// One account's calendars.
pub struct Calendars {
    /// The account's address, which is also the id of its primary calendar.
    pub owner: String,
    /// The mail that Google would have sent, oldest first.
    pub emails: Vec<Email>,
    all: Vec<Calendar>,
}

struct Calendar {
    id: String,
    /// The members of the `Calendar` resource that can be edited.
    details: Value,
    role: Role,
    /// The account's own settings for it, if it is or was on the account's list.
    listing: Option<Value>,
    rules: Vec<Value>,
    entries: Vec<Entry>,
}

impl Calendars {
    /// What a new account starts with: an empty primary calendar in UTC.
    pub fn new(owner: &str) -> Self {
        let mut calendars = Self { owner: owner.to_owned(), emails: Vec::new(), all: Vec::new() };
        calendars.add_own(owner, json!({"summary": owner, "timeZone": "UTC"}));
        calendars
    }

    /// Adds someone else's calendar, on which this account has `role`. It is not yet on the account's list.
    pub fn add_shared(&mut self, id: &str, summary: &str, time_zone: &str, role: Role) {
        let details = json!({"summary": summary, "timeZone": time_zone});
        let (rules, entries) = (Vec::new(), Vec::new());
        self.all.push(Calendar { id: id.to_owned(), details, role, listing: None, rules, entries });
    }

    /// Stores an event that someone else made, such as an invitation, whatever the account's role is.
    /// Unlike `events.insert`, it keeps the event's `organizer`. Returns the event's id.
    pub fn receive(&mut self, calendar_id: &str, event: &Value) -> Result<String, Error> {
        let calendar = self.find_mut(calendar_id, Role::None)?;
        let organizer = event.get("organizer").cloned().unwrap_or_else(|| json!({"email": calendar.id}));
        let event = edit::create(calendar, event, &organizer, &organizer)?;
        Ok(text(&event["id"]).to_owned())
    }

    fn add_own(&mut self, id: &str, details: Value) -> &mut Calendar {
        self.all.push_mut(Calendar {
            id: id.to_owned(),
            details,
            role: Role::Owner,
            listing: Some(calendars::new_listing()),
            rules: vec![acl::rule("user", &self.owner, "owner")],
            entries: Vec::new(),
        })
    }

    fn position(&self, id: &str, needed: Role) -> Result<usize, Error> {
        let id = if id == "primary" { &self.owner } else { id };
        let position = self.all.iter().position(|calendar| calendar.id.eq_ignore_ascii_case(id));
        let position = position.ok_or_else(not_found)?;
        match self.all[position].role {
            role if role >= needed => Ok(position),
            Role::None => Err(not_found()),
            _ => {
                let message = format!("You need to have {} access to this calendar.", needed.least_named());
                Err(Error::new(403, "requiredAccessLevel", message))
            }
        }
    }

    fn find(&self, id: &str, needed: Role) -> Result<&Calendar, Error> {
        Ok(&self.all[self.position(id, needed)?])
    }

    fn find_mut(&mut self, id: &str, needed: Role) -> Result<&mut Calendar, Error> {
        let position = self.position(id, needed)?;
        Ok(&mut self.all[position])
    }
}

impl Calendar {
    fn zone(&self) -> TimeZone {
        when::zone(text(&self.details["timeZone"])).expect("a calendar's zone is checked when it is set")
    }
}

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    let state = &mut account.calendar;
    let nothing = |()| Reply::Empty;
    let answer = match call.method {
        "calendar.acl.delete" => return acl::delete(state, call).map(nothing),
        "calendar.acl.insert" => acl::insert(state, call),
        "calendar.acl.list" => acl::list(state, call),
        "calendar.calendarList.delete" => return calendars::unsubscribe(state, call).map(nothing),
        "calendar.calendarList.get" => calendars::get_listing(state, call),
        "calendar.calendarList.insert" => calendars::subscribe(state, call),
        "calendar.calendarList.list" => calendars::list(state, call),
        "calendar.calendarList.patch" => calendars::patch_listing(state, call),
        "calendar.calendars.delete" => return calendars::delete(state, call).map(nothing),
        "calendar.calendars.get" => calendars::get(state, call),
        "calendar.calendars.insert" => calendars::insert(state, call),
        "calendar.calendars.patch" => calendars::patch(state, call),
        "calendar.colors.get" => Ok(colors::palettes()),
        "calendar.events.delete" => return edit::delete(state, call).map(nothing),
        "calendar.events.get" => read::get(state, call),
        "calendar.events.insert" => edit::insert(state, call, &call.body),
        "calendar.events.list" => read::list(state, call),
        "calendar.events.move" => edit::move_event(state, call),
        "calendar.events.patch" => edit::patch(state, call),
        "calendar.events.quickAdd" => quick_add::run(state, call),
        "calendar.freebusy.query" => freebusy::query(state, call),
        other => Err(Error::not_emulated(other)),
    };
    answer.map(Reply::Json)
}

fn not_found() -> Error {
    Error::not_found("Not Found")
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "invalid", message)
}

fn missing(what: &str) -> Error {
    Error::new(400, "required", format!("Missing {what}."))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a guest, organizer or creator has this address.
fn is_person(person: &Value, email: &str) -> bool {
    text(&person["email"]).eq_ignore_ascii_case(email)
}
