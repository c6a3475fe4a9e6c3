//! The numbers of list items, which the API leaves to its reader to count.

use std::collections::HashMap;

use gatehouse_glyphs::{letters, roman};
use gatehouse_sdk::Value;

use crate::bullets::{self, DEEPEST_LEVEL, NUMBERED};
use crate::model::{Bullet, Number, string};

/// Characters of a level's format that are used. It is repeated for every item.
const LONGEST_FORMAT: usize = 200;

pub struct Counter<'a> {
    lists: &'a Value,
    /// How many items each level of a list has had since the last shallower one.
    counts: HashMap<String, [u64; DEEPEST_LEVEL + 1]>,
}

impl<'a> Counter<'a> {
    pub fn new(lists: &'a Value) -> Self {
        Self { lists, counts: HashMap::new() }
    }

    /// Counts an item, and gives its number if it shows one.
    pub fn next(&mut self, bullet: &Bullet) -> Option<Number> {
        let level = bullet.nesting_level.min(DEEPEST_LEVEL);
        let counts = self.counts.entry(bullet.list_id.clone()).or_default();
        counts[level] += 1;
        counts[level + 1..].fill(0);
        let glyphs = &self.lists[&bullet.list_id]["listProperties"]["nestingLevels"];
        if bullets::family(&glyphs[level]) != NUMBERED {
            return None;
        }
        let kind = |level: usize| string(&glyphs[level]["glyphType"]);
        let value = |level: usize| {
            let lowest = u64::from(!kind(level).ends_with("DECIMAL"));
            let start = glyphs[level]["startNumber"].as_u64().unwrap_or(1).max(lowest);
            start.saturating_add(counts[level].saturating_sub(1))
        };
        let usual = format!("%{level}.");
        let format = glyphs[level]["glyphFormat"].as_str().unwrap_or(&usual);
        let (mut label, mut letters) = (String::new(), format.chars().take(LONGEST_FORMAT).peekable());
        while let Some(letter) = letters.next() {
            match letters.next_if(|digit| letter == '%' && ('0'..='8').contains(digit)) {
                Some(digit) => {
                    let named = digit as usize - '0' as usize;
                    label += &spell(value(named), kind(named));
                }
                None => label.push(if letter.is_control() { ' ' } else { letter }),
            }
        }
        Some(Number { value: value(level), label })
    }
}

/// The `glyphType` that a level has in the lists that Markdown makes.
pub fn usual_kind(level: usize) -> &'static str {
    ["DECIMAL", "ALPHA", "ROMAN"][level % 3]
}

/// `value` in the digits of a `glyphType`.
pub fn spell(value: u64, kind: &str) -> String {
    let capitals = |numeral: fn(u32) -> Option<String>| {
        u32::try_from(value).ok().and_then(numeral).unwrap_or_else(|| value.to_string())
    };
    match kind {
        "NONE" => String::new(),
        "ZERO_DECIMAL" => format!("{value:02}"),
        "ALPHA" => capitals(letters).to_lowercase(),
        "ROMAN" => capitals(roman).to_lowercase(),
        "UPPER_ALPHA" => capitals(letters),
        "UPPER_ROMAN" => capitals(roman),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_spelled_in_the_digits_of_its_level() {
        for (value, kind, text) in [
            (7, "ZERO_DECIMAL", "07"),
            (26, "ALPHA", "z"),
            (27, "UPPER_ALPHA", "AA"),
            (1994, "UPPER_ROMAN", "MCMXCIV"),
            (u64::MAX, "ROMAN", "18446744073709551615"),
            (0, "ALPHA", "0"),
        ] {
            assert_eq!(spell(value, kind), text);
        }
    }
}
