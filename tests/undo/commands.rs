//! `gatehouse changes` and `gatehouse undo`, whatever the service.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use gatehouse_harness::{Fault, Finished, Value, json, wait_until};

use crate::support::{Desk, changes_in};
use crate::workspace::{Workspace, items, text};

const UPDATE: &str = "drive.files.update";

impl Desk {
    pub fn add_file(&self, name: &str) -> String {
        Workspace(&self.rig.google).upload(json!({"name": name}), "text/plain", "text")
    }

    pub fn rename_file(&mut self, file: &str, name: &str) {
        self.call("drive_update_metadata", json!({"file_id": file, "name": name}));
    }

    pub fn name_of(&self, file: &str) -> String {
        text(&Workspace(&self.rig.google).get("drive.files.get", json!({"fileId": file}))["name"])
    }

    /// `gatehouse undo` with these lines typed at its questions.
    fn answer_undo(&self, arguments: &[&str], typed: &str) -> Finished {
        let mut command = self.rig.command(&[&["undo"], arguments].concat());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Finished { code: output.status.code().unwrap(), stdout, stderr }
    }
}

/// A desk whose server has renamed a file from `Old` to `New`.
fn renamed() -> (Desk, String) {
    let mut desk = Desk::new();
    let file = desk.add_file("Old");
    desk.rename_file(&file, "New");
    (desk, file)
}

fn results(undo: &Finished) -> Vec<String> {
    items(&undo.json()["changes"]).iter().map(|change| text(&change["result"])).collect()
}

#[test]
fn changes_lists_each_run_in_words_and_shows_one_change_as_a_diff() {
    let (mut desk, file) = renamed();
    desk.host = desk.rig.start(&["--allow-write"]);
    desk.rename_file(&file, "Newer");
    desk.call("drive_get", json!({"file_id": file}));
    let [first, second] = &desk.changes()[..] else { panic!("{:#?}", desk.changes()) };
    assert_ne!(first["run"], second["run"]);
    assert_eq!(
        [&first["tool"], &first["undoable"], &first["state"]],
        ["drive_update_metadata", "wholly", "done"]
    );

    let listing = desk.rig.run(&["changes"]).ok();
    assert!(listing.matches("1 change by harness").count() == 2 && listing.contains("'Old'"), "{listing}");
    assert_eq!(
        changes_in(&desk.rig.run(&["changes", "--json", "--run", &text(&second["run"])])),
        std::slice::from_ref(second)
    );
    assert_eq!(changes_in(&desk.rig.run(&["changes", "--json", "--since", "10m"])).len(), 2);
    assert!(desk.rig.run(&["changes", "--since", "2999-01-01"]).ok().contains("No changes"));
    let diff = desk.diff(&text(&first["id"]));
    let has = |sign, name| diff.lines().any(|line| line.starts_with(sign) && line.contains(name));
    assert!(has('-', "Old") && has('+', "New"), "{diff}");
}

#[test]
fn a_mistaken_command_says_what_to_do_and_changes_nothing() {
    let (desk, file) = renamed();
    desk.rig.run(&["undo", "--yes"]).fails(2, "say what to undo");
    desk.undo(&["0123"]).fails(5, "no such change");
    desk.undo(&["--run", "0123"]).fails(5, "no such run");
    desk.undo(&["--since", "soon"]).fails(2, "write 30m");
    desk.undo(&["--since", "1h", "--readonly"]).fails(2, "blocked by --readonly");
    assert!(desk.rig.run(&["undo", "--since", "1h", "--dry-run", "--yes"]).ok().contains("restore"));
    assert_eq!(desk.name_of(&file), "New");
}

#[test]
fn undo_shows_its_plan_and_waits_for_a_yes() {
    let (desk, file) = renamed();
    let id = desk.last_id();
    for typed in ["", "n\n"] {
        desk.answer_undo(&[&id], typed).fails(1, "Nothing was changed");
        assert_eq!(desk.name_of(&file), "New");
    }
    let undo = desk.answer_undo(&[&id], "y\n");
    assert!(undo.stderr.contains(&format!("{id}  restore ")), "{undo:#?}");
    assert!(undo.ok().contains(&format!("{id}  restored ")));
    assert_eq!(desk.name_of(&file), "Old");
}

#[test]
fn a_run_is_undone_newest_first_after_its_server_has_gone_and_a_second_time_changes_nothing() {
    let (mut desk, file) = renamed();
    desk.rename_file(&file, "Newer");
    let run = text(&desk.changes()[0]["run"]);
    desk.host = desk.rig.start(&["--allow-write"]);
    let other = desk.add_file("Other");
    desk.rename_file(&other, "Kept");
    assert_eq!(results(&desk.undo(&["--run", &run])), ["restored", "restored"]);
    assert_eq!([desk.name_of(&file), desk.name_of(&other)], ["Old", "Kept"]);
    desk.rig.google.clear_log();
    desk.undo(&["--run", &run]).ok();
    assert!(desk.rig.google.writes().is_empty());
}

#[test]
fn the_exit_code_is_zero_only_if_everything_was_restored() {
    let (mut desk, file) = renamed();
    let other = desk.add_file("Other");
    desk.rename_file(&other, "Mine");
    desk.call("gmail_send_message", json!({"to": "ann@example.com", "subject": "Hi", "body": "Hello"}));
    Workspace(&desk.rig.google).send(UPDATE, json!({"fileId": other}), json!({"name": "Theirs"}));
    assert!(desk.rig.run(&["changes"]).ok().contains("cannot be undone"));
    let undo = desk.undo_all();
    assert_eq!(results(&undo), ["not_undoable", "left", "restored"]);
    assert_eq!(undo.code, 1);
    assert_eq!([desk.name_of(&file), desk.name_of(&other)], ["Old", "Theirs"]);
}

#[test]
fn an_undo_is_undone_only_by_its_id() {
    let (desk, file) = renamed();
    let undo = text(&desk.undo_all().json()["id"]);
    let changes = desk.changes();
    assert_eq!([&changes[0]["state"], &changes[1]["tool"], &changes[1]["id"]], ["undone", "undo", &undo]);
    desk.undo_all().ok();
    desk.undo(&["--run", &text(&changes[1]["run"])]).ok();
    assert_eq!(desk.name_of(&file), "Old");

    let redo = text(&desk.undo(&[&undo]).json()["id"]);
    assert_eq!([desk.name_of(&file), text(&desk.changes()[0]["state"])], ["New", "done"]);
    desk.undo(&[&redo]).ok();
    assert_eq!([desk.name_of(&file), text(&desk.changes()[0]["state"])], ["Old", "undone"]);
}

#[test]
fn an_older_record_follows_an_item_that_an_earlier_undo_made_again() {
    let mut desk = Desk::new();
    let draft = desk.call("gmail_create_draft", json!({"subject": "One", "body": "Text"}));
    let (made, id) = (desk.last_id(), Workspace(&desk.rig.google).drafts()[0]["id"].clone());
    desk.call("gmail_delete_draft", json!({"draft_id": id}));
    desk.undo(&[&desk.last_id()]).ok();
    assert_ne!(Workspace(&desk.rig.google).drafts()[0]["id"], id, "{draft}");
    desk.undo(&[&made]).ok();
    assert!(Workspace(&desk.rig.google).drafts().is_empty());
}

#[test]
fn a_write_that_needs_what_an_older_one_deleted_is_restored_once_that_is_back() {
    for is_ours in [false, true] {
        let mut desk = Desk::seeded();
        let before = desk.google().snapshot();
        if is_ours {
            desk.call(
                "gmail_create_filter",
                json!({"criteria": {"subject": "Seeds"}, "add_labels": ["Garden"]}),
            );
        }
        desk.call("gmail_delete_label", json!({"label": "Garden"}));
        for filter in desk.google().filters() {
            desk.call("gmail_delete_filter", json!({"filter_id": filter["id"]}));
        }
        desk.undo_all().ok();
        desk.assert_is(&before);
    }
}

#[test]
fn calls_at_once_that_share_an_item_are_each_recorded_with_their_own_change() {
    let mut desk = Desk::seeded();
    let before = desk.google().snapshot();
    let inbox =
        desk.google().messages().into_iter().filter(|it| items(&it["labelIds"]).contains(&json!("INBOX")));
    let mut ids: Vec<_> = inbox.map(|it| text(&it["id"])).collect();
    ids.sort();
    let (slow, write) = (Fault::delay(Duration::from_millis(300)), "gmail.users.messages.batchModify");
    desk.rig.google.inject(slow.on(write));
    let first = desk.host.begin_call("gmail_archive_messages", json!({"message_ids": ids[..2]}));
    wait_until(|| !desk.rig.google.requests_to(write).is_empty());
    desk.call("gmail_archive_messages", json!({"message_ids": [ids[1]]}));
    desk.host.finish_call(first).ok();
    assert_eq!(desk.summaries(), ["archived 2 messages", "archived 0 messages"]);
    desk.undo_all().ok();
    desk.assert_is(&before);
}

#[test]
fn an_undo_that_was_killed_in_any_write_finishes_when_run_again() {
    for lands in [false, true] {
        let mut desk = Desk::new();
        Workspace(&desk.rig.google).seed();
        let before = Workspace(&desk.rig.google).snapshot();
        let draft = Workspace(&desk.rig.google).drafts()[0]["id"].clone();
        desk.call("gmail_delete_draft", json!({"draft_id": draft}));
        desk.call("gmail_delete_label", json!({"label": "Garden"}));
        let google = &desk.rig.google;
        for method in
            ["gmail.users.labels.create", "gmail.users.messages.batchModify", "gmail.users.drafts.create"]
        {
            // A lost answer leaves the journal as a kill just after the write does.
            google.inject(if lands { Fault::drop_after() } else { Fault::hang() }.on(method));
            google.clear_log();
            let mut command = desk.rig.command(&["undo", "--since", "1h", "--yes"]);
            let mut undo = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            wait_until(|| !google.requests_to(method).is_empty() || undo.try_wait().unwrap().is_some());
            _ = undo.kill();
            undo.wait().unwrap();
            google.clear_faults();
        }
        desk.undo_all().ok();
        assert_eq!(Workspace(google).snapshot(), before, "{lands}");
    }
}

#[test]
fn a_write_whose_answer_was_lost_is_listed_as_unknown_and_can_be_undone() {
    let mut desk = Desk::new();
    let file = desk.add_file("Old");
    desk.rig.google.inject(Fault::drop_after().on(UPDATE));
    desk.host.call("drive_update_metadata", json!({"file_id": file, "name": "New"})).fails(8, "unknown");
    assert_eq!(desk.changes()[0]["state"], "unknown");
    desk.undo_all().ok();
    assert_eq!(desk.name_of(&file), "Old");
}

#[test]
fn letting_someone_back_in_takes_a_yes_of_its_own_or_that_class_of_flag() {
    for (flags, typed, is_back) in [
        (&["--yes"][..], "", false),
        (&["--yes", "--allow-notify"], "", false),
        (&[], "y\nn\n", false),
        (&[], "y\ny\n", true),
        (&["--yes", "--allow-share"], "", true),
    ] {
        let mut desk = Desk::new();
        let (file, google) = (json!(desk.add_file("Plan")), Workspace(&desk.rig.google));
        let ann = json!({"type": "user", "role": "reader", "emailAddress": "ann@example.com"});
        let granted = google.send("drive.permissions.create", json!({"fileId": file}), ann);
        desk.call("drive_delete_permission", json!({"file_id": file, "permission_id": granted["id"]}));
        let undo = desk.answer_undo(&[&["--since", "1h"], flags].concat(), typed);
        assert_eq!(Workspace(&desk.rig.google).permissions(&file).len() == 2, is_back, "{undo:#?}");
        assert_eq!(
            (undo.code == 0, undo.stdout.contains("lets someone back in")),
            (is_back, !is_back),
            "{undo:#?}"
        );
    }
}

#[test]
fn the_audit_log_shares_each_id_and_has_the_undo_but_no_content() {
    let (desk, _) = renamed();
    desk.undo_all().ok();
    let audit = desk.rig.run(&["audit", "--json"]);
    let ids = |list: &[Value]| list.iter().map(|it| it["id"].clone()).collect::<Vec<_>>();
    let writes: Vec<_> = desk.changes().iter().flat_map(|change| items(&change["writes"])).collect();
    let entries = items(&audit.json()["entries"]);
    assert_eq!(ids(&entries), ids(&writes));
    assert_eq!(
        [&entries[0]["id"], &entries[1]["client"]],
        [&desk.changes()[0]["id"], &json!("gatehouse undo")]
    );
    assert!(!audit.stdout.contains("Old"));
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let (mut desk, file) = renamed();
    desk.rename_file(&file, "a\u{1b}[2J\u{202e}\nb");
    let (id, undo) = (desk.last_id(), desk.rig.run(&["undo", "--since", "1h", "--yes"]));
    for shown in [desk.rig.run(&["changes"]).ok(), desk.diff(&id), undo.stdout, undo.stderr] {
        assert!(shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{202e}']), "{shown:?}");
    }
}

#[test]
fn the_function_that_restores_is_never_a_tool() {
    let mut desk = Desk::demo();
    assert!(!desk.host.tool_names().iter().any(|name| name.ends_with("undo")));
    desk.host.call("drive_undo", json!({"job": "{}"})).not_offered();
    assert_eq!(desk.rig.run(&["call", "drive_undo", "--allow-write"]).code, 2);
}
