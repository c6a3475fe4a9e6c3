//! Immutable bytes that are cheap to clone and live on disk when large.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use tempfile::{NamedTempFile, TempPath};

const IN_MEMORY_LIMIT: usize = 4 << 20;
const DISK: &str = "the emulator can use its temporary files";

/// File content. Make one with `Blob::from` (bytes or text) or [`Blob::from_reader`].
#[derive(Clone)]
pub struct Blob(Store);

#[derive(Clone)]
enum Store {
    Memory(Bytes),
    Disk(Arc<TempPath>, Range<u64>),
}

impl Blob {
    /// Everything that `reader` yields, without holding it all in memory.
    pub fn from_reader(mut reader: impl Read) -> Self {
        let mut spool = Spool::default();
        io::copy(&mut reader, &mut spool).expect(DISK);
        spool.finish()
    }

    /// The size in bytes.
    pub fn len(&self) -> u64 {
        match &self.0 {
            Store::Memory(bytes) => bytes.len() as u64,
            Store::Disk(_, range) => range.end - range.start,
        }
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A part of the content, cut short at its end.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let end = range.end.min(self.len());
        let start = range.start.min(end);
        Self(match &self.0 {
            Store::Memory(bytes) => Store::Memory(bytes.slice(start as usize..end as usize)),
            Store::Disk(path, own) => Store::Disk(path.clone(), own.start + start..own.start + end),
        })
    }

    /// Streams the content. The blob must outlive the reader.
    pub fn reader(&self) -> Box<dyn Read + '_> {
        match &self.0 {
            Store::Memory(bytes) => Box::new(&bytes[..]),
            Store::Disk(path, range) => {
                let mut file = File::open(path.as_ref()).expect(DISK);
                file.seek(SeekFrom::Start(range.start)).expect(DISK);
                Box::new(file.take(self.len()))
            }
        }
    }

    /// The whole content in memory.
    pub fn bytes(&self) -> Bytes {
        if let Store::Memory(bytes) = &self.0 {
            return bytes.clone();
        }
        let mut bytes = Vec::with_capacity(self.len() as usize);
        self.reader().read_to_end(&mut bytes).expect(DISK);
        bytes.into()
    }

    /// The content in pieces of at most 1 MiB, for hashing or sending.
    pub fn chunks(&self) -> impl Iterator<Item = Bytes> + Send + use<> {
        const CHUNK: u64 = 1 << 20;
        let blob = self.clone();
        (0..self.len()).step_by(CHUNK as usize).map(move |start| blob.slice(start..start + CHUNK).bytes())
    }
}

impl Default for Blob {
    fn default() -> Self {
        Bytes::new().into()
    }
}

impl From<Bytes> for Blob {
    fn from(bytes: Bytes) -> Self {
        Self(Store::Memory(bytes))
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Bytes::from(bytes).into()
    }
}

impl From<&[u8]> for Blob {
    fn from(bytes: &[u8]) -> Self {
        bytes.to_vec().into()
    }
}

impl From<String> for Blob {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<&str> for Blob {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl std::fmt::Debug for Blob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Blob({} bytes)", self.len())
    }
}

/// A blob being written.
#[derive(Default)]
pub(crate) struct Spool {
    memory: Vec<u8>,
    file: Option<NamedTempFile>,
    pub(crate) written: u64,
}

impl Spool {
    pub(crate) fn append(&mut self, blob: &Blob) {
        io::copy(&mut blob.reader(), self).expect(DISK);
    }

    pub(crate) fn finish(mut self) -> Blob {
        let Some(mut file) = self.file.take() else { return self.memory.into() };
        file.write_all(&self.memory).expect(DISK);
        Blob(Store::Disk(Arc::new(file.into_temp_path()), 0..self.written))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.memory.extend_from_slice(bytes);
        self.written += bytes.len() as u64;
        if self.memory.len() > IN_MEMORY_LIMIT {
            let file = match &mut self.file {
                Some(file) => file,
                None => self.file.insert(NamedTempFile::new()?),
            };
            file.write_all(&self.memory)?;
            self.memory.clear();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
