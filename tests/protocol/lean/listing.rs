use gatehouse_harness::{ALLOW_ALL, Host, Rig, Value, json, plugins};

use super::{lean, text};

fn found(host: &mut Host, query: &str) -> Vec<String> {
    let answer = text(host.call("tools_search", json!({"query": query})));
    answer.lines().filter_map(|line| Some(line.split_once(" (call by ")?.0.to_owned())).collect()
}

/// The requests for which no right tool is among the five found.
fn missed(requests: &str, count: usize) -> Vec<String> {
    let rig = Rig::new();
    let mut host = lean(&rig, &[]);
    let requests: Vec<_> = requests.lines().filter_map(|line| line.split_once('\t')).collect();
    assert_eq!(requests.len(), count);
    let miss = |(query, right): (&str, &str)| {
        let names = found(&mut host, query);
        assert!(names.len() <= 5);
        (!right.split(' ').any(|tool| names.contains(&tool.into()))).then(|| format!("{query}: {names:?}"))
    };
    requests.into_iter().filter_map(miss).collect()
}

#[test]
fn with_every_gate_open_the_list_has_at_most_40_tools_in_32_kb() {
    let rig = Rig::new();
    let flags = [ALLOW_ALL, &["--lean", "--confirm", "share", "--file-maintenance-tools", "full"]].concat();
    // Without a token, the tool that signs in is listed too.
    let mut host = Host::start(&mut rig.signed_out(&flags));
    let (names, tools) = (host.tool_names(), Value::from(host.tools()));
    assert!(
        names.len() <= 40 && tools.to_string().len() <= 32_000,
        "{} in {names:?}",
        tools.to_string().len()
    );
    for name in
        ["google_authenticate", "gmail_search", "docs_get", "tools_search", "tools_read", "tools_write"]
    {
        assert!(names.contains(&name.into()), "{name}");
    }
    found(&mut host, "dropdown");
    assert_eq!(Value::from(host.tools()), tools);
}

#[test]
fn a_door_is_listed_only_if_its_gate_is_open() {
    let rig = Rig::new();
    let doors = |flags: &[&str]| {
        let mut names = rig.start(flags).tool_names();
        let mut printed = rig.run(&[flags, &["--list-tools"]].concat()).tool_names();
        printed.sort();
        assert_eq!(printed, names);
        names.retain(|name| name.starts_with("tools_"));
        names.join(" ").replace("tools_", "")
    };
    assert_eq!(doors(&["--lean", "--file-access", "off"]), "read search");
    assert_eq!(doors(&["--lean", "--allow-write"]), "read save search write");
    assert_eq!(doors(&["--lean", "--allow-write", "--allow-notify"]), "notify read save search write");
    assert_eq!(doors(&["--allow-write"]), "");
}

#[test]
fn host_mcp_keeps_its_names_and_envelopes() {
    let rig = Rig::new();
    let mut host = rig.start(&["mcp", "--lean"]);
    assert_eq!(host.tool_names(), rig.start(&["mcp"]).tool_names());
    assert!(host.call("gmail_list_labels", json!({})).ok()["labels"].is_array());
    host.call("tools_read", json!({"tool": "gmail_list_labels"})).not_offered();
}

#[test]
fn the_right_tool_is_among_the_first_five_for_57_of_60_requests() {
    let missed = missed(include_str!("requests.tsv"), 60);
    assert!(missed.len() <= 3, "{missed:#?}");
}

#[test]
fn the_right_tool_is_found_for_285_of_300_further_requests() {
    let missed = missed(include_str!("more-requests.tsv"), 300);
    assert!(missed.len() <= 15, "{missed:#?}");
}

#[test]
fn the_right_tool_is_found_for_more_than_half_of_the_requests_that_nothing_was_tuned_to() {
    let missed = missed(include_str!("indirect-requests.tsv"), 30);
    assert!(missed.len() < 15, "{missed:#?}");
}

#[test]
fn every_tool_is_found_by_its_name_with_its_schema_and_a_listed_way_to_call_it() {
    let rig = Rig::new();
    let flags = rig.loading(&plugins::probe(), &[]);
    let mut host = lean(&rig, &flags);
    let listed = host.tool_names();
    for tool in rig.start(&[ALLOW_ALL, &flags].concat()).tools() {
        let name = tool["name"].as_str().unwrap();
        let answer = text(host.call("tools_search", json!({"query": name})));
        let mut lines = answer.lines();
        let way = lines.next().unwrap().strip_prefix(&format!("{name} (call by ")).expect(name);
        let way = way.split([',', ')']).next().unwrap().replace("its own name", name);
        assert!(listed.contains(&way), "{name}: {way}");
        let schema: Value = lines.next().unwrap().parse().unwrap();
        let keys =
            |schema: &Value| schema["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
        assert_eq!(
            (keys(&schema), &schema["required"]),
            (keys(&tool["inputSchema"]), &tool["inputSchema"]["required"])
        );
    }
}

#[test]
fn the_search_finds_only_what_is_offered() {
    let rig = Rig::new();
    let mut host = rig.start(&["--lean"]);
    assert!(!found(&mut host, "sheets_set_validation dropdown").contains(&"sheets_set_validation".into()));
    assert!(text(host.call("tools_search", json!({"query": "zzz"}))).starts_with("No tool"));
    for arguments in [json!({}), json!({"query": " "}), json!({"query": "a ".repeat(5000)})] {
        host.call("tools_search", arguments).rejects("takes only query");
    }
}

#[test]
fn annotations_say_what_each_tool_does() {
    let rig = Rig::new();
    let creates = plugins::probe_sending(|tool| tool.uses = vec!["drive.files.create".into()]);
    let flags = rig.loading(&creates, &[]);
    let tools = [rig.start(&[ALLOW_ALL, &flags].concat()).tools(), lean(&rig, &flags).tools()].concat();
    for (names, read_only, destructive) in [
        ("gmail_search docs_get tools_search tools_read probe_echo", true, false),
        (
            "gmail_create_draft drive_create_folder drive_copy_file calendar_create_event docs_create",
            false,
            false,
        ),
        ("sheets_append_values sheets_add_sheet drive_download_folder tools_save probe_send", false, false),
        (
            "drive_trash_file gmail_update_draft docs_write sheets_update_range sheets_batch_update",
            false,
            true,
        ),
        (
            "gmail_send_message drive_share_file drive_sync_folder tools_write tools_delete probe_mirror",
            false,
            true,
        ),
    ] {
        for name in names.split(' ') {
            let hints: Vec<_> =
                tools.iter().filter(|tool| tool["name"] == name).map(|tool| &tool["annotations"]).collect();
            let is_true = |hints: &&Value| {
                hints["readOnlyHint"] == read_only && hints["destructiveHint"] == destructive
            };
            assert!(!hints.is_empty() && hints.iter().all(is_true), "{name}: {hints:?}");
        }
    }
    let hint = |name: &str, key: &str| {
        tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"][key] == true
    };
    assert!(hint("drive_trash_file", "idempotentHint") && !hint("gmail_create_draft", "idempotentHint"));
    assert!(hint("gmail_search", "openWorldHint") && !hint("cache_get_ttl", "openWorldHint"));
}

#[test]
fn the_table_of_built_in_tools_has_no_stale_name_or_unknown_flag() {
    let rig = Rig::new();
    let plugins = std::fs::read_dir("plugins").unwrap().flatten().filter(|it| it.path().join("wit").is_dir());
    let with = plugins.map(|entry| entry.file_name().display().to_string()).collect::<Vec<_>>().join(",");
    let flags =
        [ALLOW_ALL, &["--confirm", "share", "--file-maintenance-tools", "full", "--with", &with]].concat();
    let names = Host::start(&mut rig.signed_out(&flags)).tool_names();
    let table = include_str!("../../../host/gateway/src/listing/tools.txt");
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split_whitespace();
        assert!(names.contains(&words.next().unwrap().into()), "{line}");
        let is_known = |flag: &str| {
            ["-", "everyday", "adds", "repeats", "local"].contains(&flag) || flag.starts_with("turn:")
        };
        assert!(words.next().unwrap().split(',').all(is_known), "{line}");
    }
}

#[test]
fn the_instructions_describe_the_mode() {
    let rig = Rig::new();
    let told = |host: Host| host.info["instructions"].as_str().unwrap().to_owned();
    let (usual, lean) = (told(rig.start(&[])), told(lean(&rig, &[])));
    assert!(usual.contains("drive_search") && usual.contains("exit_code") && !usual.contains("tools_search"));
    assert!(lean.contains("drive_search") && lean.contains("tools_search") && !lean.contains("exit_code"));
}
