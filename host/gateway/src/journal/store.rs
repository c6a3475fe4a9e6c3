//! One owner's records: sealing them, keeping them within their limits, and reading them back.

use std::io::{BufWriter, Read, Write};
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytesize::ByteSize;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use gatehouse_auth::SealingKey;
use gatehouse_base::{Failure, lock, off_thread};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::Cell::{self, Number};
use super::database::Database;
use super::entry::{Attempt, Beginning, Ending, Entry, Head};
use super::owner::digest;
use crate::sqlite::Row;

/// Each part starts with the version of its form, and whether it is sealed.
const PLAIN: &str = "1p";
const SEALED: &str = "1s";

/// What a row takes besides its parts, with its indexes.
const ROW_BYTES: i64 = 400;

/// Far from the limit, a count of the bytes in use is believed for this long.
const COUNT_LASTS: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Limits {
    pub keep: Duration,
    /// For the local file, or for each user of a team.
    pub max_bytes: u64,
}

pub struct Store {
    database: Arc<dyn Database>,
    pub owner: String,
    /// The first seals, and any may open.
    keys: Vec<Arc<SealingKey>>,
    in_team: bool,
    limits: Limits,
    /// When the bytes in use were last counted, and their number with what this process has added since.
    used: Mutex<Option<(Instant, i64)>>,
}

/// Microseconds since 1970. No two are the same in one process, so they put its writes in order.
pub fn now() -> i64 {
    static LAST: AtomicI64 = AtomicI64::new(0);
    let clock = Timestamp::now().as_microsecond();
    LAST.fetch_max(clock, Relaxed);
    LAST.fetch_add(1, Relaxed)
}

pub async fn forget_expired(database: &dyn Database) -> Result<(), Failure> {
    let second = Number(Timestamp::now().as_second());
    database.query("DELETE FROM journal WHERE expires <= $1", vec![second]).await.map(drop)
}

fn text(text: &str) -> Cell {
    Cell::Text(text.to_owned())
}

fn column<'a>(row: &'a Row, name: &str) -> &'a str {
    row.get(name).and_then(|cell| cell.as_str()).unwrap_or_default()
}

fn number(row: &Row, name: &str) -> i64 {
    row.get(name).and_then(|cell| cell.as_i64()).unwrap_or_default()
}

impl Store {
    pub fn new(
        database: Arc<dyn Database>,
        owner: String,
        keys: Vec<Arc<SealingKey>>,
        in_team: bool,
        limits: Limits,
    ) -> Self {
        Self { database, owner, keys, in_team, limits, used: Mutex::default() }
    }

    /// Has a write on disk before it leaves, and hands `beginning` back.
    pub async fn begin(
        self: &Arc<Self>,
        id: &str,
        client: &str,
        run: &str,
        head: &Head,
        beginning: Beginning,
    ) -> Result<Beginning, Failure> {
        let (sealed, beginning) = self.seal_large(id, beginning).await?;
        let sealed_head = self.seal(&self.owner, id, head);
        let size = (sealed.len() + sealed_head.len()) as i64 + ROW_BYTES;
        // A full journal must not bar the way back.
        if head.undoes.is_none() {
            self.make_room(size).await?;
        }
        let expires = Timestamp::now().as_second().saturating_add_unsigned(self.limits.keep.as_secs());
        let client = digest(client);
        let mut row = [id, &self.owner, &client, run].map(text).into_iter().collect::<Vec<_>>();
        row.extend([
            Number(now()),
            Number(expires),
            Number(size),
            Cell::Text(sealed_head),
            Cell::Text(sealed),
        ]);
        // All of an owner's records are filed under the same account.
        let sql = "INSERT INTO journal VALUES ($1, $2, \
                   COALESCE((SELECT account FROM journal WHERE owner = $2 LIMIT 1), $2), \
                   $3, $4, $5, $6, $7, $8, '', $9, '')";
        self.database.query(sql, row).await.map(|_| beginning)
    }

    /// Adds what is known since the write left. `time` is when its answer came.
    pub async fn end(
        self: &Arc<Self>,
        id: &str,
        time: i64,
        head: &Head,
        ending: Ending,
    ) -> Result<(), Failure> {
        let (sealed, _) = self.seal_large(id, ending).await?;
        let sealed_head = self.seal(&self.owner, id, head);
        let added = sealed.len() as i64;
        if let Some((_, used)) = &mut *lock(&self.used) {
            *used += added;
        }
        let size = added + sealed_head.len() as i64 + ROW_BYTES;
        let sql = "UPDATE journal SET time = $2, size = length(beginning) + $3, head = $4, ending = $5 WHERE id = $1";
        let row = vec![text(id), Number(time), Number(size), Cell::Text(sealed_head), Cell::Text(sealed)];
        self.database.query(sql, row).await.map(drop)
    }

    /// For a write that changed nothing.
    pub async fn remove(&self, id: &str) -> Result<(), Failure> {
        self.database.query("DELETE FROM journal WHERE id = $1", vec![text(id)]).await.map(drop)
    }

    pub async fn save_attempts(&self, entry: &Entry) -> Result<(), Failure> {
        let sealed = Cell::Text(self.seal(&entry.owner, &entry.id, &entry.attempts));
        let sql = "UPDATE journal SET attempts = $2 WHERE id = $1";
        self.database.query(sql, vec![text(&entry.id), sealed]).await.map(drop)
    }

    pub async fn purge(&self) -> Result<usize, Failure> {
        let sql = "DELETE FROM journal WHERE owner = $1 RETURNING id";
        Ok(self.database.query(sql, vec![text(&self.owner)]).await?.len())
    }

    pub async fn file_under(&self, account: &str) -> Result<(), Failure> {
        let sql = "UPDATE journal SET account = $2 WHERE owner = $1 AND account <> $2";
        self.database.query(sql, vec![text(&self.owner), text(account)]).await.map(drop)
    }

    /// The account under which the owner's records have been filed, if they have.
    pub async fn filed_under(&self) -> Result<Option<String>, Failure> {
        let sql = "SELECT account FROM journal WHERE owner = $1 LIMIT 1";
        let rows = self.database.query(sql, vec![text(&self.owner)]).await?;
        Ok(rows.first().map(|row| column(row, "account").to_owned()).filter(|account| *account != self.owner))
    }

    /// The run of the client's latest write after `since`.
    pub async fn latest_run(&self, client: &str, since: i64) -> Result<Option<String>, Failure> {
        let sql = "SELECT run FROM journal WHERE owner = $1 AND client = $2 AND time > $3 ORDER BY time DESC LIMIT 1";
        let rows =
            self.database.query(sql, vec![text(&self.owner), text(&digest(client)), Number(since)]).await?;
        Ok(rows.first().map(|row| column(row, "run").to_owned()))
    }

    /// The owner's entries and those filed under `account`, from after `since` and oldest first, and how many more
    /// do not open.
    pub async fn entries(
        self: &Arc<Self>,
        account: Option<&str>,
        since: i64,
    ) -> Result<(Vec<Entry>, usize), Failure> {
        forget_expired(&*self.database).await?;
        let sql = "SELECT id, owner, run, time, head, attempts FROM journal \
                   WHERE (owner = $1 OR account = $2) AND time > $3 ORDER BY time, id";
        let account = if self.in_team { "" } else { account.unwrap_or(&self.owner) };
        let (rows, store) = (
            self.database.query(sql, vec![text(&self.owner), text(account), Number(since)]).await?,
            self.clone(),
        );
        off_thread(move || {
            let entries: Vec<_> = rows.iter().filter_map(|row| store.entry(row)).collect();
            let closed = rows.len() - entries.len();
            Ok((entries, closed))
        })
        .await
    }

    fn entry(&self, row: &Row) -> Option<Entry> {
        let [id, owner, run] = ["id", "owner", "run"].map(|name| column(row, name).to_owned());
        let head = self.open(&owner, &id, column(row, "head"))?;
        let attempts: Vec<Attempt> = self.open_if_any(&owner, &id, column(row, "attempts"))?;
        Some(Entry { id, run, time: number(row, "time"), head, attempts, owner })
    }

    /// The entry's record, with its ending if it has one.
    pub async fn content(self: &Arc<Self>, entry: &Entry) -> Result<Beginning, Failure> {
        let sql = "SELECT beginning, ending FROM journal WHERE id = $1";
        let row = self.database.query(sql, vec![text(&entry.id)]).await?.pop().unwrap_or_default();
        let (store, owner, id, time) = (self.clone(), entry.owner.clone(), entry.id.clone(), entry.time);
        let read = move || {
            let mut whole: Beginning = store.open(&owner, &id, column(&row, "beginning"))?;
            let Ending { answer, after } = store.open_if_any(&owner, &id, column(&row, "ending"))?;
            (whole.record.answer, whole.record.after, whole.record.time) = (answer, after, time / 1000);
            Some(whole)
        };
        off_thread(move || read().ok_or_else(|| Failure::usage("its record has expired or is damaged"))).await
    }

    /// Evicting would let a flood of writes erase the way back, so a full journal refuses.
    async fn make_room(&self, size: i64) -> Result<(), Failure> {
        let most = i64::try_from(self.limits.max_bytes).unwrap_or(i64::MAX);
        if let Some((counted, used)) = &mut *lock(&self.used)
            && counted.elapsed() < COUNT_LASTS
            && *used + size < most / 2
        {
            *used += size;
            return Ok(());
        }
        forget_expired(&*self.database).await?;
        let sql =
            "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) AS used FROM journal WHERE $1 IN ('', owner)";
        let rows = self.database.query(sql, vec![text(if self.in_team { &self.owner } else { "" })]).await?;
        let used = rows.first().map_or(0, |row| number(row, "used")) + size;
        if used > most {
            let limit = ByteSize(self.limits.max_bytes);
            return Err(Failure::refused(format!(
                "the undo journal is full ({limit}), so the write was not sent"
            ))
            .with_hint(
                "Tell the user. They can run `gatehouse changes --purge`, or raise --undo-max-size.",
            ));
        }
        *lock(&self.used) = Some((Instant::now(), used));
        Ok(())
    }

    async fn seal_large<T: Serialize + Send + 'static>(
        self: &Arc<Self>,
        id: &str,
        part: T,
    ) -> Result<(String, T), Failure> {
        let (store, id) = (self.clone(), id.to_owned());
        off_thread(move || Ok((store.seal(&store.owner, &id, &part), part))).await
    }

    /// A sealed part opens only in the same owner's row of the same id.
    fn seal(&self, owner: &str, id: &str, part: &impl Serialize) -> String {
        let pack = || {
            let mut packer = DeflateEncoder::new(Vec::new(), Compression::fast());
            let mut buffer = BufWriter::with_capacity(64 << 10, &mut packer);
            serde_json::to_writer(&mut buffer, part)?;
            buffer.flush()?;
            drop(buffer);
            packer.finish()
        };
        let packed = pack().expect("our own types serialise into memory");
        match self.keys.first() {
            Some(key) => {
                SEALED.to_owned() + &STANDARD.encode(key.seal(&format!("journal {owner} {id}"), &packed))
            }
            None => PLAIN.to_owned() + &STANDARD.encode(packed),
        }
    }

    fn open<T: DeserializeOwned>(&self, owner: &str, id: &str, part: &str) -> Option<T> {
        let (form, coded) = part.split_at_checked(SEALED.len())?;
        let bytes = STANDARD.decode(coded).ok()?;
        let packed = match form {
            SEALED => self.keys.iter().find_map(|key| key.open(&format!("journal {owner} {id}"), &bytes))?,
            // Whoever can write to a team's database must not be able to plant a record.
            PLAIN if !self.in_team => bytes,
            _ => return None,
        };
        let mut json = Vec::new();
        DeflateDecoder::new(&packed[..]).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }

    fn open_if_any<T: DeserializeOwned + Default>(&self, owner: &str, id: &str, part: &str) -> Option<T> {
        if part.is_empty() { Some(T::default()) } else { self.open(owner, id, part) }
    }
}
