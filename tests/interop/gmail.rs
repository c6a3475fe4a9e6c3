use gatehouse_harness::{ALLOW_ALL, Finished, Host, Rig, json};

use crate::vercel::Vercel;

#[test]
#[ignore = "needs Python"]
fn interop_python_reads_the_mail_that_we_build() {
    let rig = Rig::new();
    let mut host = rig.start(ALLOW_ALL);
    let long = "Résumé — 見積 😀 ".repeat(40) + "end";
    let wordy = "Minutes of the meeting ".repeat(5) + ".pdf";
    for (subject, text) in [
        ("Plan", "One\n\n.\nFrom here, a = b \n-- \nAnn\n"),
        ("=?utf-8?q?not_encoded?= stays", "Café"),
        (&*long, &*long),
        ("word ".repeat(60).trim_end(), &*"x".repeat(1200)),
    ] {
        let (html, name) = (format!("<p>{text}</p>"), "見積 \"final\" ".repeat(5) + ".txt");
        let arguments = json!({
            "to": r#"José <jose@example.com>, "Lee, \"Ann\"" <ann@example.com>"#,
            "cc": r#""Müller, Bo" <bo@example.com>"#,
            "bcc": "cy@example.com",
            "subject": subject,
            "body": text,
            "body_html": html,
            "attachments": [{"data_base64": "YQpiDQr/", "filename": name}, {"data_base64": "YQ", "filename": wordy}],
        });
        host.call("gmail_send_message", arguments).ok();
        let path = rig.write("sent.eml", rig.google.sent_mail().pop().unwrap().raw);
        let expected = json!({
            "to": [["José", "jose@example.com"], ["Lee, \"Ann\"", "ann@example.com"]],
            "cc": [["Müller, Bo", "bo@example.com"]],
            "bcc": [["", "cy@example.com"]],
            "subject": subject,
            "text": text,
            "html": html,
            "files": [[name, b"a\nb\r\n\xff"], [wordy, b"a"]],
            "defects": [],
        });
        assert_eq!(Finished::of(crate::python().arg("parse_mail.py").arg(path)).json(), expected);
    }
}

#[test]
#[ignore = "needs Node"]
fn interop_mail_is_read_drafted_and_sent_on_vercels_emulator() {
    let (rig, vercel) = (Rig::new(), Vercel::start());
    let mut host = Host::start(&mut vercel.command(&rig, ALLOW_ALL));
    let mut call = |tool, arguments| host.call(tool, arguments).ok();
    let welcome = call("gmail_get_message", json!({"message_id": "msg_hello"}))["message"].take();
    assert_eq!(welcome["body"], "Good to have you.");

    let reply = json!({
        "reply_to_message_id": "msg_hello", "subject": "Re: Welcome", "body": "First try",
        "attachments": [{"data_base64": "YSxi", "filename": "a.csv"}],
    });
    let draft = call("gmail_create_draft", reply)["draftId"].take();
    call("gmail_update_draft", json!({"draft_id": draft, "subject": "Re: Welcome", "body": "Merci, José"}));
    assert_eq!(call("gmail_get_draft", json!({"draft_id": draft}))["draft"]["body"], "Merci, José");
    call("gmail_send_draft", json!({"draft_id": draft}));
    assert_eq!(call("gmail_list_drafts", json!({}))["count"], 0);
    let sent =
        call("gmail_get_thread", json!({"thread_id": welcome["threadId"]}))["thread"]["messages"][1].take();
    assert_eq!((&sent["headers"]["to"], &sent["body"]), (&json!("<ann@example.com>"), &json!("Merci, José")));
    let file = json!({"message_id": sent["id"], "attachment_id": sent["attachments"][0]["attachmentId"]});
    assert_eq!(call("gmail_download_attachment", file)["text"], "a,b");

    // More hits than are ever sent singly, on a server without a batch endpoint.
    for _ in 0..25 {
        call("gmail_send_message", json!({"to": "bo@example.com", "subject": "Résumé", "body": "Attached"}));
    }
    let found = call("gmail_search", json!({"query": "to:bo@example.com", "max": 25}));
    assert_eq!((&found["count"], &found["messages"][24]["subject"]), (&json!(25), &json!("Résumé")));
    call("gmail_modify_messages", json!({"message_ids": ["msg_hello"], "add_labels": ["ops/review"]}));
    assert_eq!(call("gmail_list_messages", json!({"labels": ["Label_review"]}))["count"], 1);
}
