//! What the tools' requests to Google have in common.

use std::fmt::Debug;

use gatehouse_sdk::{Error, Request, Result, Value, args, json};

/// A method of the spreadsheet with this id or link.
pub fn call(method: &'static str, spreadsheet: &str) -> Request<'static> {
    Request::google(method).param("spreadsheetId", args::drive_id(spreadsheet))
}

/// Applies `requests`, all or none, and gives their replies.
pub fn apply(spreadsheet: &str, requests: impl IntoIterator<Item = Value>) -> Result<Value> {
    let body = json!({"requests": Value::from_iter(requests)});
    let mut answer: Value = call("sheets.spreadsheets.batchUpdate", spreadsheet).json(&body).send_json()?;
    Ok(answer["replies"].take())
}

/// Applies `requests` and has Google answer with what it worked out in `ranges`: their values and their lines' sizes.
/// That spares the journal a request of its own.
pub fn apply_and_echo(spreadsheet: &str, requests: Vec<Value>, ranges: Vec<String>) -> Result<()> {
    let fields = "updatedSpreadsheet.sheets(properties,data(startRow,startColumn,rowMetadata.pixelSize,\
        columnMetadata.pixelSize,rowData.values(userEnteredValue,effectiveValue)))";
    let body = json!({"requests": requests, "includeSpreadsheetInResponse": true, "responseRanges": ranges, "responseIncludeGridData": true});
    call("sheets.spreadsheets.batchUpdate", spreadsheet).param("fields", fields).json(&body).send().map(drop)
}

/// Adds the next step to Google's refusal of a range, which does not say that a title is the usual cause.
pub fn explain_range(error: Error) -> Error {
    let message = error.to_string();
    if ["Unable to parse range", "exceeds grid limits"].iter().any(|phrase| message.contains(phrase)) {
        return error.with_hint("sheets_get lists each sheet's title and size. Quote the title: 'Q1'!A1:B2. A sheet of type DATA_SOURCE has no ranges.");
    }
    error
}

/// Google's spelling of a case of a WIT enum: `Input::UserEntered` is `USER_ENTERED`.
pub fn name(case: impl Debug) -> String {
    let path = format!("{case:?}");
    let mut name = String::new();
    for letter in path.rsplit(':').next().unwrap_or_default().chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}

pub fn unless_empty(list: Vec<Value>) -> Option<Vec<Value>> {
    (!list.is_empty()).then_some(list)
}

/// A number that Google leaves out when it is 0.
pub fn number(value: &Value) -> u32 {
    value.as_u64().unwrap_or(0) as u32
}

pub fn link(spreadsheet: &str) -> String {
    format!("https://docs.google.com/spreadsheets/d/{}/edit", args::drive_id(spreadsheet))
}

/// The id of the sheet that a link opens. The fragment outranks the query, as in a browser.
pub fn linked_sheet(spreadsheet: &str) -> Option<u32> {
    spreadsheet.trim().rsplit(['?', '#', '&']).find_map(|part| part.strip_prefix("gid=")?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::{ChartType, Input, Render};

    #[test]
    fn enum_cases_get_googles_spelling() {
        assert_eq!(name(Input::UserEntered), "USER_ENTERED");
        assert_eq!(name(Render::UnformattedValue), "UNFORMATTED_VALUE");
        assert_eq!(name(ChartType::Pie), "PIE");
    }
}
