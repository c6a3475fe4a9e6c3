//! `sheets_read_range` and `sheets_batch_get_values`.

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Reply, Result, Value, args, context, json, output};
use serde::Serialize;

use super::marks::{self, Marks};
use super::page::{self, Page, Wanted};
use super::table::{self, Table, View};
use super::{records, small, unless_all_failed};
use crate::ranges::Ranges;
use crate::tools::{BatchGetValuesArgs, ReadRangeArgs};

pub fn one(args: ReadRangeArgs) -> Result<Reply> {
    let (id, dimension) = (args::drive_id(&args.spreadsheet_id), args.major_dimension);
    let view = View { render: args.render, dimension, dates: args.date_render };
    let range = Ranges::default().normalise(&args.spreadsheet_id, &args.range)?;
    if args.records || args.where_.is_some() || args.header_row.is_some() {
        return records::run(&args, &range, view);
    }
    if context::saving() {
        return Ok(saved(id, &view.get(id, &range)?, view));
    }
    let wanted = [(id, vec![range.clone()])];
    let marked = |page: &Page, lines: usize, marks: &Marks| {
        let mut result = page.first(lines, dimension);
        marks.annotate(&mut result, id, &page.table, dimension);
        result
    };
    // gog's form takes the values from gog's request, and so needs a second one for the marks.
    if small::are_small(&wanted) && context::setting("gog_form").as_deref() != Some("true") {
        let Some((mut tables, marks)) = small::read(&wanted, view)? else {
            return Ok(Reply::new(view.get(id, &range)?.fitted(dimension)).warn([marks::UNCHECKED]));
        };
        let page = Page::whole(tables.remove(0).remove(0));
        if marks.is_empty() {
            return Ok(page.table.fitted(dimension).into());
        }
        return Ok(output::largest(page.table.values.len(), |lines| marked(&page, lines, &marks)).into());
    }
    let get = |range: &String| view.get(id, range);
    let fetch = |wanted: &Wanted| wanted.iter().map(|(_, ranges)| ranges.iter().map(get).collect()).collect();
    let page = page::read(&wanted, dimension, fetch).remove(0)?.remove(0);
    let most = page.table.lines_within(context::output_budget());
    Ok(marks::largest(&[(id, &page.table)], most, dimension, |lines, marks| marked(&page, lines, marks)))
}

/// The lines go to the file as Google wrote them, so only those with a mark are ever parsed.
fn saved(id: &str, table: &Table, view: View) -> Reply {
    #[derive(Serialize)]
    struct File<'a> {
        #[serde(flatten)]
        table: &'a Table,
        #[serde(flatten)]
        marks: Value,
    }
    let marks = Marks::of_tables(&[(id, table)], usize::MAX, view.dimension);
    let file = File { table, marks: marks.on(id, table, usize::MAX, view.dimension) };
    let text = serde_json::to_string(&file).expect("strings and JSON serialise");
    Reply::new(json!({"range": table.range})).saved_as(text).warn(marks.warning())
}

pub fn many(args: BatchGetValuesArgs) -> Result<Reply> {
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
    let dimension = args.major_dimension;
    let view = View { render: args.render, dimension, dates: args.date_render };
    let (answers, known) = match small::are_small(&groups).then(|| small::read(&groups, view)).transpose()? {
        Some(Some((tables, marks))) => (
            tables.into_iter().map(|own| Ok(own.into_iter().map(Page::whole).collect())).collect(),
            Some(marks),
        ),
        _ => {
            let fetch = |wanted: &Wanted| table::read_all(wanted, |request| view.ask(request));
            (unless_all_failed(page::read(&groups, dimension, fetch))?, None)
        }
    };
    let tables: Vec<_> = order
        .iter()
        .filter_map(|&(group, place)| Some((groups[group].0, &answers[group].as_ref().ok()?[place].table)))
        .collect();
    let most = table::most_lines(tables.iter().map(|(_, table)| *table));
    let build = |lines: usize, marks: &Marks| {
        let entry = |&(group, place): &(usize, usize)| {
            let (id, ranges) = &groups[group];
            let mut entry = match &answers[group] {
                Ok(pages) => {
                    let mut entry = pages[place].first(lines, dimension);
                    marks.annotate(&mut entry, id, &pages[place].table, dimension);
                    entry
                }
                Err(error) => json!({"range": ranges[place], "error": error.to_json()}),
            };
            entry["spreadsheetId"] = json!(id);
            entry
        };
        let entries: Vec<_> = order.iter().map(entry).collect();
        let truncated = entries.iter().any(|entry| entry["truncated"] == true);
        let mut result = without_nulls(json!({"truncated": truncated.then_some(true)}));
        result["valueRanges"] = entries.into();
        result
    };
    Ok(match known {
        Some(marks) => output::largest(most, |lines| build(lines, &marks)).into(),
        None => marks::largest(&tables, most, dimension, build),
    })
}
