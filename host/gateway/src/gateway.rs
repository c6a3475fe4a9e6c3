//! What every call in this process shares.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use gatehouse_auth::{Credentials, Issuer, Source};
use gatehouse_base::{Deadline, Failure, off_thread};
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_egress::{Egress, Sender};
use gatehouse_files::FilePolicy;
use gatehouse_google::public_link;
use gatehouse_policy::{NoSend, Rules, SIGN_IN_TOOL};
use gatehouse_sandbox::Sandbox;

use crate::account::Account;
use crate::approval::Waiting;
use crate::audit::{Log, Recorder, Writer};
use crate::cache::Cache;
use crate::holds::{Holds, Origin};
use crate::journal::{Journal, Journals};
use crate::output::OutputOptions;
use crate::temporary::{self, Cleanup};

pub struct Gateway {
    pub options: GatewayOptions,
    pub catalog: Catalog,
    pub rules: Rules,
    /// For accounts that have no file policy of their own.
    pub files: Arc<FilePolicy>,
    pub sandbox: Sandbox,
    pub egress: Arc<Egress>,
    pub cache: Cache,
    pub audit: Writer,
    pub waiting: Waiting,
}

pub struct GatewayOptions {
    /// The directory of the audit log, the budgets and other records that must survive a restart.
    pub state: PathBuf,
    /// How this server was started, for whoever approves a call that it holds.
    pub origin: Origin,
    pub timeout: Duration,
    pub dry_run: bool,
    pub output: OutputOptions,
    pub journals: Arc<Journals>,
    /// The operator's name for an account whose credentials prove no address: an address or an alias.
    pub account_label: Option<String>,
    /// Whether a result says that a direct access token was used, as gog's does.
    pub announces_direct_token: bool,
    /// Reads the no-send settings afresh, so that they can stop a running server.
    pub no_send: Box<dyn Fn() -> Result<NoSend, Failure> + Send + Sync>,
}

impl Gateway {
    pub fn issuer(&self) -> Issuer {
        Issuer(self.egress.clone())
    }

    /// The account of `source` under its policy. With `in_chat`, a stored sign-in can be made from the chat.
    pub fn account(
        &self,
        source: Source,
        files: Arc<FilePolicy>,
        in_chat: bool,
    ) -> anyhow::Result<Arc<Account>> {
        let (address, stored) = (source.proven_address(), matches!(source, Source::Stored(_)));
        ensure!(
            !(stored && address.is_none() && self.rules.varies_by_account()),
            "resolve account for MCP policy: missing --account"
        );
        let policy = match (&address, &self.options.account_label) {
            (None, Some(label)) => self.rules.for_label((self.options.no_send)()?.address(label))?,
            _ => self.rules.for_account(address.as_deref())?,
        };
        let mut credentials = Credentials::new(source, policy.scopes(&self.catalog), self.issuer());
        credentials.sign_in_tool = (in_chat && stored && policy.offers_newer_tools()).then_some(SIGN_IN_TOOL);
        let credentials = Arc::new(credentials);
        let journal = Journal::new(self.options.journals.clone(), credentials.clone());
        let (holds, known_people) = (Holds::local(&self.options.state), Default::default());
        Ok(Arc::new(Account {
            credentials,
            journal,
            policy,
            files,
            throttle: Arc::default(),
            holds,
            known_people,
            fence: Default::default(),
        }))
    }

    /// The checks that stop an offered tool before it runs.
    pub async fn admit_call(self: &Arc<Self>, account: &Account, tool: &Tool) -> Result<(), Failure> {
        account.policy.admit_call(tool)?;
        if tool.always_mails() { self.admit_mail(account, tool).await } else { Ok(()) }
    }

    /// Whether `tool` may send mail or have Google send some, under the config as it is now.
    pub(crate) async fn admit_mail(self: &Arc<Self>, account: &Account, tool: &Tool) -> Result<(), Failure> {
        account.policy.admit_mail(tool)?;
        let name = account.credentials.address().or_else(|| self.options.account_label.clone());
        let gateway = self.clone();
        off_thread(move || (gateway.options.no_send)()?.admit(name.as_deref())).await
    }

    pub(crate) fn sender(&self, account: &Account, tool: &Arc<Tool>, timeout: Duration) -> Sender {
        Sender {
            egress: self.egress.clone(),
            credentials: account.credentials.clone(),
            throttle: account.throttle.clone(),
            tool: tool.clone(),
            deadline: Deadline::after(timeout),
            progress: None,
            usage: Default::default(),
        }
    }

    pub fn recorder(&self, account: &Account, tool: &Arc<Tool>, client: Option<&str>) -> Recorder {
        Recorder {
            log: (!account.policy.guards().unaudited).then(|| Log::under(&self.options.state)),
            writer: self.audit.clone(),
            account: account.credentials.address(),
            client: client.map(str::to_owned),
            tool: tool.clone(),
        }
    }

    /// For the requests that close a temporary link of `tool`. No caller can cancel them.
    pub(crate) fn cleanup(&self, account: &Account, tool: &Arc<Tool>) -> Cleanup {
        Cleanup {
            sender: self.sender(account, tool, temporary::PATIENCE),
            recorder: self.recorder(account, tool, None),
            directory: self.options.state.join("temporary-links"),
        }
    }

    /// Withdraws the links that a killed process left open for this account.
    pub async fn withdraw_abandoned_links(self: Arc<Self>, account: Arc<Account>) {
        let tool = self.catalog.tools().iter().find(|tool| tool.method(public_link::CREATE).is_some());
        if let Some(tool) = tool.filter(|_| !self.options.dry_run) {
            temporary::withdraw_abandoned(&self.cleanup(&account, tool)).await;
        }
    }
}
