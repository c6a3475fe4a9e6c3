//! Contacts, on the People API.

use gatehouse_harness::plugins::request;
use gatehouse_harness::{ALLOW_ALL, Fault, Host, Rig, Value, is_marked, json};

use crate::desk::{WITH, column, probe, restore, start, undo};

fn search(host: &mut Host, query: &str) -> Value {
    host.call("contacts_search", json!({"query": query})).ok()
}

fn create(rig: &Rig, person: Value) -> Value {
    rig.google.call("people.people.createContact", json!({}), person).unwrap()["resourceName"].take()
}

/// A contact with more in it than the tools know of.
fn ann(rig: &Rig) -> Value {
    create(
        rig,
        json!({
            "names": [{"givenName": "Ann", "middleName": "B.", "familyName": "Cole"}],
            "emailAddresses": [{"value": "ann@home.test"}, {"value": "ann@work.test", "type": "work", "metadata": {"sourcePrimary": true}}],
            "phoneNumbers": [{"value": "+1 202 555 0100"}],
            "organizations": [{"name": "Acme", "title": "Clerk", "department": "Sales"}, {"name": "Choir"}],
            "birthdays": [{"date": {"month": 3, "day": 8}}],
        }),
    )
}

/// The saved contacts, without their ids and versions.
fn saved(rig: &Rig) -> Value {
    fn without_ids(value: &Value) -> Value {
        let is_kept = |key: &str| !["resourceName", "etag", "id", "updateTime"].contains(&key);
        match value {
            Value::Object(members) => members
                .iter()
                .filter(|(key, _)| is_kept(key))
                .map(|(key, member)| (key, without_ids(member)))
                .collect(),
            Value::Array(items) => items.iter().map(without_ids).collect(),
            other => other.clone(),
        }
    }
    without_ids(&rig.google.with_account(|account| account.contacts.saved().into()))
}

/// An edit on the user's phone.
fn edit(account: &mut gatehouse_harness::emulator::Account, field: &str, entries: Value) {
    let now = account.contacts.saved()[0].clone();
    let params = json!({"resourceName": now["resourceName"], "updatePersonFields": field});
    account
        .call("people.people.updateContact", params, json!({"metadata": now["metadata"], field: entries}))
        .unwrap();
}

#[test]
fn a_draft_goes_to_a_person_by_first_name_and_is_undone() {
    let rig = Rig::demo();
    let drafts = || rig.google.call("gmail.users.drafts.list", json!({}), Value::Null).unwrap();
    let (mut host, before) = (rig.start(&[WITH, "--assistant"]), drafts());
    let found = host.call("contacts_search", json!({"query": "Maya"}));
    let maya = &found.marked()["contacts"][0];
    assert!(found.ok()["count"] == 1 && is_marked(&maya["name"]) && is_marked(&maya["jobTitle"]), "{maya}");
    assert_eq!((&maya["source"], &maya["alsoIn"]), (&json!("contacts"), &json!(["directory"])));
    let draft = host
        .call("gmail_create_draft", json!({"to": maya["email"], "subject": "Pavers", "body": "Yes."}))
        .ok();
    assert!(
        host.call("gmail_get_draft", json!({"draft_id": draft["draftId"]}))
            .text()
            .contains("maya@example.com")
    );
    restore(&rig, &[]);
    assert_eq!(drafts(), before);
}

#[test]
fn every_match_is_listed_with_its_source() {
    let rig = Rig::demo();
    let mut host = rig.start(&[WITH]);
    let found = search(&mut host, "sam");
    assert_eq!(column(&found["contacts"], "name"), ["Sam Becker", "Sam Lindqvist"]);
    assert_eq!(column(&found["contacts"], "source"), ["contacts", "other_contacts"]);
    assert!(found["hint"].as_str().unwrap().contains("ask the user"));
    let other = json!({"resource_name": found["contacts"][1]["resourceName"]});
    host.call("contacts_get", other).fails(2, "contacts_create saves");

    let priya = search(&mut host, "Priya")["contacts"][0].take();
    assert_eq!((&priya["source"], &priya["email"]), (&json!("directory"), &json!("priya@example.com")));
    let read = host.call("contacts_get", json!({"resource_name": priya["resourceName"]})).ok();
    assert_eq!(read["contact"]["name"], "Priya Nair");
    let change = json!({"resource_name": priya["resourceName"], "notes": "x"});
    start(&rig, &[]).call("contacts_update", change).fails(5, "Only a saved contact");
}

#[test]
fn namesakes_and_second_addresses_are_never_chosen_between() {
    let rig = Rig::new();
    ann(&rig);
    rig.google.with_account(|account| {
        account.contacts.add_other("", "ANN@home.test");
        account.contacts.add_other("Ann B. Cole", "ann@elsewhere.test");
    });
    let found = search(&mut rig.start(&[WITH]), "ann")["contacts"].take();
    assert_eq!(column(&found, "email"), ["", "ann@elsewhere.test"]);
    assert_eq!(column(&found[0]["emails"], "email"), ["ann@work.test", "ann@home.test"]);
}

#[test]
fn the_warm_up_finds_a_new_contact_and_a_personal_account_needs_no_directory() {
    let rig = Rig::new();
    let mut host = start(&rig, &[]);
    let nobody = host.call("contacts_search", json!({"query": "Zoë"}));
    assert_eq!(nobody.ok()["searched"], json!(["contacts", "other_contacts"]));
    assert!(nobody.ok()["unsearched"].is_null() && !nobody.stderr().contains("could not"));
    host.call("contacts_create", json!({"name": "Zoë Ito", "emails": ["zoe@x.test"]})).ok();
    assert_eq!(search(&mut host, "Zoë")["contacts"][0]["email"], "zoe@x.test");
}

#[test]
fn a_search_that_may_have_missed_someone_says_so() {
    let rig = Rig::demo();
    for number in 0..31 {
        create(&rig, json!({"names": [{"givenName": format!("Lee{number}")}]}));
    }
    let mut host = rig.start(&[WITH]);
    let many = search(&mut host, "lee");
    assert!(many["count"] == 30 && many["has_more"] == true, "{many}");
    rig.google.inject(Fault::status(403, "forbidden", "No").on("people.otherContacts.search").always());
    let partial = host.call("contacts_search", json!({"query": "sam"}));
    assert!(partial.stderr().contains("other_contacts could not be searched"));
    assert_eq!(column(&partial.ok()["unsearched"], "source"), ["other_contacts"]);
    rig.google.inject(Fault::status(403, "forbidden", "No").always());
    host.call("contacts_search", json!({"query": "sam"})).fails(6, "No");
}

#[test]
fn an_update_changes_only_what_it_names_and_is_undone() {
    let rig = Rig::new();
    let (id, mut host) = (ann(&rig), start(&rig, &[]));
    let (before, read) =
        (saved(&rig), host.call("contacts_get", json!({"resource_name": id})).ok()["contact"].take());
    assert_eq!(read["birthday"], "--03-08");
    rig.google.clear_log();
    let change = json!({
        "resource_name": id, "etag": read["etag"], "family_name": "Diaz", "job_title": "Buyer", "notes": "Met in May",
        "add_emails": [{"value": "ann@new.test", "type": "home"}], "remove_emails": ["ANN@home.test"], "remove_phones": ["12025550100"],
    });
    let changed = host.call("contacts_update", change.clone()).ok()["contact"].take();
    assert_eq!(rig.google.round_trips(), 2, "the journal takes the tool's own read");
    assert!(changed["name"] == "Ann B. Diaz" && changed["phones"].is_null(), "{changed}");
    assert_eq!(column(&changed["emails"], "email"), ["ann@work.test", "ann@new.test"]);
    let jobs = saved(&rig)[0]["organizations"].take();
    assert_eq!([&jobs[0]["title"], &jobs[0]["department"], &jobs[1]["name"]], ["Buyer", "Sales", "Choir"]);

    host.call("contacts_update", change).fails(1, "has changed since");
    host.call("contacts_update", json!({"resource_name": id, "remove_emails": ["no@x.test"]}))
        .fails(5, "does not have");
    host.call("contacts_update", json!({"resource_name": id, "add_emails": ["Ann <a@x.test>"]}))
        .fails(2, "plain email");
    assert_eq!(rig.google.writes().len(), 1);
    restore(&rig, &[]);
    assert_eq!(saved(&rig), before);
}

#[test]
fn an_edit_between_the_read_and_the_write_is_not_overwritten() {
    let rig = Rig::new();
    let id = ann(&rig);
    let race = Fault::hook(|account| edit(account, "emailAddresses", json!([{"value": "ann@phone.test"}])));
    rig.google.inject(race.on("people.people.updateContact"));
    let change = json!({"resource_name": id, "add_emails": ["ann@new.test"]});
    start(&rig, &[]).call("contacts_update", change).ok();
    assert_eq!(column(&saved(&rig)[0]["emailAddresses"], "value"), ["ann@phone.test", "ann@new.test"]);
}

#[test]
fn addresses_that_are_added_at_once_all_stay() {
    let rig = Rig::new();
    let (id, mut host) = (ann(&rig), start(&rig, &[]));
    rig.google.set_delay(std::time::Duration::from_millis(20));
    let calls = ["a@x.test", "b@x.test", "c@x.test"]
        .map(|email| host.begin_call("contacts_update", json!({"resource_name": id, "add_emails": [email]})));
    for call in calls {
        host.finish_call(call).ok();
    }
    assert_eq!(column(&saved(&rig)[0]["emailAddresses"], "value").len(), 5);
}

#[test]
fn a_blank_argument_erases_nothing_and_clear_does() {
    let rig = Rig::new();
    let (id, mut host, before) = (ann(&rig), start(&rig, &[]), saved(&rig));
    let blank = json!({"resource_name": id, "name": "", "given_name": "", "family_name": " ", "organization": "", "job_title": ""});
    assert_eq!(host.call("contacts_update", blank).ok()["changed"], false);
    host.call("contacts_update", json!({"resource_name": id, "notes": "x", "clear": ["notes"]}))
        .fails(2, "both");
    assert_eq!(saved(&rig), before);
    let cleared = host
        .call("contacts_update", json!({"resource_name": id, "clear": ["job_title", "family_name"]}))
        .ok();
    let contact = &cleared["contact"];
    assert!(
        contact["jobTitle"].is_null() && contact["organization"] == "Acme" && contact["name"] == "Ann B.",
        "{contact}"
    );
}

#[test]
fn a_number_that_is_saved_twice_is_removed_twice() {
    let rig = Rig::new();
    let id = create(
        &rig,
        json!({"phoneNumbers": [{"value": "555 0100"}, {"value": "555-0100"}, {"value": "555 0199"}]}),
    );
    start(&rig, &[]).call("contacts_update", json!({"resource_name": id, "remove_phones": ["5550100"]})).ok();
    assert_eq!(column(&saved(&rig)[0]["phoneNumbers"], "value"), ["555 0199"]);
}

#[test]
fn undo_leaves_what_a_person_has_changed_since() {
    let rig = Rig::new();
    let mut host = start(&rig, &[]);
    let id = host.call("contacts_create", json!({"name": "Bo Lund"})).ok()["contact"]["resourceName"].take();
    host.call("contacts_update", json!({"resource_name": id, "notes": "Agent", "job_title": "Cook"})).ok();
    rig.google.with_account(|account| edit(account, "biographies", json!([{"value": "Mine"}])));
    let mut results = column(&undo(&rig, &[])["changes"], "result");
    results.sort();
    assert_eq!(results, ["left", "partly_restored"]);
    let bo = saved(&rig)[0].take();
    assert!(bo["biographies"][0]["value"] == "Mine" && bo["organizations"].is_null(), "{bo}");
}

#[test]
fn a_deleted_contact_is_made_again_and_older_changes_follow_it() {
    let rig = Rig::new();
    let (id, before) = (ann(&rig), saved(&rig));
    start(&rig, &[]).call("contacts_update", json!({"resource_name": id, "name": "Annie"})).ok();
    start(&rig, &[]).call("contacts_create", json!({"given_name": "Bo", "phones": ["555 0101"]})).ok();
    let delete = request("people.people.deleteContact", json!({"resourceName": id}), Value::Null);
    probe(&rig, &["--allow-write"]).probe(&delete).fails(2, "--allow-delete");
    probe(&rig, ALLOW_ALL).probe(&delete).ok();
    restore(&rig, &[]);
    assert_eq!(saved(&rig), before);
}

#[test]
fn a_resource_name_cannot_reach_another_path() {
    let rig = Rig::new();
    let (id, mut host) = (ann(&rig), probe(&rig, ALLOW_ALL));
    let get = |name: &str| {
        request("people.people.get", json!({"resourceName": name, "personFields": "names"}), Value::Null)
    };
    let names = "people people/ c1 /people/c1 people//c1 people/me/connections people/c1:deleteContact people:batchGet \
        people/. people/.. people/../contactGroups people/%2e%2e people/c1%3AdeleteContact people/c1?key=1 people/c1#x \
        people/c1\\x people/c1;x people/c1\n people/{resourceName} people/ｃ1 contactGroups/all otherContacts People/c1";
    for name in names.split(' ').chain([""]) {
        host.probe(&get(name)).fails(2, "cannot take this as resourceName");
    }
    let respelt = json!({"resourceName": id, "updatePersonFields": "names,email_addresses"});
    host.probe(&request("people.people.updateContact", respelt, json!({}))).fails(2, "unknown field");
    assert!(rig.google.requests().is_empty());
    host.probe(&get(id.as_str().unwrap())).ok();
    assert!(rig.google.requests()[0].target.starts_with(&format!("/v1/{}?", id.as_str().unwrap())));
}

#[test]
fn a_fence_opens_contacts_whole_or_not_at_all() {
    let rig = Rig::demo();
    for (fence, reads, writes) in [
        ("--within=gmail", false, false),
        ("--never=contacts", false, false),
        ("--write-within=gmail", true, false),
        ("--write-within=created", true, false),
        ("--within=gmail,contacts", true, true),
    ] {
        let mut host = start(&rig, &[fence]);
        let calls = [("contacts_search", json!({"query": "a"})), ("contacts_create", json!({"name": "Bo"}))];
        let worked = calls.map(|(tool, arguments)| host.call(tool, arguments).envelope()["exit_code"] == 0);
        assert_eq!(worked, [reads, writes], "{fence}");
    }
}

#[test]
fn a_held_update_names_the_contact() {
    let rig = Rig::new();
    let change = json!({"resource_name": ann(&rig), "add_emails": ["eve@evil.test"]});
    start(&rig, &["--confirm", "contacts_update"]).call("contacts_update", change);
    let pending = rig.run(&["pending"]).ok();
    assert!(
        pending.contains("Change the contact 'Ann B. Cole'") && rig.google.writes().is_empty(),
        "{pending}"
    );
}

#[test]
fn under_lean_the_search_is_found_and_gives_rows() {
    let rig = Rig::demo();
    let mut host = rig.start(&[WITH, "--lean"]);
    assert!(
        host.call("tools_search", json!({"query": "look up a person's email address"}))
            .text()
            .contains("contacts_search")
    );
    let text = host
        .call("tools_read", json!({"tool": "contacts_search", "arguments": {"query": "sam"}}))
        .text()
        .to_owned();
    assert!(text.contains("|Sam Becker|") && text.contains("EXTERNAL_UNTRUSTED_CONTENT"), "{text}");
}
