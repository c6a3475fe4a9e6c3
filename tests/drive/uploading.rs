use gatehouse_harness::emulator::UploadStep;
use gatehouse_harness::emulator::drive::ROOT_ID;
use gatehouse_harness::{Fault, Host, Rig, json};

use crate::support::{DOC, Desk, THEN, id, with};

#[test]
fn a_file_is_made_from_text_or_base64_with_the_type_of_its_name() {
    let mut desk = Desk::new();
    let folder = desk.folder("root", "Folder");
    for (arguments, mime_type, bytes) in [
        (json!({"name": "a.CSV", "content": " é,b\r\n"}), "text/csv", " é,b\r\n".as_bytes()),
        (json!({"name": "notes", "content": ""}), "text/plain", b""),
        (json!({"name": "raw", "data_base64": "AP8="}), "application/octet-stream", &[0, 255]),
        (
            json!({"name": "a.txt", "content": "{}", "mime_type": "application/json"}),
            "application/json",
            b"{}",
        ),
    ] {
        let made =
            desk.call("create_file", with(arguments, json!({"parent": folder, "description": "New"}))).ok();
        let file = desk.file(&id(&made["file"]));
        assert_eq!((&*file.mime_type, &*file.blob().unwrap().bytes()), (mime_type, bytes));
        assert_eq!((file.parent, &*file.description), (Some(folder.clone()), "New"));
    }
}

#[test]
fn bad_content_arguments_send_nothing() {
    let mut desk = Desk::new();
    for (arguments, phrase) in [
        (json!({"name": "a"}), "exactly one of"),
        (json!({"name": "a", "content": "x", "data_base64": "eA"}), "exactly one of"),
        (json!({"content": "x"}), "name is required"),
        (json!({"name": "a", "data_base64": "a,b"}), "not base64"),
        (json!({"name": "a.zip", "content": "x", "convert": true}), "cannot convert"),
        (json!({"name": "a.csv", "content": "Ann,+44 20 7946 0000", "convert": true}), "sheets_import_csv"),
        (json!({"name": "a", "content": "x", "mime_type": DOC}), "with convert"),
    ] {
        desk.call("create_file", arguments).fails(2, phrase);
    }
    assert_eq!(desk.google().round_trips(), 0);
}

#[test]
fn skip_existing_finds_an_earlier_upload_even_if_it_was_converted() {
    let mut desk = Desk::new();
    desk.text("root", "ANN'S.md", "other");
    for convert in [true, false] {
        let arguments =
            json!({"name": "Ann's.md", "content": "Hi", "convert": convert, "skip_existing": true});
        let [first, second] = [(); 2].map(|()| desk.call("create_file", arguments.clone()).ok());
        assert!(first.get("skipped").is_none() && second["skipped"] == true);
        assert_eq!(first["file"], second["file"]);
    }
    assert_eq!(desk.remote_tree(ROOT_ID), ["ANN'S.md=other", "Ann's.md=Hi", "Ann's=document"]);
}

#[test]
fn new_items_go_to_the_configured_folder() {
    let rig = Rig::demo();
    let mut host = Host::start(rig.command(&["--allow-write"]).env("DRIVE_FOLDER_ID", "demo-studio"));
    for (tool, arguments) in [
        ("drive_create_file", json!({"name": "a", "content": "x"})),
        ("drive_create_folder", json!({"name": "a"})),
        ("drive_create_shortcut", json!({"file_id": "demo-plant-list"})),
    ] {
        assert_eq!(host.call(tool, arguments).ok()["file"]["parents"], json!(["demo-studio"]));
    }
}

#[test]
fn new_content_keeps_the_id_and_type_and_can_be_pinned() {
    let mut desk = Desk::new();
    let file = desk.upload(json!({"name": "a"}), "text/csv", b"old".into());
    let updated =
        desk.call("update_content", json!({"file_id": file, "content": "new", "keep_revision": true})).ok();
    assert_eq!((id(&updated["file"]), &updated["file"]["mimeType"]), (file.clone(), &json!("text/csv")));
    assert_eq!(desk.remote_tree(ROOT_ID), ["a=new"]);
    assert_eq!(
        desk.call("list_revisions", json!({"file_id": file})).ok()["revisions"][1]["keepForever"],
        true
    );
}

#[test]
fn blank_content_is_not_given_and_erases_nothing() {
    let mut desk = Desk::new();
    let file = desk.text("root", "a", "old");
    for blank in [json!({"content": ""}), json!({"content": " \n"}), json!({"data_base64": ""})] {
        desk.call("update_content", with(blank, json!({"file_id": file}))).fails(2, "would erase");
    }
    assert_eq!(desk.remote_tree(ROOT_ID), ["a=old"]);
    desk.write("b", "new", THEN);
    desk.call("update_content", json!({"file_id": file, "content": "", "data_base64": "", "path": "b"})).ok();
    assert_eq!(desk.remote_tree(ROOT_ID), ["a=new"]);
}

#[test]
fn a_google_file_is_never_overwritten_with_bytes() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let doc = desk.doc("root", "Plan", "Text");
    desk.call("update_content", json!({"file_id": doc, "content": "x"})).fails(2, "docs_write");
    desk.call("update_content", json!({"file_id": "demo-rates-shortcut", "content": "x"}))
        .fails(2, "demo-rates");
    assert!(desk.google().writes().is_empty());
}

#[test]
fn a_local_file_gives_its_name_and_type() {
    let mut desk = Desk::new();
    desk.write("a.csv", "one", THEN);
    desk.write("b.json", "two", THEN);
    let file = id(&desk.call("create_file", json!({"path": "a.csv"})).ok()["file"]);
    assert_eq!(desk.file(&file).mime_type, "text/csv");
    desk.call("update_content", json!({"file_id": file, "path": "b.json"})).ok();
    assert_eq!(desk.file(&file).mime_type, "application/json");
    assert_eq!(desk.remote_tree(ROOT_ID), ["a.csv=two"]);
}

#[test]
fn an_upload_resumes_where_google_says_it_stopped() {
    let bytes: Vec<u8> = (0..20_u32 << 20).map(|index| (index % 251) as u8).collect();
    for kept in [8 << 20, 0] {
        let mut desk = Desk::new();
        desk.write("big.bin", &bytes, THEN);
        desk.google().inject(Fault::fail_chunk(kept));
        let file = id(&desk.call("create_file", json!({"path": "big.bin"})).ok()["file"]);
        assert!(desk.file(&file).blob().unwrap().bytes() == bytes);
        assert_eq!(desk.drive(|drive| drive.files.len()), 1);

        let requests = desk.google().requests();
        let probe = requests.iter().position(|request| request.upload == Some(UploadStep::Probe)).unwrap();
        assert_eq!(requests[probe].status, 308);
        assert!(requests[probe + 1].header("content-range").unwrap().starts_with(&format!("bytes {kept}-")));
        for chunk in requests.iter().filter(|request| request.upload == Some(UploadStep::Chunk)) {
            let end: usize =
                chunk.header("content-range").unwrap().split(['-', '/']).nth(1).unwrap().parse().unwrap();
            assert!((end + 1).is_multiple_of(256 << 10));
        }
    }
}
