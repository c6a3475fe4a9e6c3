//! From HTML mail to the text that a person would see, and back.

use std::collections::HashMap;

use scraper::{ElementRef, Html, Node, Selector};

use super::css::{self, Style};

/// The parser's time grows with the square of the nesting, so HTML is cut where it gets deeper than this.
const MOST_DEPTH: usize = 1000;
const TOO_DEEP: &str = "[The rest of this message is nested too deeply to show.]";

const UNSEEN: &str = "head title script style template noscript noframes noembed iframe svg datalist";
const PARAGRAPHS: &str = "p h1 h2 h3 h4 h5 h6 blockquote pre table ul ol dl hr";
const LINES: &str = "div li tr dt dd section article header footer address center caption figure form";
/// Elements that mail leaves unclosed without nesting them.
const FLAT: &str = "br img hr meta link input col wbr area p li td th tr option";

fn among(names: &str, name: &str) -> bool {
    names.split(' ').any(|other| other == name)
}

/// What an element passes down to its text.
#[derive(Clone, Copy, Default)]
struct Inherited {
    tiny: bool,
    keeps_spacing: bool,
}

/// The visible text, in paragraphs. With `links`, a link's address follows its text.
pub fn text(html: &str, links: bool) -> String {
    let (document, was_cut) = parse(html);
    let sheets: String = document.select(&selector("style")).flat_map(|style| style.text()).collect();
    let hidden = css::hidden_by(&sheets);
    let mut page = Page::default();
    let mut pending = vec![(document.tree.root(), Inherited::default(), false)];
    while let Some((node, mut inherited, closing)) = pending.pop() {
        if let Some(element) = ElementRef::wrap(node) {
            let name = element.value().name();
            if closing {
                if let Some(address) = element.attr("href").filter(|_| links && name == "a") {
                    page.link(address.trim());
                }
                page.boundary(name);
                continue;
            }
            let style = Style::new(element.attr("style").unwrap_or_default());
            if among(UNSEEN, name)
                || element.attr("hidden").is_some()
                || style.hides()
                || hidden.iter().any(|selector| selector.matches(&element))
            {
                continue;
            }
            inherited.tiny = style.shrinks().unwrap_or(inherited.tiny);
            inherited.keeps_spacing |= name == "pre" || style.keeps_spacing();
            page.open(name);
            pending.push((node, inherited, true));
        } else if let (Node::Text(text), false) = (node.value(), inherited.tiny) {
            if inherited.keeps_spacing { page.put(text) } else { page.flow(text) }
        }
        pending.extend(node.children().rev().map(|child| (child, inherited, false)));
    }
    if was_cut {
        page.boundary("p");
        page.put(TOO_DEEP);
    }
    page.text
}

/// Someone else's HTML, made fit to stand inside ours: balanced, and unable to restyle what surrounds it.
pub fn quotable(html: &str) -> String {
    let (mut document, was_cut) = parse(html);
    let global: Vec<_> =
        document.select(&selector("style, script, link, base, meta")).map(|e| e.id()).collect();
    for id in global {
        document.tree.get_mut(id).expect("a node of this tree").detach();
    }
    let body = document.root_element().select(&selector("body")).next().map(|body| body.inner_html());
    body.unwrap_or_default() + if was_cut { TOO_DEEP } else { "" }
}

/// Plain text as HTML that shows the same.
pub fn of_text(text: &str) -> String {
    let line = |line: &str| {
        let line = html_escape::encode_text(line).replace("  ", " &nbsp;");
        line.strip_prefix(' ').map(|rest| format!("&nbsp;{rest}")).unwrap_or(line)
    };
    format!("<div dir=\"auto\">{}</div>", text.lines().map(line).collect::<Vec<_>>().join("<br>"))
}

fn selector(source: &str) -> Selector {
    Selector::parse(source).expect("a constant selector")
}

/// The document, and whether it was cut at [`MOST_DEPTH`].
fn parse(html: &str) -> (Html, bool) {
    let (mut open, mut depth) = (HashMap::<String, usize>::new(), 0);
    for (at, _) in html.match_indices('<') {
        let closing = html[at + 1..].strip_prefix('/');
        let tag = closing.unwrap_or(&html[at + 1..]);
        let name =
            tag.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default().to_ascii_lowercase();
        if name.is_empty() || among(FLAT, &name) {
            continue;
        }
        let count = open.entry(name).or_default();
        if closing.is_none() {
            (*count, depth) = (*count + 1, depth + 1);
        } else if *count > 0 {
            (*count, depth) = (*count - 1, depth - 1);
        }
        if depth > MOST_DEPTH {
            return (Html::parse_document(&html[..at]), true);
        }
    }
    (Html::parse_document(html), false)
}

/// Text being laid out. Breaks and spaces are owed until a word follows, so none pile up or trail.
#[derive(Default)]
struct Page {
    text: String,
    breaks: usize,
    gap: &'static str,
    bullet: bool,
}

impl Page {
    fn open(&mut self, name: &str) {
        self.boundary(name);
        match name {
            "br" => self.breaks = (self.breaks + 1).min(2),
            "li" => self.bullet = true,
            "td" | "th" => self.gap = "\t",
            _ => {}
        }
    }

    fn boundary(&mut self, name: &str) {
        let breaks = if among(PARAGRAPHS, name) { 2 } else { usize::from(among(LINES, name)) };
        self.breaks = self.breaks.max(breaks);
    }

    fn flow(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 && self.gap.is_empty() {
                self.gap = " ";
            }
            // Newsletters pad their previews with joiners that join nothing.
            if !word.chars().all(|letter| matches!(letter, '\u{200c}' | '\u{200d}' | '\u{34f}')) {
                self.put(word);
            }
        }
    }

    fn put(&mut self, text: &str) {
        if !self.text.is_empty() {
            self.text.push_str(if self.breaks > 0 { &"\n\n"[..self.breaks] } else { self.gap });
        }
        if self.bullet {
            self.text.push_str("- ");
        }
        self.text.push_str(text);
        (self.breaks, self.gap, self.bullet) = (0, "", false);
    }

    fn link(&mut self, address: &str) {
        let Some((scheme, rest)) = address.split_once(':') else { return };
        let is_shown = self.text.ends_with(if scheme == "mailto" { rest } else { address });
        if among("http https mailto", &scheme.to_ascii_lowercase()) && !is_shown {
            // Spaces would let a hidden sentence pass as an address.
            self.flow(&format!(" ({})", address.replace(char::is_whitespace, "%20")));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn blocks_lists_and_cells_keep_their_shape() {
        let html =
            "<h1>Plan</h1>One <b>bo</b>ld<br>two<ul><li>a<li>b</ul><table><tr><td>x<td>y<tr><td>z</table>";
        assert_eq!(text(html, false), "Plan\n\nOne bold\ntwo\n\n- a\n- b\n\nx\ty\nz");
    }

    #[test]
    fn hidden_text_is_dropped() {
        for attribute in [
            "hidden",
            "class=gone",
            "style='DISPLAY : none !important'",
            "style='display:/**/none'",
            "style='visibility:hidden'",
            "style='opacity:0.0'",
            "style='font-size:0'",
            "style='font-size:1px'",
            "style='max-height:0px;overflow:hidden'",
        ] {
            let html =
                format!("<style>/* a */ p, .gone {{display:none}}</style>a<i {attribute}><b>secret</b></i>");
            assert_eq!(text(&html, false), "a", "{attribute}");
        }
    }

    #[test]
    fn text_that_only_looks_hidden_stays() {
        let html = "<style>@media (max-width:9px) { i {color:red} .wide {display:none} }</style>\
                    <div style='font-size:0'><p class=wide style='font-size:1em;opacity:0.9'>shown</p></div>";
        assert_eq!(text(html, false), "shown");
    }

    #[test]
    fn a_link_shows_its_address_once() {
        let html = "<a href='https://a.example'>Go</a> <a href='https://b.example'>https://b.example</a> \
                    <a href='javascript:x'>c</a>";
        assert_eq!(text(html, true), "Go (https://a.example) https://b.example c");
    }

    #[test]
    fn endless_nesting_is_cut_with_a_note() {
        assert_eq!(
            text(&format!("Hi{}end", "<div></x>".repeat(100_000)), false),
            format!("Hi\n\n{TOO_DEEP}")
        );
        assert!(text(&"<div>a<br><p>b</div>".repeat(2000), false).ends_with('b'));
    }

    #[test]
    fn quoted_html_cannot_close_or_restyle_ours() {
        assert_eq!(quotable("a</blockquote></div><style>*{display:none}</style><b>b"), "a<b>b</b>");
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn text_survives_being_written_as_html(line in "[a-c<>&;/é\"]{1,12}") {
            let source = format!("{line}\n{line} {line}");
            prop_assert_eq!(text(&of_text(&source), true), source);
        }
    }
}
