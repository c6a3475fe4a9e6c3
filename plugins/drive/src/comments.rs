//! Comment threads.

use gatehouse_sdk::args::given;
use gatehouse_sdk::{Error, Reply, Result, Value, json};

use crate::api;
use crate::paging::Page;
use crate::tools::{AddCommentArgs, ListCommentsArgs, ReplyCommentArgs, ThreadAction};

pub fn list(args: ListCommentsArgs) -> Result<Reply> {
    let post = "id,author(displayName,me),createdTime,content,deleted";
    let mask =
        format!("nextPageToken,comments({post},resolved,quotedFileContent(value),replies({post},action))");
    let request = api::on_id("drive.comments.list", &args.file_id)
        .param("includeDeleted", args.include_deleted)
        .param("fields", mask);
    let row =
        |thread: Value| (args.include_resolved || thread["resolved"] != true).then(|| api::compact(thread));
    Ok(Page::of(request, "comments", args.max, &args.page_token, row)?.reply())
}

pub fn add(args: AddCommentArgs) -> Result<Value> {
    let quoted = given(&args.quoted_text).map(|text| json!({"mimeType": "text/plain", "value": text}));
    let comment: Value = api::on_id("drive.comments.create", &args.file_id)
        .param("fields", "id,createdTime")
        .json(&api::without_nulls(json!({"content": args.text, "quotedFileContent": quoted})))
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
        .json(&api::without_nulls(json!({"content": text, "action": action})))
        .send_json()?;
    Ok(json!({"reply": reply}))
}
