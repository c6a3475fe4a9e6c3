//! Reading and checking the values in a request.

use serde_json::{Value, json};

use crate::error::Error;

/// A count or an index in a request, if it was given.
pub(crate) fn index(value: &Value) -> Result<Option<usize>, Error> {
    let negative = |_| Error::bad_request("An index or a count must be >= 0.");
    value.as_i64().map(|given| usize::try_from(given).map_err(negative)).transpose()
}

/// The list under `key`, which starts empty.
pub(crate) fn list_mut<'a>(owner: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    if !owner[key].is_array() {
        owner[key] = json!([]);
    }
    owner[key].as_array_mut().expect("it was made a list")
}
