//! The cascade: which declarations apply to an element, and the [`Style`] that they give it.

mod defaults;
mod geometry;
mod media;
mod sheet;
mod style;
mod value;
mod variables;

use std::collections::HashMap;

use scraper::{ElementRef, Html};
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
    matches_selector,
};
use selectors::parser::{Combinator, Component};

use sheet::{Declaration, Rule};

pub use defaults::Display;
pub use style::{Marker, Marks, Shift, Spacing, Style};

/// Matching may take this many steps for each byte of the page, which keeps its time linear.
const STEPS_PER_BYTE: usize = 100;
const FREE_STEPS: usize = 5_000_000;

/// A property, and the keywords and numbers of its value.
type Words = (&'static str, Vec<String>);

/// What an element must have for a rule to be worth trying on it.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    Class(String),
    Name(String),
    Any,
}

/// A page's style sheets.
#[derive(Default)]
pub struct Cascade {
    rules: Vec<Rule>,
    index: HashMap<Key, Vec<usize>>,
    caches: SelectorCaches,
    nodes: usize,
    /// The most children that any node has.
    widest: usize,
    steps_left: usize,
}

impl Cascade {
    /// `bytes` is the length of the page's source.
    pub fn of(document: &Html, bytes: usize) -> Self {
        let is_sheet = |element: &ElementRef| {
            element.value().name() == "style"
                && element
                    .attr("type")
                    .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
                && media::holds(&value::of_text(element.attr("media").unwrap_or_default()))
                && !element
                    .ancestors()
                    .filter_map(ElementRef::wrap)
                    .any(|above| above.value().name() == "template")
        };
        let sheets = document.tree.root().descendants().filter_map(ElementRef::wrap).filter(is_sheet);
        let rules: Vec<Rule> =
            sheets.flat_map(|sheet| sheet::rules(&sheet.text().collect::<String>())).collect();
        let mut index = HashMap::<Key, Vec<usize>>::new();
        for (position, rule) in rules.iter().enumerate() {
            index.entry(key(rule)).or_default().push(position);
        }
        let steps_left = bytes.saturating_mul(STEPS_PER_BYTE).saturating_add(FREE_STEPS);
        Self {
            rules,
            index,
            caches: SelectorCaches::default(),
            nodes: document.tree.values().len(),
            widest: document.tree.nodes().map(|node| node.children().count()).max().unwrap_or_default(),
            steps_left,
        }
    }

    /// The style of an element that is `depth` levels down, or `None` once the page has used up its steps.
    pub fn style(&mut self, element: ElementRef, parent: &Style, depth: usize) -> Option<Style> {
        self.style_and_words(element, parent, depth, &[]).map(|(style, _)| style)
    }

    /// The style, and what the page itself declares for `properties`, the strongest last.
    pub fn style_and_words(
        &mut self,
        element: ElementRef,
        parent: &Style,
        depth: usize,
        properties: &[&'static str],
    ) -> Option<(Style, Vec<Words>)> {
        let tag = element.value();
        let keys = [Key::Any, Key::Name(tag.name().to_ascii_lowercase())]
            .into_iter()
            .chain(tag.id().map(|id| Key::Id(id.to_owned())))
            .chain(tag.classes().map(|class| Key::Class(class.to_owned())));
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.caches,
            QuirksMode::NoQuirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        let mut matched = Vec::new();
        for &position in keys.filter_map(|key| self.index.get(&key)).flatten() {
            let rule = &self.rules[position];
            self.steps_left = self.steps_left.checked_sub(steps(rule, depth, self.widest, self.nodes))?;
            if matches_selector(&rule.selector, 0, None, &element, &mut context) {
                let size = rule.declarations.iter().map(|declaration| 1 + declaration.values.len()).sum();
                self.steps_left = self.steps_left.checked_sub(size)?;
                matched.push((rule.selector.specificity(), position));
            }
        }
        matched.sort_unstable();

        let (hints, inline) =
            (defaults::hints(tag), sheet::declarations(tag.attr("style").unwrap_or_default()));
        let from_sheets = matched.iter().flat_map(|(_, position)| self.rules[*position].declarations.iter());
        let mut declarations: Vec<&Declaration> = hints.iter().chain(from_sheets).chain(&inline).collect();
        // The sort is stable, so the weakest declaration stays first.
        declarations.sort_by_key(|declaration| declaration.important);
        let style = Style::of(tag.name(), parent, &declarations);
        let mut winners = Vec::<Words>::new();
        for declaration in &declarations[hints.len()..] {
            if let Some(property) = properties.iter().find(|known| **known == declaration.name) {
                winners.retain(|(earlier, _)| earlier != property);
                winners.push((property, style.words(&declaration.values)));
            }
        }
        Some((style, winners))
    }
}

fn key(rule: &Rule) -> Key {
    let mut key = Key::Any;
    for component in rule.selector.iter() {
        match component {
            Component::ID(id) => return Key::Id(id.0.to_string()),
            Component::Class(class) => return Key::Class(class.0.to_string()),
            Component::LocalName(name) => key = Key::Name(name.lower_name.0.to_string()),
            _ => {}
        }
    }
    key
}

/// About how many elements a match may look at.
fn steps(rule: &Rule, depth: usize, widest: usize, nodes: usize) -> usize {
    let step = |component: &Component<_>| match component {
        Component::Has(_) => nodes,
        Component::Combinator(Combinator::LaterSibling) => widest,
        Component::Combinator(Combinator::Descendant) | Component::Is(_) | Component::Where(_) => depth,
        _ => 1,
    };
    rule.selector.iter_raw_match_order().map(step).fold(0, usize::saturating_add)
}
