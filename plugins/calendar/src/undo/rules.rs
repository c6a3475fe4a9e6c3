//! Who can see or edit a calendar.

use gatehouse_restore::send;
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, json};
use gatehouse_undo::grants::{CALENDAR_ROLES, widens};
use gatehouse_undo::pages::pages;
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::step::calendar_id;
use crate::paging;

fn rule_id(record: &Record) -> Option<&str> {
    record.param("ruleId").or(record.answer()["id"].as_str())
}

fn find<'a>(record: &Record, mut rules: impl Iterator<Item = &'a Value>) -> &'a Value {
    rules
        .find(|rule| rule["id"].as_str() == rule_id(record) && rule["role"] != "none")
        .unwrap_or(&Value::Null)
}

fn old(record: &Record) -> &Value {
    find(record, pages(&record.before, "rules").flat_map(|page| items(&page["items"])))
}

fn role(rule: &Value) -> &str {
    rule["role"].as_str().unwrap_or("none")
}

fn who(record: &Record) -> &str {
    let scope = old(record).get("scope").unwrap_or(&record.body["scope"]);
    scope["value"].as_str().filter(|_| scope["type"] != "default").unwrap_or("anyone")
}

fn part(record: &Record) -> String {
    format!("the access of {} to the calendar {}", who(record), quoted(calendar_id(record)))
}

fn readmission(record: &Record) -> Option<String> {
    widens(CALENDAR_ROLES, &record.body, old(record))
        .then(|| format!("set {} to {} again", part(record), role(old(record))))
}

pub fn describe(record: &Record) -> Description {
    let (before, left) = (role(old(record)), role(&record.body));
    Description {
        before: format!("{}: {before}\n", who(record)),
        after: format!("{}: {left}\n", who(record)),
        readmits: Vec::from_iter(readmission(record)),
        ..Description::of(format!("{}: {before} → {left}", part(record)))
    }
}

pub fn restore(job: &Job) -> Result<Outcome> {
    let (record, part, old) = (&job.record, part(&job.record), old(&job.record));
    let Some(id) = rule_id(record) else { return Ok(Outcome::lost(UNANSWERED)) };
    let acl = |method| Request::google(method).param("calendarId", calendar_id(record));
    let present = match paging::read_whole(&acl("calendar.acl.list").param("maxResults", 250)) {
        Err(error) if error.status() == Some(404) => {
            return Ok(Outcome::left(format!("{part}, which is gone")));
        }
        present => present?,
    };
    let now = role(find(record, present.iter()));
    let mut outcome = match readmission(record) {
        _ if now == role(old) => Outcome::restored(part),
        _ if now != role(&record.body) => Outcome::left(part),
        Some(step) if !job.may_readmit => Outcome::withheld(step),
        _ => {
            let write = if old.is_null() {
                acl("calendar.acl.delete").param("ruleId", id)
            } else {
                acl("calendar.acl.insert")
                    .param("sendNotifications", false)
                    .json(&json!({"role": old["role"], "scope": old["scope"]}))
            };
            send(job, write)?;
            Outcome::restored(part)
        }
    };
    if matches!(text(&record.body["scope"]["type"]), "user" | "group")
        && record.param("sendNotifications") != Some("false")
    {
        outcome.lost.push(format!("Google's mail to {}", who(record)));
    }
    Ok(outcome)
}
