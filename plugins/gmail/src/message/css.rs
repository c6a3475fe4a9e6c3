//! The CSS that keeps text from a reader's eyes. Text in the colour of its background is not detected.

use scraper::Selector;

/// Hiding rules beyond this many are ignored, since each is tried on every element.
const MOST_RULES: usize = 200;

/// The declarations of one rule or `style` attribute.
pub struct Style(String);

impl Style {
    pub fn new(declarations: &str) -> Self {
        Self(without_comments(declarations).to_ascii_lowercase())
    }

    fn get(&self, property: &str) -> Option<&str> {
        let mut declarations = self.0.rsplit(';').filter_map(|declaration| declaration.split_once(':'));
        let (_, value) = declarations.find(|(name, _)| name.trim() == property)?;
        value.split('!').next().map(str::trim)
    }

    fn number(&self, property: &str) -> Option<f32> {
        self.get(property)?.trim_end_matches(|unit: char| unit.is_alphabetic() || unit == '%').parse().ok()
    }

    /// Whether nothing inside the element shows.
    pub fn hides(&self) -> bool {
        let is_flat =
            ["height", "max-height", "width", "max-width"].iter().any(|p| self.number(p) == Some(0.0));
        self.get("display") == Some("none")
            || matches!(self.get("visibility"), Some("hidden" | "collapse"))
            || self.number("opacity") == Some(0.0)
            || (is_flat && self.get("overflow") == Some("hidden"))
    }

    /// Whether it makes text too small to read, if it sets a size. Layouts set 0 and then reset it inside.
    pub fn shrinks(&self) -> Option<bool> {
        let size = self.get("font-size").or_else(|| self.get("font"))?;
        let limit = if size.ends_with("px") || size.ends_with("pt") { 1.0 } else { 0.0 };
        Some(self.number("font-size").is_some_and(|number| number <= limit))
    }

    pub fn keeps_spacing(&self) -> bool {
        self.get("white-space").is_some_and(|value| value.starts_with("pre"))
    }
}

/// The selectors that a style sheet hides on every screen, so not those under `@media`.
pub fn hidden_by(sheet: &str) -> Vec<Selector> {
    let sheet = without_comments(sheet).replace("<!--", "");
    let (mut selectors, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (at, brace) in sheet.match_indices(['{', '}']) {
        depth = if brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
        if depth > 0 {
            continue;
        }
        if let Some((selector, declarations)) = sheet[start..at].split_once('{')
            && selectors.len() < MOST_RULES
            && Style::new(declarations).hides()
        {
            selectors.extend(Selector::parse(selector.rsplit(';').next().unwrap_or_default().trim()).ok());
        }
        start = at + 1;
    }
    selectors
}

fn without_comments(css: &str) -> String {
    let mut pieces = css.split("/*");
    let first = pieces.next();
    first.into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1))).collect()
}
