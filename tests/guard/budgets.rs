//! Caps that hold across restarts and processes.

use gatehouse_harness::{Rig, json};

use crate::{CONFIG, entries, mail, new_folder, start};

#[test]
fn a_budget_survives_a_restart_and_caps_only_its_class_and_account() {
    let rig = Rig::new();
    let (budget, message) = ("--budget gmail_send=2/hour", mail("To: a@x.test"));
    start(&rig, "--budget gmail_send=2/hour --dry-run").probe(&message).ok();
    start(&rig, budget).probe(&message).ok();
    let mut host = start(&rig, budget);
    host.probe(&message).ok();
    let error = host.probe(&message).fails(7, "the budget gmail_send=2/hour is used up");
    assert!(error["hint"].as_str().unwrap().contains("room again in 3"), "{error}");
    assert_eq!((rig.google.sent_mail().len(), entries(&rig, "--decision refused").len()), (2, 1));
    host.probe(&new_folder()).ok();
    start(&rig, "--budget gmail_send=2/hour --account other@example.com").probe(&message).ok();
}

#[test]
fn processes_that_race_share_one_budget() {
    let rig = Rig::new();
    let mut hosts: Vec<_> = (0..4).map(|_| start(&rig, "--budget write=10/day")).collect();
    let arguments = json!({"requests": vec![new_folder(); 8], "singly": true});
    let calls: Vec<_> =
        hosts.iter_mut().map(|host| host.begin_call("probe_send", arguments.clone())).collect();
    hosts.iter_mut().zip(calls).for_each(|(host, call)| _ = host.finish_call(call).ok());
    assert_eq!(rig.google.writes().len(), 10);
}

#[test]
fn a_flag_cannot_raise_a_configured_budget() {
    let rig = Rig::new();
    rig.write(CONFIG, "{mcp: {allow_tools: ['drive'], allow_write: true, budgets: ['write=1/day']}}");
    let mut host = rig.start(&["--budget", "write=100/day"]);
    host.call("drive_create_folder", json!({"name": "One"})).ok();
    host.call("drive_create_folder", json!({"name": "Two"})).fails(7, "write=1/day");
    rig.run(&["--budget", "write=1/week"]).fails(2, "is not a budget");
    rig.run(&["--budget", "read=1/day"]).fails(2, "is not a class of write");
}
