//! Google's answer when it is asked for cells with more than their values.

use gatehouse_sdk::value::{items, without_nulls};
use gatehouse_sdk::{Value, json};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::a1::{Area, Span};
use crate::api::{number, unless_empty};
use crate::tools::Dimension;

/// The fields of a block that say where it is and which of its lines are hidden.
pub const BLOCK_FIELDS: &str =
    "startRow,startColumn,rowMetadata(hiddenByUser,hiddenByFilter),columnMetadata.hiddenByUser";

/// The fields of a cell that [`struck`] reads.
pub const STRUCK_FIELDS: &str =
    "effectiveFormat.textFormat.strikethrough,textFormatRuns.startIndex,textFormatRuns.format.strikethrough";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub sheets: Vec<SheetData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SheetData {
    pub properties: Value,
    pub merges: Vec<Value>,
    pub data: Vec<Block>,
}

/// Google's `GridData`. Its rows are bulky, and stay unparsed until they are needed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Block {
    pub start_row: u32,
    pub start_column: u32,
    pub row_data: Vec<Box<RawValue>>,
    row_metadata: Vec<Line>,
    column_metadata: Vec<Line>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    hidden_by_user: bool,
    hidden_by_filter: bool,
}

impl Block {
    /// For each row, its cells with their addresses.
    pub fn rows(&self) -> impl Iterator<Item = Vec<(Area, Value)>> {
        self.rows_where(|_| true)
    }

    /// The same for the rows whose JSON text is `wanted`. The others are never parsed.
    pub fn rows_where(&self, wanted: fn(&str) -> bool) -> impl Iterator<Item = Vec<(Area, Value)>> {
        #[derive(Default, Deserialize)]
        struct Row {
            #[serde(default)]
            values: Vec<Value>,
        }
        (self.start_row..).zip(&self.row_data).filter(move |(_, data)| wanted(data.get())).map(
            |(row, data)| {
                let Row { values } = serde_json::from_str(data.get()).unwrap_or_default();
                (self.start_column..).map(|column| Area::cell(row, column)).zip(values).collect()
            },
        )
    }

    /// The indexes of the rows or columns that a person or a filter has hidden.
    pub fn hidden(&self, dimension: Dimension) -> impl Iterator<Item = u32> {
        let (start, lines) = match dimension {
            Dimension::Rows => (self.start_row, &self.row_metadata),
            Dimension::Columns => (self.start_column, &self.column_metadata),
        };
        (start..)
            .zip(lines)
            .filter(|(_, line)| line.hidden_by_user || line.hidden_by_filter)
            .map(|(index, _)| index)
    }
}

/// Runs of neighbouring rows or columns, such as `3:5` or `C:C`.
pub fn bands(indexes: impl Iterator<Item = u32>, dimension: Dimension) -> Option<Vec<Value>> {
    let mut indexes: Vec<_> = indexes.collect();
    indexes.sort_unstable();
    indexes.dedup();
    let band = |run: &[u32]| {
        let span = Span::sized(run[0], run.len());
        let area = match dimension {
            Dimension::Rows => Area { rows: span, columns: Span::ALL },
            Dimension::Columns => Area { rows: Span::ALL, columns: span },
        };
        Value::from(area.to_string())
    };
    unless_empty(indexes.chunk_by(|one, next| one + 1 == *next).map(band).collect())
}

/// Whether the format of a cell as a whole strikes it out.
pub fn is_struck(cell: &Value) -> bool {
    cell.get("effectiveFormat").unwrap_or(&cell["userEnteredFormat"])["textFormat"]["strikethrough"] == true
}

/// `true` if all of a cell's value is struck out, its text with `~~` around the parts if some is, else null.
pub fn struck(value: &Value, cell: &Value) -> Value {
    let of_cell = is_struck(cell);
    let Some(text) = value.as_str() else { return (of_cell && !value.is_null()).then_some(true).into() };
    let mut runs = items(&cell["textFormatRuns"]).iter().peekable();
    let (mut marked, mut offset, mut is_struck, mut is_open) = (String::new(), 0, of_cell, false);
    let (mut any, mut all) = (false, true);
    for sign in text.chars() {
        while let Some(run) = runs.next_if(|run| number(&run["startIndex"]) <= offset) {
            is_struck = run["format"]["strikethrough"].as_bool().unwrap_or(of_cell);
        }
        if is_struck != is_open {
            marked.push_str("~~");
            is_open = is_struck;
        }
        marked.push(sign);
        offset += sign.len_utf16() as u32;
        (any, all) = (any || is_struck, all && is_struck);
    }
    match (any, all) {
        (false, _) => Value::Null,
        (true, true) => true.into(),
        (true, false) => (marked + if is_open { "~~" } else { "" }).into(),
    }
}

/// Whom or what each chip in a cell stands for, since its value is only their labels.
pub fn chips(cell: &Value) -> Option<Vec<Value>> {
    let target = |run: &Value| {
        let chip = &run["chip"];
        without_nulls(
            json!({"email": chip["personProperties"]["email"], "uri": chip["richLinkProperties"]["uri"]}),
        )
    };
    unless_empty(items(&cell["chipRuns"]).iter().map(target).filter(|target| *target != json!({})).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn struck_text_is_set_apart_by_utf16_offsets() {
        let run = |start: u32, struck: Option<bool>| json!({"startIndex": start, "format": {"strikethrough": struck}});
        let part = json!({"textFormatRuns": [run(3, Some(true)), run(5, None)]});
        assert_eq!(struck(&json!("😀 4060"), &part), "😀 ~~40~~60");
        let mut whole = json!({"effectiveFormat": {"textFormat": {"strikethrough": true}}});
        assert_eq!(
            [json!("old"), json!(4), json!("")].map(|value| struck(&value, &whole)),
            [json!(true), json!(true), Value::Null]
        );
        whole["textFormatRuns"] = json!([run(0, Some(false)), run(1, None)]);
        assert_eq!(struck(&json!("ab"), &whole), "a~~b~~");
    }
}
