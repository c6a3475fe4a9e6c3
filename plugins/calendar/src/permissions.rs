//! Who can see or edit a calendar.

use gatehouse_sdk::args::given;
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Request, Result, Value, json};

use crate::tools::{DeletePermissionArgs, Grantee, ListPermissionsArgs, Role, ShareCalendarArgs};
use crate::{ids, paging};

pub fn list(args: ListPermissionsArgs) -> Result<Value> {
    let request = acl("calendar.acl.list", &args.calendar_id)
        .param("maxResults", args.max)
        .param("fields", "nextPageToken,items(id,role,scope)");
    paging::list("permissions", request, &args.page_token, permission)
}

pub fn share(args: ShareCalendarArgs) -> Result<Value> {
    // Google's default scope is the public, so a stray or missing address must never fall through to it.
    let scope = match (args.type_, given(&args.email), given(&args.domain)) {
        (Grantee::User, Some(email), None) => json!({"type": "user", "value": email}),
        (Grantee::Group, Some(email), None) => json!({"type": "group", "value": email}),
        (Grantee::Domain, None, Some(domain)) => json!({"type": "domain", "value": domain}),
        (Grantee::Anyone, None, None) => json!({"type": "default"}),
        _ => {
            return Err(Error::usage("type, email and domain do not agree")
                .with_hint("Pass email for a user or group, domain for a domain, and neither for anyone."));
        }
    };
    let notify = args.notify && matches!(args.type_, Grantee::User | Grantee::Group);
    let rule = acl("calendar.acl.insert", &args.calendar_id)
        .param("sendNotifications", notify)
        .json(&json!({"role": role_name(args.role), "scope": scope}))
        .send_json()?;
    Ok(json!({"permission": permission(&rule), "notified": notify}))
}

pub fn delete(args: DeletePermissionArgs) -> Result<Value> {
    let id = args.permission_id.trim();
    acl("calendar.acl.delete", &args.calendar_id).param("ruleId", id).send()?;
    Ok(json!({"deleted": true, "permission_id": id}))
}

fn acl(method: &'static str, calendar_id: &str) -> Request<'static> {
    Request::google(method).param("calendarId", ids::calendar(calendar_id))
}

/// A rule in the words that `calendar_share_calendar` takes.
fn permission(rule: &Value) -> Value {
    let mut permission =
        json!({"permission_id": rule["id"], "type": rule["scope"]["type"], "role": rule["role"]});
    match text(&rule["scope"]["type"]) {
        "default" => permission["type"] = "anyone".into(),
        "domain" => permission["domain"] = rule["scope"]["value"].clone(),
        _ => permission["email"] = rule["scope"]["value"].clone(),
    }
    permission
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::FreeBusyReader => "freeBusyReader",
        Role::Reader => "reader",
        Role::WriterWithoutPrivateAccess => "writerWithoutPrivateAccess",
        Role::Writer => "writer",
        Role::Owner => "owner",
    }
}
