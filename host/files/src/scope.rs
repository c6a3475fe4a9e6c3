//! One call's dealings with local files.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use gatehouse_base::{Failure, lock};

use crate::policy::FilePolicy;
use crate::protected::Protected;
use crate::stamp::Stamp;

/// Files and folders that a call may hold open, so that it cannot use up the process's descriptors.
const MAX_OPEN: usize = 256;

pub struct Scope {
    pub(super) policy: Arc<FilePolicy>,
    pub(super) protected: Protected,
    /// Whether the tool is a write tool.
    pub(super) may_replace: bool,
    pub(super) dry_run: bool,
    /// The host's state directory.
    pub(super) state: PathBuf,
    /// Hashing is not charged to the call's time, so no file is hashed twice.
    pub(super) digests: Mutex<HashMap<Stamp, String>>,
    /// The files that were committed to destinations.
    pub(super) saved: Mutex<Vec<PathBuf>>,
    pub(super) arguments: Mutex<Arguments>,
}

#[derive(Default)]
pub(super) struct Arguments {
    pub folders: Vec<PathBuf>,
    pub destinations: Vec<PathBuf>,
}

impl Scope {
    /// Only a write tool `may_replace` a file. `state` is the host's state directory.
    pub fn new(policy: Arc<FilePolicy>, state: PathBuf, may_replace: bool, dry_run: bool) -> Arc<Self> {
        let (protected, (digests, saved, arguments)) = (policy.protected(), Default::default());
        Arc::new(Self { policy, protected, may_replace, dry_run, state, digests, saved, arguments })
    }

    /// The paths of the files that destinations have received.
    pub fn saved(&self) -> Vec<String> {
        lock(&self.saved).iter().map(|path| dunce::simplified(path).display().to_string()).collect()
    }

    /// Each open file or folder holds one reference to its scope.
    pub(super) fn check_room(self: &Arc<Self>) -> Result<(), Failure> {
        if Arc::strong_count(self) > MAX_OPEN {
            return Err(Failure::usage(format!("the tool has reached the limit of {MAX_OPEN} open files"))
                .with_hint("Name fewer files in one call."));
        }
        Ok(())
    }
}
