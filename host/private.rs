//! Files and directories that only their owner can open.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Puts an owner-only file in place, whole or not at all.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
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

fn create_directories(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

#[cfg(unix)]
fn claim(path: &Path, directory: &Path, is_directory: bool) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let found = path.symlink_metadata()?;
    // A file that we have just made tells our user id, and that the directory can be written.
    let us = tempfile::tempfile_in(directory)?.metadata()?.uid();
    if !(if is_directory { found.is_dir() } else { found.is_file() }) || found.uid() != us {
        return Err(io::Error::other("it is a link or belongs to another user"));
    }
    if is_directory && found.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it; remove it or run chmod 700 on it"));
    }
    if found.mode() & 0o077 != 0 {
        std::fs::set_permissions(path, PermissionsExt::from_mode(found.mode() & 0o700))?;
    }
    Ok(())
}

/// Files inherit the access rules of the user's profile.
#[cfg(not(unix))]
fn claim(path: &Path, _: &Path, _: bool) -> io::Result<()> {
    if path.is_symlink() { Err(io::Error::other("it is a link")) } else { Ok(()) }
}
