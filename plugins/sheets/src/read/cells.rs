//! `sheets_get_cells`.

use gatehouse_sdk::value::{items, without_nulls};
use gatehouse_sdk::{Result, Value, args, context, fetch_all, json, output};

use super::grid::{self, Answer, BLOCK_FIELDS, Block, STRUCK_FIELDS, SheetData};
use super::table::Table;
use super::window::Window;
use crate::a1::{self, Area, Reference, Span};
use crate::api::{self, number, unless_empty};
use crate::layout::{Layout, Sheet, area_of};
use crate::tools::{CellPart, Dimension, GetCellsArgs};

const PARTS: [(CellPart, &str); 6] = [
    (CellPart::Values, "formattedValue,userEnteredValue.formulaValue,effectiveValue.numberValue"),
    (CellPart::Values, STRUCK_FIELDS),
    (CellPart::Formats, "userEnteredFormat"),
    (CellPart::Validation, "dataValidation"),
    (CellPart::Notes, "note"),
    (CellPart::Links, "hyperlink,chipRuns,textFormatRuns.startIndex,textFormatRuns.format.link"),
];

pub fn run(args: GetCellsArgs) -> Result<Value> {
    let (id, included) = (&args.spreadsheet_id, args.include.unwrap_or_default());
    let wants = |part: &CellPart| included.is_empty() || included.contains(part);
    // Formats and validation often cover thousands of empty cells.
    let ranges = resolved(id, &args.ranges, wants(&CellPart::Formats) || wants(&CellPart::Validation))?;
    let request = |fields: &str| api::call("sheets.spreadsheets.get", id).param("fields", fields);
    if let Some(fields) = args::given(&args.fields) {
        return request(fields).params("ranges", ranges).send_json();
    }
    let cell_fields: Vec<_> =
        PARTS.iter().filter(|(part, _)| wants(part)).map(|(_, fields)| *fields).collect();
    let fields = format!(
        "sheets(properties(sheetId,title,hidden),merges,data({BLOCK_FIELDS},rowData.values({})))",
        cell_fields.join(","),
    );
    let mut windows: Vec<_> = ranges.into_iter().map(|range| Window::new(range, Dimension::Rows)).collect();
    let budget = context::output_budget();
    loop {
        let Answer { sheets } =
            request(&fields).params("ranges", windows.iter().map(Window::range)).send_json()?;
        let blocks = || sheets.iter().flat_map(|sheet| &sheet.data);
        // Stop counting at the budget, so that a huge answer is never built whole.
        let mut size = 0;
        let possible = blocks().flat_map(described).take_while(|cells| {
            size += cells.iter().map(|cell| cell.to_string().len() as u64).sum::<u64>();
            size <= budget
        });
        let possible = possible.count();
        let mut is_short = false;
        if size <= budget && windows.iter().any(|window| window.whole().is_some()) {
            let share =
                context::output_size(&first_rows(&sheets, &[], possible).to_string()) as f64 / budget as f64;
            let filled = blocks().map(|block| block.row_data.len()).max().unwrap_or(0);
            for window in &mut windows {
                is_short |= window.widen(filled, share);
            }
        }
        if !is_short {
            return Ok(output::largest(possible, |count| first_rows(&sheets, &windows, count)));
        }
    }
}

/// The ranges to ask for, each with its sheet. With `narrow`, a whole sheet ends at its last value.
fn resolved(spreadsheet: &str, ranges: &[String], narrow: bool) -> Result<Vec<String>> {
    let is_explicit = |range: &String| matches!(Reference::parse(range), Reference::Cells { sheet: Some(_), area } if area != Area::default());
    if ranges.iter().all(is_explicit) {
        return Ok(ranges.iter().map(|range| a1::normalise(range)).collect());
    }
    let layout = Layout::fetch(spreadsheet)?;
    let mut places = ranges.iter().map(|range| layout.place(range)).collect::<Result<Vec<_>>>()?;
    let whole: Vec<_> = places.iter_mut().filter(|place| narrow && place.area == Area::default()).collect();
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
fn first_rows(sheets: &[SheetData], windows: &[Window], mut count: usize) -> Value {
    let (mut shown, mut next_ranges) = (Vec::new(), Vec::new());
    for data in sheets {
        let sheet = Sheet::of(&data.properties);
        let (mut cells, mut hidden_rows, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for block in &data.data {
            cells.extend(described(block).take(count).flatten());
            let rest = rest_of_window(&sheet, block, windows, count).or_else(|| area_after(block, count));
            let end = rest.map_or(u32::MAX, |rest| rest.rows.start);
            hidden_rows.extend(block.hidden(Dimension::Rows).filter(|row| *row < end));
            ends.push(end);
            next_ranges.extend(rest.map(|area| area.on(&sheet.title)));
            count = count.saturating_sub(block.row_data.len());
        }
        let merges =
            data.merges.iter().map(area_of).filter(|merge| ends.iter().any(|end| merge.rows.start < *end));
        let hidden_columns = data.data.iter().flat_map(|block| block.hidden(Dimension::Columns));
        let mut entry = without_nulls(json!({
            "sheetId": sheet.id,
            "title": sheet.title,
            "hidden": sheet.hidden.then_some(true),
            "hiddenRows": grid::bands(hidden_rows.into_iter(), Dimension::Rows),
            "hiddenColumns": grid::bands(hidden_columns, Dimension::Columns),
            "merges": unless_empty(merges.map(|merge| merge.to_string().into()).collect()),
        }));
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

/// For each row, its cells that hold anything.
fn described(block: &Block) -> impl Iterator<Item = Vec<Value>> {
    block.rows().map(|cells| cells.iter().filter_map(|(address, cell)| describe(*address, cell)).collect())
}

/// What follows the first `count` rows of a block that answers for only a part of its range.
fn rest_of_window(sheet: &Sheet, block: &Block, windows: &[Window], count: usize) -> Option<Area> {
    let whole = windows.iter().find_map(|window| {
        let whole = window.whole()?;
        let Reference::Cells { sheet: Some(title), .. } = Reference::parse(&window.range()) else {
            return None;
        };
        let starts_there = (whole.rows.start, whole.columns.start) == (block.start_row, block.start_column);
        (starts_there && title.to_lowercase() == sheet.title.to_lowercase()).then_some(whole)
    })?;
    Some(Area { rows: whole.rows.skip(count.min(block.row_data.len()) as u32), ..whole })
}

/// The rest of the cells of a block.
fn area_after(block: &Block, count: usize) -> Option<Area> {
    #[derive(Default, serde::Deserialize)]
    struct Row {
        #[serde(default)]
        values: Vec<serde::de::IgnoredAny>,
    }
    let rest = block.row_data.get(count..).filter(|rest| !rest.is_empty())?;
    let widths =
        rest.iter().map(|row| serde_json::from_str::<Row>(row.get()).unwrap_or_default().values.len());
    Some(Area {
        rows: Span::sized(block.start_row + count as u32, rest.len()),
        columns: Span::sized(block.start_column, widths.fold(1, usize::max)),
    })
}

fn describe(address: Area, cell: &Value) -> Option<Value> {
    let runs = items(&cell["textFormatRuns"]);
    let link = |(place, run): (usize, &Value)| {
        let end = runs.get(place + 1).map(|next| number(&next["startIndex"]));
        let uri = run["format"]["link"].get("uri")?;
        Some(without_nulls(json!({"startIndex": number(&run["startIndex"]), "endIndex": end, "uri": uri})))
    };
    let links: Vec<_> = runs.iter().enumerate().filter_map(link).collect();
    let entry = without_nulls(json!({
        "cell": address.to_string(),
        "value": cell["formattedValue"],
        "struck": grid::struck(&cell["formattedValue"], cell),
        "number": cell["effectiveValue"]["numberValue"],
        "formula": cell["userEnteredValue"]["formulaValue"],
        "format": cell["userEnteredFormat"],
        "validation": cell["dataValidation"],
        "note": cell["note"],
        "hyperlink": cell["hyperlink"],
        "links": unless_empty(links),
        "chips": grid::chips(cell),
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
        let result = first_rows(&serde_json::from_str::<Answer>(text).unwrap().sheets, &[], 1);
        assert_eq!(result["sheets"][0]["cells"], json!([{"cell": "C2", "note": "a"}]));
        assert_eq!(result["nextRanges"], json!(["'Plan'!B3:C4", "'Plan'!A1"]));
    }
}
