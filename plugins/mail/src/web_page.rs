//! The parser and the cascade, for a plugin that walks a web page itself.

use scraper::{ElementRef, Html};

use crate::css::{Cascade, Display, Style};
use crate::html::{elements, parse};

const SVG: &str = "http://www.w3.org/2000/svg";
/// Many pages link a sheet from here, which holds only fonts.
const FONT_SHEETS: &str = "//fonts.googleapis.com/";

/// A page's style sheets.
#[derive(Default)]
pub struct Sheets(Cascade);

/// How an element appears. The default is that of text outside any page.
#[derive(Clone)]
pub struct Appearance {
    style: Style,
    /// Whether it is a drawing or a player, which the size and colour of text say nothing about.
    is_picture: bool,
}

/// A property that the page sets on an element.
pub struct Declared {
    /// Its name in lower case.
    pub property: &'static str,
    /// The keywords and numbers of its value, in lower case.
    pub words: Vec<String>,
}

/// The page, its style sheets and what its root element inherits, or `None` if it is nested too deeply.
pub fn parse(source: &str) -> Option<(Html, Sheets, Appearance)> {
    let (document, false) = parse::with_scripting(source, true) else { return None };
    let css: String = elements(&document).flat_map(css_of).flat_map(str::split_whitespace).collect();
    let css = css.to_ascii_lowercase();
    let imports = css
        .split("@import")
        .skip(1)
        .any(|rest| !rest.split(';').next().unwrap_or(rest).contains(FONT_SHEETS));
    let has_unknown_colours =
        imports || css.contains("color-scheme:dark") || elements(&document).any(sets_colours);
    // The source is searched, since a backdrop is often a `::before`, which the cascade does not style.
    let style = Style::of_web_page(has_unknown_colours, css.contains("z-index:-"));
    let sheets = Sheets(Cascade::of(&document, source.len()));
    Some((document, sheets, Appearance { style, is_picture: false }))
}

/// An element's `style` attribute, and its text if it is a style sheet.
fn css_of(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    let sheet = (element.value().name() == "style").then(|| element.text());
    element.attr("style").into_iter().chain(sheet.into_iter().flatten())
}

/// Whether it links a style sheet, or asks for a dark page.
fn sets_colours(element: ElementRef) -> bool {
    let is = |name, value: &str| element.attr(name).is_some_and(|own| own.eq_ignore_ascii_case(value));
    match element.value().name() {
        "link" => {
            is("rel", "stylesheet") && element.attr("href").is_some_and(|url| !url.contains(FONT_SHEETS))
        }
        "meta" => is("name", "color-scheme") && is("content", "dark"),
        _ => false,
    }
}

impl Sheets {
    /// How an element that is `depth` levels down appears, and the winning declaration of each of
    /// `properties` that the page sets, the strongest last. `None` once matching has taken too long.
    pub fn apply(
        &mut self,
        element: ElementRef,
        parent: &Appearance,
        depth: usize,
        properties: &[&'static str],
    ) -> Option<(Appearance, Vec<Declared>)> {
        let (style, declared) = self.0.style_and_words(element, &parent.style, depth, properties)?;
        let tag = element.value();
        let is_picture = &*tag.name.ns == SVG || matches!(tag.name(), "iframe" | "video" | "audio" | "embed");
        let declared = declared.into_iter().map(|(property, words)| Declared { property, words });
        Some((Appearance { style, is_picture }, declared.collect()))
    }
}

impl Default for Appearance {
    fn default() -> Self {
        Self { style: Style::of_web_page(false, false), is_picture: false }
    }
}

impl Appearance {
    /// Whether nothing within the element shows.
    pub fn is_removed(&self) -> bool {
        self.style.display == Display::None
    }

    /// Whether the element itself is not drawn, though a child may be.
    pub fn is_invisible(&self) -> bool {
        self.style.is_invisible
    }

    /// Whether the element's own text can be read.
    pub fn shows_text(&self) -> bool {
        if self.is_picture { !self.is_invisible() } else { self.style.shows_text() }
    }

    /// Whether its text is too small to part the words beside it.
    pub fn is_tiny(&self) -> bool {
        self.style.is_tiny()
    }
}
