//! A1 notation, in both directions.

use std::fmt;

pub use gatehouse_glyphs::column_name;

use crate::tools::Dimension;

/// The widest that a sheet can be: column ZZZ.
pub const MAX_COLUMNS: u32 = 18_278;
/// The most cells that a spreadsheet can hold.
pub const MAX_CELLS: u64 = 10_000_000;

/// Rows or columns from `start` up to but not including `end`, counted from 0. Without an end, to the edge.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: u32,
    pub end: Option<u32>,
}

impl Span {
    pub const ALL: Self = Self { start: 0, end: None };

    pub fn sized(start: u32, count: usize) -> Self {
        Self { start, end: Some(start.saturating_add(count as u32)) }
    }

    pub fn count(self) -> Option<u32> {
        self.end.map(|end| end.saturating_sub(self.start))
    }

    pub fn contains(self, index: u32) -> bool {
        index >= self.start && self.end.is_none_or(|end| index < end)
    }

    pub fn skip(self, count: u32) -> Self {
        Self { start: self.start.saturating_add(count), ..self }
    }

    /// The span between two indexes in either order. One index alone leaves it open.
    fn between(first: Option<u32>, second: Option<u32>) -> Self {
        match (first, second) {
            (Some(first), Some(second)) => {
                Self { start: first.min(second), end: Some(first.max(second) + 1) }
            }
            (one, other) => Self { start: one.or(other).unwrap_or(0), end: None },
        }
    }
}

/// A rectangle of cells. The default is a whole sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub rows: Span,
    pub columns: Span,
}

impl Area {
    pub fn cell(row: u32, column: u32) -> Self {
        Self { rows: Span::sized(row, 1), columns: Span::sized(column, 1) }
    }

    pub fn is_cell(self) -> bool {
        self == Self::cell(self.rows.start, self.columns.start)
    }

    pub fn overlaps(self, other: Self) -> bool {
        let meet = |one: Span, other: Span| one.contains(other.start) || other.contains(one.start);
        meet(self.rows, other.rows) && meet(self.columns, other.columns)
    }

    /// The span of its lines in `dimension`, and the span across them.
    pub fn spans(self, dimension: Dimension) -> (Span, Span) {
        if dimension == Dimension::Rows { (self.rows, self.columns) } else { (self.columns, self.rows) }
    }

    /// Its first `count` rows or columns.
    pub fn first(self, count: usize, dimension: Dimension) -> Self {
        match dimension {
            Dimension::Rows => Self { rows: Span::sized(self.rows.start, count), ..self },
            Dimension::Columns => Self { columns: Span::sized(self.columns.start, count), ..self },
        }
    }

    /// Reads `B2`, `B2:C3`, `B:C`, `2:3`, `B2:C` or `B2:3`.
    fn parse(text: &str) -> Option<Self> {
        let Some((first, second)) = text.split_once(':') else {
            let (row, column) = corner(text)?;
            return Some(Self::cell(row?, column?));
        };
        let (first, second) = (corner(first)?, corner(second)?);
        let area = Self { rows: Span::between(first.0, second.0), columns: Span::between(first.1, second.1) };
        (area.rows.end.is_some() || area.columns.end.is_some()).then_some(area)
    }

    /// The notation for this area of a sheet, whose title is always quoted.
    pub fn on(self, sheet: &str) -> String {
        if self == Self::default() { quote(sheet) } else { format!("{}!{self}", quote(sheet)) }
    }

    /// The same where the range may name no sheet.
    pub fn in_sheet(self, sheet: Option<&str>) -> String {
        sheet.map_or_else(|| self.to_string(), |sheet| self.on(sheet))
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (top, left) = (u64::from(self.rows.start) + 1, column_name(self.columns.start));
        let right = column_name(self.columns.end.unwrap_or(MAX_COLUMNS).saturating_sub(1));
        match (self.rows.end, self.columns.end) {
            _ if self.is_cell() => write!(f, "{left}{top}"),
            (Some(bottom), Some(_)) => write!(f, "{left}{top}:{right}{bottom}"),
            (Some(bottom), None) if self.columns.start == 0 => write!(f, "{top}:{bottom}"),
            (Some(bottom), None) => write!(f, "{left}{top}:{bottom}"),
            (None, _) if self.rows.start == 0 => write!(f, "{left}:{right}"),
            (None, _) => write!(f, "{left}{top}:{right}"),
        }
    }
}

/// What a range's text says, before any look at the spreadsheet.
#[derive(Clone, Debug, PartialEq)]
pub enum Reference {
    /// Cells of a sheet, or of the first visible one.
    Cells { sheet: Option<String>, area: Area },
    /// A named range or an unquoted sheet title.
    Name(String),
}

impl Reference {
    pub fn parse(text: &str) -> Self {
        let text = clean(text);
        if let Some(area) = Area::parse(&text) {
            return Self::Cells { sheet: None, area };
        }
        if let Some((title, cells)) = text.rsplit_once('!')
            && let Some(area) = Area::parse(cells)
        {
            return Self::Cells { sheet: Some(unquote(title).unwrap_or_else(|| title.to_owned())), area };
        }
        match unquote(&text) {
            Some(title) => Self::Cells { sheet: Some(title), area: Area::default() },
            None => Self::Name(text),
        }
    }
}

/// A caller's range for Google: as typed, but with quotes around a title that needs them.
pub fn normalise(text: &str) -> String {
    let text = clean(text);
    let is_plain = |name: &str| {
        name.chars().all(|sign| sign.is_alphanumeric() || "_.:".contains(sign))
            && !name.starts_with(|sign: char| sign.is_ascii_digit())
    };
    match (Reference::parse(&text), text.rsplit_once('!')) {
        (Reference::Cells { sheet: Some(title), .. }, Some((typed, cells)))
            if typed == title && (!is_plain(typed) || Area::parse(typed).is_some()) =>
        {
            format!("{}!{cells}", quote(typed))
        }
        (Reference::Name(name), None | Some((_, ""))) if !is_plain(&name) => quote(&name),
        _ => text,
    }
}

/// Whether a range is a word such as `Q1` or `FY26`, which Google takes for a cell even where it is a title.
/// `A1` is how callers say "the top", so it is never in doubt.
pub fn may_be_title(text: &str) -> bool {
    let text = text.trim();
    text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && Area::parse(text).is_some_and(|cell| cell != Area::cell(0, 0))
}

/// Shells make people write `\!`.
fn clean(text: &str) -> String {
    text.trim().replace("\\!", "!")
}

fn quote(title: &str) -> String {
    format!("'{}'", title.replace('\'', "''"))
}

/// A title as Google writes it in a range.
pub fn quote_if_needed(title: &str) -> String {
    let is_word = title.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && title.starts_with(|sign: char| !sign.is_ascii_digit());
    if is_word && Area::parse(title).is_none() { title.to_owned() } else { quote(title) }
}

pub fn unquote(text: &str) -> Option<String> {
    Some(text.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'"))
}

/// The row and column of `B2`, `$B$2`, `B` or `2`.
pub fn corner(text: &str) -> Option<(Option<u32>, Option<u32>)> {
    let text = text.strip_prefix('$').unwrap_or(text);
    let (letters, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let digits = rest.strip_prefix('$').unwrap_or(rest);
    if text.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let row = if rest.is_empty() { None } else { Some(digits.parse::<u32>().ok()?.checked_sub(1)?) };
    let column = if letters.is_empty() { None } else { Some(column_index(letters)?) };
    Some((row, column))
}

pub fn column_index(letters: &str) -> Option<u32> {
    let valid = (1..=3).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    let digits = letters.bytes().map(|byte| u32::from(byte.to_ascii_uppercase() - b'A') + 1);
    valid.then(|| digits.fold(0, |number, digit| number * 26 + digit) - 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_shape_of_range_is_read() {
        let span = |start, end| Span { start, end };
        for (text, rows, columns) in [
            ("A:A", Span::ALL, span(0, Some(1))),
            ("1:2", span(0, Some(2)), Span::ALL),
            ("A5:A", span(4, None), span(0, Some(1))),
            ("B2:3", span(1, Some(3)), span(1, None)),
            ("AA1:AB2", span(0, Some(2)), span(26, Some(28))),
            ("$c$4:a2", span(1, Some(4)), span(0, Some(3))),
        ] {
            assert_eq!(Area::parse(text), Some(Area { rows, columns }), "{text}");
        }
    }

    #[test]
    fn what_is_not_cells_is_a_name() {
        for text in ["Sheet1", "Tax", "2026", "A0", "A:1", "A1:", "A+1", "A99999999999", "Data!", "é1"] {
            assert_eq!(Reference::parse(text), Reference::Name(text.to_owned()));
        }
    }

    #[test]
    fn titles_gain_the_quotes_they_need() {
        for (typed, sent) in [
            ("Q1 Plan!A1", "'Q1 Plan'!A1"),
            ("Ann's!a1:b", "'Ann''s'!a1:b"),
            ("Go!!A1", "'Go!'!A1"),
            ("ENT2!A1", "'ENT2'!A1"),
            ("Go!", "'Go!'"),
            ("Q1 Plan", "'Q1 Plan'"),
            ("2026", "'2026'"),
            (" Sheet1\\!A1 ", "Sheet1!A1"),
        ] {
            assert_eq!(normalise(typed), sent);
        }
        for typed in ["'Ann''s'!A1", "'Go!'", "'a!B2'", "Totals", "ENT2", "1:2", "Sheet1!R1C1:R2C2"] {
            assert_eq!(normalise(typed), typed);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_written_reads_back(
            title in "[a-bA-B1-2 '!:$é😀]{1,8}",
            (top, height) in (0..5_000_000_u32, proptest::option::of(1..900_u32)),
            (left, width) in (0..18_000_u32, 1..200_usize),
        ) {
            let rows = Span { start: top, end: height.map(|height| top + height) };
            for area in [Area { rows, columns: Span::sized(left, width) }, Area::default()] {
                let text = area.on(&title);
                prop_assert_eq!(&normalise(&text), &text);
                prop_assert_eq!(Reference::parse(&text), Reference::Cells { sheet: Some(title.clone()), area });
            }
        }

        #[test]
        fn normalising_twice_changes_nothing_more(text in "[A-C0-2 '!:$é]{0,10}") {
            let once = normalise(&text);
            prop_assert_eq!(normalise(&once), once);
        }
    }
}
