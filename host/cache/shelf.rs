//! Answers in SQLite, in a file or in memory. No trouble with it ever fails a call.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::{Kind, Subject};
use crate::call::lock;
use crate::private;

/// "GhCa". It tells our file from another program's.
const APPLICATION_ID: i32 = 0x4768_4361;
const FORMAT_VERSION: i32 = 1;

/// The generation changes whenever something is forgotten, in any process.
const SCHEMA: &str = "
    CREATE TABLE answers (
        key BLOB PRIMARY KEY, owner BLOB NOT NULL, kind INTEGER NOT NULL, item TEXT NOT NULL,
        stored INTEGER NOT NULL, stamp BLOB NOT NULL, body BLOB NOT NULL
    );
    CREATE INDEX by_item ON answers (kind, item);
    CREATE INDEX by_age ON answers (stored);
    CREATE TABLE generation (value INTEGER NOT NULL);
    INSERT INTO generation VALUES (random());";

const MAX_ANSWER_BYTES: usize = 8 << 20;
const MAX_MEMORY_BYTES: i64 = 16 << 20;
const MAX_FILE_BYTES: i64 = 256 << 20;

/// How long another process may hold the file.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Shelf(Mutex<State>);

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
    pub subject: Subject,
}

pub struct Entry {
    pub stored: Timestamp,
    /// What Drive said of the file before the answer was read.
    pub stamp: Vec<u8>,
    pub body: Vec<u8>,
}

/// The state of a shelf before a read left for Google.
#[derive(Clone, Copy, Default)]
pub struct Generation(i64);

#[derive(Debug, PartialEq, Eq)]
pub struct Selection {
    pub kind: Kind,
    /// An item's id, or a URL that holds it. Without one, every item is meant.
    naming: Option<String>,
}

impl Selection {
    pub fn all(kind: Kind) -> Self {
        Self { kind, naming: None }
    }

    pub fn named(kind: Kind, id_or_url: &str) -> Self {
        Self { kind, naming: Some(id_or_url.to_owned()) }
    }
}

impl Shelf {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self(Mutex::new(State { path, connection: None }))
    }

    /// The entry at `address`, unless it is `retention` seconds old.
    pub fn get(&self, address: &Address, retention: u32) -> (Option<Entry>, Generation) {
        self.with(|database, _| {
            // A time in the future means that the clock was set back.
            let now = Timestamp::now().as_millisecond();
            let mut expire =
                database.prepare_cached("DELETE FROM answers WHERE stored <= ?1 OR stored > ?2")?;
            expire.execute([now - i64::from(retention) * 1000, now + 1000])?;
            let generation = database.query_row("SELECT value FROM generation", [], |row| row.get(0))?;
            let mut find =
                database.prepare_cached("SELECT stored, stamp, body FROM answers WHERE key = ?1")?;
            let entry = find.query_row([address.key], |row| {
                let stored = Timestamp::from_millisecond(row.get(0)?).unwrap_or_default();
                Ok(Entry { stored, stamp: row.get(1)?, body: row.get(2)? })
            });
            Ok((entry.optional()?, Generation(generation)))
        })
    }

    /// Keeps an answer, unless a write may have overtaken it since `began`.
    pub fn put(&self, address: &Address, stamp: &[u8], body: &[u8], began: Generation) {
        if body.len() > MAX_ANSWER_BYTES {
            return self.remove(address);
        }
        let Address { key, owner, subject: Subject { kind, item } } = address;
        self.with(|database, most_bytes| {
            database.execute(
                "INSERT OR REPLACE INTO answers SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 FROM generation WHERE value = ?8",
                params![key, owner, *kind as u8, item, Timestamp::now().as_millisecond(), stamp, body, began.0],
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

    pub fn remove(&self, address: &Address) {
        self.with(|database, _| database.execute("DELETE FROM answers WHERE key = ?1", [address.key]));
    }

    /// Forgets what `selection` covers, of one owner or of all, and gives the number of answers.
    pub fn forget(&self, owner: Option<&[u8; 32]>, selection: &Selection) -> usize {
        if matches!(*lock(&self.0), State { path: None, connection: None }) {
            return 0;
        }
        self.with(|database, _| {
            database.execute("UPDATE generation SET value = random()", [])?;
            database.execute(
                "DELETE FROM answers \
                 WHERE kind = ?1 AND (?2 IS NULL OR instr(?2, item)) AND (?3 IS NULL OR owner = ?3)",
                params![selection.kind as u8, selection.naming, owner],
            )
        })
    }

    /// `work` also gets the most bytes that the shelf may hold.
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
            // Giving up a file that is only busy would hide our later writes from those who share it.
            let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
            if code == Some(ErrorCode::DatabaseBusy) {
                tracing::warn!("the cache was passed over, since another process keeps it locked");
            } else if let Some(path) = state.path.take() {
                let path = path.display();
                tracing::warn!(
                    "caching in memory, since {path} cannot be used: {error}. Remove it, or set CACHE_DB_PATH to another path"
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
    database.busy_timeout(PATIENCE)?;
    let setup = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let number = |query| setup.query_row(query, [], |row| row.get::<_, i32>(0));
    if number("SELECT count(*) FROM sqlite_schema")? == 0 {
        setup.execute_batch(SCHEMA)?;
        setup.pragma_update(None, "application_id", APPLICATION_ID)?;
        setup.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    ensure!(number("PRAGMA application_id")? == APPLICATION_ID, "it is another program's database");
    ensure!(number("PRAGMA user_version")? == FORMAT_VERSION, "a newer release wrote it");
    setup.commit()?;
    // Losing the latest entries in a power cut costs nothing, but forgotten content must not linger.
    database.execute_batch(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = TRUNCATE; PRAGMA secure_delete = ON",
    )?;
    Ok(database)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(number: u8) -> Address {
        Address {
            key: [number; 32],
            owner: [0; 32],
            subject: Subject { kind: Kind::File, item: "id".into() },
        }
    }

    #[test]
    fn an_answer_that_a_write_overtook_is_not_kept() {
        let shelf = Shelf::new(None);
        let (_, before) = shelf.get(&address(1), 60);
        shelf.forget(None, &Selection::all(Kind::File));
        shelf.put(&address(1), b"", b"old", before);
        let (entry, after) = shelf.get(&address(1), 60);
        assert!(entry.is_none());
        shelf.put(&address(1), b"", b"new", after);
        assert_eq!(shelf.get(&address(1), 60).0.unwrap().body, b"new");
        assert!(shelf.get(&address(1), 0).0.is_none());
    }

    #[test]
    fn the_oldest_answers_make_room() {
        let shelf = Shelf::new(None);
        let (_, generation) = shelf.get(&address(0), 60);
        for number in 0..4 {
            shelf.put(&address(number), b"", &vec![0; 5 << 20], generation);
            std::thread::sleep(Duration::from_millis(2));
        }
        assert_eq!([0, 1, 2, 3].map(|it| shelf.get(&address(it), 60).0.is_some()), [false, true, true, true]);
    }
}
