//! Copying and moving cells.

use serde_json::{Value, json};

use super::references;
use crate::error::Error;
use crate::json::string;
use crate::spreadsheet::area::Area;
use crate::spreadsheet::book::{COLUMNS, ROWS, Spreadsheet};
use crate::spreadsheet::cell::Cell;
use crate::spreadsheet::formula::Calculator;

/// The source repeats over a destination that is a multiple of it, and is never cut to a smaller one.
pub fn copy(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (source, mut target) = (book.area(&request["source"])?, book.area(&request["destination"])?);
    let axes = if request["pasteOrientation"] == "TRANSPOSE" { [COLUMNS, ROWS] } else { [ROWS, COLUMNS] };
    let size = axes.map(|axis| source.span(axis).len());
    for axis in [ROWS, COLUMNS] {
        if target.span(axis).is_empty() || !target.span(axis).len().is_multiple_of(size[axis]) {
            target.end[axis] = target.start[axis] + size[axis];
        }
    }
    let before = book.clone();
    let mut calculator = Calculator::new(&before);
    for (row, column) in target.cells() {
        let to = [row, column];
        let within = [ROWS, COLUMNS].map(|axis| (to[axis] - target.start[axis]) % size[axis]);
        let from = [ROWS, COLUMNS].map(|axis| source.start[axis] + within[axes[axis]]);
        let cell = references::carried(&taken(&before, source, from, request, &mut calculator), from, to);
        put(book, target.sheet, to, cell, request)?;
    }
    Ok(())
}

/// A formula that is moved keeps its references.
pub fn cut(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (source, target) = (book.area(&request["source"])?, book.onward_from(&request["destination"])?);
    let before = book.clone();
    let mut calculator = Calculator::new(&before);
    for (row, column) in before.sheets[source.sheet].stored(&source) {
        *book.sheets[source.sheet].cell_mut(row, column) = Cell::default();
    }
    for from in source.cells().map(<[usize; 2]>::from) {
        let to = [ROWS, COLUMNS].map(|axis| target.start[axis] + from[axis] - source.start[axis]);
        put(book, target.sheet, to, taken(&before, source, from, request, &mut calculator), request)?;
    }
    Ok(())
}

fn taken(
    book: &Spreadsheet,
    source: Area,
    [row, column]: [usize; 2],
    request: &Value,
    calculator: &mut Calculator,
) -> Cell {
    let mut cell = book.sheets[source.sheet].cell(row, column).cloned().unwrap_or_default();
    if request["pasteType"] == "PASTE_VALUES" {
        cell.entry = calculator.value(source.sheet, row, column);
    }
    cell
}

fn put(
    book: &mut Spreadsheet,
    sheet: usize,
    [row, column]: [usize; 2],
    cell: Cell,
    request: &Value,
) -> Result<(), Error> {
    let sheet = &mut book.sheets[sheet];
    sheet.grow_to(ROWS, row + 1);
    sheet.grow_to(COLUMNS, column + 1);
    let target = sheet.cell_mut(row, column);
    let mut replace = |key: &str| {
        target.change(&json!({key: null}));
        target.change(&json!({key: cell.data()[key]}));
    };
    match string(&request["pasteType"]) {
        "" | "PASTE_NORMAL" => *target = cell,
        "PASTE_VALUES" | "PASTE_FORMULA" => target.entry = cell.entry,
        "PASTE_FORMAT" => replace("userEnteredFormat"),
        "PASTE_DATA_VALIDATION" => replace("dataValidation"),
        other => return Err(Error::not_emulated(other)),
    }
    Ok(())
}
