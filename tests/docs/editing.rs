use gatehouse_harness::json;

use crate::{Desk, range, text_of};

#[test]
fn insertions_are_measured_before_the_call() {
    let mut desk = Desk::holding("ac");
    let result = desk.call("insert_text", json!({"insertions": [
        {"text": "\nEnd\u{b}line", "paragraph_style": {"named_style": "HEADING_2"}, "text_style": {"italic": true}},
        {"text": "😀", "index": 2, "text_style": {"bold": true, "color": "#ff0000"}},
        {"text": "b", "index": 2},
    ]})).ok();
    assert_eq!(
        result["ranges"],
        json!([
            {"start_index": 6, "end_index": 15}, {"start_index": 2, "end_index": 4}, {"start_index": 4, "end_index": 5},
        ])
    );
    assert_eq!(desk.styled("bold"), [[2, 4]]);
    assert_eq!(desk.markdown(), "a<strong>😀</strong>bc\n\n## *End<br>line*\n");
}

#[test]
fn a_bad_insertion_changes_nothing() {
    let mut desk = Desk::holding("a");
    for (bad, phrase) in [
        (json!({"text": "x", "index": 3}), "index 3 is outside 1 to 2"),
        (json!({"text": ""}), "has no text"),
        (json!({"text": "x", "segment_id": "kix.1"}), "no segment"),
        (json!({"text": "x", "text_style": {"color": "red"}}), "#rrggbb"),
    ] {
        desk.call("insert_text", json!({"insertions": [{"text": "fine"}, bad]})).fails(2, phrase);
    }
    assert!(desk.rig.google.writes().is_empty());
}

#[test]
fn replacing_counts_occurrences_in_all_tabs() {
    let mut desk = Desk::holding("Cat cat.*");
    desk.add_tab("Two", None, "cat");
    let mut replace = |arguments| desk.call("replace_text", arguments).ok()["replaced"].take();
    assert_eq!(replace(json!({"query": "cat", "replacement": "dog", "match_case": true})), 2);
    assert_eq!(replace(json!({"query": ".*", "replacement": ""})), 1);
    assert_eq!(replace(json!({"query": "bird", "replacement": "x"})), 0);
    assert_eq!(desk.text(), "Cat dog\n");
}

#[test]
fn deletions_are_measured_before_the_call() {
    let mut desk = Desk::holding("abcdef");
    let ranges = |pairs: &[[u32; 2]]| json!({"ranges": pairs.iter().map(|[start, end]| json!({"start_index": start, "end_index": end})).collect::<Vec<_>>()});
    desk.call("delete_range", ranges(&[[1, 3], [2, 4]])).fails(2, "overlap");
    desk.call("delete_range", ranges(&[[1, 8]])).fails(2, "End it at 7");
    desk.call("delete_range", ranges(&[[3, 3]])).fails(2, "must be greater");
    assert_eq!(desk.call("delete_range", ranges(&[[1, 3], [5, 6]])).ok()["deleted"], 3);
    assert_eq!(desk.text(), "cdf\n");
}

#[test]
fn formatting_changes_only_what_is_given() {
    let mut desk = Desk::new();
    desk.write_markdown("a *b* cat\n\n[Cat](https://example.com/)");
    let outcome = desk.call("format_text", json!({"edits": [
        {"query": "cat", "text_style": {"bold": true, "link_url": "none", "font_size": 14}},
        {"start_index": 1, "end_index": 2, "paragraph_style": {"named_style": "HEADING_1", "alignment": "CENTER"}},
        {"query": "bird", "text_style": {"bold": true}},
    ]}));
    assert!(outcome.ok()["formatted"] == 3 && outcome.stderr().contains("edits[2] matches nothing"));
    assert_eq!(desk.styled("fontSize"), [[5, 8], [9, 12]]);
    assert_eq!(desk.all("alignment")[0]["alignment"], "CENTER");
    assert_eq!(desk.markdown(), "# a *b* **cat**\n\n**Cat**\n");
    desk.call("format_text", json!({"edits": [{"query": "a"}]})).fails(2, "give a text_style");
    desk.call("format_text", json!({"edits": [{"start_index": 1, "text_style": {"bold": true}}]}))
        .fails(2, "give either");
}

#[test]
fn list_items_get_an_absolute_depth() {
    let mut desk = Desk::holding("a\n\tb\nc\nd");
    let mut make = |start: u32, end: u32, level: u8, style: Option<&str>| {
        let range = json!({"start_index": start, "end_index": end, "level": level, "style": style});
        desk.call("make_list", json!({"ranges": [range]})).ok();
        desk.outline()
    };
    assert_eq!(make(3, 4, 2, None), ["a", "2 ■ b", "c", "d"]);
    let roman = Some("NUMBERED_UPPERROMAN_UPPERALPHA_DECIMAL");
    assert_eq!(make(1, 6, 0, roman), ["0 UPPER_ROMAN a", "0 UPPER_ROMAN b", "0 UPPER_ROMAN c", "d"]);
    assert_eq!(make(3, 4, 1, None), ["0 UPPER_ROMAN a", "1 UPPER_ALPHA b", "0 UPPER_ROMAN c", "d"]);
    assert_eq!(make(3, 4, 1, Some("bullet")), ["0 UPPER_ROMAN a", "1 ○ b", "0 UPPER_ROMAN c", "d"]);
    assert_eq!(make(1, 2, 0, Some("none")), ["a", "1 ○ b", "0 UPPER_ROMAN c", "d"]);
    assert!(desk.all("paragraph")[0]["paragraph"]["paragraphStyle"]["indentStart"].is_null());
    desk.call("make_list", json!({"ranges": [{"start_index": 1, "end_index": 2, "style": "dots"}]}))
        .fails(2, "unknown list style");
}

#[test]
fn breaks_go_in_the_body_but_not_in_a_table() {
    let mut desk = Desk::holding("ab");
    desk.call("insert_break", json!({"index": 2})).ok();
    desk.call("insert_break", json!({"kind": "section_next_page"})).ok();
    assert_eq!(range(&desk.all("pageBreak")[0]), [2, 3]);
    assert_eq!(desk.all("sectionType")[1]["sectionType"], "NEXT_PAGE");
    let cell = desk.call("insert_table", json!({"rows": 1, "columns": 1})).ok()["cells"][0][0].take();
    desk.call("insert_break", json!({"index": cell})).fails(1, "inside a table");
}

#[test]
fn a_header_is_created_once_and_then_replaced() {
    let mut desk = Desk::new();
    let id =
        desk.call("set_header_footer", json!({"part": "header", "text": "Draft"})).ok()["segment_id"].take();
    assert_eq!(
        desk.call("set_header_footer", json!({"part": "header", "text": "Final"})).ok()["segment_id"],
        id
    );
    desk.call("insert_text", json!({"insertions": [{"text": "The ", "index": 0, "segment_id": id}]})).ok();
    assert_eq!(desk.call("find_text", json!({"query": "final"})).ok()["matches"][0]["segment_id"], id);
    desk.call("set_header_footer", json!({"part": "header", "text": "x", "first_page": true}))
        .fails(1, "no first-page header");
    let stored = desk.stored();
    assert_eq!(text_of(&stored["headers"]), "The Final\n");
    assert!(stored["documentStyle"]["useFirstPageHeaderFooter"].is_null());
}

#[test]
fn a_named_range_follows_its_text() {
    let mut desk = Desk::holding("abc");
    let id =
        desk.call("create_named_range", json!({"name": "spot", "start_index": 2})).ok()["named_range_id"]
            .take();
    desk.edit(json!([{"insertText": {"location": {"index": 1}, "text": "xx"}}]));
    let named = desk.call("get_structure", json!({})).ok()["named_ranges"].take();
    assert_eq!(named, json!([{"id": id, "name": "spot", "ranges": [{"start_index": 4, "end_index": 5}]}]));
    desk.call("create_named_range", json!({"name": "far", "start_index": 99})).fails(2, "outside the text");
}

#[test]
fn a_theme_spares_direct_formatting_unless_it_overwrites() {
    let mut desk = Desk::new();
    desk.write_markdown("# Head\n\n| a |\n|---|\n| b |");
    desk.call("format_text", json!({"edits": [{"query": "Head", "text_style": {"color": "#00ff00"}}]})).ok();
    let theme = json!({"HEADING_1": {"color": "#112233", "space_above": 4}, "table": {"header_background_color": "#ff0000"}});
    assert_eq!(desk.call("apply_theme", json!({"theme": theme})).ok()["tables"], 1);
    let fills: Vec<_> =
        desk.all("rowSpan").iter().map(|cell| cell["backgroundColor"]["color"].is_object()).collect();
    assert_eq!(fills, [true, false]);
    let stored = desk.call("get_theme", json!({"source": "named_styles"})).ok();
    assert_eq!(
        stored["theme"]["HEADING_1"],
        json!({"font_size": 20, "color": "#112233", "space_above": 4, "space_below": 6})
    );
    assert_eq!(desk.call("get_theme", json!({})).ok()["theme"]["HEADING_1"]["color"], "#00ff00");
    desk.call("apply_theme", json!({"theme": stored["theme"], "overwrite": true})).ok();
    assert_eq!(desk.call("get_theme", json!({})).ok()["theme"]["HEADING_1"]["color"], "#112233");
    desk.call("apply_theme", json!({"theme": {"TITLE": {"colour": "#112233"}}}))
        .fails(2, "unknown field `colour`");
}

#[test]
fn raw_requests_apply_together_or_not_at_all() {
    let mut desk = Desk::new();
    let insert = |index| json!({"insertText": {"location": {"index": index}, "text": "x"}});
    desk.call("batch_update", json!({"requests": [insert(1), insert(9)]})).fails(1, "requests[1]");
    let stale = json!({"requests": [insert(1)], "write_control": {"requiredRevisionId": "old"}});
    desk.call("batch_update", stale).fails(1, "changed after it was read");
    let result = desk
        .call(
            "batch_update",
            json!({"requests": [insert(1), {"addDocumentTab": {"tabProperties": {"title": "B"}}}]}),
        )
        .ok();
    assert_eq!(result["replies"][1]["addDocumentTab"]["tabProperties"]["title"], "B");
    assert_eq!(desk.text(), "x\n");
}

#[test]
fn deleting_a_comment_needs_its_gate() {
    let desk = Desk::new();
    let arguments = json!({"document_id": desk.id, "requests": [{"deleteComment": {"commentId": "c"}}]});
    let outcome = desk.rig.start(&["--allow-write"]).call("docs_batch_update", arguments);
    assert!(
        outcome.stderr().contains("--allow-delete") && desk.rig.google.writes().is_empty(),
        "{outcome:?}"
    );
}

#[test]
fn a_batch_is_refused_if_google_would_drop_one_of_its_characters() {
    let desk = Desk::new();
    let mut host = desk.rig.start(&["--allow-write"]);
    let insert = |text: &str| json!({"document_id": desk.id, "requests": [{"insertText": {"text": text, "location": {"index": 1}}}]});
    host.call("docs_batch_update", insert("Done \u{f0fc}")).fails(2, "U+F0FC");
    assert!(desk.rig.google.writes().is_empty());
    host.call("docs_batch_update", insert("Done\r\n")).ok();
}
