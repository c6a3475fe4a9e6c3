use std::time::Duration;

use gatehouse_harness::{Fault, Host, Value, json, wait_until};

use crate::{Desk, names};

const CREATE: &str = "drive.permissions.create";
const DELETE: &str = "drive.permissions.delete";

struct Shared {
    desk: Desk,
    id: String,
}

impl Shared {
    fn new() -> Self {
        let desk = Desk::new();
        Self { id: desk.in_drive(b"image"), desk }
    }

    fn start(&self, arguments: &[&str]) -> Host {
        self.desk.start(&[&["--allow-share"], arguments].concat())
    }

    /// Arguments for `probe_send` that open the file for the call.
    fn opening(&self, then: &str) -> Value {
        let body = json!({"type": "anyone", "role": "reader"});
        let request =
            json!({"method": CREATE, "params": {"fileId": self.id}, "body": body, "temporary": true});
        json!({"requests": [request], "then": then})
    }

    fn is_public(&self) -> bool {
        self.desk.rig.google.with_account(|me| !me.drive.file(&self.id).unwrap().grants.is_empty())
    }

    fn records(&self) -> usize {
        names(&self.desk.rig.home().join("state/temporary-links")).len()
    }

    #[track_caller]
    fn assert_withdrawn(&self) {
        assert_eq!(self.desk.rig.google.requests_to(DELETE).last().unwrap().status, 204);
        assert!(!self.is_public() && self.records() == 0);
    }
}

#[test]
fn a_link_is_withdrawn_whether_the_call_returns_traps_or_times_out() {
    for (then, exit_code) in [("", 0), ("panic", 1), ("spin", 124)] {
        let shared = Shared::new();
        let outcome = shared.start(&["--timeout-seconds", "3"]).call("probe_send", shared.opening(then));
        assert_eq!(outcome.envelope()["exit_code"], exit_code, "{outcome:?}");
        shared.assert_withdrawn();
    }
}

#[test]
fn a_link_is_withdrawn_when_the_call_is_cancelled_while_google_is_making_it() {
    let shared = Shared::new();
    let google = &shared.desk.rig.google;
    google.inject(Fault::delay(Duration::from_millis(500)).on(CREATE));
    let mut host = shared.start(&[]);
    let id = host.begin_call("probe_send", shared.opening("spin"));
    wait_until(|| !google.requests_to(CREATE).is_empty());
    host.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until(|| shared.records() == 0);
    shared.assert_withdrawn();
}

#[test]
fn a_link_is_withdrawn_although_the_answer_to_making_it_was_lost() {
    let shared = Shared::new();
    shared.desk.rig.google.inject(Fault::drop_after().on(CREATE));
    shared.desk.rig.google.inject(Fault::html(503).on(DELETE));
    shared.start(&[]).call("probe_send", shared.opening("")).fails(8, "outcome unknown");
    shared.assert_withdrawn();
}

#[test]
fn the_next_start_withdraws_a_killed_servers_link_through_closed_gates_and_spares_a_live_ones() {
    let shared = Shared::new();
    let mut host = shared.start(&[]);
    host.begin_call("probe_send", shared.opening("spin"));
    wait_until(|| shared.is_public());
    shared.desk.rig.run(&["call", "drive_list_drives"]).ok();
    drop(host);
    assert!(shared.is_public());
    let _next = shared.desk.rig.start(&["--readonly", "--services", "gmail"]);
    wait_until(|| shared.records() == 0);
    shared.assert_withdrawn();
}

#[test]
fn a_link_that_cannot_be_withdrawn_is_named_and_tried_again_later() {
    let shared = Shared::new();
    shared.desk.rig.google.inject(Fault::status(403, "forbidden", "No.").on(DELETE));
    let outcome = shared.start(&[]).call("probe_send", shared.opening(""));
    assert!(outcome.stderr().contains(&format!("{} may still be open", shared.id)), "{outcome:?}");
    assert!(shared.is_public());
    shared.desk.rig.run(&["call", "drive_list_drives"]).ok();
    shared.assert_withdrawn();
}

#[test]
fn an_existing_link_is_neither_changed_nor_withdrawn() {
    let shared = Shared::new();
    let google = &shared.desk.rig.google;
    google.call(CREATE, json!({"fileId": shared.id}), json!({"type": "anyone", "role": "writer"})).unwrap();
    let result = shared.start(&[]).call("probe_send", shared.opening("")).ok();
    assert_eq!(result["answers"][0]["role"], "writer");
    assert!(shared.is_public() && google.writes().is_empty());
}

#[test]
fn a_link_is_not_made_without_its_gate_its_record_or_a_way_to_withdraw_it() {
    let shared = Shared::new();
    shared.desk.start(&[]).call("probe_send", shared.opening("")).fails(2, "--allow-share");
    let mut to_a_person = shared.opening("");
    to_a_person["requests"][0]["body"] =
        json!({"type": "user", "role": "reader", "emailAddress": "a@example.com"});
    let mut host = shared.start(&[]);
    host.call("probe_send", to_a_person).fails(2, "type anyone can be temporary");
    shared.desk.rig.write("gatehouse/state/temporary-links", "not a directory");
    host.call("probe_send", shared.opening("")).fails(1, "cannot be recorded");
    assert!(shared.desk.rig.google.writes().is_empty());
}

#[test]
fn a_withdrawal_that_failed_is_tried_again_while_the_server_runs_and_at_its_exit() {
    for exits in [false, true] {
        let shared = Shared::new();
        shared.desk.rig.google.inject(Fault::status(403, "forbidden", "No.").on(DELETE));
        let mut host = shared.start(&[]);
        assert!(host.call("probe_send", shared.opening("")).stderr().contains("may still be open"));
        if exits {
            host.close();
        } else {
            wait_until(|| shared.records() == 0);
        }
        shared.assert_withdrawn();
    }
}
