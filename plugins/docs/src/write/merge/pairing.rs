//! Which new paragraph, row or column is which old one.

use std::collections::HashMap;

use super::word::Word;
use crate::flat::align;

/// How many old entries ahead an edited one is looked for.
const REACH: usize = 40;

/// Only entries of one sort can be the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    /// It stays or goes whole, so two are the same only if they are equal.
    Fixed,
    Words,
    Table,
    Rule,
}

/// What entries are compared by.
pub struct Print {
    sort: Sort,
    key: u64,
    /// Sorted.
    telling: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pair {
    InPlace(usize),
    Moved(usize),
    New,
}

impl Pair {
    /// The position of the old entry, if there is one.
    pub fn source(self) -> Option<usize> {
        match self {
            Self::InPlace(from) | Self::Moved(from) => Some(from),
            Self::New => None,
        }
    }
}

impl Print {
    pub fn of<'a>(sort: Sort, words: impl IntoIterator<Item = &'a Word> + Clone) -> Self {
        let mut telling: Vec<u64> =
            words.clone().into_iter().filter(|word| word.is_telling).map(|word| word.key).collect();
        telling.sort_unstable();
        let words = words.into_iter().map(|word| word.key);
        let is_text = matches!(sort, Sort::Fixed | Sort::Words);
        Self { sort, key: align::hash(words.chain([u64::from(!is_text)])), telling }
    }

    /// The share of their words that the two have in common, if that is half or more.
    fn likeness(&self, other: &Self) -> Option<usize> {
        let (mut rest, mut shared) = (other.telling.iter().peekable(), 0);
        for word in &self.telling {
            while rest.next_if(|own| *own < word).is_some() {}
            shared += usize::from(rest.next_if_eq(&word).is_some());
        }
        let percent = 200 * shared / (self.telling.len() + other.telling.len()).max(1);
        (self.sort != Sort::Fixed && other.sort == self.sort && percent >= 50).then_some(percent)
    }
}

/// For each of `new`: equal entries first, then similar ones between those, then moved ones. Last, a gap that
/// is as long on both sides is paired off, where `is_rewrite` allows that.
pub fn pair(old: &[Print], new: &[Print], is_rewrite: impl Fn(usize, usize, bool) -> bool) -> Vec<Pair> {
    let [olds, news] = [old, new].map(|side| side.iter().map(|print| print.key).collect::<Vec<_>>());
    let lengths = [old.len(), new.len()];
    let mut pairs = align::common(&olds, &news);
    let (mut found, mut is_taken) = (vec![Pair::New; new.len()], vec![false; old.len()]);
    for [from, to] in &pairs {
        (found[*to], is_taken[*from]) = (Pair::InPlace(*from), true);
    }
    let mut unplaced = HashMap::<u64, Vec<usize>>::new();
    for from in (0..old.len()).rev().filter(|from| !is_taken[*from]) {
        unplaced.entry(olds[from]).or_default().push(from);
    }
    for to in 0..new.len() {
        if let Some(from) = unplaced.get_mut(&news[to]).filter(|_| found[to] == Pair::New).and_then(Vec::pop)
        {
            (found[to], is_taken[from]) = (Pair::Moved(from), true);
        }
    }
    for [mut froms, tos] in align::gaps(&pairs, lengths) {
        for to in tos {
            let free = froms.clone().take(REACH).filter(|from| !is_taken[*from] && found[to] == Pair::New);
            let best = free.filter_map(|from| Some((100 - old[from].likeness(&new[to])?, from))).min();
            if let Some((_, from)) = best {
                (found[to], is_taken[from], froms.start) = (Pair::InPlace(from), true, from + 1);
                pairs.push([from, to]);
            }
        }
    }
    pairs.sort_unstable();
    for [froms, tos] in
        align::gaps(&pairs, lengths).into_iter().filter(|[froms, tos]| froms.len() == tos.len())
    {
        for (from, to) in froms.zip(tos) {
            if !is_taken[from] && found[to] == Pair::New && is_rewrite(from, to, !pairs.is_empty()) {
                found[to] = Pair::InPlace(from);
            }
        }
    }
    found
}
