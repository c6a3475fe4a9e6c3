//! What is granted: by the `mcp` block of `config.json`, which is a ceiling, or else by the flags.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use gatehouse_catalog::Catalog;
use gatehouse_packer::Class;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::assistant;
use crate::fence;
use crate::flags::{Flags, granting};
use crate::guards::Guards;
use crate::selector::Filter;

#[derive(Clone, Debug)]
pub struct Grant {
    /// The configured policy's name, or `None` for the flags.
    pub origin: Option<String>,
    pub classes: BTreeSet<Class>,
    pub tools: Option<Filter>,
    pub guards: Guards,
}

/// A policy as it is written. A misspelt key is refused, since ignoring one could leave a limit off.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    allow_tools: Option<Vec<String>>,
    assistant: bool,
    allow_write: bool,
    allow_gmail_send: bool,
    allow_gmail_delete: bool,
    allow_share: bool,
    allow_delete: bool,
    allow_notify: bool,
    allow_recipients: Option<Vec<String>>,
    confirm: Vec<String>,
    budgets: Vec<String>,
    #[serde(alias = "item_budget")]
    item_budgets: Vec<String>,
    within: Option<Vec<String>>,
    never: Option<Vec<String>>,
    write_within: Option<Vec<String>>,
}

impl Grant {
    pub fn of_flags(flags: &Flags) -> Result<Self> {
        let classes = granted_by(flags);
        if let Some(gate) = gate_without_write(&classes) {
            bail!("{} and the other gates require --allow-write", granting(gate));
        }
        Ok(Self { origin: None, classes, tools: None, guards: Guards::default() })
    }

    /// The global policy of an `mcp` block, and that of each account by its address in lower case.
    /// An account inherits no grant, but the global guards hold for it too.
    pub fn of_block(
        mut block: Map<String, Value>,
        catalog: &Catalog,
    ) -> Result<(Self, BTreeMap<String, Self>)> {
        let accounts: Option<Map<String, Value>> = serde_json::from_value(block.remove("accounts").into())
            .context("mcp.accounts must be an object from address to policy")?;
        let global = Self::configured("global MCP policy".into(), block.into(), catalog)?;
        let mut by_address = BTreeMap::new();
        for (key, policy) in accounts.unwrap_or_default() {
            let address = key.trim().to_lowercase();
            ensure!(!address.is_empty(), "MCP policy account must not be empty");
            ensure!(address.contains('@'), "MCP policy account {key:?} would match nobody; give its address");
            let mut grant = Self::configured(format!("MCP policy account {key:?}"), policy, catalog)?;
            if let Some(wider) = global.guards.recipients.first_outside(&grant.guards.recipients) {
                tracing::warn!(
                    "{address} cannot reach all of {wider}: the global allow_recipients holds too"
                );
            }
            grant.guards = global.guards.and(&grant.guards);
            if by_address.insert(address.clone(), grant).is_some() {
                bail!("duplicate MCP policy accounts for {address}");
            }
        }
        Ok((global, by_address))
    }

    fn configured(origin: String, policy: Value, catalog: &Catalog) -> Result<Self> {
        let read = || {
            ensure!(policy.is_object(), "a policy must be an object");
            Written::deserialize(&policy)?.check(&origin, catalog)
        };
        let grant = read().context(origin.clone())?;
        Ok(Self { origin: Some(origin), ..grant })
    }
}

impl Written {
    fn check(self, origin: &str, catalog: &Catalog) -> Result<Grant> {
        let gates = Flags {
            assistant: self.assistant,
            allow_write: self.allow_write,
            allow_gmail_send: self.allow_gmail_send,
            allow_gmail_delete: self.allow_gmail_delete,
            allow_share: self.allow_share,
            allow_delete: self.allow_delete,
            allow_notify: self.allow_notify,
            ..Flags::default()
        };
        let classes = granted_by(&gates);
        ensure!(
            !self.allow_write || self.allow_tools.is_some(),
            "allow_write requires an explicit allow_tools list"
        );
        if let Some(gate) = gate_without_write(&classes) {
            bail!("allow_{gate} and the other gates require allow_write");
        }
        let guards = Guards::new(self.allow_recipients.as_deref(), &self.confirm, &self.budgets)?;
        let lists = [("within", self.within), ("never", self.never), ("write_within", self.write_within)];
        let fence = fence::read(lists.map(|(key, values)| (format!("{key} in the {origin}"), values)))?;
        let guards = Guards { fence, ..guards.with_item_budgets(&self.item_budgets)? };
        let guards = Guards { assistant: self.assistant, ..guards };
        guards.check_confirmed_tools(catalog)?;
        let selectors =
            self.allow_tools.unwrap_or_else(|| vec![if self.assistant { "all" } else { "read" }.into()]);
        let tools = Some(Filter::new("allow_tools", &selectors, catalog)?);
        Ok(Grant { origin: None, classes, tools, guards })
    }
}

fn granted_by(flags: &Flags) -> BTreeSet<Class> {
    let preset = assistant::CLASSES.into_iter().filter(|_| flags.assistant);
    flags.classes().chain(preset).chain([Class::Read]).collect()
}

fn gate_without_write(classes: &BTreeSet<Class>) -> Option<Class> {
    classes.iter().copied().find(|class| *class > Class::Write && !classes.contains(&Class::Write))
}
