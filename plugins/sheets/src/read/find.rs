//! `sheets_find_cells`.

use gatehouse_sdk::{Result, Value, args, json, output};

use super::table::{self, Table};
use crate::a1::Area;
use crate::layout::Layout;
use crate::tools::FindCellsArgs;

pub fn run(args: FindCellsArgs) -> Result<Value> {
    let layout = Layout::fetch(&args.spreadsheet_id)?;
    let sheets = match args::given(&args.sheet) {
        Some(sheet) => vec![layout.sheet(sheet)?],
        None => layout.grids().collect(),
    };
    let ranges = sheets.iter().map(|sheet| Area::default().on(&sheet.title)).collect();
    let tables = table::read_all(&[(&args.spreadsheet_id, ranges)], |request| request).remove(0)?;

    let (mut matches, mut total) = (Vec::new(), 0);
    for (sheet, table) in sheets.iter().zip(&tables) {
        for (cell, value) in hits(table, &args.query, args.match_case) {
            total += 1;
            if total <= args.max as usize {
                matches.push(json!({"sheet": sheet.title, "cell": cell.to_string(), "value": value}));
            }
        }
    }
    Ok(output::largest(matches.len(), |count| {
        let mut result = json!({"matches": matches[..count], "count": count, "totalMatches": total, "has_more": count < total});
        if count < matches.len() {
            result["truncated"] = true.into();
            result["hint"] = "Narrow the query or the sheet, or save every match with dest_path.".into();
        } else if count < total {
            result["hint"] = "Raise max for the rest.".into();
        }
        result
    }))
}

/// The cells of a whole sheet that contain `query`, in reading order.
fn hits(table: &Table, query: &str, match_case: bool) -> impl Iterator<Item = (Area, Value)> {
    let fold = move |text: &str| if match_case { text.to_owned() } else { text.to_lowercase() };
    let query = fold(query);
    let cells = (0..).zip(table.lines()).flat_map(|(row, cells)| {
        (0..).zip(cells).map(move |(column, value)| (Area::cell(row, column), value))
    });
    cells.filter(move |(_, value)| value.as_str().is_some_and(|text| fold(text).contains(&query)))
}
