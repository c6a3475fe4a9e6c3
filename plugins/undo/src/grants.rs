//! Who has access, as the host and the plugins must both judge it.

use serde_json::Value;

/// From least to most.
pub const DRIVE_ROLES: &[&str] = &["reader", "commenter", "writer", "fileOrganizer", "organizer", "owner"];
/// From least to most.
pub const CALENDAR_ROLES: &[&str] =
    &["freeBusyReader", "reader", "writerWithoutPrivateAccess", "writer", "owner"];

/// Whether going from one grant to another gives more, or for longer. Null is no grant.
pub fn widens(roles: &[&str], from: &Value, to: &Value) -> bool {
    let rank = |grant: &Value| roles.iter().position(|role| grant["role"] == *role);
    let lasts_longer = match (from["expirationTime"].as_str(), to["expirationTime"].as_str()) {
        (Some(from), Some(to)) => !from.ends_with('Z') || to > from,
        (from, _) => from.is_some(),
    };
    !to.is_null() && (rank(to).is_none() || rank(to) > rank(from) || lasts_longer)
}

/// The Drive permission `id`, with the role that is set on the file itself. One that is only inherited is none.
pub fn direct_grant<'a>(permissions: impl IntoIterator<Item = &'a Value>, id: &str) -> Option<Value> {
    let mut grant = permissions.into_iter().find(|permission| permission["id"] == id)?.clone();
    let details = grant.get_mut("permissionDetails").map(Value::take).unwrap_or_default();
    if let Some(details) = details.as_array().filter(|details| !details.is_empty()) {
        let own = details.iter().find(|detail| detail["inherited"] != true)?;
        if own["role"].is_string() {
            grant["role"] = own["role"].clone();
        }
    }
    Some(grant)
}
