//! Mixed calls, many at a time, against a Google that keeps failing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use gatehouse_harness::{Fault, Host, Outcome, Rig, Value, json};

const AT_ONCE: usize = 64;
const CANCELLED: f64 = 0.02;

struct Soak {
    rig: Rig,
    host: Host,
    random: fastrand::Rng,
    message: Value,
    calls: u64,
    outcomes: BTreeMap<String, usize>,
    /// What each write that Google did not turn away held. No two calls write the same.
    written: HashSet<String>,
}

impl Soak {
    fn start() -> Self {
        let rig = Rig::demo();
        let mut host = rig.start(&["--allow-write"]);
        let message =
            host.call("gmail_search", json!({"query": "in:inbox"})).ok()["messages"][0]["id"].take();
        let down = || Fault::status(503, "backendError", "Down");
        let faults = [
            (down(), 0.015),
            (down().after_applying(), 0.01),
            (Fault::drop_before(), 0.008),
            (Fault::drop_after(), 0.008),
            (Fault::html(502), 0.008),
            (Fault::status(429, "rateLimitExceeded", "Slow"), 0.001),
        ];
        for (seed, (fault, share)) in (0..).zip(faults) {
            let random = std::cell::RefCell::new(fastrand::Rng::with_seed(seed));
            rig.google.inject(fault.when(move |_| random.borrow_mut().f64() < share).always());
        }
        let (outcomes, written) = Default::default();
        Self { rig, host, random: fastrand::Rng::with_seed(99), message, calls: 0, outcomes, written }
    }

    /// A call, and what it writes if it does.
    fn next_call(&mut self) -> (&'static str, Value, Option<String>) {
        self.calls += 1;
        let mark = format!("call {}", self.calls);
        let cell = json!({"spreadsheet_id": "demo-budget", "range": "A1", "values_json": json!([[mark]]).to_string()});
        let (tool, arguments) = match self.random.u8(0..20) {
            0 => return ("sheets_update_range", cell, Some(mark)),
            1 => {
                return (
                    "drive_update_metadata",
                    json!({"file_id": "demo-rates", "description": mark}),
                    Some(mark),
                );
            }
            2 => ("gmail_search", json!({"query": "in:inbox", "max": 8})),
            3 => ("gmail_list_labels", json!({})),
            4..=6 => ("gmail_get_message", json!({"message_id": self.message})),
            7..=8 => ("docs_get", json!({"document_id": "demo-meeting-notes", "markdown": true})),
            9..=10 => ("calendar_events", json!({"days": 7})),
            11..=14 => ("drive_get", json!({"file_id": "demo-budget"})),
            _ => ("sheets_read_range", json!({"spreadsheet_id": "demo-budget", "range": "A1:F20"})),
        };
        (tool, arguments, None)
    }

    /// Every call that is not cancelled must be answered, or the harness gives up waiting.
    fn round(&mut self, mut left: usize) {
        let (mut open, mut confirmed) = (HashMap::new(), Vec::new());
        while left > 0 || !open.is_empty() {
            if left > 0 && open.len() < AT_ONCE {
                left -= 1;
                let (tool, arguments, mark) = self.next_call();
                let id = self.host.begin_call(tool, arguments);
                open.insert(id, mark);
                // An earlier call, so that cancellations meet every stage.
                let victim = id - self.random.u64(0..8).min(id);
                if self.random.f64() < CANCELLED && open.remove(&victim).is_some() {
                    self.host.notify("notifications/cancelled", json!({"requestId": victim}));
                    *self.outcomes.entry("cancelled".into()).or_default() += 1;
                }
                continue;
            }
            let answer = Outcome(self.host.wait_for(|_| true));
            let Some(mark) = open.remove(&answer.0["id"].as_u64().unwrap()) else { continue };
            let outcome = match answer.envelope()["exit_code"].as_u64() {
                Some(0) => "ok",
                Some(8) if answer.stderr().contains("outcome unknown") => "outcome unknown",
                Some(8) => "retries used up",
                _ => panic!("{:#}", answer.0),
            };
            confirmed.extend(mark.filter(|_| outcome == "ok"));
            *self.outcomes.entry(outcome.into()).or_default() += 1;
        }
        for write in self.rig.google.writes().iter().filter(|write| write.status != 429) {
            let mark = write.body["description"].as_str().or(write.body["values"][0][0].as_str()).unwrap();
            assert!(self.written.insert(mark.to_owned()), "{mark} was written twice");
        }
        assert!(confirmed.iter().all(|mark| self.written.contains(mark)));
        self.rig.google.clear_log();
    }
}

#[test]
fn a_short_soak_answers_every_call_and_repeats_no_write() {
    let mut soak = Soak::start();
    soak.round(1000);
    assert!(soak.outcomes["ok"] > 900, "{:?}", soak.outcomes);
    assert_eq!(soak.host.close().code, 0);
}

#[test]
#[ignore = "a benchmark"]
#[cfg(target_os = "linux")]
fn bench_soak() {
    let (mut soak, began) = (Soak::start(), Instant::now());
    let round = |_| {
        soak.round(5000);
        (soak.host.memory_mb("VmRSS").unwrap(), soak.host.descriptors())
    };
    let (memory, descriptors): (Vec<_>, Vec<_>) = (0..20).map(round).unzip();
    println!("{} calls in {:.0?}: {:?}", soak.calls, began.elapsed(), soak.outcomes);
    println!("{} writes arrived, none twice", soak.written.len());
    println!("after each 5,000 calls, MB: {memory:?}\nand descriptors: {descriptors:?}");
    // The first rounds fill the connection pool and the allocator.
    assert!(memory[19] <= memory[..5].iter().max().unwrap() + 5);
    assert!(descriptors[19] <= descriptors[..5].iter().max().unwrap() + 16);
    assert_eq!(soak.host.close().code, 0);
}
