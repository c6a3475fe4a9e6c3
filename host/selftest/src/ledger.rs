//! A run's directory, and in it the record of what the run has made at Google. That record is the proof that an item
//! may be deleted.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use gatehouse_base::{private, unique_name};
use serde::{Deserialize, Serialize};

/// The start of the title of everything that a run makes.
const TITLE: &str = "Gatehouse selftest";
const VERSION: u32 = 1;
const RECORD: &str = "made.json";
const LOCK: &str = "lock";

#[derive(Default, Deserialize, Serialize)]
pub struct Record {
    version: u32,
    /// Random, and in each item's title.
    pub mark: String,
    /// Oldest first.
    pub items: Vec<Item>,
}

/// It is on disk before the request that makes it leaves.
#[derive(Deserialize, Serialize)]
pub struct Item {
    pub kind: String,
    pub title: String,
    /// In seconds since 1970.
    pub time: i64,
    /// What it was made in, where its id is not enough to find it.
    pub place: String,
    /// Missing until Google has answered.
    pub id: Option<String>,
}

pub struct Ledger {
    pub record: Record,
    directory: PathBuf,
    /// Tells other runs that this one is alive.
    lock: File,
}

impl Ledger {
    pub fn begin(state: &Path, account: &str) -> io::Result<Self> {
        let name = unique_name();
        let directory = runs(state, account).join(&name);
        let lock = private::lock_file(&directory, LOCK, Duration::from_secs(10))?;
        let record = Record { version: VERSION, mark: format!("{TITLE} {name}"), items: Vec::new() };
        let ledger = Self { record, directory, lock };
        ledger.save()?;
        private::directory(&ledger.scratch().join("files"))?;
        Ok(ledger)
    }

    /// Those of the account's runs that have ended and may have left something.
    pub fn abandoned(state: &Path, account: &str) -> Vec<io::Result<Self>> {
        let open = |directory: PathBuf| {
            // A run that has no record yet is only beginning.
            let path = Some(directory.join(RECORD)).filter(|path| path.exists())?;
            let lock = private::lock_file(&directory, LOCK, Duration::ZERO).ok()?;
            let record = private::read_versioned(&path, "version", VERSION).transpose()?;
            Some(record.map(|record| Self { record, directory, lock }))
        };
        fs::read_dir(runs(state, account))
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|run| open(run.path()))
            .collect()
    }

    /// Where the run keeps its journal, and under `files` the local files of its tools.
    pub fn scratch(&self) -> PathBuf {
        self.directory.join("scratch")
    }

    /// No other item has had it.
    pub fn next_title(&self) -> String {
        format!("{}{:03}", self.record.mark, self.record.items.len())
    }

    pub fn save(&self) -> io::Result<()> {
        private::write(&self.directory.join(RECORD), &serde_json::to_vec(&self.record)?)
    }

    /// Removes the local files, and with `is_settled` the record too.
    pub fn end(self, is_settled: bool) {
        _ = fs::remove_dir_all(self.scratch());
        if !is_settled {
            _ = self.save();
        }
        drop(self.lock);
        if is_settled {
            _ = fs::remove_dir_all(&self.directory);
        }
    }
}

fn runs(state: &Path, account: &str) -> PathBuf {
    state.join("selftest").join(&gatehouse_packer::digest(account.as_bytes())[..16])
}
