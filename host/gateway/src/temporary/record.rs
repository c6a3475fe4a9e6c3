//! The note on disk that a link is open, which outlives a killed process.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use gatehouse_base::{Failure, off_thread, private, unique_name};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

pub const VERSION: u32 = 1;
const EXTENSION: &str = "json";

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub version: u32,
    /// Unknown with a bare access token.
    pub account: Option<String>,
    /// The `--google-endpoint` in force, if any.
    pub endpoint: Option<String>,
    pub file_id: String,
}

/// A stored link. It is locked while this lives, so that another process leaves a link in use alone.
pub struct Record {
    pub link: Link,
    path: PathBuf,
    _locked: File,
    /// How old it was when this process took it.
    pub age: Duration,
}

impl Record {
    pub fn write(directory: &Path, link: Link) -> Result<Self, Failure> {
        Self::create(directory, link).map_err(|error| {
            Failure::internal(format!("the temporary link cannot be recorded ({error}), so it was not made"))
                .with_hint("Make the server's state directory writable.")
        })
    }

    fn create(directory: &Path, link: Link) -> io::Result<Self> {
        private::directory(directory)?;
        let mut file = NamedTempFile::new_in(directory)?;
        file.as_file().lock()?;
        file.write_all(&serde_json::to_vec(&link)?)?;
        file.as_file().sync_all()?;
        let path = directory.join(unique_name()).with_extension(EXTENSION);
        Ok(Self { link, _locked: file.persist_noclobber(&path)?, path, age: Duration::ZERO })
    }

    /// The records that no running process holds. Those of a later version are left to that version.
    pub fn abandoned(directory: &Path) -> Vec<Self> {
        let claim = |path: PathBuf| {
            let file = File::open(&path).ok()?;
            file.try_lock().ok()?;
            let json: Value = serde_json::from_reader(io::BufReader::new(&file)).ok()?;
            if json["version"] != VERSION {
                let path = path.display();
                tracing::warn!(
                    "a newer Gatehouse left a Drive link open; run it to close the link in {path}"
                );
                return None;
            }
            let link = serde_json::from_value(json).ok()?;
            let written = file.metadata().and_then(|metadata| metadata.modified());
            let age = written.ok().and_then(|written| written.elapsed().ok()).unwrap_or_default();
            path.exists().then_some(Self { link, path, _locked: file, age })
        };
        let paths = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
        let records = paths.filter(|path| path.extension().is_some_and(|found| found == EXTENSION));
        records.filter_map(claim).collect()
    }

    pub async fn remove(self) {
        let remove = move || {
            if let Err(error) = fs::remove_file(&self.path) {
                tracing::warn!("cannot remove {}: {error}", self.path.display());
            }
            drop(self);
            Ok(())
        };
        _ = off_thread(remove).await;
    }
}
