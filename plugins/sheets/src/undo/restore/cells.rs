//! Which edited cells go back, and the requests that write cells.

use std::collections::{BTreeMap, HashSet};

use gatehouse_sdk::{Value, json};
use gatehouse_undo::words::counted;

use super::present::Present;
use super::report::Report;
use crate::a1::{Area, quote_if_needed};
use crate::formula::{COLUMNS, ROWS};
use crate::undo::book::Tab;
use crate::undo::cell::{Cell, Entry, NUMBER_FORMAT, PARTS, RUNS};
use crate::undo::change::{Change, Edit};
use crate::undo::moves::Moves;
use crate::undo::parts::{self, Part};

const CONTENT: &str = "userEnteredValue,textFormatRuns,chipRuns";
const WHOLE: &str =
    "userEnteredValue,textFormatRuns,chipRuns,userEnteredFormat,note,dataValidation,pivotTable";

/// The most cells in one request of a batch.
const CELLS_PER_REQUEST: usize = 20_000;

/// A cell that is to go back.
pub struct Pending<'a> {
    pub tab: u32,
    /// Where it is now.
    pub at: [u32; 2],
    pub edit: Edit<'a>,
}

#[derive(Default)]
pub struct Verdicts<'a> {
    pub pending: Vec<Pending<'a>>,
    /// The formulas that are as the write left them, by sheet and present place. Undoing may break those.
    pub own: HashSet<(u32, [u32; 2])>,
}

/// Whether `now` holds the content of `cell`, whose references `moves` brings to the present.
pub fn holds(now: &Cell, cell: &Cell, moves: &Moves, tab: u32) -> bool {
    cell.entry.rewritten(|text| moves.formula(text, tab)).is_some_and(|entry| now.holds(&entry, cell))
}

/// Sheets may have replaced the references to a deleted sheet.
fn holds_as_left(now: &Cell, left: &Cell, present: &Present, tab: u32) -> bool {
    let broken = || left.entry.rewritten(|text| Some(present.found.without_dangling(text, tab)));
    holds(now, left, &present.found, tab)
        || (!left.is_written
            && broken().is_some_and(|entry| holds(now, &Cell { entry, ..left.clone() }, &present.found, tab)))
}

/// Leaves in `edit` only what is to be written, and says whether all of it comes back.
fn judge(edit: &mut Edit, now: &Cell, present: &Present, tab: u32) -> bool {
    let (before, left) = (edit.before, edit.left);
    let is_as_left = holds_as_left(now, left, present, tab);
    let is_back = holds(now, before, &present.back, tab)
        && RUNS.iter().all(|part| !part.differs(now.rest(), before.rest()));
    let mut is_whole = !edit.has_content || is_as_left || is_back;
    if left.is_sorted {
        is_whole = (is_as_left && now.unlike(left).next().is_none())
            || (is_back && now.unlike(before).next().is_none());
    }
    // A formula that used a deleted name keeps its text, and must be entered again.
    edit.has_content &= is_as_left && !(is_back && left.is_written);
    edit.parts.retain(|part| {
        let is_implied = *part == NUMBER_FORMAT && left.has_implied_format;
        let goes_back = now.has_part_of(left, *part) && (is_as_left || !is_implied);
        is_whole &= goes_back || is_implied || part.is_alike(now.rest(), before.rest());
        goes_back && part.differs(now.rest(), before.rest())
    });
    is_whole
}

pub fn judge_all<'a>(change: &'a Change, present: &Present, report: &mut Report) -> Verdicts<'a> {
    let mut verdicts = Verdicts::default();
    for (old, new) in change.kept() {
        let (id, now) = (new.id, present.now.tab(new.id));
        let place = |at: [u32; 2]| now.zip(present.found.cell(id, at));
        let (mut judged, mut last_sorted, mut can_unsort) = (Vec::new(), None, true);
        for mut edit in change.edits(old, new) {
            let found = place(edit.at);
            let is_whole = found.is_some_and(|(now, at)| judge(&mut edit, now.cell(at), present, id));
            let at = found.map(|(_, at)| at);
            if edit.left.is_sorted {
                // Half of a sort would tear rows apart, and another order is someone's own.
                can_unsort &= is_whole && at > last_sorted;
                last_sorted = at;
            }
            judged.push((edit, at, is_whole));
        }
        if !can_unsort {
            judged.retain(|(edit, ..)| !edit.left.is_sorted);
            report.add(false, format!("{}: the order of the rows", quote_if_needed(new.title())));
        }
        let restored = judged.iter().filter(|(.., is_whole)| *is_whole).count();
        if restored > 0 {
            report.add(true, format!("{}: {}", quote_if_needed(new.title()), counted(restored, "cell")));
        }
        for (edit, at, is_whole) in judged {
            if !is_whole {
                let [row, column] = at.unwrap_or(edit.at);
                report.add(false, now.unwrap_or(new).name(Area::cell(row, column)));
            }
            if let Some(at) = at.filter(|_| edit.has_content || !edit.parts.is_empty()) {
                verdicts.own.extend(edit.has_content.then_some((id, at)));
                verdicts.pending.push(Pending { tab: id, at, edit });
            }
        }
        for (at, cell) in
            new.cells().filter(|(_, cell)| cell.is_written && matches!(cell.entry, Entry::Formula(_)))
        {
            let same = place(at).filter(|(now, at)| holds(now.cell(*at), cell, &present.found, id));
            verdicts.own.extend(same.map(|(_, at)| (id, at)));
        }
    }
    verdicts
}

/// Cells to write, by sheet, row and column, each with its mask.
#[derive(Default)]
pub struct Writes(BTreeMap<(u32, [u32; 2]), (String, Value)>);

/// Google's `CellData` for some of a cell.
fn data(cell: &Cell, entry: Option<&Entry>, parts: &[Part], moves: &Moves, tab: u32) -> Value {
    let mut data = json!({});
    for part in parts.iter().chain(RUNS.iter().filter(|_| entry.is_some())).filter(|_| cell.rest.is_some()) {
        part.copy(cell.rest(), &mut data);
    }
    if ["dataValidation", "pivotTable"].iter().any(|key| data.get(key).is_some()) {
        data = Some(moves.object("", &data, tab))
            .filter(|(_, is_whole)| *is_whole)
            .map_or(data, |(moved, _)| moved);
    }
    parts::set(&mut data, "userEnteredValue", &entry.map(Entry::to_json).unwrap_or_default());
    data
}

impl Writes {
    /// Puts an edit back at `at`. `moves` leads from before the write to after the undo.
    /// False if its formula refers to something that cannot be found, in which case nothing is written.
    pub fn edit(&mut self, tab: u32, at: [u32; 2], edit: &Edit, moves: &Moves) -> bool {
        let entry = edit.before.entry.rewritten(|text| moves.formula(text, tab)).filter(|_| edit.has_content);
        if edit.has_content && entry.is_none() && !edit.left.is_sorted {
            return false;
        }
        let is_whole = entry.is_some() || !edit.has_content;
        let entry = entry.or_else(|| broken(edit.before, moves, tab).filter(|_| edit.has_content));
        let paths = edit
            .parts
            .iter()
            .flat_map(|part| part.paths())
            .chain(edit.has_content.then(|| CONTENT.to_owned()));
        self.0.insert(
            (tab, at),
            (paths.collect::<Vec<_>>().join(","), data(edit.before, entry.as_ref(), &edit.parts, moves, tab)),
        );
        is_whole
    }

    /// Writes the cells of `old` that were deleted. Gives those that do not come back whole.
    pub fn deleted<'a>(
        &mut self,
        old: &Tab,
        cells: impl Iterator<Item = ([u32; 2], &'a Cell)>,
        moves: &Moves,
    ) -> Vec<String> {
        let mut damaged = Vec::new();
        for (at, cell) in cells.filter(|(_, cell)| !cell.is_blank()) {
            let (target, entry) =
                (moves.cell(old.id, at), cell.entry.rewritten(|text| moves.formula(text, old.id)));
            if (target.is_none() && cell.entry != Entry::Empty) || entry.is_none() {
                damaged.push(old.name(Area::cell(at[ROWS], at[COLUMNS])));
            }
            if let Some(target) = target {
                let entry = entry.or_else(|| broken(cell, moves, old.id));
                self.0.insert(
                    (old.id, target),
                    (WHOLE.to_owned(), data(cell, entry.as_ref(), &PARTS, moves, old.id)),
                );
            }
        }
        damaged
    }

    /// One request for each rectangle of cells that share a mask.
    pub fn into_requests(self) -> Vec<Value> {
        struct Block {
            tab: u32,
            at: [u32; 2],
            mask: String,
            rows: Vec<Vec<Value>>,
        }
        let mut strips = Vec::<Block>::new();
        for ((tab, at), (mask, data)) in self.0 {
            match strips.last_mut() {
                Some(last)
                    if (last.tab, [last.at[ROWS], last.at[COLUMNS] + last.rows[0].len() as u32])
                        == (tab, at)
                        && last.mask == mask =>
                {
                    last.rows[0].push(data);
                }
                _ => strips.push(Block { tab, at, mask, rows: vec![vec![data]] }),
            }
        }
        strips.sort_by_key(|strip| (strip.tab, strip.at[COLUMNS], strip.at[ROWS]));
        strips.dedup_by(|next, block| {
            let follows = (block.tab, [block.at[ROWS] + block.rows.len() as u32, block.at[COLUMNS]])
                == (next.tab, next.at)
                && block.mask == next.mask
                && block.rows.len() * block.rows[0].len() < CELLS_PER_REQUEST;
            if follows {
                block.rows.append(&mut next.rows);
            }
            follows
        });
        let request = |Block { tab, at, mask, rows }| {
            let start = json!({"sheetId": tab, "rowIndex": at[ROWS], "columnIndex": at[COLUMNS]});
            let mut request = json!({"updateCells": {"start": start, "fields": mask}});
            request["updateCells"]["rows"] =
                rows.into_iter().map(|cells| Value::from_iter([("values", cells)])).collect();
            request
        };
        strips.into_iter().map(request).collect()
    }
}

/// A formula with `#REF!` for what someone has deleted since, as Sheets would have made it.
fn broken(cell: &Cell, moves: &Moves, tab: u32) -> Option<Entry> {
    cell.entry.rewritten(|text| Some(moves.follow_formula(text, tab).0))
}
