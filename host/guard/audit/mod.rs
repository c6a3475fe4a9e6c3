//! The record of every write and every refusal. It holds ids and addresses, and never content or tokens.
//!
//! A write takes two lines with one `id`: its intent, which is on disk before it leaves, and its outcome.

mod command;
mod log;

use std::io;
use std::sync::atomic::Ordering::Relaxed;

pub use command::Command;
use gatehouse_packer::Class;
use log::Log;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::auth::Accounts;
use crate::call::{Call, Caller, Gateway};
use crate::catalog::Tool;
use crate::egress::Answer;
use crate::egress::inspect::Effects;
use crate::failure::{Category, Exit, Failure};

const VERSION: u32 = 1;

/// A plugin chooses ids and a client its name, so neither may take much room.
const MAX_TEXT_CHARS: usize = 200;
const MAX_REASON_CHARS: usize = 600;
const MAX_ITEMS: usize = 1000;

/// Refusals cost a plugin nothing, so they must not fill the log quickly.
const MAX_REFUSED_ITEMS: usize = 20;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
enum Decision {
    /// The policy let it go
    Allowed,
    /// The person said yes
    Approved,
    /// The policy or a guard stopped it
    Refused,
    /// The person did not say yes
    Declined,
}

/// One line. An outcome's has only the first three members and the last three.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    version: u32,
    id: String,
    time: String,
    account: Option<String>,
    client: Option<String>,
    plugin: Option<String>,
    plugin_sha256: Option<String>,
    tool: Option<String>,
    method: Option<String>,
    classes: Vec<Class>,
    resources: Vec<String>,
    recipients: Vec<String>,
    /// The host could not tell everyone that the request reaches.
    recipients_incomplete: bool,
    decision: Option<Decision>,
    reason: Option<String>,
    /// `ok`, `failed` or `unknown`.
    outcome: Option<String>,
    http_status: Option<u16>,
    /// The id in Google's answer.
    result_id: Option<String>,
}

impl Entry {
    fn now(id: String) -> Self {
        Self { version: VERSION, id, time: format!("{:.3}", jiff::Timestamp::now()), ..Self::default() }
    }

    fn of(caller: &Caller, tool: &Tool, effects: &Effects, decision: Decision) -> Self {
        let short = |text: &str| shortened(text, MAX_TEXT_CHARS);
        Self {
            account: caller.account.credentials.address(),
            client: caller.client.as_deref().map(short),
            plugin: Some(tool.service.clone()),
            plugin_sha256: tool.plugin().map(|plugin| plugin.digest.clone()),
            tool: Some(tool.spec.name.clone()),
            method: Some(short(&effects.method)).filter(|method| !method.is_empty()),
            classes: effects.classes.iter().copied().collect(),
            resources: effects.resources.iter().take(MAX_ITEMS).map(|id| short(id)).collect(),
            recipients: effects.reaches.iter().take(MAX_ITEMS).map(ToString::to_string).collect(),
            recipients_incomplete: !effects.unbounded.is_empty() || effects.reaches.len() > MAX_ITEMS,
            decision: Some(decision),
            ..Self::now(format!("{:016x}", fastrand::u64(..)))
        }
    }

    /// A refusal's message is the host's own. What it quotes may be content, and is left out.
    fn because(mut self, refusal: &Failure) -> Self {
        self.recipients_incomplete |= self.recipients.len() > MAX_REFUSED_ITEMS;
        self.recipients.truncate(MAX_REFUSED_ITEMS);
        self.resources.truncate(MAX_REFUSED_ITEMS);
        Self { reason: Some(shortened(&refusal.message, MAX_REASON_CHARS)), ..self }
    }

    /// Without its empty members.
    fn json(&self) -> Value {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        if let Some(members) = json.as_object_mut() {
            members.retain(|_, value| {
                !value.is_null() && *value != false && value.as_array().is_none_or(|list| !list.is_empty())
            });
        }
        json
    }

    /// For a line whose loss must not stop anything.
    fn try_to_record(&self, log: Option<Log>) {
        if let Some(Err(error)) = log.map(|log| log.append(&self.json().to_string())) {
            tracing::warn!("cannot write the audit log: {error}");
        }
    }
}

fn shortened(text: &str, most: usize) -> String {
    text.chars().take(most).collect()
}

fn log_of(gateway: &Gateway, caller: &Caller) -> Option<Log> {
    (!caller.account.policy.guards().unaudited).then(|| Log::under(&gateway.settings.paths.state))
}

/// A write that is on record. If it is never concluded, its outcome reads as unknown.
pub struct Intent {
    id: String,
    log: Option<Log>,
}

/// Puts a write on disk, or refuses it.
pub async fn intend(call: &Call, effects: &Effects, approved: bool) -> Result<Intent, Failure> {
    let decision = if approved { Decision::Approved } else { Decision::Allowed };
    let entry = Entry::of(&call.caller, &call.tool, effects, decision);
    let log = log_of(&call.gateway, &call.caller);
    if let Some(log) = log.clone() {
        let (line, path) = (entry.json().to_string(), log.path(0));
        let written = tokio::task::spawn_blocking(move || log.append(&line)?.sync_data()).await;
        written.unwrap_or_else(|error| Err(io::Error::other(error))).map_err(|error| {
            Failure::refused(format!(
                "the write cannot be recorded in {} ({error}), so it was not sent",
                path.display()
            ))
            .with_hint(
                "Make that directory writable, move it with GATEHOUSE_STATE_DIR, or start with --no-audit.",
            )
        })?;
    }
    Ok(Intent { id: entry.id, log })
}

impl Intent {
    pub fn conclude(self, answer: &Answer) {
        #[derive(Deserialize)]
        struct Made {
            #[serde(alias = "documentId", alias = "spreadsheetId")]
            id: String,
        }

        let (outcome, http_status, made) = match answer {
            Ok(response) => {
                ("ok", Some(response.status), serde_json::from_slice::<Made>(&response.body).ok())
            }
            Err(failure) => {
                (if failure.outcome_unknown { "unknown" } else { "failed" }, failure.http_status, None)
            }
        };
        let result_id = made.map(|made| shortened(&made.id, MAX_TEXT_CHARS));
        Entry { outcome: Some(outcome.into()), http_status, result_id, ..Entry::now(self.id) }
            .try_to_record(self.log);
    }
}

pub fn refused(call: &Call, effects: &Effects, refusal: &Failure) {
    stopped(call, effects, Decision::Refused, refusal);
}

pub(super) fn declined(call: &Call, effects: &Effects, refusal: &Failure) {
    stopped(call, effects, Decision::Declined, refusal);
}

/// Records a call that was refused for something other than one of its requests.
pub fn call_failed(call: &Call, failure: &Failure) {
    let is_refusal = failure.exit == Exit::Usage && failure.category == Category::PermissionDenied;
    if is_refusal && !failure.from_third_party && !call.refusal_recorded.load(Relaxed) {
        refused(call, &Effects::default(), failure);
    }
}

/// Records a call of a tool that exists and is not offered. Among several accounts it is put down to none.
pub fn not_offered(
    gateway: &Gateway,
    accounts: &Accounts,
    client: Option<String>,
    name: &str,
    refusal: &Failure,
) {
    let Some(tool) = gateway.catalog.find(name) else { return };
    let caller = Caller { client, ..Caller::new(accounts.first().clone()) };
    let mut entry = Entry::of(&caller, tool, &Effects::default(), Decision::Refused).because(refusal);
    entry.account.take_if(|_| accounts.iter().count() > 1);
    entry.try_to_record(log_of(gateway, &caller));
}

/// Records a retry whose approval handle is not its own.
pub fn not_resumed(gateway: &Gateway, caller: &Caller, tool: &Tool, refusal: &Failure) {
    let entry = Entry::of(caller, tool, &Effects::default(), Decision::Refused).because(refusal);
    entry.try_to_record(log_of(gateway, caller));
}

fn stopped(call: &Call, effects: &Effects, decision: Decision, refusal: &Failure) {
    call.refusal_recorded.store(true, Relaxed);
    let entry = Entry::of(&call.caller, &call.tool, effects, decision).because(refusal);
    entry.try_to_record(log_of(&call.gateway, &call.caller));
}
