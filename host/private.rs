//! Files and directories that only their owner can open.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::path::Path;

/// Puts an owner-only file in place, whole or not at all.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

/// Creates `path` for this user alone, or checks that an existing one is theirs and closes it to others.
#[cfg(unix)]
pub fn directory(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};

    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let found = path.symlink_metadata()?;
    // A file that we have just made tells our user id, and that the directory can be written.
    let us = tempfile::tempfile_in(path)?.metadata()?.uid();
    if !found.is_dir() || found.uid() != us {
        return Err(io::Error::other("it is a link or belongs to another user"));
    }
    if found.mode() & 0o022 != 0 {
        return Err(io::Error::other("other users can write to it; remove it or run chmod 700 on it"));
    }
    if found.mode() & 0o077 != 0 {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o700))?;
    }
    Ok(())
}

/// Creates `path`, which inherits the access rules of the user's profile.
#[cfg(not(unix))]
pub fn directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).create(path)
}
