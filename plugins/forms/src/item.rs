//! Reading one of a form's items.

use gatehouse_sdk::Value;
use gatehouse_sdk::value::{items, text};

pub fn id(item: &Value) -> &str {
    text(&item["itemId"])
}

pub fn find<'a>(form: &'a Value, wanted: &str) -> Option<&'a Value> {
    items(&form["items"]).iter().find(|item| id(item) == wanted)
}

/// Its one question, or a grid's rows. Answers are kept under the ids of these, not of the item.
pub fn questions(item: &Value) -> &[Value] {
    match &item["questionItem"]["question"] {
        Value::Null => items(&item["questionGroupItem"]["questions"]),
        question => std::slice::from_ref(question),
    }
}

/// Its choices, or a grid's columns.
pub fn choices(item: &Value) -> &Value {
    match &item["questionItem"]["question"]["choiceQuestion"] {
        Value::Null => &item["questionGroupItem"]["grid"]["columns"],
        choices => choices,
    }
}

/// Its type as the tools name it.
pub fn kind(item: &Value) -> &'static str {
    let question = &item["questionItem"]["question"];
    let plain = [
        (&question["textQuestion"], "text"),
        (&question["scaleQuestion"], "scale"),
        (&question["ratingQuestion"], "rating"),
        (&question["dateQuestion"], "date"),
        (&question["timeQuestion"], "time"),
        (&question["fileUploadQuestion"], "upload"),
        (&item["pageBreakItem"], "section"),
        (&item["textItem"], "note"),
        (&item["imageItem"], "image"),
        (&item["videoItem"], "video"),
    ];
    match (question.is_null(), text(&choices(item)["type"])) {
        (true, "RADIO") => "grid",
        (true, "CHECKBOX") => "checkbox_grid",
        (_, "RADIO") => "choice",
        (_, "CHECKBOX") => "checkboxes",
        (_, "DROP_DOWN") => "dropdown",
        _ if question["textQuestion"]["paragraph"] == true => "paragraph",
        _ => plain.iter().find(|(part, _)| part.is_object()).map_or("unknown", |(_, kind)| kind),
    }
}

/// `value` without the members named `unwanted`, at any depth.
pub fn without(value: &Value, unwanted: &str) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| without(item, unwanted)).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter(|(key, _)| *key != unwanted);
            kept.map(|(key, member)| (key, without(member, unwanted))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// Google gives no address from which an image could be put in again.
pub fn has_image(value: &Value) -> bool {
    without(value, "image") != *value
}

/// The ids of the items that both forms have, in the order of the first.
pub fn shared_order<'a>(form: &'a Value, other: &Value) -> Vec<&'a str> {
    items(&form["items"]).iter().map(id).filter(|id| find(other, id).is_some()).collect()
}
