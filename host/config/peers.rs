//! The settings of gog, mcp-gee-sweet and google-mcp-rs that work here too. Their files are never written.

use std::env;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use gatehouse_auth::DEFAULT_CLIENT;

/// Each of their variables, and ours without its prefix. Ours wins, and then the first of theirs that is set.
#[rustfmt::skip]
const VARIABLES: &[(&str, &str)] = &[
    ("GOG_CACHE_DIR", "CACHE_DIR"), ("GOG_STATE_DIR", "STATE_DIR"), ("GOG_ACCOUNT", "ACCOUNT"),
    ("GOG_CLIENT", "CLIENT"), ("GOG_ACCESS_TOKEN", "ACCESS_TOKEN"), ("GOG_QUOTA_PROJECT", "QUOTA_PROJECT"),
    ("AUTH_METHOD", "AUTH"), ("SERVICE_ACCOUNT_PATH", "SERVICE_ACCOUNT_PATH"),
    ("CREDENTIALS_CONFIG", "SERVICE_ACCOUNT_KEY"), ("CREDENTIALS_PATH", "CREDENTIALS_PATH"),
    ("TOKEN_PATH", "TOKEN_PATH"), ("GOOGLE_CLIENT_ID", "CLIENT_ID"), ("GOOGLE_CLIENT_SECRET", "CLIENT_SECRET"),
    ("OAUTH_CONSENT_TIMEOUT_SECONDS", "CONSENT_TIMEOUT_SECONDS"), ("GOG_KEYRING_BACKEND", "KEYRING_BACKEND"),
    ("GOG_KEYRING_PASSWORD", "KEYRING_PASSWORD"), ("GOG_KEYRING_SERVICE_NAME", "KEYRING_SERVICE_NAME"),
    ("GOG_KEYRING_OPEN_TIMEOUT", "KEYRING_OPEN_TIMEOUT"), ("GOG_KEYRING_LOCK_TIMEOUT", "KEYRING_LOCK_TIMEOUT"),
    ("GOG_READONLY", "READONLY"), ("GOG_GMAIL_NO_SEND", "GMAIL_NO_SEND"),
    ("GOG_ENABLE_COMMANDS", "ENABLE_COMMANDS"), ("GOG_ENABLE_COMMANDS_EXACT", "ENABLE_COMMANDS_EXACT"),
    ("GOG_DISABLE_COMMANDS", "DISABLE_COMMANDS"), ("ENABLED_TOOLS", "TOOLS"), ("ENABLED_DOMAINS", "SERVICES"),
    ("MAX_TOOL_RESPONSE_CHARS", "MAX_OUTPUT_BYTES"), ("GOG_WRAP_UNTRUSTED", "WRAP_UNTRUSTED"),
    ("GOG_TIMEZONE", "TIMEZONE"), ("DRIVE_FOLDER_ID", "DRIVE_FOLDER_ID"),
    ("GOG_GMAIL_INCLUDE_ATTACHMENTS", "GMAIL_INCLUDE_ATTACHMENTS"),
    ("GOG_GMAIL_USE_INDEXED_ATTACHMENT_IDS", "GMAIL_USE_INDEXED_ATTACHMENT_IDS"),
    ("GOG_GMAIL_AUTO_FROM_ADDRESSED_ALIAS", "GMAIL_AUTO_FROM_ADDRESSED_ALIAS"),
    ("LIST_ALL_EVENTS_MAX_CONCURRENCY", "CALENDAR_CONCURRENCY"), ("LOCAL_FILE_ACCESS", "FILE_ACCESS"),
    ("LOCAL_FILE_ROOTS", "FILE_ROOTS"), ("FILE_ROOT", "FILE_ROOTS"),
    ("FILE_MAINTENANCE_TOOLS", "FILE_MAINTENANCE_TOOLS"), ("CACHE_DB_PATH", "CACHE_DB_PATH"),
    ("CACHE_TTL", "CACHE_TTL"), ("CACHE_VALIDATE_MODIFIED_TIME", "CACHE_VALIDATE_MODIFIED_TIME"),
    ("MCP_HOST", "HOST"), ("HOST", "HOST"), ("FASTMCP_HOST", "HOST"), ("MCP_PORT", "PORT"), ("PORT", "PORT"),
    ("FASTMCP_PORT", "PORT"), ("BASE_URL", "BASE_URL"), ("MCP_SERVER_TOKEN", "SERVER_TOKEN"),
    ("ALLOW_UNAUTHENTICATED_HTTP", "ALLOW_UNAUTHENTICATED_HTTP"), ("CORS_ALLOW_LOCALHOST", "CORS_ALLOW_LOCALHOST"),
    ("JWT_SECRET", "JWT_SECRET"), ("STORAGE_ENCRYPTION_KEY", "STORAGE_KEY"), ("DATABASE_URL", "DATABASE_URL"),
    ("HTTPS_PROXY", "PROXY"), ("https_proxy", "PROXY"), ("ALL_PROXY", "PROXY"), ("all_proxy", "PROXY"),
    ("NO_PROXY", "NO_PROXY"), ("no_proxy", "NO_PROXY"),
    ("RUST_LOG", "LOG"), ("DEBUG_LEVEL", "LOG"), ("LOG_FILE", "LOG_FILE"), ("ACCESS_LOG_FILE", "ACCESS_LOG_FILE"),
];

/// Their names for the variable `ours`.
pub fn names_for(ours: &str) -> impl Iterator<Item = &'static str> {
    let short = ours.strip_prefix("GATEHOUSE_");
    VARIABLES.iter().filter(move |(_, name)| short == Some(name)).map(|(theirs, _)| *theirs)
}

/// How other servers choose between stdio and HTTP.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Transport {
    Stdio,
    Sse,
    StreamableHttp,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct PeerFlags {
    // Other servers' way to say `gatehouse serve`.
    #[arg(long, hide = true)]
    pub transport: Option<Transport>,

    // gog's server takes these and does nothing with them.
    #[arg(long, short, alias = "tsv", global = true, hide = true, conflicts_with = "json")]
    plain: bool,
    #[arg(long, global = true, hide = true, value_parser = ["auto", "always", "never"])]
    color: Option<String>,
    #[arg(long, short, global = true, hide = true)]
    verbose: bool,
}

#[derive(Clone)]
pub struct GogPaths {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl GogPaths {
    /// `config` and `data` are the directories that the operator has named, if any.
    pub fn locate(config: Option<PathBuf>, data: Option<PathBuf>) -> Option<Self> {
        // gog honours the XDG variables on every platform.
        let usual = |xdg: &str, base: Option<PathBuf>| {
            let xdg = env::var_os(xdg).map(PathBuf::from).filter(|path| path.is_absolute());
            Some(xdg.or(base)?.join("gogcli"))
        };
        Some(Self {
            config: config.or_else(|| usual("XDG_CONFIG_HOME", dirs::config_dir()))?,
            data: data.or_else(|| usual("XDG_DATA_HOME", dirs::data_dir()))?,
        })
    }

    /// gog's file for the OAuth client of this name.
    pub fn client_file(&self, name: &str) -> Option<PathBuf> {
        let suffix = if name == DEFAULT_CLIENT { String::new() } else { format!("-{name}") };
        self.file(&format!("credentials{suffix}.json"))
    }

    /// gog's copy of the service account's key that acts as `address`.
    pub fn key_file(&self, address: &str) -> Option<PathBuf> {
        self.file(&format!("sa-{}.json", URL_SAFE_NO_PAD.encode(address)))
    }

    /// Older installs keep credentials in the config directory.
    fn file(&self, name: &str) -> Option<PathBuf> {
        [self.data.join(name), self.config.join(name)].into_iter().find(|path| path.is_file())
    }
}
