//! What sign-in remembers: its settings, clients, codes and grants.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use crate::log::Request;
use crate::stamps::new_id;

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
    /// How far Google's clock is ahead of this machine's.
    pub clock_skew: SignedDuration,
    /// Scopes for which the service account may act as any user.
    pub delegated_scopes: Vec<&'static str>,
    /// Registered clients besides [`CLIENT_ID`], by id.
    pub clients: HashMap<String, Client>,
    pub(crate) codes: HashMap<String, Code>,
    pub(crate) refresh_tokens: HashMap<String, Grant>,
    pub(crate) issued: Vec<String>,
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
pub(crate) struct Grant {
    pub(crate) client_id: String,
    pub(crate) email: String,
    pub(crate) scopes: Vec<String>,
}

impl OAuth {
    pub(crate) fn client(&self, id: &str) -> Option<Client> {
        let built_in = || Client { secret: CLIENT_SECRET.to_owned(), redirect_uris: Vec::new() };
        self.clients.get(id).cloned().or_else(|| (id == CLIENT_ID).then(built_in))
    }

    pub(crate) fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_skew
    }

    pub(crate) fn new_secret(&mut self, prefix: &str) -> String {
        self.issued.push_mut(format!("{prefix}emulated-{}", new_id(32))).clone()
    }

    pub(crate) fn new_refresh_token(&mut self, grant: Grant) -> String {
        let token = self.new_secret("1//");
        self.refresh_tokens.insert(token.clone(), grant);
        token
    }
}

/// An authorization code that has not been used.
pub(crate) struct Code {
    pub grant: Grant,
    pub asked: Request,
    pub gives_refresh_token: bool,
}
