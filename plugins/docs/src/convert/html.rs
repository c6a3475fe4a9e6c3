//! HTML as blocks.

mod lists;
mod table;

use std::mem::{replace, take};

use gatehouse_mail::web_page::{self, Sheets};
use gatehouse_sdk::{Error, Result};
use gatehouse_text::characters;
use linkify::{LinkFinder, LinkKind};
use scraper::ElementRef;

use self::lists::Item;
use super::controls;
use super::markdown::{FOOTNOTE_REFERENCE, FOOTNOTE_TEXT};
use super::numbering::{Marking, Numbering};
use super::scope::{Scope, is_web, too_deep};
use super::{
    Block, Content, Format, Image, Inline, Marks, Paragraph, PendingImage, Role, STORED_IMAGE, Setting,
};
use crate::convention::LINE_BREAK;
use crate::index::Text;
use crate::look::Look;
use crate::render::shown::PAGE_BREAK;

const POINTS_PER_PIXEL: f64 = 0.75;

/// Characters of an image's source that a result repeats. A `data:` address can be megabytes.
const SOURCE_SHOWN: usize = 500;

/// Elements that start and end a paragraph.
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
    "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol",
    "p", "pre", "section", "summary", "table", "td", "th", "ul", "fieldset", "form", "hgroup", "legend", "menu", "svg",
    "textarea",
];

/// Elements whose content no reader sees.
#[rustfmt::skip]
const UNSHOWN: &[&str] = &[
    "annotation", "annotation-xml", "datalist", "defs", "desc", "head", "metadata", "noscript", "rp", "script", "style",
    "template", "title",
];

const HIDDEN_LEFT_OUT: &str = "Text that the HTML hides from its readers was left out.";

#[derive(Default)]
struct Reader {
    content: Content,
    inlines: Vec<Inline>,
    sheets: Sheets,
    /// An item that has no paragraph yet.
    item: Option<Item>,
    /// The lists that are open, from the outermost.
    lists: Vec<Marking>,
    numbering: Numbering,
    /// The checkbox that has become its item's bullet is still to come.
    skips_checkbox: bool,
    /// Likewise the typed number that has become its real one.
    skips_number: bool,
    starts_page: bool,
    cells: usize,
    is_markdown: bool,
    autolink: bool,
    seed: u64,
    /// Why some of the text cannot be written.
    refusal: Option<Error>,
}

pub fn parse(html: &str, format: Format, autolink: bool, seed: u64) -> Result<Content> {
    let (page, sheets, appearance) = web_page::parse(html).ok_or_else(too_deep)?;
    let is_markdown = format == Format::Markdown;
    let mut reader = Reader { sheets, is_markdown, autolink, seed, ..Reader::default() };
    // A comment at the very start lies outside the root element.
    for comment in page.tree.root().children().filter_map(|node| node.value().as_comment()) {
        reader.comment(comment.trim(), &Scope::default());
    }
    reader.element(page.root_element(), &Scope { appearance, ..Scope::default() })?;
    reader.refusal.map_or(Ok(reader.content), Err)
}

impl Reader {
    fn element(&mut self, element: ElementRef, outer: &Scope) -> Result<()> {
        let name = element.value().name();
        let mut scope = outer.enter(element, &mut self.sheets)?;
        let in_code = matches!(outer.setting.role, Role::Code { .. });
        let is_block = BLOCKS.contains(&name) || (scope.own.is_block && !in_code);
        if UNSHOWN.contains(&name) || (name == "input" && take(&mut self.skips_checkbox)) {
            return Ok(());
        }
        if scope.is_removed {
            if element.text().any(|text| !text.trim().is_empty()) {
                self.warn(HIDDEN_LEFT_OUT);
            }
            self.starts_page |= scope.own.page_breaks.contains(&true);
            return Ok(());
        }
        if is_block {
            self.end_paragraph(outer, self.item.is_some() && matches!(name, "ul" | "ol" | "li" | "table"));
        }
        if scope.own.page_breaks[0] {
            self.break_page(outer);
        }
        let (label, open_lists) = (element.attr("name").unwrap_or_default(), self.lists.len());
        match name {
            FOOTNOTE_REFERENCE if self.is_markdown => self.inlines.push(Inline::Footnote(label.to_owned())),
            FOOTNOTE_TEXT if self.is_markdown => return self.footnote(element, label, scope.depth),
            "img" if !scope.appearance.is_invisible() => self.image(element, &scope),
            "br" => self.push(&LINE_BREAK.to_string(), &scope.marks),
            "ul" | "ol" => self.begin_list(element, &mut scope)?,
            "li" => self.begin_item(element, &mut scope),
            _ => {}
        }
        if name == "table" {
            self.table(element, &scope)?;
        } else if let Some(text) = controls::text(element) {
            self.text(&text, &scope);
        } else {
            let [before, after] = controls::brackets(element);
            self.text(before, &scope);
            self.children(element, &scope)?;
            self.text(after, &scope);
        }
        if is_block {
            let is_empty_cell = matches!(name, "td" | "th") && self.content.blocks.is_empty();
            self.end_paragraph(
                &scope,
                name == "hr" || is_empty_cell || (name == "li" && self.item.is_some()),
            );
        }
        if scope.own.page_breaks[1] {
            self.break_page(&scope);
        }
        self.lists.truncate(open_lists);
        Ok(())
    }

    fn children(&mut self, element: ElementRef, scope: &Scope) -> Result<()> {
        for child in element.children() {
            if let Some(text) = child.value().as_text() {
                self.text(text, scope);
            } else if let Some(comment) = child.value().as_comment() {
                self.comment(comment.trim(), scope);
            } else if let Some(child) = ElementRef::wrap(child) {
                let gap = if scope.own.parts_children { " " } else { "" };
                self.text(gap, scope);
                self.element(child, scope)?;
                self.text(gap, scope);
            }
        }
        Ok(())
    }

    /// The comments that a reading as Markdown has.
    fn comment(&mut self, comment: &str, scope: &Scope) {
        let label = comment.split_once(": ").map_or("", |(label, _)| label);
        let label = label.split(" from section ").next().unwrap_or_default();
        if comment == PAGE_BREAK {
            self.break_page(scope);
        } else if self.is_markdown && matches!(label.rsplit("-page ").next(), Some("header" | "footer")) {
            self.content.margins.push(format!("<!-- {comment} -->"));
        }
    }

    /// Docs allows no page break in a table.
    fn break_page(&mut self, scope: &Scope) {
        self.end_paragraph(scope, false);
        self.starts_page |= !scope.in_table;
    }

    fn warn(&mut self, warning: &str) {
        if !self.content.warnings.iter().any(|given| given == warning) {
            self.content.warnings.push(warning.to_owned());
        }
    }

    fn footnote(&mut self, note: ElementRef, name: &str, depth: usize) -> Result<()> {
        let body = (
            take(&mut self.content.blocks),
            take(&mut self.inlines),
            self.item.take(),
            take(&mut self.starts_page),
        );
        let scope = Scope { depth, in_table: true, ..Scope::default() };
        self.children(note, &scope)?;
        self.end_paragraph(&scope, false);
        self.content.footnotes.insert(name.to_owned(), take(&mut self.content.blocks));
        (self.content.blocks, self.inlines, self.item, self.starts_page) = body;
        Ok(())
    }

    fn text(&mut self, mut text: &str, scope: &Scope) {
        let marks = &scope.marks;
        if !scope.appearance.shows_text() && !text.trim().is_empty() {
            self.warn(HIDDEN_LEFT_OUT);
            // Text that is only out of sight still takes up room.
            text = if scope.appearance.is_tiny() { "" } else { " " };
        }
        if text.is_empty() {
            return;
        }
        let text = self.after_number(text);
        if matches!(scope.setting.role, Role::Code { .. }) {
            return self.push(&text.replace(['\n', '\r'], &LINE_BREAK.to_string()), marks);
        }
        if marks.code {
            return self.push(&text.replace(['\n', '\r'], " "), marks);
        }
        let mut after_space = match self.inlines.last() {
            Some(Inline::Text(last, _)) => last.ends_with([' ', LINE_BREAK]),
            other => other.is_none(),
        };
        let letters = text.chars().map(|letter| match letter {
            '\n' if scope.keeps_lines => LINE_BREAK,
            _ if letter.is_ascii_whitespace() => ' ',
            _ => letter,
        });
        let text: String =
            letters.filter(|letter| !replace(&mut after_space, *letter == ' ') || *letter != ' ').collect();
        if !self.autolink || marks.link.is_some() {
            return self.push(&text, marks);
        }
        for part in LinkFinder::new().kinds(&[LinkKind::Url]).spans(&text) {
            let link = (part.kind().is_some() && is_web(part.as_str())).then(|| part.as_str().into());
            self.push(part.as_str(), &Marks { link, ..marks.clone() });
        }
    }

    fn push(&mut self, text: &str, marks: &Marks) {
        self.refusal = self.refusal.take().or_else(|| characters::check(text).err());
        let text = Text::new(text);
        match self.inlines.last_mut() {
            _ if text.is_empty() => {}
            Some(Inline::Text(last, same)) if same == marks => last.append(&text),
            _ => self.inlines.push(Inline::Text(text, marks.clone())),
        }
    }

    fn image(&mut self, image: ElementRef, scope: &Scope) {
        let (source, alt) =
            (image.attr("src").unwrap_or_default().trim(), image.attr("alt").unwrap_or_default());
        if is_web(source) || source.starts_with(STORED_IMAGE) {
            let side = |name| {
                Some(image.attr(name)?.trim_end_matches("px").parse::<u32>().ok()? as f64 * POINTS_PER_PIXEL)
            };
            let size = Look::of_image(side("width"), side("height")).unwrap_or_default();
            let title = image.attr("title").unwrap_or_default().to_owned();
            let image =
                Image { url: source.to_owned(), alt: alt.trim().to_owned(), title, size, ..Image::default() };
            let Marks { link, link_title, .. } = scope.marks.clone();
            return self.inlines.push(Inline::Image(image, Marks { link, link_title, ..Marks::default() }));
        }
        let marker =
            format!("[[IMAGE_{}_{:06x}]]", self.content.pending_images.len() + 1, self.seed & 0xff_ffff);
        self.inlines.push(Inline::Marker(Text::new(&marker), alt.trim().to_owned(), scope.marks.clone()));
        let source = source.chars().take(SOURCE_SHOWN).collect();
        self.content.pending_images.push(PendingImage { marker, source, alt: alt.to_owned() });
    }

    fn end_paragraph(&mut self, scope: &Scope, even_if_empty: bool) {
        let is_code = matches!(scope.setting.role, Role::Code { .. });
        while let Some(Inline::Text(last, _)) = self.inlines.last_mut() {
            // Code keeps its last blank lines and spaces, and loses only the end of its last line.
            let kept = if is_code {
                last.strip_suffix(LINE_BREAK).unwrap_or(last)
            } else {
                last.trim_end_matches([' ', LINE_BREAK])
            };
            *last = Text::new(kept);
            if !last.is_empty() {
                break;
            }
            self.inlines.pop();
            if is_code {
                break;
            }
        }
        if self.inlines.is_empty() && !even_if_empty {
            return;
        }
        let (item, mut inlines) = (self.item.take(), take(&mut self.inlines));
        for (position, inline) in inlines.iter_mut().enumerate() {
            let Inline::Text(text, marks) = inline else { continue };
            marks.struck |= matches!(item, Some(Item::Native { is_ticked: true, .. }));
            // Making a list would take these tabs for depth, and remove them.
            if position == 0 && text.starts_with('\t') {
                if scope.setting.lists > 0 {
                    *text = Text::new(&text.replace('\t', "    "));
                } else {
                    self.numbering.interrupt();
                }
            }
        }
        let starts_page = !scope.in_table && take(&mut self.starts_page);
        let mut paragraph = Paragraph { setting: scope.setting.clone(), starts_page, ..Paragraph::default() };
        match item {
            Some(Item::Native { list, .. }) => paragraph.list = Some(list),
            Some(Item::Typed(number)) => {
                let number = Inline::Text(Text::new(&format!("{number}\t")), Marks::default());
                // A number must not become part of code or of a rule.
                if is_code || scope.setting.role == Role::Rule {
                    let setting = Setting { role: Role::Normal, ..scope.setting.clone() };
                    let own = Paragraph {
                        setting,
                        has_typed_number: true,
                        inlines: vec![number],
                        ..Paragraph::default()
                    };
                    self.content.blocks.push(Block::Paragraph(own));
                } else {
                    inlines.insert(0, number);
                    paragraph.has_typed_number = true;
                }
            }
            None => {}
        }
        self.content.blocks.push(Block::Paragraph(Paragraph { inlines, ..paragraph }));
    }
}
