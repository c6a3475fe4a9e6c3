//! What a slide says, and the styles that stand for Markdown's kinds of paragraph.

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Value, json};

use crate::page::{self, length, points};
use crate::text::{self, Paragraph};

/// In place of an address, it names a picture, chart or video that is on the slide already.
pub const OBJECT: &str = "object:";

pub const CODE_FONT: &str = "Courier New";
pub const CODE_BLOCK_FONT: &str = "Roboto Mono";

const HEADING_SIZES: [f64; 6] = [26.0, 22.0, 20.0, 18.0, 16.0, 14.0];
const SPACE_ABOVE_HEADING: f64 = 11.0;
const QUOTE_INDENT: f64 = 30.0;

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub title: Vec<Paragraph>,
    /// Of the title's heading, from 1.
    pub level: usize,
    pub blocks: Vec<Block>,
    /// None in Markdown without a comment.
    pub notes: Option<String>,
}

/// What one element holds.
#[derive(Clone, Debug)]
pub enum Block {
    Text(Vec<Paragraph>),
    /// Rows of cells.
    Table(Vec<Vec<Vec<Paragraph>>>),
    Image {
        url: String,
        alt: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Plain,
    Heading(usize),
    Quote,
    Code,
}

impl Kind {
    pub fn of(paragraph: &Paragraph) -> Self {
        let (style, runs) = (&paragraph.style, &paragraph.runs);
        let is_sized = |size: &f64| {
            runs.iter().all(|run| run.style["bold"] == true && points(&run.style["fontSize"]) == *size)
        };
        match HEADING_SIZES.iter().position(is_sized) {
            _ if paragraph.bullet.is_some() || runs.is_empty() => Self::Plain,
            Some(at) if points(&style["spaceAbove"]) == SPACE_ABOVE_HEADING => Self::Heading(at + 1),
            _ if points(&style["indentEnd"]) == QUOTE_INDENT => Self::Quote,
            _ if runs.iter().all(|run| run.style["fontFamily"] == CODE_BLOCK_FONT) => Self::Code,
            _ => Self::Plain,
        }
    }

    pub fn apply(self, paragraph: &mut Paragraph) {
        for run in &mut paragraph.runs {
            match self {
                Self::Heading(level) => {
                    (run.style["bold"], run.style["fontSize"]) =
                        (true.into(), length(HEADING_SIZES[level - 1]))
                }
                Self::Code => run.style["fontFamily"] = CODE_BLOCK_FONT.into(),
                Self::Plain | Self::Quote => {}
            }
        }
        let indent = length(QUOTE_INDENT);
        match self {
            Self::Heading(_) => paragraph.style = json!({"spaceAbove": length(SPACE_ABOVE_HEADING)}),
            Self::Quote => {
                paragraph.style =
                    json!({"indentStart": indent, "indentFirstLine": indent, "indentEnd": indent})
            }
            Self::Plain | Self::Code => {}
        }
    }
}

impl Block {
    /// Nothing for a title, an empty shape, a line, or a part of the slide's frame such as its number.
    pub fn of(element: &Value) -> Option<Self> {
        if let Some(shape) = element.get("shape") {
            let paragraphs = text::read(&shape["text"]);
            let is_frame = matches!(page::role(element), "SLIDE_NUMBER" | "DATE_AND_TIME");
            return (!is_frame && !paragraphs.iter().all(Paragraph::is_blank))
                .then_some(Self::Text(paragraphs));
        }
        if let Some(table) = element.get("table") {
            let mut rows =
                vec![vec![Vec::new(); page::index(&table["columns"])]; page::index(&table["rows"])];
            for ((row, column), cell) in page::cells(element) {
                *rows.get_mut(row)?.get_mut(column)? = text::read(&cell["text"]);
            }
            return Some(Self::Table(rows));
        }
        let kinds = [("image", ""), ("sheetsChart", "chart"), ("video", "video"), ("wordArt", "word art")];
        let (key, name) = kinds.into_iter().find(|(key, _)| element[key].is_object())?;
        let names = [
            text(&element[key]["renderedText"]),
            text(&element["description"]),
            text(&element["title"]),
            name,
        ];
        let url = match text(&element[key]["sourceUrl"]) {
            "" => format!("{OBJECT}{}", page::id(element)),
            url => url.to_owned(),
        };
        Some(Self::Image {
            url,
            alt: names.into_iter().find(|name| !name.is_empty()).unwrap_or_default().to_owned(),
        })
    }
}

/// The title's placeholder, and each other element that says something.
pub fn parts(slide: &Value) -> (Option<&Value>, Vec<(&Value, Block)>) {
    let leaves = page::leaves(page::elements(slide));
    let title = leaves.iter().copied().find(|element| page::is_title(element));
    let others =
        leaves.into_iter().filter(|element| title.is_none_or(|title| page::id(title) != page::id(element)));
    (title, others.filter_map(|element| Some((element, Block::of(element)?))).collect())
}

/// A title looks the same at any level of heading, so the level is kept in its object's id.
pub fn title_id(slide_id: &str, level: usize) -> String {
    format!("{slide_id}_h{level}")
}

impl Content {
    pub fn of(slide: &Value) -> Self {
        let (title, blocks) = parts(slide);
        let title = title.unwrap_or(&Value::Null);
        let level = page::id(title).rsplit_once("_h").and_then(|(_, level)| level.parse().ok());
        Self {
            title: text::read(&title["shape"]["text"]),
            level: level.filter(|level| (1..=6).contains(level)).unwrap_or(1),
            blocks: blocks.into_iter().map(|(_, block)| block).collect(),
            notes: Some(text::plain(page::notes(slide).1).replace(text::LINE_BREAK, "\n").trim().to_owned()),
        }
    }

    pub fn notes(&self) -> &str {
        self.notes.as_deref().unwrap_or_default()
    }

    /// The title on one line.
    pub fn name(&self) -> String {
        let lines: Vec<_> = self.title.iter().map(Paragraph::text).collect();
        lines.join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
