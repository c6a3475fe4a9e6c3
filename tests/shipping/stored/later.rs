//! A file in a later format is refused with the reason, and keeps its bytes.

use std::fs;
use std::path::Path;

use base64::prelude::*;
use gatehouse_auth::SealingKey;
use gatehouse_harness::{Finished, Rig, packer};
use rusqlite::Connection;

use super::fixture::Fixture;
use super::{ANN, host, state, team};

/// Runs `run`, which must say that a newer release is needed and leave `path` alone.
#[track_caller]
fn refused(path: &Path, run: impl FnOnce() -> Finished) -> Finished {
    let before = fs::read(path).unwrap();
    let finished = run();
    let said = format!("{}{}", finished.stdout, finished.stderr);
    assert!(["newer", "upgrade"].iter().any(|word| said.contains(word)), "{path:?}: {finished:#?}");
    assert!(fs::read(path).unwrap() == before, "{path:?} was changed");
    finished
}

#[test]
fn a_later_json_file_stops_what_needs_it() {
    const WRITE: &str = r#"--allow-write call drive_create_folder {"name":"New"}"#;
    let nobody = packer::digest(b"");
    for (file, line) in [
        ("config/config.json".to_owned(), WRITE.to_owned()),
        ("data/auth/sign-ins.json".into(), "auth alias set work me@example.com".into()),
        ("data/plugins/trust.json".into(), "plugin remove notes".into()),
        (format!("state/budgets/{nobody}.json"), format!("--budget write=9/day {WRITE}")),
        (format!("state/item-budgets/{nobody}.json"), format!("--item-budget write=9/day {WRITE}")),
        (
            format!("state/created/{nobody}.jsonl"),
            r#"--allow-write --write-within created call drive_trash_file {"file_id":"demo-meeting-notes"}"#
                .into(),
        ),
    ] {
        let rig = Rig::demo();
        let path = rig.write(&format!("gatehouse/{file}"), "{\"version\": 2, \"format\": 2}\n");
        let finished = refused(&path, || rig.run(&line.split(' ').collect::<Vec<_>>()));
        assert!(finished.code != 0 && rig.google.writes().is_empty(), "{file}");
    }
}

#[test]
fn a_later_record_among_others_is_reported_and_kept() {
    for (file, command) in [("holds/0123456789abcdef.json", "pending"), ("audit/audit.jsonl", "audit")] {
        let rig = Rig::new();
        refused(&rig.write(&format!("gatehouse/state/{file}"), "{\"version\": 2}\n"), || rig.run(&[command]))
            .ok();
    }
    let rig = Rig::new();
    let (record, is_public) = state::open_link(&rig, 2);
    refused(&record, || rig.run(&["call", "drive_list_drives"])).ok();
    assert!(is_public());
}

#[test]
fn a_later_selftest_record_is_reported_and_kept() {
    let (rig, account) = (Rig::demo(), packer::digest(b"me@example.com"));
    let path =
        rig.write(&format!("gatehouse/state/selftest/{}/run/made.json", &account[..16]), r#"{"version": 2}"#);
    refused(&path, || rig.run(&["selftest", "--write", "--services=drive"]));
}

#[test]
fn a_later_secret_in_the_vault_is_not_taken_for_a_lost_sign_in() {
    let (rig, mut index) = (Rig::new(), Fixture("0.1.0/sign-ins").json("sign-ins.json"));
    let (key, owner) = (SealingKey::from_password("fixture", &[0; 16]), format!("token:default:{ANN}"));
    index["accounts"][0]["token"]["salt"] = BASE64_STANDARD.encode([0; 16]).into();
    index["accounts"][0]["token"]["sealed"] =
        BASE64_STANDARD.encode(key.seal(&owner, br#"{"version": 2}"#)).into();
    let path = rig.write("gatehouse/data/auth/sign-ins.json", index.to_string());
    assert_eq!(refused(&path, || Finished::of(&mut host(&rig, "call gmail_get_profile"))).code, 4);
}

#[test]
fn a_plugin_in_a_later_format_is_not_loaded() {
    let (rig, mut plugin) = (Rig::new(), fs::read(Fixture("0.2.0/plugins").path("tasks.wasm")).unwrap());
    let format = br#""format":1"#;
    let at = plugin.windows(format.len()).position(|bytes| bytes == format).unwrap();
    plugin[at + format.len() - 1] = b'9';
    let path = rig.write("cwd/dist/tasks.wasm", plugin);
    assert_eq!(
        refused(&path, || rig.run(&["--list-tools", "--plugins", "dist", "--allow-unsigned"])).code,
        2
    );
}

#[test]
fn later_team_keys_or_a_later_database_stop_the_server() {
    let fixture = Fixture("0.2.0/team");
    let rig = team::restored(&fixture);
    let start = || Finished::of(&mut fixture.team(&rig, "serve --oauth"));
    refused(&rig.write("gatehouse/data/team/keys.json", r#"{"version": 2}"#), start).fails(2, "keys.json");
    fixture.place(&rig, "keys.json", "gatehouse/data/team");
    let database = rig.home().join("data/team/team.db");
    Connection::open(&database).unwrap().execute("UPDATE gatehouse_schema SET version = 99", []).unwrap();
    refused(&database, start).fails(2, "team.db");
}

#[test]
fn a_later_journal_stops_a_write_and_a_later_cache_is_passed_over() {
    let rig = Rig::demo();
    let journal = Fixture("0.2.0/journal").place(&rig, "journal.db", "gatehouse/state/journal");
    let cache = Fixture("0.1.0/cache").place(&rig, "cache.db", "cache");
    for path in [&journal, &cache] {
        Connection::open(path).unwrap().pragma_update(None, "user_version", 2).unwrap();
    }
    let call = |line: &str| {
        let mut command =
            host(&rig, &format!("--access-token {} --allow-write call {line}", rig.google.token()));
        Finished::of(command.env("CACHE_DB_PATH", &cache))
    };
    refused(&journal, || call(r#"drive_create_folder {"name":"New"}"#));
    assert!(rig.google.writes().is_empty());
    refused(&cache, || call(r#"docs_get {"document_id":"demo-meeting-notes"}"#)).ok();
}
