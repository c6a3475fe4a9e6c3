//! What the SQLite databases of the cache, the journal and a team share.

use std::time::Duration;

use anyhow::{Result, ensure};
use rusqlite::types::Value as Stored;
use rusqlite::{Connection, TransactionBehavior, params_from_iter};
use serde_json::{Map, Value};

pub type Row = Map<String, Value>;

/// One kind of database file.
pub(crate) struct Format {
    /// Tells our file from another program's.
    pub application_id: i32,
    pub version: i32,
    pub schema: &'static str,
    /// How long another process may hold the file.
    pub busy_timeout: Duration,
}

impl Format {
    /// Gives an empty database the schema, and refuses one of another kind or version.
    pub fn prepare(&self, database: &mut Connection) -> Result<()> {
        database.busy_timeout(self.busy_timeout)?;
        let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let number = |query| setup.query_row(query, [], |row| row.get::<_, i32>(0));
        if number("SELECT count(*) FROM sqlite_schema")? == 0 {
            setup.execute_batch(self.schema)?;
            setup.pragma_update(None, "application_id", self.application_id)?;
            setup.pragma_update(None, "user_version", self.version)?;
        }
        let is_ours = number("PRAGMA application_id")? == self.application_id;
        ensure!(is_ours, "it is another program's database; move it away");
        ensure!(
            number("PRAGMA user_version")? == self.version,
            "a newer release wrote it; upgrade Gatehouse"
        );
        setup.commit()?;
        // Content that has been deleted must not linger, in the file or in a log beside it.
        Ok(database.execute_batch("PRAGMA journal_mode = TRUNCATE; PRAGMA secure_delete = ON")?)
    }
}

/// Runs a statement that has `$1` for a parameter, and only text and integers in its columns.
pub fn rows(connection: &Connection, sql: &str, params: Vec<Stored>) -> Result<Vec<Row>> {
    let mut statement = connection.prepare_cached(&sql.replace('$', "?"))?;
    let names: Vec<_> = statement.column_names().map(str::to_owned).collect();
    let rows = statement.query_map(params_from_iter(params), |row| {
        let cell = |index: usize| match row.get::<_, i64>(index) {
            Ok(number) => Ok(number.into()),
            Err(_) => row.get::<_, String>(index).map(Into::into),
        };
        let cells = names.iter().enumerate().map(|(index, name)| Ok((name.clone(), cell(index)?)));
        cells.collect::<rusqlite::Result<Row>>()
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
