//! Our consent page, and the way through Google's.

use gatehouse_harness::http::Served;
use gatehouse_harness::team::{App, BASE, Browser, REDIRECT, redirected};
use gatehouse_harness::{Fault, json, wait_until};

use crate::{ANN, BO, team};

#[test]
fn the_page_names_the_client_as_text_and_cannot_be_framed() {
    let (rig, server) = team(&[]);
    let redirect = "app:\"><script>x</script>";
    let metadata =
        json!({"client_name": "<script>alert(\"hi\")</script>", "redirect_uris": [REDIRECT, redirect]});
    let client = server.request("POST", "/oauth/register").json(&metadata).send().json();
    let app = App(client["client_id"].as_str().unwrap().into());
    let page = app.authorize(&server, &[]);
    page.is(200, "&lt;script&gt;alert(").is(200, "<b>https://app.example</b>").is(200, "gmail.readonly");
    assert!(
        !app.authorize(&server, &[("redirect_uri", redirect)])
            .is(200, "this computer")
            .body
            .contains("<script")
    );
    assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    assert_eq!((page.header("x-frame-options"), page.header("cache-control")), ("DENY", "no-store"));
    let cookie = page.header("set-cookie");
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("HttpOnly; SameSite=Lax; Secure"), "{cookie}");
    assert!(rig.google.requests().is_empty());
}

#[test]
fn a_bad_request_gets_a_page_and_never_a_redirect() {
    let (_rig, server) = team(&[]);
    let app = App::register(&server);
    for (change, phrase) in [
        (("client_id", "unknown"), "invalid_client"),
        (("redirect_uri", "https://app.example/callback/"), "redirect_uri"),
        (("redirect_uri", "https://app.example/callback?next=x"), "redirect_uri"),
        (("code_challenge", ""), "code_challenge"),
        (("code_challenge_method", "plain"), "S256"),
        (("code_challenge_method", ""), "S256"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://gate.example.test/mcp"), "invalid_target"),
    ] {
        assert_eq!(app.authorize(&server, &[change]).is(400, phrase).header("location"), "");
    }
    app.authorize(&server, &[("state", "one"), ("state", "two")]).is(400, "repeated");
}

#[test]
fn an_answer_counts_only_from_the_browser_that_saw_the_page() {
    let (_rig, server) = team(&[]);
    let app = App::register(&server);
    let [one, other] = [(); 2].map(|()| Browser::at(&app.authorize(&server, &[])));
    for cookie in [other.cookie, String::new()] {
        Browser { cookie, question: one.question.clone() }
            .answer(&server, "allow")
            .is(403, "another browser");
    }
    let elsewhere = server.request("POST", "/oauth/authorize").header("origin", "https://page.example");
    elsewhere
        .header("cookie", &one.cookie)
        .form(&[("question", &one.question), ("answer", "allow")])
        .send()
        .is(403, "Origin");
    one.answer(&server, "allow").is(303, "");
}

#[test]
fn googles_link_works_once_and_only_in_the_browser_that_agreed() {
    let (rig, server) = team(&[]);
    let app = App::register(&server);
    let [one, other] = [(); 2].map(|()| Browser::at(&app.authorize(&server, &[])));
    let sent = one.answer(&server, "allow");
    other.via_google(&rig, &server, &sent, BO).is(403, "another browser");
    assert!(rig.google.requests_to("oauth.token").is_empty());

    let back = one.via_google(&rig, &server, &sent, ANN);
    assert!(back.header("location").starts_with(&format!("{REDIRECT}?code=")));
    assert_eq!([redirected(&back, "state"), redirected(&back, "iss")], ["a b&c", BASE]);
    one.via_google(&rig, &server, &sent, ANN).is(403, "was used");
}

#[test]
fn a_no_on_either_page_reaches_the_client() {
    let (rig, server) = team(&[]);
    let app = App::register(&server);
    assert_eq!(
        redirected(&Browser::at(&app.authorize(&server, &[])).answer(&server, "deny"), "error"),
        "access_denied"
    );
    rig.google.with_oauth(|oauth| oauth.deny = true);
    assert_eq!(redirected(&app.consent(&rig, &server, ANN), "error"), "access_denied");
}

#[test]
fn an_id_token_that_is_expired_or_not_signed_by_googles_keys_is_refused() {
    let (rig, server) = team(&[]);
    let app = App::register(&server);
    let other_key =
        json!({"kid": "emulated-1", "kty": "RSA", "e": "AQAB", "n": format!("{}w", "x".repeat(341))});
    for keys in [json!([other_key]), json!([])] {
        rig.google.inject(Fault::json(json!({"keys": keys})).on("oauth.certs"));
        app.consent(&rig, &server, ANN).is(502, "could not be used");
    }
    rig.google.with_oauth(|oauth| oauth.clock_skew = jiff::SignedDuration::from_hours(-2));
    app.consent(&rig, &server, ANN).is(502, "could not be used");
    wait_until(|| server.log().matches("the ID token was refused").count() == 3);
    assert_eq!(rig.run(&["users", "list", "--json"]).json()["users"], json!([]));
}

#[test]
fn only_allowed_users_sign_in_and_a_narrower_list_ends_older_tokens() {
    let (rig, server) = team(&["--allow-user", "@example.com,BO@example.org"]);
    App::register(&server).consent(&rig, &server, "cy@example.org").is(403, "cy@example.org may not use");
    let (ann, bo) = (rig.join(&server, ANN), rig.join(&server, BO));
    drop(server);
    let server = Served::start(&mut rig.team(&["--allow-user", "@example.com"]));
    server.mcp(&ann.token).list().send().is(200, "");
    server.mcp(&bo.token).list().send().is(401, "");
}
