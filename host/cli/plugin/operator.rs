//! An operator's commands: install, approve, trust, revoke, remove and list.

use std::fs;
use std::io::{self, IsTerminal, stdin};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gatehouse_base::private;
use gatehouse_catalog::Standing;
use gatehouse_egress::Web;
use gatehouse_packer::Manifest;
use gatehouse_plugins::{
    Key, MAX_PLUGIN_BYTES, MAX_TEXT_BYTES, Signature, Terms, Trust, Trusted, consent, load, manifest,
    signature,
};
use serde_json::{Value, json};
use url::Url;

use crate::cli::terminal::confirm;
use crate::config::plugins;

/// A plugin and its signature, neither yet checked.
pub struct Offer {
    stem: String,
    bytes: Vec<u8>,
    signature: Signature,
}

impl Offer {
    pub fn from_file(path: &Path) -> Result<Self> {
        let bytes = signature::read_plugin(path)?;
        let missing = || format!("it is not signed: there is no {}", signature::path_for(path).display());
        Ok(Self { stem: load::stem(path), bytes, signature: Signature::beside(path)?.with_context(missing)? })
    }

    pub async fn from_url(url: Url, web: &Web) -> Result<Self> {
        let mut beside = url.clone();
        beside.set_path(&format!("{}.minisig", url.path()));
        let text = web.download(beside, MAX_TEXT_BYTES).await.context("cannot fetch its .minisig file")?;
        let signature = Signature::parse(&String::from_utf8_lossy(&text))?;
        let stem = load::stem(Path::new(url.path()));
        Ok(Self { stem, bytes: web.download(url, MAX_PLUGIN_BYTES).await?, signature })
    }

    /// Checks the offer and asks for whatever consent it lacks. Gives its manifest and its key.
    fn agree(&self, trust: &mut Trust, key: Option<&Key>, yes: bool) -> Result<(Manifest, Key)> {
        if let Some(key) = key {
            key.verify(&self.bytes, &self.signature)?;
            trust.pin(&manifest::read(&self.bytes)?.name, key)?;
        }
        let (manifest, trusted) = trust.verify(&self.stem, &self.bytes, &self.signature)?;
        plugins::built_in(&[])?.check_name(&manifest.name)?;
        let terms = Terms::of(&manifest)?;
        if load::standing(&manifest, trusted)? == Standing::Pending {
            let approved = trusted.approved.as_ref().map(Terms::of).transpose()?;
            eprintln!("{}\nSigned with the key {}.", terms.show(approved.as_ref()), trusted.key);
            if !yes {
                ensure!(
                    stdin().is_terminal(),
                    "it needs your consent; run this in a terminal, or pass --yes"
                );
                ensure!(confirm("Allow this?")?, "you declined, so nothing has changed");
            }
        }
        Ok((manifest, trusted.key.clone()))
    }
}

/// Records consent, and with `keep` copies the plugin into `home` too.
pub fn accept(home: &Path, offer: &Offer, key: Option<&Key>, yes: bool, keep: bool) -> Result<String> {
    // The store is not locked while a person thinks, so what they agreed to is checked against it again.
    let (manifest, key) = offer.agree(&mut Trust::load(home)?, key, yes)?;
    let Manifest { name, version, .. } = manifest.clone();
    Trust::edit(home, |trust| {
        let trusted = trust.pin(&name, &key)?;
        if let Some(approved) = &trusted.approved {
            consent::refuse_downgrade(&manifest, approved)?;
        }
        if keep {
            let path = home.join(format!("{name}.wasm"));
            private::write(&path, &offer.bytes)?;
            private::write(&signature::path_for(&path), &offer.signature.to_bytes())?;
        }
        trusted.approved = Some(manifest);
        Ok(())
    })?;
    Ok(format!(
        "{} {name} {version}. Restart the server to use it. `gatehouse auth login --account EMAIL`, with the \
         server's flags, adds any scopes that it needs.",
        if keep { "Installed" } else { "Approved" }
    ))
}

pub fn trust(home: &Path, name: &str, key: &Key) -> Result<String> {
    plugins::built_in(&[])?.check_name(name)?;
    Trust::edit(home, |trust| trust.pin(name, key).map(drop))?;
    Ok(format!("The key {key} may sign {name}. Consent to a file with `gatehouse plugin approve FILE`."))
}

pub enum Revoked {
    KeyOf(String),
    Key(Key),
    File(String),
}

pub fn revoke(home: &Path, what: Revoked, undo: bool) -> Result<String> {
    fn set<T: PartialEq>(list: &mut Vec<T>, item: T, listed: bool) {
        list.retain(|other| *other != item);
        if listed {
            list.push(item);
        }
    }

    let state = if undo { "is no longer revoked" } else { "is revoked. Restart any running server" };
    Trust::edit(home, |trust| {
        let key = match what {
            Revoked::File(digest) => {
                set(&mut trust.revoked_files, digest.clone(), !undo);
                return Ok(format!("The file with SHA-256 {digest} {state}."));
            }
            Revoked::KeyOf(name) => trust.plugins.get(&name).with_context(|| unknown(&name))?.key.clone(),
            Revoked::Key(key) => key,
        };
        set(&mut trust.revoked_keys, key.clone(), !undo);
        Ok(format!("The key {key} {state}."))
    })
}

/// Forgets the plugin's file, key and consent.
pub fn remove(home: &Path, name: &str) -> Result<String> {
    Trust::edit(home, |trust| {
        let installed = load::installed(home)?.into_iter().find(|path| load::stem(path) == name);
        if trust.plugins.remove(name).is_none() && installed.is_none() {
            bail!(unknown(name));
        }
        for path in installed.iter().flat_map(|path| [signature::path_for(path), path.clone()]) {
            fs::remove_file(path)
                .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        }
        Ok(format!("Removed {name}, with its key, consent and API keys."))
    })
}

pub fn unknown(name: &str) -> String {
    format!("no plugin named {name:?} is installed or trusted; see `gatehouse plugin list`")
}

/// One record for each name in the trust store.
pub fn list(home: &Path) -> Result<Vec<Value>> {
    let trust = Trust::load(home)?;
    let record = |(name, trusted): (&String, &Trusted)| {
        let path = home.join(format!("{name}.wasm"));
        let verified = || {
            let offer = Offer::from_file(&path)?;
            let (manifest, trusted) = trust.verify(name, &offer.bytes, &offer.signature)?;
            load::standing(&manifest, trusted)
        };
        let status = match path.exists().then(verified) {
            _ if trust.revoked_keys.contains(&trusted.key) => "revoked".into(),
            Some(Ok(Standing::Pending)) => "pending".into(),
            Some(Ok(_)) => "installed".into(),
            Some(Err(error)) => format!("refused: {error:#}"),
            None if trusted.approved.is_some() => "approved".into(),
            None => "trusted".into(),
        };
        json!({
            "name": name,
            "version": trusted.approved.as_ref().map(|manifest| &manifest.version),
            "key": trusted.key.to_string(),
            "status": status,
            "api_keys": trusted.api_keys.keys().collect::<Vec<_>>(),
        })
    };
    Ok(trust.plugins.iter().map(record).collect())
}
