//! Copying between a local folder and a Drive folder.
//!
//! One [`walk`] serves the three tools. In each folder [`pairing`] matches Drive's files to local names,
//! the tool's [`Rules`] choose an [`Action`] for each pair, [`transfer`] carries it out and [`report`] records
//! it. Nothing is kept between runs, and each file is put in place whole together with its modification time,
//! so a run that is killed at any point is finished by the next.

mod markdown;
mod names;
pub mod one_way;
mod pairing;
mod report;
pub mod sync;
mod transfer;
mod walk;

use gatehouse_sdk::Result;
use gatehouse_sdk::drive::Export;
use gatehouse_sdk::files::Folder;

use crate::api::File;

/// What a tool lets the walk do.
#[derive(Default)]
struct Options {
    uploads: bool,
    downloads: bool,
    /// Reports on both sides, even where it copies one way.
    syncs: bool,
    recursive: bool,
    skip_system_files: bool,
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
    /// Milliseconds since 1970.
    modified: i64,
    refusal: Option<String>,
}

/// A local name, and what has it on each side.
struct Pair<'a> {
    name: String,
    local: Option<&'a Local>,
    remote: Option<&'a File>,
}

/// One folder on both sides. A plan creates nothing, so there either side may be missing.
struct Place<'a> {
    /// From the top of the walk, with a final `/` unless it is empty.
    prefix: &'a str,
    local: Option<&'a Folder>,
    remote_id: Option<&'a str>,
    remotes: &'a [File],
}

#[derive(Debug, PartialEq)]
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
    Unchanged,
    Skip,
    Conflict,
}

/// An action and its reason.
type Decision = (Action, &'static str);

trait Rules {
    /// `pair` holds no folder. Any request made is added to `requests`.
    fn decide(&self, pair: &Pair, place: &Place, requests: &mut usize) -> Result<Decision>;
}

impl Options {
    fn export_of(&self, file: &File) -> Option<&Export> {
        self.format.as_ref().filter(|_| file.is_google_type() && !file.is_folder())
    }

    /// Why a Drive file can have no local copy, if it cannot.
    fn without_content(&self, file: &File) -> Option<&'static str> {
        if file.shortcut_details.is_some() {
            return Some("a shortcut");
        }
        let needs_format = file.is_google_type() && !file.is_folder();
        (needs_format && self.format.is_none()).then_some("a Google file, and no format was given")
    }
}

impl Place<'_> {
    fn path(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn folder(&self) -> &Folder {
        self.local.expect("a local file, or a download, has a local folder")
    }
}
