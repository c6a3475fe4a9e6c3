//! Styles, between the shape that tools take and the API's.

use gatehouse_sdk::{Error, Result, Value, args, json};

use crate::fields::Fields;
use crate::model::CellStyle;
use crate::tools::{Border, Borders, Padding, ParagraphStyle, TextStyle};

/// In the order of the WIT's `named-style`.
pub const NAMED_STYLES: [&str; 9] = [
    "NORMAL_TEXT",
    "TITLE",
    "SUBTITLE",
    "HEADING_1",
    "HEADING_2",
    "HEADING_3",
    "HEADING_4",
    "HEADING_5",
    "HEADING_6",
];

/// The style properties that a request changes. A null one goes back to its inherited value.
pub type Look = Fields;

impl Look {
    pub fn of_text(style: &Option<TextStyle>) -> Result<Self> {
        let Some(style) = style else { return Ok(Self::default()) };
        let link =
            |url: &str| if url.eq_ignore_ascii_case("none") { Value::Null } else { json!({"url": url}) };
        Ok(Self::default()
            .with("bold", style.bold)
            .with("italic", style.italic)
            .with("underline", style.underline)
            .with("strikethrough", style.strikethrough)
            .with("fontSize", size("font_size", style.font_size)?)
            .with("weightedFontFamily", args::given(&style.font_family).map(font))
            .with("foregroundColor", optional_color(&style.color)?)
            .with("backgroundColor", optional_color(&style.background_color)?)
            .with("link", args::given(&style.link_url).map(link))
            .with(
                "baselineOffset",
                style.baseline.map(|at| ["NONE", "SUBSCRIPT", "SUPERSCRIPT"][at as usize]),
            ))
    }

    pub fn of_paragraph(style: &Option<ParagraphStyle>) -> Result<Self> {
        let Some(style) = style else { return Ok(Self::default()) };
        Ok(Self::default()
            .with("namedStyleType", style.named_style.map(|name| NAMED_STYLES[name as usize]))
            .with(
                "alignment",
                style.alignment.map(|side| ["START", "CENTER", "END", "JUSTIFIED"][side as usize]),
            )
            .with("lineSpacing", style.line_spacing)
            .with("spaceAbove", size("space_above", style.space_above)?)
            .with("spaceBelow", size("space_below", style.space_below)?)
            .with("indentStart", style.indent_start.map(points))
            .with("indentFirstLine", style.indent_first_line.map(points)))
    }

    /// A named side overrides `all`, field by field. What neither gives stays as it is in `current`.
    pub fn of_cells(
        fill: &Option<String>,
        padding: &Option<Padding>,
        borders: &Option<Borders>,
        current: &CellStyle,
    ) -> Result<Self> {
        let mut look = Self::default().with("backgroundColor", optional_color(fill)?);
        if let Some(Padding { all, top, right, bottom, left }) = padding {
            for (side, own) in [("Top", top), ("Right", right), ("Bottom", bottom), ("Left", left)] {
                look = look.with(&format!("padding{side}"), size("padding", own.or(*all))?);
            }
        }
        if let Some(Borders { all, top, right, bottom, left }) = borders {
            for (side, own, current) in [
                ("Top", top, &current.border_top),
                ("Right", right, &current.border_right),
                ("Bottom", bottom, &current.border_bottom),
                ("Left", left, &current.border_left),
            ] {
                let layers: Vec<&Border> = own.iter().chain(all).collect();
                look = look.with(&format!("border{side}"), border(&layers, current)?);
            }
        }
        Ok(look)
    }

    pub fn of_image(width: Option<f64>, height: Option<f64>) -> Result<Self> {
        if [width, height].into_iter().flatten().any(|side| side <= 0.0) {
            return Err(Error::usage("width and height must be more than 0 pt"));
        }
        Ok(Self::default().with("width", width.map(points)).with("height", height.map(points)))
    }
}

/// The API takes only whole borders. A cell that has none of its own has that of a new table.
fn border(layers: &[&Border], current: &Value) -> Result<Option<Value>> {
    let shade = layers.iter().find_map(|layer| args::given(&layer.color)).map(color).transpose()?;
    let width = size("width", layers.iter().find_map(|layer| layer.width))?;
    let dash = layers
        .iter()
        .find_map(|layer| layer.style)
        .map(|dash| json!(["SOLID", "DOT", "DASH"][dash as usize]));
    if shade.is_none() && width.is_none() && dash.is_none() {
        return Ok(None);
    }
    // The API refuses a transparent border.
    let current_shade = current.get("color").filter(|shade| shade["color"].is_object());
    Ok(Some(json!({
        "color": shade.or_else(|| current_shade.cloned()).unwrap_or_else(|| rgb([0; 3])),
        "width": width.or_else(|| current.get("width").cloned()).unwrap_or_else(|| points(1.0)),
        "dashStyle": dash.or_else(|| current.get("dashStyle").cloned()).unwrap_or_else(|| json!("SOLID")),
    })))
}

pub fn points(magnitude: f64) -> Value {
    json!({"magnitude": magnitude, "unit": "PT"})
}

/// A `Dimension` in points. The API leaves a magnitude of 0 out.
pub fn magnitude(dimension: &Value) -> Option<f64> {
    dimension.is_object().then(|| dimension["magnitude"].as_f64().unwrap_or(0.0))
}

fn size(name: &str, given: Option<f64>) -> Result<Option<Value>> {
    match given {
        Some(size) if size < 0.0 => Err(Error::usage(format!("{name} cannot be negative"))),
        _ => Ok(given.map(points)),
    }
}

pub fn font(family: &str) -> Value {
    json!({"fontFamily": family})
}

pub fn rgb([red, green, blue]: [u8; 3]) -> Value {
    let part = |byte| f64::from(byte) / 255.0;
    json!({"color": {"rgbColor": {"red": part(red), "green": part(green), "blue": part(blue)}}})
}

fn color(text: &str) -> Result<Value> {
    args::color(text).map(rgb)
}

fn optional_color(text: &Option<String>) -> Result<Option<Value>> {
    args::given(text).map(color).transpose()
}

fn hex(color: &Value) -> Option<String> {
    let parts = color["color"].get("rgbColor")?;
    let byte = |part| (parts[part].as_f64().unwrap_or(0.0) * 255.0).round() as u8;
    Some(format!("#{:02x}{:02x}{:02x}", byte("red"), byte("green"), byte("blue")))
}

/// A whole number is shown without a fraction.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

/// An API `TextStyle` as `text_style` takes it.
pub fn describe_text(style: &Value) -> Look {
    let flags = ["bold", "italic", "underline", "strikethrough"].into_iter();
    flags
        .fold(Look::default(), |look, flag| look.with(flag, style[flag].as_bool()))
        .with("font_size", magnitude(&style["fontSize"]).map(number))
        .with("font_family", style["weightedFontFamily"]["fontFamily"].as_str())
        .with("color", hex(&style["foregroundColor"]))
        .with("background_color", hex(&style["backgroundColor"]))
        .with("link_url", style["link"]["url"].as_str())
        .with("baseline", style["baselineOffset"].as_str().filter(|offset| offset.ends_with("SCRIPT")))
}

/// An API `ParagraphStyle` as `paragraph_style` takes it.
pub fn describe_paragraph(style: &Value) -> Look {
    let length = |field| magnitude(&style[field]).map(number);
    Look::default()
        .with("named_style", style["namedStyleType"].as_str().filter(|name| *name != "NORMAL_TEXT"))
        .with("alignment", style["alignment"].as_str())
        .with("line_spacing", style["lineSpacing"].as_f64().map(number))
        .with("space_above", length("spaceAbove"))
        .with("space_below", length("spaceBelow"))
        .with("indent_start", length("indentStart"))
        .with("indent_first_line", length("indentFirstLine"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_color_reads_back_as_it_was_given() {
        for text in ["#000000", "#1a73e8", "#ffffff"] {
            assert_eq!(hex(&color(text).unwrap()).unwrap(), text);
        }
    }
}
