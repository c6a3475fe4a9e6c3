//! Going through a tree on both sides. An entry that fails is reported, and the walk goes on.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use gatehouse_sdk::files::Folder;
use gatehouse_sdk::{Error, Reply, Result, context, json};

use super::copier::{Copier, Outcome};
use super::moves::{self, Moves};
use super::record::{self, Pairs, Record};
use super::report::Report;
use super::resume::{Allowance, Position, Span};
use super::{
    Action, LEFT_DRIVE, Local, MAX_DEPTH, Options, Pair, Place, Rules, names, pairing, renames, transfer,
};
use crate::api::{self, File};

const DOWNLOADS_AT_ONCE: usize = 16;

/// A call that is killed loses what it has learnt in this many milliseconds, or more if saving is slow.
const SAVE_EVERY: i64 = 1000;

/// The host limits what a call may write, and the last save must still fit.
const MAX_SAVED_BYTES: usize = 128 << 20;

struct Walk<'a> {
    top: &'a Folder,
    copier: Copier<'a>,
    moves: Moves,
    span: Span,
    allowance: Allowance,
    /// The last entry that this call has finished.
    done: Option<Position>,
    out_of_allowance: bool,
    next_save: i64,
    saved_bytes: usize,
    /// Files or bytes that were dealt with, and that were found so far.
    progress: (u64, u64),
}

pub(super) fn run(local: &Folder, remote: &str, options: &Options, rules: &dyn Rules) -> Result<Reply> {
    let top = File::resolve(remote)?;
    top.check_is_live_folder("the Drive item")?;
    if !options.plan_only {
        local.lock()?;
    }
    let record = if options.syncs { Record::load(local, &top.id)? } else { Record::default() };
    let resumed = Position::from_bookmark(&local.bookmark().unwrap_or_default())?;
    let mut copier = Copier { options, rules, record, report: Report::new(options.plan_only) };
    let moves = moves::follow(local, &top.id, &mut copier);
    let mut walk = Walk {
        top: local,
        copier,
        out_of_allowance: moves.is_cut_short,
        moves,
        span: resumed.clone().map_or(Span::Whole, Span::After),
        allowance: Allowance::new(),
        done: None,
        next_save: context::now() + SAVE_EVERY,
        saved_bytes: 0,
        progress: (0, 0),
    };
    walk.list_and_visit(&Position::default(), Some(local), &top.id)?;
    let complete = !walk.has_stopped();
    let mut result = json!({"folderId": top.id, "dry_run": options.plan_only});
    if let Some(position) = resumed {
        // What the earlier calls covered may have changed since, so the rest of the allowance goes to that.
        let mut has_covered_all = false;
        if complete && !options.duplicates {
            walk.span = Span::UpTo(position.clone());
            let visited = walk.list_and_visit(&Position::default(), Some(local), &top.id);
            has_covered_all = visited.is_ok() && !walk.has_stopped();
        }
        if !has_covered_all {
            result["resumedAfter"] = position.path().into();
        }
    }
    walk.finish(complete);
    Ok(walk.copier.report.reply(api::compact(result), complete))
}

/// The entries of a folder. One that is untouched since the last sync has the hash that was recorded then.
fn entries(folder: Option<&Folder>, recorded: &Pairs, options: &Options) -> Result<Vec<Local>> {
    let entries = folder.map_or(Ok(Vec::new()), Folder::entries)?;
    let mut locals: Vec<_> = entries.into_iter().map(Local::from).collect();
    locals.retain(|local| local.name != record::NAME);
    for local in locals.iter_mut().filter(|local| local.stamp.is_some() && !options.hashes_all) {
        if let Some(synced) = recorded.get(&local.name).filter(|synced| synced.stamp == local.stamp) {
            local.md5 = synced.md5.clone().into();
        }
    }
    Ok(locals)
}

impl Walk<'_> {
    /// Each page of the listing is a step of its own, or a long one would leave no room for its files.
    fn list_and_visit(&mut self, at: &Position, local: Option<&Folder>, remote_id: &str) -> Result<()> {
        let (mut left, mut longest_page) = (context::time_left(), 0);
        let files = transfer::list(remote_id, || {
            let now_left = context::time_left();
            (left, longest_page) = (now_left, longest_page.max(left.saturating_sub(now_left)));
            self.must_stop(false) || self.allowance.cannot_fit(longest_page)
        })?;
        match files {
            Some(files) => self.visit(at, local, Some(remote_id), &files),
            None if self.has_stopped() => Ok(()),
            // This call has finished nothing, so the next would get no further.
            None => Err(Error::failed("listing the Drive folder takes longer than one call has")
                .with_hint("Raise the server's --timeout-seconds, or split the folder.")),
        }
    }

    fn visit(
        &mut self,
        at: &Position,
        local: Option<&Folder>,
        remote_id: Option<&str>,
        remotes: &[File],
    ) -> Result<()> {
        let (options, prefix) = (self.copier.options, at.path());
        let recorded = self.copier.record.pairs(&prefix);
        let locals = entries(local, &recorded, options)?;
        let (mut named, mut by_name) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for file in remotes {
            by_name.entry(&*file.name).or_default().push(file);
            match options.local_name(file) {
                Ok(name) => named.push((file, name)),
                Err(reason) if options.downloads && !self.span.starts_inside(at) => {
                    self.copier.report.add(format!("{prefix}{}", file.name), (Action::Skip, reason), None);
                }
                Err(_) => {}
            }
        }
        let folder_id = |name: &str| self.copier.record.folder_id(&format!("{prefix}{name}/"));
        let mut pairs = pairing::pair(&locals, named, &recorded, folder_id);
        let taken = pairs.iter().map(|pair| names::folded(&pair.name)).collect();
        let place = Place { prefix: &prefix, local, remote_id, locals: &locals, remotes: by_name, taken };
        renames::mark_exports(&mut pairs, &recorded, remotes);
        renames::mark_departures(&mut pairs, &recorded, remotes);
        renames::follow_case(&mut pairs, &place, options);
        renames::join(&mut pairs, &recorded, &place, options);
        self.forget_missing(&recorded, &place);

        // An upload says nothing of what only Drive has, nor a download of what is only local.
        pairs.retain(|pair| {
            let Options { syncs, uploads, downloads, .. } = *options;
            let position = at.join(&pair.name, pair.is_folder());
            (syncs || (uploads && pair.local.is_some()) || (downloads && pair.remote.is_some()))
                && self.span.reaches(&position)
                && !self.moves.is_unsettled(&position.path())
        });
        let (folders, files): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.is_folder());
        self.progress.1 += files.iter().map(|pair| self.weight(pair)).sum::<u64>();
        for group in files.chunks(DOWNLOADS_AT_ONCE) {
            self.copy_files(group, at, &place);
        }
        for pair in folders {
            if self.must_stop(false) {
                break;
            }
            let inner = at.join(&pair.name, true);
            if self.copier.admits(pair, &place)
                && let Err(error) = self.descend(pair, &inner, &place)
            {
                self.copier.report.failed(place.path(&pair.name), &error);
            }
            if !self.has_stopped() {
                self.advance(inner);
            }
        }
        Ok(())
    }

    fn forget_missing(&mut self, recorded: &Pairs, place: &Place) {
        let present: HashSet<_> = place.locals.iter().map(|local| local.name.as_str()).collect();
        for name in recorded.keys().filter(|name| !present.contains(name.as_str())) {
            if !self.moves.is_unsettled(&place.path(name)) {
                self.copier.record.remove(place.prefix, name);
            }
        }
        let is_kept = |name: &str| {
            present.contains(name) || self.moves.has_unsettled_within(&format!("{}/", place.path(name)))
        };
        self.copier.record.forget_missing_folders(place.prefix, is_kept);
    }

    fn descend(&mut self, pair: &Pair, at: &Position, place: &Place) -> Result<()> {
        if at.depth() > MAX_DEPTH {
            return Err(Error::usage(format!("folders are nested past the limit of {MAX_DEPTH}")));
        }
        let (prefix, path) = (at.path(), place.path(&pair.name));
        if pair.remote.is_none() && self.copier.record.has_folder(&prefix) {
            if !self.copier.rules.restores(&path) {
                self.copier.report.add(path, LEFT_DRIVE, None);
                return Ok(());
            }
            // If the call were killed, the old id would keep the new Drive folder from pairing up.
            self.copier.record.forget_folder(&prefix);
            self.saved_bytes += self.save_record()?;
        }
        let Options { plan_only, syncs, .. } = *self.copier.options;
        let local = match pair.local {
            None if plan_only => None,
            seen => Some(Rc::new(place.folder().open_folder(&pair.name, seen.is_none())?)),
        };
        // Another call may have this subfolder as its top.
        if let Some(folder) = local.as_ref().filter(|_| !plan_only) {
            folder.lock()?;
        }
        let id = match pair.remote {
            Some(remote) => remote.id.clone(),
            None if plan_only => return self.visit(at, local.as_deref(), None, &[]),
            None => transfer::create_folder(&pair.name, place.remote_id)?,
        };
        if let Some(folder) = local.as_ref().filter(|_| syncs) {
            self.copier.record.set_folder_id(&prefix, &id);
            if pair.local.is_some() {
                self.copier.record.enter(&prefix, folder, &id)?;
            }
        }
        let visited = match pair.remote {
            Some(_) => self.list_and_visit(at, local.as_deref(), &id),
            None => self.visit(at, local.as_deref(), Some(&id), &[]),
        };
        visited.and(self.copier.record.leave(&prefix, !plan_only))
    }

    /// Uploads go one by one, and downloads together at the end.
    fn copy_files(&mut self, pairs: &[&Pair], at: &Position, place: &Place) {
        let (mut outcomes, mut waiting) = (Vec::new(), 0);
        for pair in pairs {
            if self.must_stop(!outcomes.is_empty()) {
                break;
            }
            match outcomes.push_mut(self.copier.start(pair, place)) {
                Outcome::Waiting(_) => waiting += self.weight(pair),
                _ => self.report_progress(self.weight(pair)),
            }
        }
        self.copier.finish_downloads(&mut outcomes, place);
        let finished = outcomes.iter().take_while(|outcome| matches!(outcome, Outcome::Finished)).count();
        if waiting > 0 {
            self.report_progress(waiting);
        }
        if let Some(last) = pairs[..finished].last() {
            self.advance(at.join(&last.name, false));
        }
    }

    fn report_progress(&mut self, more: u64) {
        self.progress.0 += more;
        context::progress(self.progress.0, Some(self.progress.1), None);
    }

    fn weight(&self, pair: &Pair) -> u64 {
        if self.copier.options.progress_in_bytes { pair.remote.map_or(0, File::bytes) } else { 1 }
    }

    fn has_stopped(&self) -> bool {
        self.out_of_allowance || self.copier.report.is_blocked
    }

    /// A call finishes at least one entry, so that repeating it always comes to an end.
    fn must_stop(&mut self, has_started_one: bool) -> bool {
        let may_stop = has_started_one || self.done.is_some() || matches!(self.span, Span::UpTo(_));
        self.out_of_allowance |= self.allowance.is_spent() && may_stop;
        self.has_stopped()
    }

    fn advance(&mut self, done: Position) {
        let start = context::now();
        if start >= self.next_save {
            // A failure here comes up again in `finish`, which reports it.
            if self.saved_bytes < MAX_SAVED_BYTES {
                self.saved_bytes += self.save_record().unwrap_or(0);
            }
            if !matches!(self.span, Span::UpTo(_)) {
                _ = self.top.set_bookmark(Some(&done.to_bookmark()));
            }
            let end = context::now();
            self.next_save = end + SAVE_EVERY.max(20 * (end - start));
        }
        self.done = Some(done);
    }

    fn save_record(&mut self) -> Result<usize> {
        if self.copier.options.plan_only { Ok(0) } else { self.copier.record.save(self.top) }
    }

    fn finish(&mut self, complete: bool) {
        if self.copier.record.was_damaged {
            self.copier
                .report
                .warn("The record of earlier syncs was unreadable, so files that differ are conflicts.");
        }
        if let Err(error) = self.save_record() {
            let error = error.context(
                "the sync could not be recorded, so the next change to its files will be a conflict",
            );
            self.copier.report.failed(record::NAME.to_owned(), &error);
        }
        // A call that finished nothing leaves the bookmark where it was.
        if complete || self.done.is_some() {
            let bookmark = self.done.as_ref().filter(|_| !complete).map(Position::to_bookmark);
            if let Err(failure) = self.top.set_bookmark(bookmark.as_deref()) {
                let error = Error::from(failure).context("the next call cannot go on from here");
                self.copier.report.failed(".".to_owned(), &error);
            }
        }
    }
}
