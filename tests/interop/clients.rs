//! MCP clients that others wrote.

use std::process::Command;

use gatehouse_harness::{Finished, Rig, Value, json, unmarked};

/// Gives `client` the variables of `server`.
pub fn sharing<'a>(client: &'a mut Command, server: &Command) -> &'a mut Command {
    client.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))))
}

fn id_of_first(rig: &Rig, kind: &str) -> Value {
    let query = json!({"q": format!("mimeType = 'application/vnd.google-apps.{kind}'")});
    rig.google.call("drive.files.list", query, Value::Null).unwrap()["files"][0]["id"].take()
}

#[test]
#[ignore = "needs Node"]
fn interop_the_typescript_sdk_reads_all_five_services_in_both_protocol_eras() {
    let rig = Rig::demo();
    let calls = json!([
        ["gmail_search", {"query": "in:inbox"}],
        ["drive_search", {"query": "trashed = false"}],
        ["docs_get", {"document_id": id_of_first(&rig, "document")}],
        ["sheets_read_range", {"spreadsheet_id": id_of_first(&rig, "spreadsheet"), "range": "A1:B2"}],
        ["calendar_events", {"days": 14}],
        ["drive_get", {"file_id": "missing"}],
    ]);
    let server = rig.command(&[]);
    for generation in ["1", "2"] {
        let mut client = crate::node();
        client.args(["sdk_client.ts", generation, &calls.to_string()]);
        client.arg(server.get_program()).args(server.get_args());
        let seen = unmarked(&Finished::of(sharing(&mut client, &server)).json());
        assert_eq!(seen["tools"], json!(rig.start(&[]).tool_names()));
        for (index, key) in ["messages", "files", "text", "values", "events"].iter().enumerate() {
            let found = &seen["results"][index]["structuredContent"]["stdout"][key];
            assert!(found.to_string().len() > 10, "{key}: {:#}", seen["results"][index]);
        }
        assert_eq!(seen["results"][5]["isError"], true);
    }
}

#[test]
#[ignore = "needs Node"]
fn interop_mcporter_lists_and_calls_tools() {
    let rig = Rig::demo();
    let server = rig.command(&[]);
    let arguments: Vec<_> = server.get_args().map(|argument| argument.to_str()).collect();
    let entry = json!({"command": server.get_program().to_str(), "args": arguments});
    let config =
        rig.write("mcporter.json", json!({"mcpServers": {"gatehouse": entry}, "imports": []}).to_string());
    let mcporter = |arguments: &[&str]| {
        let mut mcporter = Command::new(crate::here().join("node_modules/.bin/mcporter"));
        Finished::of(sharing(mcporter.arg("--config").arg(&config).args(arguments), &server)).ok()
    };
    let listing = mcporter(&["list", "gatehouse"]);
    assert!(["gmail_search", "docs_get", "calendar_events"].iter().all(|name| listing.contains(name)));
    let called = mcporter(&["call", "gatehouse.gmail_search", "query=in:inbox", "max=2", "--output", "json"]);
    assert_eq!(called.parse::<Value>().unwrap()["stdout"]["messages"].as_array().unwrap().len(), 2);
}
