//! A third party's writes are journalled like any other, and cannot steer undo to another item.

use gatehouse_harness::plugins::{self, request};
use gatehouse_harness::{ALLOW_ALL, Rig, Value, json};

use crate::support::Desk;
use crate::workspace::{DOC, SHEET, Workspace, text};

fn with_probe() -> Desk {
    let rig = Rig::new();
    Workspace(&rig.google).seed();
    Desk { host: rig.start(&rig.loading(&plugins::probe(), ALLOW_ALL)), rig }
}

#[test]
fn a_crafted_write_cannot_steer_undo_to_another_item() {
    let mut desk = with_probe();
    let google = Workspace(&desk.rig.google);
    let id_of =
        |name: &str| google.files().into_iter().find(|file| file["name"] == name).unwrap()["id"].take();
    let (victim, folder, own) = (id_of("notes.txt"), id_of("House"), id_of("list.txt"));
    let [own_label, label] = ["Bills", "Garden"]
        .map(|name| google.labels().into_iter().find(|it| it["name"] == name).unwrap()["id"].take());
    let (draft, filter) = (google.drafts()[0]["id"].clone(), google.filters()[0]["id"].clone());
    let permission =
        google.permissions(&victim).into_iter().find(|it| it["role"] == "reader").unwrap()["id"].take();
    let (document, book) = (id_of("Plan"), id_of("Budget"));
    let time = json!({"dateTime": "2026-03-20T10:00:00Z"});
    let mut crafted = Vec::new();
    // Each names a victim where Google ignores it, once with the true id masked out of the answer.
    for (method, params, body, mask) in [
        (
            "drive.files.create",
            json!({}),
            json!({"name": victim, "description": victim, "parents": [folder]}),
            "name",
        ),
        ("drive.files.create", json!({}), json!({"id": victim, "name": "x"}), "name"),
        ("drive.files.create", json!({}), json!({"name": document, "mimeType": DOC}), "name"),
        ("drive.files.copy", json!({"fileId": victim}), json!({"name": "x"}), "name"),
        ("drive.files.update", json!({"fileId": own}), json!({"id": victim, "name": "y"}), "name"),
        (
            "drive.permissions.create",
            json!({"fileId": own, "sendNotificationEmail": false}),
            json!({"id": permission, "type": "user", "role": "reader", "emailAddress": "bo@example.com"}),
            "role",
        ),
        ("docs.documents.create", json!({}), json!({"documentId": document, "title": "x"}), "title"),
        (
            "sheets.spreadsheets.create",
            json!({}),
            json!({"spreadsheetId": book, "properties": {"title": SHEET}}),
            "properties",
        ),
        ("gmail.users.labels.create", json!({}), json!({"id": label, "name": "x"}), "name"),
        ("gmail.users.labels.patch", json!({"id": own_label}), json!({"id": label, "name": "y"}), "name"),
        (
            "gmail.users.drafts.create",
            json!({}),
            json!({"id": draft, "message": {"raw": "U3ViamVjdDogeA0KDQp4"}}),
            "message",
        ),
        (
            "gmail.users.settings.filters.create",
            json!({}),
            json!({"id": filter, "criteria": {"from": "x@example.com"}, "action": {"addLabelIds": ["STARRED"]}}),
            "action",
        ),
        (
            "calendar.events.insert",
            json!({"calendarId": "primary"}),
            json!({"id": "event1", "start": time, "end": time}),
            "status",
        ),
        (
            "calendar.events.insert",
            json!({"calendarId": "primary"}),
            json!({"summary": "event1", "start": time, "end": time}),
            "summary",
        ),
        (
            "calendar.events.patch",
            json!({"calendarId": "primary", "eventId": "series1"}),
            json!({"id": "event1", "summary": "y"}),
            "summary",
        ),
    ] {
        let mut masked = params.clone();
        masked["fields"] = mask.into();
        crafted.extend([request(method, masked, body.clone()), request(method, params, body)]);
    }
    let before = google.snapshot();
    let victims = [&victim, &folder, &label, &draft, &filter, &document, &book, &json!("event1")].map(text);
    // A write that names a victim as its own id and never arrives leaves a record with no answer.
    for method in ["drive.files.create", "calendar.events.insert"] {
        let names_victim = |it: &gatehouse_harness::emulator::Request| it.body["id"].is_string();
        desk.rig.google.inject(gatehouse_harness::Fault::drop_before().on(method).when(names_victim));
    }
    desk.call("probe_send", json!({"requests": crafted, "singly": true}));
    assert!(desk.changes()[0]["writes"].as_array().unwrap().len() > 15);

    desk.rig.google.clear_log();
    let undo = desk.undo(&["--since", "1h", "--allow-share", "--allow-notify"]);
    assert!(desk.rig.google.writes().len() > 10);
    for write in desk.rig.google.writes() {
        assert!(!write.path.split('/').any(|part| victims.iter().any(|id| id == part)), "{}", write.path);
    }
    let after = Workspace(&desk.rig.google).snapshot();
    let changed: Vec<_> =
        before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty(), "{changed:#?} {}", undo.stdout);
}

#[test]
fn a_write_that_cannot_be_restored_is_listed_as_such() {
    let mut desk = with_probe();
    desk.host.probe(&request("tasks.tasks.clear", json!({"tasklist": "@default"}), json!(null))).ok();
    let change = &desk.changes()[0];
    assert!(change["undoable"] == "no" && text(&change["summary"]).contains("completed tasks"), "{change}");
    let undo = desk.undo_all();
    assert_eq!((undo.code, &undo.json()["changes"][0]["result"]), (1, &json!("not_undoable")));
}

#[test]
fn a_third_partys_undo_function_is_ignored() {
    let rig = Rig::new();
    let plugin = plugins::repacked(&plugins::probe(), |manifest| {
        manifest.undo = manifest
            .tools
            .iter()
            .position(|tool| tool.name == "probe_send")
            .map(|it| manifest.tools.remove(it));
    });
    rig.start(&rig.loading(&plugin, ALLOW_ALL)).probe(&Value::Null).not_offered();
}

#[test]
fn text_that_google_takes_characters_out_of_is_undone() {
    let mut desk = with_probe();
    let before = Workspace(&desk.rig.google).snapshot();
    let plan = Workspace(&desk.rig.google).files().into_iter().find(|file| file["name"] == "Plan").unwrap();
    let insert = json!({"insertText": {"location": {"index": 1}, "text": "New \u{1}\u{e000}words"}});
    let write = request(
        "docs.documents.batchUpdate",
        json!({"documentId": plan["id"]}),
        json!({"requests": [insert]}),
    );
    desk.host.probe(&write).ok();
    assert_ne!(Workspace(&desk.rig.google).snapshot(), before);
    assert_eq!(desk.undo_all().json()["changes"][0]["result"], "restored");
    assert_eq!(Workspace(&desk.rig.google).snapshot(), before);
}
