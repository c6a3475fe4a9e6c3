//! GitHub-flavoured Markdown as HTML.

use std::collections::{HashMap, HashSet};

use gatehouse_text::markdown::repair;
use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, html};

/// The elements that stand for a footnote's reference and its text. They are not in [`TAGS`].
pub const FOOTNOTE_REFERENCE: &str = "footnote-reference";
pub const FOOTNOTE_TEXT: &str = "footnote-text";

/// The tags that count as HTML in Markdown. Any other stays text, so that `Vec<String>` is not lost.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "a", "b", "blockquote", "br", "caption", "center", "code", "del", "details", "div", "em", "h1", "h2", "h3", "h4",
    "h5", "h6", "hr", "i", "img", "ins", "kbd", "li", "mark", "ol", "p", "picture", "pre", "s", "small", "span",
    "strike", "strong", "sub", "summary", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "u", "ul",
];

/// The tags that also count within a block of HTML.
#[rustfmt::skip]
const TAGS_IN_BLOCKS: &[&str] = &[
    "abbr", "article", "aside", "audio", "big", "button", "cite", "col", "colgroup", "dd", "dl", "dt", "figcaption",
    "figure", "font", "footer", "header", "iframe", "input", "label", "nav", "q", "samp", "script", "section",
    "source", "style", "time", "tt", "var", "video",
];

/// The tags that are HTML even where nothing closes them. `<P>` is more likely a type.
const UNPAIRED: &[&str] = &["br", "BR", "hr", "HR", "li", "p", "tbody", "td", "tfoot", "th", "thead", "tr"];

/// Tells HTML from text that has angle brackets.
struct Tags<'a> {
    closed: HashSet<&'a str>,
}

/// The HTML, and a warning if the Markdown was ambiguous.
pub fn to_html(markdown: &str) -> (String, Option<String>) {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES;
    let (front_matter, markdown) = split_front_matter(markdown).unwrap_or(("", markdown));
    let (markdown, warning) = repair(markdown, options);
    let closed = markdown.split("</").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0.trim_end()));
    let tags = Tags { closed: closed.collect() };
    let footnotes =
        if markdown.contains("[^") { native_footnotes(&markdown, options) } else { HashSet::new() };
    let mut events = Parser::new_ext(&markdown, options).peekable();
    let mut in_footnote = false;
    // Links and images are written here, because the library would percent-encode paths and anchors.
    let adapted = std::iter::from_fn(|| {
        let html = match events.next()? {
            Event::Start(Tag::Link { link_type, dest_url, title, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                format!("<a href=\"{scheme}{}\" title=\"{}\">", escape(&dest_url), escape(&title))
            }
            Event::Start(Tag::Image { dest_url, title, .. }) => {
                let [source, alt, title] = [&*dest_url, &alt_text(&mut events), &title].map(escape);
                format!("<img src=\"{source}\" alt=\"{alt}\" title=\"{title}\">")
            }
            Event::InlineHtml(tag) if !tags.starts(&tag, &[]) => escape(&tag),
            Event::Start(Tag::HtmlBlock) => {
                let mut block = String::new();
                while let Some(Event::Html(line) | Event::Text(line)) = events.next() {
                    block += &line;
                }
                tags.block(&block)
            }
            Event::FootnoteReference(name) if footnotes.contains(&*name) => {
                format!("<{FOOTNOTE_REFERENCE} name=\"{}\"></{FOOTNOTE_REFERENCE}>", escape(&name))
            }
            Event::FootnoteReference(name) => escape(&format!("[^{name}]")),
            Event::Start(Tag::FootnoteDefinition(name)) if footnotes.contains(&*name) => {
                in_footnote = true;
                format!("<{FOOTNOTE_TEXT} name=\"{}\">", escape(&name))
            }
            Event::Start(Tag::FootnoteDefinition(name)) => {
                events.next_if_eq(&Event::Start(Tag::Paragraph));
                format!("<p>[^{}]: ", escape(&name))
            }
            Event::End(TagEnd::FootnoteDefinition) if std::mem::take(&mut in_footnote) => {
                format!("</{FOOTNOTE_TEXT}>")
            }
            Event::End(TagEnd::FootnoteDefinition) => "\n".to_owned(),
            other => return Some(other),
        };
        Some(Event::InlineHtml(html.into()))
    });
    let mut written = String::new();
    if !front_matter.is_empty() {
        written = format!("<pre><code class=\"language-yaml\">{}</code></pre>", escape(front_matter));
    }
    html::push_html(&mut written, adapted);
    (written, warning)
}

/// The footnotes that Docs can hold: defined once, cited once from the body, and made of paragraphs of
/// text. The others stay in the body as they were written.
fn native_footnotes(markdown: &str, options: Options) -> HashSet<String> {
    let mut uses = HashMap::<CowStr, [usize; 2]>::new();
    let (mut unfit, mut open) = (HashSet::new(), None);
    for event in Parser::new_ext(markdown, options) {
        let fits = match event {
            Event::Start(Tag::FootnoteDefinition(name)) => {
                uses.entry(name.clone()).or_default()[0] += 1;
                open = Some(name);
                true
            }
            Event::End(TagEnd::FootnoteDefinition) => open.take().is_some(),
            Event::FootnoteReference(name) => {
                uses.entry(name).or_default()[1] += if open.is_some() { 2 } else { 1 };
                false
            }
            Event::Start(Tag::Link { dest_url, .. }) => !dest_url.starts_with('#'),
            Event::Start(tag) => {
                matches!(tag, Tag::Paragraph | Tag::Emphasis | Tag::Strong | Tag::Strikethrough)
            }
            Event::InlineHtml(tag) => {
                !["<img", "<table"].iter().any(|name| tag.to_lowercase().starts_with(name))
            }
            _ => true,
        };
        unfit.extend(open.as_ref().filter(|_| !fits).cloned());
    }
    let native = uses.into_iter().filter(|(name, counts)| *counts == [1, 1] && !unfit.contains(name));
    native.map(|(name, _)| name.into_string()).collect()
}

impl Tags<'_> {
    /// Whether `text` starts with a tag or a comment. One that nothing closes and that sets no attribute is
    /// text, as in `FROM <table>`, `Box<S>` or `a <b and c> d`.
    fn starts(&self, text: &str, more: &[&str]) -> bool {
        let Some(rest) = text.strip_prefix('<') else { return false };
        let tag = rest.trim_start_matches('/').split(['<', '>']).next().unwrap_or_default();
        let (name, attributes) = tag.split_at(tag.find([' ', '\t', '\n', '/']).unwrap_or(tag.len()));
        let is_known = TAGS.iter().chain(more).any(|known| known.eq_ignore_ascii_case(name));
        let is_bare = attributes.trim_matches([' ', '\n', '/']).is_empty();
        let is_meant =
            self.closed.contains(name) || attributes.contains('=') || (is_bare && UNPAIRED.contains(&name));
        rest.starts_with("!--") || (is_known && is_meant)
    }

    /// A block of HTML with the angle brackets of its text escaped.
    fn block(&self, block: &str) -> String {
        let last_comment_end = block.rfind("-->");
        let is_markup = |at: usize| match &block[at..] {
            comment if comment.starts_with("<!--") => last_comment_end.is_some_and(|end| end > at),
            rest => self.starts(rest, TAGS_IN_BLOCKS),
        };
        let (mut html, mut done) = (String::new(), 0);
        for (at, _) in block.match_indices('<').filter(|(at, _)| !is_markup(*at)) {
            html.extend([&block[done..at], "&lt;"]);
            done = at + 1;
        }
        html += &block[done..];
        let start = block.len() - block.trim_start().len();
        if is_markup(start) && self.starts(&block[start..], &[]) {
            html
        } else {
            format!("<p>{}</p>", escape(block))
        }
    }
}

/// The YAML at the top of a file, which would read as a rule and a heading, and the rest.
fn split_front_matter(markdown: &str) -> Option<(&str, &str)> {
    let (yaml, rest) = markdown.strip_prefix("---\n")?.split_once("\n---\n")?;
    let (key, _) = yaml.split_once(':')?;
    let is_key = key.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'));
    (is_key && !yaml.split('\n').any(str::is_empty)).then_some((yaml, rest))
}

/// Takes the events up to the end of an image.
fn alt_text<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let (mut alt, mut inner_images) = (String::new(), 0);
    for event in events {
        match event {
            Event::End(TagEnd::Image) if inner_images == 0 => break,
            Event::End(TagEnd::Image) => inner_images -= 1,
            Event::Start(Tag::Image { .. }) => inner_images += 1,
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => alt.push_str(&text),
            Event::SoftBreak | Event::HardBreak => alt.push(' '),
            _ => {}
        }
    }
    alt
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;")
}
