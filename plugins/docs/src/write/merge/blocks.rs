//! Merging a body or cell, item by item.

use std::collections::HashMap;

use gatehouse_sdk::Value;

use super::pairing::{self, Pair, Print, Sort};
use super::reading::{Body, Item, Line, Side};
use super::{Merger, Out};
use crate::flat::props::Props;
use crate::flat::{Kind, Unit};
use crate::model::Block;
use crate::render::shown::PAGE_BREAK;

const STARTS_PAGE: &str = "pageBreakBefore";

fn print(side: &Side, item: &Item) -> Print {
    match &item.body {
        Body::Fixed(line) => Print::of(Sort::Fixed, &line.words),
        Body::Line(line) => Print::of(if line.shape.is_rule { Sort::Rule } else { Sort::Words }, &line.words),
        Body::Table(table) => Print::of(Sort::Table, &side.table_words(table)),
    }
}

impl<'a> Merger<'a> {
    pub(super) fn blocks(&mut self, old: &'a [Block], new: &'a [Block]) {
        let (olds, news) = (self.old.items(old), self.new.items(new));
        let prints = [(&self.old, &olds), (&self.new, &news)]
            .map(|(side, items)| items.iter().map(|item| print(side, item)).collect::<Vec<_>>());
        let pairs = pairing::pair(&prints[0], &prints[1], |from, to, has_others| {
            has_others
                && match (&olds[from].body, &news[to].body) {
                    (Body::Line(old), Body::Line(new)) => old.shape == new.shape,
                    (old, new) => matches!((old, new), (Body::Table(_), Body::Table(_))),
                }
        });
        let templates = self.numbered_items(&olds, &news, &pairs);
        let (mut previous, mut keeps_contents) = (self.out.len(), false);
        for (position, (new, pair)) in news.iter().zip(pairs).enumerate() {
            let start = self.out.len();
            let old = pair.source().map(|from| &olds[from]).filter(|old| match &old.body {
                Body::Fixed(line) => !line.units.is_empty() || keeps_contents,
                _ => true,
            });
            self.keeps_any |= old.is_some();
            self.keep(old.map(|old| old.above.clone()).unwrap_or_default());
            let starts_page = self.page_start(previous, new);
            previous = self.out.len();
            match (old.map(|old| &old.body), &new.body) {
                (Some(Body::Fixed(line)), _) => {
                    keeps_contents =
                        line.units.is_empty() || self.old.units[line.units.start].kind == Kind::Contents;
                    self.keep(line.units.clone());
                }
                (Some(Body::Line(old)), Body::Line(new)) => self.paragraph(old, new, starts_page),
                (_, Body::Line(new) | Body::Fixed(new)) => {
                    self.new_paragraph(new, templates.get(&position), starts_page)
                }
                (old, Body::Table(new)) => {
                    if starts_page {
                        self.add(news[position].above.clone());
                    }
                    match old {
                        Some(Body::Table(old)) => self.table(old, new),
                        _ => self.add(new.span().range()),
                    }
                    previous = self.out.len();
                }
            }
            self.keep(old.map(|old| old.below.clone()).unwrap_or_default());
            if matches!(pair, Pair::Moved(_)) {
                self.out[start..].iter_mut().for_each(|out| out.is_moved = true);
            }
        }
    }

    /// A page break that ends the replaced stretch is there for what follows it.
    pub(super) fn keep_page_break(&mut self, replaced: &std::ops::Range<usize>) {
        let [.., last, _] = &self.old.units[replaced.clone()] else { return };
        let has_one = || self.out.iter().rev().nth(1).is_some_and(|out| out.unit.object() == PAGE_BREAK);
        if last.object() == PAGE_BREAK && replaced.end < self.old.units.len() && !has_one() {
            self.out.extend([last.fresh(), Unit::newline()].map(Out::undrafted));
        }
    }

    /// Puts a newline wherever Docs has one: before a table or section break, and at the end.
    pub(super) fn close(&mut self, start: usize) {
        let newline = || Out::undrafted(Unit::newline());
        for out in self.out.split_off(start) {
            if out.unit.starts_block() && self.out.last().is_some_and(|last| last.unit.kind != Kind::Newline)
            {
                self.out.push(newline());
            }
            self.out.push(out);
        }
        if self.out.len() == start || self.out.last().is_some_and(|last| last.unit.kind != Kind::Newline) {
            self.out.push(newline());
        }
    }

    /// Whether `new` must start its page by itself. A break since `previous` stays only if the text has it.
    fn page_start(&mut self, previous: usize, new: &Item) -> bool {
        let end = match &new.body {
            Body::Line(line) => line.units.end,
            _ => new.above.end,
        };
        let is_wanted = end > 0 && self.new.units[end - 1].own.get(STARTS_PAGE) == true;
        let (mut has_break, mut is_empty) = (false, true);
        for mut out in self.out.split_off(previous) {
            let is_break = out.unit.object() == PAGE_BREAK;
            let is_set = is_empty && out.unit.own.get(STARTS_PAGE) == true;
            has_break |= is_break || is_set;
            is_empty = !out.unit.is_inline();
            if is_set && !is_wanted {
                out.unit.own.set(STARTS_PAGE, Value::Null);
            }
            self.out.extend((is_wanted || !is_break).then_some(out));
        }
        is_wanted && !has_break
    }

    fn is_native(&self, line: &Line) -> bool {
        self.old.units[line.units.end - 1].list().is_some_and(|list| !self.released.contains(list))
    }

    /// Markdown types the numbers that it cannot count. For each such item among others of a real list,
    /// this finds the style of one of those.
    fn numbered_items(&self, olds: &[Item], news: &[Item], pairs: &[Pair]) -> HashMap<usize, Props> {
        let (mut run, mut typed, mut styles) = (0, Vec::new(), HashMap::new());
        for (position, (item, pair)) in news.iter().zip(pairs).enumerate() {
            let Body::Line(new) = &item.body else { continue };
            run += usize::from(new.shape.depth == 0);
            if new.number.as_ref().is_some_and(|number| number.value.is_none()) {
                typed.push((position, (run, new.shape.depth)));
                if let Pair::InPlace(from) = pair
                    && let Body::Line(old) = &olds[*from].body
                    && old.shape == new.shape
                    && self.is_native(old)
                {
                    styles.insert((run, new.shape.depth), self.old.units[old.units.end - 1].own.clone());
                }
            }
        }
        let style = |place| {
            Some(
                Props::clone(styles.get(&place)?)
                    .without("headingId")
                    .without(crate::flat::objects::FLOATING),
            )
        };
        typed.into_iter().filter_map(|(position, place)| Some((position, style(place)?))).collect()
    }

    fn new_paragraph(&mut self, new: &Line, template: Option<&Props>, starts_page: bool) {
        self.add(new.units.start + template.map_or(0, |_| new.lead)..new.units.end);
        self.end_paragraph(new, template.cloned(), starts_page);
    }

    fn paragraph(&mut self, old: &Line, new: &Line, starts_page: bool) {
        let [was, is] =
            [(&self.old, old), (&self.new, new)].map(|(side, line)| &side.units[line.units.end - 1]);
        let (from, to) = (&old.shape, &new.shape);
        let is_same_item = (from.family, from.depth, &from.sign, from.quotes)
            == (to.family, to.depth, &to.sign, to.quotes)
            && if was.list().is_some() { self.is_native(old) } else { is.list().is_none() };
        let mut style = was.own.clone();
        for (differs, keys) in [
            (from.heading != to.heading, &["namedStyleType"][..]),
            (!is_same_item, &["bullet", "indentStart", "indentFirstLine"]),
            (from.quotes != to.quotes, &["borderLeft"]),
            (from.is_code != to.is_code, &["shading"]),
            (!is.own.get("alignment").is_null(), &["alignment"]),
        ] {
            keys.iter().filter(|_| differs).for_each(|key| style.set(key, is.own.get(key).clone()));
        }
        if let Some(list) = is.list().filter(|_| is_same_item && was.list().is_some() && from.sign.is_empty())
        {
            self.lists.entry(list.to_owned()).or_insert_with(|| was.bullet().clone());
        }
        let [old_lead, new_lead] = [old, new].map(|line| line.units.start..line.units.start + line.lead);
        if crate::flat::align::is_same(&self.old.units[old_lead.clone()], &self.new.units[new_lead.clone()]) {
            self.keep(old_lead);
        } else if !is_same_item || old.lead > 0 {
            self.add(new_lead);
        }
        if from.is_rule {
            self.keep(old.units.clone());
        } else {
            self.words(old, new, false);
        }
        let has_floating = self.out.last().is_some_and(|last| last.unit.origin.is_some());
        let style = if has_floating { style } else { style.without(crate::flat::objects::FLOATING) };
        self.end_paragraph(new, Some(style), starts_page);
    }

    fn end_paragraph(&mut self, new: &Line, style: Option<Props>, starts_page: bool) {
        self.numbers.extend(new.number.clone().map(|number| (new.units.end - 1, number)));
        let Some(Out { unit, drafted, .. }) = self.out.last_mut() else { return };
        *drafted = Some(new.units.end - 1);
        if let Some(style) = style {
            unit.own = style;
        }
        if starts_page != (unit.own.get(STARTS_PAGE) == true) {
            unit.own.set(STARTS_PAGE, starts_page.then_some(true).into());
        }
    }
}
