//! Every tool that this process could offer.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use gatehouse_packer::Manifest;
use serde_json::Value;

use crate::permissions::Permissions;
use crate::plugin::{Placement, Plugin, Standing};
use crate::tool::{RESERVED_NAMES, Tool};

#[derive(Default)]
pub struct Catalog {
    tools: Vec<Arc<Tool>>,
    /// The `@undo` function of each built-in plugin.
    restorers: Vec<Arc<Tool>>,
    /// The tools of the built-in services that are off, each with its service.
    switched_off: Vec<(String, String)>,
    /// Why each plugin file that was left out was, with the command that mends it.
    pub refusals: Vec<String>,
    /// The same for plugins that are pending.
    pub notices: Vec<String>,
}

impl Catalog {
    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.tools
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }

    /// The function that describes and restores writes to `service`. No caller can reach it.
    pub fn restorer(&self, service: &str) -> Option<&Arc<Tool>> {
        self.restorers.iter().find(|tool| tool.service == service)
    }

    pub fn holds(&self, digest: &str) -> bool {
        self.tools.iter().filter_map(|tool| tool.plugin()).any(|plugin| plugin.digest == digest)
    }

    /// Tool names start with their plugin's, so a name of its own keeps them from shadowing any other.
    pub fn check_name(&self, name: &str) -> Result<()> {
        Manifest::check_name(name).map_err(anyhow::Error::msg)?;
        ensure!(
            !RESERVED_NAMES.contains(&name) && self.tools.iter().all(|tool| tool.service != name),
            "the name {name} is taken. If by an installed plugin, `gatehouse plugin remove {name}` frees it"
        );
        Ok(())
    }

    /// Adds a tool that the host runs itself, from the JSON of a manifest entry.
    pub fn add_host_tool(&mut self, spec: Value) -> Result<()> {
        self.tools.push(Arc::new(Tool::new(serde_json::from_value(spec)?, None)?));
        Ok(())
    }

    /// Adds all of a plugin's tools, or none.
    pub fn add_plugin(
        &mut self,
        Manifest { name, interface, tools, undo, .. }: Manifest,
        bytes: Cow<'static, [u8]>,
        digest: String,
        standing: Standing,
        api_keys: BTreeMap<String, Placement>,
    ) -> Result<Arc<Plugin>> {
        self.check_name(&name)?;
        let reads_google = tools.iter().any(|tool| !tool.uses.is_empty() || !tool.may_use.is_empty());
        let plugin = Arc::new(Plugin { name, interface, bytes, digest, standing, reads_google, api_keys });
        let tools = tools.into_iter().map(|spec| Tool::new(spec, Some(plugin.clone())).map(Arc::new));
        self.tools.extend(tools.collect::<Result<Vec<_>>>()?);
        self.add_restorer(&plugin, undo.filter(|_| standing == Standing::BuiltIn))?;
        Ok(plugin)
    }

    /// A built-in service that is off has no tools and leaves its name free, but can still undo writes to its API.
    pub fn add_switched_off(
        &mut self,
        Manifest { name, interface, tools, undo, .. }: Manifest,
        bytes: &'static [u8],
        digest: &str,
    ) -> Result<()> {
        self.switched_off.extend(tools.into_iter().map(|tool| (tool.name, name.clone())));
        let (bytes, digest, standing, api_keys) =
            (bytes.into(), digest.to_owned(), Standing::BuiltIn, BTreeMap::new());
        let plugin = Plugin { name, interface, bytes, digest, standing, reads_google: true, api_keys };
        self.add_restorer(&Arc::new(plugin), undo)
    }

    /// The service that is off, and is called `name` or has a tool of that name.
    pub fn switched_off(&self, name: &str) -> Option<&str> {
        let found = self.switched_off.iter().find(|(tool, service)| tool == name || service == name);
        found.map(|(_, service)| service.as_str())
    }

    fn add_restorer(&mut self, plugin: &Arc<Plugin>, spec: Option<gatehouse_packer::Tool>) -> Result<()> {
        if let Some(spec) = spec {
            let permissions = Permissions::of_restorer(&spec)?;
            self.restorers.push(Arc::new(Tool::with(permissions, spec, Some(plugin.clone()))?));
        }
        Ok(())
    }

    /// Each function of the plugin that the host may call.
    pub fn tools_of(&self, plugin: &Arc<Plugin>) -> Vec<Arc<Tool>> {
        let is_its = |tool: &&Arc<Tool>| tool.plugin().is_some_and(|its| Arc::ptr_eq(its, plugin));
        self.tools.iter().chain(&self.restorers).filter(is_its).cloned().collect()
    }
}
