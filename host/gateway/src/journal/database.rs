//! Where records rest. Statements are in the SQL that SQLite and PostgreSQL both speak, with `$1` for a parameter.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::BoxFuture;
use gatehouse_base::{Failure, off_thread, private};
use rusqlite::Connection;
use rusqlite::types::Value as Stored;
use tokio::sync::Mutex;

use crate::sqlite::{self, Format, Row};

const FORMAT: Format = Format {
    application_id: i32::from_be_bytes(*b"GhJo"),
    version: 1,
    schema: SCHEMA,
    busy_timeout: Duration::from_secs(10),
};

/// The team's database has the same table. The large columns are last, so that a listing need not read them.
const SCHEMA: &str = "
    CREATE TABLE journal (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, account TEXT NOT NULL, client TEXT NOT NULL, run TEXT NOT NULL,
        time BIGINT NOT NULL, expires BIGINT NOT NULL, size BIGINT NOT NULL,
        head TEXT NOT NULL, attempts TEXT NOT NULL, beginning TEXT NOT NULL, ending TEXT NOT NULL
    );
    CREATE INDEX journal_by_owner ON journal (owner, client, time, size);
    CREATE INDEX journal_by_time ON journal (time);
    CREATE INDEX journal_by_expiry ON journal (expires);";

/// Every column is `TEXT` or `BIGINT`, and none is null.
pub enum Cell {
    Text(String),
    Number(i64),
}

pub trait Database: Send + Sync {
    /// Runs one statement atomically, and has it on disk.
    fn query(&self, sql: &'static str, params: Vec<Cell>) -> BoxFuture<'_, Result<Vec<Row>, Failure>>;
}

/// An owner-only SQLite file, which is made by the first `INSERT`.
pub struct LocalFile {
    path: PathBuf,
    connection: Arc<Mutex<Option<Connection>>>,
}

impl LocalFile {
    pub fn new(path: PathBuf) -> Self {
        Self { path, connection: Arc::default() }
    }
}

impl Database for LocalFile {
    fn query(&self, sql: &'static str, params: Vec<Cell>) -> BoxFuture<'_, Result<Vec<Row>, Failure>> {
        Box::pin(async move {
            let (path, mut slot) = (self.path.clone(), self.connection.clone().lock_owned().await);
            off_thread(move || {
                run(&mut slot, &path, sql, params).map_err(|error| {
                    Failure::usage(format!("cannot use the journal {}: {error:#}", path.display()))
                })
            })
            .await
        })
    }
}

fn run(slot: &mut Option<Connection>, path: &Path, sql: &str, params: Vec<Cell>) -> Result<Vec<Row>> {
    // Records that went to a file which someone has removed would be lost.
    if !path.exists() {
        *slot = None;
        if !sql.starts_with("INSERT") {
            return Ok(Vec::new());
        }
    }
    let connection = match slot {
        Some(connection) => connection,
        None => {
            private::file(path)?;
            let mut opened = Connection::open(path)?;
            FORMAT.prepare(&mut opened)?;
            slot.insert(opened)
        }
    };
    let params = params.into_iter().map(|cell| match cell {
        Cell::Text(text) => Stored::Text(text),
        Cell::Number(number) => Stored::Integer(number),
    });
    sqlite::rows(connection, sql, params.collect())
}
