//! OAuth clients: those that register (RFC 7591), and those whose id is the URL of their metadata.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gatehouse_base::unguessable;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use url::Url;

use super::assertion::{self, Keys};
use super::keys::digest;
use super::params::Params;
use super::state::Team;
use super::store::{CLIENT_SECONDS, Client, now};
use crate::http::{Refusal, authorization, is_loopback};

pub const AUTH_METHODS: [&str; 3] = ["none", "client_secret_basic", "client_secret_post"];
pub const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

const MAX_REDIRECTS: usize = 10;
const MAX_URL_BYTES: usize = 512;
const MAX_NAME_CHARS: usize = 80;

/// Schemes that a browser acts on itself, and so are no app's own.
const BROWSER_SCHEMES: [&str; 11] = [
    "about",
    "blob",
    "data",
    "file",
    "filesystem",
    "ftp",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

#[derive(Deserialize)]
struct Metadata {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Vec<String>,
    token_endpoint_auth_method: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    jwks: Option<Value>,
    jwks_uri: Option<String>,
}

impl Metadata {
    fn needs_key(&self) -> bool {
        let mut others = self.token_endpoint_auth_methods_supported.iter().flatten();
        self.token_endpoint_auth_method.as_ref().is_some_and(|method| method != "none")
            && !others.any(|method| method == "none")
    }

    fn client(&self, id: String) -> Result<Client, Refusal> {
        let uris = &self.redirect_uris;
        if !(1..=MAX_REDIRECTS).contains(&uris.len()) || !uris.iter().all(|uri| is_safe_redirect(uri)) {
            let rule = "redirect_uris must be 1 to 10 addresses of up to 512 bytes with no fragment, each https, \
                        http on loopback, or an app's own scheme.";
            return Err(Refusal::bad("invalid_redirect_uri", rule));
        }
        // What is left out could be invisible, or reverse the text around it.
        let is_plain = |c: &char| c.is_alphanumeric() || c.is_ascii_graphic() || *c == ' ';
        let given = self.client_name.as_deref().unwrap_or_default();
        let name: String = given.chars().filter(is_plain).take(MAX_NAME_CHARS).collect();
        let name = if name.trim().is_empty() { "An unnamed app" } else { name.trim() }.to_owned();
        Ok(Client { id, name, redirect_uris: uris.join(" "), secret_digest: String::new() })
    }
}

fn is_safe_redirect(uri: &str) -> bool {
    let is_safe = |url: Url| {
        let reaches_an_app = match url.scheme() {
            "http" => url.host_str().is_some_and(is_loopback),
            scheme => !BROWSER_SCHEMES.contains(&scheme),
        };
        reaches_an_app && url.fragment().is_none() && url.username().is_empty() && url.password().is_none()
    };
    uri.len() <= MAX_URL_BYTES
        && uri.bytes().all(|byte| byte.is_ascii_graphic())
        && Url::parse(uri).is_ok_and(is_safe)
}

impl Client {
    /// Exactly, except that a loopback address may use any port (RFC 8252).
    pub fn has_redirect(&self, uri: &str) -> bool {
        let portless = |uri: &str| {
            let mut url = Url::parse(uri).ok().filter(|url| url.scheme() == "http")?;
            url.set_port(None).ok().map(|()| url)
        };
        // What the parser would tidy, such as `..`, is not the same address.
        let is_tidy = |url: Url| url.as_str() == uri || url.as_str().strip_suffix('/') == Some(uri);
        let asked = portless(uri).filter(|_| Url::parse(uri).is_ok_and(is_tidy));
        self.redirect_uris
            .split(' ')
            .any(|known| known == uri || (asked.is_some() && portless(known) == asked))
    }
}

pub async fn register(
    State(team): State<Arc<Team>>,
    body: Bytes,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let invalid = |description: String| Refusal::bad("invalid_client_metadata", description);
    let metadata: Metadata = serde_json::from_slice(&body).map_err(|error| invalid(error.to_string()))?;
    let method = metadata.token_endpoint_auth_method.as_deref().unwrap_or("client_secret_basic");
    if !AUTH_METHODS.contains(&method) {
        let methods = AUTH_METHODS.join(", ");
        return Err(invalid(format!("token_endpoint_auth_method must be one of {methods}.")));
    }
    let mut client = metadata.client(unguessable())?;
    let issued_at = now();
    let mut answer = json!({
        "client_id": client.id,
        "client_id_issued_at": issued_at,
        "client_name": client.name,
        "redirect_uris": metadata.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
    });
    if method != "none" {
        let secret = unguessable();
        client.secret_digest = digest(&secret);
        (answer["client_secret"], answer["client_secret_expires_at"]) =
            (secret.into(), (issued_at + CLIENT_SECONDS).into());
    }
    team.store.add_client(&client).await?;
    Ok((StatusCode::CREATED, Json(answer)))
}

/// The address of the metadata document, if the id is one. The web guard decides whether it may be plain http.
pub fn document_url(id: &str) -> Option<Url> {
    let is_plain = |url: &Url| url.as_str() == id && url.path() != "/" && !id.contains(['#', '@']);
    Url::parse(id)
        .ok()
        .filter(|url| matches!(url.scheme(), "https" | "http") && id.len() <= MAX_URL_BYTES && is_plain(url))
}

impl Team {
    /// Also says whether the client has promised to prove itself with a key.
    pub(super) async fn client(&self, id: &str) -> Result<(Client, bool), Refusal> {
        if let Some(metadata) = self.published(id).await? {
            return Ok((metadata.client(id.to_owned())?, metadata.needs_key()));
        }
        let unknown = "This app is not registered here. Remove the server from it and add it again.";
        Ok((self.store.client(id).await?.ok_or_else(|| Refusal::bad("invalid_client", unknown))?, false))
    }

    async fn published(&self, id: &str) -> Result<Option<Metadata>, Refusal> {
        let Some(url) = document_url(id) else { return Ok(None) };
        let is_usable = |metadata: &Metadata| {
            let method = metadata.token_endpoint_auth_method.as_deref().unwrap_or("none");
            metadata.client_id.as_deref() == Some(id)
                && !method.starts_with("client_secret")
                && (!metadata.needs_key()
                    || (method == assertion::METHOD
                        && (metadata.jwks.is_some() || metadata.jwks_uri.is_some())))
        };
        let read = |document| {
            let rule = "This app's metadata document must be JSON with its own URL as client_id, redirect_uris and no \
                        secret. It must allow the method none, or name private_key_jwt and its keys.";
            let metadata = serde_json::from_value(document).ok().filter(is_usable);
            let metadata = metadata.ok_or_else(|| Refusal::bad("invalid_client", rule))?;
            metadata.client(String::new()).map(|_| metadata)
        };
        self.documents.read(&self.gateway.egress.web, url, read).await.map(Some)
    }

    /// Checks the assertion of a client that has promised one, or that sends one anyway.
    pub(super) async fn check_key(
        &self,
        id: &str,
        is_promised: bool,
        params: &Params,
    ) -> Result<(), Refusal> {
        if params.get("client_assertion").is_none() {
            return if is_promised { Err(assertion::missing()) } else { Ok(()) };
        }
        // A client takes `invalid_client` as a reason to forget its sign-in.
        let unfetched = |_| Refusal::unavailable("This app's metadata document cannot be used now.");
        match self.published(id).await.map_err(unfetched)? {
            Some(Metadata { jwks, jwks_uri, .. }) => {
                self.check_assertion(id, Keys { jwks, jwks_uri }, params).await
            }
            None => Ok(()),
        }
    }

    /// The id of the client behind a request to the token or revocation endpoint.
    pub(super) async fn authenticate(&self, headers: &HeaderMap, params: &Params) -> Result<String, Refusal> {
        let refusal = || assertion::refusal("The client or its secret is unknown.");
        let (id, secret) = match authorization(headers, "Basic") {
            Some(encoded) => basic(encoded).ok_or_else(refusal)?,
            None => (
                params
                    .require("client_id")
                    .map(str::to_owned)
                    .or_else(|missing| assertion::subject(params).ok_or(missing))?,
                params.get("client_secret").unwrap_or_default().to_owned(),
            ),
        };
        // Such a client has no secret. Its code or token names it, and says whether it must use a key.
        if document_url(&id).is_some() {
            return Ok(id);
        }
        let expected = self.store.client(&id).await?.ok_or_else(refusal)?.secret_digest;
        let proven = expected.is_empty() || digest(&secret).as_bytes().ct_eq(expected.as_bytes()).into();
        proven.then_some(id).ok_or_else(refusal)
    }
}

fn basic(encoded: &str) -> Option<(String, String)> {
    let pair = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
    let decoded = |text| {
        Some(percent_decode_str(text).decode_utf8().ok()?.into_owned()).filter(|text| !text.contains('\0'))
    };
    let (id, secret) = pair.split_once(':')?;
    decoded(id).zip(decoded(secret))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn client(uris: &[&str]) -> Result<Client, Refusal> {
        let metadata = json!({"client_name": " A\u{202e}pp\n", "redirect_uris": uris});
        serde_json::from_value::<Metadata>(metadata).unwrap().client(String::new())
    }

    #[test]
    fn a_redirect_must_reach_an_app_and_a_name_is_plain_text() {
        let good = [
            "https://app.example/cb?x=1",
            "http://127.0.0.1:9/cb",
            "cursor://anysphere.cursor-mcp/oauth/callback",
        ];
        assert_eq!(client(&good).unwrap().name, "App");
        let bad = [
            "http://app.example/",
            "JavaScript:alert(1)",
            "https://a.example/#x",
            "https://a.example@b.example/",
            "/cb",
        ];
        for uri in bad.into_iter().chain(["https://a.example/ https://b.example/"]) {
            assert!(client(&[uri]).is_err(), "{uri}");
        }
    }

    #[test]
    fn only_a_loopback_redirect_may_change_its_port() {
        let client =
            client(&["http://localhost/cb", "http://127.0.0.1:9/cb", "https://app.example/cb"]).unwrap();
        assert!(
            client.has_redirect("http://localhost:4711/cb") && client.has_redirect("http://127.0.0.1:10/cb")
        );
        for uri in [
            "http://localhost:4711/cb2",
            "http://[::1]:9/cb",
            "http://localhost:1/a/../cb",
            "https://app.example:444/cb",
        ] {
            assert!(!client.has_redirect(uri), "{uri}");
        }
    }

    proptest! {
        #![proptest_config(gatehouse_base::seeded!())]

        #[test]
        fn nothing_added_to_a_redirect_still_matches(extra in r"(/|\.\.|\.|\?|#|@|%2f|a|:1| ){1,4}", at in 0..=22_usize) {
            let known = "https://app.example/cb";
            let changed = format!("{}{extra}{}", &known[..at], &known[at..]);
            prop_assert!(!client(&[known]).unwrap().has_redirect(&changed));
        }
    }
}
