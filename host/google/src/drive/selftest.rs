//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::Trial;

pub async fn run(mut trial: Trial<'_>) {
    trial.call("drive_search", json!({"query": "a", "max": 3})).await;
}
