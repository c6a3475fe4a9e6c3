//! The no-send keys of `config.json`. They are read afresh each time, so they can stop a running server.

use std::collections::BTreeMap;

use crate::config::Config;
use crate::failure::Failure;

pub struct Switches {
    everyone: bool,
    accounts: BTreeMap<String, bool>,
}

impl Switches {
    pub fn read(config: &Config) -> Result<Self, Failure> {
        Ok(Self {
            everyone: config.get("gmail_no_send")?.unwrap_or_default(),
            accounts: config.get("no_send_accounts")?.unwrap_or_default(),
        })
    }

    pub fn admit(&self, address: Option<&str>) -> Result<(), Failure> {
        if self.everyone {
            return Err(blocked("by config gmail_no_send"));
        }
        let is_listed = |address: &&str| {
            self.accounts.iter().any(|(listed, on)| *on && listed.trim().eq_ignore_ascii_case(address))
        };
        match address.filter(is_listed) {
            Some(address) => Err(blocked(&format!("for {address} (config no-send)"))),
            None => Ok(()),
        }
    }
}

pub fn blocked(how: &str) -> Failure {
    Failure::refused(format!("Gmail sending is blocked {how}"))
        .with_hint("Nothing may be sent or make Google mail anyone. Drafts still work.")
}
