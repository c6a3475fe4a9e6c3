//! Requests for a rectangle of cells.

use std::collections::HashMap;
use std::ops::Range;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value, json};

use super::request::{mask, misfit, tab_of};
use super::structure::grow;
use crate::a1::MAX_CELLS;
use crate::api::number;
use crate::formula::{self, COLUMNS, ROWS};
use crate::layout::area_of;
use crate::undo::book::{Book, Tab};
use crate::undo::cell::{Cell, Entry, PARTS};
use crate::undo::objects::{MERGE, Object};
use crate::undo::parts;

pub fn within([rows, columns]: &[Range<u32>; 2]) -> impl Iterator<Item = [u32; 2]> + use<> {
    let columns = columns.clone();
    rows.clone().flat_map(move |row| columns.clone().map(move |column| [row, column]))
}

fn corner(area: &[Range<u32>; 2]) -> [u32; 2] {
    [area[ROWS].start, area[COLUMNS].start]
}

fn area<'a>(book: &'a mut Book, range: &Value) -> Result<(&'a mut Tab, [Range<u32>; 2])> {
    let tab = tab_of(book, range)?;
    let area = tab.clip(area_of(range));
    Ok((tab, area))
}

fn carried(entry: &Entry, from: [u32; 2], to: [u32; 2]) -> Entry {
    entry.rewritten(|text| Some(formula::carried(text, from, to))).unwrap_or_default()
}

fn covers_value(mask: &[String]) -> bool {
    mask.iter().any(|path| path.is_empty() || path.starts_with("userEnteredValue"))
}

/// Updates a cell from Google's `CellData`.
fn apply(cell: &mut Cell, mask: &[String], source: &Value) {
    if covers_value(mask) {
        let mut data = json!({"userEnteredValue": cell.entry.to_json()});
        parts::update(&mut data, source, mask, &[]);
        let given = Entry::of(&source["userEnteredValue"]);
        cell.enter(if given == Entry::Empty { Entry::of(&data["userEnteredValue"]) } else { given });
    }
    cell.edit(|rest| {
        parts::update(rest, source, mask, &PARTS);
        parts::set(rest, "userEnteredValue", &Value::Null);
    });
}

pub fn update(book: &mut Book, request: &Value) -> Result<()> {
    let (mask, start) = (mask(request), &request["start"]);
    let (tab, area) = area(book, request.get("range").unwrap_or(start))?;
    let [top, left] = if start.is_null() {
        corner(&area)
    } else {
        ["rowIndex", "columnIndex"].map(|key| number(&start[key]))
    };
    if start.is_null() {
        let stored: Vec<_> = within(&area).filter(|at| !tab.cell(*at).is_blank()).collect();
        for at in stored {
            apply(tab.cell_mut(at), &mask, &json!({}));
        }
    }
    for (row, cells) in (top..area[ROWS].end).zip(items(&request["rows"])) {
        for (column, source) in (left..area[COLUMNS].end).zip(items(&cells["values"])) {
            apply(tab.cell_mut([row, column]), &mask, source);
        }
    }
    Ok(())
}

/// Changes each cell of an area. Cells that shared all but their value go on sharing it.
fn each(tab: &mut Tab, area: &[Range<u32>; 2], change: impl Fn(&mut Cell)) {
    let mut last: Option<(Cell, Cell)> = None;
    for at in within(area) {
        let cell = tab.cell_mut(at);
        match &last {
            Some((old, new)) if old.rest == cell.rest => {
                (cell.rest, cell.is_written) = (new.rest.clone(), true)
            }
            _ => {
                let old = cell.clone();
                change(cell);
                last = Some((old, cell.clone()));
            }
        }
    }
}

pub fn repeat(book: &mut Book, request: &Value) -> Result<()> {
    let (mask, (tab, area)) = (mask(request), area(book, &request["range"])?);
    if !covers_value(&mask) {
        each(tab, &area, |cell| apply(cell, &mask, &request["cell"]));
        return Ok(());
    }
    for at in within(&area) {
        let cell = tab.cell_mut(at);
        apply(cell, &mask, &request["cell"]);
        cell.entry = carried(&cell.entry, corner(&area), at);
    }
    Ok(())
}

pub fn set_validation(book: &mut Book, request: &Value) -> Result<()> {
    let (tab, area) = area(book, &request["range"])?;
    each(tab, &area, |cell| cell.edit(|rest| parts::set(rest, "dataValidation", &request["rule"])));
    Ok(())
}

pub fn set_borders(book: &mut Book, request: &Value) -> Result<()> {
    let (tab, area) = area(book, &request["range"])?;
    for (axis, sides, inner) in
        [(ROWS, ["top", "bottom"], "innerHorizontal"), (COLUMNS, ["left", "right"], "innerVertical")]
    {
        let Range { start, end } = area[axis];
        let (second, last) = (end.min(start + 1), start.max(end.saturating_sub(1)));
        let strips = [
            (0, sides[0], start..second),
            (0, inner, second..end),
            (1, inner, start..last),
            (1, sides[1], last..end),
        ];
        for (side, key, lines) in strips {
            let Some(border) = request.get(key) else { continue };
            let border = if border["style"] == "NONE" { &Value::Null } else { border };
            let (mut strip, path) = (area.clone(), format!("userEnteredFormat.borders.{}", sides[side]));
            strip[axis] = lines;
            each(tab, &strip, |cell| cell.edit(|rest| parts::set(rest, &path, border)));
        }
    }
    Ok(())
}

/// Takes away the merges in a range, and with `merges` makes new ones, each of which keeps only its first value.
pub fn merge(book: &mut Book, request: &Value, merges: bool) -> Result<()> {
    let (tab, [rows, columns]) = area(book, &request["range"])?;
    let strips: Vec<[Range<u32>; 2]> = match request["mergeType"].as_str() {
        _ if !merges => Vec::new(),
        Some("MERGE_ROWS") => rows.map(|row| [row..row + 1, columns.clone()]).collect(),
        Some("MERGE_COLUMNS") => columns.map(|column| [rows.clone(), column..column + 1]).collect(),
        _ => vec![[rows, columns]],
    };
    let (id, mut added) = (tab.id, Vec::new());
    for strip in strips.iter().filter(|strip| within(strip).nth(1).is_some()) {
        for at in within(strip).skip(1) {
            if !tab.cell(at).is_blank() {
                tab.cell_mut(at).enter(Entry::Empty);
            }
        }
        let [rows, columns] = strip;
        let json = json!({
            "sheetId": id,
            "startRowIndex": rows.start,
            "endRowIndex": rows.end,
            "startColumnIndex": columns.start,
            "endColumnIndex": columns.end,
        });
        added.push(Object { kind: &MERGE, tab: id, json, origin: None });
    }
    let whole = area_of(&request["range"]);
    book.objects.retain(|object| {
        !(*object.kind == MERGE && object.tab == id && area_of(&object.json).overlaps(whole))
    });
    book.objects.extend(added);
    Ok(())
}

/// The source repeats over a destination that is a multiple of it, and is never cut to a smaller one.
pub fn paste(book: &mut Book, request: &Value) -> Result<()> {
    let (home, source) = area(book, &request["source"])?;
    let taken: HashMap<_, _> = within(&source).map(|at| (at, home.cell(at).clone())).collect();
    let (tab, mut target) = area(book, &request["destination"])?;
    for axis in [ROWS, COLUMNS] {
        if source[axis].is_empty() {
            return Err(misfit());
        }
        if target[axis].is_empty() || !target[axis].len().is_multiple_of(source[axis].len()) {
            target[axis].end = target[axis].start + source[axis].len() as u32;
        }
        grow(tab, axis, target[axis].end)?;
    }
    for to in within(&target) {
        let from = [ROWS, COLUMNS]
            .map(|axis| source[axis].start + (to[axis] - target[axis].start) % source[axis].len() as u32);
        let (original, cell) = (&taken[&from], tab.cell_mut(to));
        let mut replace = |key: &str| cell.edit(|rest| parts::set(rest, key, &original.rest()[key]));
        match request["pasteType"].as_str().unwrap_or("PASTE_NORMAL") {
            "PASTE_FORMAT" => replace("userEnteredFormat"),
            "PASTE_DATA_VALIDATION" => replace("dataValidation"),
            "PASTE_FORMULA" => cell.enter(carried(&original.entry, from, to)),
            _ => {
                *cell =
                    Cell { entry: carried(&original.entry, from, to), is_written: true, ..original.clone() }
            }
        }
    }
    Ok(())
}

/// Google's order for text depends on the locale, so the rows take the order that their keys have in `echo`.
pub fn sort(book: &mut Book, request: &Value, echo: &Book) -> Result<()> {
    let (tab, [rows, columns]) = area(book, &request["range"])?;
    let unknown = || Error::failed("the order that the sort gave is not known");
    let sorted = echo.tab(tab.id).ok_or_else(unknown)?;
    // A formula can change its result as it moves, or lose a reference, so each pass asks less of it.
    let key = |tab: &Tab, row: u32, pass: u8| -> Vec<String> {
        let describe = |cell: &Cell| match (&cell.entry, pass) {
            (Entry::Formula(text), 0 | 1) => {
                let result = (pass == 0).then(|| Entry::of(&cell.rest()["effectiveValue"]));
                format!("{} {result:?}", formula::carried(text, [row, 0], [MAX_CELLS as u32, 0]))
            }
            (Entry::Formula(_), _) => String::new(),
            (entry, _) => format!("{entry:?}"),
        };
        items(&request["sortSpecs"])
            .iter()
            .map(|spec| describe(tab.cell([row, number(&spec["dimensionIndex"])])))
            .collect()
    };
    let rows: Vec<_> = (rows.start..rows.end.min(tab.rows.len() as u32)).collect();
    let (mut sources, mut targets, mut moves) = (rows.clone(), rows, Vec::new());
    for pass in 0..3 {
        // Rows with equal keys keep their order.
        let mut waiting = HashMap::<_, Vec<u32>>::new();
        for row in sources.into_iter().rev() {
            waiting.entry(key(tab, row, pass)).or_default().push(row);
        }
        targets.retain(|row| {
            let source = waiting.get_mut(&key(sorted, *row, pass)).and_then(Vec::pop);
            moves.extend(source.map(|source| (*row, source)));
            source.is_none()
        });
        sources = waiting.into_values().flatten().collect();
        sources.sort_unstable();
    }
    if !targets.is_empty() {
        return Err(unknown());
    }
    let before = tab.rows.clone();
    for (row, source) in moves {
        let width = before[row as usize].len().max(before[source as usize].len()) as u32;
        for column in (columns.start..columns.end.min(width)).filter(|_| source != row) {
            let original = before[source as usize].get(column as usize).cloned().unwrap_or_default();
            let entry = carried(&original.entry, [source, column], [row, column]);
            *tab.cell_mut([row, column]) = Cell { entry, is_written: true, is_sorted: true, ..original };
        }
    }
    Ok(())
}
