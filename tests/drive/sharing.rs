use std::time::Duration;

use gatehouse_harness::emulator::drive::{Grant, Role};
use gatehouse_harness::emulator::{now, rfc3339};
use gatehouse_harness::{Fault, Rig, json};

use crate::support::{Desk, id};

fn grantees(desk: &Desk, file: &str) -> Vec<(String, Role)> {
    desk.file(file).grants.into_iter().map(|grant| (grant.grantee, grant.role)).collect()
}

#[test]
fn grants_go_one_after_another() {
    let mut desk = Desk::new();
    let file = desk.text("root", "a", "");
    let people = ["ann@example.com", "bo@example.com", "cy@example.com"];
    desk.google().set_delay(Duration::from_millis(30));
    let grants = people.map(|email| json!({"role": "writer", "email": email}));
    let shared =
        desk.call("share_file", json!({"file_id": file, "grants": grants, "message": "Hi & bye"})).ok();
    assert_eq!(shared["permissions"][2]["emailAddress"], people[2]);
    // Each follows a read for the journal.
    assert_eq!((desk.google().round_trips(), desk.google().peak_in_flight()), (6, 1));
    assert_eq!(grantees(&desk, &file), people.map(|email| (email.to_owned(), Role::Writer)));
    assert_eq!(desk.drive(|drive| drive.notified.clone()), people);
    assert_eq!(desk.google().writes()[0].param("emailMessage"), Some("Hi & bye"));
}

#[test]
fn a_grant_fails_alone_and_the_call_fails_only_if_all_do() {
    let mut desk = Desk::new();
    let file = desk.text("root", "a", "");
    let bad = json!({"role": "reader", "email": "nobody"});
    let grants = json!([
        bad,
        {"role": "reader", "type": "anyone"},
        {"role": "commenter", "type": "domain", "domain": "example.com"},
        {"role": "reader", "type": "group", "email": "team@example.com"},
    ]);
    let outcome = desk.call("share_file", json!({"file_id": file, "grants": grants, "notify": false}));
    assert_eq!(outcome.ok()["failed"][0]["grant"]["emailAddress"], "nobody");
    assert!(outcome.ok()["permissions"][0]["public"] == true && outcome.stderr().contains("1 of 4"));
    assert_eq!((grantees(&desk, &file).len(), desk.drive(|drive| drive.notified.len())), (3, 0));
    desk.call("share_file", json!({"file_id": file, "grants": [bad, bad]}))
        .fails(1, "emailAddress is invalid");
}

#[test]
fn one_unclear_grant_stops_them_all() {
    let mut desk = Desk::new();
    let good = json!({"role": "reader", "email": "ann@example.com"});
    for (grant, phrase) in [
        (json!({"role": "reader"}), "grant 2: type user needs email"),
        (json!({"role": "reader", "type": "anyone", "email": "bo@example.com"}), "takes no email"),
        (json!({"role": "reader", "type": "domain"}), "needs domain"),
        (json!({"role": "reader", "email": "bo@example.com", "expires": "tomorrow"}), "not a time"),
    ] {
        desk.call("share_file", json!({"file_id": "a", "grants": [good, grant]})).fails(2, phrase);
    }
    desk.call("share_file", json!({"file_id": "a", "grants": [good], "notify": false, "message": "Hi"}))
        .fails(2, "message needs notify");
    assert_eq!(desk.google().round_trips(), 0);
}

#[test]
fn an_inherited_grant_is_shown_as_such_and_withdrawn_on_its_folder() {
    let mut desk = Desk::on(Rig::demo(), &[]);
    let rows = desk
        .pages("list_permissions", "permissions", json!({"file_id": "demo-plant-list", "max": 2}))
        .concat();
    let row = |start: &str| {
        rows.iter().find(|row| row["emailAddress"].as_str().unwrap().starts_with(start)).unwrap()
    };
    assert!(rows.len() == 5 && row("maya")["inherited"] == true && row("dana").get("inherited").is_none());
    let withdraw = |person| json!({"file_id": "demo-plant-list", "permission_id": id(row(person))});
    desk.call("delete_permission", withdraw("maya")).fails(6, "on the folder");
    desk.call("delete_permission", withdraw("dana")).ok();
    assert_eq!(grantees(&desk, "demo-plant-list"), []);
}

#[test]
fn access_that_remains_through_a_folder_is_reported() {
    let mut desk = Desk::new();
    let (folder, file) = (desk.folder("root", "F"), desk.text("root", "a", ""));
    let share = |id| json!({"file_id": id, "grants": [{"email": "a@example.com", "role": "writer"}]});
    let grant = desk.call("share_file", share(&file)).ok()["permissions"][0]["id"].take();
    desk.call("share_file", share(&folder)).ok();
    desk.call("move_file", json!({"file_id": file, "parent": folder})).ok();
    let withdrawn = desk.call("delete_permission", json!({"file_id": file, "permission_id": grant}));
    assert!(
        withdrawn.stderr().contains("still have access") && withdrawn.ok()["remaining"]["inherited"] == true
    );
    let last = desk.call("delete_permission", json!({"file_id": folder, "permission_id": grant}));
    assert_eq!(last.ok().get("remaining"), None);
}

#[test]
fn role_and_expiry_change_independently() {
    let mut desk = Desk::new();
    let (file, grant) = (desk.text("root", "a", ""), Grant::user("ann@example.com", Role::Reader));
    let (permission, end) = (grant.id(), rfc3339(now() + Duration::from_secs(86_400)));
    desk.edit(&file, |file| file.grants.push(grant));
    for (key, value, expected) in [
        ("expires", &*end, (Role::Reader, Some(end.clone()))),
        ("role", "commenter", (Role::Commenter, Some(end.clone()))),
        ("role", "reader", (Role::Reader, Some(end.clone()))),
        ("clear_expiry", "true", (Role::Reader, None)),
    ] {
        let mut arguments = json!({"file_id": file, "permission_id": permission, "expires": ""});
        arguments[key] = value.into();
        desk.call("update_permission", arguments).ok();
        let grant = &desk.file(&file).grants[0];
        assert_eq!((grant.role, grant.expires.map(rfc3339)), expected);
    }
    desk.call("update_permission", json!({"file_id": file, "permission_id": permission}))
        .fails(2, "give role");
    desk.call("update_permission", json!({"file_id": file, "permission_id": "0", "clear_expiry": true}))
        .fails(5, "no such");
}

#[test]
fn ownership_moves_at_once_within_an_organization_only() {
    let mut desk = Desk::new();
    let file = desk.text("root", "a", "");
    desk.call("transfer_ownership", json!({"file_id": file, "email": "bo@other.example"}))
        .fails(1, "same organization");
    assert_eq!(grantees(&desk, &file), []);
    let moved = desk.call("transfer_ownership", json!({"file_id": file, "email": "ann@example.com"})).ok();
    assert_eq!((&moved["status"], &*desk.file(&file).owner), (&json!("transferred"), "ann@example.com"));
    assert_eq!(grantees(&desk, &file), [("me@example.com".to_owned(), Role::Writer)]);
}

#[test]
fn between_consumers_ownership_is_only_offered() {
    let mut desk = Desk::new();
    desk.drive(|drive| drive.consumer = true);
    let writer = Grant::user("ann@example.com", Role::Writer);
    for offer_is_ignored in [false, true] {
        let file = desk.text("root", "a", "");
        if offer_is_ignored {
            desk.edit(&file, |file| file.grants.push(writer.clone()));
            let answer = Fault::json(json!({"id": writer.id(), "pendingOwner": false}));
            desk.google().inject(answer.on("drive.permissions.create").skip(1));
        }
        let offered =
            desk.call("transfer_ownership", json!({"file_id": file, "email": "ann@example.com"})).ok();
        let file = desk.file(&file);
        assert!(
            offered["status"] == "pending" && file.owner == "me@example.com" && file.grants[0].pending_owner
        );
    }
}
