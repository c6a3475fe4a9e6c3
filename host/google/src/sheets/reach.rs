//! How much of a spreadsheet a write can change, which is what must be read in order to undo it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::json::{edits, items, text};

/// The rows from the top that are read with any others. Rows have no ids, and are found again by what they hold.
const TOP_ROWS: u64 = 100;

/// The rows that are read on either side of those written, for the same reason.
const MARGIN: u64 = 20;

const ALL_ROWS: Range<u64> = 0..u64::MAX;

/// What a kind of `batchUpdate` request changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Changes {
    /// Cells in its ranges.
    Cells,
    /// The formats of the cells in its ranges, or the sizes of its lines.
    Looks,
    /// Something that is attached to ranges.
    Objects,
    /// Where the lines of its sheet are.
    Lines,
    /// The list of sheets or of names, or properties.
    Outline,
    /// Formulas and objects anywhere, which lose what it deletes.
    Anything,
}

/// The kinds that can be undone.
pub const KINDS: [(&str, Changes); 29] = [
    ("updateCells", Changes::Cells),
    ("repeatCell", Changes::Cells),
    ("copyPaste", Changes::Cells),
    ("sortRange", Changes::Cells),
    ("mergeCells", Changes::Cells),
    ("unmergeCells", Changes::Looks),
    ("updateBorders", Changes::Looks),
    ("setDataValidation", Changes::Looks),
    ("updateDimensionProperties", Changes::Looks),
    ("autoResizeDimensions", Changes::Looks),
    ("addChart", Changes::Objects),
    ("addConditionalFormatRule", Changes::Objects),
    ("deleteConditionalFormatRule", Changes::Objects),
    ("addNamedRange", Changes::Objects),
    ("addProtectedRange", Changes::Objects),
    ("setBasicFilter", Changes::Objects),
    ("clearBasicFilter", Changes::Objects),
    ("insertDimension", Changes::Lines),
    ("appendDimension", Changes::Lines),
    ("addSheet", Changes::Outline),
    ("updateSheetProperties", Changes::Outline),
    ("updateSpreadsheetProperties", Changes::Outline),
    ("updateNamedRange", Changes::Outline),
    ("duplicateSheet", Changes::Anything),
    ("deleteSheet", Changes::Anything),
    ("deleteDimension", Changes::Anything),
    ("deleteEmbeddedObject", Changes::Anything),
    ("deleteNamedRange", Changes::Anything),
    ("deleteProtectedRange", Changes::Anything),
];

/// An edit's field mask in lower case and without underscores, since Google takes either spelling.
pub fn folded_mask(edit: &Value) -> String {
    text(&edit["fields"]).replace('_', "").to_ascii_lowercase()
}

pub fn changes(kind: &str) -> Option<Changes> {
    KINDS.iter().find(|(known, _)| *known == kind).map(|(_, changes)| *changes)
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Sheet {
    Id(u64),
    /// What stands before the cells of an A1 range: a title and `!`, or nothing.
    Prefix(String),
}

#[derive(Default)]
pub struct Reach {
    rows: BTreeMap<Sheet, Vec<Range<u64>>>,
    /// Titles and named ranges, of which only Google knows the extent.
    names: BTreeSet<String>,
    /// The rows whose values may be replaced.
    pub overwritten: Vec<Range<u64>>,
    pub outline: bool,
    pub everything: bool,
}

impl Reach {
    /// Of a method of `spreadsheets.values`. `inserts` is whether an append makes room for its rows.
    pub fn of_values(method: &str, range: &str, body: &Value, inserts: bool) -> Self {
        let height = |data: &Value| match items(&data["values"]) {
            lines if data["majorDimension"] == "COLUMNS" => {
                lines.iter().map(|line| items(line).len()).max().unwrap_or(0)
            }
            lines => lines.len(),
        };
        let ranges: Vec<_> = match method {
            "batchClear" => items(&body["ranges"]).iter().map(|range| (text(range), None)).collect(),
            "batchUpdate" => {
                items(&body["data"]).iter().map(|data| (text(&data["range"]), Some(height(data)))).collect()
            }
            _ => vec![(range, Some(height(body)))],
        };
        let mut reach = Self::default();
        for (range, height) in ranges {
            let parsed = parse(range);
            let rows = match (&parsed, height) {
                _ if method == "append" && inserts => 0..0,
                (Some((_, rows)), Some(height)) if method != "append" => {
                    rows.start..rows.start + height as u64
                }
                (Some((_, rows)), None) => rows.clone(),
                _ => ALL_ROWS,
            };
            reach.overwritten.push(rows.clone());
            match parsed {
                Some((prefix, _)) => reach.rows.entry(Sheet::Prefix(prefix)).or_default().push(rows),
                None => drop(reach.names.insert(range.to_owned())),
            }
        }
        reach
    }

    pub fn of_batch(body: &Value) -> Self {
        let (mut reach, is_alone) = (Self::default(), edits(body).count() == 1);
        for (kind, edit) in edits(body) {
            let changes = changes(kind).unwrap_or(Changes::Anything);
            let mask = folded_mask(edit);
            let grid = &edit["properties"]["gridProperties"];
            let resizes = kind == "updateSheetProperties"
                && ["rowCount", "columnCount"].iter().any(|key| grid.get(key).is_some());
            reach.everything |= changes == Changes::Anything || resizes;
            reach.outline |= changes == Changes::Outline;
            if changes == Changes::Outline && kind != "updateNamedRange" {
                continue;
            }
            let keeps_values = !mask.is_empty() && !mask.contains('*') && !mask.contains("userenteredvalue");
            let height = items(&edit["rows"]).len() as u64;
            let names_sheet = ["clearBasicFilter", "deleteConditionalFormatRule", "appendDimension"]
                .contains(&kind.as_str());
            each_place(if names_sheet { "sheet" } else { "" }, edit, &mut |key, place| {
                let index = |name: &str| place[name].as_u64();
                let rows = match key {
                    "start" | "anchorCell" => {
                        index("rowIndex").map_or(0..height, |row| row..row.saturating_add(height))
                    }
                    _ if key == "sheet" || place["dimension"] == "COLUMNS" => 0..0,
                    _ if place.get("dimension").is_some() => {
                        index("startIndex").unwrap_or(0)..index("endIndex").unwrap_or(u64::MAX)
                    }
                    _ => index("startRowIndex").unwrap_or(0)..index("endRowIndex").unwrap_or(u64::MAX),
                };
                // A paste is as high as its source at least.
                let source = &edit["source"];
                let spill = source["endRowIndex"].as_u64().map_or(u64::MAX, |end| {
                    end.saturating_sub(source["startRowIndex"].as_u64().unwrap_or(0))
                });
                let rows = if key == "destination" {
                    rows.start..rows.end.max(rows.start.saturating_add(spill))
                } else {
                    rows
                };
                let own = reach.rows.entry(Sheet::Id(index("sheetId").unwrap_or(0))).or_default();
                match changes {
                    // The other requests count lines as this one leaves them.
                    Changes::Lines if !is_alone => own.push(ALL_ROWS),
                    Changes::Cells | Changes::Looks => own.push(rows.clone()),
                    _ => own.push(rows.start..rows.start),
                }
                if changes == Changes::Cells && !keeps_values && key != "source" {
                    reach.overwritten.push(rows);
                }
            });
        }
        for (_, edit) in edits(body).filter(|(kind, _)| *kind == "addSheet") {
            if let Some(id) = edit["properties"]["sheetId"].as_u64() {
                reach.rows.remove(&Sheet::Id(id));
            }
        }
        reach
    }

    /// Google's `DataFilter`s for the rows and their surroundings.
    pub fn filters(&self) -> Vec<Value> {
        let mut filters: Vec<_> = self.names.iter().map(|name| json!({"a1Range": name})).collect();
        for (sheet, rows) in &self.rows {
            let mut bands: Vec<_> = rows
                .iter()
                .map(|rows| rows.start.saturating_sub(MARGIN)..rows.end.saturating_add(MARGIN))
                .collect();
            bands.push(0..TOP_ROWS);
            bands.sort_by_key(|band| band.start);
            bands.dedup_by(|next, band| {
                let touches = next.start <= band.end;
                if touches {
                    band.end = band.end.max(next.end);
                }
                touches
            });
            filters.extend(bands.into_iter().map(|Range { start, end }| {
                match (sheet, end < i32::MAX as u64) {
                    (Sheet::Id(id), true) => {
                        json!({"gridRange": {"sheetId": id, "startRowIndex": start, "endRowIndex": end}})
                    }
                    (Sheet::Id(id), false) => json!({"gridRange": {"sheetId": id, "startRowIndex": start}}),
                    (Sheet::Prefix(prefix), true) => {
                        json!({"a1Range": format!("{prefix}{}:{end}", start + 1)})
                    }
                    (Sheet::Prefix(prefix), false) => {
                        json!({"a1Range": format!("{prefix}A{}:ZZZ", start + 1)})
                    }
                }
            }));
        }
        filters
    }
}

/// Calls `visit` with each range and coordinate under `value`, and its key.
fn each_place(key: &str, value: &Value, visit: &mut impl FnMut(&str, &Value)) {
    const KEYS: [&str; 9] =
        ["sheet", "range", "ranges", "source", "sources", "destination", "dimensions", "start", "anchorCell"];
    match value {
        Value::Object(_) if KEYS.contains(&key) => visit(key, value),
        Value::Object(members) => {
            for (key, member) in members.iter().filter(|(key, _)| !matches!(key.as_str(), "rows" | "cell")) {
                each_place(key, member, visit);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| each_place(key, item, visit)),
        _ => {}
    }
}

/// What stands before the cells of an A1 range, and its rows. A name has neither.
fn parse(range: &str) -> Option<(String, Range<u64>)> {
    static CELLS: LazyLock<Regex> = LazyLock::new(|| {
        let corner = r"(\$?[A-Za-z]{1,3})?(?:\$?([0-9]{1,9}))?";
        Regex::new(&format!(r"(?s)\A(.+!)?{corner}(:{corner})?\z")).expect("a fixed pattern")
    });
    if range.len() > 1 && range.starts_with('\'') && range.ends_with('\'') {
        return Some((format!("{range}!"), ALL_ROWS));
    }
    let found = CELLS.captures(range)?;
    let row = |group| found.get(group).and_then(|digits| digits.as_str().parse::<u64>().ok());
    let rows = match (row(3), row(6), found.get(4).is_some()) {
        (Some(row), _, false) if found.get(2).is_some() => row.saturating_sub(1)..row,
        (.., false) => return None,
        (Some(one), Some(other), _) => one.min(other).saturating_sub(1)..one.max(other),
        (one, other, _) => one.or(other).unwrap_or(1).saturating_sub(1)..u64::MAX,
    };
    Some((found.get(1).map_or("", |prefix| prefix.as_str()).to_owned(), rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(reach: &Reach) -> Vec<String> {
        reach
            .filters()
            .iter()
            .map(|filter| {
                filter["a1Range"].as_str().map_or_else(|| filter["gridRange"].to_string(), str::to_owned)
            })
            .collect()
    }

    #[test]
    fn a_write_of_values_reads_the_top_and_the_rows_around_its_own() {
        let two_rows = json!({"values": [[1], [2]]});
        for (method, range, read) in [
            ("update", "B2", &["1:100"][..]),
            ("update", "'Go!'!$B$500:C", &["'Go!'!1:100", "'Go!'!480:521"]),
            ("update", "'Q1'", &["'Q1'!1:100"]),
            ("update", "Costs", &["Costs"]),
            ("append", "Log!A:A", &["Log!A1:ZZZ"]),
        ] {
            assert_eq!(asked(&Reach::of_values(method, range, &two_rows, false)), read, "{range}");
        }
        assert_eq!(asked(&Reach::of_values("append", "Log!A:A", &two_rows, true)), ["Log!1:100"]);
        assert_eq!(
            asked(&Reach::of_values("batchClear", "", &json!({"ranges": ["A300:B"]}), false)),
            ["1:100", "A280:ZZZ"]
        );
    }

    #[test]
    fn lines_that_move_under_other_requests_make_all_of_their_sheet_needed() {
        let insert = json!({"insertDimension": {"range": {"sheetId": 7, "dimension": "COLUMNS", "startIndex": 1, "endIndex": 2}}});
        let alone = Reach::of_batch(&json!({"requests": [insert]}));
        assert_eq!(asked(&alone), [r#"{"sheetId":7,"startRowIndex":0,"endRowIndex":100}"#]);
        assert_eq!(
            asked(&Reach::of_batch(&json!({"requests": [insert, insert]}))),
            [r#"{"sheetId":7,"startRowIndex":0}"#]
        );
    }
}
