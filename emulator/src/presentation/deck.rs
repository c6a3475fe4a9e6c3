//! A deck's pages, with the default theme.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::text::Text;
use crate::document::request::number;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::stamps::new_id;

/// A placeholder's type, and its left, top, width and height in points.
type Holder = (&'static str, [u32; 4]);

const HEADING: Holder = ("TITLE", [25, 35, 670, 45]);

const LAYOUTS: [(&str, &[Holder]); 6] = [
    ("TITLE", &[("CENTERED_TITLE", [25, 59, 670, 162]), ("SUBTITLE", [25, 223, 670, 62])]),
    ("SECTION_HEADER", &[("TITLE", [25, 169, 670, 66])]),
    ("TITLE_AND_BODY", &[HEADING, ("BODY", [25, 91, 670, 269])]),
    ("TITLE_AND_TWO_COLUMNS", &[HEADING, ("BODY", [25, 91, 315, 269]), ("BODY", [380, 91, 315, 269])]),
    ("TITLE_ONLY", &[HEADING]),
    ("BLANK", &[]),
];

/// A Google Slides deck.
#[derive(Clone, Debug)]
pub struct Deck {
    /// `Page` resources without their text.
    pub slides: Vec<Value>,
    /// The theme's layouts, likewise.
    pub layouts: Vec<Value>,
    /// By the id of a shape or a table, and the row and column.
    pub(crate) texts: BTreeMap<(String, usize, usize), Text>,
    pub(crate) revision: String,
}

pub(crate) fn emu(magnitude: impl Into<Value>) -> Value {
    json!({"magnitude": magnitude.into(), "unit": "EMU"})
}

fn layout(place: usize, name: &str, holders: &[Holder]) -> Value {
    let element = |(at, (kind, sides)): (usize, &Holder)| {
        let [left, top, width, height] = sides.map(|points| f64::from(points) * 12700.0);
        let mut placeholder = json!({"type": kind});
        if at > 1 {
            placeholder["index"] = 1.into();
        }
        json!({
            "objectId": format!("p{place}_i{at}"),
            "size": {"width": emu(3_000_000), "height": emu(3_000_000)},
            "transform": {"scaleX": width / 3e6, "scaleY": height / 3e6, "translateX": left, "translateY": top, "unit": "EMU"},
            "shape": {"shapeType": "TEXT_BOX", "placeholder": placeholder},
        })
    };
    json!({
        "objectId": format!("p{place}"),
        "pageType": "LAYOUT",
        "pageElements": holders.iter().enumerate().map(element).collect::<Value>(),
        "layoutProperties": {"masterObjectId": "simple-light-2", "name": name},
    })
}

/// The page or element under `value` that has this id.
pub(crate) fn find<'a>(value: &'a mut Value, id: &str) -> Option<&'a mut Value> {
    if value["objectId"] == id {
        return Some(value);
    }
    match value {
        Value::Object(members) => members.values_mut().find_map(|member| find_below(member, id)),
        _ => None,
    }
}

fn find_below<'a>(value: &'a mut Value, id: &str) -> Option<&'a mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().find_map(|item| find_below(item, id)),
        Value::Object(_) => find(value, id),
        _ => None,
    }
}

impl Default for Deck {
    /// As Google makes it: one empty title slide, whose ids are shorter than a request may choose.
    fn default() -> Self {
        let layouts: Vec<_> =
            (2..).zip(LAYOUTS).map(|(at, (name, holders))| layout(at, name, holders)).collect();
        let slides = vec![slide_from("p", &layouts[0], &["i0".into(), "i1".into()])];
        Self { slides, layouts, texts: BTreeMap::new(), revision: new_id(14) }
    }
}

/// A slide with a placeholder for each of the layout's, under these ids.
pub(crate) fn slide_from(id: &str, layout: &Value, ids: &[String]) -> Value {
    let inherit = |(parent, id): (&Value, &String)| {
        let mut element = parent.clone();
        element["objectId"] = json!(id);
        element["shape"]["placeholder"]["parentObjectId"] = parent["objectId"].clone();
        element
    };
    let notes = format!("notes_{}", new_id(10));
    json!({
        "objectId": id,
        "pageElements": items(&layout["pageElements"]).iter().zip(ids).map(inherit).collect::<Value>(),
        "slideProperties": {
            "layoutObjectId": layout["objectId"],
            "masterObjectId": layout["layoutProperties"]["masterObjectId"],
            "notesPage": {
                "objectId": format!("{id}:notes"),
                "pageType": "NOTES",
                "pageElements": [{"objectId": notes, "shape": {"shapeType": "TEXT_BOX", "placeholder": {"type": "BODY", "index": 1}}}],
                "notesProperties": {"speakerNotesObjectId": notes},
            },
        },
    })
}

impl Deck {
    pub(crate) fn object(&mut self, id: &Value) -> Result<&mut Value, Error> {
        let found = self.slides.iter_mut().find_map(|slide| find(slide, string(id)));
        found.ok_or_else(|| Error::bad_request(format!("The object ({}) could not be found.", string(id))))
    }

    /// The id that a request chose, if it may have it, or else a new one.
    pub(crate) fn claim(&mut self, chosen: &Value) -> Result<String, Error> {
        let Some(id) = chosen.as_str() else { return Ok(format!("SLIDES_API{}", new_id(10))) };
        let is_valid = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-:".contains(&byte))
            && !id.starts_with(['-', ':']);
        require(
            is_valid && (5..=50).contains(&id.len()),
            format!("The object ID ({id}) is not valid: its length should be from 5 to 50."),
        )?;
        require(
            self.object(chosen).is_err(),
            format!("The object ID ({id}) should be unique among all pages and page elements."),
        )?;
        self.texts.retain(|(owner, ..), _| owner != id);
        Ok(id.to_owned())
    }

    /// The text that a request's `objectId` and `cellLocation` name.
    pub(crate) fn text(&mut self, request: &Value) -> Result<&mut Text, Error> {
        let (id, cell) = (string(&request["objectId"]), &request["cellLocation"]);
        let (row, column) = (number(&cell["rowIndex"])?, number(&cell["columnIndex"])?);
        let object = &*self.object(&request["objectId"])?;
        let holder = if cell.is_null() {
            &object["shape"]
        } else {
            &object["table"]["tableRows"][row]["tableCells"][column]
        };
        require(holder.is_object(), format!("The object ({id}) does not allow text editing."))?;
        Ok(self.texts.entry((id.to_owned(), row, column)).or_default())
    }

    pub(crate) fn render(&self, id: &str, title: &str) -> Value {
        let mut slides = json!(self.slides);
        self.fill(&mut slides);
        let mut deck = json!({
            "presentationId": id,
            "pageSize": {"width": emu(9_144_000), "height": emu(5_143_500)},
            "title": title,
            "masters": [{"objectId": "simple-light-2", "pageType": "MASTER"}],
            "layouts": self.layouts,
            "locale": "en",
            "revisionId": self.revision,
        });
        if !self.slides.is_empty() {
            deck["slides"] = slides;
        }
        deck
    }

    /// All of its text, in the order of its slides.
    pub(crate) fn plain_text(&self) -> String {
        fn collect(value: &Value) -> String {
            match value {
                Value::Object(members) if !value["content"].is_string() => {
                    members.values().map(collect).collect()
                }
                Value::Array(items) => items.iter().map(collect).collect(),
                _ => string(&value["content"]).to_owned(),
            }
        }
        collect(&self.render("", "")["slides"])
    }

    /// Puts in the text, and the address of each image, which differs from read to read.
    fn fill(&self, value: &mut Value) {
        let id = string(&value["objectId"]).to_owned();
        let put = |holder: &mut Value, row, column| {
            if let Some(text) = self.texts.get(&(id.clone(), row, column)).and_then(Text::render) {
                holder["text"] = text;
            }
        };
        if let Some(shape) = value.get_mut("shape") {
            put(shape, 0, 0);
        } else if let Some(image) = value.get_mut("image") {
            image["contentUrl"] = format!("https://lh7-us.googleusercontent.com/{}", new_id(24)).into();
        } else if let Some(Value::Array(rows)) = value.pointer_mut("/table/tableRows") {
            for (row, cells) in rows.iter_mut().enumerate() {
                for (column, cell) in cells["tableCells"].as_array_mut().into_iter().flatten().enumerate() {
                    put(cell, row, column);
                }
            }
        } else if let Value::Object(members) = value {
            members.values_mut().for_each(|member| self.fill(member));
        } else if let Value::Array(items) = value {
            items.iter_mut().for_each(|item| self.fill(item));
        }
    }
}
