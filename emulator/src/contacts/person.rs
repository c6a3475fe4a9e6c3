//! One person's fields, with what Google adds to them.

use serde_json::{Value, json};

use crate::json::{items, string};
use crate::patch::{drop_empty, pick, remove};
use crate::stamps::{new_hex_id, new_id, now, rfc3339};

pub(super) fn new_person(prefix: &str, source: &str) -> Value {
    let name = format!("{prefix}{}", fastrand::u64(1 << 60..));
    let sources = json!([{"type": source, "id": new_hex_id(16)}]);
    let mut person = json!({"resourceName": name, "metadata": {"sources": sources, "objectType": "PERSON"}});
    touch(&mut person);
    person
}

pub(super) fn touch(person: &mut Value) {
    person["etag"] = format!("%{}", new_id(28)).into();
    let source = &mut person["metadata"]["sources"][0];
    source["etag"] = format!("#{}=", new_id(11)).into();
    source["updateTime"] = rfc3339(now()).into();
}

/// Replaces a whole field. Its primary entry is flagged, and need not be the first.
pub(super) fn set_field(person: &mut Value, field: &str, given: &Value) {
    let source = pick(&person["metadata"]["sources"][0], &["type", "id"]);
    let primary = items(given).iter().position(|entry| entry["metadata"]["sourcePrimary"] == true);
    let mut stored = items(given).to_vec();
    for (index, entry) in stored.iter_mut().enumerate() {
        entry["metadata"] = json!({"source": source});
        if index == primary.unwrap_or(0) {
            entry["metadata"]["primary"] = true.into();
        }
        if Some(index) == primary {
            entry["metadata"]["sourcePrimary"] = true.into();
        }
        entry["formattedType"] = entry["type"].clone();
        if field == "names" {
            complete_name(entry);
        }
        drop_empty(entry);
    }
    person[field] = stored.into();
    if items(given).is_empty() {
        remove(person, &[field]);
    }
}

/// A name has a free form and its parts. Either is made from the other.
fn complete_name(name: &mut Value) {
    let parts = ["givenName", "middleName", "familyName"].map(|part| string(&name[part]));
    let joined = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    let whole = name["unstructuredName"].as_str().unwrap_or(&joined).to_owned();
    if joined.is_empty() {
        let (given, family) = whole.rsplit_once(' ').unwrap_or((&whole, ""));
        (name["givenName"], name["familyName"]) = (given.into(), family.into());
    }
    (name["displayName"], name["unstructuredName"]) = (whole.clone().into(), whole.into());
}

/// Whether `query` starts a phrase in one of the fields that are searched.
pub(super) fn matches(person: &Value, query: &str) -> bool {
    let query = query.to_lowercase();
    let searched = [
        ("names", "displayName"),
        ("nicknames", "value"),
        ("emailAddresses", "value"),
        ("phoneNumbers", "value"),
        ("organizations", "name"),
    ];
    let starts_phrase = |text: String| format!(" {text}").contains(&format!(" {query}"));
    let has = |(field, key): (&str, &str)| {
        items(&person[field]).iter().any(|entry| starts_phrase(string(&entry[key]).to_lowercase()))
    };
    !query.is_empty() && searched.into_iter().any(has)
}
