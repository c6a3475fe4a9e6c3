//! Updating a table by key.

use gatehouse_harness::{Value, json};

use crate::book::Book;

const TRACKER: &str =
    "Invoices 2026\n,\n,\nInvoice,Units,Price,Total,Status\nA-1,2,5,=B5*C5,Open\nA-2,3,4,=B6*C6,Open";

fn upsert(book: &mut Book, key: &str, rows: Value) -> [u64; 3] {
    let result = book.call("upsert_rows", json!({"key": key, "rows": rows})).ok();
    ["updated", "appended", "unchanged"].map(|count| result[count].as_u64().unwrap())
}

fn entered(book: &Book, range: &str) -> Value {
    book.google("values.get", json!({"range": range, "valueRenderOption": "FORMULA"}), Value::Null)["values"]
        .take()
}

#[test]
fn a_tracker_is_updated_by_key_in_one_call_and_a_second_run_writes_nothing() {
    let mut book = Book::of(TRACKER);
    let rows = json!([
        {"invoice": "A-3", "UNITS": 4, "price": 2.5},
        {"Invoice": "a-2", "status": "Paid", "Units": null},
        {"Invoice": "00123", "Total": 7},
    ]);
    assert_eq!(upsert(&mut book, "INVOICE", rows.clone()), [1, 2, 0]);
    let table = json!([
        ["A-1", 2, 5, "=B5*C5", "Open"],
        ["A-2", 3, 4, "=B6*C6", "Paid"],
        ["A-3", 4, 2.5, "=B7*C7"],
        ["00123", "", "", 7],
    ]);
    assert_eq!(entered(&book, "A5:E"), table);
    book.rig.google.clear_log();
    assert_eq!(upsert(&mut book, "INVOICE", rows), [0, 0, 3]);
    book.assert_untouched();
}

#[test]
fn whatever_is_wrong_with_any_row_is_refused_before_the_first_write() {
    let mut book = Book::of(&format!("{TRACKER}\nA-2,9,9\n,\n,\nCode,Meaning\nZ-9,void"));
    for (row, code, phrase) in [
        (json!({"Invoice": "A-7", "Colour": "red"}), 2, "no column \"Colour\""),
        (json!({"Invoice": "a-1"}), 2, "is repeated, in rows[0] and rows[2]"),
        (json!({"Invoice": "N-1"}), 2, "is repeated, in rows[1] and rows[2]"),
        (json!({"Invoice": "A-2"}), 1, "is repeated, in rows 6 and 7"),
        (json!({"Invoice": "Z-9"}), 1, "seems to end in row 7"),
        (json!({"Invoice": " ", "Units": 1}), 2, "no value for the key"),
        (json!({"Invoice": "A-7", "Units": 1, "units": 2}), 2, "twice"),
        (json!({"Invoice": "A-7", "Units": [1]}), 2, "not a string, number or boolean"),
    ] {
        let rows = json!([{"Invoice": "A-1", "Status": "Paid"}, {"Invoice": "N-1"}, row]);
        book.call("upsert_rows", json!({"key": "Invoice", "rows": rows})).fails(code, phrase);
    }
    book.call("upsert_rows", json!({"key": "Id", "rows": [{"Id": 1}]})).fails(2, "the columns are");
    book.assert_untouched();
}

#[test]
fn new_rows_go_above_the_totals_and_count_in_them() {
    for gap in ["", ",\n"] {
        let mut book = Book::of(&format!("{TRACKER}\n{gap}Total,=SUM(Units),,=SUM(D5:D6)"));
        let units = json!({"startRowIndex": 4, "endRowIndex": 6, "startColumnIndex": 1, "endColumnIndex": 2});
        book.arrange(json!({"addNamedRange": {"namedRange": {"name": "Units", "range": units}}}));
        let rows = json!([{"Invoice": "A-3", "Units": 1, "Price": 100}, {"Invoice": "A-4", "Units": 1, "Price": 1000}]);
        assert_eq!(upsert(&mut book, "Invoice", rows), [0, 2, 0]);
        let values = book.values("A7:D");
        assert_eq!(values[1], json!(["A-4", 1, 1000, 1000]));
        assert_eq!(values.as_array().unwrap().last(), Some(&json!(["Total", 7, "", 1122])));
    }
}

#[test]
fn rows_that_wait_for_data_are_used_and_a_gap_does_not_end_the_table() {
    let mut book =
        Book::of("note,Id,Units,Double,Done\n,1,1,=C2*2,TRUE\n,\n,2,2,=C4*2,FALSE\n,,,=C5*2,FALSE");
    let arguments = json!({"key": "Id", "range": "Sheet1!B:E", "rows": [{"Id": 2, "Units": 3}, {"Id": 3, "Units": 4}, {"Id": 4}]});
    assert_eq!(book.call("upsert_rows", arguments).ok()["appendedRange"], "'Sheet1'!B5:E6");
    assert_eq!(
        entered(&book, "B4:E"),
        json!([[2, 3, "=C4*2", false], [3, 4, "=C5*2", false], [4, "", "=C6*2"]])
    );
    assert_eq!(book.sheet(0)["properties"]["gridProperties"]["rowCount"], 1000);
}

#[test]
fn a_key_is_found_again_however_sheets_shows_it() {
    let mut book = Book::of("Key,Link\nx,\"=HYPERLINK(\"\"https://example.com/x\"\",\"\"x\"\")\"");
    let format = json!({"userEnteredFormat": {"numberFormat": {"type": "NUMBER"}}});
    book.arrange(json!({"repeatCell": {"range": {"endColumnIndex": 1}, "cell": format, "fields": "userEnteredFormat"}}));
    let keys =
        json!([1200, "7", "2026-03-02", "3/4/2026", "5%", "1.50", "=1+1", "+47 22", "Mar 2 2026", "true"]);
    let rows: Value = keys.as_array().unwrap().iter().map(|key| json!({"Key": key})).collect();
    assert_eq!(upsert(&mut book, "Key", rows.clone()), [0, 10, 0]);
    assert_eq!(upsert(&mut book, "Key", rows), [0, 0, 10]);
    assert_eq!(book.values("B3:B"), Value::Null);
}

#[test]
fn a_record_that_is_written_back_keeps_its_formulas() {
    let mut book = Book::of(TRACKER);
    let read = book.call("read_range", json!({"range": "Sheet1", "where": {"Invoice": "A-1"}})).ok();
    let mut record = read["records"][0]["values"].clone();
    record["Units"] = 10.into();
    assert_eq!(upsert(&mut book, "Invoice", json!([record])), [1, 0, 0]);
    assert_eq!(entered(&book, "A5:D5"), json!([["A-1", 10, 5, "=B5*C5"]]));
}

#[test]
fn rows_that_are_added_at_once_all_stay() {
    let mut book = Book::of(TRACKER);
    let calls = [1, 2, 3].map(|units| {
        let rows = json!([{"Invoice": format!("B-{units}"), "Units": units, "Price": 1}]);
        book.host.begin_call(
            "sheets_upsert_rows",
            json!({"spreadsheet_id": book.id, "key": "Invoice", "rows": rows}),
        )
    });
    for call in calls {
        book.host.finish_call(call).ok();
    }
    let mut totals: Vec<_> =
        book.values("D7:D").as_array().unwrap().iter().map(|row| row[0].as_u64()).collect();
    totals.sort_unstable();
    assert_eq!(totals, [Some(1), Some(2), Some(3)]);
}

#[test]
fn calls_at_once_neither_repeat_a_key_nor_take_the_same_row() {
    let mut book = Book::of("Item,Units\nA,1\nTotal,=SUM(B2:B2)");
    book.rig.google.set_delay(std::time::Duration::from_millis(20));
    let calls = ["B", "C", "B"].map(|item| {
        let arguments =
            json!({"spreadsheet_id": book.id, "key": "Item", "rows": [{"Item": item, "Units": 2}]});
        book.host.begin_call("sheets_upsert_rows", arguments)
    });
    for call in calls {
        book.host.finish_call(call).ok();
    }
    let mut items: Vec<_> =
        entered(&book, "A2:A").as_array().unwrap().iter().map(|row| row[0].to_string()).collect();
    items.sort();
    assert_eq!(items.concat(), r#""A""B""C""Total""#);
}
