//! Drive and Drive Activity.
//!
//! `store` holds the files and `access` works out who may do what with them. The other modules answer
//! methods. Each account has a Drive of its own, so sharing a file does not show it in another account.

mod access;
mod activity;
mod comments;
mod content;
pub mod demo;
mod files;
mod list;
mod permissions;
mod query;
mod resource;
mod revisions;
mod store;
#[cfg(test)]
mod tests;

pub use access::{Grant, Role};
pub use store::{Content, Drive, File, ROOT_ID};

use crate::discovery::Link;
use crate::{Account, Call, Error, Reply};

/// The paths in `exportLinks`, which reach [`handle`] like any method.
pub const LINKS: &[Link] = &[
    Link {
        id: "drive.exportLinks.document",
        path: "/feeds/download/documents/export/Export",
        scopes_of: "drive.files.export",
    },
    Link {
        id: "drive.exportLinks.spreadsheet",
        path: "/spreadsheets/export",
        scopes_of: "drive.files.export",
    },
];

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    let Account { drive, origin, .. } = account;
    match call.method {
        "drive.about.get" => resource::about(drive, call),
        "drive.comments.create" => comments::create(drive, call),
        "drive.comments.list" => comments::list(drive, call),
        "drive.drives.list" => list::drives(drive, call),
        "drive.exportLinks.document" | "drive.exportLinks.spreadsheet" => revisions::follow_link(drive, call),
        "drive.files.copy" => files::copy(drive, call),
        "drive.files.create" => files::create(drive, call),
        "drive.files.delete" => files::delete(drive, call),
        "drive.files.emptyTrash" => files::empty_trash(drive, call),
        "drive.files.export" => content::export_file(drive, call),
        "drive.files.get" => files::get(drive, call),
        "drive.files.list" => list::files(drive, call),
        "drive.files.update" => files::update(drive, call),
        "drive.permissions.create" => permissions::create(drive, call),
        "drive.permissions.delete" => permissions::delete(drive, call),
        "drive.permissions.list" => permissions::list(drive, call),
        "drive.permissions.update" => permissions::update(drive, call),
        "drive.replies.create" => comments::reply(drive, call),
        "drive.revisions.get" => revisions::get(drive, call, origin),
        "drive.revisions.list" => revisions::list(drive, call, origin),
        "driveactivity.activity.query" => activity::query(drive, call),
        other => Err(Error::not_emulated(other)),
    }
}

/// `about` and `comments` have no default mask.
fn require_fields(call: &Call) -> Result<(), Error> {
    let refusal = || Error::new(400, "required", "The 'fields' parameter is required for this method.");
    call.given("fields").map(drop).ok_or_else(|| refusal().at("fields"))
}

/// A time in a request's body, if it has one under `key`.
fn body_time(call: &Call, key: &str) -> Result<Option<jiff::Timestamp>, Error> {
    let invalid = |_| Error::new(400, "invalid", format!("Invalid value for {key}."));
    call.body[key].as_str().map(|text| text.parse().map_err(invalid)).transpose()
}
