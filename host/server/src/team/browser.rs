//! A sign-in as the browser carries it: the client's request, our cookie, and the way back to the client.

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::{Deserialize, Serialize};
use url::Url;

use super::page::page;
use super::state::Team;
use crate::http::{Refusal, cookies};

/// How long our page stays good, and then Google's.
pub const PATIENCE_SECONDS: i64 = 600;

/// A client's request that has passed every check.
#[derive(Serialize, Deserialize)]
pub struct Authorization {
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    /// Whether the client must prove itself with its key.
    #[serde(default)]
    pub needs_key: bool,
    pub challenge: String,
    pub state: Option<String>,
}

/// Why a person signs in.
#[derive(Serialize, Deserialize)]
pub enum Purpose {
    Connect(Authorization),
    /// Only to renew Google's grant.
    Reconnect,
    Review,
}

pub fn stale() -> Refusal {
    Refusal::forbidden(
        "This sign-in has expired, was used, or began in another browser. Start it again from your app.",
    )
}

impl Team {
    /// The cookie's name and last attribute. The prefix keeps a sibling domain from planting it.
    pub(super) fn cookie(&self) -> (&'static str, &'static str) {
        if self.base.is_https() { ("__Host-gatehouse", "; Secure") } else { ("gatehouse", "") }
    }

    /// The secret that ties each step of a sign-in to the browser that began it.
    pub(super) fn browser<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        cookies(headers, self.cookie().0).find(|value| value.len() == 43)
    }

    pub(super) fn declined(&self, purpose: Purpose) -> Response {
        match purpose {
            Purpose::Connect(authorization) => self.send_back(&authorization, ("error", "access_denied")),
            Purpose::Reconnect | Purpose::Review => {
                page("Nothing has changed", html! { p { "You can close this page." } })
            }
        }
    }

    pub(super) fn send_back(&self, authorization: &Authorization, outcome: (&str, &str)) -> Response {
        let mut url = Url::parse(&authorization.redirect_uri).expect("it matched a registered address");
        let state = authorization.state.as_deref().map(|state| ("state", state));
        url.query_pairs_mut().extend_pairs([outcome, ("iss", &self.base.to_string())]).extend_pairs(state);
        Redirect::to(url.as_str()).into_response()
    }
}
