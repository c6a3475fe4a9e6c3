//! GitHub-flavoured Markdown as HTML.

use std::collections::HashSet;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, html};

/// The tags that count as HTML in Markdown. Any other stays text, so that `Vec<String>` is not lost.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "a", "b", "blockquote", "br", "caption", "center", "code", "del", "details", "div", "em", "h1", "h2", "h3", "h4",
    "h5", "h6", "hr", "i", "img", "ins", "kbd", "li", "mark", "ol", "p", "picture", "pre", "s", "small", "span",
    "strike", "strong", "sub", "summary", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "u", "ul",
];

/// The tags that are HTML even where nothing closes them. `<P>` is more likely a type.
const UNPAIRED: &[&str] = &["br", "BR", "hr", "HR", "li", "p", "tbody", "td", "tfoot", "th", "thead", "tr"];

pub fn to_html(markdown: &str) -> String {
    let (front_matter, markdown) = split_front_matter(markdown).unwrap_or(("", markdown));
    let closed: HashSet<&str> =
        markdown.split("</").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0.trim_end())).collect();
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES;
    let mut events = Parser::new_ext(markdown, options).peekable();
    let mut is_html = true;
    // Links and images are written here, because the library would percent-encode paths and anchors.
    let adapted = std::iter::from_fn(|| {
        Some(match events.next()? {
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                Event::InlineHtml(format!("<a href=\"{scheme}{}\">", attribute(&dest_url)).into())
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                let alt = attribute(&alt_text(&mut events));
                Event::InlineHtml(format!("<img src=\"{}\" alt=\"{alt}\">", attribute(&dest_url)).into())
            }
            Event::InlineHtml(tag) if !starts_with_tag(&tag) || is_placeholder(&tag, &closed) => {
                Event::Text(tag)
            }
            Event::Start(Tag::HtmlBlock) => {
                is_html = matches!(events.peek(), Some(Event::Html(line)) if starts_with_tag(line));
                Event::Start(if is_html { Tag::HtmlBlock } else { Tag::Paragraph })
            }
            Event::Html(line) if !is_html => Event::Text(line),
            Event::End(TagEnd::HtmlBlock) if !is_html => Event::End(TagEnd::Paragraph),
            Event::FootnoteReference(name) => Event::Text(format!("[^{name}]").into()),
            Event::Start(Tag::FootnoteDefinition(name)) => {
                events.next_if_eq(&Event::Start(Tag::Paragraph));
                Event::Html(format!("<p>[^{}]: ", attribute(&name)).into())
            }
            Event::End(TagEnd::FootnoteDefinition) => Event::SoftBreak,
            other => other,
        })
    });
    let mut written = String::new();
    if !front_matter.is_empty() {
        written = format!("<pre><code class=\"language-yaml\">{}</code></pre>", attribute(front_matter));
    }
    html::push_html(&mut written, adapted);
    written
}

/// The YAML at the top of a file, which would read as a rule and a heading, and the rest.
fn split_front_matter(markdown: &str) -> Option<(&str, &str)> {
    let (yaml, rest) = markdown.strip_prefix("---\n")?.split_once("\n---\n")?;
    let (key, _) = yaml.split_once(':')?;
    let is_key = key.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '-'));
    (is_key && !yaml.split('\n').any(str::is_empty)).then_some((yaml, rest))
}

/// Whether this is a bare tag that nothing closes, as in `FROM <table>` or `Box<S>`.
fn is_placeholder(tag: &str, closed: &HashSet<&str>) -> bool {
    let name = tag.trim_matches(['<', '>']);
    name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !UNPAIRED.contains(&name)
        && !closed.contains(name)
}

/// Takes the events up to the end of an image.
fn alt_text<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let (mut alt, mut inner_images) = (String::new(), 0);
    for event in events {
        match event {
            Event::End(TagEnd::Image) if inner_images == 0 => break,
            Event::End(TagEnd::Image) => inner_images -= 1,
            Event::Start(Tag::Image { .. }) => inner_images += 1,
            Event::Text(text) | Event::Code(text) => alt.push_str(&text),
            _ => {}
        }
    }
    alt
}

fn attribute(text: &str) -> String {
    text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;")
}

fn starts_with_tag(html: &str) -> bool {
    let rest = html.trim_start().trim_start_matches(['<', '/']);
    let name = rest.split(|letter: char| letter.is_whitespace() || matches!(letter, '>' | '/')).next();
    rest.starts_with("!--") || name.is_some_and(|name| TAGS.iter().any(|tag| tag.eq_ignore_ascii_case(name)))
}
