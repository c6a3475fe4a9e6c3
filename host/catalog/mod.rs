//! Every tool that this process could offer. Building the catalogue reads manifests and compiles nothing.

pub mod arguments;
mod directory;
pub mod schema;
mod tool;

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gatehouse_packer::Manifest;
pub use tool::{HostTool, Runner, Tool};

use crate::config::Settings;

/// Each packed plugin with its digest.
static BUILT_IN: [(&[u8], &str); 5] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// A packed component.
pub struct Plugin {
    pub name: String,
    /// The exported interface that holds its tools.
    pub interface: String,
    pub bytes: Cow<'static, [u8]>,
    /// The SHA-256 of `bytes`, in hex.
    pub digest: String,
    pub built_in: bool,
}

#[derive(Default)]
pub struct Catalog {
    tools: Vec<Arc<Tool>>,
}

impl Catalog {
    /// The built-in plugins and those that `settings` adds.
    pub fn load(settings: &Settings) -> Result<Self> {
        let mut catalog = Self::built_in()?;
        for directory in &settings.plugin_dirs {
            directory::add(&mut catalog, directory, settings.allow_unsigned)?;
        }
        Ok(catalog)
    }

    pub fn built_in() -> Result<Self> {
        let mut catalog = Self::default();
        for (bytes, digest) in BUILT_IN {
            catalog
                .add_plugin(bytes.into(), digest.to_owned(), true)
                .context("a built-in plugin is faulty")?;
        }
        Ok(catalog)
    }

    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }

    fn holds(&self, digest: &str) -> bool {
        self.tools.iter().filter_map(|tool| tool.plugin()).any(|plugin| plugin.digest == digest)
    }

    /// Adds all of a plugin's tools, or none.
    fn add_plugin(&mut self, bytes: Cow<'static, [u8]>, digest: String, built_in: bool) -> Result<()> {
        let Manifest { name, interface, tools, .. } = Manifest::read(&bytes)?;
        // Tool names start with the plugin's, so a name of its own keeps them from shadowing any other.
        ensure!(
            !tool::RESERVED_NAMES.contains(&name.as_str())
                && self.tools.iter().all(|tool| tool.service != name),
            "the name {name} is taken"
        );
        let plugin = Arc::new(Plugin { name, interface, bytes, digest, built_in });
        let tools = tools.into_iter().map(|spec| Tool::of_plugin(&plugin, spec).map(Arc::new));
        self.tools.extend(tools.collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_plugins_import_nothing_but_the_host_interface() {
        for (bytes, _) in BUILT_IN {
            let imports = gatehouse_packer::imports(bytes).unwrap();
            assert!(imports.iter().any(|name| name == "gatehouse:plugin/http@1.0.0"), "{imports:?}");
            assert!(imports.iter().all(|name| name.starts_with("gatehouse:plugin/")), "{imports:?}");
        }
    }

    #[test]
    fn a_plugin_cannot_take_the_name_of_another() {
        let error = Catalog::built_in().unwrap().add_plugin(BUILT_IN[0].0.into(), "other".into(), false);
        assert_eq!(error.unwrap_err().to_string(), "the name gmail is taken");
    }
}
