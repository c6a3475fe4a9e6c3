//! A server for many people: an OAuth 2.1 authorization server in front of Google's, and the gate to `/mcp`.
//!
//! A client is found in `clients`. `consent` asks the person, and `sign_in` takes them to Google and back, which
//! makes a grant. `tokens` turns that into tokens, and `members` turns a token into that person's seat.

mod clients;
mod consent;
mod database;
mod flags;
mod identity;
mod keys;
mod members;
mod page;
mod params;
mod rate;
mod sign_in;
mod store;
mod tokens;
pub mod users;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
pub use flags::Flags;
use gatehouse_emulator::oauth;
use identity::Admission;
use keys::Keys;
use members::Members;
use rate::RateLimit;
use serde_json::{Value, json};
use store::Store;
use tokio::sync::Semaphore;

use crate::auth::{CALLBACK_PATH, OAuthClient, Setup};
use crate::call::Gateway;
use crate::config::{Settings, Var};
use crate::serve::{self, Peer, Refusal, Site};

/// For a request to an OAuth endpoint.
const MAX_BODY_BYTES: usize = 32 << 10;

/// Client ID metadata documents being fetched at once.
const MAX_FETCHES: usize = 16;

const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const AUTHORIZE: &str = "/oauth/authorize";
const RECONNECT: &str = "/oauth/reconnect";

struct Team {
    gateway: Arc<Gateway>,
    site: Arc<Site>,
    /// The public origin. Every address that we give out starts with it, whatever a request's headers say.
    base: String,
    google: OAuthClient,
    keys: Keys,
    store: Store,
    admission: Admission,
    members: Members,
    per_address: RateLimit,
    per_user: RateLimit,
    fetches: Semaphore,
}

/// Also gives the public origin.
pub async fn routes(flags: &Flags, gateway: Arc<Gateway>, site: &Arc<Site>) -> Result<(Router, String)> {
    let team = Arc::new(Team::new(flags, gateway, site).await?);
    tokio::spawn(team.clone().sweep());
    eprintln!("People add {} to their MCP client", team.resource());
    eprintln!("The OAuth client at Google must list {}{CALLBACK_PATH}", team.base);
    let oauth = Router::new()
        .route(RESOURCE_METADATA, get(|team| resource_metadata(team, "")))
        .route(&format!("{RESOURCE_METADATA}/mcp"), get(|team| resource_metadata(team, "/mcp")))
        .route("/.well-known/oauth-authorization-server", get(server_metadata))
        .route("/oauth/register", post(clients::register))
        .route(AUTHORIZE, get(consent::ask).post(consent::answer))
        .route(RECONNECT, get(consent::reconnect))
        .route(CALLBACK_PATH, get(sign_in::callback))
        .route("/oauth/token", post(tokens::issue))
        .route("/oauth/revoke", post(tokens::revoke))
        .route_layer(from_fn_with_state(team.clone(), limit))
        .with_state(team.clone());
    let mcp = site.mcp_routes().route_layer(from_fn_with_state(team.clone(), members::gate));
    Ok((oauth.merge(mcp).merge(serve::common_routes()), team.base.clone()))
}

impl Team {
    async fn new(flags: &Flags, gateway: Arc<Gateway>, site: &Arc<Site>) -> Result<Self> {
        let Gateway { settings, rules, catalog, files, .. } = &*gateway;
        ensure!(
            settings.variables.get(Var::ServerToken).is_none(),
            "MCP_SERVER_TOKEN is for a server with one user; unset it, or drop --oauth"
        );
        ensure!(
            !files.is_full(),
            "--oauth refuses full file access, as users would share it; use --file-access roots"
        );
        let (base, google) = (flags.base(&settings.variables)?, google_client(settings)?);
        let everyone = rules.for_account(None)?;
        if !rules.varies_by_account() {
            everyone.admit_server(catalog)?;
        }
        let place = database::Place::of(settings)?;
        let keys = Keys::load(settings, place.is_shared())?;
        let store = Store::open(place).await?;
        ensure!(
            store.any_user().await?.is_none_or(|user| keys.open_token(&user).is_some()),
            "this storage key is not the one that encrypted the database; restore STORAGE_ENCRYPTION_KEY or \
             team/keys.json, or run `host users revoke --all` and have everyone sign in again"
        );
        if flags.allow_user.is_empty() {
            tracing::warn!(
                "anyone whom Google lets use your OAuth client can sign in; limit that with --allow-user"
            );
        }
        Ok(Self {
            gateway: gateway.clone(),
            site: site.clone(),
            base,
            google,
            keys,
            store,
            admission: Admission(flags.allow_user.clone()),
            members: Members::default(),
            per_address: RateLimit::per_minute(flags.oauth_rate_limit),
            per_user: RateLimit::per_minute(flags.user_rate_limit),
            fetches: Semaphore::new(MAX_FETCHES),
        })
    }

    /// The audience of every token.
    fn resource(&self) -> String {
        format!("{}/mcp", self.base)
    }

    /// Clients name this one server by any of its addresses.
    fn check_resource(&self, params: &params::Params) -> Result<(), Refusal> {
        let is_ours = |resource: &str| {
            matches!(resource.trim_end_matches('/').strip_prefix(&self.base), Some("" | "/mcp" | "/sse"))
        };
        let refusal =
            || Refusal::bad("invalid_target", format!("The only resource here is {}.", self.resource()));
        params.all("resource").all(is_ours).then_some(()).ok_or_else(refusal)
    }

    async fn sweep(self: Arc<Self>) {
        loop {
            tokio::time::sleep(SWEEP_INTERVAL).await;
            if let Err(error) = self.store.forget_expired().await {
                tracing::warn!("cannot remove what has expired: {error:#}");
            } else if let Err(error) = self.members.vacate(&self.store).await {
                tracing::warn!("cannot list the users: {error:#}");
            }
        }
    }
}

fn google_client(settings: &Settings) -> Result<OAuthClient> {
    if settings.demo {
        return Ok(OAuthClient::new(oauth::CLIENT_ID, oauth::CLIENT_SECRET));
    }
    let client = Setup::new(settings)?.client_from_variables()?.map(|client| client.value);
    client.filter(|client| !client.lacks_secret()).context(
        "--oauth needs a Google OAuth client of type Web: set GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET, or \
         CREDENTIALS_PATH",
    )
}

/// Anyone can reach the OAuth endpoints.
async fn limit(
    State(team): State<Arc<Team>>,
    Extension(Peer(peer)): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    team.per_address.admit(rate::network(peer))?;
    let (head, body) = request.into_parts();
    let (bytes, _) = serve::admit(&[], body, MAX_BODY_BYTES).await?;
    Ok(next.run(Request::from_parts(head, Body::from(bytes))).await)
}

/// RFC 9728.
async fn resource_metadata(State(team): State<Arc<Team>>, path: &str) -> Json<Value> {
    Json(json!({
        "resource": format!("{}{path}", team.base),
        "resource_name": "Gatehouse",
        "authorization_servers": [team.base],
        "bearer_methods_supported": ["header"],
    }))
}

/// RFC 8414.
async fn server_metadata(State(team): State<Arc<Team>>) -> Json<Value> {
    let at = |path| format!("{}{path}", team.base);
    Json(json!({
        "issuer": team.base,
        "authorization_endpoint": at(AUTHORIZE),
        "token_endpoint": at("/oauth/token"),
        "registration_endpoint": at("/oauth/register"),
        "revocation_endpoint": at("/oauth/revoke"),
        "response_types_supported": ["code"],
        "grant_types_supported": clients::GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": clients::AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": clients::AUTH_METHODS,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// A fault of the server's. Its cause is for the operator, not for whoever asked.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        tracing::error!("{error:#}");
        Self::unavailable("The server cannot do this now, and its log says why. Try again shortly.")
    }
}
