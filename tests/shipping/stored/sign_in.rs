//! Config, sign-ins, the vault and the trust store of release 0.1.0.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use base64::prelude::*;
use gatehouse_auth::SealingKey;
use gatehouse_harness::packer::WebRule;
use gatehouse_harness::{Finished, Host, Rig, Value, json, plugins};

use super::fixture::Fixture;
use super::{ANN, BO, host};

fn configured() -> Rig {
    let rig = Rig::new();
    for name in ["config.json", ".env", "profile.yaml"] {
        Fixture("0.1.0/config").place(&rig, name, "gatehouse/config");
    }
    rig
}

#[test]
fn every_key_of_the_config_is_read_and_its_tools_are_still_offered() {
    let rig = configured();
    let shown = rig.run(&["config", "show", "--json"]);
    assert_eq!(shown.stderr, "");
    let rows = shown.json()["settings"].as_array().unwrap().clone();
    let from = |file| rows.iter().filter(|row| row["source"].as_str().unwrap().ends_with(file)).count();
    assert_eq!([from("config.json"), from(".env")], [10, 3]);

    let offered =
        rig.run(&["--list-tools", "--safety-profile", "../gatehouse/config/profile.yaml"]).tool_names();
    for name in Fixture("0.1.0/config").json("tools.json").as_array().unwrap() {
        assert!(offered.iter().any(|tool| tool == name), "{name} in {offered:?}");
    }
}

#[test]
fn the_limits_in_the_config_still_hold() {
    let rig = configured();
    let mail = |to| json!({"to": to, "subject": "Hi", "body": "Hello"});
    rig.start(&["--account", "quiet"]).call("gmail_send_message", mail(ANN)).fails(2, "config no-send");
    let mut profiled = rig.start(&["--safety-profile", "../gatehouse/config/profile.yaml"]);
    profiled.call("gmail_send_message", mail(ANN)).fails(2, "triage");
    let mut server = rig.start(&[]);
    server.call("drive_search", json!({})).not_offered();
    server.call("gmail_send_message", mail(BO)).fails(2, "recipient limit");
    server.call("gmail_send_message", mail(ANN)).ok();
    server.call("gmail_send_message", mail(ANN)).fails(7, "write=1/hour");
    assert_eq!(rig.google.writes()[0].header("x-goog-user-project"), Some("made-up-project"));
}

#[test]
fn each_sign_in_refreshes_reads_and_survives_being_written_again() {
    let (rig, fixture) = (Rig::new(), Fixture("0.1.0/sign-ins"));
    fixture.place(&rig, "sign-ins.json", "gatehouse/data/auth");
    fixture.restore_google(&rig);
    // Each refresh now replaces the token, so the second round reads what this release wrote.
    rig.google.with_oauth(|oauth| oauth.rotate_refresh_tokens = true);
    for (flags, mailbox) in [("", ANN), ("--account office", BO), ("--client work", BO), ("", ANN)] {
        let profile = Finished::of(&mut host(&rig, &format!("{flags} call gmail_get_profile"))).json();
        assert_eq!(profile["stdout"]["emailAddress"], mailbox, "{profile:#}");
    }
    assert_eq!(rig.google.requests_to("oauth.token").len(), 4);
}

#[test]
fn config_show_tells_the_stored_account_and_client_without_the_password() {
    let rig = Rig::new();
    Fixture("0.1.0/sign-ins").place(&rig, "sign-ins.json", "gatehouse/data/auth");
    let says = |line: &str, expected: &[&str]| {
        let shown = Finished::of(host(&rig, line).env_remove("GATEHOUSE_KEYRING_PASSWORD")).ok();
        let rows: Vec<_> =
            shown.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        assert!(expected.iter().all(|row| rows.contains(&row.to_string())), "{shown}");
        assert!(!shown.contains("emulated-client-secret"));
    };
    says("config show", &["--account the default account of client default ann@example.com"]);
    says(
        "config show",
        &["token store where the sign-in was stored; only a new one follows the setting file"],
    );
    says("config show --account office", &["--client the account's only sign-in uses it work"]);
    let several = "config show --accounts office,ann@example.com";
    says(several, &["--client the account's only sign-in uses it, for bo@example.org work"]);
    assert!(rig.google.requests().is_empty());
}

#[test]
fn the_vault_gives_a_plugin_its_api_key_and_the_authors_key_still_signs() {
    let (rig, fixture) = (Rig::new(), Fixture("0.1.0/vault"));
    // The fixture's port may be busy. Its origin is part of what is sealed, so the key is sealed again for a free one.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (stored, origin) = ("http://127.0.0.1:28417", format!("http://{}", listener.local_addr().unwrap()));
    let owner = |origin: &str| format!("plugin:probe:{origin}");
    let mut index = fixture.json("sign-ins.json");
    let secret = &mut index["secrets"][owner(stored)];
    let [salt, sealed] =
        ["salt", "sealed"].map(|it| BASE64_STANDARD.decode(secret[it].as_str().unwrap()).unwrap());
    let key = SealingKey::from_password("fixture", &salt.try_into().unwrap());
    let plain =
        String::from_utf8(key.open(&owner(stored), &sealed).unwrap()).unwrap().replace(stored, &origin);
    secret["sealed"] = BASE64_STANDARD.encode(key.seal(&owner(&origin), plain.as_bytes())).into();
    for (path, json) in [("auth/sign-ins.json", index), ("plugins/trust.json", fixture.json("trust.json"))] {
        rig.write(&format!("gatehouse/data/{path}"), json.to_string().replace(stored, &origin));
    }
    fixture.place(&rig, "author.key", "cwd");
    fixture.place(&rig, "author.pub", "cwd");
    let rule = WebRule { method: "GET".into(), url: format!("{origin}/v1/*") };
    rig.write("cwd/probe.wasm", plugins::probe_sending(|tool| tool.web = vec![rule]));
    for line in ["sign probe.wasm --key author.key", "install probe.wasm --key author.pub --yes"] {
        Finished::of(&mut host(&rig, &format!("plugin {line}"))).ok();
    }

    let site = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").unwrap();
        head
    });
    let mut command = host(&rig, &format!("--access-token none --allow-origin {origin}"));
    Host::start(&mut command).probe(&json!({"url": format!("{origin}/v1/a")})).ok();
    assert!(site.join().unwrap().contains(&"x-key: made-up-api-key".to_owned()));
}

#[test]
fn what_was_revoked_stays_revoked_and_a_pinned_key_stays_pinned() {
    let (rig, fixture) = (Rig::new(), Fixture("0.1.0/trust"));
    let store = fixture.place(&rig, "trust.json", "gatehouse/data/plugins");
    for name in ["author.pub", "revoked.pub", "tasks.wasm.minisig"] {
        fixture.place(&rig, name, "cwd");
    }
    Fixture("0.1.0/plugins").place(&rig, "tasks.wasm", "cwd");
    let plugin = |line: &str| Finished::of(&mut host(&rig, &format!("plugin {line}")));
    let install = || plugin("install tasks.wasm --key revoked.pub --yes");

    plugin("trust tasks --key revoked.pub").fails(2, "is revoked");
    plugin("revoke --undo --key revoked.pub").ok();
    install().fails(2, "this file is revoked");
    plugin("revoke --undo --file tasks.wasm").ok();
    install().ok();
    plugin("trust notes --key revoked.pub").fails(2, "pinned to another key");
    let now: Value = serde_json::from_slice(&fs::read(store).unwrap()).unwrap();
    assert_eq!(now["plugins"]["notes"], fixture.json("trust.json")["plugins"]["notes"]);
}
