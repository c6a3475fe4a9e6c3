//! Service accounts and Application Default Credentials.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use gatehouse_harness::emulator::oauth::SERVICE_ACCOUNT;

use crate::*;

fn with_key(desk: &Desk, line: &str) -> Command {
    let mut command = desk.host(line);
    command.env("SERVICE_ACCOUNT_PATH", desk.file("key.json", &desk.google.service_account_file()));
    command
}

/// With the emulator as the metadata server.
fn on_cloud(desk: &Desk, line: &str) -> Command {
    let mut command = desk.host(line);
    command.env("GCE_METADATA_HOST", desk.google.url().trim_start_matches("http://"));
    command
}

#[test]
fn a_key_comes_from_a_file_or_base64_and_must_be_the_right_one() {
    let desk = Desk::new();
    assert_eq!(mailbox(&mut Host::start(&mut with_key(&desk, ""))), SERVICE_ACCOUNT);
    let encoded = |key: Value| {
        let mut text = STANDARD.encode(key.to_string());
        text.insert(76, '\n');
        Host::start(desk.host("").env("CREDENTIALS_CONFIG", text))
    };
    assert_eq!(status(&mut encoded(desk.google.service_account_file()))["auth_method"], "service_account");
    let mut foreign = encoded(desk.google.foreign_service_account_file());
    foreign.call("gmail_get_profile", json!({})).fails(4, "key has not been deleted");
}

#[test]
fn delegation_acts_as_the_named_user_once_the_scopes_are_allowed() {
    let desk = Desk::new();
    let mut host = Host::start(&mut with_key(&desk, "--services gmail --account other@example.com"));
    let refused = host.call("gmail_get_profile", json!({}));
    refused.fails(4, "domainwidedelegation: https://www.googleapis.com/auth/gmail.readonly");
    desk.google.with_oauth(|oauth| oauth.delegated_scopes = vec!["gmail.readonly"]);
    assert_eq!(mailbox(&mut host), OTHER);

    desk.write(
        &format!("gog/data/sa-{}.json", URL_SAFE_NO_PAD.encode(ME)),
        desk.google.service_account_file().to_string(),
    );
    let mut gogs = desk.host("--services gmail --account me@example.com");
    assert_eq!(mailbox(&mut Host::start(gogs.env("GOG_HOME", desk.directory("gog")))), ME);
}

#[test]
fn a_delegation_made_for_gog_serves_the_services_that_it_covers() {
    let desk = Desk::new();
    desk.google.with_oauth(|oauth| oauth.delegated_scopes = vec!["gmail.modify", "drive"]);
    let mut host = Host::start(with_key(&desk, "--account other@example.com").env("CACHE_TTL", "0"));
    assert_eq!(mailbox(&mut host), OTHER);
    host.call("drive_search", json!({"query": "x"})).ok();
    let asked = desk.refreshes();
    assert_eq!((mailbox(&mut host).as_str(), desk.refreshes()), (OTHER, asked));
    host.call("calendar_list_calendars", json!({})).fails(4, "domainwidedelegation");

    let report = Finished::of(&mut with_key(&desk, "auth doctor --check --account other@example.com")).stdout;
    let says = |words: [&str; 2]| report.lines().any(|line| line.split_whitespace().take(2).eq(words));
    assert!(says(["gmail", "works"]) && says(["calendar", "PROBLEM:"]), "{report}");
}

#[test]
fn a_demand_to_sign_in_again_is_not_blamed_on_the_apps_testing_status() {
    let desk = Desk::new();
    let mut credentials = desk.token_json(ME, BROAD);
    credentials["type"] = "authorized_user".into();
    let mut command = desk.host("--auth adc");
    let mut host =
        Host::start(command.env("GOOGLE_APPLICATION_CREDENTIALS", desk.file("adc.json", &credentials)));
    let refusal =
        json!({"error": "invalid_grant", "error_description": "reauth related error (invalid_rapt)"});
    desk.google.inject(gatehouse_harness::Fault::json_status(400, refusal).on("oauth.token").always());
    let hint = host.call("gmail_get_profile", json!({})).fails(4, "session control")["hint"].to_string();
    assert!(hint.contains("--client-id-file") && !hint.contains("Testing"), "{hint}");
}

#[test]
fn a_service_account_creates_in_the_default_folder() {
    let desk = Desk::new();
    let create = |command: &mut Command| {
        Host::start(command).call("drive_create_folder", json!({"name": "Plans"})).ok()
    };
    create(&mut with_key(&desk, "--allow-write"));
    let files = desk
        .google
        .with_account_of(SERVICE_ACCOUNT, |robot| robot.call("drive.files.list", json!({}), Value::Null));
    let folder = files.unwrap()["files"][0]["id"].take();
    create(with_key(&desk, "--allow-write").env("DRIVE_FOLDER_ID", folder.as_str().unwrap()));
    assert_eq!(desk.google.writes()[1].body["parents"], json!([folder]));
}

#[test]
fn a_sign_in_comes_before_a_key_unless_the_flag_says_otherwise() {
    let desk = Desk::with(&[ME]);
    assert_eq!(mailbox(&mut Host::start(&mut with_key(&desk, ""))), ME);
    assert_eq!(mailbox(&mut Host::start(&mut with_key(&desk, "--auth service-account"))), SERVICE_ACCOUNT);
}

#[cfg(unix)]
#[test]
fn adc_comes_from_the_variable_or_gcloud_and_never_stands_in_for_a_named_account() {
    let desk = Desk::new();
    let mut user = desk.token_json(OTHER, BROAD);
    (user["type"], user["quota_project_id"]) = ("authorized_user".into(), "from-gcloud".into());
    desk.write("user/.config/gcloud/application_default_credentials.json", user.to_string());
    for (line, project) in [("", "from-gcloud"), ("--quota-project mine", "mine")] {
        assert_eq!(mailbox(&mut desk.serve(line)), OTHER);
        assert_eq!(desk.google.requests().pop().unwrap().header("x-goog-user-project"), Some(project));
    }
    desk.serve("--account me@example.com").call("gmail_get_profile", json!({})).fails(4, "No auth");

    let named = |content| {
        let mut command = desk.host("call gmail_get_profile");
        Finished::of(command.env("GOOGLE_APPLICATION_CREDENTIALS", desk.file("adc.json", &content)))
    };
    assert!(named(desk.google.service_account_file()).ok().contains(SERVICE_ACCOUNT));
    named(json!({"type": "external_account"})).fails(2, "authorized_user or service_account");
}

#[cfg(unix)]
#[test]
fn gcloud_credentials_of_another_type_stop_a_server_only_if_adc_was_chosen() {
    let desk = Desk::new();
    let file = json!({"type": "impersonated_service_account"});
    desk.write("user/.config/gcloud/application_default_credentials.json", file.to_string());
    Finished::of(&mut on_cloud(&desk, "--auth adc --list-tools"))
        .fails(2, "authorized_user or service_account");
    let mut host = desk.serve("");
    host.log_with("passed over");
    desk.import(ME, BROAD);
    assert_eq!(mailbox(&mut host), ME);
}

#[test]
fn the_metadata_server_is_asked_only_when_adc_is_chosen_and_the_label_selects_no_policy() {
    let desk = Desk::new();
    Host::start(&mut on_cloud(&desk, "")).call("gmail_get_profile", json!({})).fails(4, "No auth");
    assert!(desk.google.requests().is_empty());
    assert_eq!(mailbox(&mut Host::start(&mut on_cloud(&desk, "--auth adc"))), SERVICE_ACCOUNT);

    let config = json!({"mcp": {"accounts": {ME: {"allow_tools": ["all"], "allow_write": true}}}});
    desk.write("gatehouse/config/config.json", config.to_string());
    let mut labelled = on_cloud(&desk, "mcp --list-tools --account me@example.com");
    assert!(
        !Finished::of(labelled.env("GOG_AUTH_MODE", "adc"))
            .tool_names()
            .contains(&"gmail_create_draft".into())
    );
    Finished::of(&mut on_cloud(&desk, "--auth adc --accounts me@example.com --list-tools"))
        .fails(2, "ADC has one account");
}
