//! Every tool that this process could offer. Building the catalogue reads manifests and compiles nothing.

pub mod arguments;
mod permissions;
pub mod schema;
mod tool;

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Result, ensure};
use gatehouse_packer::Manifest;
pub use permissions::Permissions;
pub use tool::{Runner, Tool};

use crate::config::Settings;
use crate::plugin::{self, ApiKeys};

/// Each packed plugin with its digest.
pub static BUILT_IN: [(&[u8], &str); 5] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// A packed component.
pub struct Plugin {
    pub name: String,
    /// The exported interface that holds its tools.
    pub interface: String,
    pub bytes: Cow<'static, [u8]>,
    /// The SHA-256 of `bytes`, in hex.
    pub digest: String,
    pub standing: Standing,
    /// Whether any of its tools can call Google.
    pub reads_google: bool,
    pub api_keys: ApiKeys,
}

/// On what grounds a plugin is in the catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    BuiltIn,
    /// Verified, and within what the operator has consented to.
    Approved,
    /// Verified, but without that consent. Its tools can be listed and cannot run.
    Pending,
    /// Loaded under `--allow-unsigned`.
    Unsigned,
}

#[derive(Default)]
pub struct Catalog {
    tools: Vec<Arc<Tool>>,
    /// Why each plugin file that was left out was, with the command that mends it.
    pub refusals: Vec<String>,
    /// The same for plugins that are pending.
    pub notices: Vec<String>,
}

impl Catalog {
    /// The built-in plugins and those that `settings` adds.
    pub fn load(settings: &Settings) -> Result<Self> {
        let mut catalog = Self::built_in()?;
        catalog.tools.extend(crate::files::maintenance::tools()?.map(Arc::new));
        catalog.tools.extend(crate::cache::tools::definitions()?.map(Arc::new));
        plugin::add_all(&mut catalog, settings)?;
        Ok(catalog)
    }

    pub fn built_in() -> Result<Self> {
        let mut catalog = Self::default();
        for (bytes, digest) in BUILT_IN {
            let (manifest, keys) = (Manifest::read(bytes)?, ApiKeys::default());
            catalog.add_plugin(manifest, bytes.into(), digest.to_owned(), Standing::BuiltIn, keys)?;
        }
        catalog.tools.push(Arc::new(crate::auth::tool::definition()?));
        Ok(catalog)
    }

    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }

    pub fn holds(&self, digest: &str) -> bool {
        self.tools.iter().filter_map(|tool| tool.plugin()).any(|plugin| plugin.digest == digest)
    }

    /// Tool names start with their plugin's, so a name of its own keeps them from shadowing any other.
    pub fn check_name(&self, name: &str) -> Result<()> {
        Manifest::check_name(name).map_err(anyhow::Error::msg)?;
        ensure!(
            !tool::RESERVED_NAMES.contains(&name) && self.tools.iter().all(|tool| tool.service != name),
            "the name {name} is taken. If by an installed plugin, `host plugin remove {name}` frees it"
        );
        Ok(())
    }

    /// Adds all of a plugin's tools, or none.
    pub fn add_plugin(
        &mut self,
        Manifest { name, interface, tools, .. }: Manifest,
        bytes: Cow<'static, [u8]>,
        digest: String,
        standing: Standing,
        api_keys: ApiKeys,
    ) -> Result<Arc<Plugin>> {
        self.check_name(&name)?;
        let reads_google = tools.iter().any(|tool| !tool.uses.is_empty() || !tool.may_use.is_empty());
        let plugin = Arc::new(Plugin { name, interface, bytes, digest, standing, reads_google, api_keys });
        let tools = tools.into_iter().map(|spec| Tool::of_plugin(&plugin, spec).map(Arc::new));
        self.tools.extend(tools.collect::<Result<Vec<_>>>()?);
        Ok(plugin)
    }

    pub fn tools_of(&self, plugin: &Arc<Plugin>) -> Vec<Arc<Tool>> {
        let is_its = |tool: &&Arc<Tool>| tool.plugin().is_some_and(|its| Arc::ptr_eq(its, plugin));
        self.tools.iter().filter(is_its).cloned().collect()
    }

    /// What the operator should know about plugins that are not being served.
    pub fn complaints(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.refusals.iter().chain(&self.notices).map(|complaint| crate::program::spoken(complaint))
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
}
