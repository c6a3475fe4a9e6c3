//! Streamable HTTP and legacy SSE, their bounds, and shutdown.

use std::time::Duration;

use gatehouse_harness::emulator::DEFAULT_EMAIL;
use gatehouse_harness::http::Served;
use gatehouse_harness::{Fault, Outcome, Rig, Value, json, wait_until};

use crate::serve;

#[test]
fn both_protocol_eras_get_the_tools_and_policy_of_stdio() {
    let rig = Rig::new();
    let server = serve(&rig, &[], &[]);
    let mut over_stdio = rig.start(&["--file-access", "off"]).tool_names();
    over_stdio.sort();
    for client in [server.mcp(""), server.mcp("").initialized(json!({}))] {
        assert_eq!(client.tool_names(), over_stdio);
        assert_eq!(client.mailbox(), DEFAULT_EMAIL);
        assert!(
            client.call("gmail_create_label", json!({"name": "x"})).not_offered().contains("--allow-write")
        );
    }
    assert!(rig.google.writes().is_empty());
}

#[test]
fn local_files_are_off_unless_a_root_is_given() {
    let rig = Rig::new();
    let root = rig.write("root/note.txt", "hello").parent().unwrap().to_str().unwrap().to_owned();
    let upload = |flags: &[&str]| {
        let server = serve(&rig, &[&["--allow-write"], flags].concat(), &[]);
        server.mcp("").call("drive_create_file", json!({"path": "note.txt"}))
    };
    upload(&[]).fails(2, "local file access is off");
    upload(&["--file-root", &root]).ok();
}

#[test]
fn an_oversized_or_malformed_body_is_refused_and_the_server_goes_on() {
    let rig = Rig::new();
    let server = serve(&rig, &[], &[]);
    let client = server.mcp("");
    client.list().header("content-length", "50000000").send().is(413, "limit of 41943040 bytes");
    for body in ["{".to_owned(), "[".repeat(100_000)] {
        let status = client.list().body("application/json", body).send().status;
        assert!((400..500).contains(&status), "{status}");
    }
    client.list().send().is(200, "gmail_search");
}

#[test]
fn legacy_sse_is_served_only_when_asked_for() {
    let rig = Rig::new();
    serve(&rig, &[], &[]).request("GET", "/sse").send().is(404, "--sse");

    let server = Served::start(rig.command(&["--transport", "sse"]).env("FASTMCP_PORT", "0"));
    let mut stream = server.request("GET", "/sse").open();
    let endpoint = stream.event();
    let post = |message: Value| server.request("POST", &endpoint).json(&message).send();
    let hello = json!({"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "old", "version": "1"}});
    post(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})).is(202, "");
    assert!(stream.event().contains("2024-11-05"));
    let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    post(initialized.clone()).is(202, "");
    post(json!({"id": 2})).is(400, "not a JSON-RPC message");
    post(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "gmail_get_profile"}}))
        .is(202, "");
    assert!(Outcome(serde_json::from_str(&stream.event()).unwrap()).ok().to_string().contains(DEFAULT_EMAIL));

    drop(stream);
    wait_until(|| post(initialized.clone()).status == 404);
}

#[test]
#[cfg(unix)]
fn a_stop_signal_lets_calls_finish_and_waits_for_no_idle_stream() {
    let rig = Rig::new();
    let mut server = serve(&rig, &["--sse"], &[]);
    let _idle = server.request("GET", "/sse").open();
    rig.google.inject(Fault::delay(Duration::from_secs(2)).on("gmail.users.getProfile").times(2));
    let calls = [server.mcp(""), server.mcp("").initialized(json!({}))];
    let calls = calls.map(|client| std::thread::spawn(move || client.mailbox()));
    wait_until(|| rig.google.requests_to("gmail.users.getProfile").len() == 2);
    let signal =
        std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", server.id())]).status();
    assert!(signal.unwrap().success());
    assert_eq!(calls.map(|call| call.join().unwrap()), [DEFAULT_EMAIL; 2]);
    assert_eq!(server.exit_code(), Some(0));
}

#[test]
#[cfg(unix)]
fn a_stop_is_graceful_when_the_logs_reader_has_gone_first() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let rig = Rig::new();
    let mut server = rig.command(&["serve"]).env("PORT", "0").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let listening = log.any(|line| line.unwrap().starts_with("Listening on"));
    drop(log);
    let signal = Command::new("sh").args(["-c", &format!("kill -TERM {}", server.id())]).status();
    assert_eq!(server.wait().unwrap().code(), Some(0));
    assert!(listening && signal.unwrap().success());
}

#[test]
#[cfg(unix)]
fn a_stop_signal_spares_a_connection_whose_request_is_still_on_its_way() {
    use std::io::{Read, Write};

    let rig = Rig::new();
    let mut server = serve(&rig, &[], &[]);
    let mut connection = std::net::TcpStream::connect(&server.address).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -TERM {}", server.id())]).status().unwrap();
    server.log_with("Stopping");
    connection.write_all(b"GET /health HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("200 OK") && server.exit_code() == Some(0), "{answer}");
}
