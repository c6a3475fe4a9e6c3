//! SQLite or PostgreSQL behind one method. Statements are in the SQL that both speak, with `$1` for a parameter.

mod postgres;
mod sqlite;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::config::{Settings, Var};
use crate::private;

/// Each takes the schema from the version of its index to the next. A released one never changes.
const MIGRATIONS: [&str; 1] = [include_str!("1.sql")];

/// The table that marks a database as ours.
const MARKER: &str = "gatehouse_schema";

/// For one statement, with its wait for the connection.
const TIMEOUT: Duration = Duration::from_secs(10);

type Row = Map<String, Value>;

/// Every column is `TEXT` or `BIGINT`, and none is null.
#[derive(Clone, Copy)]
pub enum Param<'a> {
    Text(&'a str),
    Number(i64),
}

pub enum Place {
    File(PathBuf),
    /// The URL, which may hold a password.
    Server(String),
}

pub enum Database {
    Sqlite(sqlite::Sqlite),
    Postgres(Box<postgres::Postgres>),
}

impl Place {
    pub fn of(settings: &Settings) -> Result<Self> {
        match settings.variables.text(Var::DatabaseUrl).filter(|_| !settings.demo) {
            Some(url) => Self::parse(url),
            None => {
                let directory = settings.paths.data.join("team");
                private::directory(&directory)
                    .with_context(|| format!("cannot use {}", directory.display()))?;
                Ok(Self::File(directory.join("team.db")))
            }
        }
    }

    fn parse(url: String) -> Result<Self> {
        if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            return Ok(Self::Server(url));
        }
        let path = match url.strip_prefix("sqlite:") {
            Some(rest) => rest.strip_prefix("//").unwrap_or(rest).split('?').next().unwrap_or_default(),
            None => &url,
        };
        ensure!(
            !path.is_empty()
                && !path.contains("://")
                && !path.contains(":memory:")
                && !path.contains("password="),
            "DATABASE_URL must be the path of a SQLite file, or start with postgres://"
        );
        Ok(Self::File(path.into()))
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
            Place::Server(url) => {
                let opened = postgres::Postgres::open(&url).await;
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

/// Whether a database with these `tables` has our schema. An empty one has not yet.
fn is_ours(tables: &[String]) -> Result<bool> {
    let marked = tables.iter().any(|table| table == MARKER);
    if !marked && let Some(table) = tables.first() {
        bail!(
            "it has another program's tables, such as {table:?}, so it was left as it is; give an empty database"
        );
    }
    Ok(marked)
}

/// The statements that bring a schema of `version` up to date.
fn upgrade(version: i64) -> Result<String> {
    let steps = usize::try_from(version).ok().and_then(|done| MIGRATIONS.get(done..));
    let steps =
        steps.with_context(|| format!("its schema has version {version}, which needs a newer Gatehouse"))?;
    Ok(format!("{}\nUPDATE {MARKER} SET version = {};", steps.join("\n"), MIGRATIONS.len()))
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
