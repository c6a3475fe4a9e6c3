//! Documents and tabs, and finding the place that a request names.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::props::{Props, PropsTable};
use super::request::{number, object_id, points};
use super::segment::{Kind, Role, Segment, Unit};
use crate::error::{Error, require};
use crate::json::string;
use crate::stamps::new_id;

pub const WEB_IMAGE: [f64; 2] = [400.0, 300.0];

/// The content of a document.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) revision: String,
    /// Siblings are in display order, and the first is the first top-level tab.
    pub(crate) tabs: Vec<Tab>,
    pub(crate) props: PropsTable,
}

#[derive(Clone, Debug)]
pub struct Tab {
    pub id: String,
    pub title: String,
    pub parent: Option<String>,
    /// The body comes first.
    pub segments: Vec<Segment>,
    pub shared: Shared,
}

/// What the segments of a tab have in common.
#[derive(Clone, Debug)]
pub struct Shared {
    /// The bullet preset of each list.
    pub lists: BTreeMap<String, String>,
    pub inline_objects: BTreeMap<String, Value>,
    pub document_style: Value,
    pub named_styles: Vec<Value>,
}

/// A segment open for editing.
pub struct Place<'a> {
    pub segment: &'a mut Segment,
    pub shared: &'a mut Shared,
    pub props: &'a mut PropsTable,
}

impl Default for Document {
    fn default() -> Self {
        Self::new()
    }
}

impl Document {
    /// A blank document.
    pub fn new() -> Self {
        let mut props = PropsTable::new();
        let tab = Tab::new("t.0".to_owned(), "Tab 1".to_owned(), &mut props);
        Self { revision: new_id(40), tabs: vec![tab], props }
    }

    /// The position of the tab with this id; an empty id means the first.
    pub(crate) fn tab_position(&self, id: &str) -> Result<usize, Error> {
        let position = self.tabs.iter().position(|tab| id.is_empty() || tab.id == id);
        position.ok_or_else(|| Error::bad_request(format!("The tab with ID {id} was not found.")))
    }

    pub(crate) fn tab(&mut self, id: &Value) -> Result<&mut Tab, Error> {
        let position = self.tab_position(string(id))?;
        Ok(&mut self.tabs[position])
    }

    /// The segment that a `Location`, `EndOfSegmentLocation` or `Range` is in.
    pub(crate) fn place(&mut self, location: &Value) -> Result<Place<'_>, Error> {
        let position = self.tab_position(string(&location["tabId"]))?;
        let (tab, id) = (&mut self.tabs[position], string(&location["segmentId"]));
        let segment = tab.segments.iter_mut().find(|segment| segment.id == id);
        let segment =
            segment.ok_or_else(|| Error::bad_request(format!("Segment with ID {id} was not found.")))?;
        Ok(Place { segment, shared: &mut tab.shared, props: &mut self.props })
    }

    /// Every segment in the tabs that a `TabsCriteria` picks.
    pub(crate) fn each_place(
        &mut self,
        criteria: &Value,
        mut visit: impl FnMut(Place) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ids = criteria["tabIds"].as_array().into_iter().flatten();
        let picked = ids.map(|id| self.tab_position(string(id))).collect::<Result<Vec<_>, _>>()?;
        for (position, tab) in self.tabs.iter_mut().enumerate() {
            for segment in tab.segments.iter_mut().filter(|_| picked.is_empty() || picked.contains(&position))
            {
                visit(Place { segment, shared: &mut tab.shared, props: &mut self.props })?;
            }
        }
        Ok(())
    }

    /// Where a request with a `location` or an `endOfSegmentLocation` inserts.
    pub(crate) fn insertion_point(&mut self, request: &Value) -> Result<(Place<'_>, usize), Error> {
        let (location, at_end) = (&request["location"], &request["endOfSegmentLocation"]);
        require(location.is_null() != at_end.is_null(), "Exactly one insertion location must be set.")?;
        let place = self.place(if location.is_null() { at_end } else { location })?;
        let end = place.segment.units.len();
        let index = if location.is_null() { end - 1 } else { number(&location["index"])? };
        within(index, end)?;
        let unit = place.segment.units[index];
        require(
            unit.in_paragraph(),
            "The insertion index must be inside the bounds of an existing paragraph. \
             You can still create new paragraphs by inserting newlines.",
        )?;
        require(!unit.is_low_surrogate(), "The insertion index cannot be within a grapheme cluster.")?;
        Ok((place, index))
    }

    /// The span that a `Range` covers.
    pub(crate) fn span(&mut self, range: &Value) -> Result<(Place<'_>, Range<usize>), Error> {
        let place = self.place(range)?;
        let span = number(&range["startIndex"])?..number(&range["endIndex"])?;
        require(!span.is_empty(), "The range should not be empty.")?;
        within(span.end - 1, place.segment.units.len())?;
        Ok((place, span))
    }
}

fn within(index: usize, end: usize) -> Result<(), Error> {
    if index < end {
        return Ok(());
    }
    Err(Error::bad_request(format!(
        "Index {index} must be less than the end index of the referenced segment, {end}."
    )))
}

impl Tab {
    pub fn new(id: String, title: String, props: &mut PropsTable) -> Self {
        let body = [Kind::SectionBreak(section(props, "CONTINUOUS")), Kind::Newline(normal_paragraph(props))];
        let document_style = json!({
            "pageNumberStart": 1,
            "marginTop": points(72), "marginBottom": points(72), "marginRight": points(72), "marginLeft": points(72),
            "pageSize": {"height": points(792), "width": points(612)},
        });
        Self {
            id,
            title,
            parent: None,
            segments: vec![Segment::new(
                String::new(),
                Role::Body,
                &body.map(|kind| Unit::plain(kind, false)),
            )],
            shared: Shared {
                lists: BTreeMap::new(),
                inline_objects: BTreeMap::new(),
                document_style,
                named_styles: default_named_styles(),
            },
        }
    }
}

pub fn normal_paragraph(props: &mut PropsTable) -> Props {
    props.add(json!({"paragraphStyle": {"namedStyleType": "NORMAL_TEXT", "direction": "LEFT_TO_RIGHT"}}))
}

pub fn section(props: &mut PropsTable, kind: &str) -> Props {
    props.add(
        json!({"columnSeparatorStyle": "NONE", "contentDirection": "LEFT_TO_RIGHT", "sectionType": kind}),
    )
}

/// The styles of a new document.
fn default_named_styles() -> Vec<Value> {
    let sizes_and_spaces = [
        ("NORMAL_TEXT", 11, 0, 0),
        ("HEADING_1", 20, 20, 6),
        ("HEADING_2", 16, 18, 6),
        ("HEADING_3", 14, 16, 4),
        ("HEADING_4", 12, 14, 4),
        ("HEADING_5", 11, 12, 4),
        ("HEADING_6", 11, 12, 4),
        ("TITLE", 26, 0, 3),
        ("SUBTITLE", 15, 0, 16),
    ];
    let mut styles = sizes_and_spaces.map(|(name, size, above, below)| {
        json!({
            "namedStyleType": name,
            "textStyle": {"fontSize": points(size)},
            "paragraphStyle": {"namedStyleType": name, "spaceAbove": points(above), "spaceBelow": points(below)},
        })
    });
    let normal = &mut styles[0];
    normal["textStyle"]["weightedFontFamily"] = json!({"fontFamily": "Arial", "weight": 400});
    normal["textStyle"]["foregroundColor"] = json!({"color": {"rgbColor": {}}});
    normal["paragraphStyle"]["lineSpacing"] = 115.into();
    styles.into()
}

impl Shared {
    /// Stores an image and gives the paragraph element that shows it.
    pub fn add_image(&mut self, uri: &str, [width, height]: [f64; 2]) -> Value {
        let id = object_id("kix");
        let embedded = json!({
            "imageProperties": {"contentUri": format!("https://lh7-rt.googleusercontent.com/docsz/{id}"), "sourceUri": uri},
            "size": {"width": {"magnitude": width, "unit": "PT"}, "height": {"magnitude": height, "unit": "PT"}},
        });
        let object = json!({"objectId": id, "inlineObjectProperties": {"embeddedObject": embedded}});
        self.inline_objects.insert(id.clone(), object);
        json!({"inlineObjectElement": {"inlineObjectId": id}})
    }
}
