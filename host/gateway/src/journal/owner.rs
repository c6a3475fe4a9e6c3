//! Whose a local journal is, and the keys that seal it.

use std::sync::Arc;

use gatehouse_auth::{Backend, Credentials, SealingKey, ServiceIdentity, Source, Store};
use gatehouse_base::{Failure, Secret, unguessable, unique_name};
use sha2::{Digest, Sha256};

/// Each key has a name of its own, so two processes that both make one lose nothing.
const KEY_PREFIX: &str = "journal:";

const TOKEN_PREFIX: &str = "token ";

/// Only what the credentials prove counts. A label, or a token file's word for its address, does not.
pub async fn of(credentials: &Credentials) -> Result<String, Failure> {
    match &credentials.source {
        Source::Service(service) => Ok(match &**service {
            ServiceIdentity::Key(key) | ServiceIdentity::DefaultKey(key) => of_address(key.acts_as()),
            ServiceIdentity::Metadata(_) => "this machine's service account".to_owned(),
        }),
        Source::Stored(stored) if let Some(address) = stored.address() => Ok(of_address(&address)),
        _ => Ok(format!("{TOKEN_PREFIX}{}", digest(credentials.identity().await?.secret()))),
    }
}

pub fn of_address(address: &str) -> String {
    format!("address {}", digest(&address.to_lowercase()))
}

pub fn is_token(owner: &str) -> bool {
    owner.starts_with(TOKEN_PREFIX)
}

/// Stands for `text` in a column that is not sealed.
pub fn digest(text: &str) -> String {
    gatehouse_packer::digest(text.as_bytes())[..32].to_owned()
}

/// Every key that opens, or else a new one. There is none where using the store could raise a keyring's dialog
/// that the sign-in itself does not.
pub async fn keys(credentials: &Credentials, secrets: Option<&Store>) -> Vec<Arc<SealingKey>> {
    let has_password =
        |store: &Store| store.vault.backend == Backend::File && store.vault.password.get().is_some();
    let store = match (&credentials.source, secrets) {
        (Source::Stored(stored), _) => &stored.setup.store,
        (_, Some(store)) if has_password(store) => store,
        _ => return Vec::new(),
    };
    let secrets = stored_keys(store).await.unwrap_or_else(|failure| {
        tracing::warn!("the journal is not encrypted, since the sign-in's store gives no key: {failure}");
        Vec::new()
    });
    secrets.iter().map(|secret| Arc::new(SealingKey::new(Sha256::digest(secret.secret()).into()))).collect()
}

async fn stored_keys(store: &Store) -> Result<Vec<Secret>, Failure> {
    let index = store.load_index().await?;
    let mut secrets = Vec::new();
    for name in index.secrets.keys().filter(|name| name.starts_with(KEY_PREFIX)) {
        // One from before a change of password no longer opens, and must not stop new writes.
        secrets.extend(store.secret(name).await.unwrap_or_default());
    }
    if secrets.is_empty() {
        let secret = Secret::from(unguessable());
        store.set_secret(&format!("{KEY_PREFIX}{}", unique_name()), Some(secret.clone())).await?;
        secrets.push(secret);
    }
    Ok(secrets)
}
