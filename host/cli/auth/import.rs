//! `gatehouse auth import`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use gatehouse_auth::{
    Grant, Setup, SignedIn, TokenFile, advise, check_client_name, read_as, tidy, verified_email,
};

use super::login;
use super::prompts::{address, unlock, with_secret};
use crate::cli::launch::Launch;

#[derive(clap::Args)]
pub struct Command {
    /// A token.json, or the output of `gog auth tokens export`. It is left as it is
    file: PathBuf,
}

impl Command {
    pub async fn run(&self, launch: &Launch, setup: &Setup) -> Result<ExitCode> {
        let file = read_as(&self.file, TokenFile::from_json)?;
        let index = setup.store.index()?;
        let named = address(setup, &index, launch.settings.account.as_deref())?;
        let claimed = file.email.clone().or(named.clone());
        let usual_name = || setup.client_name(&index, claimed.as_deref()).value;
        let name = file.client_name.as_deref().map_or_else(usual_name, tidy);
        check_client_name(&name)?;
        let client = match file.client {
            Some(client) => client,
            None => {
                let found = setup
                    .inherited_client(&name)?
                    .map_or_else(|| setup.oauth_client(&index, &name), |gogs| Ok(Some(gogs)))?;
                let advice = "OAuth client credentials missing: the file names none and gog's credentials.json was not \
                              found. Set GOG_HOME, or CREDENTIALS_PATH to the client that issued the token";
                found.context(advice)?.value
            }
        };
        let mut grant = Grant { client: with_secret(launch, client)?, refresh_token: file.refresh_token };
        unlock(launch, setup, setup.store.vault.backend)?;
        setup.store.check_writable().await?;

        let gateway = launch.gateway()?;
        let tokens = gateway.issuer().refresh(&grant).await;
        let tokens = tokens.map_err(|failure| advise(failure, "Nothing was imported."))?;
        if let Some(new) = tokens.replacement_for(&grant) {
            grant.refresh_token = new;
        }
        let proven = match verified_email(&tokens, &grant.client) {
            None => gateway.egress.owner_of(&tokens.access_token).await,
            proven => proven,
        };
        let email = proven
            .or(claimed.clone())
            .context("neither the file nor Google says whose token it is: pass --account")?;
        let signed_in = SignedIn { email, grant, scopes: tokens.scopes().or(file.scopes), id_token: None };
        signed_in.check_is(claimed.as_ref())?;
        signed_in.check_is(named.as_ref())?;
        let name = match (&launch.settings.client, &file.client_name) {
            (None, Some(_)) => name,
            _ => setup.client_name(&index, Some(&signed_in.email)).value,
        };
        login::signed_in(launch, &setup.store.add(name, signed_in).await?)
    }
}
