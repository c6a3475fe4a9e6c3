//! From flags, variables and config to the policy of each account. Every mistake is refused here, at start-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use gatehouse_base::entries;
use gatehouse_catalog::Catalog;
use serde_json::{Map, Value};

use crate::commands::{self, Commands};
use crate::file_tools::FileTools;
use crate::flags::{Flags, granting};
use crate::grant::Grant;
use crate::guards::{GuardFlags, Guards};
use crate::limits::{Limits, services_of};
use crate::policy::Policy;
use crate::profile::{Profile, ReadFile};
use crate::selector::Filter;
use crate::{assistant, gog};

/// Everything that the policy depends on, besides the catalogue.
pub struct Inputs<'a> {
    pub flags: &'a Flags,
    pub guards: &'a GuardFlags,
    /// Whether the command is `gatehouse mcp`.
    pub gog_form: bool,
    /// Whether the command is `gatehouse serve --oauth`.
    pub team: bool,
    pub dry_run: bool,
    pub variables: PolicyVariables,
    /// The `mcp` block of the config.
    pub block: Option<Map<String, Value>>,
    /// Whether that block comes from gog's file.
    pub block_is_gogs: bool,
    pub files: FileTools,
    pub baked_profile: Option<&'a str>,
    pub read_profile: ReadFile,
}

/// What the environment says about the flags of the same names.
#[derive(Default)]
pub struct PolicyVariables {
    pub enable_commands: Setting,
    pub enable_commands_exact: Setting,
    pub disable_commands: Vec<String>,
    pub safety_profiles: Vec<String>,
    pub include_tools: Setting,
    pub services: Setting,
    pub readonly: bool,
    pub gmail_no_send: bool,
}

/// A variable's source and value, if it is set.
type Setting = Option<(String, String)>;

pub struct Rules {
    flags: Flags,
    /// Those of the flags.
    pub(crate) guards: Guards,
    pub(crate) global: Grant,
    accounts: BTreeMap<String, Grant>,
    limits: Arc<Limits>,
}

impl Rules {
    pub fn new(inputs: &Inputs, catalog: &Catalog) -> Result<Self> {
        let limits = Arc::new(inputs.limits(catalog)?);
        let (global, accounts) = match inputs.block.clone() {
            Some(block) => Grant::of_block(block, catalog)?,
            None => (Grant::of_flags(inputs.flags)?, BTreeMap::new()),
        };
        let guards = Guards { assistant: inputs.flags.assistant, ..Guards::of_flags(inputs.guards)? };
        guards.check_confirmed_tools(catalog)?;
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
        self.with_flags(address.and_then(|address| self.own(address)).unwrap_or(&self.global))
    }

    /// For a direct token or ADC that the operator has named. The name proves nothing, so it brings that
    /// account's guards and none of its grants.
    pub fn for_label(&self, label: &str) -> Result<Policy> {
        let own = self.own(label).unwrap_or(&self.global);
        self.with_flags(&Grant { guards: own.guards.clone(), ..self.global.clone() })
    }

    pub(crate) fn own(&self, address: &str) -> Option<&Grant> {
        self.accounts.get(&address.trim().to_lowercase())
    }

    fn with_flags(&self, grant: &Grant) -> Result<Policy> {
        let preset = assistant::CLASSES.into_iter().filter(|_| self.flags.assistant);
        let asked = self.flags.classes().map(|class| (class, granting(class)));
        let mut asked = asked.chain(preset.map(|class| (class, "--assistant".to_owned())));
        if let Some((class, flag)) = asked.find(|(class, _)| !grant.classes.contains(class)) {
            let origin = grant.origin.as_deref().unwrap_or_default();
            bail!(
                "{flag} cannot widen the configured MCP policy: set allow_{class} in the {origin}, or drop the flag. \
                 `gatehouse config show` names the file."
            );
        }
        let mut grant = Grant { guards: grant.guards.narrowed_by(&self.guards)?, ..grant.clone() };
        if grant.guards.assistant {
            grant.guards.budgets.extend(assistant::budgets(&grant.guards.budgets));
        }
        Ok(self.policy(&grant))
    }

    pub fn is_readonly(&self) -> bool {
        self.limits.readonly
    }

    /// Whether the flag or a profile's lock makes this a dry run.
    pub fn dry_run(&self) -> bool {
        self.limits.dry_run
    }

    fn policy(&self, grant: &Grant) -> Policy {
        Policy { grant: grant.clone(), limits: self.limits.clone() }
    }
}

impl Inputs<'_> {
    fn limits(&self, catalog: &Catalog) -> Result<Limits> {
        let (flags, variables) = (self.flags, &self.variables);
        let list = |flag, values, var| {
            let (source, values) = flag_or_variable(flag, values, var);
            commands::list(&source, &values)
        };
        let exact = &flags.enable_commands_exact;
        let denied = [&flags.disable_commands[..], &variables.disable_commands].concat();
        let lists = Commands {
            allow: list("--enable-commands", &flags.enable_commands, &variables.enable_commands)?,
            allow_exact: list("--enable-commands-exact", exact, &variables.enable_commands_exact)?,
            deny: commands::list("--disable-commands", &denied)?,
            ..Commands::default()
        };
        let baked = self.baked_profile.filter(|text| !text.trim().is_empty());
        let named = [&flags.safety_profile[..], &variables.safety_profiles].concat();
        let profiles = baked.iter().map(|text| Profile::baked(text, catalog));
        let profiles =
            profiles.chain(named.iter().map(|name| Profile::named(name.trim(), self.read_profile, catalog)));
        let profiles = profiles.collect::<Result<Vec<_>>>()?;
        // A lock can only tighten.
        let locked =
            |flag: &str, value| profiles.iter().any(|profile| profile.locks.get(flag) == Some(&value));

        let only_gog = match (self.gog_form, self.block_is_gogs) {
            _ if flags.all_tools => None,
            (true, _) => Some("`gatehouse mcp`"),
            (_, true) => Some("a policy from gog's config"),
            _ => None,
        };
        Ok(Limits {
            team: self.team,
            files: self.files,
            only_gog,
            filters: self.filters(catalog)?,
            services: self.services(catalog)?,
            readonly: flags.readonly || variables.readonly || locked("readonly", true),
            no_send: flags.gmail_no_send || variables.gmail_no_send || locked("gmail_no_send", true),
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
        if let Some((source, names)) =
            lowercase_names("--include-tools", &self.flags.include_tools, &self.variables.include_tools)
        {
            filters.push(Filter::new(&source, &names, catalog)?);
        }
        Ok(filters)
    }

    fn services(&self, catalog: &Catalog) -> Result<Option<(String, BTreeSet<String>)>> {
        let named = lowercase_names("--services", &self.flags.services, &self.variables.services);
        let Some((source, names)) = named else { return Ok(None) };
        let known: BTreeSet<_> = catalog.tools().iter().flat_map(|tool| services_of(tool)).collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(name.as_str())) {
            if let Some(service) = catalog.switched_off(unknown) {
                bail!("{source} names {unknown:?}, which is off; add --with {service}");
            }
            let known = Vec::from_iter(known).join(", ");
            bail!("{source} names no service {unknown:?}; the services are {known}");
        }
        Ok(Some((source, names.into_iter().collect())))
    }
}

/// A list in any letter case, where empty means no limit.
fn lowercase_names(flag: &str, values: &[String], variable: &Setting) -> Option<(String, Vec<String>)> {
    let (source, values) = flag_or_variable(flag, values, variable);
    let names: Vec<_> = entries(&values).map(str::to_lowercase).collect();
    (!names.is_empty()).then_some((source, names))
}

/// The source and the values.
fn flag_or_variable(flag: &str, values: &[String], variable: &Setting) -> (String, Vec<String>) {
    match variable {
        Some((source, value)) if values.is_empty() => (source.clone(), vec![value.clone()]),
        _ => (flag.to_owned(), values.to_vec()),
    }
}
