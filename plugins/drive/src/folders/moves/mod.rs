//! Making in Drive the moves and renames that were made locally, before the walk compares the two sides.
//!
//! A move changes no content. Where one cannot be followed, the walk copies each side's file to the other.

mod exposure;
mod survey;
mod tree;

use std::collections::BTreeSet;

use gatehouse_sdk::files::Folder;
use gatehouse_sdk::{Class, Error, Result, json};

use self::exposure::{Arrived, has_more_readers};
use self::survey::{Survey, split};
use self::tree::{Listing, Tree};
use super::copier::Copier;
use super::resume::Allowance;
use crate::api::{self, File};
use crate::upload::{extension, stem};

#[derive(Default)]
pub(super) struct Moves {
    /// Both ends of each move that failed or was only planned. The walk leaves them alone.
    unsettled: BTreeSet<String>,
    /// Whether the call has spent its allowance with moves still to make.
    pub is_cut_short: bool,
}

impl Moves {
    /// A folder's `path` ends in `/`.
    pub fn is_unsettled(&self, path: &str) -> bool {
        self.unsettled.contains(path)
    }

    pub fn has_unsettled_within(&self, folder: &str) -> bool {
        self.unsettled.range(folder.to_owned()..).next().is_some_and(|path| path.starts_with(folder))
    }
}

struct Mover<'a, 'c> {
    copier: &'a mut Copier<'c>,
    tree: Tree<'a>,
    allowance: Allowance,
    has_moved: bool,
    moves: Moves,
}

/// What became of one move.
#[derive(PartialEq)]
enum Fate {
    Followed,
    /// Drive has changed so that it no longer fits, or it would share more than the local files.
    Dropped,
    Unsettled,
}

pub(super) fn follow(top: &Folder, top_id: &str, copier: &mut Copier) -> Moves {
    let options = copier.options;
    if !(options.syncs && options.uploads) {
        return Moves::default();
    }
    let mut survey = Survey::of(top, &copier.record, options);
    if survey.is_partial {
        copier
            .report
            .warn("The local tree is too large to look through for moves, so a moved file may be copied.");
    }
    let (tree, allowance) = (Tree::new(top_id, options), Allowance::new());
    let mut mover = Mover { copier, tree, allowance, has_moved: false, moves: Moves::default() };
    while !mover.must_stop()
        && let Some((from, to)) = survey.next_folder(&mover.copier.record)
    {
        match mover.follow(&from, &to, None, &survey.arrived(&from, &to)) {
            Fate::Followed => survey.folder_moved(&from, &to),
            Fate::Unsettled => survey.set_aside(&from, &to),
            Fate::Dropped => {}
        }
    }
    for (from, to, id) in survey.files() {
        if mover.must_stop() {
            break;
        }
        mover.follow(from, to, Some(id), &survey.arrived(from, to));
    }
    mover.moves
}

impl Mover<'_, '_> {
    fn must_stop(&self) -> bool {
        self.moves.is_cut_short || self.copier.report.is_blocked
    }

    /// `id` is that of a file. A folder is found by its path.
    fn follow(&mut self, from: &str, to: &str, id: Option<&str>, arrived: &Arrived) -> Fate {
        let moved = match self.allowance.is_spent() {
            true if self.has_moved => {
                self.moves.is_cut_short = true;
                return Fate::Unsettled;
            }
            // The walk must still run, or repeating the call would never come to an end.
            true => Err(Error::new(Class::Retryable, "the call had no time left")),
            false => self.move_in_drive(from, to, id, arrived),
        };
        let [old, new] = [from, to].map(|path| path.trim_end_matches('/').to_owned());
        let Copier { options, record, report, .. } = &mut *self.copier;
        match moved {
            Ok(false) => return Fate::Dropped,
            Ok(true) => {
                report.renamed(
                    new,
                    old,
                    if split(from).0 == split(to).0 { "renamed locally" } else { "moved locally" },
                );
                if !options.plan_only {
                    self.has_moved = true;
                    if id.is_some() {
                        record.move_file(split(from), split(to));
                    } else {
                        record.move_folder(from, to);
                        self.tree.forget();
                    }
                    return Fate::Followed;
                }
                report.warn("The plan leaves out any further change to what it moves or renames.");
            }
            Err(error) => {
                self.tree.forget();
                report.failed(
                    new,
                    &error.context("it was moved or renamed locally, and Drive has not followed"),
                );
            }
        }
        self.moves.unsettled.extend([from.to_owned(), to.to_owned()]);
        Fate::Unsettled
    }

    /// Says whether the item is at `to` in Drive, or in a plan would be.
    fn move_in_drive(&mut self, from: &str, to: &str, id: Option<&str>, arrived: &Arrived) -> Result<bool> {
        let ((old_folder, old_name), (new_folder, new_name)) = (split(from), split(to));
        let record = &self.copier.record;
        let (source, target) = (self.tree.folder(old_folder, record)?, self.tree.folder(new_folder, record)?);
        let folder_id = record.folder_id(from);
        let Some(file) = find(source.as_deref(), id, old_name, folder_id) else {
            // Someone has made the same move in Drive, or a call has and was then killed.
            return Ok(find(target.as_deref(), id, new_name, folder_id).is_some());
        };
        let is_taken = target.as_ref().is_some_and(|target| target.is_taken(new_name, file));
        if is_taken || !self.fits(file, old_name, new_name) || self.has_left_drive(new_folder)? {
            return Ok(false);
        }
        let destination = self.tree.nearest(new_folder, &self.copier.record)?;
        let origin = source.as_ref().map_or("", |source| &source.id);
        if destination.id != origin
            && has_more_readers(&destination.id, &[&file.id])?
            && !arrived.is_all_of(file)?
        {
            return Ok(false);
        }
        if arrived.has_others && has_more_readers(&file.id, &[origin, &destination.id])? {
            return Err(Error::usage(
                "its Drive folder is shared, and the new local folder holds other files too",
            )
            .with_hint(
                "Ask the user. To share those files too, make the same move or rename in Drive. To keep them \
                     private, create the old local folder again, empty. Then sync again.",
            ));
        }
        if self.copier.options.plan_only {
            return Ok(true);
        }
        let mut body = json!({"modifiedTime": file.modified_time});
        if new_name != old_name {
            // An export's extension is no part of its Google file's name.
            let adds_extension = is_exported(file) && !file.name.ends_with(extension(new_name));
            body["name"] = if adds_extension { stem(new_name) } else { new_name }.into();
        }
        let mut request = api::on_file("drive.files.update", &file.id).param("fields", "id").json(&body);
        if let Some(source) = source.as_ref().filter(|_| old_folder != new_folder) {
            request = request
                .param("addParents", &self.tree.make(new_folder, &self.copier.record)?.id)
                .param("removeParents", &source.id);
        }
        File::written(request).map(|_| true)
    }

    /// A Google file follows only the export that this call would make of it.
    fn fits(&self, file: &File, old_name: &str, new_name: &str) -> bool {
        let is_its = |own: String| [old_name, new_name].iter().all(|name| extension(name) == extension(&own));
        !is_exported(file) || self.copier.options.local_name(file).is_ok_and(is_its)
    }

    /// Whether `folder` is, or lies in, a synced folder that Drive no longer has. The walk reports that one.
    fn has_left_drive(&mut self, folder: &str) -> Result<bool> {
        for (slash, _) in folder.match_indices('/') {
            if self.tree.folder(&folder[..=slash], &self.copier.record)?.is_none() {
                return Ok(self.copier.record.has_folder(&folder[..=slash]));
            }
        }
        Ok(false)
    }
}

fn find<'a>(
    folder: Option<&'a Listing>,
    id: Option<&str>,
    name: &str,
    folder_id: Option<&str>,
) -> Option<&'a File> {
    match id {
        Some(id) => folder?.file(id),
        None => folder?.subfolder(name, folder_id),
    }
}

fn is_exported(file: &File) -> bool {
    file.is_google_type() && !file.is_folder()
}
