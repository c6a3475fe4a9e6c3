//! A write keeps the words that it is given, and what it was not asked to change.

use gatehouse_harness::{Fault, Value, json};

use crate::writing::interruption;
use crate::{Desk, UPDATE, text_of};

#[test]
fn markdown_keeps_words_that_a_parser_would_drop() {
    let mut desk = Desk::new();
    for (markdown, plain) in [
        ("| a | b |\n|-|-|\n| `x|y` | z |", "\na\tb\nx|y\tz\n\n"),
        ("> a | b\n> -|-\n> x | y | z", "\na\tb\nx\ty | z\n\n"),
        ("<div>\nMap<K, V> and <b>x</b> <table>\n</div>", "Map<K, V> and x <table>\n"),
        ("if a <b and c> d", "if a <b and c> d\n"),
        ("<!-- never closed\n\nend", "<!-- never closed end\n"),
        ("[TODO]: tomorrow\n[a]: https://example.com/\n\n[a]", "[TODO]: tomorrow\na\n"),
        ("a[^x] b[^x]\n\n[^x]: twice\n\n[^y]: unused", "a[^x] b[^x]\n[^x]: twice\n[^y]: unused\n"),
    ] {
        desk.write_markdown(markdown);
        assert_eq!(desk.plain(), plain);
    }
}

#[test]
fn html_is_written_as_a_browser_shows_it() {
    let mut desk = Desk::new();
    for (html, plain) in [
        ("<style>.c{text-decoration:underline line-through}</style><p><span class=c>5</span>7", "~~5~~7\n"),
        (
            "<p>m<span style='vertical-align:super'>2</span><i hidden>no</i><b style='display:none'>no</b>",
            "m^(2)\n",
        ),
        (
            "<table><tr style='text-decoration:line-through'><td>a<td>b<tr hidden><td>no</table>",
            "\n~~a~~\t~~b~~\n\n",
        ),
        (
            "<input type=checkbox checked>a <input value=b> <select><option>no<option selected>c</select>",
            "☑ a b c\n",
        ),
        (
            "<svg><text>a</text><text>b</text></svg><math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>",
            "a b\n(1)/(2)\n",
        ),
        (
            "<ol type=A start=3><li>a<li value=9><p>b</ol><ol reversed><li>c<li>d</ol>",
            "C.\ta\nI.\tb\n2.\tc\n1.\td\n",
        ),
    ] {
        let outcome = desk.call("write", json!({"text": html, "html": true, "replace": true}));
        assert_eq!(outcome.stderr().contains("hides from its readers"), html.contains("hidden"));
        assert_eq!(desk.plain(), plain);
    }
}

#[test]
fn footnotes_are_written_as_footnotes_or_the_failure_says_so() {
    let mut desk = Desk::new();
    let text =
        "- a[^1] **b**\n\n| c[^2] |\n| --- |\n\n[^1]: One *word*\n\n[^2]: [Two](https://example.com/)\n";
    desk.write_markdown(text);
    assert_eq!((desk.markdown().as_str(), desk.all("footnoteReference").len()), (text, 2));
    desk.rig.google.inject(Fault::status(400, "badRequest", "No").on(UPDATE).skip(1));
    desk.call("write", json!({"text": text, "markdown": true})).fails(1, "written with empty footnotes");
}

#[test]
fn writing_a_reading_back_leaves_the_header_where_it_is() {
    let mut desk = Desk::holding("Body");
    desk.call("set_header_footer", json!({"part": "header", "text": "Draft <2>"})).ok();
    let text = desk.markdown();
    desk.write_markdown(&text);
    assert_eq!(desk.markdown(), text);
    let text = desk.plain();
    assert_eq!(text, "[header: Draft <2>]\nBody\n");
    desk.call("write", json!({"text": text, "replace": true})).fails(2, "copy the header into the body");
}

#[test]
fn a_new_header_keeps_the_logo() {
    let mut desk = Desk::holding("Body");
    let id =
        desk.call("set_header_footer", json!({"part": "header", "text": "Draft"})).ok()["segment_id"].take();
    let location = json!({"segmentId": id, "index": 0});
    desk.edit(json!([{"insertInlineImage": {"location": location, "uri": "https://example.com/a.png"}}]));
    let result = desk.call("set_header_footer", json!({"part": "header", "text": "Final"})).ok();
    assert_eq!(result["replaced"][0]["text"], "[image]Draft\n");
    assert_eq!(desk.plain(), "[header: [image] Final]\nBody\n");
}

#[test]
fn unknown_ticks_are_given_up_only_on_purpose() {
    let mut desk = Desk::new();
    desk.write_markdown("- [ ] a\n- [ ] b");
    let mut arguments = json!({"text": desk.markdown() + "- [?] c", "markdown": true, "replace": true});
    desk.call("write", arguments.clone()).fails(2, "would be lost: [?]");
    let nest = json!({"ranges": [{"start_index": 3, "end_index": 4, "level": 1}]});
    desk.call("make_list", nest).fails(1, "clear its tick");
    desk.write_markdown("- [ ] a \\[?\\]");
    arguments["backup"] = json!(true);
    assert!(desk.call("write", arguments).ok()["backup_id"].is_string());
}

#[test]
fn a_replacement_can_insist_on_the_revision_that_was_read() {
    let mut desk = Desk::holding("one");
    let revision = desk.call("get", json!({})).ok()["revision_id"].take();
    let arguments = json!({"text": "two", "replace": true, "revision_id": revision});
    desk.call("write", arguments.clone()).ok();
    desk.call("write", arguments).fails(1, "changed after it was read");
}

#[test]
fn an_edit_without_indexes_is_planned_again_after_a_conflict() {
    let mut desk = Desk::holding("cat");
    for (tool, arguments) in [
        ("format_text", json!({"edits": [{"query": "cat", "text_style": {"bold": true}}]})),
        ("insert_text", json!({"insertions": [{"text": "s"}]})),
        ("set_header_footer", json!({"part": "footer", "text": "End"})),
        ("apply_theme", json!({"theme": {"TITLE": {"bold": true}}})),
        ("insert_table", json!({"values_json": "[[1]]"})),
    ] {
        desk.rig.google.inject(interruption(&desk));
        desk.call(tool, arguments).ok();
    }
    assert_eq!(desk.markdown(), "Hi! Hi! Hi! Hi! Hi! **cats**\n\n| 1 |\n| --- |\n\n<!-- footer: End -->\n");
}

#[test]
fn blank_arguments_erase_nothing() {
    let mut desk = Desk::new();
    desk.write_markdown("[a](https://example.com/)");
    desk.call("set_header_footer", json!({"part": "header", "text": "Top"})).ok();
    desk.call("set_header_footer", json!({"part": "header", "text": " "})).ok();
    let style = json!({"bold": true, "link_url": "", "color": "", "font_family": " "});
    desk.call(
        "format_text",
        json!({"edits": [{"start_index": 1, "end_index": 2, "query": "", "text_style": style}]}),
    )
    .ok();
    desk.call("replace_text", json!({"query": "a", "replacement": "\u{e000}"})).fails(2, "U+E000");
    let path = desk.rig.write("files/blank.txt", " \n");
    desk.call("import_file", json!({"path": path})).fails(2, "blank");
    assert_eq!(desk.markdown(), "<!-- header: Top -->\n\n[**a**](https://example.com/)\n");
}

#[test]
fn a_footer_is_set_in_every_section_and_the_old_text_is_reported() {
    let mut desk = Desk::holding("ab");
    let replies = desk.edit(json!([
        {"insertSectionBreak": {"location": {"index": 2}, "sectionType": "NEXT_PAGE"}},
        {"createFooter": {"type": "DEFAULT", "sectionBreakLocation": {"index": 3}}},
    ]));
    let own = &replies[1]["createFooter"]["footerId"];
    desk.edit(json!([{"insertText": {"endOfSegmentLocation": {"segmentId": own}, "text": "Annex"}}]));
    let result = desk.call("set_header_footer", json!({"part": "footer", "text": "Final"})).ok();
    assert_eq!(result["replaced"], json!([{"segment_id": own, "text": "Annex\n"}]));
    assert_eq!(text_of(&desk.stored()["footers"]), "Final\nFinal\n");
    assert_eq!(desk.batches()[0]["requests"], json!([{"createFooter": {"type": "DEFAULT"}}]));

    desk.add_tab("Two", None, "c");
    desk.call("set_header_footer", json!({"part": "header", "text": "Second", "tab": "Two"})).ok();
    assert_eq!(desk.call("get", json!({"tab": "Two"})).ok()["tab"]["text"], "[header: Second]\nc\n");
    desk.rig.google.inject(Fault::status(400, "badRequest", "No").on(UPDATE).skip(1));
    desk.call("set_header_footer", json!({"part": "header", "text": "x"}))
        .fails(1, "an empty header was created");
}

#[test]
fn a_border_keeps_the_properties_that_are_not_given() {
    let mut desk = Desk::new();
    desk.call("insert_table", json!({"rows": 1, "columns": 2})).ok();
    for (span, border) in [(1, json!({"width": 4, "style": "DOT"})), (2, json!({"color": "#ff0000"}))] {
        let cells = json!([{"row": 0, "column": 0, "column_span": span, "borders": {"top": border}}]);
        desk.call("format_table", json!({"table_start_index": 2, "cells": cells})).ok();
    }
    let tops: Vec<Value> = desk.all("borderTop").iter().map(|style| style["borderTop"].clone()).collect();
    assert_eq!([&tops[0]["dashStyle"], &tops[1]["dashStyle"]], ["DOT", "SOLID"]);
    assert_eq!((tops[0]["width"]["magnitude"].as_f64(), &tops[0]["color"]), (Some(4.0), &tops[1]["color"]));
}

#[test]
fn a_tab_is_never_guessed() {
    let mut desk = Desk::holding("cat");
    let first = desk.add_tab("Notes", None, "cat");
    desk.add_tab("Notes", Some(&first), "cat");
    desk.call("write", json!({"tab": "Notes", "text": "x", "replace": true}))
        .fails(2, "2 tabs have the title");
    for (tab, count) in [(first.as_str(), 1), ("t.0", 2)] {
        let link = format!("https://docs.google.com/document/d/{}/edit?tab={tab}", desk.id);
        let arguments = json!({"document_id": link, "query": "cat", "replacement": "dog"});
        assert_eq!(desk.host.call("docs_replace_text", arguments).ok()["replaced"], count);
    }
}

#[test]
fn a_comment_is_saved_with_its_batch_or_the_result_says_otherwise() {
    let mut desk = Desk::holding("abc");
    let comment =
        |content| json!({"insertComment": {"content": content, "range": {"startIndex": 2, "endIndex": 4}}});
    desk.call("batch_update", json!({"requests": [comment("Lost"), comment("")]}))
        .fails(1, "must not be empty");
    let mut answer = desk.call("batch_update", json!({"requests": [comment("Why?")]})).ok();
    let threads = desk.call("get", json!({"include_comments": true})).ok()["comments"].take();
    assert_eq!(threads[0]["id"], answer["replies"][0]["insertComment"]["commentThread"]["commentId"]);
    assert!(threads[0]["quote"] == "bc" && threads[1].is_null());
    answer["commentUpdateState"] = json!("ALL_FAILED_UNKNOWN_REASON");
    desk.rig.google.inject(Fault::json(answer).on(UPDATE));
    desk.call("batch_update", json!({"requests": [comment("Why?")]})).fails(1, "saved none of the comment");
}

#[test]
fn a_character_that_docs_would_drop_is_refused_before_anything_is_written() {
    let mut desk = Desk::holding("a");
    desk.rig.google.clear_log();
    for (text, code) in [("Done \u{f0fc}", "U+F0FC"), ("\u{1b}[31mred", "U+001B"), ("1\u{0}2", "U+0000")] {
        for (tool, arguments) in [
            ("write", json!({"text": text})),
            ("write", json!({"text": text, "markdown": true, "replace": true})),
            ("insert_text", json!({"insertions": [{"text": text}]})),
            ("replace_text", json!({"query": "a", "replacement": text})),
            ("insert_table", json!({"values_json": json!([[text]]).to_string()})),
            ("set_header_footer", json!({"part": "header", "text": text})),
        ] {
            desk.call(tool, arguments).fails(2, code);
        }
        desk.host.call("docs_create", json!({"title": "New", "text": text})).fails(2, code);
    }
    desk.call("write", json!({"text": "Done &#xf0fc;", "markdown": true})).fails(2, "private-use");
    desk.call("write", json!({"text": "<p>Done &#xf0fc;", "html": true})).fails(2, "private-use");
    assert!(desk.rig.google.writes().is_empty());

    let unshown = "<style>i::before{content:'\u{f0fc}'}</style><p>one\r\ntwo";
    desk.call("write", json!({"text": unshown, "html": true, "replace": true})).ok();
    assert_eq!(desk.plain(), "one two\n");
    desk.call("write", json!({"text": "\u{feff}one\r\ntwo\u{c}three\u{1a}", "replace": true})).ok();
    assert_eq!(desk.plain(), "one\ntwo\nthree\n");
}

#[test]
fn white_text_is_written_where_it_may_lie_over_a_picture_and_nowhere_else() {
    let mut desk = Desk::new();
    let page = "<style>h1,p{color:#fff} h1{position:absolute;top:40px}</style>\
                <div><img src='https://example.com/a.png'><h1>Summer sale</h1></div><p>Unseen";
    desk.call("write", json!({"text": page, "html": true})).ok();
    let text = desk.plain();
    assert!(text.contains("Summer sale") && !text.contains("Unseen"), "{text}");
}

#[test]
fn a_header_in_markdown_is_refused_unless_the_document_has_it() {
    let (mut desk, text) = (Desk::new(), "<!-- header: Top -->\n\nBody\n");
    desk.rig.google.clear_log();
    let made = desk.host.call("docs_create", json!({"title": "Copy", "text": text, "markdown": true}));
    made.fails(2, "docs_set_header_footer");
    desk.call("write", json!({"text": text, "markdown": true})).fails(2, "docs_set_header_footer");
    assert!(desk.rig.google.writes().is_empty());
    desk.call("set_header_footer", json!({"part": "header", "text": "Top"})).ok();
    desk.write_markdown(text);
    assert_eq!(desk.markdown(), text);
}
