//! The requests that several tools send.

use gatehouse_sdk::value::{take_items, text};
use gatehouse_sdk::{Error, Request, Result, Value, args, drive, json, paging};
use jiff::Timestamp;

/// The id in an argument. A link for respondents holds another id, which the API does not take.
pub fn form_id(id_or_link: &str) -> Result<&str> {
    if id_or_link.contains("/d/e/") || id_or_link.contains("forms.gle/") {
        return Err(Error::usage("this is the link for respondents, which does not hold the form's id")
            .with_hint("Pass the link that ends in /edit, or find the form with drive_search."));
    }
    Ok(args::drive_id(id_or_link))
}

pub fn get(id: &str) -> Result<Value> {
    Request::google("forms.forms.get").param("formId", id).send_json()
}

/// Sends `requests`, unless someone has changed `form` since it was read. Gives the form as they leave it.
pub fn edit(form: &Value, requests: Vec<Value>) -> Result<Value> {
    if requests.is_empty() {
        return Ok(form.clone());
    }
    let control = json!({"requiredRevisionId": form["revisionId"]});
    let mut answer: Value = Request::google("forms.forms.batchUpdate")
        .param("formId", text(&form["formId"]))
        .json(&json!({"requests": requests, "writeControl": control, "includeFormInResponse": true}))
        .send_json()?;
    Ok(answer["form"].take())
}

/// Whether Google refused [`edit`] because the form has changed.
pub fn is_conflict(error: &Error) -> bool {
    error.status() == Some(400) && error.to_string().contains("revision")
}

/// Whether a form, or the body that publishes one, is published and whether it takes responses.
pub fn publish_state(holder: &Value) -> [bool; 2] {
    ["isPublished", "isAcceptingResponses"].map(|key| holder["publishSettings"]["publishState"][key] == true)
}

/// The same in a word. A legacy form is always published, and Google does not say whether it is closed.
pub fn state_name(holder: &Value) -> &'static str {
    match publish_state(holder) {
        _ if holder["publishSettings"].is_null() => "published",
        [_, true] => "open",
        [true, false] => "closed",
        [false, false] => "unpublished",
    }
}

pub fn publish(id: &str, [published, accepting]: [bool; 2]) -> Result<Value> {
    let state = json!({"isPublished": published, "isAcceptingResponses": accepting});
    Request::google("forms.forms.setPublishSettings")
        .param("formId", id)
        .json(&json!({"publishSettings": {"publishState": state}}))
        .send_json()
}

/// Every response that was last sent at `since` or later.
pub fn responses(id: &str, since: Option<Timestamp>) -> Result<Vec<Value>> {
    let filter = since.map(|time| format!("timestamp >= {time}"));
    let mut all = Vec::new();
    for page in paging::answers(
        Request::google("forms.forms.responses.list").param("formId", id).params("filter", filter),
    ) {
        all.extend(take_items(&mut page?, "responses"));
    }
    Ok(all)
}

/// A time of Google's, in milliseconds since 1970.
pub fn milliseconds(time: &Value) -> i64 {
    text(time).parse().map_or(0, Timestamp::as_millisecond)
}

/// Makes an empty file of one of Google's types in a folder, and gives its id.
pub fn create_in(folder: &str, name: &str, mime_type: &str) -> Result<String> {
    made_id(&drive::make(drive::create_in(folder, name, mime_type))?["id"])
}

pub fn made_id(id: &Value) -> Result<String> {
    id.as_str().map(str::to_owned).ok_or_else(|| {
        Error::upstream("Google gave no id for the new file")
            .with_hint("Look for it with drive_search before making another.")
    })
}
