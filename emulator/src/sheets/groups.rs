//! Groups of rows and of columns. Each line has a depth, and a group is a run of lines at least that deep.

use serde_json::{Value, json};

use super::dimensions;
use crate::error::Error;
use crate::json::items;
use crate::patch;
use crate::spreadsheet::book::Spreadsheet;

const KEYS: [&str; 2] = ["rowGroups", "columnGroups"];
const CONTROL_KEYS: [&str; 2] = ["rowGroupControlAfter", "columnGroupControlAfter"];

/// Changes the depth of the lines in `range` by `step`, and answers with all the groups of that dimension.
pub fn deepen(book: &mut Spreadsheet, range: &Value, step: isize) -> Result<Value, Error> {
    let (position, axis, span) = dimensions::existing(book, range, "group")?;
    let sheet = &mut book.sheets[position];
    let mut depths = vec![0_usize; sheet.count(axis)];
    for group in items(&sheet.parts[KEYS[axis]]) {
        let [start, end] =
            ["startIndex", "endIndex"].map(|key| group["range"][key].as_u64().unwrap_or(0) as usize);
        for depth in depths.iter_mut().take(end).skip(start) {
            *depth += 1;
        }
    }
    for depth in &mut depths[span] {
        *depth = depth.saturating_add_signed(step);
    }
    let mut groups = Vec::new();
    for level in 1..=depths.iter().copied().max().unwrap_or(0) {
        let mut start = 0;
        for run in depths.chunk_by(|one, next| (*one >= level) == (*next >= level)) {
            if run[0] >= level {
                let mut lines = json!({"dimension": range["dimension"], "startIndex": start, "endIndex": start + run.len()});
                if sheet.id() != 0 {
                    lines["sheetId"] = sheet.id().into();
                }
                groups.push(json!({"range": lines, "depth": level}));
            }
            start += run.len();
        }
    }
    sheet.properties["gridProperties"][CONTROL_KEYS[axis]] = true.into();
    sheet.parts[KEYS[axis]] = groups.clone().into();
    let mut answer = json!({"dimensionGroups": groups});
    patch::drop_empty(&mut answer);
    Ok(answer)
}
