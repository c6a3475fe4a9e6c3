//! Finding text in a segment, whatever styles and tables it runs through.

use std::ops::Range;

use fancy_regex::{Regex, RegexBuilder};
use gatehouse_sdk::{Error, Result};

use crate::index::{Index, Span};
use crate::model::Segment;

/// Characters of context on each side of a match.
const CONTEXT: usize = 40;

/// Backtracking steps for one match. Scanning a full document with a look-around takes a few million.
const MAX_STEPS: usize = 20_000_000;

pub fn pattern(query: &str, is_regex: bool, match_case: bool) -> Result<Regex> {
    if query.is_empty() {
        return Err(Error::invalid_arguments("empty query"));
    }
    let source = if is_regex { query.into() } else { fancy_regex::escape(query) };
    let mut builder = RegexBuilder::new(&source);
    builder.case_insensitive(!match_case).multi_line(true).backtrack_limit(MAX_STEPS).build().map_err(
        |error| {
            Error::usage(format!("query is not a valid regular expression: {error}"))
                .with_hint("Leave regex off to search for the text as it is.")
        },
    )
}

/// A segment as text with one UTF-16 unit for each index. Newlines stand for the structure of tables.
pub struct Haystack(String);

pub struct Hit {
    pub span: Span,
    bytes: Range<usize>,
}

impl Haystack {
    pub fn of(segment: &Segment) -> Self {
        let (mut text, mut end) = (String::new(), Index::default());
        for (span, paragraph) in segment.paragraphs() {
            text.extend(std::iter::repeat_n('\n', end.to(span.start).len()));
            text.push_str(&paragraph.text());
            end = span.end;
        }
        Self(text)
    }

    pub fn find(&self, pattern: &Regex) -> Result<Vec<Hit>> {
        let (mut hits, mut byte, mut index) = (Vec::new(), 0, Index::default());
        for found in pattern.find_iter(self.0.as_str()) {
            let found = found.map_err(|error| {
                Error::usage(format!("the search was given up: {error}"))
                    .with_hint("Use a simpler expression.")
            })?;
            let start = index.after(&self.0[byte..found.start()]);
            (byte, index) = (found.end(), start.after(found.as_str()));
            if start < index {
                hits.push(Hit { span: start.to(index), bytes: found.range() });
            }
        }
        Ok(hits)
    }

    /// The match with some of its paragraph on both sides.
    pub fn context(&self, hit: &Hit) -> &str {
        let near = |letters: &mut dyn Iterator<Item = char>| -> usize {
            letters.take(CONTEXT).take_while(|letter| *letter != '\n').map(char::len_utf8).sum()
        };
        let Range { start, end } = hit.bytes;
        &self.0[start - near(&mut self.0[..start].chars().rev())..end + near(&mut self.0[end..].chars())]
    }

    /// Whether neither end of the match cuts through a word.
    pub fn is_whole_word(&self, hit: &Hit) -> bool {
        let in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let cuts = |at: usize| self.0[..at].ends_with(in_word) && self.0[at..].starts_with(in_word);
        !cuts(hit.bytes.start) && !cuts(hit.bytes.end)
    }
}
