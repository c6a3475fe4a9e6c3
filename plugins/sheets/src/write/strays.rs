//! Apostrophes that were sent to mark text but were stored, as they can be in a cell formatted as plain text.

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Result, Value, json};

use super::split::{Piece, Write, fill_requests};
use crate::api;
use crate::tools::Input;

/// The `ValueRange`s that write those cells again without their apostrophes.
#[derive(Default)]
pub struct Strays(Vec<Value>);

/// Whether a piece holds an apostrophe that Google should drop, so that its answer must echo the cells.
pub fn are_possible(write: &Write, piece: &Piece, input: Input) -> bool {
    input == Input::UserEntered && write.rows.text(piece.rows.clone()).contains("\"'")
}

impl Strays {
    /// Finds the cells of `echo` that still are what was sent, and corrects them there too.
    pub fn find(&mut self, write: &Write, piece: &Piece, echo: &mut Value) {
        let is_marked = |cell: &Value| cell.as_str().is_some_and(|text| text.starts_with('\''));
        if !items(&echo["values"]).iter().flat_map(items).any(is_marked) {
            return;
        }
        let sent = write.body(piece, false).parse::<Value>().unwrap_or_default();
        let dimension = echo["majorDimension"].as_str().unwrap_or("ROWS").to_owned();
        let is_turned = sent["majorDimension"] != dimension;
        let mut lines = Vec::new();
        for (major, line) in echo["values"].as_array_mut().into_iter().flatten().enumerate() {
            // A null leaves its cell alone.
            let mut corrected = Vec::new();
            for (minor, cell) in line.as_array_mut().into_iter().flatten().enumerate() {
                let (down, across) = if is_turned { (minor, major) } else { (major, minor) };
                if is_marked(cell) && *cell == sent["values"][down][across] {
                    *cell = json!(cell.as_str().unwrap_or_default()[1..]);
                    corrected.resize(minor, Value::Null);
                    corrected.push(cell.clone());
                }
            }
            lines.push(corrected);
        }
        if lines.iter().any(|line| !line.is_empty()) {
            self.0.push(json!({"range": echo["range"], "majorDimension": dimension, "values": lines}));
        }
    }

    pub fn remove(self, spreadsheet: &str) -> Result<()> {
        for run in fill_requests(self.0.iter().map(|data| data.to_string().len())) {
            api::call("sheets.spreadsheets.values.batchUpdate", spreadsheet)
                .json(&json!({"valueInputOption": "RAW", "data": self.0[run]}))
                .send()
                .map_err(|error| {
                    error
                        .context(
                            "every value was written, but cells formatted as plain text kept an apostrophe",
                        )
                        .with_hint("Write those cells again with sheets_update_range and input=RAW.")
                })?;
        }
        Ok(())
    }
}
