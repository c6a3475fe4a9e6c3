//! Each plugin in the docs is taken from its page, compiled, packed and run.

use std::path::Path;
use std::process::Command;

use gatehouse_harness::{ALLOW_ALL, Finished, Page, Rig, Site, json, packer};

use crate::blocks;

const GITHUB: &str = "https://api.github.com";

/// The target directory is that of the test of `plugin new`, so the SDK's dependencies are built once.
fn rust(rig: &Rig, wit: &str, code: &str) -> String {
    rig.run(&["plugin", "new", "sample"]).ok();
    rig.write("cwd/sample/wit/sample.wit", wit);
    rig.write("cwd/sample/src/lib.rs", code);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-plugin");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release", "--target", "wasm32-unknown-unknown"])
        .current_dir(rig.directory("cwd/sample"));
    Finished::of(cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target)).ok();
    target.join("wasm32-unknown-unknown/release/sample_plugin.wasm").display().to_string()
}

fn javascript(rig: &Rig, wit: &str, code: &str) -> String {
    rig.write("cwd/sample/wit/sample.wit", wit);
    rig.write("cwd/sample/wit/deps/gatehouse.wit", rig.run(&["plugin", "wit"]).ok());
    rig.write("cwd/sample.js", code);
    let mut compiler = Command::new(crate::here().join("node_modules/.bin/componentize-qjs"));
    compiler.args("--sync --wit sample/wit --js sample.js --output component.wasm".split(' '));
    Finished::of(compiler.current_dir(rig.directory("cwd"))).ok();
    "component.wasm".to_owned()
}

/// For a world that is shown without code. It compiles only if the world imports `http`.
fn code_for(rig: &Rig, wit: &str) -> String {
    let manifest = packer::describe(&rig.write("alone.wit", wit)).unwrap();
    let function = |tool: &packer::Tool| format!("{}() {{ http.fetch([]); }},", tool.export);
    let functions: String = manifest.tools.iter().map(function).collect();
    format!("import http from 'gatehouse:plugin/http@1.1.0'; export const tools = {{ {functions} }};")
}

#[test]
#[ignore = "needs cargo, a crate registry and Node"]
fn interop_each_plugin_in_the_docs_compiles_packs_and_runs() {
    let (blocks, mut called) = (blocks::all(), 0);
    let site = Site::start(|_| Page::Body(201, "{}".into()));
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.language == "wit") {
        println!("{}: {}", block.page, block.text);
        let (rig, wit) = (Rig::demo(), &block.text.replace(GITHUB, &site.url));
        let component = match blocks.get(index + 1) {
            Some(code) if code.language == "rust" => rust(&rig, wit, &code.text),
            Some(code) if code.language == "js" => {
                javascript(&rig, wit, &code.text.replace(GITHUB, &site.url))
            }
            _ => javascript(&rig, wit, &code_for(&rig, wit)),
        };
        rig.run(&["plugin", "pack", &component, "--wit", "sample/wit", "--output", "dist/sample.wasm"]).ok();
        let flags = ["--plugins", "dist", "--allow-unsigned", "--allow-origin", &site.url];
        let mut host = rig.start(&[ALLOW_ALL, &flags].concat());
        let offered = host.tool_names();
        if offered.contains(&"notes_star".to_owned()) {
            assert_eq!(
                host.call("notes_star", json!({"file_id": "demo-meeting-notes"})).ok()["starred"],
                true
            );
            called += 1;
        }
        if offered.contains(&"github_comment".to_owned()) {
            host.call(
                "github_comment",
                json!({"owner": "a", "repository": "b", "number": 7, "text": "Done"}),
            )
            .ok();
            assert_eq!(site.visits()[0].target, "/repos/a/b/issues/7/comments");
            called += 1;
        }
    }
    assert_eq!(called, 2);
}
