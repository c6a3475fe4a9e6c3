//! What to say about a tool name that we do not have.

use std::sync::Arc;

use gatehouse_base::Failure;
use gatehouse_catalog::{Catalog, Tool};

const PEER_NAMES: &str = include_str!("peer-names.txt");

/// No tool's name is longer, so nothing longer is worth repeating or comparing.
const MAX_NAME_BYTES: usize = 64;

/// The tool of this name, offered or not.
pub fn known_tool<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Arc<Tool>, Failure> {
    catalog.find(name).ok_or_else(|| {
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        Failure::usage(format!("no tool named {name:?} is offered; {}", advice(catalog, name)))
    })
}

/// Ours for a peer's name, or else the nearest spelling.
pub fn advice(catalog: &Catalog, name: &str) -> String {
    if let Some(service) = catalog.switched_off(name) {
        return format!("--with {service} switches that on");
    }
    let mut rows =
        PEER_NAMES.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    if let Some((_, ours)) = rows.find(|(theirs, _)| *theirs == name) {
        return format!("here that is {}", ours.replace(' ', " or "));
    }
    let names = catalog.tools().iter().flat_map(|tool| [&tool.spec.name, &tool.service]);
    let name = name.to_lowercase();
    match names.map(|ours| (strsim::damerau_levenshtein(ours, &name), ours)).min() {
        Some((distance, ours)) if distance <= ours.len() / 4 => format!("did you mean {ours}?"),
        _ => "`gatehouse --list-tools` prints the names".to_owned(),
    }
}
