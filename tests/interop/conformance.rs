//! The official MCP conformance suite.

use std::process::Command;

use gatehouse_harness::http::Served;
use gatehouse_harness::{Finished, Rig};

/// The suite needs Node 22. Where `node` is older, one is installed in `.node`.
fn suite() -> Command {
    let own = crate::here().join(".node/bin/node");
    let mut node = Command::new(if own.exists() { own } else { "node".into() });
    node.current_dir(crate::here()).arg("node_modules/@modelcontextprotocol/conformance/dist/index.js");
    node
}

#[test]
#[ignore = "needs Node"]
fn interop_the_conformance_suite_passes_but_for_the_listed_scenarios() {
    let rig = Rig::new();
    let server = Served::start(&mut rig.command(&["serve", "--listen", "127.0.0.1:0"]));
    let url = format!("http://{}/mcp", server.address);
    for revision in ["2025-11-25", "2026-07-28"] {
        let baseline = format!("conformance-{revision}.yaml");
        let arguments =
            ["server", "--url", &url, "--requirements", revision, "--expected-failures", &baseline];
        Finished::of(suite().args(arguments)).ok();
    }
}
