//! An open directory. Every name that is opened or created passes through [`Place::inspect`].

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, OpenOptions};
use gatehouse_base::Failure;

use crate::disk::{about, cannot};
use crate::names;
use crate::scope::Scope;

#[derive(Clone)]
pub struct Place {
    pub scope: Arc<Scope>,
    pub path: PathBuf,
    /// The directory at `path`, or the last one on the way there that exists.
    dir: Arc<Dir>,
    /// The rest of the way. Nothing is created until a file is.
    missing: Vec<OsString>,
}

impl Place {
    pub fn start(scope: &Arc<Scope>, path: &Path) -> Result<Self, Failure> {
        if scope.protected.covers_path(path) {
            return Err(protected(path.as_os_str()));
        }
        let dir =
            Dir::open_ambient_dir(path, ambient_authority()).map_err(|error| cannot("open", path, error))?;
        Ok(Self { scope: scope.clone(), path: path.to_owned(), dir: Arc::new(dir), missing: Vec::new() })
    }

    pub fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    /// The directory, if it exists.
    pub fn dir(&self) -> Option<&Dir> {
        self.missing.is_empty().then_some(&self.dir)
    }

    pub fn require(&self) -> Result<&Dir, Failure> {
        self.dir().ok_or_else(|| cannot("find", self.name(), io::ErrorKind::NotFound.into()))
    }

    /// What is under `name`, if anything, or why the policy refuses it.
    pub fn inspect(&self, name: &OsStr) -> Result<Option<Metadata>, Failure> {
        if self.scope.protected.covers_path(&self.path.join(name)) {
            return Err(protected(name));
        }
        if cfg!(windows) && names::is_odd_on_windows(&name.to_string_lossy()) {
            return Err(about(Failure::usage("Windows does not allow this file name"), name).with_hint(
                r#"Rename it without \ : * ? " < > |, a dot or space at its end, or a device's name such as NUL."#,
            ));
        }
        match self.dir().map(|dir| dir.symlink_metadata(name)) {
            Some(Ok(found)) => self.admit(name, Ok(found)).map(Some),
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => Err(cannot("read", name, error)),
            _ => Ok(None),
        }
    }

    /// The directory `name`, which need not exist.
    pub fn enter(&self, name: &OsStr) -> Result<Self, Failure> {
        self.scope.check_room()?;
        let mut inner = Self { path: self.path.join(name), ..self.clone() };
        match self.inspect(name)? {
            None => inner.missing.push(name.to_owned()),
            Some(found) if found.is_dir() => inner.dir = self.open_dir(name)?,
            Some(_) => {
                return Err(about(Failure::usage("a file stands where a directory is needed"), name)
                    .with_hint("Name a directory."));
            }
        }
        Ok(inner)
    }

    /// Creates the directory if it is missing.
    pub fn make(&mut self) -> Result<&Dir, Failure> {
        while let Some(name) = self.missing.first() {
            match self.dir.create_dir(name) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(cannot("create", name, error));
                }
                _ => self.dir = self.open_dir(name)?,
            }
            self.missing.remove(0);
        }
        Ok(&self.dir)
    }

    /// Opens an inspected file for reading. It may have been swapped since, so it is checked again.
    pub fn open_file(&self, name: &OsStr) -> Result<(File, Metadata), Failure> {
        self.scope.check_room()?;
        let mut options = OpenOptions::new();
        // Opening a pipe would otherwise wait for a writer.
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = self.require()?.open_with(name, &options).map_err(|error| cannot("open", name, error))?;
        let metadata = self.admit(name, file.metadata())?;
        Ok((file.into_std(), metadata))
    }

    fn open_dir(&self, name: &OsStr) -> Result<Arc<Dir>, Failure> {
        let dir = self.dir.open_dir_nofollow(name).map_err(|error| cannot("open", name, error))?;
        self.admit(name, dir.dir_metadata())?;
        Ok(Arc::new(dir))
    }

    fn admit(&self, name: &OsStr, found: io::Result<Metadata>) -> Result<Metadata, Failure> {
        let found = found.map_err(|error| cannot("read", name, error))?;
        let refusal = |message| Err(about(Failure::refused(message), name).with_hint("Name a regular file."));
        if found.is_symlink() {
            refusal("a symbolic link is not followed here")
        } else if !found.is_file() && !found.is_dir() {
            refusal("a device, pipe or socket is not a regular file")
        } else if self.scope.protected.covers_file(&found) {
            Err(protected(name))
        } else {
            Ok(found)
        }
    }
}

fn protected(name: &OsStr) -> Failure {
    about(Failure::refused("the path is protected: it holds credentials or the server's own files"), name)
        .with_hint("No setting opens it. Choose another path.")
}
