//! Permissions. Granting, changing and withdrawing one are all a step from one grant, or none, to another.

use gatehouse_restore::send;
use gatehouse_sdk::value::{items, text, without_nulls};
use gatehouse_sdk::{Result, Value, context, json};
use gatehouse_undo::compare::{self, Member};
use gatehouse_undo::grants::{DRIVE_ROLES, direct_grant, widens};
use gatehouse_undo::pages::pages;
use gatehouse_undo::words::UNANSWERED;
use gatehouse_undo::{Description, Job, Outcome, Record};
use jiff::Timestamp;

use super::step::{action, file_id, file_name, on};
use crate::paging;

const TERMS: &[Member] =
    &[("role", "role"), ("expirationTime", "until"), ("pendingOwner", "offered ownership")];
const GRANTEE: &[Member] = &[
    ("type", "type"),
    ("emailAddress", "address"),
    ("domain", "domain"),
    ("allowFileDiscovery", "searchable"),
];

fn permission_id(record: &Record) -> Option<&str> {
    record.param("permissionId").or(record.answer()["id"].as_str())
}

fn listed(record: &Record) -> impl Iterator<Item = &Value> {
    pages(&record.before, "permissions").flat_map(|page| items(&page["permissions"]))
}

/// The grant on the file itself before the write, and as the write left it. Null is none.
fn states(record: &Record) -> (Value, Value) {
    let before = permission_id(record).and_then(|id| direct_grant(listed(record), id)).unwrap_or_default();
    let mut left = match action(record) {
        "permissions.create" => record.body.clone(),
        "permissions.update" => compare::patched(&before, &record.body),
        _ => Value::Null,
    };
    if left.is_object() && record.param("removeExpiration") == Some("true") {
        left["expirationTime"] = Value::Null;
    }
    (before, left)
}

fn who(record: &Record) -> String {
    let known = listed(record).find(|grant| grant["id"].as_str() == permission_id(record));
    let grant = known.unwrap_or(&record.body);
    match text(&grant["type"]) {
        "anyone" => "anyone with the link".to_owned(),
        "domain" => format!("everyone at {}", text(&grant["domain"])),
        _ => grant["emailAddress"].as_str().unwrap_or("someone").to_owned(),
    }
}

fn expiry(grant: &Value) -> Option<Timestamp> {
    text(&grant["expirationTime"]).parse().ok()
}

fn is_like(one: &Value, other: &Value) -> bool {
    let second = |grant| expiry(grant).map(Timestamp::as_second);
    one["role"] == other["role"]
        && second(one) == second(other)
        && compare::same(&one["pendingOwner"], &other["pendingOwner"])
}

/// The step back, if it gives more than the write left.
fn readmission(record: &Record, before: &Value) -> Option<String> {
    let step =
        || format!("give {} access to {} as {} again", who(record), file_name(record), text(&before["role"]));
    widens(DRIVE_ROLES, &record.body, before).then(step)
}

pub fn describe(record: &Record) -> Description {
    let ((before, left), who, name) = (states(record), who(record), file_name(record));
    let summary = match text(&left["role"]) {
        "" => format!("took away the access of {who} to {name}"),
        "owner" => format!("gave {name} to {who}"),
        role if before.is_null() => format!("shared {name} with {who} as {role}"),
        _ => compare::describe(&format!("the access of {who} to {name}"), TERMS, &before, &left).summary,
    };
    let lines = |grant: &Value| {
        if grant.is_null() { String::new() } else { format!("{who}\n{}", compare::lines(TERMS, grant)) }
    };
    Description {
        before: lines(&before),
        after: lines(&left),
        readmits: Vec::from_iter(readmission(record, &before)),
        ..Description::of(summary)
    }
}

pub fn restore(job: &Job) -> Result<Outcome> {
    let (record, file) = (&job.record, file_id(&job.record));
    let Some(id) = permission_id(record) else { return Ok(Outcome::lost(UNANSWERED)) };
    let part = format!("the access of {} to {}", who(record), file_name(record));
    let (mut before, left) = states(record);
    if expiry(&before).is_some_and(|end| end.as_millisecond() <= context::now()) {
        before = Value::Null;
    }
    let fields =
        "nextPageToken,permissions(id,role,expirationTime,pendingOwner,permissionDetails(role,inherited))";
    let present: Vec<Value> =
        match paging::all(on("drive.permissions.list", file).param("fields", fields), "permissions", 100) {
            Err(error) if error.status() == Some(404) => {
                return Ok(Outcome::left(format!("{part}, a file that is gone")));
            }
            present => present?,
        };
    let now = direct_grant(&present, id).unwrap_or_default();
    let change = |method| on(method, file).param("permissionId", id);
    let mut outcome = match readmission(record, &before) {
        _ if is_like(&now, &before) => Outcome::restored(part),
        _ if !is_like(&now, &left) => Outcome::left(part),
        Some(step) if !job.may_readmit => Outcome::withheld(step),
        _ if before["pendingOwner"] == true => {
            Outcome::lost(format!("{part}, since offering ownership again would send mail"))
        }
        _ => {
            let terms = json!({"role": before["role"], "expirationTime": before["expirationTime"]});
            let write = if before.is_null() {
                change("drive.permissions.delete")
            } else if now.is_null() {
                let grant = compare::patched(&compare::pick(&before, GRANTEE), &terms);
                on("drive.permissions.create", file)
                    .params("sendNotificationEmail", before.get("emailAddress").map(|_| false))
                    .json(&without_nulls(grant))
            } else {
                let offer = json!({"pendingOwner": (now["pendingOwner"] == true).then_some(false)});
                change("drive.permissions.update")
                    .params(
                        "removeExpiration",
                        (expiry(&before).is_none() && expiry(&now).is_some()).then_some(true),
                    )
                    .json(&without_nulls(compare::patched(&terms, &offer)))
            };
            send(job, write)?;
            Outcome::restored(part)
        }
    };
    let is_person = matches!(text(&record.body["type"]), "user" | "group");
    if record.body["pendingOwner"] == true
        || (is_person && record.param("sendNotificationEmail") != Some("false"))
    {
        outcome.lost.push(format!("Google's mail to {}", who(record)));
    }
    Ok(outcome)
}
