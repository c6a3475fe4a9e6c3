//! From Markdown to slides.

use std::collections::BTreeSet;
use std::mem::take;

use gatehouse_sdk::{Error, Result, Value, json};
use gatehouse_text::characters::without_file_marks;
use gatehouse_text::markdown::repair;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::numbers::Lists;
use super::tags;
use crate::content::{Block, CODE_FONT, Content, Kind};
use crate::text::{LINE_BREAK, Paragraph};

const MAX_BYTES: usize = 500_000;
const MAX_SLIDES: usize = 300;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH);

pub struct Parsed {
    pub slides: Vec<Content>,
    pub warnings: BTreeSet<&'static str>,
}

fn parser(source: &str) -> Parser<'_> {
    Parser::new_ext(source, OPTIONS)
}

pub fn deck(source: &str) -> Result<Parsed> {
    let too_long = |limit: String| {
        Error::usage(format!("text holds more than {limit}")).with_hint("Write the rest with slides_add.")
    };
    if source.len() > MAX_BYTES {
        return Err(too_long(format!("{MAX_BYTES} bytes")));
    }
    let source = without_file_marks(source);
    let mut parts = split(&source)?;
    parts.retain(|part| !part.trim().is_empty());
    if parts.len() > MAX_SLIDES {
        return Err(too_long(format!("{MAX_SLIDES} slides")));
    }
    let (mut slides, mut warnings) = (Vec::new(), BTreeSet::new());
    for part in parts {
        let (part, joined) = repair(part, OPTIONS);
        warnings.extend(joined.map(
            |_| "A table row had more cells than its header, so the extra ones are in the last column.",
        ));
        slides.push(slide(&part, &mut warnings));
    }
    Ok(Parsed { slides, warnings })
}

/// At each line of dashes outside code and comments. CommonMark would take one that follows text for a heading.
fn split(source: &str) -> Result<Vec<&str>> {
    let mut kept = Vec::new();
    for (event, range) in parser(source).into_offset_iter() {
        let is_comment =
            event == Event::Start(Tag::HtmlBlock) && source[range.clone()].trim_start().starts_with("<!--");
        if is_comment && !source[range.clone()].contains("-->") {
            return Err(Error::usage("a comment is not closed").with_hint("End the speaker notes with -->."));
        }
        if is_comment || matches!(event, Event::Start(Tag::CodeBlock(_))) {
            kept.push(range);
        }
    }
    let (mut parts, mut kept, mut start, mut at) = (Vec::new(), kept.into_iter().peekable(), 0, 0);
    for line in source.split_inclusive('\n') {
        while kept.next_if(|range| range.end <= at).is_some() {}
        let is_rule = line.starts_with("---") && line.trim_end().bytes().all(|byte| byte == b'-');
        if is_rule && kept.peek().is_none_or(|range| range.start > at) {
            parts.push(&source[start..at]);
            start = at + line.len();
        }
        at += line.len();
    }
    parts.push(&source[start..]);
    Ok(parts)
}

pub fn slide(source: &str, warnings: &mut BTreeSet<&'static str>) -> Content {
    let mut reader = Reader { content: Content { level: 1, ..Content::default() }, ..Reader::default() };
    let mut events: Vec<_> = parser(source).collect();
    tags::keep_unpaired(&mut events);
    for event in events {
        reader.take(event);
    }
    reader.end_text();
    warnings.append(&mut reader.warnings);
    reader.content
}

#[derive(Default)]
struct Reader {
    content: Content,
    warnings: BTreeSet<&'static str>,
    /// The text block and the paragraph in hand, and the images that are to follow that block.
    paragraphs: Vec<Paragraph>,
    line: Paragraph,
    images: Vec<Block>,
    /// How often bold, italic, struck and code are open.
    marks: [usize; 4],
    link: Option<String>,
    /// The address and the alternative text of an open image.
    image: Option<(String, String)>,
    lists: Lists,
    quotes: usize,
    /// The text of an open block of code or HTML.
    raw: Option<String>,
    rows: Vec<Vec<Vec<Paragraph>>>,
    alignments: Vec<Alignment>,
}

impl Reader {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(text) | Event::Html(text) => self.write(&text),
            Event::Code(text) => {
                self.marks[3] += 1;
                self.write(&text);
                self.marks[3] -= 1;
            }
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            Event::InlineHtml(html) => self.tag(&html),
            Event::Rule => self.end_text(),
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        if let Some(open) = self.raw.as_mut().or(self.image.as_mut().map(|(_, alt)| alt)) {
            return open.push_str(text);
        }
        let marks = [
            ("bold", json!(true)),
            ("italic", json!(true)),
            ("strikethrough", json!(true)),
            ("fontFamily", json!(CODE_FONT)),
        ];
        let mut style: Value =
            marks.into_iter().zip(self.marks).filter(|(_, open)| *open > 0).map(|(mark, _)| mark).collect();
        if let Some(url) = &self.link {
            style["link"] = json!({"url": url});
        }
        self.line.push(&text.replace('\n', &LINE_BREAK.to_string()), &style);
    }

    /// A tag that is not one of these stays as text.
    fn tag(&mut self, html: &str) {
        match tags::mark(html) {
            Some(mark) if html.starts_with("</") => self.marks[mark] = self.marks[mark].saturating_sub(1),
            Some(mark) => self.marks[mark] += 1,
            None if html.trim_matches(['<', '>', '/', ' ']) == "br" => self.write("\n"),
            None => self.html(html),
        }
    }

    fn html(&mut self, mut html: &str) {
        while let Some((notes, rest)) =
            html.trim_start().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"))
        {
            let all = format!("{}\n{}", self.content.notes(), notes.trim().replace("--&gt;", "-->"));
            (self.content.notes, html) = (Some(all.trim().to_owned()), rest);
        }
        self.write(html.trim());
    }

    fn open(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.marks[0] += 1,
            Tag::Emphasis => self.marks[1] += 1,
            Tag::Strikethrough => self.marks[2] += 1,
            Tag::Link { dest_url, link_type, .. } => {
                let scheme = if link_type == pulldown_cmark::LinkType::Email { "mailto:" } else { "" };
                self.link = (!dest_url.is_empty()).then(|| format!("{scheme}{dest_url}"));
            }
            Tag::Image { dest_url, .. } => self.image = Some((dest_url.to_string(), String::new())),
            Tag::List(start) => {
                self.end_line(Kind::Plain);
                self.lists.begin(start);
            }
            Tag::Item => self.lists.begin_item(),
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::Table(alignments) => {
                self.end_text();
                self.alignments = alignments;
            }
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::Paragraph | Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock => {
                // Only the later blocks of a list item find a line in hand.
                if !self.line.runs.is_empty() && tag != Tag::HtmlBlock {
                    self.write("\n");
                }
                if matches!(&tag, Tag::CodeBlock(CodeBlockKind::Fenced(language)) if !language.is_empty()) {
                    self.warnings.insert("The language of a code block is not kept.");
                }
                self.raw = matches!(tag, Tag::CodeBlock(_) | Tag::HtmlBlock).then(String::new);
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        let unmark = |open: &mut usize| *open = open.saturating_sub(1);
        match tag {
            TagEnd::Strong => unmark(&mut self.marks[0]),
            TagEnd::Emphasis => unmark(&mut self.marks[1]),
            TagEnd::Strikethrough => unmark(&mut self.marks[2]),
            TagEnd::Link => self.link = None,
            TagEnd::Image => {
                let Some((url, alt)) = self.image.take() else { return };
                // The image itself gets no link, so that stands in the text.
                if let Some(link) = self.link.clone() {
                    self.write(if alt.is_empty() { &link } else { &alt });
                }
                self.images.push(Block::Image { url, alt });
            }
            TagEnd::Item => self.end_line(Kind::Plain),
            TagEnd::List(_) => {
                self.lists.end();
                self.end_block(Kind::Plain);
            }
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::Paragraph => self.end_block(if self.quotes > 0 { Kind::Quote } else { Kind::Plain }),
            TagEnd::Heading(level) => {
                let Content { title, blocks, .. } = &self.content;
                if title.is_empty()
                    && blocks.is_empty()
                    && self.paragraphs.is_empty()
                    && self.lists.is_empty()
                {
                    (self.content.title, self.content.level) = (vec![take(&mut self.line)], level as usize);
                }
                self.end_block(Kind::Heading(level as usize));
            }
            TagEnd::CodeBlock => {
                let code = self.raw.take().unwrap_or_default();
                self.write(code.trim_end_matches('\n'));
                self.end_block(Kind::Code);
            }
            TagEnd::HtmlBlock => {
                let html = self.raw.take().unwrap_or_default();
                self.html(&html);
                self.end_block(Kind::Plain);
            }
            TagEnd::TableCell => {
                let mut cell = take(&mut self.line);
                self.marks = [0; 4];
                let Some(row) = self.rows.last_mut() else { return };
                match self.alignments.get(row.len()) {
                    Some(Alignment::Center) => cell.style = json!({"alignment": "CENTER"}),
                    Some(Alignment::Right) => cell.style = json!({"alignment": "END"}),
                    _ => {}
                }
                row.push(vec![cell]);
            }
            TagEnd::Table => {
                self.content.blocks.push(Block::Table(take(&mut self.rows)));
                self.end_text();
            }
            _ => {}
        }
    }

    /// Within a list, the item goes on.
    fn end_block(&mut self, kind: Kind) {
        if self.lists.is_empty() {
            self.end_line(kind);
            if !self.images.is_empty() {
                self.end_text();
            }
        }
    }

    fn end_line(&mut self, kind: Kind) {
        let mut line = take(&mut self.line);
        self.marks = [0; 4];
        if !line.is_blank() {
            if self.lists.mark(&mut line) {
                self.warnings.insert(
                    "Some numbers of a list are typed as text, since the Slides API cannot set them.",
                );
            }
            kind.apply(&mut line);
            self.paragraphs.push(line);
        }
    }

    fn end_text(&mut self) {
        self.end_line(Kind::Plain);
        self.lists.interrupt();
        if !self.paragraphs.is_empty() {
            self.content.blocks.push(Block::Text(take(&mut self.paragraphs)));
        }
        self.content.blocks.append(&mut self.images);
    }
}
