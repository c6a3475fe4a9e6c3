//! `gatehouse emulator`: one made-up workspace for several processes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use gatehouse_harness::{Finished, Host, Rig, Value, json};

/// The process, which is killed when dropped, and the line that it printed.
struct Running(Child, String);

impl Running {
    fn start(rig: &Rig, words: &[&str]) -> Self {
        let mut command = rig.signed_out(words);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut running = Self(command.spawn().unwrap(), String::new());
        BufReader::new(running.0.stdout.take().unwrap()).read_line(&mut running.1).unwrap();
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn processes_that_take_the_printed_flags_share_one_demo_workspace() {
    let rig = Rig::new();
    let emulator = Running::start(&rig, &["emulator"]);
    let flags: Vec<_> = emulator.1.split_whitespace().chain(["--allow-write"]).collect();
    let [mut one, mut other] = [(); 2].map(|()| Host::start(&mut rig.signed_out(&flags)));
    let folder = one.call("drive_create_folder", json!({"name": "Shared"})).ok()["file"]["id"].take();
    assert!(one.close().code == 0);
    assert_eq!(other.call("drive_get", json!({"file_id": folder})).ok()["file"]["name"], "Shared");
    assert!(other.call("gmail_search", json!({"query": "in:inbox"})).ok()["messages"][0].is_object());
    assert!(rig.google.requests().is_empty());
}

#[test]
fn only_the_printed_token_is_accepted_and_revoking_does_not_end_it() {
    let rig = Rig::new();
    let emulator = Running::start(&rig, &["emulator", "--json"]);
    let printed: Value = emulator.1.parse().unwrap();
    let [endpoint, token] = ["endpoint", "access_token"].map(|key| printed[key].as_str().unwrap());
    let port = endpoint.strip_prefix("http://127.0.0.1:").unwrap();
    let revoke = gatehouse_harness::http::Request::new(&format!("127.0.0.1:{port}"), "POST", "/revoke");
    revoke.form(&[("token", token)]).send().is(200, "");
    let code = |token| {
        Finished::of(&mut rig.against(endpoint, &["--access-token", token, "call", "drive_list_drives"])).code
    };
    assert_eq!([code(token), code("another")], [0, 4]);
}
