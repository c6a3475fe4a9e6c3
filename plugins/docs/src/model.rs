//! The parts of the API's `Document` that tools read.

mod paragraph;

use std::collections::BTreeMap;

// Under another name, since most functions here have a variable called `text`.
pub use gatehouse_sdk::value::text as string;
use gatehouse_sdk::{Error, Result, Value, json};
use serde::Deserialize;

use crate::index::{Index, Span};

/// The segment id of a tab's body.
pub const BODY: &str = "";

/// The bullets that say something.
pub const SYMBOLS: [&str; 9] = ["☐", "☑", "☒", "✓", "✔", "✅", "✗", "✘", "❌"];

/// Declares structs as the API sends them: in camel case, without their empty fields.
/// `view::resolve` fills the fields that serde skips.
macro_rules! resources {
    ($(struct $name:ident { $($(#[$tag:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$tag])* pub $field: $kind,)* }
    )*};
}

resources! {
    struct Document {
        title: String,
        revision_id: String,
        tabs: Vec<Tab>,
    }
    struct Tab {
        tab_properties: TabProperties,
        document_tab: Content,
        child_tabs: Vec<Tab>,
        /// The ids of the document and the tab, with a slash between.
        #[serde(skip)]
        path: String,
    }
    struct TabProperties {
        tab_id: String,
        title: String,
        index: u32,
        parent_tab_id: Option<String>,
    }
    struct Content {
        body: Segment,
        headers: BTreeMap<String, Segment>,
        footers: BTreeMap<String, Segment>,
        footnotes: BTreeMap<String, Segment>,
        lists: Value,
        inline_objects: Value,
        positioned_objects: Value,
        named_ranges: BTreeMap<String, NamedRanges>,
        named_styles: Value,
        document_style: Value,
    }
    struct NamedRanges {
        named_ranges: Vec<NamedRange>,
    }
    struct NamedRange {
        named_range_id: String,
        name: String,
        ranges: Vec<Range>,
    }
    struct Range {
        start_index: Index,
        end_index: Index,
        segment_id: String,
    }
    struct Segment {
        content: Vec<Block>,
    }
    struct Block {
        start_index: Index,
        end_index: Index,
        paragraph: Option<Paragraph>,
        table: Option<Table>,
        table_of_contents: Option<Segment>,
        section_break: Option<Box<Value>>,
    }
    struct Paragraph {
        elements: Vec<Element>,
        paragraph_style: Value,
        bullet: Option<Bullet>,
        positioned_object_ids: Vec<String>,
        suggested_positioned_object_ids: Value,
        #[serde(skip)]
        number: Option<Number>,
    }
    struct Bullet {
        list_id: String,
        nesting_level: usize,
    }
    struct Element {
        start_index: Index,
        end_index: Index,
        text_run: Option<TextRun>,
        person: Option<Box<Value>>,
        rich_link: Option<Box<Value>>,
        date_element: Option<Box<Value>>,
        dropdown: Option<Box<Value>>,
        inline_object_element: Option<Box<Value>>,
        footnote_reference: Option<Box<Value>>,
        horizontal_rule: Option<Box<Value>>,
        auto_text: Option<Box<Value>>,
        equation: Option<Box<Value>>,
        page_break: Option<Box<Value>>,
        column_break: Option<Box<Value>>,
        #[serde(skip)]
        seen: Seen,
        /// The kind and text of what named ranges keep for it.
        #[serde(skip)]
        kept: Vec<(&'static str, String)>,
    }
    struct TextRun {
        content: String,
        text_style: Value,
        suggested_insertion_ids: Vec<String>,
        suggested_deletion_ids: Vec<String>,
    }
    struct Table {
        rows: u32,
        columns: u32,
        table_rows: Vec<Row>,
        table_style: Value,
        suggested_insertion_ids: Vec<String>,
        suggested_deletion_ids: Vec<String>,
    }
    struct Row {
        table_cells: Vec<Cell>,
        table_row_style: Value,
        suggested_insertion_ids: Vec<String>,
        suggested_deletion_ids: Vec<String>,
    }
    struct Cell {
        start_index: Index,
        content: Vec<Block>,
        table_cell_style: CellStyle,
        suggested_insertion_ids: Vec<String>,
        suggested_deletion_ids: Vec<String>,
    }
    struct CellStyle {
        row_span: u32,
        column_span: u32,
        background_color: Value,
        border_top: Value,
        border_right: Value,
        border_bottom: Value,
        border_left: Value,
        padding_top: Value,
        padding_right: Value,
        padding_bottom: Value,
        padding_left: Value,
        content_alignment: Value,
    }
}

/// How an element appears, with all that it inherits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Seen {
    pub is_hidden: bool,
    pub is_struck: bool,
    /// `sup` or `sub`.
    pub baseline: Option<&'static str>,
    /// Why it is not simply part of the text, such as `suggested insertion`.
    pub note: Option<&'static str>,
}

/// The number of a list item.
#[derive(Debug)]
pub struct Number {
    pub value: u64,
    /// As it is shown, such as `2.1.` or `(c)`.
    pub label: String,
}

impl Document {
    /// Every tab, depth first.
    pub fn all_tabs(&self) -> Vec<&Tab> {
        let (mut found, mut waiting) = (Vec::new(), self.tabs.iter().rev().collect::<Vec<_>>());
        while let Some(tab) = waiting.pop() {
            found.push(tab);
            waiting.extend(tab.child_tabs.iter().rev());
        }
        found
    }

    /// The tab with this id or else this title, or the first.
    pub fn tab(&self, wanted: Option<&str>) -> Result<&Tab> {
        let tabs = self.all_tabs();
        let Some(wanted) = wanted else {
            return tabs.first().copied().ok_or_else(|| Error::upstream("the document has no tabs"));
        };
        let titled = |tab: &&Tab| tab.tab_properties.title.to_lowercase() == wanted.to_lowercase();
        let by_id = tabs.iter().copied().find(|tab| tab.id() == wanted);
        let mut same: Vec<&Tab> = tabs.iter().copied().filter(titled).collect();
        if same.iter().any(|tab| tab.tab_properties.title == wanted) {
            same.retain(|tab| tab.tab_properties.title == wanted);
        }
        if by_id.is_none() && same.len() > 1 {
            let ids: Vec<&str> = same.iter().map(|tab| tab.id()).collect();
            return Err(Error::usage(format!("{} tabs have the title {wanted:?}", ids.len()))
                .with_hint(format!("Pass one of these ids as tab: {}.", ids.join(", "))));
        }
        by_id.or(same.first().copied()).ok_or_else(|| {
            let names = tabs.iter().map(|tab| format!("{:?} ({})", tab.tab_properties.title, tab.id()));
            Error::failed(format!("tab not found: {wanted:?}; available"))
                .with_category("not_found")
                .quoting(names.collect::<Vec<_>>().join(", "))
                .with_hint("Pass one of these titles or ids as tab.")
        })
    }
}

impl Tab {
    pub fn id(&self) -> &str {
        &self.tab_properties.tab_id
    }

    pub fn body(&self) -> &Segment {
        &self.document_tab.body
    }

    pub fn summary(&self) -> Value {
        let TabProperties { tab_id, title, index, parent_tab_id } = &self.tab_properties;
        let mut summary = json!({"id": tab_id, "title": title, "index": index});
        if let Some(parent) = parent_tab_id {
            summary["parentTabId"] = json!(parent);
        }
        summary
    }

    /// The kind, id and content of the body, then of each header, footer and footnote.
    pub fn segments(&self) -> impl Iterator<Item = (&'static str, &str, &Segment)> {
        let Content { body, headers, footers, footnotes, .. } = &self.document_tab;
        let others = [("header", headers), ("footer", footers), ("footnote", footnotes)];
        let others =
            others.into_iter().flat_map(|(kind, all)| all.iter().map(move |(id, one)| (kind, &**id, one)));
        std::iter::once(("body", BODY, body)).chain(others)
    }

    pub fn segment(&self, id: &str) -> Result<&Segment> {
        self.segments().find(|(_, other, _)| *other == id).map(|(.., segment)| segment).ok_or_else(|| {
            Error::usage(format!("this tab has no segment {id:?}"))
                .with_hint("docs_get_structure lists them. Leave segment_id out for the body.")
        })
    }

    /// The API's `NestingLevel` for a level of a list.
    pub fn glyph(&self, list: &str, level: usize) -> &Value {
        &self.document_tab.lists[list]["listProperties"]["nestingLevels"][level]
    }

    /// An item's bullet, if it is a tick, cross or box and so says something.
    pub fn meaningful_symbol(&self, bullet: &Bullet) -> Option<&str> {
        let symbol = self.glyph(&bullet.list_id, bullet.nesting_level)["glyphSymbol"].as_str();
        symbol.filter(|symbol| SYMBOLS.contains(symbol))
    }

    /// The `EmbeddedObject` that an element shows, if it is an image or a drawing.
    pub fn image(&self, element: &Element) -> Option<&Value> {
        let id = element.object_id()?;
        Some(&self.document_tab.inline_objects[id]["inlineObjectProperties"]["embeddedObject"])
    }
}

impl Segment {
    /// All that can be edited. A body's opening section break is not part of it.
    pub fn span(&self) -> Span {
        let first = self.content.iter().find(|block| !block.is_section_break());
        let start = first.map(|block| block.start_index).unwrap_or_default();
        start.to(self.content.last().map_or(start, |block| block.end_index))
    }

    /// Every block in reading order, those inside tables included.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let mut waiting: Vec<&Block> = self.content.iter().rev().collect();
        std::iter::from_fn(move || {
            let block = waiting.pop()?;
            waiting.extend(block.containers().flatten().rev());
            Some(block)
        })
    }

    pub fn paragraphs(&self) -> impl Iterator<Item = (Span, &Paragraph)> {
        self.blocks().filter_map(|block| Some((block.span(), block.paragraph.as_ref()?)))
    }
}

impl Block {
    pub fn span(&self) -> Span {
        self.start_index.to(self.end_index)
    }

    pub fn is_section_break(&self) -> bool {
        self.paragraph.is_none() && self.table.is_none() && self.table_of_contents.is_none()
    }

    /// The content of each of a table's cells, or of a table of contents.
    pub fn containers(&self) -> impl DoubleEndedIterator<Item = &[Block]> {
        let cells = self.table.iter().flat_map(|table| &table.table_rows).flat_map(|row| &row.table_cells);
        cells
            .map(|cell| &*cell.content)
            .chain(self.table_of_contents.iter().map(|contents| &*contents.content))
    }
}

impl Cell {
    /// The rows and columns that it covers.
    pub fn spans(&self) -> [usize; 2] {
        [self.table_cell_style.row_span, self.table_cell_style.column_span].map(|span| span.max(1) as usize)
    }
}
