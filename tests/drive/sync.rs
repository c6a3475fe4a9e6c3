use std::fs;

use gatehouse_harness::{Fault, Outcome, Value, json, wait_until};

use crate::support::{Desk, THEN, names, with};

pub fn sync(desk: &mut Desk, folder: &str, more: Value) -> Outcome {
    desk.call("sync_folder", with(json!({"folder_id": folder, "folder_path": ".", "recursive": true}), more))
}

/// One file of each kind: only here, only there, newer here, newer there.
fn diverged() -> (Desk, String) {
    let desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.write("here/a", "ours", THEN);
    desk.text(&desk.folder(&folder, "there"), "b", "theirs");
    for (name, second) in [("c", THEN + 60), ("d", THEN - 60)] {
        desk.write(name, "ours", second);
        desk.text(&folder, name, "theirs");
    }
    (desk, folder)
}

const MERGED: [&str; 4] = ["c=ours", "d=theirs", "here/a=ours", "there/b=theirs"];

#[test]
fn both_sides_end_equal_and_a_second_run_does_nothing() {
    let (mut desk, folder) = diverged();
    let report = sync(&mut desk, &folder, json!({})).ok();
    assert_eq!(names(&report["uploaded"]), ["c", "here/a"]);
    assert_eq!(names(&report["downloaded"]), ["d", "there/b"]);
    assert_eq!(desk.local_tree(), MERGED);
    assert_eq!(desk.remote_tree(&folder), MERGED);
    desk.google().clear_log();
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 4}));
    assert!(desk.google().writes().is_empty());
}

#[test]
fn a_plan_or_a_dry_run_changes_neither_side() {
    let (mut desk, folder) = diverged();
    let before = (desk.local_tree(), desk.remote_tree(&folder));
    let report = sync(&mut desk, &folder, json!({"dry_run": true})).ok();
    let step = |name, action, reason| json!({"name": name, "action": action, "reason": reason});
    let plan = [
        step("c", "upload", "newer locally"),
        step("d", "download", "newer in Drive"),
        step("here/a", "upload", "only local"),
        step("there/b", "download", "only in Drive"),
    ];
    assert_eq!(report["plan"], json!(plan));
    desk.host = Desk::serve(&desk.rig, &["--dry-run"]);
    for direction in ["upload", "download"] {
        assert_eq!(sync(&mut desk, &folder, json!({"direction": direction})).ok()["dry_run"], true);
    }
    assert_eq!((desk.local_tree(), desk.remote_tree(&folder)), before);
    assert!(desk.google().writes().is_empty() && !desk.local("there").exists());
}

#[test]
fn a_direction_leaves_the_other_side_untouched() {
    let (mut desk, folder) = diverged();
    let local = desk.local_tree();
    assert_eq!(names(&sync(&mut desk, &folder, json!({"direction": "upload"})).ok()["conflicts"]), ["d"]);
    assert_eq!((desk.local_tree(), desk.remote_tree(&folder)), (local, MERGED.map(String::from).into()));

    let (mut desk, folder) = diverged();
    assert_eq!(names(&sync(&mut desk, &folder, json!({"direction": "download"})).ok()["conflicts"]), ["c"]);
    assert!(desk.local_tree() == MERGED && desk.google().writes().is_empty());
}

#[test]
fn equal_times_with_other_content_are_a_conflict() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    for (name, text, second) in
        [("longer", "1234", THEN + 4), ("other", "321", THEN), ("touched", "123", THEN + 60)]
    {
        desk.text(&folder, name, "123");
        desk.write(name, text, second);
    }
    let outcome = sync(&mut desk, &folder, json!({"use_checksum": true}));
    assert_eq!(names(&outcome.ok()["conflicts"]), ["longer", "other"]);
    assert!(outcome.stderr().contains("2 in conflict") && desk.google().writes().is_empty());
    assert_eq!(desk.local_tree(), ["longer=1234", "other=321", "touched=123"]);
}

#[test]
fn an_edited_export_never_replaces_its_doc() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let doc = desk.doc(&folder, "Plan", "First");
    sync(&mut desk, &folder, json!({"format": "md"})).ok();
    desk.rewrite(&doc, "Second", THEN + 60);
    sync(&mut desk, &folder, json!({"format": "md"})).ok();
    assert_eq!(fs::read_to_string(desk.local("Plan.md")).unwrap().trim(), "Second");
    desk.write("Plan.md", "Third", THEN + 120);
    assert_eq!(names(&sync(&mut desk, &folder, json!({"format": "md"})).ok()["conflicts"]), ["Plan.md"]);
    assert!(desk.google().writes().is_empty());
}

#[test]
fn an_export_does_not_take_the_place_of_a_file_with_its_name() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.rewrite(&desk.doc(&folder, "Plan", "Doc"), "Newer", THEN + 60);
    desk.text(&folder, "Plan.md", "file");
    desk.write("Plan.md", "file", THEN);
    let report = sync(&mut desk, &folder, json!({"format": "md"})).ok();
    assert_eq!(report["counts"], json!({"downloaded": 1, "unchanged": 1}));
    assert_eq!(fs::read(desk.local("Plan.md")).unwrap(), b"file");
}

#[test]
fn a_file_edited_while_its_replacement_arrives_is_kept() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.text(&folder, "a", "theirs");
    desk.write("a", "old", THEN - 60);
    let path = desk.local("a");
    let edit = Fault::hook(move |_| fs::write(&path, "just typed").unwrap());
    desk.google().inject(edit.when(|request| request.param("alt") == Some("media")));
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["failed"]), ["a"]);
    assert_eq!(desk.local_tree(), ["a=just typed"]);
}

#[test]
fn a_partial_listing_or_a_trashed_folder_is_not_taken_for_an_empty_one() {
    let (mut desk, folder) = diverged();
    desk.drive(|drive| drive.incomplete_search = true);
    sync(&mut desk, &folder, json!({})).fails(8, "only part of the folder");
    desk.edit(&folder, |folder| folder.trashed = true);
    sync(&mut desk, &folder, json!({})).fails(2, "in the trash");
    assert!(desk.google().writes().is_empty());
}

#[test]
fn a_sync_killed_at_any_request_loses_nothing_and_the_next_run_finishes() {
    let (mut desk, folder) = diverged();
    sync(&mut desk, &folder, json!({})).ok();
    for survived in 2..desk.google().requests().len() {
        let (mut desk, folder) = diverged();
        let before = desk.local_tree();
        desk.google().inject(Fault::hang().skip(survived));
        let arguments = json!({"folder_id": folder, "folder_path": ".", "recursive": true});
        desk.host.begin_call("drive_sync_folder", arguments);
        wait_until(|| desk.google().requests().len() > survived);
        // Dropping a host sends it SIGKILL.
        desk.host = Desk::serve(&desk.rig, &[]);
        let left = desk.local_tree();
        for (old, new) in [("c=ours", "c=ours"), ("d=ours", "d=theirs"), ("here/a=ours", "here/a=ours")] {
            assert!(left.iter().any(|line| line == old || line == new), "{before:?} became {left:?}");
        }
        let report = sync(&mut desk, &folder, json!({})).ok();
        assert!(report["complete"] == true && report.get("failed").or(report.get("conflicts")).is_none());
        assert_eq!(desk.remote_tree(&folder), MERGED, "killed after {survived} requests");
        assert_eq!(desk.local_tree(), MERGED, "killed after {survived} requests");
    }
}

#[test]
fn an_upload_whose_answer_was_lost_is_not_made_twice() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.write("a", "ours", THEN);
    desk.google().inject(Fault::drop_after().on("drive.files.create"));
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["failed"]), ["a"]);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 1}));
    assert_eq!(desk.remote_tree(&folder), ["a=ours"]);
}

#[test]
fn the_report_can_be_saved_outside_the_folder() {
    let (mut desk, folder) = diverged();
    sync(&mut desk, &folder, json!({"folder_path": "here", "dest_path": "here/report.json"}))
        .fails(2, "dest_path");
    assert!(desk.google().writes().is_empty());
    sync(&mut desk, &folder, json!({"folder_path": "here", "dest_path": "report.json"})).ok();
    let report: Value = serde_json::from_slice(&fs::read(desk.local("report.json")).unwrap()).unwrap();
    assert_eq!(report["counts"], json!({"uploaded": 1, "downloaded": 3}));
}
