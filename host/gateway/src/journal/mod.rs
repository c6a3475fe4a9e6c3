//! The journal: each write with what it changed, kept so that it can be undone.
//!
//! A [`Journal`] is one account's. On first use it finds its owner and keys, which make a [`Store`]. That keeps
//! [`Entry`]s in a [`Database`]: a local file, or the team's.

mod database;
mod entry;
mod notes;
mod owner;
mod runs;
mod store;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use database::LocalFile;
pub use database::{Cell, Database};
pub use entry::{Attempt, Beginning, Ending, Entry, Head};
use gatehouse_auth::{Credentials, SealingKey};
use gatehouse_base::{Failure, lock, unique_name};
use gatehouse_egress::Egress;
pub use notes::CallNotes;
use runs::Runs;
pub use store::{Limits, Store, now};
use tokio::sync::OwnedMutexGuard;

/// How often a running server deletes what has expired.
const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

pub struct JournalOptions {
    /// False under `--no-undo`.
    pub records: bool,
    pub limits: Limits,
    /// Whether the process serves many runs, as it does over HTTP.
    pub many_runs: bool,
    /// Where a key can be kept. The demo has no such place.
    pub secrets: Option<gatehouse_auth::Store>,
}

/// What the journals of all accounts in a process share.
pub struct Journals {
    pub options: JournalOptions,
    file: Arc<LocalFile>,
    /// This process's run.
    run: String,
}

pub struct Journal {
    shared: Arc<Journals>,
    credentials: Arc<Credentials>,
    store: tokio::sync::OnceCell<Arc<Store>>,
    in_team: OnceLock<Arc<Store>>,
    runs: Runs,
    /// Whether something will ask Google whose the token is.
    proof_is_due: AtomicBool,
    /// The items that are being written to.
    busy: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
}

impl Journals {
    /// Touches no file yet.
    pub fn new(options: JournalOptions, state: &Path) -> Arc<Self> {
        let file = Arc::new(LocalFile::new(state.join("journal").join("journal.db")));
        Arc::new(Self { options, file, run: unique_name() })
    }

    /// Deletes what has expired from the local file, for as long as the process runs.
    pub async fn sweep(self: Arc<Self>) {
        loop {
            if let Err(failure) = store::forget_expired(&*self.file).await {
                tracing::warn!("cannot remove what has expired: {failure}");
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }

    /// Empties the local file, whoever's records it holds. Gives their number.
    pub async fn purge(&self) -> Result<usize, Failure> {
        Ok(self.file.query("DELETE FROM journal RETURNING id", Vec::new()).await?.len())
    }
}

impl Journal {
    pub fn new(shared: Arc<Journals>, credentials: Arc<Credentials>) -> Self {
        let (store, in_team, runs, proof_is_due, busy) = Default::default();
        Self { shared, credentials, store, in_team, runs, proof_is_due, busy }
    }

    /// Keeps it in a team's database, under the user's `sub`.
    pub fn keep_in(&self, database: Arc<dyn Database>, subject: &str, key: Arc<SealingKey>) {
        self.in_team.get_or_init(|| {
            Arc::new(Store::new(
                database,
                format!("user {subject}"),
                vec![key],
                true,
                self.shared.options.limits,
            ))
        });
    }

    pub fn records(&self) -> bool {
        self.shared.options.records
    }

    pub(crate) async fn store(&self) -> Result<&Arc<Store>, Failure> {
        if let Some(store) = self.in_team.get() {
            return Ok(store);
        }
        let open = async || {
            let Journals { options, file, .. } = &*self.shared;
            let owner = owner::of(&self.credentials).await?;
            let keys = owner::keys(&self.credentials, options.secrets.as_ref()).await;
            Ok(Arc::new(Store::new(file.clone(), owner, keys, false, options.limits)))
        };
        self.store.get_or_try_init(open).await
    }

    /// Asks Google whose a bare token is, and files the token's records under that address too. Another
    /// token of the same account then finds them.
    pub(crate) async fn prove_owner(&self, egress: &Egress) -> Result<Option<String>, Failure> {
        let store = self.store().await?;
        if !owner::is_token(&store.owner) {
            return Ok(None);
        }
        if let Some(account) = store.filed_under().await? {
            return Ok(Some(account));
        }
        let Ok(access) = self.credentials.access(None).await else { return Ok(None) };
        let Some(address) = egress.owner_of(&access.token).await else { return Ok(None) };
        let account = owner::of_address(&address);
        store.file_under(&account).await?;
        Ok(Some(account))
    }

    /// True once, for a journal that belongs to a bare token.
    pub(crate) fn wants_proof(&self) -> bool {
        self.store.get().is_some_and(|store| owner::is_token(&store.owner))
            && !self.proof_is_due.swap(true, Relaxed)
    }

    /// Proves the owner if this process has written, since its token will not last.
    pub async fn file_under_owner(&self, egress: &Egress) {
        const PATIENCE: Duration = Duration::from_secs(2);
        if self.store.initialized() {
            _ = tokio::time::timeout(PATIENCE, self.prove_owner(egress)).await;
        }
    }

    /// Removes a team user's records, and gives their number.
    pub async fn purge(&self) -> Result<usize, Failure> {
        self.store().await?.purge().await
    }

    /// Any call keeps its client's run going.
    pub(crate) fn note_call(&self, client: &str) {
        if self.shared.options.many_runs {
            self.runs.touch(client, now());
        }
    }

    /// The run to which a write by `client` belongs.
    pub(crate) async fn run_of(&self, client: &str) -> Result<String, Failure> {
        if !self.shared.options.many_runs {
            return Ok(self.shared.run.clone());
        }
        let (since, new_run) = self.runs.touch(client, now());
        // It may have begun on another replica, or before a restart.
        Ok(self.store().await?.latest_run(client, since).await?.unwrap_or(new_run))
    }

    /// Makes this process's writes to the same item take turns, so that none lands between another and its reads.
    /// All take their items in the same order, so no two wait for each other.
    pub(crate) async fn take_turns(&self, items: BTreeSet<String>) -> Vec<OwnedMutexGuard<()>> {
        let turns: Vec<_> = {
            let mut busy = lock(&self.busy);
            busy.retain(|_, turn| turn.strong_count() > 0);
            let turn_of = |item| {
                let turn = busy.get(&item).and_then(Weak::upgrade).unwrap_or_default();
                busy.insert(item, Arc::downgrade(&turn));
                turn
            };
            items.into_iter().map(turn_of).collect()
        };
        let mut taken = Vec::new();
        for turn in turns {
            taken.push(turn.lock_owned().await);
        }
        taken
    }
}
