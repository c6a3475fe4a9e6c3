//! Cell styles and strings, which may have fonts of their own.

use std::collections::HashMap;
use std::rc::Rc;

use crate::color::{BLACK, Fill, SMALLEST_LEGIBLE, Theme, WHITE};
use crate::line::{Look, Shift};
use crate::number_format::{Format, built_in};
use crate::xml::Node;

#[derive(Clone, Default)]
pub struct Font {
    /// `None` is the automatic colour, which is black.
    color: Option<Fill>,
    is_tiny: bool,
    pub look: Look,
    pub symbols: gatehouse_glyphs::Font,
}

#[derive(Default)]
pub struct Style {
    pub format: Rc<Format>,
    pub font: Font,
    /// `None` where the white sheet shows.
    fill: Option<Fill>,
}

/// A stretch of a string. Without a font it has the cell's.
pub struct Run {
    pub text: Box<str>,
    pub font: Option<Box<Font>>,
}

pub struct Colors {
    pub theme: Theme,
    /// The workbook's own palette, if it has one.
    indexed: Vec<Fill>,
}

impl Colors {
    pub fn of(styles: &Node, theme: Theme) -> Self {
        let palette = styles.get("colors").get("indexedColors").all("rgbColor");
        Self { theme, indexed: palette.map(|color| Fill::hex(color.string("rgb"))).collect() }
    }

    fn color(&self, color: &Node) -> Fill {
        const SLOTS: [&str; 10] =
            ["lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"];
        // The usual palette starts with these, twice.
        const PRIMARIES: [&str; 8] =
            ["000000", "FFFFFF", "FF0000", "00FF00", "0000FF", "FFFF00", "FF00FF", "00FFFF"];
        let base = match (color.number::<usize>("theme"), color.number::<usize>("indexed")) {
            (Some(slot), _) => self.theme.slot(SLOTS.get(slot).unwrap_or(&"")),
            (_, Some(index)) => self.indexed.get(index).copied().unwrap_or(match index {
                0..16 => Fill::hex(PRIMARIES[index % 8]),
                _ => Fill::Unknown,
            }),
            _ => Fill::hex(color.string("rgb")),
        };
        let Fill::Solid(channels) = base else { return base };
        // Excel tints the luminance. This is the same for greys and near it for other colours.
        let tint = color.number::<f64>("tint").unwrap_or(0.0);
        let tinted = |channel: f64| channel + tint * if tint < 0.0 { channel } else { 255.0 - channel };
        Fill::Solid(channels.map(|channel| tinted(f64::from(channel)) as u8))
    }

    fn font(&self, font: &Node) -> Font {
        let shift = Shift::named(font.value("vertAlign").unwrap_or_default());
        Font {
            color: font.child("color").filter(|color| !color.is("auto")).map(|color| self.color(color)),
            is_tiny: font.get("sz").number::<f64>("val").is_some_and(|points| points < SMALLEST_LEGIBLE),
            look: Look { change: None, is_struck: font.switch("strike") == Some(true), shift },
            symbols: gatehouse_glyphs::Font::named(
                font.value("name").or(font.value("rFont")).unwrap_or_default(),
            ),
        }
    }

    fn fill(&self, fill: &Node) -> Option<Fill> {
        let pattern = fill.get("patternFill");
        match pattern.string("patternType") {
            _ if fill.child("gradientFill").is_some() => Some(Fill::Unknown),
            "" | "none" => None,
            "solid" => Some(self.color(pattern.get("fgColor"))),
            _ => Some(Fill::Unknown),
        }
    }

    /// By the index that cells give.
    pub fn styles(&self, root: &Node) -> Vec<Style> {
        let fonts: Vec<_> = root.get("fonts").all("font").map(|font| self.font(font)).collect();
        let fills: Vec<_> = root.get("fills").all("fill").map(|fill| self.fill(fill)).collect();
        let mut formats = HashMap::new();
        for own in root.get("numFmts").all("numFmt") {
            let id = own.number::<u32>("numFmtId").unwrap_or(0);
            formats.insert(id, Rc::new(Format::parse(own.string("formatCode"))));
        }
        let style = |style: &Node| {
            let id = style.number("numFmtId").unwrap_or(0);
            Style {
                format: formats.entry(id).or_insert_with(|| Rc::new(Format::parse(built_in(id)))).clone(),
                font: fonts.get(style.number::<usize>("fontId").unwrap_or(0)).cloned().unwrap_or_default(),
                fill: fills.get(style.number::<usize>("fillId").unwrap_or(0)).copied().flatten(),
            }
        };
        root.get("cellXfs").all("xf").map(style).collect()
    }

    /// The runs of a string, without the phonetic guide that Japanese Excel stores beside it.
    pub fn runs(&self, string: &Node) -> Box<[Run]> {
        let run = |node: &Node| match node.name() {
            "t" => Some(Run { text: unescape(&node.text).into(), font: None }),
            "r" => Some(Run {
                text: unescape(&node.get("t").text).into(),
                font: node.child("rPr").map(|font| Box::new(self.font(font))),
            }),
            _ => None,
        };
        string.children.iter().filter_map(run).collect()
    }
}

impl Style {
    pub fn is_filled(&self) -> bool {
        self.fill.is_some()
    }

    /// Whether text in `font` can be seen in this cell. A number format may give it another colour.
    pub fn shows(&self, font: &Font, color: Option<Fill>) -> bool {
        !font.is_tiny && !color.or(font.color).unwrap_or(BLACK).vanishes_on(self.fill.unwrap_or(WHITE))
    }
}

/// Excel writes a character that XML lacks as `_x000D_`.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let digits = after.get(..5).and_then(|code| code.strip_suffix('_'));
        let letter = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        plain += before;
        match letter {
            Some('\r' | '\0') => {}
            Some(letter) => plain.push(letter),
            None => plain += "_x",
        }
        rest = &after[if letter.is_some() { 5 } else { 0 }..];
    }
    plain + rest
}
