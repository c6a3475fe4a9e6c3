//! Safety profiles: gog's YAML command policy, as a preset, a file, or baked in at build time.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use gatehouse_base::Failure;
use gatehouse_catalog::Catalog;
use gatehouse_packer::Type;
use serde::Deserialize;
use yaml_serde::Value;

use crate::commands::{self, Commands};

const PRESETS: [(&str, &str); 3] = [
    ("readonly", include_str!("presets/readonly.yaml")),
    ("agent-safe", include_str!("presets/agent-safe.yaml")),
    ("full", include_str!("presets/full.yaml")),
];

/// The flags that a profile can lock. Each can only be locked to its safer value.
pub const LOCKABLE_FLAGS: [(&str, bool); 4] =
    [("readonly", true), ("gmail_no_send", true), ("dry_run", true), ("force", false)];

/// Gives a file's text, or `None` if there is no such file.
pub type ReadFile = fn(&Path) -> Result<Option<String>, Failure>;

#[derive(Clone, Debug)]
pub struct Profile {
    pub name: String,
    pub commands: Commands,
    /// Flags and boolean arguments, spelt with `_`, and the value that each is held to.
    pub locks: BTreeMap<String, bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    name: Option<String>,
    allow: Vec<String>,
    deny: Vec<String>,
    #[serde(rename = "locked-flags")]
    locks: BTreeMap<String, bool>,
    #[serde(flatten)]
    tree: BTreeMap<String, Value>,
}

impl Profile {
    /// A preset's name, or else a path.
    pub fn named(name: &str, read_file: ReadFile, catalog: &Catalog) -> Result<Self> {
        let load = || {
            let text = match preset(name) {
                Some(text) => text.to_owned(),
                None => read_file(Path::new(name))?
                    .context("there is no such file; the presets are readonly, agent-safe and full")?,
            };
            Self::parse(&text, name, catalog)
        };
        load().with_context(|| format!("safety profile {name:?}"))
    }

    /// A preset's name, or else YAML. It is never a path, since a file could be changed.
    pub fn baked(text: &str, catalog: &Catalog) -> Result<Self> {
        Self::parse(preset(text).unwrap_or(text), "built-in", catalog).context("baked safety profile")
    }

    fn parse(text: &str, default_name: &str, catalog: &Catalog) -> Result<Self> {
        // Only a whole document is checked for repeated keys.
        let Written { name, allow, deny, locks, mut tree } =
            yaml_serde::from_value(yaml_serde::from_str(text)?)?;
        let name = name.unwrap_or_else(|| default_name.to_owned());
        let ids = |rules: Vec<String>| rules.iter().map(|rule| id(rule)).collect();
        let mut commands = Commands {
            profile: Some(name.clone()),
            allow: ids(allow),
            deny: ids(deny),
            ..Commands::default()
        };
        // gog's shortcuts, such as `gog send`, are no commands of its server.
        tree.retain(|key, _| !matches!(key.as_str(), "description" | "aliases"));
        tree.iter().try_for_each(|(key, rule)| add(&mut commands, id(key), rule))?;
        if commands.allow.is_empty() && commands.deny.is_empty() && locks.is_empty() {
            bail!("it has no rules");
        }
        let idle = commands.deny.iter().filter(|entry| !commands::covers_a_tool(entry, catalog));
        commands.doubtful_services =
            idle.filter_map(|entry| Some(entry.split_once('.')?.0.to_owned())).collect();
        let lock =
            |(flag, value): (String, bool)| (id(flag.trim_start_matches('-')).replace('-', "_"), value);
        let mut locks: BTreeMap<_, _> = locks.into_iter().map(lock).collect();
        locks.retain(|lock, value| {
            let mut fields =
                catalog.tools().iter().flat_map(|tool| &tool.spec.args).flat_map(|args| &args.fields);
            let binds = match LOCKABLE_FLAGS.iter().find(|(flag, _)| flag == lock) {
                Some((_, safer)) => safer == value,
                None => fields.any(|field| field.name == *lock && field.ty == Type::Bool),
            };
            if !binds {
                tracing::warn!("safety profile {name:?}: locking {lock} to {value} has no effect here");
            }
            binds
        });
        // gog's sanitiser always removes links.
        if locks.get("sanitize_content") == Some(&true) {
            locks.entry("keep_links".into()).or_insert(false);
        }
        Ok(Self { name, commands, locks })
    }
}

fn preset(name: &str) -> Option<&'static str> {
    PRESETS.iter().find(|(preset, _)| *preset == name).map(|(_, text)| *text)
}

fn id(rule: &str) -> String {
    rule.split_whitespace().collect::<Vec<_>>().join(".").to_lowercase()
}

fn add(commands: &mut Commands, path: String, rule: &Value) -> Result<()> {
    match rule {
        Value::Bool(true) => commands.allow.push(path),
        Value::Bool(false) => commands.deny.push(path),
        Value::Mapping(children) => {
            for (key, rule) in children {
                let key = key.as_str().with_context(|| format!("the keys under {path} must be words"))?;
                add(commands, format!("{path}.{}", id(key)), rule)?;
            }
        }
        _ => bail!("{path} must be true, false or a mapping of commands"),
    }
    Ok(())
}
