//! Reading a request that Google may never have checked.

use gatehouse_sdk::value::text;
use gatehouse_sdk::{Error, Result, Value};
use gatehouse_undo::words::UNANSWERED;

use crate::api::number;
use crate::undo::book::{Book, Tab};
use crate::undo::parts;

pub fn misfit() -> Error {
    Error::failed("the write does not fit the spreadsheet as it was read")
}

pub fn unanswered() -> Error {
    Error::failed(UNANSWERED)
}

pub fn mask(request: &Value) -> Vec<String> {
    parts::mask(text(&request["fields"]))
}

/// The sheet that a range or a coordinate is on.
pub fn tab_of<'a>(book: &'a mut Book, range: &Value) -> Result<&'a mut Tab> {
    book.tab_mut(number(&range["sheetId"])).ok_or_else(misfit)
}
