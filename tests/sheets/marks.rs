//! What a person sees in a sheet and its values do not show.

use gatehouse_harness::{Fault, Value, json};

use crate::book::{Book, each};

/// Row 3 is hidden, row 4 filtered out and column D hidden.
fn marked_book() -> Book {
    let book = Book::of("Plant,Price,,Cost\nFern,x,Ann Lee,1\nMoss,2\nSedge,3\nAster,4");
    book.put("B2", json!([["4060"]]));
    let hide = |dimension: &str, start: u32| {
        let range = json!({"dimension": dimension, "startIndex": start, "endIndex": start + 1});
        json!({"updateDimensionProperties": {"range": range, "properties": {"hiddenByUser": true}, "fields": "hiddenByUser"}})
    };
    let set = |row: u32, column: u32, cell: Value| {
        let (start, fields) =
            (json!({"rowIndex": row, "columnIndex": column}), cell.as_object().unwrap().keys().next());
        json!({"updateCells": {"start": start, "rows": [{"values": [cell]}], "fields": fields}})
    };
    let filter = json!({"range": {}, "filterSpecs": [{"filterCriteria": {"hiddenValues": ["Sedge"]}}]});
    for request in [
        hide("ROWS", 2),
        hide("COLUMNS", 3),
        json!({"setBasicFilter": {"filter": filter}}),
        json!({"mergeCells": {"range": {"endRowIndex": 1, "startColumnIndex": 1, "endColumnIndex": 3}}}),
        set(1, 0, json!({"note": "Shade only"})),
        set(
            1,
            1,
            json!({"textFormatRuns": [{"format": {"strikethrough": true}}, {"startIndex": 2, "format": {}}]}),
        ),
        set(1, 2, json!({"chipRuns": [{"chip": {"personProperties": {"email": "ann@example.com"}}}]})),
        set(4, 0, json!({"userEnteredFormat": {"textFormat": {"strikethrough": true}}})),
    ] {
        book.arrange(request);
    }
    book.rig.google.clear_log();
    book
}

#[track_caller]
fn assert_lines_are_named(entry: &Value) {
    let named = [&entry["hiddenRows"], &entry["hiddenColumns"], &entry["merges"]];
    assert_eq!(named, [&json!(["3:4"]), &json!(["D:D"]), &json!(["B1:C1"])], "{entry}");
}

#[test]
fn every_read_of_a_sheet_names_what_its_values_do_not_show() {
    let mut book = marked_book();
    let cells = json!([
        {"cell": "A2", "note": "Shade only"},
        {"cell": "B2", "struck": "~~40~~60"},
        {"cell": "C2", "chips": [{"email": "ann@example.com"}]},
        {"cell": "A5", "struck": true},
    ]);
    let preview = book.host.call("sheets_preview_spreadsheets", json!({"spreadsheet_ids": [book.id]})).ok();
    for entry in [
        book.call("read_range", json!({"range": "Sheet1"})).ok(),
        book.call("read_range", json!({"range": "A1:Z5", "major_dimension": "COLUMNS"})).ok(),
        book.call("batch_get_values", json!({"ranges": ["A:D"]})).ok()["valueRanges"][0].take(),
        book.call("read_range", json!({"range": "A1:D5"})).ok(),
        book.call("batch_get_values", json!({"ranges": ["F9", "Sheet1!A1:D5"]})).ok()["valueRanges"][1]
            .take(),
        book.call("batch_get_values", json!({"ranges": ["F:F", "A1:D5"]})).ok()["valueRanges"][1].take(),
        preview["spreadsheets"][0]["sheets"][0].clone(),
    ] {
        assert_lines_are_named(&entry);
        assert_eq!(entry["cells"], cells);
    }
}

#[test]
fn a_saved_range_has_its_marks() {
    let mut book = marked_book();
    let root = book.rig.directory("files");
    book.host = book.rig.start(&["--file-root", root.to_str().unwrap()]);
    for (tool, mut arguments, pointer) in [
        ("read_range", json!({"range": "Sheet1"}), ""),
        ("batch_get_values", json!({"ranges": ["Sheet1"]}), "/valueRanges/0"),
    ] {
        let path = root.join(format!("{tool}.json"));
        arguments["dest_path"] = json!(path);
        book.call(tool, arguments).ok();
        let saved: Value = std::fs::read_to_string(path).unwrap().parse().unwrap();
        let saved = saved.pointer(pointer).unwrap();
        assert_lines_are_named(saved);
        assert_eq!(
            (&saved["values"][1][1], &saved["cells"][1]["struck"]),
            (&json!("4060"), &json!("~~40~~60"))
        );
    }
}

#[test]
fn a_small_read_gives_the_same_values_as_googles_method_for_values_in_one_request() {
    let mut book = Book::of("2026-03-02,=1/0,,TRUE\n\n,5%,=A1+1\ntext");
    book.add_sheet("Q1 plan", json!([[1.5]]));
    for range in ["A1:F6", "sheet1!B3", "Y999:AB1003", "'Q1 plan'!A1:B2"] {
        for render in ["FORMATTED_VALUE", "UNFORMATTED_VALUE", "FORMULA"] {
            for (dimension, dates) in [("ROWS", "SERIAL_NUMBER"), ("COLUMNS", "FORMATTED_STRING")] {
                let params = json!({"range": range, "valueRenderOption": render, "majorDimension": dimension, "dateTimeRenderOption": dates});
                let mut plain = book.google("values.get", params, Value::Null);
                let values = Some(plain["values"].take()).filter(Value::is_array).unwrap_or(json!([]));
                book.rig.google.clear_log();
                let arguments = json!({"range": range, "render": render, "major_dimension": dimension, "date_render": dates});
                assert_eq!(
                    book.call("read_range", arguments).ok(),
                    json!({"range": plain["range"], "values": values})
                );
                assert_eq!(book.rig.google.round_trips(), 1);
            }
        }
    }
}

#[test]
fn every_match_of_a_search_says_if_it_is_hidden() {
    let mut book = Book::with_flags(&"fern\n".repeat(300), &["--max-output-bytes", "500000"]);
    let range = json!({"dimension": "ROWS", "startIndex": 299, "endIndex": 300});
    let hide = json!({"range": range, "properties": {"hiddenByUser": true}, "fields": "hiddenByUser"});
    book.arrange(json!({"updateDimensionProperties": hide}));
    let matches = book.call("find_cells", json!({"query": "fern", "max": 300})).ok()["matches"].take();
    assert_eq!([&matches[298]["hidden"], &matches[299]["hidden"]], [&Value::Null, &json!(true)]);
}

#[test]
fn a_record_says_what_its_values_do_not_show() {
    let records =
        marked_book().call("read_range", json!({"range": "Sheet1", "records": true})).ok()["records"].take();
    assert_eq!(each(&records, "/hidden"), json!([null, true, true, null]));
    assert_eq!(records[0]["cells"][1], json!({"columnName": "Price", "struck": "~~40~~60"}));
    assert_eq!(records[0]["cells"][3], json!({"columnName": "Cost", "hidden": true}));
}

#[test]
fn get_cells_names_them_for_a_small_range_too() {
    let sheet = marked_book().call("get_cells", json!({"ranges": ["Sheet1!A1:D4"]})).ok()["sheets"][0].take();
    assert_lines_are_named(&sheet);
    assert_eq!(sheet["cells"][4], json!({"cell": "B2", "value": "4060", "struck": "~~40~~60"}));
    assert_eq!(sheet["cells"][5]["chips"], json!([{"email": "ann@example.com"}]));
}

#[test]
fn only_marks_within_the_range_are_named() {
    let read = marked_book().call("read_range", json!({"range": "A5:C"})).ok();
    let cells = json!([{"cell": "A5", "struck": true}]);
    assert_eq!(read, json!({"range": "Sheet1!A5:C1000", "values": [["Aster", "4"]], "cells": cells}));
}

#[test]
fn a_match_says_if_it_is_hidden_or_struck_out_and_a_read_if_its_sheet_is_hidden() {
    let mut book = marked_book();
    book.arrange(json!({"addSheet": {"properties": {"title": "Old", "hidden": true}}}));
    book.put("Old!A1", json!([["Elder"]]));
    let matches = book.call("find_cells", json!({"query": "er"})).ok()["matches"].take();
    assert_eq!(each(&matches, "/value"), json!(["Fern", "Aster", "Elder"]));
    assert_eq!(each(&matches, "/struck"), json!([null, true, null]));
    assert_eq!(each(&matches, "/hidden"), json!([null, null, true]));
    assert_eq!(book.call("find_cells", json!({"query": "Moss"})).ok()["matches"][0]["hidden"], true);
    assert_eq!(book.call("read_range", json!({"range": "Old"})).ok()["hidden"], true);
}

#[test]
fn values_still_arrive_when_their_marks_do_not() {
    let mut book = marked_book();
    for range in ["Sheet1", "A1"] {
        book.rig.google.inject(Fault::status(400, "badRequest", "No").on("sheets.spreadsheets.get"));
        let read = book.call("read_range", json!({"range": range}));
        assert!(read.ok()["values"][0][0] == "Plant" && read.stderr().contains("could not be checked"));
    }
}

#[test]
fn a_connected_sheet_is_named_and_does_not_stop_a_preview_or_a_search() {
    let mut book = Book::of("Fern");
    book.arrange(json!({"addDataSource": {"dataSource": {"spec": {"bigQuery": {"projectId": "p"}}}}}));
    let preview = book.host.call("sheets_preview_spreadsheets", json!({"spreadsheet_ids": [book.id]})).ok();
    let sheets = &preview["spreadsheets"][0]["sheets"];
    assert_eq!(each(sheets, "/values"), json!([[["Fern"]], null]));
    assert_eq!(each(sheets, "/sheetType"), json!([null, "DATA_SOURCE"]));
    let found = book.call("find_cells", json!({"query": "fern"})).ok();
    assert_eq!((&found["count"], &found["skippedSheets"][0]["title"]), (&json!(1), &json!("Sheet2")));
    book.call("find_cells", json!({"query": "fern", "sheet": "Sheet2"}))
        .fails(1, "connected to a data source");
}

#[test]
fn validation_reaches_rows_that_a_filter_hides() {
    let mut book = marked_book();
    book.call("set_validation", json!({"range": "E2:E5", "condition": "BOOLEAN"})).ok();
    assert_eq!(book.cell("E4")["dataValidation"]["condition"]["type"], "BOOLEAN");
}

#[test]
fn gogs_form_names_what_is_hidden_and_struck_too() {
    let mut book = marked_book();
    let usual = book.call("read_range", json!({"range": "A1:D5"})).ok();
    book.host = book.rig.start(&["mcp"]);
    book.rig.google.clear_log();
    let gogs = book.call("read_range", json!({"range": "A1:D5"})).ok();
    assert_eq!(gogs["hiddenRows"], json!(["3:4"]));
    assert_eq!([&gogs["values"], &gogs["cells"]], [&usual["values"], &usual["cells"]]);
    assert_eq!(book.rig.google.requests_to("sheets.spreadsheets.values.get").len(), 1);
}

#[test]
fn results_only_gives_the_values_and_not_their_marks() {
    let mut book = marked_book();
    book.host = book.rig.start(&["--results-only"]);
    assert_eq!(book.call("read_range", json!({"range": "A1:D5"})).ok()[0][0], "Plant");
}
