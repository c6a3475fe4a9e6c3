//! The scripts: `selftest.txt` in each API's module, and `host.txt` for the host's own tools.
//!
//! A step is `WORDS TOOL {arguments} -> {pattern} else EXCUSE`, of which only the tool is required. The objects are
//! JSON5, and an indented line continues the one above. The step is skipped with its excuse if the request is
//! refused. Steps stand under `[read]`, `[write]` or `[all]`, and the kinds of scratch item under `[kinds]`.
//!
//! | Word | Meaning |
//! |---|---|
//! | `+KIND` | It makes one item, which must bear `$title`. The pattern's first capture is the item's id. |
//! | `then` | It reads back the last write, which a difference counts against too. |
//! | `undo` | It first undoes the last write, and then reads back the result. |
//! | `soon` | Google's answer may lag, so a difference is tried again for a while. |
//! | `may` | The pattern only captures, and need not match. |
//! | `skip` | It is never tried. |
//!
//! `with {arguments}` gives defaults to the tools that take them, and `put {path: text}` writes local files.
//! `$me` is the account's address, `$sample` some text, and `$title` the title for the next item. `$NAME` is what a
//! pattern has captured, and `$NAME_title` the title of that item. A step that lacks a variable is skipped.

use std::collections::HashMap;
use std::sync::LazyLock;

use gatehouse_google::APIS;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

pub type Variables = HashMap<String, Value>;

pub struct Step {
    words: Vec<String>,
    pub tool: String,
    pub arguments: Map<String, Value>,
    pub expected: Value,
    pub excuse: Option<String>,
}

impl Step {
    pub fn is(&self, word: &str) -> bool {
        self.words.iter().any(|given| given == word)
    }

    /// The kind of item that it makes.
    pub fn makes(&self) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix('+'))
    }

    fn parse(line: &str) -> Self {
        let object = |text: &str| match text.trim() {
            "" => Map::new(),
            text => {
                json5::from_str(text).unwrap_or_else(|error| panic!("a built-in script has {text}: {error}"))
            }
        };
        let (line, excuse) = line.split_once(" else ").map_or((line, None), |(line, why)| (line, Some(why)));
        let (call, expected) = line.split_once(" -> ").unwrap_or((line, ""));
        let (words, arguments) = call.split_at(call.find('{').unwrap_or(call.len()));
        let mut words: Vec<_> = words.split_whitespace().map(str::to_owned).collect();
        let (tool, excuse) = (words.pop().unwrap_or_default(), excuse.map(str::to_owned));
        Self { words, tool, arguments: object(arguments), expected: object(expected).into(), excuse }
    }
}

/// Each service's name and script.
pub fn scripts() -> impl Iterator<Item = (&'static str, &'static str)> {
    APIS.iter().map(|api| (api.service, api.selftest)).chain([("host", include_str!("host.txt"))])
}

pub fn steps(script: &str, section: &str) -> Vec<Step> {
    let (script, heading) = (script.replace("\n  ", " "), format!("[{section}]"));
    let lines = script.lines().skip_while(|line| *line != heading).skip(1);
    let lines = lines.take_while(|line| !line.starts_with('['));
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(Step::parse).collect()
}

/// `value` with its variables put in, if all are set. One that is a whole string keeps its type.
pub fn fill(value: &Value, variables: &Variables) -> Option<Value> {
    let text = |text: &str| {
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$([a-z_]+)").expect("a fixed pattern"));
        let is_complete = VARIABLE.captures_iter(text).all(|found| variables.contains_key(&found[1]));
        let of = |found: &Captures| variables[&found[1]].as_str().unwrap_or_default();
        is_complete.then(|| VARIABLE.replace_all(text, of).into_owned())
    };
    Some(match value {
        Value::String(given) => match given.strip_prefix('$').and_then(|name| variables.get(name)) {
            Some(whole) => whole.clone(),
            None => text(given)?.into(),
        },
        Value::Array(items) => items.iter().map(|item| fill(item, variables)).collect::<Option<_>>()?,
        Value::Object(members) => {
            let member = |(key, member): (&String, &Value)| Some((text(key)?, fill(member, variables)?));
            members.iter().map(member).collect::<Option<Map<_, _>>>()?.into()
        }
        other => other.clone(),
    })
}
