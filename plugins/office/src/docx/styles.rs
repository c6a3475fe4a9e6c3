//! The formatting that decides whether text is seen and what it means, with its inheritance.

use std::collections::HashMap;

use gatehouse_glyphs::Font;

use super::context::{Context, Format};
use crate::color::{Fill, Theme, WHITE};
use crate::line::Shift;
use crate::xml::Node;

/// Styles may be based on each other in a circle.
const MAX_ANCESTORS: usize = 32;

/// The edges of a table that a style may shade apart. The last stands for any other cells.
const PARTS: [&str; 5] = ["firstRow", "lastRow", "firstCol", "lastCol", ""];

impl Format {
    fn of(run: &Node, theme: &Theme) -> Self {
        let raised = run.value("position").and_then(points).map(|height| match height {
            3.0.. => Shift::Up,
            ..=-3.0 => Shift::Down,
            _ => Shift::None,
        });
        let is_outlined = run.get("textOutline").child("solidFill").is_some();
        let has_effect = is_outlined || run.child("textFill").is_some();
        let plain = || run.child("color").map(|own| color(own, "val", "theme", theme));
        let color = has_effect.then_some(Fill::Unknown).or_else(plain);
        let fonts = run.get("rFonts");
        Self {
            is_hidden: run.switch("vanish"),
            is_struck: run.switch("strike"),
            is_struck_twice: run.switch("dstrike"),
            shift: run.value("vertAlign").map(Shift::named).or(raised),
            color,
            is_transparent: color.map(|_| !is_outlined && run.get("textFill").child("noFill").is_some()),
            shade: shade(run, theme),
            highlight: run
                .value("highlight")
                .map(|name| if name == "none" { Fill::Clear } else { Fill::named(name) }),
            points: run.value("sz").and_then(points),
            font: fonts.attribute("asciiTheme").or(fonts.attribute("ascii")).map(Font::named),
        }
    }

    fn or(self, base: Self) -> Self {
        Self {
            is_hidden: self.is_hidden.or(base.is_hidden),
            is_struck: self.is_struck.or(base.is_struck),
            is_struck_twice: self.is_struck_twice.or(base.is_struck_twice),
            shift: self.shift.or(base.shift),
            color: self.color.or(base.color),
            is_transparent: self.is_transparent.or(base.is_transparent),
            shade: self.shade.or(base.shade),
            highlight: self.highlight.or(base.highlight),
            points: self.points.or(base.points),
            font: self.font.or(base.font),
        }
    }
}

/// A size in half points, or with its unit as Strict OOXML allows.
fn points(size: &str) -> Option<f64> {
    size.strip_suffix("pt").map_or_else(|| size.parse().map(|halves: f64| halves / 2.0), str::parse).ok()
}

/// Word stores a colour as digits, and perhaps also as a slot of the theme, which then counts.
fn color(node: &Node, digits: &str, prefix: &str, theme: &Theme) -> Fill {
    let slot = node.attribute(if prefix == "theme" { "themeColor" } else { prefix });
    let is_exact =
        || ["Tint", "Shade"].iter().all(|change| node.attribute(&format!("{prefix}{change}")).is_none());
    let themed = slot.filter(|_| is_exact()).map(|slot| {
        theme.slot(
            &slot
                .replace("background", "bg")
                .replace("text", "tx")
                .replace("light", "lt")
                .replace("dark", "dk"),
        )
    });
    match (themed, node.string(digits)) {
        (Some(solid @ Fill::Solid(_)), _) => solid,
        (None, "" | "auto") => Fill::Clear,
        (_, digits) => Fill::hex(digits),
    }
}

/// The shading in the properties of a run, a paragraph, a cell or a table.
pub fn shade(properties: &Node, theme: &Theme) -> Option<Fill> {
    let shading = properties.child("shd")?;
    Some(match shading.string("val") {
        "nil" => Fill::Clear,
        "" | "clear" => color(shading, "fill", "themeFill", theme),
        "solid" => color(shading, "color", "theme", theme).over(Fill::Unknown),
        _ => Fill::Unknown,
    })
}

pub fn page_color(background: &Node, settings: &Node, theme: &Theme) -> Fill {
    match color(background, "color", "theme", theme).over(WHITE) {
        _ if !background.children.is_empty() => Fill::Unknown,
        // Without this setting, programs differ on whether the colour is shown.
        own if own == WHITE || settings.switch("displayBackgroundShape") == Some(true) => own,
        _ => Fill::Unknown,
    }
}

#[derive(Clone, Default)]
pub struct Style {
    pub format: Format,
    pub shade: Option<Fill>,
    pub list: Option<u32>,
    pub level: Option<usize>,
    /// The id of the style that names the list.
    pub list_owner: String,
    /// Whether a table's style colours some of its cells or text.
    pub has_colors: bool,
    /// Which of a table's [`PARTS`] it shades so that white text shows there.
    pub dark_parts: [bool; PARTS.len()],
}

#[derive(Default)]
pub struct Styles {
    by_id: HashMap<String, Style>,
    base: Format,
    usual_paragraph: String,
}

impl Styles {
    pub fn of(root: &Node, theme: &Theme) -> Self {
        let base = Format::of(root.get("docDefaults").get("rPrDefault").get("rPr"), theme);
        let mut styles = Self { base, ..Self::default() };
        let mut own = HashMap::new();
        for node in root.all("style") {
            let id = node.string("styleId");
            if node.string("type") == "paragraph" && node.is("default") {
                styles.usual_paragraph = id.to_owned();
            }
            own.insert(id, (Style::of(node, theme), node.value("basedOn")));
        }
        for (id, entry) in &own {
            let mut style = entry.0.clone();
            let ancestors = std::iter::successors(Some(entry), |(_, parent)| own.get((*parent)?));
            for (ancestor, _) in ancestors.skip(1).take(MAX_ANCESTORS) {
                style.inherit(ancestor);
            }
            styles.by_id.insert((*id).to_owned(), style);
        }
        styles
    }

    pub fn named(&self, id: Option<&str>) -> Option<&Style> {
        self.by_id.get(id?)
    }

    pub fn paragraph(&self, id: Option<&str>) -> Style {
        self.named(id).or_else(|| self.by_id.get(&self.usual_paragraph)).cloned().unwrap_or_default()
    }

    /// The format of a run with these properties.
    pub fn resolve(&self, run: &Node, context: &Context) -> Format {
        let character = self.named(run.value("rStyle")).map(|style| style.format).unwrap_or_default();
        let paragraph = context.paragraph_format;
        let mut styled = character.or(paragraph);
        // In a style these properties toggle, so a character style undoes the paragraph's.
        let toggled = |a: Option<bool>, b: Option<bool>| a.zip(b).map(|(a, b)| a != b).or(a).or(b);
        styled.is_hidden = toggled(character.is_hidden, paragraph.is_hidden);
        styled.is_struck = toggled(character.is_struck, paragraph.is_struck);
        Format::of(run, context.source.theme).or(styled).or(context.table_format).or(self.base)
    }
}

impl Style {
    fn of(node: &Node, theme: &Theme) -> Self {
        let (paragraph, is_table) = (node.get("pPr"), node.string("type") == "table");
        let is_shaded = |owner: &Node| shade(owner, theme).is_some_and(|fill| fill != Fill::Clear);
        let is_dark = |owner: &Node| match shade(owner, theme) {
            Some(Fill::Solid(channels)) => channels.iter().any(|channel| *channel < 0xB0),
            other => other == Some(Fill::Unknown),
        };
        let mut dark_parts = [false; PARTS.len()];
        for part in node.children.iter().filter(|part| is_table && part.descendants().any(is_dark)) {
            let edge = PARTS.iter().position(|name| *name == part.string("type"));
            dark_parts[edge.unwrap_or(PARTS.len() - 1)] = true;
        }
        Self {
            dark_parts,
            format: Format::of(node.get("rPr"), theme),
            shade: shade(paragraph, theme),
            list: paragraph.get("numPr").get("numId").number("val"),
            level: paragraph.get("numPr").get("ilvl").number("val"),
            list_owner: node.string("styleId").chars().take(253).collect(),
            has_colors: is_table && node.descendants().any(is_shaded),
        }
    }

    fn inherit(&mut self, base: &Self) {
        self.format = self.format.or(base.format);
        self.shade = self.shade.or(base.shade);
        self.level = self.level.or(base.level);
        self.has_colors |= base.has_colors;
        self.dark_parts = std::array::from_fn(|part| self.dark_parts[part] || base.dark_parts[part]);
        if self.list.is_none() && base.list.is_some() {
            (self.list, self.list_owner) = (base.list, base.list_owner.clone());
        }
    }
}
