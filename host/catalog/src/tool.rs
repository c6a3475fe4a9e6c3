//! One tool: what its manifest says, and what the host derives from that.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use gatehouse_base::Failure;
use gatehouse_google::Method;
use gatehouse_packer::{self as packer, Class, Field, PathKind, Record, Type};
use serde_json::{Map, Value};

use crate::permissions::Permissions;
use crate::plugin::{Plugin, Standing};
use crate::schema;
use crate::web_rule::Rule;

/// The prefixes of the host's own tools, and words that mean something as selectors or command ids.
pub const RESERVED_NAMES: [&str; 11] =
    ["host", "google", "files", "cache", "tools", "held", "read", "write", "all", "core", "mcp"];

pub struct Tool {
    pub spec: packer::Tool,
    /// The plugin's name, or `host`.
    pub service: String,
    /// `None` for a tool that the host runs itself.
    plugin: Option<Arc<Plugin>>,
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
    pub fn new(spec: packer::Tool, plugin: Option<Arc<Plugin>>) -> Result<Self> {
        Self::with(Permissions::of(&spec)?, spec, plugin)
    }

    pub(crate) fn with(
        permissions: Permissions,
        spec: packer::Tool,
        plugin: Option<Arc<Plugin>>,
    ) -> Result<Self> {
        let Permissions { uses, may_use, web, needs, may_need } = permissions;
        let service = plugin.as_ref().map_or("host", |plugin| &plugin.name).to_owned();
        Ok(Self { spec, service, plugin, uses, may_use, web, needs, may_need, validator: OnceLock::new() })
    }

    pub fn plugin(&self) -> Option<&Arc<Plugin>> {
        self.plugin.as_ref()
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

    /// The function's own arguments.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.spec.args.iter().flat_map(|args| &args.fields)
    }

    /// Every Google method that it may call.
    pub fn methods(&self) -> impl Iterator<Item = &'static Method> {
        self.uses.iter().chain(&self.may_use).copied()
    }

    /// Whether one of its arguments is a local folder.
    pub fn takes_folder(&self) -> bool {
        self.fields().any(|field| matches!(field.ty, Type::Path(PathKind::Folder(_))))
    }

    /// Whether a call with these arguments has anything to do with the local disk.
    pub fn opens_files(&self, arguments: &Map<String, Value>) -> bool {
        self.takes_folder()
            || (self.spec.saves && arguments.contains_key("dest_path"))
            || self.fields().any(|field| field.ty.holds_path() && arguments.contains_key(&field.name))
    }

    /// Whether each of its calls sends mail or has Google send some.
    pub fn always_mails(&self) -> bool {
        self.needs.contains(&Class::GmailSend) || self.needs.contains(&Class::Notify)
    }

    /// `read` or `write`, as gog reports it.
    pub fn risk(&self) -> &'static str {
        if self.writes() { "write" } else { "read" }
    }

    /// The gate that the tool always needs, if any.
    pub fn capability(&self) -> Option<Class> {
        self.needs.iter().copied().find(|class| *class > Class::Write)
    }

    /// Its gate, or else `Write` or `Read`.
    pub fn class(&self) -> Class {
        self.capability().unwrap_or(if self.writes() { Class::Write } else { Class::Read })
    }

    /// Whether the manifest admits to requests of `class`.
    pub fn declares(&self, class: Class) -> bool {
        self.needs.contains(&class) || self.may_need.contains(&class)
    }

    /// The method with this id, if the manifest lists it.
    pub fn method(&self, id: &str) -> Option<&'static Method> {
        self.methods().find(|method| method.id == id)
    }

    /// The arguments as a caller sees them: the function's own, and those that the host adds.
    pub fn arguments(&self) -> Cow<'_, Record> {
        let mut record = self.spec.args.as_ref().map_or_else(Cow::default, Cow::Borrowed);
        if self.spec.saves {
            record.to_mut().fields.push(Field {
                name: "dest_path".into(),
                wit: String::new(),
                ty: Type::Path(PathKind::Destination),
                optional: true,
                description: "Save the result to this new local file.".into(),
                default: None,
                min: None,
                max: None,
                allow_empty: false,
            });
        }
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
            Self::new(serde_json::from_value(spec)?, None)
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
