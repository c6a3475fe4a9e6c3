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

    let stderr = host.close().stderr;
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
    for log in [access, fs::read_to_string(all).unwrap(), stderr] {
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
    assert_eq!(host.close().stderr, "");
}

#[test]
fn over_http_the_line_names_the_peer() {
    let rig = Rig::demo();
    let server = Served::start(rig.command(&["serve"]).env("PORT", "0").env("DEBUG_LEVEL", "INFO"));
    server.mcp("").call("gmail_list_labels", json!({})).ok();
    server.log_with("peer=127.0.0.1 tool=gmail_list_labels outcome=ok");
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named() {
    let rig = Rig::new();
    Finished::of(rig.command(&[]).env("DEBUG_LEVEL", "loud")).fails(2, "DEBUG_LEVEL cannot be \"loud\"");
    Finished::of(rig.command(&[]).env("LOG_FILE", rig.directory("logs"))).fails(2, "LOG_FILE: cannot write");
}

/// What a pipe that nobody read during these `calls` holds in the end.
#[cfg(unix)]
fn logged_to_a_stuck_file(calls: usize) -> String {
    let rig = Rig::new();
    let pipe = rig.directory("logs").join("access.log");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let opened = pipe.clone();
    let reader = std::thread::spawn(move || fs::File::open(opened).unwrap());
    let mut host = Host::start(rig.command(&[]).env("ACCESS_LOG_FILE", &pipe));
    let reader = reader.join().unwrap();
    for _ in 0..calls {
        host.call("missing", json!({})).not_offered();
    }
    let exit = std::thread::spawn(move || host.close().code);
    let log = std::io::read_to_string(reader).unwrap();
    assert_eq!(exit.join().unwrap(), 0);
    log
}

#[test]
#[cfg(unix)]
fn a_stuck_log_file_stops_no_call_and_loses_no_line_at_the_exit() {
    assert_eq!(logged_to_a_stuck_file(1000).matches("outcome=not_offered").count(), 1000);
}

#[test]
fn a_stderr_that_nobody_reads_stops_no_call() {
    let rig = Rig::new();
    let (mut host, stderr) = Host::spawn_piped(rig.command(&[]).env("GATEHOUSE_LOG", "info"));
    host.initialize("2025-06-18", json!({}));
    for _ in 0..2000 {
        host.call("missing", json!({})).not_offered();
    }
    let exit = std::thread::spawn(move || host.close().code);
    assert_eq!(std::io::read_to_string(stderr).unwrap().matches("outcome=not_offered").count(), 2000);
    assert_eq!(exit.join().unwrap(), 0);
}

#[test]
#[cfg(unix)]
fn lines_that_find_no_room_are_dropped_and_counted() {
    let log = logged_to_a_stuck_file(5200);
    let counts =
        log.lines().filter_map(|line| line.split_once(" lines were dropped")?.0.parse::<usize>().ok());
    let dropped: usize = counts.sum();
    assert!(dropped > 0);
    assert_eq!(dropped + log.matches("outcome=not_offered").count(), 5200);
}
