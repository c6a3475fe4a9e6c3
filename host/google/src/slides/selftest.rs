//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

pub async fn run(mut trial: Trial<'_>) {
    let found = trial.call("drive_list_files", json!({"mime_type": "slides", "max": 1})).await;
    trial.follow("slides_get", "presentation_id", &found["files"][0]["id"]).await;
    if !trial.writes {
        return;
    }
    let text = format!(
        "# {SAMPLE}\n\n- **one**\n  1. two\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n\n<!-- notes -->\n"
    );
    let made = trial.call("slides_create", json!({"title": TITLE, "parent": "root"})).await;
    let Some(id) = made["presentationId"].as_str() else { return };
    trial.call("slides_add", json!({"presentation_id": id, "text": text})).await;
    trial.check("slides_get", json!({"presentation_id": id}), &text.replace('\n', "\\n")).await;
    trial.call("slides_view", json!({"presentation_id": id, "slide": 1})).await;
    trial.call("drive_delete_permanent", json!({"file_id": id})).await;
}
