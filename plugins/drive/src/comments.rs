//! Comment threads.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Reply, Result, Value, json};

use crate::api;
use crate::paging;
use crate::tools::{AddCommentArgs, ListCommentsArgs, ReplyCommentArgs, ThreadAction};

pub fn list(args: ListCommentsArgs) -> Result<Reply> {
    let post = "id,author(displayName,me),createdTime,content,deleted";
    let mask = format!(
        "nextPageToken,comments({post},resolved,quotedFileContent(mimeType,value),replies({post},action))"
    );
    let request = api::on_id("drive.comments.list", &args.file_id)
        .param("includeDeleted", args.include_deleted)
        .param("fields", mask);
    let row =
        |thread: Value| (args.include_resolved || thread["resolved"] != true).then(|| thread_row(thread));
    paging::list(request, "comments", args.max, &args.page_token, row)
}

/// The editors give the quoted text with HTML's entities, such as `&#39;`.
fn thread_row(mut thread: Value) -> Value {
    let quoted = &mut thread["quotedFileContent"];
    if let Some(text) = quoted["value"].as_str() {
        let is_html = quoted["mimeType"] == "text/html";
        *quoted =
            json!({"value": if is_html { html_escape::decode_html_entities(text) } else { text.into() }});
    }
    api::compact(thread)
}

pub fn add(args: AddCommentArgs) -> Result<Value> {
    let quoted = given(&args.quoted_text).map(|text| json!({"mimeType": "text/plain", "value": text}));
    let comment: Value = api::on_id("drive.comments.create", &args.file_id)
        .param("fields", "id,createdTime")
        .json(&without_nulls(json!({"content": args.text, "quotedFileContent": quoted})))
        .send_json()?;
    Ok(json!({"comment": comment}))
}

pub fn reply(args: ReplyCommentArgs) -> Result<Value> {
    let text = given(&args.text).and(args.text.as_deref());
    let action = args.action.map(|action| match action {
        ThreadAction::Resolve => "resolve",
        ThreadAction::Reopen => "reopen",
    });
    if text.is_none() && action.is_none() {
        return Err(Error::usage("give text, action or both"));
    }
    let reply: Value = api::on_id("drive.replies.create", &args.file_id)
        .param("commentId", args.comment_id.trim())
        .param("fields", "id,createdTime,action")
        .json(&without_nulls(json!({"content": text, "action": action})))
        .send_json()?;
    Ok(json!({"reply": reply}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_are_decoded_only_in_a_quotation_that_is_html() {
        for (mime_type, shown) in [("text/html", "Ann's <b>"), ("text/plain", "Ann&#39;s &lt;b&gt;")] {
            let thread =
                json!({"quotedFileContent": {"mimeType": mime_type, "value": "Ann&#39;s &lt;b&gt;"}});
            assert_eq!(thread_row(thread), json!({"quotedFileContent": {"value": shown}}));
        }
    }
}
