//! The flags that choose plugins, and the catalogue that they make.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use gatehouse_base::with_program_name;
use gatehouse_catalog::{Catalog, Standing};
use gatehouse_packer::Manifest;
use gatehouse_plugins::load;
use url::{Origin, Url};

#[derive(clap::Args)]
#[command(next_help_heading = "Plugins")]
#[group(skip)]
pub struct PluginFlags {
    /// Add built-in services: contacts, tasks, slides, forms
    #[arg(long, global = true, value_name = "SERVICES", value_delimiter = ',', help_heading = None)]
    pub with: Vec<String>,
    /// Also load the plugins in this directory
    #[arg(long = "plugins", global = true, value_name = "DIR", hide_short_help = true)]
    pub directories: Vec<PathBuf>,
    /// Load unsigned plugins from --plugins, and grant all that they ask for
    #[arg(long, global = true, hide_short_help = true)]
    pub allow_unsigned: bool,
    /// Allow web requests to this origin even if it is plain http or a private address
    #[arg(long = "allow-origin", global = true, value_name = "ORIGIN", value_parser = origin, hide_short_help = true)]
    pub allowed_origins: Vec<Origin>,
}

pub fn origin(text: &str) -> Result<Origin> {
    let url = Url::parse(text)?;
    let is_alone = url.as_str() == url.origin().ascii_serialization() + "/";
    ensure!(is_alone, "it must be an origin such as https://example.com");
    Ok(url.origin())
}

/// Each packed plugin that is part of this program, with its digest.
pub static BUILT_IN: &[(&[u8], &str)] = &include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// Any other built-in service is off until it is named, so that an upgrade widens nobody's tools or scopes.
const ON_BY_DEFAULT: [&str; 5] = ["gmail", "drive", "docs", "sheets", "calendar"];

/// The host's own tools, and those of the built-in services that are on by default or named in `with`.
pub fn built_in(with: &[String]) -> Result<Catalog> {
    let (mut catalog, mut plugins) = (Catalog::default(), Vec::new());
    for &(bytes, digest) in BUILT_IN {
        plugins.push((Manifest::read(bytes)?, bytes, digest));
    }
    let place = |name: &str| ON_BY_DEFAULT.iter().position(|known| *known == name).unwrap_or(usize::MAX);
    plugins.sort_by_key(|(manifest, ..)| place(&manifest.name));
    let names: Vec<_> = plugins.iter().map(|(manifest, ..)| manifest.name.as_str()).collect();
    if let Some(unknown) = with.iter().find(|name| !names.contains(&name.as_str())) {
        let further = names[ON_BY_DEFAULT.len()..].join(", ");
        bail!("--with names no service {unknown:?}; the further services are {further}");
    }
    for (manifest, bytes, digest) in plugins {
        if ON_BY_DEFAULT.contains(&&*manifest.name) || with.contains(&manifest.name) {
            catalog.add_plugin(
                manifest,
                bytes.into(),
                digest.to_owned(),
                Standing::BuiltIn,
                BTreeMap::new(),
            )?;
        } else {
            catalog.add_switched_off(manifest, bytes, digest)?;
        }
    }
    for spec in gatehouse_gateway::host_tools() {
        catalog.add_host_tool(spec)?;
    }
    Ok(catalog)
}

impl PluginFlags {
    /// The built-in tools, and those of the plugins that are installed or under `--plugins`.
    pub fn catalog(&self, with: &[String], installed: &Path) -> Result<Catalog> {
        let mut catalog = built_in(with)?;
        load::add_all(&mut catalog, installed, &self.directories, self.allow_unsigned)?;
        for complaint in catalog.refusals.iter().chain(&catalog.notices) {
            eprintln!("{}", with_program_name(complaint));
        }
        Ok(catalog)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_plugins_import_nothing_but_the_host_interface() {
        for (bytes, _) in BUILT_IN {
            let imports = gatehouse_packer::imports(bytes).unwrap();
            assert!(imports.iter().any(|name| name == "gatehouse:plugin/http@1.1.0"), "{imports:?}");
            assert!(imports.iter().all(|name| name.starts_with("gatehouse:plugin/")), "{imports:?}");
        }
    }
}
