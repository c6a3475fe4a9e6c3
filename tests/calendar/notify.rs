//! Whatever makes Google contact other people needs `--allow-notify`.

use gatehouse_harness::{Value, json};

use crate::{Diary, invitation, meeting, with};

const QUIET: &[&str] = &["--allow-write"];

/// `event1` is the account's own meeting with Bob, and `event2` is Ann's invitation at the same time.
fn diary(flags: &[&str]) -> Diary {
    let diary = Diary::with(flags);
    diary.add_event(json!({"attendees": [{"email": "bob@example.com"}]}));
    diary.add("primary", "event2", "2026-03-02T08:00:00Z", invitation());
    diary
}

/// Each call that contacts people, as arguments that do not and the addition that does, with whom it emails.
fn calls(team: &str) -> Vec<(&'static str, Value, Value, Option<&'static str>)> {
    let (ann, bob) = (Some("ann@example.com"), Some("bob@example.com"));
    let own = |more| with(json!({"event_id": "event1"}), more);
    let all = || json!({"send_updates": "all"});
    let hidden_guests = json!({"extra_fields": {"attendees": [{"email": "bob@example.com"}]}});
    vec![
        ("create_event", meeting(json!({})), json!({"attendees": [bob]}), None),
        ("create_event", meeting(json!({})), hidden_guests, None),
        ("create_event", meeting(json!({})), with(all(), json!({"attendees": [bob]})), bob),
        ("quick_add_event", json!({"text": "Lunch tomorrow"}), json!({"send_updates": "externalOnly"}), None),
        (
            "create_status_event",
            meeting(json!({"type": "out_of_office"})),
            json!({"auto_decline": "all"}),
            ann,
        ),
        ("patch_event", own(json!({"summary": "New"})), all(), bob),
        ("patch_event", own(json!({"summary": "New"})), json!({"add_attendees": [ann]}), None),
        ("move_event", own(json!({"dest_calendar_id": team})), all(), bob),
        ("delete_event", own(json!({"calendar_id": team})), all(), bob),
    ]
}

#[test]
fn each_tool_contacts_people_with_the_flag() {
    let mut diary = diary(&[QUIET, &["--allow-notify"]].concat());
    for (tool, arguments, contact, emailed) in calls(&diary.add_calendar("Team")) {
        let before = diary.emails().len();
        diary.call(tool, with(arguments, contact)).ok();
        assert_eq!(diary.emails().get(before).map(|(to, _)| to.as_str()), emailed, "{tool}");
    }
}

#[test]
fn without_the_flag_each_tool_works_only_where_it_contacts_nobody() {
    let mut diary = diary(QUIET);
    for (tool, arguments, contact, _) in calls(&diary.add_calendar("Team")) {
        diary.rig.google.clear_log();
        diary.call(tool, with(arguments.clone(), contact)).fails(2, "--allow-notify");
        assert!(diary.rig.google.writes().is_empty(), "{tool}");
        diary.call(tool, arguments).ok();
    }
    assert!(diary.emails().is_empty());
}

#[test]
fn an_answer_is_emailed_only_with_the_flag() {
    let answer = json!({"event_id": "event2", "response": "accepted", "send_updates": "all"});
    let mut denied = diary(QUIET);
    denied.call("respond_to_event", answer.clone()).fails(2, "--allow-notify");
    assert!(denied.rig.google.writes().is_empty());
    let mut allowed = diary(&["--allow-write", "--allow-notify"]);
    allowed.call("respond_to_event", answer).ok();
    assert_eq!(allowed.emails()[0].0, "ann@example.com");
}

#[test]
fn sharing_sends_its_notice_unless_mail_is_switched_off() {
    let sharing = json!({"calendar_id": "primary", "role": "reader", "email": "ann@example.com"});
    let mut allowed = Diary::with(&["--allow-write", "--allow-share"]);
    assert_eq!(allowed.call("share_calendar", sharing.clone()).ok()["notified"], true);
    assert_eq!(allowed.emails()[0].0, "ann@example.com");

    let mut denied = Diary::with(&["--allow-write", "--allow-share", "--gmail-no-send"]);
    denied.call("share_calendar", sharing.clone()).fails(2, "no-send");
    assert!(denied.rig.google.writes().is_empty());
    denied.call("share_calendar", with(sharing, json!({"notify": false}))).ok();
    assert!(denied.emails().is_empty());
}
