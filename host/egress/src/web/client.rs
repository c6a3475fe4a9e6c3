//! The HTTP client for everything that is not Google. It never sees a Google token.

use std::time::Duration;

use gatehouse_base::{Exit, Failure, off_thread};
use reqwest::header::{HeaderMap, LOCATION};
use reqwest::{Client, Method, Request, Response};
use tokio::sync::{OnceCell, Semaphore};
use url::{Origin, Url};

use super::address::{self, Blocked, PublicOnly};
use crate::connection::{self, causes};
use crate::http_client;
use crate::network::Network;

pub const MAX_REDIRECTS: usize = 5;

/// Plugins' requests in flight at once.
const MAX_IN_FLIGHT: usize = 32;

/// A server that says nothing for this long is given up on.
const SILENCE_LIMIT: Duration = Duration::from_secs(30);

pub struct Web {
    /// The origins that the operator has exempted from the address guard.
    exempt: Vec<Origin>,
    pub(crate) network: Network,
    /// One for each [`Route`].
    clients: [OnceCell<Result<Client, Failure>>; 3],
    pub in_flight: Semaphore,
}

#[derive(Clone, Copy)]
enum Route {
    Guarded,
    Exempt,
    Proxied,
}

impl Web {
    pub fn new(exempt: Vec<Origin>, network: Network) -> Self {
        Self { exempt, network, clients: Default::default(), in_flight: Semaphore::new(MAX_IN_FLIGHT) }
    }

    /// One exchange under the address guard. A redirect is returned, not followed.
    pub async fn exchange(&self, request: Request) -> Result<Response, Failure> {
        let origin = request.url().origin();
        let route = self.route(request.url()).await.map_err(|why| blocked(&origin, &why))?;
        let client = self.clients[route as usize].get_or_init(|| self.build(route)).await;
        let is_read = request.method() == Method::GET;
        client.clone()?.execute(request).await.map_err(|error| {
            if error.is_connect() && !causes(&error).any(|cause| cause.is::<Blocked>()) {
                return unreached(&self.network, &origin, error);
            }
            broken(&origin, is_read, error)
        })
    }

    async fn route(&self, url: &Url) -> Result<Route, Blocked> {
        let is_proxied = self.network.proxy_for(url.as_str()).is_some();
        if self.exempt.contains(&url.origin()) {
            return Ok(if is_proxied { Route::Proxied } else { Route::Exempt });
        }
        address::check(url)?;
        if !is_proxied {
            return Ok(Route::Guarded);
        }
        address::check_for_proxy(url, address::system_lookup).await.map(|()| Route::Proxied)
    }

    /// The certificates are read from the disk.
    async fn build(&self, route: Route) -> Result<Client, Failure> {
        let network = self.network.clone();
        off_thread(move || {
            let builder = http_client::builder_on(&network)?.read_timeout(SILENCE_LIMIT);
            http_client::build(match route {
                Route::Guarded => builder.no_proxy().dns_resolver(PublicOnly(address::system_lookup)),
                Route::Exempt => builder.no_proxy(),
                Route::Proxied => builder,
            })
        })
        .await
    }

    /// The document at `url`, if it has at most `limit` bytes. Each redirect is checked again.
    pub async fn download(&self, mut url: Url, limit: usize) -> Result<Vec<u8>, Failure> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.exchange(Request::new(Method::GET, url.clone())).await?;
            match redirect(&url, response.status().as_u16(), response.headers()) {
                Some(next) => url = next,
                None => return Ok(document(response, limit).await?.body),
            }
        }
        Err(too_many_redirects())
    }

    /// The same without redirects, for a document that its address vouches for.
    pub async fn download_here(&self, url: Url, limit: usize) -> Result<gatehouse_base::Response, Failure> {
        document(self.exchange(Request::new(Method::GET, url)).await?, limit).await
    }
}

async fn document(response: Response, limit: usize) -> Result<gatehouse_base::Response, Failure> {
    if !response.status().is_success() {
        return Err(Failure::usage(format!("the server answered {}", response.status())));
    }
    let (origin, mut room) = (response.url().origin(), limit);
    let too_large = || Failure::usage(format!("it is larger than the limit of {limit} bytes"));
    let admit = |bytes: usize| {
        room = room.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    };
    http_client::read(response, admit, |error| broken(&origin, true, error)).await
}

/// Where an answer to a request for `url` points.
pub fn redirect(url: &Url, status: u16, headers: &HeaderMap) -> Option<Url> {
    let location = headers.get(LOCATION).filter(|_| matches!(status, 301..=303 | 307 | 308))?;
    url.join(location.to_str().ok()?).ok()
}

pub fn too_many_redirects() -> Failure {
    Failure::usage(format!("the server redirected more than the limit of {MAX_REDIRECTS} times"))
}

fn blocked(origin: &Origin, why: &Blocked) -> Failure {
    let origin = origin.ascii_serialization();
    Failure::refused(format!("{origin} is refused: {why}"))
        .with_hint(format!("Nothing was sent there. If you trust it, start with --allow-origin {origin}"))
}

fn unreached(network: &Network, origin: &Origin, error: reqwest::Error) -> Failure {
    let origin = origin.ascii_serialization();
    let mut failure = connection::failure(network, &origin, error);
    // The cause can quote a stranger's certificate.
    failure.quoted =
        Some(std::mem::replace(&mut failure.message, format!("the connection to {origin} failed")));
    failure
}

pub fn broken(origin: &Origin, is_read: bool, error: reqwest::Error) -> Failure {
    let outcome_unknown = !is_read && !error.is_connect();
    // The URL may hold the user's text or an API key.
    let error = error.without_url();
    if let Some(why) = causes(&error).find_map(|cause| cause.downcast_ref()) {
        return blocked(origin, why);
    }
    let message = format!("the connection to {} failed", origin.ascii_serialization());
    let mut failure = Failure::new(Exit::Retryable, message).with_hint(if outcome_unknown {
        "The outcome is unknown. Check whether the change took effect before trying again."
    } else {
        "Check the network and try again."
    });
    failure.quoted = causes(&error).last().map(ToString::to_string);
    failure.outcome_unknown = outcome_unknown;
    failure
}
