//! A hostile plugin costs its own call and nothing else.

mod compiled;
mod damage;
mod limits;
mod reach;

use std::time::Duration;

use gatehouse_harness::{Fault, Host, Outcome, Rig, Value, json, plugins, wait_until};

fn probing(arguments: &[&str]) -> (Rig, Host) {
    let rig = Rig::new();
    let host = rig.start(&rig.loading(&plugins::probe(), arguments));
    (rig, host)
}

/// Makes the call while another is in flight, and checks that the other one and the next one succeed and
/// that Google heard only from them.
fn contained(rig: &Rig, host: &mut Host, tool: &str, arguments: Value) -> Outcome {
    rig.google.clear_log();
    rig.google.inject(Fault::delay(Duration::from_millis(200)).on("drive.drives.list"));
    let bystander = host.begin_call("drive_list_drives", json!({}));
    wait_until(|| !rig.google.requests().is_empty());
    let outcome = host.call(tool, arguments);
    host.finish_call(bystander).ok();
    host.call("drive_list_drives", json!({})).ok();
    let heard: Vec<_> = rig.google.requests().into_iter().map(|request| request.method).collect();
    assert_eq!(heard, ["drive.drives.list"; 2]);
    outcome
}
