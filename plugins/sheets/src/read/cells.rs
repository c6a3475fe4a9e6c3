//! `sheets_get_cells`.

use gatehouse_sdk::{Result, Value, args, context, fetch_all, json, output};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::table::Table;
use crate::a1::{self, Area, Reference, Span};
use crate::api::{self, compact, items, number, unless_empty};
use crate::layout::{Layout, Sheet, area_of};
use crate::tools::{CellPart, GetCellsArgs};

const PARTS: [(CellPart, &str); 5] = [
    (CellPart::Values, "formattedValue,userEnteredValue.formulaValue,effectiveValue.numberValue"),
    (CellPart::Formats, "userEnteredFormat"),
    (CellPart::Validation, "dataValidation"),
    (CellPart::Notes, "note"),
    (CellPart::Links, "hyperlink,textFormatRuns(startIndex,format.link)"),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    sheets: Vec<SheetData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SheetData {
    properties: Value,
    merges: Vec<Value>,
    data: Vec<Block>,
}

/// Google's `GridData`. Its rows are bulky, and stay unparsed until they are needed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Block {
    start_row: u32,
    start_column: u32,
    row_data: Vec<Box<RawValue>>,
}

pub fn run(args: GetCellsArgs) -> Result<Value> {
    let ranges = narrowed(&args.spreadsheet_id, &args.ranges)?;
    let request = api::call("sheets.spreadsheets.get", &args.spreadsheet_id).params("ranges", ranges);
    if let Some(fields) = args::given(&args.fields) {
        return request.param("fields", fields).send_json();
    }
    let included = args.include.unwrap_or_default();
    let wants = |part: &CellPart| included.is_empty() || included.contains(part);
    let cell_fields: Vec<_> =
        PARTS.iter().filter(|(part, _)| wants(part)).map(|(_, fields)| *fields).collect();
    let fields = format!(
        "sheets(properties(sheetId,title),{}data(startRow,startColumn,rowData.values({})))",
        if wants(&CellPart::Formats) { "merges," } else { "" },
        cell_fields.join(","),
    );
    let Answer { sheets } = request.param("fields", fields).send_json()?;
    let rows = sheets.iter().flat_map(|sheet| &sheet.data).map(Block::rows);
    // Stop counting at the budget, so that a huge answer is never built whole.
    let (budget, mut size) = (context::output_budget(), 0);
    let possible = rows.flatten().take_while(|cells| {
        size += cells.iter().map(|cell| cell.to_string().len() as u64).sum::<u64>();
        size <= budget
    });
    Ok(output::largest(possible.count(), |count| first_rows(&sheets, count)))
}

/// The ranges to ask for, with each whole sheet cut down to the part that holds values.
fn narrowed(spreadsheet: &str, ranges: &[String]) -> Result<Vec<String>> {
    let is_explicit = |range: &String| matches!(Reference::parse(range), Reference::Cells { sheet: Some(_), area } if area != Area::default());
    if ranges.iter().all(is_explicit) {
        return Ok(ranges.iter().map(|range| a1::normalise(range)).collect());
    }
    let layout = Layout::fetch(spreadsheet)?;
    let mut places = ranges.iter().map(|range| layout.place(range)).collect::<Result<Vec<_>>>()?;
    let whole: Vec<_> = places.iter_mut().filter(|place| place.area == Area::default()).collect();
    let answers = fetch_all(whole.iter().map(|place| {
        api::call("sheets.spreadsheets.values.get", spreadsheet)
            .param("range", place.notation())
            .param("valueRenderOption", "FORMULA")
    }));
    for (place, answer) in whole.into_iter().zip(answers) {
        let table: Table = answer?.json()?;
        let width = table.lines().map(|row| row.len()).fold(1, usize::max);
        place.area = Area { rows: Span::sized(0, table.values.len().max(1)), columns: Span::sized(0, width) };
    }
    Ok(places.iter().map(|place| place.notation()).collect())
}

/// The result with the first `count` rows of all the blocks together.
fn first_rows(sheets: &[SheetData], mut count: usize) -> Value {
    let (mut shown, mut next_ranges) = (Vec::new(), Vec::new());
    for data in sheets {
        let sheet = Sheet::of(&data.properties);
        let mut cells = Vec::new();
        for block in &data.data {
            cells.extend(block.rows().take(count).flatten());
            next_ranges.extend(block.area_after(count).map(|area| area.on(&sheet.title)));
            count = count.saturating_sub(block.row_data.len());
        }
        let merges =
            unless_empty(data.merges.iter().map(|merge| area_of(merge).to_string().into()).collect());
        let mut entry = compact(json!({"sheetId": sheet.id, "title": sheet.title, "merges": merges}));
        entry["cells"] = cells.into();
        shown.push(entry);
    }
    let mut result = json!({});
    result["sheets"] = shown.into();
    if !next_ranges.is_empty() {
        result["truncated"] = true.into();
        result["nextRanges"] = next_ranges.into();
        result["hint"] = "Read nextRanges for the rest, include less, or save it all with dest_path.".into();
    }
    result
}

impl Block {
    /// For each row, its cells that hold anything.
    fn rows(&self) -> impl Iterator<Item = Vec<Value>> {
        (self.start_row..).zip(&self.row_data).map(|(row, data)| {
            let data: Value = serde_json::from_str(data.get()).unwrap_or_default();
            let cells = (self.start_column..).zip(items(&data["values"]));
            cells.filter_map(|(column, cell)| describe(Area::cell(row, column), cell)).collect()
        })
    }

    fn area_after(&self, count: usize) -> Option<Area> {
        #[derive(Default, Deserialize)]
        struct Row {
            #[serde(default)]
            values: Vec<serde::de::IgnoredAny>,
        }
        let rest = self.row_data.get(count..).filter(|rest| !rest.is_empty())?;
        let widths =
            rest.iter().map(|row| serde_json::from_str::<Row>(row.get()).unwrap_or_default().values.len());
        Some(Area {
            rows: Span::sized(self.start_row + count as u32, rest.len()),
            columns: Span::sized(self.start_column, widths.fold(1, usize::max)),
        })
    }
}

fn describe(address: Area, cell: &Value) -> Option<Value> {
    let runs = items(&cell["textFormatRuns"]);
    let link = |(place, run): (usize, &Value)| {
        let end = runs.get(place + 1).map(|next| number(&next["startIndex"]));
        let uri = run["format"]["link"].get("uri")?;
        Some(compact(json!({"startIndex": number(&run["startIndex"]), "endIndex": end, "uri": uri})))
    };
    let links: Vec<_> = runs.iter().enumerate().filter_map(link).collect();
    let entry = compact(json!({
        "cell": address.to_string(),
        "value": cell["formattedValue"],
        "number": cell["effectiveValue"]["numberValue"],
        "formula": cell["userEnteredValue"]["formulaValue"],
        "format": cell["userEnteredFormat"],
        "validation": cell["dataValidation"],
        "note": cell["note"],
        "hyperlink": cell["hyperlink"],
        "links": unless_empty(links),
    }));
    entry.as_object().is_some_and(|members| members.len() > 1).then_some(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_names_the_rest_of_its_block_and_the_blocks_after() {
        let text = r#"{"sheets": [{"properties": {"title": "Plan"}, "data": [
            {"startRow": 1, "startColumn": 1, "rowData": [{"values": [{}, {"note": "a"}]}, {}, {"values": [{}, {"note": "b"}]}]},
            {"rowData": [{"values": [{"note": "c"}]}]}]}]}"#;
        let result = first_rows(&serde_json::from_str::<Answer>(text).unwrap().sheets, 1);
        assert_eq!(result["sheets"][0]["cells"], json!([{"cell": "C2", "note": "a"}]));
        assert_eq!(result["nextRanges"], json!(["'Plan'!B3:C4", "'Plan'!A1"]));
    }
}
