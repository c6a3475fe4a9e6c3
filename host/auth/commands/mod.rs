//! `host auth`. Results go to stdout, and what is said to the person at the terminal to stderr.

mod doctor;
mod import;
mod login;
mod manage;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::OAuthClient;
use super::setup::Setup;
use super::store::{Backend, Index};
use crate::cli::{Format, Launch, print};
use crate::config::Var;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Sign in, for the tools that the same flags would offer
    Login(login::Command),
    /// Show the accounts that are signed in
    List,
    /// Forget a sign-in
    Logout(manage::Logout),
    /// Choose the account to use when none is named
    Default {
        /// An address or an alias
        email: String,
    },
    /// Give accounts short names
    #[command(subcommand)]
    Alias(manage::Alias),
    /// Take over a token.json or a gog token export, with no new consent
    Import(import::Command),
    /// Show which credentials are in use and why
    Doctor(doctor::Command),
    /// Open a consent page in the browser
    #[command(hide = true)]
    Open { url: url::Url },
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        ensure!(
            !launch.settings.demo || matches!(self, Self::Doctor(_)),
            "the demo needs no sign-in; leave out --demo"
        );
        ensure!(
            !launch.settings.dry_run || matches!(self, Self::Doctor(_) | Self::List | Self::Open { .. }),
            "this command has no preview; leave out --dry-run"
        );
        let setup = &Setup::new(&launch.settings)?;
        match self {
            Self::Login(command) => command.run(launch, setup).await,
            Self::List => manage::list(launch, setup),
            Self::Logout(command) => command.run(launch, setup).await,
            Self::Default { email } => manage::set_default(launch, setup, email).await,
            Self::Alias(command) => command.run(launch, setup).await,
            Self::Import(command) => command.run(launch, setup).await,
            Self::Doctor(command) => command.run(launch, setup).await,
            Self::Open { url } => Ok(webbrowser::open(url.as_str()).map(|()| ExitCode::SUCCESS)?),
        }
    }
}

fn answer(launch: &Launch, json: Value, text: String) -> Result<ExitCode> {
    let text = crate::program::spoken(&text).into_owned();
    print(if launch.flags.format() == Some(Format::Json) { format!("{json:#}") } else { text })
}

fn can_ask(launch: &Launch) -> bool {
    !launch.flags.no_input && io::stdin().is_terminal()
}

fn ask(question: &str) -> Result<String> {
    eprint!("{question}");
    Ok(io::stdin().lines().next().transpose()?.unwrap_or_default().trim().to_owned())
}

/// The address that `typed` names, if it names any.
fn address(setup: &Setup, index: &Index, typed: Option<&str>) -> Result<Option<String>> {
    match setup.named(index, typed).map(|named| named.value) {
        Some(unknown) if !unknown.contains('@') => bail!("{unknown:?} is neither an address nor an alias"),
        named => Ok(named),
    }
}

/// Asks for the encrypted file's password if `backend` needs it and no variable has it.
fn unlock(launch: &Launch, setup: &Setup, backend: Backend) -> Result<()> {
    let password = &setup.store.vault.password;
    if backend == Backend::File && password.get().is_none() && can_ask(launch) {
        let typed = rpassword::prompt_password("Password for the token file: ")?;
        ensure!(!typed.is_empty(), "the password cannot be empty");
        _ = password.set(typed.into());
    }
    Ok(())
}

/// gog can keep a client's secret in its own keyring, which we do not read.
fn with_secret(launch: &Launch, setup: &Setup, client: OAuthClient) -> Result<OAuthClient> {
    if !client.lacks_secret() {
        return Ok(client);
    }
    let secret = match setup.variables.text(Var::ClientSecret) {
        None if can_ask(launch) => {
            Some(rpassword::prompt_password(format!("Secret of OAuth client {}: ", client.id))?)
        }
        given => given,
    };
    let secret = secret
        .with_context(|| format!("OAuth client {} has no secret: set GOOGLE_CLIENT_SECRET", client.id))?;
    Ok(OAuthClient { secret: secret.trim().into(), ..client })
}
