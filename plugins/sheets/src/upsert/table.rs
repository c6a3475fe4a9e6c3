//! A table in a sheet: its header, how far its rows reach, and its formulas.

use std::ops::Range;

use gatehouse_sdk::{Error, Result, Value};

use crate::a1::{Area, Span};
use crate::formula;
use crate::header::{self, Header};

/// All of a sheet's values.
pub struct Grid {
    pub shown: Vec<Vec<Value>>,
    /// Formulas, and numbers without their formats.
    pub entered: Vec<Vec<Value>>,
}

pub struct Table<'a> {
    pub grid: &'a Grid,
    pub header: Header,
    /// The sheet's column from which the header's places count.
    pub origin: u32,
    /// From the first column with a header to the last.
    pub columns: Range<u32>,
    pub key: u32,
    /// From below the header to the last row with data.
    pub rows: Range<u32>,
    /// Where the caller's range, or the sheet's values, end.
    pub limit: u32,
}

fn at(rows: &[Vec<Value>], row: u32, column: u32) -> &Value {
    rows.get(row as usize).and_then(|cells| cells.get(column as usize)).unwrap_or_default()
}

impl Grid {
    pub fn shown(&self, row: u32, column: u32) -> &Value {
        at(&self.shown, row, column)
    }

    pub fn entered(&self, row: u32, column: u32) -> &Value {
        at(&self.entered, row, column)
    }

    pub fn formula(&self, row: u32, column: u32) -> Option<&str> {
        let text = self.entered(row, column).as_str()?;
        (text.starts_with('=') && *self.shown(row, column) != text).then_some(text)
    }

    pub fn is_blank(&self, row: u32, column: u32) -> bool {
        header::text(self.entered(row, column)).is_empty() && header::text(self.shown(row, column)).is_empty()
    }

    pub fn is_blank_row(&self, row: u32) -> bool {
        let rows = [&self.entered, &self.shown].into_iter().filter_map(|rows| rows.get(row as usize));
        rows.flatten().all(|cell| *cell == "")
    }
}

impl<'a> Table<'a> {
    /// The table within `area` that has the column `key`. `names` are all the columns that the caller names.
    pub fn find(grid: &'a Grid, area: Area, key: &str, names: &[&str]) -> Result<Self> {
        let (top, origin) = (area.rows.start, area.columns.start);
        let limit = (grid.entered.len().max(grid.shown.len()) as u32).min(area.rows.end.unwrap_or(u32::MAX));
        let width = area.columns.count().map_or(usize::MAX, |count| count as usize);
        let cropped = |cells: &Vec<Value>| cells.iter().skip(origin as usize).take(width).cloned().collect();
        let first = grid.shown.iter().take(limit as usize).skip(top as usize).take(header::SEARCHED_ROWS);
        let first: Vec<Vec<Value>> = first.map(cropped).collect();
        let found = header::find(&first, names).ok_or_else(|| {
            Error::usage(format!("the first {} rows have no header", header::SEARCHED_ROWS))
                .with_hint("Write the header with sheets_update_range, or give the table's sheet or range.")
        })?;
        let header = Header::of(&first[found], origin);
        let key = origin + header.place(key)? as u32;
        let labelled = || header.labelled().map(|place| origin + place as u32);
        let columns = labelled().fold(key, u32::min)..labelled().fold(key, u32::max) + 1;
        let start = top + found as u32 + 1;
        let mut table = Self { grid, header, origin, columns, key, rows: start..start, limit };
        table.rows.end = table.end(area.rows.end.is_some());
        Ok(table)
    }

    /// A table ends at its totals, or at empty rows unless what follows them looks like more of it.
    fn end(&self, spans_gaps: bool) -> u32 {
        let mut end = self.rows.start;
        for row in self.rows.start..self.limit {
            if self.is_totals(row) {
                break;
            }
            if self.is_free(row) {
                continue;
            }
            if row > end && !spans_gaps && !self.continues(end, row) {
                break;
            }
            end = row + 1;
        }
        end
    }

    /// Whether `row` goes on with the data that ends before `end`. Another table's header has text over numbers.
    fn continues(&self, end: u32, row: u32) -> bool {
        let used = |row: u32| self.columns.clone().filter(move |column| !self.grid.is_blank(row, *column));
        if self.grid.is_blank(row, self.key) || used(row).count() < self.columns.len().min(2) {
            return false;
        }
        let is_text = |row, column| {
            self.grid.entered(row, column).is_string() && self.grid.formula(row, column).is_none()
        };
        let mut numeric =
            used(end - 1).filter(|column| !is_text(end - 1, *column) && !self.grid.is_blank(row, *column));
        match numeric.next() {
            Some(first) => std::iter::once(first).chain(numeric).any(|column| !is_text(row, column)),
            None => row == end + 1 || end == self.rows.start,
        }
    }

    /// A row that waits for data may already have its formulas and unticked boxes.
    pub fn is_free(&self, row: u32) -> bool {
        let is_empty = |column: u32| {
            let is_ready =
                self.grid.formula(row, column).is_some() || *self.grid.entered(row, column) == false;
            header::text(self.grid.entered(row, column)).is_empty() || is_ready
        };
        header::text(self.grid.shown(row, self.key)).is_empty()
            && self.columns.clone().all(is_empty)
            && !self.is_totals(row)
    }

    fn is_totals(&self, row: u32) -> bool {
        self.columns.clone().any(|column| {
            self.grid
                .formula(row, column)
                .is_some_and(|text| formula::is_total(text, [row, column], self.rows.start))
        })
    }

    /// The row whose formula in `column` new rows get.
    pub fn formula_source(&self, column: u32) -> Option<u32> {
        let mut rows = self.rows.clone().rev().filter(|row| self.grid.formula(*row, column).is_some());
        let (row, above) = (rows.next()?, rows.next());
        let text = self.grid.formula(row, column)?;
        let constants = self.rows.clone().filter(|row| !self.grid.is_blank(*row, column)).count();
        let formulas = rows.count() + 1 + usize::from(above.is_some());
        // A formula such as a HYPERLINK to a fixed address is that one row's data.
        let is_general = formula::carried(text, [0, 0], [1, 0]) != text
            || above.is_some_and(|above| self.grid.formula(above, column) == Some(text));
        let is_usual = row + 1 == self.rows.end || formulas * 2 >= constants;
        let spills = formula::mentions(text, "ARRAYFORMULA") && above.is_none();
        (is_general && is_usual && !spills).then_some(row)
    }

    /// Whether Google's own append, aimed at the last row, would land right below it.
    pub fn is_open_below(&self) -> bool {
        let (left, last) = (self.columns.start, self.rows.end - 1);
        !self.grid.is_blank(last, left)
            && self.grid.is_blank_row(self.rows.end)
            && left.checked_sub(1).is_none_or(|beside| (0..=last).all(|row| self.grid.is_blank(row, beside)))
    }

    pub fn area(&self, rows: Span) -> Area {
        Area { rows, columns: Span::sized(self.columns.start, self.columns.len()) }
    }
}
