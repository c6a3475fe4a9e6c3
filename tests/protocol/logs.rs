use std::fs;

use gatehouse_harness::http::Served;
use gatehouse_harness::{ALLOW_ALL, Fault, Finished, Host, Rig, json};

#[test]
fn each_call_has_one_line_and_no_line_holds_content_or_a_token() {
    let rig = Rig::demo();
    let [all, access] = ["all.log", "access.log"].map(|name| rig.directory("logs").join("new").join(name));
    let mut command = rig.command(ALLOW_ALL);
    command.env("RUST_LOG", "trace,hyper=trace").env("LOG_FILE", &all).env("ACCESS_LOG_FILE", &access);
    let mut host = Host::start(&mut command);
    host.call("gmail_search", json!({"query": "private"})).ok();
    let letter = json!({"to": "private@example.com", "subject": "private", "body": "private"});
    host.call("gmail_send_message", letter).ok();
    rig.google.inject(Fault::status(404, "notFound", "private"));
    host.call("drive_get", json!({"file_id": "private"})).fails(5, "private");
    host.call("private", json!({})).not_offered();

    let access = fs::read_to_string(access).unwrap();
    let expected = [
        "gmail_search outcome=ok",
        "gmail_send_message outcome=ok",
        "drive_get outcome=not_found",
        "- outcome=not_offered",
    ];
    assert_eq!(access.lines().count(), expected.len(), "{access}");
    for (line, end) in access.lines().zip(expected) {
        assert!(line.contains(&format!("call client=\"harness\" peer=local tool={end} ms=")), "{line}");
    }
    for log in [access, fs::read_to_string(all).unwrap(), host.log()] {
        assert!(
            log.contains("tool=drive_get") && !log.contains("private") && !log.contains(rig.google.token())
        );
    }
}

#[test]
fn by_default_a_good_call_logs_nothing() {
    let rig = Rig::demo();
    let mut host = rig.start(&[]);
    host.call("gmail_search", json!({"query": "plan"})).ok();
    assert_eq!(host.log(), "");
}

#[test]
fn over_http_the_line_names_the_peer() {
    let rig = Rig::demo();
    let server = Served::start(rig.command(&["serve"]).env("PORT", "0").env("DEBUG_LEVEL", "INFO"));
    server.mcp("").call("gmail_list_labels", json!({})).ok();
    assert!(server.log().contains("peer=127.0.0.1 tool=gmail_list_labels outcome=ok"), "{}", server.log());
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named() {
    let rig = Rig::new();
    Finished::of(rig.command(&[]).env("DEBUG_LEVEL", "loud")).fails(2, "DEBUG_LEVEL cannot be \"loud\"");
    Finished::of(rig.command(&[]).env("LOG_FILE", rig.directory("logs"))).fails(2, "LOG_FILE: cannot write");
}
