//! Routes each Sheets method to the code that answers it.

use serde_json::Value;

use super::files::{edit, open};
use super::{batch, comments, render, tabs, values};
use crate::call::{Call, Reply};
use crate::drive::{Content, Drive};
use crate::error::Error;
use crate::json::items;
use crate::patch::merge;
use crate::spreadsheet::book::Spreadsheet;

/// Answers a call to this service.
pub fn handle(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    let id = call.given("spreadsheetId").unwrap_or_default();
    let mut answer = match call.method.trim_start_matches("sheets.spreadsheets.") {
        "create" => return create(drive, &call.body).map(Reply::from),
        "sheets.copyTo" => return tabs::copy_to(drive, id, call).map(Reply::from),
        "values.get" => return values::get(&open(drive, id)?, call).map(Reply::from),
        "get" => {
            let with_cells = render::wants_cells(call, None, call.flag("includeGridData"));
            let with_comments = call.given("commentsViewMode") == Some("COMMENTS_VIEW_MODE_INCLUDED");
            render::spreadsheet(&open(drive, id)?, id, &call.repeated("ranges"), with_cells, with_comments)
        }
        "getByDataFilter" => render::filtered(&open(drive, id)?, id, call),
        "batchUpdate" => {
            let answer = edit(drive, id, |book| batch::apply(book, id, call))?;
            comments::show_in_drive(drive, id, &answer["replies"]).map(|()| answer)
        }
        "values.append" => edit(drive, id, |book| values::append(book, id, call)),
        "values.batchClear" => edit(drive, id, |book| values::batch_clear(book, call)),
        "values.batchGet" => values::batch_get(&open(drive, id)?, call),
        "values.batchUpdate" => edit(drive, id, |book| values::batch_update(book, id, call)),
        "values.clear" => edit(drive, id, |book| values::clear(book, call)),
        "values.update" => edit(drive, id, |book| values::update(book, id, call)),
        _ => Err(Error::not_emulated(call.method)),
    }?;
    answer["spreadsheetId"] = id.into();
    Ok(answer.into())
}

fn create(drive: &mut Drive, body: &Value) -> Result<Value, Error> {
    let mut book = Spreadsheet::new();
    merge(&mut book.properties, &body["properties"].as_object().cloned().unwrap_or_default().into());
    if !items(&body["sheets"]).is_empty() {
        book.sheets.clear();
    }
    for sheet in items(&body["sheets"]) {
        if !sheet["data"].is_null() {
            return Err(Error::not_emulated("creating a spreadsheet with cells"));
        }
        tabs::add(&mut book, &sheet["properties"])?;
    }
    book.check_size()?;
    let title = book.properties["title"].as_str().unwrap_or("Untitled spreadsheet").to_owned();
    let id = drive.add(&title, Content::Sheet(book)).id.clone();
    render::spreadsheet(&open(drive, &id)?, &id, &[], false, false)
}
