//! What a fence says before anything is looked up.

use std::fmt;

use super::entry::{Area, Entry};

/// The entries of one flag or policy key.
#[derive(Clone, Debug, PartialEq)]
pub struct List {
    /// The flag, or the key and its policy.
    pub source: String,
    pub entries: Vec<Entry>,
}

/// Every list holds, so a further one can only tighten the fence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fence {
    pub within: Vec<List>,
    pub never: Vec<List>,
    pub write_within: Vec<List>,
}

impl List {
    pub fn has(&self, entry: &Entry) -> bool {
        self.entries.contains(entry)
    }

    /// Those that name items of `area`.
    pub fn items(&self, area: Area) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.area() == Some(area) && **entry != Entry::Whole(area))
    }

    pub fn folders(&self) -> Vec<&str> {
        let ids = self.entries.iter().filter_map(|entry| match entry {
            Entry::Folder(folder) => Some(folder.id.as_str()),
            _ => None,
        });
        ids.collect()
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> = self.entries.iter().map(ToString::to_string).collect();
        f.write_str(&entries.join(", "))
    }
}

/// The lists that allow less than all of `area`.
pub fn narrowing(lists: &[List], area: Area) -> impl DoubleEndedIterator<Item = &List> {
    lists.iter().filter(move |list| !list.has(&Entry::Whole(area)))
}

impl Fence {
    pub fn and(&self, other: &Self) -> Self {
        Self {
            within: [&self.within[..], &other.within].concat(),
            never: [&self.never[..], &other.never].concat(),
            write_within: [&self.write_within[..], &other.write_within].concat(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lists().next().is_none()
    }

    pub fn lists(&self) -> impl Iterator<Item = &List> {
        self.within.iter().chain(&self.never).chain(&self.write_within)
    }

    /// Why nothing of `area` exists, if that is so.
    pub fn closes(&self, area: Area) -> Option<String> {
        let name = area.name();
        let unnamed = narrowing(&self.within, area).find(|list| list.items(area).next().is_none());
        let barred = self.never.iter().find(|list| list.has(&Entry::Whole(area)));
        let unnamed = unnamed.map(|list| format!("{} names nothing in {name}", list.source));
        unnamed.or(barred.map(|list| format!("{} switches {name} off", list.source)))
    }

    /// Why nothing in `area` can be changed, if that is so.
    pub fn freezes(&self, area: Area) -> Option<String> {
        let mut lists = narrowing(&self.write_within, area);
        let unnamed = lists.find(|list| list.items(area).next().is_none() && !list.has(&Entry::Created));
        unnamed.map(|list| format!("{} names nothing in {}", list.source, area.name()))
    }

    /// Whether only listed items of `area` exist.
    pub fn confines(&self, area: Area) -> bool {
        narrowing(&self.within, area).next().is_some()
    }

    /// Whether some items of `area` do not exist.
    pub fn hides(&self, area: Area) -> bool {
        let mut barred = self.never.iter().flat_map(|list| &list.entries);
        self.confines(area) || barred.any(|entry| entry.area() == Some(area))
    }

    /// Whether some items of `area` cannot be changed.
    pub fn restricts(&self, area: Area) -> bool {
        self.hides(area) || narrowing(&self.write_within, area).next().is_some()
    }
}
