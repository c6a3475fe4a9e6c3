//! SQLite or PostgreSQL behind one method. Statements are in the SQL that both speak, with `$1` for a parameter.

mod address;
mod postgres;
mod schema;
mod sqlite;
mod tls;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gatehouse_base::private;
use gatehouse_egress::Network;
use gatehouse_gateway::sqlite::Row;
pub use schema::Param;
use serde::de::DeserializeOwned;

pub enum Place {
    File(PathBuf),
    Server(Box<Server>),
}

pub struct Server {
    /// It may hold a password.
    url: String,
    network: Network,
}

pub enum Database {
    Sqlite(sqlite::Sqlite),
    Postgres(Box<postgres::Postgres>),
}

impl Place {
    /// The database that `url` names, or else a file in `directory`.
    pub fn of(url: Option<String>, directory: &Path) -> Result<Self> {
        let Some(url) = url else {
            private::directory(directory).with_context(|| format!("cannot use {}", directory.display()))?;
            return Ok(Self::File(directory.join("team.db")));
        };
        Self::parse(url)
    }

    fn parse(url: String) -> Result<Self> {
        if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            return Ok(Self::Server(Box::new(Server { url, network: Network::default() })));
        }
        let path = match url.strip_prefix("sqlite:") {
            Some(rest) => rest.strip_prefix("//").unwrap_or(rest).split('?').next().unwrap_or_default(),
            None => &url,
        };
        ensure!(
            !path.is_empty()
                && !path.contains("://")
                && !path.contains(":memory:")
                && !["host=", "dbname=", "user=", "password="].iter().any(|key| path.contains(key)),
            "DATABASE_URL must be the path of a SQLite file, or start with postgres://"
        );
        Ok(Self::File(path.into()))
    }

    /// With the authorities that the operator has added to the system's.
    pub fn on(mut self, network: &Network) -> Self {
        if let Self::Server(server) = &mut self {
            server.network = network.clone();
        }
        self
    }

    /// Whether other replicas may use it too.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Server(_))
    }
}

impl Database {
    /// Brings the schema up to date.
    pub async fn open(place: Place) -> Result<Self> {
        Ok(match place {
            Place::File(path) => Self::Sqlite(
                sqlite::Sqlite::open(&path).with_context(|| format!("cannot use {}", path.display()))?,
            ),
            Place::Server(server) => {
                let opened = postgres::Postgres::open(&server.url, &server.network).await;
                Self::Postgres(Box::new(opened.context("cannot use the database of DATABASE_URL")?))
            }
        })
    }

    /// Runs one statement, atomically.
    pub async fn query<T: DeserializeOwned>(&self, sql: &str, params: &[Param<'_>]) -> Result<Vec<T>> {
        let rows = match self {
            Self::Sqlite(database) => database.query(sql, params).await,
            Self::Postgres(database) => database.query(sql, params).await,
        };
        let rows = rows.context("the database failed")?;
        rows.into_iter().map(|row| Ok(serde_json::from_value(row.into())?)).collect()
    }

    /// Says whether the statement returned a row.
    pub async fn run(&self, sql: &str, params: &[Param<'_>]) -> Result<bool> {
        Ok(!self.query::<Row>(sql, params).await?.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_a_file_or_postgresql_and_nothing_else() {
        let file = |url: &str| match Place::parse(url.to_owned()) {
            Ok(Place::File(path)) => path.display().to_string(),
            Ok(Place::Server(_)) => "server".to_owned(),
            Err(_) => "refused".to_owned(),
        };
        assert_eq!(["/d/a.db", "sqlite:///d/a.db", "sqlite:/d/a.db?mode=rwc"].map(file), ["/d/a.db"; 3]);
        assert_eq!(file("postgresql://u:p@h/d"), "server");
        assert_eq!(["mysql://u:p@h/d", "sqlite::memory:", "host=h password=p"].map(file), ["refused"; 3]);
    }
}
