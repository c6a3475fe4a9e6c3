//! Where secrets rest: in the system's keyring, or sealed with a password. Everything here blocks.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gatehouse_base::{Secret, random, unique_name};
use keyring_core::CredentialStore;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::seal::SealingKey;

const VERSION: u32 = 1;

const KEYRING_ADVICE: &str = "Unlock it, or set GATEHOUSE_KEYRING_BACKEND=file and GATEHOUSE_KEYRING_PASSWORD \
                              and sign in with an encrypted file instead";

/// macOS asks again after each upgrade, since the program is not signed.
const DIALOG_ADVICE: &str = if cfg!(target_os = "macos") {
    "If macOS shows a dialog about the keychain, choose Always Allow. "
} else {
    ""
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Keychain,
    File,
}

/// Where one token is. A token is never changed in place: the index moves to a new one in a single step.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "backend", rename_all = "snake_case")]
pub enum Place {
    Keychain { service: String, name: String },
    File { salt: String, sealed: String },
}

#[derive(Serialize, Deserialize)]
struct Contents<T> {
    version: u32,
    owner: String,
    value: T,
}

pub struct Vault {
    /// For new sign-ins. An old one is read from wherever it was put.
    pub backend: Backend,
    pub backend_reason: String,
    /// The name under which the keyring files our entries.
    pub service: String,
    pub password: OnceLock<Secret>,
    /// How long the keyring gets to answer.
    pub patience: Duration,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Keychain => "keychain",
            Self::File => "file",
        }
    }
}

impl Place {
    pub fn backend(&self) -> Backend {
        match self {
            Self::Keychain { .. } => Backend::Keychain,
            Self::File { .. } => Backend::File,
        }
    }
}

impl Vault {
    pub fn put(&self, backend: Backend, owner: &str, value: impl Serialize) -> Result<Place> {
        let plain = serde_json::to_vec(&Contents { version: VERSION, owner: owner.to_owned(), value })?;
        if backend == Backend::File {
            let salt = random();
            let sealed = self.key(&salt)?.seal(owner, &plain);
            return Ok(Place::File { salt: STANDARD.encode(salt), sealed: STANDARD.encode(sealed) });
        }
        let (service, name) = (self.service.clone(), format!("{owner}:{}", unique_name()));
        let kept = self.in_keyring(&service, &name, move |entry| {
            entry.set_secret(&plain)?;
            Ok(entry.get_secret()? == plain)
        })?;
        ensure!(kept == Some(true), "the system keyring did not keep the token. {KEYRING_ADVICE}");
        Ok(Place::Keychain { service, name })
    }

    pub fn get<T: DeserializeOwned>(&self, owner: &str, place: &Place) -> Result<T> {
        let plain = match place {
            Place::Keychain { service, name } => self
                .in_keyring(service, name, |entry| entry.get_secret())?
                .context("the token is gone from the system keyring; run `gatehouse auth login`")?,
            Place::File { salt, sealed } => {
                let salt =
                    STANDARD.decode(salt).ok().and_then(|salt| salt.try_into().ok()).unwrap_or_default();
                self.key(&salt)?.open(owner, &STANDARD.decode(sealed).unwrap_or_default()).context(
                    "the keyring password is wrong, or the stored token was altered. Correct \
                     GATEHOUSE_KEYRING_PASSWORD, or run `gatehouse auth logout` and sign in again",
                )?
            }
        };
        unwrap(owner, &plain)
    }

    pub fn remove(&self, place: &Place) -> Result<()> {
        if let Place::Keychain { service, name } = place {
            self.in_keyring(service, name, |entry| entry.delete_credential())?;
        }
        Ok(())
    }

    fn key(&self, salt: &[u8; 16]) -> Result<SealingKey> {
        let password = self.password.get().context(
            "no TTY available for keyring file backend password prompt; set GATEHOUSE_KEYRING_PASSWORD in \
             the environment of whatever starts the server",
        )?;
        Ok(SealingKey::from_password(password.secret(), salt))
    }

    /// `None` if there is no such entry. A locked keyring can wait for ever on a dialog that nobody sees, so
    /// the work gets a thread that can be left behind.
    fn in_keyring<T: Send + 'static>(
        &self,
        service: &str,
        name: &str,
        work: impl FnOnce(&keyring_core::Entry) -> keyring_core::Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (service, name) = (service.to_owned(), name.to_owned());
        let (done, outcome) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            // Windows would otherwise copy the entry to each machine that the user signs in to.
            let local = cfg!(windows).then(|| HashMap::from([("persistence", "Local")]));
            _ = done.send(keyring().and_then(|store| work(&store.build(&service, &name, local.as_ref())?)));
        });
        match outcome.recv_timeout(self.patience) {
            Ok(Ok(value)) => Ok(Some(value)),
            Ok(Err(keyring_core::Error::NoEntry)) => Ok(None),
            Ok(Err(error)) => Err(explain(&error)),
            Err(_) => Err(anyhow!(
                "the system keyring did not answer within {} s. {DIALOG_ADVICE}{KEYRING_ADVICE}",
                self.patience.as_secs()
            )),
        }
    }
}

fn unwrap<T: DeserializeOwned>(owner: &str, plain: &[u8]) -> Result<T> {
    let json: Value = serde_json::from_slice(plain).unwrap_or_default();
    let is_later = json["version"].as_u64().is_some_and(|version| version > VERSION.into());
    ensure!(!is_later, "a newer release stored this secret; upgrade Gatehouse");
    let contents = serde_json::from_value::<Contents<T>>(json).ok();
    let contents = contents.filter(|contents| contents.version == VERSION && contents.owner == owner);
    Ok(contents.context("the stored token is not this account's; run `gatehouse auth login`")?.value)
}

fn explain(error: &keyring_core::Error) -> anyhow::Error {
    use keyring_core::Error::{NoDefaultStore, NoStorageAccess, PlatformFailure};
    match error {
        PlatformFailure(_) | NoStorageAccess(_) | NoDefaultStore => {
            anyhow!("the system keyring is locked or missing ({error}). {DIALOG_ADVICE}{KEYRING_ADVICE}")
        }
        _ => anyhow!(
            "the system keyring cannot keep this ({error}). Set GATEHOUSE_KEYRING_BACKEND=file and \
             GATEHOUSE_KEYRING_PASSWORD to use an encrypted file instead"
        ),
    }
}

fn keyring() -> keyring_core::Result<Arc<CredentialStore>> {
    #[cfg(target_os = "linux")]
    return Ok(zbus_secret_service_keyring_store::Store::new()?);
    #[cfg(target_os = "macos")]
    return Ok(apple_native_keyring_store::keychain::Store::new()?);
    #[cfg(windows)]
    return Ok(windows_native_keyring_store::Store::new()?);
    #[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
    Err(keyring_core::Error::NoDefaultStore)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_that_is_too_long_is_not_blamed_on_a_locked_keyring() {
        let said = explain(&keyring_core::Error::TooLong("secret".into(), 2560)).to_string();
        assert!(said.contains("2560") && !said.contains("locked"), "{said}");
        assert!(explain(&keyring_core::Error::NoDefaultStore).to_string().contains("locked or missing"));
    }
}
