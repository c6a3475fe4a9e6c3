//! Which kind of credentials an account uses: the one asked for, or else the first that is configured.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gatehouse_auth::{
    Grant, Index, OAuthClient, OutsideClients, ServiceAccount, ServiceIdentity, Setup, Source, Stored,
    Supplied, TokenFile, Why, because, formats, read_as, text,
};
use serde_json::Value;

use super::flags::{Flags, Kind};
use super::settings::Settings;
use super::sign_in;
use super::variables::Var;

const METADATA_HOST: &str = "metadata.google.internal";

/// The credentials of each account that the operator chose, with the reason for their kind. No keyring is opened.
pub fn sources(flags: &Flags, settings: &Settings, setup: &Arc<Setup>) -> Result<Vec<Why<Source>>> {
    let (kind, listed) = (sign_in::kind(flags, &settings.variables)?, &flags.accounts);
    if let Some(token) = &settings.access_token {
        ensure!(
            listed.is_empty(),
            "--accounts needs stored sign-ins, but a direct token or --demo has one account"
        );
        let direct = Source::Direct(token.into(), settings.account.clone());
        return Ok(vec![because(direct, "an access token was given")]);
    }
    let index = &setup.store.index()?;
    let named = |typed| setup.named(index, typed).map(|named| named.value);
    let choose = |named: Option<&str>| Chooser { settings, setup, index, named }.source(kind.as_ref());
    if listed.is_empty() {
        return Ok(vec![choose(named(settings.account.as_deref()).as_deref())?]);
    }
    let (mut sources, mut seen) = (Vec::new(), HashSet::new());
    for typed in listed.iter().filter(|typed| !typed.trim().is_empty()) {
        let Some(address) = named(Some(typed)).filter(|named| named.contains('@')) else {
            bail!(
                "--accounts takes addresses and aliases, and {typed:?} is neither; `gatehouse auth list` shows them"
            );
        };
        let source = choose(Some(&address))?;
        ensure!(
            source.value.proven_address().as_ref() == Some(&address),
            "--accounts needs stored sign-ins or a service account's key, but ADC has one account"
        );
        if seen.insert(address) {
            sources.push(source);
        }
    }
    ensure!(!sources.is_empty(), "--accounts must name at least one account");
    Ok(sources)
}

struct Chooser<'a> {
    settings: &'a Settings,
    setup: &'a Arc<Setup>,
    index: &'a Index,
    /// The account that the operator named. Credentials that may be someone else's never stand in for it.
    named: Option<&'a str>,
}

impl Chooser<'_> {
    fn source(&self, asked: Option<&Why<Kind>>) -> Result<Why<Source>> {
        let Some(Why { value: kind, why }) = asked else { return self.first_configured() };
        let source = match kind {
            Kind::Oauth => self.token_file()?.map_or_else(|| self.stored(), |file| file.value),
            Kind::ServiceAccount => {
                let key = self.gog_key()?.map_or_else(|| self.key_from_variables(), |key| Ok(Some(key)))?;
                let advice = "set SERVICE_ACCOUNT_PATH or CREDENTIALS_CONFIG";
                key.with_context(|| format!("{why} asks for a service account: {advice}"))?.value
            }
            Kind::Adc => match self.application_default()? {
                Some(found) => found.value,
                None => {
                    let host = self.settings.variables.text(Var::MetadataHost);
                    Source::Service(Arc::new(ServiceIdentity::Metadata(host.unwrap_or(METADATA_HOST.into()))))
                }
            },
        };
        Ok(because(source, why))
    }

    fn first_configured(&self) -> Result<Why<Source>> {
        let variables = &self.settings.variables;
        if let Some(file) = self.token_file()? {
            return Ok(file);
        }
        if self.index.accounts.iter().any(|entry| self.named.is_none_or(|named| entry.email == named)) {
            return Ok(because(self.stored(), "there is a stored sign-in"));
        }
        if let Some(key) = self.gog_key()? {
            return Ok(key);
        }
        let has_client = variables.get(Var::ClientId).and(variables.get(Var::ClientSecret)).is_some()
            || variables.path(Var::CredentialsPath)?.is_some_and(|path| path.exists());
        if has_client {
            self.settings.configured()?;
            return Ok(because(self.stored(), "an OAuth client is configured"));
        }
        if let Some(key) = self.key_from_variables()? {
            return Ok(key);
        }
        let default = match self.named.is_none().then(|| self.application_default()) {
            // Nobody asked for gcloud's file, so it must not keep a server from starting.
            Some(Err(error)) if variables.get(Var::ApplicationCredentials).is_none() => {
                tracing::warn!("gcloud's credentials are passed over: {error:#}");
                None
            }
            found => found.transpose()?.flatten(),
        };
        Ok(default.unwrap_or_else(|| because(self.stored(), "nothing else is configured")))
    }

    fn stored(&self) -> Source {
        Source::Stored(Arc::new(Stored::new(self.setup.clone(), self.named)))
    }

    /// Other servers create this file at first sign-in, so a missing one is not a mistake.
    fn token_file(&self) -> Result<Option<Why<Source>>> {
        let variables = &self.settings.variables;
        let path = variables.path(Var::TokenPath)?.filter(|path| path.exists());
        let Some((path, given)) = path.zip(variables.get(Var::TokenPath)) else { return Ok(None) };
        let file = read_as(&path, TokenFile::from_json)?;
        if self.named.is_some_and(|named| file.email.as_deref() != Some(named)) {
            return Ok(None);
        }
        let client = match &file.client {
            Some(client) => client.clone(),
            None => {
                let name = self.setup.client_name(self.index, file.email.as_deref()).value;
                let missing = format!("OAuth client credentials missing for {given}: set CREDENTIALS_PATH");
                self.setup.oauth_client(self.index, &name)?.context(missing)?.value
            }
        };
        let supplied = supplied(file, client, format!("Unset {given} and run `gatehouse auth login`."));
        Ok(Some(because(Source::Supplied(Arc::new(supplied)), given)))
    }

    fn gog_key(&self) -> Result<Option<Why<Source>>> {
        let path =
            self.settings.paths.gog.as_ref().zip(self.named).and_then(|(gog, named)| gog.key_file(named));
        path.map(|path| Ok(because(read_as(&path, |json| self.key(json))?, path.display()))).transpose()
    }

    fn key_from_variables(&self) -> Result<Option<Why<Source>>> {
        let variables = &self.settings.variables;
        if let Some(given) = variables.get(Var::ServiceAccountKey) {
            // The `base64` program breaks its output into lines.
            let bytes = STANDARD.decode(given.value.split_whitespace().collect::<String>());
            let key =
                bytes.ok().context("it is not base64").and_then(|bytes| self.key(&formats::parse(&bytes)?));
            return Ok(Some(because(key.with_context(|| format!("cannot use {given}"))?, given)));
        }
        let path = variables.path(Var::ServiceAccountPath)?.zip(variables.get(Var::ServiceAccountPath));
        path.map(|(path, given)| Ok(because(read_as(&path, |json| self.key(json))?, given))).transpose()
    }

    fn key(&self, json: &Value) -> Result<Source> {
        let is_address = self.named.is_none_or(|named| named.contains('@'));
        ensure!(is_address, "--account must be an address or a known alias");
        Ok(Source::Service(Arc::new(ServiceIdentity::Key(ServiceAccount::from_json(json, self.named)?))))
    }

    fn application_default(&self) -> Result<Option<Why<Source>>> {
        let variables = &self.settings.variables;
        let config = if cfg!(windows) {
            dirs::config_dir()
        } else {
            dirs::home_dir().map(|home| home.join(".config"))
        };
        let gcloud = variables.path(Var::GcloudConfig)?.or(config.map(|config| config.join("gcloud")));
        let gclouds = gcloud.map(|gcloud| gcloud.join("application_default_credentials.json"));
        let path = variables.path(Var::ApplicationCredentials)?.or(gclouds.filter(|path| path.exists()));
        let convert = |json: &Value| match text(json, "type") {
            Some("service_account") => {
                let key = ServiceAccount::from_json(json, None)?;
                Ok(Source::Service(Arc::new(ServiceIdentity::DefaultKey(key))))
            }
            Some("authorized_user") => {
                let remedy = "These are gcloud's credentials. Run `gcloud auth application-default login` with \
                              --scopes, and with your own OAuth client in --client-id-file, which Google requires \
                              for these scopes. Or run `gatehouse auth login` and restart the server.";
                let supplied =
                    supplied(TokenFile::from_json(json)?, OAuthClient::from_json(json)?, remedy.into());
                let quota_project = text(json, "quota_project_id").map(str::to_owned);
                Ok(Source::Supplied(Arc::new(Supplied {
                    email: None,
                    quota_project,
                    from_gcloud: true,
                    ..supplied
                })))
            }
            _ => bail!(
                "its type must be authorized_user or service_account; or pass --auth oauth and run `gatehouse auth login`"
            ),
        };
        path.map(|path| Ok(because(read_as(&path, convert)?, path.display()))).transpose()
    }
}

fn supplied(file: TokenFile, client: OAuthClient, remedy: String) -> Supplied {
    let grant = Grant { client, refresh_token: file.refresh_token };
    Supplied { email: file.email, scopes: file.scopes, ..Supplied::new(grant, remedy) }
}
