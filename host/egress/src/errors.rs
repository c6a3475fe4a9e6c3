//! What an unsuccessful answer from Google means for the caller, and whether to try again.

use std::time::Duration;

use gatehouse_auth::PROXY_ADVICE;
use gatehouse_base::{Category, Exit, Failure, Response};
use gatehouse_google::{ApiError, Method, Retry};
use gatehouse_packer::Class;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

use crate::network::Network;
use crate::{answer, connection};

const UNKNOWN_PREFIX: &str = "outcome unknown: ";
const UNKNOWN_OUTCOME: &str = "The request left and was not repeated. Check whether it took effect \
                               (search Sent or Drafts, list the folder, or read the item) before trying again.";

/// One failed try.
pub struct Attempt {
    pub failure: Failure,
    pub retry: Retry,
    /// How long Google asked us to wait.
    pub wait: Option<Duration>,
}

impl Attempt {
    /// A fault that the host has noticed itself, and that another try may mend.
    pub fn again(retry: Retry, message: &str, hint: &str) -> Self {
        Self { failure: Failure::new(Exit::Retryable, message).with_hint(hint), retry, wait: None }
    }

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

pub fn of_transport(network: &Network, method: &Method, error: reqwest::Error) -> Attempt {
    if error.is_builder() {
        return unfit_for_header().into();
    }
    let never_left = error.is_connect();
    let failure = connection::failure(network, "Google", error);
    if !failure.retryable() {
        return failure.into();
    }
    transient(failure, never_left || method.class == Class::Read)
}

pub fn unfit_for_header() -> Failure {
    Failure::usage("the access token or quota project has a character that no header can hold")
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
    failure.with_unknown_outcome(UNKNOWN_OUTCOME)
}

/// For an answer that is not Google's. Whoever gave it may have passed a write on, or not.
pub fn of_unreadable(method: &Method) -> Attempt {
    let message = format!("the answer to {} is not one that Google gives, and may be a proxy's", method.id);
    if method.class == Class::Read {
        return Failure::upstream(message).with_hint(PROXY_ADVICE).into();
    }
    unknown(Failure::new(Exit::Retryable, message)).into()
}

pub fn of_response(method: &Method, response: &Response) -> Attempt {
    let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let error = &body["error"];
    let is_googles = error["code"].is_number() || error["errors"].is_array() || error["status"].is_string();
    let is_strange = !is_googles && !response.body.is_empty();
    // Google's own front end sends pages too, with some statuses. Its 404 is for an id of the wrong form.
    let is_foreign = match response.status {
        300..400 | 407 | 511 => true,
        403 | 451 => !is_googles,
        400 | 404 => {
            answer::is_page(&response.headers, &response.body) && is_strange && method.class != Class::Read
        }
        408..=416 | 429 | 500.. => false,
        _ => is_strange,
    };
    if is_foreign {
        let mut attempt = of_unreadable(method);
        attempt.failure.message += &format!(" (HTTP {})", response.status);
        // A plugin would take these for Google's word on the token or the item.
        attempt.failure.http_status =
            Some(response.status).filter(|status| !matches!(status, 401 | 403 | 404));
        return attempt;
    }
    let details = error["details"].as_array().map_or(&[][..], Vec::as_slice);
    let detail = |pointer: &str| details.iter().find_map(|detail| detail.pointer(pointer)?.as_str());
    let reason = [error["errors"][0]["reason"].as_str(), detail("/reason"), error["status"].as_str()];
    let reason = reason.into_iter().flatten().next().filter(|reason| is_word(reason));
    let status = response.status;
    let message = error["message"].as_str();

    let (exit, retry, mut hint) =
        classify(method, status, reason.unwrap_or_default(), message.unwrap_or_default());
    if is_strange && status != 429 {
        hint += " The answer was not in Google's usual form, so it may be a proxy's.";
    }
    let label = reason.map_or(status.to_string(), |reason| format!("{status} {reason}"));
    let mut failure = Failure::new(exit, format!("Google API error ({label})")).with_hint(hint);
    failure.quoted = message.map(str::to_owned);
    failure.http_status = Some(status);
    failure.upstream_reason = reason.map(str::to_owned);
    failure.location = error["errors"][0]["location"].as_str().map(str::to_owned);
    if status == 401 {
        failure.category = Category::AuthInvalid;
    } else if exit == Exit::Error && (status, retry) != (400, Retry::Never) {
        failure.category = Category::Upstream;
    }
    if matches!(reason, Some("accessNotConfigured" | "SERVICE_DISABLED")) {
        let (api, name) = (method.api().name, method.api().console_name);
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

fn classify(method: &Method, status: u16, reason: &str, message: &str) -> (Exit, Retry, String) {
    if let Some(explained) = (method.api().explain_error)(&ApiError { method, status, reason, message }) {
        return explained;
    }
    let (exit, hint) = match (status, reason) {
        (429, _) | (403, "rateLimitExceeded" | "userRateLimitExceeded" | "RATE_LIMIT_EXCEEDED") => {
            let hint = "Google is limiting the rate. Wait a minute, then ask for less.";
            return (Exit::RateLimited, Retry::RateLimited, hint.to_owned());
        }
        (403, "quotaExceeded" | "dailyLimitExceeded" | "resourceExhausted" | "RESOURCE_EXHAUSTED") => {
            (Exit::RateLimited, "A quota is used up. Try later, or raise it in the Google Cloud console.")
        }
        (403, "insufficientPermissions" | "ACCESS_TOKEN_SCOPE_INSUFFICIENT") => {
            let hint =
                format!("The grant is missing required scope {}. Sign in again to add it.", method.scope);
            return (Exit::AuthRequired, Retry::Never, hint);
        }
        (403, "domainPolicy") => {
            (Exit::PermissionDenied, "The domain's administrator has blocked this. Ask them to allow it.")
        }
        (403, "storageQuotaExceeded") => {
            (Exit::PermissionDenied, "The account's storage is full. Free some, or use a shared drive.")
        }
        (403, _) => (Exit::PermissionDenied, "This account may not do that. Ask the owner for access."),
        (401, _) => (Exit::AuthRequired, "Sign in again."),
        (404, _) => (Exit::NotFound, "The item is missing, or not visible to this account. Check its id."),
        (412, _) => (
            Exit::Error,
            "The item changed after it was read, so this write was not applied. Read it again first.",
        ),
        (409, _) => (Exit::Error, "The item exists already or has changed. Read it again first."),
        (408 | 500.., _) => (Exit::Retryable, "Google has a temporary fault. Try again shortly."),
        _ => (Exit::Error, "Google did not accept the request. Correct the arguments as its message says."),
    };
    let retry = if exit == Exit::Retryable { Retry::Transient } else { Retry::Never };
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
