//! The official MCP conformance suite.

use std::process::Command;
use std::time::Duration;

use gatehouse_harness::http::Served;
use gatehouse_harness::{Finished, Rig, json, plugins};

/// The suite needs Node 22. Where `node` is older, one is installed in `.node`.
fn suite() -> Command {
    let own = crate::here().join(".node/bin/node");
    let mut node = Command::new(if own.exists() { own } else { "node".into() });
    node.current_dir(crate::here()).arg("node_modules/@modelcontextprotocol/conformance/dist/index.js");
    node
}

/// The probe, under the names of the suite's fixtures.
fn fixtures() -> Vec<u8> {
    let names = [("context", "simple_text"), ("panic", "error_handling"), ("pace", "tool_with_progress")];
    plugins::repacked(plugins::BARE_PROBE, |manifest| {
        manifest.name = "test".into();
        for tool in &mut manifest.tools {
            let fixture = names.iter().find(|(export, _)| *export == tool.export);
            let name = fixture.map_or(tool.export.as_str(), |(_, name)| name);
            (tool.name, tool.command) = (format!("test_{name}"), format!("test.{name}"));
        }
    })
}

#[test]
#[ignore = "needs Node"]
fn interop_the_conformance_suite_passes_but_for_the_listed_scenarios() {
    let rig = Rig::new();
    let server =
        Served::start(&mut rig.command(&rig.loading(&fixtures(), &["serve", "--listen", "127.0.0.1:0"])));
    // The plugin is compiled now, outside the suite's time limits.
    server.mcp("").call("test_simple_text", json!({})).ok();
    // Reports that come close together are merged.
    rig.google.set_delay(Duration::from_secs(1));
    let url = format!("http://{}/mcp", server.address);
    for revision in ["2025-11-25", "2026-07-28"] {
        let baseline = format!("conformance-{revision}.yaml");
        let arguments =
            ["server", "--url", &url, "--requirements", revision, "--expected-failures", &baseline];
        Finished::of(suite().args(arguments)).ok();
    }
}

#[test]
#[ignore = "needs Node"]
fn interop_the_conformance_suite_accepts_the_authorization_servers_metadata() {
    let rig = Rig::new();
    let (_server, base) = crate::team::on_loopback(&rig);
    let scenario = "authorization-server-metadata-endpoint";
    Finished::of(suite().args(["authorization", "--url", &base, "--scenario", scenario])).ok();
}
