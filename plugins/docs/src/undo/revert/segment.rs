//! One segment as it is now, less one write.

use std::collections::{HashMap, HashSet};

use gatehouse_sdk::Value;

use super::Reverter;
use crate::flat::objects::{FLOATING, FOOTNOTE, SUGGESTED};
use crate::flat::{FlatSegment, FlatTab, Kind, Named, Unit, align};
use crate::undo::describe;
use crate::undo::places::{Finder, Found};
use crate::undo::written::{hunks, restyled};

impl Reverter {
    pub(super) fn segment(&mut self, tabs: [&FlatTab; 3], id: &str, wanted: &mut FlatTab) {
        let [before, after, now] = tabs.map(|tab| &tab.segments[id]);
        let finder = Finder::new(&before.units, &after.units, tabs[2], &now.units);
        // For each present unit, the one before the write that it is.
        let mut sources = vec![None; now.units.len()];
        let mut present = now.units.clone();
        self.restyle(&finder, &mut present, &mut sources);

        let (mut units, mut places, mut done) = (Vec::new(), vec![None; before.units.len()], 0);
        for hunk in hunks(before.units.len(), &after.units) {
            let (old, new) = (&before.units[hunk.before.clone()], &after.units[hunk.after.clone()]);
            match finder.find(&hunk) {
                Found::AsLeft(range) if range.start >= done => {
                    units.extend_from_slice(&present[done..range.start]);
                    done = range.end;
                    for (offset, unit) in self.copies(old) {
                        places[hunk.before.start + offset] = Some(units.len());
                        units.push(unit);
                    }
                }
                Found::AsBefore(range) => {
                    let mut is_alike = true;
                    for (from, at) in hunk.before.zip(range) {
                        sources[at] = Some(from);
                        let expected = self.follow_up(&before.units[from], &mut present[at], tabs[0], wanted);
                        is_alike &= finder.comparer.is_like(at, &expected);
                    }
                    if !is_alike {
                        self.leave(format!("the formatting of {}", describe::name(old)));
                    }
                }
                _ => {
                    self.leave_content(describe::edit(old, new));
                    continue;
                }
            }
            self.restored += 1;
        }
        units.extend_from_slice(&present[done..]);

        let moves = align::places(&units, now.units.len());
        for (source, place) in sources.into_iter().zip(&moves) {
            if let Some(source) = source {
                places[source] = places[source].or(*place);
            }
        }
        let ranges = ranges([before, after, now], &places, &moves);
        wanted.segments.insert(id.to_owned(), FlatSegment { role: now.role, units, ranges });
    }

    /// Gives back each property that is still as the write left it.
    fn restyle(&mut self, finder: &Finder, present: &mut [Unit], sources: &mut [Option<usize>]) {
        // By present list, the bullet that its items go back to.
        let mut lists = HashMap::<String, Value>::new();
        let (mut is_restored, mut left) = (false, Vec::new());
        for (position, new) in finder.after.units.iter().enumerate() {
            let Some(from) = new.origin else { continue };
            let (old, place) =
                (&finder.before.units[from], finder.after.places[position].or(finder.before.places[from]));
            if let Some(at) = place {
                sources[at] = Some(from);
            }
            for (of_text, key) in restyled(old, new) {
                let value =
                    |unit: &Unit| if of_text { unit.style.get(key) } else { unit.own.get(key) }.clone();
                let has = |at: &usize, unit: &Unit| finder.comparer.has(*at, of_text, key, &value(unit));
                let is_unseen = key.ends_with("Id") || (of_text && new.kind == Kind::Newline);
                if [FLOATING, SUGGESTED, "tabStops"].contains(&key) {
                    continue;
                }
                if let Some(at) = place.filter(|at| has(at, new)) {
                    if let Some(list) = present[at].list().filter(|_| key == "bullet") {
                        lists.insert(list.to_owned(), value(old));
                    }
                    let props = if of_text { &mut present[at].style } else { &mut present[at].own };
                    props.set(key, value(old));
                    is_restored |= !is_unseen;
                } else if !is_unseen && !place.is_some_and(|at| has(&at, old)) {
                    left.push(position);
                }
            }
        }
        self.restored += usize::from(is_restored);
        if !left.is_empty() {
            self.leave(format!("the formatting of {}", describe::first_of(finder.after.units, &left)));
        }

        // An item that someone has added to a list which the write made again goes back with the others.
        let known: HashSet<&str> = finder.before.units.iter().filter_map(Unit::list).collect();
        for (unit, _) in present.iter_mut().zip(sources).filter(|(_, source)| source.is_none()) {
            let old = unit.list().filter(|list| !known.contains(list)).and_then(|list| lists.get(list));
            if let Some(old) = old.filter(|old| old["preset"] == unit.bullet()["preset"]) {
                let mut bullet = old.clone();
                bullet["level"] = unit.level().into();
                unit.own.set("bullet", bullet);
            }
        }
    }

    /// `now` is `old` put back, perhaps by an attempt that ended before it could fill a footnote or link to a
    /// heading. This does so, and gives what `now` should look like.
    fn follow_up(&mut self, old: &Unit, now: &mut Unit, before: &FlatTab, wanted: &mut FlatTab) -> Unit {
        for key in ["id", "headingId"] {
            let ids =
                old.own.get(key).as_str().zip(now.own.get(key).as_str()).filter(|(old, new)| old != new);
            self.outcome.remade.extend(ids.map(|(old, new)| (old.to_owned(), new.to_owned())));
        }
        let mut expected = Unit { own: old.own.clone().without("id"), ..old.clone() };
        if old.style.get("link")["heading"].is_object() {
            expected.style.set("link", now.style.get("link").clone());
            if now.style.get("link").is_null() {
                now.style.set("link", old.style.get("link").clone());
            }
        }
        let ids = old.id().zip(now.id()).filter(|(from, to)| from != to && old.object() == FOOTNOTE);
        if let Some((from, to)) = ids
            && let Some(note) = before.segments.get(from)
            && wanted.segments.get(to).is_some_and(FlatSegment::is_blank)
        {
            wanted.segments.insert(to.to_owned(), self.copy(note));
        }
        expected
    }
}

/// The present named ranges without those that the write made, and with those that it cut or removed.
/// `places` and `moves` lead to the wanted units, from those before the write and from the present ones.
fn ranges(
    [before, after, now]: [&FlatSegment; 3],
    places: &[Option<usize>],
    moves: &[Option<usize>],
) -> Vec<Named> {
    let [old_ids, left_ids, present_ids]: [HashSet<&str>; 3] =
        [before, after, now].map(|segment| segment.ranges.iter().map(|named| &*named.id).collect());
    let origins: Vec<Option<usize>> = after.units.iter().map(|unit| unit.origin).collect();
    let spans = after.ranges.iter().filter_map(|named| Some((&*named.id, named.carried(&origins)?.span)));
    let spans: HashSet<_> = spans.collect();
    let damaged = before.ranges.iter().filter(|named| !spans.contains(&(&*named.id, named.span.clone())));
    let damaged = damaged.filter(|named| present_ids.contains(&*named.id) || !left_ids.contains(&*named.id));
    let mut mended: Vec<Named> = damaged.filter_map(|named| named.carried(places)).collect();

    // Without Google's answer, a range that the write made is known only by its name.
    let unconfirmed = after.ranges.iter().filter(|named| named.id.starts_with(crate::simulate::MADE_UP));
    let unconfirmed: HashSet<&str> = unconfirmed.map(|named| &*named.name).collect();
    let is_made = |named: &Named| {
        !old_ids.contains(&*named.id) && (left_ids.contains(&*named.id) || unconfirmed.contains(&*named.name))
    };
    let mended_ids: HashSet<String> = mended.iter().map(|named| named.id.clone()).collect();
    let others = now.ranges.iter().filter(|named| !is_made(named) && !mended_ids.contains(&named.id));
    let mut others: Vec<Named> = others.filter_map(|named| named.carried(moves)).collect();
    let remade = others.iter().filter(|named| !old_ids.contains(&*named.id));
    let remade: HashSet<_> = remade.map(|named| (named.name.clone(), named.span.clone())).collect();
    mended.retain(|named| !remade.contains(&(named.name.clone(), named.span.clone())));
    others.append(&mut mended);
    others
}
