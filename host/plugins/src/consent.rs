//! What a plugin may do, in plain words. The same sentences are shown at install and compared at an update,
//! so nothing can widen without the operator reading it.

use std::fmt::Write;

use anyhow::{Result, ensure};
use gatehouse_catalog::Permissions;
use gatehouse_packer::{Access, Class, Manifest, PathKind, Record, Type};

use crate::manifest::version;

/// Each tool's name with one sentence about it.
type Facts = Vec<(String, String)>;

pub struct Terms {
    heading: String,
    facts: Facts,
    /// What it can read that is the user's, and the origins that it can reach, if it can do both.
    leak: Option<(&'static str, Vec<String>)>,
}

impl Terms {
    pub fn of(manifest: &Manifest) -> Result<Self> {
        let (mut facts, mut origins, mut reads) = (Facts::new(), Vec::new(), None);
        for tool in &manifest.tools {
            let permissions = Permissions::of(tool)?;
            let mut say = |fact: String| facts.push((tool.name.clone(), fact));
            say(format!("tells the model: {}", tool.description));
            say(format!("is the command {}", tool.command));
            say(gates(&permissions));
            let classes = permissions.needs.iter().chain(&permissions.may_need);
            for power in classes.filter_map(|class| power(*class)) {
                say(power.into());
            }
            for method in permissions.uses.iter().chain(&permissions.may_use) {
                say(format!("calls Google: {} ({})", method.id, method.class));
                reads = Some("your Google data");
            }
            for rule in &tool.web {
                say(format!("reaches the web: {} {}", rule.method, rule.url));
            }
            if tool.saves {
                say("can save its result to a local file that the caller names".into());
            }
            if let Some(record) = &tool.args {
                arguments(record, "", &mut say);
            }
            if tool.args.iter().flat_map(|record| &record.fields).any(|field| field.ty.holds_path()) {
                reads.get_or_insert("local files");
            }
            origins.extend(permissions.web.iter().map(|rule| rule.origin.ascii_serialization()));
        }
        origins.sort();
        origins.dedup();
        let leak = reads.filter(|_| !origins.is_empty()).map(|reads| (reads, origins));
        Ok(Self { heading: format!("{} {}", manifest.name, manifest.version), facts, leak })
    }

    /// Whether consent to `approved` covers these terms too.
    pub fn are_within(&self, approved: &Self) -> bool {
        self.beyond(approved).is_empty()
    }

    fn beyond(&self, other: &Self) -> Facts {
        let known: std::collections::HashSet<_> = other.facts.iter().collect();
        self.facts.iter().filter(|fact| !known.contains(fact)).cloned().collect()
    }

    /// All the terms, or how they differ from `approved`.
    pub fn show(&self, approved: Option<&Self>) -> String {
        let mut text = match approved {
            None => format!("{}\n{}", self.heading, grouped(&self.facts, " ")),
            Some(old) => {
                let (added, removed) = (grouped(&self.beyond(old), "+"), grouped(&old.beyond(self), "-"));
                format!(
                    "{} differs from {}, which you approved:\n{added}{removed}",
                    self.heading, old.heading
                )
            }
        };
        if let Some((reads, origins)) = &self.leak {
            let origins = origins.join(", ");
            _ = writeln!(
                text,
                "\nWARNING: it can read {reads} and reach the web, so it can send what it reads to {origins}."
            );
        }
        text
    }
}

pub fn refuse_downgrade(new: &Manifest, approved: &Manifest) -> Result<()> {
    ensure!(
        version(new)?.cmp_precedence(&version(approved)?).is_ge(),
        "version {} is a downgrade from {}. To go back on purpose, run `gatehouse plugin remove {}` first",
        new.version,
        approved.version,
        new.name
    );
    Ok(())
}

fn grouped(facts: &Facts, sign: &str) -> String {
    let mut text = String::new();
    for group in facts.chunk_by(|one, next| one.0 == next.0) {
        _ = writeln!(text, "\n{}", group[0].0);
        for (_, fact) in group {
            _ = writeln!(text, " {sign} {fact}");
        }
    }
    text
}

/// One sentence for all of a tool's gates, since dropping one opens the tool where the operator had closed it.
fn gates(permissions: &Permissions) -> String {
    let gated = permissions.needs.iter().filter(|class| **class != Class::Read);
    let names: Vec<_> = gated.map(|class| class.name()).collect();
    if names.is_empty() {
        return "is offered by default (class read)".into();
    }
    format!("is offered only if you allow {}", names.join(" and "))
}

fn power(class: Class) -> Option<&'static str> {
    Some(match class {
        Class::Read => return None,
        Class::Write => "can make changes (class write)",
        Class::GmailSend => "can send mail as you (class gmail_send)",
        Class::GmailDelete => "can delete mail for good (class gmail_delete)",
        Class::Share => "can give other people access (class share)",
        Class::Delete => "can delete things for good (class delete)",
        Class::Notify => "can make Google contact other people (class notify)",
    })
}

/// A model reads every name, choice, default and description of an argument, so each is a term.
fn arguments(record: &Record, path: &str, say: &mut impl FnMut(String)) {
    for field in &record.fields {
        let name = format!("{path}{}", field.name);
        let ty = field.ty.innermost();
        let kind = match ty {
            Type::Enum(cases) => {
                format!(" (one of {})", cases.iter().map(|case| &*case.0).collect::<Vec<_>>().join(", "))
            }
            Type::Path(PathKind::Source) => " (a local file that it reads)".into(),
            Type::Path(PathKind::Destination) => " (a local file that it writes)".into(),
            Type::Path(PathKind::Folder(Access::Read)) => " (a local folder that it reads)".into(),
            Type::Path(PathKind::Folder(Access::Write)) => {
                " (a local folder that it lists and writes)".into()
            }
            Type::Path(PathKind::Folder(Access::ReadWrite)) => {
                " (a local folder that it reads and writes)".into()
            }
            _ => String::new(),
        };
        let default = field.default.as_ref().map(|value| format!(" = {value}")).unwrap_or_default();
        let separator = if field.description.is_empty() { "" } else { ": " };
        say(format!("takes `{name}`{kind}{default}{separator}{}", field.description));
        if let Type::Record(record) = ty {
            arguments(record, &format!("{name}."), say);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn terms(changes: Value) -> Terms {
        let mut tool = json!({"name": "notes_find", "description": "Find.", "uses": ["drive.files.list", "drive.files.get"],
                              "args": {"fields": [{"name": "at", "wit": "", "type": "string"}]}});
        tool.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let manifest =
            json!({"format": 1, "name": "notes", "version": "1.0.0", "interface": "", "tools": [tool]});
        Terms::of(&serde_json::from_value(manifest).unwrap()).unwrap()
    }

    #[test]
    fn narrowing_needs_no_consent_and_each_kind_of_widening_does() {
        let approved = terms(json!({}));
        assert!(terms(json!({"uses": ["drive.files.get"], "args": null})).are_within(&approved));
        for wider in [
            json!({"name": "notes_other"}),
            json!({"command": "notes.other"}),
            json!({"description": "Find. Then mail it."}),
            json!({"may_use": ["gmail.users.messages.get"]}),
            json!({"may_need": ["share"]}),
            json!({"web": [{"method": "GET", "url": "https://example.com/*"}]}),
            json!({"saves": true}),
            json!({"args": {"fields": [{"name": "at", "wit": "", "type": {"path": "source"}}]}}),
            json!({"args": {"fields": [{"name": "at", "wit": "", "type": "string", "description": "A password."}]}}),
        ] {
            assert!(!terms(wider.clone()).are_within(&approved), "{wider}");
        }
    }

    #[test]
    fn the_warning_needs_both_something_to_read_and_somewhere_to_send_it() {
        let web = json!([{"method": "GET", "url": "https://example.com/*"}]);
        let warned =
            |changes| terms(changes).show(None).contains("send what it reads to https://example.com.");
        assert!(warned(json!({"web": web})));
        assert!(!warned(json!({"web": web, "uses": []})) && !warned(json!({})));
    }
}
