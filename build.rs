//! Compiles and packs the built-in plugins, and writes the list that the binary embeds.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

/// Each directory under `plugins` that has a `wit` of its own.
fn plugin_names() -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir("plugins")?.flatten().filter(|entry| entry.path().join("wit").is_dir()) {
        names.push(entry.file_name().display().to_string());
    }
    names.sort();
    Ok(names)
}

fn embed_plugins() -> anyhow::Result<()> {
    for input in ["plugins", "wit", "Cargo.lock", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let names = plugin_names()?;
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let entries: String = gatehouse_packer::build::plugins(Path::new("plugins"), &names)?
        .iter()
        .map(|packed| format!("(include_bytes!({:?}), {:?}),", packed.path, packed.digest))
        .collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("built_in.rs"), format!("[{entries}]"))?)
}

/// `gatehouse plugin new` gives each project a copy of the SDK.
fn embed_sdk() -> anyhow::Result<()> {
    let mut files = vec!["LICENSE".into(), "wit/plugin.wit".into(), "plugins/sdk/Cargo.toml".into()];
    for source in fs::read_dir("plugins/sdk/src")? {
        files.push(format!("plugins/sdk/src/{}", source?.file_name().display()));
    }
    let root = env::current_dir()?;
    let entry = |file: &String| format!("({file:?}, include_str!({:?})),", root.join(file));
    let entries: String = files.iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sdk.rs"), format!("&[{entries}]"))?)
}

/// The stdio server runs on the main thread, to which Windows gives 1 or 2 MiB of stack and the other systems 8.
fn enlarge_windows_stack() {
    match env::var("TARGET").unwrap_or_default().split_once("-windows-") {
        Some((_, "msvc")) => println!("cargo::rustc-link-arg-bins=/STACK:8388608"),
        Some(_) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608"),
        None => {}
    }
}

fn main() -> ExitCode {
    enlarge_windows_stack();
    embed_plugins()
        .and_then(|()| embed_sdk())
        .inspect_err(|error| eprintln!("{error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
