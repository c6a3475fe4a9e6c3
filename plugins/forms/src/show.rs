//! A form as the tools give it, with each question in the shape of the argument that makes one.

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Result, Value, json};

use crate::tools::GetArgs;
use crate::{api, item};

pub fn get(args: GetArgs) -> Result<Value> {
    Ok(form(&api::get(api::form_id(&args.form_id)?)?))
}

fn compact(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members
            .retain(|_, value| !(value.is_null() || *value == false || *value == "" || *value == json!([])));
    }
    object
}

pub fn title(form: &Value) -> &str {
    form["info"]["title"].as_str().unwrap_or(text(&form["info"]["documentTitle"]))
}

pub fn collects_email(form: &Value) -> bool {
    matches!(text(&form["settings"]["emailCollectionType"]), "VERIFIED" | "RESPONDER_INPUT")
}

/// All but the questions.
pub fn head(form: &Value) -> Value {
    compact(json!({
        "formId": form["formId"],
        "title": title(form),
        "description": form["info"]["description"],
        "state": api::state_name(form),
        "url": format!("https://docs.google.com/forms/d/{}/edit", text(&form["formId"])),
        "responderUri": form["responderUri"],
        "linkedSheetId": form["linkedSheetId"],
        "collect_email": collects_email(form),
        "quiz": form["settings"]["quizSettings"]["isQuiz"],
    }))
}

pub fn form(form: &Value) -> Value {
    let mut shown = head(form);
    shown["questions"] = items(&form["items"]).iter().map(question).collect();
    shown
}

pub fn question(item: &Value) -> Value {
    let (asked, options) = (&item["questionItem"]["question"], &item::choices(item)["options"]);
    let (scale, grading) = (&asked["scaleQuestion"], &asked["grading"]);
    let values =
        |list: &Value| items(list).iter().filter_map(|entry| entry.get("value").cloned()).collect::<Value>();
    let rows = item::questions(item).iter().filter_map(|row| row["rowQuestion"].get("title").cloned());
    compact(json!({
        "id": item["itemId"],
        "title": item["title"],
        "type": item::kind(item),
        "description": item["description"],
        "required": item::questions(item).iter().any(|question| question["required"] == true),
        "options": values(options),
        "other": items(options).iter().any(|option| option["isOther"] == true),
        "rows": rows.collect::<Value>(),
        "low": scale.is_object().then(|| scale["low"].as_i64().unwrap_or(0)),
        "high": scale.get("high").unwrap_or(&asked["ratingQuestion"]["ratingScaleLevel"]),
        "low_label": scale["lowLabel"],
        "high_label": scale["highLabel"],
        "correct": values(&grading["correctAnswers"]["answers"]),
        "points": grading.is_object().then(|| grading["pointValue"].as_i64().unwrap_or(0)),
    }))
}
