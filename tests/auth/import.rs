//! Tokens that other programs obtained.

use crate::*;

#[test]
fn a_token_json_is_imported_without_consent_and_its_token_uri_is_ignored() {
    let desk = Desk::new();
    let mut token = desk.token_json(OTHER, &["drive"]);
    token["token_uri"] = format!("{}/elsewhere", desk.google.url()).into();
    desk.write("cwd/token.json", format!("\u{feff}{token:#}").replace('\n', "\r\n"));
    desk.run("auth import token.json --account me@example.com").fails(4, "is for other@example.com");
    assert_eq!(desk.run("auth import token.json").ok(), "Signed in as other@example.com.\n");
    desk.serve("").call("drive_list_drives", json!({})).ok();
    assert!(desk.google.requests().iter().all(|request| request.path != "/elsewhere"));
}

#[test]
fn a_gog_export_uses_gogs_client_and_needs_its_secret() {
    let desk = Desk::new();
    let export =
        json!({"email": ME, "client": "work", "refresh_token": desk.google.refresh_token_for(ME, BROAD)});
    desk.file("export.json", &export);
    let import = || {
        let mut command = desk.host("auth import export.json");
        command.env("GOG_HOME", desk.directory("gog"));
        command
    };
    Finished::of(&mut import()).fails(2, "OAuth client credentials missing");
    desk.write("gog/data/credentials-work.json", json!({"client_id": CLIENT_ID}).to_string());
    Finished::of(&mut import()).fails(2, "set GOOGLE_CLIENT_SECRET");
    Finished::of(import().env("GOOGLE_CLIENT_SECRET", CLIENT_SECRET)).ok();
    assert_eq!(desk.accounts()[0]["client"], "work");
    assert_eq!(mailbox(&mut desk.serve("mcp --all-tools --account me@example.com")), ME);
    assert_eq!(std::fs::read_dir(desk.directory("gog/data")).unwrap().count(), 1);
}

#[test]
fn a_token_that_is_dead_or_nobodys_is_not_imported() {
    let desk = Desk::new();
    desk.file("token.json", &desk.token_json(ME, &["spreadsheets"]));
    desk.run("auth import token.json").fails(2, "pass --account");
    desk.google.revoke_grants(ME);
    desk.run("auth import token.json --account me@example.com").fails(4, "Nothing was imported");
    assert!(desk.accounts().is_empty());
}

#[test]
fn token_path_is_read_and_never_written_or_used_for_another_account() {
    let desk = Desk::new();
    let token = desk.token_json(OTHER, BROAD);
    let path = desk.file("token.json", &token);
    desk.serve("").call("gmail_get_profile", json!({})).fails(4, "No auth");
    let mut named = Host::start(desk.host("--account me@example.com").env("TOKEN_PATH", &path));
    named.call("gmail_get_profile", json!({})).fails(4, "No auth for gmail me@example.com");

    desk.google.with_oauth(|oauth| oauth.rotate_refresh_tokens = true);
    let mut host = Host::start(desk.host("").env("TOKEN_PATH", &path));
    for _ in 0..2 {
        assert_eq!(mailbox(&mut host), OTHER);
        desk.google.expire_access_tokens();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), token.to_string());
}

#[test]
fn only_a_file_given_to_login_replaces_the_remembered_client() {
    let desk = Desk::new();
    let remembered = || param(&Login::start(&mut desk.host("auth login --no-browser")).url, "client_id");
    desk.import(ME, BROAD);
    let client = gatehouse_harness::emulator::oauth::Client { secret: "s".into(), redirect_uris: Vec::new() };
    desk.google.with_oauth(|oauth| oauth.clients.insert("new".into(), client));
    desk.file("new.json", &json!({"installed": {"client_id": "new", "client_secret": "s"}}));
    let login = Login::start(&mut desk.host("auth login new.json --no-browser --account other@example.com"));
    desk.consent(&login.url);
    login.finish().ok();
    assert_eq!((remembered(), mailbox(&mut desk.serve(""))), ("new".into(), ME.into()));
    desk.import(ME, BROAD);
    assert_eq!(remembered(), "new");
}
