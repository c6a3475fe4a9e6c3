//! A spreadsheet as far as it was read: before a write, as the write left it, or now.

use std::collections::BTreeMap;
use std::ops::Range;

use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Error, Result, Value};
use serde::Deserialize;
use serde_json::Map;
use serde_json::value::RawValue;

use super::cell::Cell;
use super::objects::{KINDS, Kind, NAME, Object};
use super::parts::Part;
use crate::a1::{self, Area, MAX_CELLS, Span};
use crate::api::number;
use crate::formula::{COLUMNS, ROWS};

pub const TITLE: Part = Part("title");
pub const HIDDEN: Part = Part("hidden");
pub const FROZEN: [Part; 2] =
    [Part("gridProperties.frozenRowCount"), Part("gridProperties.frozenColumnCount")];
pub const COUNTS: [&str; 2] = ["rowCount", "columnCount"];
pub const DIMENSIONS: [&str; 2] = ["ROWS", "COLUMNS"];

/// The members of `SheetProperties` but its place and size.
pub const TAB_PARTS: [Part; 9] = [
    TITLE,
    HIDDEN,
    FROZEN[ROWS],
    FROZEN[COLUMNS],
    Part("tabColor"),
    Part("rightToLeft"),
    Part("gridProperties.hideGridlines"),
    Part("gridProperties.rowGroupControlAfter"),
    Part("gridProperties.columnGroupControlAfter"),
];

pub const BOOK_PARTS: [Part; 5] =
    [TITLE, Part("locale"), Part("timeZone"), Part("autoRecalc"), Part("iterativeCalculationSettings")];

#[derive(Clone, Default)]
pub struct Book {
    pub properties: Value,
    /// In their order.
    pub tabs: Vec<Tab>,
    pub objects: Vec<Object>,
}

#[derive(Clone, Default)]
pub struct Tab {
    pub id: u32,
    pub properties: Value,
    pub size: [u32; 2],
    /// They reach only as far as the cells that hold something.
    pub rows: Vec<Vec<Cell>>,
    pub lines: [Vec<Line>; 2],
    /// What was read of it before the write.
    pub known: Vec<Area>,
    /// For each row and column, where it was before the write. The write added those without a place.
    pub origins: [Vec<Option<u32>>; 2],
    /// Whether the write added the whole sheet.
    pub is_new: bool,
    /// Whether the write gave it another place among the sheets.
    pub is_moved: bool,
    blank: Cell,
}

/// Google's `DimensionProperties`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Line {
    pub pixel_size: Option<u32>,
    pub hidden_by_user: bool,
}

/// Google's `Spreadsheet`. Its rows are bulky, and are parsed one at a time.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    properties: Value,
    named_ranges: Vec<Value>,
    sheets: Vec<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Block<'a> {
    start_row: u32,
    start_column: u32,
    #[serde(borrow)]
    row_data: Vec<&'a RawValue>,
    row_metadata: Vec<Line>,
    column_metadata: Vec<Line>,
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|_| Error::upstream("Google's description of the spreadsheet cannot be read"))
}

/// The item at `index`, after lengthening the list if need be.
pub fn reach<T: Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    items.resize_with(items.len().max(index as usize + 1), T::default);
    &mut items[index as usize]
}

impl Book {
    /// Adds one of Google's answers. Its cells replace those that are there; sheets and objects come from the first
    /// answer that has them.
    pub fn read(&mut self, json: &str) -> Result<()> {
        let Answer { properties, named_ranges, sheets } = parse(json)?;
        let is_first = self.tabs.is_empty();
        if is_first {
            self.properties = properties;
            for named in named_ranges {
                self.attach(&NAME, number(&named["range"]["sheetId"]), named);
            }
        }
        for sheet in &sheets {
            let mut members: BTreeMap<&str, &RawValue> = parse(sheet.get())?;
            let blocks: Vec<Block> =
                members.remove("data").map_or(Ok(Vec::new()), |data| parse(data.get()))?;
            let members = members.into_iter().map(|(key, member)| Ok((key.to_owned(), parse(member.get())?)));
            let sheet = Value::from(members.collect::<Result<Map<_, _>>>()?);
            let id = number(&sheet["properties"]["sheetId"]);
            if is_first {
                self.tabs.push(Tab::of(&sheet["properties"])?);
                for kind in KINDS {
                    let single = Some(&sheet[kind.list]).filter(|object| object.is_object());
                    for object in items(&sheet[kind.list]).iter().chain(single) {
                        self.attach(kind, id, object.clone());
                    }
                }
            }
            if let Some(tab) = self.tab_mut(id) {
                blocks.iter().try_for_each(|block| tab.read(block))?;
            }
        }
        Ok(())
    }

    fn attach(&mut self, kind: &'static Kind, tab: u32, json: Value) {
        self.objects.push(Object { kind, tab, json, origin: Some(self.objects.len()) });
    }

    pub fn tab(&self, id: u32) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub fn tab_mut(&mut self, id: u32) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    /// The sheet of that id, unless it is one that the write added.
    pub fn kept(&self, id: u32) -> Option<&Tab> {
        self.tab(id).filter(|tab| !tab.is_new)
    }

    pub fn titled(&self, title: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.title().to_lowercase() == title.to_lowercase())
    }

    /// The places in `objects` of one sheet's objects of a kind.
    pub fn places(&self, kind: &Kind, tab: u32) -> Vec<usize> {
        (0..self.objects.len())
            .filter(|place| self.objects[*place].tab == tab && self.objects[*place].kind == kind)
            .collect()
    }
}

impl Tab {
    /// A sheet with Google's `SheetProperties`, and nothing known of its cells.
    pub fn of(properties: &Value) -> Result<Self> {
        let size = COUNTS.map(|key| number(&properties["gridProperties"][key]));
        check_size(size)?;
        let origins = size.map(|count| (0..count).map(Some).collect());
        Ok(Self {
            id: number(&properties["sheetId"]),
            properties: properties.clone(),
            size,
            origins,
            ..Self::default()
        })
    }

    fn read(&mut self, block: &Block) -> Result<()> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Row {
            values: Vec<Value>,
        }
        let (top, left) = (block.start_row, block.start_column);
        for (row, data) in (top..self.size[ROWS]).zip(&block.row_data) {
            for (column, data) in (left..self.size[COLUMNS]).zip(parse::<Row>(data.get())?.values) {
                let cell = Cell::of(
                    data,
                    [self.cell([row.wrapping_sub(1), column]), self.cell([row, column.wrapping_sub(1)])],
                );
                if !cell.is_blank() {
                    *self.cell_mut([row, column]) = cell;
                }
            }
        }
        for (axis, start, lines) in
            [(ROWS, top, &block.row_metadata), (COLUMNS, left, &block.column_metadata)]
        {
            for (index, line) in (start..self.size[axis]).zip(lines) {
                *reach(&mut self.lines[axis], index) = *line;
            }
        }
        // A block without its lines is a whole sheet.
        let span = |start: u32, lines: &[Line]| {
            if lines.is_empty() { Span::ALL } else { Span::sized(start, lines.len()) }
        };
        self.known
            .push(Area { rows: span(top, &block.row_metadata), columns: span(left, &block.column_metadata) });
        Ok(())
    }

    pub fn title(&self) -> &str {
        text(&self.properties["title"])
    }

    /// Such as `Budget!A2:C3`.
    pub fn name(&self, area: Area) -> String {
        format!("{}!{area}", a1::quote_if_needed(self.title()))
    }

    pub fn cell(&self, [row, column]: [u32; 2]) -> &Cell {
        self.rows.get(row as usize).and_then(|cells| cells.get(column as usize)).unwrap_or(&self.blank)
    }

    pub fn cell_mut(&mut self, [row, column]: [u32; 2]) -> &mut Cell {
        reach(reach(&mut self.rows, row), column)
    }

    /// The stored cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; 2], &Cell)> {
        (0..)
            .zip(&self.rows)
            .flat_map(|(row, cells)| (0..).zip(cells).map(move |(column, cell)| ([row, column], cell)))
    }

    /// The stored cells of one row or column.
    pub fn across(&self, axis: usize, index: u32) -> impl Iterator<Item = ([u32; 2], &Cell)> {
        let count =
            if axis == ROWS { self.rows.get(index as usize).map_or(0, Vec::len) } else { self.rows.len() };
        let places =
            (0..count as u32).map(move |other| if axis == ROWS { [index, other] } else { [other, index] });
        places.map(|at| (at, self.cell(at)))
    }

    pub fn line(&self, axis: usize, index: u32) -> Line {
        self.lines[axis].get(index as usize).copied().unwrap_or_default()
    }

    /// Where a cell was before the write, unless it is in a new line.
    pub fn origin(&self, at: [u32; 2]) -> Option<[u32; 2]> {
        let of = |axis: usize| *self.origins[axis].get(at[axis] as usize)?;
        Some([of(ROWS)?, of(COLUMNS)?])
    }

    /// Whether the cell that was there before the write was read.
    pub fn was_read(&self, [row, column]: [u32; 2]) -> bool {
        self.known.iter().any(|area| area.rows.contains(row) && area.columns.contains(column))
    }

    /// The rows and the columns of an area that lie inside the grid.
    pub fn clip(&self, area: Area) -> [Range<u32>; 2] {
        let clip = |span: Span, size: u32| {
            span.start.min(size)..span.end.unwrap_or(size).clamp(span.start.min(size), size)
        };
        [clip(area.rows, self.size[ROWS]), clip(area.columns, self.size[COLUMNS])]
    }
}

pub fn check_size([rows, columns]: [u32; 2]) -> Result<()> {
    if u64::from(rows.max(1)) * u64::from(columns.max(1)) > MAX_CELLS {
        return Err(Error::failed("the sheet would be larger than a spreadsheet can be"));
    }
    Ok(())
}

/// Whole rows or columns.
pub fn band(axis: usize, lines: Range<u32>) -> Area {
    let span = Span { start: lines.start, end: Some(lines.end) };
    if axis == ROWS {
        Area { rows: span, columns: Span::ALL }
    } else {
        Area { rows: Span::ALL, columns: span }
    }
}

/// Runs of neighbours among ascending indexes.
pub fn runs(indexes: impl IntoIterator<Item = u32>) -> Vec<Range<u32>> {
    let mut runs = Vec::<Range<u32>>::new();
    for index in indexes {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}
