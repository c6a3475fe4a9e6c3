//! A server that writes, and the commands that list and undo what it wrote.

use gatehouse_harness::{ALLOW_ALL, Finished, Host, Rig, Value};

pub struct Desk {
    pub host: Host,
    pub rig: Rig,
}

impl Desk {
    /// With an empty account.
    pub fn new() -> Self {
        Self::on(Rig::new(), &[])
    }

    pub fn demo() -> Self {
        Self::on(Rig::demo(), &[])
    }

    /// With every gate open, and `flags`.
    pub fn on(rig: Rig, flags: &[&str]) -> Self {
        Self { host: rig.start(&[ALLOW_ALL, flags].concat()), rig }
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.host.call(tool, arguments).ok()
    }

    /// The changes of every run, oldest first.
    #[track_caller]
    pub fn changes(&self) -> Vec<Value> {
        changes_in(&self.rig.run(&["changes", "--json"]))
    }

    #[track_caller]
    pub fn last_id(&self) -> String {
        self.changes().last().expect("a change")["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn diff(&self, id: &str) -> String {
        self.rig.run(&["changes", id]).ok()
    }

    /// `gatehouse undo` with no question, and its report as JSON.
    pub fn undo(&self, arguments: &[&str]) -> Finished {
        self.rig.run(&[&["undo", "--yes", "--json"], arguments].concat())
    }

    pub fn undo_all(&self) -> Finished {
        self.undo(&["--since", "1h"])
    }
}

/// The changes that `gatehouse changes --json` printed.
#[track_caller]
pub fn changes_in(listing: &Finished) -> Vec<Value> {
    assert_eq!(listing.code, 0, "{listing:#?}");
    listing.json()["changes"].as_array().expect("a list of changes").clone()
}
