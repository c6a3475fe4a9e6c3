use std::fs;
use std::io::{Cursor, Write};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use gatehouse_harness::{Fault, Rig, is_marked, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::Desk;

#[test]
fn a_doc_is_exported_a_pdf_downloaded_and_a_shortcut_followed() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let doc = desk.doc("root", "Plan", "# Plan\n");
    let outcome = desk.call("download_file", json!({"file_id": doc}));
    assert!(is_marked(&outcome.marked()["text"]));
    assert_eq!(outcome.ok()["text"].as_str().unwrap().trim(), "# Plan");
    let plain = desk.call("download_file", json!({"file_id": doc, "format": "txt"})).ok();
    assert_eq!(plain["text"].as_str().unwrap().trim(), "Plan");

    let pdf = desk.call("download_file", json!({"file_id": "demo-nursery-quote"})).ok();
    assert!(pdf.get("text").is_none());
    assert!(STANDARD.decode(pdf["dataBase64"].as_str().unwrap()).unwrap().starts_with(b"%PDF"));

    let target = desk.call("download_file", json!({"file_id": "demo-rates-shortcut"})).ok();
    assert!(target["fileId"] == "demo-rates" && target["text"].as_str().unwrap().starts_with("Role,"));
}

#[test]
fn a_format_that_does_not_apply_is_an_error() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let doc = desk.doc("root", "Plan", "Text");
    for (arguments, code, phrase) in [
        (json!({"file_id": "demo-nursery-quote", "format": "docx"}), 2, "applies only to Google"),
        (json!({"file_id": doc, "format": "word"}), 2, "unknown format"),
        (json!({"file_id": doc, "format": "xlsx"}), 1, "no such format"),
        (json!({"file_id": "demo-courtyard"}), 2, "drive_download_folder"),
    ] {
        desk.call("download_file", arguments).fails(code, phrase);
    }
}

#[test]
fn an_export_past_the_limit_is_tried_once_and_explained() {
    let mut desk = Desk::new();
    let doc = desk.doc("root", "Huge", "Text");
    let refusal = Fault::status(403, "exportSizeLimitExceeded", "This file is too large to be exported.");
    desk.google().inject(refusal.on("drive.files.export").always());
    desk.call("download_file", json!({"file_id": doc})).fails(6, "10 MB. Read the file in parts");
    assert_eq!(desk.google().requests_to("drive.files.export").len(), 1);
}

#[test]
fn as_text_reads_a_pdf_and_refuses_a_picture() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let quote = desk.call("download_file", json!({"file_id": "demo-nursery-quote", "as_text": true})).ok();
    assert!(quote["text"].as_str().unwrap().contains("This quote holds for 30 days."));
    let picture = desk.upload(json!({"name": "a.png"}), "image/png", b"\x89PNG".into());
    desk.call("download_file", json!({"file_id": picture, "as_text": true})).fails(1, "leave out as_text");
}

#[test]
fn as_text_reads_a_docx_from_word_on_the_desktop_or_the_web() {
    let mut desk = Desk::new();
    for part in ["word/document.xml", "word/document2.xml"] {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file(part, SimpleFileOptions::default()).unwrap();
        archive.write_all(b"<w:body><w:p><w:t>One</w:t></w:p><w:p><w:t>Two</w:t></w:p></w:body>").unwrap();
        let bytes = archive.finish().unwrap().into_inner();
        let file = desk.upload(json!({"name": "a.docx"}), "application/octet-stream", bytes);
        let read = desk.call("download_file", json!({"file_id": file, "as_text": true})).ok();
        assert_eq!(read["text"], "One\nTwo", "{part}");
    }
}

#[test]
fn a_sheet_comes_as_its_first_sheet_or_whole_through_xlsx() {
    let mut desk = Desk::new();
    let made = desk.call("create_file", json!({"name": "a.csv", "content": "Tea,2\n", "convert": true})).ok();
    let sheet = &made["file"]["id"];
    for (format, first_only) in [(Some("csv"), true), (Some("xlsx"), false), (None, false)] {
        let outcome =
            desk.call("download_file", json!({"file_id": sheet, "format": format, "as_text": true}));
        assert!(outcome.ok()["text"].as_str().unwrap().contains("Tea,2"));
        assert_eq!(outcome.stderr().contains("first sheet only"), first_only);
    }
}

#[test]
fn an_old_revision_has_its_old_content() {
    let mut desk = Desk::new();
    for file in [desk.text("root", "a.txt", "first"), desk.doc("root", "Plan", "first")] {
        desk.rewrite(&file, "second", 1);
        let revisions =
            desk.pages("list_revisions", "revisions", json!({"file_id": file, "max": 1})).concat();
        assert_eq!(revisions.len(), 2);
        assert_eq!(revisions[0]["lastModifyingUser"]["emailAddress"], "me@example.com");
        let old =
            desk.call("download_file", json!({"file_id": file, "revision_id": revisions[0]["id"]})).ok();
        assert_eq!(old["text"].as_str().unwrap().trim(), "first");
        desk.call("download_file", json!({"file_id": file, "revision_id": "99"}))
            .fails(5, "Revision not found");
    }
}

#[test]
fn a_revision_that_drive_will_not_give_out_is_explained() {
    let mut desk = Desk::new();
    let file = desk.text("root", "a.txt", "first");
    desk.rewrite(&file, "second", 1);
    let refusal = Fault::status(403, "cannotDownloadRevision", "This revision cannot be downloaded.");
    desk.google().inject(refusal.when(|request| request.param("alt") == Some("media")));
    desk.call("download_file", json!({"file_id": file, "revision_id": "1"})).fails(6, "Keep forever");
}

#[test]
fn image_data_is_left_out_of_an_inline_export_and_of_nothing_else() {
    let mut desk = Desk::new();
    let text = format!("![][image1]\n\n[image1]: <data:image/png;base64,{}>", "QUJD".repeat(500));
    let (doc, file) = (desk.doc("root", "Plan", "Text"), desk.text("root", "a.md", &text));
    desk.google().inject(Fault::json(json!(text)).on("drive.files.export").always());
    let outcome = desk.call("download_file", json!({"file_id": doc}));
    assert!(outcome.ok()["text"].as_str().unwrap().contains("[image1]: <data:image/png;omitted>"));
    assert!(outcome.stderr().contains("1 embedded images"));
    assert!(
        desk.call("download_file", json!({"file_id": doc, "dest_path": "."})).ok()["size"].as_u64()
            > Some(2000)
    );
    assert_eq!(desk.call("download_file", json!({"file_id": file})).ok()["text"], text);
}

#[test]
fn long_content_comes_in_parts_that_join_up() {
    let mut desk = Desk::on(Rig::new(), &["--max-output-bytes", "3000"]);
    let (text, bytes) = ("é😀\"a".repeat(1000), (0..7001).map(|byte| byte as u8).collect::<Vec<_>>());
    let text_file = desk.text("root", "a.txt", &text);
    let binary = desk.upload(json!({"name": "b"}), "application/octet-stream", bytes.clone());
    for (file, key, whole) in [(&text_file, "text", text), (&binary, "dataBase64", STANDARD.encode(bytes))] {
        let (mut joined, mut offset) = (String::new(), json!(0));
        while !offset.is_null() {
            let outcome = desk.call("download_file", json!({"file_id": file, "offset": offset}));
            joined += outcome.ok()[key].as_str().unwrap();
            offset = outcome.ok()["nextOffset"].take();
            assert_eq!(outcome.stderr().contains("Call again with offset"), !offset.is_null());
        }
        assert_eq!(joined, whole);
    }
    for offset in [1, 8001] {
        desk.call("download_file", json!({"file_id": text_file, "offset": offset})).fails(2, "nextOffset");
    }
}

#[test]
fn the_parts_of_a_doc_share_one_export_and_a_new_read_starts_afresh() {
    let mut desk = Desk::on(Rig::new(), &["--max-output-bytes", "3000"]);
    let doc = desk.doc("root", "Plan", &"old ".repeat(5000));
    for offset in [0, 2000, 4000] {
        desk.call("download_file", json!({"file_id": doc, "offset": offset})).ok();
    }
    assert_eq!(desk.google().requests_to("drive.files.export").len(), 1);
    desk.type_into(&doc, "new ");
    let start = desk.call("download_file", json!({"file_id": doc})).ok();
    assert!(start["text"].as_str().unwrap().starts_with("new "), "{start}");
}

#[test]
fn the_parts_of_a_file_share_one_download_until_it_changes() {
    for as_text in [false, true] {
        let mut desk = Desk::on(Rig::new(), &["--max-output-bytes", "3000"]);
        let file = desk.text("root", "a.txt", &"old ".repeat(5000));
        let part = |desk: &mut Desk, offset: u32| {
            desk.call("download_file", json!({"file_id": file, "offset": offset, "as_text": as_text})).ok()["text"].take()
        };
        for offset in [0, 2000, 4000] {
            assert!(part(&mut desk, offset).as_str().unwrap().starts_with("old "));
        }
        let requests = desk.google().requests();
        assert_eq!(requests.iter().filter(|request| request.param("alt") == Some("media")).count(), 1);
        desk.rewrite(&file, &"new ".repeat(5000), 1);
        // A refusal holds when the call is repeated.
        for _ in 0..2 {
            desk.call("download_file", json!({"file_id": file, "offset": 6000, "as_text": as_text}))
                .fails(1, "Start again without offset");
        }
        for offset in [0, 6000] {
            assert!(part(&mut desk, offset).as_str().unwrap().starts_with("new "));
        }
    }
}

#[test]
fn a_file_that_only_grew_is_read_on_as_it_is_now() {
    let mut desk = Desk::on(Rig::new(), &["--max-output-bytes", "3000"]);
    let start = "old ".repeat(900);
    let file = desk.text("root", "a.txt", &start);
    let first = desk.call("download_file", json!({"file_id": file})).ok();
    desk.rewrite(&file, &format!("{start}new"), 1);
    let rest = desk.call("download_file", json!({"file_id": file, "offset": first["nextOffset"]}));
    assert_eq!([&first, &rest.ok()].map(|part| part["text"].as_str().unwrap()).concat(), start + "new");
    assert!(!rest.stderr().contains("part"));
}

#[test]
fn a_part_that_cannot_be_proved_to_follow_on_or_be_current_says_so() {
    let mut desk = Desk::on(Rig::new(), &["--max-output-bytes", "3000"]);
    let doc = desk.doc("root", "Plan", &"old ".repeat(5000));
    let first = desk.call("download_file", json!({"file_id": doc, "offset": 2000}));
    assert!(first.stderr().contains("No earlier part is remembered"));
    desk.type_into(&doc, "x");
    let next = desk.call("download_file", json!({"file_id": doc, "offset": 4000}));
    assert!(next.ok()["text"].as_str().unwrap().starts_with("old "));
    assert!(next.stderr().contains("may lack later edits"));
}

#[test]
fn a_large_file_is_refused_inline_before_it_is_fetched() {
    let mut desk = Desk::new();
    let file = desk.upload(json!({"name": "big"}), "application/zip", vec![0; (8 << 20) + 1]);
    desk.call("download_file", json!({"file_id": file})).fails(2, "dest_path");
    assert_eq!(desk.google().round_trips(), 1);
}

#[test]
fn a_saved_file_gets_a_safe_name_and_replaces_nothing() {
    let mut desk = Desk::new();
    let (file, doc) = (desk.text("root", "../x.txt", "remote"), desk.doc("root", "Plan", "Text"));
    let saved = desk.call("download_file", json!({"file_id": file, "dest_path": "."})).ok();
    assert!(saved.get("text").is_none() && saved["size"] == 6);
    assert_eq!(fs::read(saved["path"].as_str().unwrap()).unwrap(), b"remote");
    assert_eq!(desk.local_tree().len(), 1);

    desk.call("download_file", json!({"file_id": doc, "dest_path": "."})).ok();
    desk.call("download_file", json!({"file_id": file, "dest_path": "Plan.md"})).fails(2, "exists");
    assert_eq!(fs::read_to_string(desk.local("Plan.md")).unwrap().trim(), "Text");
}

#[test]
fn extracted_text_can_be_saved() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    desk.call("download_file", json!({"file_id": "demo-nursery-quote", "as_text": true, "dest_path": "."}))
        .ok();
    assert!(fs::read_to_string(desk.local("Greenway quote.pdf.txt")).unwrap().trim().starts_with("Greenway"));
}
