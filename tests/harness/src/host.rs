use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::finished::{Finished, names};
use crate::outcome::Outcome;
use crate::wait_until;

/// Only a hang takes this long, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(300);

/// A running `host`, spoken to over stdio without any MCP library. It is killed when dropped.
pub struct Host {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    log: NamedTempFile,
    last_id: u64,
    /// Messages that arrived while another was awaited, such as notifications.
    pub backlog: Vec<Value>,
    /// The result of `initialize`.
    pub info: Value,
}

impl Host {
    /// Starts the process and completes the handshake.
    pub fn start(command: &mut Command) -> Self {
        let mut host = Self::spawn(command);
        host.initialize("2025-06-18", json!({}));
        host
    }

    /// Starts the process and says nothing yet.
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self::spawn_with(command.stderr(log.reopen().unwrap()), log)
    }

    /// Starts the process with a pipe for stderr, which the caller reads or does not.
    pub fn spawn_piped(command: &mut Command) -> (Self, ChildStderr) {
        let mut host = Self::spawn_with(command.stderr(Stdio::piped()), NamedTempFile::new().unwrap());
        let stderr = host.child.stderr.take().unwrap();
        (host, stderr)
    }

    fn spawn_with(command: &mut Command, log: NamedTempFile) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self {
            input: child.stdin.take(),
            child,
            lines,
            log,
            last_id: 0,
            backlog: Vec::new(),
            info: Value::Null,
        }
    }

    pub fn initialize(&mut self, version: &str, capabilities: Value) {
        let client = json!({"name": "harness", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": client});
        self.info = self.request("initialize", params)["result"].take();
        self.notify("notifications/initialized", json!({}));
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        let id = self.begin_call(tool, arguments);
        self.finish_call(id)
    }

    /// Sends a call without waiting, and gives its id.
    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn finish_call(&mut self, id: u64) -> Outcome {
        Outcome(self.answer(id))
    }

    /// The entries of `tools/list`.
    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["result"]["tools"].take()).unwrap()
    }

    pub fn tool_names(&mut self) -> Vec<String> {
        names(&self.tools().into())
    }

    /// The whole JSON-RPC answer.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.answer(id)
    }

    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_line(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string(),
        );
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_line(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// A server that has exited is reported by the next wait, with its log.
    pub fn send_line(&mut self, line: impl AsRef<[u8]>) {
        _ = self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat());
    }

    pub fn answer(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    /// The first message that is `wanted`. Every line on stdout must be JSON-RPC.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.backlog.iter().position(&wanted) {
            return self.backlog.remove(index);
        }
        loop {
            let line =
                self.lines.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{why}: {}", self.log()));
            let message: Value =
                serde_json::from_str(&line).unwrap_or_else(|_| panic!("not protocol: {line}"));
            assert_eq!(message["jsonrpc"], "2.0");
            if wanted(&message) {
                return message;
            }
            self.backlog.push(message);
        }
    }

    /// What it has written to stderr so far.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    /// The same, once it holds `phrase`. A line can arrive after the answer to the call that logged it.
    pub fn log_with(&self, phrase: &str) -> String {
        wait_until(|| self.log().contains(phrase));
        self.log()
    }

    /// Its peak resident memory in MB, on Linux.
    pub fn peak_memory_mb(&self) -> Option<u64> {
        self.memory_mb("VmHWM")
    }

    /// How many files and sockets it has open, on Linux.
    pub fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().count()
    }

    /// One of the figures in Linux's status file for the process.
    pub fn memory_mb(&self, figure: &str) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix(figure))?.split_whitespace().nth(1)?;
        Some(kilobytes.parse::<u64>().ok()? / 1024)
    }

    /// Closes its input and waits for it to exit. `stdout` holds the lines that were not yet read.
    pub fn close(mut self) -> Finished {
        self.input = None;
        let code = self.child.wait().unwrap().code().unwrap_or(-1);
        Finished { code, stdout: self.lines.iter().collect::<Vec<_>>().join("\n"), stderr: self.log() }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
