//! Plain text, with the links and chips that it cannot show.

use std::ops::Range;

use gatehouse_sdk::{Value, json};

use super::{Chip, link_address, link_target};
use crate::fields::Fields;
use crate::model::{Block, Element, Tab};

/// A tab's text, any part of which can be returned.
#[derive(Default)]
pub struct Rendering {
    pub text: String,
    notes: Vec<Note>,
}

/// A link or a chip.
struct Note {
    /// What it covers of the text. A chip covers nothing.
    bytes: Range<usize>,
    rendered: String,
    details: Value,
}

impl From<String> for Rendering {
    fn from(text: String) -> Self {
        Self { text, notes: Vec::new() }
    }
}

impl Rendering {
    pub fn plain(tab: &Tab) -> Self {
        let mut rendering = Self::default();
        rendering.blocks(&tab.body().content);
        rendering
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            block
                .paragraph
                .iter()
                .flat_map(|paragraph| &paragraph.elements)
                .for_each(|one| self.element(one));
            block.table_of_contents.iter().for_each(|contents| self.blocks(&contents.content));
            for row in block.table.iter().flat_map(|table| &table.table_rows) {
                for (position, cell) in row.table_cells.iter().enumerate() {
                    self.blocks(&cell.content);
                    if position + 1 < row.table_cells.len() && self.text.ends_with('\n') {
                        self.text.pop();
                        self.text.push('\t');
                    }
                }
            }
        }
    }

    fn element(&mut self, element: &Element) {
        let start = self.text.len();
        let (label, covered, url, mut details) = if let Some(run) = &element.text_run {
            self.text.push_str(&run.content);
            let (link, label) = (&run.text_style["link"], run.content.trim_end_matches('\n'));
            if link.is_null() || label.is_empty() {
                return;
            }
            let tab =
                [link, &link["heading"], &link["bookmark"]].into_iter().find_map(|at| at["tabId"].as_str());
            let details = Fields::default()
                .with("url", link["url"].as_str())
                .with("bookmarkId", link_target(link, "bookmark"))
                .with("headingId", link_target(link, "heading"))
                .with("tabId", tab);
            (label.to_owned(), label.len(), link_address(link), details.values())
        } else if let Some(chip) = Chip::of(element) {
            (chip.label, 0, chip.url, chip.details)
        } else {
            return;
        };
        let rendered = url.map_or_else(|| label.clone(), |url| format!("[{label}]({url})"));
        details["text"] = label.into();
        details["startIndex"] = json!(element.start_index);
        details["endIndex"] = json!(element.end_index);
        self.notes.push(Note { bytes: start..start + covered, rendered, details });
    }

    /// gog's `Text` for at most `length` bytes from `offset`, with the offset of the rest if there is any.
    pub fn part(&self, offset: usize, length: usize) -> Value {
        let start = self.text.floor_char_boundary(offset);
        let end = self.text.floor_char_boundary(start.saturating_add(length));
        let (mut rendered, mut done) = (String::new(), start);
        let (mut links, mut chips) = (Vec::new(), Vec::new());
        for note in self.notes.iter().filter(|note| (start..end).contains(&note.bytes.start)) {
            if note.bytes.end <= end {
                rendered.extend([&self.text[done..note.bytes.start], &note.rendered]);
                done = note.bytes.end;
            }
            if note.bytes.is_empty() { &mut chips } else { &mut links }.push(note.details.clone());
        }
        let is_cut = end < self.text.len();
        Fields::default()
            .with("text", Some(&self.text[start..end]))
            .with("renderedText", (!rendered.is_empty()).then(|| rendered + &self.text[done..end]))
            .with("chips", (!chips.is_empty()).then_some(chips))
            .with("links", (!links.is_empty()).then_some(links))
            .with("truncated", is_cut.then_some(true))
            .with("nextOffset", is_cut.then_some(end))
            .values()
    }
}
