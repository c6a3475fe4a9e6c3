//! Sheets, rows and columns.

use gatehouse_harness::{Value, json};

use crate::book::{Book, each};

#[test]
fn a_sheet_is_added_where_and_as_large_as_asked() {
    let mut book = Book::of("");
    let added = book.call("add_sheet", json!({"title": "First", "rows": 5, "index": 0})).ok();
    let properties = book.sheet(0)["properties"].take();
    assert_eq!(
        (&properties["sheetId"], &properties["gridProperties"]["rowCount"]),
        (&added["sheetId"], &json!(5))
    );
    book.call("add_sheet", json!({"title": "first"})).fails(1, "already exists");
    assert_eq!(book.titles(), json!(["First", "Sheet1"]));
}

#[test]
fn a_copy_follows_its_source_or_goes_to_another_spreadsheet() {
    let mut book = Book::of("a");
    book.add_sheet("Last", json!([]));
    assert_eq!(book.call("copy_sheet", json!({"sheet": "0"})).ok()["title"], "Copy of Sheet1");
    assert_eq!(book.titles(), json!(["Sheet1", "Copy of Sheet1", "Last"]));

    let other = book.another("b");
    let abroad = json!({"sheet": "Sheet1", "dest_spreadsheet_id": other, "title": "Guest", "index": 0});
    book.call("copy_sheet", abroad.clone()).ok();
    book.call("copy_sheet", abroad).fails(1, "but not renamed or moved");
    book.id = other;
    assert_eq!(
        (book.titles(), book.values("Guest")),
        (json!(["Guest", "Sheet1", "Copy of Sheet1"]), json!([["a"]]))
    );
}

#[test]
fn a_sheet_moves_to_its_final_position_in_either_direction() {
    let mut book = Book::of("");
    book.add_sheet("B", json!([]));
    book.add_sheet("C", json!([]));
    for (index, titles) in [(1, ["B", "Sheet1", "C"]), (99, ["B", "C", "Sheet1"]), (0, ["Sheet1", "B", "C"])]
    {
        book.call("update_sheet", json!({"sheet": "Sheet1", "index": index})).ok();
        assert_eq!(book.titles(), json!(titles));
    }
}

#[test]
fn updating_a_sheet_changes_only_what_is_given() {
    let mut book = Book::of("");
    let arguments = json!({"sheet": "Sheet1", "title": "Plan", "frozen_rows": 2, "color": "#f00", "show_gridlines": false});
    book.call("update_sheet", arguments).ok();
    assert_eq!(book.sheet(0)["properties"]["tabColorStyle"]["rgbColor"]["red"], 1.0);
    assert_eq!(book.sheet(0)["properties"]["gridProperties"]["frozenRowCount"], 2);
    book.call("update_sheet", json!({"sheet": "plan", "frozen_rows": 0, "color": "", "title": " "})).ok();
    assert_eq!(book.sheet(0)["properties"]["tabColorStyle"]["rgbColor"]["red"], 1.0);
    book.call("update_sheet", json!({"sheet": "plan", "color": "none"})).ok();
    let grid = json!({"rowCount": 1000, "columnCount": 26, "hideGridlines": true});
    let expected =
        json!({"sheetId": 0, "title": "Plan", "index": 0, "sheetType": "GRID", "gridProperties": grid});
    assert_eq!(book.sheet(0)["properties"], expected);
    book.call("update_sheet", json!({"sheet": "Plan"})).fails(2, "nothing to change");
}

#[test]
fn any_sheet_but_the_last_visible_one_can_be_deleted() {
    let mut book = Book::of("");
    book.add_sheet("Hidden", json!([]));
    book.call("update_sheet", json!({"sheet": "Hidden", "hidden": true})).ok();
    book.call("delete_sheet", json!({"sheet": "Sheet1"})).fails(1, "last visible sheet");
    book.call("delete_sheet", json!({"sheet": "Hidden"})).ok();
    assert_eq!(book.titles(), json!(["Sheet1"]));
}

#[test]
fn inserted_lines_occupy_exactly_their_range() {
    let mut book = Book::of("5%,b\nc,d");
    for range in ["Sheet1!2:3", "A:A", "1003:1004"] {
        book.call("insert_dimension", json!({"range": range, "inherit": "before"})).ok();
    }
    assert_eq!(book.values("Sheet1"), json!([["", 0.05, "b"], [], [], ["", "c", "d"]]));
    assert_eq!(book.cell("B3")["userEnteredFormat"]["numberFormat"]["type"], "PERCENT");
    assert_eq!(book.sheet(0)["properties"]["gridProperties"], json!({"rowCount": 1004, "columnCount": 27}));
    book.call("insert_dimension", json!({"range": "2000:2000"})).fails(2, "has 1004 rows");
}

#[test]
fn deleted_lines_include_both_ends_and_cells_are_not_lines() {
    let mut book = Book::of("a,b\nc,d\ne,f\ng,h");
    book.call("delete_dimension", json!({"range": "A2:B3"})).fails(2, "whole rows or whole columns");
    book.assert_untouched();
    assert_eq!(book.call("delete_dimension", json!({"range": "2:3"})).ok()["count"], 2);
    book.call("delete_dimension", json!({"range": "Sheet1!A:A"})).ok();
    assert_eq!(book.values("Sheet1"), json!([["b"], ["h"]]));
}

#[test]
fn lines_are_hidden_sized_and_fitted() {
    let mut book = Book::of("a,b,a rather long piece of text");
    book.call("update_dimension", json!({"range": "A:B", "hidden": true, "size": 40})).ok();
    book.call("update_dimension", json!({"range": "B:B", "hidden": false})).ok();
    book.call("update_dimension", json!({"range": "C:C", "auto_fit": true})).ok();
    let columns = book.grid("A1:C1")["columnMetadata"].take();
    assert_eq!(each(&columns, "/hiddenByUser"), json!([true, null, null]));
    assert!(columns[1]["pixelSize"] == 40 && columns[2]["pixelSize"].as_u64() > Some(100));
    book.call("update_dimension", json!({"range": "A:A", "size": 9, "auto_fit": true})).fails(2, "not both");
}

#[test]
fn sorting_takes_sheet_columns_and_leaves_the_header() {
    let mut book = Book::of("x,Plant,Count\ny,Sedge,2\nz,Fern,10\n,Aster,2");
    let keys = json!([{"column": "C", "descending": true}, "B"]);
    book.call("sort_range", json!({"range": "B:C", "sort_by": keys, "header_rows": 1})).ok();
    let sorted = json!([["x", "Plant", "Count"], ["y", "Fern", 10], ["z", "Aster", 2], ["", "Sedge", 2]]);
    assert_eq!(book.values("Sheet1"), sorted);
    book.call("sort_range", json!({"range": "B2:C4"})).ok();
    assert_eq!(book.values("B2:B"), json!([["Aster"], ["Fern"], ["Sedge"]]));
    book.call("sort_range", json!({"range": "B:C", "sort_by": ["A"]})).fails(2, "not a column of the range");
}

#[test]
fn a_sort_leaves_frozen_rows_and_a_filters_header_on_top_and_carries_formulas() {
    let mut book = Book::of("");
    let frozen = json!({"properties": {"gridProperties": {"frozenRowCount": 1}}, "fields": "gridProperties.frozenRowCount"});
    for header in
        [json!({"updateSheetProperties": frozen}), json!({"setBasicFilter": {"filter": {"range": {}}}})]
    {
        for header_rows in [0, 1] {
            book.id = book.another("Plant,Count,Double\nSedge,2,=B2*2\nAster,5,=B3*2");
            book.arrange(header.clone());
            let sorted = book.call("sort_range", json!({"range": "Sheet1", "header_rows": header_rows})).ok();
            assert_eq!(sorted["headerRows"], 1);
            assert_eq!(
                book.values("Sheet1"),
                json!([["Plant", "Count", "Double"], ["Aster", 5, 10], ["Sedge", 2, 4]])
            );
        }
    }
    book.call("sort_range", json!({"range": "A1:C1"})).fails(2, "no rows below");
}

#[test]
fn a_sort_leaves_totals_at_the_bottom_and_tears_no_row_apart() {
    let mut book = Book::of("Name,Count\nZoe,1\nAl,2\nTotal,=SUM(B2:B3)");
    let sort =
        |book: &mut Book, range: &str| book.call("sort_range", json!({"range": range, "header_rows": 1}));
    sort(&mut book, "A:A").fails(2, "the rest of their rows");
    book.assert_untouched();
    assert_eq!(sort(&mut book, "Sheet1").ok()["totalsRow"], 4);
    assert_eq!(book.values("Sheet1"), json!([["Name", "Count"], ["Al", 2], ["Zoe", 1], ["Total", 3]]));
    book.put("A5", json!([["Bo", 4]]));
    sort(&mut book, "Sheet1").fails(2, "row 4 sums up the rows above it");

    book.id = book.another("Count,Double\n5,=A2*2\n3,=A3*2");
    sort(&mut book, "A:A").ok();
    assert_eq!(book.values("A2:B3"), json!([[3, 6], [5, 10]]));
}

#[test]
fn raw_requests_apply_all_or_none() {
    let mut book = Book::of("a");
    let filter = json!({"setBasicFilter": {"filter": {"range": {"sheetId": 0}}}});
    let failing = json!([filter, {"deleteSheet": {"sheetId": 7}}]);
    book.call("batch_update", json!({"requests": failing})).fails(1, "requests[1].deleteSheet");
    assert_eq!(book.sheet(0)["basicFilter"], Value::Null);
    let arguments = json!({"requests": [filter], "response_ranges": ["A1"], "include_grid_data": true});
    let sheet = book.call("batch_update", arguments).ok()["updatedSpreadsheet"]["sheets"][0].take();
    assert_eq!(sheet["data"][0]["rowData"][0]["values"][0]["formattedValue"], "a");
    assert!(book.sheet(0)["basicFilter"].is_object());
}

#[test]
fn raw_requests_cannot_delete_comments_without_the_delete_gate() {
    let mut book = Book::of("a");
    let outcome = book.call("batch_update", json!({"requests": [{"deleteComment": {"commentId": "c"}}]}));
    assert!(outcome.stderr().contains("--allow-delete"), "{}", outcome.stderr());
    book.assert_untouched();
}
