//! The gate of a server for one person.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use anyhow::{Result, bail};
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::{Extension, Router};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::front::authorization;
use super::{Peer, Refusal, Seat, Site, Terms, is_loopback};
use crate::cli::Launch;
use crate::config::{Var, Variables};

const TERMS: Terms = Terms { requests: 256, sessions: 256 };

#[derive(Debug, PartialEq)]
enum Gate {
    /// The token's digest, so that comparing takes the same time for any length.
    Token([u8; 32]),
    Loopback,
    /// A proxy in front decides.
    Open,
}

pub fn routes(launch: &Launch, site: &Arc<Site>, address: SocketAddr) -> Result<Router> {
    let gate = Gate::new(&launch.settings.variables, address)?;
    let seat = Seat::new(site, launch.server()?, TERMS);
    let routes = site.mcp_routes().merge(super::common_routes());
    Ok(routes.layer(middleware::from_fn_with_state(Arc::new((gate, seat)), pass)))
}

async fn pass(
    State(state): State<Arc<(Gate, Arc<Seat>)>>,
    Extension(Peer(peer)): Extension<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let (gate, seat) = &*state;
    gate.admit(peer, request.headers())?;
    Ok(next.run(seat.receive(request)).await)
}

impl Gate {
    fn new(variables: &Variables, address: SocketAddr) -> Result<Self> {
        let lifted = variables.get(Var::AllowUnauthenticatedHttp);
        if let Some(given) =
            lifted.filter(|given| !["1", "true"].contains(&&*given.value.trim().to_lowercase()))
        {
            bail!("{given} cannot be {:?}: use 1 or true, or leave it unset", given.value);
        }
        Ok(match (variables.text(Var::ServerToken), lifted) {
            (Some(token), _) if !token.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                bail!("MCP_SERVER_TOKEN must be printable ASCII, or no client could send it")
            }
            (Some(token), lifted) => {
                lifted.inspect(|given| tracing::warn!("{given} is ignored, because a server token is set"));
                Self::Token(Sha256::digest(token).into())
            }
            (None, Some(given)) => {
                tracing::warn!("{given} is set: whoever can reach {address} can use this Google account");
                Self::Open
            }
            (None, None) if address.ip().to_canonical().is_loopback() => Self::Loopback,
            (None, None) => bail!(
                "refusing to listen on {address} without a token: set MCP_SERVER_TOKEN, or \
                 ALLOW_UNAUTHENTICATED_HTTP=1 behind a proxy that authenticates"
            ),
        })
    }

    fn admit(&self, peer: IpAddr, headers: &HeaderMap) -> Result<(), Refusal> {
        match self {
            Self::Token(expected) => {
                let given = Sha256::digest(authorization(headers, "Bearer").unwrap_or_default());
                let refusal =
                    || Refusal::unauthorized("invalid_token", "Bearer", "Send the server's bearer token.");
                bool::from(given[..].ct_eq(expected)).then_some(()).ok_or_else(refusal)
            }
            Self::Loopback if !peer.is_loopback() || !names_loopback(headers) => Err(Refusal::forbidden(
                "Without MCP_SERVER_TOKEN this server answers only on this machine, as localhost or 127.0.0.1.",
            )),
            Self::Loopback | Self::Open => Ok(()),
        }
    }
}

/// A web page can point its own name at 127.0.0.1, but its requests still carry that name.
fn names_loopback(headers: &HeaderMap) -> bool {
    let authority = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    authority.is_some_and(|authority| is_loopback(authority.host()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_needs_a_token_or_the_operators_word() {
        let gate = |pairs: &[_]| Gate::new(&Variables::sample(pairs), ([0, 0, 0, 0], 8000).into()).ok();
        assert_eq!(gate(&[]), None);
        assert_eq!(gate(&[("MCP_SERVER_TOKEN", " ")]), None);
        assert_eq!(gate(&[("ALLOW_UNAUTHENTICATED_HTTP", "TRUE")]), Some(Gate::Open));
        assert!(matches!(gate(&[("MCP_SERVER_TOKEN", "t")]), Some(Gate::Token(_))));
    }

    #[test]
    fn without_a_token_both_the_peer_and_the_host_must_be_loopback() {
        let admits = |peer: &str, host: &str| {
            let headers = HeaderMap::from_iter([(HOST, host.parse().unwrap())]);
            Gate::Loopback.admit(peer.parse().unwrap(), &headers).is_ok()
        };
        assert!(admits("127.0.0.1", "LOCALHOST:8000") && admits("::1", "[::1]:8000"));
        assert!(!admits("192.0.2.1", "localhost"));
        for host in ["localhost.example", "127.0.0.1.example", "localhost@example", "0.0.0.0", ""] {
            assert!(!admits("127.0.0.1", host), "{host}");
        }
    }
}
