//! `gatehouse auth`. Results go to stdout, and what is said to the person at the terminal to stderr.

mod doctor;
mod import;
mod login;
mod manage;
mod prompts;

use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::launch::Launch;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Sign in to Google. Give it the server's flags, so that it asks for the scopes that the tools need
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
    /// Reuse another program's sign-in: a token.json, or a token exported from the gog CLI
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
            !launch.flags.dry_run || matches!(self, Self::Doctor(_) | Self::List | Self::Open { .. }),
            "this command has no preview; leave out --dry-run"
        );
        let setup = &launch.setup()?;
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
