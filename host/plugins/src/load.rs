//! Loading installed plugins and those under `--plugins`. Each file is read once, so the bytes that run
//! are the bytes that were verified.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, bail};
use gatehouse_base::{private, shortened};
use gatehouse_catalog::{Catalog, Standing};

use crate::consent::{self, Terms};
use crate::manifest;
use crate::signature::{self, Signature};
use crate::trust::{self, Trust};

/// A reason can quote a manifest, and goes into a model's instructions.
const MAX_REASON_BYTES: usize = 1000;

/// A file that cannot be loaded is left out and noted in the catalogue.
/// `allow_unsigned` applies to `directories`, and never to the plugins installed in `home`.
pub fn add_all(
    catalog: &mut Catalog,
    home: &Path,
    directories: &[PathBuf],
    allow_unsigned: bool,
) -> Result<()> {
    let trust = LazyCell::new(|| Trust::load(home));
    let mut files: Vec<_> = installed(home)?.into_iter().map(|path| (path, false)).collect();
    for directory in directories {
        let found = components_in(directory)
            .with_context(|| format!("cannot read --plugins {}", directory.display()))?;
        files.extend(found.into_iter().map(|path| (path, allow_unsigned)));
    }
    for (path, may_be_unsigned) in files {
        if let Err(error) = add(catalog, &path, &trust, may_be_unsigned) {
            let reason = shortened(&format!("{error:#}"), MAX_REASON_BYTES);
            catalog.refusals.push(format!("The plugin {path:?} is not loaded: {reason}."));
        }
    }

    Ok(())
}

pub fn installed(home: &Path) -> Result<Vec<PathBuf>> {
    match components_in(home) {
        Err(error) if private::is_missing(&error) => Ok(Vec::new()),
        found => found.with_context(|| format!("cannot read the installed plugins in {}", home.display())),
    }
}

fn components_in(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm")));
    paths.sort();
    Ok(paths)
}

fn add(
    catalog: &mut Catalog,
    path: &Path,
    trust: &LazyCell<Result<Trust>, impl FnOnce() -> Result<Trust>>,
    may_be_unsigned: bool,
) -> Result<()> {
    let bytes = signature::read_plugin(path)?;
    let digest = gatehouse_packer::digest(&bytes);
    if catalog.holds(&digest) {
        return Ok(());
    }
    let trust = trust.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let (manifest, standing, api_keys) = match Signature::beside(path)? {
        Some(signature) => {
            let (manifest, trusted) = trust.verify(&stem(path), &bytes, &signature)?;
            let standing = standing(&manifest, trusted)?;
            (manifest, standing, trusted.api_keys.clone())
        }
        None if may_be_unsigned => {
            trust.check_file(&bytes)?;
            tracing::warn!("{path:?} is unsigned and loaded only because of --allow-unsigned");
            (manifest::read(&bytes)?, Standing::Unsigned, BTreeMap::new())
        }
        None => bail!(
            "it is not signed. Get its .minisig file from the author; if you are the author, run \
             `gatehouse plugin sign`, or start with --allow-unsigned"
        ),
    };
    let name = manifest.name.clone();
    catalog.add_plugin(manifest, bytes.into(), digest, standing, api_keys)?;
    if standing == Standing::Pending {
        let path = path.display().to_string();
        let path = path.escape_debug();
        catalog
            .notices
            .push(format!("The {name} plugin is pending consent: run `gatehouse plugin approve {path}`."));
    }
    Ok(())
}

/// Whether the operator's consent covers a verified manifest.
pub fn standing(manifest: &gatehouse_packer::Manifest, trusted: &trust::Trusted) -> Result<Standing> {
    let Some(approved) = &trusted.approved else { return Ok(Standing::Pending) };
    consent::refuse_downgrade(manifest, approved)?;
    let covered = manifest == approved || Terms::of(manifest)?.are_within(&Terms::of(approved)?);
    Ok(if covered { Standing::Approved } else { Standing::Pending })
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().escape_debug().to_string()
}
