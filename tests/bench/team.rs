//! Many users on one team server at once.

use std::thread;
use std::time::{Duration, Instant};

use gatehouse_harness::Rig;
use gatehouse_harness::http::{Mcp, Served};
use gatehouse_harness::json;

const USERS: usize = 200;
const ROUNDS: usize = 6;

/// For each user in each round. A debug build only shows that the benchmark works.
const CALLS: usize = if cfg!(debug_assertions) { 2 } else { 50 };

fn resident_megabytes(server: &Served) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    kilobytes.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

/// Each answer must be about the user who asked.
fn calls_of((email, client): &(String, Mcp)) -> Vec<Duration> {
    let timed = |_| {
        let began = Instant::now();
        assert_eq!(client.mailbox(), *email);
        began.elapsed()
    };
    (0..CALLS).map(timed).collect()
}

#[test]
#[ignore = "a benchmark"]
fn bench_two_hundred_users() {
    let rig = Rig::new();
    let server = Served::start(&mut rig.team(&["--oauth-rate-limit", "10000"]));
    let join = |number: usize| {
        let email = format!("user{number}@example.com");
        let client = rig.join(&server, &email);
        (email, if number.is_multiple_of(2) { client.initialized(json!({})) } else { client })
    };
    let users: Vec<_> = (0..USERS).map(join).collect();
    calls_of(&users[0]);
    println!("{USERS} users signed in, half of them with a session: {:.1} MB", resident_megabytes(&server));

    let mut memory = Vec::new();
    for round in 1..=ROUNDS {
        let began = Instant::now();
        let mut times: Vec<_> = thread::scope(|scope| {
            let threads: Vec<_> = users.iter().map(|user| scope.spawn(|| calls_of(user))).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
        });
        let rate = times.len() as f64 / began.elapsed().as_secs_f64();
        times.sort();
        let (median, slowest) = (times[times.len() / 2], times[times.len() * 99 / 100]);
        let resident = resident_megabytes(&server);
        println!(
            "round {round}: {} calls, {rate:.0} a second, median {median:.0?}, p99 {slowest:.0?}, {resident:.1} MB",
            times.len()
        );
        memory.push(resident);
        rig.google.clear_log();
    }
    assert!(memory[ROUNDS - 1] < memory[ROUNDS / 2] * 1.2, "memory keeps growing: {memory:?}");
}
