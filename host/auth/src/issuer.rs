//! Google's token endpoint.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use gatehouse_base::{Category, Exit, Failure, Response, Secret};
use gatehouse_google::Scopes;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;

use crate::formats::Grant;

pub const TOKEN_ORIGIN: &str = "https://oauth2.googleapis.com";

pub const PROXY_ADVICE: &str = "A proxy, a firewall or a network's sign-in page may have answered in Google's place. \
                                Sign in to the network, set HTTPS_PROXY, or have *.googleapis.com allowed. \
                                `gatehouse auth doctor --check` tests the way.";

/// Before each try after the first.
const WAITS: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(750)];

/// A little more makes Google refuse a service account's signature.
const NOTABLE_SKEW: SignedDuration = SignedDuration::from_mins(2);

/// The way to send one HTTP request. It gives up after a while, and follows no redirect.
pub trait Transport: Send + Sync {
    /// Where to send a request for `target` (a path and query) at one of Google's origins.
    fn url(&self, origin: &str, target: &str) -> String;
    /// It fails only if no answer comes.
    fn send(&self, request: http::Request<String>) -> BoxFuture<'_, Result<Response, Failure>>;
}

/// Google's sign-in service. It owns what it needs, so a refresh can outlive the call that began it.
#[derive(Clone)]
pub struct Issuer(pub Arc<dyn Transport>);

type Outgoing = http::Result<http::Request<String>>;

/// What the token endpoint gives.
#[derive(Deserialize)]
pub struct Tokens {
    pub access_token: Secret,
    pub refresh_token: Option<Secret>,
    pub id_token: Option<Secret>,
    pub expires_in: Option<u32>,
    scope: Option<String>,
    /// Says so if this machine's clock is far from Google's.
    #[serde(skip)]
    pub clock_warning: Option<String>,
}

impl Tokens {
    /// The refresh token to keep from now on, if it is not the grant's.
    pub fn replacement_for(&self, grant: &Grant) -> Option<Secret> {
        self.refresh_token.clone().filter(|new| *new != grant.refresh_token)
    }

    /// What was granted, which may be less or more than what was asked for.
    pub fn scopes(&self) -> Option<Scopes> {
        Some(self.scope.as_ref()?.split_whitespace().map(str::to_owned).collect())
    }
}

impl Issuer {
    pub async fn refresh(&self, grant: &Grant) -> Result<Tokens, Failure> {
        self.ask(&[
            ("grant_type", "refresh_token"),
            ("refresh_token", grant.refresh_token.secret()),
            ("client_id", &grant.client.id),
            ("client_secret", grant.client.secret.secret()),
        ])
        .await
    }

    /// A refusal has Google's error code as its `upstream_reason`.
    pub async fn ask(&self, form: &[(&str, &str)]) -> Result<Tokens, Failure> {
        self.tokens(self.post("/token", form)).await
    }

    /// Ends everything that the user has granted to the client's Google Cloud project.
    pub async fn revoke(&self, token: &Secret) -> Result<(), Failure> {
        match self.with_retries(self.post("/revoke", &[("token", token.secret())])).await {
            Err(failure) if failure.upstream_reason.as_deref() != Some("invalid_token") => Err(failure),
            _ => Ok(()),
        }
    }

    /// The tokens in the answer to `request`.
    pub async fn tokens(&self, request: Outgoing) -> Result<Tokens, Failure> {
        let (body, clock_warning) = self.with_retries(request).await?;
        let tokens = serde_json::from_value::<Tokens>(body).ok();
        let tokens = tokens.filter(|tokens| !tokens.access_token.secret().is_empty()).ok_or_else(|| {
            Failure::upstream("Google's sign-in service answered without an access token")
                .with_hint(PROXY_ADVICE)
        })?;
        let refresh_token = tokens.refresh_token.filter(|token| !token.secret().is_empty());
        Ok(Tokens { refresh_token, clock_warning, ..tokens })
    }

    fn post(&self, path: &str, form: &[(&str, &str)]) -> Outgoing {
        let request = http::Request::post(self.0.url(TOKEN_ORIGIN, path));
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        request.header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    async fn with_retries(&self, request: Outgoing) -> Result<(Value, Option<String>), Failure> {
        let request = request.map_err(|error| Failure::usage(format!("cannot ask for a token: {error}")))?;
        let mut waits = WAITS.into_iter();
        loop {
            match (read(self.0.send(request.clone()).await), waits.next()) {
                (Err(failure), Some(wait)) if failure.retryable() => tokio::time::sleep(wait).await,
                (outcome, _) => return outcome,
            }
        }
    }
}

/// An answer's JSON, with a warning if its date is far from this machine's.
fn read(answer: Result<Response, Failure>) -> Result<(Value, Option<String>), Failure> {
    let response = answer?;
    let clock_warning = response.header("date").and_then(|date| clock_warning(date, Timestamp::now()));
    let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let mut failure = match response.status {
        200 if body.is_object() || response.body.trim_ascii().is_empty() => return Ok((body, clock_warning)),
        status @ (408 | 429 | 500..) => Failure::new(
            Exit::Retryable,
            format!("Google's sign-in service answered {status}"),
        )
        .with_hint(match body.is_object() {
            true => "It has a temporary fault. Try again shortly.",
            false => "It has a temporary fault, or a proxy has answered in its place. Try again shortly.",
        }),
        status => refusal(status, &body, clock_warning),
    };
    failure.http_status = Some(response.status);
    Err(failure)
}

/// For an answer that lacks the form of Google's. It says nothing about the sign-in.
pub fn not_googles(status: u16) -> Failure {
    Failure::upstream(format!(
        "the answer is not one that Google gives, and may be a proxy's (HTTP {status})"
    ))
    .with_hint(PROXY_ADVICE)
}

fn refusal(status: u16, body: &Value, clock_warning: Option<String>) -> Failure {
    // The code goes into unmarked text, so it must not be a sentence.
    let is_code = |code: &&str| code.len() <= 64 && code.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
    let code = body["error"].as_str().filter(is_code);
    if code.is_none() && !body["error"]["code"].is_number() {
        return not_googles(status);
    }
    let description = body["error_description"].as_str();
    // Google says `invalid_grant` for this too, although the grant is good.
    let wants_sign_in = description
        .into_iter()
        .chain(body["error_subtype"].as_str())
        .any(|text| text.contains("_rapt") || text.contains("rapt_"));
    let code = if wants_sign_in { Some("invalid_rapt") } else { code };
    let label = code.map_or(status.to_string(), |code| format!("{status} {code}"));
    let mut failure = Failure::new(Exit::AuthRequired, format!("Google refused to issue a token ({label})"))
        .with_category(Category::AuthInvalid);
    failure.quoted = description.map(str::to_owned);
    failure.upstream_reason = code.map(str::to_owned);
    failure.hint = match code {
        Some("invalid_client" | "deleted_client" | "disabled_client") => Some(
            "The OAuth client was deleted or its secret has changed. Download its JSON again from \
             https://console.cloud.google.com/auth/clients and run `gatehouse auth login FILE`."
                .into(),
        ),
        Some("invalid_rapt") => Some(
            "The Google Workspace administrator requires a new sign-in from time to time. They can exempt this app \
             as a trusted one, under Google Cloud session control."
                .into(),
        ),
        _ => clock_warning,
    };
    failure
}

/// Adds a sentence after any that the failure's hint has.
pub fn advise(mut failure: Failure, advice: &str) -> Failure {
    let hint = failure.hint.take().map_or(advice.to_owned(), |first| format!("{first} {advice}"));
    failure.with_hint(hint)
}

fn clock_warning(date: &str, now: Timestamp) -> Option<String> {
    let ahead = now.duration_since(DateTimeParser::new().parse_timestamp(date).ok()?);
    let side = if ahead.is_negative() { "behind" } else { "ahead of" };
    let minutes = (ahead.abs().as_secs() + 30) / 60;
    (ahead.abs() > NOTABLE_SKEW)
        .then(|| format!("This machine's clock is {minutes} minutes {side} Google's. Set it right."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clock_that_is_minutes_off_is_reported() {
        let at = |date| clock_warning(date, "2026-03-01T10:00:00Z".parse().unwrap());
        assert_eq!(at("Sun, 01 Mar 2026 10:01:00 GMT"), None);
        assert_eq!(at("soon"), None);
        assert!(at("Sun, 01 Mar 2026 10:20:00 GMT").unwrap().contains("20 minutes behind"));
        assert!(at("Sun, 01 Mar 2026 09:50:00 GMT").unwrap().contains("10 minutes ahead of"));
    }
}
