//! Vercel's Google emulator, which has Gmail, OAuth and parts of Drive and Calendar.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use gatehouse_harness::{Rig, Value, json};

pub const EMAIL: &str = "testuser@example.com";

pub struct Vercel {
    child: Child,
    url: String,
}

impl Vercel {
    /// With one message, label, event and folder.
    pub fn start() -> Self {
        Self::seeded(json!({
            "labels": [{"id": "Label_review", "user_email": EMAIL, "name": "Ops/Review"}],
            "messages": [{"id": "msg_hello", "user_email": EMAIL, "from": "ann@example.com", "to": EMAIL,
                          "internal_date": "1736499600000",
                          "subject": "Welcome", "body_text": "Good to have you.", "label_ids": ["INBOX", "UNREAD"]}],
            "calendars": [{"id": "primary", "user_email": EMAIL, "summary": EMAIL, "primary": true, "time_zone": "UTC"}],
            "calendar_events": [{"id": "evt_kickoff", "user_email": EMAIL, "calendar_id": "primary", "summary": "Kickoff",
                                 "start_date_time": "2025-01-10T09:00:00.000Z", "end_date_time": "2025-01-10T09:30:00.000Z"}],
            "drive_items": [{"id": "drv_docs", "user_email": EMAIL, "name": "Docs", "parent_ids": ["root"],
                             "mime_type": "application/vnd.google-apps.folder"}],
        }))
    }

    /// `google` is that part of the emulator's seed, less `users`.
    pub fn seeded(mut google: Value) -> Self {
        google["users"] = json!([{"email": EMAIL, "name": "Test User"}]);
        let seed = json!({"tokens": {"vercel-token": {"login": EMAIL}}, "google": google});
        let mut node = crate::node();
        let node = node.arg("vercel.ts").arg(seed.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = node.spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().expect("its URL").unwrap();
        Self { child, url: url.replace("localhost", "127.0.0.1") }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn token(&self) -> &str {
        "vercel-token"
    }

    /// `host`, pointed at this emulator and signed in.
    pub fn command(&self, rig: &Rig, arguments: &[&str]) -> Command {
        let mut command = rig.against(self.url(), arguments);
        command.env("GATEHOUSE_ACCESS_TOKEN", self.token());
        command
    }
}

impl Drop for Vercel {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        _ = self.child.wait();
    }
}
