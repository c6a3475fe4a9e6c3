//! Calendar: guests, updates, automatic declines, and who can read the calendar.

use std::collections::HashSet;

use gatehouse_base::Failure;
use serde_json::Value;

use crate::effects::Sharing;
use crate::inspector::Inspector;
use crate::json::{body, items, text};
use crate::request::GoogleRequest;

impl Inspector<'_> {
    pub(super) async fn calendar(&mut self, request: &GoogleRequest) -> Result<(), Failure> {
        if let Some(action) = request.method.id.strip_prefix("calendar.events.") {
            return self.event(request, action).await;
        }
        if request.method.id == "calendar.acl.insert" {
            let rule = body(request);
            self.effects.mails = matches!(text(&rule["scope"]["type"]), "user" | "group")
                && request.param("sendNotifications") != Some("false");
            self.rule(rule);
        }
        // Its title shows also to those who see only free and busy times.
        if request.method.id == "calendar.calendars.patch" && self.is_deep() {
            self.readers(request.param("calendarId").unwrap_or_default(), true).await?;
        }
        if request.method.id == "calendar.calendars.delete" && self.is_deep() {
            self.guests_of_listed(&[("calendarId", request.param("calendarId").unwrap_or_default())]).await?;
        }
        Ok(())
    }

    fn rule(&mut self, rule: &Value) {
        let value = text(&rule["scope"]["value"]);
        self.effects.reach_grantee(text(&rule["scope"]["type"]), value, value);
    }

    async fn event(&mut self, request: &GoogleRequest, action: &str) -> Result<(), Failure> {
        let (event, calendar) = (body(request), request.param("calendarId").unwrap_or_default());
        let tells_guests = tells_guests(request);
        if tells_guests {
            self.effects.notify();
        }
        self.open_invitations(event, action == "patch");

        // Google may take an address in a quick-add phrase for a guest.
        let words = request.param("text").unwrap_or_default().split([' ', ',', ';', '<', '>', '(', ')']);
        let in_phrase = words.map(|word| word.trim_end_matches('.')).filter(|word| is_like_an_address(word));
        let listed = items(&event["attendees"]).iter().map(|guest| text(&guest["email"]));
        let guests: Vec<_> = listed.chain(in_phrase).filter(|guest| !self.is_own(guest)).collect();

        // Only the stored event shows whether a patch does these jobs.
        let [may_delete, may_respond] =
            [("recurrence", "calendar.delete_event"), ("attendees", "calendar.respond_to_event")]
                .map(|(key, job)| event.get(key).map_or(Ok(()), |_| self.call.admit_job(job)));
        let needs_stored = self.is_deep()
            || !(guests.is_empty() || tells_guests)
            || may_delete.is_err()
            || may_respond.is_err();
        let mut stored = Value::Null;
        if let Some(id) = request.param("eventId").filter(|_| needs_stored) {
            stored =
                self.look_up("calendar.events.get", &[("calendarId", calendar), ("eventId", id)]).await?;
            if excludes_dates(event, &stored) {
                may_delete?;
            }
            if changes_own_response(event, &stored) {
                may_respond?;
            }
        }
        self.new_guests(&guests, &stored);
        if self.is_deep() {
            self.present_guests(&stored);
            // One occurrence can have guests that its series lacks, and a change to the series reaches them too.
            if let (Some(_), Some(uid)) = (stored.get("recurrence"), stored["iCalUID"].as_str()) {
                self.guests_of_listed(&[("calendarId", calendar), ("iCalUID", uid)]).await?;
            }
        }
        if self.is_deep() && action != "delete" {
            let is_public = event["visibility"] == "public" || stored["visibility"] == "public";
            let is_shared = self.readers(request.param("destination").unwrap_or(calendar), is_public).await?;
            if is_shared && action == "move" {
                self.effects.sharing = Sharing::Yes;
            }
        } else if action == "move" {
            self.effects.sharing = Sharing::Possible;
        }
        Ok(())
    }

    /// A guest is new unless Google already lists them: a patch carries the whole list.
    fn new_guests(&mut self, guests: &[&str], stored: &Value) {
        let known: HashSet<_> =
            people(stored).map(|person| text(&person["email"]).to_ascii_lowercase()).collect();
        for guest in guests.iter().filter(|guest| !known.contains(&guest.to_ascii_lowercase())) {
            self.effects.notify();
            self.effects.reach_address(guest);
        }
    }

    /// Guests see a change, a move or a cancellation in their own calendars, whatever `sendUpdates` says.
    fn present_guests(&mut self, stored: &Value) {
        for person in people(stored).filter(|person| person["self"] != true) {
            self.effects.reach_address(text(&person["email"]));
        }
        let list_is_hidden =
            stored["guestsCanSeeOtherGuests"] == false && stored["organizer"]["self"] != true;
        if stored["attendeesOmitted"] == true || list_is_hidden {
            self.effects.cannot_bound("Google does not list all of the event's guests");
        }
    }

    /// The guests of every event that `events.list` gives for `query`.
    async fn guests_of_listed(&mut self, query: &[(&str, &str)]) -> Result<(), Failure> {
        let fields =
            "nextPageToken,items(status,organizer,attendees,attendeesOmitted,guestsCanSeeOtherGuests)";
        let (params, mut events) =
            ([query, &[("fields", fields), ("maxResults", "2500")]].concat(), Vec::new());
        if !self.list("calendar.events.list", &params, "items", &mut events).await? {
            self.effects.cannot_bound("there are too many events to list their guests");
        }
        for event in events.iter().filter(|event| event["status"] != "cancelled") {
            self.present_guests(event);
        }
        Ok(())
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
                self.effects.lasting = true;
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

    /// Reaches a calendar's readers, and says whether that may be anyone but the account. Those who see only free
    /// and busy times still see all of a public event.
    async fn readers(&mut self, calendar: &str, is_public: bool) -> Result<bool, Failure> {
        let mut kinds = Vec::new();
        for rule in self.grants("calendar.acl.list", &[("calendarId", calendar)], "items").await? {
            let sees = rule["role"] != "none" && (is_public || rule["role"] != "freeBusyReader");
            // A secondary calendar is listed as its own owner.
            let is_itself =
                rule["scope"]["value"] == calendar && calendar.ends_with("@group.calendar.google.com");
            if sees && !is_itself {
                self.rule(&rule);
                kinds.push(rule["scope"]["type"].clone());
            }
        }
        // The account can open it, so a single person with access is the account itself.
        Ok(kinds != ["user"])
    }
}

/// Whether `patch` takes occurrences out of the stored series by their dates.
fn excludes_dates(patch: &Value, stored: &Value) -> bool {
    let is_exclusion = |line: &&Value| text(line).trim_start().to_ascii_uppercase().starts_with("EXDATE");
    let kept = items(&stored["recurrence"]);
    items(&patch["recurrence"]).iter().filter(is_exclusion).any(|line| !kept.contains(line))
}

fn changes_own_response(patch: &Value, stored: &Value) -> bool {
    let Some(own) = items(&stored["attendees"]).iter().find(|guest| guest["self"] == true) else {
        return false;
    };
    items(&patch["attendees"]).iter().any(|guest| {
        text(&guest["email"]).eq_ignore_ascii_case(text(&own["email"]))
            && guest.get("responseStatus").is_some_and(|response| *response != own["responseStatus"])
    })
}

/// Whether the request asks Google to mail the event's guests.
pub fn tells_guests(request: &GoogleRequest) -> bool {
    request.param("sendUpdates").is_some_and(|whom| whom != "none")
        || request.param("sendNotifications") == Some("true")
}

fn people(event: &Value) -> impl Iterator<Item = &Value> {
    items(&event["attendees"]).iter().chain(event.get("organizer"))
}

/// `ann@example.com`, but not `lunch@noon` or `@ 5`.
fn is_like_an_address(word: &str) -> bool {
    word.split_once('@').is_some_and(|(local, domain)| !local.is_empty() && domain.contains('.'))
}
