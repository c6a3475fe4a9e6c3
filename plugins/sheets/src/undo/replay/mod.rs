//! Applying a journalled write to what was read before it, which gives the spreadsheet as the write left it.
//!
//! Whichever plugin wrote chose the request, so whatever does not fit what was read is an error.

mod cells;
mod request;
mod structure;
mod values;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value};
use gatehouse_undo::Record;

use self::request::{mask, misfit};
use super::book::{BOOK_PARTS, Book, Tab};
use super::objects::{KINDS, Kind, MERGE};
use super::parts;
use crate::api::number;

/// The spreadsheet before the write and as the write left it.
pub fn states(record: &Record) -> Result<(Book, Book)> {
    let before = read(record, &["outline", "cells"])?;
    let mut left = before.clone();
    match record.method.trim_start_matches("sheets.spreadsheets.") {
        "batchUpdate" => batch(&mut left, record)?,
        "sheets.copyTo" => {
            let source = read(record, &["source"])?;
            let id = record.param("sheetId").and_then(|id| id.parse().ok()).ok_or_else(misfit)?;
            structure::copy(&mut left, &source, id, record.answer())?;
        }
        method => values::replay(&mut left, method, record)?,
    }
    Ok((before, left))
}

fn read(record: &Record, names: &[&str]) -> Result<Book> {
    let mut book = Book::default();
    for answer in names.iter().map(|name| record.before(name)).filter(|answer| answer.is_object()) {
        book.read(&answer.to_string())?;
    }
    if book.tabs.is_empty() {
        Err(Error::failed("the spreadsheet was not read before the write"))
    } else {
        Ok(book)
    }
}

fn batch(book: &mut Book, record: &Record) -> Result<()> {
    // What only Google can work out, such as a sort's order, is read back.
    let mut echo = Book::default();
    for answer in [record.after("left"), &record.answer()["updatedSpreadsheet"]] {
        if answer.is_object() && echo.tabs.is_empty() {
            echo.read(&answer.to_string())?;
        }
    }
    for (position, request) in items(&record.body["requests"]).iter().enumerate() {
        for (kind, request) in request.as_object().into_iter().flatten() {
            apply(book, kind, request, &record.answer()["replies"][position][kind], &echo)?;
        }
    }
    Ok(())
}

fn apply(book: &mut Book, kind: &str, request: &Value, reply: &Value, echo: &Book) -> Result<()> {
    let of_objects = |verb: fn(&Kind) -> Option<[&str; 2]>| {
        KINDS
            .into_iter()
            .find(|objects| **objects != MERGE && verb(objects).is_some_and(|[name, _]| name == kind))
    };
    if let Some(objects) = of_objects(|objects| objects.add) {
        return structure::attach(book, objects, request, reply);
    }
    if let Some(objects) = of_objects(|objects| Some(objects.delete)) {
        return structure::detach(book, objects, request);
    }
    match kind {
        "addSheet" => structure::add(book, Tab::of(&reply["properties"])?),
        "duplicateSheet" => {
            structure::copy(book, &book.clone(), number(&request["sourceSheetId"]), &reply["properties"])
        }
        "deleteSheet" => structure::delete(book, number(&request["sheetId"])),
        "updateSheetProperties" => structure::update(book, request),
        "updateSpreadsheetProperties" => {
            parts::update(&mut book.properties, &request["properties"], &mask(request), &BOOK_PARTS);
            Ok(())
        }
        "updateNamedRange" => structure::update_name(book, request),
        "insertDimension" | "deleteDimension" | "appendDimension" => structure::resize(book, kind, request),
        "updateDimensionProperties" | "autoResizeDimensions" => structure::update_lines(book, request, echo),
        "updateCells" => cells::update(book, request),
        "repeatCell" => cells::repeat(book, request),
        "updateBorders" => cells::set_borders(book, request),
        "setDataValidation" => cells::set_validation(book, request),
        "mergeCells" | "unmergeCells" => cells::merge(book, request, kind == "mergeCells"),
        "copyPaste" => cells::paste(book, request),
        "sortRange" => cells::sort(book, request, echo),
        _ => Err(Error::failed("it holds a kind of request that cannot be undone")),
    }
}
