//! Google Tasks.

use gatehouse_harness::plugins::request;
use gatehouse_harness::{ALLOW_ALL, Fault, Host, Rig, Value, is_marked, json};

use crate::desk::{WITH, column, probe, restore, start, undo};

/// Sends `tasks.tasks.VERB` as the user would, on the default list unless `params` names another.
fn by_hand(rig: &Rig, verb: &str, mut params: Value, body: Value) -> Value {
    if params["tasklist"].is_null() {
        params["tasklist"] = "@default".into();
    }
    rig.google.call(&format!("tasks.tasks.{verb}"), params, body).unwrap()
}

fn add(rig: &Rig, title: &str) -> Value {
    by_hand(rig, "insert", json!({}), json!({"title": title}))["id"].take()
}

fn list(host: &mut Host, arguments: Value) -> Value {
    host.call("tasks_list", arguments).ok()["tasks"].take()
}

/// Every list with its tasks in order.
fn everything(host: &mut Host) -> Vec<(Value, Value)> {
    let lists = host.call("tasks_lists", json!({})).ok()["tasklists"].take();
    let with_tasks =
        |it: &Value| (it.clone(), list(host, json!({"tasklist": it["id"], "include_completed": true})));
    lists.as_array().unwrap().iter().map(with_tasks).collect()
}

#[test]
fn the_action_items_of_a_thread_become_tasks_and_are_undone() {
    let rig = Rig::demo();
    let mut host = rig.start(&[WITH, "--assistant"]);
    let before = everything(&mut host);
    let found = host.call("gmail_search", json!({"query": "subject:feedback"})).ok();
    let thread = host.call("gmail_get_thread", json!({"thread_id": found["messages"][0]["threadId"]}));
    assert!(thread.text().contains("send the revised budget"));
    let budget =
        json!({"title": "Revise the budget", "due": "2027-03-08", "subtasks": ["Price pavers", "Mail Dana"]});
    host.call("tasks_add", json!({"tasks": [budget, "Plan the planting"]})).ok();
    let listed = host.call("tasks_list", json!({"max": 4}));
    assert!(is_marked(&listed.marked()["tasks"][0]["title"]));
    let tasks = listed.ok()["tasks"].take();
    assert_eq!(
        column(&tasks, "title"),
        ["Revise the budget", "Price pavers", "Mail Dana", "Plan the planting"]
    );
    assert!(
        tasks[0]["due"] == "2027-03-08"
            && tasks[2]["parent"] == tasks[0]["id"]
            && tasks[3]["parent"].is_null()
    );
    let after = everything(&mut host);
    let undone = restore(&rig, &[]);
    assert_eq!(everything(&mut host), before);
    restore(&rig, &[&undone]);
    assert_eq!(everything(&mut host), after);
}

#[test]
fn a_due_date_is_the_same_day_in_every_zone_and_a_time_is_refused() {
    for zone in ["Pacific/Pago_Pago", "Pacific/Kiritimati"] {
        let rig = Rig::new();
        let mut host = Host::start(rig.command(&[WITH, "--allow-write"]).env("TZ", zone));
        let today = || jiff::Timestamp::now().in_tz(zone).unwrap().date().to_string();
        let (earlier, made) = (today(), host.call("tasks_add", json!({"title": "Now", "due": "today"})).ok());
        assert!(made["task"]["due"] == earlier || made["task"]["due"] == today(), "{made}");
        let days = ["2001-03-07", "2001-03-08", "2001-03-09"].map(|day| json!({"title": day, "due": day}));
        host.call("tasks_add", json!({"tasks": days})).ok();
        let due = list(&mut host, json!({"due_min": "2001-03-08", "due_max": "2001-03-08"}));
        assert_eq!([column(&due, "title"), column(&due, "due")], [["2001-03-08"]; 2]);
        let timed = json!({"tasks": ["Fine", {"title": "Late", "due": "2001-03-08T17:00:00-08:00"}]});
        host.call("tasks_add", timed).fails(2, "no time of day");
        assert_eq!(rig.google.writes().len(), 4);
    }
}

#[test]
fn a_list_is_whole_across_pages_and_shows_cleared_and_assigned_tasks() {
    let rig = Rig::new();
    let titles: Vec<_> = (0..25).map(|number| number.to_string()).collect();
    let ids: Vec<_> = titles.iter().rev().map(|title| add(&rig, title)).collect();
    by_hand(&rig, "patch", json!({"task": ids[0]}), json!({"status": "completed"}));
    by_hand(&rig, "clear", json!({}), Value::Null);
    rig.google.with_account(|account| account.page_limit = Some(2));
    let mut host = rig.start(&[WITH]);
    for (include_completed, count) in [(false, 24), (true, 25)] {
        let (mut seen, mut token) = (Vec::new(), json!(""));
        while seen.is_empty() || token != "" {
            let page = host
                .call(
                    "tasks_list",
                    json!({"include_completed": include_completed, "max": 7, "page_token": token}),
                )
                .ok();
            seen.extend(column(&page["tasks"], "title"));
            token = page["nextPageToken"].clone();
        }
        assert_eq!(seen, titles[..count]);
    }
    assert!(rig.google.requests().iter().all(|request| request.param("showAssigned") == Some("true")));
}

#[test]
fn each_edit_changes_only_what_it_names_and_all_are_undone() {
    let rig = Rig::demo();
    let mut host = start(&rig, &[]);
    let before = everything(&mut host);
    let (home, (project, tasks)) = (&before[0].1, &before[1]);
    let mut call = |tool, task: &Value, mut arguments: Value| {
        (arguments["tasklist"], arguments["task_id"]) = (project["id"].clone(), task["id"].clone());
        host.call(tool, arguments).ok()["task"].take()
    };
    let (order, checked, confirm, drawings) = (&tasks[0], &tasks[1], &tasks[2], &tasks[3]);
    let renamed = call("tasks_update", order, json!({"title": "Order ferns"}));
    assert!(
        renamed["notes"] == order["notes"] && renamed["due"] == order["due"] && renamed["due"].is_string()
    );
    let blank = json!({"title": "", "notes": "", "due": " ", "completed": false});
    assert_eq!(call("tasks_update", order, blank), renamed);
    let cleared = call("tasks_update", order, json!({"clear": ["notes", "due"]}));
    assert!(cleared["notes"].is_null() && cleared["due"].is_null() && cleared["title"] == "Order ferns");
    assert!(call("tasks_update", checked, json!({"completed": false}))["completed"].is_null());
    assert_eq!(call("tasks_complete", confirm, json!({}))["status"], "completed");
    assert_eq!(call("tasks_move", checked, json!({"previous": confirm["id"]}))["parent"], order["id"]);
    assert_eq!(call("tasks_move", drawings, json!({"parent": order["id"]}))["parent"], order["id"]);
    call("tasks_move", order, json!({"destination_tasklist": "@default", "previous": home[0]["id"]}));
    assert_eq!(everything(&mut host)[0].1[2]["id"], drawings["id"]);
    host.call("tasks_delete", json!({"task_id": order["id"]})).ok();
    let after = everything(&mut host);
    assert_eq!((&after[0].1, &after[1].1), (home, &json!([])));
    assert!(rig.run(&["changes"]).ok().contains("deleted the task 'Order ferns' and 3 subtasks"));
    let undone = restore(&rig, &[]);
    assert_eq!(everything(&mut host), before);
    restore(&rig, &[&undone]);
    assert_eq!(everything(&mut host), after);
}

#[test]
fn undo_leaves_a_task_that_a_person_has_changed_moved_or_built_on() {
    let rig = Rig::new();
    let (old, last, mut host) = (add(&rig, "Old"), add(&rig, "Last"), start(&rig, &[]));
    let made = ["Renamed", "Parent"]
        .map(|title| host.call("tasks_add", json!({"title": title})).ok()["task"]["id"].take());
    host.call("tasks_update", json!({"task_id": old, "notes": "Agent"})).ok();
    host.call("tasks_move", json!({"task_id": last})).ok();
    by_hand(&rig, "patch", json!({"task": made[0]}), json!({"title": "Mine"}));
    by_hand(&rig, "insert", json!({"parent": made[1]}), json!({"title": "Child"}));
    by_hand(&rig, "patch", json!({"task": old}), json!({"notes": "Mine"}));
    by_hand(&rig, "move", json!({"task": last, "previous": old}), Value::Null);
    let before = everything(&mut host);
    assert_eq!(column(&undo(&rig, &[])["changes"], "result"), ["left"; 4]);
    assert_eq!(everything(&mut host), before);
}

#[test]
fn a_deleted_task_comes_back_to_its_place_after_its_siblings_were_moved() {
    let rig = Rig::new();
    let [last, middle, _] = ["C", "B", "A"].map(|title| add(&rig, title));
    let mut host = start(&rig, &[]);
    host.call("tasks_delete", json!({"task_id": middle})).ok();
    host.call("tasks_move", json!({"task_id": last})).ok();
    let undone = restore(&rig, &[]);
    assert_eq!(column(&list(&mut host, json!({})), "title"), ["A", "B", "C"]);
    restore(&rig, &[&undone]);
    assert_eq!(column(&list(&mut host, json!({})), "title"), ["C", "A"]);
}

#[test]
fn a_plugins_writes_to_lists_are_undone_and_a_clear_is_not() {
    let rig = Rig::demo();
    let (mut host, mut plugin) = (start(&rig, &[]), probe(&rig, ALLOW_ALL));
    let before = everything(&mut host);
    plugin.probe(&request("tasks.tasklists.insert", json!({"fields": "etag"}), json!({"title": "New"}))).ok();
    plugin
        .probe(&request("tasks.tasklists.patch", json!({"tasklist": "@default"}), json!({"title": "Mine"})))
        .ok();
    let first = json!({"tasklist": "@default", "task": before[0].1[0]["id"], "fields": "etag"});
    plugin.probe(&request("tasks.tasks.update", first, json!({"title": "Bare"}))).ok();
    let made = everything(&mut host)[2].0["id"].take();
    host.call("tasks_add", json!({"tasklist": made, "title": "Inside"})).ok();
    restore(&rig, &[]);
    assert_eq!(everything(&mut host), before);
    plugin.probe(&request("tasks.tasks.clear", json!({"tasklist": "@default"}), Value::Null)).ok();
    assert!(column(&undo(&rig, &[])["changes"], "result").contains(&"not_undoable".into()));
}

#[test]
fn deleting_needs_its_gate_however_it_is_spelt() {
    let rig = Rig::new();
    let task = json!({"tasklist": "@default", "task": add(&rig, "Keep")});
    rig.start(&[WITH, "--allow-write"]).call("tasks_delete", json!({"task_id": task["task"]})).not_offered();
    let edit = |verb: &str, deleted| {
        request(&format!("tasks.tasks.{verb}"), task.clone(), json!({"deleted": deleted}))
    };
    let mut plugin = probe(&rig, &["--allow-write"]);
    for verb in ["patch", "update"] {
        plugin.probe(&edit(verb, true)).fails(2, "--allow-delete");
    }
    let mut blocked = probe(&rig, &[ALLOW_ALL, &[WITH, "--disable-commands", "tasks.delete"]].concat());
    blocked.probe(&edit("patch", true)).fails(2, "tasks");
    assert!(rig.google.writes().is_empty());
    plugin.probe(&edit("patch", false)).ok();
    probe(&rig, ALLOW_ALL).probe(&edit("patch", true)).ok();
}

#[test]
fn a_task_that_was_assigned_in_a_document_is_not_deleted() {
    let rig = Rig::new();
    let assigned = json!({"id": "t", "title": "Review", "assignmentInfo": {"surfaceType": "DOCUMENT"}});
    rig.google.inject(Fault::json(assigned).on("tasks.tasks.get"));
    start(&rig, &[]).call("tasks_delete", json!({"task_id": "t"})).fails(1, "delete it there too");
    assert!(rig.google.writes().is_empty());
}

#[test]
fn an_add_that_fails_half_way_says_what_it_added() {
    let rig = Rig::new();
    rig.google.inject(Fault::status(403, "forbidden", "No").on("tasks.tasks.insert").skip(1));
    let error =
        start(&rig, &[]).call("tasks_add", json!({"tasks": ["A", "B", "C"]})).fails(6, "first 1 of 3");
    assert_eq!(column(&error["details"]["added"], "title"), ["A"]);
}

#[test]
fn subtasks_count_against_the_item_budget_and_a_held_delete_names_its_task() {
    let rig = Rig::new();
    let made = start(&rig, &[]).call("tasks_add", json!({"title": "Trip", "subtasks": ["Pack", "Go"]})).ok();
    let trip = json!({"task_id": made["task"]["id"]});
    rig.google.clear_log();
    start(&rig, &["--confirm", "delete"]).call("tasks_delete", trip.clone());
    assert!(rig.run(&["pending"]).ok().contains("Delete the task 'Trip' and its subtasks from 'My Tasks'"));
    let mut host = start(&rig, &["--item-budget", "write=2/hour"]);
    let refused = host.call("tasks_delete", trip);
    assert!(refused.stderr().contains("budget") && rig.google.writes().is_empty(), "{refused:?}");
    host.call("tasks_delete", json!({"task_id": made["subtasks"][0]["id"]})).ok();
}

#[test]
fn a_fence_opens_tasks_whole_or_not_at_all() {
    let rig = Rig::demo();
    for (fence, reads, writes) in [
        ("--within=gmail", false, false),
        ("--never=tasks", false, false),
        ("--write-within=created", true, false),
        ("--within=gmail,tasks", true, true),
    ] {
        let mut host = start(&rig, &[fence]);
        let calls = [("tasks_list", json!({})), ("tasks_add", json!({"title": "Call"}))];
        let worked = calls.map(|(tool, arguments)| host.call(tool, arguments).envelope()["exit_code"] == 0);
        assert_eq!(worked, [reads, writes], "{fence}");
    }
}

#[test]
fn under_lean_the_tools_are_found_and_a_list_is_rows() {
    let rig = Rig::demo();
    let mut host = rig.start(&[WITH, "--lean", "--allow-write"]);
    assert!(host.call("tools_search", json!({"query": "add a todo"})).text().contains("tasks_add"));
    let listed = host.call("tools_read", json!({"tool": "tasks_list", "arguments": {}}));
    assert!(listed.text().contains("|Send Dana the revised budget|"), "{}", listed.text());
}

#[test]
fn a_deleted_task_is_not_reported_as_deleted_moved_or_done() {
    let rig = Rig::new();
    let (task, mut host) = (json!({"task_id": add(&rig, "Gone")}), start(&rig, &[]));
    host.call("tasks_delete", task.clone()).ok();
    for tool in ["tasks_delete", "tasks_move", "tasks_complete"] {
        host.call(tool, task.clone()).fails(5, "has been deleted");
    }
}

#[test]
fn a_day_that_is_given_back_unchanged_is_not_written() {
    let rig = Rig::new();
    let mut host = start(&rig, &[]);
    let id = host.call("tasks_add", json!({"title": "Call", "due": "2031-03-08"})).ok()["task"]["id"].take();
    host.call("tasks_update", json!({"task_id": id, "title": "Ring", "due": "2031-03-08"})).ok();
    assert_eq!(rig.google.requests_to("tasks.tasks.patch")[0].body, json!({"title": "Ring"}));
}
