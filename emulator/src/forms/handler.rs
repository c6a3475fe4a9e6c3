//! Answers each Forms method.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::call::{Call, Reply};
use crate::drive::{Content, Drive, Role};
use crate::error::{Error, require};
use crate::form::{Form, check_line};
use crate::json::{items, only_member};
use crate::stamps::{new_id, rfc3339};

/// Answers a call to this service.
pub fn handle(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    let id = call.given("formId").unwrap_or_default();
    let mut answer = match call.method {
        "forms.forms.create" => create(drive, call),
        "forms.forms.get" => render(drive, id),
        "forms.forms.batchUpdate" => update(drive, id, &call.body),
        "forms.forms.setPublishSettings" => publish(open(drive, id, Role::Writer)?, id, &call.body),
        "forms.forms.responses.list" => responses(open(drive, id, Role::Writer)?, call),
        other => Err(Error::not_emulated(other)),
    }?;
    drop_defaults(&mut answer);
    Ok(answer.into())
}

/// Submits a response, as a person would in the browser. `answers` has a string or a list for each question id.
pub fn respond(drive: &mut Drive, form_id: &str, time: Timestamp, email: &str, answers: Value) {
    let answer = |(id, given): (&String, &Value)| {
        let values = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
        let values: Value = values.iter().map(|value| json!({"value": value})).collect();
        (id.clone(), json!({"questionId": id, "textAnswers": {"answers": values}}))
    };
    let response = json!({
        "responseId": format!("ACYDBN{}", new_id(24)),
        "createTime": rfc3339(time),
        "lastSubmittedTime": rfc3339(time),
        "respondentEmail": email,
        "answers": answers.as_object().into_iter().flatten().map(answer).collect::<Value>(),
    });
    // Google promises no order, so clients must not come to rely on the oldest being first.
    open(drive, form_id, Role::Reader).expect("the form exists").responses.insert(0, response);
}

fn open<'a>(drive: &'a mut Drive, id: &str, role: Role) -> Result<&'a mut Form, Error> {
    let file = drive.file(id).map_err(|_| Error::no_such_entity())?;
    if !drive.may(file, role) {
        return Err(Error::no_permission());
    }
    match &mut drive.file_mut(id)?.content {
        Content::Form(form) => Ok(form),
        _ => Err(Error::no_such_entity()),
    }
}

fn create(drive: &mut Drive, call: &Call) -> Result<Value, Error> {
    let info = &call.body["info"];
    let has_more = ["items", "settings"].iter().any(|key| !call.body[key].is_null());
    require(!has_more && info["description"].is_null(), "Only info.title can be set when creating a form.")?;
    require(info["title"].as_str().is_some_and(|title| !title.is_empty()), "info.title was not provided")?;
    check_line(&info["title"])?;
    let is_open = !call.flag("unpublished");
    let form = Form {
        info: json!({"title": info["title"]}),
        publish_state: Some((is_open, is_open)),
        ..Form::blank()
    };
    let id =
        drive.add(info["documentTitle"].as_str().unwrap_or("Untitled form"), Content::Form(form)).id.clone();
    render(drive, &id)
}

fn revision(form: &Form) -> String {
    format!("{:08x}", form.revision + 2)
}

fn publish_settings(form: &Form) -> Value {
    json!(form.publish_state.map(|(published, accepting)| {
        json!({"publishState": {"isPublished": published, "isAcceptingResponses": accepting}})
    }))
}

fn render(drive: &mut Drive, id: &str) -> Result<Value, Error> {
    let form = open(drive, id, Role::Reader)?;
    let mut shown = json!({
        "formId": id,
        "info": form.info,
        "settings": form.settings,
        "revisionId": revision(form),
        "responderUri": format!("https://docs.google.com/forms/d/e/{}/viewform", form.published_id),
        "items": form.items,
        "linkedSheetId": form.linked_sheet,
        "publishSettings": publish_settings(form),
    });
    shown["info"]["documentTitle"] = drive.file(id)?.name.as_str().into();
    Ok(shown)
}

/// All of the requests, or none.
fn update(drive: &mut Drive, id: &str, body: &Value) -> Result<Value, Error> {
    let stored = open(drive, id, Role::Writer)?;
    let is_current =
        |key: &str| body["writeControl"][key].as_str().is_none_or(|given| given == revision(stored));
    require(
        is_current("requiredRevisionId"),
        "The required revision ID does not match the latest revision.",
    )?;
    if !is_current("targetRevisionId") {
        return Err(Error::not_emulated("merging with a collaborator's changes"));
    }
    require(!items(&body["requests"]).is_empty(), "Must specify at least one request.")?;
    let (mut draft, mut replies) = (stored.clone(), Vec::new());
    for (position, request) in items(&body["requests"]).iter().enumerate() {
        let only = only_member(request)
            .ok_or_else(|| Error::bad_request("Exactly one kind of request must be set."));
        replies.push(
            only.and_then(|(kind, edit)| draft.edit(kind, edit))
                .map_err(|error| error.context(&format!("Invalid requests[{position}]")))?,
        );
    }
    draft.revision += 1;
    let mut answer = json!({"replies": replies, "writeControl": {"requiredRevisionId": revision(&draft)}});
    *stored = draft;
    drive.content_changed(id);
    if body["includeFormInResponse"] == true {
        answer["form"] = render(drive, id)?;
    }
    Ok(answer)
}

fn publish(form: &mut Form, id: &str, body: &Value) -> Result<Value, Error> {
    require(form.publish_state.is_some(), "Legacy forms do not have publish settings.")?;
    let mask = body["updateMask"].as_str().unwrap_or("*");
    require(matches!(mask, "*" | "publishState" | "publish_state"), "Invalid update mask.")?;
    let state = &body["publishSettings"]["publishState"];
    let given = state["isPublished"].as_bool().zip(state["isAcceptingResponses"].as_bool());
    require(given.is_some(), "Both is_published and is_accepting_responses must be set.")?;
    require(given != Some((false, true)), "An unpublished form cannot accept responses.")?;
    form.publish_state = given;
    Ok(json!({"formId": id, "publishSettings": publish_settings(form)}))
}

fn responses(form: &Form, call: &Call) -> Result<Value, Error> {
    let invalid = || Error::invalid_parameter("filter", "The filter is not supported.");
    let bound = match call.given("filter").unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
        [] => None,
        ["timestamp", sign @ (">" | ">="), time] if time.ends_with('Z') => {
            Some((time.parse::<Timestamp>().map_err(|_| invalid())?, sign == ">="))
        }
        _ => return Err(invalid()),
    };
    let matching = form.responses.iter().filter(|response| {
        let time = response["lastSubmittedTime"].as_str().and_then(|time| time.parse::<Timestamp>().ok());
        bound.is_none_or(|(start, inclusive)| time > Some(start) || (inclusive && time == Some(start)))
    });
    Ok(call.page(matching, 5000, 5000)?.into_json("responses", Value::clone))
}

/// Google leaves out what is false, zero or empty, but keeps an empty object.
fn drop_defaults(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_defaults),
        Value::Object(members) => {
            members.retain(|_, member| {
                ![json!(null), json!(false), json!(0), json!(""), json!([])].contains(member)
            });
            members.values_mut().for_each(drop_defaults);
        }
        _ => {}
    }
}
