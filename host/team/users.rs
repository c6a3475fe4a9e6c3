//! `host users`. It works on the database, so it applies to running servers at once.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::json;

use super::database::Place;
use super::store::{Store, User};
use crate::cli::{self, Format, Launch};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show who has signed in, and with which apps
    List,
    /// End a user's tokens and forget their Google sign-in
    Revoke {
        #[arg(required_unless_present = "all")]
        email: Option<String>,
        /// Do so for everyone
        #[arg(long, conflicts_with = "email")]
        all: bool,
    },
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let place = Place::of(&launch.settings)?;
        if let Place::File(path) = &place {
            ensure!(
                path.exists(),
                "there is no team database at {}; use the --home or DATABASE_URL of `host serve --oauth`",
                path.display()
            );
        }
        let store = Store::open(place).await?;
        let mut users = store.users().await?;
        let Self::Revoke { email, .. } = self else {
            return list(&store, &users, launch.flags.format()).await;
        };
        if let Some(email) = email {
            users.retain(|user| user.email.eq_ignore_ascii_case(email.trim()));
            ensure!(!users.is_empty(), "{email} has not signed in; `host users list` shows who has");
        }
        let verb = if launch.settings.dry_run { "Would revoke" } else { "Revoked" };
        for user in users {
            if !launch.settings.dry_run {
                store.remove_user(&user.subject).await?;
            }
            cli::print(format_args!("{verb} {}", user.email))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn list(store: &Store, users: &[User], format: Option<Format>) -> Result<ExitCode> {
    let connections = store.connections(None).await?;
    let apps = |user: &User| -> Vec<&str> {
        let own = connections.iter().filter(|connection| connection.subject == user.subject);
        own.map(|connection| connection.client_name.as_str()).collect()
    };
    let time = |user: &User| Timestamp::from_second(user.signed_in_at).unwrap_or_default().to_string();
    if format == Some(Format::Json) {
        let entry = |user: &User| json!({"email": user.email, "sub": user.subject, "signed_in": time(user), "clients": apps(user)});
        return cli::print(format_args!(
            "{:#}",
            json!({"users": users.iter().map(entry).collect::<Vec<_>>()})
        ));
    }
    let rows = users
        .iter()
        .map(|user| [user.email.clone(), user.subject.clone(), time(user), apps(user).join(", ")]);
    cli::print(cli::table(
        [["EMAIL", "SUB", "SIGNED IN", "CLIENTS"].map(str::to_owned)].into_iter().chain(rows),
    ))
}
