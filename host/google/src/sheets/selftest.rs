//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

pub async fn run(mut trial: Trial<'_>) {
    let found = trial.call("drive_list_files", json!({"mime_type": "sheet", "max": 1})).await;
    trial.follow("sheets_get", "spreadsheet_id", &found["files"][0]["id"]).await;
    if !trial.writes {
        return;
    }
    let made = trial.call("sheets_create", json!({"title": TITLE, "parent": "root"})).await;
    let Some(id) = made["spreadsheetId"].as_str() else { return };
    let values = json!([[SAMPLE]]).to_string();
    trial
        .call("sheets_update_range", json!({"spreadsheet_id": id, "range": "A1", "values_json": values}))
        .await;
    trial.check("sheets_read_range", json!({"spreadsheet_id": id, "range": "A1"}), SAMPLE).await;
    trial.call("drive_delete_permanent", json!({"file_id": id})).await;
}
