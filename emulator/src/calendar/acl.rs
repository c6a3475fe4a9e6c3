//! Who may see or edit a calendar.

use serde_json::Value;

use super::request::{missing, not_found};
use super::role::Role;
use super::rules::is_address;
use super::store::{Calendars, Topic, rule};
use crate::call::Call;
use crate::error::Error;
use crate::json::string;

pub(super) fn list(state: &Calendars, call: &Call) -> Result<Value, Error> {
    let calendar = state.find(call.required("calendarId"), Role::Writer)?;
    let rules = calendar.rules.iter().filter(|rule| call.flag("showDeleted") || rule["role"] != "none");
    let mut answer = call.page(rules, 100, 250)?.into_json("items", Value::clone);
    answer["kind"] = "calendar#acl".into();
    Ok(answer)
}

pub(super) fn insert(state: &mut Calendars, call: &Call) -> Result<Value, Error> {
    let role = call.body["role"].as_str().ok_or_else(|| missing("role"))?;
    Role::named(role).ok_or_else(|| Error::invalid("Invalid role."))?;
    let kind = call.body["scope"]["type"].as_str().unwrap_or("default");
    let value = string(&call.body["scope"]["value"]).to_lowercase();
    let is_valid = match kind {
        "default" => value.is_empty(),
        "user" | "group" => is_address(&value),
        "domain" => value.contains('.') && !value.contains('@'),
        _ => false,
    };
    if !is_valid {
        return Err(Error::invalid("Invalid scope value."));
    }
    let rule = rule(kind, &value, role);
    refuse_own(state, string(&rule["id"]))?;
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
