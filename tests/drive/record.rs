//! The dot-file in which a sync remembers its pairs.

use std::fs;
use std::time::Duration;

use gatehouse_harness::{Fault, Rig, json};

use crate::support::{Desk, FOLDER, RECORD, THEN, names};
use crate::sync::{sync, synced};

#[test]
fn the_record_of_release_0_2_0_tells_which_side_changed() {
    let mut desk = Desk::new();
    desk.write(RECORD, include_bytes!("../released/0.2.0/sync/gatehouse-sync.json"), THEN);
    let folder = desk.create(json!({"id": "released-folder", "name": "F", "mimeType": FOLDER}));
    let notes = desk.folder(&folder, "notes");
    desk.upload(
        json!({"id": "released-a", "name": "a.txt", "parents": [folder]}),
        "text/plain",
        "first a".into(),
    );
    desk.upload(
        json!({"id": "released-b", "name": "b.txt", "parents": [notes]}),
        "text/plain",
        "second b".into(),
    );
    desk.write("a.txt", "second a", THEN);
    desk.write("notes/b.txt", "first b", THEN);
    sync(&mut desk, &folder, json!({})).ok();
    let expected = ["a.txt=second a", "notes/b.txt=second b"];
    assert_eq!([desk.local_tree(), desk.remote_tree(&folder)], [expected, expected]);
}

#[test]
fn a_damaged_record_replaces_nothing_and_a_newer_one_stops_the_sync() {
    let (mut desk, folder, [file]) = synced(["a"]);
    desk.rewrite(&file, "theirs", THEN + 60);
    desk.write(RECORD, r#"{"version": 99}"#, THEN);
    sync(&mut desk, &folder, json!({})).fails(1, "newer version");
    desk.write(RECORD, "{\"version\": 1, \"sy", THEN);
    let outcome = sync(&mut desk, &folder, json!({}));
    assert!(names(&outcome.ok()["conflicts"]) == ["a"] && outcome.stderr().contains("unreadable"));
    assert_eq!(desk.local_tree(), ["a=old"]);
}

#[test]
fn a_record_holds_only_for_its_drive_folder() {
    let (mut desk, folder, [file]) = synced(["a"]);
    let other = desk.folder("root", "Other");
    desk.text(&other, "a", "other");
    assert_eq!(names(&sync(&mut desk, &other, json!({})).ok()["conflicts"]), ["a"]);
    desk.rewrite(&file, "theirs", THEN);
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["downloaded"]), ["a"]);
}

#[test]
fn the_record_is_never_uploaded_and_no_drive_file_takes_its_place() {
    let (mut desk, folder, [file]) = synced(["a"]);
    let record = fs::read(desk.local(RECORD)).unwrap();
    desk.call("upload_folder", json!({"parent": folder, "folder_path": ".", "include_hidden": true})).ok();
    assert_eq!(desk.remote_tree(&folder), ["a=old"]);

    desk.text(&folder, RECORD, "planted");
    desk.text(&desk.folder(&folder, "sub"), &RECORD.to_uppercase(), "planted");
    let arguments =
        json!({"folder_id": folder, "folder_path": ".", "recursive": true, "include_hidden": true});
    assert_eq!(desk.call("download_folder", arguments.clone()).ok()["counts"], json!({"skipped": 3}));
    desk.call("download_file", json!({"file_id": file, "dest_path": format!("sub/{RECORD}")}))
        .fails(2, "own files");
    assert_eq!(fs::read(desk.local(RECORD)).unwrap(), record);
    assert_eq!(desk.call("sync_folder", arguments).ok()["counts"], json!({"skipped": 2, "unchanged": 1}));
    assert_eq!(desk.local_tree(), ["a=old"]);
    assert!(fs::read_to_string(desk.local(RECORD)).unwrap().contains(&file));
}

#[test]
fn a_file_that_was_taken_out_of_the_drive_folder_returns_only_on_request() {
    let (mut desk, folder, [moved, deleted]) = synced(["a", "b"]);
    let private = desk.folder("root", "Private");
    desk.edit(&moved, |file| file.parent = Some(private));
    desk.drive(|drive| drive.files.retain(|file| file.id != deleted));
    desk.write("b", "ours", THEN + 60);
    for resolve in [json!({}), json!({"a": "keep_drive"})] {
        let report = sync(&mut desk, &folder, json!({"resolve": resolve})).ok();
        assert_eq!(names(&report["conflicts"]), ["a", "b"]);
    }
    assert!(desk.remote_tree(&folder).is_empty());
    assert_eq!(desk.local_tree(), ["a=old", "b=ours"]);

    fs::remove_file(desk.local("a")).unwrap();
    sync(&mut desk, &folder, json!({"resolve": {"b": "keep_local"}})).ok();
    assert_eq!(desk.remote_tree(&folder), ["b=ours"]);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 1}));
}

#[test]
fn a_subfolder_that_was_taken_out_of_the_drive_folder_returns_only_on_request() {
    let mut desk = Desk::new();
    let (folder, private) = (desk.folder("root", "F"), desk.folder("root", "Private"));
    let pay = desk.folder(&folder, "pay");
    desk.text(&desk.folder(&pay, "2026"), "a", "old");
    sync(&mut desk, &folder, json!({})).ok();
    desk.edit(&pay, |pay| pay.parent = Some(private));
    desk.write("pay/new", "ours", THEN);
    desk.write("payday/b", "ours", THEN);
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["conflicts"]), ["pay"]);
    assert_eq!(desk.remote_tree(&folder), ["payday/b=ours"]);
    sync(&mut desk, &folder, json!({"resolve": {"pay": "keep_local"}})).ok();
    assert_eq!(desk.remote_tree(&folder), ["pay/2026/a=old", "pay/new=ours", "payday/b=ours"]);
}

#[test]
fn a_local_folder_stays_with_its_drive_folder_when_a_namesake_arrives() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let older = "2001-01-01T00:00:00Z";
    let namesake = desk.create(json!({"name": "Notes", "mimeType": FOLDER, "createdTime": older}));
    desk.text(&namesake, "theirs", "theirs");
    let own = desk.folder(&folder, "Notes");
    desk.write("Notes/a", "old", THEN);
    desk.write("moved", "moved", THEN);
    sync(&mut desk, &folder, json!({})).ok();
    desk.edit(&namesake, |namesake| namesake.parent = Some(folder.clone()));
    desk.write("Notes/a", "new", THEN);
    desk.write("Notes/private", "ours", THEN);
    fs::rename(desk.local("moved"), desk.local("Notes/moved")).unwrap();
    sync(&mut desk, &folder, json!({})).ok();
    assert_eq!(desk.remote_tree(&own), ["a=new", "moved=moved", "private=ours"]);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 4}));

    // Nor does the namesake stand in once the folder has left.
    let private = desk.folder("root", "Private");
    desk.edit(&own, |own| own.parent = Some(private));
    fs::remove_dir_all(desk.local(&format!("Notes ({})", &namesake[namesake.len() - 8..]))).unwrap();
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["conflicts"]), ["Notes"]);
    sync(&mut desk, &folder, json!({"resolve": {"Notes": "keep_local"}})).ok();
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 4}));
    assert_eq!(desk.remote_tree(&namesake), ["theirs=theirs"]);
}

#[test]
fn a_folder_of_docs_that_was_renamed_in_drive_is_not_made_again() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let inner = desk.folder(&folder, "Old");
    desk.doc(&inner, "Plan", "Words");
    sync(&mut desk, &folder, json!({})).ok();
    desk.edit(&inner, |inner| inner.name = "New".into());
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["conflicts"]), ["Old"]);
    fs::remove_dir(desk.local("Old")).unwrap();
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"skipped": 1}));
    assert!(desk.google().writes().is_empty());
}

#[test]
fn syncs_of_a_folder_and_of_its_subfolder_never_undo_a_revert() {
    for (outer_is_last, reverts_locally) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut desk = Desk::new();
        let folder = desk.folder("root", "F");
        let sub = desk.folder(&folder, "sub");
        let file = desk.text(&desk.folder(&sub, "deep"), "a", "first");
        let run = |desk: &mut Desk, is_outer: bool| match is_outer {
            true => sync(desk, &folder, json!({})).ok(),
            false => sync(desk, &sub, json!({"folder_path": "sub"})).ok(),
        };
        run(&mut desk, outer_is_last);
        run(&mut desk, !outer_is_last);
        desk.write("sub/deep/a", "second", THEN);
        assert_eq!(run(&mut desk, !outer_is_last)["counts"], json!({"uploaded": 1}));
        if reverts_locally {
            desk.write("sub/deep/a", "first", THEN);
        } else {
            desk.rewrite(&file, "first", THEN);
        }
        if outer_is_last {
            assert_eq!(run(&mut desk, true)["counts"], json!({"conflicts": 1}));
        }
        run(&mut desk, false);
        assert_eq!(run(&mut desk, true)["counts"], json!({"unchanged": 1}));
        assert_eq!(desk.remote_tree(&folder), ["sub/deep/a=first"]);
    }
}

#[test]
fn a_newer_bookmark_stops_the_call_and_is_kept() {
    let mut desk = Desk::on(Rig::new(), &["--timeout-seconds", "3"]);
    let folder = desk.folder("root", "F");
    for number in 0..12 {
        desk.text(&desk.folder(&folder, &number.to_string()), "a", "text");
    }
    desk.google().inject(Fault::delay(Duration::from_millis(400)).on("drive.files.list").always());
    let arguments = json!({"folder_id": folder, "folder_path": ".", "recursive": true});
    assert_eq!(desk.call("download_folder", arguments.clone()).ok()["complete"], false);
    let bookmark =
        desk.rig.home().join("state/bookmarks").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(&bookmark, r#"{"version": 2}"#).unwrap();
    desk.call("download_folder", arguments).fails(1, "newer version");
    assert_eq!(fs::read_to_string(bookmark).unwrap(), r#"{"version": 2}"#);
}
