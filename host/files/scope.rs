//! One call's dealings with local files.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use gatehouse_packer::Access;
use jiff::Timestamp;

use super::place::Place;
use super::policy::Located;
use super::protected::{Identity, Protected, starts_with_in_any_case};
use super::{Destination, FilePolicy, Folder, Source, about};
use crate::call::{Call, lock};
use crate::failure::Failure;

/// Files and folders that a call may hold open, so that it cannot use up the process's descriptors.
const MAX_OPEN: usize = 256;

/// Longer than any system allows.
const MAX_PATH_BYTES: usize = 4096;

/// A file's identity, size and time.
type Content = (Identity, (u64, Timestamp));

pub struct Scope {
    policy: Arc<FilePolicy>,
    pub(super) protected: Protected,
    /// Whether the tool is a write tool.
    pub(super) may_replace: bool,
    pub(super) dry_run: bool,
    /// Hashing is not charged to the call's time, so no file is hashed twice.
    pub(super) digests: Mutex<HashMap<Content, String>>,
    /// The files that were committed to destinations.
    pub(super) saved: Mutex<Vec<PathBuf>>,
    arguments: Mutex<Arguments>,
}

#[derive(Default)]
struct Arguments {
    folders: Vec<PathBuf>,
    destinations: Vec<PathBuf>,
}

impl Scope {
    pub fn of(call: &Call) -> Arc<Self> {
        let policy = call.account().files.clone();
        Arc::new(Self {
            protected: policy.protected(),
            policy,
            may_replace: call.tool.writes(),
            dry_run: call.settings().dry_run,
            digests: Mutex::default(),
            saved: Mutex::default(),
            arguments: Mutex::default(),
        })
    }

    pub fn source(self: &Arc<Self>, text: &str) -> Result<Source, Failure> {
        match self.split(&self.locate(text)?)? {
            (parent, Some(name)) => Source::open(&parent, &name),
            (_, None) => Err(Source::not_a_file(text.as_ref())),
        }
    }

    pub fn destination(self: &Arc<Self>, text: &str) -> Result<Destination, Failure> {
        let located = self.locate(text)?;
        self.note(text, |arguments| arguments.destinations.push(located.path.clone()))?;
        match self.split(&located)? {
            (parent, Some(name)) => {
                let is_dir = parent.inspect(&name)?.is_some_and(|found| found.is_dir());
                if is_dir || text.ends_with(std::path::is_separator) {
                    Ok(Destination::directory(parent.enter(&name)?))
                } else {
                    Destination::file(parent, name)
                }
            }
            (root, None) => Ok(Destination::directory(root)),
        }
    }

    pub fn folder(self: &Arc<Self>, text: &str, access: Access) -> Result<Folder, Failure> {
        let located = self.locate(text)?;
        self.note(text, |arguments| arguments.folders.push(located.path.clone()))?;
        let place = match self.split(&located)? {
            (parent, Some(name)) => parent.enter(&name)?,
            (root, None) => root,
        };
        if access == Access::Read {
            place.require()?;
        }
        Ok(Folder::new(place, access))
    }

    /// The paths of the files that destinations have received.
    pub fn saved(&self) -> Vec<String> {
        lock(&self.saved).iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    /// Each open file or folder holds one reference to its scope.
    pub(super) fn check_room(self: &Arc<Self>) -> Result<(), Failure> {
        if Arc::strong_count(self) > MAX_OPEN {
            return Err(Failure::usage(format!("the tool has reached the limit of {MAX_OPEN} open files"))
                .with_hint("Name fewer files in one call."));
        }
        Ok(())
    }

    fn locate(&self, text: &str) -> Result<Located, Failure> {
        if text.len() > MAX_PATH_BYTES || text.contains('\0') {
            return Err(Failure::usage(format!("a path has at most {MAX_PATH_BYTES} bytes and no NUL"))
                .with_hint("Pass the file's path here, not its content."));
        }
        self.policy.locate(text)
    }

    /// The directory that holds a path, and its name there. A root has no name.
    fn split(self: &Arc<Self>, located: &Located) -> Result<(Place, Option<OsString>), Failure> {
        let mut names = located.below.iter();
        let last = names.next_back();
        let parent = names.try_fold(Place::start(self, &located.start)?, |place, name| place.enter(name))?;
        Ok((parent, last.map(ToOwned::to_owned)))
    }

    /// A report saved into a synced folder would be uploaded by the next run.
    fn note(&self, text: &str, add: impl FnOnce(&mut Arguments)) -> Result<(), Failure> {
        let mut arguments = lock(&self.arguments);
        add(&mut arguments);
        let in_a_folder =
            |path: &PathBuf| arguments.folders.iter().any(|folder| starts_with_in_any_case(path, folder));
        if arguments.destinations.iter().any(in_a_folder) {
            return Err(about(Failure::usage("dest_path is inside the folder that the tool works on"), text)
                .with_hint("Choose a dest_path outside that folder."));
        }
        Ok(())
    }
}
