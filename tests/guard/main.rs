//! Recipient limits, approval, budgets and the audit log, through the real binary and a hostile plugin.

mod approval;
mod assistant;
mod audit;
mod budgets;
mod fenced;
mod holds;
mod known;
mod levels;
mod markers;
mod office;
mod person;
mod questions;
mod recipients;
mod review;

use gatehouse_harness::{ALLOW_ALL, Host, Rig, Value, json, plugins};

const CONFIG: &str = "gatehouse/config/config.json";

/// Every gate open, the probe loaded, and `more`.
fn flags<'a>(rig: &Rig, more: &'a str) -> Vec<&'a str> {
    let more: Vec<_> = more.split_whitespace().collect();
    rig.loading(&plugins::probe(), &[ALLOW_ALL, &["--account", "me@example.com"], &more].concat())
}

fn start(rig: &Rig, more: &str) -> Host {
    rig.start(&flags(rig, more))
}

/// A request that sends a message with this header.
fn mail(header: &str) -> Value {
    json!({"method": "gmail.users.messages.send", "media": format!("{header}\r\nSubject: Payroll\r\n\r\nSalaries")})
}

fn new_folder() -> Value {
    plugins::request(
        "drive.files.create",
        json!({}),
        json!({"name": "Plans", "mimeType": "application/vnd.google-apps.folder"}),
    )
}

/// What `gatehouse audit` shows for `filters`.
fn entries(rig: &Rig, filters: &str) -> Vec<Value> {
    let arguments: Vec<_> =
        ["audit", "--json", "--last", "9999"].into_iter().chain(filters.split_whitespace()).collect();
    serde_json::from_value(rig.run(&arguments).json()["entries"].take()).unwrap()
}
