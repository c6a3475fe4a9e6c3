//! One HTTP exchange with Google, with credentials, and again where that is safe.

use bytes::Bytes;
use gatehouse_base::{Answer, Exit, Response, Secret};
use gatehouse_google::{Method, Retry};
use gatehouse_packer::Class;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use tokio::time::Instant;

use crate::answer::Expected;
use crate::download::Download;
use crate::errors::{self, Attempt};
use crate::http_client;
use crate::meter::{Meter, Part};
use crate::retry::{Backoff, MARGIN};
use crate::sender::Sender;

/// An HTTP request to Google, less its credentials.
pub struct Outgoing<'a> {
    /// The method that it calls, or that its parts call.
    pub method: &'static Method,
    pub verb: &'a str,
    pub url: String,
    /// A content type and bytes.
    pub body: Option<(String, Bytes)>,
    /// How many calls it holds.
    pub parts: u32,
    pub headers: Vec<(&'static str, String)>,
    pub expected: Expected<'a>,
    /// Whether it goes without the token.
    pub anonymous: bool,
    /// Whether it is safe to repeat although its method writes.
    pub harmless: bool,
    /// Whether a redirect is an answer rather than a failure.
    pub redirects: bool,
    /// Watches the body leave.
    pub metered: Option<(&'a Meter<'a>, Part)>,
    /// Takes the body of a successful answer.
    pub download: Option<&'a Download<'a>>,
}

impl<'a> Outgoing<'a> {
    pub fn new(method: &'static Method, verb: &'a str, url: String) -> Self {
        Self {
            method,
            verb,
            url,
            body: None,
            parts: 1,
            headers: Vec::new(),
            expected: Expected::Anything,
            anonymous: false,
            harmless: false,
            redirects: false,
            metered: None,
            download: None,
        }
    }
}

pub async fn with_retries(sender: &Sender, outgoing: &Outgoing<'_>) -> Answer {
    let credentials = &sender.credentials;
    let mut backoff = Backoff::default();
    let mut refreshed = false;
    let pace = sender.throttle.pace(outgoing.method);
    loop {
        pace.turn(sender.deadline.remaining().saturating_sub(MARGIN)).await?;
        let sent = Instant::now();
        let token = sender.token(outgoing.method).await?;
        let attempt = match once(sender, outgoing, (!outgoing.anonymous).then_some(&token)).await {
            Ok(response) if response.is_success() && !outgoing.expected.fits(&response) => {
                errors::of_unreadable(outgoing.method)
            }
            Ok(response) if response.is_success() => {
                pace.ease();
                return Ok(response);
            }
            Ok(response) if outgoing.redirects && (300..400).contains(&response.status) => {
                return Ok(response);
            }
            Ok(response) => errors::of_response(outgoing.method, &response),
            Err(attempt) => attempt,
        };
        if attempt.retry == Retry::RateLimited {
            pace.slow(sent);
        }
        if attempt.failure.http_status == Some(401) {
            if !std::mem::replace(&mut refreshed, true) && credentials.discard(&token) {
                continue;
            }
            return Err(credentials.explain_rejection(attempt.failure));
        }
        if attempt.failure.exit == Exit::AuthRequired {
            return Err(credentials.explain_scope(attempt.failure, outgoing.method));
        }
        if outgoing.download.is_some_and(Download::advanced) {
            backoff = Backoff::default();
        }
        let attempt = match outgoing.download.and_then(Download::range) {
            Some(_) => attempt.resumable(),
            None if outgoing.harmless => attempt.harmless(),
            None => attempt,
        };
        tokio::time::sleep(backoff.next(attempt, sender.deadline.remaining())?).await;
    }
}

/// One try.
pub async fn once(
    sender: &Sender,
    outgoing: &Outgoing<'_>,
    token: Option<&Secret>,
) -> Result<Response, Attempt> {
    let verb = outgoing.verb.parse().expect("every verb comes from Discovery or from the host");
    let mut request = sender.egress.client().await?.request(verb, &outgoing.url);
    if let Some(token) = token {
        request = request.bearer_auth(token.secret());
        if let Some(project) = sender.egress.quota_project.as_ref().or(sender.credentials.quota_project()) {
            request = request.header("x-goog-user-project", project);
        }
    }
    let download_headers = outgoing.download.map(Download::headers).unwrap_or_default();
    for (name, value) in outgoing.headers.iter().chain(&download_headers) {
        request = request.header(*name, value);
    }
    request = match &outgoing.body {
        Some((content_type, bytes)) => request.header(CONTENT_TYPE, content_type).body(bytes.clone()),
        // Google answers 411 without it.
        None if outgoing.verb != "GET" => request.header(CONTENT_LENGTH, 0),
        None => request,
    };
    let _permit = sender.throttle.enter(&sender.egress, outgoing.method, outgoing.parts).await;
    if outgoing.method.class != Class::Read {
        sender.usage.record_write();
    }
    let broken = |error| errors::of_transport(sender.egress.network(), outgoing.method, error);
    let sent = match outgoing.metered.zip(outgoing.body.as_ref()) {
        Some(((meter, part), (_, bytes))) => meter.send(request, bytes.clone(), part).await?,
        None => request.send().await,
    };
    let mut response = sent.map_err(broken)?;
    if let Some(download) = outgoing.download.filter(|_| response.status().is_success()) {
        download.receive(sender.egress.network(), outgoing.method, outgoing.expected, &mut response).await?;
    }
    http_client::read(response, |bytes| sender.usage.count_bytes(bytes), broken).await
}
