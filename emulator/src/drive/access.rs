//! Who may do what with a file.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::store::missing;
use super::{Drive, File};
use crate::{Call, Error, now};

/// What a permission allows, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// May view.
    Reader,
    /// May also comment.
    Commenter,
    /// May also edit and share.
    Writer,
    /// May also move and trash, in a shared drive.
    FileOrganizer,
    /// May also delete and manage members, in a shared drive.
    Organizer,
    /// May do anything, outside shared drives.
    Owner,
}

/// A permission set on one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Grant {
    /// `user`, `group`, `domain` or `anyone`.
    pub kind: String,
    /// An address or a domain. Empty for `anyone`.
    pub grantee: String,
    /// What it allows.
    pub role: Role,
    /// When it ends.
    pub expires: Option<Timestamp>,
    /// Whether the user has been offered the file's ownership.
    pub pending_owner: bool,
    /// Whether a domain or anyone can find the file without its link.
    pub discoverable: bool,
}

impl Grant {
    /// A lasting permission for one person.
    pub fn user(address: &str, role: Role) -> Self {
        let (kind, grantee) = ("user".to_owned(), address.to_lowercase());
        Self { kind, grantee, role, expires: None, pending_owner: false, discoverable: false }
    }

    /// A grantee has the same permission id on every file.
    pub fn id(&self) -> String {
        match (self.kind.as_str(), self.discoverable) {
            ("anyone", true) => "anyone".to_owned(),
            ("anyone", false) => "anyoneWithLink".to_owned(),
            _ => person_id(&self.grantee),
        }
    }

    fn covers(&self, address: &str) -> bool {
        match self.kind.as_str() {
            "anyone" => true,
            "domain" => address.rsplit('@').next() == Some(&self.grantee),
            _ => self.grantee.eq_ignore_ascii_case(address),
        }
    }
}

pub(super) fn person_id(address: &str) -> String {
    let hash = Sha256::digest(address.to_lowercase());
    format!("{:020}", hash[..8].iter().fold(0_u64, |number, byte| number << 8 | u64::from(*byte)))
}

impl Drive {
    /// Every live grant that reaches `file`, nearest first, with the file or folder that it is set on.
    pub(super) fn grants<'a>(&'a self, file: &'a File) -> Vec<(Grant, &'a File)> {
        let has_owner = self.drive_id(file).is_none();
        let mut grants = Vec::new();
        for holder in self.lineage(file) {
            if has_owner && holder.id == file.id {
                grants.push((Grant::user(&file.owner, Role::Owner), holder));
            } else if has_owner && holder.owner != file.owner {
                grants.push((Grant::user(&holder.owner, Role::Writer), holder));
            }
            let live = holder.grants.iter().filter(|grant| grant.expires.is_none_or(|end| end > now()));
            grants.extend(live.map(|grant| (grant.clone(), holder)));
        }
        grants
    }

    /// The most that `address` may do with `file`.
    pub(super) fn role_of(&self, address: &str, file: &File) -> Option<Role> {
        self.grants(file).iter().filter(|(grant, _)| grant.covers(address)).map(|(grant, _)| grant.role).max()
    }

    pub(crate) fn may(&self, file: &File, needed: Role) -> bool {
        self.role_of(&self.owner, file) >= Some(needed)
    }

    /// The file that a request names, if the account has the role `needed` on it.
    ///
    /// To a client that does not declare `supportsAllDrives`, shared drives do not exist.
    pub(super) fn reach(&self, call: &Call, id: &str, needed: Role) -> Result<&File, Error> {
        let file = self.file(id)?;
        let unsupported = call.param("supportsAllDrives") == Some("false") && self.drive_id(file).is_some();
        if unsupported || !self.may(file, Role::Reader) {
            return Err(missing(id));
        }
        if self.may(file, needed) { Ok(file) } else { Err(insufficient()) }
    }

    /// [`Drive::reach`] for the `fileId` in the path.
    pub(super) fn subject(&self, call: &Call, needed: Role) -> Result<&File, Error> {
        self.reach(call, call.required("fileId"), needed)
    }
}

pub(super) fn insufficient() -> Error {
    let message = "The user does not have sufficient permissions for this file.";
    Error::new(403, "insufficientFilePermissions", message)
}
