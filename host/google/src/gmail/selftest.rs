//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

pub async fn run(mut trial: Trial<'_>) {
    trial.call("gmail_list_labels", json!({})).await;
    let found = trial.call("gmail_search", json!({"query": "in:anywhere", "max": 6})).await;
    trial.follow("gmail_get_message", "message_id", &found["messages"][0]["id"]).await;
    if !trial.writes {
        return;
    }
    let made = trial.call("gmail_create_draft", json!({"subject": TITLE, "body": SAMPLE})).await;
    let Some(id) = made["draftId"].as_str() else { return };
    trial.check("gmail_get_draft", json!({"draft_id": id}), TITLE).await;
    trial.call("gmail_delete_draft", json!({"draft_id": id})).await;
}
