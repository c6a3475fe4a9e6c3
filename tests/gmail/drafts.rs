use gatehouse_harness::Fault;
use mail_parser::MimeHeaders;

use crate::*;

#[test]
fn a_draft_is_created_listed_read_and_sent() {
    let (rig, mut host) = start();
    let created = host.call("gmail_create_draft", letter(json!({"to": ANN, "bcc": "bo@example.com"}))).ok();
    let (id, message) = (&created["draftId"], &created["message"]);
    assert!(
        ["inReplyTo", "references", "replyContextSource"]
            .iter()
            .all(|key| created.get(key) == Some(&Value::Null))
    );
    let listed = host.call("gmail_list_drafts", json!({})).ok();
    assert_eq!(
        listed["drafts"],
        json!([{"id": id, "messageId": message["id"], "threadId": created["threadId"]}])
    );
    let draft = host.call("gmail_get_draft", json!({"draft_id": id})).ok()["draft"].take();
    assert_eq!((&draft["body"], &draft["headers"]["subject"]), (&json!("Agreed."), &json!("Plan")));
    assert!(draft["message"]["payload"]["parts"].is_array() && rig.google.sent_mail().is_empty());

    let sent = host.call("gmail_send_draft", json!({"draft_id": id})).ok();
    assert_eq!(sent["messageId"], last_sent(&rig).id);
    assert_eq!(rig.google.sent_mail()[0].recipients, ["ann@example.com", "bo@example.com"]);
    host.call("gmail_get_draft", json!({"draft_id": id})).fails(5, "404");
}

#[test]
fn a_deleted_draft_is_gone_and_not_in_trash() {
    let (rig, mut host) = start();
    let id = host.call("gmail_create_draft", letter(json!({}))).ok()["draftId"].take();
    assert_eq!(
        host.call("gmail_delete_draft", json!({"draft_id": id})).ok(),
        json!({"deleted": true, "draftId": id})
    );
    assert!(rig.google.with_account(|account| account.gmail.messages.is_empty()));
}

#[test]
fn a_long_paragraph_is_wrapped_on_the_wire_only_and_gains_html() {
    let (rig, mut host) = start();
    let body = "a <b> & c.".repeat(120);
    let draft = stored_draft(&rig, &host.call("gmail_create_draft", letter(json!({"body": body}))).ok());
    assert!(draft.raw.split(|byte| *byte == b'\n').all(|line| line.len() <= 79));
    let parsed = parsed(&draft);
    assert_eq!(parsed.body_text(0).unwrap(), body);
    assert!(
        parsed.html_part(0).unwrap().is_text_html()
            && parsed.body_html(0).unwrap().contains("a &lt;b&gt; &amp; c.")
    );
}

#[test]
fn an_update_keeps_recipients_files_and_thread_until_they_are_cleared() {
    let (rig, mut host) = start();
    rig.google.with_account(|account| account.gmail.settings.add_alias("studio@example.com", "Studio", true));
    let parent = rig.google.add_mail(mail("Plan"));
    let first = json!({
        "reply_to_message_id": parent, "cc": "cc@example.com", "bcc": "bcc@example.com", "from": "studio@example.com",
        "attachments": [{"data_base64": "AAE=", "filename": "a.bin"}],
    });
    let id = host.call("gmail_create_draft", letter(first)).ok()["draftId"].take();
    let second = json!({"draft_id": id, "body": "New", "to": "", "cc": " ", "attachments": [{"data_base64": "Ag==", "filename": "b.bin"}]});
    let updated = host.call("gmail_update_draft", letter(second));
    let draft = stored_draft(&rig, &updated.ok());
    assert_eq!((&updated.ok()["draftId"], &updated.ok()["replyContextSource"]), (&id, &json!("carried")));
    assert_eq!((addresses(&draft, "To"), &draft.thread_id), (vec!["ann@example.com".to_owned()], &parent));
    assert_eq!(addresses(&draft, "From"), ["studio@example.com"]);
    assert_eq!(files(&draft), [("a.bin".to_owned(), vec![0, 1]), ("b.bin".to_owned(), vec![2])]);
    assert_eq!(
        [addresses(&draft, "Cc"), addresses(&draft, "Bcc")],
        [["cc@example.com"], ["bcc@example.com"]]
    );
    assert_eq!(parsed(&draft).body_text(0).unwrap(), "New");
    assert!(updated.stderr().contains("reply headers preserved"));
    assert!(!updated.stderr().contains("HTML body"), "the old HTML was only the plain text again");

    let third = json!({"draft_id": id, "clear": ["to", "bcc"], "clear_attachments": true, "clear_reply_context": true});
    let draft = stored_draft(&rig, &host.call("gmail_update_draft", letter(third)).ok());
    assert_eq!((draft.header("To"), draft.header("Bcc"), draft.header("In-Reply-To")), ("", "", ""));
    assert_eq!(addresses(&draft, "Cc"), ["cc@example.com"]);
    host.call("gmail_update_draft", letter(json!({"draft_id": id, "cc": ANN, "clear": ["cc"]})))
        .fails(2, "both");
    assert!(files(&draft).is_empty() && draft.thread_id != parent);
}

#[test]
fn an_inline_picture_stays_inline_only_while_there_is_html() {
    let (rig, mut host) = start();
    let raw = "Subject: Plan\r\nContent-Type: multipart/related; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/html\r\n\r\n<img src=\"cid:logo\">\r\n\
        --b\r\nContent-Type: image/png; name=logo.png\r\nContent-ID: <logo>\r\n\r\nPNG\r\n--b--\r\n";
    let id = stored(&rig, &rig.google.add_mail(Mail::raw(raw).labels(&["DRAFT"]))).draft_id;
    for (html, content_id) in [(Some("<p><img src=\"cid:logo\">"), Some("logo")), (None, None)] {
        let updated = host.call("gmail_update_draft", letter(json!({"draft_id": id, "body_html": html})));
        let draft = stored_draft(&rig, &updated.ok());
        assert_eq!(parsed(&draft).attachment(0).unwrap().content_id(), content_id);
        assert_eq!(files(&draft), [("logo.png".to_owned(), b"PNG".to_vec())]);
        assert_eq!(updated.stderr().contains("draft has an HTML body"), html.is_none());
    }
}

#[test]
fn an_update_can_quote_and_answer_all_from_the_drafts_own_thread() {
    let (rig, mut host) = start();
    let parent = rig.google.add_mail(mail("Plan").cc("bo@example.com"));
    let id = host
        .call("gmail_create_draft", letter(json!({"thread_id": parent, "cc": "di@example.com"})))
        .ok()["draftId"]
        .take();
    let updated =
        host.call("gmail_update_draft", letter(json!({"draft_id": id, "quote": true, "reply_all": true})));
    let draft = stored_draft(&rig, &updated.ok());
    assert_eq!(addresses(&draft, "Cc"), ["bo@example.com", "di@example.com"]);
    assert!(parsed(&draft).body_text(0).unwrap().ends_with("> Hello"));

    let alone = host.call("gmail_create_draft", letter(json!({}))).ok()["draftId"].take();
    let mut update = |more| host.call("gmail_update_draft", letter(with(json!({"draft_id": alone}), more)));
    update(json!({"quote": true})).fails(2, "--quote requires");
    update(json!({"thread_id": parent, "clear_reply_context": true}))
        .fails(2, "use only one of --clear-reply-context");
}

#[test]
fn in_gogs_form_an_update_clears_omitted_copies_and_a_blank_to() {
    let (rig, mut host) = start_as_gog();
    let id =
        host.call("gmail_create_draft", letter(json!({"to": ANN, "cc": "cc@example.com"}))).ok()["draftId"]
            .take();
    let updated = host.call("gmail_update_draft", letter(json!({"draft_id": id, "to": ""})));
    let draft = stored_draft(&rig, &updated.ok());
    assert_eq!((draft.header("To"), draft.header("Cc")), ("", ""));
    let warning = updated.stderr();
    assert!(warning.contains("held: \"") && warning.contains("cc@example.com"), "{warning}");
}

#[test]
fn a_new_subject_changes_nothing_else_in_a_draft_from_another_program() {
    let (rig, mut host) = start();
    let headers = "To: =?utf-8?Q?L=C3=B6w=2C_Ann?= <ann@example.com>, bo@example.com\r\nCc: unfinished\r\n\
                   X-Priority: 1\r\nKeywords: =?utf-8?Q?caf=C3=A9?= plan\r\nSubject: Old\r\n";
    let invitation = "Content-Type: text/calendar; method=REQUEST; name=a.ics\r\n\r\nBEGIN";
    let body = multipart("mixed", &[&multipart("related", &ILLUSTRATED), invitation, ENCLOSED]);
    let id =
        stored(&rig, &rig.google.add_mail(Mail::raw(headers.to_owned() + &body).labels(&["DRAFT"]))).draft_id;
    for subject in ["New", "Newer"] {
        let draft = stored_draft(
            &rig,
            &host.call("gmail_update_draft", json!({"draft_id": id, "subject": subject})).ok(),
        );
        let kept = ["Subject", "Cc", "X-Priority", "Keywords"].map(|name| draft.header(name));
        assert_eq!(kept, [subject, "unfinished", "1", "café plan"]);
        assert_eq!(addresses(&draft, "To"), ["ann@example.com", "bo@example.com"]);
        let parsed = parsed(&draft);
        assert_eq!(parsed.to().unwrap().first().unwrap().name(), Some("Löw, Ann"));
        assert!(ILLUSTRATED[0].ends_with(&*parsed.body_html(0).unwrap()));
        let files: Vec<_> = parsed.attachments().collect();
        assert_eq!((files.len(), files[0].content_id()), (3, Some("map@1")));
        assert_eq!(files[1].content_type().unwrap().attribute("method"), Some("REQUEST"));
        assert_eq!(files[2].message().unwrap().body_text(0).unwrap(), "Ship it.");
    }
}

#[test]
fn answering_all_keeps_whom_the_draft_was_already_to() {
    let (rig, mut host) = start();
    let parent = rig.google.add_mail(mail("Plan"));
    let first = letter(json!({"thread_id": parent, "to": "di@example.com"}));
    let id = host.call("gmail_create_draft", first).ok()["draftId"].take();
    let updated = host.call("gmail_update_draft", letter(json!({"draft_id": id, "reply_all": true})));
    assert_eq!(addresses(&stored_draft(&rig, &updated.ok()), "To"), ["ann@example.com", "di@example.com"]);
}

#[test]
fn a_body_that_was_read_without_its_links_does_not_replace_them() {
    let (rig, mut host) = start();
    let mut update = |stored: &str| {
        let id = host.call("gmail_create_draft", letter(json!({"body": stored}))).ok()["draftId"].take();
        rig.google.clear_log();
        host.call("gmail_update_draft", json!({"draft_id": id, "body": "Pay at [url removed] by Monday"}))
    };
    update("Pay at https://example.com/17 by Friday").fails(2, "would replace a link");
    assert!(rig.google.writes().is_empty());
    update("Pay at [url removed] by Friday").ok();
}

#[test]
fn updates_of_one_draft_at_once_all_survive() {
    for flags in [&["--allow-write"][..], &["--allow-write", "--no-undo"]] {
        let rig = Rig::new();
        let mut host = rig.start(flags);
        let id = host.call("gmail_create_draft", letter(json!({}))).ok()["draftId"].take();
        rig.google.set_delay(std::time::Duration::from_millis(20));
        let calls =
            [("subject", "New"), ("cc", "cc@example.com"), ("body", "Later.")].map(|(field, value)| {
                host.begin_call("gmail_update_draft", json!({"draft_id": id, field: value}))
            });
        for call in calls {
            host.finish_call(call).ok();
        }
        let draft =
            stored_draft(&rig, &host.call("gmail_update_draft", json!({"draft_id": id, "to": ANN})).ok());
        assert_eq!(
            (draft.header("Subject"), addresses(&draft, "Cc")),
            ("New", vec!["cc@example.com".into()])
        );
        assert_eq!(parsed(&draft).body_text(0).unwrap(), "Later.");
        assert!(rig.google.writes().iter().all(|request| request.header("if-match").is_none()));
    }
}

#[test]
fn an_edit_in_gmail_after_the_read_is_not_overwritten() {
    for flags in [&["--allow-write"][..], &["--allow-write", "--no-undo"]] {
        let rig = Rig::new();
        let mut host = rig.start(flags);
        let id = host.call("gmail_create_draft", letter(json!({}))).ok()["draftId"].take();
        // The message is "Subject: Mine" and an empty line.
        let (params, body) =
            (json!({"userId": "me", "id": id}), json!({"message": {"raw": "U3ViamVjdDogTWluZQ0KDQo="}}));
        let edit = Fault::hook(move |account| {
            account.call("gmail.users.drafts.update", params.clone(), body.clone()).unwrap();
        });
        rig.google.inject(edit.on("gmail.users.drafts.get").skip(1));
        host.call("gmail_update_draft", json!({"draft_id": id, "cc": ANN})).fails(1, "draft changed after");
        let draft = host.call("gmail_get_draft", json!({"draft_id": id})).ok();
        assert_eq!(draft["draft"]["headers"]["subject"], "Mine");
    }
}
