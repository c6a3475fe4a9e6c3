//! Inserting, reshaping and styling tables.

use gatehouse_sdk::{Error, Reply, Result, Value, args, json};
use gatehouse_text::characters::storable;

use crate::api::Target;
use crate::batch::Batch;
use crate::convert::{self, Block, grid, layout};
use crate::index::Index;
use crate::look::Look;
use crate::model::{CellStyle, Tab, Table};
use crate::tools::{EditTableArgs, FormatTableArgs, InsertTableArgs, TableAction};

type Row = Vec<Vec<Block>>;

pub fn insert(args: InsertTableArgs) -> Result<Reply> {
    let rows = cells(&args)?;
    let columns = rows[0].len();
    let blocks = [Block::Table(convert::Table { rows, merges: Vec::new() })];
    let target =
        Target::new(&args.document_id, &args.tab).at(&args.revision_id).repeatable(args.index.is_none());
    let result = target.edit(|tab, batch| {
        let index = tab.body().span().insertion_point(args.index)?;
        let placed = layout::write(batch, index, &blocks);
        let cells: Vec<_> = placed.cells.chunks(columns).collect();
        Ok(json!({"table_start_index": index.table_start(), "end_index": placed.end, "cells": cells}))
    })?;
    Ok(Reply::new(result))
}

/// Rows that are shorter than the longest get empty cells.
fn cells(args: &InsertTableArgs) -> Result<Vec<Row>> {
    let (values, [rows, columns]) = match (args::given(&args.values_json), args.rows, args.columns) {
        (None, Some(rows), Some(columns)) => (Vec::new(), [rows as usize, columns as usize]),
        (Some(text), None, None) => {
            let values: Vec<Vec<Value>> = serde_json::from_str(text)
                .map_err(|error| Error::usage(format!("values_json is not a JSON 2D array: {error}")))?;
            let size = [values.len(), values.iter().map(Vec::len).max().unwrap_or(0)];
            (values, size)
        }
        _ => return Err(Error::invalid_arguments("give either rows with columns, or values_json")),
    };
    if columns == 0 {
        return Err(Error::usage("values_json holds no cell"));
    }
    grid::check_cells(rows.saturating_mul(columns))?;
    let cell = |row: usize, column: usize| match values.get(row).and_then(|row| row.get(column)) {
        None | Some(Value::Null) => Ok(Vec::new()),
        Some(Value::String(text)) => Ok(vec![Block::plain(&storable(text)?)]),
        Some(other) => Ok(vec![Block::plain(&other.to_string())]),
    };
    (0..rows).map(|row| (0..columns).map(|column| cell(row, column)).collect()).collect()
}

pub fn reshape(args: EditTableArgs) -> Result<Reply> {
    match (args.action, args.row, args.column) {
        (TableAction::DeleteRow, None, _) => return Err(Error::invalid_arguments("delete_row needs row")),
        (TableAction::DeleteColumn, _, None) => {
            return Err(Error::invalid_arguments("delete_column needs column"));
        }
        _ => {}
    }
    let start = Index::new(args.table_start_index);
    let first = [args.row, args.column].map(Option::unwrap_or_default);
    let size = [args.row_span, args.column_span].map(|span| span.unwrap_or(1));
    match (args.action, size) {
        (TableAction::Merge, [1, 1]) => {
            return Err(Error::invalid_arguments("merge needs row_span or column_span"));
        }
        (TableAction::Merge | TableAction::Unmerge, _) | (_, [1, 1]) => {}
        _ => return Err(Error::invalid_arguments("row_span and column_span are only for merge and unmerge")),
    }
    let target = Target::new(&args.document_id, &args.tab).at(&args.revision_id);
    let edited = target.edit(|tab, batch| {
        check_block(find(tab, start)?, first, size)?;
        let (cell, range) = (batch.cell(start, first), batch.cells(start, first, size));
        let (kind, request) = match args.action {
            TableAction::InsertRowAbove => ("insertTableRow", json!({"tableCellLocation": cell})),
            TableAction::InsertRowBelow => {
                ("insertTableRow", json!({"tableCellLocation": cell, "insertBelow": true}))
            }
            TableAction::InsertColumnLeft => ("insertTableColumn", json!({"tableCellLocation": cell})),
            TableAction::InsertColumnRight => {
                ("insertTableColumn", json!({"tableCellLocation": cell, "insertRight": true}))
            }
            TableAction::DeleteRow => ("deleteTableRow", json!({"tableCellLocation": cell})),
            TableAction::DeleteColumn => ("deleteTableColumn", json!({"tableCellLocation": cell})),
            TableAction::Merge => ("mergeTableCells", json!({"tableRange": range})),
            TableAction::Unmerge => ("unmergeTableCells", json!({"tableRange": range})),
        };
        batch.push(kind, request);
        Ok(json!({}))
    })?;

    // The edit is made, so failing now would invite the caller to make it twice.
    let Ok(document) = target.read() else {
        return Ok(
            Reply::new(edited).warn(["The table was changed, but not read again. Use docs_get_structure."])
        );
    };
    let mut result = json!({"revision_id": document.revision_id});
    match document.tab(target.tab).and_then(|tab| find(tab, start)) {
        Ok(table) => {
            let rows = table
                .table_rows
                .iter()
                .map(|row| row.table_cells.iter().map(|cell| json!(cell.start_index.plus(1))));
            result["table_start_index"] = json!(start);
            result["cells"] = rows.map(Iterator::collect::<Value>).collect();
        }
        Err(_) => result["table_gone"] = true.into(),
    }
    Ok(result.into())
}

pub fn format(args: FormatTableArgs) -> Result<Value> {
    let start = Index::new(args.table_start_index);
    Target::new(&args.document_id, &args.tab).at(&args.revision_id).edit(|tab, batch| {
        let table = find(tab, start)?;
        for (position, block) in args.cells.iter().enumerate() {
            let look = |current: &CellStyle| {
                Look::of_cells(&block.background_color, &block.padding, &block.borders, current)
            };
            if look(&CellStyle::default())?.is_empty() {
                return Err(Error::usage(format!(
                    "cells[{position}] needs background_color, padding or borders"
                )));
            }
            let (first, size) = (
                [block.row, block.column],
                [block.row_span, block.column_span].map(|span| span.unwrap_or(1)),
            );
            check_block(table, first, size)?;
            style_block(batch, (start, table), [first, size], look)?;
        }
        Ok(json!({"formatted": args.cells.len()}))
    })
}

/// Styles the block with this first cell and size: in one request, unless its cells need different looks.
pub fn style_block(
    batch: &mut Batch,
    (start, table): (Index, &Table),
    [first, size]: [[u32; 2]; 2],
    look: impl Fn(&CellStyle) -> Result<Look>,
) -> Result<()> {
    let cells = || {
        let rows = (0..).zip(&table.table_rows).skip(first[0] as usize).take(size[0] as usize);
        rows.flat_map(|(row, cells)| {
            let cells = (0..).zip(&cells.table_cells).skip(first[1] as usize).take(size[1] as usize);
            cells.map(move |(column, cell)| ([row, column], &cell.table_cell_style))
        })
    };
    let Some((_, style)) = cells().next() else { return Ok(()) };
    let common = look(style)?;
    if cells().all(|(_, style)| look(style).is_ok_and(|own| own == common)) {
        batch.style_cells(start, first, size, &common);
    } else {
        for (place, style) in cells() {
            batch.style_cells(start, place, [1, 1], &look(style)?);
        }
    }
    Ok(())
}

fn find(tab: &Tab, start: Index) -> Result<&Table> {
    let tables = || tab.body().blocks().filter_map(|block| Some((block.start_index, block.table.as_ref()?)));
    tables().find(|(index, _)| *index == start).map(|(_, table)| table).ok_or_else(|| {
        let starts: Vec<String> = tables().take(50).map(|(index, _)| index.to_string()).collect();
        let hint = if starts.is_empty() {
            "This tab has no table.".into()
        } else {
            format!("Tables start at {}.", starts.join(", "))
        };
        Error::usage(format!("no table starts at index {start}")).with_hint(hint)
    })
}

fn check_block(table: &Table, [row, column]: [u32; 2], [rows, columns]: [u32; 2]) -> Result<()> {
    if row.saturating_add(rows) > table.rows || column.saturating_add(columns) > table.columns {
        let message =
            format!("the cells are outside the table of {} rows and {} columns", table.rows, table.columns);
        return Err(Error::usage(message).with_hint("Rows and columns count from 0."));
    }
    Ok(())
}
