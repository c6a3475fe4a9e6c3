//! `drive_sync_folder`: which side of a pair wins.

use std::collections::HashMap;

use gatehouse_sdk::args::given;
use gatehouse_sdk::drive::Export;
use gatehouse_sdk::{Error, Reply, Result};

use super::markdown::{self, Resolution};
use super::{Action, Decision, Local, Options, Pair, Place, Rules, walk};
use crate::api::File;
use crate::tools::{Direction, SyncFolderArgs};

/// Times this close count as equal, since some filesystems round them.
const TOLERANCE_MS: i64 = 5000;

struct SyncRules {
    direction: Direction,
    use_checksum: bool,
    convert_markdown: bool,
    resolutions: HashMap<String, Resolution>,
}

pub fn run(args: SyncFolderArgs) -> Result<Reply> {
    let resolutions: HashMap<_, _> = serde_json::from_str(given(&args.resolve).unwrap_or("{}"))
        .map_err(|_| Error::usage("each value in resolve must be keep_local or keep_drive"))?;
    let SyncFolderArgs { direction, use_checksum, convert_markdown, .. } = args;
    if !resolutions.is_empty() && !convert_markdown {
        return Err(Error::usage("resolve settles only the conflicts of convert_markdown").with_hint(
            "For another file, copy the side to keep with drive_update_content or drive_download_file.",
        ));
    }
    let options = Options {
        uploads: direction != Direction::Download,
        downloads: direction != Direction::Upload,
        syncs: true,
        recursive: args.recursive,
        skip_system_files: args.skip_system_files,
        format: given(&args.format).map(Export::parse).transpose()?,
        plan_only: args.dry_run,
        progress_in_bytes: false,
    };
    let rules = SyncRules { direction, use_checksum, convert_markdown, resolutions };
    walk::run(&args.folder_path, &args.folder_id, &options, &rules)
}

impl Rules for SyncRules {
    fn decide(&self, pair: &Pair, place: &Place, requests: &mut usize) -> Result<Decision> {
        let name = &*pair.name;
        let decision = match (pair.local, pair.remote) {
            (local, Some(doc)) if markdown::source_name(doc).is_some() => match local {
                Some(_) if self.convert_markdown => markdown::decide(
                    name,
                    place,
                    doc,
                    self.resolutions.get(&place.path(name)).copied(),
                    requests,
                )?,
                _ => (Action::Skip, "a Doc made by convert_markdown, which is never downloaded"),
            },
            (Some(local), Some(remote)) => {
                let same_checksum = match &remote.md5_checksum {
                    Some(md5) if self.use_checksum && local.size == remote.bytes() => {
                        Some(place.folder().open_file(name)?.md5()? == *md5)
                    }
                    _ => None,
                };
                compare(local, remote, same_checksum)?
            }
            (Some(_), None) if self.convert_markdown && markdown::is_markdown(name) => {
                (Action::Publish, "only local")
            }
            (Some(_), None) => (Action::Upload(None), "only local"),
            (None, _) => (Action::Download, "only in Drive"),
        };
        Ok(match (&decision.0, self.direction) {
            (Action::Update | Action::Publish | Action::Settle, Direction::Download) => {
                (Action::Conflict, "the local file is newer, and direction is download")
            }
            (Action::Overwrite, Direction::Upload) => {
                (Action::Conflict, "the Drive file is newer, and direction is upload")
            }
            _ => decision,
        })
    }
}

fn compare(local: &Local, remote: &File, same_checksum: Option<bool>) -> Result<Decision> {
    let lead = local.modified.saturating_sub(remote.modified()?);
    let is_export = remote.is_google_type();
    Ok(match same_checksum {
        Some(true) => (Action::Unchanged, ""),
        _ if lead < -TOLERANCE_MS => (Action::Overwrite, "newer in Drive"),
        _ if lead > TOLERANCE_MS && is_export => {
            (Action::Conflict, "the local export is newer, and never replaces its Google file")
        }
        _ if lead > TOLERANCE_MS => (Action::Update, "newer locally"),
        _ if !is_export && local.size != remote.bytes() => (Action::Conflict, "equal times, different sizes"),
        Some(false) => (Action::Conflict, "equal times, different checksums"),
        None => (Action::Unchanged, ""),
    })
}

#[cfg(test)]
mod tests {
    use gatehouse_sdk::drive::DOC;

    use super::*;

    #[test]
    fn the_newer_side_wins_only_past_the_tolerance() {
        for (lead, size, mime_type, same_checksum, expected) in [
            (5000, 3, "text/plain", None, Action::Unchanged),
            (-5000, 3, "text/plain", None, Action::Unchanged),
            (5001, 3, "text/plain", None, Action::Update),
            (-5001, 3, "text/plain", None, Action::Overwrite),
            (9000, 3, "text/plain", Some(true), Action::Unchanged),
            (0, 4, "text/plain", None, Action::Conflict),
            (0, 3, "text/plain", Some(false), Action::Conflict),
            (0, 4, DOC, None, Action::Unchanged),
            (9000, 4, DOC, None, Action::Conflict),
            (-9000, 4, DOC, None, Action::Overwrite),
        ] {
            let local = Local { modified: 60_000 + lead, size, ..Local::default() };
            let (modified_time, size) = ("1970-01-01T00:01:00Z".into(), "3".into());
            let remote = File { modified_time, size, mime_type: mime_type.into(), ..File::default() };
            assert_eq!(compare(&local, &remote, same_checksum).unwrap().0, expected, "{lead} {mime_type}");
        }
    }
}
