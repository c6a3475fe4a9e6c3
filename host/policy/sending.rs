//! The no-send keys of `config.json`. They are read afresh each time, so they can stop a running server.

use std::collections::BTreeMap;

use crate::config::Config;
use crate::failure::Failure;

pub struct Switches {
    everyone: bool,
    accounts: BTreeMap<String, bool>,
    aliases: BTreeMap<String, String>,
}

impl Switches {
    pub fn read(config: &Config) -> Result<Self, Failure> {
        Ok(Self {
            everyone: config.get("gmail_no_send")?.unwrap_or_default(),
            accounts: config.get("no_send_accounts")?.unwrap_or_default(),
            aliases: config.get("account_aliases")?.unwrap_or_default(),
        })
    }

    /// `account` is an address or an alias.
    pub fn admit(&self, account: Option<&str>) -> Result<(), Failure> {
        if self.everyone {
            return Err(blocked("by config gmail_no_send"));
        }
        let Some(account) = account else { return Ok(()) };
        let alias = self.aliases.iter().find(|(alias, _)| alias.trim().eq_ignore_ascii_case(account));
        let address = alias.filter(|_| !account.contains('@')).map_or(account, |(_, address)| address.trim());
        if self.accounts.iter().any(|(listed, on)| *on && listed.trim().eq_ignore_ascii_case(address)) {
            return Err(blocked(&format!("for {address} (config no-send)")));
        }
        Ok(())
    }
}

pub fn blocked(how: &str) -> Failure {
    Failure::refused(format!("Gmail sending is blocked {how}"))
        .with_hint("Nothing may be sent or make Google mail anyone. Drafts still work.")
}
