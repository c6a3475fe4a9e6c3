//! Positions in a document. Docs counts UTF-16 code units, and gives one to each image, break, table
//! start, row, cell and table end.

use std::fmt;

use gatehouse_sdk::{Error, Result, Value, json};
use gatehouse_text::characters::is_stripped;
use serde::{Deserialize, Serialize};

/// A position in a body, header, footer or footnote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Index(u32);

impl Index {
    pub const fn new(units: u32) -> Self {
        Self(units)
    }

    /// Where `text` ends if it starts here.
    pub fn after(self, text: &str) -> Self {
        self.plus(text.chars().map(char::len_utf16).sum())
    }

    pub fn plus(self, units: usize) -> Self {
        Self(self.0.saturating_add(units as u32))
    }

    pub fn minus(self, units: usize) -> Self {
        Self(self.0.saturating_sub(units as u32))
    }

    pub fn to(self, end: Self) -> Span {
        Span { start: self, end }
    }

    /// The one unit that starts here.
    pub fn unit(self) -> Span {
        self.to(self.plus(1))
    }

    /// The start of a table inserted here, which Docs precedes with a newline.
    pub fn table_start(self) -> Self {
        self.plus(1)
    }

    /// Where a cell's text starts, from the table's start or from the last newline of the cell before.
    pub fn next_cell(self, starts_row: bool) -> Self {
        self.plus(if starts_row { 3 } else { 2 })
    }

    /// The paragraph after a table, from the last newline of its last cell.
    pub fn past_table(self) -> Self {
        self.plus(2)
    }
}

impl fmt::Display for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// From `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: Index,
    pub end: Index,
}

impl Span {
    /// A caller's range, which must hold something and lie in `whole`.
    pub fn within(whole: Self, start: u32, end: u32) -> Result<Self> {
        let span = Index(start).to(Index(end));
        if span.is_empty() {
            return Err(Error::usage(format!("end_index {end} must be greater than start_index {start}")));
        }
        if span.start < whole.start || span.end > whole.end {
            return Err(Error::usage(format!("the range {span} is outside the text, which spans {whole}"))
                .with_hint("Take indexes from docs_get_structure or docs_find_text."));
        }
        Ok(span)
    }

    /// A caller's place to insert at in this segment. The default is before its final newline.
    pub fn insertion_point(self, index: Option<u32>) -> Result<Index> {
        let last = self.end.minus(1);
        match index.map_or(last, Index) {
            index if (self.start..=last).contains(&index) => Ok(index),
            index => Err(Error::usage(format!("index {index} is outside {} to {last}", self.start))
                .with_hint("Leave index out to insert at the end.")),
        }
    }

    pub fn len(self) -> usize {
        self.end.0.saturating_sub(self.start.0) as usize
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start.0 as usize..self.end.0 as usize
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// All but the final newline, which cannot be deleted.
    pub fn content(self) -> Self {
        self.start.to(self.end.minus(1))
    }

    /// The range as results show it, with its segment unless that is the body.
    pub fn to_json(self, segment: &str) -> Value {
        let mut range = json!({"start_index": self.start, "end_index": self.end});
        if !segment.is_empty() {
            range["segment_id"] = segment.into();
        }
        range
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{},{})", self.start, self.end)
    }
}

/// Text that Docs stores exactly as it is, so that its length can be counted on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text(String);

impl Text {
    pub fn new(text: &str) -> Self {
        let mut kept = Self::default();
        text.replace("\r\n", "\n").chars().for_each(|letter| kept.push(letter));
        kept
    }

    pub fn push(&mut self, letter: char) {
        match letter {
            '\r' => self.0.push('\n'),
            _ if Self::drops(letter) => {}
            _ => self.0.push(letter),
        }
    }

    /// Whether Docs silently removes this character from inserted text.
    pub fn drops(letter: char) -> bool {
        letter != '\r' && is_stripped(letter)
    }

    pub fn append(&mut self, other: &Self) {
        self.0.push_str(&other.0);
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_counted_as_docs_stores_it() {
        let text = Text::new("😀\r\nไทย\u{7}\u{e000}\rx");
        assert_eq!((&*text, Index(1).after(&text)), ("😀\nไทย\nx", Index(9)));
    }

    #[test]
    fn a_callers_positions_must_lie_in_the_segment() {
        let body = Index(1).to(Index(10));
        assert_eq!(body.insertion_point(None).unwrap(), Index(9));
        assert!([0, 10].iter().all(|index| body.insertion_point(Some(*index)).is_err()));
        assert_eq!(Span::within(body, 1, 10).unwrap(), body);
        assert!([(0, 2), (3, 3), (4, 2), (1, 11)].iter().all(|(a, b)| Span::within(body, *a, *b).is_err()));
    }
}
