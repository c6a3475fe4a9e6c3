//! An author's commands: pack, keygen, sign, verify, inspect and export.

use std::collections::BTreeMap;
use std::fs;
use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use gatehouse_base::private;
use gatehouse_catalog::{Permissions, Standing, schema};
use gatehouse_plugins::{Key, Signature, Terms, manifest, signature};
use minisign::{KeyPair, SecretKey, SecretKeyBox};

use crate::config::plugins;

pub fn pack(component: &Path, wit: &Path, output: Option<PathBuf>) -> Result<String> {
    ensure!(
        wit.exists(),
        "there is no WIT at {}. Run this in the plugin's directory, or name its WIT with --wit",
        wit.display()
    );
    let described = gatehouse_packer::describe_checked(wit, |tool| {
        tool.args.iter().try_for_each(schema::check_defaults)?;
        Permissions::of(tool).map(drop)
    })?;
    let packed = gatehouse_packer::pack(&read(component)?, &described)?;
    // The author should hear now, and not from a user, if no host would load it.
    let mut catalog = plugins::built_in(&[])?;
    let digest = gatehouse_packer::digest(&packed);
    let manifest = manifest::read(&packed)?;
    let plugin = catalog.add_plugin(manifest, packed.into(), digest, Standing::Unsigned, BTreeMap::new())?;
    gatehouse_sandbox::check(&plugin, &catalog).map_err(|problem| anyhow::anyhow!("{problem}"))?;

    let output = output.unwrap_or_else(|| format!("{}.wasm", described.name).into());
    fs::create_dir_all(output.parent().unwrap_or(Path::new("")))?;
    fs::write(&output, &plugin.bytes).with_context(|| format!("cannot write {}", output.display()))?;
    let stale = if signature::path_for(&output).exists() { " Sign it again." } else { "" };
    Ok(format!("Packed {} {} into {}.{stale}", described.name, described.version, output.display()))
}

/// `password` is the one from the environment, if any.
pub fn keygen(name: &Path, no_password: bool, password: Option<String>) -> Result<String> {
    let (secret, public) = (name.with_added_extension("key"), name.with_added_extension("pub"));
    for path in [&secret, &public] {
        ensure!(!path.exists(), "{} exists already; choose another name", path.display());
    }
    let pair = if no_password {
        KeyPair::generate_unencrypted_keypair()?
    } else {
        KeyPair::generate_encrypted_keypair(given_or_askable(password, ", or pass --no-password")?)?
    };
    fs::create_dir_all(secret.parent().unwrap_or(Path::new("")))?;
    private::write(&secret, &pair.sk.to_box(None)?.to_bytes())?;
    fs::write(&public, pair.pk.to_box()?.to_bytes())?;
    let (secret, public) = (secret.display(), public.display());
    Ok(format!("Keep {secret} secret. Give your users {public}:\n{}", pair.pk.to_base64()))
}

pub fn sign(file: &Path, key: &Path, password: Option<String>) -> Result<String> {
    let bytes = read(file)?;
    let manifest = manifest::read(&bytes).with_context(|| format!("cannot sign {}", file.display()))?;
    let open = || {
        let is_public = Key::from_argument(&key.to_string_lossy()).is_ok();
        ensure!(!is_public, "it is a public key; signing takes the secret one");
        let text = signature::read_text(key)?;
        // The stock program gives a key without a password no checksum, which the library's readers insist on.
        let secret =
            SecretKey::from_bytes(&BASE64_STANDARD.decode(text.lines().nth(1).unwrap_or_default())?)?;
        if !secret.is_encrypted() {
            return anyhow::Ok(secret);
        }
        Ok(SecretKeyBox::from(text).into_secret_key(given_or_askable(password, "")?)?)
    };
    let secret = open().with_context(|| format!("cannot use the key {}", key.display()))?;
    let comment = format!("gatehouse plugin {} {}", manifest.name, manifest.version);
    let path = signature::path_for(file);
    fs::write(&path, minisign::sign(None, &secret, &bytes[..], Some(&comment), None)?.to_bytes())?;
    Ok(format!("Wrote {}.", path.display()))
}

/// Without a password, minisign asks for one on the terminal.
fn given_or_askable(password: Option<String>, alternative: &str) -> Result<Option<String>> {
    ensure!(
        password.is_some() || stdin().is_terminal(),
        "there is no terminal to ask for the key's password; set GATEHOUSE_SIGNING_PASSWORD{alternative}"
    );
    Ok(password)
}

pub fn verify(file: &Path, key: &Key) -> Result<String> {
    let check = || {
        let bytes = signature::read_plugin(file)?;
        key.verify(&bytes, &Signature::beside(file)?.context("it is not signed")?)?;
        manifest::read(&bytes)
    };
    let manifest = check().with_context(|| format!("{} does not verify", file.display()))?;
    Ok(format!("{} {} is signed with the key {key}.", manifest.name, manifest.version))
}

pub fn inspect(file: &Path, as_json: bool) -> Result<String> {
    let bytes = read(file)?;
    let manifest = manifest::read(&bytes).with_context(|| format!("cannot inspect {}", file.display()))?;
    if as_json {
        return Ok(serde_json::to_string_pretty(&manifest)?);
    }
    let signed = Signature::beside(file)?.map_or("none".into(), |signature| {
        format!("names the key {} (not checked; see `gatehouse plugin verify`)", signature.key_id())
    });
    let digest = gatehouse_packer::digest(&bytes);
    Ok(format!("{}\nSHA-256: {digest}\nSignature: {signed}", Terms::of(&manifest)?.show(None)))
}

pub fn export(directory: &Path, with: &[String]) -> Result<String> {
    let catalog = plugins::built_in(with)?;
    let write = || {
        fs::create_dir_all(directory)?;
        for (bytes, _) in plugins::BUILT_IN.iter().filter(|(_, digest)| catalog.holds(digest)) {
            let name = gatehouse_packer::Manifest::read(bytes)?.name;
            fs::write(directory.join(format!("{name}.wasm")), bytes)?;
        }
        anyhow::Ok(format!("Wrote the built-in plugins to {}.", directory.display()))
    };
    write().with_context(|| format!("cannot write to {}", directory.display()))
}

fn read(file: &Path) -> Result<Vec<u8>> {
    signature::read_plugin(file).with_context(|| format!("cannot read {}", file.display()))
}
