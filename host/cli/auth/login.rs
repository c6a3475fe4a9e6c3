//! `gatehouse auth login`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use gatehouse_auth::{Ask, Entry, Index, Loopback, OAuthClient, Redirect, Setup, SignedIn, loopback};
use gatehouse_base::{Exit, Failure, entries};
use gatehouse_gateway::Gateway;
use gatehouse_google::{APIS, Scopes, scopes};
use serde_json::json;
use tokio::sync::mpsc;

use super::prompts::{address, answer, can_ask, unlock, with_secret};
use crate::cli::launch::Launch;
use crate::cli::terminal::ask;
use crate::config::absolute;

#[derive(clap::Args)]
pub struct Command {
    /// The OAuth client's JSON from Google's console. It is remembered
    file: Option<PathBuf>,
    /// Print the sign-in address to open elsewhere; then paste the address at which the browser ends
    #[arg(long, alias = "manual")]
    no_browser: bool,
    /// The port of a Web client's redirect address. It is remembered
    #[arg(long)]
    port: Option<u16>,
    /// Ask for these scopes instead of those of the tools, keeping what --account already has
    #[arg(long, value_name = "SCOPE,...", value_delimiter = ',')]
    scopes: Vec<String>,
}

impl Command {
    pub async fn run(&self, launch: &Launch, setup: &Setup) -> Result<ExitCode> {
        let gateway = launch.gateway()?;
        let index = setup.store.index()?;
        let account = address(setup, &index, launch.settings.account.as_deref())?;
        let name = setup.client_name(&index, account.as_deref()).value;
        let client = with_secret(launch, self.client(launch, setup, &index, &name)?)?;
        let earlier = account.as_ref().and_then(|account| index.find(&name, account));
        let mut scopes = self.wanted(&gateway, account.as_deref())?;
        scopes.extend(earlier.and_then(|entry| entry.scopes.clone()).unwrap_or_default());
        unlock(launch, setup, setup.store.vault.backend)?;
        setup.store.check_writable().await?;

        eprintln!("Asking for: {}", scopes::short_list(&scopes));
        let ask =
            Ask { client: client.clone(), scopes, account: account.clone(), keep_granted: earlier.is_some() };
        let flow = Loopback::listen(gateway.issuer(), ask, self.port).await?;
        eprintln!("\nSign in at this address:\n\n{}\n", flow.url);
        if self.no_browser || !loopback::open_browser(&flow.url).await {
            eprintln!(
                "A browser on another machine ends at a page that does not load. Paste that page's address here."
            );
        }
        accept_pasted(flow.pasted.clone());
        let keep = |signed_in: SignedIn| async {
            signed_in.check_is(account.as_ref())?;
            // The account that the user picked may have a client of its own in the config.
            let name = setup.client_name(&index, Some(&signed_in.email)).value;
            setup.store.add(name, signed_in).await
        };
        let fixed_redirect = self.port.is_some_and(|port| port != 0).then(|| flow.redirect_uri.clone());
        let entry = flow.finish(setup.consent_timeout, keep).await?;
        let client_id = client.id.clone();
        if self.file.is_some() {
            setup.store.update(|index| index.clients.insert(name, client)).await?;
        }
        // Neither the commands in hints nor a sign-in from the chat name a port.
        if let Some(uri) = fixed_redirect {
            setup.store.update(move |index| index.prefer_redirect(&client_id, &uri)).await?;
        }
        if self.scopes.is_empty() {
            warn_of_missing_scopes(&gateway, setup, &entry);
        }
        if let Some(replaced) = index.find(&entry.client, &entry.email) {
            warn_of_lost_scopes(&gateway, setup, replaced, &entry);
        }
        signed_in(launch, &entry)
    }

    fn wanted(&self, gateway: &Gateway, account: Option<&str>) -> Result<Scopes> {
        if !self.scopes.is_empty() {
            return Ok(entries(&self.scopes).map(scopes::full).collect());
        }
        let policy = gateway.rules.for_account(account)?;
        let needed = policy.scopes(&gateway.catalog);
        // Flags that offer no tool would replace a working sign-in with one that allows nothing.
        if needed.is_empty() && (account.is_some() || !gateway.rules.varies_by_account()) {
            policy.admit_server(&gateway.catalog)?;
        }
        Ok(needed)
    }

    fn client(&self, launch: &Launch, setup: &Setup, index: &Index, name: &str) -> Result<OAuthClient> {
        if let Some(file) = &self.file {
            return OAuthClient::read(file);
        }
        if let Some(client) = setup.oauth_client(index, name)? {
            return Ok(client.value);
        }
        let further = APIS.iter().filter(|api| launch.settings.with.iter().any(|name| name == api.service));
        let further: String = further.map(|api| format!("{}.googleapis.com,", api.console_name)).collect();
        eprintln!("{}", include_str!("first-run.txt").replace("apiid=", &format!("apiid={further}")));
        let typed = if can_ask(launch) { ask("Path of the downloaded file: ")? } else { String::new() };
        if typed.is_empty() {
            let missing = Failure::new(Exit::AuthRequired, "OAuth client credentials missing");
            return Err(missing
                .with_hint("Run `gatehouse auth login FILE` with the downloaded file.")
                .into());
        }
        // A terminal quotes the path of a file that is dropped on it.
        let typed = typed.trim_matches(['\'', '"']);
        OAuthClient::read(&absolute(typed).unwrap_or(typed.into()))
    }
}

pub fn signed_in(launch: &Launch, entry: &Entry) -> Result<ExitCode> {
    let json = json!({"account": entry.email, "client": entry.client, "scopes": entry.scopes});
    answer(launch, json, format!("Signed in as {}.", entry.email))
}

/// The user can untick a scope, or pick an account whose own policy needs more.
fn warn_of_missing_scopes(gateway: &Gateway, setup: &Setup, entry: &Entry) {
    let (Ok(policy), Some(granted)) = (gateway.rules.for_account(Some(&entry.email)), &entry.scopes) else {
        return;
    };
    let missing = scopes::missing(granted, policy.methods(&gateway.catalog));
    if !missing.is_empty() {
        let command = setup.login_command(Some(&entry.email), &missing);
        eprintln!("Some tools lack their scope and will fail. To add it, run `{command}`.");
    }
}

/// Without `--account`, nobody knows beforehand whose scopes to keep.
fn warn_of_lost_scopes(gateway: &Gateway, setup: &Setup, replaced: &Entry, entry: &Entry) {
    let (Some(before), Some(granted)) = (&replaced.scopes, &entry.scopes) else { return };
    let methods = gateway.catalog.tools().iter().flat_map(|tool| tool.uses.iter().copied());
    let lost = scopes::missing(granted, methods.filter(|method| scopes::permits(before, method)));
    if !lost.is_empty() {
        let command = setup.login_command(Some(&entry.email), &lost);
        eprintln!(
            "This sign-in allows less than the one that it replaces. To get the rest back, run `{command}`."
        );
    }
}

/// Passes on each line of standard input, for as long as the process lives.
fn accept_pasted(flow: mpsc::Sender<Redirect>) {
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty()) {
            let query = line.trim().trim_matches(['\'', '"']).split(['?', '#']).nth(1).unwrap_or_default();
            if runtime.block_on(loopback::submit(&flow, query.to_owned())).is_none() {
                eprintln!(
                    "That address does not belong to this sign-in. Paste all of it, with state= and code=."
                );
            }
        }
    });
}
