#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown, symlink};

use crate::*;

#[test]
fn the_file_is_its_owners_alone_holds_no_token_and_is_closed_to_tools() {
    let rig = Rig::demo();
    fs::write(database(&rig), "").unwrap();
    fs::set_permissions(database(&rig), PermissionsExt::from_mode(0o644)).unwrap();
    let mut host = start(&rig, &[("LOCAL_FILE_ACCESS", "full")]);
    read_notes(&mut host);
    for entry in fs::read_dir(rig.directory("cache")).unwrap().map(Result::unwrap) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(!String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).contains(rig.google.token()));
    }
    host.call("drive_create_file", json!({"name": "x", "path": database(&rig)})).fails(2, "protected");
}

#[test]
fn an_unusable_file_is_left_alone_and_memory_takes_its_place() {
    let rig = Rig::demo();
    let path = database(&rig);
    let falls_back = |cause: &str| {
        let before = fs::read(&path).unwrap();
        rig.google.clear_log();
        let mut host = start(&rig, &[]);
        assert!((0..3).all(|_| read_notes(&mut host).contains(NOTES)) && fetched(&rig) < 3);
        let log = host.close().stderr;
        assert!(log.matches("caching in memory").count() == 1 && log.contains(cause), "{log}");
        assert_eq!(fs::read(&path).unwrap(), before);
        fs::remove_file(&path).unwrap();
    };
    symlink(rig.write("elsewhere", ""), &path).unwrap();
    falls_back("it is a link");
    fs::write(&path, "rubbish ".repeat(1000)).unwrap();
    falls_back("not a database");
    rusqlite::Connection::open(&path).unwrap().execute("CREATE TABLE theirs (a)", []).unwrap();
    falls_back("another program's database");
    // Only root can give a file away.
    fs::write(&path, "").unwrap();
    if chown(&path, Some(12345), None).is_ok() {
        falls_back("belongs to another user");
    }
}

#[test]
fn a_directory_that_cannot_be_made_costs_only_a_warning() {
    let rig = Rig::demo();
    let below_a_file = rig.write("file", "").join("answers.db");
    let mut host = start(&rig, &[("CACHE_DB_PATH", below_a_file.to_str().unwrap())]);
    assert!(read_notes(&mut host).contains(NOTES) && host.close().stderr.contains("caching in memory"));
}

#[test]
fn a_file_from_release_0_1_0_opens_and_none_of_its_answers_is_served() {
    let rig = Rig::demo();
    fs::write(database(&rig), include_bytes!("../released/0.1.0/cache/cache.db")).unwrap();
    let rows = || {
        let count = "SELECT count(*) FROM answers";
        rusqlite::Connection::open(database(&rig))
            .unwrap()
            .query_row(count, [], |row| row.get::<_, u8>(0))
            .unwrap()
    };
    assert_eq!(rows(), 1);
    let mut host = start(&rig, &[]);
    assert_eq!(read_notes(&mut host), read_notes(&mut host));
    assert!(fetched(&rig) == 1 && !host.close().stderr.contains("caching in memory"));
}

#[test]
fn a_locked_file_stops_no_other_call() {
    let rig = Rig::demo();
    let mut host = start(&rig, &[]);
    let first = read_notes(&mut host);
    let other_process = rusqlite::Connection::open(database(&rig)).unwrap();
    other_process.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let waiting = host.begin_call("docs_get", notes());
    host.request("ping", json!({}));
    assert!(host.backlog.is_empty());
    assert_eq!(host.finish_call(waiting).ok().to_string(), first);
}
