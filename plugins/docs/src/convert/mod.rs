//! Markdown and HTML to Docs.
//!
//! Markdown may hold HTML, so it is turned into HTML first. One reader then makes [`Block`]s of either, and
//! [`layout`] makes requests of those.

pub mod grid;
mod html;
pub mod layout;
mod markdown;
mod nesting;
mod numbering;

use std::rc::Rc;

use gatehouse_sdk::{Error, Result};

use crate::bullets::List;
use crate::index::Text;
use crate::look::Look;

/// The most text that one call takes. A document holds about a million characters.
pub const MAX_BYTES: u32 = 4 << 20;

/// The most table cells that one call makes.
const MAX_CELLS: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Plain,
    Markdown,
    Html,
}

#[derive(Debug)]
pub enum Block {
    Paragraph(Paragraph),
    Table(Table),
}

#[derive(Debug, Default)]
pub struct Paragraph {
    pub setting: Setting,
    /// The list that it is an item of.
    pub list: Option<List>,
    pub inlines: Vec<Inline>,
}

/// What a paragraph is, and what it stands in.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    pub role: Role,
    pub quotes: usize,
    pub lists: usize,
    pub alignment: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Normal,
    Heading(usize),
    Code {
        language: Option<Rc<str>>,
    },
    Rule,
}

#[derive(Debug)]
pub enum Inline {
    Text(Text, Marks),
    Image { url: String, alt: String, size: Look, link: Option<Rc<str>> },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks {
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub struck: bool,
    pub code: bool,
    pub baseline: Option<&'static str>,
    pub link: Option<Rc<str>>,
}

/// Every row has as many cells as the first.
#[derive(Debug, Default)]
pub struct Table {
    pub rows: Vec<Vec<Vec<Block>>>,
    /// The first cell and the size of each merged block, as row and column.
    pub merges: Vec<[[u32; 2]; 2]>,
}

/// An image that Google cannot fetch, and the text that holds its place.
#[derive(Debug)]
pub struct PendingImage {
    pub marker: String,
    pub source: String,
    pub alt: String,
}

#[derive(Debug, Default)]
pub struct Content {
    pub blocks: Vec<Block>,
    pub pending_images: Vec<PendingImage>,
    /// How many lists will count from 1 although they start elsewhere.
    pub renumbered_lists: usize,
}

impl Block {
    pub fn plain(text: &str) -> Self {
        let inlines = vec![Inline::Text(Text::new(text), Marks::default())];
        Self::Paragraph(Paragraph { inlines, ..Paragraph::default() })
    }
}

/// `seed` makes the markers of pending images differ from those of other calls.
pub fn parse(text: &str, format: Format, autolink: bool, seed: u64) -> Result<Content> {
    if text.len() > MAX_BYTES as usize {
        return Err(Error::usage(format!("the text has {} bytes, and the limit is {MAX_BYTES}", text.len()))
            .with_hint("Split it over several documents."));
    }
    let text = text.trim_start_matches('\u{feff}');
    match format {
        Format::Plain => Ok(Content { blocks: vec![Block::plain(text)], ..Content::default() }),
        Format::Markdown => html::parse(&markdown::to_html(&Text::new(text)), autolink, seed),
        Format::Html => html::parse(text, false, seed),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::batch::Batch;
    use crate::index::Index;

    #[rustfmt::skip]
    const PARTS: &[&str] = &[
        "<table>", "</table>", "<tr>", "<td rowspan=3>", "<td colspan=2>", "<td colspan=0>", "<ul>", "<ol>", "<li>",
        "</ul>", "<pre>", "<br>", "<hr>", "<img src=x>", "<a href='#'>", "<input type=checkbox>", "\n", "\n\n", "- ",
        "1. ", "2. ", "> ", "```", "| a |", "|-|", "![", "](b)", "**", "😀", "\t", "  ", "&#1;", "http://a.example/",
    ];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_tag_soup_becomes_valid_json(parts in prop::collection::vec(prop::sample::select(PARTS), 0..40)) {
            for format in [Format::Markdown, Format::Html] {
                let mut batch = Batch::new("t.0");
                layout::write(&mut batch, Index::new(1), &parse(&parts.concat(), format, true, 0).unwrap().blocks);
                prop_assert!(serde_json::from_str::<serde_json::Value>(&batch.into_body(None).unwrap()).is_ok());
            }
        }
    }

    #[test]
    fn input_past_a_limit_is_refused() {
        for (text, format, cause) in [
            ("a".repeat(5 << 20), Format::Plain, "limit is 4194304"),
            (">".repeat(100_000), Format::Markdown, "nested"),
            ("<div>".repeat(100_000), Format::Html, "nested"),
            ("<div></span>".repeat(100_000), Format::Html, "nested"),
            (format!("<table>{}", "<tr><td colspan=1000>".repeat(60)), Format::Html, "cells"),
        ] {
            assert!(parse(&text, format, true, 0).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
