//! Injected faults and the counts that tests rely on.

use std::time::Duration;

use gatehouse_emulator::{Emulator, Fault};
use serde_json::{Value, json};

use crate::wire::{TASKS, get, post, try_send};

fn task_count(google: &Emulator) -> usize {
    let list = google.call("tasks.tasks.list", json!({"tasklist": "@default"}), Value::Null).unwrap();
    list["items"].as_array().unwrap().len()
}

#[test]
fn faults_take_turns_after_their_skips() {
    let google = Emulator::start();
    google.inject(Fault::html(500).on("tasks.tasks.get"));
    google.inject(
        Fault::status(429, "rateLimitExceeded", "Slow down").header("Retry-After", "2").skip(1).times(2),
    );
    let answers: Vec<_> = (0..4).map(|_| get(&google, TASKS)).collect();
    assert_eq!(answers.iter().map(|answer| answer.status).collect::<Vec<_>>(), [200, 429, 429, 200]);
    assert_eq!(answers[1].headers["retry-after"], "2");
    assert_eq!(answers[1].json()["error"]["errors"][0]["reason"], "rateLimitExceeded");
    google.inject(Fault::html(502));
    google.inject(Fault::json(json!({"canned": true})));
    assert_eq!(get(&google, TASKS).status, 502);
    assert_eq!(get(&google, TASKS).json(), json!({"canned": true}));
}

#[test]
fn a_dropped_write_is_applied_only_if_the_fault_says_so() {
    let google = Emulator::start();
    for (fault, count) in [(Fault::drop_before(), 0), (Fault::drop_after(), 1)] {
        google.inject(fault);
        assert!(try_send(&google, &format!("POST {TASKS}"), &[], b"").is_none());
        assert_eq!(task_count(&google), count);
    }
    google.inject(Fault::status(503, "backendError", "Unavailable").after_applying());
    assert_eq!(post(&google, TASKS, json!({})).status, 503);
    assert_eq!(task_count(&google), 2);
    assert_eq!(google.writes().iter().map(|write| write.status).collect::<Vec<_>>(), [0, 0, 503]);
}

#[test]
fn a_cut_answer_is_shorter_than_it_claims() {
    let google = Emulator::start();
    let whole = get(&google, TASKS).text();
    google.inject(Fault::drop_download(5));
    let answer = get(&google, TASKS);
    assert_eq!((&*answer.text(), &answer.headers["content-length"]), (&whole[..5], &whole.len().to_string()));
}

#[test]
fn a_hook_runs_before_the_request() {
    let google = Emulator::start();
    google.inject(Fault::hook(|account| {
        account
            .call("tasks.tasks.insert", json!({"tasklist": "@default"}), json!({"title": "Late"}))
            .unwrap();
    }));
    assert_eq!(get(&google, TASKS).json()["items"][0]["title"], "Late");
}

#[test]
fn a_hanging_request_overlaps_the_next() {
    let google = Emulator::start();
    google.inject(Fault::hang());
    let mut held = std::net::TcpStream::connect(google.url().strip_prefix("http://").unwrap()).unwrap();
    let request =
        format!("GET {TASKS} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\n\r\n", google.token());
    std::io::Write::write_all(&mut held, request.as_bytes()).unwrap();
    while google.requests().is_empty() {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(get(&google, TASKS).status, 200);
    assert_eq!((google.round_trips(), google.peak_in_flight()), (2, 2));
    google.clear_log();
    assert_eq!((google.round_trips(), google.requests().len()), (0, 0));
}
