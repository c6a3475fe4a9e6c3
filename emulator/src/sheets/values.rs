//! `spreadsheets.values`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::dimensions;
use crate::call::Call;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::spreadsheet::area::{Area, OPEN, column_name};
use crate::spreadsheet::book::{COLUMNS, ROWS, Spreadsheet, reach};
use crate::spreadsheet::entry::Entry;
use crate::spreadsheet::formula::Calculator;

/// How values are read. An empty option is the default.
struct View<'a> {
    render: &'a str,
    dates: &'a str,
    by_columns: bool,
}

impl<'a> View<'a> {
    fn of_read(call: &'a Call) -> Self {
        Self {
            render: option(call, "valueRenderOption"),
            dates: option(call, "dateTimeRenderOption"),
            by_columns: option(call, "majorDimension") == "COLUMNS",
        }
    }
}

/// Batch methods take in their body what the others take in the query.
fn option<'a>(call: &'a Call, name: &str) -> &'a str {
    call.given(name).unwrap_or_else(|| string(&call.body[name]))
}

pub fn get(book: &Spreadsheet, call: &Call) -> Result<Value, Error> {
    read(book, book.parse(call.required("range"))?, &View::of_read(call))
}

pub fn batch_get(book: &Spreadsheet, call: &Call) -> Result<Value, Error> {
    let view = View::of_read(call);
    let ranges = call.repeated("ranges").into_iter().map(|range| read(book, book.parse(range)?, &view));
    let ranges = ranges.collect::<Result<Vec<_>, _>>()?;
    Ok(if ranges.is_empty() { json!({}) } else { Value::from_iter([("valueRanges", ranges)]) })
}

fn read(book: &Spreadsheet, area: Area, view: &View) -> Result<Value, Error> {
    let area = book.clip(area)?;
    let (sheet, mut calculator) = (&book.sheets[area.sheet], Calculator::new(book));
    let mut lines: Vec<Vec<Value>> = Vec::new();
    for (row, column) in sheet.stored(&area) {
        let Some(cell) = sheet.cell(row, column).filter(|cell| cell.entry != Entry::Empty) else { continue };
        let value: Value = match (view.render, &cell.entry) {
            ("FORMULA", Entry::Formula(formula)) => formula.as_str().into(),
            ("FORMULA" | "UNFORMATTED_VALUE", _) if !(cell.is_date() && view.dates == "FORMATTED_STRING") => {
                calculator.value(area.sheet, row, column).json()
            }
            _ => calculator.shown(area.sheet, row, column).into(),
        };
        let (down, across) = (row - area.start[ROWS], column - area.start[COLUMNS]);
        let (major, minor) = if view.by_columns { (across, down) } else { (down, across) };
        let line = reach(&mut lines, major);
        line.resize(minor, "".into());
        line.push(value);
    }
    let dimension = if view.by_columns { "COLUMNS" } else { "ROWS" };
    let mut answer = json!({"range": book.a1(&area), "majorDimension": dimension});
    if !lines.is_empty() {
        answer["values"] = lines.into();
    }
    Ok(answer)
}

pub fn update(book: &mut Spreadsheet, id: &str, call: &Call) -> Result<Value, Error> {
    let area = book.parse(addressed_range(call)?)?;
    write(book, id, area, &call.body, call)
}

pub fn batch_update(book: &mut Spreadsheet, id: &str, call: &Call) -> Result<Value, Error> {
    let (mut responses, mut touched) = (Vec::new(), [(); 4].map(|()| BTreeSet::new()));
    for (position, data) in items(&call.body["data"]).iter().enumerate() {
        let located = |error: Error| error.context(&format!("Invalid data[{position}]"));
        let area = book.parse(string(&data["range"])).map_err(located)?;
        responses.push(write(book, id, area, data, call).map_err(located)?);
        for ([down, across], _) in placed(data).filter(|(_, value)| !value.is_null()) {
            let (row, column) = (area.start[ROWS] + down, area.start[COLUMNS] + across);
            for (seen, place) in touched.iter_mut().zip([(row, 0), (0, column), (row, column), (0, 0)]) {
                seen.insert((area.sheet, place));
            }
        }
    }
    let totals =
        ["Rows", "Columns", "Cells", "Sheets"].iter().zip(touched).filter(|(_, seen)| !seen.is_empty());
    let mut answer: Value = totals.map(|(what, seen)| (format!("totalUpdated{what}"), seen.len())).collect();
    answer["responses"] = responses.into();
    Ok(answer)
}

/// The table is the last run of filled rows that the range touches, followed down to its end.
pub fn append(book: &mut Spreadsheet, id: &str, call: &Call) -> Result<Value, Error> {
    let range = book.clip(book.parse(addressed_range(call)?)?)?;
    let sheet = &book.sheets[range.sheet];
    let filled =
        |row: usize, column: usize| sheet.cell(row, column).is_some_and(|cell| cell.entry != Entry::Empty);
    let seed = sheet.stored(&range).into_iter().rfind(|(row, column)| filled(*row, *column));
    let table = seed.map(|(row, column)| surround(range.sheet, [row, column], filled));
    let start = table.map_or(range.start, |table| [table.end[ROWS], table.start[COLUMNS]]);
    let height = placed(&call.body).map(|([down, _], _)| down + 1).max().unwrap_or(0);

    let mut answer = table.map_or_else(|| json!({}), |table| json!({"tableRange": book.a1(&table)}));
    if call.given("insertDataOption") == Some("INSERT_ROWS") {
        dimensions::open_gap(
            book,
            range.sheet,
            ROWS,
            start[ROWS]..start[ROWS] + height,
            start[ROWS].checked_sub(1),
        );
    }
    book.sheets[range.sheet].grow_to(ROWS, start[ROWS] + height.max(1));
    answer["updates"] = write(book, id, Area { start, ..Area::whole(range.sheet) }, &call.body, call)?;
    Ok(answer)
}

/// Widens one cell until nothing but blanks lie around it.
fn surround(sheet: usize, start: [usize; 2], filled: impl Fn(usize, usize) -> bool) -> Area {
    let mut table = Area { sheet, start, end: start.map(|index| index + 1) };
    loop {
        let before = table;
        for axis in [ROWS, COLUMNS] {
            let across = table.start[1 - axis].saturating_sub(1)..table.end[1 - axis] + 1;
            let holds = |line: usize| {
                across
                    .clone()
                    .any(|other| if axis == ROWS { filled(line, other) } else { filled(other, line) })
            };
            while table.start[axis] > 0 && holds(table.start[axis] - 1) {
                table.start[axis] -= 1;
            }
            while holds(table.end[axis]) {
                table.end[axis] += 1;
            }
        }
        if table == before {
            return table;
        }
    }
}

pub fn clear(book: &mut Spreadsheet, call: &Call) -> Result<Value, Error> {
    Ok(json!({"clearedRange": empty(book, call.required("range"))?}))
}

pub fn batch_clear(book: &mut Spreadsheet, call: &Call) -> Result<Value, Error> {
    let cleared = items(&call.body["ranges"]).iter().map(|range| empty(book, string(range)));
    Ok(json!({"clearedRanges": cleared.collect::<Result<Vec<_>, _>>()?}))
}

/// Takes the values out of a range, and gives its name.
fn empty(book: &mut Spreadsheet, range: &str) -> Result<String, Error> {
    let area = book.clip(book.parse(range)?)?;
    for (row, column) in book.sheets[area.sheet].stored(&area) {
        book.sheets[area.sheet].cell_mut(row, column).enter(&"".into(), true)?;
    }
    Ok(book.a1(&area))
}

fn addressed_range(call: &Call) -> Result<&str, Error> {
    let (range, inner) = (call.required("range"), string(&call.body["range"]));
    let message = format!("Request range[{range}] does not match value's range[{inner}]");
    require(inner.is_empty() || inner == range, message).map(|()| range)
}

/// Each value of a `ValueRange` with its offset in rows and columns.
fn placed(data: &Value) -> impl Iterator<Item = ([usize; 2], &Value)> {
    let by_columns = data["majorDimension"] == "COLUMNS";
    items(&data["values"]).iter().enumerate().flat_map(move |(major, line)| {
        let offset = move |minor| if by_columns { [minor, major] } else { [major, minor] };
        items(line).iter().enumerate().map(move |(minor, value)| (offset(minor), value))
    })
}

/// A single cell only says where to start. The grid grows under a write that starts inside it.
fn write(book: &mut Spreadsheet, id: &str, area: Area, data: &Value, call: &Call) -> Result<Value, Error> {
    let input = option(call, "valueInputOption");
    require(matches!(input, "RAW" | "USER_ENTERED"), "'valueInputOption' is required but not specified")?;
    book.clip(area)?;
    let limit = if area.is_one_cell() { [OPEN, OPEN] } else { area.end };
    let mut written = Area { end: area.start.map(|index| index + 1), ..area };
    let (mut lines, mut cells) = ([BTreeSet::new(), BTreeSet::new()], 0);
    for ([down, across], value) in placed(data) {
        let (row, column) = (area.start[ROWS] + down, area.start[COLUMNS] + across);
        if row >= limit[ROWS] || column >= limit[COLUMNS] {
            let beyond = if row >= limit[ROWS] {
                format!("row [{}]", row + 1)
            } else {
                format!("column [{}]", column_name(column))
            };
            let range = book.a1(&area);
            return Err(Error::bad_request(format!(
                "Requested writing within range [{range}], but tried writing to {beyond}"
            )));
        }
        if !value.is_null() {
            book.sheets[area.sheet].cell_mut(row, column).enter(value, input == "RAW")?;
            written.end = [written.end[ROWS].max(row + 1), written.end[COLUMNS].max(column + 1)];
            lines[ROWS].insert(row);
            lines[COLUMNS].insert(column);
            cells += 1;
        }
    }
    for axis in [ROWS, COLUMNS] {
        book.sheets[area.sheet].grow_to(axis, written.end[axis]);
    }
    let mut answer = json!({"spreadsheetId": id, "updatedRange": book.a1(&written)});
    if cells > 0 {
        answer["updatedRows"] = lines[ROWS].len().into();
        answer["updatedColumns"] = lines[COLUMNS].len().into();
        answer["updatedCells"] = json!(cells);
    }
    if call.flag("includeValuesInResponse") || call.body["includeValuesInResponse"] == true {
        let view = View {
            render: option(call, "responseValueRenderOption"),
            dates: option(call, "responseDateTimeRenderOption"),
            by_columns: data["majorDimension"] == "COLUMNS",
        };
        answer["updatedData"] = read(book, written, &view)?;
    }
    Ok(answer)
}
