//! Named secrets other than sign-ins, kept the same way.

use super::Store;
use crate::auth::Secret;
use crate::failure::Failure;

impl Store {
    pub async fn secret(&self, name: &str) -> Result<Option<Secret>, Failure> {
        let Some(place) = self.index()?.secrets.remove(name) else { return Ok(None) };
        let name = name.to_owned();
        self.off_thread(move |store| store.vault.get(&name, &place).map(Some)).await
    }

    /// `None` removes it.
    pub async fn set_secret(&self, name: &str, secret: Option<Secret>) -> Result<(), Failure> {
        let name = name.to_owned();
        self.off_thread(move |store| {
            let Some(secret) = secret else {
                if store.index()?.secrets.contains_key(&name) {
                    store.change(|index| index.secrets.remove(&name))?.inspect(|place| store.discard(place));
                }
                return Ok(());
            };
            let place = store.vault.put(store.vault.backend, &name, secret)?;
            store.commit(&place, |index| index.secrets.insert(name, place.clone()))
        })
        .await
    }
}
