//! The requests that turn one state of a form into another.
//!
//! Each names only what differs, since Google drops the formatting of whatever is written again.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Value, json};

use crate::item;

/// The keys that lead to a member.
pub type Path = Vec<String>;

pub fn at<'a>(value: &'a Value, path: &[String]) -> &'a Value {
    path.iter().fold(value, |value, key| &value[key])
}

pub fn set(value: &mut Value, path: &[String], member: Value) {
    let Some((last, above)) = path.split_last() else { return *value = member };
    let holder = above.iter().fold(value, |value, key| &mut value[key]);
    match (member, holder.as_object_mut()) {
        (Value::Null, Some(members)) => drop(members.shift_remove(last)),
        (Value::Null, None) => {}
        (member, _) => holder[last] = member,
    }
}

/// Google leaves out what is false, zero or empty. An empty object counts, since it can be a question's type.
fn is_default(value: &Value) -> bool {
    value.is_null()
        || value == false
        || value == 0
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
}

/// The members that differ. A list is one member, and an image's address, which changes with each read, is none.
pub fn paths(one: &Value, other: &Value) -> Vec<Path> {
    match (one, other) {
        (Value::Object(first), Value::Object(second)) => {
            let keys = first.keys().chain(second.keys().filter(|key| !first.contains_key(*key)));
            let below = |key: &String| {
                let found = paths(&one[key], &other[key]).into_iter();
                found.map(|path| [vec![key.clone()], path].concat()).collect::<Vec<_>>()
            };
            keys.filter(|key| !matches!(key.as_str(), "contentUri" | "documentTitle"))
                .flat_map(below)
                .collect()
        }
        (Value::Array(one), Value::Array(other))
            if one.len() == other.len() && one.iter().zip(other).all(|(one, other)| same(one, other)) =>
        {
            Vec::new()
        }
        _ if one == other || (is_default(one) && is_default(other)) => Vec::new(),
        _ => vec![Vec::new()],
    }
}

pub fn same(one: &Value, other: &Value) -> bool {
    paths(one, other).is_empty()
}

/// The members of `wanted` that differ, under `key`, with their mask.
fn update(key: &str, now: &Value, wanted: &Value) -> Option<Value> {
    let empty = json!({});
    let [now, wanted] = [now, wanted].map(|value| if value.is_null() { &empty } else { value });
    let mask: Vec<_> = paths(now, wanted).iter().map(|path| path.join(".")).collect();
    (!mask.is_empty()).then(|| json!({key: item::without(wanted, "image"), "updateMask": mask.join(",")}))
}

/// An item of `wanted` is new unless `now` has its id.
pub fn requests(now: &Value, wanted: &Value) -> Vec<Value> {
    let mut requests = Vec::new();
    // Settings go first, since only a quiz takes right answers.
    for (kind, key) in [("updateFormInfo", "info"), ("updateSettings", "settings")] {
        requests.extend(update(key, &now[key], &wanted[key]).map(|edit| json!({kind: edit})));
    }
    let mut order: Vec<_> = items(&now["items"]).iter().map(item::id).collect();
    for index in (0..order.len()).rev() {
        if item::find(wanted, order[index]).is_none() {
            order.remove(index);
            requests.push(json!({"deleteItem": {"location": {"index": index}}}));
        }
    }
    // Changes go last, since an option can lead to a section that is new.
    let mut changes = Vec::new();
    for (index, new) in items(&wanted["items"]).iter().enumerate() {
        let (id, place) = (item::id(new), json!({"index": index}));
        match order[index..].iter().position(|other| *other == id) {
            None => {
                order.insert(index, id);
                requests.push(json!({"createItem": {"item": new, "location": place}}));
            }
            Some(0) => {}
            Some(ahead) => {
                order[index..=index + ahead].rotate_right(1);
                let from = json!({"index": index + ahead});
                requests.push(json!({"moveItem": {"originalLocation": from, "newLocation": place}}));
            }
        }
        if let Some(mut edit) = item::find(now, id).and_then(|old| update("item", old, new)) {
            edit["location"] = place;
            changes.push(json!({"updateItem": edit}));
        }
    }
    [requests, changes].concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn some_ids() -> impl Strategy<Value = Vec<&'static str>> {
        subsequence(vec!["a", "b", "c", "d", "e", "f"], 0..=6).prop_shuffle()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_requests_lead_from_any_order_to_any_other(now in some_ids(), wanted in some_ids()) {
            let form = |ids: &[&str]| json!({"items": ids.iter().map(|id| json!({"itemId": id})).collect::<Value>()});
            let (requests, mut order) = (requests(&form(&now), &form(&wanted)), now.clone());
            for (kind, edit) in requests.iter().flat_map(|request| request.as_object().unwrap()) {
                let index = |key: &str| edit[key]["index"].as_u64().unwrap() as usize;
                match kind.as_str() {
                    "createItem" => order.insert(index("location"), item::id(&edit["item"])),
                    "deleteItem" => prop_assert!(!wanted.contains(&order.remove(index("location")))),
                    _ => {
                        let moved = order.remove(index("originalLocation"));
                        order.insert(index("newLocation"), moved);
                    }
                }
            }
            prop_assert_eq!(order, wanted);
        }
    }

    #[test]
    fn a_mask_names_only_what_differs() {
        let old = json!({"title": "a", "image": {"contentUri": "1"}, "question": {"textQuestion": {}}});
        let new = json!({"title": "a", "image": {"contentUri": "2"}, "question": {"required": false, "dateQuestion": {}}});
        assert_eq!(
            update("item", &old, &new).unwrap()["updateMask"],
            "question.textQuestion,question.dateQuestion"
        );
    }
}
