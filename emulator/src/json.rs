//! Reading JSON in which whatever is empty may be left out.

use serde_json::Value;

/// The text of a string, or "".
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of an array, or none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The key and value of an object that has exactly one member, as each request of a `batchUpdate` must.
pub(crate) fn only_member(object: &Value) -> Option<(&String, &Value)> {
    object.as_object().filter(|members| members.len() == 1)?.iter().next()
}
