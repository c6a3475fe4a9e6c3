//! A spreadsheet's sheets and named ranges, which turn a caller's words into ids and indexes.

use gatehouse_sdk::value::{items, text, without_nulls};
use gatehouse_sdk::{Error, Request, Result, Value, json};

use crate::a1::{Area, Reference, Span};
use crate::api::{self, number};

#[derive(Debug, Default)]
pub struct Layout {
    pub title: String,
    pub sheets: Vec<Sheet>,
    pub names: Vec<Named>,
    /// The ranges of filters and tables, whose first row is a header, with the ids of their sheets.
    pub tables: Vec<(u32, Area)>,
    /// The id of the sheet that the caller's link opens.
    pub linked: Option<u32>,
}

/// A named range.
#[derive(Debug, Default)]
pub struct Named {
    pub id: String,
    pub name: String,
    /// The id of its sheet.
    pub sheet: u32,
    pub area: Area,
}

#[derive(Debug, Default)]
pub struct Sheet {
    pub id: u32,
    pub title: String,
    pub index: u32,
    pub hidden: bool,
    /// 0 for a sheet that holds only a chart.
    pub rows: u32,
    pub columns: u32,
    pub frozen_rows: u32,
    /// Whether it shows a data source, such as BigQuery. It then has a size, but no range can name its cells.
    pub is_connected: bool,
}

/// Cells of a known sheet.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub sheet: &'a Sheet,
    pub area: Area,
}

impl Layout {
    pub const FIELDS: &str = "properties.title,namedRanges,\
        sheets(properties(sheetId,title,index,hidden,sheetType,gridProperties(rowCount,columnCount,frozenRowCount)),\
        basicFilter.range,tables.range)";

    pub fn request(spreadsheet: &str) -> Request<'static> {
        api::call("sheets.spreadsheets.get", spreadsheet).param("fields", Self::FIELDS)
    }

    pub fn fetch(spreadsheet: &str) -> Result<Self> {
        let layout = Self::of(&Self::request(spreadsheet).send_json()?);
        Ok(Self { linked: api::linked_sheet(spreadsheet), ..layout })
    }

    /// Reads Google's `Spreadsheet`.
    pub fn of(spreadsheet: &Value) -> Self {
        let named = |named: &Value| Named {
            id: text(&named["namedRangeId"]).to_owned(),
            name: text(&named["name"]).to_owned(),
            sheet: number(&named["range"]["sheetId"]),
            area: area_of(&named["range"]),
        };
        let tables = items(&spreadsheet["sheets"]).iter();
        let tables = tables.flat_map(|sheet| items(&sheet["tables"]).iter().chain(sheet.get("basicFilter")));
        Self {
            tables: tables
                .map(|table| (number(&table["range"]["sheetId"]), area_of(&table["range"])))
                .collect(),
            title: text(&spreadsheet["properties"]["title"]).to_owned(),
            sheets: items(&spreadsheet["sheets"])
                .iter()
                .map(|sheet| Sheet::of(&sheet["properties"]))
                .collect(),
            names: items(&spreadsheet["namedRanges"]).iter().map(named).collect(),
            linked: None,
        }
    }

    /// The sheet with this title, else with this numeric id.
    pub fn sheet(&self, title_or_id: &str) -> Result<&Sheet> {
        let by_id = || self.with_id(title_or_id.trim().parse().ok()?);
        self.titled(title_or_id).or_else(by_id).ok_or_else(|| self.no_such("sheet", title_or_id))
    }

    /// The sheets that have cells.
    pub fn grids(&self) -> impl Iterator<Item = &Sheet> {
        self.sheets.iter().filter(|sheet| sheet.rows > 0 && !sheet.is_connected)
    }

    pub fn first_visible(&self) -> Result<&Sheet> {
        let first = self.sheets.iter().find(|sheet| !sheet.hidden);
        first.ok_or_else(|| Error::upstream("the spreadsheet has no visible sheet"))
    }

    /// The sheet of a range that names none.
    pub fn implied(&self) -> Result<&Sheet> {
        match self.linked {
            Some(id) => {
                self.with_id(id).ok_or_else(|| self.no_such("sheet with the link's gid", &id.to_string()))
            }
            None => self.first_visible(),
        }
    }

    /// The cells that a caller means. Where a sheet is called Q1, `Q1` is that sheet and not a cell.
    pub fn place(&self, range: &str) -> Result<Place<'_>> {
        match (Reference::parse(range), self.titled(range)) {
            (Reference::Cells { sheet: None, .. }, Some(sheet)) => Ok(Place { sheet, area: Area::default() }),
            _ => self.place_as_google(range),
        }
    }

    /// The cells that Google takes the same text for, once it is normalised.
    pub fn place_as_google(&self, range: &str) -> Result<Place<'_>> {
        match Reference::parse(range) {
            Reference::Cells { sheet: Some(title), area } => {
                Ok(Place { sheet: self.titled(&title).ok_or_else(|| self.no_such("sheet", &title))?, area })
            }
            Reference::Cells { sheet: None, area } => Ok(Place { sheet: self.implied()?, area }),
            Reference::Name(name) => self
                .named(&name)
                .or_else(|| self.titled(&name).map(|sheet| Place { sheet, area: Area::default() }))
                .ok_or_else(|| self.no_such("A1 range, named range or sheet", &name)),
        }
    }

    /// The notation for one of Google's `GridRange`s.
    pub fn notation(&self, range: &Value) -> Option<String> {
        Some(area_of(range).on(&self.with_id(number(&range["sheetId"]))?.title))
    }

    fn named(&self, name: &str) -> Option<Place<'_>> {
        let named = self.names.iter().find(|named| named.name.eq_ignore_ascii_case(name))?;
        Some(Place { sheet: self.with_id(named.sheet)?, area: named.area })
    }

    fn with_id(&self, id: u32) -> Option<&Sheet> {
        self.sheets.iter().find(|sheet| sheet.id == id)
    }

    pub fn titled(&self, title: &str) -> Option<&Sheet> {
        let loose = |title: &str| title.trim().to_lowercase();
        let exact = self.sheets.iter().find(|sheet| sheet.title == title);
        exact.or_else(|| self.sheets.iter().find(|sheet| loose(&sheet.title) == loose(title)))
    }

    fn no_such(&self, kind: &str, name: &str) -> Error {
        let titles: Vec<_> = self.sheets.iter().map(|sheet| Area::default().on(&sheet.title)).collect();
        Error::not_found(format!("no {kind} {name:?}; the sheets are"))
            .quoting(titles.join(", "))
            .with_hint("Use one of those titles, as in 'Title'!A1:B2.")
    }
}

impl Sheet {
    /// Reads Google's `SheetProperties`.
    pub fn of(properties: &Value) -> Self {
        Self {
            id: number(&properties["sheetId"]),
            title: text(&properties["title"]).to_owned(),
            index: number(&properties["index"]),
            hidden: properties["hidden"] == true,
            rows: number(&properties["gridProperties"]["rowCount"]),
            columns: number(&properties["gridProperties"]["columnCount"]),
            frozen_rows: number(&properties["gridProperties"]["frozenRowCount"]),
            is_connected: properties["sheetType"] == "DATA_SOURCE",
        }
    }

    pub fn to_json(&self) -> Value {
        without_nulls(json!({
            "sheetId": self.id,
            "title": self.title,
            "index": self.index,
            "rowCount": self.rows,
            "columnCount": self.columns,
            "hidden": self.hidden.then_some(true),
            "sheetType": self.is_connected.then_some("DATA_SOURCE"),
        }))
    }
}

impl Place<'_> {
    pub fn notation(&self) -> String {
        self.area.on(&self.sheet.title)
    }

    /// Google's `GridRange`, in which a missing index means the edge of the sheet.
    pub fn grid_range(&self) -> Value {
        let start = |span: Span| (span != Span::ALL).then_some(span.start);
        let Area { rows, columns } = self.area;
        without_nulls(json!({
            "sheetId": self.sheet.id,
            "startRowIndex": start(rows),
            "endRowIndex": rows.end,
            "startColumnIndex": start(columns),
            "endColumnIndex": columns.end,
        }))
    }

    /// Google's `GridCoordinate` for the top-left cell.
    pub fn corner(&self) -> Value {
        let Area { rows, columns } = self.area;
        json!({"sheetId": self.sheet.id, "rowIndex": rows.start, "columnIndex": columns.start})
    }
}

/// Reads Google's `GridRange`.
pub fn area_of(range: &Value) -> Area {
    let span =
        |start: &str, end: &str| Span { start: number(&range[start]), end: range.get(end).map(number) };
    Area { rows: span("startRowIndex", "endRowIndex"), columns: span("startColumnIndex", "endColumnIndex") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout() -> Layout {
        Layout::of(&json!({
            "sheets": [
                {"properties": {"sheetId": 9, "title": "Old", "hidden": true}},
                {"properties": {"title": "Plan"}},
                {"properties": {"sheetId": 4, "title": "9"}},
                {"properties": {"sheetId": 5, "title": "Q1"}},
                {"properties": {"sheetId": 6, "title": "Totals"}},
            ],
            "namedRanges": [{"name": "Totals", "range": {"startRowIndex": 1, "endRowIndex": 3, "endColumnIndex": 2}}],
        }))
    }

    #[test]
    fn a_title_outranks_an_id_and_zero_is_an_id() {
        let layout = layout();
        assert_eq!(["9", "0", "plan", "5"].map(|name| layout.sheet(name).unwrap().id), [4, 0, 0, 5]);
    }

    #[test]
    fn ranges_resolve_to_their_sheet() {
        let layout = layout();
        for (typed, meant) in [
            ("B2", "'Plan'!B2"),
            ("old!A:A", "'Old'!A:A"),
            ("Q1", "'Q1'"),
            ("totals", "'Plan'!A2:B3"),
            ("'Totals'", "'Totals'"),
        ] {
            assert_eq!(layout.place(typed).unwrap().notation(), meant);
        }
        let open = layout.place("A5:A").unwrap().grid_range();
        assert_eq!(
            open,
            json!({"sheetId": 0, "startRowIndex": 4, "startColumnIndex": 0, "endColumnIndex": 1})
        );
    }

    #[test]
    fn an_unknown_sheet_is_answered_with_the_real_ones() {
        let message = layout().place("Pln!A1").unwrap_err().to_string();
        assert_eq!(message, "no sheet \"Pln\"; the sheets are: 'Old', 'Plan', '9', 'Q1', 'Totals'");
    }
}
