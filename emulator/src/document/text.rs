//! Inserting, deleting and replacing text, and what sits in a line of text.

use std::ops::Range;

use regex_lite::RegexBuilder;
use serde_json::{Value, json};

use super::model::{Document, Place, section};
use super::props::Props;
use super::request::object_id;
use super::segment::{Kind, Role, Unit};
use crate::error::{Error, require};
use crate::json::string;
use crate::patch::remove;

impl Place<'_> {
    /// Inserts text with the style of what precedes it in its paragraph, else of what follows.
    pub fn insert_text(&mut self, at: usize, text: &str) {
        let follows_text = at > 0 && self.segment.units[at - 1].is_inline();
        let neighbour = self.segment.units[if follows_text { at - 1 } else { at }];
        self.insert_like(at, text, neighbour);
    }

    fn insert_like(&mut self, at: usize, text: &str, model: Unit) {
        let paragraph = text.contains('\n').then(|| self.segment.newline_from(at).1);
        let mut units = Vec::with_capacity(text.len());
        for code in text.encode_utf16() {
            units.push(match (code, paragraph) {
                (0x00..=0x08 | 0x0C..=0x1F | 0xE000..=0xF8FF, _) => continue,
                (0x0A, Some(paragraph)) => self.newline_like(paragraph, model),
                _ => Unit { kind: Kind::Text(code), ..model },
            });
        }
        // A heading's id stays with its first words.
        if let Some(first) = units.iter_mut().find(|unit| unit.is_newline())
            && at > 0
            && self.segment.units[at - 1].is_inline()
        {
            let end = self.segment.newline_from(at).0;
            std::mem::swap(&mut first.kind, &mut self.segment.units[end].kind);
        }
        self.segment.insert(at, &units);
    }

    /// A newline is never part of a link, and a heading's id is its own.
    fn newline_like(&mut self, mut paragraph: Props, mut model: Unit) -> Unit {
        if self.props[paragraph]["paragraphStyle"]["headingId"].is_string() {
            paragraph = self
                .props
                .change(paragraph, |copy| copy["paragraphStyle"]["headingId"] = object_id("h").into());
        }
        if self.props[model.text_style]["link"].is_object() {
            model.text_style = self.props.change(model.text_style, |style| remove(style, &["link"]));
        }
        Unit { kind: Kind::Newline(paragraph), ..model }
    }

    pub fn insert_object(&mut self, at: usize, element: Value) {
        let unit = Unit::plain(Kind::Object(self.props.add(element)), self.segment.units[at].in_table);
        self.segment.insert(at, &[unit]);
    }

    fn require_open_body(&self, at: usize, what: &str) -> Result<(), Error> {
        require(
            self.segment.role == Role::Body && !self.segment.units[at].in_table,
            format!("{what} cannot be inserted inside a table, equation, footnote, header or footer."),
        )
    }

    fn check_deletion(&self, range: &Range<usize>) -> Result<(), Error> {
        let units = &self.segment.units;
        require(
            range.end < units.len(),
            "The range cannot include the newline character at the end of the segment.",
        )?;
        let mut open_tables = 0;
        let takes_first_break = range.start == 0 && self.segment.role == Role::Body;
        let mut valid = !takes_first_break
            && !units[range.start].is_low_surrogate()
            && !units[range.end].is_low_surrogate()
            && units[range.end].in_paragraph();
        for index in range.clone() {
            match units[index].kind {
                Kind::TableStart(_) => open_tables += 1,
                Kind::RowStart | Kind::CellStart(_) | Kind::TableEnd if open_tables == 0 => valid = false,
                Kind::TableEnd => open_tables -= 1,
                _ => {}
            }
        }
        require(valid && open_tables == 0, "Invalid deletion range. Cannot delete the requested range.")
    }
}

pub fn insert(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut place, at) = document.insertion_point(request)?;
    let text = string(&request["text"]);
    require(!text.is_empty(), "Insert text requests must specify text to insert.")?;
    place.insert_text(at, text);
    Ok(())
}

pub fn delete(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (place, range) = document.span(&request["range"])?;
    place.check_deletion(&range)?;
    // When two paragraphs join, the first gives the style unless nothing of it is left.
    if range.start > 0 && place.segment.units[range.start - 1].is_inline() {
        let first = place.segment.newline_from(range.start).1;
        let last = place.segment.newline_from(range.end).0;
        place.segment.units[last].kind = Kind::Newline(first);
    }
    place.segment.remove(range);
    Ok(())
}

pub fn replace_all(document: &mut Document, request: &Value) -> Result<Value, Error> {
    let criteria = &request["containsText"];
    let (wanted, match_case) = (string(&criteria["text"]), criteria["matchCase"] == true);
    require(!wanted.is_empty(), "The text to search for should not be empty.")?;
    let pattern =
        if criteria["searchByRegex"] == true { wanted.to_owned() } else { literal(wanted, match_case) };
    let regex = RegexBuilder::new(&pattern).case_insensitive(!match_case).build();
    let regex = regex.map_err(|error| Error::bad_request(format!("Invalid regular expression: {error}")))?;

    let mut changed = 0;
    document.each_place(&request["tabsCriteria"], |mut place| {
        let text = place.segment.text(0..place.segment.units.len());
        let (mut byte, mut index) = (0, 0);
        let mut index_of = |to: usize| {
            index += text[std::mem::replace(&mut byte, to)..to].encode_utf16().count();
            index
        };
        let found: Vec<_> =
            regex.find_iter(&text).map(|hit| index_of(hit.start())..index_of(hit.end())).collect();
        for range in found.into_iter().rev() {
            if !range.is_empty() && place.check_deletion(&range).is_ok() {
                let model = place.segment.units[range.start];
                place.insert_like(range.end, string(&request["replaceText"]), model);
                place.segment.remove(range);
                changed += 1;
            }
        }
        Ok(())
    })?;
    Ok(if changed == 0 { json!({}) } else { json!({"occurrencesChanged": changed}) })
}

/// The regex crate here folds only ASCII, so other letters are spelled out in both cases.
fn literal(text: &str, match_case: bool) -> String {
    let pattern = |letter: char| match letter {
        _ if match_case || letter.is_ascii() => regex_lite::escape(&letter.to_string()),
        _ => format!("(?:{letter}|{}|{})", letter.to_lowercase(), letter.to_uppercase()),
    };
    text.chars().map(pattern).collect()
}

pub fn insert_page_break(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut place, at) = document.insertion_point(request)?;
    place.require_open_body(at, "Page breaks")?;
    place.insert_text(at, "\n");
    place.insert_object(at, json!({"pageBreak": {}}));
    Ok(())
}

pub fn insert_section_break(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut place, at) = document.insertion_point(request)?;
    place.require_open_body(at, "Section breaks")?;
    let kind = string(&request["sectionType"]);
    require(matches!(kind, "CONTINUOUS" | "NEXT_PAGE"), "A section type must be specified.")?;
    place.insert_text(at, "\n");
    place.segment.insert(at + 1, &[Unit::plain(Kind::SectionBreak(section(place.props, kind)), false)]);
    Ok(())
}

pub fn insert_chip(document: &mut Document, kind: &str, request: &Value) -> Result<(), Error> {
    let (mut place, at) = document.insertion_point(request)?;
    let (element, id_key, properties_key) = match kind {
        "insertPerson" => ("person", "personId", "personProperties"),
        "insertRichLink" => ("richLink", "richLinkId", "richLinkProperties"),
        _ => ("dateElement", "dateId", "dateElementProperties"),
    };
    let mut properties = request[properties_key].clone();
    require(properties.is_object(), format!("{properties_key} must be set."))?;
    if let Ok(time) = string(&properties["timestamp"]).parse::<jiff::Timestamp>() {
        properties["displayText"] = time.strftime("%b %-d, %Y").to_string().into();
    }
    place.insert_object(at, json!({element: {id_key: object_id("kix"), properties_key: properties}}));
    Ok(())
}
