//! The key that signs our tokens, and the key that encrypts Google's.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use gatehouse_auth::SealingKey;
use gatehouse_base::{Secret, from_base64, private, unguessable};
use jsonwebtoken::{DecodingKey, EncodingKey};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::store::User;

const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Keys {
    pub signing: EncodingKey,
    pub checking: DecodingKey,
    pub storage: Arc<SealingKey>,
}

/// Each key is spelt as its variable takes it.
#[derive(Serialize, Deserialize)]
struct KeyFile {
    version: u32,
    jwt_secret: String,
    storage_encryption_key: String,
}

impl Keys {
    /// `given` holds the signing key and the storage key. One that is missing is made on first use and kept in
    /// `directory`, unless replicas must share it.
    pub fn load(given: [Option<String>; 2], directory: &Path, replicated: bool) -> Result<Self> {
        let (signing, storage) = match given {
            [Some(signing), Some(storage)] => (signing, storage),
            [signing, storage] => {
                ensure!(
                    !replicated,
                    "with PostgreSQL, give every replica the same JWT_SECRET and STORAGE_ENCRYPTION_KEY; \
                     `openssl rand -base64 32` makes one"
                );
                let path = directory.join("keys.json");
                let file = KeyFile::at(&path).with_context(|| format!("cannot use {}", path.display()))?;
                (signing.unwrap_or(file.jwt_secret), storage.unwrap_or(file.storage_encryption_key))
            }
        };
        ensure!(
            signing.len() >= 32,
            "JWT_SECRET must have 32 bytes or more; `openssl rand -base64 32` makes one"
        );
        let storage = from_base64(&storage).and_then(|bytes| bytes.try_into().ok());
        let storage = storage.context(
            "STORAGE_ENCRYPTION_KEY must be 32 bytes in base64; `openssl rand -base64 32` makes one",
        )?;
        Ok(Self {
            signing: EncodingKey::from_secret(signing.as_bytes()),
            checking: DecodingKey::from_secret(signing.as_bytes()),
            storage: Arc::new(SealingKey::new(storage)),
        })
    }

    /// The result opens only for the same `owner`.
    pub fn seal(&self, owner: &str, value: &impl Serialize) -> String {
        let plain = serde_json::to_vec(value).expect("our own types serialise");
        URL_SAFE_NO_PAD.encode(self.storage.seal(owner, &plain))
    }

    pub fn open<T: DeserializeOwned>(&self, owner: &str, sealed: &str) -> Option<T> {
        serde_json::from_slice(&self.storage.open(owner, &URL_SAFE_NO_PAD.decode(sealed).ok()?)?).ok()
    }

    /// Google's refresh token, bound to the user's `sub`.
    pub fn seal_token(&self, subject: &str, token: &Secret) -> String {
        self.seal(&format!("user {subject}"), token)
    }

    pub fn open_token(&self, user: &User) -> Option<Secret> {
        self.open(&format!("user {}", user.subject), &user.sealed_token)
    }
}

impl KeyFile {
    fn at(path: &Path) -> Result<Self> {
        let read = || private::read_versioned(path, "version", VERSION);
        if let Some(keys) = read()? {
            return Ok(keys);
        }
        // Of two servers that start together, both use the keys of the first.
        let _lock = private::lock_file(path.parent().unwrap_or(path), "keys.lock", Duration::MAX)?;
        let new =
            || Self { version: VERSION, jwt_secret: unguessable(), storage_encryption_key: unguessable() };
        let keys = read()?.unwrap_or_else(new);
        private::write(path, &serde_json::to_vec_pretty(&keys)?)?;
        Ok(keys)
    }
}

/// SHA-256 in base64url, which is also PKCE's S256. What we hash is random, so it needs no salt.
pub fn digest(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}
