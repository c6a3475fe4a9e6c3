use std::fs;

use gatehouse_harness::packer::{Manifest, Type};
use gatehouse_harness::{ALLOW_ALL, json, plugins};

use crate::Shop;

impl Shop {
    /// Listing fails with the file's name and `phrases`; a server says the same and goes on without it.
    fn refuses(&self, flags: &[&str], phrases: [&str; 2]) {
        let listing = self.0.run(&[flags, &["--list-tools"]].concat());
        let mut host = self.0.start(flags);
        for phrase in ["tasks.wasm", phrases[0], phrases[1]] {
            listing.fails(2, phrase);
            host.log_with(phrase);
            assert!(host.info["instructions"].as_str().unwrap().contains(phrase));
        }
        host.call("tasks_list", json!({})).not_offered();
        host.call("drive_list_drives", json!({})).ok();
    }
}

fn rename(manifest: &mut Manifest, name: &str) {
    manifest.name = name.into();
    for tool in &mut manifest.tools {
        (tool.name, tool.command) = (tool.name.replace("tasks", name), tool.command.replace("tasks", name));
    }
}

#[test]
fn an_unsigned_file_loads_only_with_the_flag_and_a_warning() {
    let shop = Shop::new();
    shop.0.write("cwd/dist/tasks.wasm", plugins::TASKS);
    shop.refuses(&["--plugins", "dist"], ["not signed", "host plugin sign"]);
    shop.run("plugin install dist/tasks.wasm --key author.pub --yes --allow-unsigned").fails(2, "not signed");
    let listing = shop.run("--list-tools --plugins dist --allow-unsigned");
    assert!(listing.tool_names().contains(&"tasks_list".into()) && listing.stderr.contains("is unsigned"));
}

#[test]
fn an_untrusted_file_is_refused_before_it_is_parsed() {
    let shop = Shop::new();
    shop.publish("author", |_| {});
    shop.0.write("cwd/dist/tasks.wasm", "not even WebAssembly");
    shop.refuses(&["--plugins", "dist"], ["is not trusted", "host plugin trust tasks --key"]);
}

#[test]
fn an_installed_file_is_verified_at_every_start() {
    let shop = Shop::installed();
    let installed = shop.0.home().join("data/plugins/tasks.wasm");
    fs::write(&installed, plugins::repacked(plugins::TASKS, |manifest| manifest.tools[0].saves = true))
        .unwrap();
    shop.refuses(&[], ["altered", "host plugin install"]);
    fs::remove_file(installed.with_added_extension("minisig")).unwrap();
    shop.refuses(&["--allow-unsigned"], ["not signed", "minisig"]);
    shop.run("plugin install dist/tasks.wasm").ok();
    assert!(shop.offers_tasks(&[]));
}

#[test]
fn the_bytes_that_run_are_the_bytes_that_were_verified() {
    let shop = Shop::installed();
    let mut host = shop.0.start(&[]);
    fs::write(shop.0.home().join("data/plugins/tasks.wasm"), plugins::BARE_PROBE).unwrap();
    assert!(host.call("tasks_list", json!({})).ok()["items"].is_array());
}

#[test]
fn a_revoked_key_or_file_never_loads() {
    let shop = Shop::installed();
    for what in ["tasks", "--key author.pub", "--file dist/tasks.wasm"] {
        shop.run(&format!("plugin revoke {what}")).ok();
        shop.refuses(&[], ["is revoked", "host plugin"]);
        shop.run("plugin install dist/tasks.wasm --key author.pub --yes").fails(2, "is revoked");
        shop.run(&format!("plugin revoke {what} --undo")).ok();
        assert!(shop.offers_tasks(&[]));
    }
    shop.run("plugin revoke tasks").ok();
    shop.run("plugin remove tasks").ok();
    shop.run("plugin trust tasks --key author.pub").fails(2, "is revoked");
}

#[test]
fn a_name_is_pinned_to_one_key() {
    let shop = Shop::installed();
    shop.publish("stranger", |manifest| manifest.version = "2.0.0".into());
    shop.run("plugin install dist/tasks.wasm --key stranger.pub --yes").fails(2, "pinned to another key");
    shop.run("plugin trust tasks --key stranger.pub").fails(2, "pinned to another key");
    shop.run("plugin trust other --key stranger.pub").ok();
    shop.run("plugin install dist/tasks.wasm --yes").fails(2, "pinned to another key");
    shop.publish("author", |manifest| rename(manifest, "third"));
    shop.run("plugin approve dist/tasks.wasm --yes").fails(2, "trusted for another plugin only");
}

#[test]
fn a_downgrade_is_refused_by_either_way_in() {
    let shop = Shop::new();
    shop.run("plugin trust tasks --key author.pub").ok();
    shop.publish("author", |manifest| manifest.version = "1.10.0".into());
    shop.run("plugin approve dist/tasks.wasm --yes").ok();
    shop.publish("author", |manifest| manifest.version = "1.9.0".into());
    shop.run("plugin install dist/tasks.wasm --yes").fails(2, "downgrade from 1.10.0");
    shop.refuses(&["--plugins", "dist"], ["downgrade", "host plugin remove tasks"]);
}

#[test]
fn a_plugin_cannot_shadow_another_or_the_host() {
    let shop = Shop::installed();
    for name in ["gmail", "files", "google"] {
        shop.publish("author", |manifest| rename(manifest, name));
        shop.run("plugin install dist/tasks.wasm --key author.pub --yes").fails(2, "is taken");
    }
    shop.publish("author", |manifest| manifest.version = "1.0.1".into());
    shop.run("--list-tools --plugins dist").fails(2, "the name tasks is taken");
}

#[test]
fn a_trust_store_that_cannot_be_read_trusts_nothing_and_is_left_alone() {
    let shop = Shop::installed();
    let store = shop.0.write("gatehouse/data/plugins/trust.json", r#"{"format": 2}"#);
    shop.refuses(&[], ["trust store", "needs a newer Gatehouse"]);
    shop.run("plugin trust other --key author.pub").fails(2, "needs a newer Gatehouse");
    assert_eq!(fs::read_to_string(store).unwrap(), r#"{"format": 2}"#);
}

#[test]
fn no_manifest_is_deep_enough_to_make_the_trust_store_unreadable() {
    fn nest(manifest: &mut Manifest, depth: usize) {
        let args = manifest.tools[0].args.as_mut().unwrap();
        for _ in 1..depth {
            let mut field = args.fields[0].clone();
            (field.ty, field.default) = (Type::Record(args.clone()), None);
            args.fields = vec![field];
        }
    }

    let shop = Shop::new();
    shop.publish("author", |manifest| nest(manifest, 16));
    shop.run("plugin install dist/tasks.wasm --key author.pub --yes").ok();
    assert!(shop.offers_tasks(&[]));
    shop.0.write("cwd/deep.wasm", plugins::repacked(plugins::TASKS, |manifest| nest(manifest, 17)));
    shop.run("plugin inspect deep.wasm").fails(2, "at most 16 deep");
}

#[test]
fn no_tool_can_install_trust_or_grant() {
    let shop = Shop::installed();
    let mut host = shop.0.start(&[ALLOW_ALL, &["--file-access", "full"]].concat());
    assert!(
        host.tool_names()
            .iter()
            .all(|name| !["plugin", "install", "trust"].iter().any(|word| name.contains(word)))
    );
    let target = shop.0.home().join("data/plugins/evil.wasm");
    let file = shop.0.google.call(
        "drive.files.list",
        json!({"q": "mimeType = 'application/vnd.google-apps.document'"}),
        json!(null),
    );
    let saved =
        host.call("docs_get", json!({"document_id": file.unwrap()["files"][0]["id"], "dest_path": target}));
    assert!(saved.envelope()["exit_code"] == 2 && !target.exists(), "{saved:?}");
}
