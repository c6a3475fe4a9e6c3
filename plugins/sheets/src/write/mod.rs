//! The tools that write cell values.

pub mod batch;
mod landing;
mod links;
pub mod rows;
pub mod split;
mod strays;
pub mod typed;

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, json};

use self::rows::Rows;
use self::split::{PAYLOAD, Piece, Write};
use self::strays::Strays;
use crate::a1::{Area, Reference, Span};
use crate::api;
use crate::ranges::Ranges;
use crate::tools::{AppendValuesArgs, ClearValuesArgs, Input, UpdateRangeArgs};

pub fn update(args: UpdateRangeArgs) -> Result<Reply> {
    let rows = Rows::parse_plain(&args.values_json, args.input)?;
    let warnings = rows.warnings();
    let (id, mut strays) = (&args.spreadsheet_id, Strays::default());
    let range = Ranges::default().for_overwriting(id, &args.range)?;
    let write = Write::over(range, rows, args.major_dimension, PAYLOAD)?;
    let answers = send(id, &write, |piece, _| {
        let echo = strays::are_possible(&write, piece, args.input);
        let mut answer: Value = overwrite(id, &write, piece, args.input)
            .params("includeValuesInResponse", echo.then_some(true))
            .params("responseValueRenderOption", echo.then_some("FORMULA"))
            .send_json()?;
        strays.find(&write, piece, &mut answer["updatedData"].take());
        Ok(answer)
    })
    .map_err(|stop| if write.pieces.len() > 1 { stop.explain(id, &write) } else { stop.error })?;
    let result = split::total(&answers);
    strays.remove(id).map_err(|error| error.with_details(result.clone()))?;
    Ok(Reply::new(result).warn(warnings))
}

pub fn append(args: AppendValuesArgs) -> Result<Reply> {
    let rows = Rows::parse_plain(&args.values_json, args.input)?;
    let (id, mut strays) = (&args.spreadsheet_id, Strays::default());
    let mut known = Ranges::default();
    let range = known.normalise(id, &args.range)?;
    let write = Write::after(&landing::checked(id, range, &mut known)?, rows)?;
    let mut table = None;
    let answers = send(id, &write, |piece, previous| {
        let echo = strays::are_possible(&write, piece, args.input);
        let mut answer: Value = api::call("sheets.spreadsheets.values.append", id)
            .param("range", previous.and_then(last_row).as_ref().unwrap_or(&piece.range))
            .param("valueInputOption", api::name(args.input))
            .param("insertDataOption", if args.insert_rows { "INSERT_ROWS" } else { "OVERWRITE" })
            .params("includeValuesInResponse", echo.then_some(true))
            .params("responseValueRenderOption", echo.then_some("FORMULA"))
            .json_text(write.body(piece, false))
            .send_json()?;
        table.get_or_insert(answer["tableRange"].take());
        strays.find(&write, piece, &mut answer["updates"]["updatedData"].take());
        Ok(answer["updates"].take())
    })
    .map_err(|stop| if write.pieces.len() > 1 { stop.explain(id, &write) } else { stop.error })?;
    let mut result = split::total(&answers);
    strays.remove(id).map_err(|error| error.with_details(result.clone()))?;
    result["tableRange"] = table.into();
    Ok(Reply::new(without_nulls(result)).warn(write.rows.warnings()))
}

pub fn clear(args: ClearValuesArgs) -> Result<Value> {
    if args.ranges.iter().any(|range| range.trim().is_empty()) {
        return Err(Error::invalid_arguments("empty range in ranges"));
    }
    let mut known = Ranges::default();
    let ranges = args.ranges.iter().map(|range| known.for_overwriting(&args.spreadsheet_id, range));
    let ranges = ranges.collect::<Result<Vec<_>>>()?;
    api::call("sheets.spreadsheets.values.batchClear", &args.spreadsheet_id)
        .json(&json!({"ranges": ranges}))
        .send_json()
        .map_err(api::explain_range)
}

/// The request for one piece of a write.
pub fn overwrite(spreadsheet: &str, write: &Write, piece: &Piece, input: Input) -> Request<'static> {
    api::call("sheets.spreadsheets.values.update", spreadsheet)
        .param("range", &piece.range)
        .param("valueInputOption", api::name(input))
        .json_text(write.body(piece, false))
}

/// A write that failed, and Google's answers to the pieces before.
pub struct Stop {
    error: Error,
    answers: Vec<Value>,
}

impl Stop {
    /// The error, with exactly which rows were written.
    pub fn explain(self, spreadsheet: &str, write: &Write) -> Error {
        let details = without_nulls(json!({
            "spreadsheetId": args::drive_id(spreadsheet),
            "updatedRange": split::total(&self.answers)["updatedRange"],
        }));
        write.stopped_at(&write.pieces[self.answers.len()].rows, self.error, details)
    }
}

/// Sends the pieces in order until one fails. `request` also gets the answer to the piece before.
pub fn send(
    spreadsheet: &str,
    write: &Write,
    mut request: impl FnMut(&Piece, Option<&Value>) -> Result<Value>,
) -> Result<Vec<Value>, Stop> {
    if write.pieces.len() > 1 {
        context::begin_steps();
    }
    let mut answers = Vec::new();
    for piece in &write.pieces {
        match request(piece, answers.last()) {
            Ok(answer) => answers.push(answer),
            Err(error) => return Err(Stop { error: api::explain_range(error), answers }),
        }
        report(spreadsheet, piece.rows.end, write.rows.height());
    }
    Ok(answers)
}

/// Names the spreadsheet, since a call that is cut short leaves no other word of a new one.
pub fn report(spreadsheet: &str, written: usize, rows: usize) {
    let message = format!("rows written to spreadsheet {}", args::drive_id(spreadsheet));
    context::progress(written as u64, Some(rows as u64), Some(&message));
}

/// The last row that a piece wrote, which is where the next one looks for the table.
fn last_row(answer: &Value) -> Option<String> {
    let Reference::Cells { sheet, area } = Reference::parse(answer["updatedRange"].as_str()?) else {
        return None;
    };
    Some(Area { rows: Span::sized(area.rows.end? - 1, 1), ..area }.on(&sheet?))
}
