//! Reading the values in a request, and writing ids and lengths.

use serde_json::{Value, json};

use crate::error::Error;
use crate::stamps::new_id;

/// A whole number in a request. Like any zero, it may be left out.
pub(crate) fn number(value: &Value) -> Result<usize, Error> {
    let given = value.as_i64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0);
    usize::try_from(given).map_err(|_| Error::bad_request("Index must be greater than or equal to 0."))
}

pub(crate) fn object_id(prefix: &str) -> String {
    format!("{prefix}.{}", new_id(12).to_lowercase())
}

pub(super) fn points(magnitude: usize) -> Value {
    if magnitude == 0 { json!({"unit": "PT"}) } else { json!({"magnitude": magnitude, "unit": "PT"}) }
}
