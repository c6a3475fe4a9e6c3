use std::fs;

use gatehouse_harness::{Finished, Rig, plugins};

use crate::Shop;

const TASKS_WIT: &str = include_str!("../../plugins/examples/tasks/wit/tasks.wit");

#[test]
fn a_signature_verifies_under_its_key_and_for_its_bytes_only() {
    let shop = Shop::new();
    shop.publish("author", |_| {});
    assert!(
        shop.run("plugin verify dist/tasks.wasm --key author.pub").ok().starts_with("tasks 1.0.0 is signed")
    );
    shop.run("plugin verify dist/tasks.wasm --key stranger.pub").fails(2, "it is signed with the key");
    shop.0.write(
        "cwd/dist/tasks.wasm",
        plugins::repacked(plugins::TASKS, |manifest| manifest.tools[0].saves = true),
    );
    shop.run("plugin verify dist/tasks.wasm --key author.pub").fails(2, "altered");
}

#[test]
fn keys_and_signatures_survive_a_windows_editor() {
    let shop = Shop::new();
    shop.publish("author", |_| {});
    for name in ["author.pub", "dist/tasks.wasm.minisig"] {
        let path = shop.0.directory("cwd").join(name);
        fs::write(&path, format!("\u{feff}{}\r\n", fs::read_to_string(&path).unwrap().replace('\n', "\r\n")))
            .unwrap();
    }
    shop.run("plugin verify dist/tasks.wasm --key author.pub").ok();
}

#[test]
fn a_secret_key_has_a_password_unless_told_otherwise_and_is_never_replaced() {
    let shop = Shop::new();
    shop.publish("author", |_| {});
    let with_password = |line: &str, password| {
        let mut command = shop.0.command(&line.split(' ').collect::<Vec<_>>());
        Finished::of(command.env("GATEHOUSE_SIGNING_PASSWORD", password))
    };
    shop.run("plugin keygen locked").fails(2, "GATEHOUSE_SIGNING_PASSWORD");
    with_password("plugin keygen locked", "right").ok();
    with_password("plugin keygen locked", "right").fails(2, "exists already");
    with_password("plugin sign dist/tasks.wasm --key locked.key", "wrong").fails(2, "password");
    with_password("plugin sign dist/tasks.wasm --key locked.pub", "right").fails(2, "it is a public key");
    with_password("plugin sign dist/tasks.wasm --key locked.key", "right").ok();
    shop.run("plugin verify dist/tasks.wasm --key locked.pub").ok();
}

#[test]
fn packing_points_at_the_wit_line_and_catches_a_component_that_differs() {
    let rig = Rig::new();
    rig.write("cwd/component.wasm", plugins::TASKS);
    rig.run(&["plugin", "pack", "component.wasm"]).fails(2, "name its WIT with --wit");
    let pack = |from: &str, to: &str| {
        rig.write("cwd/wit/tasks.wit", TASKS_WIT.replacen(from, to, 1));
        rig.run(&["plugin", "pack", "component.wasm"])
    };
    pack("@min", "@least").fails(2, "tasks.wit:15:");
    pack("tasks.tasks.list", "drive.revisions.update").fails(2, "tasks.wit:21:");
    pack("@uses tasks.tasks.list", "@web GET https://example.com").fails(2, "tasks.wit:21:");
    for default in ["@default 200", "@default \"many\""] {
        let packed = pack("@default 20", default);
        packed.fails(2, "tasks.wit:21:");
        packed.fails(2, "the default of \"max\" does not fit it");
    }
    pack("max: u32", "max: u64").fails(2, "the manifest of tasks_list does not match");
    assert!(!rig.directory("cwd").join("tasks.wasm").exists());
    pack("List tasks.", "List to-dos.").ok();
    assert!(rig.run(&["plugin", "inspect", "tasks.wasm"]).ok().contains("tells the model: List to-dos."));
}

#[test]
fn an_exported_built_in_needs_no_signature_until_it_is_changed() {
    let rig = Rig::new();
    rig.run(&["plugin", "export", "out"]).ok();
    assert_eq!(fs::read_dir(rig.directory("cwd/out")).unwrap().count(), 5);
    assert_eq!(rig.run(&["--list-tools", "--plugins", "out"]).ok(), rig.run(&["--list-tools"]).ok());
    let gmail = fs::read(rig.directory("cwd/out").join("gmail.wasm")).unwrap();
    rig.write("cwd/out/gmail.wasm", plugins::repacked(&gmail, |manifest| manifest.version = "9.0.0".into()));
    rig.run(&["--list-tools", "--plugins", "out"]).fails(2, "not signed");
    rig.run(&["--list-tools", "--plugins", "out", "--allow-unsigned"]).fails(2, "the name gmail is taken");
}

#[test]
fn a_key_can_be_made_in_a_new_directory() {
    let rig = Rig::new();
    rig.run(&["plugin", "keygen", "keys/author", "--no-password"]).ok();
    assert!(rig.directory("cwd").join("keys/author.key").is_file());
}

#[test]
fn a_new_project_needs_a_usable_name_and_an_empty_place() {
    let rig = Rig::new();
    for (name, phrase) in [("My-Notes", "one lower-case word"), ("drive", "is taken"), ("type", "keyword")] {
        rig.run(&["plugin", "new", name]).fails(2, phrase);
    }
    assert!(rig.run(&["plugin", "new", "notes"]).ok().contains("host plugin pack"));
    rig.run(&["plugin", "new", "notes"]).fails(2, "exists already");
}

#[test]
fn the_next_steps_name_this_program_and_not_the_dns_tool() {
    let rig = Rig::new();
    let steps = Finished::of(rig.command(&["plugin", "new", "notes"]).env("PATH", rig.directory("bin"))).ok();
    assert!(steps.contains(" plugin pack ") && !steps.contains("\ngatehouse "), "{steps}");
}
