//! Calendar's common errors, and telling people apart.

use serde_json::Value;

use crate::error::Error;
use crate::json::string;

pub(super) fn not_found() -> Error {
    Error::not_found("Not Found")
}

pub(super) fn missing(what: &str) -> Error {
    Error::new(400, "required", format!("Missing {what}."))
}

/// Whether a guest, organizer or creator has this address.
pub(super) fn is_person(person: &Value, email: &str) -> bool {
    string(&person["email"]).eq_ignore_ascii_case(email)
}
