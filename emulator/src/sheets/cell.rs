//! One cell: how typed text becomes a value, and how a value is shown.

use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::Date;
use serde_json::{Value, json};

use super::{require, string};
use crate::{Error, patch};

const MAX_CHARACTERS: usize = 50_000;
const DAY: i64 = 86_400;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Entry {
    #[default]
    Empty,
    Number(f64),
    Text(String),
    Bool(bool),
    Formula(String),
    /// What a formula that fails comes to, such as `#REF!`.
    Error(&'static str),
}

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
                if raw || is_text { (Entry::Text(text.clone()), None) } else { typed(text) }
            }
            _ => return Err(Error::bad_request(format!("Invalid values: {value}"))),
        };
        self.entry = entry;
        if self.extra.is_some() {
            self.change(&json!({"textFormatRuns": null}));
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
        for run in super::list(&data["textFormatRuns"]) {
            require(
                run["startIndex"].as_u64().unwrap_or(0) < length,
                "TextFormatRun.startIndex must be less than the length of the string being formatted.",
            )?;
        }
        let mut cell = Self { entry: entry.unwrap_or_default(), extra: None };
        cell.change(&patch::pick(data, &["userEnteredFormat", "note", "dataValidation", "textFormatRuns"]));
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

impl Entry {
    /// In the automatic format, which shows 15 digits at most.
    pub fn text(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(number) if number.abs() >= 1e15 => format!("{number:.5E}").replace('E', "E+"),
            Self::Number(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
            Self::Text(text) | Self::Formula(text) => text.clone(),
            Self::Bool(truth) => truth.to_string().to_uppercase(),
            Self::Error(code) => (*code).to_owned(),
        }
    }

    pub fn json(&self) -> Value {
        match *self {
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => (number as i64).into(),
            Self::Number(number) => number.into(),
            Self::Bool(truth) => truth.into(),
            _ => self.text().into(),
        }
    }

    /// As an `ExtendedValue`.
    pub fn extended(&self) -> Value {
        let key = match self {
            Self::Number(_) => "numberValue",
            Self::Empty | Self::Text(_) => "stringValue",
            Self::Bool(_) => "boolValue",
            Self::Formula(_) => "formulaValue",
            Self::Error(code) => return json!({"errorValue": {"type": "ERROR", "message": code}}),
        };
        json!({key: self.json()})
    }
}

fn check_length(text: &str) -> Result<(), Error> {
    require(
        text.len() <= MAX_CHARACTERS || text.chars().count() <= MAX_CHARACTERS,
        "Your input contains more than the maximum of 50000 characters in a single cell.",
    )
}

fn epoch() -> Date {
    jiff::civil::date(1899, 12, 30)
}

/// What typing `text` stores, and the type and pattern of the number format that it implies.
fn typed(text: &str) -> (Entry, Option<(&'static str, &'static str)>) {
    let number = |digits: &str| {
        let plain = digits.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,eE".contains(&byte));
        let grouped = digits.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
        digits.replace(',', "").parse::<f64>().ok().filter(|number| plain && grouped && number.is_finite())
    };
    if let Some(literal) = text.strip_prefix('\'') {
        (Entry::Text(literal.to_owned()), None)
    } else if let Some(number) = number(text.trim()) {
        (Entry::Number(number), None)
    } else if text.starts_with(['=', '+']) && text.len() > 1 {
        (Entry::Formula(text.to_owned()), None)
    } else if let Ok(truth) = text.to_ascii_lowercase().parse() {
        (Entry::Bool(truth), None)
    } else if let Some(number) = text.strip_suffix('%').and_then(number) {
        (Entry::Number(number / 100.0), Some(("PERCENT", if text.contains('.') { "0.00%" } else { "0%" })))
    } else if let Some(number) = text.strip_prefix('$').and_then(number) {
        (Entry::Number(number), Some(("CURRENCY", if text.contains('.') { "$#,##0.00" } else { "$#,##0" })))
    } else if let Some(date) = text.parse::<Date>().ok().filter(|_| text.len() == 10) {
        (Entry::Number((date.duration_since(epoch()).as_secs() / DAY) as f64), Some(("DATE", "yyyy-mm-dd")))
    } else {
        (Entry::Text(text.to_owned()), None)
    }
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
