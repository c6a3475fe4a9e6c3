//! Refresh tokens in use: one from the store, or one that this process was handed.

use std::sync::{Arc, Mutex, OnceLock};

use futures_util::future::BoxFuture;

use super::issuer::{Issuer, Tokens};
use super::setup::Setup;
use super::store::{Entry, Place};
use super::tool::Pending;
use super::{Grant, Scopes, Secret};
use crate::call::lock;
use crate::failure::Failure;

/// Keeps the refresh token with which Google has replaced the last.
pub type SaveToken = Box<dyn Fn(Secret) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

/// A grant that is not in our store.
pub struct Held {
    pub grant: Mutex<Grant>,
    pub email: Option<String>,
    pub scopes: Option<Scopes>,
    /// A sentence on what to do when the grant is dead or too narrow.
    pub remedy: String,
    pub reconnect_url: Option<String>,
    pub quota_project: Option<String>,
    pub from_gcloud: bool,
    /// Without it, a replaced token lasts until the process ends.
    pub save: Option<SaveToken>,
    /// Changes with each new sign-in, so that no access token of an earlier one is used.
    pub serial: Mutex<String>,
}

/// An account in the store, which is consulted on every use so that a sign-in or sign-out applies at once.
pub struct Stored {
    pub setup: Arc<Setup>,
    /// Once set, this process serves no other account.
    pub pinned: OnceLock<String>,
    /// The sign-in that `google_authenticate` began.
    pub pending: tokio::sync::Mutex<Option<Pending>>,
    /// Spares the keyring while the index still points to the same token.
    loaded: Mutex<Option<(Place, Grant)>>,
}

impl Held {
    pub fn new(grant: Grant, remedy: String) -> Self {
        let grant = Mutex::new(grant);
        Self {
            grant,
            remedy,
            email: None,
            scopes: None,
            reconnect_url: None,
            quota_project: None,
            from_gcloud: false,
            save: None,
            serial: Mutex::default(),
        }
    }

    /// Takes the refresh token of a new sign-in. One that this process saved itself changes nothing.
    pub fn replace(&self, refresh_token: Secret) {
        let mut grant = lock(&self.grant);
        if grant.refresh_token != refresh_token {
            grant.refresh_token = refresh_token;
            *lock(&self.serial) = super::secret::unique_name();
        }
    }

    pub async fn renew(self: Arc<Self>, issuer: Issuer) -> Result<Tokens, Failure> {
        let grant = lock(&self.grant).clone();
        let tokens = issuer.refresh(&grant).await?;
        if let Some(new) = tokens.replacement_for(&grant) {
            lock(&self.grant).refresh_token = new.clone();
            if let Some(save) = &self.save {
                _ = save(new).await.inspect_err(warn_unsaved);
            }
        }
        Ok(tokens)
    }
}

impl Stored {
    pub fn new(setup: Arc<Setup>, named: Option<&str>) -> Self {
        let pinned = named.map_or_else(OnceLock::new, |named| named.to_owned().into());
        Self { setup, pinned, pending: Default::default(), loaded: Mutex::default() }
    }

    /// The account's sign-in as it is now. With no account named, the first default that there is gets pinned.
    pub fn entry(&self) -> Result<Option<Entry>, Failure> {
        let mut index = self.setup.store.index()?;
        let default =
            || self.setup.default_account(&index).map(|found| self.pinned.get_or_init(|| found.value));
        let Some(email) = self.pinned.get().or_else(default) else { return Ok(None) };
        let client = self.setup.client_name(&index, Some(email)).value;
        Ok(index.take(&client, email))
    }

    pub fn address(&self) -> Option<String> {
        if self.pinned.get().is_none() {
            _ = self.entry();
        }
        self.pinned.get().cloned()
    }

    pub async fn renew(self: Arc<Self>, issuer: Issuer, entry: Entry) -> Result<Tokens, Failure> {
        let store = &self.setup.store;
        // The keyring may take long, so it is read before other processes are made to wait.
        self.grant(&entry).await?;
        let _turn = store.refresh_turn().await;
        let entry = self.entry()?.filter(|now| now.serial == entry.serial).unwrap_or(entry);
        let mut grant = self.grant(&entry).await?;
        // The console can replace a client's secret without ending its grants.
        if let Ok(Some(current)) = self.setup.oauth_client(&store.index()?, &entry.client)
            && current.value.id == grant.client.id
            && !current.value.lacks_secret()
        {
            grant.client = current.value;
        }
        let tokens = issuer.refresh(&grant).await?;
        if let Some(new) = tokens.replacement_for(&grant) {
            grant.refresh_token = new;
            let place = store.rotate(&entry, grant.clone()).await.inspect_err(warn_unsaved);
            *lock(&self.loaded) = Some((place.unwrap_or(entry.token), grant));
        }
        Ok(tokens)
    }

    async fn grant(&self, entry: &Entry) -> Result<Grant, Failure> {
        let loaded = lock(&self.loaded).clone();
        if let Some((_, grant)) = loaded.filter(|(place, _)| *place == entry.token) {
            return Ok(grant);
        }
        let grant = self.setup.store.grant(entry).await?;
        *lock(&self.loaded) = Some((entry.token.clone(), grant.clone()));
        Ok(grant)
    }
}

fn warn_unsaved(failure: &Failure) {
    tracing::warn!("Google replaced the refresh token, and the new one will last only until exit: {failure}");
}
