//! `sheets_upsert_rows`.

mod extend;
mod keys;
mod table;

use std::collections::{BTreeMap, HashMap};

use gatehouse_sdk::value::{text, without_nulls};
use gatehouse_sdk::{Error, Reply, Result, Value, args, context, fetch_all, json, output};
use serde_json::Map;

use self::extend::NewRows;
use self::keys::Keys;
use self::table::{Grid, Table};
use crate::a1::{Area, Reference, Span};
use crate::layout::{Layout, Place, Sheet};
use crate::read::table::Table as Values;
use crate::tools::{AppendValuesArgs, BatchUpdateValuesArgs, Dimension, Input, UpsertRowsArgs, ValueUpdate};
use crate::write::{self, typed};
use crate::{api, header};

/// A row's new values, by the sheet's column.
type Cells = BTreeMap<u32, Value>;

#[derive(Default)]
struct Plan {
    updates: BTreeMap<u32, Cells>,
    additions: Vec<Cells>,
    unchanged: usize,
}

pub fn run(args: UpsertRowsArgs) -> Result<Reply> {
    let id = args::drive_id(&args.spreadsheet_id);
    let rows: Vec<Map<String, Value>> = serde_json::from_str(&args.rows)
        .map_err(|_| Error::invalid_arguments("rows must be a list of objects"))?;
    let mut layout = Layout::fetch(&args.spreadsheet_id)?;
    if let Some(sheet) = args::given(&args.sheet) {
        layout.linked = Some(layout.sheet(sheet)?.id);
    }
    let Place { sheet, mut area } = match args::given(&args.range) {
        Some(range) => layout.place(range)?,
        None => Place { sheet: layout.implied()?, area: Area::default() },
    };
    if area.is_cell() {
        (area.rows.end, area.columns.end) = (None, None);
    }
    let grid = read(id, sheet)?;
    let mut names: Vec<_> = rows.iter().flat_map(Map::keys).chain([&args.key]).map(String::as_str).collect();
    names.sort_unstable();
    names.dedup();
    let nothing_written = |error: Error| error.context("nothing was written");
    let table = Table::find(&grid, area, &args.key, &names).map_err(nothing_written)?;
    let plan = plan(&table, &names, &rows, args.input).map_err(nothing_written)?;

    let writer = Writer { id, sheet, table: &table, input: args.input };
    let finishing = |new: &NewRows| {
        let mut requests =
            extend::fill(&table, sheet, new, |row, column| plan.additions[row].contains_key(&column));
        requests.extend(extend::totals(&table, &layout, sheet, new));
        requests
    };
    let inserted = plan.additions.len() as u32;
    let expected = NewRows { rows: table.rows.end..table.rows.end + inserted, inserted };
    if inserted > 0 && !(plan.updates.is_empty() && table.is_open_below() && finishing(&expected).is_empty())
    {
        context::begin_steps();
    }
    let mut warnings = Vec::new();
    let new = writer.write(&plan, &mut warnings)?;
    if let Some(new) = &new {
        let requests = finishing(new);
        if !requests.is_empty() {
            api::apply(id, requests).map_err(|error| {
                let rows = Area { rows: Span::sized(new.rows.start, new.rows.len()), columns: Span::ALL };
                error.context(format!(
                    "every value was written, but the formulas for the new rows {rows} were not"
                ))
            })?;
        }
    }
    let updated: Vec<_> = plan.updates.keys().map(|row| row + 1).collect();
    let result = output::largest(updated.len(), |count| {
        without_nulls(json!({
            "spreadsheetId": id,
            "sheet": sheet.title,
            "headerRow": table.rows.start,
            "updated": updated.len(),
            "appended": plan.additions.len(),
            "unchanged": plan.unchanged,
            "updatedRowNumbers": (count > 0).then_some(&updated[..count]),
            "appendedRange": new.as_ref().map(|new| table.area(Span::sized(new.rows.start, new.rows.len())).on(&sheet.title)),
            "truncated": (count < updated.len()).then_some(true),
        }))
    });
    warnings.dedup();
    Ok(Reply::new(result).warn(warnings))
}

fn read(id: &str, sheet: &Sheet) -> Result<Grid> {
    let answers = fetch_all(["FORMATTED_VALUE", "FORMULA"].map(|render| {
        api::call("sheets.spreadsheets.values.get", id)
            .param("range", Area::default().on(&sheet.title))
            .param("valueRenderOption", render)
    }));
    let mut grids = Vec::new();
    for answer in answers {
        grids.push(answer.map_err(api::explain_range)?.json::<Values>()?.lines().collect());
    }
    Ok(Grid { entered: grids.pop().unwrap_or_default(), shown: grids.pop().unwrap_or_default() })
}

/// Decides every row, so that whatever is refused is refused before the first write.
fn plan(table: &Table, names: &[&str], rows: &[Map<String, Value>], input: Input) -> Result<Plan> {
    let column = |name: &&str| Ok(((*name).to_owned(), table.origin + table.header.place(name)? as u32));
    let columns = names.iter().map(column).collect::<Result<HashMap<_, _>>>()?;
    let (keys, mut seen, mut plan) = (Keys::of(table), HashMap::new(), Plan::default());
    for (number, given) in rows.iter().enumerate() {
        let mut cells = Cells::new();
        for (name, value) in given.iter().filter(|(_, value)| !value.is_null()) {
            if value.is_array() || value.is_object() {
                return Err(Error::usage(format!(
                    "{name:?} in rows[{number}] is not a string, number or boolean"
                )));
            }
            if !table.columns.contains(&columns[name]) {
                return Err(Error::usage(format!("the column {name:?} lies outside the table")));
            }
            if cells.insert(columns[name], value.clone()).is_some() {
                return Err(Error::usage(format!("rows[{number}] names the column {name:?} twice")));
            }
        }
        let key = cells.remove(&table.key).filter(|key| !header::text(key).is_empty()).ok_or_else(|| {
            Error::usage(format!("rows[{number}] has no value for the key"))
                .with_hint("Give every row its key.")
        })?;
        let row = keys.row(table, &key)?;
        if let Some(earlier) = seen.insert(row.ok_or_else(|| keys::loose(&key)), number) {
            let key = header::text(&key);
            return Err(Error::usage(format!(
                "the key {key:?} is repeated, in rows[{earlier}] and rows[{number}]"
            ))
            .with_hint("Give each key once."));
        }
        let Some(row) = row else {
            cells.insert(table.key, findable(key, input));
            plan.additions.push(cells);
            continue;
        };
        cells.retain(|column, value| !holds(table.grid, row, *column, value));
        if cells.is_empty() {
            plan.unchanged += 1;
        } else {
            plan.updates.insert(row, cells);
        }
    }
    Ok(plan)
}

/// A new key that Sheets could respell, such as `5%` or `Mar 2`, stays text so that the next run finds it.
fn findable(key: Value, input: Input) -> Value {
    let Some(text) = key.as_str().map(str::trim).filter(|_| input == Input::UserEntered) else { return key };
    let may_change = text.starts_with(['=', '\'']) || text.contains(|sign: char| sign.is_ascii_digit());
    let is_code = text.starts_with(char::is_alphabetic) && !text.contains(' ');
    let is_kept = typed::needs_apostrophe(text) || keys::stored_number(&key).is_some() || is_code;
    if may_change && !is_kept { format!("'{text}").into() } else { text.into() }
}

/// A value that was read and is given back must not replace the formula or the digits behind it.
fn holds(grid: &Grid, row: u32, column: u32, value: &Value) -> bool {
    let (entered, shown) = (grid.entered(row, column), grid.shown(row, column));
    let is_same_number = entered.as_f64().is_some_and(|number| keys::stored_number(value) == Some(number));
    let is_result = grid.formula(row, column).is_some() && header::text(shown) == header::text(value);
    entered == value || shown == value || is_same_number || is_result || (entered.is_null() && *value == "")
}

struct Writer<'a> {
    id: &'a str,
    sheet: &'a Sheet,
    table: &'a Table<'a>,
    input: Input,
}

impl Writer<'_> {
    /// Writes the values, and says where the new rows went.
    fn write(&self, plan: &Plan, warnings: &mut Vec<String>) -> Result<Option<NewRows>> {
        let (table, count) = (self.table, plan.additions.len() as u32);
        let mut updates: Vec<_> =
            plan.updates.iter().map(|(row, cells)| self.update(*row, &[cells])).collect();
        let additions: Vec<_> = plan.additions.iter().collect();
        let (start, mut new) = (table.rows.end, None);
        // Google's append is one step, so two calls at once cannot take the same row.
        let appends = count > 0 && table.is_open_below();
        if count > 0 && !appends {
            let free =
                (start..self.sheet.rows).take(count as usize).take_while(|row| table.is_free(*row)).count()
                    as u32;
            if free < count {
                let range = json!({"sheetId": self.sheet.id, "dimension": "ROWS", "startIndex": start + free, "endIndex": start + count});
                api::apply(
                    self.id,
                    [json!({"insertDimension": {"range": range, "inheritFromBefore": true}})],
                )?;
            }
            updates.push(self.update(start, &additions));
            new = Some(NewRows { rows: start..start + count, inserted: count - free });
        }
        let (spreadsheet_id, input) = (self.id.to_owned(), self.input);
        if !updates.is_empty() {
            let spreadsheet_id = spreadsheet_id.clone();
            let batch =
                BatchUpdateValuesArgs { spreadsheet_id, updates, input, include_values: false, render: None };
            warnings.extend(write::batch::run(batch)?.warnings);
        }
        if appends {
            let ValueUpdate { range, values_json, .. } = self.update(start - 1, &additions);
            let reply = write::append(AppendValuesArgs {
                spreadsheet_id,
                range,
                values_json,
                input,
                insert_rows: true,
            })
            .map_err(|error| {
                error.context(format!("{} rows were updated, but appending failed", plan.updates.len()))
            })?;
            let landed = match Reference::parse(text(&reply.json["updatedRange"])) {
                Reference::Cells { area, .. } => area.rows.start,
                Reference::Name(_) => start,
            };
            warnings.extend(reply.warnings);
            new = Some(NewRows { rows: landed..landed + count, inserted: count });
        }
        Ok(new)
    }

    /// Neighbouring rows from the table's first column. A null leaves its cell alone.
    fn update(&self, top: u32, rows: &[&Cells]) -> ValueUpdate {
        let left = self.table.columns.start;
        let line = |cells: &&Cells| {
            let columns = left..cells.keys().next_back().map_or(left, |last| last + 1);
            columns.map(|column| cells.get(&column).cloned().unwrap_or_default()).collect::<Value>()
        };
        ValueUpdate {
            range: Area::cell(top, left).on(&self.sheet.title),
            values_json: rows.iter().map(line).collect::<Value>().to_string(),
            major_dimension: Dimension::Rows,
        }
    }
}
