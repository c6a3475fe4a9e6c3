use gatehouse_harness::Fault;

use crate::*;

#[test]
fn headers_are_ascii_and_decode_to_what_was_given() {
    let (rig, mut host) = start();
    let subject = "Résumé — 見積 ".repeat(6) + "end";
    let arguments =
        json!({"to": "José <jose@example.com>", "subject": subject, "reply_to": "desk@example.com"});
    let result = host.call("gmail_send_message", letter(arguments)).ok();
    let sent = last_sent(&rig);
    assert_eq!((&result["messageId"], &result["threadId"]), (&json!(sent.id), &json!(sent.thread_id)));
    assert!(text(&result["from"]).contains("me@example.com"));
    let raw = String::from_utf8(sent.raw.clone()).unwrap();
    assert!(raw.is_ascii() && raw.contains("<jose@example.com>"));
    assert!(raw.split_whitespace().filter(|word| word.starts_with("=?")).all(|word| word.len() <= 75));
    assert_eq!((sent.header("Subject"), sent.header("To")), (&*subject, "José <jose@example.com>"));
    assert_eq!(addresses(&sent, "Reply-To"), ["desk@example.com"]);
}

#[test]
fn a_line_break_in_a_header_is_refused_before_any_request() {
    let (rig, mut host) = start();
    for key in ["subject", "to", "cc", "bcc", "from", "reply_to"] {
        let arguments = letter(with(json!({"to": ANN}), json!({key: "a@example.com\r\nBcc: x@example.com"})));
        host.call("gmail_send_message", arguments).fails(2, "header value contains newline");
    }
    assert!(rig.google.requests().is_empty());
}

#[test]
fn a_line_break_in_someone_elses_subject_starts_no_header() {
    let (rig, mut host) = start();
    let id = rig.google.add_mail(Mail::raw("Subject: =?utf-8?Q?a=0D=0ABcc:_x@example.com?=\r\n\r\nHi"));
    host.call("gmail_forward_message", json!({"message_id": id, "to": ANN})).ok();
    assert_eq!(rig.google.sent_mail()[0].recipients, ["ann@example.com"]);
}

#[test]
fn mail_needs_a_subject_a_body_and_readable_recipients() {
    let (rig, mut host) = start();
    let mut send = |more| host.call("gmail_send_message", letter(more));
    send(json!({"to": ANN, "subject": " "})).rejects("empty subject");
    send(json!({"to": ANN, "body": "\n"})).rejects("body or body_html is required");
    send(json!({})).fails(2, "required: --to");
    send(json!({"to": "ann@example.com bo@example.com"})).fails(2, "invalid --to recipient list");
    send(json!({"to": ANN, "cc": ","})).fails(2, "contains no recipients");
    assert!(rig.google.requests().is_empty());
}

#[test]
fn from_must_be_a_verified_alias() {
    let (rig, mut host) = start();
    rig.google.with_account(|account| {
        account.gmail.settings.add_alias("studio@example.com", "Studio", true);
        account.gmail.settings.add_alias("new@example.com", "New", false);
    });
    let mut send = |from| host.call("gmail_send_message", letter(json!({"to": ANN, "from": from})));
    send("boss@example.com").fails(1, "invalid --from address");
    send("new@example.com").fails(1, "is not verified");
    assert_eq!(send("STUDIO@example.com").ok()["from"], "Studio <studio@example.com>");
    assert_eq!(
        rig.google.sent_mail().iter().map(|sent| &*sent.from).collect::<Vec<_>>(),
        ["studio@example.com"]
    );
}

#[test]
fn a_grant_that_can_only_send_still_sends() {
    let rig = Rig::new();
    let token = rig.google.token_for("me@example.com", &["gmail.send"]);
    let mut host = Host::start(rig.command(ALLOW_ALL).env("GATEHOUSE_ACCESS_TOKEN", token));
    host.call("gmail_send_message", letter(json!({"to": ANN}))).ok();
    assert_eq!(rig.google.sent_mail()[0].from, "me@example.com");
}

#[test]
fn a_send_whose_answer_is_lost_arrives_once_and_says_so() {
    for fault in [Fault::drop_after(), Fault::status(503, "backendError", "Oops").after_applying()] {
        let (rig, mut host) = start();
        rig.google.inject(fault.on("gmail.users.messages.send"));
        let error = host.call("gmail_send_message", letter(json!({"to": ANN}))).fails(8, "outcome unknown");
        assert_eq!((&error["outcome_unknown"], &error["retryable"]), (&json!(true), &json!(false)));
        assert_eq!((rig.google.sent_mail().len(), rig.google.writes().len()), (1, 1));
    }
}

#[test]
fn a_message_too_large_once_encoded_is_refused() {
    let (rig, mut host) = start();
    let body = "見".repeat(9 << 20);
    host.call("gmail_send_message", letter(json!({"to": ANN, "body": body}))).fails(2, "limit is 35 MiB");
    assert!(rig.google.writes().is_empty());
}

#[test]
fn whatever_sends_shares_or_destroys_needs_its_own_gate() {
    let rig = Rig::new();
    let (ordinary, all) = (rig.start(&["--allow-write"]).tool_names(), rig.start(ALLOW_ALL).tool_names());
    let gmail: Vec<_> = all.iter().filter_map(|name| name.strip_prefix("gmail_")).collect();
    let mut gated: Vec<_> =
        gmail.iter().copied().filter(|name| !ordinary.contains(&format!("gmail_{name}"))).collect();
    gated.sort_unstable();
    let expected = "create_forwarding_filter delete_draft delete_label delete_messages forward_message send_draft \
                    send_message set_vacation";
    assert_eq!((gmail.len(), gated.join(" ")), (34, expected.to_owned()));
}

#[test]
fn new_mail_is_from_the_default_alias_except_in_gogs_form() {
    for ((rig, mut host), from) in [(start(), "studio@example.com"), (start_as_gog(), "me@example.com")] {
        rig.google.with_account(|account| {
            account.gmail.settings.add_alias("studio@example.com", "Studio", true);
            account.gmail.settings.aliases[0]["isDefault"] = true.into();
        });
        let created = host.call("gmail_create_draft", letter(json!({}))).ok();
        assert_eq!(addresses(&stored_draft(&rig, &created), "From"), [from]);
    }
}

#[test]
fn a_nameless_own_address_takes_the_profiles_name_or_else_that_of_sent_mail() {
    let rig = Rig::new();
    let name = rig.google.with_account(|account| {
        account.gmail.settings.names_primary = false;
        account.name.clone()
    });
    let from = |arguments: &[&str]| {
        rig.start(arguments).call("gmail_send_message", letter(json!({"to": ANN}))).ok()["from"].take()
    };
    let without_drive = ["--allow-write", "--allow-gmail-send", "--services", "gmail"];
    assert_eq!(from(&without_drive), "me@example.com");
    rig.google.add_mail(Mail::new("Kim Ito <me@example.com>", "Plan", "Hi").labels(&["SENT"]));
    assert_eq!(from(&without_drive), "Kim Ito <me@example.com>");
    assert_eq!(from(ALLOW_ALL), format!("{name} <me@example.com>"));
}

#[test]
fn an_answer_without_an_id_is_no_proof_that_mail_left() {
    let (rig, mut host) = start();
    let id = host.call("gmail_create_draft", letter(json!({"to": ANN}))).ok()["draftId"].take();
    for (tool, method, arguments) in [
        ("gmail_send_message", "gmail.users.messages.send", letter(json!({"to": ANN}))),
        ("gmail_create_draft", "gmail.users.drafts.create", letter(json!({}))),
        ("gmail_send_draft", "gmail.users.drafts.send", json!({"draft_id": id})),
    ] {
        rig.google.inject(Fault::json(json!({"status": "ok"})).on(method));
        host.call(tool, arguments.clone()).fails(8, "outcome unknown");
        rig.google.inject(Fault::json(json!({})).on(method));
        // The host knows that a creation names its item. For a send, the plugin says so.
        host.call(tool, arguments).fails(if method.ends_with("create") { 8 } else { 1 }, "outcome unknown");
    }
}
