//! What both databases share: the schema, its versions, and the form of parameters and rows.

use std::time::Duration;

use anyhow::{Context, Result, bail};

/// Each takes the schema from the version of its index to the next. A released one never changes.
const MIGRATIONS: [&str; 3] = [include_str!("1.sql"), include_str!("2.sql"), include_str!("3.sql")];

/// The table that marks a database as ours.
pub const MARKER: &str = "gatehouse_schema";

/// For one statement, with its wait for the connection.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// Every column is `TEXT` or `BIGINT`, and none is null.
#[derive(Clone, Copy)]
pub enum Param<'a> {
    Text(&'a str),
    Number(i64),
}

/// Whether a database with these `tables` has our schema. An empty one has not yet.
pub fn is_ours(tables: &[String]) -> Result<bool> {
    let marked = tables.iter().any(|table| table == MARKER);
    if !marked && let Some(table) = tables.first() {
        bail!(
            "it has another program's tables, such as {table:?}, so it was left as it is; give an empty database"
        );
    }
    Ok(marked)
}

/// The statements that bring a schema of `version` up to date.
pub fn upgrade(version: i64) -> Result<String> {
    let steps = usize::try_from(version).ok().and_then(|done| MIGRATIONS.get(done..));
    let steps =
        steps.with_context(|| format!("its schema has version {version}, which needs a newer Gatehouse"))?;
    Ok(format!("{}\nUPDATE {MARKER} SET version = {};", steps.join("\n"), MIGRATIONS.len()))
}
