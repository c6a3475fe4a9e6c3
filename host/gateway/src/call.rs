//! A call in flight, and whoever asked for it.

use std::net::IpAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

use gatehouse_base::{Failure, Progress, Provenance, lock};
use gatehouse_catalog::Tool;
use gatehouse_egress::Sender;
use gatehouse_google::{Effects, MarkedFormulas};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::account::Account;
use crate::approval::Approver;
use crate::audit::{Decision, Recorder};
use crate::changes::Changes;
use crate::fence::FenceNotes;
use crate::gateway::Gateway;
use crate::journal::CallNotes;
use crate::listing::Door;
use crate::output::Presenter;
use crate::temporary::TemporaryLinks;

/// Whoever asked for a call: an MCP client or a shell.
pub struct Caller {
    pub account: Arc<Account>,
    pub cancelled: CancellationToken,
    /// Holds only the latest report, so a plugin cannot flood the client.
    pub progress: Option<watch::Sender<Option<Progress>>>,
    /// The name that the client gave, for the logs.
    pub client: Option<String>,
    /// On a team server, the OAuth client that it signed in with. A request without a session has no name.
    pub app: Option<String>,
    /// The client's address, over HTTP.
    pub peer: Option<IpAddr>,
    /// Without one, a request that needs approval is held or refused.
    pub approver: Option<Approver>,
    /// The tool through which the call came, which bounds what it may do.
    pub door: Option<Door>,
}

impl Caller {
    pub fn new(account: Arc<Account>) -> Self {
        let (cancelled, progress, client, peer, approver, door) = Default::default();
        Self { account, cancelled, progress, client, app: None, peer, approver, door }
    }

    /// Its name, cut short for storing, since a client chooses it.
    pub(crate) fn stored_name(&self) -> Option<String> {
        self.client.as_ref().map(|name| name.chars().take(200).collect())
    }

    /// What tells its runs from another client's.
    pub(crate) fn run_key(&self) -> &str {
        self.app.as_ref().or(self.client.as_ref()).map_or("", String::as_str)
    }
}

pub struct Call {
    pub gateway: Arc<Gateway>,
    pub tool: Arc<Tool>,
    pub caller: Caller,
    pub sender: Sender,
    pub links: TemporaryLinks,
    pub changes: Changes,
    pub journal: CallNotes,
    pub fence: FenceNotes,
    pub provenance: Provenance,
    /// Whether the audit log already says why something in this call was refused.
    pub refusal_recorded: AtomicBool,
    /// Whether the tool has said that more writes follow each one, so that none can be held.
    pub in_steps: AtomicBool,
    /// Whether a person has said yes to any of its requests.
    pub was_approved: AtomicBool,
    /// The items that it has changed since it began, or since the last yes.
    pub unasked_items: AtomicUsize,
    pub notes: Mutex<Vec<String>>,
    /// Where the text that reached the arguments between markers could start a formula.
    pub marked_formulas: OnceLock<MarkedFormulas>,
}

impl Call {
    pub fn new(gateway: &Arc<Gateway>, tool: &Arc<Tool>, mut caller: Caller, provenance: Provenance) -> Self {
        let mut sender = gateway.sender(&caller.account, tool, gateway.options.timeout);
        sender.progress = caller.progress.take();
        let (links, changes, refusal_recorded, notes, marked_formulas) = Default::default();
        let (gateway, tool) = (gateway.clone(), tool.clone());
        Self {
            gateway,
            tool,
            caller,
            sender,
            links,
            changes,
            journal: CallNotes::default(),
            fence: FenceNotes::default(),
            provenance,
            refusal_recorded,
            in_steps: AtomicBool::default(),
            was_approved: AtomicBool::default(),
            unasked_items: AtomicUsize::default(),
            notes,
            marked_formulas,
        }
    }

    pub fn account(&self) -> &Account {
        &self.caller.account
    }

    pub fn is_dry_run(&self) -> bool {
        self.gateway.options.dry_run
    }

    pub fn presenter(&self) -> Presenter<'_> {
        Presenter { tool: &self.tool, options: &self.gateway.options.output, provenance: &self.provenance }
    }

    /// Adds a line of the host's own to the result's `stderr`, once.
    pub fn note(&self, line: &str) {
        let mut notes = lock(&self.notes);
        if !notes.iter().any(|known| known == line) {
            notes.push(line.to_owned());
        }
    }

    pub fn recorder(&self) -> Recorder {
        self.gateway.recorder(self.account(), &self.tool, self.caller.client.as_deref())
    }

    pub fn record_refusal(&self, effects: &Effects, decision: Decision, refusal: &Failure) {
        self.refusal_recorded.store(true, Relaxed);
        self.recorder().stopped(effects, decision, refusal);
    }
}
