//! Going through a folder on both sides. An entry that fails is reported, and the walk goes on.

use gatehouse_sdk::drive::FOLDER;
use gatehouse_sdk::files::{Entry, Folder};
use gatehouse_sdk::{Error, Reply, Result, context, json};

use super::report::Report;
use super::transfer::{self, Download};
use super::{Action, Decision, Local, Options, Pair, Place, Rules, markdown, names, pairing};
use crate::api::{self, FILE_FIELDS, File};
use crate::{paging, query};

/// The host ends a call at 2,000 requests, with no report. This leaves room to finish the step in hand.
const MAX_REQUESTS: usize = 1950 - 2 * paging::MAX_PAGES;
const OUT_OF_REQUESTS: &str = "Stopped at the limit of requests for one call. Run it again to go on, \
                               or take the subfolders one at a time.";
const MAX_DEPTH: usize = 32;
const DOWNLOADS_AT_ONCE: usize = 16;

struct Walk<'a> {
    options: &'a Options,
    rules: &'a dyn Rules,
    report: Report,
    requests: usize,
    /// Files or bytes that were dealt with, and that were found so far.
    progress: (u64, u64),
}

pub(super) fn run(local: &Folder, remote: &str, options: &Options, rules: &dyn Rules) -> Result<Reply> {
    let top = File::resolve(remote)?;
    if !top.is_folder() {
        return Err(
            Error::usage("the Drive item is not a folder").with_hint("Find one with drive_list_files.")
        );
    }
    if top.trashed {
        return Err(
            Error::usage("the Drive folder is in the trash").with_hint("Restore it with drive_restore_file.")
        );
    }
    let mut walk = Walk { options, rules, report: Report::default(), requests: 0, progress: (0, 0) };
    let remotes = walk.children(&top.id)?;
    walk.visit(&Place { prefix: "", local: Some(local), remote_id: Some(&top.id), remotes: &remotes })?;
    Ok(walk.report.reply(api::compact(json!({"folderId": top.id, "dry_run": options.plan_only}))))
}

impl Walk<'_> {
    fn children(&mut self, folder_id: &str) -> Result<Vec<File>> {
        let request = api::list(&format!("{} and {}", query::in_folder(folder_id), query::NOT_TRASHED), None)
            .param("fields", format!("nextPageToken,incompleteSearch,files({FILE_FIELDS})"));
        let mut files: Vec<File> = paging::all(request, "files", 1000, &mut self.requests)?;
        files.sort_by(|a, b| (&a.created_time, &a.id).cmp(&(&b.created_time, &b.id)));
        // A file can come on two pages if the folder changes in between.
        files.dedup_by(|a, b| a.id == b.id);
        Ok(files)
    }

    fn visit(&mut self, place: &Place) -> Result<()> {
        let entries = place.local.map_or(Ok(Vec::new()), Folder::entries)?;
        let locals: Vec<_> = entries.into_iter().map(Local::from).collect();
        let (mut named, mut bare) = (Vec::new(), Vec::new());
        for file in place.remotes {
            match self.local_name(file) {
                Ok(name) => named.push((file, name)),
                Err(reason) => bare.push((file, reason)),
            }
        }
        for (file, reason) in bare.into_iter().filter(|_| self.options.downloads) {
            self.note(place.path(&file.name), &(Action::Skip, reason));
        }
        let mut pairs = pairing::pair(&locals, named);
        pairs.retain(|pair| self.is_concerned(pair));
        let (folders, files): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.is_folder());
        self.progress.1 += files.iter().map(|pair| self.weight(pair)).sum::<u64>();
        let is_free = |name: &str| {
            !pairs.iter().any(|pair| pair.name == name) && !locals.iter().any(|local| local.name == name)
        };
        for group in files.chunks(DOWNLOADS_AT_ONCE) {
            self.copy_files(group, place, &is_free);
        }
        for pair in folders {
            if self.admits(pair, place)
                && let Err(error) = self.descend(pair, place)
            {
                self.report.failed(place.path(&pair.name), &error);
            }
        }
        Ok(())
    }

    /// The name that a Drive file asks for, or why it can have no local copy.
    fn local_name(&self, file: &File) -> Result<String, &'static str> {
        // The tool that can replace a Markdown file must know the Doc that was made from it.
        if let Some(name) = markdown::source_name(file).filter(|_| self.options.syncs) {
            return Ok(name);
        }
        match self.options.without_content(file) {
            Some(reason) => Err(reason),
            None => Ok(self
                .options
                .export_of(file)
                .map_or(file.name.clone(), |export| export.file_name(&file.name))),
        }
    }

    /// An upload says nothing of what only Drive has, nor a download of what is only local.
    fn is_concerned(&self, pair: &Pair) -> bool {
        let Options { syncs, uploads, downloads, .. } = *self.options;
        syncs || (uploads && pair.local.is_some()) || (downloads && pair.remote.is_some())
    }

    /// Whether to go on with `pair`. If not, the report says why.
    fn admits(&mut self, pair: &Pair, place: &Place) -> bool {
        if self.requests >= MAX_REQUESTS {
            self.report.stopped.get_or_insert(OUT_OF_REQUESTS);
        }
        if self.report.stopped.is_some() {
            return false;
        }
        let path = place.path(&pair.name);
        if let Some(refusal) = pair.local.and_then(|local| local.refusal.as_ref()) {
            self.report.failed(path, &Error::usage(refusal));
            return false;
        }
        let reason = match pair {
            _ if self.options.skip_system_files && names::is_system_file(&pair.name) => "a system file",
            _ if pair.is_folder() && !self.options.recursive => "a folder, and recursive is not set",
            Pair { remote: None, .. } if !self.options.uploads => "only local, and direction is download",
            Pair { local: None, .. } if !self.options.downloads => "only in Drive, and direction is upload",
            _ => return true,
        };
        self.note(path, &(Action::Skip, reason));
        false
    }

    fn descend(&mut self, pair: &Pair, place: &Place) -> Result<()> {
        let prefix = place.path(&pair.name) + "/";
        if prefix.matches('/').count() > MAX_DEPTH {
            return Err(Error::usage(format!("folders are nested past the limit of {MAX_DEPTH}")));
        }
        let plan_only = self.options.plan_only;
        let remotes = pair.remote.map_or(Ok(Vec::new()), |remote| self.children(&remote.id))?;
        let local = match pair.local {
            None if plan_only => None,
            seen => Some(place.folder().open_folder(&pair.name, seen.is_none())?),
        };
        let remote_id = match pair.remote {
            Some(remote) => Some(remote.id.clone()),
            None if plan_only => None,
            None => {
                self.requests += 1;
                let request = api::create(json!({"name": pair.name, "mimeType": FOLDER}), place.remote_id);
                Some(request.send_json::<File>()?.id)
            }
        };
        self.visit(&Place {
            prefix: &prefix,
            local: local.as_ref(),
            remote_id: remote_id.as_deref(),
            remotes: &remotes,
        })
    }

    /// Uploads go one by one, and downloads together at the end.
    fn copy_files(&mut self, pairs: &[&Pair], place: &Place, is_free: &dyn Fn(&str) -> bool) {
        let mut downloads = Vec::new();
        for pair in pairs {
            let started = if self.admits(pair, place) { self.start(pair, place, is_free) } else { Ok(None) };
            match started {
                Ok(Some(download)) => downloads.push(download),
                Ok(None) => self.advance(pair),
                Err(error) => {
                    self.report.failed(place.path(&pair.name), &error);
                    self.advance(pair);
                }
            }
        }
        for (download, outcome) in downloads.iter().zip(Download::finish_all(&downloads, place)) {
            let (path, id) = (place.path(&download.name), download.pair.remote.map(|remote| &*remote.id));
            match outcome {
                Ok(()) => self.report.done(path, &(Action::Download, ""), id),
                Err(error) => self.report.failed(path, &error),
            }
            self.advance(download.pair);
        }
    }

    /// Does what the rules say for one file, except that a download is only opened.
    fn start<'p>(
        &mut self,
        pair: &'p Pair<'p>,
        place: &Place,
        is_free: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Download<'p>>> {
        let decision = self.rules.decide(pair, place, &mut self.requests)?;
        let (name, path) = (&*pair.name, place.path(&pair.name));
        if self.options.plan_only {
            self.report.planned(path, &decision);
            return Ok(None);
        }
        let remote = || pair.remote.expect("the action is on a Drive file");
        let id = match &decision.0 {
            action @ (Action::Download | Action::Overwrite) => {
                self.requests += 1;
                return Download::open(pair, action, place, self.options, is_free).map(Some);
            }
            Action::Upload(google_type) => {
                self.requests += 1;
                Some(transfer::upload(name, place, *google_type)?)
            }
            Action::Update => {
                self.requests += 1;
                transfer::update(name, place, remote())?;
                Some(remote().id.clone())
            }
            Action::Publish => Some(markdown::publish(name, place, pair.remote, &mut self.requests)?),
            Action::Settle => markdown::settle(name, place, remote(), &mut self.requests).map(|()| None)?,
            Action::Unchanged | Action::Skip | Action::Conflict => None,
        };
        self.report.done(path, &decision, id.as_deref());
        Ok(None)
    }

    fn note(&mut self, path: String, decision: &Decision) {
        if self.options.plan_only {
            self.report.planned(path, decision)
        } else {
            self.report.done(path, decision, None)
        }
    }

    fn weight(&self, pair: &Pair) -> u64 {
        if self.options.progress_in_bytes { pair.remote.map_or(0, File::bytes) } else { 1 }
    }

    fn advance(&mut self, pair: &Pair) {
        self.progress.0 += self.weight(pair);
        context::progress(self.progress.0, Some(self.progress.1), None);
    }
}

impl Pair<'_> {
    fn is_folder(&self) -> bool {
        self.local.is_some_and(|local| local.is_folder) || self.remote.is_some_and(File::is_folder)
    }
}

impl From<Entry> for Local {
    fn from(entry: Entry) -> Self {
        Self {
            name: entry.name(),
            is_folder: entry.is_folder(),
            size: entry.size(),
            modified: entry.modified(),
            refusal: entry.refusal(),
        }
    }
}
