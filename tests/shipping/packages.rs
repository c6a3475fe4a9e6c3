//! What the program does for its packages. `tests/interop/package.rs` installs the real ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gatehouse_harness::{Finished, Host, Rig, Value, binary, json};

fn placed_in(directory: &Path) -> PathBuf {
    let program = directory.join("gatehouse").with_extension(std::env::consts::EXE_EXTENSION);
    fs::hard_link(binary(), &program).or_else(|_| fs::copy(binary(), &program).map(drop)).unwrap();
    program
}

/// `program` with the rig's settings, and only `directory` on its `PATH`.
fn started(rig: &Rig, program: &Path, directory: &Path, arguments: &[&str]) -> Command {
    let (usual, mut command) = (rig.command(arguments), Command::new(program));
    command.env_clear().envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("PATH", directory).args(usual.get_args());
    command
}

#[test]
fn the_registry_entry_has_cargos_version_and_keeps_the_registrys_limits() {
    let server: Value = include_str!("../../server.json").parse().unwrap();
    let packages = server["packages"].as_array().unwrap();
    assert_eq!(packages.len(), 2);
    for versioned in packages.iter().chain([&server]) {
        assert_eq!(versioned["version"], env!("CARGO_PKG_VERSION"));
    }
    assert!(server["description"].as_str().unwrap().chars().count() <= 100);
    assert_eq!(server["name"].as_str().unwrap().split('/').count(), 2);
}

#[test]
fn the_registry_entry_only_reads_until_its_user_turns_on_the_assistant() {
    let (rig, server) = (Rig::new(), include_str!("../../server.json").parse::<Value>().unwrap());
    for package in server["packages"].as_array().unwrap() {
        let given = package["packageArguments"].as_array().unwrap();
        let default = given[1]["variables"]["assistant"]["default"].as_str().unwrap();
        for (choice, writes) in [(default, false), ("true", true)] {
            let words = given.iter().map(|it| it["value"].as_str().unwrap().replace("{assistant}", choice));
            // Which tools are offered shows only in the whole list.
            let listed = Finished::of(rig.command(&["--list-tools"]).args(words.filter(|it| it != "--lean")));
            assert_eq!(listed.tool_names().contains(&"docs_write".into()), writes);
        }
    }
}

#[test]
fn an_entry_made_from_a_cache_outlives_the_cache_and_replaces_an_older_copy() {
    let rig = Rig::new();
    let copy = rig.write(&format!("gatehouse/data/bin/gatehouse{}", std::env::consts::EXE_SUFFIX), "older");
    for cache in ["uv/archive-v0/a1/bin", "npm/_npx/b2/node_modules/gatehouse-workspace"] {
        let cache = rig.directory(cache);
        let printed = Finished::of(&mut started(&rig, &placed_in(&cache), &cache, &["setup", "cursor"]));
        assert_eq!(
            PathBuf::from(printed.json()["mcpServers"]["gatehouse"]["command"].as_str().unwrap()),
            copy
        );
        assert!(printed.stderr.contains("uses a copy"), "{printed:#?}");
        fs::remove_dir_all(&cache).unwrap();
        assert!(
            Host::start(&mut started(&rig, &copy, &cache, &[])).tool_names().contains(&"docs_get".into())
        );
    }
}

#[test]
fn an_installed_program_is_not_copied() {
    let rig = Rig::new();
    let directory = rig.directory("archive-videos");
    let program = placed_in(&directory);
    let printed = Finished::of(&mut started(&rig, &program, &directory, &["setup", "cursor"])).json();
    assert_eq!(printed["mcpServers"]["gatehouse"]["command"], json!(program));
    assert!(!rig.home().join("data/bin").exists());
}

#[test]
fn without_a_place_for_the_copy_no_entry_is_written() {
    let rig = Rig::new();
    rig.write("gatehouse/data/bin", "a file in the way");
    let (cache, file) = (rig.directory("_npx"), rig.directory("cwd").join("client.json"));
    let arguments = ["setup", "cursor", "--write", "--file", file.to_str().unwrap()];
    Finished::of(&mut started(&rig, &placed_in(&cache), &cache, &arguments))
        .fails(2, "cannot copy this program");
    assert!(!file.exists());
}

#[test]
fn a_message_gives_the_path_when_only_a_runner_put_the_name_on_the_path() {
    let rig = Rig::new();
    for (place, is_typeable) in [("bin", true), ("archive-v0/a1/bin", false), ("node_modules/.bin", false)] {
        let directory = rig.directory(place);
        let mut command = started(&rig, &placed_in(&directory), &directory, &["plugin", "remove", "tasks"]);
        let said = Finished::of(&mut command).stderr;
        assert!(said.contains(" plugin list`"), "{said}");
        assert_eq!(said.contains("`gatehouse plugin list`"), is_typeable, "{said}");
    }
}
