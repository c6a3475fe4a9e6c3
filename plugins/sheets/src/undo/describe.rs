//! A write in a person's words.

use std::ops::Range;

use gatehouse_sdk::Value;
use gatehouse_sdk::value::{items, text};
use gatehouse_undo::words::{brief, counted, quoted};
use gatehouse_undo::{Description, Record};

use super::book::{Tab, band};
use super::cell::{Cell, Entry, NOTE, VALIDATION};
use super::change::{Change, Edit, added_lines};
use super::objects::Object;
use crate::a1::{Area, Span, quote_if_needed};
use crate::formula::{COLUMNS, ROWS};

/// The most phrases in a summary.
const MOST_PHRASES: usize = 4;

/// The most lines on either side of a diff.
const MOST_LINES: usize = 20_000;

/// Such as `rows 5:7` or `column C`.
pub fn lines(axis: usize, run: &Range<u32>) -> String {
    let (noun, area) = (["row", "column"][axis], band(axis, run.clone()).to_string());
    match area.split_once(':') {
        Some((first, last)) if first == last => format!("{noun} {first}"),
        _ => format!("{noun}s {area}"),
    }
}

/// What the record shows cannot come back.
pub fn lost(change: &Change) -> Vec<String> {
    let objects = change.objects();
    let lost = objects.iter().filter_map(|(old, _)| old.filter(|old| old.kind.add.is_none()));
    let mut lost: Vec<_> = lost.map(|object| format!("{} as it was", object_name(change, object))).collect();
    lost.dedup();
    let unread = change.unread();
    lost.extend(
        (unread > 0).then(|| format!("{} outside the range that the write named", counted(unread, "cell"))),
    );
    let others = change.deleted().filter(|tab| tab.properties["sheetType"] != "GRID");
    lost.extend(others.map(|tab| format!("the tab {}, which is no grid of cells", quoted(tab.title()))));
    lost
}

pub fn object_name(change: &Change, object: &Object) -> String {
    let tab = change.left.tab(object.tab).or(change.before.tab(object.tab));
    match (object.json["name"].as_str(), tab) {
        (Some(name), _) => format!("the {} {}", object.kind.noun, quoted(name)),
        (None, Some(tab)) => format!("a {} on {}", object.kind.noun, quote_if_needed(tab.title())),
        (None, None) => format!("a {}", object.kind.noun),
    }
}

/// For a write whose effect cannot be worked out.
pub fn requests(record: &Record) -> String {
    let mut kinds: Vec<_> = items(&record.body["requests"])
        .iter()
        .filter_map(|request| request.as_object()?.keys().next())
        .map(String::as_str)
        .collect();
    kinds.dedup();
    let title =
        ["outline", "cells"].iter().find_map(|name| record.before(name)["properties"]["title"].as_str());
    let subject = title
        .map_or_else(|| format!("spreadsheet {}", record.param("spreadsheetId").unwrap_or_default()), quoted);
    match (kinds.is_empty(), record.param("range")) {
        (false, _) => format!("{subject}: {}", shortened(kinds.into_iter().map(str::to_owned).collect())),
        (true, Some(range)) => format!("{subject}: wrote to {}", quoted(range)),
        (true, None) => format!("{subject}: {}", record.method.trim_start_matches("sheets.spreadsheets.")),
    }
}

pub fn created(record: &Record) -> String {
    format!("created the spreadsheet {}", quoted(text(&record.body["properties"]["title"])))
}

fn shortened(mut phrases: Vec<String>) -> String {
    let more = phrases.len().saturating_sub(MOST_PHRASES);
    phrases.truncate(MOST_PHRASES);
    phrases.extend((more > 0).then(|| format!("and {more} more")));
    phrases.join("; ")
}

pub fn describe(change: &Change, with_diff: bool) -> Description {
    let mut told = Telling { phrases: Vec::new(), sides: Default::default(), with_diff };
    for part in change.book_properties() {
        told.member(
            "spreadsheet",
            part.name(),
            [&change.before, &change.left].map(|book| part.of(&book.properties)),
        );
    }
    for (side, verb, tabs) in
        [(0, "deleted", change.deleted().collect::<Vec<_>>()), (1, "added", change.added().collect())]
    {
        for tab in tabs {
            told.phrases.push(format!("{verb} the tab {}", quoted(tab.title())));
            told.line(side, || format!("tab {}", tab.title()));
            told.cells(side, tab, Area::default());
        }
    }
    for (old, new) in change.kept() {
        let title = quote_if_needed(old.title());
        for axis in [ROWS, COLUMNS] {
            let groups = [
                (0, "deleted", old, change.deleted_lines(old.id, axis)),
                (1, "added", new, added_lines(new, axis)),
            ];
            for (side, verb, tab, runs) in groups {
                for run in runs {
                    told.phrases.push(format!("{title}: {verb} {}", lines(axis, &run)));
                    told.line(side, || format!("{title}: {}", lines(axis, &run)));
                    told.cells(side, tab, band(axis, run));
                }
            }
            let resized = Change::resized(old, new, axis);
            if let (Some(&(origin, first)), Some(&(_, last))) = (resized.first(), resized.last()) {
                let verb =
                    match [old.line(axis, origin), new.line(axis, first)].map(|line| line.hidden_by_user) {
                        [false, true] => "hid",
                        [true, false] => "showed",
                        _ => "resized",
                    };
                told.phrases.push(format!("{title}: {verb} {}", lines(axis, &(first..last + 1))));
            }
            for (origin, index) in resized {
                for (side, line) in [old.line(axis, origin), new.line(axis, index)].into_iter().enumerate() {
                    let (size, hidden) =
                        (line.pixel_size.unwrap_or(0), if line.hidden_by_user { ", hidden" } else { "" });
                    told.line(side, || {
                        format!("{title}: {}: {size} pixels{hidden}", lines(axis, &(index..index + 1)))
                    });
                }
            }
        }
        told.edits(new, &change.edits(old, new).collect::<Vec<_>>());
        for part in change.properties(old, new) {
            told.member(&title, part.name(), [old, new].map(|tab| part.of(&tab.properties)));
        }
        if new.is_moved && change.is_reordered() {
            told.phrases.push(format!("moved the tab {}", quoted(new.title())));
        }
    }
    for (old, new) in change.objects() {
        for (side, object) in [old, new].into_iter().enumerate() {
            let Some(object) = object else { continue };
            told.line(side, || format!("{}: {}", object_name(change, object), object.json));
        }
        match (old, new) {
            (None, Some(new)) => told.phrases.push(format!("added {}", object_name(change, new))),
            (Some(old), Some(_)) => told.phrases.push(format!("changed {}", object_name(change, old))),
            (Some(old), None) if change.left.kept(old.tab).is_some() => {
                told.phrases.push(format!("removed {}", object_name(change, old)));
            }
            _ => {}
        }
    }
    told.phrases.dedup();
    if told.phrases.is_empty() {
        told.phrases.push(format!("{}: nothing changed", quoted(text(&change.before.properties["title"]))));
    }
    let [before, after] = told.sides.map(|mut lines| {
        let more = lines.len() > MOST_LINES;
        lines.truncate(MOST_LINES);
        lines.extend(more.then(|| format!("(cut after {MOST_LINES} lines)\n")));
        lines.concat()
    });
    Description {
        summary: shortened(told.phrases),
        lost: lost(change),
        before,
        after,
        ..Description::default()
    }
}

struct Telling {
    phrases: Vec<String>,
    /// The lines before the write and after it.
    sides: [Vec<String>; 2],
    with_diff: bool,
}

impl Telling {
    fn line(&mut self, side: usize, text: impl FnOnce() -> String) {
        if self.with_diff && self.sides[side].len() <= MOST_LINES {
            self.sides[side].push(text() + "\n");
        }
    }

    fn member(&mut self, subject: &str, name: &str, values: [Value; 2]) {
        self.phrases.push(format!("{subject}: {name} {} → {}", brief(&values[0]), brief(&values[1])));
        for (side, value) in values.iter().enumerate() {
            self.line(side, || format!("{subject}: {name} {value}"));
        }
    }

    fn cells(&mut self, side: usize, tab: &Tab, area: Area) {
        let ([rows, columns], with_diff) = (tab.clip(area), self.with_diff);
        for row in (rows.start..rows.end.min(tab.rows.len() as u32)).filter(|_| with_diff) {
            for column in columns.clone().filter(|column| tab.cell([row, *column]).entry != Entry::Empty) {
                self.line(side, || {
                    format!("{}: {}", tab.name(Area::cell(row, column)), tab.cell([row, column]).entry.text())
                });
            }
        }
    }

    fn edits(&mut self, tab: &Tab, edits: &[Edit]) {
        let Some(first) = edits.first() else { return };
        let span = |axis: usize| {
            let indexes = || edits.iter().map(|edit| edit.at[axis]);
            Span { start: indexes().min().unwrap_or(0), end: indexes().max().map(|last| last + 1) }
        };
        let name = tab.name(Area { rows: span(ROWS), columns: span(COLUMNS) });
        let count = |counts: fn(&Edit) -> bool| edits.iter().filter(|edit| counts(edit)).count();
        let (written, cells) =
            (count(|edit| edit.has_content && edit.left.is_written), |count| counted(count, "cell"));
        let shown = |cell: &Cell| quoted(&cell.entry.text());
        self.phrases.push(match edits.len() {
            _ if first.left.is_sorted => format!("{name}: sorted"),
            all if count(|edit| edit.left.is_written) == 0 => {
                format!("{name}: changed the references in {}", cells(all))
            }
            1 if written == 1 => format!("{name}: {} → {}", shown(first.before), shown(first.left)),
            all if written == 0 && first.parts == [VALIDATION] => {
                format!("{name}: changed the validation of {}", cells(all))
            }
            all if written == 0 && first.parts == [NOTE] => {
                format!("{name}: changed {}", counted(all, "note"))
            }
            all if written == 0 => format!("{name}: formatted {}", cells(all)),
            all if count(|edit| edit.left.entry == Entry::Empty) == all => {
                format!("{name}: cleared {}", cells(all))
            }
            all => format!("{name}: changed {}", cells(all)),
        });
        for edit in edits {
            let name = || tab.name(Area::cell(edit.at[ROWS], edit.at[COLUMNS]));
            for (side, cell) in [edit.before, edit.left].into_iter().enumerate() {
                if edit.has_content && cell.entry != Entry::Empty {
                    self.line(side, || format!("{}: {}", name(), cell.entry.text()));
                }
                for part in edit.parts.iter().filter(|part| !part.of(cell.rest()).is_null()) {
                    self.line(side, || format!("{} {}: {}", name(), part.name(), part.of(cell.rest())));
                }
            }
        }
    }
}
