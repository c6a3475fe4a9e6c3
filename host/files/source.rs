//! A file that is open for reading.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use cap_std::fs::Metadata;
use jiff::Timestamp;
use md5::{Digest, Md5};

use super::place::Place;
use super::protected::Identity;
use super::{Scope, about, cannot, modified, off_thread, version};
use crate::call::lock;
use crate::failure::{Exit, Failure};

const HASHED_AT_ONCE: u64 = 4 << 20;

#[derive(Clone)]
pub struct Source(Arc<Opened>);

struct Opened {
    scope: Arc<Scope>,
    name: String,
    file: Mutex<File>,
    /// As it was when opened.
    metadata: Metadata,
}

impl Source {
    pub(super) fn open(place: &Place, name: &OsStr) -> Result<Self, Failure> {
        match place.inspect(name)? {
            Some(found) if found.is_dir() => return Err(Self::not_a_file(name)),
            Some(_) => {}
            None => return Err(cannot("find", name, io::ErrorKind::NotFound.into())),
        }
        let (file, metadata) = place.open_file(name)?;
        let name = name.to_string_lossy().into_owned();
        Ok(Self(Arc::new(Opened { scope: place.scope.clone(), name, file: Mutex::new(file), metadata })))
    }

    pub(super) fn not_a_file(name: &OsStr) -> Failure {
        about(Failure::usage("the path is a directory, not a file"), name).with_hint("Name a file in it.")
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn size(&self) -> u64 {
        self.0.metadata.len()
    }

    pub fn modified(&self) -> Timestamp {
        modified(&self.0.metadata)
    }

    /// Up to `length` bytes from `offset`. Pieces of two versions of the file are never mixed.
    pub fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>, Failure> {
        let offset = offset.min(self.size());
        let mut bytes = vec![0; length.min(self.size() - offset) as usize];
        let mut file = lock(&self.0.file);
        let read = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes));
        if Metadata::from_file(&file).is_ok_and(|now| version(&now) != version(&self.0.metadata)) {
            let failure = Failure::new(Exit::Error, "the file changed while it was being read");
            return Err(about(failure, self.name()).with_hint("Try again once nothing is writing to it."));
        }
        read.map_err(|error| cannot("read", self.name(), error))?;
        Ok(bytes)
    }

    /// In hex.
    pub async fn md5(&self) -> Result<String, Failure> {
        let Opened { scope, metadata, .. } = &*self.0;
        let content = (Identity::of(metadata), version(metadata));
        if let Some(known) = lock(&scope.digests).get(&content) {
            return Ok(known.clone());
        }
        let mut hasher = Md5::new();
        // Piece by piece, so that the work ends with a cancelled call.
        for offset in (0..self.size()).step_by(HASHED_AT_ONCE as usize) {
            let source = self.clone();
            hasher =
                off_thread(move || Ok(hasher.chain_update(source.read(offset, HASHED_AT_ONCE)?))).await?;
        }
        let digest: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        lock(&scope.digests).insert(content, digest.clone());
        Ok(digest)
    }
}
