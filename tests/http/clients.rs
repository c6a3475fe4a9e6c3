//! How a client finds the team server and becomes known to it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gatehouse_harness::team::{App, BASE, REDIRECT, Tokens};
use gatehouse_harness::{Page, Site, json};

use crate::{ANN, team};

#[test]
fn discovery_leads_from_the_401_to_the_endpoints_whatever_the_headers_say() {
    let (_rig, server) = team(&[]);
    let get = |target: &str| {
        server
            .request("GET", target)
            .header("host", "other.example")
            .header("x-forwarded-host", "other.example")
            .send()
    };
    let path = "/.well-known/oauth-protected-resource/mcp";
    assert_eq!(
        get("/mcp").is(401, "").header("www-authenticate"),
        format!("Bearer resource_metadata=\"{BASE}{path}\"")
    );
    let resource = get(path).json();
    assert_eq!(
        (&resource["resource"], &resource["authorization_servers"]),
        (&json!(format!("{BASE}/mcp")), &json!([BASE]))
    );
    let issuer = get("/.well-known/oauth-authorization-server").json();
    assert_eq!(
        (&issuer["issuer"], &issuer["code_challenge_methods_supported"]),
        (&json!(BASE), &json!(["S256"]))
    );
    assert_eq!(issuer["token_endpoint"], format!("{BASE}/oauth/token"));
    get("/health").is(200, "ok");
    let log = server.log();
    assert!(["/mcp", "/oauth/google/callback"].iter().all(|path| log.contains(&format!("{BASE}{path}"))));
}

#[test]
fn bad_metadata_is_not_registered() {
    let (_rig, server) = team(&[]);
    let register = |metadata| server.request("POST", "/oauth/register").json(&metadata).send();
    register(json!({"client_name": "x"})).is(400, "redirect_uris");
    register(json!({"redirect_uris": ["http://app.example/"]})).is(400, "invalid_redirect_uri");
    register(json!({"redirect_uris": vec![REDIRECT; 11]})).is(400, "invalid_redirect_uri");
    register(json!({"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "tls"}))
        .is(400, "invalid_client_metadata");
    server.request("POST", "/oauth/register").header("content-length", "40000").send().is(413, "limit");
}

#[test]
fn a_confidential_client_needs_its_secret_which_is_not_stored() {
    let (rig, server) = team(&[]);
    let client =
        server.request("POST", "/oauth/register").json(&json!({"redirect_uris": [REDIRECT]})).send().json();
    let (app, secret) =
        (App(client["client_id"].as_str().unwrap().into()), client["client_secret"].as_str().unwrap());
    let code = app.code(&rig, &server, ANN);
    app.redeem(&server, &code, &[]).is(401, "invalid_client");
    app.redeem(&server, &code, &[("client_secret", "guess")]).is(401, "invalid_client");
    let tokens = Tokens::of(&app.redeem(&server, &code, &[("client_secret", secret)]));

    app.refresh(&server, &tokens.refresh).is(401, "invalid_client");
    let basic = format!("Basic {}", STANDARD.encode(format!("{}:{secret}", app.0)));
    let form = [("grant_type", "refresh_token"), ("refresh_token", &tokens.refresh)];
    server
        .request("POST", "/oauth/token")
        .header("authorization", &basic)
        .form(&form)
        .send()
        .is(200, "access_token");
    assert!(!crate::storage::on_disk(&rig).contains(secret));
}

#[test]
fn a_registration_lasts_as_long_as_it_is_told() {
    let (rig, server) = team(&[]);
    let client =
        server.request("POST", "/oauth/register").json(&json!({"redirect_uris": [REDIRECT]})).send().json();
    let kept: i64 = crate::storage::database(&rig)
        .query_row("SELECT expires_at FROM clients", [], |row| row.get(0))
        .unwrap();
    let told = client["client_secret_expires_at"].as_i64().unwrap();
    assert!(told <= kept && told > client["client_id_issued_at"].as_i64().unwrap() + 300 * 86_400);
}

#[test]
fn a_loopback_port_and_the_spelling_of_the_resource_may_differ_and_nothing_else() {
    let (_rig, server) = team(&[]);
    let metadata = json!({"redirect_uris": ["http://127.0.0.1:41001/back", REDIRECT]});
    let client = server.request("POST", "/oauth/register").json(&metadata).send().json();
    let app = App(client["client_id"].as_str().unwrap().into());
    for (name, value, status) in [
        ("redirect_uri", "http://127.0.0.1:41002/back", 200),
        ("redirect_uri", "http://127.0.0.1:41002/front", 400),
        ("redirect_uri", "https://app.example:444/callback", 400),
        ("resource", "HTTPS://Gate.Example:443/mcp/", 200),
        ("resource", "https://gate.example:444/mcp", 400),
        ("resource", "https://gate.example/MCP", 400),
        ("resource", "https://gate.example/mcp#x", 400),
    ] {
        app.authorize(&server, &[(name, value)]).is(status, "");
    }
}

fn publisher() -> Site {
    Site::start(|visit| {
        let own = format!("http://{}{}", visit.headers["host"], visit.target);
        let mut document =
            json!({"client_id": own, "client_name": "Published app", "redirect_uris": [REDIRECT]});
        match visit.target.as_str() {
            "/moved" => return Page::Redirect(302, "/client.json".into()),
            "/impostor" => document["client_id"] = "https://famous.example/client.json".into(),
            "/secretive" => document["token_endpoint_auth_method"] = "client_secret_post".into(),
            "/huge" => document["padding"] = " ".repeat(20_000).into(),
            _ => {}
        }
        Page::Body(200, document.to_string().into())
    })
}

#[test]
fn a_client_can_be_known_by_its_metadata_document() {
    let site = publisher();
    let (rig, server) = team(&["--allow-origin", &site.url]);
    let app = App(format!("{}/client.json", site.url));
    let publisher = format!("published by <b>{}</b>", site.url.trim_start_matches("http://"));
    app.authorize(&server, &[]).is(200, "Published app").is(200, &publisher);
    app.authorize(&server, &[("redirect_uri", "https://other.example/callback")]).is(400, "redirect_uri");
    let tokens = app.sign_in(&rig, &server, ANN);
    server
        .mcp(&Tokens::of(&app.refresh(&server, &tokens.refresh)).access)
        .list()
        .send()
        .is(200, "gmail_search");

    let visits = site.visits().len();
    for path in ["/moved", "/impostor", "/secretive", "/huge"] {
        App(format!("{}{path}", site.url)).authorize(&server, &[]).is(400, "invalid_client");
    }
    assert_eq!(site.visits().len(), visits + 4);
}

#[test]
fn a_metadata_document_is_not_fetched_from_a_private_address() {
    let site = publisher();
    let (_rig, server) = team(&[]);
    for origin in [site.url.clone(), site.url.replace("http:", "https:")] {
        let page = App(format!("{origin}/client.json")).authorize(&server, &[]);
        assert!(!page.is(400, "could not be fetched").body.contains("127.0.0.1"));
        server.log_with(&format!("{origin} is refused"));
    }
    assert!(site.visits().is_empty());
}

#[test]
fn the_oauth_endpoints_are_rate_limited_for_each_address() {
    let (_rig, server) = team(&["--oauth-rate-limit", "1", "--trusted-proxy", "::1,127.0.0.0/8"]);
    let from = |address| server.request("POST", "/oauth/token").header("x-forwarded-for", address).send();
    from("192.0.2.1").is(400, "grant_type");
    assert!(
        from("192.0.2.7, 192.0.2.1").is(429, "rate_limited").header("retry-after").parse::<u32>().unwrap()
            > 0
    );
    from("192.0.2.2").is(400, "grant_type");
}
