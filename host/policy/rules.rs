//! From flags, variables and config to the policy of each account. Every mistake is refused here, at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::commands::{self, Commands};
use super::flags::{Flags, granting};
use super::grant::Grant;
use super::profile::Profile;
use super::selector::Filter;
use super::{Policy, entries, gog, sending};
use crate::catalog::{Catalog, Tool};
use crate::config::{Config, Var, Variables};
use crate::guard::{self, Guards};

/// Everything that the policy depends on, besides the catalogue.
pub struct Inputs<'a> {
    pub flags: &'a Flags,
    pub guards: &'a guard::Flags,
    /// Whether the command is `host mcp`.
    pub gog_form: bool,
    /// Whether the command is `host serve --oauth`.
    pub team: bool,
    pub dry_run: bool,
    pub variables: &'a Variables,
    pub config: &'a Config,
    pub baked_profile: Option<&'a str>,
}

pub struct Rules {
    flags: Flags,
    /// Those of the flags.
    guards: Guards,
    global: Grant,
    accounts: BTreeMap<String, Grant>,
    limits: Arc<Limits>,
}

/// What holds for every account, whatever it is granted.
#[derive(Debug)]
pub(super) struct Limits {
    /// Why only gog's tools are offered, if that is so.
    pub only_gog: Option<&'static str>,
    pub team: bool,
    pub filters: Vec<Filter>,
    /// The setting that names the services in use, and those.
    pub services: Option<(String, BTreeSet<String>)>,
    pub profiles: Vec<Profile>,
    pub lists: Commands,
    pub readonly: bool,
    pub no_send: bool,
    pub force: bool,
    pub dry_run: bool,
}

impl Rules {
    pub fn new(inputs: &Inputs, catalog: &Catalog) -> Result<Self> {
        let limits = Arc::new(inputs.limits(catalog)?);
        sending::Switches::read(inputs.config)?;
        let (global, accounts) = match inputs.config.get("mcp")? {
            Some(block) => Grant::of_block(block, catalog)?,
            None => (Grant::of_flags(inputs.flags)?, BTreeMap::new()),
        };
        let guards = Guards::of_flags(inputs.guards)?;
        let rules = Self { flags: inputs.flags.clone(), guards, global, accounts, limits };
        let offers_newer = |grant: &Grant| rules.policy(grant).offered(catalog).any(|tool| !gog::has(tool));
        if !rules.limits.lists.is_empty() {
            let newer = rules.accounts.values().chain([&rules.global]).any(offers_newer);
            rules.limits.lists.check_entries(catalog, newer)?;
        }
        Ok(rules)
    }

    /// Whether the account has to be known before its policy is.
    pub fn varies_by_account(&self) -> bool {
        !self.accounts.is_empty()
    }

    /// `address` must be proven by stored credentials. For a direct token or ADC it is `None`.
    pub fn for_account(&self, address: Option<&str>) -> Result<Policy> {
        let own = address.and_then(|address| self.accounts.get(&address.trim().to_lowercase()));
        let grant = own.unwrap_or(&self.global);
        if let Some(class) = self.flags.classes().find(|class| !grant.classes.contains(class)) {
            let origin = grant.origin.as_deref().unwrap_or_default();
            bail!(
                "{} cannot widen the configured MCP policy: set allow_{class} in the {origin}, or drop the flag. \
                 `host config show` names the file.",
                granting(class)
            );
        }
        Ok(self.policy(&Grant { guards: grant.guards.narrowed_by(&self.guards)?, ..grant.clone() }))
    }

    /// Whether the flag or a profile's lock makes this a dry run.
    pub fn dry_run(&self) -> bool {
        self.limits.dry_run
    }

    fn policy(&self, grant: &Grant) -> Policy {
        Policy { grant: grant.clone(), limits: self.limits.clone(), files: Default::default() }
    }
}

impl Inputs<'_> {
    fn limits(&self, catalog: &Catalog) -> Result<Limits> {
        let flags = self.flags;
        let list = |flag, values, var| {
            let (source, values) = self.flag_or_variable(flag, values, var);
            commands::list(&source, &values)
        };
        let lists = Commands {
            allow: list("--enable-commands", &flags.enable_commands, Var::EnableCommands)?,
            allow_exact: list(
                "--enable-commands-exact",
                &flags.enable_commands_exact,
                Var::EnableCommandsExact,
            )?,
            deny: list("--disable-commands", &flags.disable_commands, Var::DisableCommands)?,
            ..Commands::default()
        };
        let baked = self.baked_profile.filter(|text| !text.trim().is_empty());
        let (_, named) = self.flag_or_variable("--safety-profile", &flags.safety_profile, Var::SafetyProfile);
        let profiles = baked.iter().map(|text| Profile::baked(text, catalog));
        let profiles = profiles.chain(named.iter().map(|name| Profile::named(name.trim(), catalog)));
        let profiles = profiles.collect::<Result<Vec<_>>>()?;
        // A lock can only tighten.
        let locked =
            |flag: &str, value| profiles.iter().any(|profile| profile.locks.get(flag) == Some(&value));
        let is_set = |var| anyhow::Ok(self.variables.switch(var)? == Some(true));
        let only_gog = match (self.gog_form, self.config.is_inherited("mcp")) {
            _ if flags.all_tools => None,
            (true, _) => Some("`host mcp`"),
            (_, true) => Some("a policy from gog's config"),
            _ => None,
        };
        Ok(Limits {
            team: self.team,
            only_gog,
            filters: self.filters(catalog)?,
            services: self.services(catalog)?,
            readonly: flags.readonly || is_set(Var::Readonly)? || locked("readonly", true),
            no_send: flags.gmail_no_send || is_set(Var::GmailNoSend)? || locked("gmail_no_send", true),
            force: flags.force && !locked("force", false),
            dry_run: self.dry_run || locked("dry_run", true),
            lists,
            profiles,
        })
    }

    fn filters(&self, catalog: &Catalog) -> Result<Vec<Filter>> {
        let mut filters = Vec::new();
        if !self.flags.allow_tool.is_empty() {
            filters.push(Filter::new("--allow-tool", &self.flags.allow_tool, catalog)?);
        }
        if let Some((source, names)) = self.names("--include-tools", &self.flags.include_tools, Var::Tools) {
            filters.push(Filter::new(&source, &names, catalog)?);
        }
        Ok(filters)
    }

    fn services(&self, catalog: &Catalog) -> Result<Option<(String, BTreeSet<String>)>> {
        let Some((source, names)) = self.names("--services", &self.flags.services, Var::Services) else {
            return Ok(None);
        };
        let known: BTreeSet<_> = catalog.tools().iter().flat_map(|tool| services_of(tool)).collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(name.as_str())) {
            bail!(
                "{source} names no service {unknown:?}; the services are {}",
                Vec::from_iter(known).join(", ")
            );
        }
        Ok(Some((source, names.into_iter().collect())))
    }

    /// A list in any letter case, where empty means no limit.
    fn names(&self, flag: &str, values: &[String], var: Var) -> Option<(String, Vec<String>)> {
        let (source, values) = self.flag_or_variable(flag, values, var);
        let names: Vec<_> = entries(&values).map(str::to_lowercase).collect();
        (!names.is_empty()).then_some((source, names))
    }

    /// The source and the values.
    fn flag_or_variable(&self, flag: &str, values: &[String], var: Var) -> (String, Vec<String>) {
        match self.variables.get(var) {
            Some(given) if values.is_empty() => (given.to_string(), vec![given.value.clone()]),
            _ => (flag.to_owned(), values.to_vec()),
        }
    }
}

/// The services without which `tool` cannot work. The host's own tools need none.
pub(super) fn services_of(tool: &Tool) -> impl Iterator<Item = &str> {
    let own = tool.plugin().map(|_| tool.service.as_str());
    own.into_iter().chain(tool.uses.iter().map(|method| method.service()))
}
