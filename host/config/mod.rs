//! The operator's settings, resolved.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use url::{Host, Url};

pub struct Paths {
    pub cache: Option<PathBuf>,
}

pub struct Settings {
    pub paths: Paths,
    pub account: Option<String>,
    pub access_token: Option<String>,
    pub quota_project: Option<String>,
    pub google_endpoint: Option<Url>,
    pub demo: bool,
    pub dry_run: bool,
    pub timeout: Duration,
    pub max_output_bytes: usize,
    /// Whether short table cells get markers too.
    pub wrap_cells: bool,
    pub plugin_dirs: Vec<PathBuf>,
    pub allow_unsigned: bool,
    /// An IANA name. Without one, the system's zone applies.
    pub time_zone: Option<String>,
    /// What plugins read with `context.setting`.
    pub plugin_settings: BTreeMap<&'static str, String>,
}

/// An origin that may be sent the token.
pub fn google_endpoint(text: &str) -> Result<Url> {
    let url = Url::parse(text)?;
    let loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => bail!("it has no host"),
    };
    ensure!(
        url.scheme() == "https" || (url.scheme() == "http" && loopback),
        "it must be https or on loopback"
    );
    ensure!(
        url.as_str() == url.origin().ascii_serialization() + "/",
        "it must be an origin alone, with no path"
    );
    Ok(url)
}
