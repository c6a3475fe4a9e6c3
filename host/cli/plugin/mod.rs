//! `gatehouse plugin`. Only a person at a shell can change what is trusted; no tool reaches these commands.

mod author;
mod operator;
mod scaffold;
mod secret;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use gatehouse_base::with_program_name;
use gatehouse_egress::Web;
use gatehouse_plugins::{Key, signature};
use operator::{Offer, Revoked};
use serde_json::{Value, json};

use super::launch::Launch;
use super::terminal::{headed, print};
use crate::config::Var;

#[derive(clap::Subcommand)]
#[command(name = "plugin")]
pub enum Command {
    /// Check a plugin's signature, show what it may do, and install it if you agree
    Install {
        /// A file or URL, with its .minisig beside it
        source: String,
        /// The author's public key or its file; not needed for an update
        #[arg(long, value_parser = key)]
        key: Option<Key>,
    },
    /// Show the installed and trusted plugins
    List,
    /// Remove a plugin, and forget its author's key, your approval and its API keys
    Remove { name: String },
    /// Trust an author's key for the plugin called NAME
    Trust {
        name: String,
        /// The author's public key or its file
        #[arg(long, value_parser = key)]
        key: Key,
    },
    /// Approve what a trusted plugin may do, to load it with --plugins instead of installing it
    Approve { file: PathBuf },
    /// Stop loading the plugins that a key has signed, or one plugin file
    #[command(group = clap::ArgGroup::new("what").required(true))]
    Revoke {
        /// The plugin whose key to revoke
        #[arg(group = "what")]
        name: Option<String>,
        /// A public key or its file
        #[arg(long, group = "what", value_parser = key)]
        key: Option<Key>,
        /// One packed plugin
        #[arg(long, group = "what")]
        file: Option<PathBuf>,
        /// Take a revocation back
        #[arg(long)]
        undo: bool,
    },
    /// Store an API key, which Gatehouse adds to plugin NAME's requests to one web origin
    Secret(secret::Command),

    /// Start a Rust plugin in a new directory
    New { name: PathBuf },
    /// Make a plugin file from a WebAssembly component and the WIT that describes its tools
    Pack {
        component: PathBuf,
        /// The WIT file or directory that it was built from
        #[arg(long, default_value = "wit")]
        wit: PathBuf,
        /// Where to write it [default: NAME.wasm]
        #[arg(long, short)]
        output: Option<PathBuf>,
    },
    /// Make a signing key: NAME.key and NAME.pub
    Keygen {
        #[arg(default_value = "author")]
        name: PathBuf,
        /// Store the secret key unencrypted
        #[arg(long)]
        no_password: bool,
    },
    /// Sign a plugin file. The signature goes to FILE.minisig
    Sign {
        file: PathBuf,
        /// The secret key's file
        #[arg(long)]
        key: PathBuf,
    },
    /// Check a plugin's signature
    Verify {
        file: PathBuf,
        /// The author's public key or its file
        #[arg(long, value_parser = key)]
        key: Key,
    },
    /// Show what a plugin may do
    Inspect { file: PathBuf },
    /// Write the built-in plugins to a directory
    Export { directory: PathBuf },
    /// Print the WIT interface that plugins are built against
    Wit,
}

fn key(given: &str) -> Result<Key, String> {
    Key::from_argument(given).map_err(|error| format!("{error:#}"))
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let settings = &launch.settings;
        let only_reads = matches!(self, Self::List | Self::Verify { .. } | Self::Inspect { .. } | Self::Wit);
        ensure!(!launch.flags.dry_run || only_reads, "this command has no preview; leave out --dry-run");
        let home = &settings.paths.plugins;
        // `--yes` is a spelling of `--force`.
        let yes = launch.flags.policy.force;
        let as_json = launch.flags.wants_json();
        let password = || settings.variables.get(Var::SigningPassword).map(|given| given.value.clone());
        let report = match self {
            Self::Install { source, key } => {
                let offer = match source.parse::<url::Url>().ok().filter(url::Url::has_host) {
                    Some(url) => {
                        Offer::from_url(
                            url,
                            &Web::new(launch.flags.plugins.allowed_origins.clone(), settings.network.clone()),
                        )
                        .await
                    }
                    None => Offer::from_file(Path::new(source)),
                };
                let installed =
                    offer.and_then(|offer| operator::accept(home, &offer, key.as_ref(), yes, true));
                installed.with_context(|| format!("cannot install {source}"))?
            }
            Self::Approve { file } => Offer::from_file(file)
                .and_then(|offer| operator::accept(home, &offer, None, yes, false))
                .with_context(|| format!("cannot approve {}", file.display()))?,
            Self::List => listing(operator::list(home)?, as_json),
            Self::Remove { name } => {
                secret::forget_all(settings, name).await?;
                operator::remove(home, name)?
            }
            Self::Trust { name, key } => operator::trust(home, name, key)?,
            Self::Revoke { name, key, file, undo } => {
                let bytes =
                    file.as_deref().map(signature::read_plugin).transpose().context("cannot read --file")?;
                let file = bytes.map(|bytes| Revoked::File(gatehouse_packer::digest(&bytes)));
                let what = file.or(key.clone().map(Revoked::Key)).or(name.clone().map(Revoked::KeyOf));
                operator::revoke(home, what.expect("clap requires one"), *undo)?
            }
            Self::Secret(command) => command.run(settings).await?,
            Self::New { name } => scaffold::create(name)?,
            Self::Pack { component, wit, output } => author::pack(component, wit, output.clone())?,
            Self::Keygen { name, no_password } => author::keygen(name, *no_password, password())?,
            Self::Sign { file, key } => author::sign(file, key, password())?,
            Self::Verify { file, key } => author::verify(file, key)?,
            Self::Inspect { file } => author::inspect(file, as_json)?,
            Self::Export { directory } => author::export(directory, &settings.with)?,
            Self::Wit => gatehouse_packer::HOST_WIT.trim_end().into(),
        };
        print(with_program_name(&report))
    }
}

fn listing(plugins: Vec<Value>, as_json: bool) -> String {
    if as_json {
        return format!("{:#}", json!({"plugins": plugins}));
    }
    let columns = ["name", "version", "key", "status"];
    let row = |plugin: &Value| columns.map(|column| plugin[column].as_str().unwrap_or("-").to_owned());
    headed(["NAME", "VERSION", "KEY", "STATUS"], plugins.iter().map(row))
}
