//! `sheets_batch_update_values`.

use std::collections::BTreeSet;

use gatehouse_sdk::value::items;
use gatehouse_sdk::{Error, Reply, Result, Value, args, context, json, output};

use super::links::LinkedCell;
use super::rows::Rows;
use super::split::{self, PAYLOAD, Piece, Write, fill_requests};
use super::strays::{self, Strays};
use crate::api;
use crate::layout::Layout;
use crate::ranges::Ranges;
use crate::tools::{BatchUpdateValuesArgs, Dimension, Input, Render, ValueUpdate};

struct Update {
    write: Write,
    linked: Vec<LinkedCell>,
}

/// A piece with the number of its update.
type Part<'a> = (usize, &'a Piece);

pub fn run(args: BatchUpdateValuesArgs) -> Result<Reply> {
    let (mut updates, mut warnings, mut known) = (Vec::new(), BTreeSet::new(), Ranges::default());
    for (number, given) in args.updates.iter().enumerate() {
        let range = known.for_overwriting(&args.spreadsheet_id, &given.range)?;
        let update = plan(given, range, args.input, &mut warnings);
        updates.push(update.map_err(|error| error.context(format!("updates[{number}]")))?);
    }
    let link_requests = link_requests(&args, &updates)?;
    let mut strays = Strays::default();
    let answers = write_values(&args, &updates, &mut strays)?;
    strays.remove(&args.spreadsheet_id)?;
    let result = summary(&updates, &answers, args.include_values);
    for run in fill_requests(link_requests.iter().map(|request| request.to_string().len())) {
        api::apply(&args.spreadsheet_id, link_requests[run.clone()].to_vec()).map_err(|error| {
            let (done, all) = (run.start, link_requests.len());
            error
                .context(format!("every value was written, but only {done} of {all} cells got their links"))
                .with_details(summary(&updates, &answers, false))
        })?;
    }
    if args.include_values && !output::fits(&result) {
        let mut short = summary(&updates, &answers, false);
        short["truncated"] = true.into();
        short["hint"] = "The stored values are too many to echo. Read them with sheets_read_range.".into();
        return Ok(Reply::new(short).warn(warnings));
    }
    Ok(Reply::new(result).warn(warnings))
}

fn plan(
    given: &ValueUpdate,
    range: String,
    input: Input,
    warnings: &mut BTreeSet<&'static str>,
) -> Result<Update> {
    let mut linked = Vec::new();
    // The text goes in with the plain values, so that it is there even if linking it fails.
    let rows = Rows::parse(&given.values_json, input, |line, place, runs| {
        let (row, column) =
            if given.major_dimension == Dimension::Rows { (line, place) } else { (place, line) };
        let text = linked.push_mut(LinkedCell::parse(row, column, runs)?).text();
        let as_text = if input == Input::UserEntered && !text.is_empty() { "'" } else { "" };
        Ok(json!(format!("{as_text}{text}")).to_string())
    })?;
    warnings.extend(rows.warnings());
    Ok(Update { write: Write::over(range, rows, given.major_dimension, PAYLOAD)?, linked })
}

fn link_requests(args: &BatchUpdateValuesArgs, updates: &[Update]) -> Result<Vec<Value>> {
    let mut requests = Vec::new();
    if updates.iter().any(|update| !update.linked.is_empty()) {
        let layout = Layout::fetch(&args.spreadsheet_id)?;
        for (given, update) in
            args.updates.iter().zip(updates).filter(|(_, update)| !update.linked.is_empty())
        {
            let place = layout.place_as_google(&given.range)?;
            requests.extend(update.linked.iter().map(|cell| cell.request(place)));
        }
    }
    Ok(requests)
}

/// Sends the pieces in as few requests as will hold them, and gives the answers for each update.
fn write_values(
    args: &BatchUpdateValuesArgs,
    updates: &[Update],
    strays: &mut Strays,
) -> Result<Vec<Vec<Value>>> {
    let numbered = updates.iter().enumerate();
    let parts: Vec<Part> = numbered
        .flat_map(|(number, update)| update.write.pieces.iter().map(move |piece| (number, piece)))
        .collect();
    let body = |(number, piece): &Part| updates[*number].write.body(piece, true);
    let mut options = format!(r#""valueInputOption":"{}""#, api::name(args.input));
    let may_stray = |(number, piece): &Part| strays::are_possible(&updates[*number].write, piece, args.input);
    if args.include_values || parts.iter().any(may_stray) {
        let asked = args.include_values.then(|| args.render.unwrap_or(Render::FormattedValue));
        let render = api::name(asked.unwrap_or(Render::Formula));
        options += &format!(r#","includeValuesInResponse":true,"responseValueRenderOption":"{render}""#);
    }
    let mut answers = vec![Vec::new(); updates.len()];
    let (mut written, rows) = (0, row_count(&parts));
    let runs = fill_requests(parts.iter().map(|part| body(part).len()));
    if runs.len() > 1 || updates.iter().any(|update| !update.linked.is_empty()) {
        context::begin_steps();
    }
    for run in runs {
        let sent = &parts[run];
        let data = sent.iter().map(body).collect::<Vec<_>>().join(",");
        let answer: Value = api::call("sheets.spreadsheets.values.batchUpdate", &args.spreadsheet_id)
            .json_text(format!(r#"{{{options},"data":[{data}]}}"#))
            .send_json()
            .map_err(api::explain_range)
            .map_err(
                |error| if sent.len() < parts.len() { stopped(args, updates, sent, error) } else { error },
            )?;
        for (part @ (number, piece), response) in sent.iter().zip(items(&answer["responses"])) {
            let mut response = response.clone();
            if may_stray(part) {
                strays.find(&updates[*number].write, piece, &mut response["updatedData"]);
            }
            if !args.include_values {
                response["updatedData"].take();
            }
            answers[*number].push(response);
        }
        written += row_count(sent);
        super::report(&args.spreadsheet_id, written, rows);
    }
    Ok(answers)
}

fn row_count(parts: &[Part]) -> usize {
    parts.iter().map(|(_, piece)| piece.rows.len()).sum()
}

/// Says how far the updates got before the request that carried `sent`.
fn stopped(args: &BatchUpdateValuesArgs, updates: &[Update], sent: &[Part], error: Error) -> Error {
    let ((number, piece), (last, _)) = (sent[0], sent[sent.len() - 1]);
    let mut details =
        json!({"spreadsheetId": args::drive_id(&args.spreadsheet_id), "updatesWritten": number});
    let later = if error.outcome_unknown() && last > number {
        details["updatesUncertainThrough"] = last.into();
        format!("those after it up to updates[{last}] may have been")
    } else {
        "none after it".to_owned()
    };
    let end = sent.iter().filter(|(other, _)| *other == number).map(|(_, piece)| piece.rows.end).max();
    let error = updates[number].write.stopped_at(&(piece.rows.start..end.unwrap_or(0)), error, details);
    error.context(format!("the updates before updates[{number}] were written, {later}; in updates[{number}]"))
}

fn summary(updates: &[Update], answers: &[Vec<Value>], with_values: bool) -> Value {
    let response = |(update, answers): (&Update, &Vec<Value>)| {
        let mut response = split::total(answers);
        if with_values {
            let echoes = update.write.pieces.iter().zip(answers);
            let rows = echoes
                .flat_map(|(piece, answer)| items(&answer["updatedData"]["values"]).iter().skip(piece.skip));
            response["values"] = rows.cloned().collect();
        }
        response
    };
    let responses: Vec<_> = updates.iter().zip(answers).map(response).collect();
    let cells: u32 = responses.iter().map(|response| api::number(&response["updatedCells"])).sum();
    json!({"totalUpdatedCells": cells, "responses": responses})
}
