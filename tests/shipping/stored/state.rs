//! The audit log, budgets and temporary links of release 0.1.0. Its cache is opened in tests/cache.

use std::fs;
use std::path::PathBuf;

use gatehouse_harness::{Rig, Value, json, packer};

use super::fixture::Fixture;

#[test]
fn the_audit_log_is_listed_as_it_was_and_added_to() {
    let (rig, fixture) = (Rig::new(), Fixture("0.1.0/audit"));
    let log = fixture.place(&rig, "audit.jsonl", "gatehouse/state/audit");
    let before = fs::read(&log).unwrap();
    rig.start(&["--allow-write"]).call("gmail_create_label", json!({"name": "New"})).ok();

    let listed = rig.run(&["audit", "--json"]);
    let mut entries = listed.json()["entries"].as_array().unwrap().clone();
    assert_eq!(entries.pop().unwrap()["outcome"], "ok");
    assert_eq!((entries.len(), json!(entries)), (3, fixture.json("listed.json")["entries"].take()));
    assert!(listed.stderr.is_empty() && fs::read(log).unwrap().starts_with(&before));
}

#[test]
fn two_counted_writes_leave_room_for_one_of_three() {
    let (rig, name) = (Rig::new(), format!("{}.json", packer::digest(b"me@example.com")));
    Fixture("0.1.0/budgets").place(&rig, &name, "gatehouse/state/budgets");
    let mut host = rig.start(&["--account", "me@example.com", "--allow-write", "--budget", "write=3/day"]);
    host.call("gmail_create_label", json!({"name": "Three"})).ok();
    host.call("gmail_create_label", json!({"name": "Four"})).fails(7, "write=3/day");
}

/// The released record with another `version`, and the public file that it names.
pub fn open_link(rig: &Rig, version: u32) -> (PathBuf, impl Fn() -> bool) {
    let fixture = Fixture("0.1.0/links");
    let name =
        fixture.path("").read_dir().unwrap().next().unwrap().unwrap().file_name().display().to_string();
    let mut record = fixture.json(&name);
    // The emulator has another port in each run.
    (record["endpoint"], record["version"]) = (format!("{}/", rig.google.url()).into(), version.into());
    let id = record["file_id"].as_str().unwrap().to_owned();
    rig.google.call("drive.files.create", json!({}), json!({"id": id, "name": "Image"})).unwrap();
    let link: Value = json!({"type": "anyone", "role": "reader"});
    rig.google.call("drive.permissions.create", json!({"fileId": id}), link).unwrap();
    let path = rig.write(&format!("gatehouse/state/temporary-links/{name}"), record.to_string());
    (path, move || rig.google.with_account(|me| !me.drive.file(&id).unwrap().grants.is_empty()))
}

#[test]
fn a_link_that_was_left_open_is_withdrawn() {
    let rig = Rig::new();
    let (record, is_public) = open_link(&rig, 1);
    assert!(is_public());
    rig.run(&["--account", "me@example.com", "call", "drive_list_drives"]).ok();
    assert!(!is_public() && !record.exists());
}
