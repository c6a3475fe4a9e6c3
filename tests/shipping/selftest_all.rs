//! `gatehouse selftest --all`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::{Child, Stdio};

use gatehouse_harness::emulator::{DEFAULT_EMAIL, Request};
use gatehouse_harness::{ALLOW_ALL, Fault, Finished, Login, Rig, Value, browse, json, packer, wait_until};

const WITH: &str = "--with=contacts,tasks,slides,forms";

/// For these, only Google's refusal can be tried without a second person.
const REFUSALS: [&str; 4] = [
    "drive_update_permission",
    "drive_delete_permission",
    "calendar_share_calendar",
    "calendar_delete_permission",
];

fn call(rig: &Rig, method: &str, params: Value) -> Value {
    rig.google.call(method, params, Value::Null).unwrap()
}

/// All that the user has.
fn contents(rig: &Rig) -> Vec<Value> {
    let rows = |method: &str, params, key: &str| {
        call(rig, method, params)[key].as_array().cloned().unwrap_or_default()
    };
    let mut all = rows("drive.files.list", json!({"fields": "files", "pageSize": 1000}), "files");
    // A thumbnail's address changes with each reading.
    all.iter_mut().for_each(|file| file["thumbnailLink"] = Value::Null);
    for message in
        rows("gmail.users.messages.list", json!({"userId": "me", "includeSpamTrash": true}), "messages")
    {
        all.push(call(
            rig,
            "gmail.users.messages.get",
            json!({"userId": "me", "id": message["id"], "format": "minimal"}),
        ));
    }
    for method in ["labels.list", "drafts.list", "settings.filters.list", "settings.getVacation"] {
        all.push(call(rig, &format!("gmail.users.{method}"), json!({"userId": "me"})));
    }
    for calendar in rows("calendar.calendarList.list", json!({"showHidden": true}), "items") {
        all.extend(rows("calendar.events.list", json!({"calendarId": calendar["id"]}), "items"));
        all.push(calendar);
    }
    for list in rows("tasks.tasklists.list", json!({}), "items") {
        let tasks = rows("tasks.tasks.list", json!({"tasklist": list["id"], "showHidden": true}), "items");
        // A position only orders the tasks, as the list does.
        all.extend(tasks.into_iter().map(|mut task| {
            task["position"] = Value::Null;
            task
        }));
    }
    // The first search brings the index up to date.
    call(rig, "people.people.searchContacts", json!({"query": "", "readMask": "names"}));
    all.push(call(rig, "people.people.searchContacts", json!({"query": "Gatehouse", "readMask": "names"})));
    all
}

/// What the report says after each name.
fn lines(stdout: &str) -> BTreeMap<&str, &str> {
    let lines: BTreeMap<_, _> = stdout.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert_eq!(lines.len(), stdout.lines().count(), "a name has two lines: {stdout}");
    lines
}

fn differing(finished: &Finished) -> Vec<&str> {
    let lines = lines(&finished.stdout).into_iter();
    lines.filter(|(_, rest)| rest.starts_with("differs: ")).map(|(name, _)| name).collect()
}

fn runs(rig: &Rig) -> std::path::PathBuf {
    rig.home().join("state/selftest").join(&packer::digest(DEFAULT_EMAIL.as_bytes())[..16])
}

/// A run that has come as far as `method`, which Google has carried out and will never answer.
fn stuck_in(rig: &Rig, method: &str, services: &str) -> Child {
    rig.google.inject(Fault::hang().on(method));
    let mut command = rig.command(&["selftest", "--all", "--services", services]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| !rig.google.requests_to(method).is_empty());
    let request = &rig.google.requests_to(method)[0];
    let params = request.params.iter().filter(|(name, _)| name.ends_with("Id") || name == "destination");
    rig.google.call(method, params.cloned().collect(), request.body.clone()).unwrap();
    child
}

#[test]
fn it_tries_nine_tools_in_ten_reaches_nobody_and_leaves_the_account_as_it_was() {
    let rig = Rig::demo();
    let before = contents(&rig);
    let report = rig.run(&["selftest", "--all", WITH]).ok();
    let lines = lines(&report);
    assert!(lines.values().all(|rest| *rest == "ok" || rest.starts_with("skipped: it ")), "{report}");
    for with in [&[WITH][..], &[]] {
        let offered =
            rig.run(&[ALLOW_ALL, with, &["--file-maintenance-tools=full", "--list-tools"]].concat());
        let offered = offered.tool_names();
        let tried =
            offered.iter().filter(|name| lines[name.as_str()] == "ok" && !REFUSALS.contains(&name.as_str()));
        assert!(tried.count() * 10 >= offered.len() * 9, "{report}");
    }
    assert_eq!([lines["undo"], lines["cleanup"]], ["ok"; 2]);
    assert_eq!(contents(&rig), before);
    assert_eq!(fs::read_dir(runs(&rig)).unwrap().count(), 0);
    assert!(rig.run(&["changes"]).ok().contains("No changes"));

    let audit = fs::read_to_string(rig.home().join("state/audit/audit.jsonl")).unwrap();
    let entries = audit.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let undone = entries.filter(|entry| entry["client"] == "gatehouse undo");
    let undone: BTreeSet<_> =
        undone.filter_map(|it| Some(it["method"].as_str()?.split_once('.')?.0.to_owned())).collect();
    assert_eq!(
        Vec::from_iter(undone).join(" "),
        "calendar docs drive forms gmail people sheets slides tasks"
    );

    let sent = rig.google.sent_mail();
    assert!(sent.len() == 3 && sent.iter().all(|mail| mail.recipients == [DEFAULT_EMAIL]));
    let theirs: Vec<_> =
        before.iter().filter_map(|item| item["id"].as_str()).filter(|id| *id != DEFAULT_EMAIL).collect();
    for write in rig.google.writes() {
        let text = format!("{} {}", write.path, write.body);
        let others =
            text.replace(DEFAULT_EMAIL, "").replace("@group.calendar.google.com", "").replace("@default", "");
        assert!(!others.contains('@') && !others.contains("anyone"), "{text}");
        assert!(!theirs.iter().any(|id| text.contains(id)), "{text}");
    }
}

#[test]
fn the_demo_needs_no_other_flag() {
    let finished = Finished::of(&mut Rig::new().signed_out(&["--demo", "selftest", "--all", "--json"]));
    let report = finished.json();
    let ok = report["steps"].as_array().unwrap().iter().filter(|step| step["outcome"] == "ok");
    assert!(finished.code == 0 && report["passed"] == true && ok.count() > 130, "{finished:#?}");
    assert!(finished.stderr.contains("Trying the tools of Gatehouse itself"), "{finished:#?}");
}

#[test]
fn a_wrong_answer_is_a_difference_and_nothing_personal_is_printed() {
    let rig = Rig::demo();
    let before = contents(&rig);
    let inject = |fault: Fault, method| rig.google.inject(fault.on(method));
    inject(
        Fault::json(json!({"emailAddress": "ann@secret.example", "historyId": "1"})).always(),
        "gmail.users.getProfile",
    );
    inject(Fault::json(json!({"id": "secret", "status": "secret"})), "calendar.events.move");
    inject(Fault::status(403, "ann@secret.example", "secret").always(), "drive.comments.create");
    // Were this believed, the next steps would rename and delete a label of the user's.
    inject(Fault::json(json!({"id": "Label_2", "name": "secret"})), "gmail.users.labels.create");
    let finished = rig.run(&["selftest", "--all", "--services=calendar,drive,gmail"]);
    let lines = lines(&finished.stdout);
    assert_eq!(finished.code, 1);
    assert_eq!(lines["drive_add_comment"], "differs: permission_denied 403");
    assert!(
        lines["calendar_move_event"].starts_with("differs: result.event.id has another value"),
        "{finished:#?}"
    );
    assert!(lines["gmail_create_label"].contains("does not give the new item's id"), "{finished:#?}");
    assert_eq!([lines["drive_get"], lines["cleanup"]], ["ok"; 2]);
    let printed = format!("{finished:?}");
    assert!(
        ["@", "secret", "Label_", "demo-", "Gatehouse selftest"].iter().all(|it| !printed.contains(it)),
        "{printed}"
    );
    assert_eq!(contents(&rig), before);
}

#[test]
fn an_id_that_cannot_be_checked_is_never_used() {
    for (check, said) in
        [(Fault::status(400, "odd", "Odd"), "cannot be read"), (Fault::json(json!({})), "does not give")]
    {
        let rig = Rig::demo();
        let theirs = json!({"tasklist": "@default"});
        let theirs = rig.google.call("tasks.tasks.insert", theirs, json!({"title": "Pay the rent"})).unwrap();
        let before = contents(&rig);
        rig.google.inject(Fault::json(theirs).on("tasks.tasks.insert"));
        rig.google.inject(check.on("tasks.tasks.get"));
        let finished = rig.run(&["selftest", "--all", "--with=tasks", "--services=tasks"]);
        assert_eq!(differing(&finished), ["tasks_add"], "{finished:#?}");
        assert!(finished.stdout.contains(said), "{finished:#?}");
        assert_eq!(contents(&rig), before);
    }
}

#[test]
fn a_write_or_an_undo_that_google_only_claims_to_have_done_is_a_difference() {
    let rig = Rig::new();
    let merges = |request: &Request| request.body.to_string().contains("mergeCells");
    rig.google
        .inject(Fault::json(json!({"replies": [{}]})).on("sheets.spreadsheets.batchUpdate").when(merges));
    let restores = |request: &Request| request.body["starred"] == false;
    rig.google.inject(Fault::json(json!({})).on("drive.files.update").when(restores));
    let finished = rig.run(&["selftest", "--all", "--services=drive,sheets"]);
    assert_eq!(differing(&finished), ["sheets_merge_cells", "sheets_read_range", "undo"], "{finished:#?}");
    assert!(lines(&finished.stdout)["undo"].starts_with("differs: in drive, "));
}

#[test]
fn a_search_that_lags_and_a_spent_quota_are_waited_out() {
    let rig = Rig::new();
    let searches =
        |request: &Request| request.param("q").is_some_and(|query| query.contains("name contains"));
    rig.google.inject(Fault::json(json!({"files": []})).on("drive.files.list").when(searches).times(2));
    rig.google
        .inject(Fault::status(429, "rateLimitExceeded", "Quota").on("docs.documents.batchUpdate").skip(3));
    rig.google.inject(
        Fault::status(404, "notFound", "Not yet")
            .on("drive.files.get")
            .when(|request: &Request| request.param("fields").is_none()),
    );
    let report = rig.run(&["selftest", "--all", "--services=drive,docs"]).ok();
    assert_eq!(lines(&report)["drive_search"], "ok");
    assert_eq!(rig.google.requests().iter().filter(|request| searches(request)).count(), 3);
}

#[test]
fn the_recipient_limit_stops_a_write_that_another_person_would_see() {
    let rig = Rig::new();
    let rule = json!({"role": "reader", "scope": {"type": "user", "value": "ann@example.com"}});
    rig.google.call("calendar.acl.insert", json!({"calendarId": "primary"}), rule).unwrap();
    let mislabelled = rig.run(&["selftest", "--all", "--account=ann@example.com"]);
    assert!(mislabelled.code == 1 && mislabelled.stdout.starts_with("sign-in differs: --account"));
    let report = rig.run(&["selftest", "--all", "--services=calendar"]).ok();
    assert!(lines(&report)["calendar_create_status_event"].starts_with("skipped: "), "{report}");
    for write in rig.google.writes() {
        assert!(write.param("calendarId") != Some("primary") && !write.body.to_string().contains("ann@"));
    }
}

#[test]
fn an_item_of_any_kind_is_removed_even_if_the_answer_that_names_it_is_lost() {
    let rig = Rig::demo();
    let before = contents(&rig);
    for (method, skip) in [
        ("gmail.users.labels.create", 1),
        ("gmail.users.settings.filters.create", 0),
        ("gmail.users.drafts.create", 0),
        ("gmail.users.messages.send", 1),
        ("drive.files.create", 1),
        ("drive.files.copy", 0),
        ("calendar.calendars.insert", 2),
        ("calendar.events.insert", 0),
        ("calendar.events.quickAdd", 0),
        ("people.people.createContact", 0),
        ("tasks.tasks.insert", 1),
    ] {
        rig.google.inject(Fault::status(400, "lost", "Lost").after_applying().on(method).skip(skip));
    }
    let finished = rig.run(&["selftest", "--all", WITH, "--services=gmail,drive,calendar,contacts,tasks"]);
    assert!(finished.code == 1 && lines(&finished.stdout)["cleanup"] == "ok", "{finished:#?}");
    assert_eq!(contents(&rig), before);
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_removes_what_it_made() {
    for (signal, method, services) in
        [("INT", "drive.files.copy", "drive"), ("TERM", "calendar.events.move", "calendar")]
    {
        let rig = Rig::demo();
        let before = contents(&rig);
        let child = stuck_in(&rig, method, services);
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.code() == Some(130) && report.contains("skipped: the run was interrupted"),
            "{report}"
        );
        assert_eq!(contents(&rig), before);
    }
}

#[test]
fn the_run_after_a_killed_one_removes_its_leftovers_and_nothing_that_only_has_their_title() {
    let rig = Rig::demo();
    let before = contents(&rig);
    let mut child = stuck_in(&rig, "drive.files.copy", "drive,calendar");
    let named =
        |query: &str| call(&rig, "drive.files.list", json!({"q": query, "orderBy": "name"}))["files"].take();
    let made = named("name contains 'Gatehouse selftest'");
    // A run that is still alive keeps its items.
    rig.run(&["selftest", "--write", "--services=drive,calendar"]).ok();
    assert_eq!(named("name contains 'Gatehouse selftest'"), made);
    child.kill().unwrap();
    child.wait().unwrap();

    let create = |file| rig.google.call("drive.files.create", json!({}), file).unwrap()["id"].take();
    let theirs = [
        create(json!({"name": made[2]["name"]})),
        create(json!({"name": made[2]["name"], "parents": [made[0]["id"]]})),
    ];
    let rerun = || rig.run(&["selftest", "--all", "--services=drive,calendar"]);
    rerun().fails(0, "a scratch folder of an earlier run is left (other items are in it)");
    assert_eq!(named("name contains 'Gatehouse selftest'").as_array().unwrap().len(), 3);
    for id in theirs {
        call(&rig, "drive.files.delete", json!({"fileId": id}));
    }
    rerun().ok();
    assert_eq!(contents(&rig), before);
    assert_eq!(fs::read_dir(runs(&rig)).unwrap().count(), 0);
}

#[test]
fn the_record_of_0_2_0_opens_and_an_id_that_is_now_the_users_is_left_alone() {
    let rig = Rig::demo();
    let before = contents(&rig);
    call(&rig, "gmail.users.labels.get", json!({"userId": "me", "id": "Label_1"}));
    let file = json!({"name": "Gatehouse selftest 5f0c1d7e9a3b2c41001"});
    rig.google.call("drive.files.create", json!({}), file).unwrap();
    fs::create_dir_all(runs(&rig).join("run")).unwrap();
    fs::copy("tests/released/0.2.0/selftest/made.json", runs(&rig).join("run/made.json")).unwrap();
    rig.run(&["selftest", "--write", "--services=drive,gmail"]).ok();
    assert_eq!(contents(&rig), before);
}

#[test]
fn a_sign_in_that_lacks_scopes_is_told_the_command_that_gives_them() {
    let rig = Rig::new();
    rig.write("cwd/client.json", rig.google.client_file().to_string());
    let host = |line: &str| {
        let mut command = rig.signed_out(&line.split(' ').collect::<Vec<_>>());
        command.env("GATEHOUSE_KEYRING_PASSWORD", "correct horse");
        command
    };
    let log_in = |line: &str| {
        let login = Login::start(&mut host(&format!("{line} client.json --no-browser")));
        browse(&rig.google.consent(&login.url).unwrap(), None);
        login.finish().ok();
    };
    log_in("auth login --allow-write");
    let refused = Finished::of(&mut host(&format!("selftest --all {WITH}")));
    assert!(
        refused.code == 1 && refused.stdout.starts_with("sign-in differs: it lacks the scopes "),
        "{refused:#?}"
    );
    assert!(rig.google.writes().iter().all(|write| write.method.starts_with("oauth")));
    let advice = refused.stderr.split('`').nth(1).unwrap();
    log_in(&advice[advice.find("auth login").unwrap()..]);
    Finished::of(&mut host(&format!("selftest --all {WITH}"))).ok();
}

#[test]
fn a_configured_policy_is_the_ceiling_and_nothing_is_made_that_it_forbids_removing() {
    let rig = Rig::demo();
    let before = contents(&rig);
    let configure =
        |policy: Value| rig.write("gatehouse/config/config.json", json!({"mcp": policy}).to_string());
    configure(json!({"allow_tools": ["all"], "allow_write": true}));
    rig.run(&["selftest", "--all"]).fails(2, "widen");
    let mut policy = json!({"allow_tools": ["gmail", "docs"], "confirm": ["gmail_send"]});
    for class in ["write", "gmail_send", "gmail_delete", "share", "delete", "notify"] {
        policy[format!("allow_{class}")] = true.into();
    }
    configure(policy);
    rig.run(&["selftest", "--all", "--dry-run"]).ok();
    assert!(rig.google.writes().is_empty());
    let report = rig.run(&["selftest", "--all"]).ok();
    let lines = lines(&report);
    assert_eq!(lines["gmail_create_draft"], "ok");
    assert_eq!(lines["gmail_send_message"], "skipped: the policy does not allow it");
    assert!(lines["docs_create"].contains("does not allow removing"), "{report}");
    assert!(
        rig.google.writes().iter().all(|it| it.method.starts_with("gmail.") && !it.method.ends_with(".send"))
    );
    assert_eq!(contents(&rig), before);
}
