//! Plugins made with real toolchains, and signatures shared with the stock `minisign`.

use std::fs;
use std::path::Path;
use std::process::Command;

use gatehouse_harness::{Finished, Page, Rig, Site, json, plugins};

fn host(rig: &Rig, line: &str) -> String {
    rig.run(&line.split(' ').collect::<Vec<_>>()).ok()
}

fn tool(rig: &Rig, program: impl AsRef<Path>, line: &str) -> Finished {
    Finished::of(Command::new(program.as_ref()).args(line.split(' ')).current_dir(rig.directory("cwd")))
}

fn sign_and_install(rig: &Rig, name: &str) {
    host(rig, "plugin keygen author --no-password");
    host(rig, &format!("plugin sign {name}.wasm --key author.key"));
    host(rig, &format!("plugin install {name}.wasm --key author.pub --yes"));
}

#[test]
#[ignore = "needs cargo and a crate registry"]
fn interop_a_new_plugin_builds_packs_signs_installs_and_runs() {
    let rig = Rig::demo();
    host(&rig, "plugin new notes");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-plugin");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release", "--target", "wasm32-unknown-unknown"])
        .current_dir(rig.directory("cwd/notes"));
    Finished::of(cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target)).ok();
    let component = target.join("wasm32-unknown-unknown/release/notes_plugin.wasm");
    rig.run(&["plugin", "pack", component.to_str().unwrap(), "--wit", "notes/wit"]).ok();
    sign_and_install(&rig, "notes");
    let found = rig.start(&[]).call("notes_recent_files", json!({"max": 2})).ok();
    assert_eq!(found["files"].as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs Node"]
fn interop_the_javascript_example_reads_and_writes_its_web_api() {
    let rig = Rig::new();
    let site = Site::start(|visit| match (&*visit.verb, &*visit.target) {
        ("GET", "/repos/acme/tools/issues?page=1") => {
            Page::Body(200, r#"[{"number": 7, "title": "Café 語"}]"#.into())
        }
        ("POST", "/repos/acme/tools/issues/7/comments") => Page::Body(201, r#"{"id": 1}"#.into()),
        _ => Page::Body(404, "No such repository".into()),
    });
    for file in ["github.js", "wit/github.wit"] {
        let source =
            fs::read_to_string(crate::here().join("../../plugins/examples/github").join(file)).unwrap();
        rig.write(&format!("cwd/{file}"), source.replace("https://api.github.com", &site.url));
    }
    rig.write("cwd/wit/deps/gatehouse.wit", host(&rig, "plugin wit"));
    let compiler = crate::here().join("node_modules/.bin/componentize-qjs");
    tool(&rig, compiler, "--sync --wit wit --js github.js --output component.wasm").ok();
    host(&rig, "plugin pack component.wasm");
    sign_and_install(&rig, "github");

    let mut server = rig.start(&["--allow-write", "--allow-notify", "--allow-origin", &site.url]);
    let found = server.call("github_issues", json!({"owner": "acme", "repository": "tools"})).ok();
    assert_eq!(found, json!({"issues": [{"number": 7, "title": "Café 語"}]}));
    server
        .call("github_issues", json!({"owner": "acme", "repository": "gone"}))
        .fails(5, "No such repository");
    server
        .call("github_comment", json!({"owner": "acme", "repository": "tools", "number": 7, "text": "Done"}))
        .ok();
    assert_eq!(site.visits().pop().unwrap().body, r#"{"body":"Done"}"#);
}

#[test]
#[ignore = "needs minisign"]
fn interop_minisign_verifies_ours_and_we_verify_its() {
    let rig = Rig::new();
    rig.write("cwd/tasks.wasm", plugins::TASKS);
    host(&rig, "plugin keygen ours --no-password");
    tool(&rig, "minisign", "-G -W -p its.pub -s its.key").ok();
    for key in ["ours", "its"] {
        host(&rig, &format!("plugin sign tasks.wasm --key {key}.key"));
        tool(&rig, "minisign", &format!("-V -p {key}.pub -m tasks.wasm")).ok();
        tool(&rig, "minisign", &format!("-S -s {key}.key -m tasks.wasm")).ok();
        host(&rig, &format!("plugin verify tasks.wasm --key {key}.pub"));
    }
    tool(&rig, "minisign", "-V -p ours.pub -m tasks.wasm").fails(1, "key id");
}
