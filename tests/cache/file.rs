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
    read_cell(&mut host);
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
        assert!((0..3).all(|_| read_cell(&mut host).is_string()) && asked(&rig, VALUES) < 3);
        let log = host.log();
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
    assert!(read_cell(&mut host).is_string() && host.log().contains("caching in memory"));
}
