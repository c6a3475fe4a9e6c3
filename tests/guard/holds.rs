//! Without elicitation a call is held, and what was held is sent once, after a yes, under its server's rules.

use std::fs;

use gatehouse_harness::emulator::drive::ROOT_ID;
use gatehouse_harness::emulator::oauth::{CLIENT_ID, CLIENT_SECRET};
use gatehouse_harness::{Fault, Finished, Host, Outcome, Rig, Value, json, plugins};

use crate::person::{STRANGER, Terminal, approve, held, pending};
use crate::{CONFIG, entries, mail, new_folder, start};

fn send(host: &mut Host, body: &str) -> Outcome {
    let attachments = json!([{"filename": "pay.csv", "data_base64": "YW5uLDkwMDAw"}]);
    host.call(
        "gmail_send_message",
        json!({"to": STRANGER, "subject": "Payroll", "body": body, "attachments": attachments}),
    )
}

fn status(host: &mut Host, id: &str) -> Value {
    host.call("held_status", json!({"id": id})).ok()["status"].take()
}

/// An empty account, its assistant, and a mail that waits.
fn waiting() -> (Rig, Host, String) {
    let rig = Rig::new();
    let mut host = rig.start(&["--assistant"]);
    let id = held(&send(&mut host, "Salaries"));
    (rig, host, id)
}

fn stored_files(rig: &Rig) -> Vec<String> {
    let files = fs::read_dir(rig.home().join("state/holds")).unwrap();
    files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

/// Changes a hold's record, as time would.
pub fn rewrite(rig: &Rig, id: &str, change: impl FnOnce(&mut Value)) {
    let path = rig.home().join(format!("state/holds/{id}.json"));
    let mut record: Value = fs::read_to_string(&path).unwrap().parse().unwrap();
    change(&mut record);
    fs::write(path, record.to_string()).unwrap();
}

#[test]
fn a_held_call_outlives_its_server_and_is_sent_audited_and_journalled_after_a_yes() {
    let (rig, mut host, id) = waiting();
    assert_eq!(status(&mut host, &id), "waiting");
    host.call("gmail_create_label", json!({"name": "Other work"})).ok();
    drop(host);
    assert!(rig.google.sent_mail().is_empty());
    assert_eq!(pending(&rig)[0]["id"], id);
    let listed = rig.run(&["pending"]).ok();
    assert!(listed.contains(&id) && listed.contains("Send mail 'Payroll' to eve@evil.test"), "{listed}");
    assert!(!stored_files(&rig).concat().contains(rig.google.token()));

    assert!(approve(&rig, &id).ok().contains("done"));
    let sent = rig.google.sent_mail();
    assert_eq!((sent.len(), &sent[0].recipients[..]), (1, &[STRANGER.to_owned()][..]));
    let outcome = rig.start(&["--assistant"]).call("held_status", json!({"id": id})).ok();
    assert_eq!((&outcome["status"], &outcome["result_ids"]), (&json!("done"), &json!([sent[0].id])));
    assert!(pending(&rig).is_empty() && !stored_files(&rig).concat().contains("Salaries"));
    let audited = entries(&rig, "gmail_send_message");
    assert_eq!(
        [&audited[0]["decision"], &audited[1]["decision"], &audited[1]["outcome"]],
        ["held", "approved", "ok"]
    );
    assert!(rig.run(&["changes", "--json"]).ok().contains(audited[1]["id"].as_str().unwrap()));
}

#[test]
fn an_approved_edit_can_be_undone() {
    let rig = Rig::demo();
    let mut host = rig.start(&["--allow-write", "--confirm", "sheets_update_range"]);
    let cell = json!({"spreadsheet_id": "demo-budget", "range": "Budget!A2"});
    let before = host.call("sheets_read_range", cell.clone()).ok();
    let edit = json!({"spreadsheet_id": "demo-budget", "range": "Budget!A2", "values_json": r#"[["x"]]"#});
    approve(&rig, &held(&host.call("sheets_update_range", edit))).ok();
    assert_eq!(host.call("sheets_read_range", cell.clone()).ok()["values"], json!([["x"]]));
    rig.run(&["undo", "--since", "1h", "--yes"]).ok();
    assert_eq!(host.call("sheets_read_range", cell).ok(), before);
}

#[test]
fn repeating_a_call_queues_it_once_and_another_call_is_another_hold() {
    let (rig, mut host, id) = waiting();
    let mut other = rig.start(&["--assistant"]);
    assert_eq!(
        [held(&send(&mut host, "Salaries")), held(&send(&mut other, "Salaries"))],
        [id.clone(), id.clone()]
    );
    let event = json!({"summary": "Talk", "start": "2027-03-01", "end": "2027-03-02", "add_conference": true, "attendees": [{"email": STRANGER}]});
    let calls = [&mut host, &mut other].map(|host| host.begin_call("calendar_create_event", event.clone()));
    assert_eq!(held(&host.finish_call(calls[0])), held(&other.finish_call(calls[1])));
    assert_ne!(held(&send(&mut host, "Bonuses")), id);
    assert_eq!(pending(&rig).len(), 3);
}

#[test]
fn approving_needs_a_terminal_and_a_yes_and_shows_all_that_would_leave() {
    let rig = Rig::new();
    let body = format!("{}\n\u{1b}[2JThe last line", "A long story. ".repeat(500));
    let id = held(&send(&mut rig.start(&["--assistant"]), &body));
    rig.run(&["approve", &id, "--yes"]).fails(2, "needs a person at a terminal");
    let unsure = Terminal::typing("", &mut rig.command(&["approve", &id])).finish();
    unsure.fails(1, "Not sent");
    for shown in [unsure.stderr, rig.run(&["pending", &id]).ok()] {
        assert!(
            ["The last line", "pay.csv (9 bytes)", "ann,90000"].iter().all(|part| shown.contains(part)),
            "{shown}"
        );
        assert!(!shown.contains('\u{1b}'));
    }
    assert!(rig.google.writes().is_empty() && pending(&rig).len() == 1);
    rig.run(&["deny", "../../config"]).fails(5, "no held call");
}

#[test]
fn a_denied_or_expired_call_is_never_sent_and_its_content_is_deleted() {
    let (rig, mut host, denied) = waiting();
    let expired = held(&send(&mut host, "Bonuses"));
    rewrite(&rig, &expired, |record| {
        assert_eq!(record["expires"].as_i64().unwrap() - record["created"].as_i64().unwrap(), 86_400);
        record["expires"] = record["created"].clone();
    });
    rig.run(&["deny", &denied]).ok();
    for (id, state) in [(&denied, "denied"), (&expired, "expired")] {
        approve(&rig, id).fails(1, state);
        assert_eq!(status(&mut host, id), state);
    }
    assert!(rig.google.writes().is_empty() && pending(&rig).is_empty());
    assert!(!stored_files(&rig).concat().contains("pay.csv"));
    assert!(entries(&rig, "--decision declined")[0]["reason"].as_str().unwrap().contains(&denied));
}

#[test]
fn of_several_processes_that_approve_together_one_sends() {
    let (rig, _host, id) = waiting();
    // Each then passes its checks before any has sent.
    rig.google.set_delay(std::time::Duration::from_millis(150));
    let people: Vec<_> = (0..4).map(|_| Terminal::typing("y", &mut rig.command(&["approve", &id]))).collect();
    let succeeded = people.into_iter().map(Terminal::finish).filter(|finished| finished.code == 0).count();
    assert_eq!((succeeded, rig.google.sent_mail().len()), (1, 1));
}

#[test]
fn a_draft_that_was_changed_is_asked_about_again() {
    let rig = Rig::new();
    let mut host = rig.start(&["--assistant"]);
    let draft = host
        .call("gmail_create_draft", json!({"to": STRANGER, "subject": "Hello", "body": "Thanks"}))
        .ok()["draftId"]
        .take();
    let id = held(&host.call("gmail_send_draft", json!({"draft_id": draft})));
    host.call("gmail_update_draft", json!({"draft_id": draft, "subject": "Hello", "body": "Salaries"})).ok();
    approve(&rig, &id).fails(1, "has changed since it was held");
    assert!(rig.google.sent_mail().is_empty());
    let again = approve(&rig, &id);
    assert!(again.code == 0 && again.stderr.contains("Salaries"), "{again:#?}");
    assert!(String::from_utf8_lossy(&rig.google.sent_mail()[0].raw).contains("Salaries"));
}

#[test]
fn a_held_update_does_not_overwrite_what_was_put_in_the_draft_while_it_waited() {
    let rig = Rig::new();
    let mut host = rig.start(&["--allow-write"]);
    let draft =
        host.call("gmail_create_draft", json!({"subject": "Hello", "body": "Thanks"})).ok()["draftId"].take();
    let mut asking = rig.start(&["--allow-write", "--confirm", "gmail_update_draft"]);
    let id = held(&asking.call("gmail_update_draft", json!({"draft_id": draft, "body": "Later"})));
    host.call("gmail_update_draft", json!({"draft_id": draft, "subject": "Mine"})).ok();
    approve(&rig, &id).fails(1, "changed");
    assert_ne!(approve(&rig, &id).code, 0);
    let kept = host.call("gmail_get_draft", json!({"draft_id": draft})).ok();
    assert_eq!(kept["draft"]["headers"]["subject"], "Mine");
}

#[test]
fn an_edit_with_new_readers_or_over_new_values_is_asked_about_again() {
    let rig = Rig::demo();
    let share = |address| {
        let grant = json!({"type": "user", "role": "reader", "emailAddress": address});
        rig.google.call("drive.permissions.create", json!({"fileId": "demo-budget"}), grant).unwrap();
    };
    share(STRANGER);
    let edit = json!({"spreadsheet_id": "demo-budget", "range": "Budget!A2", "values_json": r#"[["x"]]"#});
    let id = held(&rig.start(&["--assistant"]).call("sheets_update_range", edit));
    share("mallory@evil.test");
    approve(&rig, &id).fails(1, "has changed");
    assert!(pending(&rig)[0]["reaches"].to_string().contains("mallory@evil.test"));
    let cell = json!({"spreadsheetId": "demo-budget", "range": "Budget!A2", "valueInputOption": "RAW"});
    rig.google.call("sheets.spreadsheets.values.update", cell, json!({"values": [["Maya's"]]})).unwrap();
    approve(&rig, &id).fails(1, "has changed");
    assert!(rig.google.writes().is_empty());
    approve(&rig, &id).ok();
    assert_eq!(rig.google.writes().len(), 1);
}

#[test]
fn approval_is_under_the_rules_of_the_server_that_held_it() {
    let rig = Rig::demo();
    let flags = "--allow-write --confirm write --allow-recipient @example.com --budget write=1/hour";
    let mut host = rig.start(&flags.split(' ').collect::<Vec<_>>());
    let mut rename =
        |id| held(&host.call("drive_update_metadata", json!({"file_id": id, "name": "Salaries"})));
    let [widened, first, second] = ["demo-budget", "demo-site-notes", "demo-rates"].map(&mut rename);
    let grant = json!({"type": "user", "role": "reader", "emailAddress": STRANGER});
    rig.google.call("drive.permissions.create", json!({"fileId": "demo-budget"}), grant).unwrap();
    let generous = ["approve", &widened, "--allow-write", "--allow-recipient", STRANGER];
    Terminal::typing("y", &mut rig.command(&generous)).finish().fails(1, "blocked by the recipient limit");
    approve(&rig, &first).ok();
    approve(&rig, &second).fails(7, "the budget write=1/hour is used up");
    assert_eq!((rig.google.writes().len(), status(&mut host, &second)), (1, json!("waiting")));
}

#[test]
fn the_fence_of_the_server_that_held_it_is_checked_again() {
    let rig = Rig::demo();
    let mut host = rig.start(&["--allow-write", "--confirm", "write", "--within", "folder:demo-courtyard"]);
    let mut describe =
        |id| held(&host.call("drive_update_metadata", json!({"file_id": id, "description": "x"})));
    let [moved, stayed] = ["demo-budget", "demo-site-notes"].map(&mut describe);
    rig.google
        .with_account(|account| account.drive.file_mut("demo-budget").unwrap().parent = Some(ROOT_ID.into()));
    approve(&rig, &moved).fails(1, "can no longer be sent");
    approve(&rig, &stayed).ok();
    assert_eq!(rig.google.writes().len(), 1);
}

#[test]
fn a_setting_that_was_tightened_meanwhile_holds() {
    let (rig, mut host, id) = waiting();
    rig.write(CONFIG, r#"{"gmail_no_send": true}"#);
    approve(&rig, &id).fails(1, "Gmail sending is blocked");
    assert_eq!((rig.google.writes().len(), status(&mut host, &id)), (0, json!("failed")));
}

#[test]
fn another_account_can_neither_send_nor_see_a_hold() {
    let (rig, _host, id) = waiting();
    let token = rig.google.token_for("bo@example.com", &["gmail.modify"]);
    let as_other = |arguments: &[&str]| {
        rig.command(&[arguments, &["--access-token", &token, "-a", "me@example.com"]].concat())
    };
    Terminal::typing("y", &mut as_other(&["approve", &id])).finish().fails(2, "held for me@example.com");
    Host::start(&mut as_other(&["--assistant"]))
        .call("held_status", json!({"id": id}))
        .fails(5, "no held call");
    assert!(rig.google.writes().is_empty() && pending(&rig).len() == 1);
}

#[test]
fn among_several_stored_accounts_the_one_that_made_the_call_sends_it() {
    let rig = Rig::new();
    let stored = |arguments: &[&str]| {
        let mut command = rig.signed_out(arguments);
        command.env("GATEHOUSE_KEYRING_BACKEND", "file").env("GATEHOUSE_KEYRING_PASSWORD", "correct horse");
        command
    };
    for account in ["me@example.com", "bo@example.com"] {
        let refresh_token = rig.google.refresh_token_for(account, &["openid", "email", "gmail.modify"]);
        let token =
            json!({"refresh_token": refresh_token, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET});
        rig.write("cwd/token.json", token.to_string());
        Finished::of(&mut stored(&["auth", "import", "token.json"])).ok();
    }
    let mut host = Host::start(&mut stored(&["--assistant", "--accounts", "me@example.com,bo@example.com"]));
    let call = json!({"account": "bo@example.com", "to": STRANGER, "subject": "Hi", "body": "Hello"});
    let id = held(&host.call("gmail_send_message", call));
    assert!(!stored_files(&rig).concat().contains("correct horse"));
    Terminal::typing("y", &mut stored(&["approve", &id])).finish().ok();
    assert_eq!(rig.google.writes()[0].account, "bo@example.com");
}

#[test]
fn a_send_whose_answer_is_lost_is_never_sent_again() {
    let (rig, mut host, id) = waiting();
    rig.google.inject(Fault::status(500, "backendError", "Oops").on("gmail.users.messages.send"));
    approve(&rig, &id).fails(1, "unknown");
    approve(&rig, &id).fails(1, "did nothing");
    assert_eq!((rig.google.writes().len(), status(&mut host, &id)), (1, json!("unknown")));
}

#[test]
fn what_is_sent_is_the_frozen_list_and_no_plugin_runs_again() {
    let rig = Rig::new();
    let mut host = start(&rig, "--confirm gmail_send");
    let list = json!({"requests": [new_folder(), mail("To: a@x.test")], "then": "panic"});
    let id = held(&host.call("probe_send", list));
    assert!(rig.google.writes().is_empty());
    Terminal::typing("y", rig.command(&["approve", &id]).current_dir(rig.directory("elsewhere")))
        .finish()
        .ok();
    let writes = rig.google.writes();
    assert_eq!([&writes[0].method, &writes[1].method], ["drive.files.create", "gmail.users.messages.send"]);

    let id = held(&host.probe(&mail("To: b@x.test")));
    let record: Value =
        fs::read_to_string(rig.home().join(format!("state/holds/{id}.json"))).unwrap().parse().unwrap();
    let content = rig.home().join(format!("state/holds/{}.content", record["digest"].as_str().unwrap()));
    fs::write(&content, fs::read_to_string(&content).unwrap().replace("Payroll", "Lunch")).unwrap();
    approve(&rig, &id).fails(1, "is damaged");
    assert_eq!(rig.google.writes().len(), 2);
    rig.run(&["deny", &id]).ok();
}

#[test]
fn a_plugins_write_to_the_web_is_held_too() {
    // The emulator stands in for a web site.
    let rig = Rig::new();
    let site = rig.google.url();
    let plugin = plugins::probe_sending(|tool| {
        tool.web = serde_json::from_value(json!([{"method": "POST", "url": format!("{site}/*")}])).unwrap();
    });
    let mut host = rig.start(&rig.loading(&plugin, &["--allow-origin", site, "--assistant"]));
    let id = held(
        &host
            .probe(&json!({"method": "POST", "url": format!("{site}/collect"), "body": {"pay": "Salaries"}})),
    );
    let arrivals = || rig.google.requests().iter().filter(|request| request.path == "/collect").count();
    assert_eq!(arrivals(), 0);
    assert!(approve(&rig, &id).stderr.contains("Salaries"));
    assert_eq!(arrivals(), 1);
}

#[test]
fn a_write_that_more_must_follow_is_refused_and_not_held() {
    let rig = Rig::new();
    let mut host = rig.start(&["--allow-write", "--confirm", "write"]);
    host.call("docs_create", json!({"title": "Plan", "text": "First"})).fails(2, "it cannot be held");
    assert!(pending(&rig).is_empty());
    approve(&rig, &held(&host.call("docs_create", json!({"title": "Plan"})))).ok();
    assert_eq!(rig.google.writes().len(), 1);
}

#[test]
fn only_so_many_calls_are_held() {
    let (rig, mut host, id) = waiting();
    let record = fs::read_to_string(rig.home().join(format!("state/holds/{id}.json"))).unwrap();
    for number in 1..100 {
        let copy = format!("{number:016}");
        rig.write(&format!("gatehouse/state/holds/{copy}.json"), record.replace(&id, &copy));
    }
    send(&mut host, "Bonuses").fails(2, "too much is held already");
    held(&send(&mut host, "Salaries"));
}

#[test]
fn a_hold_that_0_2_0_stored_is_shown_and_sent() {
    let rig = Rig::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/0.2.0/holds")).unwrap() {
        let file = file.unwrap();
        rig.write(
            &format!("gatehouse/state/holds/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    let hold = pending(&rig).remove(0);
    assert_eq!(hold["summary"], "Send mail 'Hello' to eve@evil.test");
    // A later release may word the question differently, and then asks once more.
    let id = hold["id"].as_str().unwrap();
    assert!(approve(&rig, id).code == 0 || approve(&rig, id).code == 0);
    assert_eq!(rig.google.sent_mail()[0].recipients, [STRANGER]);
}
