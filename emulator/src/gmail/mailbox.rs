//! An account's messages, labels and settings.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::message::{self, Message};
use super::request::check_id;
use crate::error::Error;

const SYSTEM: &str = "CHAT SENT INBOX IMPORTANT TRASH DRAFT SPAM CATEGORY_FORUMS CATEGORY_UPDATES \
    CATEGORY_PERSONAL CATEGORY_PROMOTIONS CATEGORY_SOCIAL STARRED UNREAD";

/// One account's mail.
pub struct Mailbox {
    /// The account's address.
    pub owner: String,
    /// Every message, drafts included, in the order stored.
    pub messages: Vec<Message>,
    /// What has been sent through the API.
    pub sent: Vec<Sent>,
    /// Aliases, forwarding, filters and the vacation responder.
    pub settings: Settings,
    pub(super) labels: Vec<Value>,
    /// Counts changes. Ids come from it, so the demo's are the same on every run.
    pub(super) history: u64,
    /// `History` entries by their ids, and the oldest id from which they can be listed.
    pub(super) changes: Vec<(u64, Value)>,
    pub(super) oldest_history: u64,
}

/// A message that left the mailbox.
#[derive(Clone, Debug)]
pub struct Sent {
    /// The id of the copy under `SENT`.
    pub id: String,
    /// The sender's address. Gmail puts the owner's in place of one that is not a verified alias.
    pub from: String,
    /// Every address in To, Cc and Bcc.
    pub recipients: Vec<String>,
    /// The decoded subject.
    pub subject: String,
    /// The message as the client submitted it.
    pub raw: Vec<u8>,
}

impl Mailbox {
    /// What a new account starts with.
    pub fn new(owner: &str) -> Self {
        Self {
            owner: owner.to_owned(),
            messages: Vec::new(),
            sent: Vec::new(),
            settings: Settings::default(),
            labels: system_labels(),
            history: 0,
            changes: Vec::new(),
            oldest_history: 0,
        }
    }

    /// A message by its id.
    pub fn message(&self, id: &str) -> Result<&Message, Error> {
        check_id(id)?;
        self.messages.iter().find(|message| message.id == id).ok_or_else(Error::no_such_entity)
    }

    /// The message that a draft holds.
    pub fn draft(&self, id: &str) -> Result<&Message, Error> {
        self.messages
            .iter()
            .find(|message| message.draft_id.as_deref() == Some(id))
            .ok_or_else(Error::no_such_entity)
    }

    /// A thread's messages, oldest first.
    pub(super) fn thread(&self, id: &str) -> Result<Vec<&Message>, Error> {
        check_id(id)?;
        let mut messages: Vec<_> = self.messages.iter().filter(|message| message.thread_id == id).collect();
        messages.sort_by_key(|message| message.time);
        if messages.is_empty() { Err(Error::no_such_entity()) } else { Ok(messages) }
    }

    pub(super) fn new_message(
        &mut self,
        raw: Vec<u8>,
        time: Timestamp,
        labels: Vec<String>,
    ) -> Result<Message, Error> {
        let serial = self.next_serial();
        Message::parse(format!("19b4c0de{serial:08x}"), raw, time, labels, serial)
    }

    pub(super) fn new_draft_id(&mut self) -> String {
        format!("r-{}", 7_000_000_000 + self.next_serial())
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.history += 1;
        self.history
    }

    pub(super) fn profile(&self) -> Value {
        json!({
            "emailAddress": self.owner,
            "messagesTotal": self.messages.len(),
            "threadsTotal": message::count_threads(&self.messages),
            "historyId": self.history.to_string(),
        })
    }
}

fn system_labels() -> Vec<Value> {
    SYSTEM.split(' ').map(|id| json!({"id": id, "name": id, "type": "system"})).collect()
}

/// A mailbox's settings, as Google's resources.
pub struct Settings {
    /// Whether the account's own `SendAs` entry has a `displayName`. At Google it often has none.
    pub names_primary: bool,
    /// `SendAs` entries besides the account's own address.
    pub aliases: Vec<Value>,
    /// `ForwardingAddress` entries.
    pub forwarding_addresses: Vec<Value>,
    /// `AutoForwarding`.
    pub auto_forwarding: Value,
    /// `Filter` entries.
    pub filters: Vec<Value>,
    /// `VacationSettings`.
    pub vacation: Value,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            names_primary: true,
            aliases: Vec::new(),
            forwarding_addresses: Vec::new(),
            auto_forwarding: json!({"enabled": false}),
            filters: Vec::new(),
            vacation: json!({"enableAutoReply": false, "responseSubject": "", "restrictToContacts": false}),
        }
    }
}
