//! The plugins in a directory given with `--plugins`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Catalog;

pub fn add(catalog: &mut Catalog, directory: &Path, allow_unsigned: bool) -> Result<()> {
    let entries =
        fs::read_dir(directory).with_context(|| format!("cannot read --plugins {}", directory.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wasm"));
    paths.sort();
    for path in paths {
        add_file(catalog, &path, allow_unsigned)
            .with_context(|| format!("cannot load {}", path.display()))?;
    }
    Ok(())
}

fn add_file(catalog: &mut Catalog, path: &Path, allow_unsigned: bool) -> Result<()> {
    let bytes = fs::read(path)?;
    let digest = gatehouse_packer::digest(&bytes);
    if catalog.holds(&digest) {
        return Ok(());
    }
    ensure!(allow_unsigned, "it is not signed; if you wrote it, start with --allow-unsigned");
    catalog.add_plugin(bytes.into(), digest, false)
}
