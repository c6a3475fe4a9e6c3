//! The tools that write cell values.

pub mod batch;
mod links;
pub mod rows;
pub mod split;

use gatehouse_sdk::{Error, Reply, Result, Value, args, context, json};

use self::rows::Rows;
use self::split::{PAYLOAD, Piece, Write};
use crate::a1::{self, Area, Reference, Span};
use crate::api;
use crate::layout::Ranges;
use crate::tools::{AppendValuesArgs, ClearValuesArgs, Input, UpdateRangeArgs};

pub fn update(args: UpdateRangeArgs) -> Result<Reply> {
    let rows = Rows::parse_plain(&args.values_json)?;
    let warning = rows.warning();
    let range = Ranges::default().normalise(&args.spreadsheet_id, &args.range)?;
    let write = Write::over(range, rows, args.major_dimension, PAYLOAD)?;
    let (id, is_split) = (&args.spreadsheet_id, write.pieces.len() > 1);
    let answers = send(id, &write, |piece, _| overwrite(id, &write, piece, args.input))
        .map_err(|stop| if is_split { stop.explain(id, &write) } else { stop.error })?;
    Ok(Reply::new(split::total(&answers)).warn(warning))
}

pub fn append(args: AppendValuesArgs) -> Result<Reply> {
    let rows = Rows::parse_plain(&args.values_json)?;
    let range = Ranges::default().normalise(&args.spreadsheet_id, &args.range)?;
    let write = Write::after(&range, rows)?;
    let (id, is_split) = (&args.spreadsheet_id, write.pieces.len() > 1);
    let mut table = None;
    let answers = send(id, &write, |piece, previous| {
        let mut answer: Value = api::call("sheets.spreadsheets.values.append", id)
            .param("range", previous.and_then(last_row).as_ref().unwrap_or(&piece.range))
            .param("valueInputOption", api::name(args.input))
            .param("insertDataOption", if args.insert_rows { "INSERT_ROWS" } else { "OVERWRITE" })
            .json_text(write.body(piece, false))
            .send_json()?;
        table.get_or_insert(answer["tableRange"].take());
        Ok(answer["updates"].take())
    })
    .map_err(|stop| if is_split { stop.explain(id, &write) } else { stop.error })?;
    let mut result = split::total(&answers);
    result["tableRange"] = table.into();
    Ok(Reply::new(api::compact(result)).warn(write.rows.warning()).warn(a1::title_warning(&args.range)))
}

pub fn clear(args: ClearValuesArgs) -> Result<Reply> {
    if args.ranges.iter().any(|range| range.trim().is_empty()) {
        return Err(Error::invalid_arguments("empty range in ranges"));
    }
    let mut known = Ranges::default();
    let ranges = args.ranges.iter().map(|range| known.normalise(&args.spreadsheet_id, range));
    let ranges = ranges.collect::<Result<Vec<_>>>()?;
    let cleared = api::call("sheets.spreadsheets.values.batchClear", &args.spreadsheet_id)
        .json(&json!({"ranges": ranges}))
        .send_json()
        .map_err(api::explain_range)?;
    Ok(Reply::new(cleared).warn(args.ranges.iter().find_map(|range| a1::title_warning(range))))
}

/// Sends one piece of a write.
pub fn overwrite(spreadsheet: &str, write: &Write, piece: &Piece, input: Input) -> Result<Value> {
    api::call("sheets.spreadsheets.values.update", spreadsheet)
        .param("range", &piece.range)
        .param("valueInputOption", api::name(input))
        .json_text(write.body(piece, false))
        .send_json()
}

/// A write that failed, and Google's answers to the pieces before.
pub struct Stop {
    error: Error,
    answers: Vec<Value>,
}

impl Stop {
    /// The error, with exactly which rows were written.
    pub fn explain(self, spreadsheet: &str, write: &Write) -> Error {
        let details = api::compact(json!({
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
