//! Sending one admitted request with credentials, and again where that is safe.

use bytes::Bytes;
use futures_util::future::join_all;
use gatehouse_packer::Class;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};

use super::errors::{self, Attempt};
use super::retry::Backoff;
use super::{Answer, GoogleRequest, Response, upload};
use crate::auth::Token;
use crate::call::Call;
use crate::failure::Failure;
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
}

pub async fn one(call: &Call, request: &GoogleRequest) -> Answer {
    let outgoing = Outgoing {
        method: request.method,
        verb: request.method.verb,
        url: call.gateway.egress.url(request.method.origin, &upload::target(request)),
        body: upload::body(request)?.map(|(content_type, bytes)| (content_type, bytes.into())),
        parts: 1,
    };
    with_retries(call, &outgoing).await.map_err(|mut failure| {
        failure.resource = request.resource();
        failure
    })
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
    loop {
        let token = credentials.token(call, outgoing.method).await?;
        let attempt = match exchange(call, outgoing, &token).await {
            Ok(response) if response.is_success() => return Ok(response),
            Ok(response) => errors::of_response(outgoing.method, &response),
            Err(attempt) => attempt,
        };
        if attempt.failure.http_status == Some(401) {
            if !std::mem::replace(&mut refreshed, true) && credentials.discard(&token).await {
                continue;
            }
            return Err(credentials.explain_rejection(attempt.failure));
        }
        tokio::time::sleep(backoff.next(attempt, call.deadline.remaining())?).await;
    }
}

async fn exchange(call: &Call, outgoing: &Outgoing<'_>, token: &Token) -> Result<Response, Attempt> {
    let verb =
        outgoing.verb.parse().map_err(|_| Failure::internal("the method table has a bad HTTP verb"))?;
    let mut request = call.gateway.egress.client()?.request(verb, &outgoing.url).bearer_auth(token.secret());
    if let Some(project) = &call.settings().quota_project {
        request = request.header("x-goog-user-project", project);
    }
    request = match &outgoing.body {
        Some((content_type, bytes)) => request.header(CONTENT_TYPE, content_type).body(bytes.clone()),
        // Google answers 411 without it.
        None if outgoing.verb != "GET" => request.header(CONTENT_LENGTH, 0),
        None => request,
    };
    let _lane = call.account().lanes.enter(outgoing.method, outgoing.parts).await;
    if outgoing.method.class != Class::Read {
        call.usage.record_write();
    }
    let broken = |error| errors::of_transport(outgoing.method, error);
    let mut response = request.send().await.map_err(broken)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        call.usage.count_bytes(chunk.len())?;
        body.extend_from_slice(&chunk);
    }
    Ok(Response { status: response.status().as_u16(), headers: std::mem::take(response.headers_mut()), body })
}
