//! Guards add up across the global policy, an account's policy, variables and flags.

use gatehouse_harness::emulator::oauth::{CLIENT_ID, CLIENT_SECRET};
use gatehouse_harness::plugins::request;
use gatehouse_harness::{Finished, Host, Rig, Value, json};

use crate::{CONFIG, new_folder, start};

fn letter(to: &str) -> Value {
    json!({"to": to, "subject": "Plan", "body": "Hello"})
}

#[test]
fn an_accounts_policy_keeps_the_global_guards() {
    let rig = Rig::new();
    let stored = |arguments: &[&str]| {
        let mut command = rig.signed_out(arguments);
        command.env("GATEHOUSE_KEYRING_BACKEND", "file").env("GATEHOUSE_KEYRING_PASSWORD", "correct horse");
        command
    };
    let refresh_token = rig.google.refresh_token_for("me@example.com", &["openid", "email", "gmail.modify"]);
    let token =
        json!({"refresh_token": refresh_token, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET});
    rig.write("cwd/token.json", token.to_string());
    Finished::of(&mut stored(&["auth", "import", "token.json"])).ok();
    let serve = |mut global: Value| {
        global["accounts"] = json!({"me@example.com": {
            "allow_tools": ["gmail"], "allow_write": true, "allow_gmail_send": true,
            "allow_recipients": ["ann@x.test", "@y.test"], "budgets": ["gmail_send=9/day"],
        }});
        rig.write(CONFIG, json!({"mcp": global}).to_string());
        Host::start(&mut stored(&[]))
    };
    serve(json!({"confirm": ["gmail_send"]}))
        .call("gmail_send_message", letter("ann@x.test"))
        .fails(2, "held, not done");

    let mut host = serve(json!({"allow_recipients": ["@x.test"], "budgets": ["gmail_send=1/day"]}));
    for outside in ["bo@x.test", "ann@y.test"] {
        host.call("gmail_send_message", letter(outside)).fails(2, "recipient limit");
    }
    host.call("gmail_send_message", letter("ann@x.test")).ok();
    host.call("gmail_send_message", letter("ann@x.test")).fails(7, "gmail_send=1/day");
}

#[test]
fn a_named_token_gets_that_accounts_guards_and_not_its_grants() {
    let rig = Rig::new();
    let own = json!({"allow_tools": ["all"], "allow_write": true, "confirm": ["write"]});
    let policy = json!({"allow_tools": ["drive"], "allow_write": true, "accounts": {"me@example.com": own}});
    rig.write(CONFIG, json!({"mcp": policy, "account_aliases": {"work": "me@example.com"}}).to_string());
    let mut named = rig.start(&["--account", "work"]);
    named.call("drive_create_folder", json!({"name": "Plans"})).fails(2, "held, not done");
    named.call("gmail_list_labels", json!({})).not_offered();
    rig.start(&["--account", "bo@example.com"]).call("drive_create_folder", json!({"name": "Plans"})).ok();
}

#[test]
fn a_flag_does_not_lift_a_variables_deny_list_or_profile() {
    let rig = Rig::new();
    for (variable, value, flag) in [
        ("GATEHOUSE_DISABLE_COMMANDS", "drive.create_folder", "--disable-commands=docs.write"),
        ("GATEHOUSE_SAFETY_PROFILE", "readonly", "--safety-profile=full"),
    ] {
        let mut host = Host::start(rig.command(&["--allow-write", flag]).env(variable, value));
        host.call("drive_create_folder", json!({"name": "Plans"})).fails(2, "is disabled");
        host.call("gmail_list_labels", json!({})).ok();
    }
}

#[test]
fn the_environment_does_not_lift_the_env_files_deny_list_or_profile() {
    let rig = Rig::new();
    for (variable, in_file, in_environment) in [
        ("GATEHOUSE_DISABLE_COMMANDS", "drive.create_folder", "docs.write"),
        ("GATEHOUSE_SAFETY_PROFILE", "readonly", "full"),
    ] {
        rig.write(&CONFIG.replace("config.json", ".env"), format!("{variable}={in_file}"));
        let mut host = Host::start(rig.command(&["--allow-write"]).env(variable, in_environment));
        host.call("drive_create_folder", json!({"name": "Plans"})).fails(2, "is disabled");
        host.call("gmail_list_labels", json!({})).ok();
    }
}

#[test]
fn a_confirmed_tools_job_is_asked_about_whichever_tool_does_it() {
    let rig = Rig::demo();
    let mut host = start(&rig, "--confirm gmail_trash_messages,sheets_delete_sheet");
    let id = host.call("gmail_search", json!({"query": "in:inbox"})).ok()["messages"][0]["id"].take();
    let label = |label| json!({"message_ids": [id], "add_labels": [label]});
    let batch = |edit| json!({"spreadsheet_id": "demo-budget", "requests": [edit]});
    host.call("gmail_modify_messages", label("TRASH")).fails(2, "held, not done");
    host.call("sheets_batch_update", batch(json!({"deleteSheet": {"sheetId": 0}})))
        .fails(2, "held, not done");
    assert!(rig.google.writes().is_empty());
    host.call("gmail_modify_messages", label("STARRED")).ok();
    host.call("sheets_batch_update", batch(json!({"addSheet": {}}))).ok();
}

#[test]
fn moving_an_event_or_copying_a_tab_to_a_shared_place_is_asked_about_as_a_share() {
    let rig = Rig::demo();
    let mut host = start(&rig, "--confirm share");
    let [source, private] =
        [(); 2].map(|()| host.call("sheets_create", json!({"title": "Book"})).ok()["spreadsheetId"].take());
    let copy = |to: &Value| json!({"spreadsheet_id": source, "sheet": "Sheet1", "dest_spreadsheet_id": to});
    host.call("sheets_copy_sheet", copy(&json!("demo-budget"))).fails(2, "held, not done");
    host.call("sheets_copy_sheet", copy(&private)).ok();

    let own =
        rig.google.call("calendar.calendars.insert", json!({}), json!({"summary": "Own"})).unwrap()["id"]
            .take();
    let event = json!({"summary": "Doctor", "start": "2027-03-02T14:00:00Z", "end": "2027-03-02T15:00:00Z"});
    let event = host.call("calendar_create_event", event).ok()["event"]["id"].take();
    let moving = |to: &Value| json!({"event_id": event, "dest_calendar_id": to});
    host.call("calendar_move_event", moving(&json!("site-work@group.calendar.google.com")))
        .fails(2, "held, not done");
    host.call("calendar_move_event", moving(&own)).ok();
}

#[test]
fn our_no_send_list_keeps_the_accounts_of_gogs() {
    let rig = Rig::new();
    rig.write(
        "gog/config/config.json",
        "{no_send_accounts: {'me@example.com': true, 'bo@example.com': true}}",
    );
    rig.write(
        CONFIG,
        "{no_send_accounts: {work: true, 'bo@example.com': false}, account_aliases: {work: 'w@example.com'}}",
    );
    let send = |account: &str| {
        let mut command = rig.command(&["--allow-write", "--allow-gmail-send", "--account", account]);
        Host::start(command.env("GOG_HOME", rig.directory("gog")))
            .call("gmail_send_message", letter("a@x.test"))
    };
    send("me@example.com").fails(2, "config no-send");
    send("w@example.com").fails(2, "config no-send");
    send("bo@example.com").ok();
}

#[test]
fn putting_a_file_into_a_shared_folder_is_asked_about_and_counted_as_a_share() {
    let rig = Rig::new();
    let seed = |method, params, body| rig.google.call(method, params, body).unwrap()["id"].take();
    let [private, shared] =
        [(); 2].map(|()| seed("drive.files.create", json!({}), new_folder()["body"].take()));
    let grant = json!({"type": "user", "role": "reader", "emailAddress": "ann@x.test"});
    seed("drive.permissions.create", json!({"fileId": shared}), grant);
    let file = |folder: &Value| seed("drive.files.create", json!({}), json!({"parents": [folder]}));
    let routes: [&dyn Fn(&Value) -> Value; 4] = [
        &|folder| request("drive.files.create", json!({}), json!({"parents": [folder]})),
        &|folder| {
            request("drive.files.copy", json!({"fileId": file(&private)}), json!({"parents": [folder]}))
        },
        &|folder| request("drive.files.copy", json!({"fileId": file(folder)}), json!({})),
        &|folder| {
            let params =
                json!({"fileId": file(&json!("root")), "addParents": folder, "removeParents": "root"});
            request("drive.files.update", params, json!({}))
        },
    ];
    let mut asking = start(&rig, "--confirm share");
    for route in routes {
        asking.probe(&route(&shared)).fails(2, "held, not done");
        asking.probe(&route(&private)).ok();
    }
    let mut counting = start(&rig, "--budget share=1/day");
    counting.probe(&routes[0](&shared)).ok();
    counting.probe(&routes[0](&shared)).fails(7, "share=1/day");
    counting.probe(&routes[0](&private)).ok();
}
