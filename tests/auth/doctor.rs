//! `gatehouse auth doctor` and `server://auth-status`.

use gatehouse_harness::Fault;
use jiff::SignedDuration;

use crate::*;

#[track_caller]
fn finds(run: Finished, phrase: &str) {
    assert!(run.code == 1 && run.stdout.contains(phrase), "{run:#?}");
}

#[test]
fn the_doctor_gives_each_choice_with_its_reason_and_calls_google_only_to_check() {
    let desk = Desk::new();
    finds(desk.run("auth doctor"), "OAuth client credentials missing");
    desk.login("").ok();
    desk.google.clear_log();
    let report = desk.run("auth doctor").ok();
    for phrase in
        ["oauth: there is a stored sign-in", "me@example.com: the default account", CLIENT_ID, "file: "]
    {
        assert!(report.contains(phrase), "{report}");
    }
    assert!(desk.google.requests().is_empty());
    finds(desk.run("auth doctor --allow-write --allow-tool drive_create_folder"), "--scopes drive`");

    let report = desk.run("auth doctor --check").ok();
    for api in ["gmail", "drive", "calendar", "docs", "sheets", "driveactivity"] {
        assert!(report.lines().any(|line| line.split_whitespace().eq([api, "works"])), "{report}");
    }
}

#[test]
fn a_scope_that_only_a_guard_needs_counts_as_missing() {
    let desk = Desk::new();
    let flags = "--allow-write --allow-tool calendar_create_event";
    desk.login(flags).ok();
    desk.run(&format!("auth doctor {flags}")).ok();
    let guarded = desk.run(&format!("auth doctor {flags} --allow-recipient @example.com"));
    finds(guarded, "--scopes calendar.acls.readonly`");
}

#[test]
fn the_check_explains_a_disabled_api_a_wrong_clock_and_an_expired_grant() {
    let desk = Desk::with(&[ME]);
    let check = "auth doctor --check --services gmail";
    desk.google.inject(Fault::status(403, "accessNotConfigured", "Gmail API has not been used"));
    finds(desk.run(check), "apis/library/gmail.googleapis.com");

    desk.google.with_oauth(|oauth| oauth.clock_skew = SignedDuration::from_mins(-20));
    finds(desk.run(check), "20 minutes ahead of");
    let key = desk.file("key.json", &desk.google.service_account_file());
    finds(
        Finished::of(desk.host(&format!("{check} --auth service-account")).env("SERVICE_ACCOUNT_PATH", key)),
        "20 minutes ahead of",
    );

    desk.google.revoke_grants(ME);
    finds(desk.run(check), "7 days while its app is in Testing");
}

#[test]
fn the_status_resource_follows_the_sign_in() {
    let desk = Desk::new();
    let mut host = desk.serve("--services gmail");
    assert_eq!(
        host.request("resources/list", json!({}))["result"]["resources"][0]["uri"],
        "server://auth-status"
    );
    assert!(host.request("resources/read", json!({"uri": "server://other"}))["error"].is_object());
    let scope = ["https://www.googleapis.com/auth/gmail.readonly"];
    assert_eq!(
        status(&mut host)["accounts"],
        json!([{"account": null, "auth_method": "oauth", "signed_in": false, "scopes": null, "missing_scopes": scope}])
    );
    desk.import(ME, &["gmail.readonly"]);
    assert_eq!(
        status(&mut host)["accounts"],
        json!([{"account": ME, "auth_method": "oauth", "signed_in": true, "scopes": scope, "missing_scopes": []}])
    );
}

#[test]
fn the_advice_names_this_program_and_not_the_dns_tool() {
    let desk = Desk::new();
    for line in ["auth list", "auth doctor"] {
        let said = Finished::of(desk.host(line).env("PATH", desk.directory("bin"))).stdout;
        assert!(said.contains(" auth login`") && !said.contains("`gatehouse "), "{said}");
    }
}
