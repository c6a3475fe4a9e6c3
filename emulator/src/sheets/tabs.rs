//! Adding, copying, changing and deleting sheets.

use std::sync::Arc;

use serde_json::{Value, json};

use super::dimensions::each_range;
use super::files::{edit, open};
use super::{colors, references};
use crate::call::Call;
use crate::drive::Drive;
use crate::error::{Error, require};
use crate::json::string;
use crate::mask::Mask;
use crate::patch;
use crate::spreadsheet::book::{COLUMNS, ROWS, Sheet, Spreadsheet};
use crate::spreadsheet::request::{index, list_mut};
use crate::stamps::new_id;

pub fn add(book: &mut Spreadsheet, properties: &Value) -> Result<Value, Error> {
    let mut numbered = (book.sheets.len() + 1..).map(|number| format!("Sheet{number}"));
    let title = numbered.find(|title| book.titled(title).is_none()).unwrap_or_default();
    let mut sheet = Sheet::new(random_id(), &title);
    if properties.is_object() {
        patch::merge(&mut sheet.properties, properties);
        colors::settle(&Value::Null, &mut sheet.properties);
    }
    insert(book, sheet, index(&properties["index"])?)
}

/// Connects a data source, which gets a sheet of its own. No query is run.
pub fn connect(book: &mut Spreadsheet, source: &Value) -> Result<Value, Error> {
    let id = new_id(12);
    let sheet =
        add(book, &json!({"sheetType": "DATA_SOURCE", "dataSourceSheetProperties": {"dataSourceId": id}}))?;
    Ok(json!({"dataSource": {"dataSourceId": id, "sheetId": sheet["sheetId"], "spec": source["spec"]}}))
}

/// Without an index the copy goes first, since an index left out is 0.
pub fn duplicate(book: &mut Spreadsheet, request: &Value) -> Result<Value, Error> {
    let source = &book.sheets[book.position(&request["sourceSheetId"])?];
    let mut copy = copy_for(book, source, request["newSheetId"].as_i64().unwrap_or_else(random_id));
    if !string(&request["newSheetName"]).is_empty() {
        copy.properties["title"] = request["newSheetName"].clone();
    }
    insert(book, copy, Some(index(&request["insertSheetIndex"])?.unwrap_or(0)))
}

pub fn copy_to(drive: &mut Drive, id: &str, call: &Call) -> Result<Value, Error> {
    let source = open(drive, id)?;
    let sheet = &source.sheets[source.position(&call.number("sheetId").into())?];
    edit(drive, string(&call.body["destinationSpreadsheetId"]), |book| {
        insert(book, copy_for(book, sheet, random_id()), None)
    })
}

fn copy_for(book: &Spreadsheet, source: &Sheet, id: i64) -> Sheet {
    let name = format!("Copy of {}", source.title());
    let mut titles = std::iter::once(name.clone()).chain((1..).map(|number| format!("{name} {number}")));
    let mut copy = source.clone();
    copy.properties["title"] = titles.find(|title| book.titled(title).is_none()).into();
    copy.properties["sheetId"] = id.into();
    each_range(&mut copy.parts, &mut |range| {
        if range["sheetId"].as_i64().unwrap_or(0) == source.id() {
            range["sheetId"] = id.into();
        }
        true
    });
    for (objects, key) in [("charts", "chartId"), ("protectedRanges", "protectedRangeId")] {
        for object in list_mut(&mut copy.parts, objects) {
            object[key] = random_id().into();
        }
    }
    copy
}

fn insert(book: &mut Spreadsheet, sheet: Sheet, position: Option<usize>) -> Result<Value, Error> {
    let id = sheet.id();
    require(id >= 0, "The sheet id must be non-negative.")?;
    require(book.position(&id.into()).is_err(), format!("Sheet with id {id} already exists."))?;
    let position = position.unwrap_or(book.sheets.len());
    require(position <= book.sheets.len(), "The new sheet index is too high.")?;
    book.sheets.insert(position, sheet);
    settle(book, position)?;
    Ok(book.sheet_properties(position))
}

pub fn update(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (mask, given) = (Mask::of_request("sheets", "SheetProperties", request)?, &request["properties"]);
    let position = book.position(&given["sheetId"])?;
    let properties = &mut book.sheets[position].properties;
    let before = properties.clone();
    mask.update(properties, given);
    colors::settle(&before, properties);
    settle(book, position)?;
    if before["title"] != book.sheets[position].title() {
        references::rename(book, string(&before["title"]), position);
    }
    if mask.includes("index") {
        // The index counts the sheets as they stand before the move.
        let target = index(&given["index"])?.unwrap_or(book.sheets.len());
        require(target <= book.sheets.len(), "The new sheet index is too high.")?;
        let sheet = book.sheets.remove(position);
        book.sheets.insert(target - usize::from(target > position), sheet);
    }
    Ok(())
}

pub fn delete(book: &mut Spreadsheet, id: &Value) -> Result<(), Error> {
    let position = book.position(id)?;
    let id = book.sheets.remove(position).id();
    book.named_ranges.retain(|named| named["range"]["sheetId"].as_i64().unwrap_or(0) != id);
    require(
        book.sheets.iter().any(Sheet::is_visible),
        "You can't remove all the visible sheets in a document.",
    )
}

/// Checks a sheet's new properties, drops those at their defaults, and cuts its cells to its grid.
fn settle(book: &mut Spreadsheet, position: usize) -> Result<(), Error> {
    let title = book.sheets[position].title();
    require(!title.is_empty(), "The sheet name cannot be empty.")?;
    require(title.chars().count() <= 100, "The sheet name cannot be greater than 100 characters.")?;
    require(
        book.sheets.iter().filter(|sheet| sheet.title().to_lowercase() == title.to_lowercase()).count() == 1,
        format!("A sheet with the name \"{title}\" already exists. Please enter another name."),
    )?;
    require(book.sheets.iter().any(Sheet::is_visible), "You can't hide all the sheets in a document.")?;
    let sheet = &mut book.sheets[position];
    for (axis, lines) in [(ROWS, "rows"), (COLUMNS, "columns")] {
        require(sheet.count(axis) > 0, format!("You can't delete all the {lines} on the sheet."))?;
        let message = format!("You can't freeze all visible {lines} on the sheet.");
        require(sheet.frozen(axis) < sheet.count(axis), message)?;
    }
    let (rows, columns) = (sheet.count(ROWS), sheet.count(COLUMNS));
    sheet.rows.truncate(rows);
    sheet
        .rows
        .iter_mut()
        .filter(|row| row.len() > columns)
        .for_each(|row| Arc::make_mut(row).truncate(columns));
    if let Some(properties) = sheet.properties.as_object_mut() {
        properties.retain(|name, value| name != "index" && *value != false);
    }
    if let Some(grid) = sheet.properties["gridProperties"].as_object_mut() {
        grid.retain(|_, value| *value != false && *value != json!(0));
    }
    Ok(())
}

pub(super) fn random_id() -> i64 {
    fastrand::i64(100_000_000..i32::MAX.into())
}
