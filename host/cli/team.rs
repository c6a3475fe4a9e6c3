//! The flags of `gatehouse serve --oauth`, and `gatehouse users`.

use std::num::NonZeroU32;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gatehouse_auth::{OAuthClient, OutsideClients};
use gatehouse_gateway::{Account, Gateway};
use gatehouse_server::{Allowed, BaseUrl, Place, Store, TeamOptions, User};
use jiff::Timestamp;
use serde_json::json;

use super::launch::Launch;
use super::terminal::{headed, print};
use crate::config::{Settings, Var, flag_or};

const DEFAULT_RATE: NonZeroU32 = NonZeroU32::new(600).unwrap();

#[derive(clap::Args)]
#[command(next_help_heading = "Team")]
#[group(skip)]
pub struct TeamFlags {
    /// Serve a team: each person signs in with their own Google account
    #[arg(long, conflicts_with_all = ["account", "accounts", "access_token"])]
    pub oauth: bool,
    /// The public address of the server, such as https://mcp.example.com
    #[arg(long, value_name = "URL", requires = "oauth")]
    base_url: Option<BaseUrl>,
    /// Who may sign in: an address, or @domain for a Google Workspace domain [default: anyone]
    #[arg(long, value_name = "WHO,...", value_delimiter = ',', requires = "oauth")]
    allow_user: Vec<Allowed>,
    /// MCP requests a minute from one user
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RATE, requires = "oauth", hide_short_help = true)]
    user_rate_limit: NonZeroU32,
    /// Requests a minute to the OAuth endpoints from one address
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RATE, requires = "oauth", hide_short_help = true)]
    oauth_rate_limit: NonZeroU32,
}

impl Default for TeamFlags {
    fn default() -> Self {
        let (user_rate_limit, oauth_rate_limit) = (DEFAULT_RATE, DEFAULT_RATE);
        Self { oauth: false, base_url: None, allow_user: Vec::new(), user_rate_limit, oauth_rate_limit }
    }
}

/// The database that the operator names, or else the file beside the team's keys.
fn database(settings: &Settings) -> Result<Place> {
    let url = settings.variables.text(Var::DatabaseUrl).filter(|_| !settings.demo);
    Ok(Place::of(url, &settings.paths.data.join("team"))?.on(&settings.network))
}

fn google_client(launch: &Launch) -> Result<Option<OAuthClient>> {
    Ok(match &launch.demo {
        Some(demo) => Some(demo.client.clone()),
        None => launch.settings.configured()?.map(|client| client.value),
    })
}

/// Whether these settings are those of a team server that has run.
pub fn exists(settings: &Settings) -> bool {
    settings.variables.get(Var::DatabaseUrl).is_some()
        || settings.paths.data.join("team").join("team.db").exists()
}

pub async fn existing_store(settings: &Settings) -> Result<Store> {
    let place = database(settings)?;
    if let Place::File(path) = &place {
        ensure!(
            path.exists(),
            "there is no team database at {}; use the --home or DATABASE_URL of `gatehouse serve --oauth`",
            path.display()
        );
    }
    Store::open(place).await
}

/// A user's account and journal. Without the server's OAuth client, their changes can be listed but not undone.
pub async fn member(launch: &Launch, gateway: &Gateway, email: &str) -> Result<Arc<Account>> {
    let settings = &launch.settings;
    let client = google_client(launch)?.unwrap_or_else(|| OAuthClient::new("", ""));
    let keys = [Var::JwtSecret, Var::StorageKey].map(|var| settings.variables.text(var));
    let store = existing_store(settings).await?;
    store.account_of(email, gateway, client, keys, &settings.paths.data.join("team")).await
}

impl TeamFlags {
    pub fn options(&self, launch: &Launch) -> Result<TeamOptions> {
        let (settings, variables) = (&launch.settings, &launch.settings.variables);
        ensure!(
            variables.get(Var::ServerToken).is_none(),
            "MCP_SERVER_TOKEN is for a server with one user; unset it, or drop --oauth"
        );
        let base = flag_or(self.base_url.clone(), variables.parse(Var::BaseUrl))?;
        let base = base.context("--oauth needs --base-url or BASE_URL, such as https://mcp.example.com")?;
        Ok(TeamOptions {
            base,
            google: google_client(launch)?.filter(|client| !client.lacks_secret()).context(
                "--oauth needs a Google OAuth client of type Web: set GOOGLE_CLIENT_ID and GOOGLE_CLIENT_SECRET, or \
                 CREDENTIALS_PATH",
            )?,
            database: database(settings)?,
            keys: [Var::JwtSecret, Var::StorageKey].map(|var| variables.text(var)),
            directory: settings.paths.data.join("team"),
            allowed_users: self.allow_user.clone(),
            user_rate_limit: self.user_rate_limit,
            oauth_rate_limit: self.oauth_rate_limit,
        })
    }
}

#[derive(clap::Subcommand)]
pub enum UsersCommand {
    /// Show who has signed in, and with which apps
    List,
    /// End a user's tokens and forget their Google sign-in
    Revoke {
        #[arg(required_unless_present = "all")]
        email: Option<String>,
        /// Revoke every user
        #[arg(long, conflicts_with = "email")]
        all: bool,
    },
}

impl UsersCommand {
    /// It works on the database, so it applies to running servers at once.
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let store = existing_store(&launch.settings).await?;
        let mut users = store.users().await?;
        let Self::Revoke { email, .. } = self else {
            return list(&store, &users, launch.flags.wants_json()).await;
        };
        if let Some(email) = email {
            users.retain(|user| user.email.eq_ignore_ascii_case(email.trim()));
            ensure!(!users.is_empty(), "{email} has not signed in; `gatehouse users list` shows who has");
        }
        let verb = if launch.flags.dry_run { "Would revoke" } else { "Revoked" };
        for user in users {
            if !launch.flags.dry_run {
                store.remove_user(&user.subject).await?;
            }
            print(format_args!("{verb} {}", user.email))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn list(store: &Store, users: &[User], as_json: bool) -> Result<ExitCode> {
    let connections = store.connections(None).await?;
    let apps = |user: &User| -> Vec<&str> {
        let own = connections.iter().filter(|connection| connection.subject == user.subject);
        own.map(|connection| connection.client_name.as_str()).collect()
    };
    let time = |user: &User| Timestamp::from_second(user.signed_in_at).unwrap_or_default().to_string();
    if as_json {
        let entry = |user: &User| json!({"email": user.email, "sub": user.subject, "signed_in": time(user), "clients": apps(user)});
        return print(format_args!("{:#}", json!({"users": users.iter().map(entry).collect::<Vec<_>>()})));
    }
    let row = |user: &User| [user.email.clone(), user.subject.clone(), time(user), apps(user).join(", ")];
    print(headed(["EMAIL", "SUB", "SIGNED IN", "CLIENTS"], users.iter().map(row)))
}
