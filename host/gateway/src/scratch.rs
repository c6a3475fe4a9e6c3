//! What the self-test needs in order to work on scratch items: a narrower account, and a way to remove them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gatehouse_base::Answer;
use gatehouse_catalog::Tool;
use gatehouse_egress::send;
use gatehouse_files::FilePolicy;
use gatehouse_google::GoogleRequest;
use gatehouse_packer::Class;
use gatehouse_policy::Guards;

use crate::account::Account;
use crate::fence::FenceMemory;
use crate::gateway::Gateway;
use crate::journal::{Journal, JournalOptions, Journals, Limits};

/// Longer than a quota that is counted by the minute.
const PATIENCE: Duration = Duration::from_secs(90);

impl Account {
    /// The same account under further `guards`. Its journal and its record of what it has made are in `directory`.
    pub fn confined(&self, guards: &Guards, files: Arc<FilePolicy>, directory: &Path) -> Self {
        let limits = Limits { keep: Duration::from_secs(24 * 3600), max_bytes: 1 << 30 };
        let options = JournalOptions { records: true, limits, many_runs: false, secrets: None };
        Self {
            credentials: self.credentials.clone(),
            policy: self.policy.and(guards),
            files,
            throttle: self.throttle.clone(),
            fence: FenceMemory::under(directory),
            journal: Journal::new(Journals::new(options, directory), self.credentials.clone()),
            holds: self.holds.clone(),
            known_people: Default::default(),
        }
    }
}

impl Gateway {
    /// Sends a read or a deletion of the host's own, which passes no stage. A deletion is audited as `tool`'s.
    pub async fn send_own(
        &self,
        account: &Account,
        tool: &Arc<Tool>,
        client: &str,
        request: GoogleRequest,
    ) -> Answer {
        let sender = self.sender(account, tool, PATIENCE);
        if request.method.class == Class::Read {
            return send::one(&sender, &request).await;
        }
        let effects = request.method.api().effects(&request);
        let intent = self.recorder(account, tool, Some(client)).intend(&effects, false).await?;
        let answer = send::repeatable(&sender, &request).await;
        intent.conclude(&effects, &answer);
        self.audit.flush().await;
        answer
    }
}
