//! `drive_sync_folder`: a file is replaced only if it is unchanged since the last sync.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use gatehouse_sdk::args::given;
use gatehouse_sdk::drive::Export;
use gatehouse_sdk::{Error, Reply, Result};

use super::{Action, Decision, LEFT_DRIVE, Options, Pair, Place, Rules, markdown, walk};
use crate::tools::{Direction, SyncFolderArgs};

/// `resolve` cannot settle it, since this call makes no export of that name.
const EDITED_EXPORT: Decision = (
    Action::Conflict,
    "an earlier export of a Google file was edited: rename it to upload it as a new file, or remove it",
);

/// The caller's answer to a conflict.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
enum Resolution {
    KeepLocal,
    KeepDrive,
}

struct SyncRules {
    direction: Direction,
    convert_markdown: bool,
    /// By path.
    resolutions: BTreeMap<String, Resolution>,
    applied: RefCell<BTreeSet<String>>,
}

pub fn run(args: SyncFolderArgs) -> Result<Reply> {
    let resolutions = serde_json::from_str(given(&args.resolve).unwrap_or("{}"))
        .map_err(|_| Error::usage("each value in resolve must be keep_local or keep_drive"))?;
    let SyncFolderArgs { direction, convert_markdown, .. } = args;
    let options = Options {
        uploads: direction != Direction::Download,
        downloads: direction != Direction::Upload,
        syncs: true,
        recursive: args.recursive,
        include_hidden: args.include_hidden,
        skip_system_files: Some(args.skip_system_files),
        hashes_all: args.use_checksum,
        format: given(&args.format).map(Export::parse).transpose()?,
        plan_only: args.dry_run,
        ..Options::default()
    };
    let rules = SyncRules { direction, convert_markdown, resolutions, applied: RefCell::default() };
    let reply = walk::run(&args.folder_path, &args.folder_id, &options, &rules)?;
    let unused = rules.resolutions.len() - rules.applied.borrow().len();
    Ok(reply.warn(
        (unused > 0).then(|| format!("{unused} of the paths in resolve settled no conflict in this call.")),
    ))
}

impl Rules for SyncRules {
    fn decide(&self, pair: &Pair, place: &Place) -> Result<Decision> {
        let synced = pair.synced.map(|synced| &*synced.md5);
        let is_published = pair.remote.and_then(markdown::source_name).is_some();
        let path = place.path(&pair.name);
        let decision = match (pair.local, pair.remote) {
            (Some(_), None) if pair.has_left_drive && !self.restores(&path) => return Ok(LEFT_DRIVE),
            (Some(local), Some(doc)) if is_published && self.convert_markdown => {
                markdown::decide(local.md5(place)?, synced, doc)?
            }
            _ if is_published => (Action::Skip, "a Doc made by convert_markdown, which is never downloaded"),
            (Some(local), Some(remote)) => compare(local.md5(place)?, remote.md5_checksum.as_deref(), synced),
            (Some(local), None) if synced.is_some() && synced == Some(local.md5(place)?) => {
                (Action::Skip, "an earlier export of a Google file, in another format")
            }
            (Some(_), None) if synced.is_some() => return Ok(EDITED_EXPORT),
            (Some(_), None) if self.convert_markdown && markdown::is_markdown(&pair.name) => {
                (Action::Publish, "only local")
            }
            (Some(_), None) => (Action::Upload(None), "only local"),
            (None, _) => (Action::Download, "only in Drive"),
        };
        let decision = self.within_direction(decision);
        let resolved = match (decision.0, self.resolutions.get(&path)) {
            (Action::Conflict, Some(Resolution::KeepLocal)) if is_published => {
                (Action::Publish, "keep_local")
            }
            (Action::Conflict, Some(Resolution::KeepDrive)) if is_published => (Action::Settle, "keep_drive"),
            (Action::Conflict, Some(Resolution::KeepLocal)) => (Action::Update, "keep_local"),
            (Action::Conflict, Some(Resolution::KeepDrive)) => (Action::Overwrite, "keep_drive"),
            (Action::Compare { replace: false }, Some(Resolution::KeepDrive)) => {
                (Action::Compare { replace: true }, "keep_drive")
            }
            _ => return Ok(decision),
        };
        if self.within_direction(resolved) != resolved {
            return Ok(decision);
        }
        self.applied.borrow_mut().insert(path);
        Ok(resolved)
    }

    fn restores(&self, path: &str) -> bool {
        let restores = self.resolutions.get(path) == Some(&Resolution::KeepLocal);
        if restores {
            self.applied.borrow_mut().insert(path.to_owned());
        }
        restores
    }
}

impl SyncRules {
    fn within_direction(&self, decision: Decision) -> Decision {
        const CHANGED_IN_DRIVE: &str = "changed in Drive, and direction is upload";
        match (decision.0, self.direction) {
            (Action::Settle, Direction::Download) if decision.1.is_empty() => (Action::Unchanged, ""),
            (Action::Update | Action::Publish | Action::Settle, Direction::Download) => {
                (Action::Conflict, "changed locally, and direction is download")
            }
            (Action::Overwrite, Direction::Upload) => (Action::Conflict, CHANGED_IN_DRIVE),
            (Action::Compare { replace: true }, Direction::Upload) => {
                (Action::Compare { replace: false }, CHANGED_IN_DRIVE)
            }
            _ => decision,
        }
    }
}

/// Decides from the MD5 of each side and that at the last sync.
///
/// Drive gives none for a Google file, and its modification time trails an edit by minutes. So only a fresh
/// export can tell whether it has changed.
fn compare(local: &str, remote: Option<&str>, synced: Option<&str>) -> Decision {
    const NEVER_SYNCED: &str = "the two differ and were never synced with each other";
    match (remote, synced) {
        (Some(remote), _) if remote == local => (Action::Unchanged, ""),
        (Some(_), None) => (Action::Conflict, NEVER_SYNCED),
        (Some(_), Some(synced)) if synced == local => (Action::Overwrite, "changed in Drive"),
        (Some(remote), Some(synced)) if synced == remote => (Action::Update, "changed locally"),
        (Some(_), Some(_)) => (Action::Conflict, "changed on both sides"),
        (None, None) => (Action::Compare { replace: false }, NEVER_SYNCED),
        (None, Some(synced)) if synced == local => (Action::Compare { replace: true }, "changed in Drive"),
        (None, Some(_)) => (
            Action::Compare { replace: false },
            "the local export was edited, and never replaces its Google file",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_side_that_is_unchanged_since_the_last_sync_is_replaced() {
        for (local, remote, synced, expected) in [
            ("a", Some("a"), None, Action::Unchanged),
            ("b", Some("b"), Some("a"), Action::Unchanged),
            ("a", Some("b"), Some("a"), Action::Overwrite),
            ("b", Some("a"), Some("a"), Action::Update),
            ("b", Some("c"), Some("a"), Action::Conflict),
            ("a", Some("b"), None, Action::Conflict),
            ("a", None, Some("a"), Action::Compare { replace: true }),
            ("b", None, Some("a"), Action::Compare { replace: false }),
            ("a", None, None, Action::Compare { replace: false }),
        ] {
            assert_eq!(compare(local, remote, synced).0, expected, "{local} {remote:?} {synced:?}");
        }
    }
}
