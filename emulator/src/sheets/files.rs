//! Opening and saving a spreadsheet in Drive.

use serde_json::Value;

use crate::drive::{Content, Drive, Role};
use crate::error::Error;
use crate::json::string;
use crate::spreadsheet::book::Spreadsheet;

/// A copy of the spreadsheet, which shares its rows with the stored one until they change.
pub(super) fn open(drive: &Drive, id: &str) -> Result<Spreadsheet, Error> {
    let file = drive.file(id).map_err(|_| Error::no_such_entity())?;
    let Content::Sheet(stored) = &file.content else {
        return Err(Error::wrong_file_type());
    };
    permit(drive, id, Role::Reader)?;
    let mut book = stored.clone();
    book.properties["title"] = file.name.as_str().into();
    Ok(book)
}

/// Keeps all of a change, or none of it.
pub(super) fn edit(
    drive: &mut Drive,
    id: &str,
    change: impl FnOnce(&mut Spreadsheet) -> Result<Value, Error>,
) -> Result<Value, Error> {
    let mut draft = open(drive, id)?;
    permit(drive, id, Role::Writer)?;
    let answer = change(&mut draft)?;
    draft.check_size()?;
    let file = drive.file_mut(id)?;
    file.name = string(&draft.properties["title"]).to_owned();
    file.content = Content::Sheet(draft);
    drive.content_changed(id);
    Ok(answer)
}

fn permit(drive: &Drive, id: &str, role: Role) -> Result<(), Error> {
    let allowed = drive.may(drive.file(id)?, role);
    allowed.then_some(()).ok_or_else(Error::no_permission)
}
