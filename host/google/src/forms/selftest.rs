//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

/// The form that it makes is never published.
pub async fn run(mut trial: Trial<'_>) {
    let kind = "application/vnd.google-apps.form";
    let found = trial.call("drive_list_files", json!({"mime_type": kind, "max": 1})).await;
    trial.follow("forms_get", "form_id", &found["files"][0]["id"]).await;
    trial.follow("forms_list_responses", "form_id", &found["files"][0]["id"]).await;
    if trial.writes {
        let made = trial.call("forms_create", json!({"title": TITLE})).await;
        let Some(id) = made["formId"].as_str() else { return };
        let questions = json!([{"title": "Which?", "options": [SAMPLE], "other": true}]);
        trial.check("forms_update", json!({"form_id": id, "questions": questions}), SAMPLE).await;
        trial.call("drive_delete_permanent", json!({"file_id": id})).await;
    }
}
