//! A bare HTTP client, so that a test decides every byte that is sent.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use gatehouse_emulator::Emulator;
use serde_json::Value;

pub const TASKS: &str = "/tasks/v1/lists/@default/tasks";

pub struct Answer {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

/// Sends exactly these header lines. `None` if the connection closes with no answer.
pub fn raw(google: &Emulator, line: &str, headers: &[&str], body: &[u8]) -> Option<Answer> {
    let mut socket = TcpStream::connect(google.url().strip_prefix("http://").unwrap()).unwrap();
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head = format!(
        "{} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n{headers}\r\n",
        line.replace(google.url(), "")
    );
    socket.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut bytes = Vec::new();
    // A reset is one of the outcomes under test.
    let _ = socket.read_to_end(&mut bytes);
    let mut slots = [httparse::EMPTY_HEADER; 32];
    let mut response = httparse::Response::new(&mut slots);
    let httparse::Status::Complete(length) = response.parse(&bytes).unwrap() else { return None };
    let headers =
        response.headers.iter().map(|h| (h.name.to_lowercase(), String::from_utf8_lossy(h.value).into()));
    Some(Answer { status: response.code?, headers: headers.collect(), body: bytes[length..].to_vec() })
}

/// Adds the token and the length.
pub fn try_send(google: &Emulator, line: &str, headers: &[&str], body: &[u8]) -> Option<Answer> {
    let (token, length) =
        (format!("Authorization: Bearer {}", google.token()), format!("Content-Length: {}", body.len()));
    raw(google, line, &[headers, &[token.as_str(), length.as_str()]].concat(), body)
}

pub fn send(google: &Emulator, line: &str, headers: &[&str], body: &[u8]) -> Answer {
    try_send(google, line, headers, body).expect("an answer")
}

pub fn get(google: &Emulator, target: &str) -> Answer {
    send(google, &format!("GET {target}"), &[], b"")
}

pub fn post(google: &Emulator, target: &str, body: Value) -> Answer {
    send(google, &format!("POST {target}"), &["Content-Type: application/json"], body.to_string().as_bytes())
}
