//! Getting the browser to Google's consent page and back to this machine.

use std::net::Ipv4Addr;
use std::process::Stdio;
use std::time::Duration;

use axum::Router;
use axum::extract::RawQuery;
use axum::http::{StatusCode, header};
use gatehouse_base::{Exit, Failure};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use crate::consent::{Ask, CALLBACK_PATH, Consent, SignedIn};
use crate::formats::OAuthClient;
use crate::issuer::Issuer;

/// How long a launcher or a browser's last request is waited for.
const GRACE: Duration = Duration::from_secs(3);

/// An address that Google sent the browser to.
pub struct Redirect {
    query: String,
    /// Takes what to tell the user, as the text of a page or a refusal.
    reply: oneshot::Sender<Result<String, String>>,
}

/// A sign-in whose consent page is ready to be opened.
pub struct Loopback {
    pub url: String,
    /// Where Google sends the browser back to.
    pub redirect_uri: String,
    /// For addresses that arrive some other way than through the listener.
    pub pasted: mpsc::Sender<Redirect>,
    issuer: Issuer,
    client: OAuthClient,
    consent: Consent,
    redirects: mpsc::Receiver<Redirect>,
    server: (DropGuard, tokio::task::JoinHandle<()>),
}

impl Loopback {
    pub async fn listen(issuer: Issuer, ask: Ask, port: Option<u16>) -> Result<Self, Failure> {
        let mut address = redirect_address(&ask.client, port)?;
        let wanted = address.port_or_known_default().unwrap_or_default();
        let busy = |error| {
            Failure::usage(format!("cannot listen on 127.0.0.1:{wanted}: {error}"))
                .with_hint("Stop the program that holds the port, or choose another with --port.")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).await.map_err(busy)?;
        _ = address.set_port(Some(listener.local_addr().map_err(busy)?.port()));
        // Google compares a Web client's address letter for letter, and parsing may have added a slash.
        let registered =
            ask.client.redirect_uris.iter().flatten().find(|uri| Url::parse(uri).as_ref() == Ok(&address));
        let redirect_uri = registered.map_or(address.as_str(), String::as_str).to_owned();
        let (consent, url) = Consent::begin(&issuer, &ask, &redirect_uri)?;

        let (pasted, redirects) = mpsc::channel(8);
        let arrived = pasted.clone();
        let pages = Router::new().fallback(move |RawQuery(query): RawQuery| {
            let arrived = arrived.clone();
            async move {
                let (status, text) = match submit(&arrived, query.unwrap_or_default()).await {
                    Some(Ok(text)) => (StatusCode::OK, text),
                    Some(Err(text)) => (StatusCode::BAD_REQUEST, text),
                    None => (StatusCode::NOT_FOUND, "This address does not belong to the sign-in.".into()),
                };
                let headers =
                    [(header::CACHE_CONTROL, "no-store"), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
                (status, headers, text)
            }
        });
        let stop = CancellationToken::new();
        let serving = axum::serve(listener, pages).with_graceful_shutdown(stop.clone().cancelled_owned());
        let server = (stop.drop_guard(), tokio::spawn(async move { _ = serving.await }));
        Ok(Self { url, redirect_uri, pasted, issuer, client: ask.client, consent, redirects, server })
    }

    /// Waits for the user, then hands the grant to `keep`. The browser hears of success only after that.
    pub async fn finish<T, Kept: Future<Output = Result<T, Failure>>>(
        mut self,
        timeout: Duration,
        keep: impl FnOnce(SignedIn) -> Kept,
    ) -> Result<T, Failure> {
        let arrival = async {
            loop {
                let Redirect { query, reply } = self.redirects.recv().await?;
                if let Some(code) = self.consent.code_in(&query) {
                    return Some((code, reply));
                }
            }
        };
        let Ok(Some((code, reply))) = tokio::time::timeout(timeout, arrival).await else {
            let message = format!("nobody finished signing in within {} s", timeout.as_secs());
            return Err(Failure::new(Exit::Timeout, message)
                .with_hint("Start the sign-in again. --consent-timeout-seconds gives it longer."));
        };
        let outcome =
            async { keep(self.consent.exchange(&self.issuer, &self.client, &code?).await?).await }.await;
        _ = reply.send(match &outcome {
            Ok(_) => Ok("Gatehouse is signed in. You can close this tab.".into()),
            Err(failure) => Err(format!("Gatehouse could not sign in: {failure}")),
        });
        let (stop, serving) = self.server;
        drop((stop, self.redirects));
        _ = tokio::time::timeout(GRACE, serving).await;
        outcome
    }
}

/// Passes a redirect's query to the sign-in, and gives its reply if the redirect belongs to it.
pub async fn submit(to: &mpsc::Sender<Redirect>, query: String) -> Option<Result<String, String>> {
    let (reply, replied) = oneshot::channel();
    _ = to.send(Redirect { query, reply }).await;
    replied.await.ok()
}

/// Port 0 stands for one that the system chooses.
fn redirect_address(client: &OAuthClient, port: Option<u16>) -> Result<Url, Failure> {
    let local =
        |url: &Url| url.scheme() == "http" && matches!(url.host_str(), Some("localhost" | "127.0.0.1"));
    let registered = client.redirect_uris.iter().flatten().filter_map(|uri| Url::parse(uri).ok());
    let mut registered =
        registered.filter(local).filter(|url| port.is_none() || url.port_or_known_default() == port);
    let made_up = match (registered.next(), port) {
        (Some(url), _) => return Ok(url),
        (None, Some(port)) => format!("http://localhost:{port}{CALLBACK_PATH}"),
        (None, None) if client.redirect_uris.is_none() => format!("http://127.0.0.1:0{CALLBACK_PATH}"),
        (None, None) => {
            return Err(Failure::usage("this Web client lists no redirect address on this machine")
                .with_hint(format!(
                    "Add http://localhost:8433{CALLBACK_PATH} to it in Google's console and run \
                 `gatehouse auth login --port 8433`, or create a Desktop client."
                )));
        }
    };
    Url::parse(&made_up).map_err(|error| Failure::internal(error.to_string()))
}

/// Whether a browser was started on `url`.
///
/// A child process does it, because a text browser would take over the streams that carry the protocol.
pub async fn open_browser(url: &str) -> bool {
    let set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_screen = cfg!(any(target_os = "macos", windows))
        || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME"].iter().any(set);
    let Some(program) = std::env::current_exe().ok().filter(|_| has_screen) else {
        return false;
    };
    let mut opener = tokio::process::Command::new(program);
    opener.args(["auth", "open", url]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let ended = tokio::time::timeout(GRACE, opener.status()).await;
    ended.map_or(true, |status| status.is_ok_and(|status| status.success()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_web_client_comes_back_to_an_address_that_it_lists() {
        let address = |uris: Option<&[&str]>, port| {
            let redirect_uris = uris.map(|uris| uris.iter().map(|uri| uri.to_string()).collect());
            let client = OAuthClient { redirect_uris, ..OAuthClient::new("id", "secret") };
            redirect_address(&client, port).ok().map(String::from)
        };
        let listed = ["https://example.com/back", "http://localhost:9000/a", "http://127.0.0.1:9001/b"];
        assert_eq!(address(Some(&listed), None).unwrap(), listed[1]);
        assert_eq!(address(Some(&listed), Some(9001)).unwrap(), listed[2]);
        assert_eq!(address(None, Some(8433)).unwrap(), "http://localhost:8433/oauth/google/callback");
        assert_eq!(address(Some(&listed[..1]), None), None);
    }
}
