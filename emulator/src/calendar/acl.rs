//! Who may see or edit a calendar.

use serde_json::{Value, json};

use super::rules::is_address;
use super::{Calendars, Topic, invalid, missing, not_found, text};
use crate::{Call, Error};

/// What an account may do with a calendar, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Role {
    /// Nothing; the calendar seems not to exist.
    None,
    /// See when it is busy.
    FreeBusyReader,
    /// Read events that are not private.
    Reader,
    /// Edit events, without seeing the private ones.
    WriterWithoutPrivateAccess,
    /// Edit every event and read the sharing rules.
    Writer,
    /// Also change the calendar and its sharing.
    Owner,
}

impl Role {
    const NAMES: [(Self, &str); 6] = [
        (Self::None, "none"),
        (Self::FreeBusyReader, "freeBusyReader"),
        (Self::Reader, "reader"),
        (Self::WriterWithoutPrivateAccess, "writerWithoutPrivateAccess"),
        (Self::Writer, "writer"),
        (Self::Owner, "owner"),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find_map(|(role, known)| (known == name).then_some(role))
    }

    /// The role that Google's refusal asks for.
    pub(super) fn least_named(self) -> &'static str {
        if self == Self::WriterWithoutPrivateAccess { "writer" } else { self.name() }
    }
}

pub(super) fn rule(kind: &str, value: &str, role: &str) -> Value {
    let (id, scope) = match kind {
        "default" => (kind.to_owned(), json!({"type": kind})),
        _ => (format!("{kind}:{value}"), json!({"type": kind, "value": value})),
    };
    json!({"kind": "calendar#aclRule", "id": id, "scope": scope, "role": role})
}

pub(super) fn list(state: &Calendars, call: &Call) -> Result<Value, Error> {
    let calendar = state.find(call.required("calendarId"), Role::Writer)?;
    let rules = calendar.rules.iter().filter(|rule| call.flag("showDeleted") || rule["role"] != "none");
    let mut answer = call.page(rules, 100, 250)?.into_json("items", Value::clone);
    answer["kind"] = "calendar#acl".into();
    Ok(answer)
}

pub(super) fn insert(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let role = call.body["role"].as_str().ok_or_else(|| missing("role"))?;
    Role::named(role).ok_or_else(|| invalid("Invalid role."))?;
    let kind = call.body["scope"]["type"].as_str().unwrap_or("default");
    let value = text(&call.body["scope"]["value"]).to_lowercase();
    let is_valid = match kind {
        "default" => value.is_empty(),
        "user" | "group" => is_address(&value),
        "domain" => value.contains('.') && !value.contains('@'),
        _ => false,
    };
    if !is_valid {
        return Err(invalid("Invalid scope value."));
    }
    let rule = rule(kind, &value, role);
    refuse_own(state, text(&rule["id"]))?;
    let calendar = state.find_mut(call.required("calendarId"), Role::Owner)?;
    calendar.rules.retain(|other| other["id"] != rule["id"]);
    calendar.rules.push(rule.clone());
    let details = calendar.details.clone();
    if matches!(kind, "user" | "group") && role != "none" && call.param("sendNotifications") != Some("false")
    {
        state.record(&value, Topic::Sharing, &details);
    }
    Ok(rule)
}

pub(super) fn delete(state: &mut Calendars, call: &Call) -> Result<(), Error> {
    let id = call.required("ruleId");
    refuse_own(state, id)?;
    let calendar = state.find_mut(call.required("calendarId"), Role::Owner)?;
    let rule = calendar.rules.iter_mut().find(|rule| rule["id"] == id && rule["role"] != "none");
    rule.ok_or_else(not_found)?["role"] = "none".into();
    Ok(())
}

fn refuse_own(state: &Calendars, rule_id: &str) -> Result<(), Error> {
    if rule_id.strip_prefix("user:") == Some(&state.owner) {
        return Err(Error::new(403, "cannotChangeOwnAcl", "Cannot change your own access level."));
    }
    Ok(())
}
