//! Rectangles of cells, from A1 notation and from `GridRange`.

use std::ops::Range;

use serde_json::{Value, json};

use super::book::{COLUMNS, ROWS, Sheet, Spreadsheet};
use super::request::index;
use crate::error::{Error, require};
use crate::json::string;

/// The end of a side that has none.
pub const OPEN: usize = usize::MAX;
pub const START_KEYS: [&str; 2] = ["startRowIndex", "startColumnIndex"];
pub const END_KEYS: [&str; 2] = ["endRowIndex", "endColumnIndex"];

/// Half-open and zero-based, as `[row, column]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The sheet's position.
    pub sheet: usize,
    pub start: [usize; 2],
    pub end: [usize; 2],
}

impl Area {
    pub fn whole(sheet: usize) -> Self {
        Self { sheet, start: [0, 0], end: [OPEN, OPEN] }
    }

    pub fn span(&self, axis: usize) -> Range<usize> {
        self.start[axis]..self.end[axis]
    }

    pub fn is_one_cell(&self) -> bool {
        self.span(ROWS).len() == 1 && self.span(COLUMNS).len() == 1
    }

    pub fn cells(self) -> impl Iterator<Item = (usize, usize)> {
        self.span(ROWS).flat_map(move |row| self.span(COLUMNS).map(move |column| (row, column)))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.start[axis] < other.end[axis] && other.start[axis] < self.end[axis])
    }

    pub fn contains(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.start[axis] <= other.start[axis] && other.end[axis] <= self.end[axis])
    }
}

impl Spreadsheet {
    /// A range of a request. Without a title it is on the first visible sheet.
    pub(crate) fn parse(&self, text: &str) -> Result<Area, Error> {
        let first = self.sheets.iter().position(|sheet| sheet.is_visible()).unwrap_or(0);
        let found = self.locate(text, first).filter(|area| self.sheets[area.sheet].is_grid());
        found.ok_or_else(|| Error::bad_request(format!("Unable to parse range: {text}")))
    }

    /// An unquoted word is a named range first, then a cell on sheet `home`, and only then a title.
    pub(crate) fn locate(&self, text: &str, home: usize) -> Option<Area> {
        let titled = |name: &str| match name.strip_prefix('\'') {
            Some(quoted) => {
                let inner =
                    quoted.strip_suffix('\'').filter(|inner| !inner.replace("''", "").contains('\''))?;
                self.titled(&inner.replace("''", "'"))
            }
            None => self.titled(name).filter(|_| !name.contains(['!', '\''])),
        };
        let named = |name: &str| {
            let found =
                self.named_ranges.iter().find(|named| string(&named["name"]).eq_ignore_ascii_case(name));
            self.unclipped(&found?["range"]).ok()
        };
        named(text).or_else(|| rectangle(text, home)).or_else(|| titled(text).map(Area::whole)).or_else(
            || {
                let (title, cells) = text.rsplit_once('!')?;
                let sheet = titled(title)?;
                rectangle(cells, sheet).or_else(|| named(cells).filter(|area| area.sheet == sheet))
            },
        )
    }

    /// Cuts an area to the grid, in which it must start.
    pub(crate) fn clip(&self, area: Area) -> Result<Area, Error> {
        let size = [ROWS, COLUMNS].map(|axis| self.sheets[area.sheet].count(axis));
        if (0..2).any(|axis| area.start[axis] >= size[axis]) {
            let (name, [rows, columns]) = (self.a1(&area), size);
            return Err(Error::bad_request(format!(
                "Range ({name}) exceeds grid limits. Max rows: {rows}, max columns: {columns}"
            )));
        }
        Ok(Area { end: [ROWS, COLUMNS].map(|axis| area.end[axis].min(size[axis])), ..area })
    }

    pub(crate) fn unclipped(&self, range: &Value) -> Result<Area, Error> {
        let mut area = Area::whole(self.position(&range["sheetId"])?);
        for axis in [ROWS, COLUMNS] {
            area.start[axis] = index(&range[START_KEYS[axis]])?.unwrap_or(0);
            area.end[axis] = index(&range[END_KEYS[axis]])?.unwrap_or(OPEN);
            let message = format!("{} cannot be before {}", END_KEYS[axis], START_KEYS[axis]);
            require(area.start[axis] <= area.end[axis], message)?;
        }
        Ok(area)
    }

    /// The cells of a `GridRange`.
    pub(crate) fn area(&self, range: &Value) -> Result<Area, Error> {
        self.clip(self.unclipped(range)?)
    }

    /// The cells from a `GridCoordinate` to the edges of its sheet.
    pub(crate) fn onward_from(&self, start: &Value) -> Result<Area, Error> {
        self.area(&json!({
            "sheetId": start["sheetId"],
            "startRowIndex": start["rowIndex"],
            "startColumnIndex": start["columnIndex"],
        }))
    }

    /// A `GridRange`, from which Google leaves out a sheet id of 0.
    pub(crate) fn grid_range(&self, area: &Area) -> Value {
        let id = self.sheets[area.sheet].id();
        let mut range = if id == 0 { json!({}) } else { json!({"sheetId": id}) };
        for axis in [ROWS, COLUMNS] {
            range[START_KEYS[axis]] = area.start[axis].into();
            range[END_KEYS[axis]] = area.end[axis].into();
        }
        range
    }

    /// Google quotes a title only where it has to.
    pub(crate) fn a1(&self, area: &Area) -> String {
        let title = self.sheets[area.sheet].title();
        let plain = title.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
            && !title.starts_with(|letter: char| letter.is_ascii_digit())
            && rectangle(title, 0).is_none();
        let title = if plain { title.to_owned() } else { format!("'{}'", title.replace('\'', "''")) };
        let first = cell_name(area.start[ROWS], area.start[COLUMNS]);
        if area.is_one_cell() {
            return format!("{title}!{first}");
        }
        let [row, column] = area.end.map(|end| Some(end).filter(|end| *end != OPEN));
        let column = column.map(|end| column_name(end.saturating_sub(1))).unwrap_or_default();
        format!("{title}!{first}:{column}{}", row.map(|end| end.to_string()).unwrap_or_default())
    }
}

pub fn column_name(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", column_name(column / 26 - 1)) }
}

pub fn cell_name(row: usize, column: usize) -> String {
    format!("{}{}", column_name(column), row + 1)
}

fn rectangle(text: &str, sheet: usize) -> Option<Area> {
    let Some((from, to)) = text.split_once(':') else {
        let [row, column] = corner(text)?;
        let start = [row?, column?];
        return Some(Area { sheet, start, end: start.map(|index| index + 1) });
    };
    let (from, to, mut area) = (corner(from)?, corner(to)?, Area::whole(sheet));
    for axis in [ROWS, COLUMNS] {
        (area.start[axis], area.end[axis]) = match (from[axis], to[axis]) {
            (Some(one), Some(other)) => (one.min(other), one.max(other) + 1),
            (one, other) => (one.or(other).unwrap_or(0), OPEN),
        };
    }
    (area.end != [OPEN, OPEN]).then_some(area)
}

/// The row and column of `B2`, `B` or `2`.
pub fn corner(text: &str) -> Option<[Option<usize>; 2]> {
    let text = text.replace('$', "").to_ascii_uppercase();
    let letters = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
    if text.is_empty() || letters.len() > 3 || !letters.bytes().all(|letter| letter.is_ascii_uppercase()) {
        return None;
    }
    let row = match &text[letters.len()..] {
        "" => None,
        digits => Some((digits.parse::<u32>().ok()? as usize).checked_sub(1)?),
    };
    Some([row, letters.bytes().fold(0, |sum, letter| sum * 26 + usize::from(letter - b'@')).checked_sub(1)])
}

impl Sheet {
    /// The rows and columns of the stored cells within `area`.
    pub fn stored(&self, area: &Area) -> Vec<(usize, usize)> {
        let rows = self.rows.iter().enumerate().take(area.end[ROWS]).skip(area.start[ROWS]);
        rows.flat_map(|(row, cells)| {
            (area.start[COLUMNS]..area.end[COLUMNS].min(cells.len())).map(move |column| (row, column))
        })
        .collect()
    }
}
