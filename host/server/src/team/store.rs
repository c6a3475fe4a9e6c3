//! What the team server remembers. Whatever must happen only once is a single statement, so replicas cannot race.

use std::sync::Arc;

use anyhow::Result;
use serde::Deserialize;

use super::database::Param::{Number, Text};
use super::database::{Database, Place};

pub const DAY: i64 = 86_400;

/// How long a registration lasts, from when it was made or last used.
pub const CLIENT_SECONDS: i64 = 365 * DAY;

/// Anyone can add these rows, so the oldest beyond this many are dropped.
const MAX_UNCLAIMED: i64 = 10_000;
const MAX_GRANTS_PER_USER: i64 = 50;

/// SQLite takes an `OFFSET` only after a `LIMIT`.
const ALL_AFTER: &str = "LIMIT 1000000000 OFFSET";

#[derive(Clone)]
pub struct Store {
    pub(super) database: Arc<Database>,
    pub is_shared: bool,
}

#[derive(Deserialize)]
pub struct Client {
    pub id: String,
    pub name: String,
    /// Separated by spaces.
    pub redirect_uris: String,
    /// Empty for a public client.
    pub secret_digest: String,
}

#[derive(Deserialize)]
pub struct User {
    /// Google's `sub`, which stays when the address changes.
    pub subject: String,
    pub email: String,
    /// Empty for a personal account.
    pub workspace: String,
    pub sealed_token: String,
    pub signed_in_at: i64,
}

/// A client that a user has let in.
#[derive(Deserialize)]
pub struct Connection {
    pub subject: String,
    pub client_name: String,
}

impl Store {
    pub async fn open(place: Place) -> Result<Self> {
        Ok(Self { is_shared: place.is_shared(), database: Arc::new(Database::open(place).await?) })
    }

    pub async fn add_client(&self, Client { id, name, redirect_uris, secret_digest }: &Client) -> Result<()> {
        let oldest = format!("SELECT id FROM clients WHERE used = 0 ORDER BY expires_at DESC {ALL_AFTER} $1");
        let trim = format!("DELETE FROM clients WHERE id IN ({oldest})");
        self.database.run(&trim, &[Number(MAX_UNCLAIMED)]).await?;
        let row =
            [Text(id), Text(name), Text(redirect_uris), Text(secret_digest), Number(now() + CLIENT_SECONDS)];
        self.database.run("INSERT INTO clients VALUES ($1, $2, $3, $4, 0, $5)", &row).await.map(drop)
    }

    pub async fn client(&self, id: &str) -> Result<Option<Client>> {
        Ok(self.database.query("SELECT * FROM clients WHERE id = $1", &[Text(id)]).await?.pop())
    }

    pub async fn keep_client(&self, id: &str) -> Result<()> {
        let sql = "UPDATE clients SET used = 1, expires_at = $2 WHERE id = $1";
        self.database.run(sql, &[Text(id), Number(now() + CLIENT_SECONDS)]).await.map(drop)
    }

    pub async fn add_sign_in(&self, digest: &str, sealed: &str, expires_at: i64) -> Result<()> {
        let oldest = format!("SELECT digest FROM sign_ins ORDER BY expires_at DESC {ALL_AFTER} $1");
        let trim = format!("DELETE FROM sign_ins WHERE digest IN ({oldest})");
        self.database.run(&trim, &[Number(MAX_UNCLAIMED)]).await?;
        let row = [Text(digest), Text(sealed), Number(expires_at)];
        self.database.run("INSERT INTO sign_ins VALUES ($1, $2, $3)", &row).await.map(drop)
    }

    /// Says whether this is the first use of a client's assertion. It is kept among the sign-ins, and opens none.
    pub async fn use_once(&self, digest: &str, expires_at: i64) -> Result<bool> {
        let sql = "INSERT INTO sign_ins VALUES ('assertion ' || $1, '', $2) ON CONFLICT DO NOTHING RETURNING digest";
        self.database.run(sql, &[Text(digest), Number(expires_at)]).await
    }

    pub async fn take_sign_in(&self, digest: &str) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Taken {
            sealed: String,
        }
        let sql = "DELETE FROM sign_ins WHERE digest = $1 AND expires_at > $2 RETURNING sealed";
        let mut taken: Vec<Taken> = self.database.query(sql, &[Text(digest), Number(now())]).await?;
        Ok(taken.pop().map(|taken| taken.sealed))
    }

    pub async fn save_user(&self, user: &User) -> Result<()> {
        let sql = "INSERT INTO users VALUES ($1, $2, $3, $4, $5) ON CONFLICT (subject) \
                   DO UPDATE SET email = $2, workspace = $3, sealed_token = $4, signed_in_at = $5";
        let User { subject, email, workspace, sealed_token, signed_in_at } = user;
        let row = [Text(subject), Text(email), Text(workspace), Text(sealed_token), Number(*signed_in_at)];
        self.database.run(sql, &row).await.map(drop)
    }

    pub async fn replace_token(&self, subject: &str, sealed_token: &str) -> Result<()> {
        let sql = "UPDATE users SET sealed_token = $2 WHERE subject = $1";
        self.database.run(sql, &[Text(subject), Text(sealed_token)]).await.map(drop)
    }

    pub async fn user(&self, subject: &str) -> Result<Option<User>> {
        Ok(self.database.query("SELECT * FROM users WHERE subject = $1", &[Text(subject)]).await?.pop())
    }

    pub async fn any_user(&self) -> Result<Option<User>> {
        Ok(self.database.query("SELECT * FROM users ORDER BY signed_in_at DESC LIMIT 1", &[]).await?.pop())
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        self.database.query("SELECT * FROM users ORDER BY email", &[]).await
    }

    /// Their grants go with them.
    pub async fn remove_user(&self, subject: &str) -> Result<()> {
        self.database.run("DELETE FROM users WHERE subject = $1", &[Text(subject)]).await.map(drop)
    }

    /// Its generation is 0 until the code is redeemed.
    pub async fn add_grant(&self, id: &str, subject: &str, client_name: &str, expires_at: i64) -> Result<()> {
        let stalest =
            format!("SELECT id FROM grants WHERE subject = $1 ORDER BY expires_at DESC {ALL_AFTER} $2");
        let trim = format!("DELETE FROM grants WHERE id IN ({stalest})");
        self.database.run(&trim, &[Text(subject), Number(MAX_GRANTS_PER_USER - 1)]).await?;
        let row = [Text(id), Text(subject), Text(client_name), Number(expires_at)];
        self.database.run("INSERT INTO grants VALUES ($1, $2, $3, 0, $4, 0)", &row).await.map(drop)
    }

    /// Moves a grant past `generation`, and says whether this was the first to do so.
    pub async fn advance_grant(
        &self,
        id: &str,
        generation: i64,
        expires_at: i64,
        repeatable_until: i64,
    ) -> Result<bool> {
        let sql = "UPDATE grants SET generation = $2 + 1, expires_at = $3, repeatable_until = $4 \
                   WHERE id = $1 AND generation = $2 RETURNING id";
        let params = [Text(id), Number(generation), Number(expires_at), Number(repeatable_until)];
        self.database.run(sql, &params).await
    }

    /// The grant's generation, if the refresh that began it may still come again.
    pub async fn repeatable_generation(&self, id: &str) -> Result<Option<i64>> {
        #[derive(Deserialize)]
        struct Grant {
            generation: i64,
        }
        let sql = "SELECT generation FROM grants WHERE id = $1 AND repeatable_until > $2";
        let mut found: Vec<Grant> = self.database.query(sql, &[Text(id), Number(now())]).await?;
        Ok(found.pop().map(|grant| grant.generation))
    }

    pub async fn remove_grant(&self, id: &str) -> Result<()> {
        self.database.run("DELETE FROM grants WHERE id = $1", &[Text(id)]).await.map(drop)
    }

    pub async fn user_of_grant(&self, id: &str) -> Result<Option<User>> {
        let sql = "SELECT users.* FROM grants JOIN users ON users.subject = grants.subject WHERE id = $1";
        Ok(self.database.query(sql, &[Text(id)]).await?.pop())
    }

    /// Those of one user, or of all.
    pub async fn connections(&self, subject: Option<&str>) -> Result<Vec<Connection>> {
        let sql = "SELECT subject, client_name FROM grants \
                   WHERE $1 IN ('', subject) AND generation > 0 AND expires_at > $2 ORDER BY client_name";
        self.database.query(sql, &[Text(subject.unwrap_or_default()), Number(now())]).await
    }

    /// Google's token is forgotten too once no client can use it, and no sign-in is about to add one that can.
    pub async fn forget_expired(&self) -> Result<()> {
        for table in ["clients", "sign_ins", "grants"] {
            let sql = format!("DELETE FROM {table} WHERE expires_at <= $1");
            self.database.run(&sql, &[Number(now())]).await?;
        }
        self.database.run("DELETE FROM journal WHERE expires <= $1", &[Number(now())]).await?;
        let sql = "UPDATE holds SET content = '' WHERE expires_at <= $1 AND content <> ''";
        self.database.run(sql, &[Number(now())]).await?;
        self.database.run("DELETE FROM holds WHERE expires_at <= $1", &[Number(now() - 6 * DAY)]).await?;
        let sql = "DELETE FROM users WHERE signed_in_at < $1 AND subject NOT IN (SELECT subject FROM grants)";
        self.database.run(sql, &[Number(now() - 600)]).await.map(drop)
    }
}

/// In Unix seconds.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn what_expires_is_forgotten_and_a_users_grants_are_bounded() {
        let scratch = tempfile::tempdir().unwrap();
        let store = Store::open(Place::File(scratch.path().join("team.db"))).await.unwrap();
        for (subject, expires_at) in [("gone", 1), ("stays", now() + DAY)] {
            let (email, workspace, sealed_token) = Default::default();
            let user = User { subject: subject.into(), email, workspace, sealed_token, signed_in_at: 0 };
            store.save_user(&user).await.unwrap();
            store.add_grant(subject, subject, "app", expires_at).await.unwrap();
        }
        store.add_sign_in("late", "sealed", now() - 1).await.unwrap();
        assert_eq!(store.take_sign_in("late").await.unwrap(), None);
        store.forget_expired().await.unwrap();
        assert!(store.users().await.unwrap().iter().map(|user| &user.subject).eq(["stays"]));

        for newer in 1..=MAX_GRANTS_PER_USER {
            assert!(store.user_of_grant("stays").await.unwrap().is_some());
            store.add_grant(&newer.to_string(), "stays", "app", now() + 2 * DAY).await.unwrap();
        }
        assert!(store.user_of_grant("stays").await.unwrap().is_none());
    }
}
