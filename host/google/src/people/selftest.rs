//! Its part of `gatehouse selftest`.

use serde_json::{Value, json};

use crate::trial::Trial;

/// It only reads, since no tool deletes a contact.
pub async fn run(mut trial: Trial<'_>) {
    let found = trial.call("contacts_search", json!({"query": "a"})).await;
    let mut people = found["contacts"].as_array().into_iter().flatten();
    let readable = people.find(|person| person["source"] != "other_contacts").unwrap_or(&Value::Null);
    trial.follow("contacts_get", "resource_name", &readable["resourceName"]).await;
}
