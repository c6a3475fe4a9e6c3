//! Setting a fence, and what is said of it.

use gatehouse_harness::http::Served;
use gatehouse_harness::{Fault, Finished, Host, Rig, json};

use crate::world::{SECRET, Side, WITHIN, World, missing};

const CONFIG: &str = "gatehouse/config/config.json";

fn run(world: &World, line: &str) -> Finished {
    world.rig.run(&world.fill(line, Side::Inside).split_whitespace().collect::<Vec<_>>())
}

fn configure(world: &World, config: &str) {
    world.rig.write(CONFIG, world.fill(config, Side::Inside));
}

#[test]
fn an_entry_that_matches_nothing_stops_the_server() {
    let world = World::new();
    let kind = "application/vnd.google-apps.shortcut";
    let shortcut = world.add_file(json!({"mimeType": kind, "shortcutDetails": {"targetId": "%doc"}}));
    for (line, phrase) in [
        ("--never folder:typo", "folder:typo of --never matches nothing"),
        ("--never label:Zebrafis", "label:Zebrafis of --never matches nothing"),
        ("--within gmail,calendar:typo@example.com", "calendar:typo@example.com of --within matches nothing"),
        ("--write-within file:typo call drive_search", "file:typo of --write-within matches nothing"),
        ("--never file:typo serve --listen 127.0.0.1:0", "file:typo of --never matches nothing"),
        ("--within file:$top", "write folder:ID"),
        ("--within folder:$doc", "write file:ID"),
        (&format!("--never file:{shortcut}"), "it is a shortcut"),
        ("--within $top", "is not an entry of a fence"),
        ("--never created", "limits only writes"),
        ("--never= --never gmail", "--never must not be empty"),
    ] {
        run(&world, line).fails(2, phrase);
    }
    configure(&world, "{never: ['label:Zebrafish']}");
    run(&world, "").fails(1, "never belongs inside the mcp block");
}

#[test]
fn an_entry_that_could_not_be_checked_at_the_start_is_checked_before_any_request() {
    let world = World::new();
    world.rig.google.inject(Fault::status(400, "invalid", "Not now").on("gmail.users.labels.list"));
    let mut host = world.start("--never label:Zebrafis");
    let outcome = host.call("gmail_search", json!({"query": "common"}));
    outcome.fails(2, "an entry of --never matches nothing");
    assert!(!outcome.text().contains("Zebrafis") && host.close().stderr.contains("not checked yet"));
    assert!(world.rig.google.requests_to("gmail.users.messages.list").is_empty());
}

#[test]
fn a_google_url_works_in_place_of_an_id() {
    let world = World::new();
    let mut host = world.start(
        "--within folder:https://drive.google.com/drive/u/0/folders/$top?usp=sharing \
         --within calendar:https://calendar.google.com/calendar/embed?src=$calendar \
         --within https://mail.google.com/mail/u/0/#label/Open \
         --never file:https://docs.google.com/document/d/$doc/edit",
    );
    world.call(&mut host, "sheets_get", json!({"spreadsheet_id": "$sheet"})).ok();
    world.call(&mut host, "calendar_get_calendar", json!({"calendar_id": "$calendar"})).ok();
    world.call(&mut host, "gmail_get_message", json!({"message_id": "$message"})).ok();
    missing(world.call(&mut host, "docs_get", json!({"document_id": "$doc"})));
}

#[test]
fn a_service_that_no_entry_names_is_off_and_useless_tools_are_not_offered() {
    let world = World::new();
    let offered = |fence: &str, tools: &[&str]| {
        let names = world.start(fence).tool_names();
        tools.iter().map(|tool| names.iter().any(|name| name == tool)).collect::<Vec<_>>()
    };
    let tools = ["docs_get", "drive_empty_trash", "gmail_search", "gmail_create_filter", "calendar_events"];
    assert_eq!(offered("--within folder:$top", &tools), [true, false, false, false, false]);
    assert_eq!(offered("--within folder:$top,gmail", &tools), [true, false, true, true, false]);
    assert_eq!(offered("--within drive,calendar", &tools), [true, true, false, false, true]);
    assert_eq!(offered("--never gmail", &tools), [true, true, false, false, true]);
    let tools = ["docs_write", "docs_import_file", "docs_create", "drive_copy_file", "gmail_save_attachment"];
    assert_eq!(offered("--within file:$doc,gmail", &tools), [true, true, false, false, false]);
    let tools = ["calendar_create_event", "calendar_create_calendar", "calendar_delete_calendar"];
    assert_eq!(offered("--within calendar:$calendar", &tools), [true, false, false]);
    let mut host = world.start("--within gmail");
    assert!(
        world.call(&mut host, "gmail_get_message", json!({"message_id": "%message"})).text().contains(SECRET)
    );
    assert!(host.call("docs_get", json!({})).not_offered().contains("--within names nothing in drive"));
}

#[test]
fn flags_only_tighten_a_configured_fence() {
    let world = World::new();
    configure(
        &world,
        "{mcp: {allow_tools: ['all'], allow_write: true, within: ['folder:$folder'], never: ['file:$sheet'], write_within: ['file:$doc', 'file:$file']}}",
    );
    let start =
        |line: &str| world.rig.start(&world.fill(line, Side::Inside).split_whitespace().collect::<Vec<_>>());
    let get = |host: &mut Host, id| world.call(host, "drive_get", json!({"file_id": id}));
    let mut host =
        start("--within folder:root,gmail --never file:$image --write-within file:$doc,file:$spare");
    for id in ["$top", "%doc", "$sheet", "$image"] {
        missing(get(&mut host, id));
    }
    host.call("gmail_search", json!({"query": "x"})).not_offered();
    assert_eq!(host.call("drive_list_files", json!({})).ok()["count"], 5);
    let mut trash = |id| world.call(&mut host, "drive_trash_file", json!({"file_id": id}));
    trash("$file").fails(2, "outside --write-within");
    trash("$spare").fails(2, "outside write_within in the global MCP policy");
    trash("$doc").ok();
    missing(get(&mut start("--within file:$doc"), "$file"));
}

#[test]
fn each_user_of_a_team_has_their_own_fence() {
    let rig = Rig::new();
    let (ann, bo) = ("ann@example.com", "bo@example.org");
    for user in [ann, bo] {
        rig.google.with_account_of(user, |account| account.gmail.add_label(SECRET));
    }
    let config =
        json!({"mcp": {"within": ["gmail"], "accounts": {ann: {"never": [format!("label:{SECRET}")]}}}});
    rig.write(CONFIG, config.to_string());
    let server = Served::start(&mut rig.team(&[]));
    for (user, sees) in [(ann, false), (bo, true)] {
        let client = rig.join(&server, user);
        assert_eq!(client.call("gmail_list_labels", json!({})).ok().to_string().contains(SECRET), sees);
        client.call("drive_search", json!({"query": "x"})).not_offered();
    }
}

#[test]
fn the_instructions_say_where_the_model_may_work_and_not_what_is_barred() {
    let world = World::new();
    let told = |fence: &str| world.start(fence).info["instructions"].to_string();
    let fenced = told(&format!("{WITHIN} --never file:%doc,label:Zebrafish"));
    let reach = "You can reach only: folder:$top with all below it, label:Open, calendar:$calendar.";
    assert!(
        fenced.contains(&world.fill(reach, Side::Inside)) && fenced.contains("New files go to that folder")
    );
    world.keeps_secret("", &fenced);
    assert!(told("--write-within created").contains("You can change only: what you create"));
    assert!(!told("").contains("You can reach"));
}

#[test]
fn config_show_explains_the_fence() {
    let world = World::new();
    configure(&world, "{mcp: {never: ['folder:%top']}}");
    let shown = run(&world, "config show --within folder:$top,gmail").ok();
    for phrase in [
        "folder:$top of --within",
        r#"matches "Open folder""#,
        "folder:%top of never in the global MCP policy",
        "off: --within names nothing in calendar",
        "new files go to",
        "calendar_events",
    ] {
        assert!(shown.contains(&world.fill(phrase, Side::Inside)), "{phrase}: {shown}");
    }
    let rows = run(&world, "config show --json --never label:Typo").json()["fence"].to_string();
    assert!(rows.contains("label:Typo of --never matches nothing"), "{rows}");
}

#[test]
fn a_dry_run_says_what_the_fence_decided_without_telling_hidden_from_missing() {
    let world = World::new();
    let mut host = world.start("--dry-run --within folder:$top --never folder:%top");
    let preview = world.call(&mut host, "drive_trash_file", json!({"file_id": "$file"})).ok();
    let decision =
        world.fill("file $file is inside folder:$top of --within, and clear of --never", Side::Inside);
    assert_eq!((&preview["dry_run"], &preview["fence"]), (&json!(true), &json!([decision])));
    let [hidden, absent] =
        ["%file", "absent"].map(|id| world.call(&mut host, "drive_trash_file", json!({"file_id": id})));
    assert!(hidden.stderr().contains("is missing, or outside --within, or under --never"), "{hidden:?}");
    assert_eq!(hidden.envelope(), absent.envelope());
    assert!(world.rig.google.writes().is_empty());
}

#[test]
fn each_refusal_is_audited_once_with_its_real_reason() {
    let world = World::new();
    let mut host = world.start("--within folder:$top,gmail --never label:Zebrafish --write-within file:$doc");
    missing(world.call(&mut host, "docs_get", json!({"document_id": "%doc"})));
    missing(world.call(&mut host, "drive_trash_file", json!({"file_id": "%file"})));
    missing(world.call(&mut host, "gmail_get_message", json!({"message_id": "%message"})));
    world.call(&mut host, "drive_trash_file", json!({"file_id": "$file"})).fails(2, "--write-within");
    missing(host.call("docs_get", json!({"document_id": "absent"})));
    let expected = [
        ("%doc", "outside --within"),
        ("%file", "outside --within"),
        ("%message", "label:Zebrafish of --never"),
        ("$file", "outside --write-within"),
    ];
    let refusals = world.refusals();
    assert_eq!(refusals.len(), expected.len(), "{refusals:#?}");
    for (id, reason) in expected {
        let is_it =
            |entry: &&gatehouse_harness::Value| entry["resources"] == json!([world.fill(id, Side::Inside)]);
        assert!(
            refusals.iter().find(is_it).unwrap()["reason"].as_str().unwrap().contains(reason),
            "{refusals:#?}"
        );
    }
}

#[test]
fn sign_in_asks_for_the_scopes_that_the_fence_reads_with() {
    let world = World::new();
    let asked = |fence: &str| {
        let line = world.fill(&format!("--allow-tool docs_get {fence}"), Side::Inside);
        let mut host = Host::start(&mut world.rig.signed_out(&line.split_whitespace().collect::<Vec<_>>()));
        host.request("resources/read", json!({"uri": "server://auth-status"})).to_string()
    };
    assert!(!asked("").contains("drive.readonly"));
    assert!(asked("--within folder:$top").contains("drive.readonly"));
}
