//! What is attached to ranges: validation, conditional formats, charts, names and protection.

use serde_json::{Value, json};

use super::filter;
use super::tabs::random_id;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::mask::Mask;
use crate::patch;
use crate::spreadsheet::area::OPEN;
use crate::spreadsheet::book::{COLUMNS, ROWS, Spreadsheet};
use crate::spreadsheet::request::{index, list_mut};
use crate::stamps::new_id;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Validation,
    Formatting,
}

/// Discovery says for each type where it may be used and how many values it takes.
fn check_condition(book: &Spreadsheet, condition: &Value, purpose: Use) -> Result<(), Error> {
    let (kind, values) = (string(&condition["type"]), items(&condition["values"]));
    let (only, counts) = match kind {
        "NUMBER_BETWEEN" | "NUMBER_NOT_BETWEEN" => (None, 2..=2),
        "TEXT_STARTS_WITH" | "TEXT_ENDS_WITH" => (Some(Use::Formatting), 1..=1),
        "BLANK" | "NOT_BLANK" => (Some(Use::Formatting), 0..=0),
        "TEXT_IS_EMAIL" | "TEXT_IS_URL" | "DATE_IS_VALID" => (Some(Use::Validation), 0..=0),
        "DATE_ON_OR_BEFORE" | "DATE_ON_OR_AFTER" | "ONE_OF_RANGE" => (Some(Use::Validation), 1..=1),
        "DATE_BETWEEN" | "DATE_NOT_BETWEEN" => (Some(Use::Validation), 2..=2),
        "ONE_OF_LIST" => (Some(Use::Validation), 1..=usize::MAX),
        "BOOLEAN" => (Some(Use::Validation), 0..=2),
        "" | "CONDITION_TYPE_UNSPECIFIED" | "TEXT_NOT_EQ" | "DATE_NOT_EQ" | "FILTER_EXPRESSION" => {
            return Err(Error::bad_request(format!("Invalid ConditionType '{kind}'.")));
        }
        _ => (None, 1..=1),
    };
    require(
        only.is_none_or(|only| only == purpose),
        format!("ConditionType '{kind}' is not supported here."),
    )?;
    let message = format!("ConditionType '{kind}' does not take {} ConditionValues.", values.len());
    require(counts.contains(&values.len()), message)?;
    values.iter().try_for_each(|value| {
        let text = string(&value["userEnteredValue"]);
        let valid = match kind {
            _ if !value["relativeDate"].is_null() => kind.starts_with("DATE_") && purpose == Use::Formatting,
            "ONE_OF_RANGE" => text.strip_prefix('=').is_some_and(|range| book.parse(range).is_ok()),
            "CUSTOM_FORMULA" => text.starts_with(['=', '+']),
            "ONE_OF_LIST" => !text.starts_with('='),
            _ => true,
        };
        require(valid, format!("Invalid ConditionValue.userEnteredValue: {text}"))
    })
}

pub fn set_validation(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (area, rule) = (book.area(&request["range"])?, &request["rule"]);
    if !rule.is_null() {
        check_condition(book, &rule["condition"], Use::Validation)?;
    }
    let filtered = filter::hidden_rows(book, area.sheet);
    let is_reached = |row: &usize| request["filteredRowsIncluded"] == true || !filtered.contains(row);
    for (row, column) in area.cells().filter(|(row, _)| is_reached(row)) {
        let cell = book.sheets[area.sheet].cell_mut(row, column);
        cell.change(&json!({"dataValidation": null}));
        cell.change(&json!({"dataValidation": rule}));
    }
    Ok(())
}

pub fn add_format(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let mut rule = request["rule"].clone();
    let areas = items(&rule["ranges"]).iter().map(|range| book.area(range)).collect::<Result<Vec<_>, _>>()?;
    let sheet = areas.first().ok_or_else(|| Error::bad_request("A rule needs at least one range."))?.sheet;
    require(areas.iter().all(|area| area.sheet == sheet), "All ranges must be on the same grid.")?;
    match (rule.get("booleanRule"), rule.get("gradientRule")) {
        (Some(boolean), None) => {
            check_condition(book, &boolean["condition"], Use::Formatting)?;
            let allowed = "bold italic strikethrough foregroundColor foregroundColorStyle \
                           backgroundColor backgroundColorStyle textFormat";
            let parts = [&boolean["format"], &boolean["format"]["textFormat"]];
            let mut keys = parts.into_iter().filter_map(Value::as_object).flat_map(|part| part.keys());
            require(
                keys.all(|key| allowed.split(' ').any(|name| name == key)),
                "ConditionalFormatRule.format only supports bold, italic, strikethrough, foreground color and background color.",
            )?;
        }
        (None, Some(gradient)) => {
            for point in
                [&gradient["minpoint"], &gradient["maxpoint"]].into_iter().chain(gradient.get("midpoint"))
            {
                let complete = matches!(string(&point["type"]), "MIN" | "MAX") || point["value"].is_string();
                require(complete, "InterpolationPoint.value is required unless the type is MIN or MAX.")?;
            }
        }
        _ => return Err(Error::bad_request("Exactly one of booleanRule and gradientRule must be set.")),
    }
    rule["ranges"] = areas.iter().map(|area| book.grid_range(area)).collect();
    let rules = list_mut(&mut book.sheets[sheet].parts, "conditionalFormats");
    rules.insert(index(&request["index"])?.unwrap_or(0).min(rules.len()), rule);
    Ok(())
}

pub fn delete_format(book: &mut Spreadsheet, request: &Value) -> Result<Value, Error> {
    let (sheet, position) = (book.position(&request["sheetId"])?, index(&request["index"])?.unwrap_or(0));
    let rules = list_mut(&mut book.sheets[sheet].parts, "conditionalFormats");
    require(position < rules.len(), format!("No conditional format on the sheet at index: {position}"))?;
    Ok(json!({"rule": rules.remove(position)}))
}

pub fn add_chart(book: &mut Spreadsheet, chart: &Value) -> Result<Value, Error> {
    let Some(overlay) = chart["position"].get("overlayPosition") else {
        return Err(Error::not_emulated("a chart on a sheet of its own"));
    };
    let sheet = book.onward_from(&overlay["anchorCell"])?.sheet;
    check_sources(book, &chart["spec"])?;
    let basic = &chart["spec"]["basicChart"];
    for series in items(&basic["series"]) {
        let (axis, is_bar) = (string(&series["targetAxis"]), basic["chartType"] == "BAR");
        require(
            axis.is_empty() || is_bar == (axis == "BOTTOM_AXIS"),
            "Bar charts series may only target the BOTTOM_AXIS, and other series a side axis.",
        )?;
        require(
            basic["chartType"] != "COMBO"
                || matches!(string(&series["type"]), "LINE" | "AREA" | "STEPPED_AREA" | "COLUMN"),
            "Each series of a combo chart must have a supported type.",
        )?;
    }
    let mut chart = chart.clone();
    chart["chartId"] = chart["chartId"].as_i64().unwrap_or_else(random_id).into();
    list_mut(&mut book.sheets[sheet].parts, "charts").push(chart.clone());
    Ok(json!({"chart": chart}))
}

pub fn delete_chart(book: &mut Spreadsheet, id: &Value) -> Result<(), Error> {
    for sheet in &mut book.sheets {
        let charts = list_mut(&mut sheet.parts, "charts");
        if let Some(position) = charts.iter().position(|chart| chart["chartId"] == *id) {
            charts.remove(position);
            return Ok(());
        }
    }
    Err(Error::bad_request(format!("No embedded object with id: {id}")))
}

fn check_sources(book: &Spreadsheet, part: &Value) -> Result<(), Error> {
    for source in items(&part["sourceRange"]["sources"]) {
        let area = book.area(source)?;
        require(
            area.span(ROWS).len() == 1 || area.span(COLUMNS).len() == 1,
            "ChartSourceRange ranges require all rows or all columns to have length of 1",
        )?;
    }
    let members = part.as_object().into_iter().flat_map(|members| members.values());
    members.chain(items(part)).try_for_each(|inner| check_sources(book, inner))
}

pub fn add_named_range(book: &mut Spreadsheet, named: &Value) -> Result<Value, Error> {
    let (name, area) = (string(&named["name"]), book.area(&named["range"])?);
    let well_formed =
        !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    let free = book.locate(name, 0).is_none_or(|found| found.end == [OPEN; 2]);
    require(well_formed && free, "The name given to this range is invalid or already in use.")?;
    let id = named["namedRangeId"].as_str().map_or_else(|| new_id(12), str::to_owned);
    let named = json!({"namedRangeId": id, "name": name, "range": book.grid_range(&area)});
    book.named_ranges.push(named.clone());
    Ok(json!({"namedRange": named}))
}

fn take_named_range(book: &mut Spreadsheet, id: &Value) -> Result<(usize, Value), Error> {
    let position = book.named_ranges.iter().position(|named| named["namedRangeId"] == *id);
    let position =
        position.ok_or_else(|| Error::bad_request(format!("No named range with id: {}", string(id))))?;
    Ok((position, book.named_ranges.remove(position)))
}

pub fn update_named_range(book: &mut Spreadsheet, request: &Value) -> Result<(), Error> {
    let (position, mut named) = take_named_range(book, &request["namedRange"]["namedRangeId"])?;
    Mask::of_request("sheets", "NamedRange", request)?.update(&mut named, &request["namedRange"]);
    add_named_range(book, &named)?;
    book.named_ranges[position..].rotate_right(1);
    Ok(())
}

pub fn delete_named_range(book: &mut Spreadsheet, id: &Value) -> Result<(), Error> {
    take_named_range(book, id).map(drop)
}

/// Protection is recorded and never stops the account, which is always among the editors.
pub fn add_protection(book: &mut Spreadsheet, protection: &Value) -> Result<Value, Error> {
    let (area, mut protection) = (book.area(&protection["range"])?, protection.clone());
    protection["protectedRangeId"] = protection["protectedRangeId"].as_i64().unwrap_or_else(random_id).into();
    protection["range"] = book.grid_range(&area);
    protection["requestingUserCanEdit"] = true.into();
    if protection["warningOnly"] == false {
        protection["warningOnly"].take();
    }
    patch::drop_empty(&mut protection);
    list_mut(&mut book.sheets[area.sheet].parts, "protectedRanges").push(protection.clone());
    Ok(json!({"protectedRange": protection}))
}

pub fn delete_protection(book: &mut Spreadsheet, id: &Value) -> Result<(), Error> {
    for sheet in &mut book.sheets {
        let protections = list_mut(&mut sheet.parts, "protectedRanges");
        if let Some(position) =
            protections.iter().position(|protection| protection["protectedRangeId"] == *id)
        {
            protections.remove(position);
            return Ok(());
        }
    }
    Err(Error::bad_request(format!("No protected range with id: {id}")))
}
