//! What is moved or renamed locally is moved in Drive, and not copied.

use std::fs;

use gatehouse_harness::{Fault, Value, json};

use crate::support::{Desk, THEN, names};
use crate::sync::sync;

struct Synced {
    desk: Desk,
    top: String,
}

impl Synced {
    /// Each file holds its own path.
    fn new(paths: &[&str]) -> Self {
        let desk = Desk::new();
        for path in paths {
            desk.write(path, path, THEN);
        }
        let mut synced = Self { top: desk.folder("root", "F"), desk };
        synced.sync(json!({}));
        synced
    }

    #[track_caller]
    fn sync(&mut self, more: Value) -> Value {
        sync(&mut self.desk, &self.top, more).ok()
    }

    fn id(&self, name: &str) -> String {
        self.desk.drive(|drive| drive.files.iter().find(|file| file.name == name).unwrap().id.clone())
    }

    fn share(&self, name: &str) {
        let grant = json!({"type": "user", "role": "reader", "emailAddress": "ann@example.org"});
        self.desk.google().call("drive.permissions.create", json!({"fileId": self.id(name)}), grant).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.desk.local(to).parent().unwrap()).unwrap();
        fs::rename(self.desk.local(from), self.desk.local(to)).unwrap();
    }

    #[track_caller]
    fn assert_both(&mut self, expected: &[&str]) {
        assert_eq!([self.desk.local_tree(), self.desk.remote_tree(&self.top)], [expected, expected]);
        assert_eq!(self.sync(json!({}))["counts"], json!({"unchanged": expected.len()}));
    }
}

#[test]
fn a_moved_file_keeps_its_drive_id_and_gets_an_edit_made_there() {
    let mut it = Synced::new(&["a", "m/b", "m/c", "z/d", "z/e"]);
    let ids = ["a", "b", "d"].map(|name| it.id(name));
    it.rename("a", "new/deep/a");
    it.rename("m/b", "z/b2");
    it.rename("z/d", "d");
    it.desk.rewrite(&ids[2], "theirs", THEN);
    it.desk.google().clear_log();
    let plan = it.sync(json!({"dry_run": true}));
    assert_eq!(names(&plan["plan"]), ["d", "new/deep/a", "z/b2"]);
    assert!(it.desk.google().writes().is_empty());
    assert_eq!(it.sync(json!({}))["counts"], json!({"renamed": 3, "downloaded": 1, "unchanged": 4}));
    it.assert_both(&["d=theirs", "m/c=m/c", "new/deep/a=a", "z/b2=m/b", "z/e=z/e"]);
    assert_eq!(["a", "b2", "d"].map(|name| it.id(name)), ids);
}

#[test]
fn a_renamed_folder_is_renamed_in_drive_with_all_that_changed_in_it() {
    let mut it = Synced::new(&["p/a", "p/b", "p/c", "p/d", "p/e", "p/s/f"]);
    let (folder, edited, inner) = (it.id("p"), it.id("a"), it.id("s"));
    let doc = it.desk.doc(&folder, "Plan", "Only in Drive");
    it.rename("p", "old/q");
    it.desk.write("old/q/a", "ours", THEN);
    it.rename("old/q/b", "b");
    it.rename("old/q/s", "old/q/t");
    assert_eq!(names(&it.sync(json!({}))["renamed"]), ["b", "old/q", "old/q/t"]);
    assert_eq!(["q", "a", "t"].map(|name| it.id(name)), [folder, edited, inner]);
    it.desk.drive(|drive| drive.files.retain(|file| file.id != doc));
    it.assert_both(&[
        "b=p/b",
        "old/q/a=ours",
        "old/q/c=p/c",
        "old/q/d=p/d",
        "old/q/e=p/e",
        "old/q/t/f=p/s/f",
    ]);
    assert!(!it.desk.local("p").exists());
}

#[test]
fn a_google_file_follows_its_export() {
    let mut it = Synced::new(&["keep/a"]);
    let doc = it.desk.doc(&it.top, "Plan", "Words");
    it.sync(json!({"format": "md"}));
    it.rename("Plan.md", "keep/Final.md");
    assert_eq!(it.sync(json!({"format": "md"}))["counts"], json!({"renamed": 1, "unchanged": 2}));
    assert_eq!(it.desk.remote_tree(&it.top), ["keep/Final=document", "keep/a=keep/a"]);
    assert_eq!(it.id("Final"), doc);
}

#[test]
fn a_move_that_fails_copies_nothing_and_is_made_by_the_next_sync() {
    for fault in [|| Fault::status(403, "forbidden", "No."), Fault::drop_after] {
        let mut it = Synced::new(&["a", "p/b", "z/c"]);
        it.rename("a", "z/a");
        it.rename("p", "q");
        for _ in 0..2 {
            it.desk.google().inject(fault().on("drive.files.update"));
        }
        let report = it.sync(json!({}));
        assert_eq!(names(&report["failed"]), ["q", "z/a"]);
        assert_eq!([it.desk.local_tree().len(), it.desk.remote_tree(&it.top).len()], [3, 3]);
        assert_eq!(names(&it.sync(json!({}))["renamed"]), ["q", "z/a"]);
        it.assert_both(&["q/b=p/b", "z/a=a", "z/c=z/c"]);
    }
}

#[test]
fn a_move_neither_takes_a_name_nor_fetches_back_what_has_left_the_folder() {
    let mut it = Synced::new(&["a", "b", "z/c"]);
    let (left, private) = (it.id("b"), it.desk.folder("root", "Private"));
    it.desk.text(&it.id("z"), "a", "theirs");
    it.desk.edit(&left, |file| file.parent = Some(private.clone()));
    it.rename("a", "z/a");
    it.rename("b", "z/b");
    let report = it.sync(json!({}));
    assert!(report.get("renamed").is_none() && names(&report["conflicts"]) == ["z/a"], "{report}");
    assert_eq!(it.desk.local_tree(), ["a=a", "z/a=a", "z/b=b", "z/c=z/c"]);
    assert_eq!(it.desk.file(&left).parent, Some(private));
}

#[test]
fn a_copy_or_a_download_alone_moves_nothing() {
    let mut it = Synced::new(&["a", "b", "z/c"]);
    fs::copy(it.desk.local("a"), it.desk.local("z/a")).unwrap();
    assert_eq!(it.sync(json!({}))["counts"], json!({"uploaded": 1, "unchanged": 3}));
    it.rename("b", "z/b");
    it.desk.google().clear_log();
    it.sync(json!({"direction": "download"}));
    assert!(it.desk.google().writes().is_empty());
}

#[test]
fn a_move_into_a_shared_folder_takes_along_nothing_that_only_drive_has() {
    let mut it = Synced::new(&["plain/s/a", "private/b", "private/c", "team/d", "e"]);
    let (plain, private, moved) = (it.id("plain"), it.id("private"), it.id("b"));
    it.share("team");
    it.desk.doc(&it.top, "Plan", "Words");
    it.sync(json!({"format": "md"}));
    it.desk.text(&private, ".env", "secret");
    it.desk.rewrite(&it.id("e"), "theirs", THEN);
    let stay = ["private", "c", ".env", "Plan", "e"].map(|name| it.id(name));
    let parents = |it: &Synced| stay.each_ref().map(|id| it.desk.file(id).parent);
    let before = parents(&it);
    for name in ["plain", "private", "Plan.md", "e"] {
        it.rename(name, &format!("team/{name}"));
    }
    fs::remove_file(it.desk.local("team/private/c")).unwrap();
    assert_eq!(names(&it.sync(json!({"format": "md"}))["renamed"]), ["team/plain", "team/private/b"]);
    assert_eq!(parents(&it), before);
    assert_eq!(it.desk.file(&plain).parent, Some(it.id("team")));
    assert_ne!(it.desk.file(&moved).parent, Some(private));
}

#[test]
fn a_shared_folder_does_not_follow_its_files_to_where_others_lie() {
    let mut it = Synced::new(&["team/a", "club/b", "own/c"]);
    let team = it.id("team");
    it.share("team");
    it.share("club");
    for (from, to) in [("team", "mine"), ("club", "society"), ("own", "ours")] {
        it.rename(from, to);
    }
    it.desk.write("mine/diary", "secret", THEN);
    it.desk.write("ours/d", "new", THEN);
    let report = it.sync(json!({}));
    assert_eq!(names(&report["failed"]), ["mine"]);
    assert_eq!(names(&report["renamed"]), ["ours", "society"]);
    assert_eq!(it.desk.remote_tree(&team), ["a=team/a"]);
    fs::create_dir(it.desk.local("team")).unwrap();
    it.sync(json!({}));
    it.assert_both(&["mine/a=team/a", "mine/diary=secret", "ours/c=own/c", "ours/d=new", "society/b=club/b"]);
    assert!(it.desk.remote_tree(&team).is_empty());
}
