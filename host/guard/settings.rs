//! The guards that an operator sets, by flag or in a configured policy.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gatehouse_packer::Class;

use super::budget::Budget;
use crate::egress::inspect::Recipient;
use crate::policy::entries;

#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "guard")]
pub struct Flags {
    /// Let data reach only these addresses and @domains
    #[arg(long, global = true, value_name = "WHO,...", help_heading = "Guards")]
    pub allow_recipient: Vec<String>,
    /// Ask you before each request of these classes, such as gmail_send,share
    #[arg(long, global = true, value_name = "CLASS,...", help_heading = "Guards")]
    pub confirm: Vec<String>,
    /// Cap a class for each account, such as gmail_send=20/hour
    #[arg(
        long,
        global = true,
        value_name = "CLASS=N/PERIOD,...",
        help_heading = "Guards",
        hide_short_help = true
    )]
    pub budget: Vec<String>,
    /// Keep no audit log
    #[arg(long, global = true, help_heading = "Guards", hide_short_help = true)]
    pub no_audit: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Guards {
    /// Who may be reached besides the account itself. `None` is no limit.
    pub recipients: Option<Vec<Recipient>>,
    pub confirm: BTreeSet<Class>,
    pub budgets: Vec<Budget>,
    pub unaudited: bool,
}

impl Guards {
    pub fn new(recipients: Option<&[String]>, confirm: &[String], budgets: &[String]) -> Result<Self> {
        Ok(Self {
            recipients: recipients
                .map(|list| entries(list).map(recipient).collect::<Result<_>>())
                .transpose()?,
            confirm: entries(confirm).map(write_class).collect::<Result<_>>().context("confirm")?,
            budgets: entries(budgets).map(str::parse).collect::<Result<_>>()?,
            unaudited: false,
        })
    }

    pub fn of_flags(flags: &Flags) -> Result<Self> {
        let lists = [
            ("--allow-recipient", &flags.allow_recipient),
            ("--confirm", &flags.confirm),
            ("--budget", &flags.budget),
        ];
        // An unset shell variable must not pass for a guard.
        for (flag, values) in lists {
            ensure!(values.is_empty() || entries(values).next().is_some(), "{flag} must not be empty");
        }
        let recipients = Some(&flags.allow_recipient[..]).filter(|list| !list.is_empty());
        Ok(Self { unaudited: flags.no_audit, ..Self::new(recipients, &flags.confirm, &flags.budget)? })
    }

    /// A configured policy's guards with those of the flags, which can only tighten them.
    pub fn narrowed_by(&self, flags: &Self) -> Result<Self> {
        if let Some(wider) = flags.recipients.iter().flatten().find(|recipient| !self.allows(recipient)) {
            bail!(
                "--allow-recipient cannot widen the configured MCP policy: allow_recipients does not cover {wider}"
            );
        }
        Ok(Self {
            recipients: flags.recipients.clone().or_else(|| self.recipients.clone()),
            confirm: &self.confirm | &flags.confirm,
            budgets: [&self.budgets[..], &flags.budgets].concat(),
            unaudited: flags.unaudited,
        })
    }

    pub fn allows(&self, recipient: &Recipient) -> bool {
        self.recipients.as_ref().is_none_or(|allowed| allowed.iter().any(|entry| entry.covers(recipient)))
    }
}

fn recipient(entry: &str) -> Result<Recipient> {
    entry.strip_prefix('@').map_or_else(|| Recipient::address(entry), Recipient::domain).with_context(|| {
        format!("{entry:?} is not a recipient; write ann@example.com or @example.com, in ASCII and without wildcards")
    })
}

pub(super) fn write_class(name: &str) -> Result<Class> {
    let classes = &Class::ALL[1..];
    let found = classes.iter().find(|class| class.name() == name.to_lowercase().replace('-', "_"));
    found.copied().ok_or_else(|| {
        let names: Vec<_> = classes.iter().map(|class| class.name()).collect();
        anyhow!("{name:?} is not a class of write; use {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;

    const ENTRIES: [&str; 5] = ["a@x.test", "B@X.test", "@x.test", "@sub.x.test", "a@y.test"];

    fn limited(entries: &[&str]) -> Guards {
        Guards::new(Some(&[entries.join(",")]), &[], &[]).unwrap()
    }

    #[test]
    fn a_domain_covers_its_own_addresses_and_nothing_that_looks_like_them() {
        let guards = limited(&["@X.test", "a@y.test"]);
        let allows = |entry| guards.allows(&recipient(entry).unwrap());
        assert!(["b@x.test", "@x.test", "A@Y.test"].into_iter().all(allows));
        assert!(
            !["b@notx.test", "b@x.test.evil.test", "b@sub.x.test", "x.test@y.test", "@y.test", "a+b@y.test"]
                .into_iter()
                .any(allows)
        );
        assert!(!guards.allows(&Recipient::Anyone));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_flag_widens_the_configured_recipients(
            configured in subsequence(&ENTRIES[..], 0..=3),
            flag in subsequence(&ENTRIES[..], 1..=2),
            tried in select(&ENTRIES[..]),
        ) {
            let (configured, tried) = (limited(&configured), recipient(tried).unwrap());
            if let Ok(both) = configured.narrowed_by(&limited(&flag)) {
                prop_assert_eq!(both.allows(&tried), configured.allows(&tried) && limited(&flag).allows(&tried));
            }
        }
    }
}
