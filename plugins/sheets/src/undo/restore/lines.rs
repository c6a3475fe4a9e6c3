//! Inserting, deleting and resizing rows and columns.

use std::ops::Range;

use gatehouse_sdk::{Value, json};

use super::present::Present;
use super::removals::Removals;
use super::report::Report;
use crate::a1::quote_if_needed;
use crate::edit::patch::Patch;
use crate::undo::book::{DIMENSIONS, Line, Tab, runs};
use crate::undo::change::Change;
use crate::undo::describe;
use crate::undo::moves::{LineMap, chain};

/// One axis of a sheet once the undo is done.
pub struct Axis {
    pub from_now: LineMap,
    pub from_before: LineMap,
    /// The deleted lines that come back, where they were.
    pub returning: Vec<Range<u32>>,
    pub requests: Vec<Value>,
}

fn range(tab: u32, axis: usize, lines: &Range<u32>) -> Value {
    json!({"sheetId": tab, "dimension": DIMENSIONS[axis], "startIndex": lines.start, "endIndex": lines.end})
}

impl Axis {
    /// Deleted lines return beside the nearest of their old neighbours. They go in before any are taken out,
    /// so that the sheet is never empty.
    pub fn plan(change: &Change, present: &Present, removals: &Removals, now: &Tab, axis: usize) -> Self {
        let back = present.back.tab(now.id).map(|tab| tab.lines[axis].clone()).unwrap_or_default();
        let is_settled = present.settled.contains_key(&(now.id, axis));
        let returning = if is_settled { Vec::new() } else { change.deleted_lines(now.id, axis) };
        let place = |run: &Range<u32>| {
            let (above, below) = (&back[..run.start as usize], back.get(run.end as usize).copied().flatten());
            let after = |line: &Option<u32>| Some((*line)? + 1);
            above.last().and_then(after).or(below).or_else(|| above.iter().rev().find_map(after)).unwrap_or(0)
        };
        let mut groups: Vec<_> = returning.iter().map(|run| (place(run), run.clone())).collect();
        groups.sort_by_key(|(place, run)| (*place, run.start));

        let (mut from_now, mut returned, mut requests, mut doomed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        // The next line's index once the others are in, and once the added ones are out too.
        let (mut wide, mut index, mut groups) = (0, 0, groups.into_iter().peekable());
        for line in 0..=now.size[axis] {
            while let Some((_, run)) = groups.next_if(|(place, _)| *place == line) {
                let count = run.len() as u32;
                requests.push(json!({"insertDimension": {"range": range(now.id, axis, &(wide..wide + count)), "inheritFromBefore": wide > 0}}));
                returned.extend(run.zip(index..));
                (wide, index) = (wide + count, index + count);
            }
            let stays = !removals.has(now.id, axis, line);
            doomed.extend((!stays).then_some(wide));
            from_now.push(stays.then_some(index));
            (wide, index) = (wide + 1, index + u32::from(stays));
        }
        from_now.pop();
        requests.extend(
            runs(doomed)
                .iter()
                .rev()
                .map(|run| json!({"deleteDimension": {"range": range(now.id, axis, run)}})),
        );
        let mut from_before = chain(&back, &from_now);
        for (origin, index) in returned {
            from_before[origin as usize] = Some(index);
        }
        Self { from_now, from_before, returning, requests }
    }
}

/// Gives lines their size and visibility. Each comes with its index, and with what it has now if that is known.
pub fn set(tab: u32, axis: usize, lines: impl Iterator<Item = (u32, Line, Option<Line>)>) -> Vec<Value> {
    let patch = |(index, line, now): (u32, Line, Option<Line>)| {
        let size = line.pixel_size.filter(|_| now.is_none_or(|now| now.pixel_size != line.pixel_size));
        let hidden =
            now.is_none_or(|now| now.hidden_by_user != line.hidden_by_user).then_some(line.hidden_by_user);
        (size.is_some() || hidden.is_some()).then_some((index, size, hidden))
    };
    let patches: Vec<_> = lines.filter_map(patch).collect();
    let request = |run: &[(u32, Option<u32>, Option<bool>)]| {
        let (first, size, hidden) = run[0];
        let patch = Patch::default().set("pixelSize", size).set("hiddenByUser", hidden);
        patch.into_request(
            "updateDimensionProperties",
            "properties",
            json!({"range": range(tab, axis, &(first..first + run.len() as u32))}),
        )
    };
    patches.chunk_by(|one, next| (one.0 + 1, one.1, one.2) == *next).filter_map(request).collect()
}

/// Takes back the sizes and visibility that the write set.
pub fn unresize(
    present: &Present,
    [old, new]: [&Tab; 2],
    axis: usize,
    plan: Option<&Axis>,
    report: &mut Report,
) -> Vec<Value> {
    let (mut lines, mut verdicts) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (origin, index) in Change::resized(old, new, axis) {
        let (before, left) = (old.line(axis, origin), new.line(axis, index));
        let found = present.now.tab(new.id).zip(present.found.index(new.id, axis, index));
        let is_restored = found.is_some_and(|(tab, place)| {
            let (now, mut wanted) = (tab.line(axis, place), tab.line(axis, place));
            if left.pixel_size == now.pixel_size {
                wanted.pixel_size = before.pixel_size;
            }
            if left.hidden_by_user == now.hidden_by_user {
                wanted.hidden_by_user = before.hidden_by_user;
            }
            lines.extend(
                plan.and_then(|plan| plan.from_now[place as usize]).map(|index| (index, wanted, Some(now))),
            );
            before.pixel_size.is_some()
                && (before.pixel_size == left.pixel_size || wanted.pixel_size == before.pixel_size)
        });
        verdicts[usize::from(is_restored)].push(index);
    }
    for (is_restored, indexes) in [false, true].into_iter().zip(verdicts) {
        for run in runs(indexes) {
            report.add(
                is_restored,
                format!(
                    "{}: the size and visibility of {}",
                    quote_if_needed(new.title()),
                    describe::lines(axis, &run)
                ),
            );
        }
    }
    set(new.id, axis, lines.into_iter())
}
