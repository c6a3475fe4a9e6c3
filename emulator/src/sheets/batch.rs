//! `spreadsheets.batchUpdate`.

use serde_json::{Value, json};

use super::{Spreadsheet, dimensions, list, ranges, render, require, rules, string, tabs, update_mask};
use crate::{Call, Error};

pub fn apply(book: &mut Spreadsheet, id: &str, call: &Call) -> Result<Value, Error> {
    let requests = list(&call.body["requests"]);
    require(!requests.is_empty(), "Must specify at least one request.")?;
    let mut replies = Vec::new();
    for (position, request) in requests.iter().enumerate() {
        let place = format!("Invalid requests[{position}]");
        let mut kinds = request.as_object().into_iter().flatten();
        let (Some((kind, request)), None) = (kinds.next(), kinds.next()) else {
            return Err(Error::bad_request(format!("{place}: Exactly one kind of request must be set.")));
        };
        let reply = run(book, kind, request).and_then(|reply| book.check_size().map(|()| reply));
        replies.push(match reply {
            Ok(Value::Null) => json!({}),
            Ok(reply) => json!({kind: reply}),
            Err(error) => {
                return Err(Error { message: format!("{place}.{kind}: {}", error.message), ..error });
            }
        });
    }
    let mut answer = json!({"replies": replies});
    if call.body["includeSpreadsheetInResponse"] == true {
        let ranges: Vec<&str> = list(&call.body["responseRanges"]).iter().map(string).collect();
        let flag = call.body["responseIncludeGridData"] == true;
        let with_cells = render::wants_cells(call, Some("updatedSpreadsheet"), flag);
        answer["updatedSpreadsheet"] = render::spreadsheet(book, id, &ranges, with_cells)?;
    }
    Ok(answer)
}

/// Applies one request and gives its reply, or null if it has none.
fn run(book: &mut Spreadsheet, kind: &str, request: &Value) -> Result<Value, Error> {
    match kind {
        "addChart" => return rules::add_chart(book, &request["chart"]),
        "addNamedRange" => return rules::add_named_range(book, &request["namedRange"]),
        "addProtectedRange" => return rules::add_protection(book, &request["protectedRange"]),
        "addSheet" => return Ok(json!({"properties": tabs::add(book, &request["properties"])?})),
        "deleteConditionalFormatRule" => return rules::delete_format(book, request),
        "duplicateSheet" => return Ok(json!({"properties": tabs::duplicate(book, request)?})),
        "addConditionalFormatRule" => rules::add_format(book, request)?,
        "appendDimension" => dimensions::append(book, request)?,
        "autoResizeDimensions" => dimensions::fit(book, &request["dimensions"])?,
        "deleteDimension" => dimensions::delete(book, &request["range"])?,
        "deleteSheet" => tabs::delete(book, &request["sheetId"])?,
        "insertDimension" => dimensions::insert(book, request)?,
        "mergeCells" => ranges::merge(book, request)?,
        "repeatCell" => ranges::repeat(book, request)?,
        "setBasicFilter" => {
            let sheet = book.area(&request["filter"]["range"])?.sheet;
            book.sheets[sheet].parts["basicFilter"] = request["filter"].clone();
        }
        "setDataValidation" => rules::set_validation(book, request)?,
        "sortRange" => ranges::sort(book, request)?,
        "unmergeCells" => ranges::unmerge(book, book.area(&request["range"])?)?,
        "updateBorders" => ranges::set_borders(book, request)?,
        "updateCells" => ranges::update(book, request)?,
        "updateDimensionProperties" => dimensions::update(book, request)?,
        "updateSheetProperties" => tabs::update(book, request)?,
        "updateSpreadsheetProperties" => {
            update_mask(request, "SpreadsheetProperties")?
                .update(&mut book.properties, &request["properties"]);
        }
        other => return Err(Error::not_emulated(other)),
    }
    Ok(Value::Null)
}
