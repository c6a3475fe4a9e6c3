//! `spreadsheets.batchUpdate`.

use serde_json::{Value, json};

use super::{comments, dimensions, filter, groups, paste, ranges, render, rules, tabs};
use crate::call::Call;
use crate::error::{Error, require};
use crate::json::{items, only_member, string};
use crate::mask::Mask;
use crate::spreadsheet::book::Spreadsheet;

pub fn apply(book: &mut Spreadsheet, id: &str, call: &Call) -> Result<Value, Error> {
    let requests = items(&call.body["requests"]);
    require(!requests.is_empty(), "Must specify at least one request.")?;
    let mut replies = Vec::new();
    for (position, request) in requests.iter().enumerate() {
        let place = format!("Invalid requests[{position}]");
        let Some((kind, request)) = only_member(request) else {
            return Err(Error::bad_request(format!("{place}: Exactly one kind of request must be set.")));
        };
        let reply = run(book, kind, request).and_then(|reply| book.check_size().map(|()| reply));
        replies.push(match reply {
            Ok(Value::Null) => json!({}),
            Ok(reply) => json!({kind: reply}),
            Err(error) => return Err(error.context(&format!("{place}.{kind}"))),
        });
    }
    let mut answer = json!({"replies": replies});
    if requests.iter().any(|request| request.get("insertComment").is_some()) {
        answer["commentUpdateState"] = "ALL_SAVED".into();
    }
    if call.body["includeSpreadsheetInResponse"] == true {
        let ranges: Vec<&str> = items(&call.body["responseRanges"]).iter().map(string).collect();
        let flag = call.body["responseIncludeGridData"] == true;
        let with_cells = render::wants_cells(call, Some("updatedSpreadsheet"), flag);
        answer["updatedSpreadsheet"] = render::spreadsheet(book, id, &ranges, with_cells, false)?;
    }
    Ok(answer)
}

/// Applies one request and gives its reply, or null if it has none.
fn run(book: &mut Spreadsheet, kind: &str, request: &Value) -> Result<Value, Error> {
    match kind {
        "addChart" => return rules::add_chart(book, &request["chart"]),
        "addDataSource" => return tabs::connect(book, &request["dataSource"]),
        "addDimensionGroup" => return groups::deepen(book, &request["range"], 1),
        "addNamedRange" => return rules::add_named_range(book, &request["namedRange"]),
        "addProtectedRange" => return rules::add_protection(book, &request["protectedRange"]),
        "addSheet" => return Ok(json!({"properties": tabs::add(book, &request["properties"])?})),
        "deleteConditionalFormatRule" => return rules::delete_format(book, request),
        "deleteDimensionGroup" => return groups::deepen(book, &request["range"], -1),
        "duplicateSheet" => return Ok(json!({"properties": tabs::duplicate(book, request)?})),
        "insertComment" => return comments::insert(book, request),
        "addConditionalFormatRule" => rules::add_format(book, request)?,
        "appendDimension" => dimensions::append(book, request)?,
        "autoResizeDimensions" => dimensions::fit(book, &request["dimensions"])?,
        "clearBasicFilter" => filter::clear(book, &request["sheetId"])?,
        "copyPaste" => paste::copy(book, request)?,
        "cutPaste" => paste::cut(book, request)?,
        "deleteDimension" => dimensions::delete(book, &request["range"])?,
        "deleteEmbeddedObject" => rules::delete_chart(book, &request["objectId"])?,
        "deleteNamedRange" => rules::delete_named_range(book, &request["namedRangeId"])?,
        "deleteProtectedRange" => rules::delete_protection(book, &request["protectedRangeId"])?,
        "deleteSheet" => tabs::delete(book, &request["sheetId"])?,
        "insertDimension" => dimensions::insert(book, request)?,
        "mergeCells" => ranges::merge(book, request)?,
        "repeatCell" => ranges::repeat(book, request)?,
        "setBasicFilter" => filter::set(book, &request["filter"])?,
        "setDataValidation" => rules::set_validation(book, request)?,
        "sortRange" => ranges::sort(book, request)?,
        "unmergeCells" => ranges::unmerge(book, book.area(&request["range"])?)?,
        "updateBorders" => ranges::set_borders(book, request)?,
        "updateCells" => ranges::update(book, request)?,
        "updateDimensionProperties" => dimensions::update(book, request)?,
        "updateNamedRange" => rules::update_named_range(book, request)?,
        "updateSheetProperties" => tabs::update(book, request)?,
        "updateSpreadsheetProperties" => {
            Mask::of_request("sheets", "SpreadsheetProperties", request)?
                .update(&mut book.properties, &request["properties"]);
        }
        other => return Err(Error::not_emulated(other)),
    }
    Ok(Value::Null)
}
