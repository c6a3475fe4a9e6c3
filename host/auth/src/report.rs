//! The sign-in settings in force, for `gatehouse config show`. No keyring is opened, and no secret is given.

use std::time::Duration;

use gatehouse_base::Failure;

use crate::credentials::Source;
use crate::setup::{DEFAULT_CLIENT, Setup, Why};
use crate::store::Backend;

impl Setup {
    /// The flag or variable, the value and the reason for each choice that is not the default.
    pub fn report(&self, Why { value: source, why }: &Why<Source>) -> Result<Vec<[String; 3]>, Failure> {
        let row = |name: &str, value: &str, why: &str| [name, value, why].map(str::to_owned);
        let mut rows = Vec::new();
        let Source::Stored(stored) = source else {
            rows.push(row("--auth", source.kind(), why));
            rows.extend(source.proven_address().map(|address| row("--account", &address, why)));
            return Ok(rows);
        };
        let (index, address) = (self.store.index()?, source.proven_address());
        if let Some(address) = &address {
            let default = self.default_account(&index).filter(|default| default.value == *address);
            rows.push(row("--account", address, default.as_ref().map_or("it was named", |it| &it.why)));
        }
        let client = self.client_name(&index, address.as_deref());
        if client.value != DEFAULT_CLIENT {
            rows.push(row("--client", &client.value, &client.why));
        }
        let vault = &self.store.vault;
        if let Some(entry) = stored.entry()? {
            rows.push(row("--auth", source.kind(), why));
            if entry.token.backend() != vault.backend {
                let why = "where the sign-in was stored; only a new one follows the setting";
                rows.push(row("token store", entry.token.backend().name(), why));
            }
        }
        if vault.backend != Backend::Keychain {
            rows.push(row("GATEHOUSE_KEYRING_BACKEND", vault.backend.name(), &vault.backend_reason));
        }
        Ok(rows)
    }

    /// The value of each setting that is the same for every account.
    pub fn values(&self) -> [(&'static str, String); 5] {
        let (vault, seconds) = (&self.store.vault, |time: Duration| time.as_secs().to_string());
        [
            ("--consent-timeout-seconds", seconds(self.consent_timeout)),
            ("GATEHOUSE_KEYRING_BACKEND", vault.backend.name().to_owned()),
            ("GATEHOUSE_KEYRING_SERVICE_NAME", vault.service.clone()),
            ("GATEHOUSE_KEYRING_OPEN_TIMEOUT", seconds(vault.patience)),
            ("GATEHOUSE_KEYRING_LOCK_TIMEOUT", seconds(self.store.lock_patience)),
        ]
    }
}
