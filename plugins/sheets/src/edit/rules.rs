//! Data validation and conditional formats, which share their conditions.

use std::ops::RangeInclusive;

use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Error, Result, Value, args, json};

use super::change;
use super::color::color;
use super::patch::Patch;
use crate::a1;
use crate::api;
use crate::layout::{Layout, Place};
use crate::tools::{AddConditionalFormatArgs, GradientPoint, PointType, RuleStyle, SetValidationArgs};
use crate::write::typed;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Validation,
    Format,
}

/// Google's condition types: what they serve (`None` is both), and how many values they take.
const CONDITIONS: [(Option<Purpose>, RangeInclusive<usize>, &str); 10] = [
    (
        None,
        1..=1,
        "NUMBER_GREATER NUMBER_GREATER_THAN_EQ NUMBER_LESS NUMBER_LESS_THAN_EQ NUMBER_EQ NUMBER_NOT_EQ",
    ),
    (None, 2..=2, "NUMBER_BETWEEN NUMBER_NOT_BETWEEN"),
    (None, 1..=1, "TEXT_CONTAINS TEXT_NOT_CONTAINS TEXT_EQ DATE_EQ DATE_BEFORE DATE_AFTER CUSTOM_FORMULA"),
    (Some(Purpose::Validation), 0..=0, "TEXT_IS_EMAIL TEXT_IS_URL DATE_IS_VALID"),
    (Some(Purpose::Validation), 1..=1, "DATE_ON_OR_BEFORE DATE_ON_OR_AFTER ONE_OF_RANGE"),
    (Some(Purpose::Validation), 2..=2, "DATE_BETWEEN DATE_NOT_BETWEEN"),
    (Some(Purpose::Validation), 1..=usize::MAX, "ONE_OF_LIST"),
    (Some(Purpose::Validation), 0..=2, "BOOLEAN"),
    (Some(Purpose::Format), 0..=0, "BLANK NOT_BLANK"),
    (Some(Purpose::Format), 1..=1, "TEXT_STARTS_WITH TEXT_ENDS_WITH"),
];

const RELATIVE_DATES: [&str; 6] = ["PAST_YEAR", "PAST_MONTH", "PAST_WEEK", "YESTERDAY", "TODAY", "TOMORROW"];

pub fn validate(args: SetValidationArgs) -> Result<Value> {
    let values = args.values.unwrap_or_default();
    let rule = if !args.condition.trim().eq_ignore_ascii_case("NONE") {
        Some(without_nulls(json!({
            "condition": condition(&args.condition, &values, Purpose::Validation)?,
            "inputMessage": args::given(&args.message),
            "strict": args.strict,
            "showCustomUi": args.show_dropdown,
        })))
    } else if values.is_empty() {
        None
    } else {
        return Err(Error::usage("NONE takes no values"));
    };
    change(&args.spreadsheet_id, &args.range, |place| {
        // Google otherwise passes over the rows that a filter hides.
        let request = json!({"range": place.grid_range(), "rule": rule, "filteredRowsIncluded": true});
        Ok(vec![json!({"setDataValidation": without_nulls(request)})])
    })
}

pub fn highlight(args: AddConditionalFormatArgs) -> Result<Value> {
    let values = args.values.unwrap_or_default();
    let mut rule = match (args::given(&args.condition), &args.style, &args.gradient) {
        (Some(kind), Some(style), None) => json!({
            "booleanRule": {"condition": condition(kind, &values, Purpose::Format)?, "format": format(style)?},
        }),
        (None, None, Some(points)) if values.is_empty() => json!({"gradientRule": gradient(points)?}),
        _ => return Err(Error::usage("give either condition with style, or gradient alone")),
    };
    let layout = Layout::fetch(&args.spreadsheet_id)?;
    let places = args.ranges.iter().map(|range| layout.place(range)).collect::<Result<Vec<_>>>()?;
    let sheet = places[0].sheet.id;
    if places.iter().any(|place| place.sheet.id != sheet) {
        return Err(
            Error::usage("the ranges of a rule must be on one sheet").with_hint("Add a rule for each sheet.")
        );
    }
    rule["ranges"] = places.iter().map(Place::grid_range).collect();
    api::apply(
        &args.spreadsheet_id,
        [json!({"addConditionalFormatRule": {"rule": rule, "index": args.index}})],
    )?;
    let (id, ranges) = (args::drive_id(&args.spreadsheet_id), places.iter().map(Place::notation));
    Ok(
        json!({"spreadsheetId": id, "sheetId": sheet, "ranges": ranges.collect::<Value>(), "index": args.index}),
    )
}

/// Google's `BooleanCondition`.
fn condition(kind: &str, values: &[String], purpose: Purpose) -> Result<Value> {
    let kind = kind.trim().to_ascii_uppercase();
    let usable = || CONDITIONS.iter().filter(|(only, ..)| only.is_none_or(|only| only == purpose));
    let Some((_, counts, _)) = usable().find(|(.., kinds)| kinds.split(' ').any(|known| known == kind))
    else {
        let known: Vec<_> = usable().flat_map(|(.., kinds)| kinds.split(' ')).collect();
        return Err(Error::usage(format!("the condition {kind} cannot be used here"))
            .with_hint(format!("Use one of {}.", known.join(", "))));
    };
    if !counts.contains(&values.len()) {
        let wanted = match (*counts.start(), *counts.end()) {
            (least, usize::MAX) => format!("at least {least}"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        return Err(Error::usage(format!("{kind} takes {wanted} in values, not {}", values.len())));
    }
    let value = |text: &String| {
        let (formula, word) = (text.trim().trim_start_matches('='), text.trim().to_ascii_uppercase());
        match kind.as_str() {
            "ONE_OF_RANGE" => json!({"userEnteredValue": format!("={}", a1::normalise(formula))}),
            "CUSTOM_FORMULA" => json!({"userEnteredValue": format!("={formula}")}),
            "DATE_BEFORE" | "DATE_AFTER"
                if purpose == Purpose::Format && RELATIVE_DATES.contains(&word.as_str()) =>
            {
                json!({"relativeDate": word})
            }
            // These values are read as if they were typed into a cell.
            _ if (kind == "ONE_OF_LIST" || kind.starts_with("TEXT_")) && typed::needs_apostrophe(text) => {
                json!({"userEnteredValue": format!("'{text}")})
            }
            _ => json!({"userEnteredValue": text}),
        }
    };
    let values = (!values.is_empty()).then(|| values.iter().map(value).collect::<Value>());
    Ok(without_nulls(json!({"type": kind, "values": values})))
}

fn format(style: &RuleStyle) -> Result<Value> {
    let color = |text| args::given(text).map(color).transpose();
    let Patch { object, .. } = Patch::default()
        .set("textFormat.bold", style.bold)
        .set("textFormat.italic", style.italic)
        .set("textFormat.strikethrough", style.strikethrough)
        .set("textFormat.foregroundColorStyle", color(&style.color)?)
        .set("backgroundColorStyle", color(&style.background_color)?);
    if object.is_null() {
        Err(Error::usage("style is empty, so the rule would show nothing"))
    } else {
        Ok(object)
    }
}

fn gradient(points: &[GradientPoint]) -> Result<Value> {
    let names: &[&str] =
        if points.len() == 3 { &["minpoint", "midpoint", "maxpoint"] } else { &["minpoint", "maxpoint"] };
    let mut rule = json!({});
    for (name, point) in names.iter().zip(points) {
        let (kind, value) = (api::name(point.type_), args::given(&point.value));
        let problem = match point.type_ {
            PointType::Min if *name != "minpoint" => "can only come first",
            PointType::Max if *name != "maxpoint" => "can only come last",
            PointType::Number | PointType::Percent | PointType::Percentile if value.is_none() => {
                "needs a value"
            }
            _ => {
                rule[name] =
                    without_nulls(json!({"type": kind, "value": value, "colorStyle": color(&point.color)?}));
                continue;
            }
        };
        return Err(Error::usage(format!("a gradient point of type {kind} {problem}")));
    }
    Ok(rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(kind: &str, values: &[&str], purpose: Purpose) -> Result<Value> {
        condition(kind, &values.iter().map(|value| (*value).to_owned()).collect::<Vec<_>>(), purpose)
    }

    #[test]
    fn references_and_formulas_get_one_equals_sign() {
        for (kind, typed, sent) in [
            ("one_of_range", "Plant list!A2:A", "='Plant list'!A2:A"),
            ("ONE_OF_RANGE", "=Plants!A2:A", "=Plants!A2:A"),
            ("CUSTOM_FORMULA", "A1>0", "=A1>0"),
        ] {
            assert_eq!(
                build(kind, &[typed], Purpose::Validation).unwrap()["values"][0]["userEnteredValue"],
                sent
            );
        }
    }

    #[test]
    fn choices_that_sheets_would_misread_are_marked_as_text() {
        let values =
            build("ONE_OF_LIST", &["01", "+ more", "2"], Purpose::Validation).unwrap()["values"].take();
        assert_eq!(values, json!(["'01", "'+ more", "2"].map(|text| json!({"userEnteredValue": text}))));
    }

    #[test]
    fn relative_dates_serve_formats_only() {
        let value = |purpose| build("DATE_BEFORE", &["today"], purpose).unwrap()["values"][0].take();
        assert_eq!(value(Purpose::Format), json!({"relativeDate": "TODAY"}));
        assert_eq!(value(Purpose::Validation), json!({"userEnteredValue": "today"}));
    }

    #[test]
    fn a_wrong_count_or_purpose_is_refused() {
        let refusal = |kind, values, purpose| build(kind, values, purpose).unwrap_err().to_string();
        assert_eq!(
            refusal("NUMBER_BETWEEN", &["1"], Purpose::Format),
            "NUMBER_BETWEEN takes 2 in values, not 1"
        );
        assert_eq!(
            refusal("ONE_OF_LIST", &[], Purpose::Validation),
            "ONE_OF_LIST takes at least 1 in values, not 0"
        );
        assert_eq!(refusal("BLANK", &[], Purpose::Validation), "the condition BLANK cannot be used here");
    }
}
