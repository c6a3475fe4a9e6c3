//! The flags of `host serve --oauth`.

use std::num::NonZeroU32;

use anyhow::{Context, Result};
use url::Url;

use super::identity::Allowed;
use crate::config::{self, Var, Variables};

const DEFAULT_RATE: NonZeroU32 = NonZeroU32::new(600).unwrap();

#[derive(clap::Args)]
#[command(next_help_heading = "Team")]
#[group(skip)]
pub struct Flags {
    /// Serve a team: each person signs in with their own Google account
    #[arg(long, conflicts_with_all = ["account", "accounts", "access_token"])]
    pub oauth: bool,
    /// The public address of the server, such as https://mcp.example.com
    #[arg(long, value_name = "URL", requires = "oauth", value_parser = config::google_endpoint)]
    base_url: Option<Url>,
    /// Who may sign in: an address, or @domain for a Google Workspace domain [default: anyone]
    #[arg(long, value_name = "WHO,...", value_delimiter = ',', requires = "oauth")]
    pub(super) allow_user: Vec<Allowed>,
    /// MCP requests a minute from one user
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RATE, requires = "oauth", hide_short_help = true)]
    pub(super) user_rate_limit: NonZeroU32,
    /// Requests a minute to the OAuth endpoints from one address
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RATE, requires = "oauth", hide_short_help = true)]
    pub(super) oauth_rate_limit: NonZeroU32,
}

impl Default for Flags {
    fn default() -> Self {
        let (user_rate_limit, oauth_rate_limit) = (DEFAULT_RATE, DEFAULT_RATE);
        Self { oauth: false, base_url: None, allow_user: Vec::new(), user_rate_limit, oauth_rate_limit }
    }
}

impl Flags {
    /// The public origin, without a slash at its end.
    pub(super) fn base(&self, variables: &Variables) -> Result<String> {
        let url = match &self.base_url {
            Some(url) => url.clone(),
            None => {
                let given = variables.get(Var::BaseUrl);
                let given =
                    given.context("--oauth needs --base-url or BASE_URL, such as https://mcp.example.com")?;
                config::google_endpoint(given.value.trim())
                    .with_context(|| format!("{given} cannot be {:?}", given.value))?
            }
        };
        Ok(url.origin().ascii_serialization())
    }
}
