//! Which of the lines and sheets that a write added can be deleted without taking anyone's work along.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use gatehouse_undo::words::quoted;

use super::cells::{Verdicts, holds};
use super::present::Present;
use super::report::Report;
use crate::a1::quote_if_needed;
use crate::formula::{self, COLUMNS, ROWS};
use crate::undo::book::{TAB_PARTS, Tab, runs};
use crate::undo::cell::{Entry, NOTE, PIVOT_TABLE};
use crate::undo::change::{Change, added_lines};
use crate::undo::describe;
use crate::undo::moves::{Follow, Titles, follow_pointer, follow_ranges, inverse};
use crate::undo::objects::KINDS;

#[derive(Clone, Default, PartialEq)]
pub struct Removals {
    pub tabs: BTreeSet<u32>,
    /// By sheet and axis, where they are now.
    lines: BTreeMap<(u32, usize), BTreeSet<u32>>,
}

impl Removals {
    /// `doomed` are the places of the present objects that are to be deleted.
    pub fn decide(
        change: &Change,
        present: &Present,
        cells: &Verdicts,
        doomed: &BTreeSet<usize>,
        report: &mut Report,
    ) -> Self {
        let mut removals = Self::default();
        removals
            .tabs
            .extend(change.added().filter(|new| is_untouched_tab(change, present, new)).map(|new| new.id));
        let is_visible = |tab: &Tab| tab.properties["hidden"] != true && !removals.tabs.contains(&tab.id);
        let shown_again = || {
            change
                .before
                .tabs
                .iter()
                .any(|old| is_visible(old) && change.left.kept(old.id).is_none_or(|new| !is_visible(new)))
        };
        if !present.now.tabs.iter().any(is_visible) && !shown_again() {
            removals.tabs.clear();
        }
        for (old, new) in change.kept() {
            for axis in [ROWS, COLUMNS] {
                removals.lines.insert((new.id, axis), untouched_lines(present, old, new, axis));
            }
        }
        while let Some(fewer) =
            Some(removals.without_needed(present, cells, doomed)).filter(|fewer| *fewer != removals)
        {
            removals = fewer;
        }
        for new in change.added() {
            let is_gone = removals.tabs.contains(&new.id) || present.now.tab(new.id).is_none();
            report.add(is_gone, format!("the added tab {}", quoted(new.title())));
        }
        for ((_, new), axis) in change.kept().flat_map(|tabs| [(tabs, ROWS), (tabs, COLUMNS)]) {
            let is_gone = |index: &u32| match present.settled.get(&(new.id, axis)) {
                Some(remaining) => *remaining == 0,
                None => present
                    .found
                    .index(new.id, axis, *index)
                    .is_some_and(|index| removals.has(new.id, axis, index)),
            };
            let (gone, kept): (Vec<_>, Vec<_>) =
                added_lines(new, axis).into_iter().flatten().partition(is_gone);
            for (is_gone, lines) in [(true, gone), (false, kept)] {
                for run in runs(lines) {
                    report.add(
                        is_gone,
                        format!(
                            "{}: the added {}",
                            quote_if_needed(new.title()),
                            describe::lines(axis, &run)
                        ),
                    );
                }
            }
        }
        removals
    }

    pub fn has(&self, tab: u32, axis: usize, index: u32) -> bool {
        self.lines.get(&(tab, axis)).is_some_and(|lines| lines.contains(&index))
    }

    /// Spares what a formula or an object that stays would lose its whole range with.
    fn without_needed(&self, present: &Present, cells: &Verdicts, doomed: &BTreeSet<usize>) -> Self {
        let fewer = RefCell::new(self.clone());
        let spare: Follow = &|tab, axis, span| {
            let mut fewer = fewer.borrow_mut();
            fewer.tabs.remove(&tab);
            let lines = span.start..span.end.unwrap_or(span.start);
            if lines.clone().all(|index| self.has(tab, axis, index)) {
                for index in lines {
                    fewer.lines.entry((tab, axis)).or_default().remove(&index);
                }
            }
            Some(span)
        };
        let titles = Titles::of(&present.now);
        for tab in present.now.tabs.iter().filter(|tab| !self.tabs.contains(&tab.id)) {
            for (at, cell) in tab.cells() {
                let Entry::Formula(text) = &cell.entry else { continue };
                if cells.own.contains(&(tab.id, at))
                    || [ROWS, COLUMNS].iter().any(|axis| self.has(tab.id, *axis, at[*axis]))
                {
                    continue;
                }
                for mut pointer in formula::pointers(text) {
                    if let Some(target) = titles.target(&pointer, tab.id) {
                        follow_pointer(&mut pointer, target, spare);
                    }
                }
            }
        }
        for (place, object) in present.now.objects.iter().enumerate() {
            if !doomed.contains(&place) && !self.tabs.contains(&object.tab) {
                follow_ranges(object.kind.list, &mut object.json.clone(), spare);
            }
        }
        fewer.into_inner()
    }
}

fn is_untouched_tab(change: &Change, present: &Present, new: &Tab) -> bool {
    let Some(now) = present.now.tab(new.id) else { return false };
    let is_same = |at: [u32; 2]| {
        holds(now.cell(at), new.cell(at), &present.found, new.id)
            && now.cell(at).unlike(new.cell(at)).next().is_none()
    };
    now.size == new.size
        && TAB_PARTS.iter().all(|part| part.is_alike(&now.properties, &new.properties))
        && KINDS
            .iter()
            .all(|kind| present.now.places(kind, new.id).len() == change.left.places(kind, new.id).len())
        && now.cells().chain(new.cells()).all(|(at, _)| is_same(at))
}

/// The present places of the added lines that hold only what the write put there, and their neighbours' formats.
fn untouched_lines(present: &Present, old: &Tab, new: &Tab, axis: usize) -> BTreeSet<u32> {
    let (Some(now), Some(found)) = (present.now.tab(new.id), present.found.tab(new.id)) else {
        return BTreeSet::new();
    };
    let (across, mut untouched) = (inverse(&found.lines[1 - axis], now.size[1 - axis]), BTreeSet::new());
    let at = |index: u32, other: u32| if axis == ROWS { [index, other] } else { [other, index] };
    for run in added_lines(new, axis) {
        let places: Vec<_> =
            run.clone().filter_map(|index| Some((index, found.lines[axis][index as usize]?))).collect();
        let ends = places.first().zip(places.last());
        let neighbours = ends.map_or([0, 0], |(first, last)| [first.1.wrapping_sub(1), last.1 + 1]);
        // Where the row above was not read, an older row with the same values could be taken for one that is gone.
        let above =
            run.start.checked_sub(1).and_then(|row| new.origins[axis][row as usize]).filter(|_| axis == ROWS);
        let is_sure = |index: u32, place: u32| {
            place >= index || above.is_none_or(|row| old.known.iter().any(|area| area.rows.contains(row)))
        };
        for (index, place) in places.into_iter().filter(|(index, place)| is_sure(*index, *place)) {
            let is_as_left = |other: u32| {
                let cell = now.cell(at(place, other));
                let left =
                    new.cell(at(index, across.get(other as usize).copied().flatten().unwrap_or(u32::MAX)));
                let is_inherited = |part| {
                    ![NOTE, PIVOT_TABLE].contains(&part)
                        && ((left.has_implied_format && part.of(cell.rest()).is_null())
                            || neighbours
                                .iter()
                                .any(|line| part.is_alike(cell.rest(), now.cell(at(*line, other)).rest())))
                };
                let is_unticked = cell.entry == Entry::Bool(false)
                    && left.entry == Entry::Empty
                    && cell.rest().get("dataValidation").is_some();
                (holds(cell, left, &present.found, new.id) || is_unticked)
                    && cell.unlike(left).all(is_inherited)
            };
            let written = new.across(axis, index).filter(|(_, cell)| cell.entry != Entry::Empty);
            let mut others = now
                .across(axis, place)
                .map(|(at, _)| Some(at[1 - axis]))
                .chain(written.map(|(at, _)| found.lines[1 - axis][at[1 - axis] as usize]));
            if others.all(|other| other.is_none_or(is_as_left)) {
                untouched.insert(place);
            }
        }
    }
    untouched
}
