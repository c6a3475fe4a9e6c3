//! Doing what the rules say for each file, and putting the outcome in the report and the record.

use gatehouse_sdk::{Error, Result};

use super::record::{Record, Synced};
use super::report::Report;
use super::transfer::{self, Download};
use super::{Action, Options, Pair, Place, Rules, markdown};
use crate::api::File;

pub(super) struct Copier<'a> {
    pub options: &'a Options,
    pub rules: &'a dyn Rules,
    pub record: Record,
    pub report: Report,
}

/// Where one file stands.
pub(super) enum Outcome<'a> {
    /// It is in the report, perhaps as a failure.
    Finished,
    Waiting(Box<Download<'a>>),
    /// It failed for a reason that holds for every file, so the next call must begin with it.
    Blocked,
}

impl Copier<'_> {
    /// Whether to go on with `pair`. If not, the report says why.
    pub fn admits(&mut self, pair: &Pair, place: &Place) -> bool {
        let path = place.path(&pair.name);
        let excluded = self.options.excludes(&pair.name);
        if let Some(refusal) =
            pair.local.and_then(|local| local.refusal.as_ref()).filter(|_| excluded.is_none())
        {
            self.report.failed(path, &Error::usage(refusal));
            return false;
        }
        let reason = match (excluded, pair) {
            (Some(reason), _) => reason,
            _ if pair.is_folder() && !self.options.recursive => "a folder, and recursive is not set",
            (_, Pair { remote: None, .. }) if !self.options.uploads => {
                "only local, and direction is download"
            }
            (_, Pair { local: None, .. }) if !self.options.downloads => {
                "only in Drive, and direction is upload"
            }
            _ => return true,
        };
        self.report.add(path, (Action::Skip, reason), None);
        false
    }

    /// Deals with one file, except that a download is only opened.
    pub fn start<'p>(&mut self, pair: &'p Pair<'p>, place: &Place) -> Outcome<'p> {
        if !self.admits(pair, place) {
            return Outcome::Finished;
        }
        self.act(pair, place).unwrap_or_else(|error| self.fail(pair, place, &error))
    }

    /// Fetches the waiting downloads all at once, and puts each in place unless it failed.
    pub fn finish_downloads(&mut self, outcomes: &mut [Outcome], place: &Place) {
        let waiting = outcomes.iter().filter_map(|outcome| match outcome {
            Outcome::Waiting(download) => Some(&**download),
            _ => None,
        });
        let mut answers = Download::fetch_all(waiting).into_iter();
        for outcome in outcomes {
            let Outcome::Waiting(download) = outcome else { continue };
            let answer = answers.next().expect("the host answers every request");
            *outcome = match answer.and_then(|()| self.put_in_place(download, place)) {
                Ok(()) => Outcome::Finished,
                Err(error) => self.fail(download.pair, place, &error),
            };
        }
    }

    fn act<'p>(&mut self, pair: &'p Pair<'p>, place: &Place) -> Result<Outcome<'p>> {
        let (name, path) = (&*pair.name, place.path(&pair.name));
        let (action, reason) = self.rules.decide(pair, place)?;
        if let Some(old_name) = pair.old_name {
            self.rename(pair, old_name, place)?;
            if action == Action::Unchanged {
                return Ok(Outcome::Finished);
            }
        }
        let remote = || pair.remote.expect("the action is on a Drive file");
        let (id, md5) = match action {
            Action::Compare { .. } | Action::Download | Action::Overwrite
                if !self.options.plan_only || matches!(action, Action::Compare { .. }) =>
            {
                return Ok(Outcome::Waiting(
                    Download::open(pair, (action, reason), place, self.options)?.into(),
                ));
            }
            _ if self.options.plan_only => (None, None),
            Action::Upload(google_type) => {
                let (id, md5) = transfer::upload(name, place, google_type)?;
                (Some(id), Some(md5))
            }
            Action::Update => return self.update(pair, remote(), place).map(|()| Outcome::Finished),
            Action::Publish => {
                let (id, md5) = markdown::publish(name, place, pair.remote)?;
                (Some(id), Some(md5))
            }
            Action::Settle => (Some(remote().id.clone()), Some(markdown::settle(name, place, remote())?)),
            Action::Unchanged => {
                (Some(remote().id.clone()), pair.local.and_then(|local| local.md5.get().cloned()))
            }
            _ => (None, None),
        };
        if let (Some(id), Some(md5)) = (&id, md5) {
            self.remember(pair, place, id, md5, None);
        }
        self.report.add(path, (action, reason), id.as_deref());
        Ok(Outcome::Finished)
    }

    fn rename(&mut self, pair: &Pair, old_name: &str, place: &Place) -> Result<()> {
        if !self.options.plan_only {
            place.folder().rename_file(old_name, &pair.name)?;
            self.record.move_file((place.prefix, old_name), (place.prefix, &pair.name));
        }
        self.report.renamed(place.path(&pair.name), place.path(old_name), "renamed in Drive");
        Ok(())
    }

    fn update(&mut self, pair: &Pair, remote: &File, place: &Place) -> Result<()> {
        let update = transfer::update(&pair.name, place, remote)?;
        self.remember(pair, place, &remote.id, update.md5.clone(), None);
        self.report.add(place.path(&pair.name), (Action::Update, ""), Some(&remote.id));
        let copies = update.save_overtaken(&pair.name, place).map_err(|error| {
            error
                .context("it was uploaded, but an edit that reached Drive at that moment may be only in its history")
                .with_hint("Look for such an edit with drive_list_revisions.")
        })?;
        for copy in copies {
            let reason = "an edit that reached Drive during the upload, saved as this copy";
            self.report.add(place.path(&copy), (Action::Conflict, reason), None);
        }
        Ok(())
    }

    fn put_in_place(&mut self, download: &Download, place: &Place) -> Result<()> {
        let (pair, (action, reason)) = (download.pair, download.decision);
        let remote = pair.remote.expect("a download has a Drive file");
        let md5 = match &remote.md5_checksum {
            Some(md5) => md5.clone(),
            None => download.md5()?,
        };
        let is_equal = pair.local.and_then(|local| local.md5.get()) == Some(&md5);
        let action = match action {
            Action::Compare { .. } if is_equal => Action::Unchanged,
            Action::Compare { replace: true } => Action::Overwrite,
            Action::Compare { replace: false } => Action::Conflict,
            other => other,
        };
        let saves = matches!(action, Action::Download | Action::Overwrite);
        if saves && !self.options.plan_only {
            download.commit(place)?;
        }
        if action != Action::Conflict {
            self.remember(pair, place, &remote.id, md5, saves.then(|| download.size()));
        }
        self.report.add(place.path(&download.name), (action, reason), Some(&remote.id));
        if saves
            && self.options.export_of(remote).is_some_and(|export| remote.loses_sheets_as(&export.mime_type))
        {
            self.report.mark_first_sheet_only();
        }
        Ok(())
    }

    /// `written` is the size of the local file if this call has written it, so that its listing no longer holds.
    fn remember(&mut self, pair: &Pair, place: &Place, id: &str, md5: String, written: Option<u64>) {
        if self.options.syncs {
            let stamp = pair.local.filter(|_| written.is_none()).and_then(|local| local.stamp.clone());
            let size = written.or(pair.local.map(|local| local.size));
            self.record.set(place.prefix, &pair.name, Synced { id: id.to_owned(), md5, size, stamp });
        }
    }

    fn fail(&mut self, pair: &Pair, place: &Place, error: &Error) -> Outcome<'static> {
        // The stamp may have hidden a change, so the next run hashes the file.
        self.record.forget_stamp(place.prefix, &pair.name);
        if self.report.failed(place.path(&pair.name), error) { Outcome::Blocked } else { Outcome::Finished }
    }
}
