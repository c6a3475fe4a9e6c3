//! The subcommands that a person types.

use std::process::Stdio;

use gatehouse_harness::{Fault, Rig, is_marked, json, unmarked, wait_until};

use crate::words;

#[test]
fn help_fits_a_screen_and_help_all_has_the_rest() {
    let rig = Rig::new();
    let help = rig.run(&["--help"]).ok();
    assert!(
        help.lines().count() <= 56 && help.contains("--allow-write") && !help.contains("--results-only"),
        "{help}"
    );
    assert!(rig.run(&["--help-all"]).ok().contains("--results-only"));
    assert!(rig.run(&words("completions bash")).ok().contains("--allow-gmail-send"));
}

#[test]
fn call_prints_the_envelope_and_exits_with_its_code() {
    let rig = Rig::demo();
    let found = rig.run(&["call", "drive_get", r#"{"file_id": "demo-budget"}"#]);
    assert_eq!((found.code, &found.json()["stdout"]["file"]["id"]), (0, &json!("demo-budget")));
    let missing = rig.run(&["call", "drive_get", r#"{"file_id": "missing"}"#]);
    assert_eq!((missing.code, &missing.json()["stdout"]["error"]["class"]), (5, &json!("not_found")));
    rig.run(&words("call drive_get file_id=x")).fails(2, "must be one JSON object");
    rig.run(&words("call sheets_update_range")).fails(2, "it needs --allow-write");
    rig.run(&words("call drive_serch")).fails(2, "did you mean drive_search?");

    let arguments =
        std::fs::File::open(rig.write("arguments.json", "\u{feff}{\"file_id\": \"demo-budget\"}\r\n"));
    assert!(
        rig.command(&words("call drive_get -")).stdin(arguments.unwrap()).output().unwrap().status.success()
    );
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_call_and_says_that_a_write_had_left() {
    let rig = Rig::new();
    rig.google.inject(Fault::hang().on("drive.files.create"));
    let mut command = rig.command(&words(r#"--allow-write call drive_create_folder {"name":"Plans"}"#));
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    wait_until(|| !rig.google.writes().is_empty());
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let envelope: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &envelope["stdout"]["error"]["outcome_unknown"]),
        (Some(130), &json!(true))
    );
}

#[test]
fn a_peers_tool_name_gets_ours() {
    let mut host = Rig::new().start(&[]);
    assert!(host.call("gmail_send", json!({})).not_offered().contains("here that is gmail_send_message"));
}

#[test]
fn explain_gives_the_rule_the_methods_and_the_scopes() {
    let rig = Rig::new();
    let report = rig.run(&words("explain drive_share_file --allow-write --json")).json();
    assert_eq!((&report["offered"], &report["reason"]), (&json!(false), &json!("it needs --allow-share")));
    assert_eq!(report["methods"], json!(["drive.permissions.create (share)"]));
    assert_eq!(report["in_gog"], false);
    assert_eq!(rig.run(&words("explain drive_get --json")).json()["in_gog"], true);
    assert_eq!(report["scopes"], json!(["https://www.googleapis.com/auth/drive"]));
    let text = rig.run(&words("explain calendar_create_event --allow-write")).ok();
    assert!(
        text.contains("it is allowed by --allow-write") && text.contains("it needs --allow-notify"),
        "{text}"
    );
}

#[test]
fn list_tools_can_be_a_table() {
    let table = Rig::new().run(&words("mcp --list-tools --format table")).ok();
    assert_eq!(table.lines().count(), 12);
    assert!(table.lines().any(|line| words(line).starts_with(&["drive_get", "read"])), "{table}");
}

#[test]
fn projection_keeps_markers_and_leaves_errors_and_previews_alone() {
    let rig = Rig::demo();
    let mut host = rig.start(&words("--results-only --select id,name,owners.0.nothing --allow-write -n"));
    let found = host.call("drive_search", json!({"query": "budget"}));
    let first = &found.marked()[0];
    assert!(
        is_marked(&first["name"]) && unmarked(first).as_object().unwrap().keys().eq(["id", "name"]),
        "{first}"
    );
    assert!(found.stderr().contains("\"owners.0.nothing\" matches nothing"));
    assert_eq!(host.call("drive_get", json!({"file_id": "missing"})).fails(5, "")["class"], "not_found");
    assert_eq!(host.call("drive_create_folder", json!({"name": "Plans"})).ok()["dry_run"], true);
}

#[test]
fn results_only_gives_the_rows_and_says_when_there_are_more() {
    let rig = Rig::demo();
    let mut host = rig.start(&words("--results-only --with forms"));
    for (max, rows, has_more) in [(1, 1, true), (50, 3, false)] {
        let page = host.call("forms_list_responses", json!({"form_id": "demo-visitor-survey", "max": max}));
        assert_eq!(page.ok().as_array().unwrap().len(), rows);
        assert_eq!(page.stderr().contains("There is more"), has_more, "{page:?}");
    }
}
