//! Undoing edits to a document.

mod random;

use std::collections::HashMap;

use gatehouse_harness::{Fault, Finished, Value, json};

use crate::support::Desk;

const UPDATE: &str = "docs.documents.batchUpdate";

const PLAN: &str = "# Plan\n\nThe **paving** costs [less](https://example.com/q) than *planned* 😀[^1]. See [costs](#costs).\n\n\
                    - Gravel\n  - fine\n  - coarse\n- Sand\n\n## Costs\n\n1. Dig\n   1. deep\n2. Lay\n\nAside\n\n3. Sweep\n\n\
                    | Item | Cost |\n|---|--:|\n| Stone | 40 |\n| Sand | 7 |\n\n> Keep the wall.\n\n\
                    ```sh\nmake\n```\n\n![Map](https://example.com/a.png)\n\n## End\n\nThe end.\n\n[^1]: A **rough** guess\n";

/// A document that was there before the server wrote anything.
struct Doc {
    desk: Desk,
    id: String,
}

impl Doc {
    fn new(markdown: &str) -> Self {
        let mut doc = Self { desk: Desk::new(), id: String::new() };
        doc.start_again(markdown);
        doc
    }

    fn start_again(&mut self, markdown: &str) {
        let mut unrecorded = self.desk.rig.start(&["--allow-write", "--no-undo"]);
        let made =
            unrecorded.call("docs_create", json!({"title": "Plan", "text": markdown, "markdown": true}));
        self.id = made.ok()["documentId"].as_str().unwrap().to_owned();
    }

    #[track_caller]
    fn call(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["document_id"] = json!(self.id);
        self.desk.call(&format!("docs_{tool}"), arguments)
    }

    /// Edits as a person would, and gives the replies.
    #[track_caller]
    fn edit(&self, requests: Value) -> Value {
        let answer =
            self.desk.rig.google.call(UPDATE, json!({"documentId": self.id}), json!({"requests": requests}));
        answer.unwrap()["replies"].take()
    }

    fn type_before(&mut self, words: &str, text: &str) {
        let index = self.find(words)[0];
        self.edit(json!([{"insertText": {"location": {"index": index}, "text": text}}]));
    }

    #[track_caller]
    fn find(&mut self, words: &str) -> [u64; 2] {
        let found = self.call("find_text", json!({"query": words, "match_case": true}));
        ["start_index", "end_index"].map(|key| found["matches"][0][key].as_u64().unwrap())
    }

    fn markdown(&mut self) -> String {
        self.call("get", json!({"markdown": true}))["text"].as_str().unwrap().to_owned()
    }

    fn stored(&self) -> Value {
        let params = json!({"documentId": self.id, "includeTabsContent": true});
        self.desk.rig.google.call("docs.documents.get", params, Value::Null).unwrap()["tabs"].take()
    }

    /// Every value with its path. Ids are numbered in the order met, and stand before what they name.
    fn snapshot(&self) -> Vec<String> {
        let (mut lines, mut tabs) = (Vec::new(), self.stored());
        for tab in tabs.as_array_mut().unwrap() {
            let mut named = HashMap::new();
            for kind in ["lists", "inlineObjects", "headers", "footers", "footnotes"] {
                named.extend(tab["documentTab"][kind].take().as_object().cloned().unwrap_or_default());
            }
            list(tab, "", &mut named, &mut HashMap::new(), &mut lines);
        }
        lines
    }

    #[track_caller]
    fn assert_is(&self, expected: &[String], context: &str) {
        let actual = self.snapshot();
        let at = actual.iter().zip(expected).take_while(|(a, b)| a == b).count();
        let near = |lines: &[String]| {
            lines[at.saturating_sub(2)..].iter().take(6).cloned().collect::<Vec<_>>().join("\n")
        };
        assert!(actual == expected, "{context}\nis:\n{}\nshould be:\n{}", near(&actual), near(expected));
    }

    fn undo_last(&self) -> Finished {
        self.desk.undo(&[&self.desk.last_id()])
    }
}

fn list(
    value: &Value,
    path: &str,
    named: &mut HashMap<String, Value>,
    ids: &mut HashMap<String, usize>,
    lines: &mut Vec<String>,
) {
    match value {
        Value::Object(members) => {
            let mut keys: Vec<_> =
                members.keys().filter(|key| !matches!(key.as_str(), "contentUri" | "namedRangeId")).collect();
            keys.sort();
            keys.into_iter().for_each(|key| list(&members[key], &format!("{path}/{key}"), named, ids, lines));
        }
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| list(item, &format!("{path}/{at}"), named, ids, lines));
        }
        Value::String(id) if path.ends_with("Id") || path.ends_with("/id") => {
            let next = ids.len();
            lines.push(format!("{path} #{}", ids.entry(id.clone()).or_insert(next)));
            if let Some(thing) = named.remove(id) {
                list(&thing, path, named, ids, lines);
            }
        }
        Value::Number(number) if number.as_f64() == Some(0.0) => {}
        Value::Number(number) => lines.push(format!("{path} {:.3}", number.as_f64().unwrap())),
        Value::Null => {}
        other => lines.push(format!("{path} {other}")),
    }
}

/// The report on the one change that an undo took up.
#[track_caller]
fn report(undo: &Finished, result: &str) -> String {
    let change = undo.json()["changes"][0].take();
    assert_eq!(
        (change["result"].as_str(), undo.code == 0),
        (Some(result), result == "restored"),
        "{undo:#?}"
    );
    change.to_string()
}

#[test]
fn a_replaced_document_comes_back_whole_and_that_undo_can_be_undone() {
    let mut doc = Doc::new(PLAN);
    let at = doc.find("Aside")[1];
    doc.edit(json!([
        {"insertPerson": {"location": {"index": at}, "personProperties": {"email": "ann@example.com"}}},
        {"insertDate": {"location": {"index": at}, "dateElementProperties": {"timestamp": "2026-05-04T00:00:00Z"}}},
        {"createNamedRange": {"name": "intro", "range": {"startIndex": 6, "endIndex": 16}}},
    ]));
    let before = doc.snapshot();
    doc.call("write", json!({"text": "Gone", "replace": true}));
    let after = doc.snapshot();
    let undone = doc.undo_last();
    report(&undone, "restored");
    doc.assert_is(&before, "undone");
    report(&doc.desk.undo(&[undone.json()["id"].as_str().unwrap()]), "restored");
    doc.assert_is(&after, "redone");
}

#[test]
fn changes_are_told_in_a_person_s_words() {
    let mut doc = Doc::new("# Plan\n\nA cat and a cat.\n\n| a | b |\n|-|-|");
    let table = doc.find("cat.")[1] + 1;
    for (tool, arguments, summary) in [
        ("replace_text", json!({"query": "cat", "replacement": "dog"}), "'Plan': 'cat' → 'dog' in 2 places"),
        (
            "format_text",
            json!({"edits": [{"query": "and", "text_style": {"bold": true}}]}),
            "'Plan': formatted 'and'",
        ),
        (
            "edit_table",
            json!({"table_start_index": table, "action": "insert_row_below"}),
            "'Plan': added a table row",
        ),
        ("apply_theme", json!({"theme": {"TITLE": {"bold": true}}}), "'Plan': changed the style title"),
        ("delete_range", json!({"ranges": [{"start_index": 6, "end_index": 12}]}), "'Plan': removed 'A dog'"),
    ] {
        doc.call(tool, arguments);
        assert_eq!(doc.desk.changes().last().unwrap()["summary"], summary);
    }
    let diff = doc.desk.diff(&doc.desk.last_id());
    assert!(
        diff.contains("-A dog [and]{bold:true} a dog.") && diff.contains("+[and]{bold:true} a dog."),
        "{diff}"
    );
}

#[test]
fn what_a_person_wrote_elsewhere_stays() {
    let mut doc = Doc::new("One two three.\n\nFour five.\n\n1. a\n2. b\n3. c\n\nSix.");
    doc.call("replace_text", json!({"query": "two", "replacement": "TWO 2"}));
    doc.call("format_text", json!({"edits": [{"query": "five", "text_style": {"bold": true}}]}));
    let item = doc.find("b")[0];
    doc.call("delete_range", json!({"ranges": [{"start_index": item, "end_index": item + 2}]}));
    doc.call("write", json!({"text": "## Added\n\n- x", "markdown": true}));
    doc.type_before("One", "Hi! ");
    doc.type_before("Six", "Mine\n");
    let [start, end] = doc.find("five");
    let range = json!({"startIndex": start, "endIndex": end});
    doc.edit(
        json!([{"updateTextStyle": {"range": range, "textStyle": {"italic": true}, "fields": "italic"}}]),
    );
    assert_eq!(doc.desk.undo_all().code, 0);
    assert_eq!(doc.markdown(), "Hi! One two three.\n\nFour *five*.\n\n1. a\n2. b\n3. c\n\nMine\n\nSix.\n");
}

#[test]
fn a_part_that_a_person_has_changed_is_left() {
    let mut doc = Doc::new("Pay 50 now.\n\nThen 50 more.");
    doc.call("replace_text", json!({"query": "50", "replacement": "75"}));
    doc.type_before(" now", "0");
    assert!(report(&doc.undo_last(), "partly_restored").contains("'50' → '75'"));
    assert_eq!(doc.markdown(), "Pay 750 now.\n\nThen 50 more.\n");

    for (style, text) in [(json!({}), "very "), (json!({"bold": true}), "")] {
        doc.start_again("Old");
        doc.call("write", json!({"text": "A new text", "replace": true}));
        let range = json!({"startIndex": 3, "endIndex": 6});
        doc.edit(json!([{"updateTextStyle": {"range": range, "textStyle": style, "fields": "bold"}}]));
        if !text.is_empty() {
            doc.type_before("new", text);
        }
        let theirs = doc.snapshot();
        report(&doc.undo_last(), "left");
        doc.assert_is(&theirs, "left");
    }
}

#[test]
fn a_deleted_column_is_not_forced_into_a_table_that_has_grown() {
    let mut doc = Doc::new("| a | b |\n|-|-|\n| c | d |");
    doc.call("edit_table", json!({"table_start_index": 2, "action": "delete_column", "column": 1}));
    let cell = json!({"tableStartLocation": {"index": 2}, "rowIndex": 1});
    doc.edit(json!([{"insertTableRow": {"tableCellLocation": cell, "insertBelow": true}}]));
    let theirs = doc.snapshot();
    report(&doc.undo_last(), "left");
    doc.assert_is(&theirs, "left");
}

#[test]
fn an_undo_whose_answer_was_lost_is_finished_and_not_repeated() {
    let linked = "Same[^1] [a](#b)\n\n# B\n\nEnd\n\n[^1]: Note";
    for (skipped, markdown, end) in
        [(0, "Same\n\nSame\n\nSame\n\nSame\n\nEnd", 6), (0, linked, 11), (1, linked, 11)]
    {
        let mut doc = Doc::new(markdown);
        let before = doc.snapshot();
        doc.call("delete_range", json!({"ranges": [{"start_index": 1, "end_index": end}]}));
        let id = doc.desk.last_id();
        doc.desk.rig.google.inject(Fault::drop_after().on(UPDATE).skip(skipped));
        assert_ne!(doc.desk.undo(&[&id]).code, 0);
        report(&doc.desk.undo(&[&id]), "restored");
        doc.assert_is(&before, markdown);
    }
}

#[test]
fn only_the_named_kinds_of_request_are_promised() {
    let mut doc = Doc::new("abc");
    let comment = json!({"insertComment": {"content": "Why?", "range": {"startIndex": 1, "endIndex": 2}}});
    let by_pattern = json!({"replaceAllText": {"containsText": {"text": "b.", "searchByRegex": true}, "replaceText": "x"}});
    for (request, caveat) in [(comment, "insertComment"), (by_pattern, "regular expression")] {
        doc.call("batch_update", json!({"requests": [request]}));
        let change = doc.desk.changes().pop().unwrap();
        assert!(change["undoable"] == "no" && change["caveats"].to_string().contains(caveat), "{change}");
        report(&doc.undo_last(), "not_undoable");
    }
}

#[test]
fn tabs_headers_and_oddly_spelled_requests_are_undone() {
    let mut doc = Doc::new("Body text");
    let tab = doc.edit(json!([{"addDocumentTab": {"tabProperties": {"title": "Notes"}}}]))[0]["addDocumentTab"]["tabProperties"]["tabId"].take();
    let header =
        doc.edit(json!([{"createHeader": {"type": "DEFAULT"}}]))[0]["createHeader"]["headerId"].take();
    doc.edit(json!([
        {"insertText": {"endOfSegmentLocation": {"tabId": tab}, "text": "A note"}},
        {"insertText": {"endOfSegmentLocation": {"segmentId": header}, "text": "Draft"}},
    ]));
    let before = doc.snapshot();
    doc.call("write", json!({"tab": "Notes", "text": "- more", "markdown": true}));
    doc.call("set_header_footer", json!({"part": "header", "text": "Final"}));
    let range = json!({"startIndex": 1, "endIndex": 4});
    for request in [
        json!({"updateTextStyle": {"range": range, "textStyle": {"fontSize": {"magnitude": 9, "unit": "PT"}}, "fields": "fontSize, bold"}}),
        json!({"updateDocumentTabProperties": {"tabProperties": {"tabId": tab, "title": "Old"}, "fields": "title"}}),
        json!({"addDocumentTab": {"tabProperties": {"index": 0}}}),
        json!({"insertText": {"location": {"index": 1}, "text": "In the new first tab"}}),
        json!({"deleteHeader": {"headerId": header, "tabId": "t.0"}}),
        json!({"deleteTab": {"tabId": tab}}),
    ] {
        doc.call("batch_update", json!({"requests": [request]}));
    }
    let undone = doc.desk.undo_all();
    let results: Vec<Value> =
        undone.json()["changes"].as_array().unwrap().iter().map(|one| one["result"].clone()).collect();
    assert!(
        results[0] == "partly_restored" && results[1..].iter().all(|result| result == "restored"),
        "{undone:#?}"
    );
    doc.assert_is(&before, "undone");
}

#[test]
fn the_styles_of_rows_columns_and_sections_come_back() {
    let mut doc = Doc::new("| a | b |\n|-|-|\n| c | d |\n\nEnd");
    let (table, size, end) =
        (json!({"index": 2}), json!({"magnitude": 50, "unit": "PT"}), doc.find("End")[1]);
    let width = json!({"widthType": "FIXED_WIDTH", "width": size});
    let range = json!({"startIndex": end + 2, "endIndex": end + 3});
    let requests = json!([
        {"insertSectionBreak": {"location": {"index": end}, "sectionType": "NEXT_PAGE"}},
        {"updateSectionStyle": {"range": range, "sectionStyle": {"marginTop": size}, "fields": "marginTop"}},
        {"createHeader": {"type": "DEFAULT", "sectionBreakLocation": {"index": end + 1}}},
        {"updateTableColumnProperties": {"tableStartLocation": table, "columnIndices": [1], "tableColumnProperties": width, "fields": "*"}},
        {"updateTableRowStyle": {"tableStartLocation": table, "rowIndices": [1], "tableRowStyle": {"minRowHeight": size}, "fields": "minRowHeight"}},
        {"pinTableHeaderRows": {"tableStartLocation": table, "pinnedHeaderRowsCount": 1}},
    ]);
    let plain = doc.snapshot();
    doc.call("batch_update", json!({"requests": requests}));
    let (styling, styled) = (doc.desk.last_id(), doc.snapshot());
    doc.call("write", json!({"text": "Gone", "replace": true}));
    report(&doc.undo_last(), "restored");
    doc.assert_is(&styled, "made again");
    report(&doc.desk.undo(&[&styling]), "restored");
    doc.assert_is(&plain, "unstyled");
}

const TICKS: &str = "the ticks of a checklist, if it had any";

#[test]
fn a_checklist_comes_back_but_is_not_claimed_to_have_its_ticks() {
    let mut doc = Doc::new("Plan\n\n- [ ] Order stone\n- [ ] Dig\n\nEnd");
    let before = doc.snapshot();
    doc.call("write", json!({"text": "Gone", "replace": true}));
    assert!(report(&doc.undo_last(), "partly_restored").contains(TICKS));
    doc.assert_is(&before, "made again");
}

#[test]
fn what_the_api_cannot_make_again_is_reported_as_lost() {
    let mut doc = Doc::new("a = b!");
    // Only the editor makes an equation, so the reads before the write are made to show one.
    let mut seen = doc
        .desk
        .rig
        .google
        .call("docs.documents.get", json!({"documentId": doc.id, "includeTabsContent": true}), Value::Null)
        .unwrap();
    seen["tabs"][0]["documentTab"]["body"]["content"][1]["paragraph"]["elements"] = json!([
        {"startIndex": 1, "endIndex": 6, "equation": {}},
        {"startIndex": 6, "endIndex": 8, "textRun": {"content": "!\n"}},
    ]);
    doc.desk.rig.google.inject(Fault::json(seen).on("docs.documents.get"));
    doc.call("write", json!({"text": "New", "replace": true}));
    assert!(doc.desk.changes()[0]["caveats"].to_string().contains("an equation"));
    assert!(report(&doc.undo_last(), "partly_restored").contains("an equation"));
    assert_eq!(doc.markdown(), "!\n");

    doc.start_again("![](https://example.com/a.png) Words");
    doc.call("write", json!({"text": "New", "replace": true}));
    let refusal = "Invalid requests[1].insertInlineImage: There was a problem retrieving the image.";
    doc.desk.rig.google.inject(Fault::status(400, "badRequest", refusal).on(UPDATE).times(2));
    assert!(report(&doc.undo_last(), "partly_restored").contains("no longer fetch"));
    assert_eq!(doc.markdown(), "Words\n");
}

#[test]
fn a_new_document_goes_to_the_trash_unless_someone_has_written_in_it() {
    for is_used in [false, true] {
        let mut doc = Doc { desk: Desk::new(), id: String::new() };
        let made = doc.desk.call("docs_create", json!({"title": "New", "text": PLAN, "markdown": true}));
        doc.id = made["documentId"].as_str().unwrap().to_owned();
        if is_used {
            doc.type_before("Plan", "Mine\n");
        }
        let undone = doc.undo_last();
        let file = doc.desk.rig.google.call(
            "drive.files.get",
            json!({"fileId": doc.id, "fields": "trashed"}),
            Value::Null,
        );
        assert_eq!(
            (undone.code == 0, &file.unwrap()["trashed"]),
            (!is_used, &json!(!is_used)),
            "{undone:#?}"
        );
        assert_eq!(doc.markdown().contains("Mine"), is_used);
    }
}

#[test]
fn a_section_of_fifty_pages_is_rewritten_twice_under_a_fence_and_comes_back() {
    let page =
        |page| format!("## Part {page}\n\n{}\n\n1. a\n2. b\n\n", "Some **more** words here. ".repeat(100));
    let mut doc = Doc::new("## Part 20\n\nOutside");
    let outside = doc.id.clone();
    doc.start_again(&(0..50).map(page).collect::<String>());
    let before = doc.snapshot();
    doc.desk.host = doc.desk.rig.start(&["--allow-write", "--within", &format!("file:{}", doc.id)]);
    let text = "New\n\n| a |\n| --- |\n| b |\n";
    for _ in 0..2 {
        doc.call("replace_section", json!({"heading": "Part 20", "text": text}));
        assert_eq!(
            doc.call("get", json!({"heading": "Part 20", "markdown": true}))["text"],
            format!("## Part 20\n\n{text}")
        );
    }
    doc.desk
        .host
        .call("docs_replace_section", json!({"document_id": outside, "heading": "Part 20", "text": text}))
        .fails(5, "not found");
    assert_eq!(doc.desk.changes().len(), 1);
    report(&doc.undo_last(), "restored");
    doc.assert_is(&before, "undone");
}

#[test]
fn text_that_comes_back_without_its_comment_or_bookmark_is_reported() {
    let mut doc = Doc::new("Keep the wall.\n\nMove the gate.\n\nSee above.");
    let quoting =
        |text| json!({"content": "Why?", "quotedFileContent": {"mimeType": "text/html", "value": text}});
    let mut anchored = quoting("the gate");
    anchored["anchor"] = "kix.a1".into();
    for comment in [anchored, quoting("the wall")] {
        let params = json!({"fileId": doc.id, "fields": "id"});
        doc.desk.rig.google.call("drive.comments.create", params, comment).unwrap();
    }
    let delete_and_undo = |doc: &mut Doc, words: &str, result: &str| {
        let [start, end] = doc.find(words);
        doc.call("delete_range", json!({"ranges": [{"start_index": start, "end_index": end}]}));
        report(&doc.undo_last(), result)
    };
    delete_and_undo(&mut doc, "the wall", "restored");
    assert!(
        delete_and_undo(&mut doc, "Move the gate", "partly_restored").contains("a comment to 'the gate'")
    );

    let [start, end] = doc.find("above");
    let (range, style) =
        (json!({"startIndex": start, "endIndex": end}), json!({"link": {"bookmarkId": "id.b"}}));
    doc.edit(json!([{"updateTextStyle": {"range": range, "textStyle": style, "fields": "link"}}]));
    assert!(delete_and_undo(&mut doc, "the wall", "partly_restored").contains("any bookmark"));
    assert_eq!(doc.markdown().matches("the ").count(), 2);
}
