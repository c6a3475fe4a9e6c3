//! Reading and tidying Google's JSON, in which whatever is empty is left out.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};

/// The JSON in the body of an answer.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| {
        Error::upstream("the answer is not the JSON that was expected").quoting(error.to_string())
    })
}

/// The text of a string, or "".
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of an array, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Moves the items out of the array under `key`, if there is one.
pub fn take_items(object: &mut Value, key: &str) -> Vec<Value> {
    object.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
}

/// `object` without its null members. In a request, Google takes a null to mean "clear this".
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, member| !member.is_null());
    }
    object
}

/// Removes the members under `keys`, and says whether there were any.
pub fn remove_members(object: &mut Value, keys: &[&str]) -> bool {
    let Some(members) = object.as_object_mut() else { return false };
    let before = members.len();
    members.retain(|key, _| !keys.contains(&key.as_str()));
    members.len() < before
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_missing_or_of_another_type_reads_as_empty() {
        for mut value in [Value::Null, json!(7), json!({"list": "a"})] {
            assert!(text(&value).is_empty() && items(&value).is_empty());
            assert!(take_items(&mut value, "list").is_empty() && !remove_members(&mut value, &["other"]));
        }
    }

    #[test]
    fn only_an_objects_own_nulls_are_dropped() {
        let object = json!({"a": null, "b": "", "c": {"d": null}});
        assert_eq!(without_nulls(object), json!({"b": "", "c": {"d": null}}));
    }
}
