use gatehouse_harness::emulator::DEFAULT_EMAIL;
use gatehouse_harness::{Fault, Finished};

use crate::*;

const UNCHECKED: (&str, &str) = ("CACHE_VALIDATE_MODIFIED_TIME", "false");

#[test]
fn content_outlives_the_process_and_is_checked_against_drive() {
    let rig = Rig::demo();
    let reads = [
        ("sheets_read_range", first_cell()),
        ("docs_get", json!({"document_id": "demo-meeting-notes"})),
        ("drive_list_files", json!({"parent": "demo-courtyard"})),
    ];
    let read_all = |mut host: Host| reads.clone().map(|(tool, arguments)| host.call(tool, arguments).ok());
    let first = read_all(start(&rig, &[]));
    rig.google.clear_log();
    assert_eq!(read_all(start(&rig, &[])), first);
    let checks = rig.google.requests();
    assert!(
        checks.len() == 3 && checks.iter().all(|it| it.param("fields").unwrap().contains("Time,version"))
    );

    edit_elsewhere(&rig, "Changed");
    let child = json!({"name": "Changed", "parents": ["demo-courtyard"]});
    rig.google.call("drive.files.create", json!({}), child).unwrap();
    let changed = read_all(start(&rig, &[])).map(|result| result.to_string().contains("Changed"));
    assert_eq!(changed, [true, false, true]);
}

#[test]
fn a_file_that_is_no_longer_shared_is_no_longer_served() {
    let rig = Rig::demo();
    let mut host = start(&rig, &[]);
    read_cell(&mut host);
    rig.google.inject(Fault::status(404, "notFound", "Gone").always());
    host.call("sheets_read_range", first_cell()).fails(5, "Gone");
}

#[test]
fn without_the_check_only_a_refresh_shows_a_change_from_elsewhere() {
    let rig = Rig::demo();
    let mut host = start(&rig, &[UNCHECKED]);
    let before = read_cell(&mut host);
    edit_elsewhere(&rig, "Changed");
    assert_eq!(host.call("cache_refresh", json!({"document_id": "another"})).ok()["forgotten"], 0);
    assert_eq!((read_cell(&mut host), rig.google.round_trips()), (before, 1));
    let link = json!({"spreadsheet_id": "https://docs.google.com/spreadsheets/d/demo-budget/edit"});
    assert_eq!(host.call("cache_refresh", link).ok()["forgotten"], 1);
    assert_eq!(read_cell(&mut host), "Changed");
    assert_eq!(host.call("cache_refresh", json!({})).ok()["forgotten"], 1);
}

#[test]
fn claiming_an_address_gives_nobody_its_entries() {
    let rig = Rig::demo();
    let label = ("GATEHOUSE_ACCOUNT", DEFAULT_EMAIL);
    let mut owner = start(&rig, &[UNCHECKED, label]);
    read_cell(&mut owner);
    let token = rig.google.token_for("eve@example.com", &["https://www.googleapis.com/auth/drive"]);
    let mut stranger = start(&rig, &[UNCHECKED, label, ("GATEHOUSE_ACCESS_TOKEN", &token)]);
    stranger.call("sheets_read_range", first_cell()).fails(5, "not visible");
    assert_eq!(stranger.call("cache_refresh", json!({})).ok()["forgotten"], 0);
    read_cell(&mut owner);
    assert_eq!(asked(&rig, VALUES), 2);
}

#[test]
fn a_write_outdates_every_identitys_copy_even_if_its_outcome_is_unknown() {
    let rig = Rig::demo();
    let mut reader = start(&rig, &[UNCHECKED]);
    read_cell(&mut reader);
    let token = rig.google.token_for(DEFAULT_EMAIL, &["https://www.googleapis.com/auth/drive"]);
    let mut writer = start(&rig, &[("GATEHOUSE_ACCESS_TOKEN", &token)]);
    rig.google.inject(Fault::drop_after());
    let change = json!({"spreadsheet_id": "demo-budget", "range": "A1", "values_json": r#"[["Changed"]]"#});
    writer.call("sheets_update_range", change).fails(8, "outcome unknown");
    assert_eq!(read_cell(&mut reader), "Changed");
}

#[test]
fn the_flag_beats_the_path_and_a_bad_setting_is_named() {
    let rig = Rig::demo();
    let keeps_content = |arguments: &[&str], path: &str| {
        let mut command = rig.command(&[arguments, &["call", "cache_get_ttl", "{}"]].concat());
        Finished::of(command.env("CACHE_DB_PATH", path)).json()["stdout"]["caches_content"] == true
    };
    assert!(keeps_content(&["--cache", "disk"], "") && keeps_content(&[], ":memory:"));
    assert!(!keeps_content(&[], "") && !keeps_content(&["--cache", "memory"], ":memory:"));
    Finished::of(rig.command(&[]).env("CACHE_TTL", "soon")).fails(2, "CACHE_TTL cannot be \"soon\"");
}
