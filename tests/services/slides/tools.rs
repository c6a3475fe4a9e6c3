//! The tools, and what has broken other clients of this API.

use base64::prelude::{BASE64_STANDARD, Engine};
use gatehouse_harness::{Emulator, Fault, Rig, Value, is_marked, json};

use super::support::{Desk, REVIEW, SAMPLE, WITH, group};

const UPDATE: &str = "slides.presentations.batchUpdate";

#[test]
fn markdown_goes_onto_the_themes_layouts_and_reads_back_unchanged() {
    let mut desk = Desk::with(SAMPLE);
    assert_eq!(desk.text(), SAMPLE);
    let stored = desk.stored();
    let layouts: Vec<_> =
        stored.as_array().unwrap().iter().map(|slide| &slide["slideProperties"]["layoutObjectId"]).collect();
    assert_eq!(layouts, ["p2", "p3", "p4", "p4", "p4", "p5", "p7"]);
    let parts = stored[2]["pageElements"][1]["shape"]["text"]["textElements"].as_array().unwrap();
    let glyphs: Vec<_> =
        parts.iter().filter_map(|part| part["paragraphMarker"]["bullet"]["glyph"].as_str()).collect();
    assert_eq!(glyphs, ["1.", "○", "i.", "○", "2.", "●", "○"]);
    let [table, text] = [1, 2].map(|at| &stored[3]["pageElements"][at]);
    let number = |value: &Value| value.as_f64().unwrap();
    let bottom = number(&table["transform"]["translateY"]) + number(&table["size"]["height"]["magnitude"]);
    assert!(
        table["table"]["rows"] == 3 && bottom <= number(&text["transform"]["translateY"]) + 1.0,
        "{stored}"
    );
}

#[test]
fn a_theme_without_the_predefined_layouts_still_takes_every_slide() {
    let mut desk = Desk::demo();
    desk.alter(|deck| {
        deck.layouts.retain(|layout| layout["objectId"] == "p6");
        deck.layouts[0]["layoutProperties"]["name"] = "CUSTOM_1".into();
    });
    desk.call("add", json!({"text": SAMPLE, "position": 1})).ok();
    assert!(desk.text().starts_with(SAMPLE), "{}", desk.text());
}

#[test]
fn slides_are_added_moved_and_deleted_by_number() {
    let mut desk = Desk::with("# A\n---\n# B\n---\n# C");
    assert_eq!(desk.call("add", json!({"text": "# D\n---\n# E"})).ok()["added"], json!([4, 5]));
    desk.call("add", json!({"text": "# F", "position": 2})).ok();
    assert_eq!(desk.titles(), "AFBCDE");
    for (slides, position, titles) in
        [(json!([1]), 3, "FBACDE"), (json!([6, 1]), 2, "BEFACD"), (json!([1, 2]), 5, "FACDBE")]
    {
        desk.call("move", json!({"slides": slides, "position": position})).ok();
        assert_eq!(desk.titles(), titles);
    }
    assert_eq!(desk.call("delete", json!({"slides": [1, 3]})).ok()["slideCount"], 4);
    assert_eq!(desk.titles(), "ADBE");
}

#[test]
fn a_slide_that_is_written_back_as_read_is_not_touched() {
    let mut desk = Desk::with(SAMPLE);
    desk.rig.google.clear_log();
    for (number, text) in (1..).zip(SAMPLE.split("\n---\n")) {
        assert_eq!(
            desk.call("replace", json!({"slide": number, "text": text})).ok()["changed"],
            false,
            "{text}"
        );
    }
    assert!(desk.rig.google.writes().is_empty());
}

#[test]
fn any_slide_can_be_replaced_by_any_other() {
    let mut desk = Desk::with(SAMPLE);
    let texts: Vec<_> = SAMPLE.split("\n---\n\n").map(|text| text.replace("## ", "# ")).collect();
    for number in [1, 4, 6] {
        for text in &texts {
            desk.call("replace", json!({"slide": number, "text": format!("{text}\n<!-- -->")})).ok();
            assert_eq!(desk.call("get", json!({"start": number, "max": 1})).ok()["text"], *text);
        }
    }
}

#[test]
fn replacing_keeps_the_design_and_reaches_text_in_groups() {
    let mut desk = Desk::demo();
    desk.edit(group("second"));
    let text = desk.call("get", json!({"start": 2})).ok()["text"]
        .as_str()
        .unwrap()
        .replace("For {{client}}", "For Dana");
    desk.rig.google.clear_log();
    desk.call("replace", json!({"slide": 2, "text": text})).ok();
    assert!(desk.text().ends_with(&text) && text.contains("Kept line"));
    let sent = desk.rig.google.requests_to(UPDATE)[0].body.to_string();
    assert!(
        !sent.contains("second_") && !sent.contains("a_line") && !sent.contains("deleteObject"),
        "{sent}"
    );
    let parts =
        &desk.stored()[1]["pageElements"][2]["elementGroup"]["children"][0]["shape"]["text"]["textElements"];
    let run = parts.as_array().unwrap().iter().find(|part| part["textRun"]["content"] == "For Dana").unwrap();
    assert_eq!(run["textRun"]["style"]["foregroundColor"]["opaqueColor"]["rgbColor"]["red"], 1);
}

#[test]
fn a_template_is_filled_in_a_copy_and_says_what_is_left() {
    let mut desk = Desk::demo();
    desk.id = "demo-proposal-template".into();
    desk.edit(group("second"));
    desk.alter(|deck| {
        deck.slides[0]["pageElements"]
            .as_array_mut()
            .unwrap()
            .push(json!({"objectId": "headline", "wordArt": {"renderedText": "{{motto}}"}}))
    });
    let template = desk.text();
    let values: Vec<_> =
        [("client", "Dana 😀"), ("{{project}}", "Courtyard"), ("fee", ""), ("motto", "Shade")]
            .map(|(name, value)| json!({"name": name, "value": value}))
            .into();
    let outcome = desk.call("fill_template", json!({"values": values, "title": "For Dana"}));
    let filled = outcome.ok();
    assert_eq!((&filled["replaced"], &filled["unfilled"]), (&json!(5), &json!(["{{motto}}", "{{start}}"])));
    assert!(outcome.stderr().contains("motto") && desk.text() == template);
    desk.call("fill_template", json!({"values": [{"name": "Client", "value": "x"}]})).fails(2, "{{client}}");
    desk.call("fill_template", json!({"values": [{"name": "fee", "value": "{{fee}}"}]}))
        .fails(2, "holds the placeholder");
    desk.id = filled["presentationId"].as_str().unwrap().into();
    let text = desk.text();
    assert!(text.starts_with("# Courtyard\n") && text.contains("<!-- Thank Dana 😀 for"), "{text}");
}

#[test]
fn a_slide_is_seen_as_a_picture_that_is_fetched_from_google_alone_and_without_the_token() {
    let (mut desk, elsewhere) = (Desk::demo(), Emulator::start());
    let seen = desk.call("view", json!({"slide": 2}));
    let bytes = BASE64_STANDARD.decode(seen.0["result"]["content"][1]["data"].as_str().unwrap()).unwrap();
    assert_eq!(image::load_from_memory(&bytes).unwrap().width(), 1568);
    let requests = desk.rig.google.requests();
    let [.., asked, fetched] = &requests[..] else { panic!() };
    assert!(asked.param("pageObjectId") == Some("second") && fetched.header("authorization").is_none());
    let link = json!({"contentUrl": format!("{}/slides-thumbnail/a=s200", elsewhere.url())});
    desk.rig.google.inject(Fault::json(link).on("slides.presentations.pages.getThumbnail"));
    desk.call("view", json!({"slide": 1})).fails(1, "Google's hosts");
    assert_eq!(elsewhere.round_trips(), 0);
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let mut desk = Desk::demo();
    let stale = desk.call("get", json!({})).ok()["revision_id"].take();
    for (tool, arguments, phrase) in [
        ("delete", json!({"slides": [3]}), "the deck has 2 slides"),
        ("delete", json!({"slides": [0]}), "no slide 0"),
        ("delete", json!({"slides": [1, 1]}), "twice"),
        ("move", json!({"slides": [1], "position": 3}), "from 1 to 2"),
        ("add", json!({"text": "a", "position": 4}), "from 1 to 3"),
        ("add", json!({"text": "![a](photo.png)"}), "public http"),
        ("add", json!({"text": "<!-- open\n\n---\n\nb"}), "not closed"),
        ("add", json!({"text": "a\n---\n".repeat(301)}), "300 slides"),
        ("replace", json!({"slide": 1, "text": "a\n---\nb"}), "one slide"),
    ] {
        desk.call(tool, arguments).fails(2, phrase);
    }
    assert!(desk.rig.google.writes().is_empty());
    desk.edit(json!([{"createSlide": {"insertionIndex": 0}}]));
    let refused = desk.call("delete", json!({"slides": [1], "revision_id": stale}));
    assert!(
        refused.text().contains("the deck changed") && desk.stored()[2].is_object(),
        "{}",
        refused.text()
    );
    let broken =
        desk.host.call("slides_create", json!({"title": "T", "text": "![a](https://images.invalid/a.png)"}));
    assert!(
        broken.text().contains("was created") && broken.text().contains("public PNG"),
        "{}",
        broken.text()
    );
}

#[test]
fn a_slide_that_may_be_too_full_is_warned_of() {
    let outcome = Desk::demo().call("add", json!({"text": format!("# Long\n\n{}", "- point\n".repeat(30))}));
    assert!(outcome.stderr().contains("Slide 3 may be too full"), "{}", outcome.text());
}

#[test]
fn a_long_deck_is_read_in_parts_that_are_marked() {
    let text: Vec<_> =
        (0..30).map(|number| format!("# S{number}\n\n{}\n", "word ".repeat(40).trim())).collect();
    let mut desk = Desk::with(&text.join("\n---\n\n"));
    desk.host = desk.rig.start(&[&WITH[..], &["--max-output-bytes", "4000"]].concat());
    let first = desk.call("get", json!({}));
    assert!(["text", "title", "outline"].iter().all(|key| is_marked(&first.marked()[key])));
    let count = first.ok()["outline"].as_str().unwrap().lines().count();
    assert!(count < 30 && first.ok()["next"].as_str().unwrap().contains(&format!("start={}", count + 1)));
    assert!(
        desk.call("get", json!({"start": count + 1})).ok()["text"]
            .as_str()
            .unwrap()
            .starts_with(&text[count])
    );
}

#[test]
fn it_is_off_unless_named_and_found_by_search_under_lean() {
    let rig = Rig::demo();
    rig.start(&[]).call("slides_get", json!({"presentation_id": REVIEW})).not_offered();
    let mut host = rig.start(&[&WITH[..], &["--lean", "--allow-write"]].concat());
    assert!(
        host.call("tools_search", json!({"query": "make a presentation"})).text().contains("slides_create")
    );
    let link = format!("https://docs.google.com/presentation/d/{REVIEW}/edit#slide=id.p");
    let read = host.call("tools_read", json!({"tool": "slides_get", "arguments": {"presentation_id": link}}));
    assert!(
        read.text().contains("# The design\n\n- Shade over half of the seats\n  - Three"),
        "{}",
        read.text()
    );
}

#[test]
fn the_self_test_covers_it_and_leaves_nothing() {
    let rig = Rig::demo();
    let count = || rig.google.with_account(|account| account.drive.files.len());
    let before = count();
    let report = rig.run(&[&WITH[..], &["selftest", "--write", "--json"]].concat()).json();
    let steps = report["steps"].as_array().unwrap();
    let passed = steps
        .iter()
        .filter(|step| step["tool"].as_str().unwrap().starts_with("slides_") && step["outcome"] == "ok");
    assert!(passed.count() == 5 && count() == before, "{report:#}");
}

#[test]
fn a_table_is_edited_in_place_cell_by_cell() {
    let mut desk = Desk::with("| a | b |\n| --- | ---: |\n| c | d |\n");
    let (text, before) = ("| a | b |\n| :---: | --- |\n| c | **e** |\n", desk.stored());
    desk.call("replace", json!({"slide": 1, "text": text})).ok();
    assert_eq!(desk.text(), text);
    assert_eq!(desk.stored()[0]["pageElements"][1]["objectId"], before[0]["pageElements"][1]["objectId"]);
    desk.undo_last().ok();
    assert_eq!(desk.stored(), before);
}

#[test]
fn the_doctor_probes_it_only_when_it_is_named() {
    let rig = Rig::demo();
    let probes = |flags: &[&str]| {
        rig.run(&[flags, &["auth", "doctor", "--check"]].concat());
        rig.google.requests_to("slides.presentations.get").iter().filter(|probe| probe.status == 404).count()
    };
    assert_eq!([probes(&[]), probes(&WITH)], [0, 1]);
}
