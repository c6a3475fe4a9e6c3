//! The HTTP client for Google, and where its requests go.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use reqwest::{Client, ClientBuilder, redirect};
use tokio::sync::Semaphore;
use url::{Position, Url};

use super::web::Web;
use crate::call::lock;
use crate::failure::Failure;

/// Google compresses its answers only if the user agent says `gzip` too.
const USER_AGENT: &str = concat!("gatehouse/", env!("CARGO_PKG_VERSION"), " (gzip)");

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Connections unused for longer are presumed dead.
const IDLE_LIMIT: Duration = Duration::from_secs(90);

pub struct Egress {
    /// Takes the place of every Google origin.
    endpoint: Option<Url>,
    /// Built on first use, since loading the system's certificates would slow start-up.
    client: Mutex<Option<(Client, SystemTime)>>,
    /// The APIs whose batch endpoint has turned out to be missing.
    pub(super) unbatched: Mutex<HashSet<&'static str>>,
    pub web: Web,
    /// Room for Calendar requests, which all accounts share: one call can fan out over many calendars.
    pub(super) calendar_lanes: Semaphore,
}

impl Egress {
    pub fn new(endpoint: Option<Url>, web: Web, calendar_concurrency: usize) -> Self {
        let calendar_lanes = Semaphore::new(calendar_concurrency);
        Self { endpoint, client: Mutex::default(), unbatched: Mutex::default(), web, calendar_lanes }
    }

    /// Where to send a request for `target` (a path and query) at one of Google's origins.
    pub fn url(&self, origin: &str, target: &str) -> String {
        let origin =
            self.endpoint.as_ref().map_or(origin, |endpoint| endpoint.as_str().trim_end_matches('/'));
        format!("{origin}{target}")
    }

    /// Where to send a request for an address that Google gave, if it is at one of the `allowed` hosts.
    pub fn link(&self, link: &Url, allowed: fn(&str) -> bool) -> Option<String> {
        let is_google =
            link.scheme() == "https" && link.port().is_none() && link.domain().is_some_and(allowed);
        let is_endpoint = self.endpoint.as_ref().is_some_and(|endpoint| endpoint.origin() == link.origin());
        let target = &link[Position::BeforePath..Position::AfterQuery];
        (is_google || is_endpoint).then(|| self.url(&link.origin().ascii_serialization(), target))
    }

    pub fn client(&self) -> Result<Client, Failure> {
        self.client_at(SystemTime::now())
    }

    /// The pool's own idle timer stops while a laptop sleeps, so idleness is judged by the wall clock.
    fn client_at(&self, now: SystemTime) -> Result<Client, Failure> {
        let mut slot = lock(&self.client);
        let client = match slot.take() {
            Some((client, used)) if now.duration_since(used).unwrap_or_default() < IDLE_LIMIT => client,
            _ => build(self.builder())?,
        };
        *slot = Some((client.clone(), now));
        Ok(client)
    }

    fn builder(&self) -> ClientBuilder {
        match &self.endpoint {
            // Plain HTTP is loopback only: it needs no certificates, and a proxy must not see the token.
            Some(endpoint) if endpoint.scheme() == "http" => builder().no_proxy().tls_certs_only([]),
            _ => builder(),
        }
    }
}

/// Must come before any use of TLS.
pub fn install_cryptography() {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if a provider is installed already.
    _ = provider.install_default();
}

/// What all of the host's HTTP clients share. None follows a redirect by itself.
pub fn builder() -> ClientBuilder {
    install_cryptography();
    Client::builder()
        .user_agent(USER_AGENT)
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none())
}

pub fn build(builder: ClientBuilder) -> Result<Client, Failure> {
    builder.build().map_err(|error| {
        Failure::internal(format!("cannot set up HTTPS: {:#}", anyhow::Error::from(error)))
            .with_hint("Check that the system has CA certificates installed.")
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use axum::serve::ListenerExt;

    use super::*;

    #[tokio::test]
    async fn t11_a_connection_is_not_reused_after_hours_by_the_wall_clock() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url: Url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let connections = Arc::new(AtomicUsize::new(0));
        let counted = connections.clone();
        let listener = listener.tap_io(move |_| _ = counted.fetch_add(1, Ordering::SeqCst));
        tokio::spawn(axum::serve(listener, axum::Router::new()).into_future());

        let egress = Egress::new(Some(url.clone()), Web::new(Vec::new()), 1);
        for (seconds, expected) in [(0, 1), (60, 1), (8 * 3600, 2)] {
            let client = egress.client_at(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
            client.get(url.clone()).send().await.unwrap().bytes().await.unwrap();
            // The connection goes back to the pool on another task.
            tokio::task::yield_now().await;
            assert_eq!(connections.load(Ordering::SeqCst), expected);
        }
    }
}
