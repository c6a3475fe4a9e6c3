//! Checks of a request that several methods share.

use crate::call::Call;
use crate::error::Error;

/// `about` and `comments` have no default mask.
pub(super) fn require_fields(call: &Call) -> Result<(), Error> {
    let refusal = || Error::new(400, "required", "The 'fields' parameter is required for this method.");
    call.given("fields").map(drop).ok_or_else(|| refusal().at("fields"))
}

/// A time in a request's body, if it has one under `key`.
pub(super) fn body_time(call: &Call, key: &str) -> Result<Option<jiff::Timestamp>, Error> {
    let invalid = |_| Error::invalid(format!("Invalid value for {key}."));
    call.body[key].as_str().map(|text| text.parse().map_err(invalid)).transpose()
}

pub(super) fn not_writable() -> Error {
    Error::new(403, "fieldNotWritable", "The resource body includes fields which are not directly writable.")
}
