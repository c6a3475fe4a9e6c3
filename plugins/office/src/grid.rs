//! Tables as lines of tab-separated cells, and A1 notation.

pub use gatehouse_glyphs::column_name;

use crate::line;

/// Rows and columns from 0, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub top: u32,
    pub left: u32,
    pub bottom: u32,
    pub right: u32,
}

impl Area {
    pub fn parse(range: &str) -> Option<Self> {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let ((top, left), (bottom, right)) = (position(first)?, position(last)?);
        Some(Self { top, left, bottom, right })
    }

    pub fn contains(&self, row: u32, column: u32) -> bool {
        (self.top..=self.bottom).contains(&row) && (self.left..=self.right).contains(&column)
    }
}

/// The row and column of a name such as `B7`.
pub fn position(name: &str) -> Option<(u32, u32)> {
    let (letters, digits) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).take(3).count());
    let column = letters.bytes().fold(0, |sum, letter| sum * 26 + u32::from(letter & 31));
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

pub fn cell_name(row: u32, column: u32) -> String {
    format!("{}{}", column_name(column), u64::from(row) + 1)
}

/// The line that says which cells are merged, if any are.
pub fn merged(areas: &[Area]) -> String {
    let large = areas.iter().filter(|area| area.bottom > area.top || area.right > area.left);
    let name = |area: &Area| [cell_name(area.top, area.left), cell_name(area.bottom, area.right)].join(":");
    line::labelled("merged cells", &large.map(name).collect::<Vec<_>>().join(", "))
}

/// A line for each row. A table inside a cell has to do without tabs and line breaks.
pub fn table(rows: &[Vec<String>], merges: &[Area], is_nested: bool) -> String {
    let (between_cells, between_rows) = if is_nested { (" | ", "; ") } else { ("\t", "\n") };
    let cell = |text: &String| text.trim().replace(['\t', '\n'], " ");
    let row = |cells: &Vec<String>| cells.iter().map(cell).collect::<Vec<_>>().join(between_cells);
    let mut lines: Vec<_> = rows.iter().map(row).collect();
    lines.extend(Some(merged(merges)).filter(|line| !line.is_empty()));
    let text = lines.join(between_rows);
    if is_nested { line::labelled("table", &text) } else { text }
}
