//! Answers that are not Google's, calls that stop halfway, and errors that need a hint of their own.

use gatehouse_harness::plugins::request;
use gatehouse_harness::{Fault, Value, json};

use crate::Probe;

fn create() -> Value {
    request("drive.files.create", json!({}), json!({"name": "Once"}))
}

fn upload(size: usize) -> Value {
    json!({"method": "drive.files.create", "media": "x".repeat(size), "media_type": "text/plain"})
}

fn failed_precondition(message: &str) -> Fault {
    Fault::status(400, "failedPrecondition", message)
}

#[test]
fn a_write_with_an_unreadable_answer_has_an_unknown_outcome_and_is_sent_once() {
    let mut probe = Probe::start();
    let delete = request("drive.files.delete", json!({"fileId": "a"}), Value::Null);
    for write in [create(), upload(1), delete] {
        // The journal reads the name of a file before it is deleted.
        let method = write["method"].as_str().unwrap();
        let not_googles = [200, 302, 403, 404].map(Fault::html).into_iter();
        for fault in not_googles.chain([json!("OK"), json!({"error": "blocked"})].map(Fault::json)) {
            probe.rig.google.inject(fault.on(method));
            let error = probe.send(json!([write])).fails(8, "outcome unknown");
            assert_eq!((&error["retryable"], probe.rig.google.writes().len()), (&json!(false), 1));
        }
    }
}

#[test]
fn an_answer_that_names_no_new_item_is_an_unknown_outcome() {
    let mut probe = Probe::start();
    probe.rig.google.inject(Fault::json(json!({})).on("drive.files.create"));
    probe.send(json!([create()])).fails(8, "outcome unknown");
}

#[test]
fn a_resumable_upload_asks_its_session_for_the_answer_that_it_could_not_read() {
    let mut probe = Probe::start();
    probe.rig.google.inject(Fault::html(200).after_applying().on_chunks());
    let made = probe.send(json!([upload(5_000_001)])).ok();
    let listed = probe.rig.google.call("drive.files.list", json!({}), Value::Null).unwrap();
    assert_eq!(listed["files"].as_array().unwrap().len(), 1);
    assert_eq!(listed["files"][0]["id"], made["answers"][0]["id"]);
}

#[test]
fn a_read_with_an_unreadable_answer_points_to_a_proxy() {
    let mut probe = Probe::start();
    for status in [200, 302, 403, 407] {
        assert_eq!(probe.list_despite(Fault::html(status)).fails(1, "proxy")["category"], "upstream");
    }
    let export = request("drive.files.export", json!({"fileId": "a", "mimeType": "text/csv"}), Value::Null);
    let blocked = || Fault::json(json!({"blocked": true}));
    probe.list_despite(blocked()).fails(1, "proxy");
    for fault in [Fault::html(200), blocked()] {
        probe.rig.google.inject(fault);
        probe.send(json!([export])).fails(1, "proxy");
    }

    let get = |id| request("gmail.users.messages.get", json!({"id": id}), Value::Null);
    let reads: Value = probe.mail(8).into_iter().map(get).collect();
    for method in ["batch", "gmail.users.messages.get"] {
        probe.rig.google.inject(Fault::html(200).on(method));
        probe.send(reads.clone()).fails(1, "proxy");
    }
}

#[test]
fn a_failure_after_a_change_is_not_retryable_and_names_the_change() {
    let mut probe = Probe::start();
    let limited = || Fault::status(429, "rateLimitExceeded", "Wait").header("Retry-After", "3600");
    probe.rig.google.inject(limited());
    assert_eq!(probe.send(json!([create()])).fails(7, "Wait")["retryable"], true);

    probe.rig.google.inject(limited().skip(1));
    let outcome = probe.send(json!([create(), create()]));
    let listed = probe.rig.google.call("drive.files.list", json!({}), Value::Null).unwrap();
    let change =
        format!("already made changes (drive.files.create {})", listed["files"][0]["id"].as_str().unwrap());
    assert_eq!(outcome.fails(7, &change)["retryable"], false);
}

#[test]
fn gmails_passing_failed_precondition_is_retried_for_reads_alone() {
    let mut probe = Probe::start();
    for count in [1, 8] {
        let ids = probe.mail(count);
        probe.rig.google.inject(failed_precondition("Precondition check failed."));
        probe.read_all(&ids);
        assert_eq!(probe.tries(), count + 1);
    }
    probe.rig.google.inject(failed_precondition("Precondition check failed."));
    probe
        .send(json!([request("gmail.users.labels.create", json!({}), json!({"name": "A"}))]))
        .fails(1, "Gmail");
    assert_eq!(probe.tries(), 1);
    probe.list_despite(failed_precondition("Not for this file")).fails(1, "Not for this file");
    assert_eq!(probe.tries(), 1);
}

#[test]
fn a_lasting_failed_precondition_is_explained() {
    let mut probe = Probe::start();
    for (message, code, tries) in [("Precondition check failed.", 1, 3), ("Mail service not enabled", 6, 1)] {
        probe.rig.google.clear_faults();
        probe.rig.google.inject(failed_precondition(message).always());
        let outcome = probe.send(json!([{"method": "gmail.users.getProfile"}]));
        let error = outcome.fails(code, "service account must act as a user");
        assert_eq!((&error["retryable"], probe.tries()), (&json!(false), tries));
    }
}

#[test]
fn a_limit_that_no_argument_or_console_lifts_has_its_own_hint() {
    let mut probe = Probe::start();
    let (calendar, drive) = ("calendar.calendarList.list", "drive.files.list");
    for (method, status, reason, message, code, phrase) in [
        (
            calendar,
            403,
            "quotaExceeded",
            "Calendar usage limits exceeded.",
            7,
            "No setting raises that limit",
        ),
        (calendar, 400, "timeRangeTooLong", "Too long", 1, "two months at most"),
        (drive, 400, "publishOutNotPermitted", "Bad Request", 6, "does not allow public links"),
    ] {
        probe.rig.google.inject(Fault::status(status, reason, message));
        probe.send(json!([{"method": method}])).fails(code, phrase);
        assert_eq!(probe.tries(), 1);
    }
}
