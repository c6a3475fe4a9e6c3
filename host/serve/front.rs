//! What every request passes first: who sent it, its `Origin`, CORS, and the count for metrics.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::origins::{Origins, Standing};
use super::{Refusal, Site};

/// The address that a request came from, among its extensions.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

impl Peer {
    /// Where an MCP request came from, if it came over HTTP.
    pub fn of(request: &rmcp::model::Extensions) -> Option<IpAddr> {
        Some(request.get::<axum::http::request::Parts>()?.extensions.get::<Self>()?.0)
    }
}

pub struct Front {
    pub origins: Origins,
    pub proxies: Vec<IpAddr>,
    pub site: Arc<Site>,
}

pub async fn pass(
    State(front): State<Arc<Front>>,
    Extension(Peer(connected)): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Response {
    let (began, uri) = (Instant::now(), request.uri().clone());
    let peer = behind_proxies(connected, request.headers(), &front.proxies);
    request.extensions_mut().insert(Peer(peer));
    let mut response = front.check_origin(request, next).await;
    let status = response.status();
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        // The query is left out, since it may hold a token or a code.
        tracing::warn!("refused {peer} at {:.100} with {status}", uri.path().escape_debug().to_string());
    }
    front.site.metrics.record(uri.path(), status, began.elapsed());
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

impl Front {
    async fn check_origin(&self, request: Request, next: Next) -> Response {
        let Some(origin) = request.headers().get(header::ORIGIN).cloned() else {
            return next.run(request).await;
        };
        match self.origins.standing(origin.to_str().unwrap_or_default()) {
            Standing::Own => next.run(request).await,
            Standing::Foreign => {
                Refusal::forbidden("This Origin is not allowed. The operator can list it with --cors-origin.")
                    .into_response()
            }
            Standing::Listed => {
                let is_preflight = request.method() == Method::OPTIONS;
                let mut response =
                    if is_preflight { preflight(request.headers()) } else { next.run(request).await };
                let exposed = HeaderValue::from_static("Mcp-Session-Id, WWW-Authenticate, Retry-After");
                response.headers_mut().extend([
                    (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
                    (header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed),
                    (header::VARY, header::ORIGIN.into()),
                ]);
                response
            }
        }
    }
}

fn preflight(asked: &HeaderMap) -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    let mut response = (StatusCode::NO_CONTENT, allowed).into_response();
    let names = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    response.headers_mut().extend(names.map(|names| (header::ACCESS_CONTROL_ALLOW_HEADERS, names)));
    response
}

/// Each trusted proxy vouches for the one address that it appended, and for nothing before it.
fn behind_proxies(mut peer: IpAddr, headers: &HeaderMap, proxies: &[IpAddr]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    while proxies.contains(&peer)
        && let Some(earlier) =
            hops.next().and_then(|hop| str::from_utf8(hop).ok()?.trim().parse::<IpAddr>().ok())
    {
        peer = earlier.to_canonical();
    }
    peer
}

/// The credentials of `scheme` in the `Authorization` header.
pub fn authorization<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_counts_only_from_a_trusted_proxy() {
        let peer = |connected: &str, forwarded: &str| {
            let mut headers = HeaderMap::new();
            headers.insert("x-forwarded-for", forwarded.parse().unwrap());
            let proxies = ["192.0.2.1", "192.0.2.2"].map(|proxy| proxy.parse().unwrap());
            behind_proxies(connected.parse().unwrap(), &headers, &proxies).to_string()
        };
        assert_eq!(peer("192.0.2.9", "192.0.2.7"), "192.0.2.9");
        assert_eq!(peer("192.0.2.1", "192.0.2.6, 192.0.2.7, 192.0.2.2"), "192.0.2.7");
        assert_eq!(peer("192.0.2.1", "192.0.2.7, unknown"), "192.0.2.1");
    }
}
