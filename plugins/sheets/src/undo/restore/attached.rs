//! Which merges, rules, charts, names, protections and filters go, and which come back.

use std::collections::{BTreeMap, BTreeSet};

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Value, json};

use super::cells::Verdicts;
use super::present::Present;
use super::report::Report;
use crate::a1::{Area, Span};
use crate::formula::{self, COLUMNS, ROWS};
use crate::layout::area_of;
use crate::undo::book::Book;
use crate::undo::cell::Entry;
use crate::undo::change::Change;
use crate::undo::describe::object_name;
use crate::undo::moves::Moves;
use crate::undo::objects::{CHART, FILTER, MERGE, NAME, Object, RULE};
use crate::undo::parts::{UNKNOWN, alike};

#[derive(Default)]
pub struct Attached<'a> {
    /// The places of the present objects that are as the write left them.
    pub doomed: BTreeSet<usize>,
    /// The objects that are to be as they were, each with the place of what it has become.
    returning: Vec<(&'a Object, Option<usize>)>,
}

/// The places of the objects in `book` that are like `json`, which is what `object` would be there.
fn like(book: &Book, object: &Object, json: &Value) -> Vec<usize> {
    book.places(object.kind, object.tab)
        .into_iter()
        .filter(|place| alike(&book.objects[*place].json, json))
        .collect()
}

/// A sheet can have very many merges, but only one at each corner.
fn corner(tab: u32, merge: &Value) -> [u32; 3] {
    let area = area_of(merge);
    [tab, area.rows.start, area.columns.start]
}

impl<'a> Attached<'a> {
    pub fn judge(change: &'a Change, present: &Present, cells: &Verdicts, report: &mut Report) -> Self {
        let (mut attached, now) = (Self::default(), &present.now);
        let merges = now.objects.iter().enumerate().filter(|(_, object)| *object.kind == MERGE);
        let merges: BTreeMap<_, _> =
            merges.map(|(place, merge)| (corner(merge.tab, &merge.json), place)).collect();
        for (old, new) in change.objects() {
            let Some(object) = old.or(new).filter(|object| object.kind.add.is_some()) else { continue };
            let (name, kind) = (object_name(change, object), object.kind);
            // An equal object that was there all along is not this one.
            let spare = |object: &Object, json: &Value, twins: usize| {
                if *kind == MERGE {
                    let place = merges.get(&corner(object.tab, json)).copied();
                    return place.filter(|place| {
                        !attached.doomed.contains(place) && alike(&now.objects[*place].json, json)
                    });
                }
                let free: Vec<_> = like(now, object, json)
                    .into_iter()
                    .filter(|place| !attached.doomed.contains(place))
                    .collect();
                let wanted = change
                    .left
                    .places(kind, object.tab)
                    .iter()
                    .position(|place| std::ptr::eq(&change.left.objects[*place], object));
                let same_place = wanted.and_then(|index| now.places(kind, object.tab).get(index).copied());
                same_place
                    .filter(|place| free.contains(place))
                    .or(free.first().copied())
                    .filter(|_| free.len() > twins)
            };
            let twins = |object: &Object, json: &Value| {
                let is_other = |place: &usize| {
                    change.left.objects[*place].origin.is_some_and(|origin| Some(origin) != object.origin)
                };
                if *kind == RULE {
                    like(&change.left, object, json).into_iter().filter(is_other).count()
                } else {
                    0
                }
            };
            let expected = new.map(|new| present.found.object(kind.list, &new.json, new.tab).0);
            let as_left = new.zip(expected.as_ref()).and_then(|(new, expected)| {
                spare(new, expected, if old.is_some() { 0 } else { twins(new, &new.json) })
            });
            let is_back = old.is_some_and(|old| {
                let (json, is_whole) = present.back.object(kind.list, &old.json, old.tab);
                let twins = twins(old, &change.moves.object(kind.list, &old.json, old.tab).0);
                (is_whole || (*kind == CHART && new.is_some() && as_left.is_none()))
                    && spare(old, &json, twins).is_some()
            });
            match (old, expected, as_left) {
                _ if is_back => report.add(true, name),
                (Some(old), None, _) | (Some(old), _, Some(_)) => attached.returning.push((old, as_left)),
                (None, _, Some(_)) if *kind == NAME && is_used(now, object, cells) => {
                    report.add(false, format!("{name}, which a formula uses"))
                }
                (None, _, Some(place)) => {
                    attached.doomed.insert(place);
                    report.add(true, name);
                }
                (None, Some(expected), None) => {
                    let mut others = now.objects.iter().filter(|other| other.kind == kind);
                    let is_gone = match kind {
                        _ if !kind.id.is_empty() => others.all(|other| other.id() != object.id()),
                        _ if *kind == MERGE && corner(object.tab, &expected).contains(&UNKNOWN) => false,
                        _ if *kind == MERGE => others.all(|other| {
                            other.tab != object.tab || !area_of(&other.json).overlaps(area_of(&expected))
                        }),
                        _ => {
                            now.places(kind, object.tab).len() <= change.before.places(kind, object.tab).len()
                        }
                    };
                    report.add(is_gone, name);
                }
                _ => report.add(false, name),
            }
        }
        attached
    }

    /// The requests that go before all others, and those that go last. `from_before` and `from_now` lead to the
    /// spreadsheet once the undo is done.
    pub fn requests(
        mut self,
        change: &Change,
        present: &Present,
        cells: &Verdicts,
        [from_before, from_now]: [&Moves; 2],
        report: &mut Report,
    ) -> [Vec<Value>; 2] {
        let (now, mut adding, mut last) = (&present.now, Vec::new(), Vec::new());
        let replaced: BTreeSet<_> = self.returning.iter().filter_map(|(_, place)| *place).collect();
        let staying = now
            .objects
            .iter()
            .enumerate()
            .filter(|(place, _)| !self.doomed.contains(place) && !replaced.contains(place));
        let staying: Vec<_> = staying
            .map(|(_, other)| (other, area_of(&from_now.object(other.kind.list, &other.json, other.tab).0)))
            .collect();
        for (old, place) in std::mem::take(&mut self.returning) {
            let (json, is_whole) = from_before.object(old.kind.list, &old.json, old.tab);
            let object = Object { json, ..old.clone() };
            let area = area_of(&object.json);
            let is_in_the_way = |(other, covered): &(&Object, Area)| match other.kind {
                kind if kind != old.kind => false,
                kind if *kind == NAME => other.json["name"] == old.json["name"] || other.id() == old.id(),
                kind if *kind == MERGE && other.tab == old.tab => covered.overlaps(area),
                kind if *kind == FILTER => other.tab == old.tab,
                kind => !kind.id.is_empty() && other.id() == old.id(),
            };
            let can_return = is_whole
                && from_before.tab(old.tab).is_some()
                && !staying.iter().any(is_in_the_way)
                && !(*old.kind == MERGE && would_erase(now, &object, cells, from_now));
            report.add(can_return, object_name(change, old));
            match place {
                _ if !can_return => {}
                // Deleting a name would break the formulas that use it.
                Some(_) if *old.kind == NAME => last
                    .push(json!({"updateNamedRange": {"namedRange": object.json, "fields": "name,range"}})),
                _ => {
                    self.doomed.extend(place);
                    adding.push(object);
                }
            }
        }
        let index = |book: &Book, place: usize| {
            let object = &book.objects[place];
            if *object.kind == RULE {
                book.places(&RULE, object.tab).partition_point(|other| *other < place)
            } else {
                0
            }
        };
        let first = self
            .doomed
            .iter()
            .rev()
            .map(|place| now.objects[*place].delete_request(index(now, *place)))
            .collect();
        let mut rules = BTreeMap::new();
        for object in adding {
            let staying =
                || now.places(&RULE, object.tab).iter().filter(|place| !self.doomed.contains(place)).count();
            let count = rules.entry(object.tab).or_insert_with(staying);
            last.extend(object.add_request(index(&change.before, object.origin.unwrap_or(0)).min(*count)));
            *count += usize::from(*object.kind == RULE);
        }
        [first, last]
    }
}

fn is_used(now: &Book, named: &Object, cells: &Verdicts) -> bool {
    let name = text(&named.json["name"]);
    now.tabs.iter().any(|tab| {
        let mut others = tab.cells().filter(|(at, _)| !cells.own.contains(&(tab.id, *at)));
        others.any(|(_, cell)| matches!(&cell.entry, Entry::Formula(text) if formula::mentions(text, name)))
    })
}

/// Whether someone has typed into a cell that the merge would cover.
fn would_erase(now: &Book, merge: &Object, cells: &Verdicts, from_now: &Moves) -> bool {
    let (Some(tab), Some(moved)) = (now.tab(merge.tab), from_now.tab(merge.tab)) else { return false };
    let area = area_of(&merge.json);
    let covered = |axis: usize, span: Span| {
        (0..).zip(&moved.lines[axis]).filter_map(move |(index, target): (u32, _)| {
            Some((index, target.filter(|target| span.contains(*target))?))
        })
    };
    covered(ROWS, area.rows).any(|(row, top)| {
        covered(COLUMNS, area.columns).any(|(column, left)| {
            (top, left) != (area.rows.start, area.columns.start)
                && tab.cell([row, column]).entry != Entry::Empty
                && !cells.own.contains(&(tab.id, [row, column]))
        })
    })
}
