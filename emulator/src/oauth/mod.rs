//! Google's sign-in: the consent page, the token endpoint, OpenID Connect and a metadata server.
//!
//! The consent page has no form. It answers at once as [`OAuth`]'s settings say.

mod consent;
mod control;
mod identity;
mod token;

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::http::{Response, logged, under_faults};
use crate::state::{Shared, State};
use crate::{Blob, Request, new_id};

/// The id of the Desktop client that is always registered.
pub const CLIENT_ID: &str = "1234-emulated.apps.googleusercontent.com";
/// That client's secret.
pub const CLIENT_SECRET: &str = "emulated-client-secret";
/// The address of the service account, which is also the metadata server's.
pub const SERVICE_ACCOUNT: &str = "robot@fictional-project.example.com";

/// How sign-in behaves. Change it with [`crate::Emulator::with_oauth`]. Scopes may be short names.
#[derive(Default)]
pub struct OAuth {
    /// Who consents. Otherwise it is the `login_hint`, or the default account.
    pub user: Option<String>,
    /// The user refuses.
    pub deny: bool,
    /// Scopes that the user unticks.
    pub unticked: Vec<&'static str>,
    /// Scopes granted without being asked for.
    pub extra_scopes: Vec<&'static str>,
    /// Each refresh replaces the refresh token.
    pub rotate_refresh_tokens: bool,
    /// How long access tokens last, if not Google's 3,599 seconds.
    pub token_seconds: Option<i64>,
    /// How far Google's clock is ahead of this machine's.
    pub clock_skew: SignedDuration,
    /// Scopes for which the service account may act as any user.
    pub delegated_scopes: Vec<&'static str>,
    /// Registered clients besides [`CLIENT_ID`], by id.
    pub clients: HashMap<String, Client>,
    codes: HashMap<String, consent::Code>,
    refresh_tokens: HashMap<String, Grant>,
    issued: Vec<String>,
}

/// An OAuth client in the console.
#[derive(Clone)]
pub struct Client {
    /// Its secret.
    pub secret: String,
    /// A Web client's exact redirect URIs. Empty for a Desktop client, which may use any loopback address.
    pub redirect_uris: Vec<String>,
}

/// What a user allowed a client.
#[derive(Clone)]
struct Grant {
    client_id: String,
    email: String,
    scopes: Vec<String>,
}

impl OAuth {
    fn client(&self, id: &str) -> Option<Client> {
        let built_in = || Client { secret: CLIENT_SECRET.to_owned(), redirect_uris: Vec::new() };
        self.clients.get(id).cloned().or_else(|| (id == CLIENT_ID).then(built_in))
    }

    fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_skew
    }

    fn new_secret(&mut self, prefix: &str) -> String {
        self.issued.push_mut(format!("{prefix}emulated-{}", new_id(32))).clone()
    }

    fn new_refresh_token(&mut self, grant: Grant) -> String {
        let token = self.new_secret("1//");
        self.refresh_tokens.insert(token.clone(), grant);
        token
    }
}

/// An OAuth error: status, code and description.
struct Refusal(u16, &'static str, String);

type Outcome = Result<Response, Refusal>;

fn refuse<T>(status: u16, code: &'static str, description: &str) -> Result<T, Refusal> {
    Err(Refusal(status, code, description.to_owned()))
}

fn answer(body: Value) -> Outcome {
    Ok(Response::json(200, &body))
}

/// A sign-in endpoint: its id in the log, and its handler.
pub(crate) struct Route(&'static str, fn(&mut State, &Request) -> Outcome);

impl Route {
    pub(crate) fn of(request: &Request) -> Option<Self> {
        Some(match (request.verb.as_str(), request.path.as_str()) {
            ("GET", "/o/oauth2/v2/auth" | "/o/oauth2/auth") => Self("oauth.authorize", consent::page),
            ("POST", "/token") => Self("oauth.token", token::grant),
            ("POST", "/revoke") => Self("oauth.revoke", token::revoke),
            (_, "/tokeninfo") => Self("oauth.tokeninfo", identity::token_info),
            (_, "/v1/userinfo" | "/oauth2/v3/userinfo") => Self("oauth.userinfo", identity::user_info),
            ("GET", "/oauth2/v3/certs") => Self("oauth.certs", identity::certs),
            ("GET", "/.well-known/openid-configuration") => {
                Self("oauth.configuration", identity::configuration)
            }
            ("GET", path) if path.starts_with("/computeMetadata/v1/") => {
                Self("oauth.metadata", token::metadata)
            }
            _ => return None,
        })
    }

    /// Form fields are logged among the parameters.
    pub(crate) async fn serve(self, shared: &Shared, mut request: Request, body: Blob) -> Response {
        request.method = self.0.to_owned();
        request.params.extend(url::form_urlencoded::parse(&body.bytes()).into_owned());
        let apply = async |_| {
            let state = &mut *shared.lock();
            let response = self.1(state, &request).unwrap_or_else(|Refusal(status, code, description)| {
                Response::json(status, &json!({"error": code, "error_description": description}))
            });
            response.header("Date", state.oauth.now().strftime("%a, %d %b %Y %H:%M:%S GMT").to_string())
        };
        logged(shared, &request, under_faults(shared, &request, apply)).await
    }
}
