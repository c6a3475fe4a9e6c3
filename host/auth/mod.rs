//! The credentials that requests to Google carry. They never leave the host.

use crate::call::Call;
use crate::config::Settings;
use crate::failure::{Exit, Failure};
use crate::google::Method;

/// A bearer token. It has no `Debug` or `Display`, so it cannot slip into a log.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn secret(&self) -> &str {
        &self.0
    }
}

pub struct Credentials {
    direct: Option<Token>,
    address: Option<String>,
}

impl Credentials {
    pub fn new(settings: &Settings) -> Self {
        Self { direct: settings.access_token.clone().map(Token), address: settings.account.clone() }
    }

    /// The account's address, if it is known without asking Google.
    pub fn address(&self) -> Option<String> {
        self.address.clone().filter(|address| address.contains('@'))
    }

    pub fn granted_scopes(&self) -> Option<Vec<String>> {
        None
    }

    /// A token with which to call `method`.
    pub async fn token(&self, call: &Call, method: &Method) -> Result<Token, Failure> {
        let token = self.direct.clone().ok_or_else(|| {
            Failure::new(Exit::AuthRequired, format!("No auth for {}", method.service())).with_hint(
                "Start the server with --access-token or GATEHOUSE_ACCESS_TOKEN, or try it with --demo.",
            )
        })?;
        if !call.settings().demo {
            call.note("Note: Using direct access token");
        }
        Ok(token)
    }

    /// Forgets a token that Google has rejected, and says whether another can be had.
    pub async fn discard(&self, _rejected: &Token) -> bool {
        false
    }

    /// Adds the next step to Google's final 401.
    pub fn explain_rejection(&self, failure: Failure) -> Failure {
        failure.with_hint("The access token has expired or is invalid. Start the server with a fresh one.")
    }
}
