//! Where an append would land. Google takes the last block of cells in the range, however far right it is.

use std::ops::Range;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Class, Error, Result, Value};

use crate::a1::{Area, Reference, Span, column_name};
use crate::api;
use crate::layout::Place;
use crate::ranges::Ranges;

/// The rows that are read at either end, so that an append to a long sheet does not fetch all of it.
const WINDOW: u32 = 1000;

/// For each row, which cells hold something.
type Filled = Vec<Vec<bool>>;

/// Refuses an append whose rows would start to the right of the range's first column, or, in a range that names no
/// columns, of other cells. Gives the range to send, in which a title is quoted so that it cannot be taken for a name.
pub fn checked(spreadsheet: &str, range: String, known: &mut Ranges) -> Result<String> {
    // The block around a cell of one column cannot start to its right.
    if matches!(Reference::parse(&range), Reference::Cells { area, .. } if area.columns.count() == Some(1)) {
        return Ok(range);
    }
    // The append itself explains a spreadsheet or a range that is not there.
    let layout = match known.layout(spreadsheet) {
        Err(error) if error.class() == Class::NotFound => return Ok(range),
        layout => layout?,
    };
    let Some(place) = layout.place_as_google(&range).ok().filter(|place| !place.sheet.is_connected) else {
        return Ok(range);
    };
    let Place { sheet, area } = place;
    if let Some(columns) = misplaced(area, sheet.rows, |rows| fetch(spreadsheet, &sheet.title, rows))? {
        return Err(refusal(columns.map(column_name)));
    }
    Ok(if area == Area::default() { place.notation() } else { range })
}

fn refusal([first, last]: [String; 2]) -> Error {
    Error::usage(format!(
        "nothing was appended: the range starts in column {first}, but its last table starts in column {last}"
    ))
    .with_hint(format!(
        "Give the first column of the table that you mean as the range: 'Title'!{first}:{first} or 'Title'!{last}:{last}."
    ))
}

fn fetch(spreadsheet: &str, title: &str, rows: Range<u32>) -> Result<Filled> {
    let area = Area { rows: Span::sized(rows.start, rows.len()), columns: Span::ALL };
    let answer: Value = api::call("sheets.spreadsheets.get", spreadsheet)
        .param("ranges", area.on(title))
        .param("fields", "sheets.data.rowData.values(userEnteredValue,formattedValue)")
        .send_json()?;
    let is_filled = |cell: &Value| !cell["userEnteredValue"].is_null() || !cell["formattedValue"].is_null();
    let rows = items(&answer["sheets"][0]["data"][0]["rowData"]).iter();
    Ok(rows.map(|row| items(&row["values"]).iter().map(is_filled).collect()).collect())
}

/// The column where the caller expects the rows and the first of the last block, if that lies further right.
fn misplaced(
    area: Area,
    sheet_rows: u32,
    mut read: impl FnMut(Range<u32>) -> Result<Filled>,
) -> Result<Option<[u32; 2]>> {
    let rows = area.rows.start..area.rows.end.unwrap_or(sheet_rows).min(sheet_rows);
    let left = area.columns.start as usize;
    let (mut top, mut height) = (rows.end, WINDOW);
    while top > rows.start {
        let bottom = top;
        top = bottom.saturating_sub(height).max(rows.start);
        height = height.saturating_mul(2);
        let mut cells = read(top..bottom)?;
        let last_in = |row: usize| {
            let mut columns = (0..cells[row].len()).rev();
            Some([row, columns.find(|column| cells[row][*column] && area.columns.contains(*column as u32))?])
        };
        let Some(mut seed) = (0..cells.len()).rev().find_map(last_in) else { continue };
        if block_start(&cells, seed) <= left {
            return Ok(None);
        }
        // The block may go on outside the window, and be wider there.
        if bottom < sheet_rows && cells.len() == (bottom - top) as usize {
            cells.extend(read(bottom..sheet_rows.min(bottom + WINDOW))?);
        }
        if top > 0 {
            let above = top.saturating_sub(WINDOW)..top;
            let mut more = read(above.clone())?;
            more.resize(above.len(), Vec::new());
            cells.splice(..0, more);
            (top, seed[0]) = (above.start, seed[0] + above.len());
        }
        let landing = block_start(&cells, seed);
        let mut first = left;
        if area.columns == Span::ALL {
            if landing > 0 && top > rows.start {
                cells.extend(read(rows.start..top.min(rows.start + WINDOW))?);
            }
            first = cells
                .iter()
                .filter_map(|row| row.iter().position(|is_filled| *is_filled))
                .fold(landing, usize::min);
        }
        return Ok((first < landing).then_some([first as u32, landing as u32]));
    }
    Ok(None)
}

/// The first column of the block around a filled cell. A block grows until only blanks surround it.
fn block_start(cells: &Filled, [row, column]: [usize; 2]) -> usize {
    let is_filled = |row: usize, column: usize| cells.get(row).and_then(|row| row.get(column)) == Some(&true);
    let (mut top, mut bottom, mut left, mut right) = (row, row, column, column);
    loop {
        let touches = |row: usize| (left.saturating_sub(1)..=right + 1).any(|column| is_filled(row, column));
        while top > 0 && touches(top - 1) {
            top -= 1;
        }
        while touches(bottom + 1) {
            bottom += 1;
        }
        let is_used = |column: usize| (top..=bottom).any(|row| is_filled(row, column));
        if left > 0 && is_used(left - 1) {
            left -= 1;
        } else if left > 0 && is_used(right + 1) {
            right += 1;
        } else {
            return left;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict on a sheet of `height` rows where `x` is a filled cell, and how many rows of it were read.
    fn verdict(lines: &[&str], height: u32) -> (Option<[u32; 2]>, usize) {
        let mut count = 0;
        let found = misplaced(Area::default(), height, |rows| {
            let lines = lines.iter().skip(rows.start as usize).take(rows.len());
            count += lines.len();
            Ok(lines.map(|line| line.bytes().map(|cell| cell == b'x').collect()).collect())
        });
        (found.unwrap(), count)
    }

    #[test]
    fn a_last_block_to_the_right_of_other_cells_is_found() {
        for lines in [&["x.x"][..], &["xx.x", "...x"], &["xxx", "xxx", "", "..x"]] {
            assert_eq!(verdict(lines, 1000).0, Some([0, lines[0].len() as u32 - 1]), "{lines:?}");
        }
    }

    #[test]
    fn one_table_is_accepted_wherever_it_starts_and_whatever_gaps_it_has() {
        for lines in [&[][..], &["", ".xx", ".xx"], &["xxx", "x.x", "..x"], &["xx.x", "xx"]] {
            assert_eq!(verdict(lines, 1000).0, None, "{lines:?}");
        }
        assert_eq!(verdict(&["xxx", "x.x"], 1001).0, None);
    }

    #[test]
    fn a_long_sheet_is_read_only_at_its_ends() {
        let mut lines = vec!["xx"; 100_000];
        assert_eq!(verdict(&lines, 100_000), (None, 1000));
        lines[10..].fill("...x");
        assert_eq!(verdict(&lines, 101_000), (Some([0, 3]), 4000));
    }
}
