use std::thread::sleep;
use std::time::Duration;

use gatehouse_harness::Fault;

use crate::*;

const LABELS: &str = "gmail.users.labels.list";

#[test]
fn by_default_only_metadata_is_kept() {
    let rig = Rig::demo();
    let mut host = rig.start(&[]);
    for (tool, arguments, method, times) in [
        ("gmail_list_labels", json!({}), LABELS, 1),
        ("calendar_list_calendars", json!({}), "calendar.calendarList.list", 1),
        ("sheets_get", json!({"spreadsheet_id": "demo-budget"}), "sheets.spreadsheets.get", 1),
        ("sheets_read_range", first_cell(), VALUES, 2),
        ("docs_get", json!({"document_id": "demo-meeting-notes"}), "docs.documents.get", 2),
        ("drive_list_files", json!({"parent": "demo-courtyard"}), "drive.files.list", 2),
    ] {
        assert_eq!(host.call(tool, arguments.clone()).ok(), host.call(tool, arguments).ok());
        assert_eq!(asked(&rig, method), times, "{tool}");
    }
    assert_eq!(host.call("cache_get_ttl", json!({})).ok()["caches_content"], false);
}

#[test]
fn a_write_shows_in_the_next_read() {
    let rig = Rig::demo();
    let mut host = rig.start(&["--allow-write"]);
    let budget = json!({"spreadsheet_id": "demo-budget"});
    for (read, arguments, write, change) in [
        ("gmail_list_labels", json!({}), "gmail_create_label", json!({"name": "Brand new"})),
        ("calendar_list_calendars", json!({}), "calendar_create_calendar", json!({"summary": "Brand new"})),
        (
            "sheets_get",
            budget,
            "sheets_add_sheet",
            json!({"spreadsheet_id": "demo-budget", "title": "Brand new"}),
        ),
    ] {
        host.call(read, arguments.clone()).ok();
        host.call(write, change).ok();
        assert!(host.call(read, arguments).ok().to_string().contains("Brand new"), "{read}");
    }
}

#[test]
fn a_write_tool_never_reads_from_the_cache() {
    let rig = Rig::demo();
    let mut host = rig.start(&["--allow-write"]);
    host.call("gmail_list_labels", json!({})).ok();
    rig.google.call("gmail.users.labels.create", json!({"userId": "me"}), json!({"name": "Late"})).unwrap();
    let message = host.call("gmail_search", json!({"query": "in:inbox"})).ok()["messages"][0]["id"].take();
    assert_eq!(asked(&rig, LABELS), 1);
    host.call("gmail_modify_messages", json!({"message_ids": [message], "add_labels": ["Late"]})).ok();
    assert_eq!(asked(&rig, LABELS), 2);
}

#[test]
fn a_name_that_the_cache_lacks_is_looked_up_again_before_the_call_fails() {
    let rig = Rig::demo();
    let mut host = rig.start(&[]);
    host.call("gmail_list_labels", json!({})).ok();
    rig.google.with_account(|account| account.gmail.add_label("Late"));
    assert_eq!(host.call("gmail_list_labels", json!({"labels": ["Late"]})).ok()["labels"][0]["name"], "Late");
    host.call("gmail_list_labels", json!({"labels": ["Never"]})).fails(5, "Never");
    assert_eq!(asked(&rig, LABELS), 3);
}

#[test]
fn stale_metadata_stands_in_for_an_outage_and_never_for_a_refusal() {
    let rig = Rig::demo();
    let mut host = start(&rig, &[("CACHE_TTL", "1")]);
    for (status, reason, code) in [(403, "forbidden", 6), (404, "notFound", 5)] {
        rig.google.clear_faults();
        let labels = host.call("gmail_list_labels", json!({})).ok();
        read_cell(&mut host);
        sleep(Duration::from_secs(1));

        rig.google.inject(Fault::status(status, reason, "No").on(LABELS).skip(3));
        rig.google.inject(Fault::status(503, "backendError", "Down").always());
        let stale = host.call("gmail_list_labels", json!({}));
        assert!(stale.ok() == labels && stale.stderr().contains("stale metadata"), "{stale:?}");
        host.call("sheets_read_range", first_cell()).fails(8, "Down");

        host.call("gmail_list_labels", json!({})).fails(code, "No");
        host.call("gmail_list_labels", json!({})).fails(8, "Down");
    }
}

#[test]
fn a_lifetime_of_zero_turns_caching_off() {
    let rig = Rig::demo();
    let mut host = start(&rig, &[]);
    assert_eq!(host.call("cache_get_ttl", json!({})).ok()["ttl_seconds"], 1800);
    host.call("gmail_list_labels", json!({})).ok();
    assert_eq!(host.call("cache_set_ttl", json!({"ttl_seconds": 0})).ok()["ttl_seconds"], 0);
    host.call("gmail_list_labels", json!({})).ok();
    assert_eq!(asked(&rig, LABELS), 2);
    host.call("cache_set_ttl", json!({"ttl_seconds": -1})).rejects("ttl_seconds");
    rig.start(&[]).call("cache_set_ttl", json!({"ttl_seconds": 0})).not_offered();
}
