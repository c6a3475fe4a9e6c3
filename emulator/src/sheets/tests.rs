use serde_json::{Value, json};

use super::Spreadsheet;
use crate::drive::Content;
use crate::{Account, Error};

struct Book(Account);

impl Book {
    fn of(csv: &str) -> Self {
        let (mut account, book) =
            (Account::default(), Spreadsheet::import("text/csv", csv.as_bytes()).unwrap());
        account.drive.add("Book", Content::Sheet(book)).id = "book".to_owned();
        Self(account)
    }

    fn call(&mut self, method: &str, mut params: Value, body: Value) -> Result<Value, Error> {
        params["spreadsheetId"] = "book".into();
        self.0.call(&format!("sheets.spreadsheets.{method}"), params, body)
    }

    fn read(&mut self, range: &str) -> Value {
        self.call("values.get", json!({"range": range}), Value::Null).unwrap()
    }

    fn write(&mut self, method: &str, range: &str, values: Value) -> Result<Value, Error> {
        self.call(
            method,
            json!({"range": range, "valueInputOption": "USER_ENTERED"}),
            json!({"values": values}),
        )
    }

    fn batch(&mut self, requests: Value) -> Result<Value, Error> {
        self.call("batchUpdate", json!({}), json!({"requests": requests}))
    }
}

#[test]
fn a_read_names_the_whole_range_and_leaves_out_trailing_blanks() {
    let mut book = Book::of("a,,\n,c,d");
    let expected =
        json!({"range": "Sheet1!A1:Z1000", "majorDimension": "ROWS", "values": [["a"], ["", "c", "d"]]});
    assert_eq!(book.read("sheet1"), expected);
    assert_eq!(book.read("F5:F"), json!({"range": "Sheet1!F5:F1000", "majorDimension": "ROWS"}));
}

#[test]
fn an_unquoted_title_that_looks_like_a_cell_is_a_cell() {
    let mut book = Book::of("");
    book.batch(json!([{"addSheet": {"properties": {"title": "Q1"}}}])).unwrap();
    assert_eq!(book.read("Q1")["range"], "Sheet1!Q1");
    assert_eq!(book.read("'Q1'")["range"], "'Q1'!A1:Z1000");
}

#[test]
fn typed_text_becomes_numbers_dates_and_formulas() {
    let mut book = Book::of("007,5%,2024-02-29,=(A1+1)*2,=SUM(A1:B1),=F1,'=1,=1/0,12345678901234567890");
    let shown = json!([["7", "5%", "2024-02-29", "16", "7.05", "#REF!", "=1", "#DIV/0!", "1.23457E+19"]]);
    assert_eq!(book.read("1:1")["values"], shown);
    let params = json!({"range": "B1:D1", "valueRenderOption": "FORMULA"});
    assert_eq!(
        book.call("values.get", params, Value::Null).unwrap()["values"],
        json!([[0.05, 45351, "=(A1+1)*2"]])
    );
}

#[test]
fn a_write_stays_within_its_range_and_starts_within_the_grid() {
    let mut book = Book::of("a");
    let refusal = book.write("values.update", "A1:B1", json!([[1, 2, 3]])).unwrap_err();
    assert!(refusal.message.ends_with("tried writing to column [C]"));
    assert_eq!(book.read("A1")["values"], json!([["a"]]));
    assert!(book.write("values.update", "A1001", json!([[1]])).unwrap_err().message.contains("grid limits"));
    assert_eq!(
        book.write("values.update", "A1000", json!([[1], [2]])).unwrap()["updatedRange"],
        "Sheet1!A1000:A1001"
    );
}

#[test]
fn an_append_follows_the_last_table_that_its_range_touches() {
    let mut book = Book::of("a,b,\nc,d,\n,,\n,,\n,e,f");
    for (range, landed) in [("Sheet1", "Sheet1!B6"), ("A1", "Sheet1!A3"), ("H9", "Sheet1!H9")] {
        assert_eq!(
            book.write("values.append", range, json!([["x"]])).unwrap()["updates"]["updatedRange"],
            landed
        );
    }
}

#[test]
fn a_batch_that_fails_changes_nothing() {
    let mut book = Book::of("a\nb");
    let first_row = json!({"deleteDimension": {"range": {"dimension": "ROWS", "endIndex": 1}}});
    let refusal = book.batch(json!([first_row, {"deleteSheet": {}}])).unwrap_err();
    assert!(refusal.message.starts_with("Invalid requests[1].deleteSheet"));
    assert_eq!(book.read("A:A")["values"], json!([["a"], ["b"]]));
}

#[test]
fn the_demo_budget_adds_up_and_exports() {
    let mut account = Account::default();
    account.seed_demo();
    let csv = account.call(
        "drive.files.export",
        json!({"fileId": "demo-budget", "mimeType": "text/csv"}),
        Value::Null,
    );
    assert!(csv.unwrap().as_str().unwrap().ends_with("\r\nTotal,,,\"$7,303.00\","));
}
