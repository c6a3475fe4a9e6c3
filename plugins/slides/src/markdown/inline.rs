//! One paragraph's text and marks as Markdown, with no more escapes than it needs.

use std::collections::BTreeSet;

use gatehouse_sdk::Value;

use super::parse;
use crate::content::{Block, CODE_FONT, Kind};
use crate::text::{LINE_BREAK, Paragraph};

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Link(String),
    Bold,
    Italic,
    Struck,
    Code,
}

type Span = (String, Vec<Mark>);

fn marks(style: &Value) -> Vec<Mark> {
    let flags = [("bold", Mark::Bold), ("italic", Mark::Italic), ("strikethrough", Mark::Struck)];
    let link = style["link"]["url"].as_str().map(|url| Mark::Link(url.to_owned()));
    let set = flags.into_iter().filter(|(key, _)| style[key] == true).map(|(_, mark)| mark);
    link.into_iter().chain(set).chain((style["fontFamily"] == CODE_FONT).then_some(Mark::Code)).collect()
}

/// What Markdown can say of a paragraph. No mark starts or ends with a space, and neither does the whole.
pub fn spans(paragraph: &Paragraph) -> Vec<Span> {
    let (mut spans, mut gap, mut gap_marks) = (Vec::<Span>::new(), String::new(), Vec::new());
    let push = |spans: &mut Vec<Span>, text: &str, marks: Vec<Mark>| match spans.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.1 == marks => last.0 += text,
        _ => spans.push((text.to_owned(), marks)),
    };
    for run in &paragraph.runs {
        let (own, words) = (marks(&run.style), run.text.trim());
        let (lead, rest) = run.text.split_at(run.text.len() - run.text.trim_start().len());
        gap += lead;
        gap_marks.retain(|mark| own.contains(mark));
        if !words.is_empty() {
            if !spans.is_empty() {
                push(&mut spans, &gap, gap_marks);
            }
            push(&mut spans, words, own.clone());
            (gap, gap_marks) = (rest[words.len()..].to_owned(), own);
        }
    }
    spans
}

#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    Bare,
    Escaped,
    /// HTML's tags, for marks that Markdown's signs cannot hold, such as one that ends inside a word.
    Tagged,
}

/// The plainest spelling that reads back as the same text. A title or a cell must be on `one_line`.
pub fn render(paragraph: &Paragraph, one_line: bool) -> String {
    let wanted = spans(paragraph);
    let reads_back = |written: &String| {
        let source = if one_line { format!("# {written}") } else { written.clone() };
        let mut warnings = BTreeSet::new();
        let read = parse::slide(&source, &mut warnings);
        let found = match (&read.title[..], &read.blocks[..]) {
            (title, []) if one_line => title,
            ([], [Block::Text(found)]) if !one_line => found,
            _ => return false,
        };
        // A pipe after a backslash would end a table's cell.
        matches!(found, [only] if only.bullet.is_none() && Kind::of(only) == Kind::Plain && spans(only) == wanted)
            && warnings.is_empty()
            && !written.contains("\\|")
    };
    let tried =
        [Spelling::Bare, Spelling::Escaped].into_iter().map(|spelling| spell(&wanted, spelling, one_line));
    tried.into_iter().find(reads_back).unwrap_or_else(|| spell(&wanted, Spelling::Tagged, one_line))
}

fn spell(spans: &[Span], spelling: Spelling, one_line: bool) -> String {
    let (mut written, mut open) = (String::new(), Vec::<&Mark>::new());
    let end = (String::new(), Vec::new());
    for (at, (text, marks)) in spans.iter().chain([&end]).enumerate() {
        let is_span = spelling != Spelling::Tagged && marks.contains(&Mark::Code);
        let kept = open.iter().take_while(|mark| marks.contains(mark)).count();
        for mark in open.drain(kept..).rev() {
            written += &signs(mark, spelling).1;
        }
        let mut new: Vec<_> =
            marks.iter().filter(|mark| !(open.contains(mark) || is_span && **mark == Mark::Code)).collect();
        new.sort_by_key(|mark| {
            std::cmp::Reverse(spans[at..].iter().take(50).take_while(|span| span.1.contains(mark)).count())
        });
        for mark in new {
            written += signs(mark, spelling).0;
            open.push(mark);
        }
        let text = match spelling {
            _ if is_span => format!("`{text}`"),
            Spelling::Bare => text.clone(),
            _ => escape(text, at == 0 && !one_line),
        };
        written +=
            &text.replace(LINE_BREAK, if one_line || spelling != Spelling::Bare { "<br>" } else { "\n" });
    }
    written
}

fn signs(mark: &Mark, spelling: Spelling) -> (&'static str, String) {
    let (sign, opening, name) = match mark {
        Mark::Link(url) => return ("[", format!("]({})", destination(url))),
        Mark::Bold => ("**", "<b>", "b"),
        Mark::Italic => ("*", "<i>", "i"),
        Mark::Struck => ("~~", "<s>", "s"),
        Mark::Code => ("`", "<code>", "code"),
    };
    if spelling == Spelling::Tagged { (opening, format!("</{name}>")) } else { (sign, sign.to_owned()) }
}

pub fn destination(url: &str) -> String {
    let url = url.replace(char::is_control, "");
    if url.contains([' ', '(', ')', '<', '>', '\\']) {
        format!("<{}>", url.replace('\\', "\\\\").replace('<', "\\<").replace('>', "\\>"))
    } else {
        url
    }
}

/// `opens_line` says whether it could be taken for the start of a list or a rule.
pub fn escape(text: &str, opens_line: bool) -> String {
    let (mut escaped, digits) = (String::new(), text.bytes().take_while(u8::is_ascii_digit).count());
    for (at, letter) in text.char_indices() {
        let is_marker = opens_line && at == digits && "-+.)>=".contains(letter);
        let may_open_image = letter == '!' && at + 1 == text.len();
        if letter == '|' && text[..at].ends_with('\\') {
            escaped += "&#124;";
            continue;
        }
        if is_marker || may_open_image || "\\*_`[]<&~#".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
