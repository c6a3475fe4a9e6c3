//! `sheets_read_range` and `sheets_batch_get_values`.

use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, context, json, output};

use super::table::{self, Table};
use super::unless_all_failed;
use crate::layout::Ranges;
use crate::tools::{BatchGetValuesArgs, DateRender, Dimension, ReadRangeArgs, Render};
use crate::{a1, api};

pub fn one(args: ReadRangeArgs) -> Result<Reply> {
    let request = api::call("sheets.spreadsheets.values.get", &args.spreadsheet_id)
        .param("range", Ranges::default().normalise(&args.spreadsheet_id, &args.range)?);
    let table: Table = rendered(request, args.render, args.major_dimension, args.date_render)
        .send_json()
        .map_err(api::explain_range)?;
    if context::saving() {
        // The lines go to the file as Google wrote them, so no cell is ever parsed.
        let text = serde_json::to_string(&table).expect("strings and JSON serialise");
        return Ok(Reply::new(json!({"range": table.range})).saved_as(text));
    }
    let warning = a1::title_warning(&args.range).filter(|_| table.values.is_empty());
    Ok(Reply::new(table.fitted(args.major_dimension)).warn(warning))
}

pub fn many(args: BatchGetValuesArgs) -> Result<Value> {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    // For each entry, its group and its place in it.
    let mut order = Vec::new();
    let mut known = Ranges::default();
    for (number, wanted) in args.ranges.iter().enumerate() {
        let id =
            args::given(&wanted.spreadsheet_id).or(args::given(&args.spreadsheet_id)).ok_or_else(|| {
                Error::usage(format!("ranges[{number}] names no spreadsheet"))
                    .with_hint("Give spreadsheet_id, there or beside ranges.")
            })?;
        let range = known.normalise(id, &wanted.range)?;
        let id = args::drive_id(id);
        let group = groups.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
            groups.push((id, Vec::new()));
            groups.len() - 1
        });
        order.push((group, groups[group].1.len()));
        groups[group].1.push(range);
    }
    let options = |request| rendered(request, args.render, args.major_dimension, args.date_render);
    let answers = unless_all_failed(table::read_all(&groups, options))?;
    Ok(output::largest(table::most_lines(answers.iter().flatten().flatten()), |lines| {
        let entry = |&(group, place): &(usize, usize)| {
            let (id, ranges) = &groups[group];
            let mut entry = match &answers[group] {
                Ok(tables) => tables[place].first(lines, args.major_dimension),
                Err(error) => json!({"range": ranges[place], "error": error.to_json()}),
            };
            entry["spreadsheetId"] = json!(id);
            entry
        };
        let entries: Vec<_> = order.iter().map(entry).collect();
        let truncated = entries.iter().any(|entry| entry["truncated"] == true);
        let mut result = api::compact(json!({"truncated": truncated.then_some(true)}));
        result["valueRanges"] = entries.into();
        result
    }))
}

/// Adds the options that differ from Google's defaults.
fn rendered(
    request: Request<'_>,
    render: Option<Render>,
    dimension: Dimension,
    dates: DateRender,
) -> Request<'_> {
    request
        .params("valueRenderOption", render.map(api::name))
        .params("majorDimension", (dimension == Dimension::Columns).then_some("COLUMNS"))
        .params("dateTimeRenderOption", (dates == DateRender::FormattedString).then_some("FORMATTED_STRING"))
}
