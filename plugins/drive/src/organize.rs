//! Folders, shortcuts, names and places.

use gatehouse_sdk::args::{drive_id, given, parent_folder};
use gatehouse_sdk::drive::{FOLDER, SHORTCUT, query_literal};
use gatehouse_sdk::value::{items, without_nulls};
use gatehouse_sdk::{Error, Reply, Result, Value, fetch_all, json};

use crate::api::{self, File, WRITTEN_FIELDS};
use crate::tools::{CopyFileArgs, CreateFolderArgs, CreateShortcutArgs, MoveFileArgs, UpdateMetadataArgs};
use crate::{paging, query};

pub fn create_folder(args: CreateFolderArgs) -> Result<Reply> {
    let (name, parent) = (args.name.trim(), parent_folder(&args.parent));
    let twin = match existing_folder(name, parent.as_deref().unwrap_or("root")) {
        Ok(Some(twin)) if args.skip_existing => return Ok(json!({"file": twin, "skipped": true}).into()),
        Err(error) if args.skip_existing => return Err(error),
        // It would only have given a warning.
        twin => twin.unwrap_or_default(),
    };
    let metadata = json!({"name": name, "mimeType": FOLDER, "description": given(&args.description)});
    let mut result = api::new_file_result(api::create(metadata, parent.as_deref()))?;
    if let Some(twin) = &twin {
        result["duplicateOf"] = twin["id"].clone();
    }
    let warning = "The parent already had a folder of this name (duplicateOf), and now has two. skip_existing avoids that.";
    Ok(Reply::new(result).warn(twin.map(|_| warning)))
}

/// The oldest, and one with exactly this name before one that differs in letter case.
fn existing_folder(name: &str, parent: &str) -> Result<Option<Value>> {
    let (parent, literal) = (query::in_folder(parent), query_literal(name));
    let request = api::list(
        &format!("{parent} and name = {literal} and mimeType = '{FOLDER}' and {}", query::NOT_TRASHED),
        None,
    )
    .param("orderBy", "createdTime")
    .param("fields", format!("nextPageToken,incompleteSearch,files({WRITTEN_FIELDS})"));
    let folders: Vec<Value> = paging::all(request, "files", 100)?;
    Ok(folders.into_iter().min_by_key(|folder| folder["name"] != name))
}

pub fn create_shortcut(args: CreateShortcutArgs) -> Result<Value> {
    let target = File::resolve(&args.file_id)?;
    let name = given(&args.name).unwrap_or(&target.name);
    let metadata = json!({"name": name, "mimeType": SHORTCUT, "shortcutDetails": {"targetId": target.id}});
    let request = api::create(metadata, parent_folder(&args.parent).as_deref());
    let mut result = api::new_file_result(request)?;
    result["targetId"] = target.id.into();
    Ok(result)
}

pub fn update(args: UpdateMetadataArgs) -> Result<Value> {
    let name = given(&args.name);
    let description = match (given(&args.description), args.clear_description) {
        (Some(_), true) => return Err(Error::usage("give description or clear_description, not both")),
        (Some(_), false) => args.description.as_deref(),
        (None, clears) => clears.then_some(""),
    };
    let changes = without_nulls(json!({"name": name, "description": description, "starred": args.starred}));
    if changes == json!({}) {
        return Err(Error::usage("give at least one of name, description and starred")
            .with_hint("To remove the description, set clear_description."));
    }
    let request =
        api::on_file("drive.files.update", &args.file_id).param("fields", "id,name,description,starred");
    api::file_result(request.json(&changes))
}

pub fn move_file(args: MoveFileArgs) -> Result<Reply> {
    let get = |id: &str, fields: &str| api::on_file("drive.files.get", id).param("fields", fields);
    let reads =
        [get(&args.file_id, WRITTEN_FIELDS), get(&args.parent, "id,name,mimeType,shared,driveId,trashed")];
    let mut answers = fetch_all(reads).into_iter().map(|answer| answer?.json::<Value>());
    let mut next = || answers.next().expect("the host answers every request");
    let (file, folder) = (next()?, next().map_err(|error| error.context("parent"))?);
    let parent: File = serde_json::from_value(folder.clone()).unwrap_or_default();
    parent.check_is_live_folder("parent")?;
    let shared = folder["shared"] == true || folder["driveId"].is_string();
    let destination = json!({"id": folder["id"], "name": folder["name"], "shared": shared});
    let old_parents = items(&file["parents"]);
    if old_parents.contains(&folder["id"]) {
        return Ok(json!({"file": file, "moved": false, "destination": destination}).into());
    }
    let removed: Vec<_> = old_parents.iter().filter_map(Value::as_str).collect();
    let moved: Value = api::on_file("drive.files.update", &args.file_id)
        .params("addParents", folder["id"].as_str())
        .params("removeParents", (!removed.is_empty()).then(|| removed.join(",")))
        .param("fields", WRITTEN_FIELDS)
        .json(&json!({}))
        .send_json()
        .map_err(api::explain)?;
    if !items(&moved["parents"]).contains(&folder["id"]) {
        return Err(Error::upstream("Drive answered, but the item is not in that folder")
            .with_hint("See where it is with drive_get.")
            .with_details(json!({"file": moved})));
    }
    let result =
        json!({"file": moved, "moved": true, "previousParents": removed, "destination": destination});
    Ok(Reply::new(result)
        .warn(shared.then_some("The destination is shared: its people can now open this item.")))
}

pub fn copy(args: CopyFileArgs) -> Result<Value> {
    let parents = given(&args.parent).map(|parent| [drive_id(parent)]);
    let metadata = without_nulls(json!({"name": given(&args.name), "parents": parents}));
    let request =
        api::on_file("drive.files.copy", &args.file_id).param("fields", format!("{WRITTEN_FIELDS},trashed"));
    api::new_file_result(request.json(&metadata))
}
