//! What all of a team server's requests share.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Result, ensure};
use gatehouse_auth::{OAuthClient, Supplied};
use gatehouse_gateway::{Account, Gateway};
use gatehouse_google::Scopes;

use super::base_url::BaseUrl;
use super::database::Place;
use super::documents::Documents;
use super::identity::{Admission, Allowed};
use super::keys::Keys;
use super::params::Params;
use super::rate::RateLimit;
use super::store::Store;
use crate::http::{Endpoint, Refusal, Site};

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";

pub const TOKEN: &str = "/oauth/token";

pub const REVOKE: &str = "/oauth/revoke";

pub const AUTHORIZE: &str = "/oauth/authorize";

pub const RECONNECT: &str = "/oauth/reconnect";

/// The operator's settings for a team server.
pub struct TeamOptions {
    pub base: BaseUrl,
    pub google: OAuthClient,
    pub database: Place,
    /// The signing key and the storage key, where the operator gives them.
    pub keys: [Option<String>; 2],
    /// Where keys that the operator does not give are kept.
    pub directory: PathBuf,
    pub allowed_users: Vec<Allowed>,
    pub user_rate_limit: NonZeroU32,
    pub oauth_rate_limit: NonZeroU32,
}

pub struct Team {
    pub gateway: Arc<Gateway>,
    pub site: Arc<Site>,
    /// Every address that we give out starts with it, whatever a request's headers say.
    pub base: BaseUrl,
    pub google: OAuthClient,
    pub keys: Keys,
    pub store: Store,
    pub admission: Admission,
    /// The users who have called this replica, by Google's `sub`.
    pub members: Mutex<HashMap<String, Member>>,
    pub per_address: RateLimit,
    pub per_user: RateLimit,
    pub documents: Documents,
}

pub struct Member {
    pub account: Arc<Account>,
    pub endpoint: Arc<Endpoint>,
    pub supplied: Arc<Supplied>,
    /// As the database had it. It changes with a sign-in on any replica.
    pub sealed_token: String,
    pub used: Instant,
}

impl Team {
    pub async fn new(options: TeamOptions, gateway: Arc<Gateway>, site: &Arc<Site>) -> Result<Self> {
        let Gateway { rules, catalog, files, .. } = &*gateway;
        ensure!(
            !files.is_full(),
            "--oauth refuses full file access, as users would share it; use --file-access roots"
        );

        let everyone = rules.for_account(None)?;
        if !rules.varies_by_account() {
            everyone.admit_server(catalog)?;
        }
        let keys = Keys::load(options.keys, &options.directory, options.database.is_shared())?;
        let store = Store::open(options.database).await?;
        ensure!(
            store.any_user().await?.is_none_or(|user| keys.open_token(&user).is_some()),
            "this storage key is not the one that encrypted the database; restore STORAGE_ENCRYPTION_KEY or \
             team/keys.json, or run `gatehouse users revoke --all` and have everyone sign in again"
        );
        if options.allowed_users.is_empty() {
            tracing::warn!(
                "anyone whom Google lets use your OAuth client can sign in; limit that with --allow-user"
            );
        }
        Ok(Self {
            gateway: gateway.clone(),
            site: site.clone(),
            base: options.base,
            google: options.google,
            keys,
            store,
            admission: Admission(options.allowed_users),
            members: Mutex::default(),
            per_address: RateLimit::per_minute(options.oauth_rate_limit),
            per_user: RateLimit::per_minute(options.user_rate_limit),
            documents: Documents::default(),
        })
    }

    /// The audience of every token.
    pub fn resource(&self) -> String {
        format!("{}/mcp", self.base)
    }

    /// Clients name this one server by any of its addresses.
    pub fn check_resource(&self, params: &Params) -> Result<(), Refusal> {
        let is_ours = |resource| self.base.is_named_by(resource);
        let refusal =
            || Refusal::bad("invalid_target", format!("The only resource here is {}.", self.resource()));
        params.all("resource").all(is_ours).then_some(()).ok_or_else(refusal)
    }

    /// What the tools on offer to this account need, or to anyone.
    pub fn scopes(&self, email: Option<&str>) -> Result<Scopes> {
        Ok(self.gateway.rules.for_account(email)?.scopes(&self.gateway.catalog))
    }
}
