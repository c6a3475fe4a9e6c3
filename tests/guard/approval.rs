//! A request of a confirmed class leaves only after a yes to that very request.

use std::time::Duration;

use gatehouse_harness::emulator::oauth::{CLIENT_ID, CLIENT_SECRET};
use gatehouse_harness::{Finished, Host, Outcome, Rig, Value, json, plugins};

use crate::{entries, flags, mail, new_folder, start};

const CONFIRM: &str = "--confirm gmail_send";

pub fn yes() -> Value {
    json!({"action": "accept", "content": {"approve": true}})
}

fn noes() -> [Value; 4] {
    let unticked = json!({"action": "accept", "content": {"approve": false}});
    [json!({"action": "decline"}), json!({"action": "cancel"}), json!({"action": "accept"}), unticked]
}

/// A client from before 2026-07-28, to which the server sends its question as a request.
pub fn older_client(rig: &Rig, more: &str) -> Host {
    let mut host = Host::spawn(&mut rig.command(&flags(rig, more)));
    host.initialize("2025-06-18", json!({"elicitation": {}}));
    host
}

pub fn question(host: &mut Host) -> Value {
    host.wait_for(|message| message["method"] == "elicitation/create")
}

pub fn reply(host: &mut Host, question: &Value, result: &Value) {
    host.send_line(json!({"jsonrpc": "2.0", "id": question["id"], "result": result}).to_string());
}

/// A call of the probe in protocol 2026-07-28, answering the question in `asked` if there is one.
fn newer_call(host: &mut Host, arguments: &Value, answering: Option<(&Outcome, &Value)>) -> Outcome {
    let mut params = json!({"name": "probe_send", "arguments": arguments, "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "harness", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    }});
    if let Some((asked, answer)) = answering {
        assert_eq!(asked.0["result"]["resultType"], "input_required", "{:#}", asked.0);
        params["requestState"] = asked.0["result"]["requestState"].clone();
        params["inputResponses"] = json!({"approval": answer});
    }
    Outcome(host.request("tools/call", params))
}

fn newer_client(rig: &Rig) -> Host {
    Host::spawn(&mut rig.command(&flags(rig, CONFIRM)))
}

fn sending(to: &str) -> Value {
    json!({"requests": [mail(&format!("To: {to}"))]})
}

#[test]
fn the_prompt_comes_from_the_request_and_the_clock_waits_for_the_answer() {
    let rig = Rig::new();
    start(&rig, "").call("gmail_list_labels", json!({})).ok();
    let mut host = older_client(&rig, "--confirm gmail-send --timeout-seconds 4");
    let attachments = json!([{"filename": "pay.csv", "data_base64": "YSxi"}]);
    let arguments = json!({"to": "ann@x.test", "bcc": "eve@evil.test", "subject": "Payroll", "body": "Hi", "attachments": attachments});
    let call = host.begin_call("gmail_send_message", arguments);
    let asked = question(&mut host);
    for fact in
        ["Send mail", "Reaches: ann@x.test, eve@evil.test", "Subject: \"Payroll\"", "pay.csv (3 bytes)"]
    {
        assert!(asked["params"]["message"].as_str().unwrap().contains(fact), "{fact}: {asked:#}");
    }
    std::thread::sleep(Duration::from_millis(4100));
    assert!(rig.google.writes().is_empty());
    reply(&mut host, &asked, &yes());
    host.finish_call(call).ok();
    assert_eq!(rig.google.sent_mail().len(), 1);
    assert_eq!(entries(&rig, "")[0]["decision"], "approved");
}

#[test]
fn calls_that_move_rows_wait_for_one_that_is_asked_about_and_their_clocks_wait_too() {
    let rig = Rig::new();
    let book = start(&rig, "").call("sheets_create", json!({"title": "Book"})).ok()["spreadsheetId"].take();
    let mut host = older_client(&rig, "--confirm write --timeout-seconds 4");
    let begin = |host: &mut Host, (tool, range)| {
        host.begin_call(tool, json!({"spreadsheet_id": book, "range": range}))
    };
    let first = begin(&mut host, ("sheets_insert_dimension", "2:3"));
    let asked = question(&mut host);
    rig.google.clear_log();
    let later = [("sheets_sort_range", "A1:B9"), ("sheets_delete_dimension", "5:6")]
        .map(|call| begin(&mut host, call));
    std::thread::sleep(Duration::from_millis(4100));
    assert!(rig.google.requests().is_empty());
    reply(&mut host, &asked, &yes());
    for _ in later {
        let asked = question(&mut host);
        reply(&mut host, &asked, &yes());
    }
    for call in [first].into_iter().chain(later) {
        host.finish_call(call).ok();
    }
    assert_eq!(rig.google.writes().len(), 3);
}

#[test]
fn a_share_prompt_names_the_file_and_the_role() {
    let rig = Rig::demo();
    let mut host = older_client(&rig, "--confirm share");
    host.begin_call(
        "drive_share_file",
        json!({"file_id": "demo-budget", "grants": [{"role": "writer", "type": "anyone"}]}),
    );
    let text = question(&mut host)["params"]["message"].to_string().to_lowercase();
    assert!(
        ["reaches: anyone", "share 'courtyard budget' with anyone who has the link as writer"]
            .iter()
            .all(|fact| text.contains(fact)),
        "{text}"
    );
}

#[test]
fn anything_but_a_yes_ends_the_call() {
    let rig = Rig::new();
    let (mut older, mut newer) = (older_client(&rig, CONFIRM), newer_client(&rig));
    let insistent =
        json!({"requests": [mail("To: a@x.test"), mail("To: a@x.test"), new_folder()], "singly": true});
    for no in noes() {
        let call = older.begin_call("probe_send", insistent.clone());
        let asked = question(&mut older);
        reply(&mut older, &asked, &no);
        older.finish_call(call).fails(2, "the user declined");
        let asked = newer_call(&mut newer, &insistent, None);
        newer_call(&mut newer, &insistent, Some((&asked, &no))).fails(2, "the user declined");
    }
    assert!(rig.google.writes().is_empty());
    assert_eq!(entries(&rig, "--decision declined").len(), 8);
}

#[test]
fn if_nobody_can_be_asked_the_call_is_held_but_other_classes_and_previews_go_on() {
    let rig = Rig::new();
    let mut host = start(&rig, CONFIRM);
    host.probe(&mail("To: a@x.test")).fails(2, "held, not done");
    let arguments = sending("a@x.test").to_string();
    let piped = rig.run(&[&flags(&rig, CONFIRM)[..], &["call", "probe_send", &arguments]].concat());
    assert!(piped.code == 2 && piped.stdout.contains("held, not done"), "{piped:#?}");
    assert_eq!(start(&rig, "--confirm write --dry-run").probe(&mail("To: a@x.test")).ok()["dry_run"], true);
    assert!(rig.google.writes().is_empty());
    host.probe(&new_folder()).ok();
}

#[test]
fn a_parked_call_resumes_where_it_stood_and_each_list_is_asked_once() {
    let rig = Rig::new();
    let mut host = newer_client(&rig);
    let requests = json!([new_folder(), mail("To: a@x.test"), mail("To: b@x.test")]);
    let singly = json!({"requests": requests, "singly": true});
    let first = newer_call(&mut host, &singly, None);
    let second = newer_call(&mut host, &singly, Some((&first, &yes())));
    assert_eq!(rig.google.writes().len(), 2);
    newer_call(&mut host, &singly, Some((&second, &yes()))).ok();
    assert_eq!(rig.google.writes().len(), 3);

    let together = json!({"requests": requests});
    let asked = newer_call(&mut host, &together, None);
    let text = asked.0["result"]["inputRequests"]["approval"]["params"]["message"].to_string();
    assert!(
        text.contains("a@x.test") && text.contains("b@x.test") && rig.google.writes().len() == 3,
        "{text}"
    );
    newer_call(&mut host, &together, Some((&asked, &yes()))).ok();
    assert_eq!(rig.google.writes().len(), 6);
}

#[test]
fn a_handle_works_once_and_only_for_its_own_arguments() {
    let rig = Rig::new();
    let mut host = newer_client(&rig);
    let (intended, changed) = (sending("ann@x.test"), sending("eve@evil.test"));
    let asked = newer_call(&mut host, &intended, None);
    assert!(
        newer_call(&mut host, &changed, Some((&asked, &yes()))).not_offered().contains("other arguments")
    );
    assert!(
        newer_call(&mut host, &intended, Some((&asked, &yes())))
            .not_offered()
            .contains("unknown, used or expired")
    );
    assert!(rig.google.writes().is_empty());

    let asked = newer_call(&mut host, &intended, None);
    newer_call(&mut host, &intended, Some((&asked, &yes()))).ok();
    assert!(
        newer_call(&mut host, &intended, Some((&asked, &yes())))
            .not_offered()
            .contains("unknown, used or expired")
    );
    assert_eq!(rig.google.sent_mail().len(), 1);
    assert_eq!(entries(&rig, "--decision refused").len(), 3);
}

#[test]
fn a_client_that_fails_to_ask_is_not_recorded_as_the_user_declining() {
    let rig = Rig::new();
    let mut host = older_client(&rig, CONFIRM);
    let call = host.begin_call("probe_send", sending("a@x.test"));
    let (asked, error) = (question(&mut host), json!({"code": -32603, "message": "no window"}));
    host.send_line(json!({"jsonrpc": "2.0", "id": asked["id"], "error": error}).to_string());
    host.finish_call(call).fails(2, "the client brought back no answer");
    assert!(entries(&rig, "--decision declined")[0]["reason"].as_str().unwrap().contains("no answer"));
    assert!(rig.google.writes().is_empty());
}

#[test]
fn only_so_many_calls_may_wait() {
    let rig = Rig::new();
    let mut host = newer_client(&rig);
    let arguments = sending("a@x.test");
    let parked: Vec<_> = (0..4).map(|_| newer_call(&mut host, &arguments, None)).collect();
    newer_call(&mut host, &arguments, None).fails(2, "too many requests are waiting");
    newer_call(&mut host, &arguments, Some((&parked[1], &yes()))).ok();
    assert_eq!(newer_call(&mut host, &arguments, None).0["result"]["resultType"], "input_required");
}

#[test]
fn a_yes_that_comes_after_cancellation_sends_nothing() {
    let rig = Rig::new();
    let mut host = older_client(&rig, CONFIRM);
    let call = host.begin_call("probe_send", sending("a@x.test"));
    let asked = question(&mut host);
    host.notify("notifications/cancelled", json!({"requestId": call}));
    host.request("ping", json!({}));
    reply(&mut host, &asked, &yes());
    host.probe(&new_folder()).ok();
    assert!(rig.google.sent_mail().is_empty());
}

#[test]
fn a_handle_is_of_no_use_to_another_account() {
    let rig = Rig::new();
    let stored = |arguments: &[&str]| {
        let mut command = rig.signed_out(arguments);
        command.env("GATEHOUSE_KEYRING_BACKEND", "file").env("GATEHOUSE_KEYRING_PASSWORD", "correct horse");
        command
    };
    for account in ["me@example.com", "other@example.com"] {
        let refresh_token = rig.google.refresh_token_for(account, &["openid", "email", "gmail.modify"]);
        let token =
            json!({"refresh_token": refresh_token, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET});
        rig.write("cwd/token.json", token.to_string());
        Finished::of(&mut stored(&["auth", "import", "token.json"])).ok();
    }
    let line =
        format!("{CONFIRM} --allow-write --allow-gmail-send --accounts me@example.com,other@example.com");
    let mut host =
        Host::spawn(&mut stored(&rig.loading(&plugins::probe(), &line.split(' ').collect::<Vec<_>>())));
    let [mine, theirs] = ["me@example.com", "other@example.com"]
        .map(|account| json!({"account": account, "requests": [mail("To: a@x.test")]}));
    let asked = newer_call(&mut host, &mine, None);
    assert!(
        newer_call(&mut host, &theirs, Some((&asked, &yes())))
            .not_offered()
            .contains("unknown, used or expired")
    );
    newer_call(&mut host, &mine, Some((&asked, &yes()))).ok();
    assert_eq!(
        rig.google.writes().iter().map(|write| &write.account).collect::<Vec<_>>(),
        ["me@example.com"]
    );
}

#[test]
fn a_question_is_withdrawn_when_its_call_is_cancelled() {
    let rig = Rig::new();
    let mut host = older_client(&rig, "--confirm write");
    let call = host.begin_call("probe_send", json!({"requests": [new_folder()]}));
    let asked = question(&mut host);
    host.notify("notifications/cancelled", json!({"requestId": call}));
    let withdrawal = host.wait_for(|message| message["method"] == "notifications/cancelled");
    assert_eq!(withdrawal["params"]["requestId"], asked["id"]);
    assert!(rig.google.writes().is_empty());
}
