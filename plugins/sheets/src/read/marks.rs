//! What a person sees in a sheet and its values do not show: hidden lines, merges, struck text, notes and chips.

use std::collections::{BTreeMap, BTreeSet};

use gatehouse_sdk::value::{items, without_nulls};
use gatehouse_sdk::{Reply, Value, fetch_all, json, output};

use super::grid::{self, Answer, BLOCK_FIELDS, STRUCK_FIELDS, SheetData};
use super::table::{RANGES_PER_REQUEST, Table};
use crate::a1::{Area, Span};
use crate::api::{self, unless_empty};
use crate::layout::{Sheet, area_of};
use crate::tools::Dimension;

pub const UNCHECKED: &str =
    "Hidden rows, merges, struck text and notes could not be checked. sheets_get_cells gives them.";

const RULES_UNCHECKED: &str = "In a range this large, text that only a conditional format strikes out is not named. Read it in parts for that.";

/// The format in effect takes 60 bytes for every cell. Past this many, only the cells' own formats are read.
const MOST_CELLS_IN_EFFECT: usize = 1_000_000;

/// The mask for sheets with their marks, and with `cell_fields` of each cell.
pub fn fields(cell_fields: &str) -> String {
    format!(
        "sheets(properties(title,hidden,gridProperties(rowCount,columnCount)),merges,\
         data({BLOCK_FIELDS},rowData.values({cell_fields})))"
    )
}

pub fn cell_fields() -> String {
    format!("note,chipRuns,{STRUCK_FIELDS}")
}

#[derive(Default)]
pub struct Marks {
    /// By spreadsheet and title. A sheet without marks is left out.
    sheets: BTreeMap<(String, String), SheetMarks>,
    warning: Option<&'static str>,
}

#[derive(Default, PartialEq)]
struct SheetMarks {
    is_hidden: bool,
    rows: BTreeSet<u32>,
    columns: BTreeSet<u32>,
    merges: Vec<Area>,
    /// Google's `CellData`, by row and column.
    cells: BTreeMap<(u32, u32), Value>,
}

/// The largest result that fits, out of `most` lines, with the marks of what it shows of `tables`.
/// Each table comes with its spreadsheet.
pub fn largest(
    tables: &[(&str, &Table)],
    most: usize,
    dimension: Dimension,
    build: impl Fn(usize, &Marks) -> Value,
) -> Reply {
    let mut lines = 0;
    let plain = output::largest(most, |count| {
        lines = count;
        build(count, &Marks::default())
    });
    let marks = Marks::of_tables(tables, lines, dimension);
    let result = if marks.is_empty() { plain } else { output::largest(lines, |count| build(count, &marks)) };
    Reply::new(result).warn(marks.warning())
}

impl Marks {
    /// The marks of the first `lines` of each table.
    pub fn of_tables(tables: &[(&str, &Table)], lines: usize, dimension: Dimension) -> Self {
        let shown = tables.iter().filter_map(|(id, table)| {
            let (sheet, area) = table.shown(lines, dimension)?;
            Some((*id, area.on(&sheet)))
        });
        let texts = tables.iter().flat_map(|(_, table)| table.values.iter().take(lines));
        if texts.map(|line| line.get().split(',').count()).sum::<usize>() <= MOST_CELLS_IN_EFFECT {
            return Self::fetch(shown, &cell_fields());
        }
        let marks = Self::fetch(shown, &cell_fields().replace("effectiveFormat", "userEnteredFormat"));
        Self { warning: marks.warning.or(Some(RULES_UNCHECKED)), ..marks }
    }

    /// The marks of scattered areas, in order, under the titles of their sheets. Many are read as a few larger ones.
    pub fn around<'a>(id: &str, sheets: impl IntoIterator<Item = (&'a str, Vec<Area>)>) -> Self {
        let cover =
            |one: Span, other: Span| Span { start: one.start.min(other.start), end: one.end.max(other.end) };
        let mut ranges = Vec::new();
        for (title, areas) in sheets {
            for group in areas.chunks(areas.len().div_ceil(RANGES_PER_REQUEST).max(1)) {
                let whole = group.iter().fold(group[0], |whole, area| Area {
                    rows: cover(whole.rows, area.rows),
                    columns: cover(whole.columns, area.columns),
                });
                ranges.push((id, whole.on(title)));
            }
        }
        Self::fetch(ranges.into_iter(), &cell_fields())
    }

    /// Reads the marks of ranges, each with its spreadsheet, in one round trip.
    fn fetch<'a>(ranges: impl Iterator<Item = (&'a str, String)>, cell_fields: &str) -> Self {
        let mut by_spreadsheet = BTreeMap::<_, Vec<_>>::new();
        for (id, range) in ranges {
            by_spreadsheet.entry(id).or_default().push(range);
        }
        let groups = by_spreadsheet.iter();
        let groups: Vec<_> = groups
            .flat_map(|(id, ranges)| ranges.chunks(RANGES_PER_REQUEST).map(|ranges| (*id, ranges)))
            .collect();
        let mut marks = Self::default();
        if groups.is_empty() {
            return marks;
        }
        let fields = fields(cell_fields);
        let answers = fetch_all(groups.iter().map(|(id, ranges)| {
            api::call("sheets.spreadsheets.get", id).params("ranges", *ranges).param("fields", &fields)
        }));
        for ((id, _), answer) in groups.iter().zip(answers) {
            match answer.and_then(|answer| answer.json()) {
                Ok(answer) => marks.add(id, &answer),
                Err(_) => marks.warning = Some(UNCHECKED),
            }
        }
        marks
    }

    pub fn add(&mut self, spreadsheet: &str, answer: &Answer) {
        for data in &answer.sheets {
            self.sheets
                .entry((spreadsheet.to_owned(), Sheet::of(&data.properties).title))
                .or_default()
                .add(data);
        }
        self.sheets.retain(|_, sheet| *sheet != SheetMarks::default());
    }

    pub fn is_empty(&self) -> bool {
        self.sheets.is_empty()
    }

    pub fn warning(&self) -> Option<&'static str> {
        self.warning
    }

    /// Adds to `entry`, whose `values` are the first lines of `table`, the marks that fall on them.
    pub fn annotate(&self, entry: &mut Value, spreadsheet: &str, table: &Table, dimension: Dimension) {
        let found = self.on(spreadsheet, table, items(&entry["values"]).len(), dimension);
        if let (Some(members), Value::Object(found)) = (entry.as_object_mut(), found) {
            members.extend(found);
        }
    }

    /// The marks on the first `lines` of `table`, as an object.
    pub fn on(&self, spreadsheet: &str, table: &Table, lines: usize, dimension: Dimension) -> Value {
        let Some((title, area)) = table.shown(lines, dimension) else { return json!({}) };
        let Some(sheet) = self.sheets.get(&(spreadsheet.to_owned(), title)) else { return json!({}) };
        let mut parsed = BTreeMap::<usize, Value>::new();
        let describe = |(&(row, column), cell): (&(u32, u32), &Value)| {
            if !area.overlaps(Area::cell(row, column)) {
                return None;
            }
            let (down, across) = ((row - area.rows.start) as usize, (column - area.columns.start) as usize);
            let (major, minor) = if dimension == Dimension::Rows { (down, across) } else { (across, down) };
            let line =
                parsed.entry(major).or_insert_with(|| table.values[major].get().parse().unwrap_or_default());
            let described = without_nulls(json!({
                "cell": Area::cell(row, column).to_string(),
                "struck": grid::struck(&line[minor], cell),
                "note": cell["note"],
                "chips": grid::chips(cell),
            }));
            described.as_object().is_some_and(|members| members.len() > 1).then_some(described)
        };
        let merges = sheet.merges.iter().filter(|merge| merge.overlaps(area));
        without_nulls(json!({
            "hidden": sheet.is_hidden.then_some(true),
            "hiddenRows": grid::bands(sheet.rows.iter().copied().filter(|row| area.rows.contains(*row)), Dimension::Rows),
            "hiddenColumns": grid::bands(sheet.columns.iter().copied().filter(|column| area.columns.contains(*column)), Dimension::Columns),
            "merges": unless_empty(merges.map(|merge| merge.to_string().into()).collect()),
            "cells": unless_empty(sheet.cells.iter().filter_map(describe).collect()),
        }))
    }

    /// Says in a record whether its row is hidden, and which of its `cells` are hidden, struck out or have notes.
    /// Each cell comes with its column and that column's name.
    pub fn annotate_record<'a>(
        &self,
        record: &mut Value,
        spreadsheet: &str,
        title: &str,
        row: u32,
        cells: impl Iterator<Item = (u32, &'a String, &'a Value)>,
    ) {
        let Some(sheet) = self.sheets.get(&(spreadsheet.to_owned(), title.to_owned())) else { return };
        let describe = |(column, name, value): (u32, &String, &Value)| {
            let cell = sheet.cells.get(&(row, column)).unwrap_or_default();
            let described = without_nulls(json!({
                "columnName": name,
                "hidden": sheet.columns.contains(&column).then_some(true),
                "struck": grid::struck(value, cell),
                "note": cell["note"],
                "chips": grid::chips(cell),
            }));
            described.as_object().is_some_and(|members| members.len() > 1).then_some(described)
        };
        record["hidden"] = (sheet.is_hidden || sheet.rows.contains(&row)).then_some(true).into();
        record["cells"] = unless_empty(cells.filter_map(describe).collect()).into();
        *record = without_nulls(record.take());
    }

    /// Says in `entry`, whose `value` is that of one cell, whether the cell is hidden or struck out.
    pub fn annotate_cell(&self, entry: &mut Value, spreadsheet: &str, title: &str, cell: Area) {
        let Some(sheet) = self.sheets.get(&(spreadsheet.to_owned(), title.to_owned())) else { return };
        let (row, column) = (cell.rows.start, cell.columns.start);
        let is_hidden = sheet.is_hidden || sheet.rows.contains(&row) || sheet.columns.contains(&column);
        entry["hidden"] = is_hidden.then_some(true).into();
        entry["struck"] =
            sheet.cells.get(&(row, column)).map(|cell| grid::struck(&entry["value"], cell)).into();
        *entry = without_nulls(entry.take());
    }
}

impl SheetMarks {
    fn add(&mut self, data: &SheetData) {
        const KEYS: [&str; 3] = ["note", "chipRuns", "textFormatRuns"];
        let is_marked = |(_, cell): &(Area, Value)| {
            grid::is_struck(cell) || KEYS.iter().any(|key| cell.get(key).is_some())
        };
        // Most rows have no mark, and a search of their text shows that sooner than parsing does.
        let may_be_marked = |row: &str| row.contains("true") || KEYS.iter().any(|key| row.contains(key));
        self.is_hidden = data.properties["hidden"] == true;
        self.merges.extend(data.merges.iter().map(area_of));
        self.merges.sort_by_key(|merge| (merge.rows.start, merge.columns.start));
        self.merges.dedup();
        for block in &data.data {
            self.rows.extend(block.hidden(Dimension::Rows));
            self.columns.extend(block.hidden(Dimension::Columns));
            let cells = block.rows_where(may_be_marked).flatten().filter(is_marked);
            self.cells.extend(cells.map(|(at, cell)| ((at.rows.start, at.columns.start), cell)));
        }
    }
}
