//! The paragraphs of a shape or a table cell.

use gatehouse_glyphs::Font;

use super::source::Source;
use crate::color::{Fill, SMALLEST_LEGIBLE};
use crate::line::{self, Line, Look, Shift};
use crate::report::Warning;
use crate::xml::Node;
use crate::{math, numerals, symbols};

const LEVELS: usize = 9;

/// What a shape's text takes from its surroundings.
pub struct Setting<'a> {
    pub source: Source<'a>,
    /// List styles that the text's own falls back on, the nearest first.
    pub styles: Vec<&'a Node>,
    /// The colour of text for which none is set.
    pub color: Fill,
    pub background: Fill,
    /// What a background that is not known may be close to.
    pub likely_background: Fill,
}

/// A short text, such as a title, on one line and without regard to what is visible.
pub fn plain(body: &Node) -> String {
    let paragraph = |paragraph: &Node| {
        let mut line = Line::default();
        for run in &paragraph.children {
            let text = if run.name() == "br" { " ".to_owned() } else { run.words() };
            line.push(&text, &look(&[run.get("rPr")]));
        }
        line.finish()
    };
    body.all("p").map(paragraph).collect::<Vec<_>>().join(" ").trim().to_owned()
}

fn attribute<'a>(layers: &[&'a Node], name: &str) -> Option<&'a str> {
    layers.iter().find_map(|layer| layer.attribute(name))
}

fn look(layers: &[&Node]) -> Look {
    let baseline = attribute(layers, "baseline").and_then(|text| text.trim_end_matches('%').parse().ok());
    let shift = match baseline.unwrap_or(0.0_f64) {
        0.0 => Shift::None,
        height if height > 0.0 => Shift::Up,
        _ => Shift::Down,
    };
    let is_struck = attribute(layers, "strike").is_some_and(|strike| strike != "noStrike");
    Look { change: None, is_struck, shift }
}

impl Setting<'_> {
    pub fn text(&self, body: &Node) -> String {
        let (mut lines, own_style) = (String::new(), body.get("lstStyle"));
        // For each level, the scheme and first number of the list that is running, and its length so far.
        let mut lists = [None; LEVELS];
        for paragraph in body.all("p") {
            let level = paragraph.get("pPr").number::<usize>("lvl").unwrap_or(0).min(LEVELS - 1);
            let name = format!("lvl{}pPr", level + 1);
            let mut layers = vec![paragraph.get("pPr"), own_style.get(&name)];
            layers.extend(self.styles.iter().map(|style| style.get(&name)));
            let text = self.runs(paragraph, &layers);
            if text.trim().is_empty() {
                continue;
            }
            let is_bullet =
                |node: &&Node| matches!(node.name(), "buNone" | "buChar" | "buAutoNum" | "buBlip");
            let bullet = layers.iter().find_map(|layer| layer.children.iter().find(is_bullet));
            let running = lists[level];
            lists[level..].fill(None);
            let label = match bullet.map(|bullet| (bullet.name(), bullet)) {
                Some(("buAutoNum", bullet)) => {
                    let list = (bullet.string("type"), bullet.number::<u16>("startAt").unwrap_or(1));
                    let before = running.filter(|(known, _)| *known == list).map_or(0, |(_, length)| length);
                    lists[level] = Some((list, before + 1));
                    numerals::write_scheme(u32::from(list.1) + before, list.0, &self.source.package.report)
                }
                Some(("buChar", bullet)) => {
                    let font = layers.iter().find_map(|layer| layer.get("buFont").attribute("typeface"));
                    symbols::bullet(bullet.string("char"), Font::named(font.unwrap_or_default()))
                }
                Some(("buBlip", _)) => "-".to_owned(),
                _ => String::new(),
            };
            let space = if label.is_empty() { "" } else { " " };
            let line = format!("{}{label}{space}{text}", "  ".repeat(level));
            if self.source.package.report.spend(line.len()) {
                line::add(&mut lines, &line);
            }
        }
        lines.pop();
        lines
    }

    fn runs(&self, paragraph: &Node, paragraph_layers: &[&Node]) -> String {
        fn link(run: &Node) -> &str {
            run.get("rPr").get("hlinkClick").string("r:id")
        }
        let mut line = Line::default();
        for runs in paragraph.children.chunk_by(|a, b| link(a) == link(b)) {
            let mut linked = String::new();
            for run in runs {
                let mut layers = vec![run.get("rPr")];
                layers.extend(paragraph_layers.iter().map(|layer| layer.get("defRPr")));
                let text = match run.name() {
                    "r" | "fld" => self.visible(&run.get("t").text, &layers),
                    "br" => "\n".to_owned(),
                    "m" => math::text(run, &mut Node::words),
                    _ => continue,
                };
                line.push(&text, &look(&layers));
                linked += &text;
            }
            if let Some(address) = self.source.part.address(link(&runs[0]))
                && self.source.package.report.spend(address.len())
            {
                line.push(&line::link(&linked, address), &Look::default());
            }
        }
        line.finish()
    }

    fn visible(&self, text: &str, layers: &[&Node]) -> String {
        let (theme, report) = (self.source.theme, &self.source.package.report);
        let child = |name: &str| layers.iter().find_map(|layer| layer.child(name));
        let color = layers.iter().find_map(|layer| theme.fill(layer)).unwrap_or(self.color);
        let highlight = child("highlight").map_or(Fill::Clear, |highlight| theme.color(highlight.first()));
        let background = highlight.over(self.background);
        // An outline, a shadow or the colour of a link shows text whatever its fill.
        let stands_out =
            child("ln").and_then(|ln| theme.fill(ln)).is_some_and(|ln| !ln.vanishes_on(background))
                || child("effectLst").is_some_and(|effects| !effects.children.is_empty())
                || child("hlinkClick").is_some();
        let size = attribute(layers, "sz").and_then(|size| size.parse::<f64>().ok());
        let is_tiny = size.is_some_and(|hundredths| hundredths < SMALLEST_LEGIBLE * 100.0);
        if !text.trim().is_empty() && (is_tiny || color.vanishes_on(background) && !stands_out) {
            report.hide(text);
            return String::new();
        }
        if !text.trim().is_empty() && !stands_out && color.vanishes_on(highlight.over(self.likely_background))
        {
            report.warn(Warning::MaybeHidden);
        }
        let font = |name: &str| Font::named(child(name).map_or("", |font| font.string("typeface")));
        let (latin, symbol) = (font("latin"), Some(font("sym")).filter(|font| *font != Font::default()));
        let mut shown = String::new();
        for piece in text.split_inclusive(symbols::is_code) {
            let (letters, code) = piece.split_at(piece.trim_end_matches(symbols::is_code).len());
            shown.extend([
                symbols::show(letters, latin, report),
                symbols::show(code, symbol.unwrap_or(latin), report),
            ]);
        }
        shown
    }
}
