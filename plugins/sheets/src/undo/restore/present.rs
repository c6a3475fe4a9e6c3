//! The spreadsheet as it is now, and where the lines of the two earlier states are in it.

use std::collections::BTreeMap;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Result};
use gatehouse_undo::{Job, Record};

use crate::a1::{Area, Span};
use crate::api::{self, number};
use crate::formula::{COLUMNS, ROWS};
use crate::read::table::RANGES_PER_REQUEST;
use crate::undo::align::align;
use crate::undo::book::{Book, DIMENSIONS, Tab, band};
use crate::undo::cell::Entry;
use crate::undo::change::{Change, added_lines};
use crate::undo::moves::{LineMap, Moves, TabMove, chain};
use crate::undo::objects::{KINDS, NAME};

const VALUE_FIELDS: &str = "rowData.values.userEnteredValue";

pub const CELL_FIELDS: &str = "rowMetadata(pixelSize,hiddenByUser),columnMetadata(pixelSize,hiddenByUser),\
    rowData.values(userEnteredValue,userEnteredFormat,note,dataValidation,textFormatRuns,chipRuns,pivotTable)";

pub struct Present {
    pub now: Book,
    /// From the state that the write left.
    pub found: Moves,
    /// From the state before the write.
    pub back: Moves,
    /// The sheets and axes whose lines are back already, each with how many of the added ones are still there.
    pub settled: BTreeMap<(u32, usize), usize>,
}

/// Reads the `fields` of the cells in `ranges` into `book`. An empty book also gets the sheets and their objects.
pub fn read(book: &mut Book, id: &str, ranges: &[String], fields: &str) -> Result<()> {
    let data =
        if fields.is_empty() { String::new() } else { format!(",data(startRow,startColumn,{fields})") };
    let lists: Vec<_> = KINDS.iter().filter(|kind| ***kind != NAME).map(|kind| kind.list).collect();
    let fields = match book.tabs[..] {
        [] => format!("properties,namedRanges,sheets(properties,{}{data})", lists.join(",")),
        _ => format!("sheets(properties.sheetId{data})"),
    };
    let answer =
        api::call("sheets.spreadsheets.get", id).params("ranges", ranges).param("fields", fields).send()?;
    book.read(&String::from_utf8(answer.bytes()).map_err(|_| Error::upstream("Google's answer is not text"))?)
}

fn read_ranges(book: &mut Book, id: &str, ranges: &[String], fields: &str) -> Result<()> {
    ranges.chunks(RANGES_PER_REQUEST).try_for_each(|ranges| read(book, id, ranges, fields))
}

impl Present {
    pub fn read(job: &Job, id: &str, change: &Change) -> Result<Self> {
        let mut now = Book::default();
        read(&mut now, id, &[], "")?;
        // Before anything is deleted, every formula must be seen not to need it.
        let deletes = change.added().next().is_some()
            || change.kept().any(|(_, new)| new.origins.iter().flatten().any(Option::is_none))
            || change.left.objects.iter().any(|object| *object.kind == NAME && object.origin.is_none());
        let is_needed = |tab: &&Tab| {
            tab.properties["sheetType"] == "GRID"
                && (deletes || change.before.tab(tab.id).is_some_and(|old| !old.known.is_empty()))
        };
        let whole = |tab: &Tab| Area::default().on(tab.title());
        // While the rows that were read are all as the write left them, the rest of a long sheet does not matter.
        let is_same_size = |tab: &Tab| {
            !deletes
                && change
                    .left
                    .kept(tab.id)
                    .is_some_and(|new| new.size == tab.size && change.deleted_lines(tab.id, ROWS).is_empty())
        };
        let parts = |tab: &Tab| match change.before.tab(tab.id).filter(|_| is_same_size(tab)) {
            Some(old) => {
                old.known.iter().map(|area| Area { columns: Span::ALL, ..*area }.on(tab.title())).collect()
            }
            None => vec![whole(tab)],
        };
        let ranges: Vec<_> = now.tabs.iter().filter(is_needed).flat_map(parts).collect();
        read_ranges(&mut now, id, &ranges, VALUE_FIELDS)?;
        let has_changed = |tab: &&Tab| {
            let new = change.left.kept(tab.id).filter(|_| is_same_size(tab));
            let is_partial =
                |new: &&Tab| new.known.iter().all(|area| area.rows.count() != Some(new.size[ROWS]));
            new.filter(is_partial).is_some_and(|new| align(new, tab).iter().any(|lines| lines.distance > 0))
        };
        let ranges: Vec<_> = now.tabs.iter().filter(is_needed).filter(has_changed).map(whole).collect();
        read_ranges(&mut now, id, &ranges, VALUE_FIELDS)?;
        let mut present = Self::of(job, change, now);
        let ranges: Vec<_> = present
            .now
            .tabs
            .iter()
            .filter_map(|tab| Some(present.detail(change, tab)?.on(tab.title())))
            .collect();
        read_ranges(&mut present.now, id, &ranges, CELL_FIELDS)?;
        Ok(present)
    }

    fn of(job: &Job, change: &Change, now: Book) -> Self {
        let (mut found, mut back, mut settled) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for tab in &now.tabs {
            let moved = |lines: [LineMap; 2]| TabMove { title: tab.title().to_owned(), lines };
            let (old, new) = match (change.before.tab(tab.id), change.left.tab(tab.id)) {
                (Some(old), Some(new)) if !new.is_new => (old, new),
                (_, Some(new)) => {
                    found.insert(tab.id, moved(new.origins.clone()));
                    continue;
                }
                (Some(old), None) => {
                    back.insert(tab.id, moved(align(old, tab).map(|lines| lines.map)));
                    continue;
                }
                (None, None) => continue,
            };
            let (from_old, from_new) = (align(old, tab), align(new, tab));
            let (mut ahead, mut behind): ([LineMap; 2], [LineMap; 2]) = Default::default();
            for axis in [ROWS, COLUMNS] {
                let (old_lines, new_lines) = (&from_old[axis], &from_new[axis]);
                let added: Vec<_> = added_lines(new, axis).into_iter().flatten().collect();
                let deleted = change.deleted_lines(tab.id, axis);
                let is_filled = |tab: &Tab, index: u32| {
                    tab.across(axis, index).any(|(_, cell)| cell.entry != Entry::Empty)
                };
                // Blank lines prove little, so they count only where all else fits or an attempt was made.
                let is_telling = old_lines.distance == 0
                    || !job.attempts.is_empty()
                    || deleted.iter().cloned().flatten().any(|index| is_filled(old, index));
                let answered =
                    lines_sent(job.attempts.iter().filter(|attempt| attempt.answer.is_some()), tab.id, axis);
                if answered == [0, 0] && !(is_telling && old_lines.distance < new_lines.distance) {
                    behind[axis] = chain(
                        &change.moves.tab(tab.id).map(|tab| tab.lines[axis].clone()).unwrap_or_default(),
                        &new_lines.map,
                    );
                    ahead[axis] = new_lines.map.clone();
                    continue;
                }
                let remaining = match lines_sent(job.attempts.iter(), tab.id, axis) {
                    [0, 0] => added
                        .iter()
                        .filter(|index| is_filled(new, **index) && new_lines.map[**index as usize].is_some())
                        .count(),
                    [_, removed] => added.len().saturating_sub(removed),
                };
                settled.insert((tab.id, axis), remaining);
                (ahead[axis], behind[axis]) =
                    (chain(&new.origins[axis], &old_lines.map), old_lines.map.clone());
            }
            found.insert(tab.id, moved(ahead));
            back.insert(tab.id, moved(behind));
        }
        let found = Moves::new(&change.left, |id| found.remove(&id));
        Self { now, found, back: Moves::new(&change.before, |id| back.remove(&id)), settled }
    }

    /// The part of a sheet of which more than the values must be compared.
    fn detail(&self, change: &Change, tab: &Tab) -> Option<Area> {
        let (old, new) = match (change.before.tab(tab.id), change.left.tab(tab.id)) {
            (None, None) => return None,
            (Some(old), Some(new)) if !new.is_new => (old, new),
            _ => return Some(Area::default()),
        };
        let is_back = |axis| {
            self.settled.contains_key(&(tab.id, axis)) && !change.deleted_lines(tab.id, axis).is_empty()
        };
        if !added_lines(new, COLUMNS).is_empty() || is_back(ROWS) || is_back(COLUMNS) {
            return Some(Area::default());
        }
        let rows = change
            .edits(old, new)
            .map(|edit| edit.at[ROWS])
            .chain(added_lines(new, ROWS).into_iter().flatten());
        let rows = rows.chain(Change::resized(old, new, ROWS).into_iter().map(|(_, index)| index));
        let rows = rows.filter_map(|row| self.found.index(tab.id, ROWS, row));
        // Any row brings the sizes of the columns.
        let rows = rows.chain((!Change::resized(old, new, COLUMNS).is_empty()).then_some(0));
        let (first, last) = rows.fold(None, |ends, row| {
            ends.map_or(Some((row, row)), |(first, last)| Some((row.min(first), row.max(last))))
        })?;
        Some(band(ROWS, first.saturating_sub(1)..last + 2))
    }
}

/// How many lines the `attempts` inserted into a sheet, and how many they deleted.
fn lines_sent<'a>(attempts: impl Iterator<Item = &'a Record>, tab: u32, axis: usize) -> [usize; 2] {
    let requests: Vec<_> = attempts.flat_map(|attempt| items(&attempt.body["requests"])).collect();
    ["insertDimension", "deleteDimension"].map(|kind| {
        let ranges = requests.iter().map(|request| &request[kind]["range"]);
        let own =
            ranges.filter(|range| range["dimension"] == DIMENSIONS[axis] && number(&range["sheetId"]) == tab);
        own.map(|range| number(&range["endIndex"]).saturating_sub(number(&range["startIndex"])) as usize)
            .sum()
    })
}
