//! The mail that Google would send about events and calendars.

use std::collections::HashSet;

use serde_json::Value;

use super::request::is_person;
use super::store::{Calendars, Email, Topic};
use crate::call::Call;
use crate::json::{items, string};

impl Calendars {
    /// Tells the guests of either version of an event what became of it.
    pub(super) fn tell_guests(&mut self, call: &Call, before: &Value, after: &Value) {
        let guests = |event: &Value| {
            if event["status"] == "cancelled" { Vec::new() } else { items(&event["attendees"]).to_vec() }
        };
        let (old, new) = (guests(before), guests(after));
        let address = |guest: &Value| string(&guest["email"]).to_ascii_lowercase();
        let [invited, staying] = [&old, &new].map(|list| list.iter().map(address).collect::<HashSet<_>>());
        for guest in &new {
            let topic = if invited.contains(&address(guest)) { Topic::Update } else { Topic::Invitation };
            self.tell(call, guest, topic, after);
        }
        for guest in old.iter().filter(|guest| !staying.contains(&address(guest))) {
            self.tell(call, guest, Topic::Cancellation, after);
        }
    }

    /// Tells one person, if `sendUpdates` covers them. `externalOnly` means people who do not use Google
    /// Calendar, which here is anyone outside the account's domain.
    pub(super) fn tell(&mut self, call: &Call, person: &Value, topic: Topic, event: &Value) {
        let email = string(&person["email"]);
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
        self.emails.push(Email { to: to.to_owned(), topic, summary: string(&about["summary"]).to_owned() });
    }
}
