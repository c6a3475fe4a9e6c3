//! The mail that Google would send about events and calendars.

use serde_json::Value;

use super::{Calendars, is_person, items, text};
use crate::Call;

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
    /// Tells the guests of either version of an event what became of it.
    pub(super) fn tell_guests(&mut self, call: &Call, before: &Value, after: &Value) {
        let guests = |event: &Value| {
            if event["status"] == "cancelled" { Vec::new() } else { items(&event["attendees"]).to_vec() }
        };
        let (old, new) = (guests(before), guests(after));
        let among =
            |list: &[Value], guest: &Value| list.iter().any(|other| is_person(other, text(&guest["email"])));
        for guest in &new {
            self.tell(call, guest, if among(&old, guest) { Topic::Update } else { Topic::Invitation }, after);
        }
        for guest in old.iter().filter(|guest| !among(&new, guest)) {
            self.tell(call, guest, Topic::Cancellation, after);
        }
    }

    /// Tells one person, if `sendUpdates` covers them. `externalOnly` means people who do not use Google
    /// Calendar, which here is anyone outside the account's domain.
    pub(super) fn tell(&mut self, call: &Call, person: &Value, topic: Topic, event: &Value) {
        let email = text(&person["email"]);
        let is_covered = match call.given("sendUpdates") {
            Some("all") => true,
            Some("externalOnly") => email.rsplit('@').next() != self.owner.rsplit('@').next(),
            Some(_) => false,
            None => call.flag("sendNotifications"),
        };
        if is_covered && !is_person(person, &self.owner) {
            self.record(email, topic, event);
        }
    }

    pub(super) fn record(&mut self, to: &str, topic: Topic, about: &Value) {
        self.emails.push(Email { to: to.to_owned(), topic, summary: text(&about["summary"]).to_owned() });
    }
}
