//! What stops the server at start-up, each with gog's phrase.

use gatehouse_harness::{Finished, Rig};

use crate::{OUR_CONFIG, offered, words};

/// Serving and `--list-tools` refuse alike, and print nothing on stdout.
#[track_caller]
fn refuses(rig: &Rig, line: &str, code: i32, phrase: &str) {
    for line in [line, &format!("{line} --list-tools")] {
        let finished = Finished::of(&mut rig.signed_out(&words(line)));
        finished.fails(code, phrase);
        assert_eq!(finished.stdout, "");
    }
}

#[test]
fn a_bad_command_line_is_refused() {
    let rig = Rig::new();
    for (line, phrase) in [
        ("--enable-commands , mcp", "must contain at least one command or be empty"),
        ("--enable-commands-exact ,, mcp", "must contain at least one command or be empty"),
        ("--disable-commands , mcp", "must contain at least one command or be empty"),
        ("--enable-commands gmail mcp", "command \"mcp\" is not enabled"),
        ("--enable-commands-exact docs.cat mcp", "command \"mcp\" is not enabled"),
        ("--disable-commands MCP mcp", "command \"mcp\" is disabled"),
        ("--enable-commands mcp --disable-commands * mcp", "command \"mcp\" is disabled"),
        ("mcp --timeout-seconds 0", "--timeout-seconds must be greater than zero"),
        ("mcp --max-output-bytes -1", "--max-output-bytes must be greater than zero"),
        ("mcp --allow-tool=", "--allow-tool must contain at least one selector"),
        ("mcp --allow-tool ,", "--allow-tool must contain at least one selector"),
        ("mcp --allow-gmail-send", "require --allow-write"),
        ("mcp --allow-gmail-delete", "require --allow-write"),
        ("--allow-share", "require --allow-write"),
        ("mcp --allow-tool write", "no MCP tools enabled"),
        ("mcp --allow-tool drive_list_drives", "unless --all-tools is given"),
        ("--json --plain mcp", "cannot be used with"),
        ("--home relative mcp", "path must be absolute"),
        ("--allow-tool Gmail", "selector \"Gmail\" matches no tool; did you mean gmail?"),
        ("--include-tools get_sheet_formulas", "here that is sheets_read_range"),
        ("--services gmail,chat", "the services are calendar, docs, drive, gmail, sheets"),
        ("--safety-profile strict", "the presets are readonly, agent-safe and full"),
        ("--disable-commands drive.share", "\"drive.share\" matches no command"),
    ] {
        refuses(&rig, line, 2, phrase);
    }
}

#[test]
fn a_bad_policy_is_refused_even_if_it_is_not_the_one_in_use() {
    let rig = Rig::new();
    for (policy, phrase) in [
        ("{allow_tools: []}", "allow_tools must contain at least one selector"),
        ("{allow_tools: [' , ']}", "allow_tools must contain at least one selector"),
        ("{allow_write: true}", "allow_write requires an explicit allow_tools list"),
        ("{allow_gmail_send: true}", "allow_gmail_send and the other gates require allow_write"),
        ("{allow_gmail_delete: true}", "allow_gmail_delete and the other gates require allow_write"),
        ("{allow_tools: ['gmial']}", "allow_tools selector \"gmial\" matches no tool"),
        ("{allow_tool: ['gmail']}", "unknown field `allow_tool`"),
        ("{allow_write: 'no'}", "invalid type"),
    ] {
        rig.write(OUR_CONFIG, format!("{{mcp: {policy}}}"));
        refuses(&rig, "mcp", 2, &format!("global MCP policy: {phrase}"));
        rig.write(OUR_CONFIG, format!("{{mcp: {{accounts: {{'b@x.test': {policy}}}}}}}"));
        refuses(&rig, "--access-token t mcp", 2, &format!("MCP policy account \"b@x.test\": {phrase}"));
    }
}

#[test]
fn a_bad_config_is_refused() {
    let rig = Rig::new();
    for (config, line, code, phrase) in [
        ("{mcp: ", "mcp", 1, "parse config"),
        ("[]", "mcp", 1, "parse config"),
        (&"{a:".repeat(100_000), "mcp", 1, "nests more than 64 levels"),
        ("{gmail_no_send: 'yes'}", "mcp", 1, "gmail_no_send: invalid type"),
        ("{allow_recipients: ['@x.test']}", "mcp", 1, "allow_recipients belongs inside the mcp block"),
        ("{accounts: {'a@x.test': {}}}", "mcp", 1, "accounts belongs inside the mcp block"),
        ("{mcp: {confirm: ['write'], confirm: []}}", "mcp", 1, "\"confirm\" stands twice"),
        ("{mcp: {accounts: {work: {}}}}", "--access-token t mcp", 2, "would match nobody"),
        ("{version: 2}", "mcp", 1, "upgrade Gatehouse"),
        ("{default_timezone: 'Mars/Base'}", "mcp", 2, "Europe/Berlin"),
        ("{mcp: {accounts: {'a@x.test': {}}}}", "mcp", 2, "resolve account for MCP policy"),
        ("{mcp: {accounts: {' ': {}}}}", "--access-token t mcp", 2, "MCP policy account must not be empty"),
        (
            "{mcp: {accounts: {'a@x.test': {}, ' A@x.test': {}}}}",
            "--access-token t mcp",
            2,
            "duplicate MCP policy accounts",
        ),
    ] {
        rig.write(OUR_CONFIG, config);
        refuses(&rig, line, code, phrase);
    }
    let rig = Rig::new();
    rig.directory(OUR_CONFIG);
    refuses(&rig, "mcp", 1, "read config");
}

#[test]
fn a_flag_cannot_widen_a_configured_policy() {
    let rig = Rig::new();
    rig.write(OUR_CONFIG, "{mcp: {}}");
    refuses(&rig, "mcp --allow-write", 2, "--allow-write cannot widen the configured MCP policy");
    rig.write(OUR_CONFIG, "{mcp: {allow_tools: ['all'], allow_write: true}}");
    for gate in ["gmail-send", "gmail-delete", "share", "delete", "notify"] {
        let flag = format!("--allow-{gate}");
        refuses(
            &rig,
            &format!("--allow-write {flag}"),
            2,
            &format!("{flag} cannot widen the configured MCP policy"),
        );
    }
    assert_eq!(offered(&rig, "mcp --allow-write").len(), 23);
}

#[test]
fn an_idle_list_entry_is_only_a_warning_among_gogs_tools() {
    let finished =
        Rig::new().run(&words("--disable-commands drive.share --enable-commands mcp,chat mcp --list-tools"));
    assert!(
        finished.stderr.contains("\"drive.share\" matches no")
            && finished.stderr.contains("\"chat\" matches no")
    );
    assert_eq!(finished.tool_names().len(), 11);
}
