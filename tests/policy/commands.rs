//! The guards that stop an offered tool: command lists, no-send and safety profiles.

use gatehouse_harness::emulator::gmail::Mail;
use gatehouse_harness::{ALLOW_ALL, Rig, Value, is_marked, json, plugins};

use crate::{OUR_CONFIG, gog_tools, mail, words};

fn with_every_gate(line: &str) -> Vec<&str> {
    [ALLOW_ALL, &words(line)].concat()
}

/// Why `tool` would be refused under `line`, or nothing.
fn blocked(rig: &Rig, line: &str, tool: &str) -> String {
    let report = rig.run(&[&["explain", tool, "--json"], &with_every_gate(line)[..]].concat()).json();
    assert_eq!(report["offered"], true, "{report:#}");
    report["blocked"].as_str().unwrap_or_default().to_owned()
}

#[track_caller]
fn only_the_second_is_blocked(rig: &Rig, line: &str, allowed: &str, denied: &str, phrase: &str) {
    assert_eq!(blocked(rig, line, allowed), "", "{line}: {allowed}");
    let reason = blocked(rig, line, denied);
    assert!(reason.contains(phrase), "{line}: {denied}: {reason}");
}

#[test]
fn a_list_matches_whole_segments_and_a_deny_wins() {
    let rig = Rig::new();
    for (line, allowed, denied, phrase) in [
        ("--enable-commands GMAIL.drafts", "gmail_send_draft", "gmail_search", "is not enabled"),
        ("--enable-commands gmail.search,gmail.ge,drive", "drive_get", "gmail_get_message", "is not enabled"),
        ("--enable-commands-exact gmail,docs.cat", "docs_get", "gmail_search", "is not enabled"),
        (
            "--enable-commands drive --enable-commands-exact docs.cat",
            "docs_get",
            "docs_write",
            "is not enabled",
        ),
        (
            "--enable-commands * --disable-commands docs.write",
            "docs_get",
            "docs_write",
            "\"docs write\" is disabled",
        ),
        ("--disable-commands gmail.send", "gmail_send_draft", "gmail_send_message", "is disabled"),
        ("--disable-commands gmail.batch.modify", "gmail_mark_read", "gmail_restore_messages", "is disabled"),
    ] {
        only_the_second_is_blocked(&rig, line, allowed, denied, phrase);
    }
}

#[test]
fn a_newer_tool_cannot_do_the_job_of_a_denied_command() {
    let rig = Rig::new();
    for (line, allowed, denied) in [
        ("--disable-commands gmail.send", "gmail_list_filters", "gmail_forward_message"),
        ("--disable-commands gmail.drafts.send", "gmail_get_profile", "gmail_set_vacation"),
        ("--disable-commands docs.write", "docs_find_text", "docs_insert_text"),
        ("--disable-commands docs.cat", "docs_insert_text", "docs_get_structure"),
        ("--disable-commands sheets.update", "sheets_get", "sheets_append_values"),
        ("--disable-commands drive", "gmail_download_attachment", "gmail_save_attachment"),
    ] {
        only_the_second_is_blocked(&rig, line, allowed, denied, "would do the same job");
    }
    only_the_second_is_blocked(
        &rig,
        "--gmail-no-send",
        "gmail_create_draft",
        "gmail_forward_message",
        "is blocked by",
    );
    only_the_second_is_blocked(
        &rig,
        "--enable-commands-exact docs.cat",
        "docs_get",
        "docs_find_text",
        "is not enabled",
    );
}

#[test]
fn a_blocked_tool_stays_listed_and_stays_blocked_in_a_dry_run() {
    let rig = Rig::new();
    let mut host =
        rig.start(&with_every_gate("--disable-commands gmail.drafts --dry-run mcp --disable-commands docs"));
    assert_eq!(host.tool_names().len(), 27);
    host.call("gmail_create_draft", mail()).fails(2, "command \"gmail drafts create\" is disabled");
    host.call("docs_get", json!({"document_id": "d"})).fails(2, "command \"docs cat\" is disabled");
    assert!(rig.google.requests().is_empty());
}

#[test]
fn no_send_in_the_config_stops_a_running_server() {
    let rig = Rig::new();
    let mut host = rig.start(&with_every_gate("--account me@example.com mcp"));
    for (config, phrase) in [
        ("{gmail_no_send: true}", "Gmail sending is blocked by config gmail_no_send"),
        (
            "{no_send_accounts: {'Me@example.com': true}}",
            "Gmail sending is blocked for me@example.com (config no-send)",
        ),
    ] {
        rig.write(OUR_CONFIG, config);
        host.call("gmail_send_message", mail()).fails(2, phrase);
        let draft = host.call("gmail_create_draft", mail()).ok()["draftId"].take();
        host.call("gmail_send_draft", json!({"draft_id": draft})).fails(2, phrase);
    }
    rig.write(OUR_CONFIG, "{gmail_no_send: tru");
    host.call("gmail_send_message", mail()).fails(1, "parse config");
    assert!(rig.google.sent_mail().is_empty());
    rig.write(OUR_CONFIG, "{no_send_accounts: {'me@example.com': false, 'other@example.com': true}}");
    host.call("gmail_send_message", mail()).ok();
    let mut host = rig.start(&with_every_gate("--gmail-no-send"));
    host.call("gmail_send_message", mail()).fails(2, "Gmail sending is blocked by --gmail-no-send");
    assert_eq!(rig.google.sent_mail().len(), 1);
}

#[test]
fn the_presets_permit_what_gogs_do() {
    let rig = Rig::new();
    let unsafe_for_agents = ["gmail_trash_messages", "docs_write", "sheets_update_range"];
    for tool in gog_tools() {
        let name = tool["name"].as_str().unwrap();
        let is_safe = tool["capability"].is_null() && !unsafe_for_agents.contains(&name);
        for (preset, permitted) in
            [("full", true), ("readonly", tool["risk"] == "read"), ("agent-safe", is_safe)]
        {
            let reason = blocked(&rig, &format!("--safety-profile {preset}"), name);
            assert_eq!(reason.is_empty(), permitted, "{preset} {name} {reason}");
        }
    }
    assert_eq!(blocked(&rig, "--safety-profile full", "drive_share_file"), "");
    assert!(blocked(&rig, "--safety-profile agent-safe", "drive_share_file").contains("is not included in"));
}

#[test]
fn a_profile_blocks_a_newer_tool_that_it_does_not_clearly_name() {
    let rig = Rig::new();
    for (yaml, allowed, denied, phrase) in [
        (
            "deny: [gmail send]",
            "drive_get",
            "gmail_send_message",
            "is blocked by baked safety profile \"mine\"",
        ),
        (
            "deny: [gmail.send]",
            "drive_get",
            "drive_list_drives",
            "is not included in baked safety profile \"mine\"",
        ),
        ("drive: true\naliases: {ls: false}", "drive_list_drives", "docs_get", "is not included in"),
        (
            "allow: [drive, drive.list_drives]\ndrive: {share: false}",
            "drive_list_drives",
            "drive_share_file",
            "is not included",
        ),
    ] {
        rig.write("cwd/mine.yaml", format!("\u{feff}name: mine\n{yaml}\n").replace('\n', "\r\n"));
        only_the_second_is_blocked(&rig, "--safety-profile mine.yaml", allowed, denied, phrase);
    }
    for (yaml, phrase) in [
        ("gmail: {send: nope}", "gmail.send must be true, false"),
        ("name: x", "no rules"),
        ("a: true\na: false", "duplicate"),
    ] {
        rig.write("cwd/mine.yaml", yaml);
        rig.run(&words("--safety-profile mine.yaml")).fails(2, phrase);
    }
}

#[test]
fn a_profile_locks_arguments_and_flags() {
    let rig = Rig::new();
    let id = rig.google.add_mail(Mail::new("ann@example.com", "Link", "See https://example.com/secret"));
    rig.write("cwd/mine.yaml", "allow: [all]\nlocked-flags: {sanitize-content: true, dry-run: true}");
    let mut host = rig.start(&with_every_gate("--safety-profile mine.yaml"));
    for unlocked in [
        json!({"sanitize_content": false}),
        json!({"sanitize_content": "false"}),
        json!({"keep_links": true}),
    ] {
        let mut arguments: Value = unlocked;
        arguments["message_id"] = json!(id);
        host.call("gmail_get_message", arguments).fails(2, "is locked to");
    }
    let found = host.call("gmail_search", json!({"query": "Link", "include_body": true}));
    assert!(is_marked(&found.marked()["messages"][0]["body"]));
    assert_eq!(found.ok()["messages"][0]["body"], "See [url removed]");
    assert_eq!(host.call("gmail_send_message", mail()).ok()["dry_run"], true);
    assert!(rig.google.writes().is_empty());

    rig.write("cwd/mine.yaml", "allow: [all]\nlocked-flags: {dry-run: false, sanitise: true}");
    let warned = rig.run(&words("--safety-profile mine.yaml --list-tools")).stderr;
    assert!(warned.contains("dry_run to false has no effect") && warned.contains("sanitise to true has no"));
}

#[test]
fn a_newer_argument_takes_none_of_gogs_tools_into_drive() {
    let rig = Rig::demo();
    let draft = |line: &str| {
        let mut arguments = mail();
        arguments["attachments"] = json!([{"file_id": "demo-site-notes"}]);
        rig.start(&with_every_gate(line)).call("gmail_create_draft", arguments)
    };
    draft("mcp --allow-tool gmail").fails(2, "keeps each tool to its own service");
    draft("--enable-commands mcp,gmail").fails(2, "command \"drive\" is not enabled");
    draft("--safety-profile agent-safe").fails(2, "command \"drive\" is not included");
    assert!(rig.google.requests().iter().all(|request| !request.target.starts_with("/drive")));
    draft("mcp --all-tools --allow-tool gmail").ok();
    draft("--enable-commands mcp,gmail,drive").ok();
}

#[test]
fn an_upload_cannot_replace_a_doc_or_sheet_that_may_not_be_edited() {
    let rig = Rig::demo();
    for (command, protected) in [("docs.write", "demo-courtyard-brief"), ("sheets.update", "demo-budget")] {
        rig.google.clear_log();
        let mut host =
            rig.start(&rig.loading(&plugins::probe(), &["--allow-write", "--disable-commands", command]));
        let mut upload = |file: &str| {
            let mut request = plugins::request("drive.files.update", json!({"fileId": file}), json!({}));
            (request["media"], request["media_type"]) = (json!("New"), json!("text/plain"));
            host.probe(&request)
        };
        upload(protected).fails(2, "would do the same job");
        assert!(rig.google.writes().is_empty());
        upload("demo-site-notes").ok();
    }
}

#[test]
fn no_send_holds_for_a_direct_token_that_is_named_by_an_alias() {
    let rig = Rig::new();
    let aliases = json!({"work": "me@example.com", "home": "other@example.com"});
    let config = json!({"account_aliases": aliases, "no_send_accounts": {"me@example.com": true}});
    rig.write(OUR_CONFIG, config.to_string());
    let send = |line: &str| rig.start(&with_every_gate(line)).call("gmail_send_message", mail());
    send("--account Work mcp").fails(2, "Gmail sending is blocked for me@example.com (config no-send)");
    assert!(rig.google.sent_mail().is_empty());
    send("--account home mcp").ok();
}
