//! `sheets_get`.

use gatehouse_sdk::value::{items, without_nulls};
use gatehouse_sdk::{Result, Value, args, json, output};

use crate::a1::Area;
use crate::api::{self, number, unless_empty};
use crate::layout::{Layout, Sheet};
use crate::tools::GetArgs;

const FIELDS: &str = "spreadsheetId,properties(title,locale,timeZone),namedRanges,\
    sheets(properties,conditionalFormats,charts(chartId,spec.title,position.overlayPosition.anchorCell))";

pub fn run(args: GetArgs) -> Result<Value> {
    let request = api::call("sheets.spreadsheets.get", &args.spreadsheet_id);
    if let Some(fields) = args::given(&args.fields) {
        return request.param("fields", fields).send_json();
    }
    let spreadsheet: Value = request.param("fields", FIELDS).send_json()?;
    let (layout, properties) = (Layout::of(&spreadsheet), &spreadsheet["properties"]);
    let (sheets, names) = (items(&spreadsheet["sheets"]), items(&spreadsheet["namedRanges"]));
    let rules = sheets.iter().flat_map(|sheet| [&sheet["charts"], &sheet["conditionalFormats"]]);
    let longest = rules.map(|list| items(list).len()).fold(names.len(), usize::max);
    let named = |named: &Value| {
        let range = layout.notation(&named["range"]);
        json!({"namedRangeId": named["namedRangeId"], "name": named["name"], "range": range})
    };
    // The lists of details are cut before the list of sheets is.
    Ok(output::largest(sheets.len() + longest, |count| {
        let (most, cut) = (count.saturating_sub(sheets.len()), count < sheets.len() + longest);
        without_nulls(json!({
            "spreadsheetId": spreadsheet["spreadsheetId"],
            "title": properties["title"],
            "url": api::link(&args.spreadsheet_id),
            "locale": properties["locale"],
            "timeZone": properties["timeZone"],
            "sheets": sheets.iter().take(count).map(|sheet| describe(sheet, &layout, most)).collect::<Value>(),
            "namedRanges": unless_empty(names.iter().take(most).map(named).collect()),
            "truncated": cut.then_some(true),
            "totalSheets": cut.then_some(sheets.len()),
            "hint": cut.then(|| format!(
                "Named ranges, charts and conditional formats stop after {most} each. Ask for one part with fields."
            )),
        }))
    }))
}

/// A sheet with at most `most` each of its charts and rules.
fn describe(sheet: &Value, layout: &Layout, most: usize) -> Value {
    let (properties, grid) = (&sheet["properties"], &sheet["properties"]["gridProperties"]);
    let chart = |chart: &Value| {
        let anchor = chart["position"]["overlayPosition"].get("anchorCell");
        let anchor =
            anchor.map(|at| Area::cell(number(&at["rowIndex"]), number(&at["columnIndex"])).to_string());
        without_nulls(
            json!({"chartId": number(&chart["chartId"]), "title": chart["spec"]["title"], "anchor": anchor}),
        )
    };
    let rule = |(index, rule): (usize, &Value)| {
        without_nulls(json!({
            "index": index,
            "ranges": items(&rule["ranges"]).iter().map(|range| layout.notation(range)).collect::<Value>(),
            "booleanRule": rule["booleanRule"],
            "gradientRule": rule["gradientRule"],
        }))
    };
    let mut entry = Sheet::of(properties).to_json();
    entry["frozenRowCount"] = grid["frozenRowCount"].clone();
    entry["frozenColumnCount"] = grid["frozenColumnCount"].clone();
    entry["sheetType"] = properties["sheetType"].as_str().filter(|kind| *kind != "GRID").into();
    entry["charts"] = unless_empty(items(&sheet["charts"]).iter().take(most).map(chart).collect()).into();
    let rules = items(&sheet["conditionalFormats"]).iter().take(most).enumerate().map(rule);
    entry["conditionalFormats"] = unless_empty(rules.collect()).into();
    without_nulls(entry)
}
