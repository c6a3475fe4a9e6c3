//! The service as a client sees it.

use serde_json::{Value, json};

use super::role::Role;
use super::store::Topic;
use crate::account::Account;
use crate::error::Error;
use crate::json::{items, string};

fn events(account: &mut Account, verb: &str, mut params: Value, body: Value) -> Result<Value, Error> {
    if params["calendarId"].is_null() {
        params["calendarId"] = "primary".into();
    }
    account.call(&format!("calendar.events.{verb}"), params, body)
}

fn event(more: Value) -> Value {
    let at = |time| json!({"dateTime": format!("2026-03-02T{time}:00"), "timeZone": "Europe/Berlin"});
    let mut event = json!({"id": "event1", "summary": "Plan", "start": at("09:00"), "end": at("10:00")});
    crate::patch::merge(&mut event, &more);
    event
}

fn with_event(more: Value) -> Account {
    let mut account = Account::default();
    events(&mut account, "insert", json!({}), event(more)).unwrap();
    account
}

fn listed(account: &mut Account, params: Value, member: &str) -> Vec<String> {
    let list = events(account, "list", params, Value::Null).unwrap();
    items(&list["items"]).iter().map(|event| string(&event[member]).to_owned()).collect()
}

#[test]
fn a_series_keeps_its_changed_and_cancelled_occurrences() {
    let account = &mut with_event(json!({"recurrence": ["RRULE:FREQ=DAILY;COUNT=4"]}));
    events(account, "delete", json!({"eventId": "event1_20260303T080000Z"}), Value::Null).unwrap();
    let late = json!({"summary": "Late", "start": {"dateTime": "2026-03-09T08:00:00Z"}, "end": {"dateTime": "2026-03-09T09:00:00Z"}});
    events(account, "patch", json!({"eventId": "event1_20260304T080000Z"}), late).unwrap();
    events(account, "patch", json!({"eventId": "event1"}), json!({"summary": "New"})).unwrap();

    assert_eq!(
        listed(account, json!({"singleEvents": true, "orderBy": "startTime"}), "summary"),
        ["New", "New", "Late"]
    );
    assert_eq!(
        listed(account, json!({"singleEvents": true, "timeMin": "2026-03-08T00:00:00Z"}), "summary"),
        ["Late"]
    );
    assert_eq!(listed(account, json!({}), "status"), ["confirmed", "cancelled", "confirmed"]);
    let absent = events(account, "get", json!({"eventId": "event1_20260306T080000Z"}), Value::Null);
    assert_eq!(absent.unwrap_err().status, 404);
}

#[test]
fn an_occurrence_can_make_its_whole_series_stricter_and_never_looser() {
    let account = &mut with_event(json!({"recurrence": ["RRULE:FREQ=DAILY;COUNT=2"]}));
    for (asked, kept) in [("public", ""), ("private", "private"), ("default", "private")] {
        let occurrence = json!({"eventId": "event1_20260303T080000Z"});
        events(account, "patch", occurrence, json!({"visibility": asked})).unwrap();
        assert_eq!(listed(account, json!({"singleEvents": true}), "visibility"), [kept; 2]);
    }
}

#[test]
fn free_busy_refuses_a_window_of_more_than_three_months() {
    let query = |end| {
        let body = json!({"timeMin": "2026-01-01T00:00:00Z", "timeMax": end});
        Account::default().call("calendar.freebusy.query", json!({}), body)
    };
    assert!(query("2026-03-01T00:00:00Z").is_ok());
    assert_eq!(query("2026-05-01T00:00:00Z").unwrap_err().reason, "timeRangeTooLong");
}

#[test]
fn a_window_excludes_events_that_only_touch_it() {
    let account = &mut with_event(json!({}));
    assert!(listed(account, json!({"timeMin": "2026-03-02T09:00:00Z"}), "id").is_empty());
    assert!(listed(account, json!({"timeMax": "2026-03-02T08:00:00Z"}), "id").is_empty());
    assert_eq!(listed(account, json!({"timeMin": "2026-03-02T08:59:00Z"}), "id"), ["event1"]);
    assert!(events(account, "list", json!({"orderBy": "startTime"}), Value::Null).is_err());
}

#[test]
fn events_that_google_refuses_are_refused() {
    let popup = json!({"method": "popup", "minutes": 5});
    for (more, phrase) in [
        (json!({"end": null}), "Missing end time"),
        (json!({"start": {"date": "2026-03-02"}}), "Invalid start time"),
        (json!({"start": {"timeZone": null}}), "Missing time zone"),
        (json!({"end": {"dateTime": "2026-03-01T09:00:00Z"}}), "range is empty"),
        (
            json!({"end": {"dateTime": "2026-03-03T09:00:00Z", "timeZone": null}, "recurrence": ["RRULE:FREQ=DAILY"]}),
            "Missing time zone",
        ),
        (json!({"attendees": [{"email": "ann"}]}), "Invalid attendee"),
        (json!({"reminders": {"useDefault": true, "overrides": [popup]}}), "both default"),
        (json!({"reminders": {"overrides": [{"method": "popup"}]}}), "reminder minutes"),
        (json!({"colorId": "12"}), "color"),
        (json!({"id": "not-base32"}), "resource id"),
        (
            json!({"eventType": "workingLocation", "workingLocationProperties": {"type": "homeOffice"}}),
            "public",
        ),
    ] {
        let error = events(&mut Account::default(), "insert", json!({}), event(more)).unwrap_err();
        assert!(error.message.contains(phrase), "{phrase}: {error}");
    }
}

#[test]
fn a_conference_and_attachments_are_ignored_unless_the_client_supports_them() {
    let more =
        json!({"conferenceData": {"createRequest": {"requestId": "r"}}, "attachments": [{"fileUrl": "u"}]});
    for (params, kept) in
        [(json!({}), false), (json!({"conferenceDataVersion": 1, "supportsAttachments": true}), true)]
    {
        let made = events(&mut Account::default(), "insert", params, event(more.clone())).unwrap();
        assert_eq!([made["hangoutLink"].is_string(), made["attachments"].is_array()], [kept; 2]);
    }
}

#[test]
fn a_patch_replaces_the_guest_list_and_tells_those_it_is_asked_to() {
    let account =
        &mut with_event(json!({"attendees": [{"email": "a@example.com"}, {"email": "b@other.example"}]}));
    assert!(account.calendar.emails.is_empty());
    let params = json!({"eventId": "event1", "sendUpdates": "externalOnly"});
    let event =
        events(account, "patch", params, json!({"attendees": [{"email": "c@other.example"}]})).unwrap();
    assert_eq!(event["attendees"], json!([{"email": "c@other.example", "responseStatus": "needsAction"}]));
    let told: Vec<_> = account.calendar.emails.iter().map(|email| (email.to.as_str(), email.topic)).collect();
    assert_eq!(told, [("c@other.example", Topic::Invitation), ("b@other.example", Topic::Cancellation)]);
}

#[test]
fn a_role_limits_what_is_seen_and_changed() {
    let account = &mut Account::default();
    account.calendar.add_shared("ann@example.com", "Ann", "UTC", Role::Reader);
    for more in [json!({}), json!({"id": "event2", "visibility": "private"})] {
        account.calendar.receive("ann@example.com", &event(more)).unwrap();
    }
    let params = json!({"calendarId": "ann@example.com"});
    assert_eq!(listed(account, params.clone(), "summary"), ["Plan", ""]);
    assert_eq!(events(account, "insert", params, event(json!({}))).unwrap_err().status, 403);
}

#[test]
fn quick_add_reads_a_day_and_a_time() {
    for (words, start) in [("at 1pm", "13:00"), ("9:30 AM", "09:30"), ("at 17:45", "17:45")] {
        let params = json!({"text": format!("Lunch at Rosa's on 2026-03-02 {words}")});
        let made = events(&mut Account::default(), "quickAdd", params, Value::Null).unwrap();
        assert_eq!(made["summary"], "Lunch at Rosa's");
        assert_eq!(made["start"]["dateTime"], format!("2026-03-02T{start}:00Z"));
    }
}

#[test]
fn the_demo_has_events_ahead_and_an_open_invitation() {
    let account = &mut Account::default();
    super::demo::seed(&mut account.calendar);
    let ahead = json!({"singleEvents": true, "q": "courtyard", "timeMin": crate::stamps::now().to_string()});
    assert!(listed(account, ahead, "id").contains(&"demodesign".to_owned()));
    let invitation = events(account, "get", json!({"eventId": "demoboard"}), Value::Null).unwrap();
    assert_eq!(
        invitation["attendees"][0],
        json!({"email": "me@example.com", "responseStatus": "needsAction", "self": true})
    );
}
