//! The HTTP client for Google, and where its requests go.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use gatehouse_auth::{Store, Transport};
use gatehouse_base::{Failure, Response, off_thread};
use reqwest::Client;
use tokio::sync::Semaphore;
use url::{Position, Url};

use crate::connection;
use crate::http_client::{self, build, builder, builder_on};
use crate::network::Network;
use crate::web::{ApiKeys, Web};

/// Connections unused for longer are presumed dead.
const IDLE_LIMIT: Duration = Duration::from_secs(90);
/// For one try of a request that belongs to no call, such as one for a token.
const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Egress {
    /// Takes the place of every Google origin.
    pub endpoint: Option<Url>,
    /// The Google Cloud project that the operator has requests billed to.
    pub quota_project: Option<String>,
    /// Built on first use, since loading the system's certificates would slow start-up.
    client: tokio::sync::Mutex<Option<(Client, SystemTime)>>,
    /// The APIs whose batch endpoint has turned out to be missing.
    pub(super) unbatched: Mutex<HashSet<&'static str>>,
    pub web: Web,
    pub(super) api_keys: ApiKeys,
    /// Room for the requests of APIs whose limit all accounts share.
    pub(super) server_wide: Semaphore,
}

impl Egress {
    /// `secrets` holds the plugins' API keys. The demo has none.
    pub fn new(
        endpoint: Option<Url>,
        quota_project: Option<String>,
        concurrency: usize,
        web: Web,
        secrets: Option<Store>,
    ) -> Self {
        let (client, unbatched) = Default::default();
        let (server_wide, api_keys) = (Semaphore::new(concurrency), ApiKeys::new(secrets));
        Self { endpoint, quota_project, client, unbatched, web, api_keys, server_wide }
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

    pub fn network(&self) -> &Network {
        &self.web.network
    }

    pub async fn client(&self) -> Result<Client, Failure> {
        self.client_at(SystemTime::now()).await
    }

    /// The pool's own idle timer stops while a laptop sleeps, so idleness is judged by the wall clock.
    async fn client_at(&self, now: SystemTime) -> Result<Client, Failure> {
        let mut slot = self.client.lock().await;
        let client = match slot.take() {
            Some((client, used)) if now.duration_since(used).unwrap_or_default() < IDLE_LIMIT => client,
            _ if self.endpoint.as_ref().is_some_and(|endpoint| endpoint.scheme() == "http") => {
                plain_client()?
            }
            _ => {
                // The certificates are read from the disk.
                let network = self.network().clone();
                off_thread(move || build(builder_on(&network)?)).await?
            }
        };
        *slot = Some((client.clone(), now));
        Ok(client)
    }
}

/// Plain HTTP goes only to loopback or to a cloud machine's metadata server. It needs no certificates, and a proxy
/// must not see the tokens.
fn plain_client() -> Result<Client, Failure> {
    build(builder().no_proxy().tls_certs_only([]))
}

impl Transport for Egress {
    fn url(&self, origin: &str, target: &str) -> String {
        self.url(origin, target)
    }

    fn send(&self, request: http::Request<String>) -> BoxFuture<'_, Result<Response, Failure>> {
        Box::pin(async move {
            let is_plain = request.uri().scheme_str() == Some("http");
            let client = if is_plain { plain_client() } else { self.client().await }?;
            let request =
                request.try_into().map_err(|_| Failure::usage("the address to ask is not a URL"))?;
            let request = reqwest::RequestBuilder::from_parts(client, request).timeout(TIMEOUT);
            let broken = |error| connection::failure(self.network(), "Google", error);
            http_client::read(request.send().await.map_err(broken)?, |_| Ok(()), broken).await
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use axum::serve::ListenerExt;

    use super::*;

    #[tokio::test]
    async fn a_connection_is_not_reused_after_hours_by_the_wall_clock() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url: Url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let connections = Arc::new(AtomicUsize::new(0));
        let counted = connections.clone();
        let listener = listener.tap_io(move |_| _ = counted.fetch_add(1, Ordering::SeqCst));
        tokio::spawn(axum::serve(listener, axum::Router::new()).into_future());

        let egress = Egress::new(Some(url.clone()), None, 1, Web::new(Vec::new(), Network::default()), None);
        for (seconds, expected) in [(0, 1), (60, 1), (8 * 3600, 2)] {
            let client =
                egress.client_at(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).await.unwrap();
            client.get(url.clone()).send().await.unwrap().bytes().await.unwrap();
            // The connection goes back to the pool on another task.
            tokio::task::yield_now().await;
            assert_eq!(connections.load(Ordering::SeqCst), expected);
        }
    }
}
