//! The demo workspace in Google Tasks.

use serde_json::json;

use crate::Account;

/// Adds the demo's data to an account.
pub fn seed(account: &mut Account) {
    for (title, status) in [
        ("Renew the parking permit", "completed"),
        ("Book a room for the quarterly review", "needsAction"),
        ("Send the budget to finance", "needsAction"),
    ] {
        let task = json!({"title": title, "status": status});
        account.call("tasks.tasks.insert", json!({"tasklist": "@default"}), task).expect("the demo is valid");
    }
}
