//! A file being written. It has a hidden name until it is whole, and is removed if it never gets there.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

use cap_std::fs::{Dir, Metadata, OpenOptions};
use futures_util::future::BoxFuture;
use gatehouse_base::{Exit, Failure, FileWriter, Worker, lock, off_thread};
use jiff::Timestamp;

use crate::disk::{about, cannot, md5_of};
use crate::names;
use crate::place::Place;
use crate::stamp::Stamp;

/// The most copies of one name that are numbered.
const MOST_COPIES: u32 = 9999;

/// Removes the files that never became whole. Each counts as one of its call's open files until then.
pub static REMOVALS: Worker = Worker::new();

/// What to do if the name is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfTaken {
    Refuse,
    Replace,
    Number,
}

#[derive(Clone)]
pub struct Sink {
    /// Is never locked during a wait for the disk.
    state: Arc<Mutex<State>>,
    disk: Arc<tokio::sync::Mutex<Disk>>,
}

/// The file, until it is committed.
struct Disk(Option<Partial>);

#[derive(Default)]
struct State {
    size: u64,
    modified: Option<SystemTime>,
    /// The size and MD5 that the content must have, where they are known.
    expected: (Option<u64>, Option<String>),
    /// Of the content as it stands, once it has been worked out.
    md5: Option<String>,
}

struct Partial {
    place: Place,
    file: File,
    hidden_name: String,
    name: OsString,
    if_taken: IfTaken,
    /// The file that this one is to replace.
    replaces: Option<Metadata>,
    /// For a destination: whether it has had its one file.
    filled: Option<Arc<AtomicBool>>,
}

/// The file that `name` would replace, if that is allowed.
pub(super) fn check_target(
    place: &Place,
    name: &OsStr,
    if_taken: IfTaken,
) -> Result<Option<Metadata>, Failure> {
    match (place.inspect(name), if_taken) {
        (_, IfTaken::Number) => Ok(None),
        (Ok(Some(found)), _) if found.is_dir() || if_taken == IfTaken::Refuse => Err(taken(name)),
        (found, _) => found,
    }
}

pub(super) fn taken(name: &OsStr) -> Failure {
    about(Failure::usage("the local file exists already and was not replaced"), name)
        .with_hint("Choose another name, or name a directory to get a numbered copy.")
}

impl Sink {
    pub(super) fn create(
        place: &mut Place,
        name: &OsStr,
        if_taken: IfTaken,
        filled: Option<Arc<AtomicBool>>,
    ) -> Result<Self, Failure> {
        place.scope.check_room()?;
        // Nothing is created on the way to a name that is refused.
        check_target(place, name, if_taken)?;
        place.make()?;
        let replaces = check_target(place, name, if_taken)?;
        let hidden_name = names::partial();
        let file = place
            .require()?
            .open_with(&hidden_name, OpenOptions::new().read(true).write(true).create_new(true));
        let file = file.map_err(|error| cannot("create", name, error))?;
        if let Some(old) = &replaces {
            // Some filesystems have no permissions to keep.
            _ = file.set_permissions(old.permissions());
        }
        let file = file.into_std();
        // The lock tells this file from one that a killed process left behind.
        _ = file.try_lock();
        let (place, name) = (place.clone(), name.to_owned());
        let partial = Some(Partial { place, file, hidden_name, name, if_taken, replaces, filled });
        Ok(Self { state: Arc::default(), disk: Arc::new(Disk(partial).into()) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn set_modified(&self, time: Option<Timestamp>) {
        self.state().modified = time.and_then(|time| time.try_into().ok());
    }

    pub fn expect(&self, size: Option<u64>, md5: Option<String>) {
        self.state().expected = (size, md5);
    }

    /// Of what has been written, in hex.
    pub async fn md5(&self) -> Result<String, Failure> {
        if let Some(known) = self.state().md5.clone() {
            return Ok(known);
        }
        let sink = self.clone();
        let read = move |offset: u64, length: u64| {
            let (mut bytes, start) = (vec![0; length as usize], SeekFrom::Start(offset));
            sink.disk
                .blocking_lock()
                .change(|file| file.seek(start).and_then(|_| file.read_exact(&mut bytes)))?;
            Ok(bytes)
        };
        let digest = md5_of(self.size(), read).await?;
        Ok(self.state().md5.insert(digest).clone())
    }

    /// Whether the content is what was expected. A commit checks this too.
    pub async fn check_content(&self) -> Result<(), Failure> {
        let (size, md5) = self.state().expected.clone();
        let problem = if let Some(size) = size.filter(|size| *size != self.size()) {
            format!("{} bytes arrived where {size} were expected", self.size())
        } else if let Some(md5) = md5
            && !self.md5().await?.eq_ignore_ascii_case(&md5)
        {
            "the content that arrived has another MD5 than expected".to_owned()
        } else {
            return Ok(());
        };
        Err(Failure::new(Exit::Retryable, format!("{problem}, so nothing was saved"))
            .with_hint("The file may have just changed, or a proxy answered in its place. Try again."))
    }

    /// Puts the file in place and gives its name.
    pub async fn commit(&self) -> Result<String, Failure> {
        self.check_content().await?;
        let mut disk = self.disk.clone().lock_owned().await;
        let (size, modified) = (self.size(), self.state().modified);
        off_thread(move || {
            disk.change(|file| {
                file.set_len(size)?;
                modified.map_or(Ok(()), |time| file.set_modified(time))?;
                file.sync_all()
            })?;
            disk.0.take().ok_or_else(committed)?.publish()
        })
        .await
    }
}

impl Disk {
    fn change(&mut self, change: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Failure> {
        let partial = self.0.as_mut().ok_or_else(committed)?;
        change(&mut partial.file).map_err(|error| cannot("write", &partial.name, error))
    }
}

/// The last handle is often dropped on the thread that serves other calls.
impl Drop for Disk {
    fn drop(&mut self) {
        if let Some(partial) = self.0.take() {
            REMOVALS.run(move || drop(partial));
        }
    }
}

fn committed() -> Failure {
    Failure::internal("the file has been committed already")
}

impl Partial {
    fn publish(self) -> Result<String, Failure> {
        if self.filled.as_ref().is_some_and(|filled| filled.swap(true, Ordering::Relaxed)) {
            return Err(Failure::refused("a destination takes only one file"));
        }
        let name = match &self.replaces {
            Some(old) => self.replace(old)?,
            None => self.add()?,
        };
        if self.filled.is_some() {
            lock(&self.place.scope.saved).push(self.place.path.join(&name));
        }
        Ok(name.to_string_lossy().into_owned())
    }

    fn replace(&self, old: &Metadata) -> Result<OsString, Failure> {
        if self.place.inspect(&self.name)?.is_some_and(|now| Stamp::of(&now) != Stamp::of(old)) {
            let failure = Failure::new(Exit::Error, "the local file changed meanwhile and was not replaced");
            return Err(about(failure, &self.name).with_hint("Try again once nothing is writing to it."));
        }
        let dir = self.place.require()?;
        dir.rename(&self.hidden_name, dir, &self.name)
            .map_err(|error| cannot("replace", &self.name, error))?;
        Ok(self.name.clone())
    }

    fn add(&self) -> Result<OsString, Failure> {
        let dir = self.place.require()?;
        let copies = if self.if_taken == IfTaken::Number { MOST_COPIES } else { 0 };
        let numbered =
            (1..=copies).map(|number| names::numbered(&self.name.to_string_lossy(), number).into());
        for name in std::iter::once(self.name.clone()).chain(numbered) {
            if !matches!(self.place.inspect(&name), Ok(None)) {
                continue;
            }
            match link(dir, &self.hidden_name, &name) {
                Ok(()) => return Ok(name),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(cannot("create", &name, error)),
            }
        }
        Err(taken(&self.name))
    }
}

/// Gives a file a new name. Unlike a rename, this fails if someone else has just taken it.
fn link(dir: &Dir, from: &str, to: &OsStr) -> io::Result<()> {
    dir.hard_link(from, dir, to).or_else(|_| {
        // FAT and some network filesystems have no hard links.
        dir.open_with(to, OpenOptions::new().write(true).create_new(true))?;
        dir.rename(from, dir, to)
    })
}

impl Drop for Partial {
    fn drop(&mut self) {
        if let Some(dir) = self.place.dir() {
            _ = dir.remove_file(&self.hidden_name);
        }
    }
}

impl FileWriter for Sink {
    fn size(&self) -> u64 {
        self.state().size
    }

    fn write(&self, bytes: Vec<u8>) -> BoxFuture<'static, Result<(), Failure>> {
        let sink = self.clone();
        Box::pin(async move {
            let mut disk = sink.disk.clone().lock_owned().await;
            let (start, length) = (sink.size(), bytes.len() as u64);
            let write = move || {
                disk.change(|file| file.seek(SeekFrom::Start(start)).and_then(|_| file.write_all(&bytes)))?;
                Ok(disk)
            };
            // A write that is abandoned here never counts. The next one waits for it, and goes over it.
            let _disk = off_thread(write).await?;
            let mut state = sink.state();
            (state.size, state.md5) = (start + length, None);
            Ok(())
        })
    }

    fn truncate(&self, size: u64) {
        let mut state = self.state();
        state.size = state.size.min(size);
        state.md5 = None;
    }
}
