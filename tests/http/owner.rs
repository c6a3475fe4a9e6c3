//! Who may reach a server for one person.

use gatehouse_harness::{Finished, Rig};

use crate::serve;

const TOKEN: [(&str, &str); 1] = [("MCP_SERVER_TOKEN", "open-sesame")];

#[test]
fn with_a_token_all_but_health_needs_it_and_missing_looks_like_wrong() {
    let rig = Rig::new();
    let server = serve(&rig, &["--sse"], &[TOKEN[0], ("RUST_LOG", "trace")]);
    let (missing, wrong) = (server.mcp("").list().send(), server.mcp("open-sesam").list().send());
    assert_eq!((missing.status, missing.header("www-authenticate")), (401, "Bearer"));
    assert_eq!((wrong.status, wrong.header("www-authenticate"), &wrong.body), (401, "Bearer", &missing.body));
    for target in ["/health/", "/sse", "/elsewhere", "/mcp?access_token=open-sesame"] {
        server.request("GET", target).send().is(401, "invalid_token");
    }

    assert!(server.mcp("open-sesame").tool_names().contains(&"gmail_search".to_owned()));
    let list = server.mcp("").list().header("authorization", "bearer open-sesame");
    list.header("host", "mcp.example").send().is(200, "gmail_search");
    server.request("GET", "/health").header("host", "192.0.2.1:8000").send().is(200, "ok");
    let log = server.log_with("refused 127.0.0.1 at /mcp");
    assert!(!log.contains("sesam"), "{log}");
}

#[test]
fn a_public_address_without_a_token_refuses_to_start() {
    let rig = Rig::new();
    for refused in [
        rig.run(&["serve", "--listen", "0.0.0.0:0"]),
        Finished::of(rig.command(&["serve"]).env("HOST", "::")),
    ] {
        refused.fails(2, "set MCP_SERVER_TOKEN");
        assert_eq!(refused.stderr.lines().count(), 1);
    }
}

#[test]
fn allow_unauthenticated_http_takes_only_1_or_true_and_yields_to_a_token() {
    let rig = Rig::new();
    for value in ["yes", "0", "false"] {
        Finished::of(rig.command(&["serve"]).env("ALLOW_UNAUTHENTICATED_HTTP", value))
            .fails(2, "use 1 or true");
    }
    let lifted = ("ALLOW_UNAUTHENTICATED_HTTP", "true");
    let proxied = serve(&rig, &[], &[lifted]);
    proxied.mcp("").list().header("host", "mcp.example").send().is(200, "gmail_search");
    proxied.mcp("").list().header("origin", "https://page.example").send().is(403, "Origin");

    let guarded = serve(&rig, &[], &[lifted, TOKEN[0]]);
    guarded.mcp("").list().send().is(401, "");
    guarded.log_with("ALLOW_UNAUTHENTICATED_HTTP is ignored");
}

#[test]
fn without_a_token_the_host_must_be_loopback() {
    let rig = Rig::new();
    let server = serve(&rig, &[], &[]);
    server.mcp("").list().header("host", "localhost:8000").send().is(200, "gmail_search");
    for host in ["page.example:8000", ""] {
        server.mcp("").list().header("host", host).send().is(403, "MCP_SERVER_TOKEN");
    }
}

#[test]
fn a_foreign_origin_is_refused_even_with_the_token() {
    let rig = Rig::new();
    let server = serve(&rig, &[], &TOKEN);
    let from = |origin: &str| server.mcp("open-sesame").list().header("origin", origin).send();
    for origin in ["https://page.example", "null", "http://localhost:1"] {
        assert_eq!(from(origin).is(403, "--cors-origin").header("access-control-allow-origin"), "");
    }
    assert_eq!(
        from(&format!("http://{}", server.address)).is(200, "").header("access-control-allow-origin"),
        ""
    );
}

#[test]
fn a_listed_origin_gets_cors_headers_and_still_needs_the_token() {
    let rig = Rig::new();
    let server = serve(
        &rig,
        &["--cors-origin", "https://page.example"],
        &[TOKEN[0], ("CORS_ALLOW_LOCALHOST", "true")],
    );
    for origin in ["https://page.example", "http://localhost:6274"] {
        let preflight = server.request("OPTIONS", "/mcp").header("origin", origin);
        let preflight = preflight.header("access-control-request-headers", "authorization").send();
        assert_eq!(preflight.is(204, "").header("access-control-allow-headers"), "authorization");
        let refused = server.mcp("").list().header("origin", origin).send();
        assert_eq!(refused.is(401, "").header("access-control-allow-origin"), origin);
    }
    server.request("OPTIONS", "/mcp").header("origin", "https://page.example.test").send().is(403, "");
    server.request("OPTIONS", "/mcp").send().is(401, "");
}

#[test]
fn metrics_are_only_on_their_own_address() {
    let rig = Rig::new();
    let server = serve(&rig, &["--metrics-listen", "127.0.0.1:0"], &[]);
    server.mcp("").tool_names();
    server.request("GET", "/metrics").send().is(404, "/mcp");
    let address = server.announced("Metrics are at").unwrap();
    let page = gatehouse_harness::http::Request::new(&address, "GET", "/metrics").send();
    page.is(200, "gatehouse_http_requests_total{route=\"/mcp\",status=\"200\"} 1\n");
    page.is(200, "{route=\"other\",status=\"404\"} 1\n").is(200, "gatehouse_http_response_seconds_count 2\n");
    assert_eq!(serve(&rig, &[], &[]).announced("Metrics are at"), None);
}

#[test]
fn an_address_in_use_is_named_with_its_flag() {
    let rig = Rig::new();
    let first = serve(&rig, &[], &[]);
    rig.run(&["serve", "--listen", &first.address]).fails(2, "change it with --listen");
}

#[test]
fn a_forwarded_request_needs_a_token_or_the_operators_word() {
    let rig = Rig::new();
    let lifted = [("ALLOW_UNAUTHENTICATED_HTTP", "1")];
    let [bare, guarded, proxied] = [&[][..], &TOKEN, &lifted].map(|variables| serve(&rig, &[], variables));
    for name in ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip", "via"] {
        bare.mcp("").list().header(name, "192.0.2.7").send().is(403, "came through a proxy");
        guarded.mcp("open-sesame").list().header(name, "192.0.2.7").send().is(200, "gmail_search");
        proxied.mcp("").list().header(name, "192.0.2.7").send().is(200, "gmail_search");
    }
}
