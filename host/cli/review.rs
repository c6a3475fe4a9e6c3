//! `gatehouse review`.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use gatehouse_auth::loopback::open_browser;
use gatehouse_auth::{Source, Stored};
use gatehouse_gateway::holds::Holds;
use gatehouse_gateway::{Account, Gateway};
use gatehouse_server::{LocalReview, Reviewed};

use super::holds::holder;
use super::launch::Launch;
use super::signals;
use super::terminal::print;

#[derive(clap::Args)]
#[group(skip)]
pub struct Command {
    /// Print the link, and open no browser
    #[arg(long)]
    no_browser: bool,
    /// Listen on this port of 127.0.0.1 [default: any free port]
    #[arg(long, id = "review_port", value_name = "PORT")]
    port: Option<u16>,
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        ensure!(
            !launch.flags.wants_json(),
            "the link is for a person, so it has no JSON form; `gatehouse pending --json` lists what waits"
        );
        let (gateway, settings, stopping) = (launch.gateway()?, launch.settings.clone(), signals::stop()?);
        let reviewed = Reviewed {
            holds: Holds::local(&settings.paths.state),
            holder: Box::new(move |review| holder(&settings, review)),
            accounts: accounts(launch, &gateway)?,
            gateway,
        };
        let page = LocalReview::listen(reviewed, self.port.unwrap_or(0)).await?;
        let link = page.link();
        eprintln!("This link opens the review page once, within ten minutes. Ctrl-C closes the page.");
        print(&link)?;
        if !self.no_browser {
            tokio::spawn(async move { open_browser(&link).await });
        }
        page.serve(stopping).await;
        Ok(ExitCode::SUCCESS)
    }
}

/// Those that the flags name, or else every stored sign-in.
fn accounts(launch: &Launch, gateway: &Gateway) -> Result<Vec<Arc<Account>>> {
    let mut accounts: Vec<_> = launch.accounts(gateway, false)?.iter().cloned().collect();
    let is_named = launch.flags.account.is_some() || !launch.flags.accounts.is_empty();
    if is_named || !matches!(accounts[0].credentials.source, Source::Stored(_)) {
        return Ok(accounts);
    }
    let setup = launch.setup()?;
    let addresses: BTreeSet<_> = setup.store.index()?.accounts.into_iter().map(|entry| entry.email).collect();
    accounts.clear();
    for address in addresses {
        let source = Source::Stored(Arc::new(Stored::new(setup.clone(), Some(&address))));
        accounts.push(gateway.account(source, gateway.files.clone(), false)?);
    }
    Ok(accounts)
}
