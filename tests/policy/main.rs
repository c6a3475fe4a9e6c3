//! The permission model, through the real binary.

mod classes;
mod command_line;
mod commands;
mod dry_run;
mod effects;
mod launch_lines;
mod refusals;
mod schemas;
mod settings;
mod show;

use gatehouse_harness::{Rig, Value};

const OUR_CONFIG: &str = "gatehouse/config/config.json";

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The tools that `line` offers, sorted.
#[track_caller]
fn offered(rig: &Rig, line: &str) -> Vec<String> {
    let mut names = rig.run(&words(&format!("{line} --list-tools"))).tool_names();
    names.sort();
    names
}

/// The names, arguments and classes of gog's 27 tools.
fn gog_tools() -> Vec<Value> {
    serde_json::from_str(include_str!("gog-tools.json")).unwrap()
}

fn mail() -> Value {
    serde_json::json!({"to": "ann@example.com", "subject": "Plan", "body": "Hello"})
}
