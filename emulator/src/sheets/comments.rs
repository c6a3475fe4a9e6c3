//! Comments that are anchored to a cell.

use serde_json::{Value, json};

use crate::drive::{Drive, comments};
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::local::local_call;
use crate::patch;
use crate::spreadsheet::area::Area;
use crate::spreadsheet::book::Spreadsheet;
use crate::spreadsheet::formula::Calculator;
use crate::spreadsheet::request::list_mut;
use crate::stamps::{new_id, now, rfc3339};

const MAX_BYTES: usize = 2048;

pub fn insert(book: &mut Spreadsheet, request: &Value) -> Result<Value, Error> {
    let content = string(&request["content"]);
    let message = format!("The comment's content cannot be empty or exceed {MAX_BYTES} UTF-8 code units.");
    require((1..=MAX_BYTES).contains(&content.len()), message)?;
    require(request["coordinate"].is_object(), "A comment needs a coordinate.")?;
    let Area { sheet, start, .. } = book.onward_from(&request["coordinate"])?;
    let range = book.grid_range(&Area { sheet, start, end: start.map(|index| index + 1) });
    let (id, anchor, time) = (format!("AAAB{}", new_id(7)), new_id(12), rfc3339(now()));
    let mut post = json!({
        "postId": id,
        "author": {"me": true},
        "content": content,
        "contentHtml": html_escape::encode_text(content),
        "createTime": time,
        "updateTime": time,
        "assigneeEmail": request["assigneeEmailAddress"],
    });
    patch::drop_empty(&mut post);
    let quote = Calculator::new(book).shown(sheet, start[0], start[1]);
    let mut thread = json!({"commentId": id, "anchorId": anchor, "headPost": post, "status": "OPEN", "plainTextQuote": quote});
    patch::drop_empty(&mut thread);
    list_mut(&mut book.sheets[sheet].parts, "commentAnchors")
        .push(json!({"anchorId": anchor, "range": range}));
    book.comments.push(thread.clone());
    Ok(json!({"commentThread": thread}))
}

/// Drive lists the comments that a batch inserted, under the same ids.
pub fn show_in_drive(drive: &mut Drive, id: &str, replies: &Value) -> Result<(), Error> {
    for thread in items(replies).iter().filter_map(|reply| reply["insertComment"].get("commentThread")) {
        let mut body = json!({"content": thread["headPost"]["content"], "anchor": thread["anchorId"]});
        if let Some(quote) = thread.get("plainTextQuote") {
            body["quotedFileContent"] = json!({"mimeType": "text/html", "value": quote});
        }
        let call = local_call("drive.comments.create", json!({"fileId": id, "fields": "id"}), body)?;
        comments::create(drive, &call)?;
        if let Some(comment) = drive.file_mut(id)?.comments.last_mut() {
            comment["id"] = thread["commentId"].clone();
        }
    }
    Ok(())
}
