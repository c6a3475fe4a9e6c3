//! The samples in the docs are read from their pages and tried. tests/interop/samples.rs compiles the plugins.

use gatehouse_harness::{Rig, Value, packer};

use crate::blocks::{self, Block};

/// Commands, output, and other programs' settings.
const NOT_BUILT: [&str; 12] = [
    "",
    "sh",
    "console",
    "powershell",
    "text",
    "diff",
    "markdown",
    "toml",
    "yaml",
    "ini",
    "nginx",
    "dockerfile",
];

/// A JSON sample with one of these at the top is a `config.json`.
const CONFIG_KEYS: [&str; 6] =
    ["version", "mcp", "with", "gmail_no_send", "no_send_accounts", "account_aliases"];

/// Starts with nothing on stderr, so that an unknown key fails too.
#[track_caller]
fn loads(rig: &Rig, block: &Block, flags: &[&str]) {
    let listed = rig.run(&[&["--list-tools"], flags].concat());
    assert!(listed.code == 0 && listed.stderr.is_empty(), "{block:#?}\n{}", listed.stderr);
}

#[test]
fn each_sample_parses_and_each_config_and_profile_loads() {
    let (mut worlds, mut configs, mut profiles) = (0, 0, 0);
    let blocks = blocks::all();
    for (index, block) in blocks.iter().enumerate() {
        match block.language.as_str() {
            "wit" => {
                let rig = Rig::new();
                let described = packer::describe(&rig.write("sample.wit", &block.text));
                assert!(
                    !described.unwrap_or_else(|error| panic!("{}: {error:#}", block.page)).tools.is_empty()
                );
                worlds += 1;
            }
            "rust" | "js" => {
                assert_eq!(
                    blocks[index - 1].language,
                    "wit",
                    "code is built with the WIT before it: {block:#?}"
                );
            }
            "json" | "json5" => {
                let value: Value = match block.language.as_str() {
                    "json" => serde_json::from_str(&block.text).unwrap_or_else(|_| panic!("{block:#?}")),
                    _ => json5::from_str(&block.text).unwrap_or_else(|_| panic!("{block:#?}")),
                };
                if block.language == "json5" || CONFIG_KEYS.iter().any(|key| value.get(key).is_some()) {
                    let rig = Rig::new();
                    rig.write("gatehouse/config/config.json", &block.text);
                    loads(&rig, block, &[]);
                    configs += 1;
                }
            }
            "yaml" if block.text.starts_with("name:") => {
                let rig = Rig::new();
                rig.write("cwd/profile.yaml", &block.text);
                loads(&rig, block, &["--safety-profile", "profile.yaml"]);
                profiles += 1;
            }
            other => assert!(NOT_BUILT.contains(&other), "nothing builds this language yet: {block:#?}"),
        }
    }
    assert!(worlds >= 3 && configs >= 2 && profiles >= 1);
}
