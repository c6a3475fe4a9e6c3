//! What the guards add to one write. The audit log's share is one sync of the disk.

use std::time::Instant;

use gatehouse_harness::{Rig, json};

const CALLS: u32 = 100;

#[test]
#[ignore = "benchmark"]
fn bench_guards_on_a_send() {
    let mail = json!({"to": "ann@example.com", "subject": "Plan", "body": "Hello"});
    for guards in ["--no-audit", "", "--allow-recipient @example.com", "--budget gmail_send=1000/hour"] {
        let rig = Rig::new();
        let line = format!("--allow-write --allow-gmail-send {guards}");
        let mut host = rig.start(&line.split_whitespace().collect::<Vec<_>>());
        host.call("gmail_send_message", mail.clone()).ok();
        let start = Instant::now();
        (0..CALLS).for_each(|_| _ = host.call("gmail_send_message", mail.clone()).ok());
        println!("{line}: {:.2?} a send", start.elapsed() / CALLS);
    }
}
