//! `insertComment`. The thread is the one that Drive's comment methods show.

use serde_json::{Value, json};

use crate::document::model::Document;
use crate::document::request::object_id;
use crate::drive::{Drive, comments};
use crate::error::{Error, require};
use crate::json::string;
use crate::local::{into_value, local_call};

/// UTF-8 code units in a comment, and in its assignee's address.
const LONGEST: usize = 2048;

/// Checks a request and gives its reply, which [`save`] completes once the whole batch has succeeded.
pub fn insert(document: &mut Document, request: &Value) -> Result<Value, Error> {
    let (content, assignee) = (string(&request["content"]), string(&request["assigneeEmailAddress"]));
    require(!content.is_empty(), "The comment content must not be empty.")?;
    require(
        content.len().max(assignee.len()) <= LONGEST,
        "The comment must not exceed 2048 UTF-8 code units.",
    )?;
    let (place, range) = document.span(&request["range"])?;
    let mut post = json!({"content": content, "commentAction": "NO_COMMENT_ACTION_CHANGE"});
    if !assignee.is_empty() {
        post["assigneeEmail"] = assignee.into();
    }
    let quote = place.segment.text(range);
    let thread =
        json!({"anchorId": object_id("kix"), "headPost": post, "plainTextQuote": quote, "status": "OPEN"});
    Ok(json!({"commentThread": thread}))
}

/// Stores the threads in a batch's replies, and gives its `commentUpdateState` if there are any.
pub fn save(drive: &mut Drive, id: &str, replies: &mut [Value]) -> Result<Option<&'static str>, Error> {
    let mut state = None;
    for thread in replies.iter_mut().filter_map(|reply| reply.pointer_mut("/insertComment/commentThread")) {
        let body = json!({
            "content": thread["headPost"]["content"],
            "anchor": thread["anchorId"],
            "quotedFileContent": {"mimeType": "text/html", "value": thread["plainTextQuote"]},
        });
        let call = local_call("drive.comments.create", json!({"fileId": id, "fields": "*"}), body)?;
        let saved = into_value(comments::create(drive, &call)?);
        thread["commentId"] = saved["id"].clone();
        let post = &mut thread["headPost"];
        for (key, from) in [
            ("postId", "id"),
            ("contentHtml", "htmlContent"),
            ("createTime", "createdTime"),
            ("updateTime", "modifiedTime"),
        ] {
            post[key] = saved[from].clone();
        }
        post["author"] = json!({"displayName": saved["author"]["displayName"], "me": true});
        state = Some("ALL_SAVED");
    }
    Ok(state)
}
