//! Markdown and HTML to Docs.
//!
//! Markdown may hold HTML, so it is turned into HTML first. One reader then makes [`Block`]s of either, and
//! [`layout`] makes requests of those.

mod controls;
pub mod grid;
mod html;
pub mod layout;
mod markdown;
mod numbering;
mod scope;
pub mod source;

use std::collections::HashMap;
use std::rc::Rc;

use crate::bullets::List;
use crate::index::Text;
use crate::look::Look;

/// The most text that one call takes. A document holds about a million characters.
pub const MAX_BYTES: u32 = 4 << 20;

/// Starts the address of an image that a document holds.
pub const STORED_IMAGE: &str = "docs-image:";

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
    /// Whether its text starts with a typed number and a tab.
    pub has_typed_number: bool,
    pub starts_page: bool,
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
    Image(Image, Marks),
    /// The marker of a pending image, and the image's alt text.
    Marker(Text, String, Marks),
    /// A reference, by its name in [`Content::footnotes`].
    Footnote(String),
}

#[derive(Debug, Default)]
pub struct Image {
    pub url: String,
    pub alt: String,
    pub title: String,
    /// The address that the text gave, if `url` has taken its place.
    pub origin: String,
    pub size: Look,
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
    pub link_title: Option<Rc<str>>,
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
    pub footnotes: HashMap<String, Vec<Block>>,
    /// Where the document will differ from what the text might have meant.
    pub warnings: Vec<String>,
    /// The comments of Markdown that stand for a header or a footer.
    pub margins: Vec<String>,
}

/// Every image, those in tables included.
pub fn images(blocks: &mut [Block]) -> Vec<&mut Image> {
    let mut found = Vec::new();
    for block in blocks {
        match block {
            Block::Table(table) => {
                found.extend(table.rows.iter_mut().flatten().flat_map(|cell| images(cell)))
            }
            Block::Paragraph(paragraph) => {
                for inline in &mut paragraph.inlines {
                    if let Inline::Image(image, _) = inline {
                        found.push(image);
                    }
                }
            }
        }
    }
    found
}

impl Block {
    pub fn plain(text: &str) -> Self {
        let inlines = vec![Inline::Text(Text::new(text), Marks::default())];
        Self::Paragraph(Paragraph { inlines, ..Paragraph::default() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::source::parse;
    use super::*;
    use crate::batch::Batch;
    use crate::index::Index;

    #[rustfmt::skip]
    const PARTS: &[&str] = &[
        "<table>", "</table>", "<tr>", "<td rowspan=3>", "<td colspan=2>", "<td colspan=0>", "<ul>", "<ol>", "<li>",
        "</ul>", "<pre>", "<br>", "<hr>", "<img src=x>", "<a href='#'>", "<input type=checkbox>", "\n", "\n\n", "- ",
        "1. ", "2. ", "> ", "```", "| a |", "|-|", "![", "](b)", "**", "😀", "\t", "  ", "&#1;", "http://a.example/",
        "7. ", "<ol reversed>", "[^a]", "[^a]: ", "[b]: c", "`|`", "<!-- merged left -->", "<!--", "<style>", "*{", "é",
    ];

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_tag_soup_becomes_valid_json(parts in prop::collection::vec(prop::sample::select(PARTS), 0..40)) {
            for format in [Format::Markdown, Format::Html] {
                let (mut batch, parsed) = (Batch::new("t.0"), parse(&parts.concat(), format, true, 0));
                prop_assert!(parsed.is_ok() || parts.contains(&"&#1;"));
                layout::write(&mut batch, Index::new(1), &parsed.unwrap_or_default().blocks);
                prop_assert!(serde_json::from_str::<serde_json::Value>(&batch.into_body(None).unwrap()).is_ok());
            }
        }
    }

    fn words(blocks: &[Block]) -> String {
        let lines = blocks.iter().map(|block| match block {
            Block::Table(table) => {
                table.rows.iter().flatten().map(|cell| words(cell)).collect::<Vec<_>>().join(",")
            }
            Block::Paragraph(paragraph) => {
                let texts = paragraph
                    .inlines
                    .iter()
                    .map(|one| if let Inline::Text(text, _) = one { &**text } else { "" });
                texts.collect()
            }
        });
        lines.collect::<Vec<String>>().join("\n")
    }

    #[test]
    fn html_keeps_the_gaps_numbers_and_order_that_a_browser_shows() {
        for (html, shown) in [
            ("<p style='display:flex'><b>12</b><b>50</b></p><b>1</b><b>2</b>", "12 50\n12"),
            ("<style>i{display:block}</style>2<i>3</i><i>4</i>", "2\n3\n4"),
            (
                "<div style='white-space:pre-line'>a\nb<p style='white-space:normal'>c\nd</div>",
                "a\u{b}b\nc d",
            ),
            ("<style>ol{list-style:upper-roman inside}</style><ol><li>a<li>b</ol>", "I.\ta\nII.\tb"),
            (
                "<ol><li style='list-style-type:lower-alpha'>x</ol><ol style='list-style:none'><li>y</ol>",
                "a.\tx\ny",
            ),
            ("<table><tfoot><tr><td>sum<tbody><tr><td>a<thead><tr><td>top</table>", "top,a,sum"),
            ("<style>p:not(.a, b, .c), i{display:none}</style><b>seen</b><i>no</i>", "seen"),
            (&format!("<svg>{}</svg>a", "<rect x='1'/>".repeat(2100)), "a"),
            (&format!("<script>{}</script>a", "if(i<n)f();".repeat(2100)), "a"),
        ] {
            assert_eq!(words(&parse(html, Format::Html, false, 0).unwrap().blocks), shown);
        }
    }

    #[test]
    fn what_a_page_hides_is_left_out_with_a_warning() {
        for style in [
            "display:none",
            "visibility:hidden",
            "opacity:0",
            "color:#fff",
            "color:navy;background:navy",
            "font-size:1px",
            "position:absolute;left:-9999px",
            "position:fixed;top:9999px",
            "height:0;overflow:hidden",
        ] {
            for (text, format) in [
                (format!("<style>p:last-child{{{style}}}</style><p>a<p><b>no</b>"), Format::Html),
                (
                    format!(
                        "<link rel=stylesheet href='https://fonts.googleapis.com/css'>a<p style='{style}'>no"
                    ),
                    Format::Html,
                ),
                (format!("a <span style='{style}'>no</span>"), Format::Markdown),
            ] {
                let content = parse(&text, format, false, 0).unwrap();
                assert_eq!((&*words(&content.blocks), content.warnings.len()), ("a", 1), "{text}");
            }
        }
    }

    #[test]
    fn what_only_looks_hidden_is_kept() {
        for (html, shown) in [
            ("<body bgcolor=black><table style='color:#fff'><td>a<td>b</table>", "a,b"),
            ("<table><tr bgcolor=navy><th style='color:#fff'>a</table>", "a"),
            ("<p style='font-size:0'><font size=3>1</font> <font size=3>2</font>", "1 2"),
            ("<link rel=stylesheet href=dark.css><p style='color:#fff'>a", "a"),
            ("<p style='position:absolute;top:4000px'>a", "a"),
            ("<svg viewBox='0 0 9 9'><text style='font-size:2px'>a</text></svg>", "a"),
            ("<style>p{display:none} @media (min-width:600px){p{display:block}}</style><p>a", "a"),
            ("<div><img src=a><p style='position:absolute;top:9px'><b style='color:#fff'>a</b></div>", "\na"),
            ("<p style='margin:-600px 0 0;color:#fff'>a", "a"),
            ("<p style='grid-area:1/1;color:#fff'>a", "a"),
            ("<style>p::before{background:red;z-index: -1}</style><body bgcolor=white text=white><p>a", "a"),
            ("<style>@import 'dark.css';</style><p style='color:#fff'>a", "a"),
            ("<meta name=color-scheme content=dark><p style='color:#fff'>a", "a"),
            ("<p style='color:transparent;-webkit-text-stroke:1px red'>a", "a"),
            ("<p style='opacity:0;animation:appear 1s forwards'>a", "a"),
            ("<noscript>no</noscript><ol><li>a<ol><li>b</ol></ol>", "a\nb"),
        ] {
            let content = parse(html, Format::Html, false, 0).unwrap();
            assert_eq!((&*words(&content.blocks), content.warnings.len()), (shown, 0), "{html}");
        }
    }

    #[test]
    fn the_strongest_declaration_formats_the_text() {
        for (sheet, style, is_bold) in [
            ("#x{font-weight:700} p.a{font-weight:400}", "", true),
            (".a{font-weight:bold}", "font-weight:inherit", false),
            (".a{font-weight:bold!important}", "font-weight:400", true),
            (":root{--heavy:600}", "font-weight:var(--heavy)", true),
        ] {
            let html = format!("<style>{sheet}</style><p id=x class=a style='{style}'>a");
            let content = parse(&html, Format::Html, false, 0).unwrap();
            let [Block::Paragraph(paragraph)] = &content.blocks[..] else { panic!("{html}") };
            assert!(
                matches!(&paragraph.inlines[0], Inline::Text(_, marks) if marks.bold == is_bold),
                "{html}"
            );
        }
    }

    #[test]
    fn markdown_keeps_lines_that_look_like_link_definitions_and_the_numbers_beside_tasks() {
        for (markdown, shown) in [
            ("[Ann]: Yes\n[Bob]: No\n[Ann]: Agreed", "[Ann]: Yes\n[Bob]: No\n[Ann]: Agreed"),
            ("[Ann]: Yes\n\n[Ann]: I think so", "[Ann]: Yes\n[Ann]: I think so"),
            ("[Time]: 10:30\n\n> [Status]: N/A", "[Time]: 10:30\n[Status]: N/A"),
            ("[a]: b\n\n```\n[a]: c\n```", "[a]: b\n[a]: c"),
            (
                "[a]: LICENSE\n[b]: https://example.com/\n[b]: https://example.com/\n[//]: # (c)\n\nSee [a]: it",
                "See a: it",
            ),
            ("1. [x] a\n2. b", "1.\t☑ a\n2.\tb"),
        ] {
            assert_eq!(words(&parse(markdown, Format::Markdown, false, 0).unwrap().blocks), shown);
        }
    }

    #[test]
    fn input_past_a_limit_is_refused() {
        for (text, format, cause) in [
            ("a".repeat(5 << 20), Format::Plain, "limit is 4194304"),
            (">".repeat(100_000), Format::Markdown, "nested"),
            ("<div>".repeat(100_000), Format::Html, "nested"),
            ("<div></span>".repeat(100_000), Format::Html, "nested"),
            (
                format!("<style>{}</style>{}", "q~b{top:0}".repeat(50), "<b></b>".repeat(2000)),
                Format::Html,
                "rules",
            ),
            (format!("<table>{}", "<tr><td colspan=1000>".repeat(60)), Format::Html, "cells"),
        ] {
            assert!(parse(&text, format, true, 0).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
