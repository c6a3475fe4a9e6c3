//! The text of one paragraph as Markdown.

use std::collections::HashMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Chip, link_address, link_target};
use crate::convention::{LINE_BREAK, is_code};
use crate::index::{Index, Text};
use crate::model::{Element, Paragraph, Tab, string};

/// Where marks cover the same text, the earlier is outside, which is how Markdown reads `***`.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Link(String),
    Struck,
    Italic,
    Bold,
    Tag(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Words,
    Space,
    Code,
    /// Markdown already.
    Written,
}

struct Piece {
    kind: Kind,
    text: String,
    marks: Vec<Mark>,
}

pub struct Inlines<'a> {
    pub tab: &'a Tab,
    /// By heading id.
    pub anchors: HashMap<&'a str, String>,
    /// By the image's index, for those with no alt text of their own.
    pub alts: HashMap<Index, &'a str>,
    /// The number and id of each footnote met so far.
    pub footnotes: Vec<(&'a str, &'a str)>,
}

impl<'a> Inlines<'a> {
    /// `implied` is a mark that the paragraph's place already shows, such as bold in a header row.
    pub fn render(&mut self, paragraph: &'a Paragraph, implied: Option<Mark>) -> String {
        let mut runs: Vec<Piece> = Vec::new();
        for element in &paragraph.elements {
            let Some(mut piece) = self.piece(element) else { continue };
            piece.marks.retain(|mark| Some(mark) != implied.as_ref());
            match runs.last_mut() {
                Some(last) if last.kind == piece.kind && last.marks == piece.marks => {
                    last.text += &piece.text
                }
                _ => runs.push(piece),
            }
        }
        let pieces: Vec<Piece> = runs.iter().flat_map(split).collect();
        let first = pieces.iter().position(|piece| piece.kind != Kind::Space).unwrap_or(pieces.len());
        let pieces = without_trailing_space(&pieces[first..]);

        // Whether `*` counts as emphasis depends on its neighbours. Where it would not, HTML says the same.
        let mut writer = Writer::default();
        writer.write(pieces, &mut Vec::new());
        if !writer.reads_back() {
            writer = Writer { as_html: true, ..Writer::default() };
            writer.write(pieces, &mut Vec::new());
        }
        writer.text
    }

    fn piece(&mut self, element: &'a Element) -> Option<Piece> {
        if let Some(run) = &element.text_run {
            let style = &run.text_style;
            let link = self.link(&style["link"]);
            let marks = [
                (style["strikethrough"] == true, Mark::Struck),
                (style["italic"] == true, Mark::Italic),
                (style["bold"] == true, Mark::Bold),
                (style["underline"] == true && link.is_none(), Mark::Tag("u")),
                (style["baselineOffset"] == "SUBSCRIPT", Mark::Tag("sub")),
                (style["baselineOffset"] == "SUPERSCRIPT", Mark::Tag("sup")),
            ];
            let marks =
                link.into_iter().chain(marks.into_iter().filter_map(|(set, mark)| set.then_some(mark)));
            let text = run.content.replace(|letter| letter == '\n' || Text::drops(letter), "");
            return Some(Piece {
                kind: if is_code(style) { Kind::Code } else { Kind::Words },
                text,
                marks: marks.collect(),
            });
        }
        if let Some(Chip { label, url, .. }) = Chip::of(element) {
            return Some(Piece {
                kind: Kind::Words,
                text: label,
                marks: url.map(Mark::Link).into_iter().collect(),
            });
        }
        if let Some(note) = &element.footnote_reference {
            let number = string(&note["footnoteNumber"]);
            self.footnotes.push((number, string(&note["footnoteId"])));
            return Some(Piece { kind: Kind::Written, text: format!("[^{number}]"), marks: Vec::new() });
        }
        let image = self.tab.image(element)?;
        let own = image["description"].as_str().or(image["title"].as_str());
        let alt = own.or(self.alts.get(&element.start_index).copied()).unwrap_or_default().replace('\n', " ");
        let properties = &image["imageProperties"];
        let url = properties["sourceUri"].as_str().unwrap_or(string(&properties["contentUri"]));
        let marks =
            self.link(&element.inline_object_element.as_ref()?["textStyle"]["link"]).into_iter().collect();
        Some(Piece { kind: Kind::Written, text: format!("![{}]({})", escape(&alt), destination(url)), marks })
    }

    fn link(&self, link: &serde_json::Value) -> Option<Mark> {
        link.as_object()?;
        let anchor = link_target(link, "heading").and_then(|id| self.anchors.get(id));
        anchor.map(|anchor| format!("#{anchor}")).or_else(|| link_address(link)).map(Mark::Link)
    }
}

/// Parts a run from its line breaks and the space at its edges, where no mark may open or close.
fn split(run: &Piece) -> Vec<Piece> {
    let mut parts = Vec::new();
    for (position, line) in run.text.split(LINE_BREAK).enumerate() {
        parts.push((Kind::Space, if position > 0 { "<br>" } else { "" }));
        if run.kind == Kind::Words || line.trim().is_empty() {
            let (before, rest) = line.split_at(line.len() - line.trim_start().len());
            let (words, after) = rest.split_at(rest.trim_end().len());
            parts.extend([(Kind::Space, before), (Kind::Words, words), (Kind::Space, after)]);
        } else {
            parts.push((run.kind, line));
        }
    }
    let filled = parts.into_iter().filter(|(_, text)| !text.is_empty());
    filled.map(|(kind, text)| Piece { kind, text: text.to_owned(), marks: run.marks.clone() }).collect()
}

fn without_trailing_space(pieces: &[Piece]) -> &[Piece] {
    &pieces[..pieces.iter().rposition(|piece| piece.kind != Kind::Space).map_or(0, |last| last + 1)]
}

#[derive(Default)]
struct Writer {
    text: String,
    as_html: bool,
    /// Each start and end of emphasis that was written with punctuation.
    emphasis: Vec<Event<'static>>,
}

impl Writer {
    fn write<'p>(&mut self, mut pieces: &'p [Piece], open: &mut Vec<&'p Mark>) {
        while let Some(first) = pieces.first() {
            let reach = |mark: &'p Mark| {
                let count = pieces.iter().take_while(|piece| piece.marks.contains(mark)).count();
                (mark, without_trailing_space(&pieces[..count]).len())
            };
            let unopened =
                first.marks.iter().filter(|mark| first.kind != Kind::Space && !open.contains(mark));
            let Some((mark, count)) = unopened.rev().map(reach).max_by_key(|(_, count)| *count) else {
                self.text += &match first.kind {
                    Kind::Words => escape(&first.text),
                    Kind::Code => code_span(&first.text),
                    Kind::Space | Kind::Written => first.text.clone(),
                };
                pieces = &pieces[1..];
                continue;
            };
            open.push(mark);
            self.marked(mark, &pieces[..count], open);
            open.pop();
            pieces = &pieces[count..];
        }
    }

    fn marked<'p>(&mut self, mark: &Mark, pieces: &'p [Piece], open: &mut Vec<&'p Mark>) {
        let (name, punctuation) = match mark {
            Mark::Link(url) => return self.link(url, pieces, open),
            Mark::Struck => ("del", Some(("~~", Tag::Strikethrough))),
            Mark::Italic => ("em", Some(("*", Tag::Emphasis))),
            Mark::Bold => ("strong", Some(("**", Tag::Strong))),
            Mark::Tag(name) => (*name, None),
        };
        if let Some((sign, tag)) = punctuation.filter(|_| !self.as_html) {
            self.text += sign;
            self.emphasis.push(Event::Start(tag.clone()));
            self.write(pieces, open);
            self.emphasis.push(Event::End(tag.to_end()));
            self.text += sign;
        } else {
            self.text.extend(["<", name, ">"]);
            self.write(pieces, open);
            self.text.extend(["</", name, ">"]);
        }
    }

    fn link<'p>(&mut self, url: &str, pieces: &'p [Piece], open: &mut Vec<&'p Mark>) {
        if let [Piece { kind: Kind::Words, text, marks }] = pieces
            && text == url
            && marks.len() == open.len()
            && url.starts_with("http")
            && url.contains("://")
            && !url.contains([' ', '<', '>'])
        {
            return self.text.extend(["<", url, ">"]);
        }
        if self.text.ends_with('!') {
            self.text.insert(self.text.len() - 1, '\\');
        }
        self.text.push('[');
        self.write(pieces, open);
        self.text.extend(["](", &destination(url), ")"]);
    }

    fn reads_back(&self) -> bool {
        let is_emphasis = |event: &Event| {
            matches!(
                event,
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough)
                    | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough)
            )
        };
        self.emphasis.is_empty()
            || Parser::new_ext(&self.text, Options::ENABLE_STRIKETHROUGH)
                .filter(is_emphasis)
                .eq(self.emphasis.clone())
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let is_markup = match letter {
            '\\' | '*' | '`' | '[' | ']' | '~' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '<' | '&' => !after.starts_with(' '),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(letter);
    }
    escaped
}

/// More backticks than `code` has in a row, and at least `fewest`.
pub fn fence(code: &str, fewest: usize) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

fn code_span(code: &str) -> String {
    let needs_room =
        code.starts_with('`') || code.ends_with('`') || (code.starts_with(' ') && code.ends_with(' '));
    let (fence, room) = (fence(code, 1), if needs_room { " " } else { "" });
    format!("{fence}{room}{code}{room}{fence}")
}

fn destination(url: &str) -> String {
    let url = url.replace('\\', "\\\\").replace('<', "\\<").replace('>', "\\>").replace(['\n', '\r'], "");
    if url.contains([' ', '(', ')']) { format!("<{url}>") } else { url }
}
