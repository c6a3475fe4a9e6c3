//! Rows of values as JSON text, which keeps every digit and takes little memory.

use std::borrow::Cow;
use std::ops::Range;

use gatehouse_sdk::{Error, Result};
use serde_json::value::RawValue;

use super::typed;
use crate::a1::{MAX_CELLS, MAX_COLUMNS};
use crate::numbers::{self, EXACT_DIGITS};
use crate::tools::Input;

#[derive(Debug, Default)]
pub struct Rows {
    /// Each row's array, followed by a comma.
    json: String,
    /// Where each row ends in `json`.
    ends: Vec<usize>,
    width: usize,
    /// Whether a whole number was made text, to keep its digits.
    has_long_id: bool,
    /// Whether a fraction has more digits than Sheets keeps.
    has_long_fraction: bool,
}

impl Rows {
    /// Reads `values_json`. A cell that is a list goes to `on_list`, with its row and column, to be replaced.
    pub fn parse(
        text: &str,
        input: Input,
        mut on_list: impl FnMut(usize, usize, &str) -> Result<String>,
    ) -> Result<Self> {
        let text = text.trim();
        if text == "-" || text.starts_with('@') {
            return Err(Error::invalid_arguments("values_json must be literal JSON, not stdin or a file"));
        }
        let mut stream = serde_json::Deserializer::from_str(text).into_iter::<Vec<&RawValue>>();
        let lines = stream.next().ok_or_else(|| misshapen("it is empty"))?.map_err(misshapen)?;
        if stream.byte_offset() < text.len() {
            return Err(misshapen("trailing content after the array"));
        }
        let mut rows = Self::default();
        for (row, line) in lines.into_iter().enumerate() {
            let cells: Vec<&RawValue> = serde_json::from_str(line.get())
                .map_err(|_| misshapen(format!("item {} is not an array", row + 1)))?;
            let mut written = Vec::with_capacity(cells.len());
            for (column, cell) in cells.into_iter().map(RawValue::get).enumerate() {
                written.push(match cell.as_bytes()[0] {
                    b'[' => on_list(row, column, cell)?.into(),
                    b'{' => return Err(not_a_value(row, column)),
                    b'"' if input == Input::UserEntered => as_typed(cell),
                    b'-' | b'0'..=b'9' => rows.number(cell, input),
                    _ => cell.into(),
                });
            }
            rows.push(&written);
        }
        Ok(rows)
    }

    /// Reads `values_json` where every cell is a plain value.
    pub fn parse_plain(text: &str, input: Input) -> Result<Self> {
        Self::parse(text, input, |row, column, _| Err(not_a_value(row, column)))
    }

    /// A JSON number as it is sent. A whole number that Sheets would round is an id, and goes as text.
    fn number<'a>(&mut self, number: &'a str, input: Input) -> Cow<'a, str> {
        let digits = number.trim_start_matches('-');
        if digits.len() > EXACT_DIGITS
            && numbers::is_digits(digits)
            && numbers::significant(digits).len() > EXACT_DIGITS
        {
            self.has_long_id = true;
            return format!("\"{}{number}\"", if input == Input::UserEntered { "'" } else { "" }).into();
        }
        self.has_long_fraction |= numbers::is_rounded(number);
        number.into()
    }

    /// Adds a row of cells that are JSON already.
    pub fn push(&mut self, cells: &[impl AsRef<str>]) {
        self.json.push('[');
        for (column, cell) in cells.iter().enumerate() {
            self.json.push_str(if column > 0 { "," } else { "" });
            self.json.push_str(cell.as_ref());
        }
        self.json.push_str("],");
        self.ends.push(self.json.len());
        self.width = self.width.max(cells.len());
    }

    pub fn height(&self) -> usize {
        self.ends.len()
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// These rows' arrays, with commas between them.
    pub fn text(&self, rows: Range<usize>) -> &str {
        let offset = |row: usize| row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.json[offset(rows.start)..offset(rows.end)].trim_end_matches(',')
    }

    pub fn warnings(&self) -> impl Iterator<Item = &'static str> + use<> {
        let id = "A whole number of more than 15 digits was stored as text, since Sheets would round it.";
        let fraction =
            "A number has more than 15 digits, and Sheets rounds it. As a string it keeps them all.";
        self.has_long_id.then_some(id).into_iter().chain(self.has_long_fraction.then_some(fraction))
    }

    /// Columns as rows. A gap is null, which leaves its cell alone.
    pub fn transposed(&self) -> Result<Self> {
        check_size(self.width, self.height())?;
        let parse = |line| serde_json::from_str(self.text(line..line + 1)).expect("rows are JSON arrays");
        let columns: Vec<Vec<&RawValue>> = (0..self.height()).map(parse).collect();
        let mut rows = Self::default();
        for row in 0..self.width {
            let cells = columns.iter().map(|column| column.get(row).map_or("null", |cell| cell.get()));
            rows.push(&cells.collect::<Vec<_>>());
        }
        Ok(rows)
    }
}

/// Refuses a table that no spreadsheet could hold.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS as usize || rows as u64 * columns as u64 > MAX_CELLS {
        return Err(Error::usage(format!(
            "{rows} rows by {columns} columns is more than a spreadsheet holds: \
             {MAX_CELLS} cells and {MAX_COLUMNS} columns"
        ))
        .with_hint("Divide the data among several spreadsheets."));
    }
    Ok(())
}

/// A JSON string for `USER_ENTERED`, with an apostrophe first if Sheets would not keep it as text by itself.
pub fn as_typed(string: &str) -> Cow<'_, str> {
    let text: Cow<str> = if string.contains('\\') {
        serde_json::from_str::<String>(string).unwrap_or_default().into()
    } else {
        string[1..string.len() - 1].into()
    };
    if typed::needs_apostrophe(&text) { format!("\"'{}", &string[1..]).into() } else { string.into() }
}

fn not_a_value(row: usize, column: usize) -> Error {
    misshapen(format!("cell {} of item {} is not a string, number, boolean or null", column + 1, row + 1))
}

pub fn misshapen(cause: impl std::fmt::Display) -> Error {
    Error::invalid_arguments(format!("invalid values_json JSON 2D array: {cause}"))
        .with_hint(r#"Pass rows of cells, such as [["Name", 1], ["Ann", 2]]."#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_digits_and_a_long_id_becomes_text() {
        let rows =
            Rows::parse_plain("[ [9007199254740993, 0.10], [], [null, \"\", true] ]", Input::Raw).unwrap();
        assert_eq!(rows.text(0..3), r#"["9007199254740993",0.10],[],[null,"",true]"#);
        assert_eq!(rows.warnings().count(), 1);
        let fitting = r#"[0.30000000000000004,1.2345678901234568e-05,123456789012345,1000000000000000000]"#;
        let rows = Rows::parse_plain(&format!("[{fitting}]"), Input::Raw).unwrap();
        assert_eq!((rows.text(0..1), rows.warnings().count()), (fitting, 0));
    }

    #[test]
    fn text_is_marked_only_where_sheets_reads_it_as_typed() {
        let given = r#"[["007","\u002b1 555","=A1"]]"#;
        let typed = Rows::parse_plain(given, Input::UserEntered).unwrap();
        assert_eq!(typed.text(0..1), r#"["'007","'\u002b1 555","=A1"]"#);
        assert_eq!(format!("[{}]", Rows::parse_plain(given, Input::Raw).unwrap().text(0..1)), given);
    }

    #[test]
    fn other_shapes_are_refused_with_gogs_phrases() {
        for (text, phrase) in [
            ("-", "must be literal JSON"),
            ("@-", "must be literal JSON"),
            ("@rows.json", "must be literal JSON"),
            ("[[1]] [[2]]", "trailing content"),
            ("[1, 2]", "invalid values_json JSON 2D array"),
            ("null", "invalid values_json JSON 2D array"),
            ("[[1]", "invalid values_json JSON 2D array"),
            ("[[{}]]", "cell 1 of item 1"),
            ("[[], [0, [1]]]", "cell 2 of item 2"),
        ] {
            assert!(Rows::parse_plain(text, Input::Raw).unwrap_err().to_string().contains(phrase), "{text}");
        }
    }

    #[test]
    fn ragged_columns_become_rows_with_gaps() {
        let rows = Rows::parse_plain("[[1], [2, 3]]", Input::Raw).unwrap().transposed().unwrap();
        assert_eq!(rows.text(0..2), "[1,2],[null,3]");
    }
}
