//! One cell: what it holds, and how its value is shown.

use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::entry::{DAY, Entry, epoch};
use super::typed;
use crate::error::{Error, require};
use crate::json::{items, string};
use crate::patch;

const MAX_CHARACTERS: usize = 50_000;

#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub entry: Entry,
    /// The rest of its `CellData`: format, note, validation and runs.
    pub extra: Option<Arc<Value>>,
}

impl Cell {
    /// Stores a value of a `ValueRange`. Unless `raw`, text is read as if it were typed.
    pub fn enter(&mut self, value: &Value, raw: bool) -> Result<(), Error> {
        let format = self.number_format();
        let (is_text, unformatted) = (format["type"] == "TEXT", format.is_null());
        let (entry, implied) = match value {
            Value::Bool(truth) => (Entry::Bool(*truth), None),
            Value::Number(number) => (Entry::Number(number.as_f64().unwrap_or_default()), None),
            Value::String(text) if text.is_empty() => (Entry::Empty, None),
            Value::String(text) => {
                check_length(text)?;
                if raw || is_text { (Entry::Text(text.clone()), None) } else { typed::read(text) }
            }
            _ => return Err(Error::bad_request(format!("Invalid values: {value}"))),
        };
        self.entry = entry;
        if self.extra.is_some() {
            self.change(&json!({"textFormatRuns": null, "chipRuns": null}));
        }
        if let Some((kind, pattern)) = implied.filter(|_| unformatted) {
            self.change(&json!({"userEnteredFormat": {"numberFormat": {"type": kind, "pattern": pattern}}}));
        }
        Ok(())
    }

    /// Merges `changes` into all but the value.
    pub fn change(&mut self, changes: &Value) {
        let mut extra = self.extra.as_deref().cloned().unwrap_or_default();
        patch::merge(&mut extra, changes);
        // A format that says nothing is left out.
        if let Some(format) = extra.get_mut("userEnteredFormat").and_then(Value::as_object_mut) {
            format.retain(|key, part| {
                !(matches!(key.as_str(), "textFormat" | "borders") && *part == json!({}))
            });
            if format.is_empty() {
                patch::remove(&mut extra, &["userEnteredFormat"]);
            }
        }
        self.extra = (extra != json!({})).then(|| Arc::new(extra));
    }

    /// The writable part of its `CellData`.
    pub fn data(&self) -> Value {
        let mut data = self.extra.as_deref().cloned().unwrap_or_else(|| json!({}));
        if self.entry != Entry::Empty {
            data["userEnteredValue"] = self.entry.extended();
        }
        data
    }

    pub fn from_data(data: &Value) -> Result<Self, Error> {
        let value = &data["userEnteredValue"];
        check_length(string(&value["stringValue"]))?;
        let text = |key: &str| value[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let entry = (text("stringValue").map(Entry::Text))
            .or(text("formulaValue").map(Entry::Formula))
            .or(value["numberValue"].as_f64().map(Entry::Number))
            .or(value["boolValue"].as_bool().map(Entry::Bool));
        let length = string(&value["stringValue"]).encode_utf16().count() as u64;
        for run in items(&data["textFormatRuns"]) {
            require(
                run["startIndex"].as_u64().unwrap_or(0) < length,
                "TextFormatRun.startIndex must be less than the length of the string being formatted.",
            )?;
        }
        let mut cell = Self { entry: entry.unwrap_or_default(), extra: None };
        let mut extra =
            patch::pick(data, &["userEnteredFormat", "note", "dataValidation", "textFormatRuns", "chipRuns"]);
        patch::drop_empty(&mut extra);
        cell.change(&extra);
        Ok(cell)
    }

    pub fn number_format(&self) -> &Value {
        static NONE: Value = Value::Null;
        self.extra.as_deref().map_or(&NONE, |extra| &extra["userEnteredFormat"]["numberFormat"])
    }

    pub fn is_date(&self) -> bool {
        matches!(string(&self.number_format()["type"]), "DATE" | "TIME" | "DATE_TIME")
    }

    /// `value` in this cell's number format. A date ignores its pattern, unless that is ISO's.
    pub fn show(&self, value: &Entry) -> String {
        let Entry::Number(number) = *value else { return value.text() };
        let (kind, pattern) =
            (string(&self.number_format()["type"]), string(&self.number_format()["pattern"]));
        let layout = match kind {
            "DATE" if pattern == "yyyy-mm-dd" => "%Y-%m-%d",
            "DATE" => "%-m/%-d/%Y",
            "TIME" => "%H:%M:%S",
            "DATE_TIME" => "%-m/%-d/%Y %H:%M:%S",
            "NUMBER" | "CURRENCY" | "PERCENT" if !pattern.is_empty() => return patterned(number, pattern),
            "NUMBER" => return patterned(number, "#,##0.00"),
            "CURRENCY" => return patterned(number, "$#,##0.00"),
            "PERCENT" => return patterned(number, "0.00%"),
            _ => return value.text(),
        };
        let elapsed = SignedDuration::from_secs((number * DAY as f64).round() as i64);
        let time = epoch().at(0, 0, 0, 0).checked_add(elapsed);
        time.map_or_else(|_| value.text(), |time| time.strftime(layout).to_string())
    }
}

fn check_length(text: &str) -> Result<(), Error> {
    require(
        text.len() <= MAX_CHARACTERS || text.chars().count() <= MAX_CHARACTERS,
        "Your input contains more than the maximum of 50000 characters in a single cell.",
    )
}

/// Applies a pattern of one section, such as `"$"#,##0.00` or `0%`.
fn patterned(number: f64, pattern: &str) -> String {
    let pattern = pattern.split(';').next().unwrap_or_default().replace('"', "");
    let (Some(first), Some(last)) = (pattern.find(['#', '0']), pattern.rfind(['#', '0'])) else {
        return pattern;
    };
    let digits = &pattern[first..=last];
    let decimals = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let scale = if pattern.contains('%') { 100.0 } else { 1.0 };
    let mut shown = format!("{:.decimals$}", number.abs() * scale);
    let mut whole = shown.find('.').unwrap_or(shown.len());
    while digits.contains(',') && whole > 3 {
        whole -= 3;
        shown.insert(whole, ',');
    }
    format!("{}{}{shown}{}", if number < 0.0 { "-" } else { "" }, &pattern[..first], &pattern[last + 1..])
}
