use std::fs;

use gatehouse_harness::{Fault, Outcome, Value, json, wait_until};

use crate::support::{Desk, THEN, names, with};

pub fn sync(desk: &mut Desk, folder: &str, more: Value) -> Outcome {
    desk.call("sync_folder", with(json!({"folder_id": folder, "folder_path": ".", "recursive": true}), more))
}

/// A folder whose files were synced while each held `old`, and their ids.
pub fn synced<const N: usize>(names: [&str; N]) -> (Desk, String, [String; N]) {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let ids = names.map(|name| desk.text(&folder, name, "old"));
    sync(&mut desk, &folder, json!({})).ok();
    desk.google().clear_log();
    (desk, folder, ids)
}

/// One file of each kind: only here, only there, changed here, changed there. Each change sets the time back.
fn diverged() -> (Desk, String) {
    let (desk, folder, [_, d]) = synced(["c", "d"]);
    desk.write("here/a", "ours", THEN);
    desk.text(&desk.folder(&folder, "there"), "b", "theirs");
    desk.write("c", "ours", THEN - 60);
    desk.rewrite(&d, "theirs", THEN - 60);
    desk.google().clear_log();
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
        step("c", "upload", "changed locally"),
        step("d", "download", "changed in Drive"),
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
fn without_a_record_equal_files_pair_up_and_the_rest_are_conflicts() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    for (name, text, second) in
        [("newer", "1234", THEN + 60), ("older", "321", THEN - 60), ("same", "123", THEN + 60)]
    {
        desk.text(&folder, name, "123");
        desk.write(name, text, second);
    }
    let outcome = sync(&mut desk, &folder, json!({}));
    assert_eq!(names(&outcome.ok()["conflicts"]), ["newer", "older"]);
    assert!(outcome.stderr().contains("2 in conflict") && desk.google().writes().is_empty());
    assert_eq!(desk.local_tree(), ["newer=1234", "older=321", "same=123"]);
    desk.write("same", "456", THEN + 60);
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["uploaded"]), ["same"]);
}

#[test]
fn a_change_on_both_sides_is_a_conflict_until_it_is_resolved() {
    for (resolution, forbidding, kept) in
        [("keep_local", "download", "a=ours"), ("keep_drive", "upload", "a=theirs")]
    {
        let (mut desk, folder, [file]) = synced(["a"]);
        desk.write("a", "ours", THEN + 60);
        desk.rewrite(&file, "theirs", THEN + 120);
        let resolve = json!({"resolve": {"a": resolution}});
        for arguments in [json!({}), with(resolve.clone(), json!({"direction": forbidding}))] {
            assert_eq!(names(&sync(&mut desk, &folder, arguments).ok()["conflicts"]), ["a"]);
            assert_eq!([desk.local_tree(), desk.remote_tree(&folder)], [["a=ours"], ["a=theirs"]]);
        }
        sync(&mut desk, &folder, resolve.clone()).ok();
        assert_eq!([desk.local_tree(), desk.remote_tree(&folder)], [[kept], [kept]]);
        assert!(sync(&mut desk, &folder, resolve).stderr().contains("settled no conflict"));
    }
}

#[test]
fn another_drive_file_under_the_same_name_replaces_nothing() {
    let (mut desk, folder, [file]) = synced(["a"]);
    desk.drive(|drive| drive.files.retain(|other| other.id != file));
    desk.text(&folder, "a", "stranger");
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["conflicts"]), ["a"]);
    assert_eq!(desk.local_tree(), ["a=old"]);
}

#[test]
fn a_rename_is_followed_on_the_other_side_unless_that_has_changed() {
    let (mut desk, folder, [a, b, c]) = synced(["a", "b", "c"]);
    desk.edit(&a, |file| file.name = "a2".into());
    desk.rewrite(&a, "theirs", THEN);
    fs::rename(desk.local("b"), desk.local("b2")).unwrap();
    desk.edit(&c, |file| file.name = "c2".into());
    desk.write("c", "ours", THEN);
    let before = desk.local_tree();
    assert_eq!(sync(&mut desk, &folder, json!({"dry_run": true})).ok()["plan"][0]["action"], "rename");
    assert_eq!(desk.local_tree(), before);
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["renamed"]), ["a2", "b2"]);
    let expected = ["a2=theirs", "b2=old", "c2=old", "c=ours"];
    assert_eq!([desk.local_tree(), desk.remote_tree(&folder)], [expected, expected]);
    assert_eq!(desk.file(&b).name, "b2");
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 4}));
}

#[test]
fn an_export_replaces_no_file_that_was_never_synced() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.doc(&folder, "Plan", "Theirs");
    desk.write("Plan.md", "Ours", THEN - 60);
    for resolve in [json!({}), json!({"Plan.md": "keep_local"})] {
        let report = sync(&mut desk, &folder, json!({"format": "md", "resolve": resolve})).ok();
        assert_eq!(names(&report["conflicts"]), ["Plan.md"]);
    }
    assert!(desk.local_tree() == ["Plan.md=Ours"] && desk.google().writes().is_empty());
    sync(&mut desk, &folder, json!({"format": "md", "resolve": {"Plan.md": "keep_drive"}})).ok();
    assert_eq!(fs::read_to_string(desk.local("Plan.md")).unwrap().trim(), "Theirs");
}

#[test]
fn an_export_follows_an_edit_that_drive_has_not_dated_yet() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    let doc = desk.doc(&folder, "Plan", "First");
    for counts in [json!({"downloaded": 1}), json!({"unchanged": 1})] {
        assert_eq!(sync(&mut desk, &folder, json!({"format": "md"})).ok()["counts"], counts);
    }
    desk.type_into(&doc, "The ");
    sync(&mut desk, &folder, json!({"format": "md"})).ok();
    assert_eq!(fs::read_to_string(desk.local("Plan.md")).unwrap().trim(), "The First");
    // An export is not a file of the user's, to be uploaded once the format is another.
    assert_eq!(names(&sync(&mut desk, &folder, json!({"format": "txt"})).ok()["skipped"]), ["Plan.md"]);
    assert_eq!(desk.remote_tree(&folder), ["Plan=document"]);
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
    for arguments in [
        json!({}),
        json!({"format": "txt"}),
        json!({"convert_markdown": true}),
        json!({"resolve": {"Plan.md": "keep_local"}}),
        json!({"resolve": {"Plan.md": "keep_drive"}}),
    ] {
        assert_eq!(names(&sync(&mut desk, &folder, arguments).ok()["conflicts"]), ["Plan.md"]);
    }
    assert!(desk.google().writes().is_empty());
}

#[test]
fn a_change_of_case_in_drive_renames_the_local_file() {
    let (mut desk, folder, [a, b]) = synced(["a.txt", "b.txt"]);
    desk.edit(&a, |file| file.name = "A.txt".into());
    desk.edit(&b, |file| file.name = "B.txt".into());
    desk.write("b.txt", "ours", THEN);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"renamed": 2, "uploaded": 1}));
    let expected = ["A.txt=old", "B.txt=ours"];
    assert_eq!([desk.local_tree(), desk.remote_tree(&folder)], [expected, expected]);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 2}));
}

#[test]
fn names_that_differ_only_in_the_encoding_of_accents_pair_up() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.text(&desk.folder(&folder, "u\u{308}"), "\u{e9}.txt", "same");
    desk.write("\u{fc}/e\u{301}.txt", "same", THEN);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"unchanged": 1}));
    desk.write("\u{fc}/e\u{301}.txt", "ours", THEN);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["counts"], json!({"uploaded": 1}));
    assert_eq!(desk.remote_tree(&folder), ["u\u{308}/\u{e9}.txt=ours"]);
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
fn dot_files_stay_on_their_side_unless_asked_for() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    desk.write(".env", "secret", THEN);
    desk.write("sub/.git/config", "secret", THEN);
    desk.text(&folder, ".bashrc", "theirs");
    let report = sync(&mut desk, &folder, json!({})).ok();
    assert_eq!(names(&report["skipped"]), [".bashrc", ".env", "sub/.git"]);
    let upload = desk.call("upload_folder", json!({"parent": folder, "folder_path": ".", "recursive": true}));
    assert_eq!(names(&upload.ok()["skipped"]), [".env", "sub/.git"]);
    let download = desk.call("download_folder", json!({"folder_id": folder, "folder_path": "."}));
    assert_eq!(names(&download.ok()["skipped"]), [".bashrc", "sub"]);
    assert_eq!((desk.local_tree().len(), desk.remote_tree(&folder).len()), (2, 1));
    sync(&mut desk, &folder, json!({"include_hidden": true})).ok();
    assert_eq!(desk.remote_tree(&folder), [".bashrc=theirs", ".env=secret", "sub/.git/config=secret"]);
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
        for (old, new) in [("c=ours", "c=ours"), ("d=old", "d=theirs"), ("here/a=ours", "here/a=ours")] {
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
