//! Putting each paragraph in its list, at its depth.
//!
//! The API cannot name a list. New items join the one directly above them, if a preset made it. Otherwise
//! the whole list is made again, unless that would cost the other items their ticks, numbers or symbols.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gatehouse_sdk::{Result, json};

use super::Patch;
use crate::batch::Batch;
use crate::bullets::{CHECKBOX, EXACT};
use crate::flat::{self, Kind, Unit, index, span};
use crate::index::Text;

struct Line<'a> {
    span: Range<usize>,
    /// The wanted newline.
    end: &'a Unit,
    starts_with_tab: bool,
    has_bullet: bool,
    is_right: bool,
}

fn can_be_made_again(item: &Unit) -> bool {
    item.bullet()["fit"] == EXACT && item.bullet()["preset"] != CHECKBOX
}

impl Patch {
    pub(super) fn lists(&mut self, wanted: &[Unit]) -> Result<()> {
        let current = &self.current()?.units;
        let line = |span: Range<usize>| {
            let (is, end) = (&current[span.end - 1], &wanted[span.end - 1]);
            let is_right = (is.list(), is.level()) == (end.list(), end.level());
            let starts_with_tab = wanted[span.start].kind == Kind::Text(b'\t'.into());
            Line { span, end, starts_with_tab, has_bullet: is.list().is_some(), is_right }
        };
        let mut lines: Vec<Line> = flat::paragraphs(wanted).into_iter().map(line).collect();
        let (mut lists, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (position, line) in lines.iter().enumerate() {
            if let Some(list) = line.end.list() {
                let slot = *known.entry(list).or_insert(lists.len());
                lists.resize_with(lists.len().max(slot + 1), Vec::new);
                lists[slot].push(position);
            }
        }
        let is_stray = |line: &Line| line.has_bullet && line.end.list().is_none();
        for run in lines.chunk_by_mut(|a, b| is_stray(a) && is_stray(b) && a.span.end == b.span.start) {
            if is_stray(&run[0]) {
                unbullet(&mut self.batch, run);
            }
        }
        let mut settled = HashSet::new();
        // The second round mends bullets that a numbered list has had to reach across.
        for members in lists.iter().chain(&lists) {
            settle(&mut self.batch, &mut lines, members, &settled);
            settled.insert(lines[members[0]].end.list());
        }
        self.simulate()
    }
}

fn settle(batch: &mut Batch, lines: &mut [Line], members: &[usize], settled: &HashSet<Option<&str>>) {
    let item = lines[members[0]].end;
    let wrong: Vec<usize> = members.iter().copied().filter(|member| !lines[*member].is_right).collect();
    if wrong.is_empty() {
        return;
    }
    let follows =
        |above: usize, line: usize| above + 1 == line && lines[above].span.end == lines[line].span.start;
    let can_join = |line: usize| {
        line > 0
            && follows(line - 1, line)
            && lines[line - 1].end.list() == item.list()
            && item.bullet()["fit"] == EXACT
    };
    let runs = wrong.chunk_by(|a, b| follows(*a, *b));
    let mut runs: Vec<(&[usize], bool)> = runs.map(|run| (run, can_join(run[0]))).collect();
    if wrong.len() == members.len() || (can_be_made_again(item) && runs.iter().any(|(_, joins)| !joins)) {
        // One request takes in what lies between the items, which must be able to bear that.
        let is_spared = |line: &Line| {
            let gives_way = item.is_numbered() && !line.end.is_numbered() && can_be_made_again(line.end);
            let is_item = line.end.list().is_some() && !gives_way;
            is_item && (settled.contains(&line.end.list()) || (line.is_right && !can_be_made_again(line.end)))
        };
        let whole = members.chunk_by(|a, b| !lines[a + 1..*b].iter().any(is_spared));
        runs = whole.map(|run| (run, false)).collect();
    }
    for (run, joins) in runs {
        make(batch, &mut lines[run[0]..=run[run.len() - 1]], joins);
    }
}

/// Makes items of those `lines` that are in the list of the first.
fn make(batch: &mut Batch, lines: &mut [Line], joins: bool) {
    let (item, whole) = (lines[0].end, lines[0].span.start..lines[lines.len() - 1].span.end);
    let is_member = |line: &Line| line.end.list() == item.list();
    if lines.iter().any(|line| line.has_bullet) {
        unbullet(batch, lines);
    }
    // Tabs give the depth, so a dot shields those of the text itself.
    let mut added = 0;
    for line in lines.iter().rev() {
        let tabs = "\t".repeat(if is_member(line) { line.end.level() } else { 0 });
        let lead = tabs + if line.starts_with_tab { "." } else { "" };
        added += batch.insert(index(line.span.start), &Text::new(&lead)).len();
    }
    // One temporary paragraph is the level that the tabs count from. Another parts it from the list above.
    let temporary = batch.insert(index(whole.start), &Text::new(if joins { "\n" } else { "\n\n" }));
    let range = batch.range(temporary.end.minus(1).to(index(whole.end + added + temporary.len())));
    batch.push("createParagraphBullets", json!({"range": range, "bulletPreset": item.bullet()["preset"]}));
    batch.delete(temporary);
    for line in lines.iter().filter(|line| line.starts_with_tab) {
        batch.delete(index(line.span.start).unit());
    }
    for run in lines.chunk_by_mut(|a, b| is_member(a) == is_member(b)) {
        if is_member(&run[0]) {
            run.iter_mut().for_each(|line| (line.has_bullet, line.is_right) = (true, true));
        } else {
            unbullet(batch, run);
        }
    }
}

fn unbullet(batch: &mut Batch, lines: &mut [Line]) {
    let range = batch.range(span(lines[0].span.start..lines[lines.len() - 1].span.end));
    batch.push("deleteParagraphBullets", json!({"range": range}));
    for line in lines {
        (line.has_bullet, line.is_right) = (false, line.end.list().is_none());
    }
}
