//! A sheet's basic filter, and the rows that it hides.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::error::Error;
use crate::json::{items, string};
use crate::patch;
use crate::spreadsheet::book::{ROWS, Spreadsheet};
use crate::spreadsheet::entry::Entry;
use crate::spreadsheet::formula::Calculator;

pub fn set(book: &mut Spreadsheet, filter: &Value) -> Result<(), Error> {
    let (area, mut filter) = (book.area(&filter["range"])?, filter.clone());
    filter["range"] = book.grid_range(&area);
    book.sheets[area.sheet].parts["basicFilter"] = filter;
    Ok(())
}

pub fn clear(book: &mut Spreadsheet, sheet_id: &Value) -> Result<(), Error> {
    let position = book.position(sheet_id)?;
    patch::remove(&mut book.sheets[position].parts, &["basicFilter"]);
    Ok(())
}

/// The first row of the filter is its header, which always shows.
pub fn hidden_rows(book: &Spreadsheet, sheet: usize) -> BTreeSet<usize> {
    let filter = &book.sheets[sheet].parts["basicFilter"];
    let Some(area) = filter.get("range").and_then(|range| book.area(range).ok()) else {
        return BTreeSet::new();
    };
    let specs = items(&filter["filterSpecs"]).iter();
    let specs =
        specs.map(|spec| (spec["columnIndex"].as_u64().unwrap_or(0) as usize, &spec["filterCriteria"]));
    let older = filter["criteria"].as_object().into_iter().flatten();
    let criteria: Vec<_> =
        specs.chain(older.filter_map(|(column, criteria)| Some((column.parse().ok()?, criteria)))).collect();
    let mut calculator = Calculator::new(book);
    let is_hidden = |row: &usize| {
        criteria.iter().any(|&(column, criteria)| {
            let (value, shown) =
                (calculator.value(sheet, *row, column), calculator.shown(sheet, *row, column));
            items(&criteria["hiddenValues"]).iter().any(|hidden| *hidden == shown)
                || !meets(&criteria["condition"], &value, &shown)
        })
    };
    area.span(ROWS).skip(1).filter(is_hidden).collect()
}

/// A condition that is not listed here hides nothing.
fn meets(condition: &Value, value: &Entry, shown: &str) -> bool {
    let operand = string(&condition["values"][0]["userEnteredValue"]).to_lowercase();
    let order = match value {
        Entry::Number(number) => operand.parse().ok().and_then(|operand: f64| number.partial_cmp(&operand)),
        _ => None,
    };
    match string(&condition["type"]) {
        "BLANK" => shown.is_empty(),
        "NOT_BLANK" => !shown.is_empty(),
        "TEXT_EQ" => shown.to_lowercase() == operand,
        "TEXT_CONTAINS" => shown.to_lowercase().contains(&operand),
        "NUMBER_EQ" => order.is_some_and(|order| order.is_eq()),
        "NUMBER_GREATER" => order.is_some_and(|order| order.is_gt()),
        "NUMBER_LESS" => order.is_some_and(|order| order.is_lt()),
        _ => true,
    }
}
