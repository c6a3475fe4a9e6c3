//! Sending one admitted request with credentials, and again where that is safe.

use bytes::Bytes;
use futures_util::future::join_all;
use gatehouse_packer::Class;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use tokio::time::Instant;

use super::download::Download;
use super::errors::{self, Attempt, Retry};
use super::meter::{Meter, Part};
use super::retry::{Backoff, MARGIN};
use super::{Answer, GoogleRequest, Response, export, resumable, upload};
use crate::auth::Token;
use crate::call::Call;
use crate::failure::{Exit, Failure};
use crate::google::Method;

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
            anonymous: false,
            harmless: false,
            redirects: false,
            metered: None,
            download: None,
        }
    }
}

pub async fn one(call: &Call, request: &GoogleRequest) -> Answer {
    let _writing = call.gateway.cache.writing(request);
    let answer = match (&request.export, &request.media) {
        (Some(mime_type), _) => export::follow(call, request, mime_type).await,
        (_, Some(media)) if media.is_resumable() => resumable::send(call, request, media).await,
        _ => whole(call, request).await,
    };
    answer.map_err(|mut failure| {
        failure.resource = request.resource();
        failure
    })
}

async fn whole(call: &Call, request: &GoogleRequest) -> Answer {
    let meter = request.media.as_ref().map(|_| Meter::new(call, "uploading"));
    let download = request.sink.as_ref().map(|sink| Download::new(call, sink));
    let outgoing = upload::outgoing(call, request)?;
    let total = outgoing.body.as_ref().map_or(0, |(_, bytes)| bytes.len() as u64);
    let metered = meter.as_ref().map(|meter| (meter, Part { offset: 0, total, resumable: false }));
    with_retries(call, &Outgoing { metered, download: download.as_ref(), ..outgoing }).await
}

/// Sends numbered reads concurrently.
pub async fn each(call: &Call, reads: Vec<(usize, &GoogleRequest)>) -> Vec<(usize, Answer)> {
    join_all(reads.into_iter().map(|(position, request)| async move { (position, one(call, request).await) }))
        .await
}

pub async fn with_retries(call: &Call, outgoing: &Outgoing<'_>) -> Answer {
    let credentials = &call.account().credentials;
    let mut backoff = Backoff::default();
    let mut refreshed = false;
    let pace = call.account().lanes.pace(outgoing.method);
    loop {
        pace.turn(call.deadline.remaining().saturating_sub(MARGIN)).await?;
        let sent = Instant::now();
        let token = credentials.token(call, outgoing.method).await?;
        let attempt = match exchange(call, outgoing, (!outgoing.anonymous).then_some(&token)).await {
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
            if !std::mem::replace(&mut refreshed, true) && credentials.discard(&token).await {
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
        tokio::time::sleep(backoff.next(attempt, call.deadline.remaining())?).await;
    }
}

/// One try.
pub async fn exchange(
    call: &Call,
    outgoing: &Outgoing<'_>,
    token: Option<&Token>,
) -> Result<Response, Attempt> {
    let verb =
        outgoing.verb.parse().map_err(|_| Failure::internal("the method table has a bad HTTP verb"))?;
    let mut request = call.gateway.egress.client()?.request(verb, &outgoing.url);
    if let Some(token) = token {
        request = request.bearer_auth(token.secret());
        if let Some(project) =
            call.settings().quota_project.as_ref().or(call.account().credentials.quota_project())
        {
            request = request.header("x-goog-user-project", project);
        }
    }
    for (name, value) in
        outgoing.headers.iter().cloned().chain(outgoing.download.into_iter().flat_map(Download::headers))
    {
        request = request.header(name, value);
    }
    request = match &outgoing.body {
        Some((content_type, bytes)) => request.header(CONTENT_TYPE, content_type).body(bytes.clone()),
        // Google answers 411 without it.
        None if outgoing.verb != "GET" => request.header(CONTENT_LENGTH, 0),
        None => request,
    };
    let _lane = call.account().lanes.enter(&call.gateway.egress, outgoing.method, outgoing.parts).await;
    if outgoing.method.class != Class::Read {
        call.usage.record_write();
    }
    let broken = |error| errors::of_transport(outgoing.method, error);
    let sent = match outgoing.metered.zip(outgoing.body.as_ref()) {
        Some(((meter, part), (_, bytes))) => meter.send(request, bytes.clone(), part).await?,
        None => request.send().await,
    };
    let mut response = sent.map_err(broken)?;
    if let Some(download) = outgoing.download.filter(|_| response.status().is_success()) {
        download.receive(outgoing.method, &mut response).await?;
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        call.usage.count_bytes(chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    Ok(Response { status: response.status().as_u16(), headers: std::mem::take(response.headers_mut()), body })
}
