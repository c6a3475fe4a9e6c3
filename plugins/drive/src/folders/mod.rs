//! Copying between a local folder and a Drive folder.
//!
//! One [`walk`] serves the three tools. In each folder [`pairing`] matches Drive's files to local names,
//! the tool's [`Rules`] choose an [`Action`] for each pair, [`copier`] carries it out and [`report`] lists it.
//! A sync decides from its [`record`] of earlier runs, and [`resume`] lets a call go on where the last stopped.
//! Before its walk, a sync makes in Drive the [`moves`] that were made locally.
//!
//! Each file is put in place whole, and equal files need no record to pair up. So a run that is killed at any
//! point loses nothing, and the next finishes it.

mod by_path;
mod copier;
mod markdown;
mod moves;
mod names;
pub mod one_way;
mod options;
mod pairing;
mod record;
mod renames;
mod report;
mod resume;
pub mod sync;
mod transfer;
mod walk;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use gatehouse_sdk::Result;
use gatehouse_sdk::drive::Export;
use gatehouse_sdk::files::{Entry, Folder};

use crate::api::File;
use record::Synced;

const MAX_DEPTH: usize = 32;

/// What a tool lets the walk do.
#[derive(Default)]
struct Options {
    uploads: bool,
    downloads: bool,
    /// Keeps a record, and reports on both sides even where it copies one way.
    syncs: bool,
    /// Copies a file again each time that it comes to it.
    duplicates: bool,
    recursive: bool,
    include_hidden: bool,
    /// `None` for a tool without that argument.
    skip_system_files: Option<bool>,
    /// Hashes a file even if its stamp says that it is untouched.
    hashes_all: bool,
    /// For Google files, which are skipped without one.
    format: Option<Export>,
    /// Reports the actions and takes none.
    plan_only: bool,
    progress_in_bytes: bool,
}

/// An entry of a local folder.
#[derive(Debug, Default)]
struct Local {
    name: String,
    is_folder: bool,
    size: u64,
    stamp: Option<String>,
    refusal: Option<String>,
    md5: OnceCell<String>,
}

/// A local name, and what has it on each side.
#[derive(Default)]
struct Pair<'a> {
    name: String,
    local: Option<&'a Local>,
    remote: Option<&'a File>,
    /// What the two had in common when they were last synced.
    synced: Option<&'a Synced>,
    /// The name that the local file still has, if Drive's was renamed.
    old_name: Option<&'a str>,
    /// Whether the Drive file that it was synced with is no longer in this folder.
    has_left_drive: bool,
}

/// One folder on both sides. A plan creates nothing, so there either side may be missing.
struct Place<'a> {
    /// From the top of the walk, with a final `/` unless it is empty.
    prefix: &'a str,
    local: Option<&'a Folder>,
    remote_id: Option<&'a str>,
    /// Sorted by name.
    locals: &'a [Local],
    /// By their names in Drive.
    remotes: HashMap<&'a str, Vec<&'a File>>,
    /// The name of each pair, [`names::folded`].
    taken: HashSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    /// Creates a Drive file, converted if it has a Google type.
    Upload(Option<&'static str>),
    /// Replaces the content of the pair's Drive file.
    Update,
    /// Creates or replaces the Doc that follows a Markdown file.
    Publish,
    /// Takes both sides of such a pair as they now are.
    Settle,
    Download,
    /// Replaces the pair's local file.
    Overwrite,
    /// Fetches content of which Drive gives no hash. If the local file differs, it is replaced or in conflict.
    Compare {
        replace: bool,
    },
    Unchanged,
    Skip,
    Conflict,
}

/// An action and its reason.
type Decision = (Action, &'static str);

/// Someone took it out of a folder that others may see, so putting it back needs the user's word.
const LEFT_DRIVE: Decision = (
    Action::Conflict,
    "moved, renamed or deleted in Drive: remove the local one, or upload it again with keep_local",
);

trait Rules {
    /// `pair` holds no folder.
    fn decide(&self, pair: &Pair, place: &Place) -> Result<Decision>;

    /// Whether the caller wants what has left Drive at `path` put back.
    fn restores(&self, _path: &str) -> bool {
        false
    }
}

impl Local {
    fn md5(&self, place: &Place) -> Result<&str> {
        if let Some(known) = self.md5.get() {
            return Ok(known);
        }
        let md5 = place.folder().open_file(&self.name)?.md5()?;
        Ok(self.md5.get_or_init(|| md5))
    }
}

impl From<Entry> for Local {
    fn from(entry: Entry) -> Self {
        Self {
            name: entry.name(),
            is_folder: entry.is_folder(),
            size: entry.size(),
            stamp: entry.stamp(),
            refusal: entry.refusal(),
            md5: OnceCell::new(),
        }
    }
}

impl Pair<'_> {
    fn is_folder(&self) -> bool {
        self.local.is_some_and(|local| local.is_folder) || self.remote.is_some_and(File::is_folder)
    }
}

impl Place<'_> {
    fn path(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn folder(&self) -> &Folder {
        self.local.expect("a local file, or a download, has a local folder")
    }

    /// `name` with the first number that makes it new to this folder.
    fn numbered(&self, name: &str) -> String {
        let mut numbered = (2..).map(|number| names::tagged(name, &number.to_string()));
        numbered.find(|name| !self.taken.contains(&names::folded(name))).expect("numbers do not run out")
    }
}
