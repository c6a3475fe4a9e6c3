//! Bullets.

use serde_json::{Value, json};

use super::model::{Document, Place, Shared};
use super::request::{object_id, points};
use super::segment::Kind;
use crate::error::{Error, require};
use crate::json::string;
use crate::patch::remove;

const LEVELS: usize = 9;

/// Stands in for the preset of a bulleted list that was imported from HTML, which has no glyphs.
pub const IMPORTED: &str = "IMPORTED_BULLETS";

const TAB: Kind = Kind::Text(b'\t' as u16);

/// Depth is counted from the shallowest paragraph of the request, and an existing item keeps its own.
pub fn create(document: &mut Document, request: &Value) -> Result<(), Error> {
    let preset = string(&request["bulletPreset"]);
    require(!matches!(preset, "" | "BULLET_GLYPH_PRESET_UNSPECIFIED"), "A bullet preset must be specified.")?;
    let (mut place, range) = document.span(&request["range"])?;
    let paragraphs = place.segment.paragraphs(range);
    let Some((first, _)) = paragraphs.first() else { return Ok(()) };
    let list = place.list_before(first.start, preset).unwrap_or_else(|| place.shared.add_list(preset));

    let count_tabs =
        |start: usize| (start..).take_while(|&index| place.segment.units[index].kind == TAB).count();
    let tabs: Vec<usize> = paragraphs.iter().map(|(paragraph, _)| count_tabs(paragraph.start)).collect();
    let shallowest = tabs.iter().copied().min().unwrap_or(0);
    for ((paragraph, props), tabs) in paragraphs.into_iter().zip(tabs).rev() {
        let existing = level(&place.props[props]);
        place.restyle_paragraph(&paragraph, props, |props| {
            make_item(props, &list, existing.unwrap_or(tabs - shallowest));
        });
        if existing.is_none() {
            place.segment.remove(paragraph.start..paragraph.start + tabs);
        }
    }
    Ok(())
}

pub fn delete(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut place, range) = document.span(&request["range"])?;
    for (paragraph, props) in place.segment.paragraphs(range) {
        if let Some(level) = level(&place.props[props]) {
            place.restyle_paragraph(&paragraph, props, |props| {
                remove(props, &["bullet"]);
                props["paragraphStyle"]["indentStart"] = points(36 * (level + 1));
                props["paragraphStyle"]["indentFirstLine"] = points(36 * (level + 1));
            });
        }
    }
    Ok(())
}

impl Place<'_> {
    fn list_before(&self, start: usize, preset: &str) -> Option<String> {
        let Kind::Newline(previous) = self.segment.units[start.checked_sub(1)?].kind else { return None };
        let id = self.props[previous]["bullet"]["listId"].as_str()?;
        (self.shared.lists[id] == preset).then(|| id.to_owned())
    }
}

impl Shared {
    pub fn add_list(&mut self, preset: &str) -> String {
        let id = object_id("kix");
        self.lists.insert(id.clone(), preset.to_owned());
        id
    }
}

/// The nesting level of a paragraph that is a list item.
pub fn level(paragraph: &Value) -> Option<usize> {
    Some(paragraph.get("bullet")?["nestingLevel"].as_u64().unwrap_or(0) as usize)
}

pub fn make_item(paragraph: &mut Value, list: &str, level: usize) {
    let level = level.min(LEVELS - 1);
    paragraph["bullet"] = json!({"listId": list, "textStyle": {}});
    if level > 0 {
        paragraph["bullet"]["nestingLevel"] = level.into();
    }
    paragraph["paragraphStyle"]["indentFirstLine"] = points(36 * level + 18);
    paragraph["paragraphStyle"]["indentStart"] = points(36 * level + 36);
}

/// The `List` resource for a preset, whose name spells the glyphs of its first levels.
pub fn describe(preset: &str) -> Value {
    let glyphs: Vec<&str> =
        preset.split('_').skip(1).filter(|word| !matches!(*word, "PARENS" | "NESTED")).collect();
    let level = |level: usize| {
        if preset == IMPORTED {
            return json!({"glyphType": "GLYPH_TYPE_UNSPECIFIED", "indentStart": points(36 * level + 36)});
        }
        let (key, glyph) = glyph(glyphs[level % glyphs.len()]);
        let format = match key {
            _ if preset.ends_with("NESTED") => (0..=level).map(|above| format!("%{above}.")).collect(),
            _ if preset.ends_with("PARENS") => format!("%{level})"),
            "glyphType" if preset.starts_with("NUMBERED") => format!("%{level}."),
            _ => format!("%{level}"),
        };
        json!({
            "bulletAlignment": "START",
            key: glyph,
            "glyphFormat": format,
            "indentFirstLine": points(36 * level + 18),
            "indentStart": points(36 * level + 36),
            "startNumber": 1,
        })
    };
    json!({"listProperties": {"nestingLevels": (0..LEVELS).map(level).collect::<Value>()}})
}

fn glyph(word: &str) -> (&'static str, &str) {
    match word {
        "CHECKBOX" => ("glyphType", "GLYPH_TYPE_UNSPECIFIED"),
        "DECIMAL" | "ALPHA" | "ROMAN" => ("glyphType", word),
        "ZERODECIMAL" => ("glyphType", "ZERO_DECIMAL"),
        "UPPERALPHA" => ("glyphType", "UPPER_ALPHA"),
        "UPPERROMAN" => ("glyphType", "UPPER_ROMAN"),
        "CIRCLE" => ("glyphSymbol", "○"),
        "SQUARE" => ("glyphSymbol", "■"),
        "DIAMOND" => ("glyphSymbol", "◆"),
        "DIAMONDX" => ("glyphSymbol", "❖"),
        "HOLLOWDIAMOND" => ("glyphSymbol", "◇"),
        "ARROW" => ("glyphSymbol", "➔"),
        "ARROW3D" => ("glyphSymbol", "➢"),
        "STAR" => ("glyphSymbol", "★"),
        "LEFTTRIANGLE" => ("glyphSymbol", "◄"),
        _ => ("glyphSymbol", "●"),
    }
}
