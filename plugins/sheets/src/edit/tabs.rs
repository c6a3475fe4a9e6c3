//! Adding, copying, changing and deleting sheets.

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Result, Value, args, context, json};

use super::color::color_change;
use super::nothing_to_change;
use super::patch::Patch;
use crate::api;
use crate::layout::{Layout, Sheet};
use crate::tools::{AddSheetArgs, CopySheetArgs, DeleteSheetArgs, UpdateSheetArgs};

pub fn add(args: AddSheetArgs) -> Result<Value> {
    let grid = without_nulls(json!({"rowCount": args.rows, "columnCount": args.columns}));
    let grid = (args.rows.is_some() || args.columns.is_some()).then_some(grid);
    let properties =
        without_nulls(json!({"title": args.title.trim(), "index": args.index, "gridProperties": grid}));
    Ok(report(&args.spreadsheet_id, &add_sheet(&args.spreadsheet_id, properties)?))
}

/// Adds a sheet with Google's `SheetProperties`.
pub fn add_sheet(spreadsheet: &str, properties: Value) -> Result<Sheet> {
    let replies = api::apply(spreadsheet, [json!({"addSheet": {"properties": properties}})])?;
    Ok(Sheet::of(&replies[0]["addSheet"]["properties"]))
}

pub fn copy(args: CopySheetArgs) -> Result<Value> {
    let home = args::drive_id(&args.spreadsheet_id);
    let layout = Layout::fetch(home)?;
    let (source, title) = (layout.sheet(&args.sheet)?, args::given(&args.title));
    let Some(destination) =
        args::given(&args.dest_spreadsheet_id).map(args::drive_id).filter(|id| *id != home)
    else {
        let index = args.index.unwrap_or(source.index + 1);
        let request = without_nulls(
            json!({"sourceSheetId": source.id, "insertSheetIndex": index, "newSheetName": title}),
        );
        let replies = api::apply(home, [json!({"duplicateSheet": request})])?;
        return Ok(report(home, &Sheet::of(&replies[0]["duplicateSheet"]["properties"])));
    };
    if title.is_some() || args.index.is_some() {
        context::begin_steps();
    }
    let properties = api::call("sheets.spreadsheets.sheets.copyTo", home)
        .param("sheetId", source.id)
        .json(&json!({"destinationSpreadsheetId": destination}))
        .send_json()?;
    let mut copy = Sheet::of(&properties);
    // The copy arrives last, so it can only move forward.
    let index = args.index.filter(|index| *index < copy.index);
    if let Some(request) =
        Patch::default().set("title", title).set("index", index).into_sheet_request(copy.id)
    {
        api::apply(destination, [request]).map_err(|error| {
            error
                .context(format!("the copy was made as sheet {}, but not renamed or moved", copy.id))
                .with_hint("Finish with sheets_update_sheet rather than copying again.")
                .with_details(report(destination, &copy))
        })?;
        copy.index = index.unwrap_or(copy.index);
        copy.title = title.map_or(copy.title, str::to_owned);
    }
    Ok(report(destination, &copy))
}

pub fn update(args: UpdateSheetArgs) -> Result<Value> {
    let title = args::given(&args.title);
    let patch = Patch::default()
        .set("title", title)
        .set("hidden", args.hidden)
        .set("gridProperties.frozenRowCount", args.frozen_rows)
        .set("gridProperties.frozenColumnCount", args.frozen_columns)
        .set("gridProperties.hideGridlines", args.show_gridlines.map(|show| !show))
        .set("tabColorStyle", color_change(&args.color)?)
        .set("rightToLeft", args.right_to_left);
    let layout = Layout::fetch(&args.spreadsheet_id)?;
    let sheet = layout.sheet(&args.sheet)?;
    let index = args.index.map(|index| index.min(layout.sheets.len() as u32 - 1));
    // Google counts positions as they are before the move.
    let patch = patch.set("index", index.map(|index| index + u32::from(index > sheet.index)));
    api::apply(&args.spreadsheet_id, [patch.into_sheet_request(sheet.id).ok_or_else(nothing_to_change)?])?;
    let after = Sheet {
        title: title.unwrap_or(&sheet.title).to_owned(),
        index: index.unwrap_or(sheet.index),
        hidden: args.hidden.unwrap_or(sheet.hidden),
        ..*sheet
    };
    Ok(report(&args.spreadsheet_id, &after))
}

pub fn delete(args: DeleteSheetArgs) -> Result<Value> {
    let layout = Layout::fetch(&args.spreadsheet_id)?;
    let sheet = layout.sheet(&args.sheet)?;
    if layout.sheets.iter().all(|other| other.hidden || other.id == sheet.id) {
        return Err(Error::failed("the last visible sheet cannot be deleted")
            .with_hint("Add or show another sheet first, or empty this one with sheets_clear_values."));
    }
    api::apply(&args.spreadsheet_id, [json!({"deleteSheet": {"sheetId": sheet.id}})])?;
    let id = args::drive_id(&args.spreadsheet_id);
    Ok(json!({"spreadsheetId": id, "sheetId": sheet.id, "title": sheet.title, "deleted": true}))
}

fn report(spreadsheet: &str, sheet: &Sheet) -> Value {
    let mut result = sheet.to_json();
    result["spreadsheetId"] = args::drive_id(spreadsheet).into();
    result
}
