//! Stopping before the host's limits end a call, and going on from there in the next.

use gatehouse_sdk::{Error, Result, Value, context};
use serde::{Deserialize, Serialize};

use crate::paging;

const VERSION: u64 = 1;

/// Enough to finish the step in hand.
const RESERVED_REQUESTS: u32 = 2 * paging::MAX_PAGES as u32 + 50;

/// The way from the top to an entry: each name, and whether it is a folder's. Positions sort as the walk goes,
/// by name and files first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(Vec<(bool, String)>);

#[derive(Serialize, Deserialize)]
struct Bookmark {
    version: u64,
    after: Position,
}

impl Position {
    pub fn join(&self, name: &str, is_folder: bool) -> Self {
        Self([&self.0[..], &[(is_folder, name.to_owned())]].concat())
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// A folder's path ends in `/`, except that of the top.
    pub fn path(&self) -> String {
        self.0
            .iter()
            .flat_map(|(is_folder, name)| [name.as_str(), if *is_folder { "/" } else { "" }])
            .collect()
    }

    pub fn to_bookmark(&self) -> String {
        serde_json::to_string(&Bookmark { version: VERSION, after: self.clone() }).expect("plain data")
    }

    /// A damaged one starts the walk over. A later release's must not be overwritten.
    pub fn from_bookmark(text: &str) -> Result<Option<Self>> {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        if json["version"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(Error::failed(
                "a newer version of this server stopped part of the way through this job",
            )
            .with_hint("Upgrade the server and call again. Nothing was copied."));
        }
        Ok(serde_json::from_value::<Bookmark>(json).ok().map(|bookmark| bookmark.after))
    }

    fn encloses(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0) && other != self
    }
}

/// The part of the tree that a walk covers. An entry at either bound counts with all that is in it.
pub enum Span {
    Whole,
    After(Position),
    UpTo(Position),
}

impl Span {
    /// Whether the entry, or something in it, is covered.
    pub fn reaches(&self, position: &Position) -> bool {
        match self {
            Self::Whole => true,
            Self::After(done) => position > done || position.encloses(done),
            Self::UpTo(last) => position <= last || last.encloses(position),
        }
    }

    /// Whether an earlier call has begun this folder.
    pub fn starts_inside(&self, folder: &Position) -> bool {
        matches!(self, Self::After(done) if folder.encloses(done))
    }
}

/// Watches the call's time and requests. Times are in milliseconds.
pub struct Allowance {
    /// For saving the record and writing the report.
    reserve: u64,
    left: u64,
    longest_step: u64,
}

impl Allowance {
    pub fn new() -> Self {
        let left = context::time_left();
        Self { reserve: left / 10, left, longest_step: 0 }
    }

    /// Whether a step of this length would leave too little even to report on the call.
    pub fn cannot_fit(&self, step: u64) -> bool {
        context::time_left() < self.reserve / 2 + step
    }

    /// Whether another step might not fit. It is asked before each.
    pub fn is_spent(&mut self) -> bool {
        let left = context::time_left();
        self.longest_step = self.longest_step.max(self.left.saturating_sub(left));
        self.left = left;
        left < self.reserve + 2 * self.longest_step || context::requests_left() < RESERVED_REQUESTS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(path: &str) -> Position {
        path.split_inclusive('/').fold(Position::default(), |above, name| {
            above.join(name.trim_end_matches('/'), name.ends_with('/'))
        })
    }

    /// Walks a tree as the tools do, and gives the files that `span` reaches.
    fn files(span: &Span) -> Vec<&'static str> {
        let is_reached = |path: &&str| {
            let mut ends = path.match_indices('/').map(|(index, _)| index + 1).chain([path.len()]);
            ends.all(|end| span.reaches(&at(&path[..end])))
        };
        ["b", "z", "a/x", "a/c/y", "a b/x", "c/x"].into_iter().filter(is_reached).collect()
    }

    #[test]
    fn the_spans_on_both_sides_of_any_position_cover_each_file_once() {
        for path in ["b", "gone", "a/x", "a/c/", "a/c/y", "a/", "a b/x", "c/", "d/gone"] {
            let both = [files(&Span::UpTo(at(path))), files(&Span::After(at(path)))].concat();
            assert_eq!(both, files(&Span::Whole), "{path}");
        }
    }

    #[test]
    fn a_released_bookmark_opens_and_a_later_one_is_refused() {
        let released = include_str!("../../../../tests/released/0.2.0/sync/bookmark.json");
        assert_eq!(Position::from_bookmark(released).unwrap(), Some(at("notes/b.txt")));
        assert_eq!(at("notes/b.txt").to_bookmark(), released.trim());
        assert!(Position::from_bookmark(&released.replace('1', "2")).is_err());
        assert_eq!(Position::from_bookmark("{").unwrap(), None);
    }
}
