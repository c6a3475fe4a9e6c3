//! Comment threads.

use serde_json::{Value, json};

use super::access::insufficient;
use super::grant::Role;
use super::request::require_fields;
use super::store::Drive;
use crate::call::{Call, Reply};
use crate::error::Error;
use crate::people::display_name;
use crate::stamps::{new_id, now, rfc3339};

pub(super) fn list(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    require_fields(call)?;
    let comments = drive.subject(call, Role::Reader)?.comments.iter().rev();
    let shown = comments.filter(|comment| comment["deleted"] != true || call.flag("includeDeleted"));
    let mut list = call.page(shown, 20, 100)?.into_json("comments", |comment| {
        let mut comment = comment.clone();
        if !call.flag("includeDeleted") {
            comment = without_deleted_replies(comment);
        }
        if comment["deleted"] == true
            && let Some(members) = comment.as_object_mut()
        {
            members.retain(|key, _| !matches!(key.as_str(), "content" | "htmlContent" | "author"));
        }
        comment
    });
    list["kind"] = json!("drive#commentList");
    Ok(list.into())
}

fn thread<'a>(comments: &'a mut [Value], call: &Call) -> Result<&'a mut Value, Error> {
    let id = call.required("commentId");
    let found = comments.iter_mut().find(|comment| comment["id"] == id && comment["deleted"] != true);
    found.ok_or_else(|| Error::not_found(format!("Comment not found: {id}.")).at("commentId"))
}

pub(super) fn get(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    require_fields(call)?;
    let mut comments = drive.subject(call, Role::Reader)?.comments.clone();
    Ok(without_deleted_replies(thread(&mut comments, call)?.take()).into())
}

fn without_deleted_replies(mut comment: Value) -> Value {
    if let Some(replies) = comment["replies"].as_array_mut() {
        replies.retain(|reply| reply["deleted"] != true);
    }
    comment
}

/// A comment, or with a `replyId` one of its replies. Only its author may.
pub(super) fn delete(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    let id = drive.subject(call, Role::Commenter)?.id.clone();
    let mut post = thread(&mut drive.file_mut(&id)?.comments, call)?;
    if let Some(id) = call.given("replyId") {
        let mut replies = post["replies"].as_array_mut().into_iter().flatten();
        post = (replies.find(|reply| reply["id"] == id && reply["deleted"] != true))
            .ok_or_else(|| Error::not_found(format!("Reply not found: {id}.")).at("replyId"))?;
    }
    if post["author"]["me"] != true {
        return Err(insufficient());
    }
    post["deleted"] = json!(true);
    Ok(Reply::Empty)
}

pub(crate) fn create(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    require_fields(call)?;
    let id = drive.subject(call, Role::Commenter)?.id.clone();
    let text = text(call).ok_or_else(|| Error::new(400, "required", "Comment content is required."))?;
    let mut comment = post("drive#comment", &drive.owner, text);
    comment["author"]["me"] = json!(true);
    for key in ["quotedFileContent", "anchor"] {
        if let Some(value) = call.body.get(key) {
            comment[key] = value.clone();
        }
    }
    comment["replies"] = json!([]);
    drive.file_mut(&id)?.comments.push(comment.clone());
    drive.record(&id, json!({"comment": {"post": {"subtype": "ADDED"}}}));
    Ok(comment.into())
}

pub(super) fn reply(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    require_fields(call)?;
    let id = drive.subject(call, Role::Commenter)?.id.clone();
    let action = call.body["action"].as_str();
    let subtype = match (action, text(call)) {
        (Some("resolve"), _) => "RESOLVED",
        (Some("reopen"), _) => "REOPENED",
        (Some(_), _) => return Err(Error::invalid("Invalid value for action.")),
        (None, Some(_)) => "REPLY_ADDED",
        (None, None) => return Err(Error::new(400, "required", "A reply needs content or an action.")),
    };
    let mut reply = post("drive#reply", &drive.owner, text(call).unwrap_or_default());
    reply["author"]["me"] = json!(true);
    let comment = thread(&mut drive.file_mut(&id)?.comments, call)?;
    if let Some(action) = action {
        reply["action"] = json!(action);
        comment["resolved"] = json!(action == "resolve");
    }
    comment["modifiedTime"] = reply["createdTime"].clone();
    let earlier = comment["replies"].as_array().into_iter().flatten();
    comment["replies"] = earlier.chain([&reply]).cloned().collect();
    drive.record(&id, json!({"comment": {"post": {"subtype": subtype}}}));
    Ok(reply.into())
}

fn text(call: &Call) -> Option<&str> {
    call.body["content"].as_str().filter(|text| !text.is_empty())
}

/// What a comment and a reply have in common. Drive never gives an author's address.
pub(super) fn post(kind: &str, author: &str, text: &str) -> Value {
    let time = rfc3339(now());
    json!({
        "kind": kind,
        "id": format!("AAAB{}", new_id(7)),
        "createdTime": time,
        "modifiedTime": time,
        "author": {"kind": "drive#user", "displayName": display_name(author), "me": false},
        "content": text,
        "htmlContent": html_escape::encode_text(text),
        "deleted": false,
    })
}
