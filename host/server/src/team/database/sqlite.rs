//! The embedded database.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use gatehouse_base::private;
use gatehouse_gateway::sqlite::{Row, rows};
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tokio::sync::Mutex;

use super::schema::{MARKER, Param, TIMEOUT, is_ours, upgrade};

pub struct Sqlite(Arc<Mutex<Connection>>);

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        if path.exists() {
            // Closing a connection that can write would fold another program's log into its file.
            version(&Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?)?;
        } else {
            private::options().append(true).open(path)?;
        }
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(TIMEOUT)?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
        )?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(&upgrade(version(&transaction)?)?)?;
        transaction.commit()?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    pub async fn query(&self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        let cell = |param: &Param<'_>| match *param {
            Param::Text(text) => Cell::Text(text.to_owned()),
            Param::Number(number) => Cell::Integer(number),
        };
        let (sql, params) = (sql.to_owned(), params.iter().map(cell).collect());
        // Waiting here keeps the queue from taking a thread each.
        let connection =
            tokio::time::timeout(TIMEOUT, self.0.clone().lock_owned()).await.context("it is busy")?;
        tokio::task::spawn_blocking(move || rows(&connection, &sql, params)).await?
    }
}

fn version(connection: &Connection) -> Result<i64> {
    let mut statement = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    let tables: Vec<String> = statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if !is_ours(&tables)? {
        return Ok(0);
    }
    Ok(connection.query_row(&format!("SELECT version FROM {MARKER}"), [], |row| row.get(0))?)
}
