//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

pub async fn run(mut trial: Trial<'_>) {
    let found = trial.call("drive_list_files", json!({"mime_type": "doc", "max": 1})).await;
    trial.follow("docs_get", "document_id", &found["files"][0]["id"]).await;
    if !trial.writes {
        return;
    }
    let text =
        format!("# {TITLE}\n\n{SAMPLE} **bold**\n\n- one\n  - two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n");
    let made = trial.call("docs_create", json!({"title": TITLE, "parent": "root"})).await;
    let Some(id) = made["documentId"].as_str() else { return };
    trial.call("docs_write", json!({"document_id": id, "text": text, "markdown": true})).await;
    trial
        .check("docs_get", json!({"document_id": id, "markdown": true}), &format!("{SAMPLE} **bold**"))
        .await;
    trial.call("drive_delete_permanent", json!({"file_id": id})).await;
}
