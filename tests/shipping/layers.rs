//! The host's crates depend one way, and each heavy dependency stays in its layer.

use std::fs;

use toml_edit::DocumentMut;

/// From the bottom up.
#[rustfmt::skip]
const LAYERS: [&str; 13] = [
    "packer", "base", "google", "catalog", "policy", "files", "plugins", "auth", "egress", "sandbox", "gateway", "selftest",
    "server",
];

fn dependencies(directory: &str) -> Vec<String> {
    let manifest: DocumentMut =
        fs::read_to_string(format!("{directory}/Cargo.toml")).unwrap().parse().unwrap();
    manifest["dependencies"].as_table().unwrap().iter().map(|(name, _)| name.to_owned()).collect()
}

fn users_of(dependency: &str) -> Vec<&'static str> {
    let uses = |layer: &&str| dependencies(&format!("host/{layer}")).iter().any(|name| name == dependency);
    LAYERS.into_iter().filter(uses).collect()
}

#[test]
fn every_crate_is_a_layer_and_uses_only_those_below_it() {
    let crates = fs::read_dir("host").unwrap().flatten().filter(|it| it.path().join("Cargo.toml").exists());
    assert_eq!(crates.count(), LAYERS.len());
    for (height, layer) in LAYERS.iter().enumerate() {
        let dependencies = dependencies(&format!("host/{layer}"));
        for used in dependencies.iter().filter_map(|name| name.strip_prefix("gatehouse-")) {
            // That crate has only the types that the host shares with its built-in plugins.
            assert!(LAYERS[..height].contains(&used) || used == "undo", "{layer} uses {used}");
        }
    }
}

#[test]
fn only_the_sandbox_runs_wasm_and_only_egress_is_an_http_client() {
    assert_eq!(users_of("wasmtime"), ["sandbox"]);
    assert_eq!(users_of("reqwest"), ["egress"]);
    assert!(!dependencies(".").iter().any(|name| name == "wasmtime" || name == "reqwest"));
}

#[test]
fn the_crates_that_only_decide_have_no_runtime() {
    assert!(!users_of("tokio").iter().any(|layer| ["google", "catalog", "policy"].contains(layer)));
}
