//! `--with`: nobody's tools or scopes widen without it.

use gatehouse_harness::{ALLOW_ALL, Finished, Login, Rig, json, plugins};

use crate::desk::{WITH, column, restore};

const CONFIG: &str = "gatehouse/config/config.json";

/// The services beyond the first five that have a tool.
fn further(rig: &Rig, flags: &[&str]) -> Vec<&'static str> {
    let names = rig.run(&[ALLOW_ALL, flags, &["--list-tools"]].concat()).tool_names();
    let has_tool = |service: &&str| names.iter().any(|name| name.starts_with(service));
    ["contacts", "tasks", "slides", "forms"].into_iter().filter(has_tool).collect()
}

#[test]
fn only_a_named_service_has_tools_and_the_flag_adds_to_the_config() {
    let rig = Rig::new();
    assert_eq!(further(&rig, &[]), [""; 0]);
    assert_eq!(further(&rig, &["--with", "tasks"]), ["tasks"]);
    assert_eq!(further(&rig, &["--with", "Tasks, contacts", "--with", "tasks"]), ["contacts", "tasks"]);
    rig.write(CONFIG, r#"{"with": ["contacts"]}"#);
    assert_eq!(further(&rig, &[]), ["contacts"]);
    assert_eq!(further(&rig, &["--with", "tasks"]), ["contacts", "tasks"]);
    let shown = rig.run(&["config", "show"]);
    assert!(shown.stdout.contains("contacts") && !shown.stderr.contains("unknown"), "{shown:#?}");
}

#[test]
fn a_wrong_name_stops_the_server_and_lists_the_right_ones() {
    let rig = Rig::new();
    let refused = rig.run(&["--with", "contact", "--list-tools"]);
    refused.fails(2, "no service \"contact\"");
    refused.fails(2, "tasks");
    rig.write(CONFIG, r#"{"with": ["keep"]}"#);
    rig.run(&["--list-tools"]).fails(2, "no service \"keep\"");
}

#[test]
fn asking_for_a_service_that_is_off_names_the_flag() {
    let rig = Rig::demo();
    let outcome = rig.start(ALLOW_ALL).call("contacts_search", json!({"query": "Maya"}));
    assert!(outcome.not_offered().contains("--with contacts"), "{outcome:?}");
    rig.run(&["--services", "tasks", "--list-tools"]).fails(2, "--with tasks");
    assert!(rig.google.requests().is_empty());
}

#[test]
fn sign_in_asks_only_for_the_scopes_of_named_services() {
    let rig = Rig::new();
    rig.write("cwd/client.json", rig.google.client_file().to_string());
    let asked = |flags: &[&str]| {
        let mut command =
            rig.signed_out(&[&["auth", "login", "client.json", "--no-browser"], flags].concat());
        command.env("GATEHOUSE_KEYRING_BACKEND", "file").env("GATEHOUSE_KEYRING_PASSWORD", "pass");
        let url = url::Url::parse(&Login::start(&mut command).url).unwrap();
        let scopes = url.query_pairs().find(|(name, _)| name == "scope").unwrap().1;
        let names = scopes.split(' ').filter_map(|scope| scope.rsplit('/').next());
        let is_further =
            |name: &&str| ["contacts", "directory", "tasks"].iter().any(|start| name.starts_with(start));
        names.filter(is_further).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(asked(ALLOW_ALL), "");
    assert_eq!(
        asked(&["--with", "contacts"]),
        "contacts.other.readonly contacts.readonly directory.readonly"
    );
    assert_eq!(asked(&["--with", "tasks", "--allow-write"]), "tasks tasks.readonly");
    rig.write(CONFIG, r#"{"with": ["tasks"]}"#);
    assert_eq!(asked(&[]), "tasks.readonly");
}

#[test]
fn the_first_run_links_to_the_apis_of_named_services() {
    let rig = Rig::new();
    let told =
        |flags: &[&str]| Finished::of(&mut rig.signed_out(&[&["auth", "login"], flags].concat())).stderr;
    assert!(told(&[WITH]).contains("apiid=people.googleapis.com,tasks.googleapis.com,gmail"));
    assert!(told(&[]).contains("apiid=gmail"));
}

#[test]
fn setup_puts_the_flag_in_the_entry() {
    let rig = Rig::new();
    let entry = rig.run(&["setup", "claude-desktop", WITH]).json();
    let args = entry["mcpServers"]["gatehouse"]["args"].as_array().unwrap().iter();
    let args: Vec<_> = args.map(|arg| arg.as_str().unwrap()).collect();
    assert!(args.join(" ").contains("--with contacts --with tasks"), "{args:?}");
    rig.run(&["setup", "claude-desktop", "--with", "keep"]).fails(2, "no service");
}

#[test]
fn the_doctor_checks_named_services_and_their_scopes() {
    let rig = Rig::new();
    let working = |flags: &[&str]| {
        let report = rig.run(&[&["auth", "doctor", "--check", "--json"], flags].concat()).json();
        let findings =
            report["findings"].as_array().unwrap().iter().filter(|finding| finding["value"] == "works");
        let mut names = column(&findings.cloned().collect(), "name");
        names.retain(|name| ["people", "tasks"].contains(&name.as_str()));
        names
    };
    assert_eq!(working(&[]), [""; 0]);
    assert_eq!(working(&[WITH]), ["people", "tasks"]);
    let mut narrow = rig.signed_out(&["auth", "doctor", "--check", "--with", "tasks", "--services", "tasks"]);
    let report = Finished::of(
        narrow.env("GATEHOUSE_ACCESS_TOKEN", rig.google.token_for("me@example.com", &["drive"])),
    );
    assert!(report.code == 1 && report.stdout.contains("tasks.readonly"), "{report:#?}");
}

#[test]
fn the_self_test_covers_named_services_and_leaves_no_task() {
    let rig = Rig::demo();
    let tasks = || {
        rig.google.call(
            "tasks.tasks.list",
            json!({"tasklist": "@default", "fields": "items(id)"}),
            json!(null),
        )
    };
    let before = tasks();
    let report = rig.run(&["selftest", "--write", "--json", WITH, "--services", "contacts,tasks"]).json();
    let done = report["steps"].as_array().unwrap().iter().filter(|step| step["outcome"] == "ok");
    assert_eq!(
        column(&done.cloned().collect(), "tool").join(" "),
        "contacts_search contacts_get tasks_lists tasks_list tasks_add tasks_complete tasks_delete"
    );
    assert_eq!(tasks(), before);
}

#[test]
fn an_installed_plugin_named_tasks_keeps_working_and_its_writes_can_be_undone() {
    let rig = Rig::demo();
    rig.write("cwd/tasks.wasm", plugins::TASKS);
    for line in [
        "keygen author --no-password",
        "sign tasks.wasm --key author.key",
        "install tasks.wasm --key author.pub --yes",
    ] {
        rig.run(&["plugin"].into_iter().chain(line.split(' ')).collect::<Vec<_>>()).ok();
    }
    let mut host = rig.start(&["--allow-write", "--with", "contacts"]);
    let before = host.call("tasks_list", json!({})).ok();
    assert!(before["items"].is_array() && !host.tool_names().contains(&"tasks_move".into()));
    host.call("tasks_add", json!({"title": "Water the ferns"})).ok();
    host.call("tasks_complete", json!({"task_id": before["items"][0]["id"]})).ok();
    restore(&rig, &[]);
    assert_eq!(host.call("tasks_list", json!({})).ok(), before);

    rig.write(CONFIG, r#"{"with": ["tasks"]}"#);
    rig.run(&["--list-tools"]).fails(2, "`host plugin remove tasks` frees it");
    rig.run(&["plugin", "remove", "tasks"]).ok();
    assert!(rig.start(&["--allow-write"]).tool_names().contains(&"tasks_move".into()));
}

#[test]
fn the_self_test_tries_every_built_in_service() {
    let plugins = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/plugins")).unwrap().flatten();
    let plugins = plugins.filter(|entry| entry.path().join("wit").is_dir());
    let names: Vec<_> = plugins.map(|entry| entry.file_name().display().to_string()).collect();
    let report = Rig::demo().run(&["--with", &names.join(","), "selftest", "--json"]).json();
    let tools = column(&report["steps"], "tool");
    for name in names {
        assert!(
            tools.iter().any(|tool| tool.starts_with(&name)),
            "{name} needs steps in its API's selftest.txt"
        );
    }
}
