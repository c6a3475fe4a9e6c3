//! What is settled once all the units are in order: lists, chips and named ranges.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Merger, Out};
use crate::flat::{FlatSegment, Kind, Named, align};
use crate::kept;
use crate::model::Bullet;
use crate::render::Chip;
use crate::view::numbers::Counter;

impl Merger<'_> {
    /// New items of a list that has stayed become part of it, with the indents of its other items.
    pub(super) fn join_lists(&mut self) {
        let indents: HashMap<_, _> = self
            .old
            .units
            .iter()
            .filter_map(|unit| Some(((unit.list()?, unit.level()), &unit.own)))
            .collect();
        for Out { unit, .. } in &mut self.out {
            let Some(mut bullet) = unit.list().and_then(|list| self.lists.get(list)).cloned() else {
                continue;
            };
            bullet["level"] = unit.level().into();
            unit.own.set("bullet", bullet);
            if let Some(other) =
                unit.list().and_then(|list| indents.get(&(list.to_owned().as_str(), unit.level())).copied())
            {
                ["indentStart", "indentFirstLine"]
                    .iter()
                    .for_each(|key| unit.own.set(key, other.get(key).clone()));
            }
        }
    }

    /// The existing lists in which an item would not have the number that the text gives it.
    pub(super) fn misnumbered(&self) -> HashSet<String> {
        let lists = &self.old.tab.document_tab.lists;
        let (mut counter, mut wrong) = (Counter::new(lists), HashSet::new());
        for Out { unit, drafted, .. } in &self.out {
            let Some(list) = unit.list().filter(|list| !lists[list].is_null()) else { continue };
            let shown = counter.next(&Bullet { list_id: list.to_owned(), nesting_level: unit.level() });
            let is_right = match (shown, drafted.map(|at| self.numbers.get(&at))) {
                (Some(shown), Some(Some(given))) => {
                    given.value == Some(shown.value) || given.label.trim() == shown.label.trim()
                }
                (shown, Some(given)) => shown.is_none() && given.is_none(),
                (_, None) => true,
            };
            wrong.extend((!is_right).then(|| list.to_owned()));
        }
        wrong
    }

    /// `replaced` is the part of `old` that the text stands for.
    pub(super) fn finish(
        mut self,
        old: &FlatSegment,
        draft: &FlatSegment,
        replaced: &Range<usize>,
    ) -> FlatSegment {
        if old.role == "body" {
            self.remake_chips();
        }
        let moves = align::inverse(self.out.iter().map(|out| out.unit.origin), old.units.len());
        let places = align::inverse(self.out.iter().map(|out| out.drafted), draft.units.len());
        let place = |named: &Named| (named.name.clone(), named.span.clone());
        let mut drafted: Vec<Named> =
            draft.ranges.iter().filter_map(|named| named.carried(&places)).collect();
        let given: HashSet<_> = drafted.iter().map(place).collect();
        let says_anew = |named: &Named| {
            [kept::LANGUAGE, kept::LINK_TITLE].iter().any(|kind| named.name.starts_with(kind))
        };
        let stays = |named: &Named| {
            let carried = named.carried(&moves)?;
            (!says_anew(named) || !replaced.contains(&named.span.start) || given.contains(&place(&carried)))
                .then_some(carried)
        };
        let mut ranges: Vec<Named> = old.ranges.iter().filter_map(stays).collect();
        // An image that stays has its own.
        drafted.retain(|named| says_anew(named) || self.out[named.span.start].unit.origin.is_none());
        let existing: HashSet<_> = ranges.iter().map(place).collect();
        ranges.extend(drafted.into_iter().filter(|named| !existing.contains(&place(named))));
        let units = self.out.into_iter().map(|out| if out.is_moved { out.unit.fresh() } else { out.unit });
        FlatSegment { role: old.role, units: units.collect(), ranges }
    }

    /// A chip whose paragraph was rewritten is made again where the new text has its words.
    fn remake_chips(&mut self) {
        let kept: HashSet<usize> = self.out.iter().filter_map(|out| out.unit.origin).collect();
        let mut chips = HashMap::<Kind, Vec<(Vec<Kind>, usize, Option<String>)>>::new();
        for element in self.old.tab.body().paragraphs().flat_map(|(_, paragraph)| &paragraph.elements) {
            let at = element.span().range().start;
            let is_dropped = !kept.contains(&at) && !element.seen.is_hidden && element.dropdown.is_none();
            if let Some(chip) = Chip::of(element).filter(|chip| is_dropped && !chip.label.is_empty()) {
                let words: Vec<Kind> = chip.label.encode_utf16().map(Kind::Text).collect();
                chips.entry(words[0]).or_default().push((words, at, chip.url));
            }
        }
        let (old, mut at) = (std::mem::take(&mut self.out), 0);
        while at < old.len() {
            let fits = |(words, _, url): &&(Vec<Kind>, usize, Option<String>)| {
                let own = old.get(at..at + words.len()).unwrap_or_default();
                let runs_on = |at: usize| match (
                    at.checked_sub(1).map(|at| old[at].unit.kind),
                    old.get(at).map(|out| out.unit.kind),
                ) {
                    (Some(Kind::Text(last)), Some(Kind::Text(next))) => align::continues_word(last, next),
                    _ => false,
                };
                own.iter()
                    .map(|out| out.unit.origin.is_none().then_some(out.unit.kind))
                    .eq(words.iter().copied().map(Some))
                    && url.as_ref().is_none_or(|url| own[0].unit.style.get("link")["url"] == **url)
                    && !runs_on(at)
                    && !runs_on(at + words.len())
            };
            match chips.get(&old[at].unit.kind).and_then(|chips| chips.iter().find(fits)) {
                Some((words, from, _)) => {
                    self.out.push(Out::undrafted(self.old.units[*from].fresh()));
                    at += words.len();
                }
                None => {
                    self.out.push(old[at].clone());
                    at += 1;
                }
            }
        }
    }
}
