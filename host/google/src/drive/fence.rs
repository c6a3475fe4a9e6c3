//! Drive under a fence.

use serde_json::{Value, json};

use super::below::below;
use super::count::{moves, reaches_below};
use super::inspect::FOLDER;
use super::places::Place;
use super::search;
use crate::effects::MOST_COUNTED;
use crate::fence::entry::{Area, Entry};
use crate::fence::limits::{Fence, List, narrowing};
use crate::fence::links::DriveItem;
use crate::fence::listing::Listing;
use crate::fence::rule::{Fencing, Rule};
use crate::fence::survey::{Refusal, Survey, anonymous};
use crate::json::{body, items, text};
use crate::method::Method;
use crate::reads::object;
use crate::request::GoogleRequest;

pub const FENCE: Fencing = Fencing {
    area: Area::Drive,
    lookup: Some("drive.files.get"),
    rules: &[
        (
            Rule::Names,
            &[
                "comments.create",
                "comments.delete",
                "comments.get",
                "comments.list",
                "files.delete",
                "files.export",
                "files.get",
                "files.update",
                "permissions.create",
                "permissions.delete",
                "permissions.list",
                "permissions.update",
                "replies.create",
                "replies.delete",
                "revisions.get",
                "revisions.list",
                "revisions.update",
            ],
        ),
        (Rule::Creates, &["files.copy", "files.create"]),
        (Rule::Lists, &["drives.list", "files.list"]),
        (Rule::Neutral, &["about.get"]),
        (Rule::Unscoped, &["files.emptyTrash"]),
    ],
    bars,
    look_ahead: |survey, reads| Box::pin(survey.look_ahead_at_files(reads)),
    check: |survey, request| Box::pin(check(survey, request)),
    listing: |survey, request| Box::pin(listing(survey, request)),
    needed_fields: |method| match method.id {
        "drive.files.create" | "drive.files.copy" => "id,mimeType",
        _ => "",
    },
    filter: |survey, request, answer| Box::pin(filter(survey, request, answer)),
    made: |_, file| Vec::from_iter(file["id"].as_str().map(|id| format!("file:{id}"))),
};

/// A list with no folder has no place for a new file, unless it allows what the agent creates.
pub fn bars<'a>(fence: &'a Fence, method: &Method) -> Option<&'a List> {
    let mut lists = narrowing(&fence.within, Area::Drive).chain(narrowing(&fence.write_within, Area::Drive));
    lists.find(|list| method.creates() && list.folders().is_empty() && !list.has(&Entry::Created))
}

async fn listing(survey: &Survey<'_>, request: &GoogleRequest) -> Result<Listing, Refusal> {
    match request.method.id {
        "drive.files.list" => search::files(survey, request).await,
        "drive.drives.list" => Ok(search::drives(request)),
        _ => Err(Refusal::unknown(request.method)),
    }
}

/// The folders and shared drives that a list names. My Drive is there for everyone, so naming it tells nothing.
fn listed_folders(request: &GoogleRequest) -> Vec<String> {
    let drives =
        ["driveId", "teamDriveId"].into_iter().filter_map(|name| request.param(name)).map(str::to_owned);
    let folders = search::folders_in(request.param("q").unwrap_or_default());
    drives.chain(folders).filter(|id| id != "root").collect()
}

async fn check(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    if !survey.fence.restricts(Area::Drive) {
        return Ok(());
    }
    if let Some(target) = body(request)["shortcutDetails"]["targetId"].as_str() {
        survey.see_file(DriveItem::of(target)).await?;
    }
    match request.method.id {
        "drive.drives.list" => Ok(()),
        "drive.files.list" => {
            let (bounds, folders) = (survey.bounds(Area::Drive).await?, listed_folders(request));
            let places = survey.places(Vec::new(), folders.clone()).await?;
            folders.iter().try_for_each(|folder| places.visible(&bounds, folder).map(drop))
        }
        "drive.files.create" | "drive.files.copy" => choose_parent(survey, request).await,
        _ => match survey.check_named_file(request).await? {
            Some(place) if reaches_below(request) => rearrange(survey, request, &place).await,
            _ => Ok(()),
        },
    }
}

fn parents(file: &Value) -> Vec<String> {
    items(&file["parents"]).iter().map(|id| text(id).to_owned()).collect()
}

/// A new file goes where the request says, or beside its original, or to the fence's one folder, or to My Drive.
async fn choose_parent(survey: &Survey<'_>, request: &mut GoogleRequest) -> Result<(), Refusal> {
    // Google's answer to a chosen id would tell whether a hidden file has it.
    if let Some(key) = ["id", "driveId", "teamDriveId"].into_iter().find(|key| !body(request)[key].is_null())
    {
        return Err(Refusal::openly(format!("a new file cannot be given its {key}")));
    }
    let mut choices = Vec::new();
    if let Some(original) = request.param("fileId") {
        survey.see_file(DriveItem::of(original)).await?;
        let places = survey.places(vec![DriveItem::of(original)], Vec::new()).await?;
        choices = places.of(original).map(|place| parents(&place.file)).unwrap_or_default();
    }
    let named = parents(body(request));
    for parent in &named {
        survey.put_into(parent, true).await?;
    }
    if !named.is_empty() {
        return Ok(());
    }
    choices.extend(survey.home_folder(true).await);
    let mut chosen = None;
    for folder in choices {
        match survey.put_into(&folder, true).await {
            Ok(()) => {
                chosen = Some(folder);
                break;
            }
            Err(refusal) if refusal.failure.retryable() => return Err(refusal),
            Err(_) => {}
        }
    }
    if chosen.is_none() {
        survey.put_into_my_drive().await?;
    }
    request.body.get_or_insert_with(|| json!({}))["parents"] = json!([chosen.as_deref().unwrap_or("root")]);
    Ok(())
}

/// A write that moves, trashes, deletes or shares an item, and with a folder all that is below it.
async fn rearrange(survey: &Survey<'_>, request: &GoogleRequest, place: &Place) -> Result<(), Refusal> {
    let bounds = survey.bounds(Area::Drive).await?;
    if request.param("moveToNewOwnersRoot") == Some("true") {
        return Err(Refusal::openly("it would move the item to another person's Drive"));
    }
    let deletes = request.method.id == "drive.files.delete";
    let displaces = deletes || moves(request) || body(request)["trashed"] == true;
    if bounds.is_entry(place.id()) && (deletes || (displaces && place.is_folder())) {
        return Err(Refusal::openly("the item defines the fence, so it stays where it is"));
    }
    let is_made = survey.is_made_file(&bounds, place.id()).await?;
    if place.is_folder() {
        let entries = survey.places(Survey::entry_files(&bounds), Vec::new()).await?;
        let is_below =
            |id: &str| id != place.id() && entries.of(id).is_some_and(|entry| entry.is_under(place.id()));
        if bounds.barring(&is_below).is_some()
            || (displaces && bounds.matches.values().any(|it| is_below(&it.id)))
        {
            return Err(Refusal::openly("the folder holds something that defines the fence"));
        }
        if let Some(source) = bounds.locking(&|id| place.is_under(id), false)
            && !is_all_own(survey, place).await?
        {
            return Err(Refusal::locked("something in the folder", source));
        }
    }
    let ids =
        |name| request.param(name).unwrap_or_default().split(',').map(str::trim).filter(|id| !id.is_empty());
    for old in ids("removeParents").collect::<Vec<_>>() {
        survey.see_file(DriveItem::of(old)).await?;
    }
    let added: Vec<_> = ids("addParents").collect();
    // A folder may hold files that are not the agent's own, which must stay where they can be changed.
    let is_own = is_made && (!place.is_folder() || added.is_empty() || is_all_own(survey, place).await?);
    for new in &added {
        survey.put_into(new, is_own).await?;
    }
    // A file that loses its folder falls into My Drive.
    if moves(request) && added.is_empty() {
        survey.put_into("root", is_own && !place.is_folder()).await?;
    }
    Ok(())
}

async fn is_all_own(survey: &Survey<'_>, folder: &Place) -> Result<bool, Refusal> {
    let found =
        below(survey.reads, vec![folder.id().to_owned()], false, MOST_COUNTED).await.map_err(anonymous)?;
    let made = survey.made.all().await?;
    Ok(found.is_whole && found.files.iter().all(|file| made.contains(&format!("file:{}", text(&file["id"])))))
}

async fn filter(survey: &Survey<'_>, request: &GoogleRequest, answer: &mut Vec<u8>) -> Result<(), Refusal> {
    let mut json = object(answer)?;
    survey.strip_hidden_folders(vec![&mut json]).await;
    let renames_entry = request.method.id == "drive.files.update"
        && survey.bounds(Area::Drive).await?.is_entry(request.param("fileId").unwrap_or_default());
    let makes_folder = request.method.id == "drive.files.create" && json["mimeType"] == FOLDER;
    if moves(request) || renames_entry || makes_folder || request.method.id == "drive.files.delete" {
        survey.memory.tree.forget();
        survey.seen.forget();
    }
    *answer = json.to_string().into();
    Ok(())
}

/// The file in the path of a request to Drive, Docs or Sheets.
fn named_file(request: &GoogleRequest) -> Option<&str> {
    request.param(request.method.api().ids.drive_file?)
}

impl Survey<'_> {
    /// Holds the file in the request's path against the fence. Gives its place if the request changes it.
    pub(crate) async fn check_named_file(&self, request: &GoogleRequest) -> Result<Option<Place>, Refusal> {
        let id = named_file(request).ok_or_else(|| Refusal::unknown(request.method))?;
        if request.method.class == gatehouse_packer::Class::Read {
            return self.see_file(DriveItem::of(id)).await.map(|()| None);
        }
        if request.method.id == "drive.files.update" && !body(request)["parents"].is_null() {
            return Err(Refusal::openly("a file is moved with addParents, not with parents"));
        }
        self.change_file(id).await.map(Some)
    }

    pub(crate) async fn look_ahead_at_files(&self, reads: Vec<&GoogleRequest>) -> Result<(), Refusal> {
        let files = reads.iter().filter_map(|read| named_file(read)).map(DriveItem::of).collect();
        let folders = reads.iter().flat_map(|read| listed_folders(read)).collect();
        self.places(files, folders).await?;
        Ok(())
    }
}
