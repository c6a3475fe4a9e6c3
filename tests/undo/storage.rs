//! What the journal keeps, for whom, for how long and how safely.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use gatehouse_harness::emulator::Request;
use gatehouse_harness::emulator::oauth::{CLIENT_ID, CLIENT_SECRET};
use gatehouse_harness::http::Served;
use gatehouse_harness::{Fault, Finished, Host, Rig, Value, json, plugins};
use rusqlite::Connection;

use crate::support::{Desk, changes_in};
use crate::workspace::{Workspace, text};

const ME: &str = "me@example.com";
const ANN: &str = "ann@example.com";

fn journal(rig: &Rig) -> PathBuf {
    rig.home().join("state/journal/journal.db")
}

fn column(database: &PathBuf, name: &str) -> Vec<String> {
    let database = Connection::open(database).unwrap();
    let mut rows =
        database.prepare(&format!("SELECT CAST({name} AS TEXT) FROM journal ORDER BY time")).unwrap();
    rows.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn label(name: &str) -> Value {
    json!({"name": name})
}

fn labels_of(rig: &Rig, account: &str) -> String {
    let listed =
        rig.google.with_account_of(account, |it| it.call("gmail.users.labels.list", json!({}), Value::Null));
    listed.unwrap().to_string()
}

#[test]
fn reads_refused_writes_dry_runs_and_no_undo_leave_no_record() {
    let mut desk = Desk::new();
    desk.call("gmail_list_labels", json!({}));
    desk.rig.start(&["--allow-write", "--dry-run"]).call("gmail_create_label", label("a")).ok();
    desk.rig.start(&["--allow-write", "--no-undo"]).call("gmail_create_label", label("b")).ok();
    Host::start(desk.rig.command(&["--allow-write"]).env("GATEHOUSE_NO_UNDO", "1"))
        .call("gmail_create_label", label("c"))
        .ok();
    assert!(desk.changes().is_empty() && !journal(&desk.rig).exists());
    desk.rig.google.inject(Fault::status(400, "invalid", "No").on("gmail.users.labels.create"));
    desk.host.call("gmail_create_label", label("d")).fails(1, "No");
    assert!(desk.changes().is_empty());
}

#[test]
fn records_expire_after_seven_days_unless_a_setting_says_otherwise() {
    let rig = Rig::new();
    let write =
        |command: &mut Command, name| _ = Host::start(command).call("gmail_create_label", label(name)).ok();
    write(&mut rig.command(&["--allow-write"]), "a");
    rig.write("gatehouse/config/config.json", r#"{"undo_keep": "30d"}"#);
    write(&mut rig.command(&["--allow-write"]), "b");
    write(rig.command(&["--allow-write"]).env("GATEHOUSE_UNDO_KEEP", "2h"), "c");
    write(rig.command(&["--allow-write", "--undo-keep", "1h"]).env("GATEHOUSE_UNDO_KEEP", "2h"), "d");
    assert_eq!(column(&journal(&rig), "(expires - time / 1000000 + 1800) / 3600"), ["168", "720", "2", "1"]);
    Connection::open(journal(&rig))
        .unwrap()
        .execute("UPDATE journal SET expires = expires - 8 * 86400", [])
        .unwrap();
    assert_eq!(changes_in(&rig.run(&["changes", "--json"])).len(), 1);
    assert_eq!(column(&journal(&rig), "id").len(), 1);
    rig.run(&["--undo-keep", "0s"]).fails(2, "--undo-keep cannot be \"0s\": use a time");
    rig.run(&["--undo-max-size", "big"]).fails(2, "--undo-max-size cannot be \"big\": use a size");
}

#[test]
fn a_full_journal_refuses_writes_and_evicts_nothing_but_still_undoes() {
    let mut desk = Desk::on(Rig::new(), &["--undo-max-size", "4KB"]);
    let mut outcomes =
        (0..20).map(|number| desk.host.call("gmail_create_label", label(&format!("l{number}"))));
    outcomes.find(|it| it.envelope()["exit_code"] != 0).unwrap().fails(2, "journal is full");
    let made = Workspace(&desk.rig.google).labels().len();
    assert!(made > 1 && desk.changes().len() == made);
    desk.undo(&["--since", "1h", "--undo-max-size", "4KB"]).ok();
    assert!(Workspace(&desk.rig.google).labels().is_empty());

    let content = column(&journal(&desk.rig), "beginning");
    assert!(desk.rig.run(&["changes", "--purge"]).ok().contains(&format!("{} writes", 2 * made)));
    let file = String::from_utf8_lossy(&fs::read(journal(&desk.rig)).unwrap()).into_owned();
    assert!(desk.changes().is_empty() && !content.iter().any(|part| file.contains(part)));
    desk.call("gmail_create_label", label("again"));
}

#[test]
fn a_write_that_cannot_be_journalled_is_not_sent() {
    let mut desk = Desk::new();
    let file = desk.add_file("Old");
    desk.rig.google.inject(
        Fault::status(429, "rateLimitExceeded", "Busy").header("Retry-After", "600").on("drive.files.get"),
    );
    desk.host.call("drive_update_metadata", json!({"file_id": file, "name": "New"})).fails(7, "Busy");
    desk.rig.write("gatehouse/state/journal/journal.db", "This is not a database, whatever its name says.");
    desk.host.call("gmail_create_label", label("a")).fails(2, "--no-undo");
    assert!(desk.rig.google.writes().is_empty());
}

#[test]
fn a_write_whose_reads_have_no_scope_is_sent_and_said_to_be_for_good() {
    let rig = Rig::new();
    let made =
        Workspace(&rig.google).send("calendar.calendars.insert", json!({}), json!({"summary": "Team"}));
    let token = rig.google.token_for(ME, &["calendar.calendarlist"]);
    let host = |arguments: &[&str]| {
        let mut command = rig.command(arguments);
        command.env("GATEHOUSE_ACCESS_TOKEN", &token);
        command
    };
    rig.google.inject(
        Fault::status(403, "insufficientPermissions", "Request had insufficient authentication scopes.")
            .on("calendar.calendarList.get")
            .always(),
    );
    let hide = plugins::request(
        "calendar.calendarList.patch",
        json!({"calendarId": made["id"]}),
        json!({"hidden": true}),
    );
    Host::start(&mut host(&rig.loading(&plugins::probe(), &["--allow-write"]))).probe(&hide).ok();
    let change = &changes_in(&Finished::of(&mut host(&["changes", "--json"])))[0];
    assert!(change["undoable"] == "no" && text(&change["caveats"][0]).contains("scope"), "{change}");
}

#[test]
fn under_assistant_a_write_that_turns_out_not_to_be_undoable_is_held() {
    let desk = Desk::new();
    let (file, mut host) = (desk.add_file("Old"), desk.rig.start(&["--assistant", "--account", ME]));
    let rename = json!({"file_id": file, "name": "New"});
    let is_the_journals = |read: &Request| read.target.contains("explicitlyTrashed");
    desk.rig.google.inject(Fault::status(403, "forbidden", "No").on("drive.files.get").when(is_the_journals));
    host.call("drive_update_metadata", rename.clone())
        .fails(2, "waits for the user, because it cannot be undone");
    desk.rig
        .google
        .inject(Fault::status(404, "notFound", "Gone").on("drive.files.get").when(is_the_journals));
    host.call("drive_update_metadata", json!({"file_id": file, "name": "Other"})).fails(5, "Gone");
    assert!(desk.rig.google.writes().is_empty() && desk.changes().is_empty());
    assert_eq!(desk.rig.run(&["pending", "--json"]).ok().lines().count(), 1);
    host.call("drive_update_metadata", rename).ok();
}

#[test]
fn under_assistant_a_deletion_is_held_only_if_it_takes_something_that_cannot_come_back() {
    let desk = Desk::seeded();
    let (google, mut host) = (desk.google(), desk.rig.start(&["--assistant"]));
    let book = google.files().into_iter().find(|file| file["name"] == "Budget").unwrap()["id"].take();
    let params = json!({"spreadsheetId": book});
    let tab =
        google.get("sheets.spreadsheets.get", params.clone())["sheets"][0]["properties"]["sheetId"].take();
    let range = json!({"sheetId": tab, "dimension": "ROWS", "startIndex": 1, "endIndex": 3});
    google.send(
        "sheets.spreadsheets.batchUpdate",
        params,
        json!({"requests": [{"addDimensionGroup": {"range": range}}]}),
    );
    let delete = |sheet| json!({"spreadsheet_id": book, "sheet": sheet});
    host.call("sheets_delete_sheet", delete("Budget")).fails(2, "part of it cannot be undone");
    assert!(desk.changes().is_empty());
    host.call(
        "sheets_append_values",
        json!({"spreadsheet_id": book, "range": "Other", "values_json": "[[1]]"}),
    )
    .ok();
    host.call("sheets_delete_sheet", delete("Other")).ok();
}

#[test]
fn a_journal_belongs_to_the_proven_account_and_not_to_a_label() {
    let rig = Rig::new();
    let with = |token: &str, arguments: &[&str]| {
        let mut command = rig.command(&[&["--account", ME], arguments].concat());
        command.env("GATEHOUSE_ACCESS_TOKEN", token);
        command
    };
    let token = |account| rig.google.token_for(account, &["gmail.modify"]);
    let mut server = Host::start(&mut with(&token(ME), &["--allow-write"]));
    server.call("gmail_create_label", label("Mine")).ok();
    server.close();
    let listed = |token: &str| changes_in(&Finished::of(&mut with(token, &["changes", "--json"])));
    let id = text(&listed(&token(ME))[0]["id"]);
    assert!(listed(&token(ANN)).is_empty());
    Finished::of(&mut with(&token(ANN), &["undo", &id, "--yes"])).fails(5, "no such change");
    Finished::of(&mut with(&token(ME), &["undo", &id, "--yes"])).ok();
    assert!(!labels_of(&rig, ME).contains("Mine"));
}

#[test]
fn google_is_asked_once_whose_a_token_is_and_a_later_token_finds_its_records() {
    let rig = Rig::new();
    rig.run(&["--allow-write", "call", "gmail_create_label", &label("a").to_string()]).ok();
    rig.google.clear_log();
    rig.run(&["--allow-write", "call", "gmail_create_label", &label("b").to_string()]).ok();
    // It is still running, so it has done no more than a server that is killed.
    let mut server = rig.start(&["--allow-write"]);
    server.call("gmail_create_label", label("c")).ok();
    assert!(rig.google.requests_to("gmail.users.getProfile").is_empty());
    let mut later = rig.command(&["changes", "--json"]);
    later.env("GATEHOUSE_ACCESS_TOKEN", rig.google.token_for(ME, &["gmail.modify"]));
    assert_eq!(changes_in(&Finished::of(&mut later)).len(), 3);
}

#[test]
fn a_stored_sign_in_gives_a_key_and_the_file_is_its_owners_alone() {
    let rig = Rig::new();
    let host = |password: &str, arguments: &[&str]| {
        let mut command = rig.signed_out(arguments);
        command.env("GATEHOUSE_KEYRING_PASSWORD", password);
        command
    };
    let refresh_token = rig.google.refresh_token_for(ME, &["openid", "userinfo.email", "gmail.modify"]);
    let token =
        json!({"refresh_token": refresh_token, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET});
    rig.write("cwd/token.json", token.to_string());
    Finished::of(&mut host("right", &["auth", "import", "token.json"])).ok();
    Host::start(&mut host("right", &["--allow-write"])).call("gmail_create_label", label("Secret")).ok();
    for part in ["head", "beginning", "ending"] {
        assert!(column(&journal(&rig), part)[0].starts_with("1s"));
    }
    #[cfg(unix)]
    for path in [journal(&rig), journal(&rig).with_file_name("")] {
        assert_eq!(
            std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o077,
            0
        );
    }
    let closed = Finished::of(&mut host("wrong", &["changes"]));
    assert!(closed.stderr.contains("no key opens") && !closed.stdout.contains("Secret"), "{closed:#?}");
    assert!(Finished::of(&mut host("right", &["undo", "--since", "1h", "--yes"])).ok().contains("Secret"));
    assert!(!labels_of(&rig, ME).contains("Secret"));
}

#[test]
fn over_http_a_run_is_one_clients_calls_until_a_long_pause_even_across_a_restart() {
    let rig = Rig::new();
    let write = |client: &str, name: &str| {
        let server = Served::start(rig.command(&["serve", "--allow-write"]).env("PORT", "0"));
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": client, "version": "1"},
        });
        let params = json!({"name": "gmail_create_label", "arguments": label(name), "_meta": meta});
        let call = server
            .mcp("")
            .post(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
        call.header("mcp-method", "tools/call").header("mcp-name", "gmail_create_label").send().is(200, name);
    };
    write("desk", "first");
    write("phone", "second");
    write("desk", "third");
    Connection::open(journal(&rig))
        .unwrap()
        .execute("UPDATE journal SET time = time - 31 * 60000000", [])
        .unwrap();
    write("desk", "fourth");
    let runs = column(&journal(&rig), "run");
    assert!(runs[0] == runs[2] && runs[0] != runs[1] && runs[0] != runs[3], "{runs:?}");
}

#[test]
fn a_team_keeps_each_users_journal_apart_and_sealed_in_its_database() {
    let rig = Rig::new();
    let server = Served::start(&mut rig.team(&["--allow-write"]));
    for user in [ME, ANN] {
        rig.join(&server, user).call("gmail_create_label", label(&format!("Of {user}"))).ok();
    }
    let host = |arguments: &[&str]| {
        let client = [("GOOGLE_CLIENT_ID", "web"), ("GOOGLE_CLIENT_SECRET", "web-client-secret")];
        Finished::of(rig.signed_out(arguments).envs(client))
    };
    let listed = |user| changes_in(&host(&["changes", "--json", "--user", user]));
    let ([mine], [anns]) = (&listed(ME)[..], &listed(ANN)[..]) else { panic!("one each") };
    assert!(
        text(&mine["summary"]).contains(ME)
            && text(&anns["summary"]).contains(ANN)
            && !journal(&rig).exists()
    );
    host(&["changes"]).fails(2, "--user EMAIL");
    host(&["undo", &text(&anns["id"]), "--user", ME, "--yes"]).fails(5, "no such change");
    host(&["undo", "--since", "1h", "--user", ME, "--yes"]).ok();
    assert!(!labels_of(&rig, ME).contains("Of ") && labels_of(&rig, ANN).contains("Of "));

    let database = rig.home().join("data/team/team.db");
    assert!(column(&database, "beginning").iter().all(|part| part.starts_with("1s")));
    let moved = "UPDATE journal SET owner = (SELECT owner FROM journal WHERE id = ?1) WHERE id = ?2";
    Connection::open(&database).unwrap().execute(moved, [text(&mine["id"]), text(&anns["id"])]).unwrap();
    assert!(listed(ME).iter().all(|change| change["id"] != anns["id"]));
    host(&["changes", "--purge", "--user", ME]).ok();
    assert!(column(&database, "id").is_empty());
}

#[test]
fn on_a_team_server_each_app_that_signed_in_has_its_own_run() {
    // Under `--assistant`, a client that can be asked has its call run apart from its request.
    for flag in ["--allow-write", "--assistant"] {
        let rig = Rig::new();
        let server = Served::start(&mut rig.team(&[flag]));
        let [one, other] = [(); 2].map(|()| rig.join(&server, ANN));
        for (app, name) in [(&one, "a"), (&other, "b"), (&one, "c")] {
            app.call("gmail_create_label", label(name)).ok();
        }
        let runs = column(&rig.home().join("data/team/team.db"), "run");
        assert!(runs[0] == runs[2] && runs[0] != runs[1], "{flag}: {runs:?}");
    }
}

#[test]
fn a_journal_of_release_0_2_0_opens_and_a_newer_one_is_refused() {
    let rig = Rig::new();
    for (name, directory) in [("journal.db", "state/journal"), ("sign-ins.json", "data/auth")] {
        let content = fs::read(format!("tests/released/0.2.0/journal/{name}")).unwrap();
        rig.write(&format!("gatehouse/{directory}/{name}"), content);
    }
    let host =
        || Finished::of(rig.signed_out(&["changes", "--json"]).env("GATEHOUSE_KEYRING_PASSWORD", "fixture"));
    let changes = changes_in(&host());
    assert_eq!([&changes[0]["state"], &changes[1]["tool"]], ["undone", "undo"]);
    assert!(text(&changes[0]["summary"]).contains("Fixture"), "{changes:#?}");
    Connection::open(journal(&rig)).unwrap().pragma_update(None, "user_version", 2).unwrap();
    host().fails(2, "a newer release wrote it");
}
