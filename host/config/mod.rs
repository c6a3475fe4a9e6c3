//! The operator's settings. A flag beats a variable, which beats `.env`, which beats `config.json`.

mod file;
mod paths;
mod variables;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
pub use file::{Config, read as read_file};
pub use paths::{Paths, absolute};
use serde_json::json;
use url::{Host, Url};
pub use variables::{Var, Variables};

use crate::cli::Flags;
use crate::output::Projection;

/// What is printed in place of a secret.
pub const HIDDEN: &str = "(hidden)";

const DEFAULT_OUTPUT_BYTES: i64 = 102_400;
const DEFAULT_CALENDAR_CONCURRENCY: i64 = 20;

#[derive(Clone)]
pub struct Settings {
    pub paths: Paths,
    pub variables: Variables,
    /// As it was at start-up.
    pub config: Config,
    /// As typed: an address, an alias, `auto` or `default`.
    pub account: Option<String>,
    /// The name of an OAuth client, as typed.
    pub client: Option<String>,
    pub access_token: Option<String>,
    pub quota_project: Option<String>,
    pub sign_in: crate::auth::Flags,
    pub google_endpoint: Option<Url>,
    pub demo: bool,
    pub dry_run: bool,
    pub timeout: Duration,
    pub max_output_bytes: usize,
    /// Calendar requests in flight at once, over all accounts.
    pub calendar_concurrency: usize,
    pub projection: Projection,
    /// Whether short table cells get markers too.
    pub wrap_cells: bool,
    pub cache: crate::cache::Options,
    pub plugins: crate::plugin::Flags,
    /// An IANA name. Without one, the system's zone applies.
    pub time_zone: Option<String>,
    /// What plugins read with `context.setting`.
    pub plugin_settings: BTreeMap<&'static str, String>,
}

impl Settings {
    pub fn resolve(flags: &Flags) -> Result<Self> {
        let mut variables = Variables::from_environment();
        let home = flags.home.as_deref();
        let config_directory = Paths::resolve(home, &variables, flags.demo)?.config;
        variables.add_file(&config_directory.join(".env"))?;
        // `.env` may move any directory but the one that it was found in.
        let paths = Paths { config: config_directory, ..Paths::resolve(home, &variables, flags.demo)? };
        let config = Config::load(&paths)?;

        let text = |flag: &Option<String>, var| {
            let flag = flag.as_deref().map(str::trim).filter(|flag| !flag.is_empty());
            flag.map(str::to_owned).or_else(|| variables.text(var))
        };
        let output_bytes = match flags.max_output_bytes {
            Some(bytes) => bytes,
            None => variables.parse(Var::MaxOutputBytes)?.unwrap_or(DEFAULT_OUTPUT_BYTES),
        };
        let calendar_concurrency =
            variables.parse(Var::CalendarConcurrency)?.unwrap_or(DEFAULT_CALENDAR_CONCURRENCY);
        Ok(Self {
            account: text(&flags.account, Var::Account),
            client: text(&flags.client, Var::Client),
            access_token: text(&flags.access_token, Var::AccessToken),
            quota_project: text(&flags.quota_project, Var::QuotaProject),
            sign_in: flags.sign_in.with_home(home),
            google_endpoint: flags.google_endpoint.clone(),
            demo: flags.demo,
            dry_run: flags.dry_run,
            timeout: Duration::from_secs(positive("--timeout-seconds", flags.timeout_seconds)?.into()),
            max_output_bytes: positive("--max-output-bytes", output_bytes)? as usize,
            calendar_concurrency: calendar_concurrency.clamp(1, 1000) as usize,
            projection: Projection::new(flags.results_only, &flags.select),
            wrap_cells: flags.wrap_untrusted
                || flags.is_gog_form()
                || variables.switch(Var::WrapUntrusted)? == Some(true),
            cache: flags.caching.resolve(&variables, &paths, flags.demo)?,
            plugins: flags.plugins.clone(),
            time_zone: time_zone(&variables, &config)?,
            plugin_settings: plugin_settings(&variables, &config)?,
            paths,
            variables,
            config,
        })
    }
}

/// A limit past `u32::MAX` is as good as none.
fn positive(flag: &str, value: i64) -> Result<u32> {
    ensure!(value > 0, "{flag} must be greater than zero");
    Ok(value.try_into().unwrap_or(u32::MAX))
}

fn time_zone(variables: &Variables, config: &Config) -> Result<Option<String>> {
    let (name, source) = match variables.get(Var::TimeZone) {
        Some(given) => (given.value.clone(), given.to_string()),
        None => (config.get("default_timezone")?.unwrap_or_default(), "default_timezone".to_owned()),
    };
    let name = name.trim();
    if name.is_empty() || name.eq_ignore_ascii_case("local") {
        return Ok(None);
    }
    let zone = jiff::tz::TimeZone::get(name).ok();
    let zone =
        zone.with_context(|| format!("{source} cannot be {name:?}: use a name such as Europe/Berlin"))?;
    Ok(Some(zone.iana_name().unwrap_or(name).to_owned()))
}

fn plugin_settings(variables: &Variables, config: &Config) -> Result<BTreeMap<&'static str, String>> {
    let mut settings = BTreeMap::new();
    settings.extend(variables.text(Var::DriveFolderId).map(|id| ("drive_folder_id", id)));
    let aliases: Option<BTreeMap<String, String>> = config.get("calendar_aliases")?;
    settings.extend(aliases.map(|aliases| ("calendar_aliases", json!(aliases).to_string())));
    for (name, var) in [
        ("gmail_include_attachments", Var::GmailIncludeAttachments),
        ("gmail_use_indexed_attachment_ids", Var::GmailIndexedAttachmentIds),
        ("gmail_auto_from_addressed_alias", Var::GmailFromAddressedAlias),
    ] {
        settings.extend(variables.switch(var)?.map(|on| (name, on.to_string())));
    }
    Ok(settings)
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
