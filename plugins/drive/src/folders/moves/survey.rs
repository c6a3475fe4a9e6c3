//! Finding what was moved or renamed locally: a synced file is gone, and a new one has its content.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gatehouse_sdk::context;
use gatehouse_sdk::files::Folder;

use super::exposure::Arrived;
use crate::folders::by_path::{take, within};
use crate::folders::record::{Record, Synced};
use crate::folders::{Local, MAX_DEPTH, Options};

/// So many of a folder's files, and so many copies of each, are used to guess where it went.
const SAMPLES: usize = 32;

/// Says nothing of where a file came from.
const EMPTY_MD5: &str = "d41d8cd98f00b204e9800998ecf8427e";

/// Paths start at the top, and a folder's ends in `/`.
#[derive(Default)]
pub struct Survey {
    /// The recorded files that are no longer there.
    gone: BTreeMap<String, Synced>,
    /// The files without a record, with the MD5 of those that have the size of one that is gone.
    new: BTreeMap<String, Option<String>>,
    /// The paths in `new` by that MD5.
    copies: HashMap<String, Vec<String>>,
    folders: HashSet<String>,
    /// The folders that are gone and have not been looked for.
    unsought: BTreeSet<String>,
    /// Whether the tree was too large to look through in a part of the call's time.
    pub is_partial: bool,
}

/// The folder's path and the name in it.
pub fn split(path: &str) -> (&str, &str) {
    let path = path.strip_suffix('/').unwrap_or(path);
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// A pass over the local tree. A folder that cannot be read is left to the walk, which reports it.
struct Scan<'a> {
    options: &'a Options,
    enters: &'a dyn Fn(&str) -> bool,
    visit: &'a mut dyn FnMut(&Folder, &str, &[Local]),
    /// It stops when the call has only so many milliseconds left.
    stop_at: u64,
}

impl Scan<'_> {
    /// Says whether it came to the end.
    fn run(&mut self, folder: &Folder, prefix: &str) -> bool {
        if context::time_left() < self.stop_at {
            return false;
        }
        let Ok(entries) = folder.entries() else { return true };
        let locals: Vec<_> = entries.into_iter().map(Local::from).collect();
        (self.visit)(folder, prefix, &locals);
        let goes_deeper = self.options.recursive && prefix.matches('/').count() < MAX_DEPTH;
        locals.iter().filter(|local| local.is_folder && goes_deeper).all(|local| {
            let path = format!("{prefix}{}/", local.name);
            self.options.excludes(&local.name).is_some()
                || !(self.enters)(&path)
                || folder.open_folder(&local.name, false).ok().is_none_or(|inner| self.run(&inner, &path))
        })
    }
}

impl Survey {
    pub fn of(top: &Folder, record: &Record, options: &Options) -> Self {
        let mut survey = Self::default();
        if record.has_files_within("") {
            survey.find_gone(top, record, options);
        }
        if !survey.gone.is_empty() {
            survey.find_new(top, record, options);
            for path in survey.gone.keys().cloned().collect::<Vec<_>>() {
                survey.note_missing_folders(&path);
            }
        }
        survey
    }

    fn find_gone(&mut self, top: &Folder, record: &Record, options: &Options) {
        let visit = &mut |_: &Folder, prefix: &str, locals: &[Local]| {
            let is_gone = |name: &str| {
                locals.binary_search_by(|local| local.name.as_str().cmp(name)).is_err()
                    && options.excludes(name).is_none()
            };
            for folder in record.folders_within(prefix) {
                let child = folder[prefix.len()..].split_once('/').map(|(child, _)| child);
                if child.is_none_or(|child| options.recursive && is_gone(child)) {
                    let pairs = record.pairs(&folder).into_iter();
                    let gone = pairs.filter(|(name, _)| child.is_some() || is_gone(name));
                    self.gone.extend(gone.map(|(name, synced)| (format!("{folder}{name}"), synced)));
                }
            }
        };
        let (enters, stop_at) = (&|path: &str| record.has_files_within(path), context::time_left() / 6 * 5);
        self.is_partial = !Scan { options, enters, visit, stop_at }.run(top, "");
    }

    fn find_new(&mut self, top: &Folder, record: &Record, options: &Options) {
        let sizes: HashSet<_> = self.gone.values().map(|synced| synced.size).collect();
        let visit = &mut |folder: &Folder, prefix: &str, locals: &[Local]| {
            self.folders.insert(prefix.to_owned());
            let recorded = record.pairs(prefix);
            for Local { name, size, .. } in locals.iter().filter(|local| !local.is_folder) {
                if recorded.contains_key(name) || options.excludes(name).is_some() {
                    continue;
                }
                let may_match = sizes.contains(&Some(*size)) || sizes.contains(&None);
                let md5 = may_match.then(|| folder.open_file(name).ok()?.md5().ok()).flatten();
                if let Some(md5) = &md5 {
                    self.copies.entry(md5.clone()).or_default().push(format!("{prefix}{name}"));
                }
                self.new.insert(format!("{prefix}{name}"), md5);
            }
        };
        let stop_at = context::time_left() / 6 * 5;
        if !(Scan { options, enters: &|_| true, visit, stop_at }).run(top, "") {
            self.is_partial = true;
        }
    }

    /// After a partial survey, a folder that was not seen may still be there.
    fn note_missing_folders(&mut self, path: &str) {
        let above = path.match_indices('/').map(|(slash, _)| &path[..=slash]);
        let missing = above.filter(|folder| !self.is_partial && !self.folders.contains(*folder));
        self.unsought.extend(missing.map(str::to_owned));
    }

    /// A folder that is gone, and the new one that holds at least half of its files unchanged. Outer ones come first.
    pub fn next_folder(&mut self, record: &Record) -> Option<(String, String)> {
        while let Some(from) = self.unsought.pop_first() {
            let telling = within(&self.gone, &from).filter(|(_, synced)| synced.md5 != EMPTY_MD5);
            let copies = telling.filter_map(|(below, synced)| Some((below, self.copies.get(&synced.md5)?)));
            let guesses = copies.take(SAMPLES).flat_map(|(below, copies)| {
                copies.iter().filter_map(move |copy| copy.strip_suffix(below)).take(SAMPLES)
            });
            let guesses: BTreeSet<_> =
                guesses.filter(|to| to.ends_with('/') && !record.has_files_within(to)).collect();
            let held = |to: &str| {
                let is_there = |(below, synced): &(&str, &Synced)| {
                    self.new.get(&format!("{to}{below}")).and_then(Option::as_ref) == Some(&synced.md5)
                };
                within(&self.gone, &from).filter(is_there).count()
            };
            let best = guesses.into_iter().map(|to| (held(to), split(to).1 == split(&from).1, to)).max();
            if let Some((held, _, to)) = best
                && 2 * held >= within(&self.gone, &from).count()
            {
                return Some((from, to.to_owned()));
            }
        }
        None
    }

    /// What `to` holds of the file or folder that was at `from`.
    pub fn arrived(&self, from: &str, to: &str) -> Arrived {
        let entry = |synced: &Synced| (synced.id.clone(), synced.md5.clone());
        if !from.ends_with('/') {
            return Arrived {
                synced: self.gone.get(from).map(entry).into_iter().collect(),
                has_others: false,
            };
        }
        let is_there = |(below, _): &(&str, _)| self.new.contains_key(&format!("{to}{below}"));
        let is_other = |(below, _)| !self.gone.contains_key(&format!("{from}{below}"));
        Arrived {
            synced: within(&self.gone, from).filter(is_there).map(|(_, synced)| entry(synced)).collect(),
            has_others: within(&self.new, to).any(is_other),
        }
    }

    /// Drive's folder has followed. What is missing from the new one is now gone from there.
    pub fn folder_moved(&mut self, from: &str, to: &str) {
        for (below, synced) in take(&mut self.gone, from, &|_| true) {
            let path = format!("{to}{below}");
            if self.new.remove(&path).is_none() {
                self.note_missing_folders(&path);
                self.gone.insert(path, synced);
            }
        }
    }

    /// Leaves both folders out of what is still to be matched.
    pub fn set_aside(&mut self, from: &str, to: &str) {
        take(&mut self.gone, from, &|_| true);
        take(&mut self.new, to, &|_| true);
    }

    /// Each file's old and new path, and its Drive id. Among equal files, those that kept their name pair up first.
    pub fn files(&self) -> Vec<(&str, &str, &str)> {
        let (mut moves, mut matched) = (Vec::new(), HashSet::new());
        for by_name in [true, false] {
            let name = |path| if by_name { split(path).1 } else { "" };
            let mut sources = HashMap::<_, Vec<_>>::new();
            for (from, synced) in self.gone.iter().rev().filter(|(from, _)| !matched.contains(from)) {
                if by_name || synced.md5 != EMPTY_MD5 {
                    sources.entry((&synced.md5, name(from))).or_default().push((from, &synced.id));
                }
            }
            for (to, md5) in self.new.iter().filter_map(|(to, md5)| Some((to, md5.as_ref()?))) {
                if !matched.contains(to)
                    && let Some((from, id)) = sources.get_mut(&(md5, name(to))).and_then(Vec::pop)
                {
                    matched.extend([from, to]);
                    moves.push((from.as_str(), to.as_str(), id.as_str()));
                }
            }
        }
        moves
    }
}
