//! `documents.batchUpdate`: all of its requests, or none.

use serde_json::{Value, json};

use super::files::open;
use super::{comments, images};
use crate::document::model::Document;
use crate::document::segment::Role;
use crate::document::{lists, parts, style, tables, text};
use crate::drive::{Content, Drive};
use crate::error::{Error, require};
use crate::json::{items, only_member, string};
use crate::stamps::new_id;

pub fn apply(drive: &mut Drive, id: &str, body: &Value) -> Result<Value, Error> {
    let mut draft = open(drive, id)?.1.clone();
    check_control(&body["writeControl"], &draft.revision)?;
    let requests = items(&body["requests"]);
    require(!requests.is_empty(), "Must specify at least one request.")?;

    let mut replies = Vec::new();
    for (position, request) in requests.iter().enumerate() {
        let (kind, request) = only_member(request).ok_or_else(|| {
            Error::bad_request(format!(
                "Invalid requests[{position}]: Exactly one kind of request must be set."
            ))
        })?;
        let reply = run(drive, &mut draft, kind, request)
            .map_err(|error| error.context(&format!("Invalid requests[{position}].{kind}")))?;
        replies.push(reply.map_or_else(|| json!({}), |reply| json!({kind: reply})));
    }

    parts::drop_uncited_footnotes(&mut draft);
    draft.revision = new_id(40);
    let mut answer = json!({"writeControl": {"requiredRevisionId": draft.revision}, "documentId": id});
    if let Some(state) = comments::save(drive, id, &mut replies)? {
        answer["commentUpdateState"] = state.into();
    }
    answer["replies"] = replies.into();
    drive.file_mut(id)?.content = Content::Doc(draft);
    drive.content_changed(id);
    Ok(answer)
}

fn check_control(control: &Value, latest: &str) -> Result<(), Error> {
    let (required, target) = (string(&control["requiredRevisionId"]), string(&control["targetRevisionId"]));
    require(
        required.is_empty() || required == latest,
        format!("The required revision ID '{required}' does not match the latest revision."),
    )?;
    if !target.is_empty() && target != latest {
        return Err(Error::not_emulated("merging with a collaborator's changes"));
    }
    if control["writeMode"] == "SUGGEST" {
        return Err(Error::not_emulated("suggestions"));
    }
    Ok(())
}

/// Applies one request and gives its reply, if it has one.
fn run(drive: &Drive, document: &mut Document, kind: &str, request: &Value) -> Result<Option<Value>, Error> {
    let reply = match kind {
        "addDocumentTab" => parts::add_tab(document, request),
        "createFooter" => parts::create_margin(document, request, Role::Footer),
        "createFootnote" => parts::create_footnote(document, request),
        "createHeader" => parts::create_margin(document, request, Role::Header),
        "createNamedRange" => parts::create_named_range(document, request),
        "insertComment" => comments::insert(document, request),
        "insertInlineImage" => images::insert(drive, document, request),
        "replaceAllText" => text::replace_all(document, request),
        _ => return run_silent(document, kind, request).map(|()| None),
    };
    reply.map(Some)
}

fn run_silent(document: &mut Document, kind: &str, request: &Value) -> Result<(), Error> {
    match kind {
        "createParagraphBullets" => lists::create(document, request),
        "deleteContentRange" => text::delete(document, request),
        "deleteFooter" => parts::delete_margin(document, request, Role::Footer),
        "deleteHeader" => parts::delete_margin(document, request, Role::Header),
        "deleteNamedRange" => parts::delete_named_range(document, request),
        "deleteParagraphBullets" => lists::delete(document, request),
        "deleteTab" => parts::delete_tab(document, request),
        "deleteTableColumn" => tables::delete_column(document, request),
        "deleteTableRow" => tables::delete_row(document, request),
        "insertDate" | "insertPerson" | "insertRichLink" => text::insert_chip(document, kind, request),
        "insertPageBreak" => text::insert_page_break(document, request),
        "insertSectionBreak" => text::insert_section_break(document, request),
        "insertTable" => tables::insert(document, request),
        "insertTableColumn" => tables::insert_column(document, request),
        "insertTableRow" => tables::insert_row(document, request),
        "insertText" => text::insert(document, request),
        "mergeTableCells" => tables::merge(document, request),
        "unmergeTableCells" => tables::unmerge(document, request),
        "updateDocumentStyle" => style::update_document(document, request),
        "updateDocumentTabProperties" => parts::rename_tab(document, request),
        "updateNamedStyle" => style::update_named(document, request),
        "updateParagraphStyle" => style::update_paragraphs(document, request),
        "updateSectionStyle" => style::update_sections(document, request),
        "pinTableHeaderRows" | "updateTableColumnProperties" | "updateTableRowStyle" => {
            tables::update_lines(document, kind, request)
        }
        "updateTableCellStyle" => tables::update_cells(document, request),
        "updateTextStyle" => style::update_text(document, request),
        other => Err(Error::not_emulated(other)),
    }
}
