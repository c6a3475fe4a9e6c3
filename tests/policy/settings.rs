//! Where settings come from, and which wins.

use gatehouse_harness::{Finished, Rig, json};

use crate::{OUR_CONFIG, offered, words};

fn gog_config(rig: &Rig, config: &str) {
    rig.write("gog/config/config.json", config);
}

fn run(rig: &Rig, variables: &[(&str, &str)], line: &str) -> Finished {
    Finished::of(
        rig.command(&words(line)).env("GOG_HOME", rig.directory("gog")).envs(variables.iter().copied()),
    )
}

fn count(rig: &Rig, variables: &[(&str, &str)], line: &str) -> usize {
    run(rig, variables, &format!("{line} --list-tools")).tool_names().len()
}

#[test]
fn each_key_of_gogs_config_holds_until_ours_sets_it() {
    let rig = Rig::new();
    gog_config(
        &rig,
        "\u{feff}{mcp: {allow_tools: ['sheets'], allow_write: true},\r\n Gmail_No_Send: true, places_api_key: 'k'}",
    );
    rig.write(OUR_CONFIG, "{version: 1, default_timezone: 'Europe/Oslo'}");
    assert_eq!(count(&rig, &[], ""), 2);
    assert_eq!(count(&rig, &[], "--all-tools"), offered(&rig, "--allow-write --allow-tool sheets").len());
    run(&rig, &[], "--allow-write --allow-gmail-send").fails(2, "cannot widen");

    rig.write(OUR_CONFIG, "{mcp: {allow_tools: ['gmail'], allow_write: true, allow_gmail_send: true}}");
    let report = run(&rig, &[], "explain gmail_forward_message --json").json();
    assert_eq!(report["blocked"], "Gmail sending is blocked by config gmail_no_send");
}

#[test]
fn under_home_a_config_without_a_version_is_gogs() {
    let rig = Rig::new();
    let line = format!("--home {}", rig.directory("gog").display());
    gog_config(&rig, "{mcp: {}}");
    assert_eq!(count(&rig, &[], &line), 11);
    gog_config(&rig, "{version: 1, mcp: {}}");
    assert_eq!(count(&rig, &[], &line), offered(&rig, "").len());
}

#[test]
fn peers_variables_narrow_the_tools() {
    let rig = Rig::new();
    assert_eq!(count(&rig, &[("GOG_READONLY", "Yes")], "mcp --allow-write"), 11);
    assert_eq!(count(&rig, &[("ENABLED_DOMAINS", " Docs , SHEETS")], "mcp"), 2);
    assert_eq!(count(&rig, &[("ENABLED_DOMAINS", " "), ("ENABLED_TOOLS", ",")], "mcp"), 11);
    assert_eq!(count(&rig, &[("ENABLED_TOOLS", "Drive_Get, docs_get")], "--allow-tool drive"), 1);
    assert_eq!(count(&rig, &[("ENABLED_DOMAINS", "docs")], "mcp --services gmail"), 6);
    run(&rig, &[("GOG_DISABLE_COMMANDS", "mcp")], "mcp").fails(2, "is disabled");
    run(&rig, &[("GOG_READONLY", "ture")], "mcp").fails(2, "GOG_READONLY cannot be \"ture\"");
    run(&rig, &[("ENABLED_TOOLS", "list_sheets")], "")
        .fails(2, "ENABLED_TOOLS selector \"list_sheets\" matches no tool; here that is sheets_get");
}

#[test]
fn switching_a_service_off_hides_the_tools_that_need_it() {
    let rig = Rig::new();
    let saves = |services: &str| {
        offered(&rig, &format!("--allow-write --services {services}"))
            .contains(&"gmail_save_attachment".to_owned())
    };
    assert!(saves("gmail,drive") && !saves("gmail") && !saves("drive"));
    assert!(offered(&rig, "--services gmail,calendar,drive").len() <= 40);
}

#[test]
fn dot_env_is_read_from_our_directory_alone_and_lies_beneath_the_environment() {
    let rig = Rig::new();
    rig.write("cwd/.env", "ENABLED_DOMAINS=drive");
    assert_eq!(count(&rig, &[], "mcp"), 11);
    rig.write(
        "gatehouse/config/.env",
        "\u{feff}GATEHOUSE_SERVICES=docs\r\n# A comment\r\nexport GOOGLE_CLIENT_SECRET='hunter 2'\r\n",
    );
    assert_eq!(count(&rig, &[], "mcp"), 1);
    assert_eq!(count(&rig, &[("ENABLED_DOMAINS", "gmail")], "mcp"), 6);

    rig.write("gatehouse/config/.env", "GOOGLE_CLIENT_SECRET hunter2");
    let refused = run(&rig, &[], "mcp");
    refused.fails(1, "each line must be NAME=value");
    assert!(!refused.stderr.contains("hunter2"));
}

#[test]
fn dot_env_is_literal_and_an_unknown_name_is_reported() {
    let rig = Rig::new();
    rig.write("gatehouse/config/.env", "GATEHOUSE_DRIVE_FOLDER_ID=a$HOME\\b\nGATEHOUSE_READ_ONLY=1");
    let shown =
        run(&rig, &[("GATEHOUSE_SERVICE", "gmail"), ("GATEHOUSE_SERVICE_HOST", "192.0.2.1")], "config show");
    assert!(shown.stdout.contains("a$HOME\\b"), "{shown:#?}");
    for phrase in
        ["GATEHOUSE_READ_ONLY in ", "the nearest is GATEHOUSE_READONLY", "the nearest is GATEHOUSE_SERVICES"]
    {
        assert!(shown.stderr.contains(phrase), "{shown:#?}");
    }
    assert!(!shown.stderr.contains("GATEHOUSE_SERVICE_HOST"));
}

#[test]
fn config_show_names_each_source_and_no_secret() {
    let rig = Rig::new();
    let dot_env = rig.write("gatehouse/config/.env", "GOOGLE_CLIENT_SECRET=hunter2");
    gog_config(&rig, "{gmail_no_send: true, places_api_key: 'hunter2'}");
    let line = "config show --readonly --access-token hunter2";
    let report = run(&rig, &[("GOG_ACCOUNT", "work")], &format!("{line} --json")).json();
    let gogs = rig.directory("gog").join("config").join("config.json");
    for expected in [
        json!({"name": "--readonly", "value": "true", "source": "command line"}),
        json!({"name": "GATEHOUSE_ACCOUNT", "value": "work", "source": "GOG_ACCOUNT"}),
        json!({"name": "gmail_no_send", "value": "true", "source": gogs}),
    ] {
        assert!(report["settings"].as_array().unwrap().contains(&expected), "{expected} in {report:#}");
    }
    let table = run(&rig, &[], line).ok();
    assert!(table.contains("GOOGLE_CLIENT_SECRET in ") && dot_env.exists());
    assert!(
        [table, report.to_string()]
            .iter()
            .all(|text| !text.contains("hunter2") && !text.contains(rig.google.token()))
    );
}

#[test]
fn the_demo_reads_and_writes_none_of_the_users_state() {
    let rig = Rig::new();
    rig.write(OUR_CONFIG, "not JSON");
    rig.write("gatehouse/config/.env", "not variables");
    gog_config(&rig, "not JSON");
    run(&rig, &[], r#"--demo --allow-write call drive_create_folder {"name":"Plans"}"#).ok();
    assert!(rig.google.requests().is_empty());
    assert!(!rig.home().join("state").exists() && !rig.home().join("data").exists());
}

#[test]
fn a_misspelt_limit_in_the_config_stops_the_start_and_another_unknown_key_does_not() {
    let rig = Rig::new();
    for (key, meant) in [("mpc", "mcp"), ("gmailNoSend", "gmail_no_send"), ("readonly", "mcp: {allow_tools")]
    {
        rig.write(OUR_CONFIG, format!("{{version: 1, {key}: true}}"));
        run(&rig, &[], "--allow-write --list-tools").fails(1, &format!("is not a key; write {meant}"));
    }
    rig.write(OUR_CONFIG, "{version: 1, colour: true}");
    let started = run(&rig, &[], "--list-tools");
    assert!(started.code == 0 && started.stderr.contains("ignoring \"colour\""), "{started:#?}");
}
