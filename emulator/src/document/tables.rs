//! Tables. A merged cell is its head cell with spans; the cells it covers stay in place, empty.

use std::ops::Range;

use serde_json::{Value, json};

use super::model::{Document, Place, normal_paragraph};
use super::props::{Props, PropsTable};
use super::request::{number, points};
use super::segment::{Kind, Role, Segment, Unit};
use super::{lines, style};
use crate::error::{Error, require};
use crate::mask::Mask;

/// Where a cell is, from its own unit to the end of its last paragraph.
#[derive(Clone)]
pub struct Cell {
    pub range: Range<usize>,
    pub style: Props,
}

/// The cells of the table that starts at `start`, by row, and the table's end.
pub fn layout(segment: &Segment, start: usize) -> (Vec<Vec<Cell>>, usize) {
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let (mut index, mut inner_tables) = (start + 1, 0);
    loop {
        let kind = segment.units[index].kind;
        match (kind, inner_tables, rows.last_mut()) {
            (Kind::TableEnd, 0, _) => return (rows, index + 1),
            (Kind::TableEnd, ..) => inner_tables -= 1,
            (Kind::TableStart(_), ..) => inner_tables += 1,
            (Kind::RowStart, 0, _) => rows.push(Vec::new()),
            (Kind::CellStart(style), 0, Some(row)) => row.push(Cell { range: index..index, style }),
            (Kind::Newline(_), 0, Some(row)) => {
                row.last_mut().expect("text is in a cell").range.end = index + 1
            }
            _ => {}
        }
        index += 1;
    }
}

pub fn empty_cell(props: &mut PropsTable) -> [Unit; 2] {
    let style = props.add(json!({
        "rowSpan": 1, "columnSpan": 1, "backgroundColor": {}, "contentAlignment": "TOP",
        "paddingLeft": points(5), "paddingRight": points(5), "paddingTop": points(5), "paddingBottom": points(5),
    }));
    [Kind::CellStart(style), Kind::Newline(normal_paragraph(props))].map(|kind| Unit::plain(kind, true))
}

fn empty_row(props: &mut PropsTable, columns: usize) -> Vec<Unit> {
    [vec![Unit::plain(Kind::RowStart, true)], empty_cell(props).repeat(columns)].concat()
}

pub fn insert(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut place, at) = document.insertion_point(request)?;
    let (rows, columns) = (number(&request["rows"])?, number(&request["columns"])?);
    require(rows > 0 && columns > 0, "A table must have at least one row and one column.")?;
    require(rows * columns <= 1_000_000, "The table is too large.")?;
    require(place.segment.role != Role::Footnote, "Tables cannot be inserted inside a footnote.")?;
    let [start, end] =
        [Kind::TableStart(Props::default()), Kind::TableEnd].map(|kind| vec![Unit::plain(kind, true)]);
    let units = [start, empty_row(place.props, columns).repeat(rows), end].concat();
    place.insert_text(at, "\n");
    place.segment.insert(at + 1, &units);
    Ok(())
}

/// A rectangle of cells, as its rows and its columns.
type Block = [Range<usize>; 2];
const ROWS: usize = 0;
const COLUMNS: usize = 1;
const SPANS: [&str; 2] = ["rowSpan", "columnSpan"];

/// A table open for editing. Its indexes are those before the edit, so edits go from the end backwards.
struct Grid<'a> {
    place: Place<'a>,
    range: Range<usize>,
    rows: Vec<Vec<Cell>>,
}

fn positions([rows, columns]: Block) -> impl DoubleEndedIterator<Item = [usize; 2]> {
    rows.flat_map(move |row| columns.clone().map(move |column| [row, column]))
}

fn overlap(a: &Block, b: &Block) -> bool {
    (0..2).all(|axis| a[axis].start < b[axis].end && b[axis].start < a[axis].end)
}

impl<'a> Grid<'a> {
    fn open(document: &'a mut Document, location: &Value) -> Result<Self, Error> {
        let (place, start) = (document.place(location)?, number(&location["index"])?);
        let units = &place.segment.units;
        require(
            start < units.len() && matches!(units[start].kind, Kind::TableStart(_)),
            "The provided table start location is invalid.",
        )?;
        let (rows, end) = layout(place.segment, start);
        Ok(Self { place, range: start..end, rows })
    }

    /// The table of a `TableCellLocation`, and the block of `size` that starts at that cell.
    fn at(document: &'a mut Document, location: &Value, size: [usize; 2]) -> Result<(Self, Block), Error> {
        let grid = Self::open(document, &location["tableStartLocation"])?;
        let (row, column) = (number(&location["rowIndex"])?, number(&location["columnIndex"])?);
        let block = [row..row + size[ROWS], column..column + size[COLUMNS]];
        let fits = (0..2).all(|axis| size[axis] > 0 && block[axis].end <= grid.whole()[axis].end);
        require(fits, "The cell location or range is outside the table.")?;
        Ok((grid, block))
    }

    fn at_range(document: &'a mut Document, range: &Value) -> Result<(Self, Block), Error> {
        Self::at(
            document,
            &range["tableCellLocation"],
            [number(&range["rowSpan"])?, number(&range["columnSpan"])?],
        )
    }

    /// The table of a request, and all that its reference cell spans.
    fn at_reference(document: &'a mut Document, request: &Value) -> Result<(Self, Block), Error> {
        let (grid, cell) = Self::at(document, &request["tableCellLocation"], [1, 1])?;
        let spanned = grid.merged().into_iter().find(|merged| overlap(merged, &cell));
        Ok((grid, spanned.unwrap_or(cell)))
    }

    fn whole(&self) -> Block {
        [0..self.rows.len(), 0..self.rows[0].len()]
    }

    fn merged(&self) -> Vec<Block> {
        let spanned = |at: [usize; 2]| {
            let style = &self.place.props[self.rows[at[ROWS]][at[COLUMNS]].style];
            [ROWS, COLUMNS].map(|axis| at[axis]..at[axis] + style[SPANS[axis]].as_u64().unwrap_or(1) as usize)
        };
        positions(self.whole())
            .map(spanned)
            .filter(|[rows, columns]| rows.len() * columns.len() > 1)
            .collect()
    }

    fn restyle(&mut self, [row, column]: [usize; 2], change: impl FnOnce(&mut Value)) {
        let cell = &mut self.rows[row][column];
        cell.style = self.place.props.change(cell.style, change);
        self.place.segment.units[cell.range.start].kind = Kind::CellStart(cell.style);
    }

    fn change_lines(&mut self, change: impl FnOnce(&mut Value)) {
        if let Kind::TableStart(styles) = &mut self.place.segment.units[self.range.start].kind {
            *styles = self.place.props.change(*styles, change);
        }
    }

    fn set_span(&mut self, head: &Block, axis: usize, span: usize) {
        self.restyle([head[ROWS].start, head[COLUMNS].start], |style| style[SPANS[axis]] = span.into());
    }

    /// Widens the merged cells that a new row or column passes through.
    fn stretch(&mut self, axis: usize, at: usize) {
        self.change_lines(|styles| lines::splice(styles, axis, at..at, 1));
        for merged in self.merged().iter().filter(|merged| merged[axis].start < at && at < merged[axis].end) {
            self.set_span(merged, axis, merged[axis].len() + 1);
        }
    }

    /// Narrows the merged cells that lose rows or columns. Gives false if the whole table went instead.
    fn shrink(&mut self, axis: usize, gone: &Range<usize>) -> bool {
        if *gone == self.whole()[axis] {
            self.place.segment.remove(self.range.clone());
            return false;
        }
        self.change_lines(|styles| lines::splice(styles, axis, gone.clone(), 0));
        for merged in self.merged() {
            let left = merged[axis].clone().filter(|line| !gone.contains(line)).count();
            self.set_span(&merged, axis, left.max(1));
        }
        true
    }

    fn row_start(&self, row: usize) -> usize {
        self.rows.get(row).map_or(self.range.end, |cells| cells[0].range.start) - 1
    }

    fn cell_start(&self, row: usize, column: usize) -> usize {
        self.rows[row].get(column).map_or_else(|| self.row_start(row + 1), |cell| cell.range.start)
    }

    fn unmerge(&mut self, block: &Block) {
        for merged in self.merged().iter().filter(|merged| overlap(merged, block)) {
            self.set_span(merged, ROWS, 1);
            self.set_span(merged, COLUMNS, 1);
        }
    }
}

pub fn insert_row(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut grid, [rows, _]) = Grid::at_reference(document, request)?;
    let row = if request["insertBelow"] == true { rows.end } else { rows.start };
    grid.stretch(ROWS, row);
    let (at, units) = (grid.row_start(row), empty_row(grid.place.props, grid.rows[0].len()));
    grid.place.segment.insert(at, &units);
    Ok(())
}

pub fn insert_column(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut grid, [_, columns]) = Grid::at_reference(document, request)?;
    let column = if request["insertRight"] == true { columns.end } else { columns.start };
    grid.stretch(COLUMNS, column);
    let cell = empty_cell(grid.place.props);
    for row in (0..grid.rows.len()).rev() {
        let at = grid.cell_start(row, column);
        grid.place.segment.insert(at, &cell);
    }
    Ok(())
}

pub fn delete_row(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut grid, [rows, _]) = Grid::at_reference(document, request)?;
    if grid.shrink(ROWS, &rows) {
        let gone = grid.row_start(rows.start)..grid.row_start(rows.end);
        grid.place.segment.remove(gone);
    }
    Ok(())
}

pub fn delete_column(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut grid, [_, columns]) = Grid::at_reference(document, request)?;
    if grid.shrink(COLUMNS, &columns) {
        for row in (0..grid.rows.len()).rev() {
            let gone = grid.cell_start(row, columns.start)..grid.cell_start(row, columns.end);
            grid.place.segment.remove(gone);
        }
    }
    Ok(())
}

pub fn merge(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut grid, block) = Grid::at_range(document, &request["tableRange"])?;
    let inside =
        |merged: &Block| (0..2).all(|i| block[i].start <= merged[i].start && merged[i].end <= block[i].end);
    let rectangular = grid.merged().iter().all(|merged| !overlap(merged, &block) || inside(merged));
    require(rectangular, "The table range must be rectangular to be merged.")?;
    grid.unmerge(&block);
    grid.set_span(&block, ROWS, block[ROWS].len());
    grid.set_span(&block, COLUMNS, block[COLUMNS].len());

    let cells: Vec<_> = positions(block).map(|[row, column]| grid.rows[row][column].range.clone()).collect();
    let filled = || cells[1..].iter().filter(|cell| cell.len() > 2);
    let segment = grid.place.segment;
    let moved: Vec<Unit> =
        filled().flat_map(|cell| cell.start + 1..cell.end).map(|i| segment.units[i]).collect();
    filled().rev().for_each(|cell| segment.remove(cell.start + 1..cell.end - 1));
    segment.insert(cells[0].end, &moved);
    if cells[0].len() == 2 && !moved.is_empty() && moved[0].in_paragraph() {
        segment.remove(cells[0].start + 1..cells[0].end);
    }
    Ok(())
}

pub fn unmerge(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mut grid, block) = Grid::at_range(document, &request["tableRange"])?;
    grid.unmerge(&block);
    Ok(())
}

pub fn update_lines(document: &mut Document, kind: &str, request: &Value) -> Result<(), Error> {
    let mut grid = Grid::open(document, &request["tableStartLocation"])?;
    let (size, mut outcome) = (grid.whole().map(|lines| lines.len()), Ok(()));
    grid.change_lines(|styles| outcome = lines::update(styles, size, kind, request));
    outcome
}

/// Each border, the way to the neighbour that shares it, and that neighbour's name for it, in Google's order.
const BORDERS: [(&str, [isize; 2], &str); 4] = [
    ("borderRight", [0, 1], "borderLeft"),
    ("borderLeft", [0, -1], "borderRight"),
    ("borderBottom", [1, 0], "borderTop"),
    ("borderTop", [-1, 0], "borderBottom"),
];

pub fn update_cells(document: &mut Document, request: &Value) -> Result<(), Error> {
    let (mask, given) = (Mask::of_request("docs", "TableCellStyle", request)?, &request["tableCellStyle"]);
    let (mut grid, block) = if request["tableRange"].is_null() {
        let grid = Grid::open(document, &request["tableStartLocation"])?;
        let whole = grid.whole();
        (grid, whole)
    } else {
        Grid::at_range(document, &request["tableRange"])?
    };
    for at in positions(block.clone()) {
        grid.restyle(at, |style| {
            let spans = SPANS.map(|span| (span, style[span].clone()));
            style::update(&mask, style, given);
            spans.into_iter().for_each(|(span, read_only)| style[span] = read_only);
        });
    }
    for (side, step, opposite) in BORDERS.into_iter().filter(|(side, ..)| mask.includes(side)) {
        let border = &given[side];
        if border.is_null() {
            continue;
        }
        require(border["color"]["color"].is_object(), "Table cell borders cannot be transparent.")?;
        require(border["dashStyle"].is_string() && border["width"].is_object(), "The border is incomplete.")?;
        for at in positions(block.clone()) {
            grid.restyle(at, |style| style[side] = border.clone());
            let neighbour = [ROWS, COLUMNS].map(|axis| at[axis].wrapping_add_signed(step[axis]));
            if (0..2).all(|axis| grid.whole()[axis].contains(&neighbour[axis])) {
                grid.restyle(neighbour, |style| style[opposite] = border.clone());
            }
        }
    }
    Ok(())
}
