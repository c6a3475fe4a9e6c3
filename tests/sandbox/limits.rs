use gatehouse_harness::{is_marked, json};

use crate::{contained, probing};

#[test]
fn an_endless_loop_ends_at_the_deadline() {
    let (rig, mut host) = probing(&["--timeout-seconds", "3"]);
    let error = contained(&rig, &mut host, "probe_spin", json!({})).fails(124, "timed out after 3 s");
    assert_eq!(error["class"], "timeout");
}

#[test]
fn a_spinning_plugin_holds_up_nobody() {
    let (_rig, mut host) = probing(&["--timeout-seconds", "600"]);
    host.call("probe_context", json!({})).ok();
    let spinning: Vec<_> = (0..4).map(|_| host.begin_call("probe_spin", json!({}))).collect();
    host.call("drive_list_drives", json!({})).ok();
    assert!(host.backlog.iter().all(|message| spinning.iter().all(|id| message["id"] != *id)));
}

#[test]
fn a_trap_costs_only_its_own_call() {
    let (rig, mut host) = probing(&[]);
    for (tool, cause) in [
        ("probe_hog", "needed more than the limit of 512 MiB of memory"),
        ("probe_recurse", "overflowed its stack"),
        ("probe_panic", "panicked and was stopped: panicked at tests/plugins/probe/src/lib.rs"),
    ] {
        let error = contained(&rig, &mut host, tool, json!({})).fails(1, cause);
        assert_eq!((&error["category"], &error["retryable"]), (&json!("internal"), &json!(false)));
    }
}

#[test]
fn a_request_flood_is_refused_before_any_leaves() {
    let (rig, mut host) = probing(&[]);
    contained(&rig, &mut host, "probe_flood", json!({"size": 2001})).fails(2, "limit of 2000 requests");
    assert_eq!(host.call("probe_flood", json!({"size": 30})).ok(), 30);
}

#[test]
fn a_huge_reply_is_refused() {
    let (rig, mut host) = probing(&[]);
    contained(&rig, &mut host, "probe_bloat", json!({"size": 6_000_000}))
        .fails(1, "over the limit of 16777216");
}

#[test]
fn a_large_reply_is_cut_between_characters_and_says_so() {
    let (_rig, mut host) = probing(&["--max-output-bytes", "5000"]);
    let outcome = host.call("probe_bloat", json!({"size": 170_000}));
    let stdout = outcome.marked();
    assert!(stdout.to_string().len() <= 5000 && is_marked(&stdout["text"]), "{stdout}");
    assert!(stdout["truncated"] == true && stdout.get("nextPageToken").is_none());
    assert!(outcome.ok()["text"].as_str().unwrap().starts_with(&"語".repeat(500)));
    assert!(outcome.stderr().contains("[output truncated]"));
}

#[test]
fn a_chatty_plugin_floods_neither_the_log_nor_the_client() {
    let rig = gatehouse_harness::Rig::new();
    let mut command = rig.command(&rig.loading(&gatehouse_harness::plugins::probe(), &[]));
    let mut host = gatehouse_harness::Host::start(command.env("RUST_LOG", "debug"));
    let call = json!({"name": "probe_chatter", "arguments": {"size": 50_000}, "_meta": {"progressToken": 7}});
    assert_eq!(host.request("tools/call", call)["result"]["isError"], false);
    assert!((1..5000).contains(&host.backlog.len()), "{}", host.backlog.len());
    assert!(host.backlog.iter().all(|report| !report.to_string().contains("\\u001b")));
    let log = host.close().stderr;
    assert!((1..10_000).contains(&log.matches("chatter").count()) && !log.contains("\u{1b}[2J"));
}

#[test]
fn a_warning_cannot_get_round_the_output_limit() {
    let (_rig, mut host) = probing(&["--max-output-bytes", "5000"]);
    let outcome = host.call("probe_nag", json!({"size": 1_000_000}));
    assert!(outcome.stderr().len() < 5200 && outcome.stderr().contains("[output truncated]"));
}

#[test]
fn json_that_would_swell_in_the_host_is_refused_before_it_is_parsed() {
    let (rig, mut host) = probing(&[]);
    let body = format!("{{\"a\":[{}0]}}", "0,".repeat(1_000_000));
    let request = json!({"method": "drive.files.list", "body_text": body});
    contained(&rig, &mut host, "probe_read", json!({"requests": [request]})).fails(1, "1000000 JSON values");
}

#[test]
fn what_the_host_only_copies_is_limited_too() {
    let (_rig, mut host) = probing(&[]);
    host.call("probe_drone", json!({"size": 17})).fails(1, "copy more than the limit of 1024 MiB");
    host.call("probe_drone", json!({"size": 1})).ok();
}

#[test]
fn calls_that_together_want_more_than_the_budget_take_turns() {
    let (_rig, mut host) = probing(&["--timeout-seconds", "600"]);
    let hogs: Vec<_> = (0..70).map(|_| host.begin_call("probe_hog", json!({}))).collect();
    host.call("drive_list_drives", json!({})).ok();
    for hog in hogs {
        host.finish_call(hog).fails(1, "the limit of 512 MiB of memory");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_address_space_is_met_or_named() {
    let rig = gatehouse_harness::Rig::new();
    let call = |kilobytes: u32, tool| {
        let command = rig.command(&rig.loading(&gatehouse_harness::plugins::probe(), &["call", tool]));
        let mut limited = gatehouse_harness::after_shell(&format!("ulimit -v {kilobytes}"), &command);
        gatehouse_harness::Finished::of(&mut limited)
    };
    call(4 << 20, "probe_context").ok();
    let refused = call(700 << 10, "probe_hog");
    assert!(refused.stdout.contains("ulimit -v") && !refused.stdout.contains("fault in"), "{refused:?}");
}
