//! Steering sign-in from a test.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::control::Emulator;
use crate::error::Error;
use crate::log::describe;
use crate::oauth::identity::Key;
use crate::oauth::outcome::Refusal;
use crate::oauth::{consent, token};
use crate::oauth_state::{CLIENT_ID, CLIENT_SECRET, Grant, OAuth, SERVICE_ACCOUNT};
use crate::scopes::full_scope;

impl Emulator {
    /// Changes how sign-in behaves.
    pub fn with_oauth<T>(&self, visit: impl FnOnce(&mut OAuth) -> T) -> T {
        visit(&mut self.shared.lock().oauth)
    }

    /// Visits the consent page at `url`, and returns the address that it sends the browser to.
    pub fn consent(&self, url: &str) -> Result<String, Error> {
        let target =
            url.strip_prefix(self.url()).ok_or_else(|| Error::not_found("That is another server."))?;
        let request = describe("GET", target, std::iter::empty());
        self.with_oauth(|oauth| consent::decide(oauth, &request))
            .map_err(|Refusal(status, code, description)| Error::new(status, code, description))
    }

    /// The file that the console downloads for [`CLIENT_ID`].
    pub fn client_file(&self) -> Value {
        json!({"installed": {
            "client_id": CLIENT_ID,
            "project_id": "fictional-project",
            "auth_uri": format!("{}/o/oauth2/auth", self.url()),
            "token_uri": format!("{}/token", self.url()),
            "client_secret": CLIENT_SECRET,
            "redirect_uris": ["http://localhost"],
        }})
    }

    /// The key file of [`SERVICE_ACCOUNT`].
    pub fn service_account_file(&self) -> Value {
        self.key_file(Key::service_account())
    }

    /// A well-formed key file whose key is not the service account's.
    pub fn foreign_service_account_file(&self) -> Value {
        self.key_file(Key::for_id_tokens())
    }

    fn key_file(&self, key: Key) -> Value {
        json!({
            "type": "service_account",
            "project_id": "fictional-project",
            "private_key_id": "emulated-key",
            "private_key": key.private_key,
            "client_email": SERVICE_ACCOUNT,
            "client_id": "100000000000000000001",
            "token_uri": format!("{}/token", self.url()),
        })
    }

    /// A refresh token for [`CLIENT_ID`], as if the user had consented earlier.
    pub fn refresh_token_for(&self, email: &str, scopes: &[&str]) -> String {
        let scopes = scopes.iter().copied().map(full_scope).collect();
        let grant = Grant { client_id: CLIENT_ID.to_owned(), email: email.to_owned(), scopes };
        self.with_oauth(|oauth| oauth.new_refresh_token(grant))
    }

    /// Accepts a refresh token for [`CLIENT_ID`] that another run of the emulator gave out.
    pub fn accept_refresh_token(&self, token: &str, email: &str, scopes: &[&str]) {
        let own = self.refresh_token_for(email, scopes);
        self.with_oauth(|oauth| {
            let grant = oauth.refresh_tokens.remove(&own);
            oauth.refresh_tokens.extend(grant.map(|grant| (token.to_owned(), grant)));
        });
    }

    /// Makes every access token that came from the token endpoint answer 401.
    pub fn expire_access_tokens(&self) {
        let tokens = &mut self.shared.lock().tokens;
        let temporary = tokens.values_mut().filter(|access| access.expires != Timestamp::MAX);
        temporary.for_each(|access| access.expires = Timestamp::UNIX_EPOCH);
    }

    /// Ends a user's grants, as their Google account page does.
    pub fn revoke_grants(&self, email: &str) {
        token::revoke_all(&mut self.shared.lock(), email);
    }

    /// Every token, code and client secret so far, to search for in a program's output.
    pub fn secrets(&self) -> Vec<String> {
        let state = self.shared.lock();
        let clients = state.oauth.clients.values().map(|client| &client.secret);
        let secrets = state.oauth.issued.iter().chain(state.tokens.keys()).chain(clients);
        secrets.cloned().chain([CLIENT_SECRET.to_owned()]).collect()
    }
}
