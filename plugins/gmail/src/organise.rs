//! Changing the labels on mail, and deleting it.

use gatehouse_sdk::{Error, Reply, Request, Result, Value, fetch_all, json};

use crate::labels::{self, Change};
use crate::tools::{MessagesArgs, ModifyMessagesArgs, ModifyThreadArgs};
use crate::{api, link};

pub fn modify_messages(args: ModifyMessagesArgs) -> Result<Value> {
    let ids = ids("message_ids", &args.message_ids)?;
    modify(&ids, &Change::resolve(args.add_labels, args.remove_labels)?.required()?, json!({"modified": ids}))
}

pub fn restore(args: MessagesArgs) -> Result<Value> {
    let ids = ids("message_ids", &args.message_ids)?;
    modify(&ids, &Change::of_ids(&[], &["TRASH"]), json!({"modified": ids}))
}

pub fn mark_read(args: MessagesArgs) -> Result<Value> {
    act(&args, "marked as read", &[], &["UNREAD"])
}

pub fn mark_unread(args: MessagesArgs) -> Result<Value> {
    act(&args, "marked as unread", &["UNREAD"], &[])
}

pub fn archive(args: MessagesArgs) -> Result<Value> {
    act(&args, "archived", &[], &["INBOX"])
}

pub fn trash(args: MessagesArgs) -> Result<Value> {
    act(&args, "trashed", &["TRASH"], &["INBOX"])
}

pub fn delete(args: MessagesArgs) -> Result<Value> {
    let ids = ids("message_ids", &args.message_ids)?;
    Request::google("gmail.users.messages.batchDelete").json(&json!({"ids": ids})).send()?;
    Ok(json!({"deleted": ids, "count": ids.len()}))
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
        .map(|answer| answer.err().map(labels::explain))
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

fn act(args: &MessagesArgs, action: &str, add: &[&str], remove: &[&str]) -> Result<Value> {
    modify(&ids("message_ids", &args.message_ids)?, &Change::of_ids(add, remove), json!({"action": action}))
}

fn modify(ids: &[String], change: &Change, mut result: Value) -> Result<Value> {
    let mut body = change.to_json();
    body["ids"] = ids.into();
    Request::google("gmail.users.messages.batchModify").json(&body).send().map_err(labels::explain)?;
    result["count"] = ids.len().into();
    Ok(described(result, change))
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
    given.iter().map(|id| link::id(id)).collect()
}
