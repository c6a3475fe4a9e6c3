//! Google Sheets. A spreadsheet's id and title are those of the Drive file that holds it.
//!
//! Numbers are doubles, as they are at Google, and every locale reads and shows them as `en_US` does.
//! Formulas know arithmetic and a few functions, and their references stay put when cells move.

mod area;
mod batch;
mod book;
mod cell;
mod convert;
pub mod demo;
mod dimensions;
mod formula;
mod ranges;
mod render;
mod rules;
mod tabs;
#[cfg(test)]
mod tests;
mod values;

pub use book::Spreadsheet;
use serde_json::{Value, json};

use crate::drive::{Content, Role};
use crate::{Account, Call, Error, Mask, Reply};

/// Answers a call to this service.
pub fn handle(account: &mut Account, call: &Call) -> Result<Reply, Error> {
    let id = call.given("spreadsheetId").unwrap_or_default();
    let mut answer = match call.method.trim_start_matches("sheets.spreadsheets.") {
        "create" => return create(account, &call.body).map(Reply::from),
        "sheets.copyTo" => return tabs::copy_to(account, id, call).map(Reply::from),
        "values.get" => return values::get(&open(account, id)?, call).map(Reply::from),
        "get" => {
            let with_cells = render::wants_cells(call, None, call.flag("includeGridData"));
            render::spreadsheet(&open(account, id)?, id, &call.repeated("ranges"), with_cells)
        }
        "batchUpdate" => edit(account, id, |book| batch::apply(book, id, call)),
        "values.append" => edit(account, id, |book| values::append(book, id, call)),
        "values.batchClear" => edit(account, id, |book| values::batch_clear(book, call)),
        "values.batchGet" => values::batch_get(&open(account, id)?, call),
        "values.batchUpdate" => edit(account, id, |book| values::batch_update(book, id, call)),
        "values.update" => edit(account, id, |book| values::update(book, id, call)),
        _ => Err(Error::not_emulated(call.method)),
    }?;
    answer["spreadsheetId"] = id.into();
    Ok(answer.into())
}

fn create(account: &mut Account, body: &Value) -> Result<Value, Error> {
    let mut book = Spreadsheet::new();
    crate::patch::merge(
        &mut book.properties,
        &body["properties"].as_object().cloned().unwrap_or_default().into(),
    );
    if !list(&body["sheets"]).is_empty() {
        book.sheets.clear();
    }
    for sheet in list(&body["sheets"]) {
        if !sheet["data"].is_null() {
            return Err(Error::not_emulated("creating a spreadsheet with cells"));
        }
        tabs::add(&mut book, &sheet["properties"])?;
    }
    book.check_size()?;
    let title = book.properties["title"].as_str().unwrap_or("Untitled spreadsheet").to_owned();
    let id = account.drive.add(&title, Content::Sheet(book)).id.clone();
    render::spreadsheet(&open(account, &id)?, &id, &[], false)
}

/// A copy of the spreadsheet, which shares its rows with the stored one until they change.
fn open(account: &Account, id: &str) -> Result<Spreadsheet, Error> {
    let file = account.drive.file(id).map_err(|_| Error::not_found("Requested entity was not found."))?;
    let Content::Sheet(stored) = &file.content else {
        return Err(Error::new(
            400,
            "failedPrecondition",
            "This operation is not supported for this document",
        ));
    };
    permit(account, id, Role::Reader)?;
    let mut book = stored.clone();
    book.properties["title"] = file.name.as_str().into();
    Ok(book)
}

/// Keeps all of a change, or none of it.
fn edit(
    account: &mut Account,
    id: &str,
    change: impl FnOnce(&mut Spreadsheet) -> Result<Value, Error>,
) -> Result<Value, Error> {
    let mut draft = open(account, id)?;
    permit(account, id, Role::Writer)?;
    let answer = change(&mut draft)?;
    draft.check_size()?;
    let file = account.drive.file_mut(id)?;
    file.name = string(&draft.properties["title"]).to_owned();
    file.content = Content::Sheet(draft);
    account.drive.content_changed(id);
    Ok(answer)
}

fn permit(account: &Account, id: &str, role: Role) -> Result<(), Error> {
    let allowed = account.drive.may(account.drive.file(id)?, role);
    allowed.then_some(()).ok_or_else(|| Error::new(403, "forbidden", "The caller does not have permission"))
}

/// Refuses a request unless `holds`.
fn require(holds: bool, message: impl Into<String>) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::bad_request(message)) }
}

/// A count or an index in a request, if it was given.
fn index(value: &Value) -> Result<Option<usize>, Error> {
    let negative = |_| Error::bad_request("An index or a count must be >= 0.");
    value.as_i64().map(|given| usize::try_from(given).map_err(negative)).transpose()
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The list under `key`, which starts empty.
fn list_mut<'a>(owner: &'a mut Value, key: &str) -> &'a mut Vec<Value> {
    if !owner[key].is_array() {
        owner[key] = json!([]);
    }
    owner[key].as_array_mut().expect("it was made a list")
}

/// A request's `fields`, as a mask over `schema`.
fn update_mask(request: &Value, schema: &str) -> Result<Mask, Error> {
    let fields = string(&request["fields"]);
    require(
        !fields.is_empty(),
        "At least one field must be listed in 'fields'. (Use '*' to indicate all fields.)",
    )?;
    Mask::over("sheets", schema, fields)
}

fn random_id() -> i64 {
    fastrand::i64(100_000_000..i32::MAX.into())
}
