//! Compiling a plugin, through a cache of native code.
//!
//! Cached code runs outside any sandbox, so only a directory that nobody else can write is used.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::catalog::Plugin;
use crate::private;

pub fn component(engine: &Engine, plugin: &Plugin, cache: Option<&Path>) -> wasmtime::Result<Component> {
    let usable = |directory: &&Path| {
        let warn =
            |error: &_| tracing::warn!("not caching compiled plugins in {}: {error}", directory.display());
        private::directory(directory).inspect_err(warn).is_ok()
    };
    let Some(directory) = cache.filter(usable) else {
        return Component::from_binary(engine, &plugin.bytes);
    };
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = directory.join(format!("{}-{}-{:016x}.cwasm", plugin.name, plugin.digest, settings.finish()));

    // Of several processes that start together, one compiles and the others then find its work.
    let turn = File::create(directory.join(format!("{}.lock", plugin.name)));
    _ = turn.as_ref().map(File::lock);
    if let Ok(component) = cached(engine, &path) {
        return Ok(component);
    }
    let component = Component::from_binary(engine, &plugin.bytes)?;
    if let Err(error) = private::write(&path, &component.serialize()?) {
        tracing::warn!("cannot cache the compiled {} plugin: {error}", plugin.name);
    }
    Ok(component)
}

#[allow(unsafe_code)]
fn cached(engine: &Engine, path: &Path) -> wasmtime::Result<Component> {
    // SAFETY: the file is in an owner-only directory, where it was put whole and nothing changes it in place.
    unsafe { Component::deserialize_file(engine, path) }
}
