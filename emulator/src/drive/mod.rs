//! Drive and Drive Activity.

pub mod demo;
mod store;

pub use store::{Content, Drive, File};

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
pub fn handle(_account: &mut Account, call: &Call) -> Result<Reply, Error> {
    Err(Error::not_emulated(call.method))
}
