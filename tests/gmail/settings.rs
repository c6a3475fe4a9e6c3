use gatehouse_harness::Fault;

use crate::*;

fn filters(rig: &Rig) -> Vec<Value> {
    rig.google.with_account(|account| account.gmail.settings.filters.clone())
}

#[test]
fn the_profile_and_settings_describe_the_mailbox() {
    let rig = Rig::demo();
    let mut host = rig.start(&[]);
    let profile = host.call("gmail_get_profile", json!({})).ok();
    assert_eq!(profile["emailAddress"], "me@example.com");
    assert_eq!(profile["messagesTotal"], rig.google.with_account(|account| account.gmail.messages.len()));
    let all = host.call("gmail_get_settings", json!({})).ok();
    assert_eq!(column(&all["sendAs"], "sendAsEmail"), ["me@example.com", "studio@example.com"]);
    assert_eq!(column(&all["forwardingAddresses"], "forwardingEmail"), ["accounts@example.com"]);
    let one = host.call("gmail_get_settings", json!({"sections": ["vacation"]})).ok();
    assert_eq!(one, json!({"vacation": {"enableAutoReply": false, "restrictToContacts": false}}));
}

#[test]
fn a_filter_is_created_listed_and_returned_when_deleted() {
    let (rig, mut host) = start();
    assert_eq!(host.call("gmail_list_filters", json!({})).ok(), json!({"filters": []}));
    let label = rig.google.with_account(|account| account.gmail.add_label("Work"));
    let criteria = json!({"from": "ann@example.com", "negated_query": "lunch", "larger_than_bytes": 1000});
    host.call(
        "gmail_create_filter",
        json!({"criteria": criteria, "add_labels": ["work"], "remove_labels": ["INBOX"]}),
    )
    .ok();
    let filter = filters(&rig).remove(0);
    let expected =
        json!({"from": "ann@example.com", "negatedQuery": "lunch", "size": 1000, "sizeComparison": "larger"});
    assert_eq!(filter["criteria"], expected);
    assert_eq!(filter["action"], json!({"addLabelIds": [label], "removeLabelIds": ["INBOX"]}));
    assert_eq!(
        host.call("gmail_list_filters", json!({})).ok()["filters"][0]["action"]["addLabelNames"],
        json!(["Work"])
    );
    assert_eq!(host.call("gmail_delete_filter", json!({"filter_id": filter["id"]})).ok()["filter"], filter);
    assert!(filters(&rig).is_empty());
}

#[test]
fn a_filter_needs_a_condition_and_an_action() {
    let (rig, mut host) = start();
    let mut create =
        |criteria, add| host.call("gmail_create_filter", json!({"criteria": criteria, "add_labels": add}));
    create(json!({"from": " ", "has_attachment": false}), vec!["TRASH"]).fails(2, "at least one condition");
    create(json!({"larger_than_bytes": 1, "smaller_than_bytes": 9}), vec!["TRASH"]).fails(2, "only one of");
    create(json!({"from": "ann"}), vec![]).rejects("at least one label");
    create(json!({"from": "ann"}), vec!["Work", "STARRED", "Home"]).fails(2, "one filter for each label");
    assert!(rig.google.writes().is_empty());
}

#[test]
fn a_filter_forwards_only_to_a_verified_address() {
    let (rig, mut host) = start();
    rig.google.with_account(|account| {
        account.gmail.settings.add_forwarding_address("yes@example.com", true);
        account.gmail.settings.add_forwarding_address("pending@example.com", false);
    });
    let mut create = |to| {
        host.call("gmail_create_forwarding_filter", json!({"criteria": {"from": "ann"}, "forward_to": to}))
    };
    for address in ["pending@example.com", "stranger@example.com"] {
        create(address).fails(1, "not a verified forwarding address");
    }
    assert!(rig.google.writes().is_empty());
    create("Yes@example.com").ok();
    assert_eq!(filters(&rig)[0]["action"], json!({"forward": "yes@example.com"}));
}

#[test]
fn the_auto_reply_keeps_what_is_left_out() {
    let (rig, mut host) = start();
    let vacation = || rig.google.with_account(|account| account.gmail.settings.vacation.clone());
    let mut set = |more| host.call("gmail_set_vacation", with(json!({"enabled": true}), more));
    let first = json!({"subject": "Away", "body_html": "<p>Old</p>", "end": "2001-09-09T03:46:40+02:00", "contacts_only": true});
    let over = set(first);
    assert!(
        over.stderr().contains("has passed") && over.ok()["vacation"]["endTime"] == "2001-09-09T01:46:40Z"
    );
    assert_eq!(vacation()["endTime"], "1000000000000");

    let before = vacation();
    set(json!({"subject": "", "body": " ", "body_html": "", "start": "", "end": ""})).ok();
    assert_eq!(vacation(), before);
    set(json!({"subject": "Back", "clear": ["subject"]})).fails(2, "both");

    set(json!({"body": "New", "clear": ["end"]})).ok();
    let expected = json!({"enableAutoReply": true, "responseSubject": "Away", "responseBodyPlainText": "New", "restrictToContacts": true});
    assert_eq!(vacation(), expected);
    set(json!({"start": "Monday"})).fails(2, "RFC 3339");
    set(json!({"enabled": false})).ok();
    assert_eq!(vacation(), with(expected, json!({"enableAutoReply": false})));
}

#[test]
fn changes_to_the_auto_reply_at_once_all_survive() {
    let (rig, mut host) = start();
    host.call("gmail_set_vacation", json!({"enabled": true, "body": "Old"})).ok();
    rig.google.set_delay(std::time::Duration::from_millis(20));
    let changes = [json!({"subject": "Away"}), json!({"body": "New"}), json!({"contacts_only": true})];
    for call in
        changes.map(|change| host.begin_call("gmail_set_vacation", with(json!({"enabled": true}), change)))
    {
        host.finish_call(call).ok();
    }
    let expected = json!({"enableAutoReply": true, "responseSubject": "Away", "responseBodyPlainText": "New", "restrictToContacts": true});
    assert_eq!(rig.google.with_account(|account| account.gmail.settings.vacation.clone()), expected);
}

#[test]
fn a_member_that_google_added_stops_the_change_only_if_it_would_be_reset() {
    let (rig, mut host) = start();
    let mut set = |value: bool| {
        let stored = json!({"enableAutoReply": false, "responseSubject": "Away", "newSetting": value});
        rig.google.inject(Fault::json(stored).on("gmail.users.settings.getVacation"));
        host.call("gmail_set_vacation", json!({"enabled": true}))
    };
    set(true).fails(1, "newer than this server");
    assert!(rig.google.writes().is_empty());
    assert_eq!(set(false).ok()["vacation"], json!({"enableAutoReply": true, "responseSubject": "Away"}));
}
