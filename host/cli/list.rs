//! `--list-tools`.

use std::process::ExitCode;

use anyhow::Result;
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_gateway::{Accounts, Listed, Listing};
use gatehouse_packer::Class;
use gatehouse_policy::gog;
use serde_json::json;

use super::terminal::{headed, print};
use crate::config::Format;

const SUMMARY_CHARS: usize = 72;

pub fn tools(catalog: &Catalog, accounts: &Accounts, format: Option<Format>) -> Result<ExitCode> {
    // The catalogue has already said why.
    if !catalog.refusals.is_empty() {
        return Ok(ExitCode::from(2));
    }
    let mut tools: Vec<&Tool> = accounts.listed(catalog).map(AsRef::as_ref).collect();
    if !tools.iter().any(|tool| tool.is_pending()) {
        accounts.admit_server(catalog)?;
    }
    if format == Some(Format::Table) {
        let rows = tools.iter().map(|tool| {
            let pending = if tool.is_pending() { " (pending)" } else { "" };
            [tool.spec.name.clone(), format!("{}{pending}", tool.class()), summary(&tool.spec.description)]
        });
        return print(headed(["TOOL", "CLASS", "WHAT IT DOES"], rows));
    }
    tools.sort_by_key(|tool| gog::position(tool).unwrap_or(usize::MAX));
    let entry = |tool: &Tool| {
        let mut entry = json!({
            "description": tool.spec.description,
            "name": tool.spec.name,
            "risk": tool.risk(),
            "service": tool.service,
        });
        if let (Some(members), Some(class)) = (entry.as_object_mut(), tool.capability()) {
            members.shift_insert(0, "capability".into(), class.name().into());
        }
        if tool.is_pending() {
            entry["status"] = "pending".into();
        }
        entry
    };
    print(format_args!("{:#}", json!({"tools": tools.into_iter().map(entry).collect::<Vec<_>>()})))
}

/// The list that a client gets under `--lean`.
pub fn lean(catalog: &Catalog, accounts: &Accounts, format: Option<Format>) -> Result<ExitCode> {
    if !catalog.refusals.is_empty() {
        return Ok(ExitCode::from(2));
    }
    accounts.admit_server(catalog)?;
    let listing = Listing::default();
    let tools = listing.lean(catalog, accounts).iter();
    if format == Some(Format::Table) {
        let rows = tools.map(|tool| [tool.name.clone(), tool.class.to_string(), summary(&tool.description)]);
        return print(headed(["TOOL", "CLASS", "WHAT IT DOES"], rows));
    }
    let entry = |Listed { name, description, class, .. }: &Listed| {
        let service = catalog.find(name).map_or("host", |tool| &tool.service);
        let risk = (*class).min(Class::Write);
        let mut entry = json!({"description": description, "name": name, "risk": risk, "service": service});
        if *class > Class::Write {
            entry["capability"] = class.name().into();
        }
        entry
    };
    print(format_args!("{:#}", json!({"tools": tools.map(entry).collect::<Vec<_>>()})))
}

/// The first sentence, or as much of it as fits a line.
fn summary(description: &str) -> String {
    let text = description.replace('\n', " ");
    let sentence = text.split(". ").next().unwrap_or_default().trim_end_matches('.');
    if sentence.len() <= SUMMARY_CHARS {
        return sentence.to_owned();
    }
    let start = &sentence[..sentence.floor_char_boundary(SUMMARY_CHARS - 3)];
    format!("{}...", start.rsplit_once(' ').map_or(start, |(words, _)| words))
}
