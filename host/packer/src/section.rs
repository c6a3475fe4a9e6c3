//! The manifest's place in a component: a custom section, and the first section of the file.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{BinaryReader, Parser, Payload};

use crate::manifest::{FORMAT, Manifest};

const SECTION_NAME: &str = "gatehouse:manifest";
const HEADER: [u8; 8] = wasm_encoder::Component::HEADER;
const MAX_MANIFEST_BYTES: usize = 1 << 20;

/// Why a file's manifest cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It does not start like a component.
    #[error("it is not a WebAssembly component")]
    NotAComponent,
    /// It has no manifest.
    #[error("it has no Gatehouse manifest, so it has not been packed")]
    NotPacked,
    /// It was packed by a later release.
    #[error("its manifest has format {0} and this release reads format {FORMAT}; upgrade Gatehouse")]
    OtherFormat(u32),
    /// The manifest is damaged or breaks a rule.
    #[error("its manifest is invalid: {0}")]
    Invalid(String),
}

impl Manifest {
    /// The manifest of a packed plugin. Only the first section is looked at.
    pub fn read(packed: &[u8]) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let sections = packed.strip_prefix(&HEADER).ok_or(ReadError::NotAComponent)?;
        let (json, _) = split_manifest(sections).ok_or(ReadError::NotPacked)?;
        if json.len() > MAX_MANIFEST_BYTES {
            return Err(ReadError::Invalid("it is larger than the limit of 1 MiB".into()));
        }
        let manifest: Self =
            serde_json::from_slice(json).map_err(|error| match serde_json::from_slice(json) {
                Ok(Versioned { format }) if format != FORMAT => ReadError::OtherFormat(format),
                _ => ReadError::Invalid(error.to_string()),
            })?;
        if manifest.format != FORMAT {
            return Err(ReadError::OtherFormat(manifest.format));
        }
        manifest.check().map_err(ReadError::Invalid)?;
        Ok(manifest)
    }
}

/// The manifest's JSON and the sections after it.
fn split_manifest(sections: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut reader = BinaryReader::new(sections, 0);
    let is_custom = reader.read_u8().ok()? == 0;
    let mut section = reader.read_reader().ok()?;
    if !is_custom || section.read_string().ok()? != SECTION_NAME {
        return None;
    }
    Some((
        section.read_bytes(section.bytes_remaining()).ok()?,
        reader.read_bytes(reader.bytes_remaining()).ok()?,
    ))
}

/// `wasm` as a component that carries `manifest`, in place of any it had. A core module built with
/// wit-bindgen is made a component first.
pub fn pack(wasm: &[u8], manifest: &Manifest) -> Result<Vec<u8>> {
    let encoded;
    let component = if Parser::is_core_wasm(wasm) {
        encoded = wit_component::ComponentEncoder::default()
            .module(wasm)
            .and_then(|encoder| encoder.encode())
            .context("cannot make a component of this module")?;
        &encoded
    } else {
        wasm
    };
    let sections = component.strip_prefix(&HEADER).context("the file is not WebAssembly")?;
    let sections = split_manifest(sections).map_or(sections, |(_, rest)| rest);
    let json = serde_json::to_vec(manifest)?;
    ensure!(json.len() <= MAX_MANIFEST_BYTES, "the manifest is larger than the limit of 1 MiB");

    let mut packed = HEADER.to_vec();
    CustomSection { name: SECTION_NAME.into(), data: json.into() }.append_to_component(&mut packed);
    packed.extend_from_slice(sections);
    Ok(packed)
}

/// The SHA-256 of a packed plugin in hex, which identifies its code and permissions together.
pub fn digest(packed: &[u8]) -> String {
    Sha256::digest(packed).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What a component asks its host for, such as `gatehouse:plugin/http@1.1.0`.
pub fn imports(component: &[u8]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    names.push(import?.name.name.to_owned());
                }
            }
            _ => {}
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::manifest::Tool;

    fn manifest(name: &str) -> Manifest {
        let tool = Tool {
            name: format!("{name}_find"),
            export: "find".into(),
            description: "Find.".into(),
            command: format!("{name}.find"),
            ..Tool::default()
        };
        let interface = format!("acme:{name}/tools");
        Manifest {
            format: FORMAT,
            name: name.into(),
            version: "1.0.0".into(),
            interface,
            tools: vec![tool],
            undo: None,
        }
    }

    fn refusal(manifest: &Manifest) -> String {
        Manifest::read(&pack(&HEADER, manifest).unwrap()).unwrap_err().to_string()
    }

    #[test]
    fn packing_again_replaces_the_manifest() {
        let twice = pack(&pack(&HEADER, &manifest("old")).unwrap(), &manifest("new")).unwrap();
        assert_eq!(twice, pack(&HEADER, &manifest("new")).unwrap());
        assert_eq!(Manifest::read(&twice).unwrap(), manifest("new"));
    }

    #[test]
    fn files_that_are_not_plugins_are_told_apart() {
        assert!(matches!(Manifest::read(b"\0asm\x01\0\0\0"), Err(ReadError::NotAComponent)));
        assert!(matches!(Manifest::read(&HEADER), Err(ReadError::NotPacked)));
        assert!(refusal(&Manifest { format: 2, ..manifest("notes") }).contains("upgrade Gatehouse"));
    }

    #[test]
    fn a_plugin_cannot_claim_the_names_of_another() {
        let mut lying = manifest("notes");
        lying.tools[0].command = "gmail.get".into();
        assert!(refusal(&lying).contains("a command id starts with `notes.`"));
        lying.tools[0].name = "gmail_search".into();
        assert!(refusal(&lying).contains("starts with `notes_`"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_damaged_file_is_refused_or_still_obeys_the_rules(
            at in any::<prop::sample::Index>(),
            byte: u8,
            cut: bool,
        ) {
            let mut packed = pack(&HEADER, &manifest("notes")).unwrap();
            let at = at.index(packed.len());
            if cut { packed.truncate(at) } else { packed[at] = byte }
            if let Ok(read) = Manifest::read(&packed) {
                prop_assert!(!cut && read.check().is_ok());
            }
        }
    }
}
