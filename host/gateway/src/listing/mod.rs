//! The tools as a client sees them: all of them, or under `--lean` the everyday ones and doors to the rest.

mod cues;
mod door;
mod search;
mod traits;

use std::fmt::Write;
use std::sync::{Arc, OnceLock};

pub use door::Door;
use gatehouse_base::Failure;
use gatehouse_catalog::arguments::CLIENTS_OWN;
use gatehouse_catalog::{Catalog, Tool};
use gatehouse_packer::Class;
use search::Index;
use serde_json::{Map, Value, json};
pub use traits::{Hints, Traits};

use crate::accounts::Accounts;

pub const SEARCH_TOOL: &str = "tools_search";

const SEARCH_DESCRIPTION: &str = "Search the many unlisted tools. Name the action and the thing in English, such as \
    \"delete mail filter\", \"out of office\" or \"sheet dropdown\". Gives the best five, with their schemas and \
    the tools_ tool that runs each. If none fits, try other words.";

const MAX_QUERY_BYTES: usize = 2000;

/// One tool of the list.
pub struct Listed {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub hints: Hints,
    /// The gate that it always needs, or else read or write.
    pub class: Class,
}

/// What one server offers.
#[derive(Default)]
pub struct Listing {
    /// A sign-in changes which tools are offered, but the lean list must stay as it was.
    lean: OnceLock<Vec<Listed>>,
    index: OnceLock<Index>,
}

impl Listing {
    pub fn all(catalog: &Catalog, accounts: &Accounts) -> Vec<Listed> {
        accounts.offered(catalog).map(|tool| listed(catalog, accounts, tool)).collect()
    }

    pub fn lean(&self, catalog: &Catalog, accounts: &Accounts) -> &[Listed] {
        self.lean.get_or_init(|| {
            let offered: Vec<_> = accounts.offered(catalog).collect();
            let needed: Vec<_> = offered.iter().flat_map(|tool| doors(accounts, tool)).collect();
            let direct = offered.into_iter().filter(|tool| is_direct(tool));
            let direct = direct.map(|tool| listed(catalog, accounts, tool));
            let doors = Door::all().filter(|door| needed.contains(door)).map(listed_door);
            let mut list: Vec<_> = direct.chain([listed_search()]).chain(doors).collect();
            for tool in &mut list {
                shorten(&mut tool.schema);
            }
            list
        })
    }

    /// The answer of `tools_search`.
    pub fn search(
        &self,
        catalog: &Catalog,
        accounts: &Accounts,
        arguments: &Map<String, Value>,
    ) -> Result<String, Failure> {
        let is_alone = arguments.keys().all(|name| name == "query" || CLIENTS_OWN.contains(&name.as_str()));
        let is_fit = |query: &&str| !query.trim().is_empty() && query.len() <= MAX_QUERY_BYTES;
        let query = arguments.get("query").and_then(Value::as_str).filter(is_fit).filter(|_| is_alone);
        let query = query.ok_or_else(|| {
            Failure::bad_arguments(format!(
                "{SEARCH_TOOL} takes only query: a few words, in up to {MAX_QUERY_BYTES} bytes"
            ))
        })?;
        let mut text = String::new();
        for tool in self.index.get_or_init(|| Index::new(accounts.offered(catalog))).find(query) {
            let Listed { name, description, mut schema, .. } = listed(catalog, accounts, tool);
            shorten(&mut schema);
            let mut ways: Vec<_> = doors(accounts, tool).map(Door::name).collect();
            if is_direct(tool) {
                ways = vec!["its own name".to_owned()];
            }
            let description = description.replace(char::is_control, " ");
            let ways = ways.join(", or if need be ");
            _ = writeln!(text, "{name} (call by {ways}): {description}\n{}", Value::from(schema));
        }
        if text.pop().is_none() {
            text = "No tool on offer matches. Try other words. The server's flags decide what is on offer."
                .into();
        }
        Ok(text)
    }
}

fn is_direct(tool: &Tool) -> bool {
    Traits::of(tool).is_everyday() || !Door::serves(tool)
}

/// The usual door of `tool`, and then each further one that the policy leaves a use for.
fn doors<'a>(accounts: &'a Accounts, tool: &'a Arc<Tool>) -> impl Iterator<Item = Door> + 'a {
    let is_open = move |door: &Door| {
        accounts.iter().any(|account| match door {
            Door::Gated(class) => account.policy.admit_class(tool, *class).is_ok(),
            _ => !account.policy.file_tools().off,
        })
    };
    Door::for_call(tool, &Map::new()).into_iter().chain(Door::sometimes_for(tool).filter(is_open))
}

fn listed(catalog: &Catalog, accounts: &Accounts, tool: &Tool) -> Listed {
    Listed {
        name: tool.spec.name.clone(),
        description: tool.spec.description.clone(),
        schema: accounts.schema(catalog, tool),
        hints: Hints::of(tool),
        class: tool.class(),
    }
}

fn listed_search() -> Listed {
    Listed {
        name: SEARCH_TOOL.to_owned(),
        description: SEARCH_DESCRIPTION.to_owned(),
        schema: object(json!({"query": {"type": "string"}}), "query"),
        hints: Hints { read_only: true, destructive: false, idempotent: true, open_world: false },
        class: Class::Read,
    }
}

fn listed_door(door: Door) -> Listed {
    let (read_only, class) = (door == Door::Read, door.class());
    // Some clients take an object without properties for one that allows none.
    let arguments = json!({"type": "object", "additionalProperties": true});
    Listed {
        name: door.name(),
        description: door.description(),
        schema: object(json!({"tool": {"type": "string"}, "arguments": arguments}), "tool"),
        hints: Hints { read_only, destructive: class > Class::Read, idempotent: read_only, open_world: true },
        class,
    }
}

fn object(properties: Value, required: &str) -> Map<String, Value> {
    let members = [("type", "object".into()), ("properties", properties), ("required", json!([required]))];
    members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Leaves out what a model assumes anyway. Arguments are still held to the whole schema.
fn shorten(schema: &mut Map<String, Value>) {
    schema.retain(|key, value| match key.as_str() {
        "additionalProperties" | "default" => *value != false,
        "minimum" | "minItems" => *value != 0 && *value != 1,
        _ => true,
    });
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("items", Value::Object(item)) => shorten(item),
            ("properties", Value::Object(fields)) => {
                fields.values_mut().filter_map(Value::as_object_mut).for_each(shorten);
            }
            _ => {}
        }
    }
}
