//! The flags that every subcommand takes. `--help` shows the everyday flags, and `--help-all` the rest.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, ValueEnum};
use gatehouse_files::Mode;
use gatehouse_policy::{GuardFlags, Maintenance};
use url::{Host, Url};

use super::peers::PeerFlags;
use super::plugins::{self, PluginFlags};
use super::text_file::absolute;
use super::variables::HIDDEN;

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Work on a made-up workspace, with no Google account
    #[arg(long, global = true)]
    pub demo: bool,
    /// The Google account: an address or an alias
    #[arg(long, short, alias = "acct", global = true, value_name = "EMAIL")]
    pub account: Option<String>,
    /// List few tools and give compact results, to save tokens
    #[arg(long, global = true)]
    pub lean: bool,
    /// Print the tools that these flags offer, and exit
    #[arg(long, global = true)]
    pub list_tools: bool,
    /// Print the everyday flags
    #[arg(long, short, global = true, action = ArgAction::HelpShort)]
    help: Option<bool>,
    /// Print every flag
    #[arg(long, global = true, action = ArgAction::HelpLong)]
    help_all: Option<bool>,

    #[command(flatten)]
    pub policy: gatehouse_policy::Flags,
    /// Stop at the first write and show the request instead
    #[arg(long, short = 'n', aliases = ["noop", "preview", "dryrun"], global = true, help_heading = "Permissions")]
    pub dry_run: bool,
    #[command(flatten)]
    pub guard: GuardFlags,
    /// Do not record what writes replace. `gatehouse undo` then cannot take them back
    #[arg(long, global = true, help_heading = "Guards", hide_short_help = true)]
    pub no_undo: bool,
    /// How long a write can be undone [default: 7d]
    #[arg(long, global = true, value_name = "TIME", help_heading = "Guards", hide_short_help = true)]
    pub undo_keep: Option<String>,
    /// Refuse writes once the records for undo reach this size [default: 1GiB]
    #[arg(long, global = true, value_name = "SIZE", help_heading = "Guards", hide_short_help = true)]
    pub undo_max_size: Option<String>,

    /// A directory that tools may read and write; repeat it for more
    #[arg(long, global = true, value_name = "DIR", help_heading = "Local files")]
    pub file_root: Vec<PathBuf>,
    /// Which local files tools may use [default: roots, or off under `gatehouse mcp`]
    #[arg(long, global = true, value_name = "MODE", ignore_case = true)]
    #[arg(help_heading = "Local files", hide_short_help = true)]
    pub file_access: Option<Mode>,
    /// Offer tools that list and delete files in the first --file-root [default: off]
    #[arg(long, global = true, value_name = "LEVEL", ignore_case = true)]
    #[arg(help_heading = "Local files", hide_short_help = true)]
    pub file_maintenance_tools: Option<Maintenance>,

    /// The name of the stored OAuth client to use, if you have several
    #[arg(long, global = true, value_name = "NAME", help_heading = "Sign-in", hide_short_help = true)]
    pub client: Option<String>,
    /// Use this Google access token in place of a sign-in. It is never refreshed
    #[arg(long, global = true, value_name = "TOKEN", help_heading = "Sign-in", hide_short_help = true)]
    pub access_token: Option<String>,
    /// The Google Cloud project that requests are billed to
    #[arg(long, global = true, value_name = "ID", help_heading = "Sign-in", hide_short_help = true)]
    pub quota_project: Option<String>,
    /// Serve several accounts. Each call names one
    #[arg(long, global = true, value_name = "EMAIL,...", value_delimiter = ',', conflicts_with = "account")]
    #[arg(help_heading = "Sign-in", hide_short_help = true)]
    pub accounts: Vec<String>,
    /// The kind of credentials [default: the first that is configured]
    #[arg(long, global = true, value_name = "KIND", ignore_case = true)]
    #[arg(help_heading = "Sign-in", hide_short_help = true)]
    pub auth: Option<Kind>,
    /// How long sign-in waits for the browser [default: 300]
    #[arg(long, global = true, value_name = "N", help_heading = "Sign-in", hide_short_help = true)]
    pub consent_timeout_seconds: Option<u32>,

    /// With `setup`: leave --lean out of the client's entry
    #[arg(long, global = true, overrides_with = "lean", help_heading = "Results", hide_short_help = true)]
    pub no_lean: bool,
    /// The longest that one call may take
    #[arg(long, global = true, value_name = "N", default_value_t = 60, allow_negative_numbers = true)]
    #[arg(help_heading = "Results", hide_short_help = true)]
    pub timeout_seconds: i64,
    /// The largest result of one call [default: 102400]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    #[arg(help_heading = "Results", hide_short_help = true)]
    pub max_output_bytes: Option<i64>,
    /// Return only a result's main list or object, without counts or page token
    #[arg(long, global = true, help_heading = "Results", hide_short_help = true)]
    pub results_only: bool,
    /// Keep only these dotted paths of each result
    #[arg(long, aliases = ["pick", "project", "fields"], global = true, value_name = "PATH,...")]
    #[arg(help_heading = "Results", hide_short_help = true)]
    pub select: Vec<String>,
    /// Put the markers for other people's text around short table cells too
    #[arg(long, global = true, help_heading = "Results", hide_short_help = true)]
    pub wrap_untrusted: bool,
    /// How to print a list or report
    #[arg(long, global = true, help_heading = "Results", hide_short_help = true)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, short, alias = "machine", global = true, help_heading = "Results", hide_short_help = true)]
    json: bool,

    /// One directory for config, data, cache and state
    #[arg(long, global = true, value_name = "DIR", value_parser = absolute)]
    #[arg(help_heading = "Installation", hide_short_help = true)]
    pub home: Option<PathBuf>,
    /// Send all Google traffic to this origin, which must be https or loopback
    #[arg(long, global = true, value_name = "URL", value_parser = google_endpoint)]
    #[arg(help_heading = "Installation", hide_short_help = true)]
    pub google_endpoint: Option<Url>,
    /// Whether to cache Google Docs between calls [default: memory]
    #[arg(long, global = true, value_name = "MODE", ignore_case = true)]
    #[arg(help_heading = "Installation", hide_short_help = true)]
    pub cache: Option<CacheMode>,

    #[command(flatten)]
    pub plugins: PluginFlags,

    #[command(flatten)]
    pub peers: PeerFlags,

    /// Never ask on the terminal.
    #[arg(long, aliases = ["non-interactive", "noninteractive"], global = true, hide = true)]
    pub no_input: bool,

    /// Compile these plugins into the cache and exit. The server passes it to a copy of itself.
    #[arg(long, global = true, hide = true)]
    pub compile: Vec<String>,

    /// Each of the flags above that is on the command line.
    #[arg(skip)]
    pub given: Vec<GivenFlag>,
    #[arg(skip)]
    pub form: Form,
}

/// The kind of server that the subcommand asks for, which some defaults follow.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Usual,
    /// `gatehouse mcp`.
    Gog,
    /// `gatehouse serve`.
    Http,
    /// `gatehouse serve --oauth`.
    Team,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CacheMode {
    /// Cache nothing
    Memory,
    /// Cache documents in a file, and check each with Google before use
    Disk,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    Oauth,
    #[value(alias = "service_account")]
    ServiceAccount,
    Adc,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Json,
    Table,
}

impl Flags {
    /// The format that was asked for, if any.
    pub fn format(&self) -> Option<Format> {
        self.format.or(self.json.then_some(Format::Json))
    }

    pub fn wants_json(&self) -> bool {
        self.format() == Some(Format::Json)
    }
}

/// A flag that is on the command line.
pub struct GivenFlag {
    pub flag: String,
    /// None for a switch.
    pub values: Vec<String>,
}

impl GivenFlag {
    pub fn of(arg: &Arg, matches: &ArgMatches) -> Option<Self> {
        let (id, long) = (arg.get_id().as_str(), arg.get_long()?);
        let values = matches.try_get_raw(id).ok()??.filter(|_| arg.get_action().takes_values());
        let values = values.map(|value| value.to_string_lossy().into_owned()).collect();
        let given = Self { flag: format!("--{long}"), values };
        (matches.value_source(id) == Some(ValueSource::CommandLine)).then_some(given)
    }

    pub fn is_secret(&self) -> bool {
        ["token", "secret", "password", "key", "database-url"].iter().any(|word| self.flag.ends_with(word))
    }

    /// Its value, unless that is a secret.
    pub fn shown(&self) -> String {
        match &self.values[..] {
            _ if self.is_secret() => HIDDEN.to_owned(),
            [] => "true".to_owned(),
            values => values.join(","),
        }
    }
}

/// An origin that may be sent the token.
fn google_endpoint(text: &str) -> Result<Url> {
    let url = Url::parse(text)?;
    let loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => bail!("it has no host"),
    };
    let is_safe = url.scheme() == "https" || (url.scheme() == "http" && loopback);
    ensure!(is_safe, "it must be https or on loopback");
    ensure!(plugins::origin(text).is_ok(), "it must be an origin alone, with no path");
    Ok(url)
}
