//! `config.json`. Each top-level key of gog's file applies until ours sets it.

use std::path::PathBuf;

use gatehouse_base::{Failure, UniqueKeys};
use gatehouse_policy::NoSend;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::paths::Paths;
use super::text_file::{read_file, unusable};
use super::variables::Given;

/// The newest format that this code reads. A file without `version` is of format 1.
const VERSION: u64 = 1;

/// The parser recurses, so deeper input would overflow the stack.
const MAX_DEPTH: usize = 64;

const KEYS: &[&str] = &[
    "version",
    "mcp",
    "gmail_no_send",
    "no_send_accounts",
    "account_aliases",
    "account_clients",
    "client_domains",
    "calendar_aliases",
    "default_timezone",
    "keyring_backend",
    "with",
    "no_undo",
    "undo_keep",
    "undo_max_size",
];

/// Keys of a policy that only narrow it. Ignoring one that stands outside `mcp` would leave its limit off.
const LIMITS: [&str; 11] = [
    "accounts",
    "assistant",
    "within",
    "never",
    "write_within",
    "item_budgets",
    "item_budget",
    "allow_tools",
    "allow_recipients",
    "confirm",
    "budgets",
];

pub struct Config {
    /// Ours, then gog's.
    layers: Vec<Layer>,
}

struct Layer {
    path: PathBuf,
    values: Map<String, Value>,
    is_gogs: bool,
}

impl Layer {
    fn sets(&self, key: &str) -> bool {
        self.values.get(key).is_some_and(|value| !value.is_null())
    }

    fn typed<T: DeserializeOwned>(&self, key: &str) -> Result<T, Failure> {
        T::deserialize(&self.values[key])
            .map_err(|error| unusable("parse", &self.path, format!("{key}: {error}")))
    }
}

impl Config {
    pub fn load(paths: &Paths) -> Result<Self, Failure> {
        let gogs = paths.gog.as_ref().map(|gog| &gog.config);
        let mut layers = Vec::new();
        for directory in [&paths.config].into_iter().chain(gogs.filter(|gogs| **gogs != paths.config)) {
            let path = directory.join("config.json");
            let Some(text) = read_file(&path)? else { continue };
            let values = parse(&text).map_err(|problem| unusable("parse", &path, problem))?;
            // Under --home both programs read one file, and only ours has a version.
            let in_our_directory = *directory == paths.config;
            let is_gogs = Some(directory) == gogs && !(in_our_directory && values.contains_key("version"));
            if !is_gogs && values.get("version").is_some_and(|version| *version != VERSION) {
                let problem = format!("this release reads only version {VERSION}; upgrade Gatehouse");
                return Err(unusable("parse", &path, problem));
            }
            if let Some(key) = LIMITS.into_iter().find(|key| in_our_directory && values.contains_key(*key)) {
                return Err(unusable("parse", &path, format!("{key} belongs inside the mcp block")));
            }
            if let Some((key, meant)) =
                values.keys().filter(|_| in_our_directory).find_map(|key| misspelt(key))
            {
                return Err(unusable("parse", &path, format!("{key:?} is not a key; write {meant}")));
            }
            layers.push(Layer { path, values, is_gogs });
        }
        Ok(Self { layers })
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Failure> {
        self.layer_of(key).map(|layer| layer.typed(key)).transpose()
    }

    /// The text of `variable`, or else of `key`, and the name of the one that applies.
    pub fn unless_given(&self, variable: Option<&Given>, key: &str) -> Result<(String, String), Failure> {
        Ok(match variable {
            Some(given) => (given.value.clone(), given.to_string()),
            None => (self.get(key)?.unwrap_or_default(), key.to_owned()),
        })
    }

    pub fn no_send(&self) -> Result<NoSend, Failure> {
        Ok(NoSend {
            everyone: self.get("gmail_no_send")?.unwrap_or_default(),
            accounts: self.each("no_send_accounts")?,
            aliases: self.get("account_aliases")?.unwrap_or_default(),
        })
    }

    /// The value of `key` in each file that sets it: gog's, then ours.
    fn each<T: DeserializeOwned>(&self, key: &str) -> Result<Vec<T>, Failure> {
        self.layers.iter().rev().filter(|layer| layer.sets(key)).map(|layer| layer.typed(key)).collect()
    }

    /// Whether the value of `key` comes from gog's file.
    pub fn is_inherited(&self, key: &str) -> bool {
        self.layer_of(key).is_some_and(|layer| layer.is_gogs)
    }

    fn layer_of(&self, key: &str) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.sets(key))
    }

    pub fn warn_of_unknown_keys(&self) {
        for layer in self.layers.iter().filter(|layer| !layer.is_gogs) {
            for key in layer.values.keys().filter(|key| !KEYS.contains(&key.as_str())) {
                let (file, known) = (layer.path.display(), KEYS.join(", "));
                tracing::warn!("{file}: ignoring {key:?}; the keys are {known}");
            }
        }
    }

    /// Each key in force, its value and its file.
    pub fn describe(&self) -> impl Iterator<Item = [String; 3]> {
        KEYS.iter().filter_map(|key| {
            let layer = self.layer_of(key)?;
            Some([key.to_string(), layer.values[*key].to_string(), layer.path.display().to_string()])
        })
    }
}

/// `key` and the limit that it seems to mean. With only a warning, that limit would be off.
fn misspelt(key: &str) -> Option<(&str, &'static str)> {
    let is_near = |limit: &&str| strsim::damerau_levenshtein(limit, key) <= 1 + limit.len() / 8;
    let meant = match key {
        "readonly" | "read_only" | "read-only" => Some("mcp: {allow_tools: [\"read\"]}"),
        _ => ["mcp", "gmail_no_send", "no_send_accounts"].into_iter().chain(LIMITS).find(is_near),
    };
    Some((key, meant.filter(|meant| *meant != key)?))
}

/// The top-level keys are put in lower case, since Go programs such as gog match them in any.
fn parse(text: &str) -> Result<Map<String, Value>, String> {
    let mut depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        Some(*depth)
    });
    if depths.any(|depth| depth > MAX_DEPTH) {
        return Err(format!("it nests more than {MAX_DEPTH} levels deep"));
    }
    let values: Map<_, _> = json5::from_str(text).map_err(|error| error.to_string())?;
    json5::from_str::<UniqueKeys>(text).map_err(|error| error.to_string())?;
    Ok(values.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_recur_only_in_another_object() {
        assert!(parse("{a: {a: [null, true, -1, 1.5, 'a']}, b: {a: 1}}").is_ok());
        for text in ["{a: 1, a: 2}", "{b: [{a: 1, 'a': 1}]}"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
