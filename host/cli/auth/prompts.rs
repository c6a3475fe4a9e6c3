//! What the `gatehouse auth` commands ask for, and how they print their outcome.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use gatehouse_auth::{Backend, Index, OAuthClient, Setup};
use gatehouse_base::with_program_name;
use serde_json::Value;

use crate::cli::launch::Launch;
use crate::cli::terminal::print;
use crate::config::Var;

pub fn answer(launch: &Launch, json: Value, text: String) -> Result<ExitCode> {
    let text = with_program_name(&text).into_owned();
    print(if launch.flags.wants_json() { format!("{json:#}") } else { text })
}

pub fn can_ask(launch: &Launch) -> bool {
    !launch.flags.no_input && io::stdin().is_terminal()
}

/// The address that `typed` names, if it names any.
pub fn address(setup: &Setup, index: &Index, typed: Option<&str>) -> Result<Option<String>> {
    match setup.named(index, typed).map(|named| named.value) {
        Some(unknown) if !unknown.contains('@') => bail!("{unknown:?} is neither an address nor an alias"),
        named => Ok(named),
    }
}

/// Asks for the encrypted file's password if `backend` needs it and no variable has it.
pub fn unlock(launch: &Launch, setup: &Setup, backend: Backend) -> Result<()> {
    let password = &setup.store.vault.password;
    if backend == Backend::File && password.get().is_none() && can_ask(launch) {
        let typed = rpassword::prompt_password("Password for the token file: ")?;
        ensure!(!typed.is_empty(), "the password cannot be empty");
        _ = password.set(typed.into());
    }
    Ok(())
}

/// gog can keep a client's secret in its own keyring, which we do not read.
pub fn with_secret(launch: &Launch, client: OAuthClient) -> Result<OAuthClient> {
    if !client.lacks_secret() {
        return Ok(client);
    }
    let secret = match launch.settings.variables.text(Var::ClientSecret) {
        None if can_ask(launch) => {
            Some(rpassword::prompt_password(format!("Secret of OAuth client {}: ", client.id))?)
        }
        given => given,
    };
    let secret = secret
        .with_context(|| format!("OAuth client {} has no secret: set GOOGLE_CLIENT_SECRET", client.id))?;
    Ok(OAuthClient { secret: secret.trim().into(), ..client })
}
