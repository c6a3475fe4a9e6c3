//! The document as it is now, less one write.

mod segment;

use std::collections::{HashMap, HashSet};

use gatehouse_undo::Outcome;

use super::describe;
use super::written::{Written, hunks, restyled};
use crate::flat::compare::{self, Comparer};
use crate::flat::objects::{self, FLOATING, IMAGE, SUGGESTED};
use crate::flat::props::same;
use crate::flat::{Flat, FlatSegment, FlatTab, Kind, TAB, Unit, align};
use crate::images::stored;
use crate::model::{BODY, string};

/// The images that Google can be asked to fetch again.
#[derive(Clone, Copy, PartialEq)]
pub enum Images {
    All,
    Public,
    None,
}

pub struct Reverted {
    /// Its origins are in the present document.
    pub wanted: Flat,
    pub outcome: Outcome,
    /// Whether a part that someone has changed keeps the rest from being put back.
    pub is_blocked: bool,
}

struct Reverter {
    images: Images,
    outcome: Outcome,
    /// How many places are put back.
    restored: usize,
    /// How many are left as they are.
    left: usize,
    has_changed_content: bool,
}

pub fn document(written: &Written, now: &Flat, images: Images) -> Reverted {
    let mut reverter =
        Reverter { images, outcome: Outcome::default(), restored: 0, left: 0, has_changed_content: false };
    let mut wanted = now.clone();
    for after in &written.after.tabs {
        let position = wanted.tabs.iter().position(|tab| tab.id == after.id);
        match (written.before.tab(&after.id), now.tab(&after.id).zip(position)) {
            (Some(before), Some((now, position))) => {
                reverter.tab([before, after, now], &mut wanted.tabs[position])
            }
            (Some(before), None) if is_changed(before, after) => {
                reverter.leave_content("a tab that is gone".into())
            }
            (None, Some((own, position))) => {
                let is_parent = |tab: &FlatTab| {
                    tab.parent.as_ref() == Some(&own.id) && written.after.tab(&tab.id).is_none()
                };
                let title = |tab: &FlatTab| tab.setting(TAB).get("title").clone();
                let is_as_made = own.segments.keys().all(|id| is_as_made(after, own, id))
                    && (title(after) == title(own) || title(after).is_null());
                if is_as_made && !now.tabs.iter().any(is_parent) {
                    wanted.tabs.remove(position);
                    reverter.restored += 1;
                } else {
                    reverter.leave_content(format!("the tab {}", describe::title(own)));
                }
            }
            (None, None)
                if !written.is_answered
                    && now.tabs.iter().any(|tab| written.before.tab(&tab.id).is_none()) =>
            {
                reverter
                    .leave_content("a new tab, which may or may not be the one that was asked for".into());
            }
            _ => {}
        }
    }
    for before in written
        .before
        .tabs
        .iter()
        .filter(|tab| written.after.tab(&tab.id).is_none() && now.tab(&tab.id).is_none())
    {
        reverter.bring_back_tab(before, written, &mut wanted);
    }
    let Reverter { mut outcome, restored, left, has_changed_content, .. } = reverter;
    // Links follow a heading that an earlier attempt has made again.
    let headings: HashSet<&str> = now
        .tabs
        .iter()
        .flat_map(FlatTab::body)
        .filter_map(|unit| unit.own.get("headingId").as_str())
        .collect();
    let remade =
        outcome.remade.iter().filter(|(old, new)| headings.contains(&**new) && !headings.contains(&**old));
    let remade: HashMap<String, String> = remade.cloned().collect();
    if !remade.is_empty() {
        wanted.rename(&remade);
    }
    match [restored, left] {
        [_, 0] => outcome.restored.push(describe::summary(written)),
        [0, _] => {}
        [done, _] => {
            outcome.restored.push(format!("{done} of the places in {}", describe::quote(&written.title)))
        }
    }
    outcome.lost.sort();
    outcome.lost.dedup();
    outcome.left.dedup();
    Reverted { wanted, outcome, is_blocked: has_changed_content && !written.is_piecewise }
}

fn is_changed(before: &FlatTab, after: &FlatTab) -> bool {
    after.settings.iter().any(|(name, props)| !props.differing(&before.setting(name)).is_empty())
        || after
            .segments
            .iter()
            .any(|(id, own)| before.segments.get(id).is_none_or(|old| is_edited(old, own)))
}

fn is_edited(before: &FlatSegment, after: &FlatSegment) -> bool {
    before.ranges != after.ranges
        || !hunks(before.units.len(), &after.units).is_empty()
        || before.units.iter().zip(&after.units).any(|(old, new)| !restyled(old, new).is_empty())
}

/// Whether a segment that the write made has not been changed since.
fn is_as_made(after: &FlatTab, now: &FlatTab, id: &str) -> bool {
    after.segments.get(id).zip(now.segments.get(id)).is_some_and(|(made, own)| {
        let comparer = Comparer::new(now, &own.units);
        let is_like = |(at, unit): (usize, &Unit)| own.is_blank() || comparer.is_like(at, unit);
        align::is_same(&made.units, &own.units) && made.units.iter().enumerate().all(is_like)
    })
}

impl Reverter {
    fn leave(&mut self, what: String) {
        self.left += 1;
        self.outcome.left.push(what);
    }

    fn leave_content(&mut self, what: String) {
        self.has_changed_content = true;
        self.leave(what);
    }

    fn tab(&mut self, [before, after, now]: [&FlatTab; 3], wanted: &mut FlatTab) {
        for (id, made) in &after.segments {
            match (before.segments.get(id), now.segments.contains_key(id)) {
                (Some(old), true) if is_edited(old, made) => self.segment([before, after, now], id, wanted),
                (Some(old), false) if is_edited(old, made) => {
                    self.leave_content(format!("a {} that is gone", made.role));
                }
                (None, true) if is_as_made(after, now, id) => _ = wanted.segments.remove(id),
                (None, true) => self.leave_content(format!("the new {}", made.role)),
                _ => {}
            }
        }
        for (name, left) in &after.settings {
            let (old, own) = (before.setting(name), wanted.settings.entry(name.clone()).or_default());
            for key in old.differing(left) {
                if compare::is_same_setting(key, own, left) {
                    own.set(key, old.get(key).clone());
                    self.restored += 1;
                } else if !same(own.get(key), old.get(key)) {
                    self.leave(describe::setting(name));
                }
            }
        }
        for id in wanted.cited() {
            if let Some(old) = before.segments.get(&id).filter(|_| !wanted.segments.contains_key(&id)) {
                wanted.segments.insert(id, self.copy(old));
            }
        }
        wanted.drop_uncited_footnotes();
    }

    /// A tab of the same name may be the one that an interrupted undo has made.
    fn bring_back_tab(&mut self, before: &FlatTab, written: &Written, wanted: &mut Flat) {
        if !before.segments[BODY].is_blank() {
            self.outcome
                .lost
                .push(format!("any comments on the tab {}, and links to it", describe::title(before)));
        }
        let mut tab = before.clone();
        tab.segments.values_mut().for_each(|segment| *segment = self.copy(segment));
        let remade = self.outcome.remade.iter().find(|(old, _)| tab.parent.as_ref() == Some(old));
        tab.parent = remade.map(|(_, new)| new.clone()).or(tab.parent).filter(|id| wanted.tab(id).is_some());
        let is_twin = |other: &&mut FlatTab| {
            written.before.tab(&other.id).is_none()
                && other.setting(TAB).differing(&tab.setting(TAB)).is_empty()
        };
        match wanted.tabs.iter_mut().find(is_twin) {
            None => wanted.tabs.push(tab),
            Some(twin) => {
                if twin.segments.len() == 1 && twin.segments[BODY].is_blank() {
                    *twin = FlatTab { id: twin.id.clone(), ..tab };
                } else if !align::is_same(twin.body(), tab.body()) {
                    return self.leave_content(format!("the tab {}", describe::title(twin)));
                }
                self.outcome.remade.push((before.id.clone(), twin.id.clone()));
            }
        }
        self.restored += 1;
    }

    fn copy(&mut self, segment: &FlatSegment) -> FlatSegment {
        let copies = self.copies(&segment.units);
        let places = align::inverse(copies.iter().map(|(at, _)| Some(*at)), segment.units.len());
        let ranges = segment.ranges.iter().filter_map(|named| named.carried(&places)).collect();
        FlatSegment { role: segment.role, units: copies.into_iter().map(|(_, unit)| unit).collect(), ranges }
    }

    /// As much of `units` as can be inserted again, each with its offset. The rest is reported.
    fn copies(&mut self, units: &[Unit]) -> Vec<(usize, Unit)> {
        self.outcome.lost.extend(describe::losses(units));
        let (mut copies, mut in_contents) = (Vec::new(), false);
        for (at, unit) in units.iter().enumerate() {
            let is_left_out = in_contents || objects::unmakeable(unit).is_some();
            in_contents = (in_contents || unit.kind == Kind::Contents) && unit.kind != Kind::End;
            let can_fetch = || match self.images {
                Images::Public => stored::is_lasting(string(&unit.own.get("fields")["uri"])),
                images => images == Images::All,
            };
            if !is_left_out && unit.object() == IMAGE && !can_fetch() {
                self.outcome.lost.push("an image that Google can no longer fetch".into());
            } else if !is_left_out {
                let (style, own) =
                    (unit.style.clone().without(SUGGESTED), unit.own.clone().without(FLOATING));
                copies.push((at, Unit { kind: unit.kind, style, own, origin: None }));
            }
        }
        copies
    }
}
