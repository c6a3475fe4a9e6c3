//! Whole rows and columns.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::references;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::mask::Mask;
use crate::patch;
use crate::spreadsheet::area::{Area, END_KEYS, START_KEYS};
use crate::spreadsheet::book::{COLUMNS, FROZEN_KEYS, ROWS, Spreadsheet, reach};
use crate::spreadsheet::cell::Cell;
use crate::spreadsheet::entry::Entry;
use crate::spreadsheet::formula::Calculator;
use crate::spreadsheet::request::{index, list_mut};

const NAMES: [&str; 2] = ["row", "column"];

fn axis(request: &Value) -> Result<usize, Error> {
    let found = ["ROWS", "COLUMNS"].iter().position(|name| *name == string(&request["dimension"]));
    found.ok_or_else(|| Error::bad_request("No dimension specified"))
}

/// The sheet, axis and indexes of a `DimensionRange`.
fn lines(book: &Spreadsheet, range: &Value) -> Result<(usize, usize, Range<usize>), Error> {
    let (sheet, axis) = (book.position(&range["sheetId"])?, axis(range)?);
    let start = index(&range["startIndex"])?.unwrap_or(0);
    let end = index(&range["endIndex"])?.unwrap_or(book.sheets[sheet].count(axis).max(start));
    require(start <= end, "endIndex cannot be before startIndex")?;
    Ok((sheet, axis, start..end))
}

/// The same, cut to the grid, in which it must start.
pub fn existing(
    book: &Spreadsheet,
    range: &Value,
    verb: &str,
) -> Result<(usize, usize, Range<usize>), Error> {
    let (sheet, axis, Range { start, end }) = lines(book, range)?;
    let (count, name) = (book.sheets[sheet].count(axis), NAMES[axis]);
    let message = format!(
        "Cannot {verb} a {name} that doesn't exist. Tried to {verb} {name} index {start} but there are only {count} {name}s."
    );
    require(start < count, message).map(|()| (sheet, axis, start..end.min(count)))
}

pub fn append(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (position, axis) = (book.position(&request["sheetId"])?, axis(request)?);
    let length = index(&request["length"])?.unwrap_or(0);
    let count = book.sheets[position].count(axis);
    book.sheets[position].set_count(axis, count + length);
    require(length > 0, "length must be greater than 0")
}

pub fn insert(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let range = &request["range"];
    require(!range["startIndex"].is_null() && !range["endIndex"].is_null(), "range must be bounded")?;
    let (sheet, axis, gap) = lines(book, range)?;
    let count = book.sheets[sheet].count(axis);
    let model = if request["inheritFromBefore"] == true {
        require(gap.start > 0, "Cannot inherit from before when inserting at index 0.")?;
        require(gap.start <= count, format!("range.startIndex is larger than current grid size ({count})"))?;
        gap.start - 1
    } else {
        let message = format!(
            "range.startIndex must be less than the grid size ({count}) if inheritFromBefore is false."
        );
        require(gap.start < count, message)?;
        gap.start
    };
    book.sheets[sheet].set_count(axis, count + gap.len());
    book.check_size()?;
    book.sheets[sheet].set_count(axis, count);
    open_gap(book, sheet, axis, gap, Some(model));
    Ok(())
}

/// Inserts blank lines that take their format from the line at `model`.
pub fn open_gap(
    book: &mut Spreadsheet,
    position: usize,
    axis: usize,
    gap: Range<usize>,
    model: Option<usize>,
) {
    fn spread<T: Clone + Default>(items: &mut Vec<T>, gap: &Range<usize>, filler: Option<T>) {
        if gap.start <= items.len() {
            items.splice(gap.start..gap.start, vec![filler.unwrap_or_default(); gap.len()]);
        }
    }
    let blank = |cell: &Cell| {
        let mut blank = Cell { entry: Entry::Empty, extra: cell.extra.clone() };
        blank.change(&serde_json::json!({"note": null, "textFormatRuns": null, "chipRuns": null}));
        blank
    };
    let sheet = &mut book.sheets[position];
    if axis == ROWS {
        let filler =
            model.and_then(|row| sheet.rows.get(row)).map(|row| Arc::new(row.iter().map(blank).collect()));
        spread(&mut sheet.rows, &gap, filler);
    } else {
        for row in &mut sheet.rows {
            let filler = model.and_then(|column| row.get(column)).map(blank);
            spread(Arc::<Vec<Cell>>::make_mut(row), &gap, filler);
        }
    }
    let filler = model.and_then(|line| sheet.metadata[axis].get(line)).cloned();
    spread(&mut sheet.metadata[axis], &gap, filler);
    sheet.set_count(axis, sheet.count(axis) + gap.len());
    let moved = |edge: usize, is_end: bool| {
        if edge >= gap.start + usize::from(is_end) { edge + gap.len() } else { edge }
    };
    shift(book, position, axis, moved);
}

pub fn delete(book: &mut Spreadsheet, range: &Value) -> Result<(), Error> {
    fn close<T>(items: &mut Vec<T>, gap: &Range<usize>) {
        items.drain(gap.start.min(items.len())..gap.end.min(items.len()));
    }
    let (position, axis, gap) = existing(book, range, "delete")?;
    let (sheet, name) = (&mut book.sheets[position], NAMES[axis]);
    let (count, frozen) = (sheet.count(axis), sheet.frozen(axis));
    require(gap.len() < count, format!("You can't delete all the {name}s on the sheet."))?;
    require(
        gap.start > frozen || gap.end < count,
        format!("Sorry, it is not possible to delete all non-frozen {name}s."),
    )?;
    if axis == ROWS {
        close(&mut sheet.rows, &gap);
    } else {
        sheet.rows.iter_mut().for_each(|row| close(Arc::<Vec<Cell>>::make_mut(row), &gap));
    }
    close(&mut sheet.metadata[axis], &gap);
    sheet.set_count(axis, count - gap.len());
    shift(book, position, axis, |edge, _| edge - (edge.clamp(gap.start, gap.end) - gap.start));
    Ok(())
}

/// Moves the edges of whatever refers to a sheet. `moved` is told whether the edge is an end.
fn shift(book: &mut Spreadsheet, position: usize, axis: usize, moved: impl Fn(usize, bool) -> usize) {
    let (id, frozen) = (book.sheets[position].id(), book.sheets[position].frozen(axis));
    if frozen > 0 {
        let count = Some(moved(frozen, true)).filter(|count| *count > 0);
        patch::merge(
            &mut book.sheets[position].properties["gridProperties"],
            &serde_json::json!({FROZEN_KEYS[axis]: count}),
        );
    }
    references::follow(book, position, axis, &moved);
    let mut follow = |range: &mut Value| {
        if range["sheetId"].as_i64().unwrap_or(0) != id {
            return true;
        }
        // A chart's anchor, and a range without an end, have only a start.
        let Some(end) = range[END_KEYS[axis]].as_u64() else {
            for key in [START_KEYS[axis], ["rowIndex", "columnIndex"][axis]] {
                if let Some(start) = range[key].as_u64() {
                    range[key] = moved(start as usize, false).into();
                }
            }
            return true;
        };
        let start = range[START_KEYS[axis]].as_u64().unwrap_or(0);
        let (start, end) = (moved(start as usize, false), moved(end as usize, true));
        range[START_KEYS[axis]] = start.into();
        range[END_KEYS[axis]] = end.into();
        start < end
    };
    // What has lost all of its cells is gone, and so is a merge of one cell.
    let cells = |range: &Value| {
        let edge = |key: &str| range[key].as_u64().unwrap_or(0);
        [ROWS, COLUMNS]
            .map(|axis| edge(END_KEYS[axis]).saturating_sub(edge(START_KEYS[axis])))
            .iter()
            .product::<u64>()
    };
    for sheet in &mut book.sheets {
        each_range(&mut sheet.parts, &mut follow);
        list_mut(&mut sheet.parts, "merges").retain(|merge| cells(merge) > 1);
        list_mut(&mut sheet.parts, "conditionalFormats").retain(|rule| !items(&rule["ranges"]).is_empty());
        list_mut(&mut sheet.parts, "protectedRanges").retain(|protection| cells(&protection["range"]) > 0);
        if cells(&sheet.parts["basicFilter"]["range"]) == 0 {
            patch::remove(&mut sheet.parts, &["basicFilter"]);
        }
    }
    book.named_ranges.retain_mut(|named| follow(&mut named["range"]));
}

/// Visits each `GridRange` in `value`, and takes out of its list one for which `keep` is false.
pub fn each_range(value: &mut Value, keep: &mut dyn FnMut(&mut Value) -> bool) -> bool {
    if END_KEYS.iter().chain(&["sheetId"]).any(|key| value.get(*key).is_some()) {
        return keep(value);
    }
    match value {
        Value::Array(items) => items.retain_mut(|item| each_range(item, keep)),
        Value::Object(members) => members.values_mut().for_each(|member| _ = each_range(member, keep)),
        _ => {}
    }
    true
}

pub fn update(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let mask = Mask::of_request("sheets", "DimensionProperties", request)?;
    let (sheet, axis, span) = existing(book, &request["range"], "update")?;
    index(&request["properties"]["pixelSize"])?;
    for line in span {
        let properties = reach(&mut book.sheets[sheet].metadata[axis], line);
        mask.update(properties, &request["properties"]);
        if properties["hiddenByUser"] == false {
            patch::remove(properties, &["hiddenByUser"]);
        }
    }
    Ok(())
}

/// A character is 7 pixels wide, and a line of text 21 high.
pub fn fit(book: &mut Spreadsheet, range: &Value) -> Result<(), Error> {
    let (sheet, axis, span) = existing(book, range, "resize")?;
    for line in span {
        let mut area = Area::whole(sheet);
        (area.start[axis], area.end[axis]) = (line, line + 1);
        let mut calculator = Calculator::new(book);
        let sizes = book.sheets[sheet].stored(&area).into_iter().map(|(row, column)| {
            let text = calculator.shown(sheet, row, column);
            if axis == COLUMNS { 7 * text.chars().count() + 6 } else { 21 * text.lines().count().max(1) }
        });
        if let Some(size) = sizes.max() {
            reach(&mut book.sheets[sheet].metadata[axis], line)["pixelSize"] = size.into();
        }
    }
    Ok(())
}
