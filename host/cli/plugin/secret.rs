//! API keys for web origins. The trust store says where in a request each goes; the key itself is kept
//! like a sign-in token, bound to the plugin and the origin.

use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result, ensure};
use gatehouse_base::without_bom;
use gatehouse_catalog::{Permissions, Placement, api_key_name};
use gatehouse_plugins::Trust;
use url::Origin;

use super::operator::unknown;
use crate::config::{Settings, plugins, sign_in};

/// A shorter key would be found, and redacted, in ordinary text.
const MIN_KEY_BYTES: usize = 8;

#[derive(clap::Args)]
#[group(skip)]
pub struct Command {
    name: String,
    /// Such as https://api.example.com. The key is read from the terminal or from standard input
    #[arg(value_parser = plugins::origin)]
    origin: Origin,
    /// Send it in this header [default: Authorization, after "Bearer "]
    #[arg(long, value_name = "NAME")]
    header: Option<http::HeaderName>,
    /// Text before the key in the header
    #[arg(long, requires = "header", value_name = "TEXT")]
    prefix: Option<String>,
    /// Send it in this query parameter
    #[arg(long, value_name = "NAME", conflicts_with = "header")]
    query: Option<String>,
    /// Forget the key
    #[arg(long, conflicts_with_all = ["header", "query"])]
    remove: bool,
}

impl Command {
    pub async fn run(&self, settings: &Settings) -> Result<String> {
        let (name, origin, home) = (&self.name, self.origin.ascii_serialization(), &settings.paths.plugins);
        ensure!(!settings.demo, "the demo stores no secrets; leave out --demo");
        let secrets = sign_in::store(settings)?;
        if self.remove {
            secrets.set_secret(&api_key_name(name, &origin), None).await?;
        } else {
            self.check_declared(&Trust::load(home)?)?;
            secrets.set_secret(&api_key_name(name, &origin), Some(read_key()?.into())).await?;
        }
        Trust::edit(home, |trust| {
            let keys = &mut trust.plugins.get_mut(name).with_context(|| unknown(name))?.api_keys;
            let done = if self.remove {
                keys.remove(&origin).with_context(|| format!("{name} has no API key for {origin}"))?;
                "Forgot"
            } else {
                keys.insert(origin.clone(), self.placement());
                "Stored"
            };
            Ok(format!("{done} the API key of {name} for {origin}. Restart any running server."))
        })
    }

    fn check_declared(&self, trust: &Trust) -> Result<()> {
        let name = &self.name;
        let trusted = trust.plugins.get(name).with_context(|| unknown(name))?;
        let tools = trusted.approved.iter().flat_map(|manifest| &manifest.tools);
        let mut rules =
            tools.map(Permissions::of).collect::<Result<Vec<_>>>()?.into_iter().flat_map(|tool| tool.web);
        ensure!(
            rules.any(|rule| rule.origin == self.origin),
            "you have approved no tool of {name} that reaches this origin; see `gatehouse plugin inspect FILE`"
        );
        Ok(())
    }

    fn placement(&self) -> Placement {
        match (&self.query, &self.header) {
            (Some(name), _) => Placement::Query { name: name.clone() },
            (_, Some(name)) => {
                Placement::Header { name: name.to_string(), prefix: self.prefix.clone().unwrap_or_default() }
            }
            (None, None) => Placement::Header { name: "authorization".into(), prefix: "Bearer ".into() },
        }
    }
}

/// Never from an argument, which other users and the shell's history would see.
fn read_key() -> Result<String> {
    let text = match stdin().is_terminal() {
        true => rpassword::prompt_password("API key: ")?,
        false => stdin().lines().next().transpose()?.unwrap_or_default(),
    };
    let key = without_bom(&text).trim();
    ensure!(
        key.len() >= MIN_KEY_BYTES && !key.contains(char::is_control),
        "an API key is one line of at least {MIN_KEY_BYTES} characters"
    );
    Ok(key.to_owned())
}

pub async fn forget_all(settings: &Settings, name: &str) -> Result<()> {
    let trusted = Trust::load(&settings.paths.plugins)?.plugins.remove(name);
    for origin in trusted.iter().flat_map(|trusted| trusted.api_keys.keys()) {
        sign_in::store(settings)?.set_secret(&api_key_name(name, origin), None).await?;
    }
    Ok(())
}
