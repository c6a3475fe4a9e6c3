//! Every flag and subcommand. `--help` shows the everyday flags, and `--help-all` the rest.

use std::path::PathBuf;

use clap::{ArgAction, Parser, Subcommand, ValueEnum};

use super::{call, explain, selftest, setup, show, words};
use crate::{config, guard, policy};

/// Gmail, Drive, Docs, Sheets and Calendar for an AI agent. With no command, serves MCP on stdio.
#[derive(Parser)]
#[command(name = "host", version, propagate_version = true, max_term_width = 110, args_override_self = true)]
#[command(disable_help_flag = true, disable_help_subcommand = true)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Work on a made-up workspace, with no Google account
    #[arg(long, global = true)]
    pub demo: bool,
    /// The Google account: an address or an alias
    #[arg(long, short, alias = "acct", global = true, value_name = "EMAIL")]
    pub account: Option<String>,
    /// Print the tools on offer and exit
    #[arg(long, global = true)]
    pub list_tools: bool,
    /// Print the everyday flags
    #[arg(long, short, global = true, action = ArgAction::HelpShort)]
    help: Option<bool>,
    /// Print every flag
    #[arg(long, global = true, action = ArgAction::HelpLong)]
    help_all: Option<bool>,

    #[command(flatten)]
    pub policy: policy::Flags,
    /// Stop at the first write and show the request instead
    #[arg(long, short = 'n', aliases = ["noop", "preview", "dryrun"], global = true, help_heading = "Permissions")]
    pub dry_run: bool,
    #[command(flatten)]
    pub guard: guard::Flags,

    #[command(flatten)]
    pub files: crate::files::Flags,

    /// The stored OAuth client to use
    #[arg(long, global = true, value_name = "NAME", help_heading = "Sign-in", hide_short_help = true)]
    pub client: Option<String>,
    /// A bearer token, used as it is and never refreshed
    #[arg(long, global = true, value_name = "TOKEN", help_heading = "Sign-in", hide_short_help = true)]
    pub access_token: Option<String>,
    /// The Google Cloud project that requests are billed to
    #[arg(long, global = true, value_name = "ID", help_heading = "Sign-in", hide_short_help = true)]
    pub quota_project: Option<String>,
    #[command(flatten)]
    pub sign_in: crate::auth::Flags,

    /// The longest that one call may take
    #[arg(long, global = true, value_name = "N", default_value_t = 60, allow_negative_numbers = true)]
    #[arg(help_heading = "Results", hide_short_help = true)]
    pub timeout_seconds: i64,
    /// The largest result of one call [default: 102400]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true)]
    #[arg(help_heading = "Results", hide_short_help = true)]
    pub max_output_bytes: Option<i64>,
    /// Return a result's main list or object without the rest
    #[arg(long, global = true, help_heading = "Results", hide_short_help = true)]
    pub results_only: bool,
    /// Keep only these dotted paths of each result
    #[arg(long, aliases = ["pick", "project", "fields"], global = true, value_name = "PATH,...")]
    #[arg(help_heading = "Results", hide_short_help = true)]
    pub select: Vec<String>,
    /// Mark short table cells as untrusted too
    #[arg(long, global = true, help_heading = "Results", hide_short_help = true)]
    pub wrap_untrusted: bool,
    /// How to print a list or report
    #[arg(long, global = true, help_heading = "Results", hide_short_help = true)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, short, alias = "machine", global = true, help_heading = "Results", hide_short_help = true)]
    json: bool,

    /// One directory for config, data, cache and state
    #[arg(long, global = true, value_name = "DIR", value_parser = config::absolute)]
    #[arg(help_heading = "Installation", hide_short_help = true)]
    pub home: Option<PathBuf>,
    /// Send all Google traffic to this origin, which must be https or loopback
    #[arg(long, global = true, value_name = "URL", value_parser = config::google_endpoint)]
    #[arg(help_heading = "Installation", hide_short_help = true)]
    pub google_endpoint: Option<url::Url>,
    #[command(flatten)]
    pub caching: crate::cache::Flags,

    #[command(flatten)]
    pub plugins: crate::plugin::Flags,

    // Other servers' way to say `host serve`.
    #[arg(long, hide = true)]
    pub transport: Option<crate::serve::Transport>,

    // gog's server takes these and does nothing with them.
    #[arg(long, short, alias = "tsv", global = true, hide = true, conflicts_with = "json")]
    plain: bool,
    #[arg(long, aliases = ["non-interactive", "noninteractive"], global = true, hide = true)]
    pub no_input: bool,
    #[arg(long, global = true, hide = true, value_parser = ["auto", "always", "never"])]
    color: Option<String>,
    #[arg(long, short, global = true, hide = true)]
    verbose: bool,

    /// Compile these plugins into the cache and exit. The server passes it to a copy of itself.
    #[arg(long, global = true, hide = true)]
    pub compile: Vec<String>,

    /// Each of the flags above that is on the command line.
    #[arg(skip)]
    pub given: Vec<words::Given>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve only gog's 27 tools, as `gog mcp` does
    Mcp,
    /// Sign in, and manage accounts
    #[command(subcommand)]
    Auth(crate::auth::Command),
    /// Connect an MCP client, with the flags given here
    Setup(setup::Command),
    /// Check that the tools work on your account
    Selftest(selftest::Command),
    /// Serve MCP over HTTP, to one person or a team
    Serve(crate::serve::Command),
    /// List or revoke the users of `host serve --oauth`
    #[command(subcommand)]
    Users(crate::team::users::Command),
    /// Run one tool and print its result
    Call(call::Command),
    /// Say whether a tool is offered, why, and what it can reach
    Explain(explain::Command),
    /// Install, trust, write and sign plugins
    #[command(subcommand)]
    Plugin(crate::plugin::Command),
    /// Show recent writes and refusals
    Audit(guard::audit::Command),
    /// Show the settings in force
    #[command(subcommand)]
    Config(show::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Json,
    Table,
}

impl Flags {
    pub fn is_gog_form(&self) -> bool {
        matches!(self.command, Some(Command::Mcp))
    }

    pub fn http(&self) -> Option<&crate::serve::Command> {
        let Some(Command::Serve(command)) = &self.command else { return None };
        Some(command)
    }

    /// The format that was asked for, if any.
    pub fn format(&self) -> Option<Format> {
        self.format.or(self.json.then_some(Format::Json))
    }
}
