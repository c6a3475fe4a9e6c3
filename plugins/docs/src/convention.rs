//! How the Markdown that Docs has no element for is shown, and recognised again.
//!
//! Code is monospaced, and shaded as a block. A quote has a bar on its left, thicker when nested. A rule is
//! an empty paragraph with a line below. A finished task is struck through, as the API cannot tick it.

use std::collections::HashMap;

use gatehouse_sdk::{Value, json};

use crate::index::{Index, Text};
use crate::look::{magnitude, points, rgb};
use crate::model::{BODY, Paragraph, Tab, string};

pub const CODE_FONT: &str = "Roboto Mono";

/// Starts the name of a range that holds a code block's language.
pub const LANGUAGE_RANGE: &str = "code-language:";

/// Starts the name of a range that holds an image's alt text, which the API cannot set.
const ALT_RANGE: &str = "image-alt:";

/// The most UTF-16 units in the name of a range.
const LONGEST_NAME: usize = 256;

/// Points of indent for each level of a list or quote.
pub const INDENT: f64 = 36.0;

/// Breaks a line within a paragraph.
pub const LINE_BREAK: char = '\u{b}';

/// Points of bar for each level of a quote.
const BAR: f64 = 2.0;

fn line(width: f64, padding: f64) -> Value {
    json!({"color": rgb([204; 3]), "width": points(width), "padding": points(padding), "dashStyle": "SOLID"})
}

pub fn quote_bar(depth: usize) -> Value {
    line(BAR * depth as f64, 8.0)
}

pub fn rule_line() -> Value {
    line(1.0, 1.0)
}

pub fn code_shading() -> Value {
    json!({"backgroundColor": rgb([243; 3])})
}

fn border_width(paragraph: &Paragraph, side: &str) -> f64 {
    magnitude(&paragraph.paragraph_style[side]["width"]).unwrap_or(0.0)
}

pub fn indent_steps(paragraph: &Paragraph) -> usize {
    (magnitude(&paragraph.paragraph_style["indentStart"]).unwrap_or(0.0) / INDENT).round() as usize
}

pub fn quote_depth(paragraph: &Paragraph) -> usize {
    let width = border_width(paragraph, "borderLeft");
    let is_bar = width > 0.0 && border_width(paragraph, "borderRight") == 0.0;
    if is_bar { ((width / BAR) as usize).clamp(1, indent_steps(paragraph).max(1)) } else { 0 }
}

pub fn is_rule(paragraph: &Paragraph) -> bool {
    let native = paragraph.elements.iter().any(|element| element.horizontal_rule.is_some());
    (native && paragraph.visible_runs().next().is_none())
        || (border_width(paragraph, "borderBottom") > 0.0 && paragraph.text() == "\n")
}

pub fn is_code(text_style: &Value) -> bool {
    let family = string(&text_style["weightedFontFamily"]["fontFamily"]);
    family.split(' ').any(|word| matches!(word, "Mono" | "Code" | "Courier" | "Consolas" | "Inconsolata"))
}

pub fn is_code_block(paragraph: &Paragraph) -> bool {
    paragraph.paragraph_style["shading"]["backgroundColor"]["color"].is_object() && paragraph.is_all(is_code)
}

/// The name of the range for `alt`, cut to fit.
pub fn alt_range(alt: &str) -> String {
    let mut units = 0;
    let fits = |letter: &char| {
        units += letter.len_utf16();
        units <= LONGEST_NAME
    };
    ALT_RANGE.chars().chain(alt.chars().filter(|letter| !Text::drops(*letter))).take_while(fits).collect()
}

/// The alt texts that ranges hold, by their index in the body.
pub fn alts(tab: &Tab) -> HashMap<Index, &str> {
    named(tab, ALT_RANGE).collect()
}

/// The start and the rest of the name of each range in the body whose name starts with `prefix`.
pub fn named<'a>(tab: &'a Tab, prefix: &'static str) -> impl Iterator<Item = (Index, &'a str)> {
    tab.document_tab.named_ranges.iter().flat_map(move |(name, same)| {
        let rest = name.strip_prefix(prefix);
        let ranges = same.named_ranges.iter().flat_map(|named| &named.ranges);
        let in_body = ranges.filter(|range| range.segment_id == BODY);
        in_body.filter_map(move |range| Some((range.start_index, rest?)))
    })
}

/// The id of each heading, and the anchor that GitHub would give it.
pub fn anchors(tab: &Tab) -> Vec<(&str, String)> {
    let mut seen = HashMap::new();
    let mut anchors = Vec::new();
    for (_, paragraph) in tab.body().paragraphs() {
        let Some(id) = paragraph.paragraph_style["headingId"].as_str() else { continue };
        let slug = slug(&paragraph.text());
        let earlier: &mut usize = seen.entry(slug.clone()).or_default();
        anchors.push((id, if *earlier == 0 { slug } else { format!("{slug}-{earlier}") }));
        *earlier += 1;
    }
    anchors
}

pub fn slug(heading: &str) -> String {
    let kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    heading.trim().to_lowercase().replace(' ', "-").chars().filter(kept).collect()
}
