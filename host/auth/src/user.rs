//! Refresh tokens in use: one that this process was handed, or one from the store, which a sign-in from the chat
//! can supply.

use std::sync::{Arc, Mutex, OnceLock};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use gatehouse_base::{Exit, Failure, Secret, lock, off_thread, unique_name};
use gatehouse_google::Scopes;

use crate::consent::{Ask, SignedIn};
use crate::formats::Grant;
use crate::issuer::{Issuer, Tokens};
use crate::loopback::{self, Loopback};
use crate::setup::Setup;
use crate::store::{Entry, Place};

/// Keeps the refresh token with which Google has replaced the last.
pub type SaveToken = Box<dyn Fn(Secret) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

/// A grant that is not in our store: from a token file, gcloud or the team's database.
pub struct Supplied {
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

/// A sign-in that goes on when its call ends, since clients give up on a call sooner than people finish.
#[derive(Clone)]
pub struct PendingSignIn {
    pub url: String,
    pub browser_opened: bool,
    pub done: Shared<BoxFuture<'static, Result<(), Failure>>>,
}

/// An account in the store, which is consulted on every use so that a sign-in or sign-out applies at once.
pub struct Stored {
    pub setup: Arc<Setup>,
    /// Once set, this process serves no other account.
    pub pinned: OnceLock<String>,
    /// The sign-in that `google_authenticate` began.
    pending: tokio::sync::Mutex<Option<PendingSignIn>>,
    /// What the index held when it was last read, for those who must not wait for the disk.
    last_read: Mutex<Option<Option<Entry>>>,
    /// Spares the keyring while the index still points to the same token.
    loaded: Mutex<Option<(Place, Grant)>>,
}

impl Supplied {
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
            *lock(&self.serial) = unique_name();
        }
    }

    pub async fn renew(self: Arc<Self>, issuer: Issuer) -> Result<Tokens, Failure> {
        let grant = lock(&self.grant).clone();
        let tokens = issuer.refresh(&grant).await?;
        if let Some(new) = tokens.replacement_for(&grant) {
            lock(&self.grant).refresh_token = new.clone();
            if let Some(save) = &self.save
                && let Err(failure) = save(new).await
            {
                warn_unsaved(&failure);
            }
        }
        Ok(tokens)
    }
}

impl Stored {
    pub fn new(setup: Arc<Setup>, named: Option<&str>) -> Self {
        let pinned = named.map_or_else(OnceLock::new, |named| named.to_owned().into());
        Self {
            setup,
            pinned,
            pending: Default::default(),
            last_read: Mutex::default(),
            loaded: Mutex::default(),
        }
    }

    /// The account's sign-in as it is now. With no account named, the first default that there is gets pinned.
    pub fn entry(&self) -> Result<Option<Entry>, Failure> {
        let entry = self.read_entry();
        *lock(&self.last_read) = Some(entry.clone().ok().flatten());
        entry
    }

    /// The same, off the thread that serves other calls.
    pub async fn reload(self: &Arc<Self>) -> Result<Option<Entry>, Failure> {
        let stored = self.clone();
        off_thread(move || stored.entry()).await
    }

    /// The sign-in as it was last read. Only the first use reads the disk.
    pub fn known_entry(&self) -> Option<Entry> {
        let known = lock(&self.last_read).clone();
        known.unwrap_or_else(|| self.entry().ok().flatten())
    }

    fn read_entry(&self) -> Result<Option<Entry>, Failure> {
        let mut index = self.setup.store.index()?;
        if self.pinned.get().is_none()
            && let Some(default) = self.setup.default_account(&index)
        {
            _ = self.pinned.set(default.value);
        }
        let Some(email) = self.pinned.get() else { return Ok(None) };
        let client = self.setup.client_name(&index, Some(email)).value;
        Ok(index.take(&client, email))
    }

    pub fn address(&self) -> Option<String> {
        if self.pinned.get().is_none() {
            self.known_entry();
        }
        self.pinned.get().cloned()
    }

    /// The sign-in that is under way, or else a new one that asks for `scopes`.
    pub async fn sign_in(self: &Arc<Self>, issuer: Issuer, scopes: Scopes) -> Result<PendingSignIn, Failure> {
        let mut slot = self.pending.lock().await;
        match slot.clone().filter(|pending| pending.done.peek().is_none()) {
            Some(pending) => Ok(pending),
            None => Ok(slot.insert(begin(self, issuer, scopes).await?).clone()),
        }
    }

    pub async fn renew(self: Arc<Self>, issuer: Issuer, entry: Entry) -> Result<Tokens, Failure> {
        let store = &self.setup.store;
        // The keyring may take long, so it is read before other processes are made to wait.
        self.grant(&entry).await?;
        let _turn = store.refresh_turn().await;
        let entry = self.reload().await?.filter(|now| now.serial == entry.serial).unwrap_or(entry);
        let mut grant = self.grant(&entry).await?;
        // The console can replace a client's secret without ending its grants.
        if let Ok(Some(current)) = self.setup.oauth_client(&store.load_index().await?, &entry.client)
            && current.value.id == grant.client.id
            && !current.value.lacks_secret()
        {
            grant.client = current.value;
        }
        let tokens = issuer.refresh(&grant).await?;
        if let Some(new) = tokens.replacement_for(&grant) {
            grant.refresh_token = new;
            let place = store.rotate(&entry, grant.clone()).await.unwrap_or_else(|failure| {
                warn_unsaved(&failure);
                entry.token
            });
            *lock(&self.loaded) = Some((place, grant));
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

async fn begin(stored: &Arc<Stored>, issuer: Issuer, scopes: Scopes) -> Result<PendingSignIn, Failure> {
    let setup = &stored.setup;
    let (index, account) = (setup.store.load_index().await?, stored.address());
    let name = setup.client_name(&index, account.as_deref()).value;
    let client = setup.oauth_client(&index, &name).map_err(|error| Failure::usage(format!("{error:#}")))?;
    let client = client.map(|client| client.value).filter(|client| !client.lacks_secret()).ok_or_else(|| {
        Failure::new(Exit::AuthRequired, "OAuth client credentials missing").with_hint(
            "Create a Desktop client at https://console.cloud.google.com/auth/clients and start the server with \
             GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET, or run `gatehouse auth login`, which explains each step.",
        )
    })?;
    setup.store.check_writable().await?;

    let ask = Ask { client, scopes, account, keep_granted: stored.reload().await?.is_some() };
    let flow = Loopback::listen(issuer, ask, None).await?;
    let url = flow.url.clone();
    let stored = stored.clone();
    let done = flow.finish(setup.consent_timeout, move |signed_in| keep(stored, signed_in)).boxed().shared();
    tokio::spawn(done.clone());
    Ok(PendingSignIn { browser_opened: loopback::open_browser(&url).await, url, done })
}

async fn keep(stored: Arc<Stored>, signed_in: SignedIn) -> Result<(), Failure> {
    let setup = &stored.setup;
    signed_in.check_is(Some(stored.pinned.get_or_init(|| signed_in.email.clone())))?;
    let client = setup.client_name(&setup.store.load_index().await?, Some(&signed_in.email)).value;
    setup.store.add(client, signed_in).await?;
    stored.reload().await.map(drop)
}
