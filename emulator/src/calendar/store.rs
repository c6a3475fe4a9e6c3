//! An account's calendars, with their events and the mail about them.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use super::request::not_found;
use super::role::Role;
use super::when::{self, When};
use crate::error::Error;
use crate::json::string;

/// One account's calendars.
pub struct Calendars {
    /// The account's address, which is also the id of its primary calendar.
    pub owner: String,
    /// The mail that Google would have sent, oldest first.
    pub emails: Vec<Email>,
    pub(super) all: Vec<Calendar>,
}

pub(super) struct Calendar {
    pub(super) id: String,
    /// The members of the `Calendar` resource that can be edited.
    pub(super) details: Value,
    pub(super) role: Role,
    /// The account's own settings for it, if it is or was on the account's list.
    pub(super) listing: Option<Value>,
    pub(super) rules: Vec<Value>,
    pub(super) entries: Vec<Entry>,
}

/// A single event or a series.
#[derive(Clone)]
pub(super) struct Entry {
    pub event: Value,
    /// By original start. A null member is one that the occurrence has lost.
    pub exceptions: BTreeMap<When, Map<String, Value>>,
}

/// One message that Google would have sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Email {
    /// The recipient's address.
    pub to: String,
    /// Why it was sent.
    pub topic: Topic,
    /// The title of the event or calendar.
    pub summary: String,
}

/// Why Google writes to someone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// They are a new guest.
    Invitation,
    /// Their event has changed.
    Update,
    /// Their event is cancelled, or they are no longer a guest.
    Cancellation,
    /// A guest has answered their invitation.
    Reply,
    /// They have been given access to a calendar.
    Sharing,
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

    pub(super) fn add_own(&mut self, id: &str, details: Value) -> &mut Calendar {
        self.all.push_mut(Calendar {
            id: id.to_owned(),
            details,
            role: Role::Owner,
            listing: Some(new_listing()),
            rules: vec![rule("user", &self.owner, "owner")],
            entries: Vec::new(),
        })
    }

    pub(super) fn position(&self, id: &str, needed: Role) -> Result<usize, Error> {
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

    pub(super) fn find(&self, id: &str, needed: Role) -> Result<&Calendar, Error> {
        Ok(&self.all[self.position(id, needed)?])
    }

    pub(super) fn find_mut(&mut self, id: &str, needed: Role) -> Result<&mut Calendar, Error> {
        let position = self.position(id, needed)?;
        Ok(&mut self.all[position])
    }
}

impl Calendar {
    pub(super) fn zone(&self) -> TimeZone {
        when::zone(string(&self.details["timeZone"])).expect("a calendar's zone is checked when it is set")
    }
}

pub(super) fn rule(kind: &str, value: &str, role: &str) -> Value {
    let (id, scope) = match kind {
        "default" => (kind.to_owned(), json!({"type": kind})),
        _ => (format!("{kind}:{value}"), json!({"type": kind, "value": value})),
    };
    json!({"kind": "calendar#aclRule", "id": id, "scope": scope, "role": role})
}

pub(super) fn new_listing() -> Value {
    json!({"colorId": "14", "selected": true, "defaultReminders": []})
}
