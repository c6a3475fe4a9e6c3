//! Reading a request's values, and Gmail's common errors.

use serde_json::Value;

use crate::error::Error;

pub(super) fn check_id(id: &str) -> Result<(), Error> {
    u64::from_str_radix(id, 16).map(drop).map_err(|_| invalid("Invalid id value"))
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "invalidArgument", message)
}

/// The strings in a JSON list that may be absent.
pub(super) fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}
