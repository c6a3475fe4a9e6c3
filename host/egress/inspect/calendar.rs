//! Calendar: guests, updates, automatic declines, and who can read the calendar.

use std::collections::HashSet;

use serde_json::Value;

use super::{Inspector, body, items, text};
use crate::egress::GoogleRequest;
use crate::failure::Failure;

impl Inspector<'_> {
    pub(super) async fn calendar(&mut self, request: &GoogleRequest) -> Result<(), Failure> {
        if let Some(action) = request.method.id.strip_prefix("calendar.events.") {
            return self.event(request, action).await;
        }
        if request.method.id == "calendar.acl.insert" {
            let rule = body(request);
            self.effects.note("Role", text(&rule["role"]));
            self.effects.mails = matches!(text(&rule["scope"]["type"]), "user" | "group")
                && request.param("sendNotifications") != Some("false");
            self.rule(rule);
        }
        Ok(())
    }

    fn rule(&mut self, rule: &Value) {
        let value = text(&rule["scope"]["value"]);
        self.effects.reach_grantee(text(&rule["scope"]["type"]), value, value);
    }

    async fn event(&mut self, request: &GoogleRequest, action: &str) -> Result<(), Failure> {
        let (event, calendar) = (body(request), request.param("calendarId").unwrap_or_default());
        let tells_guests = request.param("sendUpdates").is_some_and(|whom| whom != "none")
            || request.param("sendNotifications") == Some("true");
        if tells_guests {
            self.effects.notify();
        }
        self.open_invitations(event, action == "patch");

        // Google may take an address in a quick-add phrase for a guest.
        let words = request.param("text").unwrap_or_default().split([' ', ',', ';', '<', '>', '(', ')']);
        let in_phrase = words.map(|word| word.trim_end_matches('.')).filter(|word| is_like_an_address(word));
        let listed = items(&event["attendees"]).iter().map(|guest| text(&guest["email"]));
        let guests: Vec<_> = listed.chain(in_phrase).filter(|guest| !self.is_own(guest)).collect();

        let reaches_stored = self.is_deep() && (action == "patch" || tells_guests);
        let mut stored = Value::Null;
        if let Some(id) =
            request.param("eventId").filter(|_| self.is_deep() || !(guests.is_empty() || tells_guests))
        {
            stored =
                self.look_up("calendar.events.get", &[("calendarId", calendar), ("eventId", id)]).await?;
        }
        self.guests(&guests, &stored, reaches_stored);
        self.effects.note("Event", event["summary"].as_str().unwrap_or(text(&stored["summary"])));
        self.effects.note("Phrase", request.param("text").unwrap_or_default());
        if self.is_deep() && action != "delete" {
            let is_public = event["visibility"] == "public" || stored["visibility"] == "public";
            self.readers(request.param("destination").unwrap_or(calendar), is_public).await?;
        }
        Ok(())
    }

    /// A guest is new unless Google already lists them: a patch carries the whole list.
    fn guests(&mut self, guests: &[&str], stored: &Value, reaches_stored: bool) {
        let people = || items(&stored["attendees"]).iter().chain(stored.get("organizer"));
        let address = |person: &Value| text(&person["email"]).to_ascii_lowercase();
        let known: HashSet<_> = people().map(address).collect();
        for guest in guests.iter().filter(|guest| !known.contains(&guest.to_ascii_lowercase())) {
            self.effects.notify();
            self.effects.reach_address(guest);
        }
        if reaches_stored {
            for person in people().filter(|person| person["self"] != true) {
                self.effects.reach_address(&address(person));
            }
            let list_is_hidden =
                stored["guestsCanSeeOtherGuests"] == false && stored["organizer"]["self"] != true;
            if stored["attendeesOmitted"] == true || list_is_hidden {
                self.effects.cannot_bound("Google does not list all of the event's guests");
            }
        }
    }

    /// Settings by which people that nobody has named get to read something.
    fn open_invitations(&mut self, event: &Value, is_patch: bool) {
        for status in [&event["outOfOfficeProperties"], &event["focusTimeProperties"]] {
            let has_message = !text(&status["declineMessage"]).is_empty();
            // A patch may be changing the message of an event that declines already.
            let declines = status["autoDeclineMode"]
                .as_str()
                .map_or(is_patch && has_message, |mode| mode != "declineNone");
            if declines {
                self.effects.notify();
            }
            if has_message {
                self.effects.reach_grantee("anyone", "", "");
            }
        }
        if event["anyoneCanAddSelf"] == true {
            self.effects.reach_grantee("anyone", "", "");
        }
    }

    /// Those who see only free and busy times still see all of a public event.
    async fn readers(&mut self, calendar: &str, is_public: bool) -> Result<(), Failure> {
        for rule in self.grants("calendar.acl.list", &[("calendarId", calendar)], "items").await? {
            let sees = rule["role"] != "none" && (is_public || rule["role"] != "freeBusyReader");
            // A secondary calendar is listed as its own owner.
            let is_itself =
                rule["scope"]["value"] == calendar && calendar.ends_with("@group.calendar.google.com");
            if sees && !is_itself {
                self.rule(&rule);
            }
        }
        Ok(())
    }
}

/// `ann@example.com`, but not `lunch@noon` or `@ 5`.
fn is_like_an_address(word: &str) -> bool {
    word.split_once('@').is_some_and(|(local, domain)| !local.is_empty() && domain.contains('.'))
}
