//! What an unsuccessful answer from Google means for the caller, and whether to try again.

use std::time::Duration;

use gatehouse_packer::Class;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use super::Response;
use crate::failure::{Category, Exit, Failure};
use crate::google::Method;

const UNKNOWN_PREFIX: &str = "outcome unknown: ";
const UNKNOWN_OUTCOME: &str = "The request reached Google and was not repeated. Check whether it took effect \
                               (search Sent or Drafts, list the folder, or read the item) before trying again.";

/// One failed try.
pub struct Attempt {
    pub failure: Failure,
    pub retry: Retry,
    /// How long Google asked us to wait.
    pub wait: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Never,
    /// Google turned the request away unprocessed, so even a write can be sent again.
    RateLimited,
    /// A read, or a request that never left.
    Transient,
    /// A transfer that can go on where it stopped, and is worth more patience.
    Resumable,
}

impl Attempt {
    /// For a write that is safe to repeat whatever came of it.
    pub fn harmless(mut self) -> Self {
        if std::mem::take(&mut self.failure.outcome_unknown) {
            self.failure.message = self.failure.message.trim_start_matches(UNKNOWN_PREFIX).to_owned();
            self.failure.hint = Some("Nothing has changed. Try again.".into());
            self.retry = Retry::Transient;
        }
        self
    }

    pub fn resumable(self) -> Self {
        if self.retry == Retry::Transient { Self { retry: Retry::Resumable, ..self } } else { self }
    }
}

impl From<Failure> for Attempt {
    fn from(failure: Failure) -> Self {
        Self { failure, retry: Retry::Never, wait: None }
    }
}

pub fn of_transport(method: &Method, error: reqwest::Error) -> Attempt {
    if error.is_builder() {
        return Failure::usage("the access token or quota project has a character that no header can hold")
            .into();
    }
    let never_left = error.is_connect();
    // The URL holds the user's query.
    let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
    let what = if never_left { "cannot reach Google" } else { "the connection to Google broke" };
    let failure = Failure::new(Exit::Retryable, format!("{what} ({cause})"))
        .with_hint("Check the network and try again.");
    transient(failure, never_left || method.class == Class::Read)
}

fn transient(failure: Failure, safe_to_repeat: bool) -> Attempt {
    if safe_to_repeat {
        return Attempt { failure, retry: Retry::Transient, wait: None };
    }
    unknown(failure).into()
}

/// The failure of a write that may have been applied.
pub fn unknown(mut failure: Failure) -> Failure {
    failure.message = format!("{UNKNOWN_PREFIX}{}", failure.message);
    failure.outcome_unknown = true;
    failure.with_hint(UNKNOWN_OUTCOME)
}

pub fn of_response(method: &Method, response: &Response) -> Attempt {
    // A proxy's HTML page has no details, and is judged by its status alone.
    let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let error = &body["error"];
    let details = error["details"].as_array().map_or(&[][..], Vec::as_slice);
    let detail = |pointer: &str| details.iter().find_map(|detail| detail.pointer(pointer)?.as_str());
    let reason = [error["errors"][0]["reason"].as_str(), detail("/reason"), error["status"].as_str()];
    let reason = reason.into_iter().flatten().next().filter(|reason| is_word(reason));
    let status = response.status;

    let (exit, retry, hint) = classify(method, status, reason.unwrap_or_default());
    let label = reason.map_or(status.to_string(), |reason| format!("{status} {reason}"));
    let mut failure = Failure::new(exit, format!("Google API error ({label})")).with_hint(hint);
    failure.quoted = error["message"].as_str().map(str::to_owned);
    failure.http_status = Some(status);
    failure.upstream_reason = reason.map(str::to_owned);
    failure.location = error["errors"][0]["location"].as_str().map(str::to_owned);
    match status {
        401 => failure.category = Category::AuthInvalid,
        400 => {}
        _ if exit == Exit::Error => failure.category = Category::Upstream,
        _ => {}
    }
    if matches!(reason, Some("accessNotConfigured" | "SERVICE_DISABLED")) {
        let api = method.api();
        let name = if api == "calendar" { "calendar-json" } else { api };
        let library = format!("https://console.cloud.google.com/apis/library/{name}.googleapis.com");
        let link = detail("/metadata/activationUrl").filter(|link| is_console_link(link)).unwrap_or(&library);
        failure.message = format!("the {api} API is not enabled for this OAuth project; {}", failure.message);
        failure.hint = Some(format!("Enable it at {link} and try again in a few minutes."));
    }
    let wait = requested_wait(response.header("retry-after"), failure.quoted.as_deref(), Timestamp::now());
    match retry {
        Retry::Transient => Attempt { wait, ..transient(failure, method.class == Class::Read) },
        _ => Attempt { failure, retry, wait },
    }
}

fn classify(method: &Method, status: u16, reason: &str) -> (Exit, Retry, String) {
    let (exit, retry, hint) = match (status, reason) {
        (429, _) | (403, "rateLimitExceeded" | "userRateLimitExceeded" | "RATE_LIMIT_EXCEEDED") => (
            Exit::RateLimited,
            Retry::RateLimited,
            "Google is limiting the rate. Wait a minute, then ask for less.",
        ),
        (403, "quotaExceeded" | "dailyLimitExceeded" | "resourceExhausted" | "RESOURCE_EXHAUSTED") => (
            Exit::RateLimited,
            Retry::Never,
            "A quota is used up. Try later, or raise it in the Google Cloud console.",
        ),
        (403, "insufficientPermissions" | "ACCESS_TOKEN_SCOPE_INSUFFICIENT") => {
            let hint =
                format!("The grant is missing required scope {}. Sign in again to add it.", method.scope);
            return (Exit::AuthRequired, Retry::Never, hint);
        }
        (403, "domainPolicy") => (
            Exit::PermissionDenied,
            Retry::Never,
            "The domain's administrator has blocked this. Ask them to allow it.",
        ),
        (403, "storageQuotaExceeded") => (
            Exit::PermissionDenied,
            Retry::Never,
            "The account's storage is full. Free some, or use a shared drive.",
        ),
        (403, _) => {
            (Exit::PermissionDenied, Retry::Never, "This account may not do that. Ask the owner for access.")
        }
        (401, _) => (Exit::AuthRequired, Retry::Never, "Sign in again."),
        (404, _) => (
            Exit::NotFound,
            Retry::Never,
            "The item is missing, or not visible to this account. Check its id.",
        ),
        (409 | 412, _) => {
            (Exit::Error, Retry::Never, "The item exists already or has changed. Read it again first.")
        }
        (408 | 500.., _) => {
            (Exit::Retryable, Retry::Transient, "Google has a temporary fault. Try again shortly.")
        }
        _ => (
            Exit::Error,
            Retry::Never,
            "Google did not accept the request. Correct the arguments as its message says.",
        ),
    };
    (exit, retry, hint.to_owned())
}

/// From `Retry-After` (seconds or a date), or from the time that Gmail puts in its message.
fn requested_wait(header: Option<&str>, message: Option<&str>, now: Timestamp) -> Option<Duration> {
    if let Some(seconds) = header.and_then(|header| header.trim().parse::<u32>().ok()) {
        return Some(Duration::from_secs(seconds.into()));
    }
    let in_header = header.and_then(|header| DateTimeParser::new().parse_timestamp(header).ok());
    let in_message = || message?.split_once("Retry after ")?.1.split_whitespace().next()?.parse().ok();
    let until: Timestamp = in_header.or_else(in_message)?;
    now.duration_until(until).try_into().ok()
}

/// A reason goes into unmarked text, so it must not be a sentence.
fn is_word(text: &str) -> bool {
    text.len() <= 64 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn is_console_link(link: &str) -> bool {
    ["https://console.developers.google.com/", "https://console.cloud.google.com/"]
        .iter()
        .any(|origin| link.starts_with(origin))
        && !link.contains(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_from_the_header_or_the_message() {
        let now = "2026-03-01T10:00:00Z".parse().unwrap();
        let seconds = |header, message| requested_wait(header, message, now).map(|wait| wait.as_secs());
        assert_eq!(seconds(Some("2"), None), Some(2));
        assert_eq!(seconds(Some("Sun, 01 Mar 2026 10:00:30 GMT"), None), Some(30));
        assert_eq!(seconds(None, Some("Too many.  Retry after 2026-03-01T10:15:00.000Z (Mail)")), Some(900));
        assert_eq!(seconds(Some("Sun, 01 Mar 2026 09:00:00 GMT"), None), None);
        assert_eq!(seconds(Some("soon"), Some("Retry after lunch")), None);
    }
}
