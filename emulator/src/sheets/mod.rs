//! Google Sheets. A spreadsheet's id and title are those of the Drive file that holds it.

pub mod demo;

use crate::{Account, Call, Error, Reply};

/// The content of a spreadsheet.
#[derive(Clone, Debug, Default)]
pub struct Spreadsheet {}

impl Spreadsheet {
    /// A blank spreadsheet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Converts an uploaded file, for Drive.
    pub fn import(mime_type: &str, _bytes: &[u8]) -> Result<Self, Error> {
        Err(Error::not_emulated(&format!("importing {mime_type}")))
    }

    /// Converts to a file, for Drive.
    pub fn export(&self, mime_type: &str) -> Result<Vec<u8>, Error> {
        Err(Error::not_emulated(&format!("exporting {mime_type}")))
    }
}

/// Answers a call to this service.
pub fn handle(_account: &mut Account, call: &Call) -> Result<Reply, Error> {
    Err(Error::not_emulated(call.method))
}
