//! The tools that change anything but cell values, each through one atomic `batchUpdate`.

pub mod arrange;
pub mod chart;
mod color;
pub mod dimension;
pub mod format;
pub mod patch;
pub mod rules;
pub mod tabs;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result, Value, args, json};

use crate::api;
use crate::layout::{Layout, Place};
use crate::ranges::Ranges;
use crate::tools::BatchUpdateArgs;

pub fn raw(args: BatchUpdateArgs) -> Result<Value> {
    let mut known = Ranges::default();
    let ranges = args.response_ranges.iter().flatten().filter(|range| !range.trim().is_empty());
    let ranges =
        ranges.map(|range| known.normalise(&args.spreadsheet_id, range)).collect::<Result<Value>>()?;
    let mut body = format!(r#"{{"requests":[{}]"#, args.requests.join(","));
    // Google ignores the other two options without the first, so either of them implies it.
    if args.include_spreadsheet || args.include_grid_data || !items(&ranges).is_empty() {
        body += &format!(
            r#","includeSpreadsheetInResponse":true,"responseRanges":{ranges},"responseIncludeGridData":{}"#,
            args.include_grid_data
        );
    }
    api::call("sheets.spreadsheets.batchUpdate", &args.spreadsheet_id).json_text(body + "}").send_json()
}

/// Applies the requests that `build` makes for a range, and reports the range as it was understood.
fn change(spreadsheet: &str, range: &str, build: impl FnOnce(Place) -> Result<Vec<Value>>) -> Result<Value> {
    let layout = Layout::fetch(spreadsheet)?;
    let place = layout.place(range)?;
    api::apply(spreadsheet, build(place)?)?;
    Ok(changed(spreadsheet, place))
}

fn changed(spreadsheet: &str, place: Place) -> Value {
    json!({"spreadsheetId": args::drive_id(spreadsheet), "sheetId": place.sheet.id, "range": place.notation()})
}

fn nothing_to_change() -> Error {
    Error::usage("nothing to change").with_hint("Give at least one property.")
}
