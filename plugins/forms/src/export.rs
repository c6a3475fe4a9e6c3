//! A form's responses in a new sheet. They are written `RAW`, so that Sheets evaluates and converts none of them.

use std::iter::{once, repeat, repeat_n};

use gatehouse_sdk::{Error, Request, Result, Value, args, context, drive, json};

use crate::responses::Table;
use crate::tools::ExportResponsesArgs;
use crate::{api, show};

/// Google's limits: UTF-16 units in a cell, and cells in a spreadsheet.
const MAX_CELL: usize = 50_000;
const MAX_CELLS: usize = 10_000_000;

/// Google advises requests of 2 MB at most.
const PIECE_BYTES: usize = 1_500_000;

pub fn run(args: ExportResponsesArgs) -> Result<Value> {
    let existing = args::given(&args.spreadsheet_id).map(args::drive_id);
    if existing.is_some() && args::given(&args.title).or(args::given(&args.parent)).is_some() {
        return Err(Error::usage("title and parent are for a new spreadsheet")
            .with_hint("Leave them out, or spreadsheet_id."));
    }
    let table = Table::read(&args.form_id, &args.since)?;
    let (mut spans, count) = (vec![1; table.header().len()], table.responses.len());
    for response in &table.responses {
        for (span, cell) in spans.iter_mut().zip(table.row(response)) {
            *span = pieces(cell).len().max(*span);
        }
    }
    let titles = table.header().into_iter().zip(&spans).flat_map(|(title, span)| {
        let continued = json!(format!("{} (continued)", title.as_str().unwrap_or_default()));
        once(title).chain(repeat_n(continued, span - 1))
    });
    let header: Vec<_> = titles.collect();
    let width = header.len();
    if width * (count + 2) > MAX_CELLS {
        return Err(Error::usage("the responses need more than a spreadsheet's 10,000,000 cells")
            .with_hint("Pass since."));
    }
    // Sheets does not let every row be frozen, so there is one to spare.
    let grid = json!({"rowCount": count + 2, "columnCount": width, "frozenRowCount": 1});
    let name = Some(args.sheet.trim()).filter(|name| !name.is_empty()).unwrap_or("Responses");
    let sheet = json!({"title": name, "gridProperties": grid});
    let title = args::given(&args.title)
        .map_or_else(|| format!("{} (responses)", show::title(&table.form)), str::to_owned);

    context::begin_steps();
    let folder = args::parent_folder(&args.parent).filter(|_| existing.is_none());
    let id = match (existing, &folder) {
        (Some(id), _) => edit(id, json!({"addSheet": {"properties": sheet}})).map(|()| id.to_owned())?,
        (_, Some(folder)) => api::create_in(folder, &title, drive::SHEET)?,
        (None, None) => {
            let made: Value = Request::google("sheets.spreadsheets.create")
                .json(&json!({"properties": {"title": title}, "sheets": [{"properties": sheet}]}))
                .send_json()?;
            api::made_id(&made["spreadsheetId"])?
        }
    };
    let rows = table.responses.iter().map(|response| {
        let cells = table.row(response).into_iter().zip(&spans);
        cells.flat_map(|(cell, span)| pieces(cell).into_iter().chain(repeat(json!(""))).take(*span)).collect()
    });
    let rows = once(Value::from(header)).chain(rows).map(|row| row.to_string());
    let shaped = if folder.is_some() { reshape(&id, sheet) } else { Ok(()) };
    shaped.and_then(|()| append(&id, name, rows)).map_err(|error| {
        let context = format!("the sheet was added to spreadsheet {id}, but filling it failed");
        error.context(context).with_details(json!({"spreadsheetId": id}))
    })?;
    let url = format!("https://docs.google.com/spreadsheets/d/{id}/edit");
    Ok(json!({"spreadsheetId": id, "url": url, "sheet": name, "count": count}))
}

/// A value in as many cells as it needs.
fn pieces(value: Value) -> Vec<Value> {
    let Some(text) = value.as_str().filter(|text| text.len() > MAX_CELL) else { return vec![value] };
    let (mut pieces, mut start, mut units) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        if units + letter.len_utf16() > MAX_CELL {
            pieces.push(text[start..at].into());
            (start, units) = (at, 0);
        }
        units += letter.len_utf16();
    }
    pieces.push(text[start..].into());
    pieces
}

fn edit(id: &str, request: Value) -> Result<()> {
    let call = Request::google("sheets.spreadsheets.batchUpdate").param("spreadsheetId", id);
    call.json(&json!({"requests": [request]})).send().map(drop)
}

/// Gives these properties to the sheet that Drive put in a new spreadsheet.
fn reshape(id: &str, mut sheet: Value) -> Result<()> {
    let read = Request::google("sheets.spreadsheets.get").param("spreadsheetId", id);
    let blank: Value = read.param("fields", "sheets.properties.sheetId").send_json()?;
    sheet["sheetId"] = blank["sheets"][0]["properties"]["sheetId"].as_i64().unwrap_or(0).into();
    let fields = "title,gridProperties.frozenRowCount";
    edit(id, json!({"updateSheetProperties": {"properties": sheet, "fields": fields}}))
}

/// Each of `rows` is a JSON array.
fn append(id: &str, sheet: &str, rows: impl Iterator<Item = String>) -> Result<()> {
    let mut rows = rows.peekable();
    while let Some(mut piece) = rows.next() {
        while let Some(row) = rows.next_if(|row| piece.len() + row.len() < PIECE_BYTES) {
            piece.extend([",", &row]);
        }
        Request::google("sheets.spreadsheets.values.append")
            .param("spreadsheetId", id)
            .param("range", format!("'{}'!A1", sheet.replace('\'', "''")))
            .param("valueInputOption", "RAW")
            .json_text(format!(r#"{{"values":[{piece}]}}"#))
            .send()?;
    }
    Ok(())
}
