//! Who can reach a file.

use gatehouse_sdk::args::{drive_id, given};
use gatehouse_sdk::value::{items, text, without_nulls};
use gatehouse_sdk::{Error, Reply, Request, Result, Value, fetch_all, json};

use crate::api;
use crate::paging;
use crate::tools::{
    DeletePermissionArgs, Grant, Grantee, ListPermissionsArgs, Role, ShareFileArgs, TransferOwnershipArgs,
    UpdatePermissionArgs,
};

const FIELDS: &str =
    "id,type,role,emailAddress,domain,expirationTime,allowFileDiscovery,pendingOwner,deleted";

fn listing(file_id: &str) -> Request<'static> {
    let mask =
        format!("nextPageToken,permissions({FIELDS},displayName,permissionDetails(inherited,inheritedFrom))");
    api::on_file("drive.permissions.list", file_id).param("fields", mask)
}

pub fn list(args: ListPermissionsArgs) -> Result<Reply> {
    let request = listing(&args.file_id);
    paging::list(request, "permissions", args.max, &args.page_token, |grant| Some(row(grant)))
}

fn row(mut permission: Value) -> Value {
    let details = permission["permissionDetails"].take();
    let sources = items(&details);
    permission["public"] = (permission["type"] == "anyone").into();
    permission["inherited"] = sources.iter().any(|source| source["inherited"] == true).into();
    permission["inheritedFrom"] = json!(sources.iter().find_map(|source| source.get("inheritedFrom")));
    api::compact(permission)
}

pub fn share(args: ShareFileArgs) -> Result<Reply> {
    let message = given(&args.message);
    if message.is_some() && !args.notify {
        return Err(Error::usage("message needs notify, since it goes in the notification mail"));
    }
    let numbered = (1..).zip(&args.grants);
    let bodies =
        numbered.map(|(number, grant)| body(grant).map_err(|error| error.context(format!("grant {number}"))));
    let bodies = bodies.collect::<Result<Vec<_>>>()?;
    let requests = bodies.iter().map(|body| {
        let mailable = body.get("emailAddress").is_some();
        create(&args.file_id, body, message.filter(|_| mailable))
            .params("sendNotificationEmail", mailable.then_some(args.notify))
    });
    let (mut granted, mut failed, mut first_error) = (Vec::new(), Vec::new(), None);
    // The host sends writes one after another, which Drive needs: simultaneous ones overwrite each other.
    for (answer, body) in fetch_all(requests).into_iter().zip(&bodies) {
        match answer.and_then(|response| response.json()) {
            Ok(permission) => granted.push(row(permission)),
            Err(error) => {
                failed.push(json!({"grant": body, "error": error.to_json()}));
                first_error.get_or_insert(error);
            }
        }
    }
    let warning =
        (!failed.is_empty()).then(|| format!("{} of {} grants failed.", failed.len(), bodies.len()));
    match first_error {
        Some(error) if bodies.len() == 1 => Err(error),
        Some(error) if granted.is_empty() => Err(error.with_details(json!({"failed": failed}))),
        _ => Ok(Reply::new(api::compact(json!({"permissions": granted, "failed": failed}))).warn(warning)),
    }
}

/// A grant that names more than its type uses is refused: the wider reading might not be the one meant.
fn body(grant: &Grant) -> Result<Value> {
    let (email, domain, expires) = (given(&grant.email), given(&grant.domain), given(&grant.expires));
    let (kind, fits, rule) = match grant.type_ {
        Grantee::User => ("user", email.is_some() && domain.is_none(), "needs email and takes no domain"),
        Grantee::Group => ("group", email.is_some() && domain.is_none(), "needs email and takes no domain"),
        Grantee::Domain => (
            "domain",
            domain.is_some() && email.or(expires).is_none(),
            "needs domain and takes no email or expires",
        ),
        Grantee::Anyone => {
            ("anyone", email.or(domain).or(expires).is_none(), "takes no email, domain or expires")
        }
    };
    if !fits {
        return Err(Error::usage(format!("type {kind} {rule}")).with_hint("Nothing was shared."));
    }
    Ok(without_nulls(json!({
        "type": kind,
        "role": role_name(grant.role),
        "emailAddress": email,
        "domain": domain,
        "expirationTime": expires.map(expiry).transpose()?,
    })))
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Reader => "reader",
        Role::Commenter => "commenter",
        Role::Writer => "writer",
        Role::FileOrganizer => "fileOrganizer",
        Role::Organizer => "organizer",
    }
}

fn expiry(text: &str) -> Result<String> {
    let time = text.parse::<jiff::Timestamp>().map_err(|_| {
        Error::usage(format!("expires is not a time with an offset: {text:?}"))
            .with_hint("Write it like 2030-01-31T17:00:00Z.")
    })?;
    api::rfc3339(time.as_millisecond())
}

fn create(file: &str, body: &Value, message: Option<&str>) -> Request<'static> {
    api::on_file("drive.permissions.create", file)
        .params("emailMessage", message)
        .param("fields", FIELDS)
        .json(body)
}

fn change(file: &str, permission_id: &str, body: Value) -> Request<'static> {
    let request = api::on_file("drive.permissions.update", file).param("permissionId", permission_id);
    request.param("fields", FIELDS).json(&without_nulls(body))
}

pub fn update(args: UpdatePermissionArgs) -> Result<Value> {
    let id = args.permission_id.trim();
    let expires = given(&args.expires).map(expiry).transpose()?;
    if expires.is_some() && args.clear_expiry {
        return Err(Error::usage("give expires or clear_expiry, not both"));
    }
    let role = match args.role {
        Some(role) => role_name(role).into(),
        None if expires.is_some() || args.clear_expiry => present_role(&args.file_id, id)?,
        None => {
            return Err(Error::usage("give role, expires or both")
                .with_hint("To remove the expiry, set clear_expiry."));
        }
    };
    let request = change(&args.file_id, id, json!({"role": role, "expirationTime": expires}))
        .params("removeExpiration", args.clear_expiry.then_some(true));
    Ok(json!({"permission": row(request.send_json().map_err(api::explain)?)}))
}

/// Drive wants the role in every update.
fn present_role(file: &str, id: &str) -> Result<Value> {
    let request =
        api::on_file("drive.permissions.list", file).param("fields", "nextPageToken,permissions(id,role)");
    let all: Vec<Value> = paging::all(request, "permissions", 100)?;
    let found = all.into_iter().find(|permission| permission["id"] == id);
    found.map(|mut permission| permission["role"].take()).ok_or_else(|| {
        Error::not_found("the file has no such permission")
            .about("permission", id)
            .with_hint("Take an id from drive_list_permissions.")
    })
}

pub fn transfer(args: TransferOwnershipArgs) -> Result<Reply> {
    let (email, message) = (args.email.trim(), given(&args.message));
    let owner = json!({"type": "user", "role": "owner", "emailAddress": email});
    match create(&args.file_id, &owner, message).param("transferOwnership", true).send_json() {
        Ok(permission) => return Ok(json!({"status": "transferred", "permission": row(permission)}).into()),
        Err(error) if error.reason().as_deref() == Some("consentRequiredForOwnershipTransfer") => {}
        Err(error) => return Err(error),
    }
    let offer = json!({"type": "user", "role": "writer", "emailAddress": email, "pendingOwner": true});
    let mut permission: Value = create(&args.file_id, &offer, message).send_json()?;
    // Drive can create the writer and ignore the offer, which an update then makes.
    if permission["pendingOwner"] != true {
        let id = text(&permission["id"]);
        permission =
            change(&args.file_id, id, json!({"role": "writer", "pendingOwner": true})).send_json().map_err(
                |error| error.context("the recipient is now a writer, but was not offered ownership"),
            )?;
    }
    if permission["pendingOwner"] != true {
        return Err(Error::upstream("the recipient is now a writer, but Drive did not offer them ownership")
            .with_hint("Transfer it in the browser, or withdraw the grant with drive_delete_permission.")
            .with_details(json!({"permission": row(permission)})));
    }
    Ok(Reply::new(json!({"status": "pending", "permission": row(permission)}))
        .warn(["This account stays the owner until the recipient accepts."]))
}

pub fn delete(args: DeletePermissionArgs) -> Result<Reply> {
    let id = args.permission_id.trim();
    api::on_file("drive.permissions.delete", &args.file_id)
        .param("permissionId", id)
        .send()
        .map_err(api::explain)?;
    let mut result = json!({"deleted": true, "fileId": drive_id(&args.file_id), "permissionId": id});
    // The same person can also have access through a folder. The list is closed to one who has just left the file.
    let listed: Value = listing(&args.file_id).send_json().unwrap_or_default();
    let Some(remaining) = items(&listed["permissions"]).iter().find(|grant| grant["id"] == id) else {
        return Ok(result.into());
    };
    result["remaining"] = row(remaining.clone());
    Ok(Reply::new(result)
        .warn(["They still have access through a folder. Withdraw it there, or move the file out."]))
}
