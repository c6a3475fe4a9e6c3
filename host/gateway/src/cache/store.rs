//! Answers in SQLite, in a file or in memory. No trouble with it ever fails a call.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use gatehouse_base::{lock, private};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

use crate::sqlite::Format;

const FORMAT: Format = Format {
    application_id: i32::from_be_bytes(*b"GhCa"),
    version: 1,
    schema: SCHEMA,
    busy_timeout: Duration::from_secs(2),
};
const SCHEMA: &str = "
    CREATE TABLE answers (
        key BLOB PRIMARY KEY, owner BLOB NOT NULL, kind INTEGER NOT NULL, item TEXT NOT NULL,
        stored INTEGER NOT NULL, stamp BLOB NOT NULL, body BLOB NOT NULL
    );
    CREATE INDEX by_item ON answers (kind, item);
    CREATE INDEX by_age ON answers (stored);";

/// The one `kind` that is kept. A file from release 0.1.0 may hold others, until they expire.
const DOCUMENT: u8 = 4;

const MAX_MEMORY_BYTES: i64 = 16 << 20;
const MAX_FILE_BYTES: i64 = 256 << 20;

pub struct Store(Mutex<State>);

struct State {
    /// Given up for good once it proves unusable.
    path: Option<PathBuf>,
    /// Opened on first use.
    connection: Option<Connection>,
}

/// Where one identity's answer to one request belongs.
pub struct Address {
    pub key: [u8; 32],
    pub owner: [u8; 32],
    /// The document's id.
    pub item: String,
}

pub struct CachedAnswer {
    /// Stands for the version of the document that `body` holds.
    pub stamp: Vec<u8>,
    pub body: Vec<u8>,
}

impl CachedAnswer {
    /// A larger answer would push out too many others.
    pub const MAX_BYTES: usize = 8 << 20;
}

impl Store {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self(Mutex::new(State { path, connection: None }))
    }

    /// The entry under `key`, after deleting all that are `ttl_seconds` old.
    pub fn get(&self, key: &[u8; 32], ttl_seconds: u32) -> Option<CachedAnswer> {
        self.with(|database, _| {
            // A time in the future means that the clock was set back.
            let now = Timestamp::now().as_millisecond();
            let mut expire =
                database.prepare_cached("DELETE FROM answers WHERE stored <= ?1 OR stored > ?2")?;
            expire.execute([now - i64::from(ttl_seconds) * 1000, now + 1000])?;
            let mut find = database.prepare_cached("SELECT stamp, body FROM answers WHERE key = ?1")?;
            find.query_row([key], |row| Ok(CachedAnswer { stamp: row.get(0)?, body: row.get(1)? })).optional()
        })
    }

    pub fn put(&self, Address { key, owner, item }: &Address, CachedAnswer { stamp, body }: &CachedAnswer) {
        self.with(|database, most_bytes| {
            database.execute(
                "INSERT OR REPLACE INTO answers VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                params![key, owner, DOCUMENT, item, Timestamp::now().as_millisecond(), stamp, body],
            )?;
            let used = "SELECT (page_count - freelist_count) * page_size \
                        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
            let oldest = "DELETE FROM answers WHERE stored = (SELECT min(stored) FROM answers)";
            while database.query_row(used, [], |row| row.get::<_, i64>(0))? > most_bytes
                && database.execute(oldest, [])? > 0
            {}
            Ok(())
        })
    }

    pub fn remove(&self, key: &[u8; 32]) {
        self.with(|database, _| database.execute("DELETE FROM answers WHERE key = ?1", [key]));
    }

    /// Deletes the owner's entries for the items whose id is in `ids_or_urls`, or all if that is empty.
    /// Gives their number.
    pub fn forget(&self, owner: &[u8; 32], ids_or_urls: &str) -> usize {
        self.with(|database, _| {
            database.execute(
                "DELETE FROM answers WHERE owner = ?1 AND (?2 = '' OR instr(?2, item))",
                params![owner, ids_or_urls],
            )
        })
    }

    /// `work` also gets the most bytes that the store may hold.
    fn with<T: Default>(&self, work: impl FnOnce(&Connection, i64) -> rusqlite::Result<T>) -> T {
        let state = &mut *lock(&self.0);
        let attempt = || {
            let connection = match state.connection.take() {
                Some(connection) => connection,
                None => open(state.path.as_deref())?,
            };
            let outcome =
                work(&connection, if state.path.is_some() { MAX_FILE_BYTES } else { MAX_MEMORY_BYTES })?;
            state.connection = Some(connection);
            anyhow::Ok(outcome)
        };
        attempt().unwrap_or_else(|error| {
            // A file that is only busy can be used again later.
            let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
            if code == Some(ErrorCode::DatabaseBusy) {
                tracing::warn!("the cache was passed over, since another process keeps it locked");
            } else if let Some(path) = state.path.take() {
                let path = path.display();
                tracing::warn!(
                    "caching in memory, since {path} cannot be used: {error}. To cache on disk, remove it or set CACHE_DB_PATH to another path"
                );
            }
            T::default()
        })
    }
}

fn open(path: Option<&Path>) -> Result<Connection> {
    let mut database = match path {
        Some(path) => {
            private::file(path)?;
            Connection::open(path)?
        }
        None => Connection::open_in_memory()?,
    };
    FORMAT.prepare(&mut database)?;
    // Losing the latest entries in a power cut costs nothing.
    database.execute_batch("PRAGMA synchronous = OFF")?;
    Ok(database)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_answers_make_room_and_expired_ones_go() {
        let store = Store::new(None);
        for number in 0..4 {
            let address = Address { key: [number; 32], owner: [0; 32], item: "id".into() };
            store.put(&address, &CachedAnswer { stamp: Vec::new(), body: vec![0; 5 << 20] });
            std::thread::sleep(Duration::from_millis(2));
        }
        assert_eq!([0, 1, 2, 3].map(|it| store.get(&[it; 32], 600).is_some()), [false, true, true, true]);
        assert!(store.get(&[3; 32], 0).is_none());
    }
}
