//! Sheets.

mod describe;
mod fence;
mod inspect;
mod reach;
mod undo;

use serde_json::Value;

use crate::api::{Api, Concurrency, Ids, Jobs, Probe};
use crate::drive;
use crate::json::{body, each_scalar, edits, items};
use crate::request::GoogleRequest;
use crate::shape::Discovery;

pub static API: Api = Api {
    name: "sheets",
    service: "sheets",
    console_name: "sheets",
    methods: include!(concat!(env!("OUT_DIR"), "/sheets")),
    discovery: Discovery::new(include_str!("discovery.json")),
    ids: Ids {
        params: &[],
        body_keys: &["destinationSpreadsheetId"],
        made: "spreadsheetId",
        drive_file: Some("spreadsheetId"),
    },
    fence: fence::FENCE,
    inspector: |inspector, request| Box::pin(inspector.sheets(request)),
    count_items: |_, _| Box::pin(async { Ok(None) }),
    read_for_reach: drive::read_for_reach,
    describer: |describer, request| Box::pin(describer.sheets(request)),
    jobs: Jobs {
        commands: &[
            ("drive.add_comment", &["insertComment"]),
            ("drive.reply_comment", &["addCommentReply"]),
            ("sheets.create", &["spreadsheets.create"]),
            ("sheets.append_values", &["spreadsheets.values.append", "appendCells"]),
            ("sheets.clear_values", &["spreadsheets.values.batchClear", "deleteRange"]),
            ("sheets.add_sheet", &["addSheet"]),
            ("sheets.copy_sheet", &["spreadsheets.sheets.copyTo", "duplicateSheet"]),
            ("sheets.delete_sheet", &["deleteSheet"]),
            ("sheets.insert_dimension", &["insertDimension", "insertRange"]),
            ("sheets.delete_dimension", &["deleteDimension", "deleteRange", "deleteDuplicates"]),
            ("sheets.merge_cells", &["mergeCells", "unmergeCells"]),
            ("sheets.set_validation", &["setDataValidation"]),
            ("sheets.add_conditional_format", &["addConditionalFormatRule", "updateConditionalFormatRule"]),
            ("sheets.sort_range", &["sortRange", "randomizeRange"]),
            ("sheets.add_chart", &["addChart"]),
        ],
        steps: &[
            ("sheets.update_sheet", &["updateSheetProperties"]),
            ("sheets.update_dimension", &["updateDimensionProperties", "autoResizeDimensions"]),
            ("sheets.format_cells", &["repeatCell", "updateBorders"]),
        ],
        by_content: jobs_by_content,
    },
    cache_rule: |_| None,
    version_check: |_| None,
    undo: undo::UNDO,
    explain_error: |_| None,
    host_params: &[],
    batch_path: None,
    concurrency: Concurrency::Usual,
    selftest: include_str!("selftest.txt"),
    tool_traits: include_str!("tools.txt"),
    probe: Probe {
        method: "sheets.spreadsheets.get",
        target: "/v4/spreadsheets/gatehouse-check",
        address_at: None,
    },
};

fn jobs_by_content(request: &GoogleRequest) -> Vec<(&'static str, bool)> {
    let body = body(request);
    let clears = edits(body).any(|(kind, edit)| empties_cells(kind, edit)) || writes_only_blanks(body);
    vec![("sheets.clear_values", clears)]
}

/// Whether the edit's mask covers the cells' values, and it gives none.
fn empties_cells(kind: &str, edit: &Value) -> bool {
    let mask = reach::folded_mask(edit);
    let covers_values =
        mask.split(',').map(str::trim).any(|path| path == "*" || path.starts_with("userenteredvalue"));
    if !(matches!(kind, "updateCells" | "repeatCell") && covers_values) {
        return false;
    }
    let mut gives_value = false;
    each_scalar("", edit, &mut |key, value| gives_value |= key.ends_with("Value") && !is_blank(value));
    !gives_value
}

/// An empty string erases a cell, and a null leaves it alone.
fn writes_only_blanks(body: &Value) -> bool {
    [body].into_iter().chain(items(&body["data"])).any(|range| {
        let cells = || items(&range["values"]).iter().flat_map(items);
        cells().all(is_blank) && cells().any(Value::is_string)
    })
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || *value == ""
}
