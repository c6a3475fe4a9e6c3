//! Works out once what a reader sees of a document: the API gives styles, not their effect.

mod colour;
pub mod grid;
pub mod margins;
pub mod numbers;

use std::collections::HashMap;

use gatehouse_sdk::Value;
use gatehouse_sdk::value::items;

use self::colour::Colour;
use crate::kept::{self, Kept};
use crate::look::magnitude;
use crate::model::{BODY, Block, Content, Element, Paragraph, Seen, Tab, string};

/// Text of this many points or fewer is a speck on the page.
const UNREADABLE_POINTS: f64 = 2.0;

const POSSIBLY_HIDDEN: &str = "possibly hidden";

/// What lies around a paragraph.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    fill: Option<Colour>,
    is_inserted: bool,
    is_deleted: bool,
}

impl Surroundings {
    fn suggested(self, insertions: &[String], deletions: &[String]) -> Self {
        let is_inserted = self.is_inserted || !insertions.is_empty();
        Self { is_inserted, is_deleted: self.is_deleted || !deletions.is_empty(), ..self }
    }
}

struct Viewer<'a> {
    styles: HashMap<&'a str, &'a Value>,
    page: Colour,
    /// An image behind the text may be what makes white letters readable.
    has_backdrop: bool,
    counter: numbers::Counter<'a>,
    kept: Kept,
}

/// Fills in the fields of `tabs` that the API does not send.
pub fn resolve(document_id: &str, tabs: &mut [Tab]) {
    for tab in tabs {
        resolve(document_id, &mut tab.child_tabs);
        tab.path = format!("{document_id}/{}", tab.id());
        let mut kept = kept::read(tab);
        let Content {
            body,
            headers,
            footers,
            footnotes,
            lists,
            named_styles,
            document_style,
            positioned_objects,
            ..
        } = &mut tab.document_tab;
        let styles = items(&named_styles["styles"]).iter();
        let mut floating = positioned_objects.as_object().into_iter().flat_map(|all| all.values());
        let mut viewer = Viewer {
            styles: styles.map(|style| (string(&style["namedStyleType"]), style)).collect(),
            page: Colour::of(&document_style["background"]["color"]).unwrap_or(Colour::WHITE),
            has_backdrop: floating
                .any(|one| one["positionedObjectProperties"]["positioning"]["layout"] == "BEHIND_TEXT"),
            counter: numbers::Counter::new(lists),
            kept: Kept::new(),
        };
        let others = headers.iter_mut().chain(footers).chain(footnotes).map(|(id, one)| (id.as_str(), one));
        for (id, segment) in std::iter::once((BODY, body)).chain(others) {
            viewer.kept = kept.remove(id).unwrap_or_default();
            viewer.blocks(&mut segment.content, Surroundings::default());
        }
    }
}

impl Viewer<'_> {
    fn blocks(&mut self, blocks: &mut [Block], around: Surroundings) {
        for block in blocks {
            if let Some(paragraph) = &mut block.paragraph {
                self.paragraph(paragraph, around);
            } else if let Some(contents) = &mut block.table_of_contents {
                self.blocks(&mut contents.content, around);
            } else if let Some(table) = &mut block.table {
                let around = around.suggested(&table.suggested_insertion_ids, &table.suggested_deletion_ids);
                for row in &mut table.table_rows {
                    let around = around.suggested(&row.suggested_insertion_ids, &row.suggested_deletion_ids);
                    for cell in &mut row.table_cells {
                        let around =
                            around.suggested(&cell.suggested_insertion_ids, &cell.suggested_deletion_ids);
                        let fill = Colour::of(&cell.table_cell_style.background_color).or(around.fill);
                        self.blocks(&mut cell.content, Surroundings { fill, ..around });
                    }
                }
            }
        }
    }

    fn paragraph(&mut self, paragraph: &mut Paragraph, around: Surroundings) {
        paragraph.number = paragraph.bullet.as_ref().and_then(|bullet| self.counter.next(bullet));
        let named = [paragraph.named_style(), "NORMAL_TEXT"]
            .map(|name| self.styles.get(name).copied().unwrap_or(&Value::Null));
        let layers = [&paragraph.paragraph_style, &named[0]["paragraphStyle"], &named[1]["paragraphStyle"]];
        let shading = topmost(layers.map(|style| &style["shading"]), "backgroundColor");
        let around = Surroundings { fill: Colour::of(shading).or(around.fill), ..around };
        for element in &mut paragraph.elements {
            element.seen = self.seen(element, named, around);
            element.kept = self.kept.remove(&element.start_index).unwrap_or_default();
        }
    }

    fn seen(&self, element: &Element, named: [&Value; 2], around: Surroundings) -> Seen {
        let layers = [element.style(), &named[0]["textStyle"], &named[1]["textStyle"]];
        let has_letters = match &element.text_run {
            Some(run) => !run.content.trim().is_empty(),
            None => element.rich_link.is_some() || element.person.is_some() || element.date_element.is_some(),
        };
        let fill = Colour::of(topmost(layers, "backgroundColor")).or(around.fill);
        let ink = Colour::of(topmost(layers, "foregroundColor")).unwrap_or(Colour::BLACK);
        let blends = has_letters && ink.blends_into(fill.unwrap_or(self.page));
        let is_doubtful = blends && fill.is_none() && self.has_backdrop;
        let is_tiny = magnitude(topmost(layers, "fontSize")).is_some_and(|size| size <= UNREADABLE_POINTS);
        let [is_inserted, is_deleted] = element.suggested();
        Seen {
            is_hidden: (blends && !is_doubtful) || (has_letters && is_tiny),
            is_struck: topmost(layers, "strikethrough") == true,
            baseline: match string(topmost(layers, "baselineOffset")) {
                _ if element.footnote_reference.is_some() => None,
                "SUPERSCRIPT" => Some("sup"),
                "SUBSCRIPT" => Some("sub"),
                _ => None,
            },
            note: match (is_inserted || around.is_inserted, is_deleted || around.is_deleted) {
                (true, true) => Some("suggested insertion and deletion"),
                (true, false) => Some("suggested insertion"),
                (false, true) => Some("suggested deletion"),
                (false, false) => is_doubtful.then_some(POSSIBLY_HIDDEN),
            },
        }
    }
}

/// A property from the first of the styles that sets it.
fn topmost<'a>(styles: [&'a Value; 3], property: &str) -> &'a Value {
    styles.into_iter().find_map(|style| style.get(property)).unwrap_or(&Value::Null)
}
