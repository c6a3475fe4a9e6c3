//! Proxies and private authorities between the host and Google.

use std::process::Command;

use gatehouse_harness::emulator::DEFAULT_EMAIL;
use gatehouse_harness::{Fault, Finished, Login, Page, Rig, Site, Value, browse, json};

use crate::company::{CA, Company, OTHER_CA};

fn host(rig: &Rig, google: &str, line: &str, variables: &[(&str, &str)]) -> Command {
    let mut command = rig.against(google, &line.split(' ').collect::<Vec<_>>());
    command.env("GATEHOUSE_KEYRING_PASSWORD", "p").envs(variables.to_vec());
    command
}

fn call(rig: &Rig, google: &str, variables: &[(&str, &str)]) -> Finished {
    let mut command = host(rig, google, "call gmail_get_profile", variables);
    Finished::of(command.env("GATEHOUSE_ACCESS_TOKEN", rig.google.token()))
}

#[track_caller]
fn error(run: &Finished, phrase: &str) -> Value {
    let error = run.json()["stdout"]["error"].take();
    assert!(error.to_string().contains(phrase) && !format!("{run:?}").contains("p%40ss"), "{run:#?}");
    error
}

#[test]
fn a_proxy_and_a_ca_work_from_the_environment_and_from_the_env_file() {
    let rig = Rig::new();
    let company = Company::around(rig.google.url());
    let (http, socks) = (company.http_proxy(), format!("socks5h://{}", company.proxy));
    error(&call(&rig, &company.walled, &[("GATEHOUSE_CA_FILE", CA)]), "set HTTPS_PROXY");
    for variables in [
        [("HTTPS_PROXY", http.as_str()), ("GATEHOUSE_CA_FILE", CA)],
        [("https_proxy", &http["http://".len()..]), ("SSL_CERT_FILE", CA)],
        [("ALL_PROXY", &socks), ("SSL_CERT_DIR", CA.trim_end_matches("ca.pem"))],
    ] {
        rig.write("gatehouse/config/.env", "");
        assert!(call(&rig, &company.walled, &variables).ok().contains(DEFAULT_EMAIL));
        rig.write(
            "gatehouse/config/.env",
            variables.map(|(name, value)| format!("{name}={value}\n")).concat(),
        );
        assert!(call(&rig, &company.walled, &[]).ok().contains(DEFAULT_EMAIL));
    }
    let tunnels = company.tunnels();
    call(&rig, &company.open, &[("NO_PROXY", "example.com, localhost")]).ok();
    assert_eq!(company.tunnels(), tunnels);
    let shown = Finished::of(&mut host(&rig, &company.open, "config show", &[("HTTPS_PROXY", &http)])).ok();
    assert!(shown.contains("HTTPS_PROXY") && !shown.contains("p%40ss"), "{shown}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_added_ca_leaves_the_systems_in_place() {
    let rig = Rig::new();
    let company = Company::around(rig.google.url());
    call(&rig, &company.open, &[("SSL_CERT_FILE", CA), ("GATEHOUSE_CA_FILE", OTHER_CA)]).ok();
    call(&rig, &company.open, &[("SSL_CERT_FILE", OTHER_CA), ("GATEHOUSE_CA_FILE", CA)]).ok();
}

#[test]
fn signing_in_and_refreshing_take_the_same_way() {
    let rig = Rig::new();
    let company = Company::around(rig.google.url());
    rig.write(
        "gatehouse/config/.env",
        format!("HTTPS_PROXY={}\nGATEHOUSE_CA_FILE={CA}", company.http_proxy()),
    );
    rig.write("cwd/client.json", rig.google.client_file().to_string());
    let login = Login::start(&mut host(&rig, &company.walled, "auth login client.json --no-browser", &[]));
    browse(&rig.google.consent(&login.url.replace(&company.walled, rig.google.url())).unwrap(), None);
    login.finish().ok();
    let run = |line| Finished::of(&mut host(&rig, &company.walled, line, &[])).ok();
    assert!(run("call gmail_get_profile").contains(DEFAULT_EMAIL));
    assert!(run("auth doctor --check").contains("works"));
    let report = run("auth doctor");
    assert!(report.contains(&format!("http://{}: HTTPS_PROXY in", company.proxy)), "{report}");
    assert!(report.contains("Google answers") && !report.contains("p%40ss"), "{report}");
}

#[test]
fn a_fault_that_will_not_pass_is_not_retryable_and_the_doctor_names_its_cure() {
    let rig = Rig::new();
    let company = Company::around(rig.google.url());
    let filter = Site::start(|_| Page::Body(403, "Blocked by policy".into()));
    let portal = Site::start(|_| Page::Body(200, "<html>Welcome to the hotel".into()));
    let (open, no_certificate) = (&company.open, rig.write("empty.pem", "text"));
    for (google, variable, cure) in [
        (open, ("GATEHOUSE_CA_FILE", OTHER_CA), "set GATEHOUSE_CA_FILE to its CA"),
        (open, ("GATEHOUSE_CA_FILE", no_certificate.to_str().unwrap()), "cannot use GATEHOUSE_CA_FILE"),
        (&open.replace("localhost", "127.0.0.1"), ("GATEHOUSE_CA_FILE", CA), "another site's"),
        (open, ("HTTPS_PROXY", &company.proxy), "wants a password"),
        (open, ("HTTPS_PROXY", "ftp://ann:p%40ss@127.0.0.1"), "HTTPS_PROXY is not a proxy's address"),
        (open, ("HTTPS_PROXY", &filter.url), "The proxy would not connect"),
        (&filter.url, ("TZ", "UTC"), "may be a proxy's"),
        (&portal.url, ("TZ", "UTC"), "may be a proxy's"),
    ] {
        assert_eq!(error(&call(&rig, google, &[variable]), cure)["retryable"], false);
        let doctor = Finished::of(&mut host(&rig, google, "auth doctor --check", &[variable]));
        let is_named = |line: &str| line.starts_with("network") && line.contains(cure);
        assert!(doctor.code == 1 && doctor.stdout.lines().any(is_named), "{doctor:#?}");
    }
    assert!(rig.google.requests().is_empty());
}

#[test]
fn a_refusal_that_is_not_googles_blames_neither_the_sign_in_nor_the_items_owner() {
    let rig = Rig::new();
    let refresh_token = rig.google.refresh_token_for(DEFAULT_EMAIL, &["gmail.readonly"]);
    let mut token = rig.google.client_file()["installed"].take();
    token["refresh_token"] = refresh_token.into();
    let token = rig.write("token.json", token.to_string());
    let variables = [("TOKEN_PATH", token.to_str().unwrap())];
    let run = || Finished::of(&mut host(&rig, rig.google.url(), "call gmail_get_profile", &variables));
    for method in ["oauth.token", "gmail.users.getProfile"] {
        let pages = [200, 302, 401, 403, 405, 407].map(Fault::html);
        for fault in pages.into_iter().chain([Fault::json_status(403, json!({"error": "Blocked by policy"}))])
        {
            rig.google.inject(fault.on(method));
            let error = error(&run(), "proxy");
            assert_eq!(
                (&error["category"], &error["retryable"]),
                (&json!("upstream"), &json!(false)),
                "{error}"
            );
        }
    }
    rig.google.inject(Fault::status(403, "forbidden", "No").on("gmail.users.getProfile"));
    assert!(!error(&run(), "Ask the owner").to_string().contains("proxy"));
}

#[test]
#[cfg(unix)]
fn the_server_answers_while_its_certificates_are_slow_to_read() {
    use std::io::Write;

    let rig = Rig::new();
    let company = Company::around(rig.google.url());
    let pipe = rig.directory("tls").join("ca.pem");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut command = rig.against(&company.open, &[]);
    command.env("GATEHOUSE_CA_FILE", &pipe).env("GATEHOUSE_ACCESS_TOKEN", rig.google.token());
    let mut server = gatehouse_harness::Host::start(&mut command);
    let call = server.begin_call("gmail_get_profile", json!({}));
    // This returns once the server has opened the pipe to read it.
    let mut writer = std::fs::File::options().write(true).open(&pipe).unwrap();
    assert_eq!(server.request("ping", json!({}))["result"], json!({}));
    writer.write_all(&std::fs::read(CA).unwrap()).unwrap();
    drop(writer);
    server.finish_call(call).ok();
}
