//! Requests from third-party plugins to the web origins that they declare.

use bytes::Bytes;
use gatehouse_base::{Answer, Category, Chunk, Exit, Failure, Request, Response};
use gatehouse_catalog::Tool;
use gatehouse_packer::Class;
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};
use url::Url;

use crate::http_client;
use crate::sender::Sender;
use crate::web::client;

/// Headers that would change where a request goes, how it is framed, or what its method means.
#[rustfmt::skip]
const HOST_HEADERS: &[&str] = &[
    "accept-encoding", "connection", "content-length", "expect", "forwarded", "host", "proxy-authorization", "te",
    "transfer-encoding", "upgrade", "x-forwarded-host", "x-http-method", "x-http-method-override",
    "x-method-override", "x-original-url", "x-rewrite-url",
];

/// A request that one of the tool's rules allows.
#[derive(Clone)]
pub struct WebRequest {
    pub method: Method,
    pub url: Url,
    headers: HeaderMap,
    body: Option<Bytes>,
}

impl WebRequest {
    pub fn new(tool: &Tool, method: &str, url: &str, request: &Request) -> Result<Self, Failure> {
        let mut url = Url::parse(url).map_err(|error| Failure::usage(format!("bad web address: {error}")))?;
        if !request.params.is_empty() {
            url.query_pairs_mut().extend_pairs(&request.params);
        }
        check_declared(tool, method, &url)?;
        let (content_type, body) = body(request)?.unzip();
        if method == "GET" && body.is_some() {
            return Err(Failure::usage("a GET takes no body"));
        }
        let given = request.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let headers = content_type.map(|value| (CONTENT_TYPE.as_str(), value)).into_iter().chain(given);
        let method = method.parse().expect("a rule's method is valid");
        Ok(Self { method, url, headers: header_map(headers)?, body })
    }

    pub fn class(&self) -> Class {
        if self.method == Method::GET { Class::Read } else { Class::Write }
    }

    /// Those that the plugin set. An API key is added only as the request leaves.
    pub fn headers(&self) -> Vec<(String, String)> {
        let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        self.headers.iter().map(|(name, value)| (name.to_string(), text(value))).collect()
    }

    pub fn body(&self) -> Option<&[u8]> {
        self.body.as_deref()
    }

    /// What a dry run shows in place of sending.
    pub fn preview(&self) -> Value {
        let body = self.body.as_deref().map(String::from_utf8_lossy);
        json!({"method": self.method.as_str(), "url": self.url.as_str(), "body": body})
    }

    /// Sends the request once. Each redirect must pass the tool's rules and the address guard again.
    pub async fn send(&self, sender: &Sender) -> Answer {
        // A write that led to a redirect may have been made, whatever becomes of the GET that follows it.
        let judged = |hop: &Self, failure: Failure| {
            if hop.class() == self.class() { failure } else { sender.interrupted(failure) }
        };
        let mut hop = self.clone();
        for _ in 0..=client::MAX_REDIRECTS {
            let response = hop.exchange(sender).await.map_err(|failure| judged(&hop, failure))?;
            // 307 and 308 ask for the same request again, and a write is sent only once.
            let repeats_a_write = hop.class() != Class::Read && response.status > 303;
            match client::redirect(&hop.url, response.status, &response.headers) {
                Some(url) if !repeats_a_write => {
                    check_declared(&sender.tool, "GET", &url)
                        .map_err(|refusal| sender.interrupted(refusal))?;
                    let headers =
                        if url.origin() == hop.url.origin() { hop.headers } else { HeaderMap::new() };
                    hop = Self { method: Method::GET, url, headers, body: None };
                }
                _ if response.is_success() => return Ok(response),
                _ => return Err(judged(&hop, hop.failure(&response))),
            }
        }
        Err(judged(&hop, client::too_many_redirects()))
    }

    async fn exchange(&self, sender: &Sender) -> Answer {
        let (origin, is_read) = (self.url.origin(), self.class() == Class::Read);
        let mut request = reqwest::Request::new(self.method.clone(), self.url.clone());
        *request.headers_mut() = self.headers.clone();
        *request.body_mut() = self.body.clone().map(Into::into);
        let key = sender.egress.api_keys.get(&sender.tool, &origin).await?;
        if let Some(key) = &key {
            key.add_to(&mut request)?;
        }

        let _permit = sender.egress.web.in_flight.acquire().await;
        if !is_read {
            sender.usage.record_write();
        }
        let answer = sender.egress.web.exchange(request).await?;
        let broken = |error| client::broken(&origin, is_read, error);
        let mut response = http_client::read(answer, |bytes| sender.usage.count_bytes(bytes), broken).await?;
        if let Some(key) = key {
            key.remove_from(&mut response);
        }
        Ok(response)
    }

    fn failure(&self, response: &Response) -> Failure {
        let (exit, hint) = match response.status {
            401 | 403 => {
                (Exit::PermissionDenied, "If it needs an API key, store one with `gatehouse plugin secret`.")
            }
            404 | 410 => (Exit::NotFound, "Check the arguments."),
            429 => (Exit::RateLimited, "Wait a minute, then ask for less."),
            408 | 500.. => {
                (Exit::Retryable, "The service has a fault. Check whether a change took effect, then retry.")
            }
            _ => (Exit::Error, "Correct the arguments as its message says."),
        };
        let message = format!("{} answered {}", self.url.origin().ascii_serialization(), response.status);
        let mut failure = Failure::new(exit, message).with_hint(hint);
        failure.quoted =
            Some(String::from_utf8_lossy(&response.body).into_owned()).filter(|text| !text.is_empty());
        failure.http_status = Some(response.status);
        failure.outcome_unknown = exit == Exit::Retryable && self.class() != Class::Read;
        if exit == Exit::Error { failure.with_category(Category::Upstream) } else { failure }
    }
}

fn check_declared(tool: &Tool, method: &str, url: &Url) -> Result<(), Failure> {
    if tool.web.iter().any(|rule| rule.allows(method, url)) {
        return Ok(());
    }
    let message = format!("{} asked for a web address that its manifest does not declare", tool.spec.name);
    Err(Failure::refused(message)
        .quoting(format!("{method} {}{}", url.origin().ascii_serialization(), url.path()))
        .with_hint("Nothing was sent there. The plugin's author must list it under @web."))
}

fn header_map<'a>(given: impl Iterator<Item = (&'a str, &'a str)>) -> Result<HeaderMap, Failure> {
    let mut headers = HeaderMap::new();
    for (name, value) in given {
        let allowed = HeaderName::try_from(name).ok().filter(|name| !HOST_HEADERS.contains(&name.as_str()));
        allowed
            .zip(HeaderValue::try_from(value).ok())
            .and_then(|(name, value)| headers.try_insert(name, value).ok())
            .ok_or_else(|| Failure::usage("a plugin cannot set this header").quoting(name))?;
    }
    Ok(headers)
}

/// The content type and the bytes.
fn body(request: &Request) -> Result<Option<(&str, Bytes)>, Failure> {
    if request.sink.is_some() || request.temporary || !request.conditions.is_empty() {
        return Err(Failure::usage(
            "set-if-match, add-resource-key, save-to and set-temporary are for Google requests only",
        ));
    }
    let media = match (&request.json, &request.media) {
        (None, None) => return Ok(None),
        (Some(json), None) => return Ok(Some(("application/json", json.clone().into()))),
        (Some(_), Some(_)) => return Err(Failure::usage("a web request takes JSON or media, not both")),
        (None, Some(media)) => media,
    };
    let mut bytes = Vec::new();
    for chunk in &media.chunks {
        let Chunk::Bytes(more) = chunk else {
            return Err(Failure::usage(
                "append-file is for Google requests only; read the file and append its bytes",
            ));
        };
        bytes.extend_from_slice(more);
    }
    Ok(Some((&media.content_type, bytes.into())))
}
