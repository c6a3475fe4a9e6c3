//! The `permissions` methods.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::activity;
use super::grant::{Grant, Role};
use super::request::{body_time, not_writable};
use super::store::{Drive, File};
use crate::call::{Call, Reply};
use crate::error::Error;
use crate::people::display_name;
use crate::stamps::{now, rfc3339};

const DEFAULT_MASK: &str = "kind,id,type,role,allowFileDiscovery";

/// One `Permission` for each grantee, with the highest role that reaches them.
pub(super) fn resources(drive: &Drive, file: &File) -> Vec<Value> {
    let grants = drive.grants(file);
    let in_shared_drive = drive.drive_id(file).is_some();
    let mut permissions: Vec<Value> = Vec::new();
    for (grant, _) in &grants {
        let id = grant.id();
        if permissions.iter().any(|permission| permission["id"] == id) {
            continue;
        }
        let sources = grants.iter().filter(|(other, _)| other.id() == id);
        let role = sources.clone().map(|(grant, _)| grant.role).max();
        let details = sources.map(|(grant, holder)| {
            let kind = if holder.is_shared_drive { "member" } else { "file" };
            let inherited = holder.id != file.id;
            let mut detail = json!({"permissionType": kind, "role": grant.role, "inherited": inherited});
            if inherited && in_shared_drive {
                detail["inheritedFrom"] = json!(holder.id);
            }
            detail
        });
        let mut permission = json!({"kind": "drive#permission", "id": id, "type": grant.kind, "role": role});
        permission["permissionDetails"] = details.collect();
        match grant.kind.as_str() {
            "user" | "group" => {
                permission["emailAddress"] = json!(grant.grantee);
                permission["displayName"] = json!(display_name(&grant.grantee));
                permission["deleted"] = json!(false);
            }
            _ => permission["allowFileDiscovery"] = json!(grant.discoverable),
        }
        if grant.kind == "domain" {
            permission["domain"] = json!(grant.grantee);
        }
        if grant.kind == "user" && !in_shared_drive {
            permission["pendingOwner"] = json!(grant.pending_owner);
        }
        if let Some(end) = grant.expires {
            permission["expirationTime"] = json!(rfc3339(end));
        }
        permissions.push(permission);
    }
    permissions
}

pub(crate) fn list(drive: &Drive, call: &Call) -> Result<Reply, Error> {
    let permissions = resources(drive, drive.subject(call, Role::Reader)?);
    let mut list = call.page(permissions, 100, 100)?.into_json("permissions", |permission| permission);
    list["kind"] = json!("drive#permissionList");
    Ok(Reply::Masked(list, "kind,nextPageToken,permissions(kind,id,type,role,allowFileDiscovery)"))
}

pub(super) fn create(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    let text = |key: &str| {
        let message = format!("The permission {key} field is required.");
        call.body[key].as_str().ok_or_else(|| Error::new(400, "required", message))
    };
    let kind = text("type")?;
    let grantee = match kind {
        "user" | "group" => text("emailAddress")?,
        "domain" => text("domain")?,
        "anyone" => "",
        _ => return Err(Error::invalid("The specified permission type is invalid.")),
    };
    let personal = matches!(kind, "user" | "group");
    if personal && !grantee.contains('@') {
        let message =
            "The specified emailAddress is invalid or not applicable for the given permission type.";
        return Err(Error::invalid(message));
    }
    let grant = Grant {
        kind: kind.to_owned(),
        discoverable: call.body["allowFileDiscovery"] == true,
        ..Grant::user(grantee, role(text("role")?)?)
    };
    let notify = call.given("sendNotificationEmail").map_or(personal, |value| value == "true");
    if (notify && !personal) || (!notify && grant.role == Role::Owner) {
        let message = "The sendNotificationEmail parameter is only applicable for permissions of type 'user' \
                       or 'group', and must not be disabled for ownership transfers.";
        return Err(Error::new(403, "forbidden", message).at("sendNotificationEmail"));
    }
    let reply = store(drive, call, grant)?;
    drive.notified.extend(notify.then(|| grantee.to_owned()));
    Ok(reply)
}

pub(super) fn update(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    if ["type", "emailAddress", "domain", "id"].iter().any(|key| call.body.get(key).is_some()) {
        return Err(not_writable());
    }
    let mut grant = direct_grant(drive, call, "cannotModifyInheritedPermission")?;
    let required = || Error::new(400, "required", "The permission role field is required.");
    grant.role = role(call.body["role"].as_str().ok_or_else(required)?)?;
    if call.flag("removeExpiration") {
        grant.expires = None;
    }
    store(drive, call, grant)
}

pub(super) fn delete(drive: &mut Drive, call: &Call) -> Result<Reply, Error> {
    let grant = direct_grant(drive, call, "cannotDeletePermission")?;
    let id = call.required("fileId");
    drive.file_mut(id)?.grants.retain(|other| other.id() != grant.id());
    drive.record(id, json!({"permissionChange": {"removedPermissions": [activity::permission(&grant)]}}));
    Ok(Reply::Empty)
}

fn role(name: &str) -> Result<Role, Error> {
    serde_json::from_value(json!(name))
        .map_err(|_| Error::invalid("The specified permission role is invalid."))
}

/// Only an organizer changes a shared drive's members.
fn shareable<'a>(drive: &'a Drive, call: &Call) -> Result<&'a File, Error> {
    let file = drive.subject(call, Role::Writer)?;
    drive.subject(call, if file.is_shared_drive { Role::Organizer } else { Role::Writer })
}

fn direct_grant(drive: &Drive, call: &Call, reason_if_inherited: &str) -> Result<Grant, Error> {
    let (file, id) = (shareable(drive, call)?, call.required("permissionId"));
    match drive.grants(file).into_iter().find(|(grant, _)| grant.id() == id) {
        None => Err(Error::not_found(format!("Permission not found: {id}.")).at("permissionId")),
        Some((grant, _)) if grant.role == Role::Owner => {
            Err(Error::new(403, "cannotRemoveOwner", "The owner of a file cannot be removed."))
        }
        Some((_, holder)) if holder.id != file.id => Err(Error::new(
            403,
            reason_if_inherited,
            "An inherited permission cannot be changed on this item.",
        )),
        Some((grant, _)) => Ok(grant),
    }
}

/// Sets `grant`, with what the body adds to it, in place of any other for the same grantee.
fn store(drive: &mut Drive, call: &Call, mut grant: Grant) -> Result<Reply, Error> {
    grant.expires = body_time(call, "expirationTime")?.or(grant.expires);
    grant.pending_owner = call.body["pendingOwner"].as_bool().unwrap_or(grant.pending_owner);
    check(drive, call, &grant)?;
    let (id, permission_id) = (call.required("fileId"), grant.id());
    let change = json!({"permissionChange": {"addedPermissions": [activity::permission(&grant)]}});
    let file = drive.file_mut(id)?;
    file.grants.retain(|other| other.id() != permission_id);
    if grant.role == Role::Owner {
        grant = Grant::user(&std::mem::replace(&mut file.owner, grant.grantee), Role::Writer);
    }
    file.grants.push(grant);
    drive.record(id, change);
    let stored = resources(drive, drive.file(id)?).into_iter().find(|other| other["id"] == permission_id);
    Ok(Reply::Masked(stored.unwrap_or_default(), DEFAULT_MASK))
}

fn check(drive: &Drive, call: &Call, grant: &Grant) -> Result<(), Error> {
    let file = shareable(drive, call)?;
    let in_shared_drive = drive.drive_id(file).is_some();
    let personal = matches!(grant.kind.as_str(), "user" | "group");
    let transfer = grant.role == Role::Owner;
    if transfer || grant.pending_owner {
        drive.subject(call, if in_shared_drive { Role::Reader } else { Role::Owner })?;
    }
    let year = SignedDuration::from_hours(366 * 24);
    let (status, reason, message) = if grant.expires.is_some() && !personal {
        (403, "cannotSetExpirationOnAnyoneOrDomain", "Only user and group permissions can expire.")
    } else if grant.expires.is_some_and(|end| end <= now() || end > now() + year) {
        (400, "invalidExpirationTime", "The expiration time must be in the future and within one year.")
    } else if matches!(grant.role, Role::FileOrganizer | Role::Organizer) && !in_shared_drive {
        (403, "organizerOnNonTeamDriveNotSupported", "Organizer roles are only valid for shared drives.")
    } else if (transfer || grant.pending_owner) && in_shared_drive {
        (403, "ownerOnTeamDriveItemNotSupported", "Owner role is invalid for shared drive items.")
    } else if transfer && !call.flag("transferOwnership") {
        (403, "forbidden", "The transferOwnership parameter must be enabled when the role is 'owner'.")
    } else if transfer && drive.consumer {
        (403, "consentRequiredForOwnershipTransfer", "Consent is required to transfer ownership of a file.")
    } else if transfer && grant.grantee.rsplit('@').next() != drive.owner.rsplit('@').next() {
        (400, "invalidSharingRequest", "Ownership can only be transferred within the same organization.")
    } else if grant.pending_owner && grant.role != Role::Writer {
        (403, "pendingOwnerWriterRequired", "A pending owner must be a writer.")
    } else {
        return Ok(());
    };
    Err(Error::new(status, reason, message))
}
