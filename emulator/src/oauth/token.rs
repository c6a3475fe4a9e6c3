//! The token and revocation endpoints, and the metadata server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{Algorithm, Validation};
use serde_json::{Value, json};

use super::consent::known_scopes;
use super::identity::{Key, id_token};
use super::outcome::{Outcome, Refusal, answer, refuse};
use crate::log::Request;
use crate::oauth_state::{Grant, SERVICE_ACCOUNT};
use crate::response::Response;
use crate::scopes::{all_scopes, full_scope};
use crate::state::{Access, State};

const JWT_BEARER: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const TOKEN_SECONDS: i64 = 3599;
const TOLERATED_SKEW_SECONDS: i64 = 300;

pub(super) fn grant(state: &mut State, request: &Request) -> Outcome {
    match request.param("grant_type") {
        Some("authorization_code") => exchange_code(state, request),
        Some("refresh_token") => refresh(state, request),
        Some(JWT_BEARER) => exchange_assertion(state, request.param("assertion").unwrap_or_default()),
        _ => refuse(400, "unsupported_grant_type", "Invalid grant_type."),
    }
}

/// The id of the client, which proves itself in the form or with HTTP Basic.
fn authenticate_client(state: &State, request: &Request) -> Result<String, Refusal> {
    let basic = request.header("authorization").and_then(|value| value.strip_prefix("Basic "));
    let basic = basic.and_then(|text| String::from_utf8(STANDARD.decode(text).ok()?).ok());
    let in_form = request.param("client_id").zip(request.param("client_secret"));
    let Some((id, secret)) = basic.as_deref().and_then(|pair| pair.split_once(':')).or(in_form) else {
        return refuse(400, "invalid_request", "client_secret is missing.");
    };
    match state.oauth.client(id) {
        Some(client) if client.secret == secret => Ok(id.to_owned()),
        Some(_) => refuse(401, "invalid_client", "Unauthorized"),
        None => refuse(401, "invalid_client", "The OAuth client was not found."),
    }
}

fn access_token(state: &mut State, email: &str, scopes: Vec<String>) -> Value {
    let expires = Timestamp::now() + SignedDuration::from_secs(TOKEN_SECONDS);
    let token = state.issue(Access { email: email.to_owned(), scopes, expires });
    json!({"access_token": token, "expires_in": TOKEN_SECONDS, "token_type": "Bearer"})
}

fn user_tokens(state: &mut State, grant: &Grant, nonce: Option<&str>) -> Value {
    let mut tokens = access_token(state, &grant.email, grant.scopes.clone());
    tokens["scope"] = grant.scopes.join(" ").into();
    if grant.scopes.iter().any(|scope| scope == "openid" || scope.contains("/userinfo.")) {
        tokens["id_token"] = id_token(state, grant, nonce).into();
    }
    tokens
}

fn exchange_code(state: &mut State, request: &Request) -> Outcome {
    let client_id = authenticate_client(state, request)?;
    let code = request.param("code").and_then(|code| state.oauth.codes.remove(code));
    let Some(code) = code.filter(|code| code.grant.client_id == client_id) else {
        return refuse(400, "invalid_grant", "Malformed auth code.");
    };
    if code.asked.param("redirect_uri") != request.param("redirect_uri") {
        return refuse(400, "redirect_uri_mismatch", "Bad Request");
    }
    if !code.accepts_verifier(request.param("code_verifier")) {
        return refuse(400, "invalid_grant", "Invalid code verifier.");
    }
    let mut tokens = user_tokens(state, &code.grant, code.asked.param("nonce"));
    if code.gives_refresh_token {
        tokens["refresh_token"] = state.oauth.new_refresh_token(code.grant).into();
    }
    answer(tokens)
}

fn refresh(state: &mut State, request: &Request) -> Outcome {
    let client_id = authenticate_client(state, request)?;
    let token = request.param("refresh_token").unwrap_or_default();
    let Some(grant) = state.oauth.refresh_tokens.get(token).cloned() else {
        return refuse(400, "invalid_grant", "Token has been expired or revoked.");
    };
    if grant.client_id != client_id {
        return refuse(401, "unauthorized_client", "Unauthorized");
    }
    let mut tokens = user_tokens(state, &grant, None);
    if state.oauth.rotate_refresh_tokens {
        state.oauth.refresh_tokens.remove(token);
        tokens["refresh_token"] = state.oauth.new_refresh_token(grant).into();
    }
    answer(tokens)
}

fn exchange_assertion(state: &mut State, assertion: &str) -> Outcome {
    let mut rules = Validation::new(Algorithm::RS256);
    rules.set_audience(&["https://oauth2.googleapis.com/token", &format!("{}/token", state.origin)]);
    rules.set_issuer(&[SERVICE_ACCOUNT]);
    rules.set_required_spec_claims(&["aud", "iss"]);
    // Times are judged below, by Google's clock.
    rules.validate_exp = false;
    let Ok(token) = jsonwebtoken::decode::<Value>(assertion, &Key::service_account().public(), &rules) else {
        return refuse(400, "invalid_grant", "Invalid JWT Signature.");
    };
    let (claims, now) = (token.claims, state.oauth.now().as_second());
    let (issued, expires) = (claims["iat"].as_i64().unwrap_or(0), claims["exp"].as_i64().unwrap_or(0));
    if issued > now + TOLERATED_SKEW_SECONDS || expires < now || expires - issued > 3600 {
        let description = "Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable \
                           timeframe. Check your iat and exp values in the JWT claim.";
        return refuse(400, "invalid_grant", description);
    }
    let scopes = known_scopes(claims["scope"].as_str().unwrap_or_default())?;
    let email = claims["sub"].as_str().unwrap_or(SERVICE_ACCOUNT);
    let delegated =
        |scope: &String| state.oauth.delegated_scopes.iter().any(|short| full_scope(short) == *scope);
    if email != SERVICE_ACCOUNT && !scopes.iter().all(delegated) {
        let description = "Client is unauthorized to retrieve access tokens using this method, or client not \
                           authorized for any of the scopes requested.";
        return refuse(401, "unauthorized_client", description);
    }
    answer(access_token(state, email, scopes))
}

/// Revoking one token ends everything that the user granted to the project.
pub(super) fn revoke(state: &mut State, request: &Request) -> Outcome {
    let token = request.param("token").unwrap_or_default();
    let by_refresh_token = state.oauth.refresh_tokens.get(token).map(|grant| &grant.email);
    let Some(email) = by_refresh_token.or(state.access(token).map(|access| &access.email)).cloned() else {
        return refuse(400, "invalid_token", "Token expired or revoked");
    };
    revoke_all(state, &email);
    answer(json!({}))
}

pub(crate) fn revoke_all(state: &mut State, email: &str) {
    state.oauth.refresh_tokens.retain(|_, grant| grant.email != email);
    state.tokens.retain(|_, access| access.email != email || access.expires == Timestamp::MAX);
}

pub(super) fn metadata(state: &mut State, request: &Request) -> Outcome {
    let response = match request.path.strip_prefix("/computeMetadata/v1/instance/service-accounts/default/") {
        _ if request.header("metadata-flavor") != Some("Google") => {
            Response::new(403, "text/plain", "Missing Metadata-Flavor:Google header.")
        }
        Some("email") => Response::new(200, "application/text", SERVICE_ACCOUNT),
        Some("token") => {
            let asked =
                request.param("scopes").map(|list| known_scopes(&list.replace(',', " "))).transpose()?;
            Response::json(200, &access_token(state, SERVICE_ACCOUNT, asked.unwrap_or_else(all_scopes)))
        }
        _ => Response::new(404, "text/plain", "Not Found"),
    };
    Ok(response.header("Metadata-Flavor", "Google"))
}
