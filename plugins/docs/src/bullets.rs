//! Making lists.
//!
//! The API has no way to set an item's depth. It counts leading tabs, relative to the other paragraphs of
//! the request, and removes them. The requests here add those tabs and so leave every index as it was.

use std::collections::HashMap;

use gatehouse_sdk::{Value, json};

use crate::batch::Batch;
use crate::index::{Span, Text};
use crate::look::Look;
use crate::model::{Tab, string};

pub const BULLET: &str = "BULLET_DISC_CIRCLE_SQUARE";
pub const NUMBERED: &str = "NUMBERED_DECIMAL_ALPHA_ROMAN";
pub const CHECKBOX: &str = "BULLET_CHECKBOX";
pub const DEEPEST_LEVEL: usize = 8;

/// Each preset, with the glyphs of its first two levels and the format of its second.
pub const PRESETS: [(&str, [&str; 3]); 15] = [
    (BULLET, ["●", "○", "%1"]),
    ("BULLET_DIAMONDX_ARROW3D_SQUARE", ["❖", "➢", "%1"]),
    (CHECKBOX, ["GLYPH_TYPE_UNSPECIFIED", "GLYPH_TYPE_UNSPECIFIED", "%1"]),
    ("BULLET_ARROW_DIAMOND_DISC", ["➔", "◆", "%1"]),
    ("BULLET_STAR_CIRCLE_SQUARE", ["★", "○", "%1"]),
    ("BULLET_ARROW3D_CIRCLE_SQUARE", ["➢", "○", "%1"]),
    ("BULLET_LEFTTRIANGLE_DIAMOND_DISC", ["◄", "◆", "%1"]),
    ("BULLET_DIAMONDX_HOLLOWDIAMOND_SQUARE", ["❖", "◇", "%1"]),
    ("BULLET_DIAMOND_CIRCLE_SQUARE", ["◆", "○", "%1"]),
    (NUMBERED, ["DECIMAL", "ALPHA", "%1."]),
    ("NUMBERED_DECIMAL_ALPHA_ROMAN_PARENS", ["DECIMAL", "ALPHA", "%1)"]),
    ("NUMBERED_DECIMAL_NESTED", ["DECIMAL", "DECIMAL", "%0.%1."]),
    ("NUMBERED_UPPERALPHA_ALPHA_ROMAN", ["UPPER_ALPHA", "ALPHA", "%1."]),
    ("NUMBERED_UPPERROMAN_UPPERALPHA_DECIMAL", ["UPPER_ROMAN", "UPPER_ALPHA", "%1."]),
    ("NUMBERED_ZERODECIMAL_ALPHA_ROMAN", ["ZERO_DECIMAL", "ALPHA", "%1."]),
];

/// [`BULLET`], [`NUMBERED`] or [`CHECKBOX`]: whichever is most like this `NestingLevel`.
pub fn family(glyph: &Value) -> &'static str {
    match (string(&glyph["glyphSymbol"]), string(&glyph["glyphType"])) {
        // A list that was imported from HTML has this type too, but no format.
        ("", "GLYPH_TYPE_UNSPECIFIED") if !string(&glyph["glyphFormat"]).is_empty() => CHECKBOX,
        ("", "" | "NONE" | "GLYPH_TYPE_UNSPECIFIED") => BULLET,
        ("", _) => NUMBERED,
        _ => BULLET,
    }
}

/// The preset that a list was made with, or the nearest for an item at `level`.
pub fn preset_of(tab: &Tab, list: &str, level: usize) -> &'static str {
    named_preset(tab, list).unwrap_or_else(|| family(tab.glyph(list, level)))
}

fn named_preset(tab: &Tab, list: &str) -> Option<&'static str> {
    let sign = |level| {
        let glyph = tab.glyph(list, level);
        glyph["glyphSymbol"].as_str().unwrap_or(string(&glyph["glyphType"]))
    };
    let signs = [sign(0), sign(1), string(&tab.glyph(list, 1)["glyphFormat"])];
    PRESETS.iter().find(|(_, known)| *known == signs).map(|(preset, _)| *preset)
}

/// Whether `preset` numbers a level as this `NestingLevel` does. A preset's name spells its levels' digits.
pub fn numbers_like(preset: &str, level: usize, glyph: &Value) -> bool {
    let kinds: Vec<&str> =
        preset.split('_').skip(1).filter(|word| !matches!(*word, "PARENS" | "NESTED")).collect();
    let format = match preset.rsplit('_').next() {
        Some("NESTED") => (0..=level.min(DEEPEST_LEVEL)).map(|above| format!("%{above}.")).collect(),
        Some("PARENS") => format!("%{level})"),
        _ => format!("%{level}."),
    };
    // Below the third level, presets differ in ways that their names do not tell.
    level > 2
        || (string(&glyph["glyphType"]).replace('_', "") == kinds[level % kinds.len()]
            && glyph["glyphFormat"] == format)
}

/// How well a preset makes a list: it is the preset's, it is plain bullets of no preset, or it is neither.
pub const EXACT: &str = "exact";
pub const ALIKE: &str = "alike";
pub const CUSTOM: &str = "custom";

pub fn fit(tab: &Tab, list: &str, level: usize) -> &'static str {
    let (preset, glyph) = (preset_of(tab, list, level), tab.glyph(list, level));
    let is_usual = match family(glyph) {
        NUMBERED => {
            glyph["startNumber"].as_u64().is_none_or(|start| start == 1) && numbers_like(preset, level, glyph)
        }
        _ => true,
    };
    match named_preset(tab, list) {
        Some(_) if is_usual => EXACT,
        None if is_usual && matches!(string(&glyph["glyphSymbol"]), "" | "●" | "○" | "■") => ALIKE,
        _ => CUSTOM,
    }
}

/// The id of a list that only adjoining items belong to.
pub const ADJOINING: usize = 0;

/// Items with an equal `List` are numbered together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct List {
    pub id: usize,
    pub preset: &'static str,
}

/// A paragraph without a bullet or leading tabs.
#[derive(Clone, Copy)]
pub struct Line {
    pub span: Span,
    /// The list that it is to be an item of.
    pub list: Option<List>,
    /// How many lists it is in: one more than an item's level, and 0 outside any.
    pub depth: usize,
}

/// The lines that one request makes items of. Other lines may lie between them.
struct Run {
    list: List,
    depth: usize,
    members: Vec<usize>,
}

/// Gives consecutive paragraphs their bullets.
pub fn apply(batch: &mut Batch, lines: &[Line]) {
    for Run { list, members, .. } in runs(lines) {
        let (first, last) = (members[0], members[members.len() - 1]);
        let whole = lines[first].span.start.to(lines[last].span.end);
        let mut added = 0;
        for line in members.iter().rev().map(|member| lines[*member]) {
            let tabs = "\t".repeat(line.depth.saturating_sub(1).min(DEEPEST_LEVEL));
            added += batch.insert(line.span.start, &Text::new(&tabs)).len();
        }
        // Two temporary paragraphs: one keeps this list from joining the list above, and one is the
        // level 0 that the tabs count from.
        let needs_temporary = lines[first].depth > 1 || (first > 0 && lines[first - 1].list.is_some());
        let temporary = batch.insert(whole.start, &Text::new(if needs_temporary { "\n\n" } else { "" }));
        let range = whole.start.plus(temporary.len() / 2).to(whole.end.plus(added + temporary.len()));
        batch.push(
            "createParagraphBullets",
            json!({"range": batch.range(range), "bulletPreset": list.preset}),
        );
        batch.delete(temporary);
        for pair in members.windows(2).filter(|pair| pair[1] > pair[0] + 1) {
            remove(batch, lines[pair[0]].span.end.to(lines[pair[1]].span.start));
        }
    }
}

/// Takes bullets away, and the indent that they leave behind.
pub fn remove(batch: &mut Batch, span: Span) {
    batch.push("deleteParagraphBullets", json!({"range": batch.range(span)}));
    batch.style_paragraphs(span, &Look::resetting(["indentStart", "indentFirstLine"]));
}

/// A run comes before those that lie inside it.
fn runs(lines: &[Line]) -> Vec<Run> {
    let (mut runs, mut open) = (Vec::<Run>::new(), Vec::<usize>::new());
    // By list id, the outermost numbered runs, which go on after an interruption.
    let mut numbered = HashMap::<usize, usize>::new();
    for (position, line) in lines.iter().enumerate() {
        let ends = |run: &Run| match line.list {
            Some(list) => list != run.list && line.depth <= run.depth,
            None => line.depth < run.depth,
        };
        while open.pop_if(|run| ends(&runs[*run])).is_some() {}
        let Some(list) = line.list else { continue };
        if open.is_empty() && list.preset == NUMBERED && list.id != ADJOINING {
            let run = *numbered.entry(list.id).or_insert(runs.len());
            open.extend((run < runs.len()).then_some(run));
        }
        match open.last().map(|run| &mut runs[*run]).filter(|run| run.list == list) {
            Some(run) => {
                run.members.push(position);
                run.depth = run.depth.min(line.depth);
            }
            None => {
                open.push(runs.len());
                runs.push(Run { list, depth: line.depth, members: vec![position] });
            }
        }
    }
    runs
}
