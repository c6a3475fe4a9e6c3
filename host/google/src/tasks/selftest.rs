//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

pub async fn run(mut trial: Trial<'_>) {
    trial.call("tasks_lists", json!({})).await;
    trial.call("tasks_list", json!({"max": 3})).await;
    if trial.writes {
        let made = trial.call("tasks_add", json!({"title": TITLE, "notes": SAMPLE})).await;
        let Some(id) = made["task"]["id"].as_str() else { return };
        trial.check("tasks_complete", json!({"task_id": id}), SAMPLE).await;
        trial.call("tasks_delete", json!({"task_id": id})).await;
    }
}
