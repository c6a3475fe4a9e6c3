//! The trust store: which key may sign each plugin, what the operator has consented to, and what is revoked.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use gatehouse_base::private;
use gatehouse_catalog::Placement;
use gatehouse_packer::Manifest;
use serde::{Deserialize, Serialize};

use crate::manifest;
use crate::signature::{Key, Signature};

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Trust {
    format: u32,
    /// By plugin name.
    pub plugins: BTreeMap<String, Trusted>,
    pub revoked_keys: Vec<Key>,
    /// SHA-256 digests.
    pub revoked_files: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Trusted {
    pub key: Key,
    /// The manifest that the operator last consented to.
    pub approved: Option<Manifest>,
    /// By origin. The keys themselves are with the sign-in tokens.
    pub api_keys: BTreeMap<String, Placement>,
}

impl Trust {
    pub fn load(directory: &Path) -> Result<Self> {
        let path = directory.join("trust.json");
        let trust = private::read_versioned(&path, "format", FORMAT);
        Ok(trust
            .with_context(|| format!("cannot read the trust store {}", path.display()))?
            .unwrap_or_default())
    }

    /// Saves what `change` does to the store, unless it fails. One process at a time gets to.
    pub fn edit<T>(directory: &Path, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _lock = private::lock_file(directory, "trust.lock", Duration::MAX)
            .with_context(|| format!("cannot use {}", directory.display()))?;
        let mut content = Self::load(directory)?;
        let outcome = change(&mut content)?;
        let json = serde_json::to_vec_pretty(&Self { format: FORMAT, ..content })?;
        private::write(&directory.join("trust.json"), &json).context("cannot save the trust store")?;
        Ok(outcome)
    }

    /// Lets `key`, and no other, sign the plugin `name`.
    pub fn pin(&mut self, name: &str, key: &Key) -> Result<&mut Trusted> {
        self.check_key(key)?;
        let new = || Trusted { key: key.clone(), approved: None, api_keys: BTreeMap::new() };
        let trusted = self.plugins.entry(name.to_owned()).or_insert_with(new);
        ensure!(trusted.key == *key, another_key(name, &trusted.key));
        Ok(trusted)
    }

    /// The manifest of a file that the key pinned to its name has signed. Nothing is parsed before that
    /// signature is checked. `stem` is the file's name, for messages.
    pub fn verify(&self, stem: &str, bytes: &[u8], signature: &Signature) -> Result<(Manifest, &Trusted)> {
        let mut named =
            self.plugins.values().map(|trusted| &trusted.key).filter(|key| key.is_named_by(signature));
        let Some(first) = named.next() else {
            if let Some(pinned) = self.plugins.get(stem) {
                bail!(another_key(stem, &pinned.key));
            }
            bail!(
                "its key {} is not trusted. If it is the author's, run `gatehouse plugin trust {stem} --key AUTHOR.pub`",
                signature.key_id()
            );
        };
        // An author chooses a key's id, so two keys can share one.
        let key = named.find(|key| *key != first && key.verify(bytes, signature).is_ok());
        let key =
            key.map_or_else(|| first.verify(bytes, signature).map(|()| first), Ok).map_err(|error| {
                anyhow::anyhow!("{error}. Get a fresh copy and run `gatehouse plugin install FILE`")
            })?;
        self.check_key(key)?;
        self.check_file(bytes)?;
        let manifest = manifest::read(bytes)?;
        let name = &manifest.name;
        let trusted = self.plugins.get(name).with_context(|| {
            format!(
                "its key is trusted for another plugin only. Run `gatehouse plugin trust {name} --key AUTHOR.pub`"
            )
        })?;
        ensure!(trusted.key == *key, another_key(name, &trusted.key));
        Ok((manifest, trusted))
    }

    fn check_key(&self, key: &Key) -> Result<()> {
        ensure!(
            !self.revoked_keys.contains(key),
            "the key {key} is revoked. Run `gatehouse plugin remove NAME`, or `gatehouse plugin revoke --undo --key KEY`"
        );
        Ok(())
    }

    pub fn check_file(&self, bytes: &[u8]) -> Result<()> {
        ensure!(
            self.revoked_files.is_empty() || !self.revoked_files.contains(&gatehouse_packer::digest(bytes)),
            "this file is revoked. Get a newer one and run `gatehouse plugin install FILE`"
        );
        Ok(())
    }
}

fn another_key(name: &str, pinned: &Key) -> String {
    format!(
        "the name {name} is pinned to another key, {pinned}. If you know that its author has changed keys, \
         run `gatehouse plugin remove {name}` and install it again"
    )
}
