//! What the host keeps of Google's answers, and when it lets them go.

mod content;
mod file;
mod metadata;

use gatehouse_harness::{Host, Rig, Value, json};

const VALUES: &str = "sheets.spreadsheets.values.get";

/// A server that keeps content in the rig's own cache file.
fn start(rig: &Rig, variables: &[(&str, &str)]) -> Host {
    let mut command = rig.command(&["--allow-write"]);
    Host::start(command.env("CACHE_DB_PATH", database(rig)).envs(variables.to_vec()))
}

fn database(rig: &Rig) -> std::path::PathBuf {
    rig.directory("cache").join("answers.db")
}

fn first_cell() -> Value {
    json!({"spreadsheet_id": "demo-budget", "range": "A1"})
}

fn read_cell(host: &mut Host) -> Value {
    host.call("sheets_read_range", first_cell()).ok()["values"][0][0].take()
}

/// Changes that cell as someone in a browser would.
fn edit_elsewhere(rig: &Rig, text: &str) {
    let cell = json!({"spreadsheetId": "demo-budget", "range": "A1", "valueInputOption": "RAW"});
    rig.google.call("sheets.spreadsheets.values.update", cell, json!({"values": [[text]]})).unwrap();
}

/// How often `method` has been asked for.
fn asked(rig: &Rig, method: &str) -> usize {
    rig.google.requests_to(method).len()
}
