//! The official SDK and a real browser against the team server.

use gatehouse_harness::emulator::DEFAULT_EMAIL;
use gatehouse_harness::emulator::oauth::{CLIENT_ID, CLIENT_SECRET};
use gatehouse_harness::http::Served;
use gatehouse_harness::{Finished, Outcome, Rig, json};

/// A team server whose base URL is its real address, and that URL.
pub fn on_loopback(rig: &Rig) -> (Served, String) {
    let address = format!("127.0.0.1:{}", crate::free_port());
    let base = format!("http://{address}");
    let mut command =
        rig.signed_out(&["serve", "--oauth", "--sse", "--listen", &address, "--base-url", &base]);
    command.envs([("GOOGLE_CLIENT_ID", CLIENT_ID), ("GOOGLE_CLIENT_SECRET", CLIENT_SECRET)]);
    (Served::start(&mut command), base)
}

#[test]
#[ignore = "needs Node and Chromium"]
fn interop_the_typescript_sdk_signs_in_calls_refreshes_and_revokes() {
    let rig = Rig::new();
    let (_server, base) = on_loopback(&rig);
    for kind in ["1", "2", "sse"] {
        let seen = Finished::of(crate::node().args(["oauth_client.ts", kind, &base])).json();
        assert!(seen["text"].as_str().unwrap().contains("The app Interop <b>app</b> wants"), "{seen}");
        for result in [&seen["results"][0], &seen["results"][1]] {
            assert!(Outcome(json!({"result": result})).ok().to_string().contains(DEFAULT_EMAIL));
        }
    }
}
