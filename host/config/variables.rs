//! Environment variables: one table of our names, each with the names that other servers use for it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use super::{file, paths};

macro_rules! variables {
    ($($variant:ident: $($name:literal)|+,)*) => {
        /// A setting that the environment can give.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Var { $($variant),* }

        /// The first name that is set wins.
        const TABLE: &[(Var, &[&str])] = &[$((Var::$variant, &[$($name),+])),*];
    };
}

variables! {
    Home: "GATEHOUSE_HOME",
    ConfigDir: "GATEHOUSE_CONFIG_DIR",
    DataDir: "GATEHOUSE_DATA_DIR",
    CacheDir: "GATEHOUSE_CACHE_DIR" | "GOG_CACHE_DIR",
    StateDir: "GATEHOUSE_STATE_DIR" | "GOG_STATE_DIR",
    GogHome: "GOG_HOME",
    GogConfigDir: "GOG_CONFIG_DIR",
    GogDataDir: "GOG_DATA_DIR",

    Account: "GATEHOUSE_ACCOUNT" | "GOG_ACCOUNT",
    Client: "GATEHOUSE_CLIENT" | "GOG_CLIENT",
    AccessToken: "GATEHOUSE_ACCESS_TOKEN" | "GOG_ACCESS_TOKEN",
    QuotaProject: "GATEHOUSE_QUOTA_PROJECT" | "GOG_QUOTA_PROJECT",
    Auth: "GATEHOUSE_AUTH" | "AUTH_METHOD",
    GogAuthMode: "GOG_AUTH_MODE",
    ServiceAccountPath: "GATEHOUSE_SERVICE_ACCOUNT_PATH" | "SERVICE_ACCOUNT_PATH",
    ServiceAccountKey: "GATEHOUSE_SERVICE_ACCOUNT_KEY" | "CREDENTIALS_CONFIG",
    ApplicationCredentials: "GOOGLE_APPLICATION_CREDENTIALS",
    GcloudConfig: "CLOUDSDK_CONFIG",
    CredentialsPath: "GATEHOUSE_CREDENTIALS_PATH" | "CREDENTIALS_PATH",
    TokenPath: "GATEHOUSE_TOKEN_PATH" | "TOKEN_PATH",
    ClientId: "GATEHOUSE_CLIENT_ID" | "GOOGLE_CLIENT_ID",
    ClientSecret: "GATEHOUSE_CLIENT_SECRET" | "GOOGLE_CLIENT_SECRET",
    ConsentTimeout: "GATEHOUSE_CONSENT_TIMEOUT_SECONDS" | "OAUTH_CONSENT_TIMEOUT_SECONDS",
    KeyringBackend: "GATEHOUSE_KEYRING_BACKEND" | "GOG_KEYRING_BACKEND",
    KeyringPassword: "GATEHOUSE_KEYRING_PASSWORD" | "GOG_KEYRING_PASSWORD",
    KeyringService: "GATEHOUSE_KEYRING_SERVICE_NAME" | "GOG_KEYRING_SERVICE_NAME",
    KeyringOpenTimeout: "GATEHOUSE_KEYRING_OPEN_TIMEOUT" | "GOG_KEYRING_OPEN_TIMEOUT",
    KeyringLockTimeout: "GATEHOUSE_KEYRING_LOCK_TIMEOUT" | "GOG_KEYRING_LOCK_TIMEOUT",
    MetadataHost: "GCE_METADATA_HOST",

    Readonly: "GATEHOUSE_READONLY" | "GOG_READONLY",
    GmailNoSend: "GATEHOUSE_GMAIL_NO_SEND" | "GOG_GMAIL_NO_SEND",
    EnableCommands: "GATEHOUSE_ENABLE_COMMANDS" | "GOG_ENABLE_COMMANDS",
    EnableCommandsExact: "GATEHOUSE_ENABLE_COMMANDS_EXACT" | "GOG_ENABLE_COMMANDS_EXACT",
    DisableCommands: "GATEHOUSE_DISABLE_COMMANDS" | "GOG_DISABLE_COMMANDS",
    SafetyProfile: "GATEHOUSE_SAFETY_PROFILE",
    Tools: "GATEHOUSE_TOOLS" | "ENABLED_TOOLS",
    Services: "GATEHOUSE_SERVICES" | "ENABLED_DOMAINS",

    MaxOutputBytes: "GATEHOUSE_MAX_OUTPUT_BYTES" | "MAX_TOOL_RESPONSE_CHARS",
    WrapUntrusted: "GATEHOUSE_WRAP_UNTRUSTED" | "GOG_WRAP_UNTRUSTED",
    TimeZone: "GATEHOUSE_TIMEZONE" | "GOG_TIMEZONE",
    DriveFolderId: "GATEHOUSE_DRIVE_FOLDER_ID" | "DRIVE_FOLDER_ID",
    GmailIncludeAttachments: "GATEHOUSE_GMAIL_INCLUDE_ATTACHMENTS" | "GOG_GMAIL_INCLUDE_ATTACHMENTS",
    GmailIndexedAttachmentIds: "GATEHOUSE_GMAIL_USE_INDEXED_ATTACHMENT_IDS" | "GOG_GMAIL_USE_INDEXED_ATTACHMENT_IDS",
    GmailFromAddressedAlias: "GATEHOUSE_GMAIL_AUTO_FROM_ADDRESSED_ALIAS" | "GOG_GMAIL_AUTO_FROM_ADDRESSED_ALIAS",
    CalendarConcurrency: "GATEHOUSE_CALENDAR_CONCURRENCY" | "LIST_ALL_EVENTS_MAX_CONCURRENCY",

    FileAccess: "GATEHOUSE_FILE_ACCESS" | "LOCAL_FILE_ACCESS",
    FileRoots: "GATEHOUSE_FILE_ROOTS" | "LOCAL_FILE_ROOTS" | "FILE_ROOT",
    FileMaintenanceTools: "GATEHOUSE_FILE_MAINTENANCE_TOOLS" | "FILE_MAINTENANCE_TOOLS",

    SigningPassword: "GATEHOUSE_SIGNING_PASSWORD",

    Cache: "GATEHOUSE_CACHE",
    CacheDbPath: "GATEHOUSE_CACHE_DB_PATH" | "CACHE_DB_PATH",
    CacheTtl: "GATEHOUSE_CACHE_TTL" | "CACHE_TTL",
    CacheValidate: "GATEHOUSE_CACHE_VALIDATE_MODIFIED_TIME" | "CACHE_VALIDATE_MODIFIED_TIME",

    ListenHost: "GATEHOUSE_HOST" | "MCP_HOST" | "HOST" | "FASTMCP_HOST",
    ListenPort: "GATEHOUSE_PORT" | "MCP_PORT" | "PORT" | "FASTMCP_PORT",
    BaseUrl: "GATEHOUSE_BASE_URL" | "BASE_URL",
    ServerToken: "GATEHOUSE_SERVER_TOKEN" | "MCP_SERVER_TOKEN",
    AllowUnauthenticatedHttp: "GATEHOUSE_ALLOW_UNAUTHENTICATED_HTTP" | "ALLOW_UNAUTHENTICATED_HTTP",
    CorsAllowLocalhost: "GATEHOUSE_CORS_ALLOW_LOCALHOST" | "CORS_ALLOW_LOCALHOST",
    JwtSecret: "GATEHOUSE_JWT_SECRET" | "JWT_SECRET",
    StorageKey: "GATEHOUSE_STORAGE_KEY" | "STORAGE_ENCRYPTION_KEY",
    DatabaseUrl: "GATEHOUSE_DATABASE_URL" | "DATABASE_URL",

    LogLevel: "GATEHOUSE_LOG" | "RUST_LOG" | "DEBUG_LEVEL",
    LogFile: "GATEHOUSE_LOG_FILE" | "LOG_FILE",
    AccessLogFile: "GATEHOUSE_ACCESS_LOG_FILE" | "ACCESS_LOG_FILE",
}

/// The values that must never be printed.
const SECRETS: &[Var] = &[
    Var::AccessToken,
    Var::ServiceAccountKey,
    Var::ClientSecret,
    Var::SigningPassword,
    Var::KeyringPassword,
    Var::ServerToken,
    Var::JwtSecret,
    Var::StorageKey,
    Var::DatabaseUrl,
];

/// A variable's value. It displays as where that came from, never as the value.
#[derive(Clone)]
pub struct Given {
    pub value: String,
    pub name: &'static str,
    /// The `.env` file that set it, if the environment did not.
    file: Option<PathBuf>,
}

impl Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.file.iter().try_for_each(|file| write!(f, " in {}", file.display()))
    }
}

/// The variables that are set. A blank one is not.
#[derive(Clone, Default)]
pub struct Variables(BTreeMap<Var, Given>);

impl Variables {
    pub fn from_environment() -> Self {
        Self::from_lookup(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
    }

    pub fn from_lookup(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let mut variables = Self::default();
        variables.fill(None, lookup);
        variables
    }

    /// Adds what the `.env` file at `path` sets and the environment does not.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let Some(text) = file::read(path)? else { return Ok(()) };
        // The library's error quotes the line, which may hold a secret.
        let malformed = |_| {
            file::unusable(
                "parse",
                path,
                "each line must be NAME=value; put a value with spaces in single quotes",
            )
        };
        let lines: BTreeMap<_, _> =
            dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(malformed)?;
        self.fill(Some(path), |name| lines.get(name).cloned());
        Ok(())
    }

    fn fill(&mut self, file: Option<&Path>, lookup: impl Fn(&str) -> Option<String>) {
        for (var, names) in TABLE {
            let given = names.iter().find_map(|name| {
                let value = lookup(name).filter(|value| !value.trim().is_empty())?;
                Some(Given { value, name, file: file.map(Path::to_owned) })
            });
            if let Some(given) = given {
                self.0.entry(*var).or_insert(given);
            }
        }
    }

    pub fn get(&self, var: Var) -> Option<&Given> {
        self.0.get(&var)
    }

    /// The value, trimmed.
    pub fn text(&self, var: Var) -> Option<String> {
        self.get(var).map(|given| given.value.trim().to_owned())
    }

    /// A yes or no. Anything else is an error, since a misspelt "true" must not switch a limit off.
    pub fn switch(&self, var: Var) -> Result<Option<bool>> {
        self.convert(var, |text| match text.to_lowercase().as_str() {
            "1" | "true" | "yes" | "y" | "on" => Ok(true),
            "0" | "false" | "no" | "n" | "off" => Ok(false),
            _ => bail!("use 1, true, yes or on, or 0, false, no or off"),
        })
    }

    pub fn parse<T: FromStr<Err: Display>>(&self, var: Var) -> Result<Option<T>> {
        self.convert(var, |text| text.parse().map_err(|error| anyhow!("{error}")))
    }

    /// One of the values that the matching flag takes, in any case.
    pub fn choice<T: ValueEnum>(&self, var: Var) -> Result<Option<T>> {
        self.convert(var, |text| {
            T::from_str(text, true).map_err(|_| {
                let values = T::value_variants().iter().filter_map(T::to_possible_value);
                let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
                anyhow!("use one of {}", names.join(", "))
            })
        })
    }

    /// An absolute path, after a leading `~` is expanded.
    pub fn path(&self, var: Var) -> Result<Option<PathBuf>> {
        self.convert(var, paths::absolute)
    }

    fn convert<T>(&self, var: Var, convert: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let converted = |given: &Given| {
            convert(given.value.trim())
                .map_err(|problem| anyhow!("{given} cannot be {:?}: {problem}", shown(var, given)))
        };
        self.get(var).map(converted).transpose()
    }

    /// Our name for each variable that is set, its value unless that is a secret, and its source.
    pub fn describe(&self) -> impl Iterator<Item = [String; 3]> {
        TABLE.iter().filter_map(|(var, names)| {
            let given = self.get(*var)?;
            Some([names[0].to_owned(), shown(*var, given).to_owned(), given.to_string()])
        })
    }
}

fn shown(var: Var, given: &Given) -> &str {
    if SECRETS.contains(&var) { super::HIDDEN } else { &given.value }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Variables {
        pub fn sample(pairs: &[(&str, &str)]) -> Self {
            Self::from_lookup(|name| Some(pairs.iter().find(|pair| pair.0 == name)?.1.to_owned()))
        }
    }

    #[test]
    fn our_name_beats_a_peers_unless_it_is_blank() {
        let account = |ours| {
            Variables::sample(&[("GOG_ACCOUNT", "gog"), ("GATEHOUSE_ACCOUNT", ours)]).text(Var::Account)
        };
        assert_eq!((account(" ours ").unwrap(), account(" ").unwrap()), ("ours".into(), "gog".into()));
    }

    #[test]
    fn a_bad_value_names_its_source_and_the_valid_ones_but_no_secret() {
        let variables = Variables::sample(&[("GOG_READONLY", "ture"), ("JWT_SECRET", "hunter2")]);
        let error = variables.switch(Var::Readonly).unwrap_err().to_string();
        assert!(error.starts_with("GOG_READONLY cannot be \"ture\": use 1, true"), "{error}");
        assert!(!variables.parse::<u8>(Var::JwtSecret).unwrap_err().to_string().contains("hunter2"));
    }
}
