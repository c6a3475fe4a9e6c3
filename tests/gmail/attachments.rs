use gatehouse_harness::is_marked;

use crate::*;

#[test]
fn an_attachment_is_found_although_its_id_changes_and_its_size_is_not_unique() {
    let (rig, mut host) = start();
    let twins = mail("Data").attach("a.csv", "text/csv", "a,b\r\n").attach(
        "b.bin",
        "image/png",
        [0xfb, 0xff, 0, 1, 2],
    );
    let id = rig.google.add_mail(twins);
    let [first, second] = [0, 1].map(|index| attachment_of(&mut host, &id, index));
    assert_eq!(text(&first["attachment_id"]).len(), 400);
    let read = host.call("gmail_download_attachment", first);
    assert_eq!(read.ok(), json!({"filename": "a.csv", "mimeType": "text/csv", "size": 5, "text": "a,b\r\n"}));
    assert!(is_marked(&read.marked()["text"]));
    let binary = host.call("gmail_download_attachment", second).ok();
    assert_eq!((&binary["filename"], &binary["dataBase64"]), (&json!("b.bin"), &json!("+/8AAQI=")));
}

#[test]
fn an_index_stands_for_an_attachment_id() {
    let rig = Rig::new();
    let id = rig.google.add_mail(mail("Data").attach("a.txt", "text/plain", "one"));
    let switches =
        ["GOG_GMAIL_USE_INDEXED_ATTACHMENT_IDS", "GOG_GMAIL_INCLUDE_ATTACHMENTS"].map(|name| (name, "1"));
    let mut host = Host::start(rig.command(&[]).envs(switches));
    let listed =
        host.call("gmail_search", json!({"query": "data"})).ok()["messages"][0]["attachments"][0].take();
    assert_eq!((&listed["attachmentIndex"], &listed["attachmentId"]), (&json!(0), &Value::Null));
    let mut read =
        |index| host.call("gmail_download_attachment", json!({"message_id": id, "attachment_id": index}));
    assert_eq!(read("0").ok()["text"], "one");
    read("1").fails(5, "the message has 1");
}

#[test]
fn a_text_file_reads_the_same_however_it_was_saved() {
    let (rig, mut host) = start();
    for (mime_type, bytes) in [
        ("text/csv", &b"\xef\xbb\xbf\xc3\xa9"[..]),
        ("application/vnd.ms-excel", b"\xff\xfe\xe9\0"),
        ("text/csv; charset=windows-1252", b"\xe9"),
    ] {
        let head =
            format!("Content-Type: {mime_type}\r\nContent-Disposition: attachment; filename=a.csv\r\n\r\n");
        let id = rig.google.add_mail(Mail::raw([head.as_bytes(), bytes].concat()));
        let read = host.call("gmail_download_attachment", json!({"message_id": id, "attachment_id": "0"}));
        assert_eq!(read.ok()["text"], "é", "{mime_type}");
    }
}

#[test]
fn large_text_is_paged_and_a_large_binary_is_refused() {
    let (rig, mut host) = start();
    let content = "é".repeat(70_000);
    let id = rig.google.add_mail(mail("Data").attach("a.txt", "text/plain", &*content).attach(
        "b.zip",
        "application/zip",
        vec![0; 90_000],
    ));
    let [notes, archive] = [0, 1].map(|index| attachment_of(&mut host, &id, index));
    let first = host.call("gmail_download_attachment", notes.clone()).ok();
    let rest =
        host.call("gmail_download_attachment", with(notes, json!({"offset": first["nextOffset"]}))).ok();
    assert!(
        [text(&first["text"]), text(&rest["text"])].concat() == content && rest.get("truncated").is_none()
    );
    host.call("gmail_download_attachment", archive.clone()).fails(2, "dest_path");
    host.call("gmail_download_attachment", with(archive, json!({"as_text": true}))).fails(1, "not a PDF");
}

#[test]
fn as_text_reads_a_pdf_that_mail_labels_as_bytes() {
    let rig = Rig::demo();
    let params = json!({"fileId": "demo-nursery-quote", "alt": "media"});
    let pdf = rig.google.with_account(|account| account.download("drive.files.get", params)).unwrap();
    let id = rig.google.add_mail(mail("Quote").attach(
        "Q.PDF",
        "application/octet-stream",
        pdf.data.bytes().to_vec(),
    ));
    let arguments = json!({"message_id": id, "attachment_id": "0", "as_text": true});
    let read = rig.start(&[]).call("gmail_download_attachment", arguments).ok();
    assert!(text(&read["text"]).contains("Greenway") && read["mimeType"] == "application/pdf", "{read}");
}

#[test]
fn an_attachment_is_copied_to_drive_as_it_is_or_converted() {
    let rig = Rig::demo();
    let mut host = rig.start(&["--allow-write"]);
    let id = rig.google.add_mail(mail("Data").attach("a.csv", "text/csv", "a,b\r\n"));
    let source = attachment_of(&mut host, &id, 0);
    let arguments = with(source.clone(), json!({"parent": "demo-courtyard", "filename": "b.csv"}));
    let file = host.call("gmail_save_attachment", arguments).ok()["file"].take();
    assert_eq!((&file["name"], &file["parents"]), (&json!("b.csv"), &json!(["demo-courtyard"])));
    let params = json!({"fileId": file["id"], "alt": "media"});
    let saved = rig.google.with_account(|account| account.download("drive.files.get", params)).unwrap();
    assert_eq!(saved.data.bytes().to_vec(), b"a,b\r\n");
    let sheet = host.call("gmail_save_attachment", with(source, json!({"convert": true}))).ok();
    assert_eq!(sheet["file"]["mimeType"], "application/vnd.google-apps.spreadsheet");
    let codes = rig.google.add_mail(mail("Codes").attach("c.csv", "text/csv", "zip\r\n00123\r\n"));
    let source = attachment_of(&mut host, &codes, 0);
    host.call("gmail_save_attachment", with(source, json!({"convert": true})))
        .fails(2, "row 2 has a phone number or code");
}

#[test]
fn mail_carries_files_from_base64_drive_and_other_mail() {
    let rig = Rig::demo();
    let mut host = rig.start(ALLOW_ALL);
    let id = rig.google.add_mail(mail("Q1/Q2").attach("old.txt", "text/plain", "a\nb\r\n"));
    let attachments = json!([
        {"data_base64": "+/8=", "filename": "見積.bin"},
        attachment_of(&mut host, &id, 0),
        {"message_id": id},
        {"file_id": "https://docs.google.com/document/d/demo-meeting-notes/edit", "format": "md", "filename": "n.md"},
        {"file_id": "demo-rates-shortcut"},
    ]);
    let result = host.call("gmail_send_message", letter(json!({"to": ANN, "attachments": attachments}))).ok();
    let (names, contents): (Vec<_>, Vec<_>) = files(&last_sent(&rig)).into_iter().unzip();
    assert_eq!(names, ["見積.bin", "old.txt", "Q1-Q2.eml", "n.md", "Studio rates.csv"]);
    assert_eq!((&contents[0][..], &contents[1][..]), (&[0xfb, 0xff][..], &b"a\nb\r\n"[..]));
    assert!(contents[3].starts_with(b"#") && contents[4].contains(&b','));
    assert_eq!(result["attachments"][2]["size"], stored(&rig, &id).raw.len());
}

#[test]
fn a_bad_attachment_is_named_and_nothing_is_written() {
    let rig = Rig::demo();
    let mut host = rig.start(ALLOW_ALL);
    let mut draft = |entry| host.call("gmail_create_draft", letter(json!({"attachments": [entry]})));
    draft(json!({"filename": "a"})).rejects("attachments[0] needs exactly one of");
    draft(json!({"data_base64": "YQ", "file_id": "a", "filename": "a"})).rejects("exactly one of");
    draft(json!({"data_base64": "YQ"})).rejects("needs a filename");
    draft(json!({"data_base64": "YQ", "filename": "a", "mime_type": "a/b\r\nBcc: x@x"})).rejects("mime_type");
    draft(json!({"data_base64": "a,b", "filename": "a"})).fails(2, "not base64");
    draft(json!({"file_id": "demo-courtyard"})).fails(2, "a folder cannot be attached");
    draft(json!({"file_id": "gone"})).fails(5, "attachments[0]");
    assert!(rig.google.writes().is_empty());
}

#[test]
fn as_text_reads_messages_and_pages_as_a_person_sees_them_in_mail_and_in_drive() {
    let rig = Rig::demo();
    let mut host = rig.start(&["--allow-write"]);
    let saved = "From: cy@example.org\r\nContent-Transfer-Encoding: base64\r\n\r\nU2hpcCBpdC4=\r\n";
    let page = b"<meta charset=latin1><style>i{color:#fff}</style>Caf\xe9<i>secret</i>";
    let files =
        mail("Old").attach("a.eml", "application/octet-stream", saved).attach("b.html", "text/html", page);
    let id = rig.google.add_mail(files);
    for (index, expected) in [("0", "From: cy@example.org\n\nShip it."), ("1", "Café")] {
        let source = json!({"message_id": id, "attachment_id": index});
        let read = host.call("gmail_download_attachment", with(source.clone(), json!({"as_text": true})));
        assert_eq!(read.ok()["text"], expected);
        let copy = host.call("gmail_save_attachment", source).ok()["file"]["id"].take();
        assert_eq!(
            host.call("drive_download_file", json!({"file_id": copy, "as_text": true})).ok()["text"],
            expected
        );
    }
}
