//! Clients that prove who they are with a key from their metadata document (RFC 7523).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::keys::digest;
use super::params::Params;
use super::state::{REVOKE, TOKEN, Team};
use super::store::now;
use crate::http::Refusal;

pub const METHOD: &str = "private_key_jwt";

pub const ALGORITHMS: [Algorithm; 9] = {
    use Algorithm::*;
    [RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA]
};

const KIND: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

/// An assertion is remembered until it expires, so it may not last longer than this.
const MAX_SECONDS: i64 = 3600;
const TOLERATED_SKEW_SECONDS: i64 = 60;

/// Where a client's metadata document has its public keys.
pub struct Keys {
    pub jwks: Option<Value>,
    pub jwks_uri: Option<String>,
}

#[derive(Deserialize)]
struct Claims {
    exp: f64,
}

pub fn refusal(description: &str) -> Refusal {
    Refusal::unauthorized("invalid_client", "Basic realm=\"gatehouse\"", description)
}

pub fn missing() -> Refusal {
    refusal("This app's metadata document names private_key_jwt, so it must send a client_assertion.")
}

/// Whose assertion it claims to be. Such a client need not send `client_id`.
pub fn subject(params: &Params) -> Option<String> {
    let claims = URL_SAFE_NO_PAD.decode(params.get("client_assertion")?.split('.').nth(1)?).ok()?;
    let subject = serde_json::from_slice::<Value>(&claims).ok()?["sub"].as_str()?.to_owned();
    (!subject.contains(char::is_control)).then_some(subject)
}

impl Team {
    pub(super) async fn check_assertion(
        &self,
        client: &str,
        keys: Keys,
        params: &Params,
    ) -> Result<(), Refusal> {
        let assertion = params.get("client_assertion").ok_or_else(missing)?;
        let invalid = || {
            refusal(
                "The client_assertion must be new, last an hour at most, have this app as iss and sub and this \
                 server as aud, and be signed with a key from the app's metadata document.",
            )
        };
        let header = jsonwebtoken::decode_header(assertion).map_err(|_| invalid())?;
        if params.get("client_assertion_type") != Some(KIND) || !ALGORITHMS.contains(&header.alg) {
            return Err(invalid());
        }
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[client]);
        rules.set_audience(&["", TOKEN, REVOKE].map(|path| format!("{}{path}", self.base)));
        rules.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
        (rules.sub, rules.validate_nbf, rules.leeway) =
            (Some(client.to_owned()), true, TOLERATED_SKEW_SECONDS as u64);
        let verify = |set: Value| {
            let listed = set["keys"].as_array().into_iter().flatten();
            let listed = listed.filter_map(|key| serde_json::from_value::<Jwk>(key.clone()).ok());
            let mut keys = listed.filter_map(|key| DecodingKey::from_jwk(&key).ok());
            keys.find_map(|key| jsonwebtoken::decode::<Claims>(assertion, &key, &rules).ok())
                .ok_or_else(invalid)
        };
        let verified = match (keys.jwks, keys.jwks_uri.and_then(|uri| Url::parse(&uri).ok())) {
            (Some(set), _) => verify(set)?,
            (None, Some(url)) => self.documents.read(&self.gateway.egress.web, url, verify).await?,
            (None, None) => return Err(invalid()),
        };
        let expires_at = verified.claims.exp as i64;
        // Some signatures can be altered and stay valid, so only what was signed tells a replay.
        let signed = assertion.rsplit_once('.').map_or(assertion, |(signed, _)| signed);
        let is_good = expires_at <= now() + MAX_SECONDS + TOLERATED_SKEW_SECONDS
            && self.store.use_once(&digest(signed), expires_at + TOLERATED_SKEW_SECONDS + 1).await?;
        is_good.then_some(()).ok_or_else(invalid)
    }
}
