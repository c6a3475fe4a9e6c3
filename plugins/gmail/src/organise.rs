//! Changing the labels on mail, and deleting it.

use std::collections::HashSet;

use gatehouse_sdk::{Error, Reply, Request, Result, Value, fetch_all, json};

use crate::existing::Existing;
use crate::label_change::{self, Change};
use crate::tools::{MessagesArgs, ModifyMessagesArgs, ModifyThreadArgs};
use crate::{api, link};

pub fn modify_messages(args: ModifyMessagesArgs) -> Result<Reply> {
    let ids = ids("message_ids", &args.message_ids)?;
    modify(&ids, &Change::resolve(args.add_labels, args.remove_labels)?.required()?, None)
}

pub fn restore(args: MessagesArgs) -> Result<Reply> {
    let ids = ids("message_ids", &args.message_ids)?;
    modify(&ids, &Change::of_ids(&[], &["TRASH"]), None)
}

pub fn mark_read(args: MessagesArgs) -> Result<Reply> {
    act(&args, "marked as read", &[], &["UNREAD"])
}

pub fn mark_unread(args: MessagesArgs) -> Result<Reply> {
    act(&args, "marked as unread", &["UNREAD"], &[])
}

pub fn archive(args: MessagesArgs) -> Result<Reply> {
    act(&args, "archived", &[], &["INBOX"])
}

pub fn trash(args: MessagesArgs) -> Result<Reply> {
    act(&args, "trashed", &["TRASH"], &["INBOX"])
}

pub fn delete(args: MessagesArgs) -> Result<Reply> {
    let ids = ids("message_ids", &args.message_ids)?;
    let existing = Existing::among(&ids);
    Request::google("gmail.users.messages.batchDelete").json(&json!({"ids": ids})).send()?;
    let result = json!({"deleted": existing.found});
    existing.report(result)
}

/// With extra threads each succeeds or fails alone, and the call fails only if all do.
pub fn modify_thread(args: ModifyThreadArgs) -> Result<Reply> {
    let extra = ids("extra_thread_ids", &args.extra_thread_ids.unwrap_or_default())?;
    let ids = [vec![link::id(&args.thread_id)?], extra].concat();
    let change = Change::resolve(args.add_labels, args.remove_labels)?.required()?;
    let request = |id| {
        Request::google("gmail.users.threads.modify")
            .param("id", id)
            .param("fields", "id")
            .json(&change.to_json())
    };
    let mut errors: Vec<_> = fetch_all(ids.iter().map(request))
        .into_iter()
        .map(|answer| answer.err().map(label_change::explain))
        .collect();
    let failed = errors.iter().flatten().count();
    if failed == ids.len() {
        return Err(errors.swap_remove(0).expect("every thread failed"));
    }
    let mut result = described(json!({"modified": errors[0].is_none().then_some(&ids[0])}), &change);
    if ids.len() > 1 {
        let outcome = |(id, error): (&String, &Option<Error>)| {
            let error = error.as_ref().map(Error::to_json);
            api::without_empty(json!({"id": id, "modified": error.is_none(), "error": error}))
        };
        result["threads"] = ids.iter().zip(&errors).map(outcome).collect();
    }
    let note =
        (failed > 0).then(|| format!("{failed} of {} threads were not changed; see threads.", ids.len()));
    Ok(Reply::new(result).warn(note))
}

fn act(args: &MessagesArgs, action: &str, add: &[&str], remove: &[&str]) -> Result<Reply> {
    modify(&ids("message_ids", &args.message_ids)?, &Change::of_ids(add, remove), Some(action))
}

/// The result names the `action` if there is one, and else lists the messages.
fn modify(ids: &[String], change: &Change, action: Option<&str>) -> Result<Reply> {
    let mut body = change.to_json();
    body["ids"] = ids.into();
    Request::google("gmail.users.messages.batchModify").json(&body).send().map_err(label_change::explain)?;
    let existing = Existing::among(ids);
    let result =
        action.map_or_else(|| json!({"modified": existing.found}), |action| json!({"action": action}));
    existing.report(described(result, change))
}

fn described(mut result: Value, change: &Change) -> Value {
    for (key, labels) in [("addedLabels", &change.add), ("removedLabels", &change.remove)] {
        result[key] = json!((!labels.is_empty()).then_some(labels));
    }
    result
}

fn ids(argument: &str, given: &[String]) -> Result<Vec<String>> {
    if let Some(index) = given.iter().position(|id| id.trim().is_empty()) {
        return Err(Error::invalid_arguments(format!("{argument}[{index}] must not be empty")));
    }
    let mut ids = given.iter().map(|id| link::id(id)).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    Ok(ids)
}
