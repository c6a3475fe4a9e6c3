//! `gatehouse plugin new`: a Rust project that carries its own copy of the SDK, so it builds anywhere.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gatehouse_base::program;
use toml_edit::{DocumentMut, Item};

use crate::config::plugins;

/// The SDK's files by their path in this repository.
static SDK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

const README: &str = include_str!("template/README.md.in");

/// A tool's name has at most 30 characters, and the sample's takes 13 after the plugin's.
const MAX_NAME_LENGTH: usize = 17;

/// Words that Rust or WIT would not take as the package's name.
const KEYWORDS: &str = "abstract as async await become bool borrow box break char const constructor continue crate do \
    dyn else enum export extern f32 f64 false final flags fn for from func future gen if impl import in include \
    interface let list loop macro map match mod move mut option override own package priv pub record ref resource \
    result return s8 s16 s32 s64 self static stream string struct super trait true try tuple type typeof u8 u16 u32 \
    u64 unsafe unsized use variant virtual where while with world yield";

pub fn create(directory: &Path) -> Result<String> {
    let name = directory.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    plugins::built_in(&[])?.check_name(name)?;
    ensure!(name.len() <= MAX_NAME_LENGTH, "choose a name of at most {MAX_NAME_LENGTH} characters");
    ensure!(
        !KEYWORDS.split(' ').any(|word| word == name),
        "{name} is a keyword in Rust or WIT; choose another name"
    );
    let is_free = fs::read_dir(directory).map_or(!directory.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{} exists already; choose another name", directory.display());

    let fill = |template: &str| template.replace("NAME", name);
    let own = [
        ("Cargo.toml".into(), cargo_manifest(&fill(include_str!("template/Cargo.toml.in")))?),
        ("README.md".into(), fill(README)),
        (".gitignore".into(), "/dist\n/target\n*.key\n".into()),
        ("src/lib.rs".into(), fill(include_str!("template/lib.rs.in"))),
        (format!("wit/{name}.wit"), fill(include_str!("template/plugin.wit.in"))),
    ];
    let copied = SDK.iter().map(|(path, text)| (format!("gatehouse/{path}"), (*text).to_owned()));
    for (path, text) in own.into_iter().chain(copied) {
        let path = directory.join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    let steps = README.split("```").nth(1).unwrap_or_default().trim_start_matches("sh").trim_end();
    let steps = fill(steps).replace("\ngatehouse ", &format!("\n{} ", *program::COMMAND));
    Ok(format!("Created {0}. Next:\n\ncd {0}{steps}", directory.display()))
}

/// The SDK's manifest inherits from this workspace, so the new project declares the same settings.
fn cargo_manifest(template: &str) -> Result<String> {
    let ours: DocumentMut = include_str!("../../../Cargo.toml").parse()?;
    let sdk: DocumentMut = include_str!("../../../plugins/sdk/Cargo.toml").parse()?;
    let mut workspace = toml_edit::Table::new();
    for table in ["package", "lints", "dependencies"] {
        workspace.insert(table, ours["workspace"][table].clone());
    }
    let lists = |table: &str, name: &str| sdk.get(table).is_some_and(|table| table.get(name).is_some());
    let needed = |name: &str, _: &mut Item| lists("dependencies", name) || lists("dev-dependencies", name);
    workspace["dependencies"].as_table_mut().context("the workspace has no dependencies")?.retain(needed);
    workspace.set_implicit(true);
    let mut inherited = DocumentMut::new();
    inherited.insert("workspace", workspace.into());
    Ok(format!("{template}{inherited}"))
}
