//! The record of what an account's agent has made, for `--write-within created`.
//!
//! It is a file of JSON lines that all processes add to. It holds ids and the names of labels, but no content.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use gatehouse_base::{Failure, lock, off_thread, private};
use gatehouse_google::fence::Made;
use serde::Deserialize;
use serde_json::json;

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Line {
    version: u32,
    #[serde(default)]
    made: Vec<String>,
}

/// What has been read of one account's file.
#[derive(Default)]
pub struct Known {
    path: PathBuf,
    length: u64,
    made: Arc<HashSet<String>>,
}

#[derive(Clone)]
pub struct Created {
    path: PathBuf,
    known: Arc<Mutex<Known>>,
}

impl Created {
    pub fn new(state: &Path, account: &str, known: Arc<Mutex<Known>>) -> Self {
        let name = format!("{}.jsonl", gatehouse_packer::digest(account.as_bytes()));
        Self { path: state.join("created").join(name), known }
    }

    fn read(&self) -> io::Result<Arc<HashSet<String>>> {
        let mut file = match File::open(&self.path) {
            Err(error) if private::is_missing(&error) => return Ok(Arc::default()),
            file => file?,
        };
        let mut known = lock(&self.known);
        if known.path != self.path || file.metadata()?.len() < known.length {
            *known = Known { path: self.path.clone(), ..Known::default() };
        }
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(known.length))?;
        file.read_to_end(&mut bytes)?;
        // Another process may be half way through the last line.
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        for line in
            bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Line>(line).ok())
        {
            if line.version != VERSION {
                return Err(io::Error::other("it needs a newer Gatehouse; upgrade it"));
            }
            Arc::make_mut(&mut known.made).extend(line.made);
        }
        known.length += bytes.len() as u64;
        Ok(known.made.clone())
    }

    /// The first line break ends whatever a killed process left half written.
    fn append(&self, made: &[String]) -> io::Result<()> {
        let line = format!("\n{}\n", json!({"version": VERSION, "made": made}));
        private::append(&self.path)?.write_all(line.as_bytes())
    }
}

impl Made for Created {
    fn all(&self) -> BoxFuture<'_, Result<Arc<HashSet<String>>, Failure>> {
        let record = self.clone();
        Box::pin(off_thread(move || {
            record.read().map_err(|error| {
                Failure::refused(format!("the fence cannot read {} ({error})", record.path.display()))
                    .with_hint("Nothing was sent. Make the file readable.")
            })
        }))
    }

    /// The item exists by now, so a failure only leaves it counted as someone else's.
    fn add(&self, items: Vec<String>) -> BoxFuture<'_, ()> {
        let record = self.clone();
        let append = move |items: Vec<String>| {
            if let Err(error) = record.append(&items) {
                tracing::warn!("cannot note a new item in {}: {error}", record.path.display());
            }
            Ok(())
        };
        Box::pin(async move {
            if !items.is_empty() {
                _ = off_thread(move || append(items)).await;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_line_loses_only_itself_and_each_account_has_its_own_record() {
        let state = tempfile::tempdir().unwrap();
        let of = |account| Created::new(state.path(), account, Arc::default());
        let record = of("a");
        record.append(&["file:1".into()]).unwrap();
        private::append(&record.path).unwrap().write_all(br#"{"version":1,"made":["fi"#).unwrap();
        assert_eq!(record.read().unwrap().len(), 1);
        of("a").append(&["file:2".into()]).unwrap();
        assert_eq!(*record.read().unwrap(), ["file:1".to_owned(), "file:2".to_owned()].into());
        assert!(of("b").read().unwrap().is_empty());
    }
}
