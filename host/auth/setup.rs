//! The operator's sign-in settings, and the account and OAuth client that they lead to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::store::{Index, Store};
use super::{OAuthClient, Scopes, scopes};
use crate::config::{Settings, Var, Variables};

const DEFAULT_CLIENT: &str = "default";

const CONSENT_SECONDS: u32 = 300;

#[derive(Clone, Default, clap::Args)]
#[group(id = "sign-in")]
pub struct Flags {
    /// Serve several accounts. Each call names one
    #[arg(long, global = true, value_name = "EMAIL,...", value_delimiter = ',', conflicts_with = "account")]
    #[arg(help_heading = "Sign-in", hide_short_help = true)]
    pub accounts: Vec<String>,
    /// The kind of credentials [default: the first that is configured]
    #[arg(long, global = true, value_name = "KIND", ignore_case = true)]
    #[arg(help_heading = "Sign-in", hide_short_help = true)]
    auth: Option<Kind>,
    /// How long sign-in waits for the browser [default: 300]
    #[arg(long, global = true, value_name = "N", help_heading = "Sign-in", hide_short_help = true)]
    consent_timeout_seconds: Option<u32>,
    /// The value of `--home`, which the commands in hints repeat.
    #[arg(skip)]
    given_home: Option<PathBuf>,
}

impl Flags {
    pub fn with_home(&self, home: Option<&Path>) -> Self {
        Self { given_home: home.map(Path::to_owned), ..self.clone() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    Oauth,
    #[value(alias = "service_account")]
    ServiceAccount,
    Adc,
}

/// A choice and the setting or rule that made it.
#[derive(Clone)]
pub struct Why<T> {
    pub value: T,
    pub why: String,
}

pub fn because<T>(value: T, why: impl ToString) -> Why<T> {
    Why { value, why: why.to_string() }
}

pub struct Setup {
    pub store: Store,
    pub variables: Variables,
    pub kind: Option<Why<Kind>>,
    pub consent_timeout: Duration,
    /// `account_aliases` in the config, which `auth alias` cannot change.
    pub configured_aliases: BTreeMap<String, String>,
    /// Where gog keeps credentials: its data directory, then the config directory of older installs.
    gog_directories: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    client: Option<String>,
    account_clients: BTreeMap<String, String>,
    client_domains: BTreeMap<String, String>,
}

impl Setup {
    pub fn new(settings: &Settings) -> Result<Arc<Self>> {
        let Settings { variables, config, sign_in: flags, .. } = settings;
        let lowered = |key| {
            let map: BTreeMap<String, String> = config.get(key)?.unwrap_or_default();
            anyhow::Ok(map.iter().map(|(key, value)| (tidy(key), tidy(value))).collect::<BTreeMap<_, _>>())
        };
        let (account_clients, client_domains) = (lowered("account_clients")?, lowered("client_domains")?);
        let client = settings.client.as_deref().map(tidy);
        client
            .iter()
            .chain(account_clients.values())
            .chain(client_domains.values())
            .try_for_each(|name| check_client_name(name))?;
        let seconds = match flags.consent_timeout_seconds {
            Some(seconds) => seconds,
            None => variables.parse(Var::ConsentTimeout)?.unwrap_or(CONSENT_SECONDS),
        };
        ensure!(seconds > 0, "--consent-timeout-seconds must be greater than zero");
        let gog_mode = variables.get(Var::GogAuthMode).filter(|mode| tidy(&mode.value) == "adc");
        let kind = match flags.auth {
            Some(kind) => Some(because(kind, "--auth")),
            None => variables
                .choice(Var::Auth)?
                .zip(variables.get(Var::Auth))
                .map(|(kind, given)| because(kind, given)),
        };
        Ok(Arc::new(Self {
            store: Store::new(settings)?,
            variables: variables.clone(),
            kind: kind.or(gog_mode.map(|given| because(Kind::Adc, given))),
            consent_timeout: Duration::from_secs(seconds.into()),
            configured_aliases: lowered("account_aliases")?,
            gog_directories: settings
                .paths
                .gog
                .iter()
                .flat_map(|gog| [gog.data.clone(), gog.config.clone()])
                .collect(),
            home: flags.given_home.clone().or(variables.path(Var::Home)?),
            client,
            account_clients,
            client_domains,
        }))
    }

    /// The address that `typed` stands for. `auto` and `default` name none, and an unknown alias stays as it is.
    pub fn named(&self, index: &Index, typed: Option<&str>) -> Option<Why<String>> {
        let typed = typed.map(tidy).filter(|typed| !["", "auto", "default"].contains(&typed.as_str()))?;
        let alias = self.configured_aliases.get(&typed).or(index.aliases.get(&typed));
        Some(match alias.filter(|_| !typed.contains('@')) {
            Some(address) => because(address.clone(), format!("the alias {typed}")),
            None => because(typed, "it was named"),
        })
    }

    /// The client whose default account applies.
    pub fn named_client(&self) -> &str {
        self.client.as_deref().unwrap_or(DEFAULT_CLIENT)
    }

    /// The account to use when none is named.
    pub fn default_account(&self, index: &Index) -> Option<Why<String>> {
        let client = self.named_client();
        if let Some(address) = index.defaults.get(client) {
            return Some(because(address.clone(), format!("the default account of client {client}")));
        }
        let own: Vec<_> = index.accounts.iter().filter(|entry| entry.client == client).collect();
        match (&own[..], &index.accounts[..]) {
            (&[only], _) | ([], [only]) => {
                Some(because(only.email.clone(), "the only account that is signed in"))
            }
            _ => None,
        }
    }

    /// The name of the OAuth client for an account.
    pub fn client_name(&self, index: &Index, email: Option<&str>) -> Why<String> {
        let email = email.unwrap_or_default();
        let domain = email.rsplit_once('@').map_or("", |(_, domain)| domain);
        let has_credentials = || {
            check_client_name(domain).is_ok()
                && (index.clients.contains_key(domain) || self.gog_client_file(domain).is_some())
        };
        let signed_in: Vec<_> = index.accounts.iter().filter(|entry| entry.email == email).collect();
        if let Some(name) = &self.client {
            because(name.clone(), "it was named")
        } else if let Some(name) = self.account_clients.get(email) {
            because(name.clone(), "account_clients in the config")
        } else if let Some(name) = self.client_domains.get(domain) {
            because(name.clone(), "client_domains in the config")
        } else if has_credentials() {
            because(domain.to_owned(), "it is named after the account's domain")
        } else if let [only] = signed_in[..] {
            because(only.client.clone(), "the account's only sign-in uses it")
        } else {
            because(DEFAULT_CLIENT.to_owned(), "no other was chosen")
        }
    }

    /// The OAuth client of this name. Variables come first for the default client, and last for another.
    pub fn oauth_client(&self, index: &Index, name: &str) -> Result<Option<Why<OAuthClient>>> {
        if name == DEFAULT_CLIENT
            && let Some(mut client) = self.client_from_variables()?
        {
            // No variable gives a redirect address, but an earlier sign-in may have found one that works.
            let earlier = index.clients.get(name).filter(|earlier| earlier.id == client.value.id);
            for uri in earlier.into_iter().flat_map(|earlier| earlier.redirect_uris.iter().flatten()) {
                let uris = client.value.redirect_uris.get_or_insert_default();
                if !uris.contains(uri) {
                    uris.push(uri.clone());
                }
            }
            return Ok(Some(client));
        }
        if let Some(client) = index.clients.get(name) {
            return Ok(Some(because(client.clone(), "stored at an earlier sign-in")));
        }
        self.gog_client(name)?.map_or_else(|| self.client_from_variables(), |client| Ok(Some(client)))
    }

    pub fn client_from_variables(&self) -> Result<Option<Why<OAuthClient>>> {
        if let Some(id) = self.variables.get(Var::ClientId) {
            let secret = self.variables.text(Var::ClientSecret).unwrap_or_default();
            return Ok(Some(because(OAuthClient::new(id.value.trim(), &secret), id)));
        }
        let path = self.variables.path(Var::CredentialsPath)?;
        path.map(|path| Ok(because(OAuthClient::read(&path)?, path.display()))).transpose()
    }

    pub fn gog_client(&self, name: &str) -> Result<Option<Why<OAuthClient>>> {
        self.gog_client_file(name)
            .map(|path| Ok(because(OAuthClient::read(&path)?, path.display())))
            .transpose()
    }

    fn gog_client_file(&self, name: &str) -> Option<PathBuf> {
        self.gog_file(&if name == DEFAULT_CLIENT {
            "credentials.json".into()
        } else {
            format!("credentials-{name}.json")
        })
    }

    pub fn gog_file(&self, name: &str) -> Option<PathBuf> {
        self.gog_directories.iter().map(|directory| directory.join(name)).find(|path| path.is_file())
    }

    /// The command that signs `email` in to this installation and adds `scopes`.
    pub fn login_command(&self, email: Option<&str>, scopes: &Scopes) -> String {
        let flags = [
            ("--home", self.home.as_ref().map(|home| home.display().to_string())),
            ("--client", self.client.clone()),
            ("--account", email.map(str::to_owned)),
            ("--scopes", (!scopes.is_empty()).then(|| scopes::short_list(scopes))),
        ];
        let flags =
            flags.into_iter().filter_map(|(flag, value)| Some(format!(" {flag} {}", quoted(&value?))));
        format!("{} auth login{}", *crate::program::COMMAND, flags.collect::<String>())
    }
}

pub fn tidy(text: &str) -> String {
    text.trim().to_lowercase()
}

/// A name becomes part of a file's.
pub fn check_client_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.".contains(&byte);
    ensure!(
        !name.is_empty() && name.bytes().all(allowed),
        "invalid client name {name:?}: use letters, digits, '-', '_' and '.'"
    );
    Ok(())
}

/// One word for a shell.
fn quoted(word: &str) -> String {
    if word.chars().all(|letter| letter.is_alphanumeric() || "@+-_.,:/".contains(letter)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
