//! One tool call from start to finish: policy, schema check, a fresh sandbox, then the envelope.

mod deadline;

use std::net::IpAddr;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
pub use deadline::Deadline;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use crate::auth::Credentials;
use crate::cache::{Cache, Recall};
use crate::catalog::{Catalog, Runner, Tool, arguments};
use crate::config::Settings;
use crate::egress::temporary::TemporaryLinks;
use crate::egress::web::Web;
use crate::egress::{Egress, Lanes, Usage};
use crate::failure::{Category, Exit, Failure};
use crate::files::FilePolicy;
use crate::guard::{Approver, Waiting, audit};
use crate::logging::Access;
use crate::mcp::Parked;
use crate::output::{Envelope, Presenter, Reply};
use crate::policy::{self, Policy, Rules};
use crate::sandbox::Sandbox;

/// What every call in this process shares.
pub struct Gateway {
    pub settings: Settings,
    pub catalog: Catalog,
    pub rules: Rules,
    /// For accounts that have no file policy of their own.
    pub files: Arc<FilePolicy>,
    pub sandbox: Sandbox,
    pub egress: Egress,
    pub cache: Cache,
    pub waiting: Waiting,
    pub parked: Parked,
}

/// A Google account as this process serves it.
pub struct Account {
    pub credentials: Credentials,
    pub policy: Policy,
    pub files: Arc<FilePolicy>,
    pub lanes: Lanes,
}

/// How far a long call has come.
#[derive(Clone, Debug)]
pub struct Progress {
    pub done: u64,
    pub total: Option<u64>,
    pub message: Option<String>,
}

/// Whoever asked for a call: an MCP client or a shell.
pub struct Caller {
    pub account: Arc<Account>,
    pub cancelled: CancellationToken,
    /// Holds only the latest report, so a plugin cannot flood the client.
    pub progress: Option<tokio::sync::watch::Sender<Option<Progress>>>,
    /// The name that the client gave, for the logs.
    pub client: Option<String>,
    /// The client's address, over HTTP.
    pub peer: Option<IpAddr>,
    /// Without one, a request that needs approval is refused.
    pub approver: Option<Approver>,
}

/// A call in flight.
pub struct Call {
    pub gateway: Arc<Gateway>,
    pub tool: Arc<Tool>,
    pub caller: Caller,
    pub deadline: Deadline,
    pub usage: Usage,
    pub links: TemporaryLinks,
    pub recall: Recall,
    /// Whether the audit log already says why something in this call was refused.
    pub refusal_recorded: AtomicBool,
    notes: Mutex<Vec<String>>,
}

/// Why a call ended before its tool returned a reply.
#[derive(Debug)]
pub enum Stop {
    Failed(Failure),
    /// A dry run reached its first write. Without credentials it may not get far enough to know the request.
    DryRun {
        would_send: Option<Value>,
    },
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Account {
    pub fn new(credentials: Credentials, mut policy: Policy, files: Arc<FilePolicy>) -> Arc<Self> {
        policy.files = files.offer();
        Arc::new(Self { credentials, policy, files, lanes: Lanes::default() })
    }

    /// What budgets and approvals are kept under. Accounts whose address is unknown share one.
    pub fn key(&self) -> String {
        self.credentials.address().unwrap_or_default().to_lowercase()
    }
}

impl Caller {
    pub fn new(account: Arc<Account>) -> Self {
        Self {
            account,
            cancelled: CancellationToken::new(),
            progress: None,
            client: None,
            peer: None,
            approver: None,
        }
    }
}

impl Gateway {
    pub fn new(settings: Settings, catalog: Catalog, rules: Rules, files: FilePolicy) -> Result<Arc<Self>> {
        let sandbox = Sandbox::new(Some(&settings.paths.cache));
        let egress = Egress::new(
            settings.google_endpoint.clone(),
            Web::new(settings.plugins.allowed_origins.clone()),
            settings.calendar_concurrency,
        );
        let (waiting, parked) = Default::default();
        Ok(Arc::new(Self {
            cache: Cache::new(&settings.cache),
            settings,
            catalog,
            rules,
            files: Arc::new(files),
            sandbox,
            egress,
            waiting,
            parked,
        }))
    }

    /// Runs `tool`, which the caller's policy offers.
    pub async fn call(
        self: &Arc<Self>,
        tool: &Arc<Tool>,
        arguments: Map<String, Value>,
        caller: Caller,
    ) -> Envelope {
        let call = Arc::new(Call::new(self, tool, caller, self.settings.timeout));
        let access = Access::begin(call.caller.client.as_deref(), call.caller.peer, &tool.spec.name);
        let _withdrawal = call.links.guard();
        let outcome = tokio::select! {
            biased;
            () = call.caller.cancelled.cancelled() => {
                Err(call.interrupted(Failure::new(Exit::Cancelled, "the call was cancelled")))
            }
            () = call.deadline.passed() => Err(call.interrupted(call.timed_out())),
            outcome = call.run(arguments) => outcome,
        };
        if let Err(failure) = &outcome {
            audit::call_failed(&call, failure);
        }
        call.links.withdraw().await.iter().for_each(|warning| call.note(warning));
        access.end(outcome.as_ref().map_or_else(|failure| failure.exit.name(), |_| "ok"));
        let notes = std::mem::take(&mut *lock(&call.notes));
        call.presenter().present(outcome, notes)
    }
}

impl Call {
    fn new(gateway: &Arc<Gateway>, tool: &Arc<Tool>, caller: Caller, timeout: Duration) -> Self {
        Self {
            gateway: gateway.clone(),
            tool: tool.clone(),
            caller,
            deadline: Deadline::after(timeout),
            usage: Usage::default(),
            links: TemporaryLinks::default(),
            recall: Recall::of(tool),
            refusal_recorded: AtomicBool::new(false),
            notes: Mutex::default(),
        }
    }

    /// For requests that the host makes to clean up after `tool`. No caller can cancel them.
    pub fn chore(
        gateway: &Arc<Gateway>,
        tool: &Arc<Tool>,
        account: &Arc<Account>,
        timeout: Duration,
    ) -> Self {
        Self::new(gateway, tool, Caller::new(account.clone()), timeout)
    }

    pub fn settings(&self) -> &Settings {
        &self.gateway.settings
    }

    pub fn account(&self) -> &Account {
        &self.caller.account
    }

    pub fn presenter(&self) -> Presenter<'_> {
        Presenter { tool: &self.tool, settings: self.settings() }
    }

    /// Adds a line of the host's own to the result's `stderr`, once.
    pub fn note(&self, line: &str) {
        let mut notes = lock(&self.notes);
        if !notes.iter().any(|known| known == line) {
            notes.push(line.to_owned());
        }
    }

    pub fn report(&self, progress: Progress) {
        if let Some(sender) = &self.caller.progress {
            sender.send_replace(Some(progress));
        }
    }

    async fn run(self: &Arc<Self>, arguments: Map<String, Value>) -> Result<Reply, Failure> {
        let arguments = self.account().policy.lock_arguments(&self.tool, arguments)?;
        let arguments = arguments::check(&self.tool, arguments)?;
        policy::admit(&self.gateway, self.account(), &self.tool)?;
        let outcome = match &self.tool.runner {
            Runner::Plugin(plugin) => match self.gateway.sandbox.run(plugin, self, &arguments).await {
                // The label, sheet or calendar that it could not find may be newer than the cache.
                Err(Stop::Failed(failure))
                    if matches!(failure.category, Category::NotFound | Category::InvalidInput)
                        && self.recall.forbid() =>
                {
                    self.gateway.sandbox.run(plugin, self, &arguments).await
                }
                outcome => outcome,
            },
            Runner::Host(run) => run(self.clone(), arguments.clone()).await.map_err(Stop::from),
        };
        match outcome {
            Ok(reply) => Ok(self.settings().projection.apply(&self.tool, &arguments, reply)),
            Err(Stop::Failed(failure)) => Err(failure),
            Err(Stop::DryRun { would_send }) => {
                let op = policy::gog::operation(&self.tool);
                let mut preview = json!({"dry_run": true, "op": op, "request": arguments});
                if let Some(request) = would_send {
                    preview["would_send"] = request;
                }
                Ok(preview.into())
            }
        }
    }

    fn timed_out(&self) -> Failure {
        let seconds = self.settings().timeout.as_secs();
        Failure::new(Exit::Timeout, format!("{} timed out after {seconds} s", self.tool.spec.name))
            .with_hint("Ask for less at once, or start the server with a larger --timeout-seconds.")
    }

    /// A call that is cut short after a write has left cannot simply be repeated.
    pub fn interrupted(&self, failure: Failure) -> Failure {
        if !self.usage.has_written() {
            return failure;
        }
        let mut failure = failure.with_hint(
            "A change had already been sent, so the outcome is unknown. Read the item back before trying again.",
        );
        failure.outcome_unknown = true;
        failure
    }
}

/// Locks data that a panic elsewhere cannot have left half-changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
