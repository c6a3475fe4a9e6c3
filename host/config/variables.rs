//! Environment variables: one table of our names. Those of other servers are in `peers`.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use super::text_file::{absolute, read_file, unusable};
use super::{env_file, peers};

macro_rules! variables {
    ($($variant:ident: $name:literal,)*) => {
        /// A setting that the environment can give.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Var { $($variant),* }

        const TABLE: &[(Var, &str)] = &[$((Var::$variant, $name)),*];
    };
}

variables! {
    Home: "GATEHOUSE_HOME",
    ConfigDir: "GATEHOUSE_CONFIG_DIR",
    DataDir: "GATEHOUSE_DATA_DIR",
    CacheDir: "GATEHOUSE_CACHE_DIR",
    StateDir: "GATEHOUSE_STATE_DIR",
    GogHome: "GOG_HOME",
    GogConfigDir: "GOG_CONFIG_DIR",
    GogDataDir: "GOG_DATA_DIR",

    Account: "GATEHOUSE_ACCOUNT",
    Client: "GATEHOUSE_CLIENT",
    AccessToken: "GATEHOUSE_ACCESS_TOKEN",
    QuotaProject: "GATEHOUSE_QUOTA_PROJECT",
    Auth: "GATEHOUSE_AUTH",
    GogAuthMode: "GOG_AUTH_MODE",
    ServiceAccountPath: "GATEHOUSE_SERVICE_ACCOUNT_PATH",
    ServiceAccountKey: "GATEHOUSE_SERVICE_ACCOUNT_KEY",
    ApplicationCredentials: "GOOGLE_APPLICATION_CREDENTIALS",
    GcloudConfig: "CLOUDSDK_CONFIG",
    CredentialsPath: "GATEHOUSE_CREDENTIALS_PATH",
    TokenPath: "GATEHOUSE_TOKEN_PATH",
    ClientId: "GATEHOUSE_CLIENT_ID",
    ClientSecret: "GATEHOUSE_CLIENT_SECRET",
    ConsentTimeout: "GATEHOUSE_CONSENT_TIMEOUT_SECONDS",
    KeyringBackend: "GATEHOUSE_KEYRING_BACKEND",
    KeyringPassword: "GATEHOUSE_KEYRING_PASSWORD",
    KeyringService: "GATEHOUSE_KEYRING_SERVICE_NAME",
    KeyringOpenTimeout: "GATEHOUSE_KEYRING_OPEN_TIMEOUT",
    KeyringLockTimeout: "GATEHOUSE_KEYRING_LOCK_TIMEOUT",
    MetadataHost: "GCE_METADATA_HOST",

    Proxy: "GATEHOUSE_PROXY",
    NoProxy: "GATEHOUSE_NO_PROXY",
    CaFile: "GATEHOUSE_CA_FILE",
    SslCertFile: "SSL_CERT_FILE",
    SslCertDir: "SSL_CERT_DIR",

    Readonly: "GATEHOUSE_READONLY",
    GmailNoSend: "GATEHOUSE_GMAIL_NO_SEND",
    EnableCommands: "GATEHOUSE_ENABLE_COMMANDS",
    EnableCommandsExact: "GATEHOUSE_ENABLE_COMMANDS_EXACT",
    DisableCommands: "GATEHOUSE_DISABLE_COMMANDS",
    SafetyProfile: "GATEHOUSE_SAFETY_PROFILE",
    Tools: "GATEHOUSE_TOOLS",
    Services: "GATEHOUSE_SERVICES",

    NoUndo: "GATEHOUSE_NO_UNDO",
    UndoKeep: "GATEHOUSE_UNDO_KEEP",
    UndoMaxSize: "GATEHOUSE_UNDO_MAX_SIZE",

    MaxOutputBytes: "GATEHOUSE_MAX_OUTPUT_BYTES",
    WrapUntrusted: "GATEHOUSE_WRAP_UNTRUSTED",
    TimeZone: "GATEHOUSE_TIMEZONE",
    DriveFolderId: "GATEHOUSE_DRIVE_FOLDER_ID",
    GmailIncludeAttachments: "GATEHOUSE_GMAIL_INCLUDE_ATTACHMENTS",
    GmailIndexedAttachmentIds: "GATEHOUSE_GMAIL_USE_INDEXED_ATTACHMENT_IDS",
    GmailFromAddressedAlias: "GATEHOUSE_GMAIL_AUTO_FROM_ADDRESSED_ALIAS",
    CalendarConcurrency: "GATEHOUSE_CALENDAR_CONCURRENCY",

    FileAccess: "GATEHOUSE_FILE_ACCESS",
    FileRoots: "GATEHOUSE_FILE_ROOTS",
    FileMaintenanceTools: "GATEHOUSE_FILE_MAINTENANCE_TOOLS",

    SigningPassword: "GATEHOUSE_SIGNING_PASSWORD",

    Cache: "GATEHOUSE_CACHE",
    CacheDbPath: "GATEHOUSE_CACHE_DB_PATH",
    CacheTtl: "GATEHOUSE_CACHE_TTL",
    CacheValidate: "GATEHOUSE_CACHE_VALIDATE_MODIFIED_TIME",

    ListenHost: "GATEHOUSE_HOST",
    ListenPort: "GATEHOUSE_PORT",
    BaseUrl: "GATEHOUSE_BASE_URL",
    ServerToken: "GATEHOUSE_SERVER_TOKEN",
    AllowUnauthenticatedHttp: "GATEHOUSE_ALLOW_UNAUTHENTICATED_HTTP",
    CorsAllowLocalhost: "GATEHOUSE_CORS_ALLOW_LOCALHOST",
    JwtSecret: "GATEHOUSE_JWT_SECRET",
    StorageKey: "GATEHOUSE_STORAGE_KEY",
    DatabaseUrl: "GATEHOUSE_DATABASE_URL",

    LogLevel: "GATEHOUSE_LOG",
    LogFile: "GATEHOUSE_LOG_FILE",
    AccessLogFile: "GATEHOUSE_ACCESS_LOG_FILE",
}

/// What is printed in place of a secret.
pub const HIDDEN: &str = "(hidden)";

const PREFIX: &str = "GATEHOUSE_";

/// Only the build reads this one.
const BUILD_VARIABLE: &str = "GATEHOUSE_PLUGIN_BUILD_DIR";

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
    Var::Proxy,
];

/// Limits of which every value applies, under any name and from any source.
const CUMULATIVE: &[Var] = &[Var::DisableCommands, Var::SafetyProfile];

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
pub struct Variables {
    /// One value each, except for those that are cumulative.
    given: Vec<(Var, Given)>,
    /// A sentence for each name with our prefix that is not in the table.
    pub unknown: Vec<String>,
}

impl Variables {
    pub fn from_environment() -> Self {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        // Windows takes a variable's name in any letter case.
        let name = |name| if cfg!(windows) { text(name).to_uppercase() } else { text(name) };
        let mut variables = Self::default();
        variables.fill(None, std::env::vars_os().map(|(key, value)| (name(key), text(value))).collect());
        variables
    }

    /// The variables in `values`, and the secret ones of `other`.
    pub fn with_secrets_of(other: &Self, values: BTreeMap<String, String>) -> Self {
        let mut variables = other.clone();
        variables.given.retain(|(var, _)| SECRETS.contains(var));
        variables.fill(None, values.into_iter().collect());
        variables
    }

    /// The name and value of each that the environment sets and that is no secret.
    pub fn plain(&self) -> impl Iterator<Item = (&str, &str)> {
        let plain = self.given.iter().filter(|(var, given)| given.file.is_none() && !SECRETS.contains(var));
        plain.map(|(_, given)| (given.name, given.value.as_str()))
    }

    /// Adds what the `.env` file at `path` sets and the environment does not.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let Some(text) = read_file(path)? else { return Ok(()) };
        // The line is not quoted, since it may hold a secret.
        let malformed = |line| {
            let problem = format!("line {line}: each line must be NAME=value, and each quote must be closed");
            unusable("parse", path, problem)
        };
        self.fill(Some(path), env_file::parse(&text).map_err(malformed)?);
        Ok(())
    }

    /// Of several values for one name the last counts, as in a shell.
    fn fill(&mut self, file: Option<&Path>, mut values: Vec<(String, String)>) {
        values.retain(|(name, value)| !is_from_kubernetes(name, value));
        for (var, ours) in TABLE {
            let most = if CUMULATIVE.contains(var) { usize::MAX } else { 1 };
            for name in [*ours].into_iter().chain(peers::names_for(ours)) {
                let own = values.iter().rev().filter(|(given, _)| given == name).take(most);
                for (_, value) in own.filter(|(_, value)| !value.trim().is_empty()) {
                    if self.all(*var).count() < most {
                        let given = Given { value: value.clone(), name, file: file.map(Path::to_owned) };
                        self.given.push((*var, given));
                    }
                }
            }
        }
        let place = file.map(|file| format!(" in {}", file.display())).unwrap_or_default();
        for (name, _) in
            values.iter().filter(|(name, value)| name != BUILD_VARIABLE && !value.trim().is_empty())
        {
            if let Some(nearest) = nearest_if_unknown(name) {
                self.unknown.push(format!(
                    "{name}{place} is not a setting and has no effect; the nearest is {nearest}"
                ));
            }
        }
    }

    pub fn get(&self, var: Var) -> Option<&Given> {
        self.all(var).next()
    }

    fn all(&self, var: Var) -> impl Iterator<Item = &Given> {
        self.given.iter().filter(move |(its, _)| *its == var).map(|(_, given)| given)
    }

    /// Every value of a cumulative variable, trimmed.
    pub fn texts(&self, var: Var) -> Vec<String> {
        self.all(var).map(|given| given.value.trim().to_owned()).collect()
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
        self.convert(var, absolute)
    }

    /// An error names the variable and its value, unless that is a secret.
    pub fn convert<T>(&self, var: Var, convert: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let converted = |given: &Given| {
            convert(given.value.trim())
                .map_err(|problem| anyhow!("{given} cannot be {:?}: {problem}", shown(var, given)))
        };
        self.get(var).map(converted).transpose()
    }

    /// Our name for each variable that is set, its value unless that is a secret, and its source.
    pub fn describe(&self) -> impl Iterator<Item = [String; 3]> {
        TABLE.iter().flat_map(|(var, name)| {
            self.all(*var).map(|given| [name.to_string(), shown(*var, given).to_owned(), given.to_string()])
        })
    }
}

/// A flag beats its variable, even one whose value is a mistake.
pub fn flag_or<T>(flag: Option<T>, variable: Result<Option<T>>) -> Result<Option<T>> {
    if flag.is_some() { Ok(flag) } else { variable }
}

/// The closest of our names, if `name` has our prefix and is not one of them.
fn nearest_if_unknown(name: &str) -> Option<&'static str> {
    let capitals = name.to_uppercase();
    let ours = || TABLE.iter().map(|(_, name)| *name).filter(|ours| ours.starts_with(PREFIX));
    if !capitals.starts_with(PREFIX) || ours().any(|ours| ours == name) {
        return None;
    }
    // A name with a word left out is nearer than its edit distance says.
    ours().min_by_key(|ours| {
        let has_every_word = capitals.split('_').all(|word| ours.contains(word));
        (!has_every_word, strsim::damerau_levenshtein(ours, &capitals))
    })
}

/// Kubernetes sets these for each Service, such as `GATEHOUSE_PORT=tcp://10.0.0.1:8000` for one named gatehouse.
fn is_from_kubernetes(name: &str, value: &str) -> bool {
    let after_port = name.split_once("_PORT_").map_or("", |(_, rest)| rest);
    let is_link = ["tcp://", "udp://", "sctp://"].iter().any(|scheme| value.starts_with(scheme));
    (name.ends_with("_PORT") && is_link)
        || name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
        || after_port.starts_with(|letter: char| letter.is_ascii_digit())
}

fn shown(var: Var, given: &Given) -> &str {
    if SECRETS.contains(&var) { HIDDEN } else { &given.value }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Variables {
        pub fn sample(pairs: &[(&str, &str)]) -> Self {
            let mut variables = Self::default();
            let values = pairs.iter().map(|(name, value)| (name.to_string(), value.to_string()));
            variables.fill(None, values.collect());
            variables
        }
    }

    #[test]
    fn an_unknown_name_is_reported_with_the_nearest_and_without_its_value() {
        for (typed, nearest) in [
            ("GATEHOUSE_READ_ONLY", "GATEHOUSE_READONLY"),
            ("gatehouse_readonly", "GATEHOUSE_READONLY"),
            ("GATEHOUSE_NO_SEND", "GATEHOUSE_GMAIL_NO_SEND"),
            ("GATEHOUSE_SERVER_TOKNE", "GATEHOUSE_SERVER_TOKEN"),
        ] {
            let variables =
                Variables::sample(&[(typed, "hunter2"), ("GATEHOUSE_LOG", "warn"), ("OTHER", "1")]);
            let expected = format!("{typed} is not a setting and has no effect; the nearest is {nearest}");
            assert_eq!(variables.unknown, [expected]);
        }
    }

    #[test]
    fn the_variables_of_a_kubernetes_service_are_passed_over() {
        let variables = Variables::sample(&[
            ("GATEHOUSE_SERVICE_HOST", "192.0.2.1"),
            ("GATEHOUSE_SERVICE_PORT_HTTP", "80"),
            ("GATEHOUSE_PORT", "tcp://192.0.2.1:80"),
            ("GATEHOUSE_PORT_80_TCP_PROTO", "tcp"),
            ("GATEHOUSE_DB_PORT", "tcp://192.0.2.2:5432"),
            ("PORT", "9"),
        ]);
        assert!(variables.unknown.is_empty());
        assert_eq!(variables.text(Var::ListenPort).unwrap(), "9");
    }

    #[test]
    fn our_name_beats_a_peers_unless_it_is_blank() {
        let account = |ours| {
            Variables::sample(&[("GOG_ACCOUNT", "gog"), ("GATEHOUSE_ACCOUNT", ours)]).text(Var::Account)
        };
        assert_eq!((account(" ours ").unwrap(), account(" ").unwrap()), ("ours".into(), "gog".into()));
    }

    #[test]
    fn every_deny_list_counts_but_only_the_last_value_of_another_name() {
        let variables = Variables::sample(&[
            ("GOG_DISABLE_COMMANDS", "a"),
            ("GATEHOUSE_DISABLE_COMMANDS", "b"),
            ("GATEHOUSE_DISABLE_COMMANDS", "c"),
            ("GATEHOUSE_ACCOUNT", "first"),
            ("GATEHOUSE_ACCOUNT", "last"),
        ]);
        assert_eq!(variables.texts(Var::DisableCommands), ["c", "b", "a"]);
        assert_eq!(variables.texts(Var::Account), ["last"]);
    }

    #[test]
    fn a_bad_value_names_its_source_and_the_valid_ones_but_no_secret() {
        let variables = Variables::sample(&[("GOG_READONLY", "ture"), ("JWT_SECRET", "hunter2")]);
        let error = variables.switch(Var::Readonly).unwrap_err().to_string();
        assert!(error.starts_with("GOG_READONLY cannot be \"ture\": use 1, true"), "{error}");
        assert!(!variables.parse::<u8>(Var::JwtSecret).unwrap_err().to_string().contains("hunter2"));
    }
}
