//! Cells given as runs of text, some of them linked.

use gatehouse_sdk::{Result, Value, args, json};
use serde::Deserialize;

use super::rows::misshapen;
use crate::a1::Area;
use crate::layout::Place;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    text: String,
    link_url: Option<String>,
}

pub struct LinkedCell {
    /// Counted from the top-left cell of its update.
    row: u32,
    column: u32,
    runs: Vec<Run>,
}

impl LinkedCell {
    pub fn parse(row: usize, column: usize, json: &str) -> Result<Self> {
        let mut runs: Vec<Run> = serde_json::from_str(json).map_err(|error| {
            misshapen(format!("a cell that is a list holds {{text, link_url}} runs: {error}"))
        })?;
        // Google refuses two runs at one index, and a run at the end of the text.
        runs.retain(|run| !run.text.is_empty());
        Ok(Self { row: row as u32, column: column as u32, runs })
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|run| run.text.as_str()).collect()
    }

    /// The request that stores the cell with its links, given where its update goes.
    pub fn request(&self, update: Place) -> Value {
        let area =
            Area { rows: update.area.rows.skip(self.row), columns: update.area.columns.skip(self.column) };
        let cell =
            json!({"userEnteredValue": {"stringValue": self.text()}, "textFormatRuns": self.format_runs()});
        json!({"updateCells": {
            "start": Place { area, ..update }.corner(),
            "rows": [{"values": [cell]}],
            "fields": "userEnteredValue,textFormatRuns",
        }})
    }

    fn format_runs(&self) -> Value {
        let mut start = 0;
        let runs = self.runs.iter().map(|run| {
            let format = args::given(&run.link_url).map_or(json!({}), |uri| json!({"link": {"uri": uri}}));
            let format_run = json!({"startIndex": start, "format": format});
            start += run.text.encode_utf16().count();
            format_run
        });
        runs.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_start_at_utf16_indexes_and_empty_ones_go() {
        let runs = r#"[{"text": "😀 "}, {"text": ""}, {"text": "map", "link_url": "https://example.com"}, {"text": "."}]"#;
        assert_eq!(
            LinkedCell::parse(0, 0, runs).unwrap().format_runs(),
            json!([
                {"startIndex": 0, "format": {}},
                {"startIndex": 3, "format": {"link": {"uri": "https://example.com"}}},
                {"startIndex": 6, "format": {}},
            ])
        );
    }

    #[test]
    fn a_misspelt_key_is_refused() {
        let error = LinkedCell::parse(0, 0, r#"[{"text": "a", "url": "b"}]"#).err().unwrap();
        assert!(error.to_string().contains("unknown field `url`"));
    }
}
