//! Inserting, deleting, hiding and resizing whole rows and columns.

use gatehouse_sdk::{Error, Result, Value, json};

use super::patch::Patch;
use super::{changed, nothing_to_change};
use crate::a1::Span;
use crate::api;
use crate::layout::{Layout, Place};
use crate::tools::{DeleteDimensionArgs, Dimension, InsertDimensionArgs, Neighbour, UpdateDimensionArgs};

/// Whole rows or columns of a sheet.
#[derive(Debug, PartialEq)]
struct Band {
    sheet_id: u32,
    dimension: Dimension,
    start: u32,
    end: u32,
    /// How many rows or columns the sheet has.
    extent: u32,
}

pub fn insert(args: InsertDimensionArgs) -> Result<Value> {
    change(&args.spreadsheet_id, &args.range, |band| {
        if band.start > band.extent {
            return Err(band.outside());
        }
        // The first row has no neighbour before it, and one past the last has none after.
        let before = band.start > 0 && (args.inherit == Neighbour::Before || band.start == band.extent);
        Ok(vec![json!({"insertDimension": {"range": band.to_json(), "inheritFromBefore": before}})])
    })
}

pub fn delete(args: DeleteDimensionArgs) -> Result<Value> {
    change(&args.spreadsheet_id, &args.range, |band| {
        band.clip()?;
        Ok(vec![json!({"deleteDimension": {"range": band.to_json()}})])
    })
}

pub fn update(args: UpdateDimensionArgs) -> Result<Value> {
    if args.size.is_some() && args.auto_fit {
        return Err(Error::usage("give size or auto_fit, not both"));
    }
    change(&args.spreadsheet_id, &args.range, |band| {
        band.clip()?;
        let patch = Patch::default().set("hiddenByUser", args.hidden).set("pixelSize", args.size);
        let set =
            patch.into_request("updateDimensionProperties", "properties", json!({"range": band.to_json()}));
        let fit = args.auto_fit.then(|| json!({"autoResizeDimensions": {"dimensions": band.to_json()}}));
        let requests: Vec<_> = set.into_iter().chain(fit).collect();
        if requests.is_empty() { Err(nothing_to_change()) } else { Ok(requests) }
    })
}

fn change(
    spreadsheet: &str,
    range: &str,
    build: impl FnOnce(&mut Band) -> Result<Vec<Value>>,
) -> Result<Value> {
    let layout = Layout::fetch(spreadsheet)?;
    let place = layout.place(range)?;
    let mut band = Band::of(place)?;
    let requests = build(&mut band)?;
    let area = place.area.first((band.end - band.start) as usize, band.dimension);
    if requests.iter().any(|request| request.get("autoResizeDimensions").is_some()) {
        let across = if band.dimension == Dimension::Rows { Dimension::Columns } else { Dimension::Rows };
        api::apply_and_echo(spreadsheet, requests, vec![area.first(1, across).on(&place.sheet.title)])?;
    } else {
        api::apply(spreadsheet, requests)?;
    }
    let mut result = changed(spreadsheet, Place { area, ..place });
    result["dimension"] = api::name(band.dimension).into();
    result["count"] = (band.end - band.start).into();
    Ok(result)
}

impl Band {
    fn of(Place { sheet, area }: Place) -> Result<Self> {
        let (dimension, start, end, extent) = match (area.rows, area.columns) {
            (Span { start, end: Some(end) }, Span::ALL) => (Dimension::Rows, start, end, sheet.rows),
            (Span::ALL, Span { start, end: Some(end) }) => (Dimension::Columns, start, end, sheet.columns),
            _ => {
                return Err(Error::usage("range must be whole rows or whole columns")
                    .with_hint("Write rows as Sheet1!5:7 or Sheet1!5:5, and columns as Sheet1!C:E."));
            }
        };
        Ok(Self { sheet_id: sheet.id, dimension, start, end, extent })
    }

    /// Leaves out what lies past the edge of the sheet.
    fn clip(&mut self) -> Result<()> {
        self.end = self.end.min(self.extent);
        if self.start < self.end { Ok(()) } else { Err(self.outside()) }
    }

    fn outside(&self) -> Error {
        let unit = api::name(self.dimension).to_lowercase();
        Error::usage(format!("range lies outside the sheet, which has {} {unit}", self.extent))
            .with_hint("sheets_get gives the size of each sheet.")
    }

    fn to_json(&self) -> Value {
        let dimension = api::name(self.dimension);
        json!({"sheetId": self.sheet_id, "dimension": dimension, "startIndex": self.start, "endIndex": self.end})
    }
}
