//! The operator's settings once flags, variables and files have been read.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gatehouse_egress::Network;
use gatehouse_gateway::{CacheOptions, Projection};
use serde_json::json;
use url::Url;

use super::file::Config;
use super::flags::{CacheMode, Flags, Form};
use super::network;
use super::paths::Paths;
use super::variables::{Var, Variables, flag_or};

const DEFAULT_OUTPUT_BYTES: i64 = 102_400;
const DEFAULT_CALENDAR_CONCURRENCY: i64 = 20;
const DEFAULT_CACHE_SECONDS: u32 = 1800;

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
    pub google_endpoint: Option<Url>,
    pub network: Network,
    pub demo: bool,
    pub timeout: Duration,
    pub max_output_bytes: usize,
    /// Calendar requests in flight at once, over all accounts.
    pub calendar_concurrency: usize,
    pub projection: Projection,
    /// Whether short table cells get markers too.
    pub wrap_cells: bool,
    pub lean: bool,
    /// The built-in services that are switched on besides the usual ones, in lower case.
    pub with: Vec<String>,
    pub cache: CacheOptions,
    /// An IANA name. Without one, the system's zone applies.
    pub time_zone: Option<String>,
    /// What plugins read with `context.setting`.
    pub plugin_settings: BTreeMap<&'static str, String>,
}

impl Settings {
    pub fn resolve(flags: &Flags) -> Result<Self> {
        Self::under(flags, Variables::from_environment())
    }

    /// The same with `variables` in place of the environment.
    pub fn under(flags: &Flags, mut variables: Variables) -> Result<Self> {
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
        let output_bytes = flag_or(flags.max_output_bytes, variables.parse(Var::MaxOutputBytes))?;
        let output_bytes = output_bytes.unwrap_or(DEFAULT_OUTPUT_BYTES);
        let calendar_concurrency =
            variables.parse(Var::CalendarConcurrency)?.unwrap_or(DEFAULT_CALENDAR_CONCURRENCY);
        Ok(Self {
            account: text(&flags.account, Var::Account),
            client: text(&flags.client, Var::Client),
            access_token: text(&flags.access_token, Var::AccessToken),
            quota_project: text(&flags.quota_project, Var::QuotaProject),

            google_endpoint: flags.google_endpoint.clone(),
            network: network::resolve(&variables)?,
            demo: flags.demo,
            timeout: Duration::from_secs(positive("--timeout-seconds", flags.timeout_seconds)?.into()),
            max_output_bytes: positive("--max-output-bytes", output_bytes)? as usize,
            calendar_concurrency: calendar_concurrency.clamp(1, 1000) as usize,
            projection: Projection::new(flags.results_only, &flags.select),
            wrap_cells: flags.wrap_untrusted
                || flags.form == Form::Gog
                || variables.switch(Var::WrapUntrusted)? == Some(true),
            // `gatehouse mcp` keeps gog's names and results.
            lean: flags.lean && flags.form != Form::Gog,
            with: further_services(flags, &config)?,
            cache: cache(flags.cache, &variables, &paths, flags.demo)?,

            time_zone: time_zone(&variables, &config)?,
            plugin_settings: plugin_settings(flags, &variables, &config)?,
            paths,
            variables,
            config,
        })
    }

    /// Logs each name that looks like a setting and is none, since a misspelt limit would not hold.
    pub fn warn_of_unknown_names(&self) {
        self.config.warn_of_unknown_keys();
        for complaint in &self.variables.unknown {
            tracing::warn!("{complaint}");
        }
    }
}

/// A limit past `u32::MAX` is as good as none.
fn positive(flag: &str, value: i64) -> Result<u32> {
    ensure!(value > 0, "{flag} must be greater than zero");
    Ok(value.try_into().unwrap_or(u32::MAX))
}

fn further_services(flags: &Flags, config: &Config) -> Result<Vec<String>> {
    let listed: Vec<String> = config.get("with")?.unwrap_or_default();
    let names = flags.plugins.with.iter().chain(&listed).map(|name| name.trim().to_lowercase());
    Ok(names.filter(|name| !name.is_empty()).collect())
}

fn time_zone(variables: &Variables, config: &Config) -> Result<Option<String>> {
    let (name, source) = config.unless_given(variables.get(Var::TimeZone), "default_timezone")?;
    let name = name.trim();
    if name.is_empty() || name.eq_ignore_ascii_case("local") {
        return Ok(None);
    }
    let zone = jiff::tz::TimeZone::get(name).ok();
    let zone =
        zone.with_context(|| format!("{source} cannot be {name:?}: use a name such as Europe/Berlin"))?;
    Ok(Some(zone.iana_name().unwrap_or(name).to_owned()))
}

fn plugin_settings(
    flags: &Flags,
    variables: &Variables,
    config: &Config,
) -> Result<BTreeMap<&'static str, String>> {
    let mut settings = BTreeMap::new();
    if flags.form == Form::Gog {
        settings.insert("gog_form", true.to_string());
    }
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

fn cache(mode: Option<CacheMode>, variables: &Variables, paths: &Paths, demo: bool) -> Result<CacheOptions> {
    let mode = flag_or(mode, variables.choice(Var::Cache))?;
    // Other servers' settings may hold this switch. It must be valid, but the check cannot be turned off.
    variables.switch(Var::CacheValidate)?;
    let named = variables.text(Var::CacheDbPath);
    let path = match named.as_deref() {
        Some(":memory:") => None,
        Some(_) => variables.path(Var::CacheDbPath)?,
        // The demo shares the cache directory, but its answers do not belong among the user's.
        None if demo => None,
        None => Some(paths.cache.join("answers").join("cache.db")),
    };
    Ok(CacheOptions {
        keeps_content: mode.map_or(named.is_some(), |mode| mode == CacheMode::Disk),
        path,
        ttl_seconds: variables.parse(Var::CacheTtl)?.unwrap_or(DEFAULT_CACHE_SECONDS),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_stays_out_of_the_usual_cache_file() {
        let variables = Variables::default();
        let has_file = |demo| {
            let paths = Paths::resolve(None, &variables, demo).unwrap();
            cache(Some(CacheMode::Disk), &variables, &paths, demo).unwrap().path.is_some()
        };
        assert!(has_file(false) && !has_file(true));
    }
}
