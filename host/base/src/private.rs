//! Files and directories that only their owner can open.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Puts an owner-only file in place, whole or not at all. Writers that may meet must hold a [`lock_file`].
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // The draft's name is fixed, so the next write removes what a killed process left behind.
    let draft = path.with_added_extension("gatehouse-draft");
    _ = fs::remove_file(&draft);
    let mut file = options().write(true).create_new(true).open(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    fs::rename(&draft, path)?;
    // Not every system can sync a directory.
    _ = File::open(path.parent().unwrap_or(path)).and_then(|directory| directory.sync_all());
    Ok(())
}

/// Takes the lock `name` in an owner-only directory, waiting at most `patience` for another process.
/// It is held until the result is dropped or this process dies.
pub fn lock_file(parent: &Path, name: &str, patience: Duration) -> io::Result<File> {
    directory(parent)?;
    let file = options().write(true).open(parent.join(name))?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() >= patience => {
                let seconds = patience.as_secs();
                let problem = format!("another process has kept it locked for {seconds} s; let that finish");
                return Err(io::Error::new(io::ErrorKind::WouldBlock, problem));
            }
            Err(TryLockError::WouldBlock) if patience == Duration::MAX => return file.lock().map(|()| file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

/// A JSON file whose member `key` holds the format's `version`, or `None` if there is no such file.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, key: &str, version: u32) -> io::Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if is_missing(&error) => return Ok(None),
        bytes => bytes?,
    };
    // A parser's message could quote a secret.
    let damaged = || io::Error::other("it is damaged; restore it, or move it away to start afresh");
    let json: Value = serde_json::from_slice(&bytes).map_err(|_| damaged())?;
    match json[key].as_u64().ok_or_else(damaged)? {
        found if found == u64::from(version) => serde_json::from_value(json).map_err(|_| damaged()),
        found => {
            Err(io::Error::other(format!("it has format {found}, which needs a newer Gatehouse; upgrade it")))
        }
    }
}

/// Whether the error says that a file, or a directory on the way to it, does not exist.
pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Options under which a file that is created is its owner's alone.
pub fn options() -> OpenOptions {
    let mut options = File::options();
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Opens a file to add to, creating it and its directories for this user alone.
pub fn append(path: &Path) -> io::Result<File> {
    create_directories(path.parent().unwrap_or(path))?;
    options().append(true).open(path)
}

/// Creates `path` for this user alone, or checks that an existing file is theirs and closes it to others.
pub fn file(path: &Path) -> io::Result<()> {
    let parent = path.parent().unwrap_or(path);
    create_directories(parent)?;
    // Unlike a plain open, this follows no link.
    match options().write(true).create_new(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => claim(path, parent, false),
        created => created.map(drop),
    }
}

/// Creates `path` for this user alone, or checks that an existing one is theirs and closes it to others.
pub fn directory(path: &Path) -> io::Result<()> {
    create_directories(path)?;
    claim(path, path, true)
}

/// The same for a directory whose content is trusted and can be made again. What others could have changed is removed.
pub fn cache_directory(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if path.symlink_metadata().is_ok_and(|found| is_open_to_group(&found)) {
        own_metadata(path, path, true)?;
        fs::remove_dir_all(path).or_else(|error| if is_missing(&error) { Ok(()) } else { Err(error) })?;
    }
    directory(path)
}

fn create_directories(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

#[cfg(unix)]
fn claim(path: &Path, directory: &Path, is_directory: bool) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let close = |path: &Path, found: &fs::Metadata| match found.mode() & 0o077 {
        0 => Ok(()),
        _ => fs::set_permissions(path, PermissionsExt::from_mode(found.mode() & 0o700)),
    };
    let found = own_metadata(path, directory, is_directory)?;
    if is_open_to_group(&found) {
        for entry in fs::read_dir(path)?.flatten() {
            // Another process of ours may be at work here, so an entry can vanish.
            let Ok(inner) = entry.metadata() else { continue };
            if inner.uid() != found.uid() {
                let name = entry.file_name();
                return Err(io::Error::other(format!(
                    "its group can write to it, and {name:?} is another user's"
                )));
            }
            if inner.is_file() {
                _ = close(&entry.path(), &inner);
            }
        }
    }
    close(path, &found)
}

/// Kubernetes opens every directory of a volume to the pod's group, each time that it mounts it.
#[cfg(unix)]
fn is_open_to_group(found: &fs::Metadata) -> bool {
    found.is_dir() && std::os::unix::fs::MetadataExt::mode(found) & 0o020 != 0
}

#[cfg(unix)]
fn own_metadata(path: &Path, directory: &Path, is_directory: bool) -> io::Result<fs::Metadata> {
    use std::os::unix::fs::MetadataExt;

    let found = path.symlink_metadata()?;
    // A file that we have just made tells our user id, and that the directory can be written.
    let us = tempfile::tempfile_in(directory)?.metadata()?.uid();
    if !(if is_directory { found.is_dir() } else { found.is_file() }) || found.uid() != us {
        return Err(io::Error::other("it is a link or belongs to another user"));
    }
    if is_directory && found.mode() & 0o002 != 0 {
        return Err(io::Error::other("other users can write to it; remove it or run chmod 700 on it"));
    }
    Ok(found)
}

/// Files inherit the access rules of the user's profile.
#[cfg(not(unix))]
fn claim(path: &Path, _: &Path, _: bool) -> io::Result<()> {
    if path.is_symlink() { Err(io::Error::other("it is a link")) } else { Ok(()) }
}
