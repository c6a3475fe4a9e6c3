//! Merging and sorting.

use gatehouse_sdk::{Error, Result, Value, json};

use super::change;
use crate::a1::{Area, column_index};
use crate::layout::Place;
use crate::tools::{MergeCellsArgs, MergeMode, SortKey, SortRangeArgs};

pub fn merge(args: MergeCellsArgs) -> Result<Value> {
    change(&args.spreadsheet_id, &args.range, |place| {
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

pub fn sort(args: SortRangeArgs) -> Result<Value> {
    change(&args.spreadsheet_id, &args.range, |place| {
        let rows = place.area.rows.skip(args.header_rows);
        if rows.start >= rows.end.unwrap_or(place.sheet.rows) {
            return Err(Error::usage("the range has no rows below header_rows").with_hint("Widen the range."));
        }
        let keys = args.sort_by.iter().flatten();
        let mut specs = keys.map(|key| spec(key, place)).collect::<Result<Vec<_>>>()?;
        if specs.is_empty() {
            specs.push(json!({"dimensionIndex": place.area.columns.start, "sortOrder": "ASCENDING"}));
        }
        let body = Place { area: Area { rows, ..place.area }, ..place };
        Ok(vec![json!({"sortRange": {"range": body.grid_range(), "sortSpecs": specs}})])
    })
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
