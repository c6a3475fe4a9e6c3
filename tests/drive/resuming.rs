//! Trees that one call cannot finish.

use std::time::Duration;

use gatehouse_harness::{Fault, Rig, Value, json};

use crate::support::{Desk, THEN, names};
use crate::sync::sync;

/// Repeats a call, each time in a new process, until it is complete. Gives the number of calls.
fn repeat(desk: &mut Desk, flags: &[&str], tool: &str, arguments: &Value) -> usize {
    for calls in 1..30 {
        desk.host = Desk::serve(&desk.rig, flags);
        let outcome = desk.call(tool, arguments.clone());
        assert!(outcome.ok().get("failed").is_none(), "{}", outcome.ok());
        if outcome.ok()["complete"] == true {
            return calls;
        }
        assert!(outcome.stderr().contains("Call again"));
    }
    panic!("{tool} never finished");
}

#[test]
fn each_tool_stops_before_its_deadline_and_the_next_call_goes_on() {
    for (tool, key) in
        [("download_folder", "folder_id"), ("upload_folder", "parent"), ("sync_folder", "folder_id")]
    {
        let mut desk = Desk::new();
        let folder = desk.folder("root", "F");
        for number in 0..6 {
            let inner = desk.folder(&folder, &number.to_string());
            match tool {
                "download_folder" => drop(desk.text(&inner, "a", "text")),
                _ => desk.write(&format!("{number}/a"), "text", THEN),
            }
        }
        // The listings take longer together than one call has.
        let top = folder.clone();
        let slow = Fault::delay(Duration::from_secs(1)).on("drive.files.list").always();
        desk.google().inject(slow.when(move |request| request.param("q").is_some_and(|q| !q.contains(&top))));
        let mut arguments = json!({key: folder, "folder_path": ".", "recursive": true});
        if tool != "sync_folder" {
            // A call that started over would now copy a file twice.
            arguments["skip_existing"] = false.into();
        }
        assert!(repeat(&mut desk, &["--timeout-seconds", "5"], tool, &arguments) > 1, "{tool}");
        assert_eq!((desk.local_tree().len(), desk.local_tree()), (6, desk.remote_tree(&folder)), "{tool}");
    }
}

#[test]
fn a_listing_that_takes_much_of_the_time_leaves_room_for_its_files() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    for number in 0..16 {
        desk.text(&folder, &number.to_string(), "");
    }
    desk.google().with_account(|account| account.page_limit = Some(1));
    desk.google().inject(Fault::delay(Duration::from_millis(250)).on("drive.files.list").always());
    let arguments = json!({"folder_id": folder, "folder_path": "."});
    assert!(repeat(&mut desk, &["--timeout-seconds", "10"], "download_folder", &arguments) < 8);
    assert_eq!(desk.local_tree().len(), 16);
}

#[test]
fn a_folder_whose_listing_outlasts_a_call_fails_alone() {
    let mut desk = Desk::on(Rig::new(), &["--timeout-seconds", "6"]);
    let folder = desk.folder("root", "F");
    let long = desk.folder(&folder, "long");
    for number in 0..30 {
        desk.text(&long, &number.to_string(), "");
    }
    desk.text(&desk.folder(&folder, "short"), "a", "text");
    desk.google().with_account(|account| account.page_limit = Some(1));
    let (slow, id) = (Fault::delay(Duration::from_millis(500)).on("drive.files.list").always(), long.clone());
    desk.google().inject(slow.when(move |request| request.param("q").is_some_and(|q| q.contains(&id))));
    assert_eq!(names(&sync(&mut desk, &folder, json!({})).ok()["failed"]), ["long"]);
    assert_eq!(sync(&mut desk, &folder, json!({})).ok()["complete"], true);
    assert_eq!(desk.local_tree(), ["short/a=text"]);
    sync(&mut desk, &long, json!({"folder_path": "long"})).fails(1, "longer than one call");
}

#[test]
fn a_folder_past_the_request_limit_takes_two_calls() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    for number in 0..2010 {
        desk.text(&folder, &number.to_string(), "");
    }
    let arguments = json!({"folder_id": folder, "folder_path": ".", "skip_existing": false});
    assert_eq!(repeat(&mut desk, &["--timeout-seconds", "600"], "download_folder", &arguments), 2);
    assert_eq!(desk.local_tree().len(), 2010);
}

#[test]
fn a_resumed_call_also_takes_what_has_changed_before_its_bookmark() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "F");
    for name in ["a", "b", "c"] {
        desk.write(name, "old", THEN);
    }
    desk.google()
        .inject(Fault::status(403, "dailyLimitExceeded", "Used up").on("drive.files.create").skip(1));
    let stopped = sync(&mut desk, &folder, json!({})).ok();
    assert_eq!((&stopped["complete"], names(&stopped["failed"])), (&json!(false), vec!["b".to_owned()]));
    desk.write("a", "new", THEN);
    let plan = sync(&mut desk, &folder, json!({"dry_run": true})).ok();
    assert_eq!(names(&plan["plan"]), ["a", "b", "c"]);
    let report = sync(&mut desk, &folder, json!({})).ok();
    let order: Vec<_> = report["uploaded"].as_array().unwrap().iter().map(|row| &row["name"]).collect();
    assert_eq!(order, ["b", "c", "a"]);
    assert_eq!(desk.remote_tree(&folder), ["a=new", "b=old", "c=old"]);
}
