//! What a spreadsheet holds.

use std::sync::Arc;

use serde_json::{Value, json};

use super::cell::Cell;
use crate::error::{Error, require};
use crate::json::string;

/// Indexes into pairs of rows and columns.
pub const ROWS: usize = 0;
pub const COLUMNS: usize = 1;
pub const COUNT_KEYS: [&str; 2] = ["rowCount", "columnCount"];
pub const FROZEN_KEYS: [&str; 2] = ["frozenRowCount", "frozenColumnCount"];
const MAX_CELLS: usize = 10_000_000;
const MAX_COLUMNS: usize = 18_278;

/// The content of a spreadsheet.
#[derive(Clone, Debug)]
pub struct Spreadsheet {
    pub(crate) properties: Value,
    pub(crate) sheets: Vec<Sheet>,
    pub(crate) named_ranges: Vec<Value>,
    pub(crate) comments: Vec<Value>,
}

/// One tab. Its lists reach only as far as something was put in them.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// `SheetProperties` without the index.
    pub properties: Value,
    /// The other members of a `Sheet` resource, such as merges and charts.
    pub parts: Value,
    /// Shared with earlier revisions.
    pub rows: Vec<Arc<Vec<Cell>>>,
    /// The `DimensionProperties` of rows and of columns.
    pub metadata: [Vec<Value>; 2],
}

impl Default for Spreadsheet {
    fn default() -> Self {
        Self::new()
    }
}

impl Spreadsheet {
    /// A blank spreadsheet.
    pub fn new() -> Self {
        Self {
            properties: json!({"locale": "en_US", "autoRecalc": "ON_CHANGE", "timeZone": "Etc/GMT"}),
            sheets: vec![Sheet::new(0, "Sheet1")],
            named_ranges: Vec::new(),
            comments: Vec::new(),
        }
    }

    /// The position of the sheet with this id. Like any zero, an id of 0 may be left out.
    pub(crate) fn position(&self, id: &Value) -> Result<usize, Error> {
        let id = id.as_i64().unwrap_or(0);
        let found = self.sheets.iter().position(|sheet| sheet.id() == id);
        found.ok_or_else(|| Error::bad_request(format!("No grid with id: {id}")))
    }

    /// Titles match in any letter case.
    pub(crate) fn titled(&self, title: &str) -> Option<usize> {
        self.sheets.iter().position(|sheet| sheet.title().to_lowercase() == title.to_lowercase())
    }

    pub(crate) fn sheet_properties(&self, position: usize) -> Value {
        let mut properties = self.sheets[position].properties.clone();
        properties["index"] = position.into();
        properties
    }

    pub(crate) fn check_size(&self) -> Result<(), Error> {
        require(
            self.sheets.iter().all(|sheet| sheet.count(COLUMNS) <= MAX_COLUMNS),
            format!("This action would increase the number of columns above the limit of {MAX_COLUMNS}."),
        )?;
        require(
            self.sheets.iter().map(|sheet| sheet.count(ROWS) * sheet.count(COLUMNS)).sum::<usize>()
                <= MAX_CELLS,
            format!(
                "This action would increase the number of cells in the workbook above the limit of {MAX_CELLS} cells."
            ),
        )
    }
}

impl Sheet {
    pub fn new(id: i64, title: &str) -> Self {
        let grid = json!({"rowCount": 1000, "columnCount": 26});
        Self {
            properties: json!({"sheetId": id, "title": title, "sheetType": "GRID", "gridProperties": grid}),
            parts: json!({}),
            rows: Vec::new(),
            metadata: Default::default(),
        }
    }

    pub fn id(&self) -> i64 {
        self.properties["sheetId"].as_i64().unwrap_or(0)
    }

    pub fn title(&self) -> &str {
        string(&self.properties["title"])
    }

    pub fn is_visible(&self) -> bool {
        self.properties["hidden"] != true
    }

    /// A sheet that is connected to a data source has a size, but no cells that a range could name.
    pub fn is_grid(&self) -> bool {
        self.properties["sheetType"] == "GRID"
    }

    pub fn count(&self, axis: usize) -> usize {
        self.properties["gridProperties"][COUNT_KEYS[axis]].as_u64().unwrap_or(0) as usize
    }

    pub fn frozen(&self, axis: usize) -> usize {
        self.properties["gridProperties"][FROZEN_KEYS[axis]].as_u64().unwrap_or(0) as usize
    }

    pub fn set_count(&mut self, axis: usize, count: usize) {
        self.properties["gridProperties"][COUNT_KEYS[axis]] = count.into();
    }

    pub fn grow_to(&mut self, axis: usize, count: usize) {
        self.set_count(axis, count.max(self.count(axis)));
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<&Cell> {
        self.rows.get(row)?.get(column)
    }

    pub fn cell_mut(&mut self, row: usize, column: usize) -> &mut Cell {
        reach(Arc::<Vec<Cell>>::make_mut(reach(&mut self.rows, row)), column)
    }
}

/// The item at `index`, after lengthening the list if need be.
pub fn reach<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}
