//! One spreadsheet in the emulator, and a session that may change it.

use gatehouse_harness::emulator::drive::Content;
use gatehouse_harness::emulator::sheets::Spreadsheet;
use gatehouse_harness::{Host, Outcome, Rig, Value, json};

pub struct Book {
    pub host: Host,
    pub rig: Rig,
    pub id: String,
}

impl Book {
    /// A spreadsheet whose one sheet, `Sheet1`, holds this CSV.
    pub fn of(csv: &str) -> Self {
        Self::with_flags(csv, &["--allow-write"])
    }

    pub fn with_flags(csv: &str, flags: &[&str]) -> Self {
        let rig = Rig::new();
        let mut book = Self { host: rig.start(flags), rig, id: String::new() };
        book.id = book.another(csv);
        book
    }

    /// The same with access to the files in the rig's directory `files`.
    pub fn with_files(csv: &str) -> Self {
        let mut book = Self::of(csv);
        let root = book.rig.directory("files");
        book.host = book.rig.start(&["--allow-write", "--file-root", root.to_str().unwrap()]);
        book
    }

    /// Adds a spreadsheet to the account, and gives its id.
    pub fn another(&self, csv: &str) -> String {
        let content = Content::Sheet(Spreadsheet::import("text/csv", csv.as_bytes()).unwrap());
        self.rig.google.with_account(|account| account.drive.add("Plants", content).id.clone())
    }

    /// Calls `sheets_TOOL` on this spreadsheet.
    pub fn call(&mut self, tool: &str, mut arguments: Value) -> Outcome {
        arguments["spreadsheet_id"] = self.id.as_str().into();
        self.host.call(&format!("sheets_{tool}"), arguments)
    }

    /// Calls the emulator directly.
    #[track_caller]
    pub fn google(&self, method: &str, mut params: Value, body: Value) -> Value {
        params["spreadsheetId"] = self.id.as_str().into();
        self.rig.google.call(&format!("sheets.spreadsheets.{method}"), params, body).unwrap()
    }

    pub fn arrange(&self, request: Value) {
        self.google("batchUpdate", json!({}), json!({"requests": [request]}));
    }

    pub fn add_sheet(&self, title: &str, values: Value) {
        self.arrange(json!({"addSheet": {"properties": {"title": title}}}));
        self.put(&format!("'{}'", title.replace('\'', "''")), values);
    }

    pub fn put(&self, range: &str, values: Value) {
        self.google(
            "values.update",
            json!({"range": range, "valueInputOption": "RAW"}),
            json!({"values": values}),
        );
    }

    /// What the cells of a range come to.
    #[track_caller]
    pub fn values(&self, range: &str) -> Value {
        let params = json!({"range": range, "valueRenderOption": "UNFORMATTED_VALUE"});
        self.google("values.get", params, Value::Null)["values"].take()
    }

    /// Google's `Sheet` at this position, without its cells.
    pub fn sheet(&self, position: usize) -> Value {
        self.google("get", json!({}), Value::Null)["sheets"][position].take()
    }

    pub fn titles(&self) -> Value {
        each(&self.google("get", json!({}), Value::Null)["sheets"], "/properties/title")
    }

    /// Google's `GridData` for a range.
    pub fn grid(&self, range: &str) -> Value {
        self.google("get", json!({"ranges": range, "includeGridData": true}), Value::Null)["sheets"][0]["data"][0].take()
    }

    /// Google's `CellData` for one cell.
    pub fn cell(&self, address: &str) -> Value {
        self.grid(address)["rowData"][0]["values"][0].clone()
    }

    #[track_caller]
    pub fn assert_untouched(&self) {
        assert_eq!(self.rig.google.writes().len(), 0);
    }
}

/// The member at `pointer` of each item.
#[track_caller]
pub fn each(items: &Value, pointer: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Numbered rows of a kilobyte each, so that 2,000 of them need two requests.
pub fn wide_rows(count: usize) -> Value {
    (1..=count).map(|number| json!([number, "x".repeat(1000)])).collect()
}
