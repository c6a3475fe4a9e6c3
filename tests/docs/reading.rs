use gatehouse_harness::{Fault, Rig, Value, is_marked, json};

use crate::Desk;

#[test]
fn text_comes_marked_with_its_links_and_chips() {
    let mut desk = Desk::holding("See the site, ");
    desk.edit(json!([
        {"updateTextStyle": {"range": {"startIndex": 9, "endIndex": 13}, "fields": "link",
            "textStyle": {"link": {"url": "https://example.com/"}}}},
        {"insertPerson": {"location": {"index": 15}, "personProperties": {"name": "Ann", "email": "ann@example.com"}}},
    ]));
    let outcome = desk.call("get", json!({}));
    assert!(is_marked(&outcome.marked()["text"]) && is_marked(&outcome.marked()["renderedText"]));
    assert_eq!(outcome.marked()["documentId"], desk.id);
    let result = outcome.ok();
    assert_eq!(result["text"], "See the site, @Ann <ann@example.com>\n");
    assert_eq!(result["renderedText"], "See the [site](https://example.com/), @Ann <ann@example.com>\n");
    assert_eq!(
        result["links"],
        json!([{"url": "https://example.com/", "text": "site", "startIndex": 9, "endIndex": 13}])
    );
    assert_eq!([&result["chips"][0]["type"], &result["chips"][0]["email"]], ["person", "ann@example.com"]);
}

#[test]
fn every_tab_is_returned_or_listed() {
    let mut desk = Desk::holding("one");
    let second = desk.add_tab("Second", None, "two");
    let child = desk.add_tab("Child", Some(&second), "three");
    let all = desk.call("get", json!({"all_tabs": true})).ok();
    assert_eq!([0, 1, 2].map(|tab| &all["tabs"][tab]["text"]), ["one\n", "two\n", "three\n"]);
    let first = desk.call("get", json!({})).ok();
    assert_eq!(
        [&first["text"], &first["otherTabs"][0]["title"], &first["otherTabs"][1]["title"]],
        ["one\n", "Second", "Child"]
    );
    assert_eq!(desk.call("get", json!({"tab": "CHILD"})).ok()["tab"]["id"], child);
    let link = format!("https://docs.google.com/document/d/{}/edit?tab={second}#heading=h.1", desk.id);
    assert_eq!(desk.host.call("docs_get", json!({"document_id": link})).ok()["text"], "two\n");
}

#[test]
fn headings_links_and_merged_cells_are_all_read() {
    let mut desk = Desk::new();
    let html = "<h2>Plan</h2><p>One</p><p>Two <a href='https://example.com/'>link</a></p>\
                <table><tr><th colspan=2>Both<tr><td>a<td>b</table>";
    desk.call("write", json!({"text": html, "html": true})).ok();
    assert_eq!(desk.all("tableCellStyle")[0]["tableCellStyle"]["columnSpan"], 2);
    assert_eq!(
        desk.markdown(),
        "## Plan\n\nOne\n\nTwo [link](https://example.com/)\n\n| Both | <!-- merged left --> |\n| --- | --- |\n| a | b |\n"
    );
    assert_eq!(
        desk.call("get", json!({})).ok()["text"],
        "Plan\nOne\nTwo link\nBoth\t[merged left]\na\tb\n\n"
    );
}

#[test]
fn no_read_sends_a_field_mask() {
    let mut desk = Desk::holding("text");
    for tool in ["get", "get_structure", "get_theme"] {
        desk.call(tool, json!({})).ok();
    }
    let reads = desk.rig.google.requests_to("docs.documents.get");
    assert_eq!(reads.len(), 3);
    assert!(
        reads
            .iter()
            .all(|read| read.param("fields").is_none() && read.param("includeTabsContent") == Some("true"))
    );
}

#[test]
fn a_long_document_comes_in_parts_that_add_up() {
    let whole = "ไทย😀 ".repeat(36_000);
    let mut desk = Desk::holding(&whole);
    let (mut read, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let outcome = desk.call("get", json!({"offset": offset}));
        assert!(outcome.marked().to_string().len() <= 102_400);
        let part = outcome.ok();
        read += part["text"].as_str().unwrap();
        offset = part["nextOffset"].clone();
        assert_eq!(outcome.stderr().contains("pass nextOffset as offset"), !offset.is_null());
    }
    assert!(read == whole + "\n");
    assert_eq!(whole_fetches(&desk), 1);
    let short = desk.call("get", json!({"max_bytes": 11})).ok();
    assert_eq!([&short["text"], &short["truncated"]], [&json!("ไทย"), &json!(true)]);
}

fn whole_fetches(desk: &Desk) -> usize {
    desk.rig.google.requests_to("docs.documents.get").iter().filter(|it| it.param("fields").is_none()).count()
}

fn type_at(desk: &Desk, index: u32, text: &str) {
    desk.edit(json!([{"insertText": {"location": {"index": index}, "text": text}}]));
}

#[test]
fn a_read_goes_on_only_while_the_text_before_its_offset_is_the_same() {
    for all_tabs in [false, true] {
        let mut desk = Desk::holding("one two three");
        desk.call("get", json!({"max_bytes": 4, "all_tabs": all_tabs})).ok();
        type_at(&desk, 5, "new ");
        assert_eq!(desk.call("get", json!({"max_bytes": 4, "offset": 4})).ok()["text"], "new ");
        desk.edit(json!([{"deleteContentRange": {"range": {"startIndex": 1, "endIndex": 5}}}]));
        // A refusal holds when the call is repeated.
        for _ in 0..2 {
            desk.call("get", json!({"offset": 8})).fails(1, "Start again without offset");
        }
        assert_eq!(desk.call("get", json!({"max_bytes": 8})).ok()["text"], "new two ");
        let rest = desk.call("get", json!({"offset": 8}));
        assert!(rest.ok()["text"] == "three\n" && !rest.stderr().contains("part"));
    }
}

#[test]
fn an_outline_does_not_go_on_after_its_start_has_changed() {
    let mut desk = Desk::with_flags(&["--max-output-bytes", "3000"]);
    desk.write_markdown(&"# Part\n\n".repeat(60));
    let next = desk.call("get", json!({"outline": true})).ok()["nextOffset"].take();
    desk.edit(json!([{"deleteContentRange": {"range": {"startIndex": 1, "endIndex": 3}}}]));
    desk.call("get", json!({"outline": true, "offset": next})).fails(1, "Start again without offset");
}

#[test]
fn a_part_that_cannot_be_proved_to_follow_on_or_be_current_says_so() {
    let mut desk = Desk::holding("one two three");
    assert!(desk.call("get", json!({"offset": 4})).stderr().contains("No earlier part is remembered"));
    let params = json!({"documentId": desk.id, "includeTabsContent": true});
    let mut as_viewer = desk.rig.google.call("docs.documents.get", params, Value::Null).unwrap();
    as_viewer.as_object_mut().unwrap().remove("revisionId");
    desk.rig.google.inject(Fault::json(as_viewer).on("docs.documents.get").always());
    desk.call("get", json!({"max_bytes": 4})).ok();
    assert!(desk.call("get", json!({"max_bytes": 4, "offset": 4})).stderr().contains("may lack later edits"));

    desk.rig.google.clear_faults();
    desk.rig.google.inject(Fault::status(404, "notFound", "No").always());
    desk.call("get", json!({"offset": 8})).fails(5, "doc not found");
}

#[test]
fn bad_arguments_get_gogs_errors() {
    let mut desk = Desk::new();
    desk.call("get", json!({"tab": " "})).rejects("tab cannot be empty");
    desk.call("get", json!({"tab": "a", "all_tabs": true}))
        .rejects("tab and all_tabs are mutually exclusive");
    let error = desk
        .host
        .call("docs_get", json!({"document_id": "gone"}))
        .fails(5, "doc not found or not a Google Doc");
    desk.rig.start(&["mcp"]).call("docs_get", json!({"document_id": "gone"})).fails(1, "doc not found");
    assert_eq!(error["category"], "not_found");
    let folder = json!({"name": "f", "mimeType": "application/vnd.google-apps.folder"});
    let folder = desk.rig.google.call("drive.files.create", json!({}), folder).unwrap();
    desk.host.call("docs_get", json!({"document_id": folder["id"]})).fails(1, "not a Google Doc");
}

#[test]
fn only_open_comments_are_included() {
    let mut desk = Desk::holding("text");
    let on_file = json!({"fileId": desk.id, "fields": "id"});
    let [open, closed] = ["Why?", "Old"].map(|content| {
        desk.rig
                .google
                .call("drive.comments.create", on_file.clone(), json!({"content": content}))
                .unwrap()["id"]
                .take()
    });
    for (id, body) in [(open, json!({"content": "Because"})), (closed, json!({"action": "resolve"}))] {
        let on_comment = json!({"fileId": desk.id, "commentId": id, "fields": "id"});
        desk.rig.google.call("drive.replies.create", on_comment, body).unwrap();
    }
    let outcome = desk.call("get", json!({"include_comments": true}));
    assert!(is_marked(&outcome.marked()["comments"][0]["author"]));
    let threads = outcome.ok()["comments"].take();
    assert_eq!([&threads[0]["content"], &threads[0]["replies"][0]["content"]], ["Why?", "Because"]);
    assert!(threads[1].is_null());
}

#[test]
fn the_structure_gives_the_indexes_that_edits_take() {
    let mut desk = Desk::new();
    desk.write_markdown("# 😀\n\n- a **b**\n\n| c |\n|---|");
    desk.call("set_header_footer", json!({"part": "footer", "text": "Page"})).ok();
    let structure = desk.call("get_structure", json!({})).ok();
    let elements = &structure["elements"];
    assert_eq!(
        elements[0],
        json!({"start_index": 1, "end_index": 4, "text": "😀\n", "paragraph_style": {"named_style": "HEADING_1"}})
    );
    assert_eq!(elements[1]["list"], json!({"style": "bullet", "level": 0}));
    assert_eq!(
        elements[1]["runs"],
        json!([{"start_index": 6, "end_index": 7, "text": "b", "text_style": {"bold": true}}])
    );
    assert_eq!(
        elements[2],
        json!({"start_index": 8, "end_index": 14, "kind": "table", "rows": 1, "columns": 1})
    );
    assert_eq!([&elements[3]["start_index"], &elements[3]["row"]], [11, 0]);
    assert_eq!(structure["segments"][0]["elements"][0]["text"], "Page\n");
    assert_eq!(structure["revision_id"], desk.stored()["revisionId"]);
    let raw = desk.call("get_structure", json!({"raw": true, "suggestions": "PREVIEW_WITHOUT_SUGGESTIONS"}));
    assert!(raw.stderr().contains("do not edit by them"));
    assert_eq!(raw.ok()["tabs"][0]["documentTab"]["body"], desk.stored()["body"]);
}

#[test]
fn a_long_structure_pages_even_inside_a_table() {
    let mut desk = Desk::with_flags(&["--max-output-bytes", "4000"]);
    desk.edit(json!([{"insertTable": {"location": {"index": 1}, "rows": 20, "columns": 3}}]));
    let (mut starts, mut next) = (Vec::new(), json!(0));
    while !next.is_null() {
        let page = desk.call("get_structure", json!({"start_index": next})).ok();
        starts.extend(
            page["elements"].as_array().unwrap().iter().map(|one| one["start_index"].as_u64().unwrap()),
        );
        next = page["next_start_index"].clone();
    }
    assert!(starts.len() == 63 && starts.is_sorted_by(|a, b| a < b), "{starts:?}");
    assert_eq!(whole_fetches(&desk), 1);

    let next = desk.call("get_structure", json!({})).ok()["next_start_index"].take();
    type_at(&desk, 1, "new");
    assert!(desk.call("get_structure", json!({"start_index": next})).stderr().contains("may have moved"));
}

#[test]
fn text_is_found_across_styles_and_in_tables() {
    let mut desk = Desk::new();
    desk.write_markdown("😀 Ca**fé** (1)\n\n| café 2 |\n|---|");
    let mut find = |arguments| desk.call("find_text", arguments).ok();
    let starts = |found: &Value| -> Vec<_> {
        found["matches"].as_array().unwrap().iter().map(|one| one["start_index"].as_u64().unwrap()).collect()
    };
    let found = find(json!({"query": "CAFÉ"}));
    assert_eq!(found["matches"][0], json!({"start_index": 4, "end_index": 8, "context": "😀 Café (1)"}));
    assert_eq!(starts(&found), [4, 16]);
    assert_eq!(starts(&find(json!({"query": "café", "match_case": true}))), [16]);
    assert_eq!(starts(&find(json!({"query": "(1)"}))), [9]);
    assert_eq!(starts(&find(json!({"query": "(?<=é )\\d$", "regex": true}))), [21]);
    assert_eq!(find(json!({"query": "café", "max": 1}))["next_offset"], 1);
    assert_eq!(starts(&find(json!({"query": "café", "offset": 1}))), [16]);
    desk.call("find_text", json!({"query": "(", "regex": true})).fails(2, "not a valid regular expression");
}

#[test]
fn the_demo_has_documents_to_read() {
    let rig = Rig::demo();
    let brief = rig
        .start(&[])
        .call("docs_get", json!({"document_id": "demo-courtyard-brief", "markdown": true}))
        .ok();
    let text = brief["text"].as_str().unwrap();
    for part in [
        "# Harbor Library",
        "**shaded reading garden**",
        "\n  - Three river",
        "| Milestone | Owner |",
        "\n2. Does",
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
}
