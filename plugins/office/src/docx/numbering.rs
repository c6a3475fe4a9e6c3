//! The numbers of lists and clauses, which Word computes and does not store.

use std::collections::HashMap;
use std::rc::Rc;

use gatehouse_glyphs::Font;

use super::styles::Style;
use crate::numerals;
use crate::report::Report;
use crate::symbols;
use crate::xml::Node;

const LEVELS: usize = 9;

#[derive(Default)]
struct Level {
    start: u32,
    numerals: String,
    /// Such as `%1.%2`, where `%1` is the number of the first level.
    pattern: String,
    font: Font,
    /// Whether the numbers of all levels are written in digits.
    is_legal: bool,
    is_hidden: bool,
    /// Only this many of the first levels start it again. Usually all above it do.
    restarted_by: Option<usize>,
    style: String,
}

type Levels = [Rc<Level>; LEVELS];

struct List {
    /// Lists with one definition go on counting from each other.
    definition: u32,
    levels: Levels,
    /// Where a level starts again the first time that this list uses it.
    restarts: [Option<u32>; LEVELS],
}

pub struct Numbering {
    lists: HashMap<u32, List>,
    counters: HashMap<u32, [Option<u32>; LEVELS]>,
}

impl Level {
    fn of(level: &Node) -> Rc<Self> {
        let format = level.get("numFmt");
        Rc::new(Self {
            start: level.get("start").number("val").unwrap_or(0),
            numerals: format.attribute("format").unwrap_or(format.string("val")).chars().take(40).collect(),
            pattern: level.value("lvlText").unwrap_or_default().chars().take(255).collect(),
            font: Font::named(level.get("rPr").get("rFonts").string("ascii")),
            is_legal: level.switch("isLgl") == Some(true),
            is_hidden: level.get("rPr").switch("vanish") == Some(true),
            restarted_by: level.get("lvlRestart").number("val"),
            style: level.value("pStyle").unwrap_or_default().to_owned(),
        })
    }
}

fn by_level<'a>(parent: &'a Node, name: &'a str) -> impl Iterator<Item = (usize, &'a Node)> {
    parent.all(name).map(|node| (node.number("ilvl").unwrap_or(0), node)).filter(|(level, _)| *level < LEVELS)
}

impl Numbering {
    pub fn of(root: &Node) -> Self {
        let (mut definitions, mut of_styles) = (HashMap::new(), HashMap::new());
        for definition in root.all("abstractNum") {
            let (id, mut levels) =
                (definition.number::<u32>("abstractNumId").unwrap_or(0), Levels::default());
            for (index, level) in by_level(definition, "lvl") {
                levels[index] = Level::of(level);
            }
            definitions.insert(id, (levels, definition.value("numStyleLink")));
            of_styles.extend(definition.value("styleLink").map(|style| (style, id)));
        }
        let list = |node: &Node| {
            let named: u32 = node.get("abstractNumId").number("val")?;
            // A definition may only point to that of a list style.
            let definition =
                *definitions.get(&named)?.1.and_then(|style| of_styles.get(style)).unwrap_or(&named);
            let mut list =
                List { definition, levels: definitions[&definition].0.clone(), restarts: [None; LEVELS] };
            for (index, change) in by_level(node, "lvlOverride") {
                list.restarts[index] = change.get("startOverride").number("val");
                if let Some(level) = change.child("lvl") {
                    list.levels[index] = Level::of(level);
                }
            }
            Some((node.number("numId")?, list))
        };
        Self { lists: root.all("num").filter_map(list).collect(), counters: HashMap::new() }
    }

    /// The list and level of a paragraph with these properties and this style.
    pub fn list_of(&self, properties: &Node, style: &Style) -> Option<(u32, usize)> {
        let own = properties.get("numPr");
        let id = own.get("numId").number("val").or(style.list)?;
        let levels = &self.lists.get(&id)?.levels;
        let linked =
            levels.iter().position(|level| !level.style.is_empty() && level.style == style.list_owner);
        let level = own.get("ilvl").number("val").or(style.level).or(linked).unwrap_or(0);
        Some((id, level.min(LEVELS - 1)))
    }

    /// Counts a paragraph, and gives what goes before its text.
    pub fn next_label(&mut self, id: u32, index: usize, report: &Report) -> String {
        let Some(list) = self.lists.get_mut(&id) else { return String::new() };
        let counters = self.counters.entry(list.definition).or_default();
        for (other, (counter, level)) in counters.iter_mut().zip(&list.levels).enumerate() {
            if other > index {
                *counter = counter.filter(|_| level.restarted_by.is_some_and(|levels| index >= levels));
            } else {
                // A level that was skipped counts as having had its first item.
                let next = counter.map(|count| count.saturating_add(u32::from(other == index)));
                *counter = list.restarts[other].take().or(next).or(Some(level.start));
            }
        }
        let level = &list.levels[index];
        let mut label = level.pattern.clone();
        if level.numerals == "bullet" {
            label = symbols::bullet(&label, level.font);
        }
        for (number, (counter, shown)) in (1..).zip(counters.iter().zip(&list.levels)) {
            let slot = format!("%{number}");
            if label.contains(&slot) {
                let is_digits = level.is_legal && shown.numerals != "decimalZero";
                let style = if is_digits { "decimal" } else { &shown.numerals };
                label = label.replace(&slot, &numerals::write(counter.unwrap_or(shown.start), style, report));
            }
        }
        if level.is_hidden || label.trim().is_empty() || !report.spend(label.len()) {
            return String::new();
        }
        format!("{}{label} ", "  ".repeat(index))
    }
}
