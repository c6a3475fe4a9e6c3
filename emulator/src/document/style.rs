//! Text, paragraph, named and document styles.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::model::{Document, Place};
use super::props::Props;
use super::request::object_id;
use super::segment::Kind;
use crate::error::{Error, require};
use crate::json::string;
use crate::mask::Mask;
use crate::patch::remove;

/// Applies an update mask to an object, which stays an object.
pub fn update(mask: &Mask, target: &mut Value, source: &Value) {
    let nothing = json!({});
    mask.update(target, if source.is_null() { &nothing } else { source });
}

pub fn update_text(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mask, given) = (Mask::of_request("docs", "TextStyle", request)?, &request["textStyle"]);
    let font = &given["weightedFontFamily"];
    require(font.is_null() || !string(&font["fontFamily"]).is_empty(), "The font family must not be empty.")?;
    require(given["link"]["url"] != "", "Links must include at least one type.")?;
    let (mut place, range) = document.span(&request["range"])?;
    place.restyle_text(range, |style, is_newline| {
        let had_link = style["link"].is_object();
        update(&mask, style, given);
        if is_newline {
            remove(style, &["link"]);
        }
        let has_link = style["link"].is_object();
        if mask.includes("link") && (had_link || has_link) {
            let blue = json!({"color": {"rgbColor": {"red": 0.06666667, "green": 0.33333334, "blue": 0.8}}});
            for (key, look) in [("underline", json!(true)), ("foregroundColor", blue)] {
                match (mask.includes(key), has_link) {
                    (true, _) => {}
                    (false, true) => style[key] = look,
                    (false, false) => remove(style, &[key]),
                }
            }
        }
        if style["weightedFontFamily"].is_object() && style["weightedFontFamily"]["weight"].is_null() {
            style["weightedFontFamily"]["weight"] = 400.into();
        }
        if let Some(members) = style.as_object_mut() {
            members.retain(|_, value| *value != false && *value != "NONE");
        }
    });
    Ok(())
}

impl Place<'_> {
    /// `change` also learns whether the style is a newline's.
    fn restyle_text(&mut self, range: Range<usize>, change: impl Fn(&mut Value, bool)) {
        let mut known: HashMap<(Props, bool), Props> = HashMap::new();
        let mut last = None;
        for index in range {
            let unit = &mut self.segment.units[index];
            let old = (unit.text_style, unit.is_newline());
            let new = match last {
                Some((seen, new)) if seen == old => new,
                _ => *known
                    .entry(old)
                    .or_insert_with(|| self.props.change(old.0, |style| change(style, old.1))),
            };
            last = Some((old, new));
            unit.text_style = new;
        }
    }

    /// Changes the `paragraphStyle` and `bullet` of the paragraph that spans `range`.
    pub fn restyle_paragraph(&mut self, range: &Range<usize>, props: Props, change: impl FnOnce(&mut Value)) {
        self.segment.units[range.end - 1].kind = Kind::Newline(self.props.change(props, change));
    }
}

pub fn update_paragraphs(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mask, given) = (Mask::of_request("docs", "ParagraphStyle", request)?, &request["paragraphStyle"]);
    for side in ["borderTop", "borderBottom", "borderLeft", "borderRight", "borderBetween"] {
        let whole =
            ["color", "width", "padding", "dashStyle"].iter().all(|part| !given[side][part].is_null());
        require(given[side].is_null() || whole, "Paragraph borders cannot be partially updated.")?;
    }
    let (mut place, range) = document.span(&request["range"])?;
    for (paragraph, props) in place.segment.paragraphs(range) {
        require(
            !(mask.includes("pageBreakBefore") && place.segment.units[paragraph.start].in_table),
            "Cannot update page-break-before when the range contains paragraphs in a table.",
        )?;
        place.restyle_paragraph(&paragraph, props, |props| {
            let style = &mut props["paragraphStyle"];
            let id = style["headingId"].clone();
            update(&mask, style, given);
            settle_paragraph(style, id);
        });
        // As in the editor, choosing a named style drops direct formatting.
        if mask.includes("namedStyleType") {
            place.restyle_text(paragraph, |style, _| {
                if style["link"].is_null() {
                    *style = json!({});
                }
            });
        }
    }
    Ok(())
}

/// Fills in what every paragraph style has, and gives a heading its id.
pub fn settle_paragraph(style: &mut Value, id: Value) {
    for (key, default) in [("namedStyleType", "NORMAL_TEXT"), ("direction", "LEFT_TO_RIGHT")] {
        if style[key].is_null() {
            style[key] = default.into();
        }
    }
    if style["namedStyleType"] == "NORMAL_TEXT" {
        remove(style, &["headingId"]);
    } else {
        style["headingId"] = if id.is_null() { object_id("h").into() } else { id };
    }
}

/// Changes each section that the range overlaps.
pub fn update_sections(document: &mut Document, request: &Value) -> Result<(), Error> {
    let mask = Mask::of_request("docs", "SectionStyle", request)?;
    let (place, range) = document.span(&request["range"])?;
    require(place.segment.id.is_empty(), "Section styles can only be set in the body.")?;
    for index in (0..range.end).rev() {
        let Kind::SectionBreak(old) = place.segment.units[index].kind else { continue };
        let new = place.props.change(old, |style| {
            let members = style.as_object().cloned().unwrap_or_default().into_iter();
            let read_only = members.filter(|(key, _)| key.ends_with("Id") || key == "sectionType");
            update(&mask, style, &request["sectionStyle"]);
            read_only.for_each(|(key, value)| style[key] = value);
        });
        place.segment.units[index].kind = Kind::SectionBreak(new);
        if index <= range.start {
            break;
        }
    }
    Ok(())
}

pub fn update_named(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (all, given) = (Mask::of_request("docs", "NamedStyle", request)?, &request["namedStyle"]);
    require(all.includes("namedStyleType"), "The fields must include named_style_type.")?;
    // Beside `textStyle.bold`, `textStyle` only leads to that field. Alone, it stands for all of them.
    let fields: Vec<&str> = string(&request["fields"]).split(',').map(str::trim).collect();
    let leads_on = |field: &str| fields.iter().any(|other| other.starts_with(&format!("{field}.")));
    let leaves: Vec<&str> = fields.iter().copied().filter(|field| !leads_on(field)).collect();
    let styles = &mut document.tab(&request["tabId"])?.shared.named_styles;
    let style = styles.iter_mut().find(|style| style["namedStyleType"] == given["namedStyleType"]);
    let style = style.ok_or_else(|| Error::bad_request("A named style type must be specified."))?;
    update(&Mask::parse(&leaves.join(","))?, style, given);
    Ok(())
}

pub fn update_document(document: &mut Document, request: &Value) -> Result<(), Error> {
    let mask = Mask::of_request("docs", "DocumentStyle", request)?;
    let style = &mut document.tab(&request["tabId"])?.shared.document_style;
    let is_read_only = |key: &str| key.ends_with("HeaderId") || key.ends_with("FooterId");
    let mut changed = style.clone();
    update(&mask, &mut changed, &request["documentStyle"]);
    let members = |style: &Value| style.as_object().cloned().unwrap_or_default().into_iter();
    let kept = members(style).filter(|(key, _)| is_read_only(key));
    *style =
        members(&changed).filter(|(key, value)| !is_read_only(key) && *value != false).chain(kept).collect();
    Ok(())
}
