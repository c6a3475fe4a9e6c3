//! HTML as blocks.

use std::mem::{replace, take};

use gatehouse_sdk::Result;
use linkify::{LinkFinder, LinkKind};
use scraper::{ElementRef, Html};

use super::grid::Grid;
use super::numbering::Numbering;
use super::{Block, Content, Inline, Marks, Paragraph, PendingImage, Role, Setting, nesting};
use crate::bullets::{ADJOINING, BULLET, CHECKBOX, List, NUMBERED};
use crate::convention::LINE_BREAK;
use crate::index::Text;
use crate::look::Look;

const POINTS_PER_PIXEL: f64 = 0.75;

/// Characters of an image's source that a result repeats. A `data:` address can be megabytes.
const SOURCE_SHOWN: usize = 500;

/// Elements that start and end a paragraph.
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt",
    "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol",
    "p", "pre", "section", "summary", "table", "td", "th", "ul",
];

/// What an element passes down to its children.
#[derive(Clone, Default)]
struct Scope {
    setting: Setting,
    marks: Marks,
    /// The nearest `ul` or `ol`.
    list: Option<List>,
    /// The list of the nearest `li`.
    item: Option<List>,
    depth: usize,
}

#[derive(Default)]
struct Reader {
    content: Content,
    inlines: Vec<Inline>,
    /// The list of an item that has no paragraph yet, and whether the item is ticked.
    item: Option<(List, bool)>,
    lists: usize,
    numbering: Numbering,
    cells: usize,
    autolink: bool,
    seed: u64,
}

pub fn parse(html: &str, autolink: bool, seed: u64) -> Result<Content> {
    nesting::check(html)?;
    let mut reader = Reader { autolink, seed, ..Reader::default() };
    reader.element(Html::parse_document(html).root_element(), &Scope::default())?;
    Ok(Content { renumbered_lists: reader.numbering.renumbered, ..reader.content })
}

impl Reader {
    fn element(&mut self, element: ElementRef, outer: &Scope) -> Result<()> {
        let name = element.value().name();
        let mut scope = outer.enter(element);
        if scope.depth > nesting::MAX_DEPTH {
            return Err(nesting::too_deep());
        }
        let is_block = BLOCKS.contains(&name);
        if is_block {
            self.end_paragraph(outer, self.item.is_some() && matches!(name, "ul" | "ol" | "li" | "table"));
        }
        match name {
            "head" | "script" | "style" | "template" | "svg" | "iframe" | "noscript" => return Ok(()),
            "table" => return self.table(element, &scope),
            "img" => self.image(element, &scope),
            "br" => self.push(&LINE_BREAK.to_string(), &scope.marks),
            "ul" | "ol" => self.begin_list(element, &mut scope),
            "li" => self.begin_item(element, &mut scope),
            _ => {}
        }
        for child in element.children() {
            if let Some(text) = child.value().as_text() {
                self.text(text, &scope);
            } else if let Some(child) = ElementRef::wrap(child) {
                self.element(child, &scope)?;
            }
        }
        if is_block {
            let is_empty_cell = matches!(name, "td" | "th") && self.content.blocks.is_empty();
            self.end_paragraph(
                &scope,
                name == "hr" || is_empty_cell || (name == "li" && self.item.is_some()),
            );
        }
        Ok(())
    }

    fn begin_list(&mut self, list: ElementRef, scope: &mut Scope) {
        self.lists += 1;
        scope.setting.lists += 1;
        scope.list = Some(if list.value().name() == "ol" {
            let start = list.attr("start").and_then(|start| start.trim().parse().ok()).unwrap_or(1);
            let (items, is_outermost) = (children(list, &["li"]).count(), scope.setting.lists == 1);
            List { id: self.numbering.begin(self.lists, start, items, is_outermost), preset: NUMBERED }
        } else {
            List { id: self.lists, preset: BULLET }
        });
    }

    /// A list in Docs has one preset, so a sublist of another kind is a list of its own.
    fn begin_item(&mut self, item: ElementRef, scope: &mut Scope) {
        let leading = std::iter::successors(Some(item), |outer| outer.child_elements().next());
        let mut leading =
            leading.skip(1).take(2).take_while(|inner| !matches!(inner.value().name(), "ul" | "ol"));
        let checkbox = leading.find(|inner| inner.attr("type") == Some("checkbox"));
        let mut list = scope.list.unwrap_or(List { id: ADJOINING, preset: BULLET });
        if checkbox.is_some() {
            list.preset = CHECKBOX;
        }
        let list = scope.item.filter(|parent| parent.preset == list.preset).unwrap_or(list);
        self.item = Some((list, checkbox.is_some_and(|checkbox| checkbox.attr("checked").is_some())));
        scope.item = Some(list);
        scope.setting.lists = scope.setting.lists.max(1);
    }

    fn text(&mut self, text: &str, scope: &Scope) {
        let marks = &scope.marks;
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
        let letters = text.chars().map(|letter| if letter.is_ascii_whitespace() { ' ' } else { letter });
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
        if is_web(source) {
            let side = |name| {
                Some(image.attr(name)?.trim_end_matches("px").parse::<u32>().ok()? as f64 * POINTS_PER_PIXEL)
            };
            let size = Look::of_image(side("width"), side("height")).unwrap_or_default();
            return self.inlines.push(Inline::Image {
                url: source.to_owned(),
                alt: alt.trim().to_owned(),
                size,
                link: scope.marks.link.clone(),
            });
        }
        let marker =
            format!("[[IMAGE_{}_{:06x}]]", self.content.pending_images.len() + 1, self.seed & 0xff_ffff);
        self.push(&marker, &scope.marks);
        let source = source.chars().take(SOURCE_SHOWN).collect();
        self.content.pending_images.push(PendingImage { marker, source, alt: alt.to_owned() });
    }

    fn end_paragraph(&mut self, scope: &Scope, even_if_empty: bool) {
        while let Some(Inline::Text(last, _)) = self.inlines.last_mut() {
            last.trim_end(&[' ', LINE_BREAK]);
            if !last.is_empty() {
                break;
            }
            self.inlines.pop();
        }
        if self.inlines.is_empty() && !even_if_empty {
            return;
        }
        let (item, mut inlines) = (self.item.take(), take(&mut self.inlines));
        for (position, inline) in inlines.iter_mut().enumerate() {
            let Inline::Text(text, marks) = inline else { continue };
            marks.struck |= item.is_some_and(|(_, ticked)| ticked);
            // Making a list would take these tabs for depth, and remove them.
            if position == 0 && text.starts_with('\t') {
                if scope.setting.lists > 0 {
                    *text = Text::new(&text.replace('\t', "    "));
                } else {
                    self.numbering.interrupt();
                }
            }
        }
        let paragraph =
            Paragraph { setting: scope.setting.clone(), list: item.map(|(list, _)| list), inlines };
        self.content.blocks.push(Block::Paragraph(paragraph));
    }

    fn table(&mut self, table: ElementRef, scope: &Scope) -> Result<()> {
        for caption in children(table, &["caption"]) {
            self.element(caption, scope)?;
        }
        let groups = children(table, &["thead", "tbody", "tfoot"]);
        let rows: Vec<_> = groups.flat_map(|group| children(group, &["tr"])).collect();
        let inside = Scope { marks: scope.marks.clone(), depth: scope.depth + 2, ..Scope::default() };
        let (mut grid, before) = (Grid::new(rows.len()), take(&mut self.content.blocks));
        for (position, row) in rows.into_iter().enumerate() {
            for cell in children(row, &["td", "th"]) {
                self.numbering.interrupt();
                self.element(cell, &inside)?;
                let span = |name| cell.attr(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1);
                grid.place(
                    position,
                    ["rowspan", "colspan"].map(span),
                    take(&mut self.content.blocks),
                    &mut self.cells,
                )?;
            }
        }
        self.numbering.interrupt();
        self.content.blocks = before;
        self.content.blocks.extend(grid.finish().map(Block::Table));
        Ok(())
    }
}

impl Scope {
    fn enter(&self, element: ElementRef) -> Self {
        let mut scope = Self { depth: self.depth + 1, ..self.clone() };
        let Self { setting, marks, .. } = &mut scope;
        match element.value().name() {
            "b" | "strong" | "th" => marks.bold = true,
            "i" | "em" | "cite" => marks.italic = true,
            "u" | "ins" => marks.underline = true,
            "s" | "del" | "strike" => marks.struck = true,
            "code" | "kbd" | "samp" | "tt" => marks.code = true,
            "sub" => marks.baseline = Some("SUBSCRIPT"),
            "sup" => marks.baseline = Some("SUPERSCRIPT"),
            "a" => {
                marks.link = element.attr("href").map(str::trim).filter(|url| is_link(url)).map(Into::into)
            }
            "blockquote" => setting.quotes += 1,
            "hr" => setting.role = Role::Rule,
            "pre" => {
                let mut classes = children(element, &["code"]).flat_map(|code| code.value().classes());
                let language = classes.find_map(|class| class.strip_prefix("language-"));
                setting.role =
                    Role::Code { language: language.filter(|name| name.len() <= 40).map(Into::into) };
                marks.code = true;
            }
            name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => {
                setting.role = Role::Heading(usize::from(name.as_bytes()[1] - b'0'));
            }
            _ => {}
        }
        let style =
            element.attr("style").unwrap_or_default().split(';').filter_map(|rule| rule.split_once(':'));
        for (property, value) in
            element.attr("align").map(|side| ("text-align", side)).into_iter().chain(style)
        {
            match (property.trim(), value.trim()) {
                ("font-weight", weight) => {
                    marks.bold = matches!(weight, "bold" | "600" | "700" | "800" | "900")
                }
                ("font-style", slant) => marks.italic = slant == "italic",
                ("text-decoration", "underline") => marks.underline = true,
                ("text-decoration", "line-through") => marks.struck = true,
                ("text-align", "center") => setting.alignment = Some("CENTER"),
                ("text-align", "right") => setting.alignment = Some("END"),
                ("text-align", "justify") => setting.alignment = Some("JUSTIFIED"),
                ("text-align", _) => setting.alignment = None,
                _ => {}
            }
        }
        scope
    }
}

fn children<'a>(parent: ElementRef<'a>, names: &'static [&str]) -> impl Iterator<Item = ElementRef<'a>> {
    parent.child_elements().filter(|child| names.contains(&child.value().name()))
}

fn has_scheme(url: &str, schemes: &[&str]) -> bool {
    url.split_once(':')
        .is_some_and(|(scheme, _)| schemes.iter().any(|known| known.eq_ignore_ascii_case(scheme)))
}

fn is_web(url: &str) -> bool {
    has_scheme(url, &["http", "https"])
}

fn is_link(url: &str) -> bool {
    !matches!(url, "" | "#") && !has_scheme(url, &["javascript", "vbscript", "data"])
}
