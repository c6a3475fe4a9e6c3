//! A blocked command stays blocked, whichever tool or request would do its job.

use gatehouse_harness::plugins::{self, request};
use gatehouse_harness::{ALLOW_ALL, Rig, Value, json};

use crate::words;

/// Each command, a request that does its job, and a like one that does not.
fn routes() -> Vec<(&'static str, Value, Value)> {
    let labels = |key: &str, label: &str| json!({key: [label]});
    let modify = |change| request("gmail.users.threads.modify", json!({"id": "t"}), change);
    let file = |params: Value, body| {
        let mut request = request("drive.files.update", params, body);
        request["params"]["fileId"] = json!("f");
        request
    };
    let star = || file(json!({}), json!({"starred": true}));
    let create = |kind: &str| {
        request(
            "drive.files.create",
            json!({}),
            json!({"mimeType": format!("application/vnd.google-apps.{kind}")}),
        )
    };
    let event =
        |body| request("calendar.events.patch", json!({"calendarId": "primary", "eventId": "e"}), body);
    let docs = |kind: &str| {
        request("docs.documents.batchUpdate", json!({"documentId": "d"}), json!({"requests": [{kind: {}}]}))
    };
    let sheets = |edit| {
        request("sheets.spreadsheets.batchUpdate", json!({"spreadsheetId": "s"}), json!({"requests": [edit]}))
    };
    let fill = |cell| sheets(json!({"repeatCell": {"cell": cell, "fields": "*"}}));
    let values = |cell: &str| {
        let params = json!({"spreadsheetId": "s", "range": "A1", "valueInputOption": "RAW"});
        request("sheets.spreadsheets.values.update", params, json!({"values": [[cell]]}))
    };
    let get = |params| request("drive.files.get", params, Value::Null);
    vec![
        (
            "drive.trash_file",
            file(json!({}), json!({"trashed": true})),
            file(json!({}), json!({"trashed": false})),
        ),
        ("drive.move_file", file(json!({"addParents": "p"}), json!({})), star()),
        ("drive.download_file", get(json!({"fileId": "f", "alt": "media"})), get(json!({"fileId": "f"}))),
        ("docs.create", create("document"), create("folder")),
        ("docs.delete_range", docs("deleteContentRange"), docs("insertText")),
        ("sheets.delete_sheet", sheets(json!({"deleteSheet": {}})), sheets(json!({"addSheet": {}}))),
        ("sheets.clear_values", fill(json!({})), fill(json!({"userEnteredValue": {"numberValue": 0}}))),
        ("sheets.clear_values", values(""), values("x")),
        (
            "calendar.delete_event",
            event(json!({"status": "cancelled"})),
            event(json!({"status": "tentative"})),
        ),
        (
            "gmail.create_forwarding_filter",
            request(
                "gmail.users.settings.filters.create",
                json!({}),
                json!({"action": {"forward": "a@x.test"}}),
            ),
            modify(labels("addLabelIds", "STARRED")),
        ),
    ]
}

#[test]
fn a_denied_job_is_refused_in_any_request_and_its_neighbour_is_not() {
    let rig = Rig::new();
    for (command, doing, other) in routes() {
        let flags = [ALLOW_ALL, &["--disable-commands", command]].concat();
        let mut host = rig.start(&rig.loading(&plugins::probe(), &flags));
        rig.google.clear_log();
        host.probe(&doing).fails(2, "would do the same job");
        assert!(rig.google.requests().is_empty(), "{command}");
        host.probe(&other);
        assert_eq!(rig.google.requests_to(other["method"].as_str().unwrap()).len(), 1, "{command}");
    }
}

#[test]
fn a_label_does_not_do_the_job_of_a_blocked_mail_command() {
    let rig = Rig::demo();
    for (line, key, label) in [
        ("--safety-profile agent-safe", "add_labels", "TRASH"),
        ("--enable-commands mcp,gmail.batch.modify,gmail.thread,gmail.messages", "add_labels", "trash"),
        ("--disable-commands gmail.trash", "add_labels", "SPAM"),
        ("--disable-commands gmail.archive", "remove_labels", "INBOX"),
        ("--disable-commands gmail.mark-read", "remove_labels", "UNREAD"),
        ("--disable-commands gmail.unread", "add_labels", "UNREAD"),
    ] {
        let mut host = rig.start(&words(&format!("--allow-write {line}")));
        let found = host.call("gmail_search", json!({"query": "in:inbox"})).ok()["messages"][0].take();
        rig.google.clear_log();
        host.call("gmail_modify_messages", json!({"message_ids": [found["id"]], key: [label]}))
            .fails(2, "is disabled");
        host.call("gmail_modify_thread", json!({"thread_id": found["threadId"], key: [label]}))
            .fails(2, "is disabled");
        let filter = json!({"criteria": {"from": "a@x.test"}, key: [label]});
        host.call("gmail_create_filter", filter).fails(2, "is disabled");
        assert!(rig.google.writes().is_empty(), "{line}");
        host.call("gmail_modify_messages", json!({"message_ids": [found["id"]], "add_labels": ["STARRED"]}))
            .ok();
    }
}

#[test]
fn a_patch_neither_deletes_an_occurrence_nor_answers_an_invitation_if_that_is_denied() {
    let rig = Rig::new();
    let flags =
        [ALLOW_ALL, &["--disable-commands", "calendar.delete_event,calendar.respond_to_event"]].concat();
    let mut host = rig.start(&flags);
    let series = json!({
        "summary": "Walk", "start": "2027-03-02T14:00:00Z", "end": "2027-03-02T15:00:00Z",
        "attendees": ["me@example.com"], "recurrence": ["RRULE:FREQ=DAILY;COUNT=5"],
    });
    let id = host.call("calendar_create_event", series).ok()["event"]["id"].take();
    let mut patch =
        |key: &str, value| host.call("calendar_patch_event", json!({"event_id": id, key: [value]}));
    patch("recurrence", json!("EXDATE:20270303")).fails(2, "would do the same job");
    patch("add_attendees", json!({"email": "me@example.com", "response": "declined"}))
        .fails(2, "would do the same job");
    patch("recurrence", json!("RRULE:FREQ=DAILY;COUNT=6")).ok();
    patch("add_attendees", json!("ann@x.test")).ok();
}

#[test]
fn a_profile_may_deny_a_job_under_gogs_id() {
    let rig = Rig::demo();
    rig.write("cwd/mine.yaml", "allow: [all]\ndrive: {delete: false}");
    let mut host =
        rig.start(&rig.loading(&plugins::probe(), &words("--allow-write --safety-profile mine.yaml")));
    let update = |body| request("drive.files.update", json!({"fileId": "demo-budget"}), body);
    host.probe(&update(json!({"trashed": true}))).fails(2, "command \"drive delete\" is blocked");
    host.probe(&update(json!({"starred": true}))).ok();
}
