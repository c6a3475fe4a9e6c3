//! The trash, and deleting for ever.

use gatehouse_sdk::args::drive_id;
use gatehouse_sdk::value::without_nulls;
use gatehouse_sdk::{Class, Error, Request, Result, Value, json};

use crate::api;
use crate::tools::{EmptyTrashArgs, FileArgs};

pub fn put(args: FileArgs) -> Result<Value> {
    set_trashed(&args.file_id, true)
}

pub fn restore(args: FileArgs) -> Result<Value> {
    let result = set_trashed(&args.file_id, false)?;
    if result["file"]["trashed"] == true {
        return Err(Error::failed("the item is still in the trash, because its folder is")
            .with_hint("Restore the folder, or move the item out of it with drive_move_file.")
            .with_details(result));
    }
    Ok(result)
}

fn set_trashed(file: &str, trashed: bool) -> Result<Value> {
    let request =
        api::on_file("drive.files.update", file).param("fields", "id,name,mimeType,parents,trashed");
    api::file_result(request.json(&json!({"trashed": trashed})))
}

pub fn delete(args: FileArgs) -> Result<Value> {
    let get = api::on_file("drive.files.get", &args.file_id);
    let file: Value = get.param("fields", "id,name,mimeType,capabilities(canDelete)").send_json()?;
    if file["capabilities"]["canDelete"] != true {
        return Err(Error::new(Class::PermissionDenied, "this account may not delete the item")
            .about("file", drive_id(&args.file_id))
            .with_hint("Only its owner or a shared drive's manager can. Try drive_trash_file."));
    }
    api::on_file("drive.files.delete", &args.file_id).send()?;
    Ok(
        json!({"deleted": true, "file": {"id": file["id"], "name": file["name"], "mimeType": file["mimeType"]}}),
    )
}

pub fn empty(args: EmptyTrashArgs) -> Result<Value> {
    let shared_drive = args.drive_id.as_deref().map(drive_id);
    // Taking a blank id for none would empty another trash than the one that was meant.
    if shared_drive == Some("") {
        return Err(
            Error::usage("empty drive_id").with_hint("Leave it out to empty the account's own trash.")
        );
    }
    Request::google("drive.files.emptyTrash").params("driveId", shared_drive).send()?;
    Ok(without_nulls(json!({"emptied": true, "driveId": shared_drive})))
}
