//! Whatever is done on both sides, and wherever a sync is cut short, no version is lost.
//!
//! Each edit writes a text of its own. A version may vanish only once a person has edited or deleted a copy
//! of it, since that is the change which a sync passes on.

use std::collections::BTreeSet;
use std::fs;

use gatehouse_harness::{Fault, json, wait_until};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Desk, THEN};
use crate::sync::sync;

const PATHS: [&str; 4] = ["a", "b", "sub/a", "sub/b"];

#[derive(Clone, Copy, Debug)]
enum Change {
    Write,
    Delete,
    MoveTo(usize),
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Local(usize, Change),
    Remote(usize, Change),
    /// The local `sub` gets a new name.
    RenameFolder,
    Sync(&'static str),
    /// The server is killed while it waits for the answer to this request.
    Killed(usize),
    /// This request is applied, and its answer lost.
    Unanswered(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let change = || prop_oneof![5 => Just(Change::Write), 1 => Just(Change::Delete), 2 => (0..4_usize).prop_map(Change::MoveTo)];
    prop_oneof![
        6 => (0..4_usize, change()).prop_map(|(path, change)| Step::Local(path, change)),
        6 => (0..4_usize, change()).prop_map(|(path, change)| Step::Remote(path, change)),
        1 => Just(Step::RenameFolder),
        4 => Just(Step::Sync("both")),
        1 => prop::sample::select(&["upload", "download"][..]).prop_map(Step::Sync),
        1 => (2..7_usize).prop_map(Step::Killed),
        1 => (2..7_usize).prop_map(Step::Unanswered),
    ]
}

struct World {
    desk: Desk,
    /// The top and `sub`.
    folders: [String; 2],
    /// The versions that nobody has edited or deleted.
    owed: BTreeSet<String>,
}

impl World {
    fn new() -> Self {
        let desk = Desk::new();
        let top = desk.folder("root", "F");
        fs::create_dir(desk.local("sub")).unwrap();
        let sub = desk.folder(&top, "sub");
        Self { desk, folders: [top, sub], owed: BTreeSet::new() }
    }

    fn give_up_local(&mut self, path: &str) {
        if let Ok(old) = fs::read_to_string(self.desk.local(path)) {
            self.owed.remove(&old);
        }
    }

    fn change_local(&mut self, path: &str, change: Change, text: String) {
        match change {
            Change::Write => {
                self.give_up_local(path);
                self.desk.write(path, &text, THEN);
                self.owed.insert(text);
            }
            Change::Delete => {
                self.give_up_local(path);
                _ = fs::remove_file(self.desk.local(path));
            }
            Change::MoveTo(to) if PATHS[to] != path && self.desk.local(path).exists() => {
                self.give_up_local(PATHS[to]);
                fs::create_dir_all(self.desk.local(PATHS[to]).parent().unwrap()).unwrap();
                fs::rename(self.desk.local(path), self.desk.local(PATHS[to])).unwrap();
            }
            Change::MoveTo(_) => {}
        }
    }

    /// A move in Drive replaces nothing, and so can leave two files of one name.
    fn change_remote(&mut self, path: usize, change: Change, text: String) {
        let place = |path: usize| (Some(self.folders[path / 2].clone()), PATHS[path % 2].to_owned());
        let (parent, name) = place(path);
        let file = self.desk.drive(|drive| {
            drive.files.iter().find(|file| file.parent == parent && file.name == name).cloned()
        });
        if let (Some(file), Change::Write | Change::Delete) = (&file, change) {
            self.owed.remove(&*String::from_utf8_lossy(&file.blob().unwrap().bytes()));
        }
        match (file, change) {
            (Some(file), Change::Write) => self.desk.rewrite(&file.id, &text, THEN),
            (None, Change::Write) => drop(self.desk.text(&parent.unwrap(), &name, &text)),
            (Some(file), Change::Delete) => {
                self.desk.drive(|drive| drive.files.retain(|other| other.id != file.id))
            }
            (Some(file), Change::MoveTo(to)) => {
                self.desk.edit(&file.id, |file| (file.parent, file.name) = place(to))
            }
            (None, _) => {}
        }
        if matches!(change, Change::Write) {
            self.owed.insert(text);
        }
    }

    fn take(&mut self, step: Step, text: String) {
        let top = self.folders[0].clone();
        match step {
            Step::Local(path, change) => self.change_local(PATHS[path], change, text),
            Step::Remote(path, change) => self.change_remote(path, change, text),
            Step::RenameFolder => _ = fs::rename(self.desk.local("sub"), self.desk.local(&text)),
            Step::Sync(direction) => {
                let report = sync(&mut self.desk, &top, json!({"direction": direction})).ok();
                assert!(report["complete"] == true && report.get("failed").is_none(), "{report}");
            }
            Step::Killed(request) => {
                // Files in `sub` that are new make sure that the sync gets as far as that request.
                for number in 0..request {
                    self.desk.write(&format!("sub/z{text}{number}"), format!("{text}{number}"), THEN);
                }
                self.desk.google().clear_log();
                self.desk.google().inject(Fault::hang().skip(request));
                self.desk.host.begin_call(
                    "drive_sync_folder",
                    json!({"folder_id": top, "folder_path": ".", "recursive": true}),
                );
                wait_until(|| self.desk.google().requests().len() > request);
                self.desk.host = Desk::serve(&self.desk.rig, &[]);
            }
            Step::Unanswered(request) => {
                self.desk.google().inject(Fault::drop_after().skip(request));
                sync(&mut self.desk, &top, json!({})).ok();
            }
        }
        self.desk.google().clear_faults();
    }

    fn versions(&self) -> BTreeSet<String> {
        let lines = [self.desk.local_tree(), self.desk.remote_tree(&self.folders[0])].concat();
        lines.iter().map(|line| line.split_once('=').unwrap().1.to_owned()).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16, max_shrink_iters: 40, rng_seed: RngSeed::Fixed(5), failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_version_is_lost_and_the_sides_end_equal_but_for_conflicts(steps in prop::collection::vec(step(), 20..40)) {
        let mut world = World::new();
        for (number, step) in steps.into_iter().chain([Step::Sync("both"); 2]).enumerate() {
            world.take(step, format!("v{number:02}"));
            let versions = world.versions();
            prop_assert!(world.owed.is_subset(&versions), "step {number} left {versions:?} of {:?}", world.owed);
        }
        let report = sync(&mut world.desk, &world.folders[0], json!({})).ok();
        let count = |key: &str| report["counts"][key].as_u64().unwrap_or(0) as usize;
        let sizes = [world.desk.local_tree().len(), world.desk.remote_tree(&world.folders[0]).len()];
        let conflicts = report["conflicts"].as_array().into_iter().flatten();
        let only_local = conflicts.filter(|row| row["reason"].as_str().unwrap().contains("deleted in Drive")).count();
        let pairs = count("unchanged") + count("conflicts");
        prop_assert_eq!(sizes, [pairs, pairs - only_local], "{}", report);
    }
}
