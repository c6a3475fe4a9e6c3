//! Changing JSON objects: a PATCH as Google applies it, and picking and removing members.

use serde_json::{Value, json};

/// Objects merge, `null` removes a member, and anything else, an array included, replaces it.
pub(crate) fn merge(target: &mut Value, changes: &Value) {
    let Some(changes) = changes.as_object() else { return *target = changes.clone() };
    if !target.is_object() {
        *target = json!({});
    }
    for (name, change) in changes {
        if change.is_null() {
            remove(target, &[name]);
        } else {
            merge(&mut target[name], change);
        }
    }
}

/// Merges only the members that a client may write.
pub(crate) fn merge_only(target: &mut Value, changes: &Value, writable: &[&str]) {
    merge(target, &pick(changes, writable));
}

/// A copy with only these members.
pub(crate) fn pick(resource: &Value, names: &[&str]) -> Value {
    names.iter().filter_map(|name| Some((*name, resource.get(name)?.clone()))).collect()
}

pub(crate) fn remove(resource: &mut Value, names: &[&str]) {
    if let Some(members) = resource.as_object_mut() {
        members.retain(|name, _| !names.contains(&name.as_str()));
    }
}

/// Leaves out the members that hold nothing, as Google's answers do.
pub(crate) fn drop_empty(resource: &mut Value) {
    if let Some(members) = resource.as_object_mut() {
        members.retain(|_, value| !value.is_null() && *value != "" && *value != json!([]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_merge_null_removes_and_arrays_are_replaced() {
        let mut event = json!({"start": {"date": "d", "timeZone": "z"}, "attendees": [1, 2], "summary": "s"});
        merge(&mut event, &json!({"start": {"date": null, "dateTime": "t"}, "attendees": [3]}));
        assert_eq!(
            event,
            json!({"start": {"timeZone": "z", "dateTime": "t"}, "attendees": [3], "summary": "s"})
        );
    }
}
