//! What a write changed: the difference between the spreadsheet before it and as it left it.

use std::ops::Range;

use gatehouse_sdk::{Result, Value};
use gatehouse_undo::Record;

use super::book::{BOOK_PARTS, Book, FROZEN, TAB_PARTS, Tab, runs};
use super::cell::{Cell, Entry, PARTS, PIVOT_TABLE, RUNS, VALIDATION};
use super::moves::{Moves, TabMove, inverse};
use super::objects::{NAME, Object};
use super::parts::{self, Part};
use super::replay;
use crate::api::number;
use crate::formula::{self, COLUMNS, ROWS};

/// The parts of a cell that can refer to other cells.
const REFERRING: [Part; 2] = [VALIDATION, PIVOT_TABLE];

pub struct Change {
    pub before: Book,
    pub left: Book,
    /// From `before` to `left`.
    pub moves: Moves,
    /// The names of the named ranges that the write deleted.
    lost_names: Vec<String>,
}

/// A cell that was there before the write, and differs after it.
pub struct Edit<'a> {
    /// Where the write left it.
    pub at: [u32; 2],
    pub before: &'a Cell,
    pub left: &'a Cell,
    /// Whether its value or its runs differ.
    pub has_content: bool,
    pub parts: Vec<Part>,
}

impl Change {
    pub fn of(record: &Record) -> Result<Self> {
        let (before, left) = replay::states(record)?;
        let moves = Moves::new(&before, |id| {
            let (old, new) = (before.tab(id)?, left.kept(id)?);
            let lines = [ROWS, COLUMNS].map(|axis| inverse(&new.origins[axis], old.size[axis]));
            Some(TabMove { title: new.title().to_owned(), lines })
        });
        let mut change = Self { before, left, moves, lost_names: Vec::new() };
        let lost = change
            .objects()
            .into_iter()
            .filter_map(|(old, new)| old.filter(|old| *old.kind == NAME && new.is_none()));
        change.lost_names = lost.filter_map(|named| named.json["name"].as_str().map(str::to_owned)).collect();
        Ok(change)
    }

    /// The sheets that are there in both states.
    pub fn kept(&self) -> impl Iterator<Item = (&Tab, &Tab)> {
        self.before.tabs.iter().filter_map(|old| Some((old, self.left.kept(old.id)?)))
    }

    pub fn deleted(&self) -> impl Iterator<Item = &Tab> {
        self.before.tabs.iter().filter(|old| self.left.kept(old.id).is_none())
    }

    pub fn added(&self) -> impl Iterator<Item = &Tab> {
        self.left.tabs.iter().filter(|tab| tab.is_new)
    }

    /// The lines that the write deleted from a sheet, where they were.
    pub fn deleted_lines(&self, tab: u32, axis: usize) -> Vec<Range<u32>> {
        let map = self.moves.tab(tab).into_iter().flat_map(|tab| (0..).zip(&tab.lines[axis]));
        runs(map.filter(|(_, target)| target.is_none()).map(|(index, _)| index))
    }

    /// The edited cells of a sheet. They include formulas and validation that lost a reference to what the write deleted.
    pub fn edits<'a>(&'a self, old: &'a Tab, new: &'a Tab) -> impl Iterator<Item = Edit<'a>> {
        new.cells().filter_map(move |(at, left)| {
            let refers = |part: &Part| left.rest().get(part.0).is_some() && REFERRING.contains(part);
            if !left.is_written && !matches!(left.entry, Entry::Formula(_)) && !REFERRING.iter().any(refers) {
                return None;
            }
            let before = old.cell(new.origin(at).filter(|origin| old.was_read(*origin))?);
            let carried = before.entry.rewritten(|text| {
                let is_broken = self.lost_names.iter().any(|name| formula::mentions(text, name));
                self.moves.formula(text, old.id).filter(|_| !is_broken)
            });
            let differs = |part: &&Part| before.rest != left.rest && part.differs(before.rest(), left.rest());
            let has_content = !carried.is_some_and(|entry| entry.is_alike(&left.entry))
                || RUNS.iter().any(|part| differs(&part));
            let is_broken =
                |part: &Part| refers(part) && !self.moves.object("", &part.of(before.rest()), old.id).1;
            let parts: Vec<_> =
                PARTS.iter().filter(|part| differs(part) || is_broken(part)).copied().collect();
            (has_content || !parts.is_empty() || left.is_sorted).then_some(Edit {
                at,
                before,
                left,
                has_content,
                parts,
            })
        })
    }

    /// How many cells were written without having been read.
    pub fn unread(&self) -> usize {
        let count = |(old, new): (&Tab, &Tab)| {
            new.cells()
                .filter(|(at, cell)| {
                    cell.is_written && new.origin(*at).is_some_and(|origin| !old.was_read(origin))
                })
                .count()
        };
        self.kept().map(count).sum()
    }

    /// The lines whose size or visibility differs, each with where it was and where the write left it.
    pub fn resized(old: &Tab, new: &Tab, axis: usize) -> Vec<(u32, u32)> {
        let kept = new.origins[axis].iter().zip(0..new.lines[axis].len() as u32);
        let kept = kept.filter_map(|(origin, index)| Some(((*origin)?, index)));
        kept.filter(|(origin, index)| old.line(axis, *origin) != new.line(axis, *index)).collect()
    }

    pub fn properties(&self, old: &Tab, new: &Tab) -> Vec<Part> {
        let differs = |part: &Part| match FROZEN.iter().position(|frozen| frozen == part) {
            Some(axis) => {
                self.moves.edge(old.id, axis, number(&part.of(&old.properties)))
                    != Some(number(&part.of(&new.properties)))
            }
            None => {
                !part.is_alike(&old.properties, &new.properties)
                    || (part.0 == "title" && old.title() != new.title())
            }
        };
        TAB_PARTS.into_iter().filter(differs).collect()
    }

    pub fn book_properties(&self) -> Vec<Part> {
        BOOK_PARTS
            .into_iter()
            .filter(|part| part.differs(&self.before.properties, &self.left.properties))
            .collect()
    }

    /// Whether the sheets that are in both states have another order.
    pub fn is_reordered(&self) -> bool {
        !self.kept().map(|(old, _)| old.id).eq(self
            .left
            .tabs
            .iter()
            .filter(|tab| !tab.is_new)
            .map(|tab| tab.id))
    }

    /// Each object that differs, before the write and after it. Those of an added sheet go with their sheet.
    pub fn objects(&self) -> Vec<(Option<&Object>, Option<&Object>)> {
        let mut later = vec![None; self.before.objects.len()];
        let mut added = Vec::new();
        for object in &self.left.objects {
            match object.origin {
                Some(origin) => later[origin] = Some(object),
                None if self.left.tab(object.tab).is_some_and(|tab| tab.is_new) => {}
                None => added.push((None, Some(object))),
            }
        }
        let differs = |(old, new): &(&Object, Option<&Object>)| {
            let (carried, is_whole): (Value, _) = self.moves.object(old.kind.list, &old.json, old.tab);
            new.is_none_or(|new| !is_whole || !parts::alike(&carried, &new.json))
        };
        added
            .extend(self.before.objects.iter().zip(later).filter(differs).map(|(old, new)| (Some(old), new)));
        added
    }
}

/// The lines that the write added to a sheet, where it left them.
pub fn added_lines(tab: &Tab, axis: usize) -> Vec<Range<u32>> {
    runs((0..).zip(&tab.origins[axis]).filter(|(_, origin)| origin.is_none()).map(|(index, _)| index))
}
