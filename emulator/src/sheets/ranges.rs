//! Requests that change a rectangle of cells.

use std::cmp::Ordering;

use serde_json::{Value, json};

use super::{colors, references};
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::mask::Mask;
use crate::patch;
use crate::spreadsheet::area::Area;
use crate::spreadsheet::book::{COLUMNS, ROWS, Spreadsheet};
use crate::spreadsheet::cell::Cell;
use crate::spreadsheet::entry::Entry;
use crate::spreadsheet::formula::Calculator;
use crate::spreadsheet::request::{index, list_mut};

fn apply(cell: &mut Cell, mask: &Mask, source: &Value) -> Result<(), Error> {
    let mut data = cell.data();
    if mask.includes("userEnteredValue") {
        patch::remove(&mut data, &["textFormatRuns", "chipRuns"]);
    }
    mask.update(&mut data, source);
    colors::settle(&cell.data(), &mut data);
    *cell = Cell::from_data(&data)?;
    Ok(())
}

pub fn repeat(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (mask, area) = (Mask::of_request("sheets", "CellData", request)?, book.area(&request["range"])?);
    let sheet = &mut book.sheets[area.sheet];
    for (row, column) in area.cells() {
        let cell = sheet.cell_mut(row, column);
        apply(cell, &mask, &request["cell"])?;
        if mask.includes("userEnteredValue") {
            *cell = references::carried(cell, area.start, [row, column]);
        }
    }
    Ok(())
}

/// Unlike a write of values, this never grows the grid.
pub fn update(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (mask, start) = (Mask::of_request("sheets", "CellData", request)?, &request["start"]);
    require(start.is_null() != request["range"].is_null(), "Exactly one of start and range must be set.")?;
    let area = if start.is_null() { book.area(&request["range"])? } else { book.onward_from(start)? };
    let (sheet, rows) = (&mut book.sheets[area.sheet], items(&request["rows"]));
    if start.is_null() {
        for (row, column) in sheet.stored(&area) {
            apply(sheet.cell_mut(row, column), &mask, &json!({}))?;
        }
    }
    for (row, cells) in (area.start[ROWS]..).zip(rows) {
        for (column, source) in (area.start[COLUMNS]..).zip(items(&cells["values"])) {
            let inside = row < area.end[ROWS] && column < area.end[COLUMNS];
            require(
                inside,
                format!("Attempting to write row {row}, column {column}, beyond the last requested."),
            )?;
            apply(sheet.cell_mut(row, column), &mask, source)?;
        }
    }
    Ok(())
}

pub fn set_borders(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let area = book.area(&request["range"])?;
    for (row, column) in area.cells() {
        let sides = [
            ("top", row == area.start[ROWS], "innerHorizontal"),
            ("bottom", row + 1 == area.end[ROWS], "innerHorizontal"),
            ("left", column == area.start[COLUMNS], "innerVertical"),
            ("right", column + 1 == area.end[COLUMNS], "innerVertical"),
        ];
        for (side, is_outer, inner) in sides {
            let Some(border) = request.get(if is_outer { side } else { inner }) else { continue };
            let cell = book.sheets[area.sheet].cell_mut(row, column);
            cell.change(&json!({"userEnteredFormat": {"borders": {side: null}}}));
            if border["style"] != "NONE" {
                cell.change(&json!({"userEnteredFormat": {"borders": {side: border}}}));
            }
        }
    }
    Ok(())
}

pub fn merge(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let area = book.area(&request["range"])?;
    unmerge(book, area)?;
    let strips = |axis: usize| -> Vec<Area> {
        let strip = |line: usize| {
            let mut strip = area;
            (strip.start[axis], strip.end[axis]) = (line, line + 1);
            strip
        };
        area.span(axis).map(strip).collect()
    };
    let merges = match string(&request["mergeType"]) {
        "MERGE_ROWS" => strips(ROWS),
        "MERGE_COLUMNS" => strips(COLUMNS),
        _ => vec![area],
    };
    for merged in merges.into_iter().filter(|merged| !merged.is_one_cell()) {
        let range = book.grid_range(&merged);
        let sheet = &mut book.sheets[area.sheet];
        for (row, column) in sheet.stored(&merged).into_iter().filter(|cell| [cell.0, cell.1] != merged.start)
        {
            sheet.cell_mut(row, column).enter(&"".into(), true)?;
        }
        list_mut(&mut sheet.parts, "merges").push(range);
    }
    Ok(())
}

fn merges(book: &Spreadsheet, sheet: usize) -> Result<Vec<Area>, Error> {
    items(&book.sheets[sheet].parts["merges"]).iter().map(|range| book.unclipped(range)).collect()
}

pub fn unmerge(book: &mut Spreadsheet, area: Area) -> Result<(), Error> {
    let (touched, kept): (Vec<_>, Vec<_>) =
        merges(book, area.sheet)?.into_iter().partition(|merged| merged.overlaps(&area));
    let message = "You must select all cells in a merged range to merge or unmerge them.";
    require(touched.iter().all(|merged| area.contains(merged)), message)?;
    book.sheets[area.sheet].parts["merges"] = kept.iter().map(|merged| book.grid_range(merged)).collect();
    Ok(())
}

/// A key's index counts from the sheet's first column, not the range's.
pub fn sort(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let area = book.area(&request["range"])?;
    let is_tall = |merged: &Area| merged.overlaps(&area) && merged.span(ROWS).len() > 1;
    require(
        !merges(book, area.sheet)?.iter().any(is_tall),
        "You can't sort a range containing vertical merges.",
    )?;
    let mut keys = Vec::new();
    for spec in items(&request["sortSpecs"]) {
        let column = index(&spec["dimensionIndex"])?.unwrap_or(0);
        require(area.span(COLUMNS).contains(&column), "The sort column must be within the range.")?;
        keys.push((column, spec["sortOrder"] == "DESCENDING"));
    }
    let before = book.sheets[area.sheet].clone();
    let mut order: Vec<usize> = (area.start[ROWS]..area.end[ROWS].min(before.rows.len())).collect();
    let mut calculator = Calculator::new(book);
    order.sort_by(|one, other| {
        keys.iter().fold(Ordering::Equal, |so_far, &(column, descending)| {
            let [one, other] = [*one, *other].map(|row| calculator.value(area.sheet, row, column));
            so_far.then(compare(&one, &other, descending))
        })
    });
    for (row, source) in area.span(ROWS).zip(order) {
        for column in area.span(COLUMNS) {
            *book.sheets[area.sheet].cell_mut(row, column) = before
                .cell(source, column)
                .map(|cell| references::carried(cell, [source, column], [row, column]))
                .unwrap_or_default();
        }
    }
    Ok(())
}

/// Numbers come before text, and blanks come last in either direction.
fn compare(one: &Entry, other: &Entry, descending: bool) -> Ordering {
    let ascending = match (one, other) {
        (Entry::Empty, _) | (_, Entry::Empty) => {
            return (*one == Entry::Empty).cmp(&(*other == Entry::Empty));
        }
        (Entry::Number(one), Entry::Number(other)) => one.total_cmp(other),
        (Entry::Number(_), _) => Ordering::Less,
        (_, Entry::Number(_)) => Ordering::Greater,
        _ => one.text().to_lowercase().cmp(&other.text().to_lowercase()),
    };
    if descending { ascending.reverse() } else { ascending }
}
