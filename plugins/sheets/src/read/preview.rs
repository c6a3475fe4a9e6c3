//! `sheets_preview_spreadsheets`.

use gatehouse_sdk::{Result, Value, args, fetch_all, json, output};

use super::table::{self, Table};
use super::unless_all_failed;
use crate::a1::{Area, Span};
use crate::layout::{Layout, Sheet};
use crate::tools::{Dimension, PreviewSpreadsheetsArgs};

pub fn run(args: PreviewSpreadsheetsArgs) -> Result<Value> {
    let ids: Vec<_> = args.spreadsheet_ids.iter().map(|id| args::drive_id(id)).collect();
    let layouts = fetch_all(ids.iter().map(|id| Layout::request(id))).into_iter();
    let layouts: Vec<Result<Layout>> = layouts.map(|answer| Ok(Layout::of(&answer?.json()?))).collect();
    let top = |sheet: &Sheet| {
        Area { rows: Span::sized(0, args.rows.min(sheet.rows) as usize), columns: Span::ALL }.on(&sheet.title)
    };
    let ranges = layouts.iter().map(|layout| layout.iter().flat_map(Layout::grids).map(top).collect());
    let tables = table::read_all(&ids.iter().copied().zip(ranges).collect::<Vec<_>>(), |request| request);
    let previews = layouts.into_iter().zip(tables).map(|(layout, tables)| Ok((layout?, tables?)));
    let previews = unless_all_failed(previews.collect())?;

    let all_tables = || previews.iter().flatten().flat_map(|(_, tables)| tables);
    Ok(output::largest(table::most_lines(all_tables()), |rows| {
        let entry = |(id, preview): (&&str, &Result<(Layout, Vec<Table>)>)| match preview {
            Ok((layout, tables)) => {
                let sheets = layout.grids().zip(tables).map(|(sheet, table)| show(sheet, table, rows));
                json!({"spreadsheetId": id, "title": layout.title, "sheets": sheets.collect::<Value>()})
            }
            Err(error) => json!({"spreadsheetId": id, "error": error.to_json()}),
        };
        let mut result = json!({"spreadsheets": ids.iter().zip(&previews).map(entry).collect::<Value>()});
        if all_tables().any(|table| table.values.len() > rows) {
            result["truncated"] = true.into();
            result["hint"] =
                format!("Only {rows} rows of each sheet fit. Name fewer spreadsheets, or use dest_path.")
                    .into();
        }
        result
    }))
}

fn show(sheet: &Sheet, table: &Table, rows: usize) -> Value {
    let mut entry = sheet.to_json();
    entry["values"] = table.first(rows, Dimension::Rows)["values"].take();
    entry
}
