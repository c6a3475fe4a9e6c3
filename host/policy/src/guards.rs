//! The guards that an operator sets, by flag or in a configured policy.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use gatehouse_base::entries;
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_google::fence::Fence;
use gatehouse_google::{Effects, Recipient};
use gatehouse_packer::Class;

use crate::budget::{Budget, write_class};
use crate::fence::FenceFlags;
use crate::recipients::RecipientLimit;
use crate::{assistant, names};

#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "guard")]
pub struct GuardFlags {
    /// Let data reach only these addresses, @domains or `known` people
    #[arg(long, global = true, value_name = "WHO,...", help_heading = "Guards")]
    pub allow_recipient: Vec<String>,
    /// Ask you before these tools or kinds of write, such as gmail_send
    #[arg(long, global = true, value_name = "WHAT,...", help_heading = "Guards")]
    pub confirm: Vec<String>,
    /// Cap each account's requests of one kind, such as gmail_send=20/hour
    #[arg(
        long,
        global = true,
        value_name = "CLASS=N/PERIOD,...",
        help_heading = "Guards",
        hide_short_help = true
    )]
    pub budget: Vec<String>,
    /// Cap how many messages, files and events a kind of write touches, such as write=200/hour
    #[arg(long, global = true, value_name = "CLASS=N/PERIOD,...")]
    #[arg(help_heading = "Guards", hide_short_help = true)]
    pub item_budget: Vec<String>,
    #[command(flatten)]
    pub fence: FenceFlags,
    /// Keep no audit log
    #[arg(long, global = true, help_heading = "Guards", hide_short_help = true)]
    pub no_audit: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Guards {
    pub recipients: RecipientLimit,
    /// Whether the `--assistant` preset decides what waits for a person.
    pub assistant: bool,
    pub confirm_tools: BTreeSet<String>,
    pub confirm: BTreeSet<Class>,
    pub budgets: Vec<Budget>,
    pub item_budgets: Vec<Budget>,
    pub fence: Fence,
    pub unaudited: bool,
}

impl Guards {
    pub fn new(recipients: Option<&[String]>, confirm: &[String], budgets: &[String]) -> Result<Self> {
        Ok(Self {
            recipients: RecipientLimit::new(recipients)?,
            confirm: entries(confirm).filter_map(|name| write_class(name).ok()).collect(),
            confirm_tools: entries(confirm)
                .filter(|name| write_class(name).is_err())
                .map(str::to_owned)
                .collect(),
            budgets: entries(budgets).map(str::parse).collect::<Result<_>>()?,
            ..Self::default()
        })
    }

    pub fn with_item_budgets(self, budgets: &[String]) -> Result<Self> {
        Ok(Self { item_budgets: entries(budgets).map(str::parse).collect::<Result<_>>()?, ..self })
    }

    pub fn of_flags(flags: &GuardFlags) -> Result<Self> {
        let lists = [
            ("--allow-recipient", &flags.allow_recipient),
            ("--confirm", &flags.confirm),
            ("--budget", &flags.budget),
            ("--item-budget", &flags.item_budget),
        ];
        // An unset shell variable must not pass for a guard.
        for (flag, values) in lists {
            ensure!(values.is_empty() || entries(values).next().is_some(), "{flag} must not be empty");
        }
        let recipients = Some(&flags.allow_recipient[..]).filter(|list| !list.is_empty());
        let guards = Self::new(recipients, &flags.confirm, &flags.budget)?;
        Ok(Self {
            unaudited: flags.no_audit,
            fence: flags.fence.fence()?,
            ..guards.with_item_budgets(&flags.item_budget)?
        })
    }

    /// A configured policy's guards with those of the flags, which can only tighten them.
    pub fn narrowed_by(&self, flags: &Self) -> Result<Self> {
        if let Some(wider) = self.recipients.first_outside(&flags.recipients) {
            bail!(
                "--allow-recipient cannot widen the configured MCP policy: allow_recipients does not cover {wider}"
            );
        }
        Ok(self.and(flags))
    }

    /// The guards that stop whatever `self` or `other` stops.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            recipients: self.recipients.and(&other.recipients),
            assistant: self.assistant || other.assistant,
            confirm_tools: &self.confirm_tools | &other.confirm_tools,
            confirm: &self.confirm | &other.confirm,
            budgets: [&self.budgets[..], &other.budgets].concat(),
            item_budgets: [&self.item_budgets[..], &other.item_budgets].concat(),
            fence: self.fence.and(&other.fence),
            unaudited: self.unaudited || other.unaudited,
        }
    }

    /// Whether requests of `class` are asked about or counted.
    pub fn watches(&self, class: Class) -> bool {
        self.confirm.contains(&class)
            || self.budgets.iter().chain(&self.item_budgets).any(|budget| budget.class == class)
    }

    /// Whether any request may have to wait for a person.
    pub fn asks(&self) -> bool {
        self.assistant || self.confirms()
    }

    pub fn confirms(&self) -> bool {
        !(self.confirm.is_empty() && self.confirm_tools.is_empty())
    }

    /// Whether the verdict on every write depends on whom it reaches.
    pub fn limits_reach(&self) -> bool {
        self.assistant || self.recipients.is_set()
    }

    /// Whether the verdict on `recipient` depends on whether the account knows them.
    pub fn turns_on_knowing(&self, recipient: &Recipient) -> bool {
        let limit = &self.recipients;
        limit.allows(recipient, true)
            && (!limit.allows(recipient, false) || (self.assistant && !limit.names(recipient)))
    }

    /// Why a person must agree to this request of `tool`, if they must.
    pub fn reasons_to_ask(&self, catalog: &Catalog, tool: &Tool, effects: &Effects) -> Vec<String> {
        let mut reasons =
            if self.assistant { assistant::reasons(&self.recipients, effects) } else { Vec::new() };
        let classes =
            self.confirm.iter().filter(|class| effects.counts_as(**class)).map(|class| class.name());
        // A write tool is asked about when it comes to write, and so is any other that does its job.
        let is_its_turn = !tool.writes() || effects.classes.contains(&Class::Write);
        let tools = self.confirm_tools.iter().map(String::as_str).filter(|name| {
            (*name == tool.spec.name && is_its_turn)
                || catalog.find(name).is_some_and(|named| effects.jobs.contains(&*named.spec.command))
        });
        reasons.extend(classes.chain(tools).map(|name| format!("--confirm covers {name}")));
        reasons
    }

    /// A misspelt name must not leave a question unasked.
    pub fn check_confirmed_tools(&self, catalog: &Catalog) -> Result<()> {
        for name in &self.confirm_tools {
            let Some(tool) = catalog.find(name) else {
                let mistake = write_class(name).err().map(|error| error.to_string()).unwrap_or_default();
                bail!("confirm: {mistake}, or a tool's name; {}", names::advice(catalog, name));
            };
            ensure!(
                tool.plugin().is_some() || tool.needs.contains(&Class::Delete),
                "confirm: {name} sends no request, so there would be nothing to ask about"
            );
        }
        Ok(())
    }
}
