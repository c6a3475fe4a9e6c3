//! Reading a request's JSON, where a missing member is as good as an empty one.

use serde_json::Value;

use crate::request::GoogleRequest;

pub fn body(request: &GoogleRequest) -> &Value {
    request.body.as_ref().unwrap_or(&Value::Null)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Calls `visit` with every scalar under `value` and the nearest key above it.
pub fn each_scalar<'a>(key: &'a str, value: &'a Value, visit: &mut impl FnMut(&'a str, &'a Value)) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                each_scalar(key, member, visit);
            }
        }
        Value::Array(items) => {
            for item in items {
                each_scalar(key, item, visit);
            }
        }
        scalar => visit(key, scalar),
    }
}

pub fn has_key_besides(object: &Value, known: &[&str]) -> bool {
    object.as_object().is_some_and(|members| members.keys().any(|key| !known.contains(&key.as_str())))
}

/// The kind and content of each edit in a `batchUpdate`.
pub fn edits(body: &Value) -> impl Iterator<Item = (&String, &Value)> {
    items(&body["requests"]).iter().filter_map(Value::as_object).flatten()
}

/// Adds to `found` each outermost value under one of `keys`, at any depth.
pub fn members_under<'a>(value: &'a mut Value, keys: &[&str], found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| members_under(item, keys, found)),
        Value::Object(members) => {
            for (key, member) in members {
                if keys.contains(&key.as_str()) {
                    found.push(member)
                } else {
                    members_under(member, keys, found)
                }
            }
        }
        _ => {}
    }
}
