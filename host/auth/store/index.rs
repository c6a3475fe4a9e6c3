//! `sign-ins.json`: who is signed in, and where each token is. Reading it needs no keyring and no lock.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::vault::Place;
use crate::auth::{OAuthClient, Scopes};
use crate::private;

const FILE: &str = "sign-ins.json";
const VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Index {
    version: u64,
    pub accounts: Vec<Entry>,
    /// Each client's default account.
    pub defaults: BTreeMap<String, String>,
    pub aliases: BTreeMap<String, String>,
    pub clients: BTreeMap<String, OAuthClient>,
    pub secrets: BTreeMap<String, Place>,
}

/// One account's sign-in with one named client.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub email: String,
    pub client: String,
    /// Differs for each sign-in, which is how a running server notices a new one.
    pub serial: String,
    /// Unknown only for an import that neither the file nor Google described.
    pub scopes: Option<Scopes>,
    pub signed_in_at: String,
    pub token: Place,
}

impl Entry {
    /// What the token is bound to.
    pub fn owner(&self) -> String {
        owner(&self.client, &self.email)
    }
}

pub fn owner(client: &str, email: &str) -> String {
    format!("token:{client}:{email}")
}

impl Index {
    pub fn read(directory: &Path) -> Result<Self> {
        let path = directory.join(FILE);
        let read = || {
            let bytes = match fs::read(&path) {
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    return Ok(Self::default());
                }
                bytes => bytes?,
            };
            // A parser's message could quote a client secret.
            let damaged = "it is damaged; restore it, or move it away and sign in again";
            let json: Value = serde_json::from_slice(&bytes).ok().context(damaged)?;
            let version = json["version"].as_u64().context(damaged)?;
            ensure!(version == VERSION, "it has format {version}, which needs a newer Gatehouse");
            serde_json::from_value(json).ok().context(damaged)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Changes the file under its lock. Whenever the process dies, the file is wholly old or wholly new.
    pub fn update<T>(directory: &Path, patience: Duration, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let cannot = || format!("cannot write to {}", directory.display());
        let _lock = lock(directory, "write.lock", patience).with_context(cannot)?;
        let mut index = Self::read(directory)?;
        let outcome = change(&mut index);
        index.version = VERSION;
        index.write(directory).with_context(cannot)?;
        Ok(outcome)
    }

    fn write(&self, directory: &Path) -> Result<()> {
        // The name is fixed, so a writer that was killed leaves nothing behind for long.
        let draft = directory.join("sign-ins.new");
        let mut file = private::options().write(true).truncate(true).open(&draft)?;
        file.write_all(&serde_json::to_vec_pretty(self)?)?;
        file.sync_all()?;
        drop(file);
        fs::rename(draft, directory.join(FILE))?;
        #[cfg(unix)]
        File::open(directory)?.sync_all()?;
        Ok(())
    }

    pub fn find(&self, client: &str, email: &str) -> Option<&Entry> {
        self.accounts.iter().find(|entry| entry.client == client && entry.email == email)
    }

    /// Has later sign-ins with this OAuth client come back to `uri`.
    pub fn prefer_redirect(&mut self, client_id: &str, uri: &str) {
        for client in self.clients.values_mut().filter(|client| client.id == client_id) {
            let uris = client.redirect_uris.get_or_insert_default();
            uris.retain(|known| known != uri);
            uris.insert(0, uri.to_owned());
        }
    }

    pub fn take(&mut self, client: &str, email: &str) -> Option<Entry> {
        let at = self.accounts.iter().position(|entry| entry.client == client && entry.email == email)?;
        Some(self.accounts.remove(at))
    }
}

/// Excludes other processes until the file is dropped or this process dies.
pub fn lock(directory: &Path, name: &str, patience: Duration) -> Result<File> {
    private::directory(directory)?;
    let file = private::options().write(true).open(directory.join(name))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) if started.elapsed() > patience => {
                bail!("another process has kept it locked for {} s; let that finish", patience.as_secs())
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}
