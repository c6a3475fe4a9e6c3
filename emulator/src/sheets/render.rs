//! The `Spreadsheet` resource.

use serde_json::{Value, json};

use super::filter;
use crate::call::Call;
use crate::error::Error;
use crate::json::items;
use crate::patch;
use crate::spreadsheet::area::Area;
use crate::spreadsheet::book::{COLUMNS, ROWS, Spreadsheet, reach};
use crate::spreadsheet::cell::Cell;
use crate::spreadsheet::entry::Entry;
use crate::spreadsheet::formula::Calculator;

/// A field mask overrides the flag. `under` is the member of the answer that holds the spreadsheet.
pub fn wants_cells(call: &Call, under: Option<&str>, flag: bool) -> bool {
    let Some(mask) = &call.mask else { return flag };
    let probe = json!({"sheets": {"data": true}});
    let selected = match under {
        Some(key) => mask.select(json!({key: probe}))[key].take(),
        None => mask.select(probe),
    };
    selected["sheets"]["data"] == true
}

/// With `ranges`, only the sheets that they touch.
pub fn spreadsheet(
    book: &Spreadsheet,
    id: &str,
    ranges: &[&str],
    with_cells: bool,
    with_comments: bool,
) -> Result<Value, Error> {
    let areas = ranges.iter().map(|range| book.parse(range)).collect::<Result<_, _>>()?;
    with_areas(book, id, areas, with_cells, with_comments)
}

/// `spreadsheets.getByDataFilter`.
pub fn filtered(book: &Spreadsheet, id: &str, call: &Call) -> Result<Value, Error> {
    let area = |filter: &Value| match (filter["a1Range"].as_str(), filter.get("gridRange")) {
        (Some(range), None) => book.parse(range),
        (None, Some(range)) => book.unclipped(range),
        _ => Err(Error::not_emulated("a data filter that is not one range")),
    };
    let areas = items(&call.body["dataFilters"]).iter().map(area).collect::<Result<_, _>>()?;
    with_areas(book, id, areas, wants_cells(call, None, call.body["includeGridData"] == true), false)
}

fn with_areas(
    book: &Spreadsheet,
    id: &str,
    mut areas: Vec<Area>,
    with_cells: bool,
    with_comments: bool,
) -> Result<Value, Error> {
    let is_partial = !areas.is_empty();
    if areas.is_empty() {
        areas.extend((0..book.sheets.len()).map(Area::whole));
    }
    let mut sheets = Vec::new();
    for (position, sheet) in book.sheets.iter().enumerate() {
        let own = areas.iter().filter(|area| area.sheet == position).map(|area| book.clip(*area));
        let own = own.collect::<Result<Vec<_>, _>>()?;
        let mut resource = json!({"properties": book.sheet_properties(position)});
        if with_cells {
            resource["data"] = own.iter().map(|area| grid_data(book, area)).collect();
        }
        patch::merge(&mut resource, &sheet.parts);
        if is_partial {
            let is_touched = |merge: &&Value| {
                book.unclipped(merge).is_ok_and(|merge| own.iter().any(|area| area.overlaps(&merge)))
            };
            resource["merges"] = items(&sheet.parts["merges"]).iter().filter(is_touched).cloned().collect();
        }
        if !with_comments {
            patch::remove(&mut resource, &["commentAnchors"]);
        }
        patch::drop_empty(&mut resource);
        sheets.extend((!own.is_empty()).then_some(resource));
    }
    let mut answer = json!({
        "spreadsheetId": id,
        "properties": book.properties,
        "namedRanges": book.named_ranges,
        "spreadsheetUrl": format!("https://docs.google.com/spreadsheets/d/{id}/edit"),
    });
    answer["sheets"] = sheets.into();
    if with_comments {
        answer["comments"] = book.comments.clone().into();
    }
    patch::drop_empty(&mut answer);
    Ok(answer)
}

fn grid_data(book: &Spreadsheet, area: &Area) -> Value {
    let (sheet, mut calculator) = (&book.sheets[area.sheet], Calculator::new(book));
    let mut rows: Vec<Vec<Value>> = Vec::new();
    for (row, column) in sheet.stored(area) {
        let used = sheet.cell(row, column).filter(|cell| cell.entry != Entry::Empty || cell.extra.is_some());
        if let Some(cell) = used {
            let line = reach(&mut rows, row - area.start[ROWS]);
            line.resize(column - area.start[COLUMNS], json!({}));
            line.push(cell_data(cell, &calculator.value(area.sheet, row, column)));
        }
    }
    let row_data = |cells: Vec<Value>| Value::from_iter((!cells.is_empty()).then_some(("values", cells)));
    let mut data = Value::from_iter([("rowData", rows.into_iter().map(row_data).collect::<Value>())]);
    let filtered = filter::hidden_rows(book, area.sheet);
    for (axis, start, key, pixels) in
        [(ROWS, "startRow", "rowMetadata", 21), (COLUMNS, "startColumn", "columnMetadata", 100)]
    {
        if area.start[axis] > 0 {
            data[start] = area.start[axis].into();
        }
        let describe = |line: usize| {
            let mut properties = json!({"pixelSize": pixels});
            if let Some(set) = sheet.metadata[axis].get(line).filter(|set| set.is_object()) {
                patch::merge(&mut properties, set);
            }
            if axis == ROWS && filtered.contains(&line) {
                properties["hiddenByFilter"] = true.into();
            }
            properties
        };
        data[key] = area.span(axis).map(describe).collect();
    }
    patch::drop_empty(&mut data);
    data
}

fn cell_data(cell: &Cell, value: &Entry) -> Value {
    let mut data = cell.data();
    if *value != Entry::Empty {
        data["effectiveValue"] = value.extended();
        data["formattedValue"] = cell.show(value).into();
    }
    let mut format = json!({
        "backgroundColor": {"red": 1, "green": 1, "blue": 1},
        "verticalAlignment": "BOTTOM",
        "wrapStrategy": "OVERFLOW_CELL",
        "textFormat": {"fontFamily": "Arial", "fontSize": 10, "bold": false, "italic": false},
    });
    if let Some(entered) = data.get("userEnteredFormat") {
        patch::merge(&mut format, entered);
    }
    let link = match (&cell.entry, items(&data["textFormatRuns"])) {
        (Entry::Formula(formula), _) if formula.starts_with("=HYPERLINK(\"") => formula.split('"').nth(1),
        (_, [whole]) if whole["startIndex"].as_u64().unwrap_or(0) == 0 => {
            whole["format"]["link"]["uri"].as_str()
        }
        _ => format["textFormat"]["link"]["uri"].as_str(),
    };
    if let Some(link) = link.map(str::to_owned) {
        data["hyperlink"] = link.into();
    }
    data["effectiveFormat"] = format;
    data
}
