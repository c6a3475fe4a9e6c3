//! Merging and sorting.

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Result, Value, json};

use super::{change, changed};
use crate::a1::{Area, Span, column_index};
use crate::layout::{Layout, Place};
use crate::read::table::Table;
use crate::tools::{MergeCellsArgs, MergeMode, SortKey, SortRangeArgs};
use crate::{api, formula};

pub fn merge(args: MergeCellsArgs) -> Result<Value> {
    change(&args.spreadsheet_id, &args.range, |place| {
        if args.mode != MergeMode::None {
            check_nothing_is_lost(&args.spreadsheet_id, place, args.mode)?;
        }
        let range = place.grid_range();
        let merge = |kind: &str| json!({"mergeCells": {"range": range, "mergeType": kind}});
        Ok(vec![match args.mode {
            MergeMode::All => merge("MERGE_ALL"),
            MergeMode::Rows => merge("MERGE_ROWS"),
            MergeMode::Columns => merge("MERGE_COLUMNS"),
            MergeMode::None => json!({"unmergeCells": {"range": range}}),
        }])
    })
}

fn entered(spreadsheet: &str, place: Place) -> Result<Table> {
    api::call("sheets.spreadsheets.values.get", spreadsheet)
        .param("range", place.notation())
        .param("valueRenderOption", "FORMULA")
        .send_json()
}

/// A merge keeps only its first cell, so every other must be empty or the same.
fn check_nothing_is_lost(spreadsheet: &str, place: Place, mode: MergeMode) -> Result<()> {
    let table = entered(spreadsheet, place)?;
    let top = table.lines().next().unwrap_or_default();
    for (row, cells) in (place.area.rows.start..).zip(table.lines()) {
        let is_lost = |&(across, cell): &(usize, &Value)| {
            let kept = match mode {
                MergeMode::Rows => cells.first(),
                MergeMode::Columns => top.get(across),
                MergeMode::All | MergeMode::None => top.first(),
            };
            *cell != "" && Some(cell) != kept
        };
        if let Some((across, _)) = cells.iter().enumerate().find(is_lost) {
            let cell = Area::cell(row, place.area.columns.start + across as u32);
            return Err(Error::failed(format!("merging would erase the value in {cell}"))
                .with_hint("A merge keeps only its top-left cell. Move or clear the other values first."));
        }
    }
    Ok(())
}

pub fn sort(args: SortRangeArgs) -> Result<Value> {
    let layout = Layout::fetch(&args.spreadsheet_id)?;
    let place = layout.place(&args.range)?;
    let mut body = below_headers(&layout, place, args.header_rows);
    if body.area.rows.start >= body.area.rows.end.unwrap_or(place.sheet.rows) {
        return Err(Error::usage("the range has no rows below header_rows and the frozen rows")
            .with_hint("Widen the range, or unfreeze the rows with sheets_update_sheet."));
    }
    let keys = args.sort_by.iter().flatten();
    let mut specs = keys.map(|key| spec(key, place)).collect::<Result<Vec<_>>>()?;
    if specs.is_empty() {
        specs.push(json!({"dimensionIndex": place.area.columns.start, "sortOrder": "ASCENDING"}));
    }
    let totals = totals_row(&args.spreadsheet_id, body)?;
    body.area.rows.end = totals.or(body.area.rows.end);
    let column =
        |spec: &Value| Area { columns: Span::sized(api::number(&spec["dimensionIndex"]), 1), ..body.area };
    let keys = specs.iter().map(|spec| column(spec).on(&place.sheet.title)).collect();
    let request = json!({"sortRange": {"range": body.grid_range(), "sortSpecs": specs}});
    api::apply_and_echo(&args.spreadsheet_id, vec![request], keys)?;
    let mut result = changed(&args.spreadsheet_id, place);
    result["headerRows"] = (body.area.rows.start - place.area.rows.start).into();
    if let Some(row) = totals {
        result["totalsRow"] = (row + 1).into();
    }
    Ok(result)
}

/// The first row of the totals that end `body`, which a sort would break. Refuses a sort that would break its rows.
fn totals_row(spreadsheet: &str, body: Place) -> Result<Option<u32>> {
    let Area { rows, columns } = body.area;
    let is_one_column = columns.count() == Some(1);
    let around =
        Span { start: columns.start.saturating_sub(1), end: Some(body.sheet.columns.min(columns.start + 2)) };
    let columns_read = if is_one_column { around } else { columns };
    let table = entered(spreadsheet, Place { area: Area { rows, columns: columns_read }, ..body })?;
    let mut totals = None;
    for (row, cells) in (rows.start..).zip(table.lines()) {
        let cells = || (columns_read.start..).zip(&cells).filter(|(_, cell)| **cell != "");
        let is_formula = |cell: &Value| text(cell).starts_with('=');
        if cells().any(|(column, cell)| !columns.contains(column) && !is_formula(cell)) {
            return Err(Error::usage("sorting one column would part its cells from the rest of their rows")
                .with_hint("Give the whole table as range, and this column in sort_by."));
        }
        let is_totals = cells().any(|(column, cell)| {
            is_formula(cell) && formula::is_total(text(cell), [row, column], rows.start)
        });
        match totals {
            None if is_totals && row > rows.start => totals = Some(row),
            Some(first) if !is_totals && cells().next().is_some() => {
                return Err(Error::usage(format!(
                    "row {} sums up the rows above it, and more follow",
                    first + 1
                ))
                .with_hint("Sort the rows above it and those below it apart."));
            }
            _ => {}
        }
    }
    Ok(totals)
}

/// Frozen rows and the first row of a filter or table are headers, whatever the caller counted.
fn below_headers<'a>(layout: &Layout, place: Place<'a>, counted: u32) -> Place<'a> {
    let mut rows = place.area.rows.skip(counted);
    rows.start = rows.start.max(place.sheet.frozen_rows);
    let starts_here = |(id, table): &(u32, Area)| {
        *id == place.sheet.id && table.rows.start == rows.start && table.overlaps(place.area)
    };
    let rows = rows.skip(layout.tables.iter().any(starts_here).into());
    Place { area: Area { rows, ..place.area }, ..place }
}

fn spec(key: &SortKey, place: Place) -> Result<Value> {
    let is_inside = |column: &u32| place.area.columns.contains(*column) && *column < place.sheet.columns;
    let column = column_index(key.column.trim()).filter(is_inside).ok_or_else(|| {
        Error::usage(format!("{:?} is not a column of the range", key.column))
            .with_hint("Give the sheet's column letter, such as C, not a header or a number.")
    })?;
    Ok(
        json!({"dimensionIndex": column, "sortOrder": if key.descending { "DESCENDING" } else { "ASCENDING" }}),
    )
}
