//! Guest lists. A write replaces the whole list, so every change starts from the list as it stands.

use std::collections::{HashMap, HashSet};

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Result, Value, json};

use crate::tools::{Answer, Attendee, SendUpdates};

/// The members of a guest that can be sent back. The host refuses any that Google has added since.
const MEMBERS: [&str; 10] = [
    "additionalGuests",
    "comment",
    "displayName",
    "email",
    "id",
    "optional",
    "organizer",
    "resource",
    "responseStatus",
    "self",
];

/// The guests that Google shows, as they can be written back.
pub fn listed(event: &Value) -> Vec<Value> {
    let known = |guest: &Value| {
        let members = guest.as_object().into_iter().flatten();
        members
            .filter(|(name, _)| MEMBERS.contains(&name.as_str()))
            .map(|(name, value)| (name, value.clone()))
            .collect()
    };
    items(&event["attendees"]).iter().map(known).collect()
}

/// The guests of an event, provided that Google showed them all.
pub fn whole_list(event: &Value) -> Result<Vec<Value>> {
    if event["attendeesOmitted"] == true {
        return Err(Error::failed(
            "Google shows only part of this guest list, so a change would drop the rest",
        )
        .with_hint("Change the guests in Google Calendar."));
    }
    Ok(listed(event))
}

pub fn address(guest: &Value) -> String {
    text(&guest["email"]).to_lowercase()
}

/// Someone who is a guest already keeps what `attendees` does not change, such as their answer.
pub fn added(mut guests: Vec<Value>, attendees: &[Attendee]) -> Result<Vec<Value>> {
    let mut positions: HashMap<_, _> = guests.iter().map(address).zip(0_usize..).collect();
    for attendee in attendees {
        let email = attendee.email.trim();
        if email.matches('@').count() != 1 || email.contains([' ', ',', ';', '<']) {
            return Err(Error::usage(format!("invalid attendee {email:?}"))
                .with_hint("Pass one bare address for each attendee, or {email, name}."));
        }
        let position = *positions.entry(email.to_lowercase()).or_insert_with(|| {
            guests.push(json!({"email": email}));
            guests.len() - 1
        });
        let details = [
            ("displayName", given(&attendee.name).map(Value::from)),
            ("optional", attendee.optional.map(Value::from)),
            ("responseStatus", attendee.response.map(|answer| answer.name().into())),
        ];
        for (member, value) in details.into_iter().filter_map(|(member, value)| Some((member, value?))) {
            guests[position][member] = value;
        }
    }
    Ok(guests)
}

pub fn only(mut guests: Vec<Value>, attendees: &[Attendee]) -> Vec<Value> {
    let staying: HashSet<_> = attendees.iter().map(|attendee| attendee.email.trim().to_lowercase()).collect();
    guests.retain(|guest| staying.contains(&address(guest)));
    guests
}

pub fn removed(mut guests: Vec<Value>, emails: &[&str]) -> Result<Vec<Value>> {
    let leaving: Vec<_> = emails.iter().map(|email| email.to_lowercase()).collect();
    let mut staying: HashSet<_> = guests.iter().map(address).collect();
    if let Some(stranger) = leaving.iter().find(|email| !staying.contains(*email)) {
        return Err(not_a_guest(stranger));
    }
    for email in &leaving {
        staying.remove(email);
    }
    guests.retain(|guest| staying.contains(&address(guest)));
    Ok(guests)
}

/// What Google may do with a new guest list that its answer does not show.
pub fn warnings(before: &[Value], after: &[Value], send_updates: SendUpdates) -> Vec<String> {
    let answers: HashMap<_, _> =
        before.iter().map(|guest| (address(guest), &guest["responseStatus"])).collect();
    let is_new = |guest: &Value| !answers.contains_key(&address(guest));
    let is_answered_for = |guest: &Value| {
        let answer = &guest["responseStatus"];
        guest["self"] != true && !answer.is_null() && answers.get(&address(guest)) != Some(&answer)
    };
    let mut warnings = Vec::new();
    if send_updates == SendUpdates::None && after.iter().any(is_new) {
        warnings.push(
            "No invitation was requested, so the event may never reach some guests, while others see it at once. \
             send_updates all sends one."
                .to_owned(),
        );
    }
    if after.iter().any(is_answered_for) {
        warnings.push(
            "Google may reset a response that was set for someone else, and that guest may then not see the event \
             until they answer its invitation."
                .to_owned(),
        );
    }
    warnings
}

pub fn not_a_guest(who: &str) -> Error {
    Error::failed(format!("{who} is not a guest of this event"))
        .with_hint("Nothing was changed. calendar_get_event lists the guests.")
}

impl Answer {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Declined => "declined",
            Self::Tentative => "tentative",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_a_guest_again_keeps_the_answer() {
        let ann =
            Attendee { email: " Ann@example.com".into(), name: None, optional: Some(true), response: None };
        let guests = added(vec![json!({"email": "ann@example.com", "responseStatus": "accepted"})], &[ann]);
        let expected = json!({"email": "ann@example.com", "responseStatus": "accepted", "optional": true});
        assert_eq!(guests.unwrap(), [expected]);
    }

    #[test]
    fn a_partial_list_is_never_written_back() {
        assert!(whole_list(&json!({"attendees": [{}], "attendeesOmitted": true})).is_err());
        assert_eq!(whole_list(&json!({"attendees": [{}]})).unwrap().len(), 1);
    }
}
