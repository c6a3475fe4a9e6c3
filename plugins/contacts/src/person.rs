//! Google's `Person`: lists of entries, merged from the user's contact and the person's own profile.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Request, Result, Value, json};
use gatehouse_undo::compare::Member;
use serde_json::Map;

/// Every field that a client can write.
#[rustfmt::skip]
pub const FIELDS: &[Member] = &[
    ("addresses", "addresses"), ("biographies", "notes"), ("birthdays", "birthday"), ("calendarUrls", "calendars"),
    ("clientData", "client data"), ("emailAddresses", "emails"), ("events", "dates"), ("externalIds", "external ids"),
    ("genders", "gender"), ("imClients", "chat names"), ("interests", "interests"), ("locales", "languages"),
    ("locations", "locations"), ("memberships", "labels"), ("miscKeywords", "keywords"), ("names", "name"),
    ("nicknames", "nicknames"), ("occupations", "occupations"), ("organizations", "organizations"),
    ("phoneNumbers", "phones"), ("relations", "relations"), ("sipAddresses", "SIP addresses"), ("urls", "links"),
    ("userDefined", "custom fields"),
];

/// What Google derives from an entry's other members.
const DERIVED: [&str; 4] = ["metadata", "formattedType", "canonicalForm", "displayNameLastFirst"];

pub fn get(id: &str) -> Request<'static> {
    let fields: Vec<_> = FIELDS.iter().map(|(field, _)| *field).chain(["metadata", "photos"]).collect();
    Request::google("people.people.get").param("resourceName", id).param("personFields", fields.join(","))
}

/// Without the profile, whose entries would otherwise be written back into the contact. `None` if nothing is saved.
pub fn read_saved(id: &str) -> Result<Option<Value>> {
    match get(id).param("sources", "READ_SOURCE_TYPE_CONTACT").send_json() {
        Err(error) if error.status() == Some(404) => Ok(None),
        answer => Ok(Some(answer?).filter(|person| etag(person).is_some())),
    }
}

/// The etag that Google compares in an update. Only a saved contact has one.
pub fn etag(person: &Value) -> Option<&str> {
    items(&person["metadata"]["sources"]).iter().find(|source| source["type"] == "CONTACT")?["etag"].as_str()
}

/// Replaces each field in `changes` whole, provided that the contact is still as it was `read`.
pub fn replace(id: &str, read: &Value, mut changes: Map<String, Value>) -> Request<'static> {
    let mask = changes.keys().map(String::as_str).collect::<Vec<_>>().join(",");
    changes.insert("etag".into(), read["etag"].clone());
    changes.insert("metadata".into(), json!({"sources": read["metadata"]["sources"]}));
    let request = Request::google("people.people.updateContact").param("resourceName", id);
    request.param("updatePersonFields", mask).json(&changes.into())
}

/// Whether Google refused [`replace`] because the contact has changed.
pub fn is_conflict(error: &Error) -> bool {
    error.status() == Some(400) && error.to_string().contains("etag is different")
}

/// What the user has saved of `person`, as it would be written.
pub fn saved(person: &Value) -> Value {
    let is_saved = |entry: &&Value| matches!(text(&entry["metadata"]["source"]["type"]), "" | "CONTACT");
    let field = |&(field, _): &Member| {
        let plain = |entry: &Value| {
            let mut members = entry.as_object().cloned().unwrap_or_default();
            members.retain(|key, _| {
                !(DERIVED.contains(&key.as_str()) || (field == "names" && key == "displayName"))
            });
            if entry["metadata"]["sourcePrimary"] == true {
                members.insert("metadata".into(), json!({"sourcePrimary": true}));
            }
            Value::from(members)
        };
        let entries: Vec<_> = items(&person[field]).iter().filter(is_saved).map(plain).collect();
        (!entries.is_empty()).then(|| (field, Value::from(entries)))
    };
    FIELDS.iter().filter_map(field).collect()
}

/// The entry that counts is flagged, and need not come first.
fn primary_first<'a>(person: &'a Value, field: &str) -> Vec<&'a Value> {
    let mut entries: Vec<_> = items(&person[field]).iter().collect();
    entries.sort_by_key(|entry| entry["metadata"]["primary"] != true);
    entries
}

/// `email` is given only where there is no choice to make.
pub fn show(person: &Value) -> Value {
    let first = |field| primary_first(person, field).first().copied().unwrap_or(&Value::Null);
    let all = |field, key: &str| -> Vec<_> {
        primary_first(person, field).iter().map(|entry| entry[key].clone()).collect()
    };
    let labelled = |field, key: &str| {
        let mut listed: Vec<Value> = Vec::new();
        for entry in primary_first(person, field) {
            if listed.iter().all(|known| !text(&known[key]).eq_ignore_ascii_case(text(&entry["value"]))) {
                listed.push(without_blanks(json!({key: entry["value"], "type": entry["type"]})));
            }
        }
        listed
    };
    let emails = labelled("emailAddresses", "email");
    without_blanks(json!({
        "resourceName": person["resourceName"],
        "etag": etag(person),
        "name": first("names")["displayName"],
        "nicknames": all("nicknames", "value"),
        "email": emails.first().filter(|_| emails.len() == 1).map(|only| &only["email"]),
        "emails": emails,
        "phones": labelled("phoneNumbers", "phone"),
        "organization": first("organizations")["name"],
        "jobTitle": first("organizations")["title"],
        "addresses": all("addresses", "formattedValue"),
        "birthday": birthday(&first("birthdays")["date"]),
        "urls": all("urls", "value"),
        "notes": first("biographies")["value"],
    }))
}

/// `--MM-DD` if the year is not known.
fn birthday(date: &Value) -> Option<String> {
    let year =
        date["year"].as_u64().filter(|year| *year > 0).map_or("-".to_owned(), |year| format!("{year:04}"));
    Some(format!("{year}-{:02}-{:02}", date["month"].as_u64()?, date["day"].as_u64()?))
}

fn without_blanks(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_entry_is_shown_once_and_never_saved() {
        let entry = |value: &str, source: &str, primary: bool| json!({"value": value, "metadata": {"primary": primary, "source": {"type": source}}});
        let emails = [
            entry("a@x.test", "CONTACT", false),
            entry("b@x.test", "PROFILE", true),
            entry("A@x.test", "PROFILE", false),
        ];
        let person = json!({"emailAddresses": emails});
        assert_eq!(show(&person), json!({"emails": [{"email": "b@x.test"}, {"email": "a@x.test"}]}));
        assert_eq!(saved(&person), json!({"emailAddresses": [{"value": "a@x.test"}]}));
    }
}
