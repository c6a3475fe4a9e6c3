//! Each user's journal, in the team's database so that any replica can read it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;
use gatehouse_auth::{Grant, OAuthClient, Source, Supplied};
use gatehouse_base::Failure;
use gatehouse_gateway::journal::{self, Cell};
use gatehouse_gateway::sqlite::Row;
use gatehouse_gateway::{Account, Gateway};

use super::database::{Database, Param};
use super::keys::Keys;
use super::store::{Store, User};

impl journal::Database for Database {
    fn query(&self, sql: &'static str, params: Vec<Cell>) -> BoxFuture<'_, Result<Vec<Row>, Failure>> {
        Box::pin(async move {
            let params = params.iter().map(|cell| match cell {
                Cell::Text(text) => Param::Text(text),
                Cell::Number(number) => Param::Number(*number),
            });
            let rows = Self::query(self, sql, &params.collect::<Vec<_>>()).await;
            rows.map_err(|error| Failure::usage(format!("cannot use the journal: {error:#}")))
        })
    }
}

impl Store {
    /// Has `account` keep its journal here, apart from every other user's.
    pub(super) fn keep_journal(&self, account: &Account, user: &User, keys: &Keys) {
        account.journal.keep_in(self.database.clone(), &user.subject, keys.storage.clone());
    }

    /// A user's grant, which saves here any token that Google gives in place of its own.
    pub(super) fn supplied(&self, keys: &Keys, user: &User, grant: Grant, remedy: String) -> Supplied {
        let (store, keys, subject) = (self.clone(), keys.clone(), user.subject.clone());
        let save = move |token| -> BoxFuture<'static, _> {
            let (store, subject, sealed) =
                (store.clone(), subject.clone(), keys.seal_token(&subject, &token));
            let failed = |error| Failure::internal(format!("{error:#}"));
            Box::pin(async move { store.replace_token(&subject, &sealed).await.map_err(failed) })
        };
        Supplied {
            email: Some(user.email.clone()),
            save: Some(Box::new(save)),
            ..Supplied::new(grant, remedy)
        }
    }

    /// A user's account outside a server, for listing and undoing their changes.
    pub async fn account_of(
        &self,
        email: &str,
        gateway: &Gateway,
        client: OAuthClient,
        keys: [Option<String>; 2],
        directory: &Path,
    ) -> Result<Arc<Account>> {
        let keys = Keys::load(keys, directory, self.is_shared)?;
        let user = self.users().await?.into_iter().find(|user| user.email.eq_ignore_ascii_case(email.trim()));
        let user =
            user.with_context(|| format!("{email} has not signed in; `gatehouse users list` shows who has"))?;
        let refresh_token = keys.open_token(&user).context(
            "this storage key is not the one that encrypted the database; use the server's STORAGE_ENCRYPTION_KEY",
        )?;
        let supplied = self.supplied(
            &keys,
            &user,
            Grant { client, refresh_token },
            "Have the user sign in again.".to_owned(),
        );
        let account = gateway.account(Source::Supplied(Arc::new(supplied)), gateway.files.clone(), false)?;
        self.keep_journal(&account, &user, &keys);
        Ok(account)
    }

    /// Removes every user's records, and gives their number.
    pub async fn purge_journals(&self) -> Result<usize> {
        Ok(self.database.query::<Row>("DELETE FROM journal RETURNING id", &[]).await?.len())
    }
}
