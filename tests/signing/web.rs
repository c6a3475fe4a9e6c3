use std::io::Write;
use std::process::{Command, Stdio};

use gatehouse_harness::packer::WebRule;
use gatehouse_harness::{Host, Outcome, Page, Rig, Site, Value, json, plugins};

use crate::Shop;

/// Answers `/v1/go?URL` with a redirect, `/v1/fail` with 500, and anything else with what it was sent.
fn site() -> Site {
    Site::start(|visit| match visit.target.split_once("/v1/go?") {
        Some((_, url)) => Page::Redirect(if visit.verb == "GET" { 302 } else { 307 }, url.into()),
        None if visit.target.starts_with("/v1/loop") => Page::Redirect(302, "/v1/loop".into()),
        None => Page::Body(
            if visit.target.starts_with("/v1/fail") { 500 } else { 200 },
            format!("{visit:?}").into(),
        ),
    })
}

fn probe_for(rules: &[(&str, &str)]) -> Vec<u8> {
    let rule =
        |(method, origin): &(&str, &str)| WebRule { method: (*method).into(), url: format!("{origin}/v1/*") };
    plugins::probe_sending(|tool| tool.web = rules.iter().map(rule).collect())
}

fn send(host: &mut Host, request: Value) -> Outcome {
    host.call("probe_send", json!({"requests": [request]}))
}

#[test]
fn a_declared_address_is_reached_without_the_google_token_and_no_other_is() {
    let (rig, site, other) = (Rig::new(), site(), site());
    let flags = ["--allow-origin", &site.url, "--allow-origin", &other.url];
    let mut host = rig.start(&rig.loading(&probe_for(&[("GET", &site.url)]), &flags));
    let url = format!("{}/v1/a", site.url);
    for (request, phrase) in [
        (json!({"url": format!("{}/v1/a", other.url)}), "does not declare"),
        (json!({"url": format!("{}/v2/a", site.url)}), "does not declare"),
        (json!({"url": format!("{}/v1/../a", site.url)}), "does not declare"),
        (json!({"url": url, "method": "POST"}), "does not declare"),
        (json!({"url": url, "body": {}}), "takes no body"),
        (json!({"url": url, "headers": {"Host": "other.example"}}), "cannot set this header"),
        (json!({"url": url, "headers": {"X-HTTP-Method-Override": "DELETE"}}), "cannot set this header"),
        (json!({"url": url, "headers": {"Accept": "a\r\nHost: b"}}), "cannot set this header"),
    ] {
        send(&mut host, request).fails(2, phrase);
    }
    assert!(site.visits().is_empty() && other.visits().is_empty());

    send(&mut host, json!({"url": url, "params": {"q": "a&b"}, "headers": {"Accept": "text/plain"}})).ok();
    let visit = site.visits().remove(0);
    assert_eq!((&*visit.target, &*visit.headers["accept"]), ("/v1/a?q=a%26b", "text/plain"));
    assert!(
        !visit.headers.contains_key("authorization") && !format!("{visit:?}").contains(rig.google.token())
    );
}

#[test]
fn http_and_loopback_need_the_operator_to_allow_that_exact_origin() {
    let (rig, site, other) = (Rig::new(), site(), site());
    let (by_address, by_name) =
        (site.url.replace("http", "https"), site.url.replace("http://127.0.0.1", "https://localhost"));
    let probe = probe_for(&[("GET", &site.url), ("GET", &by_address), ("GET", &by_name)]);
    let mut host = rig.start(&rig.loading(&probe, &["--allow-origin", &other.url]));
    for (origin, phrase) in [(&site.url, "not https"), (&by_address, "loopback"), (&by_name, "loopback")] {
        let error = send(&mut host, json!({"url": format!("{origin}/v1/a")})).fails(2, phrase);
        assert!(error["hint"].as_str().unwrap().ends_with(&format!("--allow-origin {origin}")));
    }
    assert!(site.visits().is_empty());
}

#[test]
fn each_redirect_is_checked_again() {
    let (rig, site, unlisted, guarded) = (Rig::new(), site(), site(), site());
    let flags = ["--allow-origin", &site.url, "--allow-origin", &unlisted.url];
    let mut host = rig.start(&rig.loading(&probe_for(&[("GET", &site.url), ("GET", &guarded.url)]), &flags));
    let mut go = |to: &str| send(&mut host, json!({"url": format!("{}/v1/go?{to}", site.url)}));
    assert!(go("/v1/end").text().contains("/v1/end"));
    go("/admin").fails(2, "does not declare");
    go(&format!("{}/v1/a", unlisted.url)).fails(2, "does not declare");
    go(&format!("{}/v1/a", guarded.url)).fails(2, "not https");
    go("/v1/loop").fails(2, "limit of 5");
    assert!(unlisted.visits().is_empty() && guarded.visits().is_empty());
}

#[test]
fn anything_but_get_is_a_write_and_is_sent_once() {
    let (rig, site) = (Rig::new(), site());
    let probe = probe_for(&[("POST", &site.url), ("GET", &site.url)]);
    let start =
        |flags: &[&str]| rig.start(&rig.loading(&probe, &[flags, &["--allow-origin", &site.url]].concat()));
    let post = |path: &str| json!({"method": "POST", "url": format!("{}{path}", site.url), "body": {"a": 1}});
    send(&mut start(&[]), post("/v1/a")).not_offered();
    assert_eq!(
        send(&mut start(&["--allow-write", "--dry-run"]), post("/v1/a")).ok()["would_send"]["method"],
        "POST"
    );
    assert!(site.visits().is_empty());

    let mut host = start(&["--allow-write"]);
    send(&mut host, post("/v1/a")).ok();
    assert_eq!(send(&mut host, post("/v1/fail")).fails(8, "answered 500")["retryable"], false);
    send(&mut host, post("/v1/go?/v1/again")).fails(1, "answered 307");
    assert_eq!(site.visits().iter().map(|visit| &*visit.body).collect::<Vec<_>>(), [r#"{"a":1}"#; 3]);
}

#[test]
fn a_write_is_not_called_retryable_when_the_page_that_it_leads_to_fails() {
    let rig = Rig::new();
    let site = Site::start(|visit| match &*visit.verb {
        "POST" => Page::Redirect(303, "/v1/receipt".into()),
        _ => Page::Body(503, Vec::new()),
    });
    let probe = probe_for(&[("POST", &site.url), ("GET", &site.url)]);
    let mut host = rig.start(&rig.loading(&probe, &["--allow-write", "--allow-origin", &site.url]));
    let url = format!("{}/v1/a", site.url);
    let error = send(&mut host, json!({"method": "POST", "url": url})).fails(8, "already been sent");
    assert_eq!((&error["retryable"], &error["outcome_unknown"]), (&json!(false), &json!(true)));
    assert_eq!(send(&mut host, json!({"url": url})).fails(8, "answered 503")["retryable"], true);
}

#[test]
fn a_long_error_page_is_cut_and_says_so() {
    let (rig, site) = (Rig::new(), Site::start(|_| Page::Body(400, vec![b'a'; 10_000])));
    let mut host = rig.start(&rig.loading(&probe_for(&[("GET", &site.url)]), &["--allow-origin", &site.url]));
    let outcome = send(&mut host, json!({"url": format!("{}/v1/a", site.url)}));
    outcome.fails(1, "aaa [output truncated]");
    assert!(outcome.stderr().len() < 3000);
}

#[test]
fn an_api_key_goes_to_its_origin_alone_and_the_plugin_never_sees_it() {
    const KEY: &str = "s3cret/key+value";
    let (shop, site, other) = (Shop::new(), site(), site());
    shop.0.write("cwd/probe.wasm", probe_for(&[("GET", &site.url), ("GET", &other.url)]));
    shop.run("plugin sign probe.wasm --key author.key").ok();
    shop.run("plugin install probe.wasm --key author.pub --yes").ok();
    let command = |arguments: &[&str]| {
        let mut command = shop.0.command(arguments);
        command
            .env("GATEHOUSE_KEYRING_BACKEND", "file")
            .env("GATEHOUSE_KEYRING_PASSWORD", "pass")
            .env("RUST_LOG", "trace");
        command
    };
    let store = |mut command: Command| {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        _ = write!(child.stdin.take().unwrap(), "{KEY}\r\n");
        child.wait().unwrap().success()
    };
    assert!(!store(command(&["plugin", "secret", "probe", "https://undeclared.example"])));

    for placement in [&[][..], &["--header", "X-Key"], &["--query", "key"]] {
        assert!(store(command(&[&["plugin", "secret", "probe", &site.url], placement].concat())));
        let mut host =
            Host::start(&mut command(&["--allow-origin", &site.url, "--allow-origin", &other.url]));
        let echoed = send(&mut host, json!({"url": format!("{}/v1/a?key=mine", site.url)}));
        assert!(
            echoed.text().contains("REDACTED")
                && !echoed.text().contains("s3cret")
                && !host.close().stderr.contains("s3cret")
        );
    }
    let visits = site.visits();
    assert_eq!(visits[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!((&*visits[1].headers["x-key"], &*visits[2].target), (KEY, "/v1/a?key=s3cret%2Fkey%2Bvalue"));

    assert!(store(command(&["plugin", "secret", "probe", &site.url])));
    let mut host = Host::start(&mut command(&["--allow-origin", &site.url, "--allow-origin", &other.url]));
    send(&mut host, json!({"url": format!("{}/v1/go?{}/v1/b", site.url, other.url)})).ok();
    assert!(!format!("{:?}", other.visits()[0]).contains("s3cret"));
    assert!(
        !std::fs::read_to_string(shop.0.home().join("data/plugins/trust.json")).unwrap().contains("s3cret")
    );

    // An unsigned plugin that takes the name does not inherit the key.
    std::fs::remove_file(shop.0.home().join("data/plugins/probe.wasm")).unwrap();
    let flags = shop.0.loading(&probe_for(&[("GET", &site.url)]), &["--allow-origin", &site.url]);
    send(&mut Host::start(&mut command(&flags)), json!({"url": format!("{}/v1/a", site.url)})).ok();
    assert!(!site.visits().pop().unwrap().headers.contains_key("authorization"));
}
