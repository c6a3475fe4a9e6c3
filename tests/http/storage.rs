//! The team server's settings, keys and database.

use std::fs;

use gatehouse_harness::http::Served;
use gatehouse_harness::team::{App, KEYS};
use gatehouse_harness::{Finished, Rig};
use rusqlite::Connection;

use crate::{ANN, BO, team};

/// Everything that the team server has stored.
pub fn on_disk(rig: &Rig) -> String {
    let files = fs::read_dir(rig.home().join("data/team")).unwrap();
    files.map(|file| String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).into_owned()).collect()
}

pub fn database(rig: &Rig) -> Connection {
    Connection::open(rig.home().join("data/team/team.db")).unwrap()
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named() {
    let rig = Rig::new();
    for (name, value, phrase) in [
        ("BASE_URL", "", "--base-url"),
        ("BASE_URL", "http://gate.example", "must be https"),
        ("BASE_URL", "https://gate.example/mcp?x", "no user, query or fragment"),
        ("GOOGLE_CLIENT_SECRET", "", "GOOGLE_CLIENT_SECRET"),
        ("MCP_SERVER_TOKEN", "hunter2", "drop --oauth"),
        ("JWT_SECRET", "hunter2", "32 bytes or more"),
        ("STORAGE_ENCRYPTION_KEY", "hunter2", "32 bytes in base64"),
        ("DATABASE_URL", "mysql://me:hunter2@db.example/x", "postgres://"),
        ("DATABASE_URL", "postgres://me:hunter2@db.example/x", "the same JWT_SECRET"),
    ] {
        let refused = Finished::of(rig.team(&[]).env(name, value));
        refused.fails(2, phrase);
        assert!(!refused.stderr.contains("hunter2"));
    }
    rig.run(&["serve", "--allow-user", ANN]).fails(2, "--oauth");
}

#[test]
fn a_restart_keeps_everyone_signed_in_and_no_token_is_stored_or_logged_in_the_clear() {
    let rig = Rig::new();
    rig.google.with_oauth(|oauth| oauth.rotate_refresh_tokens = true);
    let start = || Served::start(rig.team(&[]).env("RUST_LOG", "trace"));
    let server = start();
    let app = App::register(&server);
    let tokens = app.sign_in(&rig, &server, ANN);
    assert_eq!(server.mcp(&tokens.access).mailbox(), ANN);
    let written = on_disk(&rig) + &server.log();
    let secrets = rig.google.secrets().into_iter().chain([tokens.access.clone(), tokens.refresh.clone()]);
    assert_eq!(secrets.filter(|secret| written.contains(secret)).count(), 0);

    drop(server);
    let server = start();
    assert_eq!(server.mcp(&tokens.access).mailbox(), ANN);
    app.refresh(&server, &tokens.refresh).is(200, "access_token");
}

#[test]
#[cfg(unix)]
fn the_keys_and_the_database_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let (rig, _server) = team(&[]);
    let mode =
        |name| rig.home().join("data/team").join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([".", "keys.json", "team.db", "team.db-wal"].map(mode), [0o700, 0o600, 0o600, 0o600]);
}

#[test]
fn a_google_token_opens_only_for_its_user_and_with_its_key() {
    let (rig, server) = team(&[]);
    let (_ann, bo) = (rig.join(&server, ANN), rig.join(&server, BO));
    Finished::of(rig.team(&[]).envs(KEYS)).fails(2, "not the one that encrypted the database");

    let copy = "UPDATE users SET sealed_token = (SELECT sealed_token FROM users WHERE email = ?1)";
    database(&rig).execute(copy, [ANN]).unwrap();
    bo.list().send().is(503, "");
    server.log_with("the stored token of bo@example.org does not open");
}

#[test]
fn another_programs_database_is_refused_untouched() {
    let rig = Rig::new();
    let theirs = rig.directory("db").join("theirs.db");
    Connection::open(&theirs).unwrap().execute_batch("CREATE TABLE users (name TEXT)").unwrap();
    for (path, phrase) in [
        (theirs, "another program's tables"),
        (rig.write("db/notes.txt", "not a database"), "not a database"),
    ] {
        let before = fs::read(&path).unwrap();
        Finished::of(rig.team(&[]).env("DATABASE_URL", &path)).fails(2, phrase);
        assert_eq!(fs::read(&path).unwrap(), before);
    }
    assert_eq!(fs::read_dir(rig.directory("db")).unwrap().count(), 2);
}

#[test]
fn a_newer_schema_is_refused() {
    let (rig, server) = team(&[]);
    drop(server);
    database(&rig).execute("UPDATE gatehouse_schema SET version = 99", []).unwrap();
    Finished::of(&mut rig.team(&[])).fails(2, "version 99, which needs a newer Gatehouse");
}
