//! Its part of `gatehouse selftest`.

use serde_json::json;

use crate::trial::{SAMPLE, TITLE, Trial};

pub async fn run(mut trial: Trial<'_>) {
    trial.call("calendar_list_calendars", json!({})).await;
    trial.call("calendar_events", json!({"days": 7})).await;
    if !trial.writes {
        return;
    }
    // A day long past, so that it blocks no time and rings no reminder.
    let event = json!({"summary": TITLE, "description": SAMPLE, "start": "2000-01-01", "end": "2000-01-02"});
    let made = trial.call("calendar_create_event", event).await;
    let Some(id) = made["event"]["id"].as_str() else { return };
    trial.check("calendar_get_event", json!({"event_id": id}), SAMPLE).await;
    trial.call("calendar_delete_event", json!({"event_id": id})).await;
}
