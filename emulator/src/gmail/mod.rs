//! Gmail.
//!
//! A [`Mailbox`] stores each message as raw RFC 822 and derives Google's payload tree from it.
//! [`Emulator::add_mail`] seeds a [`Mail`], and [`Emulator::sent_mail`] shows what went out and to whom.

pub mod demo;
mod labels;
mod mail;
mod message;
mod payload;
mod query;
mod reading;
mod sending;
mod settings;

use jiff::Timestamp;
use serde_json::{Value, json};

pub use mail::Mail;
pub use message::Message;
pub use payload::INLINE_LIMIT;
pub use sending::Sent;
pub use settings::Settings;

use crate::{Account, Call, Emulator, Error, Reply};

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
    labels: Vec<Value>,
    /// Counts changes. Ids come from it, so the demo's are the same on every run.
    history: u64,
}

impl Mailbox {
    /// What a new account starts with.
    pub fn new(owner: &str) -> Self {
        Self {
            owner: owner.to_owned(),
            messages: Vec::new(),
            sent: Vec::new(),
            settings: Settings::default(),
            labels: labels::system(),
            history: 0,
        }
    }

    /// Stores a message, in the thread that it answers if there is one, and gives its id.
    pub fn add(&mut self, mail: Mail) -> String {
        let raw = mail.render(self);
        let message = self.new_message(raw, mail.time, mail.labels).expect("seeded mail has headers");
        let thread = self.messages.iter().find(|other| message.answers(other)).map(|other| &other.thread_id);
        let thread_id = thread.unwrap_or(&message.id).clone();
        let draft_id = message.has_label("DRAFT").then(|| self.new_draft_id());
        let id = message.id.clone();
        self.messages.push(Message { thread_id, draft_id, ..message });
        id
    }

    /// A message by its id.
    pub fn message(&self, id: &str) -> Result<&Message, Error> {
        check_id(id)?;
        self.messages.iter().find(|message| message.id == id).ok_or_else(missing)
    }

    /// The message that a draft holds.
    pub fn draft(&self, id: &str) -> Result<&Message, Error> {
        self.messages.iter().find(|message| message.draft_id.as_deref() == Some(id)).ok_or_else(missing)
    }

    /// A thread's messages, oldest first.
    fn thread(&self, id: &str) -> Result<Vec<&Message>, Error> {
        check_id(id)?;
        let mut messages: Vec<_> = self.messages.iter().filter(|message| message.thread_id == id).collect();
        messages.sort_by_key(|message| message.time);
        if messages.is_empty() { Err(missing()) } else { Ok(messages) }
    }

    fn new_message(&mut self, raw: Vec<u8>, time: Timestamp, labels: Vec<String>) -> Result<Message, Error> {
        let serial = self.next_serial();
        Message::parse(format!("19b4c0de{serial:08x}"), raw, time, labels, serial)
    }

    fn new_draft_id(&mut self) -> String {
        format!("r-{}", 7_000_000_000 + self.next_serial())
    }

    fn next_serial(&mut self) -> u64 {
        self.history += 1;
        self.history
    }

    fn profile(&self) -> Value {
        json!({
            "emailAddress": self.owner,
            "messagesTotal": self.messages.len(),
            "threadsTotal": message::count_threads(&self.messages),
            "historyId": self.history.to_string(),
        })
    }
}

impl Emulator {
    /// [`Mailbox::add`] on the default account.
    pub fn add_mail(&self, mail: Mail) -> String {
        self.with_account(|account| account.gmail.add(mail))
    }

    /// What the default account has sent.
    pub fn sent_mail(&self) -> Vec<Sent> {
        self.with_account(|account| account.gmail.sent.clone())
    }
}

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    let user = call.required("userId");
    if user != "me" && !user.eq_ignore_ascii_case(&account.email) {
        return Err(Error::new(403, "forbidden", format!("Delegation denied for {}", account.email)));
    }
    let mailbox = &mut account.gmail;
    let answer = match call.method.trim_start_matches("gmail.users.") {
        "getProfile" => mailbox.profile(),
        "messages.list" => mailbox.list_messages(call)?,
        "messages.get" => mailbox.message(call.required("id"))?.render(call),
        "messages.attachments.get" => mailbox.get_attachment(call)?,
        "messages.batchModify" => mailbox.modify_messages(&call.body)?,
        "messages.batchDelete" => mailbox.delete_messages(&call.body)?,
        "messages.send" => mailbox.send_message(call)?,
        "threads.list" => mailbox.list_threads(call)?,
        "threads.get" => mailbox.get_thread(call)?,
        "threads.modify" => mailbox.modify_thread(call)?,
        "drafts.list" => mailbox.list_drafts(call)?,
        "drafts.get" => mailbox.get_draft(call)?,
        "drafts.create" => mailbox.save_draft(call, None)?,
        "drafts.update" => mailbox.save_draft(call, Some(call.required("id")))?,
        "drafts.send" => mailbox.send_draft(call)?,
        "drafts.delete" => mailbox.delete_draft(call.required("id"))?,
        "labels.list" => json!({"labels": mailbox.labels}),
        "labels.get" => mailbox.get_label(call.required("id"))?,
        "labels.create" => mailbox.create_label(&call.body)?,
        "labels.patch" => mailbox.patch_label(call.required("id"), &call.body)?,
        "labels.delete" => mailbox.delete_label(call.required("id"))?,
        _ => mailbox.handle_settings(call, &account.name)?,
    };
    Ok(if answer.is_null() { Reply::Empty } else { Reply::Json(without_empty_lists(answer)) })
}

/// Google leaves out a list that has no items, and a member that is not set.
fn without_empty_lists(value: Value) -> Value {
    match value {
        Value::Object(members) => members
            .into_iter()
            .filter(|(_, value)| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()))
            .map(|(key, value)| (key, without_empty_lists(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_empty_lists).collect(),
        other => other,
    }
}

fn check_id(id: &str) -> Result<(), Error> {
    u64::from_str_radix(id, 16).map(drop).map_err(|_| invalid("Invalid id value"))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "invalidArgument", message)
}

fn missing() -> Error {
    Error::not_found("Requested entity was not found.")
}

/// The strings in a JSON list that may be absent.
fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

#[cfg(test)]
fn ask(account: &mut Account, method: &str, params: Value, body: Value) -> Result<Value, Error> {
    account.call(&format!("gmail.users.{method}"), params, body)
}
