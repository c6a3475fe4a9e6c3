//! `sheets_read_range` with `records`: each row under its column headers.

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Reply, Result, Value, args, context, json, output};
use serde_json::Map;

use super::marks::Marks;
use super::table::{Table, View};
use crate::a1::{Area, Reference, Span};
use crate::header::{self, Header, SEARCHED_ROWS};
use crate::tools::{Dimension, ReadRangeArgs};

/// The rows of the first request for a range with an end. Each further one asks for twice as many.
const FIRST_ROWS: u32 = 1000;

/// Reads a range from the top down, in growing parts.
struct Reader<'a> {
    id: &'a str,
    view: View,
    title: String,
    /// The range, as far as the sheet is known to reach.
    area: Area,
    /// The row after those that were fetched, unless the range has ended.
    next: Option<u32>,
    height: u32,
}

pub fn run(args: &ReadRangeArgs, range: &str, view: View) -> Result<Reply> {
    if view.dimension != Dimension::Rows {
        return Err(Error::usage("records are rows").with_hint("Leave out major_dimension."));
    }
    let wanted: Map<String, Value> = serde_json::from_str(args.where_.as_deref().unwrap_or("{}"))
        .ok()
        .filter(|wanted: &Map<_, _>| wanted.values().all(|value| !value.is_array() && !value.is_object()))
        .ok_or_else(|| {
            Error::usage("where takes one value for each column")
                .with_hint(r#"Write it as {"Status": "Open"}."#)
        })?;
    let (mut reader, mut table) = Reader::start(args::drive_id(&args.spreadsheet_id), range, view)?;
    let (mut top, left) = (reader.area.rows.start, reader.area.columns.start);
    let (header_row, cells) = match args.header_row.map(|number| number.saturating_sub(1)) {
        Some(row) => (row, reader.rows(Span::sized(row, 1))?.lines().next().unwrap_or_default()),
        None => {
            let mut first: Vec<_> = table.lines().take(SEARCHED_ROWS).collect();
            let names: Vec<_> = wanted.keys().map(String::as_str).collect();
            let Some(found) = header::find(&first, &names) else {
                if table.lines().any(|cells| header::filled(&cells) > 0) || reader.next.is_some() {
                    return Err(Error::usage(format!(
                        "the first {SEARCHED_ROWS} rows of the range have no header"
                    ))
                    .with_hint("Give header_row."));
                }
                return Ok(json!({"range": table.range, "records": [], "count": 0}).into());
            };
            (top + found as u32, first.swap_remove(found))
        }
    };
    let header = Header::of(&cells, left);
    let filters =
        wanted.iter().map(|(name, value)| Ok((header.place(name)?, value))).collect::<Result<Vec<_>>>()?;

    let (mut names, mut records, mut size, budget) = (Vec::new(), Vec::new(), 0, context::output_budget());
    // The first row that has not been looked at, if the page filled up before the range ended.
    let mut rest = None;
    'parts: loop {
        for (row, cells) in (top..).zip(table.lines()).filter(|(row, _)| *row > header_row) {
            let matches =
                |(place, value): &(usize, &Value)| is_match(cells.get(*place).unwrap_or_default(), value);
            if header::filled(&cells) == 0 || !filters.iter().all(matches) {
                continue;
            }
            if size > budget {
                rest = Some(row);
                break 'parts;
            }
            names.extend((names.len()..cells.len()).map(|place| header.name(place)));
            let cells = cells.into_iter().enumerate().filter(|(_, cell)| *cell != "");
            let values: Map<_, _> = cells.map(|(place, cell)| (names[place].clone(), cell)).collect();
            size += values.iter().map(|(_, cell)| cell.to_string().len() as u64).sum::<u64>();
            records.push((row, values));
        }
        let Some(next) = reader.next else { break };
        (top, table) = (next, reader.part(next)?);
    }

    let Reader { id, title, area, .. } = reader;
    let marked = |count: usize, marks: &Marks| {
        let record = |(row, values): &(u32, Map<String, Value>)| {
            let cells =
                (left..).zip(&names).filter_map(|(column, name)| Some((column, name, values.get(name)?)));
            let mut record = json!({"row": row + 1, "values": values});
            marks.annotate_record(&mut record, id, &title, *row, cells);
            record
        };
        let next = records.get(count).map(|(row, _)| *row).or(rest);
        without_nulls(json!({
            "range": area.on(&title),
            "headerRow": header_row + 1,
            "columnNames": header.labelled().map(|place| header.name(place)).collect::<Value>(),
            "records": records[..count].iter().map(record).collect::<Value>(),
            "count": count,
            "truncated": next.map(|_| true),
            "nextRange": next.map(|start| Area { rows: Span { start, ..area.rows }, ..area }.on(&title)),
            "hint": next.map(|_| format!("Read nextRange with header_row={} for the rest.", header_row + 1)),
        }))
    };
    let mut most = 0;
    output::largest(records.len(), |count| {
        most = count;
        marked(count, &Marks::default())
    });
    let rows = records[..most].iter().map(|(row, _)| Area { rows: Span::sized(*row, 1), ..area });
    let marks = Marks::around(id, [(title.as_str(), rows.collect())]);
    Ok(Reply::new(output::largest(most, |count| marked(count, &marks))).warn(marks.warning()))
}

/// Equal as text, apart from spaces at the ends. A number also equals its other spellings, such as `1,200.00`.
fn is_match(cell: &Value, wanted: &Value) -> bool {
    let shown = header::text(cell);
    let amount = || {
        let digits = shown.trim_matches(|sign: char| "$£€¥ \u{a0}".contains(sign));
        crate::numbers::read(digits, crate::tools::Decimal::Point)?.parse::<f64>().ok()
    };
    shown == header::text(wanted) || wanted.as_f64().is_some_and(|number| amount() == Some(number))
}

impl<'a> Reader<'a> {
    /// Only a range with an end comes in parts. An open one or a name is fetched whole, once.
    fn start(id: &'a str, range: &str, view: View) -> Result<(Self, Table)> {
        let long = match Reference::parse(range) {
            Reference::Cells { sheet, area } if area.rows.count() > Some(FIRST_ROWS) => Some((sheet, area)),
            _ => None,
        };
        let asked = long.as_ref().map(|(sheet, area)| {
            area.first(FIRST_ROWS as usize + 1, Dimension::Rows).in_sheet(sheet.as_deref())
        });
        let mut table = view.get(id, asked.as_deref().unwrap_or(range))?;
        let (title, area) = table.place().ok_or_else(|| Error::upstream("Google's answer names no range"))?;
        let mut reader = Self { id, view, title, area, next: None, height: FIRST_ROWS };
        if let Some((_, whole)) = long {
            reader.area.rows.end = whole.rows.end;
            reader.advance(&mut table);
        }
        Ok((reader, table))
    }

    fn rows(&self, rows: Span) -> Result<Table> {
        self.view.get(self.id, &Area { rows, ..self.area }.on(&self.title))
    }

    fn part(&mut self, start: u32) -> Result<Table> {
        self.height = self.height.saturating_mul(2);
        let end = Span::sized(start, self.height as usize + 1).end.min(self.area.rows.end);
        let mut table = self.rows(Span { start, end })?;
        self.advance(&mut table);
        Ok(table)
    }

    /// A part asks for one row more than it uses, which shows whether the sheet goes on.
    fn advance(&mut self, table: &mut Table) {
        let rows = table.place().map(|(_, area)| area.rows).unwrap_or_default();
        self.next = (rows.count() > Some(self.height)).then(|| rows.start + self.height);
        table.values.truncate(self.height as usize);
    }
}
