use gatehouse_harness::{ALLOW_ALL, Fault, Rig, Value, json};

/// Everything that the test could leave behind.
fn contents(rig: &Rig) -> [Value; 3] {
    let list = |method, params| rig.google.call(method, params, Value::Null).unwrap();
    [
        list("gmail.users.messages.list", json!({"userId": "me", "includeSpamTrash": true})),
        list("drive.files.list", json!({"fields": "files(id)"})),
        list("calendar.events.list", json!({"calendarId": "primary", "fields": "items(id)"})),
    ]
}

#[test]
fn it_reads_each_service_and_writes_nothing_whatever_the_flags() {
    let rig = Rig::demo();
    let report = rig.run(&[ALLOW_ALL, &["selftest", "--json"]].concat()).json();
    assert!(
        report["passed"] == true
            && report["steps"].as_array().unwrap().iter().all(|step| step["outcome"] == "ok"),
        "{report:#}"
    );
    for api in ["gmail.", "drive.", "docs.", "sheets.", "calendar."] {
        assert!(rig.google.requests().iter().any(|request| request.method.starts_with(api)), "{api}");
    }
    assert!(rig.google.writes().is_empty());
    assert!(Rig::new().run(&["selftest"]).ok().contains("nothing to read"));
}

#[test]
fn with_write_it_leaves_nothing_behind_and_reaches_nobody() {
    let rig = Rig::demo();
    let before = contents(&rig);
    let report = rig.run(&["selftest", "--write"]).ok();
    assert_eq!(contents(&rig), before);
    assert_eq!(rig.google.writes().iter().filter(|request| request.verb == "DELETE").count(), 4, "{report}");
    assert!(
        rig.google
            .writes()
            .iter()
            .all(|write| !write.method.ends_with(".send") && !write.method.contains("permissions"))
    );
}

#[test]
fn a_failure_is_reported_without_personal_data_and_still_cleaned_up() {
    let rig = Rig::demo();
    let before = contents(&rig);
    rig.google.inject(
        Fault::status(403, "forbidden", "ann@example.com may not").on("docs.documents.batchUpdate").always(),
    );
    let finished = rig.run(&["selftest", "--write"]);
    assert!(
        finished.code == 1 && finished.stdout.contains("permission_denied 403 forbidden"),
        "{finished:#?}"
    );
    assert!(!format!("{finished:?}").contains('@') && !finished.stdout.contains("demo-"));
    assert_eq!(contents(&rig), before);
}

#[test]
fn a_configured_policy_is_still_the_ceiling() {
    let rig = Rig::demo();
    rig.write("gatehouse/config/config.json", r#"{"mcp": {"allow_tools": ["read"]}}"#);
    rig.run(&["selftest", "--write"]).fails(2, "widen");
    assert!(rig.google.writes().is_empty());
}
