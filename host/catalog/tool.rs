//! One tool: what its manifest says, and what the host derives from that.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use futures_util::future::BoxFuture;
use gatehouse_packer::{self as packer, Class, Field, PathKind, Record, Type};
use serde_json::{Map, Value};

use super::{Permissions, Plugin, Standing, schema};
use crate::call::Call;
use crate::egress::web::Rule;
use crate::failure::Failure;
use crate::google::Method;
use crate::output::Reply;

/// The prefixes of the host's own tools, and words that mean something as selectors or command ids.
pub const RESERVED_NAMES: [&str; 9] =
    ["host", "google", "files", "cache", "read", "write", "all", "core", "mcp"];

/// A tool that the host runs itself, on arguments that have passed its schema.
pub type HostTool = fn(Arc<Call>, Map<String, Value>) -> BoxFuture<'static, Result<Reply, Failure>>;

pub enum Runner {
    Plugin(Arc<Plugin>),
    Host(HostTool),
}

pub struct Tool {
    pub spec: packer::Tool,
    /// The plugin's name, or `host`.
    pub service: String,
    pub runner: Runner,
    pub uses: Vec<&'static Method>,
    /// Methods that only an optional argument needs.
    pub may_use: Vec<&'static Method>,
    pub web: Vec<Rule>,
    /// The classes that policy must allow for the tool to be offered. Any write brings `Write`.
    pub needs: BTreeSet<Class>,
    /// Further gated classes that only some of its requests have.
    pub may_need: BTreeSet<Class>,
    validator: OnceLock<Result<jsonschema::Validator, String>>,
}

impl Tool {
    pub fn of_plugin(plugin: &Arc<Plugin>, spec: packer::Tool) -> Result<Self> {
        Self::new(spec, &plugin.name, Runner::Plugin(plugin.clone()))
    }

    /// A tool of the host's own, from the JSON of a manifest entry.
    pub fn of_host(spec: Value, run: HostTool) -> Result<Self> {
        Self::new(serde_json::from_value(spec)?, "host", Runner::Host(run))
    }

    fn new(spec: packer::Tool, service: &str, runner: Runner) -> Result<Self> {
        let Permissions { uses, may_use, web, needs, may_need } = Permissions::of(&spec)?;
        let service = service.to_owned();
        Ok(Self { spec, service, runner, uses, may_use, web, needs, may_need, validator: OnceLock::new() })
    }

    pub fn plugin(&self) -> Option<&Arc<Plugin>> {
        match &self.runner {
            Runner::Plugin(plugin) => Some(plugin),
            Runner::Host(_) => None,
        }
    }

    pub fn is_third_party(&self) -> bool {
        self.plugin().is_some_and(|plugin| plugin.standing != Standing::BuiltIn)
    }

    /// Whether its plugin is still waiting for the operator's consent.
    pub fn is_pending(&self) -> bool {
        self.plugin().is_some_and(|plugin| plugin.standing == Standing::Pending)
    }

    pub fn writes(&self) -> bool {
        self.needs.contains(&Class::Write)
    }

    /// `read` or `write`, as gog reports it.
    pub fn risk(&self) -> &'static str {
        if self.writes() { "write" } else { "read" }
    }

    /// The gate that the tool always needs, if any.
    pub fn capability(&self) -> Option<Class> {
        self.needs.iter().copied().find(|class| *class > Class::Write)
    }

    /// Whether the manifest admits to requests of `class`.
    pub fn declares(&self, class: Class) -> bool {
        self.needs.contains(&class) || self.may_need.contains(&class)
    }

    /// The method with this id, if the manifest lists it.
    pub fn method(&self, id: &str) -> Option<&'static Method> {
        self.uses.iter().chain(&self.may_use).copied().find(|method| method.id == id)
    }

    /// The arguments as a caller sees them: the function's own, and those that the host adds.
    pub fn arguments(&self) -> Record {
        let mut record = self.spec.args.clone().unwrap_or_default();
        record.fields.extend(self.spec.saves.then(|| Field {
            name: "dest_path".into(),
            wit: String::new(),
            ty: Type::Path(PathKind::Destination),
            optional: true,
            description: "Save the result to this new local file.".into(),
            default: None,
            min: None,
            max: None,
            allow_empty: false,
        }));
        record
    }

    pub(super) fn validator(&self) -> Result<&jsonschema::Validator, Failure> {
        let build = || {
            let schema = Value::Object(schema::of_record(&self.arguments()));
            jsonschema::draft202012::new(&schema).map_err(|error| error.to_string())
        };
        self.validator.get_or_init(build).as_ref().map_err(|problem| {
            Failure::internal(format!("the manifest of {} gives no valid schema", self.spec.name))
                .quoting(problem)
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    impl Tool {
        /// A tool from the JSON of its manifest entry.
        pub fn sample(spec: Value) -> Result<Self> {
            let spec: packer::Tool = serde_json::from_value(spec)?;
            let service = spec.name.split('_').next().unwrap_or_default().to_owned();
            Self::new(spec, &service, Runner::Host(|_, _| unreachable!("a sample is never run")))
        }
    }

    #[test]
    fn classes_come_from_the_host_table_and_can_only_be_made_stricter() {
        let weaker =
            Tool::sample(json!({"uses": ["gmail.users.messages.send"], "classes": ["read"]})).unwrap();
        assert_eq!((weaker.risk(), weaker.capability()), ("write", Some(Class::GmailSend)));
        let stricter = Tool::sample(json!({"uses": ["drive.files.get"], "classes": ["share"]})).unwrap();
        assert_eq!((stricter.risk(), stricter.capability()), ("write", Some(Class::Share)));
    }

    #[test]
    fn a_write_that_is_only_sometimes_made_still_makes_a_write_tool() {
        let tool = Tool::sample(json!({"may_use": ["drive.files.delete"]})).unwrap();
        assert_eq!((tool.risk(), tool.capability()), ("write", None));
        assert!(tool.declares(Class::Delete) && !tool.declares(Class::Share));
    }

    #[test]
    fn a_method_outside_the_table_is_refused() {
        let error = Tool::sample(json!({"uses": ["drive.revisions.update"]})).err().unwrap();
        assert!(error.to_string().contains("not a Google method that this host allows"));
    }
}
