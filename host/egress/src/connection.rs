//! Why a connection could not be made, and what would cure it.

use std::error::Error;
use std::io;

use gatehouse_base::{Exit, Failure};
use rustls::CertificateError;

use crate::network::Network;

const ADD_CA: &str = "If this network inspects TLS, set GATEHOUSE_CA_FILE to its CA certificate, in the environment \
                      or in .env. That adds to the system's, whereas SSL_CERT_FILE can replace them.";

/// `error` and all that led to it.
pub fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    // An I/O error's `source` skips the error that it wraps.
    std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => error.source(),
    })
}

/// For a request to `whom` that got no answer. A fault that will not pass is not retryable.
pub fn failure(network: &Network, whom: &str, error: reqwest::Error) -> Failure {
    let proxy = error.url().and_then(|url| network.proxy_for(url.as_str()));
    // The URL holds the user's query.
    let error = error.without_url();
    let cause = causes(&error).last().map(ToString::to_string).unwrap_or_default();
    if !error.is_connect() {
        let message = format!("the connection to {whom} broke ({cause})");
        return Failure::new(Exit::Retryable, message).with_hint("Check the network and try again.");
    }
    let through = proxy.as_ref().map(|proxy| format!(" through the proxy {proxy}")).unwrap_or_default();
    let message = format!("cannot reach {whom}{through} ({cause})");
    if let Some(hint) = lasting(&error) {
        return Failure::upstream(message).with_hint(hint);
    }
    Failure::new(Exit::Retryable, message).with_hint(match proxy {
        Some(_) => "Check that HTTPS_PROXY is right and that the proxy is up, then try again.",
        None => "Check the network and try again. If it needs a proxy, set HTTPS_PROXY in the environment or in .env.",
    })
}

fn lasting(error: &reqwest::Error) -> Option<&'static str> {
    // The HTTP client has no public type for a proxy's refusal.
    let says = |words: &str| causes(error).any(|cause| cause.to_string().contains(words));
    Some(match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(problem)) => match problem {
            CertificateError::ExpiredContext { .. } | CertificateError::NotValidYetContext { .. } => {
                "Check this machine's clock. If it is right, a proxy's certificate is out of date."
            }
            CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
                "The certificate is another site's, so a proxy or a network's sign-in page has answered. Sign in to \
                 the network, or set HTTPS_PROXY."
            }
            _ => ADD_CA,
        },
        Some(rustls::Error::InvalidMessage(_)) => {
            "What answered does not speak TLS, and may be a proxy or a network's sign-in page. Most proxies need \
             http:// at the start of HTTPS_PROXY, not https://."
        }
        _ if says("proxy authorization required")
            || says("credentials not accepted")
            || says("user/pass authentication") =>
        {
            "The proxy wants a password. Set HTTPS_PROXY to http://USER:PASSWORD@HOST:PORT. NTLM and Kerberos need \
             a local relay."
        }
        _ if says("tunnel error: unsuccessful") => {
            "The proxy would not connect to this host. Have it allowed there, or list it in NO_PROXY."
        }
        _ => return None,
    })
}
