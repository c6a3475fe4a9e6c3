//! Finding a document in Drive.

use crate::document::model::Document;
use crate::drive::{Content, Drive};
use crate::error::Error;

pub(super) fn open<'a>(drive: &'a Drive, id: &str) -> Result<(&'a str, &'a Document), Error> {
    let file = drive.file(id).map_err(|_| Error::no_such_entity())?;
    match &file.content {
        Content::Doc(document) => Ok((&file.name, document)),
        _ => Err(Error::wrong_file_type()),
    }
}
