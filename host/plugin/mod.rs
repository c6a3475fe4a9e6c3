//! Third-party plugins: making, signing, trusting and loading them. Only a person at a shell can change
//! what is trusted; no tool reaches this module's commands.

mod api_keys;
mod author;
mod command;
mod consent;
mod load;
mod manifest;
mod operator;
mod scaffold;
mod signature;
mod trust;

use std::path::PathBuf;

use anyhow::{Result, ensure};
pub use api_keys::{ApiKeys, api_key};
pub use command::Command;
pub use load::add_all;
use url::{Origin, Url};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Plugins")]
#[group(skip)]
pub struct Flags {
    /// Also load the plugins in this directory
    #[arg(long = "plugins", global = true, value_name = "DIR", hide_short_help = true)]
    pub directories: Vec<PathBuf>,
    /// Load plugins under --plugins that have no signature, with all that they ask for
    #[arg(long, global = true, hide_short_help = true)]
    pub allow_unsigned: bool,
    /// Let web requests reach this origin although it is plain http or a private address
    #[arg(long = "allow-origin", global = true, value_name = "ORIGIN", value_parser = origin, hide_short_help = true)]
    pub allowed_origins: Vec<Origin>,
}

fn origin(text: &str) -> Result<Origin> {
    let url = Url::parse(text)?;
    ensure!(
        url.as_str() == url.origin().ascii_serialization() + "/",
        "it must be an origin such as https://example.com"
    );
    Ok(url.origin())
}
