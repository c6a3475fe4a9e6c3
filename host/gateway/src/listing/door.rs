//! The tools that run other tools under `--lean`.
//!
//! Clients remember "always allow" by a tool's name, so each name stands for one kind of effect and no stronger.

use gatehouse_base::{Failure, values_in};
use gatehouse_catalog::Tool;
use gatehouse_catalog::arguments::{CLIENTS_OWN, MOST_VALUES_IN_TEXT};
use gatehouse_packer::{Access, Class, PathKind, Record, Type};
use gatehouse_policy::SIGN_IN_TOOL;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    /// Reads that stay with Google and write no local file.
    Read,
    /// Reads that may also write local files.
    Save,
    /// Reads that may also reach the web and write local files.
    Web,
    /// All of those, and ordinary writes.
    Write,
    /// All of those, and this one gated class.
    Gated(Class),
}

impl Door {
    /// Weakest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let gated = Class::ALL.into_iter().filter(|class| *class > Class::Write).map(Self::Gated);
        [Self::Read, Self::Save, Self::Web, Self::Write].into_iter().chain(gated)
    }

    pub fn named(name: &str) -> Option<Self> {
        let word = name.strip_prefix("tools_")?;
        Self::all().find(|door| door.word() == word)
    }

    pub fn name(self) -> String {
        format!("tools_{}", self.word())
    }

    fn word(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Web => "web",
            _ => self.class().name(),
        }
    }

    /// The strongest class of request that may pass.
    pub fn class(self) -> Class {
        match self {
            Self::Read | Self::Save | Self::Web => Class::Read,
            Self::Write => Class::Write,
            Self::Gated(class) => class,
        }
    }

    pub fn description(self) -> String {
        let kind = match self {
            Self::Read => "only reads",
            Self::Save => "reads and saves to a local path",
            Self::Web => "reads from a web site",
            Self::Gated(Class::GmailSend) => "sends mail",
            Self::Gated(Class::GmailDelete) => "destroys mail, drafts or labels",
            Self::Gated(Class::Share) => "gives others access",
            Self::Gated(Class::Delete) => "destroys files, calendars or comments",
            Self::Gated(Class::Notify) => "has Google contact people",
            Self::Write | Self::Gated(Class::Read | Class::Write) => "makes an ordinary change",
        };
        format!("Run a tool from tools_search that {kind}.")
    }

    /// The weakest door for a call of `tool` with `arguments`. A tool that always needs two gates has none.
    pub fn for_call(tool: &Tool, arguments: &Map<String, Value>) -> Option<Self> {
        let gates: Vec<_> = tool.needs.iter().filter(|class| **class > Class::Write).collect();
        Some(match gates[..] {
            // Signing in opens a browser and stores a token.
            _ if tool.spec.name == SIGN_IN_TOOL => return None,
            [_, _, ..] => return None,
            [class] => Self::Gated(*class),
            [] if tool.writes() => Self::Write,
            [] if !tool.web.is_empty() => Self::Web,
            [] if saves(&tool.arguments(), &|name| arguments.get(name).is_some_and(is_given)) => Self::Save,
            [] => Self::Read,
        })
    }

    /// The doors that only some calls of `tool` need.
    pub fn sometimes_for(tool: &Tool) -> impl Iterator<Item = Self> {
        let usual = Self::for_call(tool, &Map::new());
        let save = (usual == Some(Self::Read) && saves(&tool.arguments(), &|_| true)).then_some(Self::Save);
        let gated = tool.may_need.iter().filter(move |_| usual == Some(Self::Write));
        gated.map(|class| Self::Gated(*class)).chain(save)
    }

    /// Whether every call of `tool` has a door. Any other tool is listed under its own name.
    pub fn serves(tool: &Tool) -> bool {
        match Self::for_call(tool, &Map::new()) {
            Some(Self::Gated(_)) => tool.may_need.is_empty(),
            door => door.is_some(),
        }
    }

    fn covers(self, other: Self) -> bool {
        let rank = |door| Self::all().position(|one| one == door);
        self == other || (other.class() <= Class::Write && rank(other) <= rank(self))
    }

    /// Refuses a call that needs a stronger door.
    pub fn admit_call(self, tool: &Tool, arguments: &Map<String, Value>) -> Result<(), Failure> {
        let hint = match Self::for_call(tool, arguments) {
            Some(needed) if self.covers(needed) => return Ok(()),
            Some(needed) => format!("Use {}.", needed.name()),
            None => "Call it by its own name.".to_owned(),
        };
        Err(Failure::refused(format!("{} does not run this call of {}", self.name(), tool.spec.name))
            .with_hint(hint))
    }

    /// Refuses a request that turned out to be of a stronger class.
    pub fn admit_class(self, class: Class) -> Result<(), Failure> {
        if class == self.class() || class <= self.class().min(Class::Write) {
            return Ok(());
        }
        Err(Failure::refused(format!("this request is of class {class}, which {} does not run", self.name()))
            .with_hint(format!("It was not sent. Use tools_{class}.")))
    }

    /// The name of the inner tool. `given` becomes its arguments.
    pub fn open(self, given: &mut Map<String, Value>) -> Result<String, Failure> {
        let wrong = |problem: &str| {
            let form = r#"{"tool": NAME, "arguments": {...}}"#;
            Failure::bad_arguments(format!("{problem}; {} takes {form}", self.name()))
        };
        let Some(Value::String(tool)) = given.shift_remove("tool") else {
            return Err(wrong("tool must be a name from tools_search"));
        };
        let mut inner = match given.shift_remove("arguments").unwrap_or_default() {
            Value::Object(inner) => inner,
            Value::String(text)
                if values_in(text.as_bytes()) <= MOST_VALUES_IN_TEXT && !text.trim().is_empty() =>
            {
                serde_json::from_str(&text).map_err(|_| wrong("arguments must be an object"))?
            }
            other if !is_given(&other) => Map::new(),
            _ => return Err(wrong("arguments must be an object")),
        };
        // Every other tool takes its account at the top, so a model may put it there.
        if let Some(account) = given.shift_remove("account")
            && inner.insert("account".into(), account.clone()).is_some_and(|inner| inner != account)
        {
            return Err(wrong("two different accounts are named"));
        }
        if given.keys().any(|name| !CLIENTS_OWN.contains(&name.as_str())) {
            return Err(wrong("the tool's own arguments belong in arguments"));
        }
        *given = inner;
        Ok(tool.trim().to_owned())
    }
}

fn is_given(value: &Value) -> bool {
    !(value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()))
}

/// Whether a call that gives these of `record`'s optional fields can write a local file.
pub fn saves(record: &Record, is_given: &dyn Fn(&str) -> bool) -> bool {
    record.fields.iter().filter(|field| field.required() || is_given(&field.name)).any(|field| {
        match field.ty.innermost() {
            Type::Path(kind) => !matches!(kind, PathKind::Source | PathKind::Folder(Access::Read)),
            Type::Record(inner) => saves(inner, &|_| true),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_door_passes_one_gated_class_at_most() {
        for door in Door::all() {
            let passed: Vec<_> =
                Class::ALL.into_iter().filter(|class| door.admit_class(*class).is_ok()).collect();
            let expected = match door {
                Door::Read | Door::Save | Door::Web => vec![Class::Read],
                Door::Write => vec![Class::Read, Class::Write],
                Door::Gated(class) => vec![Class::Read, Class::Write, class],
            };
            assert_eq!(passed, expected);
            assert!(Door::all().all(|other| !door.covers(other) || passed.contains(&other.class())));
            assert_eq!(Door::named(&door.name()), Some(door));
        }
    }
}
