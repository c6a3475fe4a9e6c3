//! `gatehouse serve`, spoken to without any HTTP or MCP library.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::outcome::Outcome;
use crate::wait_until;

/// A running server. It is killed when dropped.
pub struct Served {
    child: Child,
    log: NamedTempFile,
    /// As `127.0.0.1:PORT`.
    pub address: String,
}

pub struct Request {
    address: String,
    line: String,
    headers: BTreeMap<String, String>,
    body: String,
}

/// A response whose body has not been read.
pub struct Stream {
    pub status: u16,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    body: BufReader<TcpStream>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

/// An MCP client. It speaks protocol 2026-07-28, or the one before once it is [`Mcp::initialized`].
#[derive(Clone)]
pub struct Mcp {
    pub address: String,
    pub token: String,
    pub session: Option<String>,
    has_initialized: bool,
}

impl Served {
    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stdin(Stdio::null()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut served = Self { child, log, address: String::new() };
        wait_until(|| {
            assert!(served.child.try_wait().unwrap().is_none(), "the server ended: {}", served.log());
            served.address = served.announced("Listening on").unwrap_or_default();
            !served.address.is_empty()
        });
        served
    }

    /// The address in the log line that starts with `words`.
    pub fn announced(&self, words: &str) -> Option<String> {
        Some(self.log().split_once(&format!("{words} http://"))?.1.split_once('/')?.0.to_owned())
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// The same, once it holds `phrase`. A line can arrive after the answer to the call that logged it.
    pub fn log_with(&self, phrase: &str) -> String {
        wait_until(|| self.log().contains(phrase));
        self.log()
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    pub fn request(&self, verb: &str, target: &str) -> Request {
        Request::new(&self.address, verb, target)
    }

    pub fn mcp(&self, token: &str) -> Mcp {
        Mcp { address: self.address.clone(), token: token.to_owned(), session: None, has_initialized: false }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Request {
    pub fn new(address: &str, verb: &str, target: &str) -> Self {
        // Under HTTP/1.0 a body ends with its connection, and so needs no decoding.
        let line = format!("{verb} {target} HTTP/1.0");
        Self { address: address.to_owned(), line, headers: BTreeMap::new(), body: String::new() }
            .header("host", address)
    }

    /// An empty value leaves the header out.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.to_owned(), value.to_owned());
        self.headers.retain(|_, value| !value.is_empty());
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.header(
            "authorization",
            &if token.is_empty() { String::new() } else { format!("Bearer {token}") },
        )
    }

    pub fn body(self, kind: &str, body: String) -> Self {
        let length = body.len().to_string();
        Self { body, ..self }.header("content-type", kind).header("content-length", &length)
    }

    pub fn json(self, body: &Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn form(self, pairs: &[(&str, &str)]) -> Self {
        self.body("application/x-www-form-urlencoded", encoded(pairs))
    }

    pub fn open(self) -> Stream {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        socket.write_all(format!("{}\r\n{headers}\r\n{}", self.line, self.body).as_bytes()).unwrap();
        let mut body = BufReader::new(socket);
        let head: Vec<_> =
            body.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        Stream { status: head[0].split(' ').nth(1).unwrap().parse().unwrap(), headers, body }
    }

    pub fn send(self) -> Reply {
        let Stream { status, headers, body: mut reader } = self.open();
        let mut body = String::new();
        reader.read_to_string(&mut body).unwrap();
        Reply { status, headers, body }
    }
}

impl Stream {
    /// The data of the next event that has any.
    pub fn event(&mut self) -> String {
        let mut lines = self.body.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| data(&line).map(str::to_owned)).expect("the stream has another event")
    }
}

impl Reply {
    /// The body, or the last message of an event stream.
    #[track_caller]
    pub fn json(&self) -> Value {
        let text = self.body.lines().rev().find_map(data).unwrap_or(&self.body);
        serde_json::from_str(text).unwrap_or_else(|_| panic!("not JSON: {self:#?}"))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    #[track_caller]
    pub fn is(&self, status: u16, phrase: &str) -> &Self {
        assert!(
            self.status == status && self.body.contains(phrase),
            "expected {status} with {phrase:?}: {self:#?}"
        );
        self
    }
}

impl Mcp {
    pub fn initialized(mut self, capabilities: Value) -> Self {
        self.has_initialized = true;
        let client = json!({"name": "harness", "version": "1"});
        let params =
            json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client});
        let reply = self.request("initialize", params).send();
        self.session = reply.is(200, "gatehouse").headers.get("mcp-session-id").cloned();
        self.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).send().is(202, "");
        self
    }

    pub fn post(&self, message: &Value) -> Request {
        Request::new(&self.address, "POST", "/mcp")
            .bearer(&self.token)
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", if self.has_initialized { "2025-11-25" } else { "2026-07-28" })
            .header("mcp-session-id", self.session.as_deref().unwrap_or_default())
            .json(message)
    }

    pub fn request(&self, method: &str, mut params: Value) -> Request {
        if !self.has_initialized {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
                "io.modelcontextprotocol/clientInfo": {"name": "harness", "version": "1"},
            });
        }
        let request = self.post(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        request.header("mcp-method", method).header("mcp-name", params["name"].as_str().unwrap_or_default())
    }

    pub fn list(&self) -> Request {
        self.request("tools/list", json!({}))
    }

    #[track_caller]
    pub fn tool_names(&self) -> Vec<String> {
        crate::finished::names(&self.list().send().is(200, "").json()["result"]["tools"])
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Outcome {
        Outcome(self.request("tools/call", json!({"name": tool, "arguments": arguments})).send().json())
    }

    /// Whose mailbox the server reaches for this client.
    #[track_caller]
    pub fn mailbox(&self) -> String {
        let profile = self.call("gmail_get_profile", json!({})).ok().to_string();
        profile.split('"').find(|word| word.contains('@')).expect("the profile has an address").to_owned()
    }
}

pub fn encoded(pairs: &[(&str, &str)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn data(line: &str) -> Option<&str> {
    line.strip_prefix("data:").map(str::trim).filter(|data| !data.is_empty())
}
