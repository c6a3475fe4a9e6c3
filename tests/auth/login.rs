//! `gatehouse auth login`.

use std::net::TcpListener;

use gatehouse_harness::Fault;
use gatehouse_harness::emulator::oauth::Client;

use crate::*;

#[test]
fn sign_in_uses_a_free_loopback_port_pkce_and_offline_consent() {
    let desk = Desk::new();
    let (login, beside) = (desk.begin_login(""), desk.begin_login(""));
    for name in ["redirect_uri", "state", "code_challenge"] {
        assert_ne!(param(&login.url, name), param(&beside.url, name));
    }
    assert!(param(&login.url, "redirect_uri").starts_with("http://127.0.0.1:"));
    assert_eq!(param(&login.url, "code_challenge_method"), "S256");
    assert_eq!(param(&login.url, "access_type"), "offline");
    assert!(param(&login.url, "prompt").contains("consent"));
    assert!(desk.consent(&login.url).contains("is signed in"));
    assert_eq!(login.finish().ok(), "Signed in as me@example.com.\n");
    assert_eq!(mailbox(&mut desk.serve("")), ME);
}

#[test]
fn the_redirect_can_be_pasted_and_only_its_own_state_counts() {
    let desk = Desk::new();
    let mut login = desk.begin_login("");
    let redirect = desk.google.consent(&login.url).unwrap();
    let foreign = redirect.replace(&param(&login.url, "state"), "other");
    assert!(browse(&foreign, None).starts_with("HTTP/1.1 404"));
    login.paste(&foreign);
    login.line_with("does not belong to this sign-in");
    assert_eq!(desk.refreshes(), 0);
    login.paste(&format!(" '{redirect}' "));
    login.finish().ok();
    assert_eq!(desk.accounts()[0]["account"], ME);
}

#[test]
fn a_web_client_signs_in_on_its_fixed_port() {
    let desk = Desk::new();
    let holder = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = holder.local_addr().unwrap().port();
    let redirect_uris =
        vec![format!("http://localhost:{port}/oauth/google/callback"), format!("http://localhost:{port}")];
    desk.file(
        "web.json",
        &json!({"web": {"client_id": "web", "client_secret": "s", "redirect_uris": redirect_uris[1..]}}),
    );
    desk.google
        .with_oauth(|oauth| oauth.clients.insert("web".into(), Client { secret: "s".into(), redirect_uris }));
    desk.run("auth login web.json --no-browser").fails(2, "Stop the program that holds the port");
    drop(holder);

    let from_variables = |flags: &str| {
        let mut command = desk.host(&format!("auth login --no-browser {flags}"));
        command.env("GOOGLE_CLIENT_ID", "web").env("GOOGLE_CLIENT_SECRET", "s");
        command
    };
    let (with_port, as_hinted) =
        (from_variables(&format!("--port {port}")), from_variables("--scopes drive"));
    for mut command in [with_port, as_hinted, desk.host("auth login web.json --no-browser")] {
        let login = Login::start(&mut command);
        desk.consent(&login.url);
        login.finish().ok();
    }
}

#[test]
fn a_first_run_explains_how_to_make_a_client() {
    let run = Desk::new().run("auth login");
    run.fails(4, "OAuth client credentials missing");
    assert!(
        run.stderr.contains("console.cloud.google.com/projectcreate") && run.stderr.contains("Desktop app")
    );
}

#[test]
fn scopes_are_the_least_that_the_offered_tools_need() {
    let desk = Desk::new();
    let scopes = |flags| asked(&desk.begin_login(flags).url);
    assert!(scopes("").len() >= 5 && scopes("").iter().all(|scope| scope.ends_with(".readonly")));
    assert_eq!(scopes("--services gmail"), ["gmail.readonly"]);
    assert_eq!(scopes("--services gmail --allow-write --readonly"), ["gmail.readonly"]);
    let writing = scopes("--services gmail --allow-write");
    assert!(writing.iter().all(|scope| scope.starts_with("gmail.")), "{writing:?}");
    let has = |name: &str| writing.iter().any(|scope| scope == name);
    assert!(has("gmail.compose") && !has("gmail.send") && !has("gmail.metadata"));
}

#[test]
fn flags_that_offer_no_tool_ask_for_no_consent() {
    let line = "auth login --no-browser --consent-timeout-seconds 1 --allow-tool drive_create_folder";
    Desk::with(&[ME]).run(line).fails(2, "--allow-write");
}

#[test]
fn a_grant_that_could_send_does_not_open_the_sending_tools() {
    let desk = Desk::new();
    desk.login("--services gmail --allow-write").ok();
    let mut host = desk.serve("--services gmail --allow-write");
    let mail = json!({"to": OTHER, "subject": "Hi", "body": "Hello"});
    host.call("gmail_create_draft", mail.clone()).ok();
    assert!(!host.tool_names().iter().any(|name| name.starts_with("gmail_send")));
    host.call("gmail_send_message", mail).not_offered();
}

#[test]
fn an_unticked_scope_fails_only_its_service_and_the_hinted_command_adds_it() {
    let desk = Desk::new();
    desk.google
        .with_oauth(|oauth| (oauth.unticked, oauth.extra_scopes) = (vec!["gmail.readonly"], vec!["tasks"]));
    let run = desk.login("");
    assert!(run.code == 0 && run.stderr.contains("--scopes gmail.readonly`"), "{run:?}");
    let stored = desk.accounts()[0]["scopes"].to_string();
    assert!(stored.contains("/tasks") && !stored.contains("gmail"), "{stored}");

    let mut host = desk.serve("");
    host.call("calendar_list_colors", json!({})).ok();
    let error = host.call("gmail_list_labels", json!({})).fails(4, "is missing required scope");
    assert!(desk.google.requests_to("gmail.users.labels.list").is_empty());

    desk.google.with_oauth(|oauth| oauth.unticked.clear());
    let command = error["hint"].as_str().unwrap().split('`').nth(1).unwrap().strip_prefix("host ").unwrap();
    let login = Login::start(&mut desk.host(&format!("{command} --no-browser")));
    desk.consent(&login.url);
    login.finish().ok();
    host.call("gmail_list_labels", json!({})).ok();
    host.call("calendar_list_colors", json!({})).ok();
}

#[test]
fn a_sign_in_that_allows_less_than_the_last_says_how_to_get_the_rest_back() {
    let desk = Desk::new();
    desk.login("--scopes drive").ok();
    let wider = desk.login("--scopes drive,gmail.readonly");
    assert!(wider.code == 0 && !wider.stderr.contains("allows less"), "{wider:?}");
    let narrower = desk.login("--scopes drive");
    narrower.fails(0, "allows less");
    narrower.fails(0, "--account me@example.com --scopes gmail.readonly`");
}

#[test]
fn allowing_a_tool_does_not_change_the_grant() {
    let desk = Desk::new();
    desk.login("").ok();
    let before = desk.stored();
    let created = desk.serve("--allow-write").call("drive_create_folder", json!({"name": "Plans"}));
    created.fails(4, "--account me@example.com --scopes drive`");
    assert!(desk.google.writes().is_empty() && desk.stored() == before);
}

#[test]
fn a_sign_in_that_fails_stores_nothing() {
    let desk = Desk::new();
    desk.run("auth alias set me me@example.com").ok();
    desk.google.with_oauth(|oauth| oauth.user = Some(OTHER.into()));
    desk.login("--account me").fails(4, "is for other@example.com, not me@example.com");
    desk.google.inject(Fault::json(json!({"token_type": "Bearer"})).on("oauth.token"));
    desk.login("").fails(1, "without an access token");
    desk.google.with_oauth(|oauth| oauth.deny = true);
    desk.login("").fails(4, "access_denied");
    desk.begin_login("--consent-timeout-seconds 1").finish().fails(124, "within 1 s");
    assert!(desk.accounts().is_empty());
}

#[test]
fn logout_forgets_at_once_and_revokes_only_when_told_twice() {
    let desk = Desk::with(&[ME, OTHER]);
    let mut host = desk.serve("");
    assert_eq!(mailbox(&mut host), ME);
    desk.run("auth logout").ok();
    host.call("gmail_list_labels", json!({})).fails(4, "No auth for gmail me@example.com");

    desk.run("auth logout other@example.com --revoke").fails(2, "out of every program");
    assert!(desk.google.requests_to("oauth.revoke").is_empty() && desk.accounts().len() == 1);
    desk.run("auth logout other@example.com --revoke --force").ok();
    assert!(desk.google.requests_to("oauth.revoke")[0].status == 200 && desk.accounts().is_empty());
}
