//! `gatehouse auth list`, `logout`, `default` and `alias`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use gatehouse_auth::{Entry, Index, Setup, advise, tidy};
use gatehouse_google::scopes;
use serde_json::json;

use super::prompts::{address, answer, can_ask, unlock};
use crate::cli::launch::Launch;
use crate::cli::terminal::{confirm, headed};

#[derive(clap::Args)]
pub struct Logout {
    /// An address or an alias [default: the account in use]
    email: Option<String>,
    /// Also end the grant at Google, for every program that uses the same Google Cloud project
    #[arg(long)]
    revoke: bool,
}

#[derive(clap::Subcommand)]
pub enum Alias {
    /// Make NAME stand for an address
    Set { name: String, email: String },
    /// Forget an alias
    Unset { name: String },
    /// Show the aliases
    List,
}

pub fn list(launch: &Launch, setup: &Setup) -> Result<ExitCode> {
    let index = setup.store.index()?;
    let is_default = |entry: &Entry| index.defaults.get(&entry.client) == Some(&entry.email);
    let mut entries: Vec<_> = index.accounts.iter().collect();
    entries.sort_by_key(|entry| (&entry.email, &entry.client));
    let json = entries.iter().map(|entry| {
        json!({
            "account": entry.email,
            "client": entry.client,
            "default": is_default(entry),
            "backend": entry.token.backend().name(),
            "signed_in_at": entry.signed_in_at,
            "scopes": entry.scopes,
        })
    });
    let rows = entries.iter().map(|entry| {
        let default = if is_default(entry) { "yes" } else { "" };
        let scopes = scopes::short_list(entry.scopes.iter().flatten());
        [entry.email.clone(), entry.client.clone(), default.into(), scopes]
    });
    let text = if entries.is_empty() {
        "Nobody is signed in. Run `gatehouse auth login`.".into()
    } else {
        headed(["ACCOUNT", "CLIENT", "DEFAULT", "SCOPES"], rows)
    };
    answer(launch, json!({"accounts": json.collect::<Vec<_>>()}), text)
}

pub async fn set_default(launch: &Launch, setup: &Setup, typed: &str) -> Result<ExitCode> {
    let Entry { email, .. } = signed_in(setup, &setup.store.index()?, Some(typed))?;
    let (client, default) = (setup.named_client().to_owned(), email.clone());
    setup.store.update(|index| index.defaults.insert(client, default)).await?;
    answer(launch, json!({"default": email}), format!("The default account is {email}."))
}

impl Logout {
    pub async fn run(&self, launch: &Launch, setup: &Setup) -> Result<ExitCode> {
        let typed = self.email.as_deref().or(launch.settings.account.as_deref());
        let entry = signed_in(setup, &setup.store.index()?, typed)?;
        let email = &entry.email;
        if self.revoke {
            eprintln!(
                "Revoking signs {email} out of every program that uses this Google Cloud project, on every machine."
            );
            let agreed = launch.flags.policy.force || (can_ask(launch) && confirm("Revoke?")?);
            ensure!(agreed, "Nothing was changed. Add --force to revoke without being asked.");
            unlock(launch, setup, entry.token.backend())?;
            let grant = setup.store.grant(&entry).await?;
            let revoked = launch.gateway()?.issuer().revoke(&grant.refresh_token).await;
            revoked.map_err(|failure| advise(failure, "Nothing was changed."))?;
        }
        setup.store.remove(&entry).await?;
        let at_google = if self.revoke { "revoked the grant" } else { "left the grant at Google as it was" };
        let json = json!({"account": email, "revoked": self.revoke});
        answer(launch, json, format!("Forgot {email} and {at_google}."))
    }
}

impl Alias {
    pub async fn run(&self, launch: &Launch, setup: &Setup) -> Result<ExitCode> {
        let changeable = |name: &str| {
            let name = tidy(name);
            ensure!(
                !name.contains(['@', ',']) && !["", "auto", "default"].contains(&name.as_str()),
                "an alias cannot be empty, `auto` or `default`, or hold '@' or ','"
            );
            ensure!(
                !setup.configured_aliases.contains_key(&name),
                "{name} is set by account_aliases in config.json; change it there"
            );
            Ok(name)
        };
        match self {
            Self::Set { name, email } => {
                let (name, email) = (changeable(name)?, tidy(email));
                ensure!(email.contains('@'), "{email:?} is not an address");
                setup.store.update(|index| index.aliases.insert(name, email)).await?;
            }
            Self::Unset { name } => {
                let key = changeable(name)?;
                let removed = setup.store.update(move |index| index.aliases.remove(&key)).await?;
                removed.with_context(|| format!("there is no alias {name:?}"))?;
            }
            Self::List => {}
        }
        let aliases: BTreeMap<_, _> =
            setup.store.index()?.aliases.into_iter().chain(setup.configured_aliases.clone()).collect();
        let rows = aliases.iter().map(|(name, email)| [name.clone(), email.clone()]);
        answer(launch, json!({"aliases": aliases}), headed(["ALIAS", "ACCOUNT"], rows))
    }
}

fn signed_in(setup: &Setup, index: &Index, typed: Option<&str>) -> Result<Entry> {
    let email = address(setup, index, typed)?.or_else(|| Some(setup.default_account(index)?.value));
    let email = email.context("missing --account; `gatehouse auth list` shows who is signed in")?;
    let client = setup.client_name(index, Some(&email)).value;
    let entry = index.find(&client, &email).cloned();
    entry.with_context(|| {
        format!("{email} is not signed in with client {client}; `gatehouse auth list` shows who is")
    })
}
