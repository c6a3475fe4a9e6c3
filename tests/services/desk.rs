//! A server with Contacts and Tasks, and the commands that undo what it wrote.

use gatehouse_harness::{ALLOW_ALL, Host, Rig, Value, plugins};

pub const WITH: &str = "--with=contacts,tasks";

/// With every gate open, and `flags`.
pub fn start(rig: &Rig, flags: &[&str]) -> Host {
    rig.start(&[&[WITH], ALLOW_ALL, flags].concat())
}

/// A plugin that sends whatever it is told, on a server without `--with`.
pub fn probe(rig: &Rig, flags: &[&str]) -> Host {
    rig.start(&rig.loading(&plugins::probe(), flags))
}

/// The report of `gatehouse undo`, which needs no `--with`. Without `ids`, it undoes everything.
pub fn undo(rig: &Rig, ids: &[&str]) -> Value {
    let chosen: &[&str] = if ids.is_empty() { &["--since", "1h"] } else { ids };
    rig.run(&[&["undo", "--yes", "--json"], chosen].concat()).json()
}

/// Undoes, and gives the undo's own id.
#[track_caller]
pub fn restore(rig: &Rig, ids: &[&str]) -> String {
    let report = undo(rig, ids);
    assert!(column(&report["changes"], "result").iter().all(|result| result == "restored"), "{report:#}");
    report["id"].as_str().expect("an undo that wrote").to_owned()
}

/// The text under `key` in each row.
#[track_caller]
pub fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array()
        .expect("rows")
        .iter()
        .map(|row| row[key].as_str().unwrap_or_default().to_owned())
        .collect()
}
