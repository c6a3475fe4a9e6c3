//! `config show` gives every setting in force, with its value and source.

use gatehouse_harness::{Finished, Rig, json};

const CONFIG: &str = "gatehouse/config/config.json";

struct Shown(Vec<[String; 3]>);

impl Shown {
    fn by(rig: &Rig, variables: &[(&str, &str)], flags: &str) -> Self {
        let line: Vec<_> = ["config", "show", "--json"].into_iter().chain(flags.split_whitespace()).collect();
        let finished = Finished::of(rig.signed_out(&line).envs(variables.iter().copied()));
        assert!(finished.code == 0 && !format!("{finished:?}").contains("hunter2"), "{finished:#?}");
        let rows = finished.json()["settings"].as_array().unwrap().clone();
        let cells = |row: &_| ["name", "value", "source"].map(|key| json!(row)[key].as_str().unwrap().into());
        Self(rows.iter().map(cells).collect())
    }

    /// Checks all the rows of one name, each written as `VALUE <- SOURCE`.
    #[track_caller]
    fn has(&self, name: &str, expected: &[&str]) {
        let rows = self.0.iter().filter(|row| row[0] == name);
        let rows: Vec<_> = rows.map(|[_, value, source]| format!("{value} <- {source}")).collect();
        assert_eq!(rows, expected, "{name} in {:#?}", self.0);
    }
}

#[test]
fn an_empty_home_shows_the_defaults_of_permissions_and_sign_in() {
    let rig = Rig::new();
    let shown = Shown::by(&rig, &[], "");
    for (name, value) in [
        ("--allow-write", "false"),
        ("--allow-gmail-send", "false"),
        ("--allow-delete", "false"),
        ("--assistant", "false"),
        ("--allow-tool", "all"),
        ("--allow-recipient", "anyone"),
        ("--confirm", "none"),
        ("--budget", "none"),
        ("--within", "everything"),
        ("--no-audit", "false"),
        ("--undo-keep", "7d"),
        ("--account", "none"),
        ("--client", "default"),
        ("--auth", "oauth"),
        ("--consent-timeout-seconds", "300"),
        ("GATEHOUSE_KEYRING_BACKEND", "keychain"),
        ("GATEHOUSE_KEYRING_SERVICE_NAME", "gatehouse"),
        ("GATEHOUSE_TIMEZONE", "UTC"),
    ] {
        shown.has(name, &[&format!("{value} <- default")]);
    }
    let table = Finished::of(&mut rig.signed_out(&["config", "show"])).ok();
    assert!(table.lines().any(|line| line.split_whitespace().eq(["--allow-share", "default", "false"])));
    assert_eq!(rig.home().read_dir().unwrap().count(), 0);
    assert!(rig.google.requests().is_empty());
}

#[test]
fn a_setting_that_is_given_has_no_default_row() {
    let rig = Rig::new();
    rig.write(
        CONFIG,
        "{gmail_no_send: true, undo_keep: '1d', default_timezone: 'Asia/Tokyo', keyring_backend: 'file'}",
    );
    let shown = Shown::by(&rig, &[("GOG_READONLY", "1"), ("ENABLED_TOOLS", "gmail")], "--budget write=1/day");
    for name in ["--gmail-no-send", "--undo-keep", "GATEHOUSE_TIMEZONE", "--readonly", "--include-tools"] {
        shown.has(name, &[]);
    }
    shown.has("--budget", &["write=1/day <- command line"]);
    assert!(!shown.0.iter().any(|[_, value, _]| value == "keychain"));
}

#[test]
fn a_configured_policy_shows_under_the_flags_names_with_each_level_of_guards() {
    let rig = Rig::new();
    let own = json!({"confirm": ["share"], "allow_recipients": ["ann@example.com"]});
    let policy = json!({
        "allow_tools": ["gmail"], "allow_write": true, "budgets": ["write=5/hour"],
        "accounts": {"me@example.com": own},
    });
    rig.write(CONFIG, json!({"version": 1, "mcp": policy}).to_string());
    let shown =
        Shown::by(&rig, &[], "--access-token hunter2 --account me@example.com --budget write=2/minute");
    shown.has("--allow-write", &["true <- global MCP policy"]);
    shown.has("--allow-share", &["false <- global MCP policy"]);
    shown.has("--allow-tool", &["gmail <- global MCP policy"]);
    shown.has("--budget", &["write=2/minute <- command line", "write=5/hour <- global MCP policy"]);
    shown.has("--confirm", &[r#"share <- MCP policy account "me@example.com""#]);
    shown.has("--allow-recipient", &[r#"ann@example.com <- MCP policy account "me@example.com""#]);
    shown.has("--auth", &["access_token <- an access token was given"]);
}

#[test]
fn a_gate_that_something_stricter_closes_is_shown_as_closed() {
    let rig = Rig::new();
    rig.write("cwd/strict.yaml", "name: strict\nallow: [gmail]\nlocked-flags: {readonly: true}");
    let shown = Shown::by(&rig, &[], "--allow-write --safety-profile strict.yaml");
    shown.has("--allow-write", &["true <- command line, overridden by --readonly", "false <- --readonly"]);
    shown.has("--readonly", &[r#"true <- safety profile "strict""#]);
}

#[test]
fn settings_that_would_stop_a_server_are_shown_with_the_reason() {
    let rig = Rig::new();
    rig.write(CONFIG, "{version: 1, mcp: {}}");
    let shown = Shown::by(&rig, &[], "--allow-write");
    assert!(shown.0.iter().any(|[name, _, source]| name == "mcp" && source.ends_with("config.json")));
    assert!(shown.0.iter().any(|[name, value, _]| name == "error" && value.contains("cannot widen")));
    let shown = Shown::by(&rig, &[("GATEHOUSE_SERVICE_ACCOUNT_KEY", "hunter2!")], "");
    assert!(shown.0.iter().any(|[name, value, _]| name == "error" && value.contains("not base64")));
}
