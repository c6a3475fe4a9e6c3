//! Compiling the offered plugins before they are first called.
//!
//! That happens in a second process. A compiler's memory would stay with the server for good, and the
//! work should be finished even if the client only started the server to list its tools.

use std::collections::BTreeMap;
use std::env;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::{Sandbox, compile, runtime};
use crate::catalog::{Catalog, Plugin, Tool};
use crate::private;

/// The handshake and the tool list come first.
const HEAD_START: Duration = Duration::from_millis(50);

impl Sandbox {
    /// Has the plugins of `tools` compiled in the background, if the cache lacks them.
    pub fn warm<'a>(&self, tools: impl Iterator<Item = &'a Arc<Tool>>) {
        let Some(cache) = self.cache.clone() else { return };
        let plugins: BTreeMap<_, _> =
            tools.filter_map(|tool| tool.plugin()).map(|it| (&it.name, it)).collect();
        let plugins: Vec<_> = plugins.into_values().cloned().collect();
        tokio::spawn(async move {
            tokio::time::sleep(HEAD_START).await;
            if let Ok(Err(error)) = tokio::task::spawn_blocking(move || launch(&cache, &plugins)).await {
                tracing::debug!("cannot warm plugins: {error:#}");
            }
        });
    }

    /// What the second process does. If another is already at work, it leaves that one to it.
    pub fn compile(&self, catalog: &Catalog, names: &[String]) -> Result<()> {
        let Some(cache) = &self.cache else { return Ok(()) };
        private::directory(cache)?;
        let turn = File::create(cache.join("warming.turn"))?;
        if turn.try_lock().is_ok() {
            let engine = runtime::engine()?;
            let plugins = || catalog.tools().iter().filter_map(|tool| tool.plugin());
            for plugin in names.iter().filter_map(|name| plugins().find(|plugin| plugin.name == *name)) {
                // A faulty plugin is reported when it is called.
                _ = compile::component(&engine, plugin, Some(cache));
            }
        }
        Ok(())
    }
}

fn launch(cache: &Path, plugins: &[Arc<Plugin>]) -> Result<()> {
    let engine = runtime::engine()?;
    let missing = plugins.iter().filter(|plugin| !compile::place(&engine, plugin, cache).exists());
    let flags: Vec<_> = missing.map(|plugin| format!("--compile={}", plugin.name)).collect();
    if !flags.is_empty() {
        // With the same arguments it finds, and verifies, the same plugins.
        let mut second = Command::new(env::current_exe()?);
        second.args(flags).args(env::args_os().skip(1));
        second.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    }
    Ok(())
}
