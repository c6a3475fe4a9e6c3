//! What every subcommand starts from.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use gatehouse_emulator::{DEFAULT_EMAIL, Emulator};

use super::Flags;
use crate::auth::Accounts;
use crate::call::Gateway;
use crate::catalog::Catalog;
use crate::config::{Settings, Var};
use crate::egress::temporary;
use crate::files::{FilePolicy, Mode};
use crate::mcp::Server;
use crate::policy::{Inputs, Rules};

/// A safety profile's name or YAML, fixed when the program was built.
const BAKED_PROFILE: Option<&str> = option_env!("GATEHOUSE_BAKED_PROFILE");

pub struct Launch {
    pub flags: Flags,
    pub settings: Settings,
    /// The demo's Google, which runs for as long as this lives.
    _demo: Option<Emulator>,
}

impl Launch {
    pub fn new(flags: Flags) -> Result<Self> {
        let mut settings = Settings::resolve(&flags)?;
        // The process that compiles plugins would repeat the server's warnings.
        if flags.compile.is_empty() {
            crate::logging::start(&settings.variables)?;
        }
        settings.config.warn_of_unknown_keys();
        let demo = flags.demo.then(Emulator::demo);
        if let Some(google) = &demo {
            settings.google_endpoint = Some(google.url().parse()?);
            settings.access_token = Some(google.token().to_owned());
            settings.account = Some(DEFAULT_EMAIL.to_owned());
        }
        Ok(Self { flags, settings, _demo: demo })
    }

    pub fn rules(&self, catalog: &Catalog) -> Result<Rules> {
        let inputs = Inputs {
            flags: &self.flags.policy,
            guards: &self.flags.guard,
            gog_form: self.flags.is_gog_form(),
            team: self.flags.http().is_some_and(|http| http.team.oauth),
            dry_run: self.settings.dry_run,
            variables: &self.settings.variables,
            config: &self.settings.config,
            baked_profile: BAKED_PROFILE,
        };
        Rules::new(&inputs, catalog)
    }

    /// Everything that running tools needs.
    pub fn gateway(&self) -> Result<Arc<Gateway>> {
        let catalog = Catalog::load(&self.settings)?;
        let rules = self.rules(&catalog)?;
        let settings = Settings { dry_run: rules.dry_run(), ..self.settings.clone() };
        Gateway::new(settings, catalog, rules, self.file_policy()?)
    }

    /// The accounts that the operator chose. Signing in from the chat needs a browser on this machine.
    pub fn accounts(&self, gateway: &Gateway) -> Result<Accounts> {
        Accounts::new(gateway, !self.flags.is_gog_form() && self.flags.http().is_none())
    }

    /// The MCP server for those.
    pub fn server(&self) -> Result<Server> {
        let gateway = self.gateway()?;
        let accounts = self.accounts(&gateway)?;
        accounts.admit_server(&gateway.catalog)?;
        gateway.sandbox.warm(accounts.offered(&gateway.catalog));
        for account in accounts.iter() {
            tokio::spawn(temporary::withdraw_abandoned(gateway.clone(), account.clone()));
        }
        Ok(Server { gateway, accounts })
    }

    pub fn default_file_access(&self) -> Mode {
        // gog's server reads and writes no local file, and switching from it widens nothing.
        let as_gog = self.flags.is_gog_form() || self.settings.config.is_inherited("mcp");
        if as_gog || self.flags.http().is_some() { Mode::Off } else { Mode::Roots }
    }

    fn file_policy(&self) -> Result<FilePolicy> {
        let profiles = self.flags.policy.safety_profile.iter().cloned();
        let profiles = profiles.chain(self.settings.variables.text(Var::SafetyProfile)).map(PathBuf::from);
        let protected =
            profiles.filter(|path| path.is_file()).chain(self.settings.plugins.directories.clone());
        self.flags.files.policy(&self.settings, self.default_file_access(), protected.collect())
    }
}
