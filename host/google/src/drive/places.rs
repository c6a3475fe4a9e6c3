//! Where Drive's files are, and whether that is inside the fence. Docs, Sheets and Calendar ask here too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gatehouse_base::Failure;
use serde_json::{Value, json};

use super::inspect::FOLDER;
use crate::fence::bounds::{Bounds, Match};
use crate::fence::entry::{Area, Entry};
use crate::fence::limits::narrowing;
use crate::fence::links::{self, DriveItem};
use crate::fence::memory::Found;
use crate::fence::survey::{Lookup, Refusal, Survey};
use crate::json::{items, text};

/// What it takes to place a file.
pub const PLACING_FIELDS: &str = "id,mimeType,parents,driveId,shortcutDetails(targetId,targetResourceKey)";

pub const FILE: Lookup = Lookup {
    method: "drive.files.get",
    id: "fileId",
    params: &[("fields", "id,name,mimeType,parents,driveId,shortcutDetails(targetId,targetResourceKey)")],
};

/// Some files, with every folder above them and the targets of the shortcuts among them.
#[derive(Default)]
pub struct Places(HashMap<String, Found>);

/// A file that the plugin can see.
pub struct Place {
    pub file: Arc<Value>,
    /// Its own id, and those of the folders above it.
    pub lineage: HashSet<String>,
}

impl Place {
    pub fn id(&self) -> &str {
        text(&self.file["id"])
    }

    pub fn is_folder(&self) -> bool {
        self.file["mimeType"] == FOLDER
    }

    pub fn is_under(&self, id: &str) -> bool {
        self.lineage.contains(id)
    }
}

/// A shared drive holds its files even where the account cannot see the folders between.
fn holders(file: &Value) -> impl Iterator<Item = &str> {
    items(&file["parents"]).iter().chain(file.get("driveId")).map(text)
}

fn target(file: &Value) -> Option<DriveItem> {
    let shortcut = file.get("shortcutDetails")?;
    let resource_key = shortcut["targetResourceKey"].as_str().map(str::to_owned);
    Some(DriveItem { id: text(&shortcut["targetId"]).to_owned(), resource_key })
}

impl Places {
    pub fn of(&self, id: &str) -> Option<Place> {
        let file = self.0.get(id)?.clone()?;
        let (mut lineage, mut pending) = (HashSet::from([text(&file["id"]).to_owned()]), vec![&*file]);
        while let Some(below) = pending.pop() {
            for above in holders(below).filter(|above| lineage.insert((*above).to_owned())) {
                pending.extend(self.0.get(above).and_then(Option::as_deref));
            }
        }
        Some(Place { file, lineage })
    }

    /// The file, if it exists for the plugin. A shortcut bears its target's name and id, so both must be inside.
    pub fn visible(&self, bounds: &Bounds, id: &str) -> Result<Place, Refusal> {
        let inside = |id: &str| {
            let place = self.of(id).ok_or_else(|| Refusal::missing(None))?;
            bounds
                .hiding(&|id| place.is_under(id))
                .map_or(Ok(place), |reason| Err(Refusal::missing(Some(reason))))
        };
        let place = inside(id)?;
        if let Some(target) =
            target(&place.file).filter(|_| !(bounds.within.is_empty() && bounds.never.is_empty()))
        {
            inside(&target.id)?;
        }
        Ok(place)
    }
}

impl Survey<'_> {
    /// Places `files`, which are looked up, and `folders`, for which the account's tree may answer.
    pub(crate) async fn places(
        &self,
        files: Vec<DriveItem>,
        folders: Vec<String>,
    ) -> Result<Places, Failure> {
        let in_tree = |id: &str| self.memory.tree.with(|tree| tree.folders.get(id).cloned());
        let folders = folders.iter().map(|id| (DriveItem::of(id), true));
        let mut pending: Vec<_> = files.into_iter().map(|file| (file, false)).chain(folders).collect();
        let mut places = Places::default();
        let follow = |file: &Value, pending: &mut Vec<_>| {
            pending.extend(holders(file).map(|above| (DriveItem::of(above), true)));
            pending.extend(target(file).map(|target| (target, false)));
        };
        while !pending.is_empty() {
            let (mut unknown, mut asked) = (Vec::new(), HashMap::new());
            while let Some((item, is_folder)) = pending.pop() {
                if places.0.contains_key(&item.id) || asked.contains_key(&item.id) {
                    continue;
                }
                let kept = in_tree(&item.id);
                let trusted = kept.clone().filter(|_| is_folder && !self.afresh);
                let known = self.known(&FILE, &item.id).or(trusted);
                // The tree's word on what is above saves round trips even where it is not believed.
                if let Some(file) = known.as_ref().or(kept.as_ref()).and_then(Option::as_deref) {
                    follow(file, &mut pending);
                }
                match known {
                    Some(found) => _ = places.0.insert(item.id, found),
                    None if !links::is_drive_id(&item.id) => _ = places.0.insert(item.id, None),
                    None => {
                        asked.insert(item.id.clone(), is_folder);
                        unknown.push(item);
                    }
                }
            }
            for (id, found) in self.look_up_items(&FILE, &unknown).await? {
                // A folder that is missing ends a lineage, and must not be believed to for long.
                if found.as_ref().is_some_and(|file| file["mimeType"] == FOLDER) {
                    self.memory.tree.with(|tree| tree.folders.insert(id.clone(), found.clone()));
                }
                if let Some(file) = &found {
                    follow(file, &mut pending);
                }
                places.0.insert(id, found);
            }
        }
        Ok(places)
    }

    /// Which of `ids` exist for the plugin.
    pub(crate) async fn visible_files(
        &self,
        ids: Vec<String>,
        are_folders: bool,
    ) -> Result<HashSet<String>, Refusal> {
        let bounds = self.bounds(Area::Drive).await?;
        let places = match are_folders {
            true => self.places(Vec::new(), ids.clone()).await?,
            false => self.places(ids.iter().map(|id| DriveItem::of(id)).collect(), Vec::new()).await?,
        };
        Ok(ids.into_iter().filter(|id| places.visible(&bounds, id).is_ok()).collect())
    }

    /// Notes where a row of a list is, so that it needs no lookup.
    pub(crate) fn learn_file(&self, row: &Value) {
        let mut file = json!({});
        for field in ["id", "mimeType", "parents", "driveId", "shortcutDetails"] {
            if let Some(value) = row.get(field) {
                file[field] = value.clone();
            }
        }
        self.learn(&FILE, text(&row["id"]), file);
    }

    async fn place(&self, item: DriveItem) -> Result<(Arc<Bounds>, Place), Refusal> {
        if let Some(reason) = self.fence.closes(Area::Drive) {
            return Err(Refusal::openly(reason));
        }
        let (bounds, id) = (self.bounds(Area::Drive).await?, item.id.clone());
        let place = self.places(vec![item], Vec::new()).await?.visible(&bounds, &id)?;
        Ok((bounds, place))
    }

    /// The file must exist for the plugin.
    pub(crate) async fn see_file(&self, item: DriveItem) -> Result<(), Refusal> {
        if self.fence.hides(Area::Drive) {
            let (bounds, place) = self.place(item).await?;
            self.decide(&format!("file {}", place.id()), || bounds.reasons(&|id| place.is_under(id), false));
        }
        Ok(())
    }

    /// So must every file that a web address names. Says whether it names any.
    pub(crate) async fn see_linked_files(&self, address: &str) -> Result<bool, Refusal> {
        let linked = links::at_google(address).map(|url| links::drive_items(&url)).unwrap_or_default();
        let names_any = !linked.is_empty();
        for item in linked {
            self.see_file(item).await?;
        }
        Ok(names_any)
    }

    /// The file must be one that the plugin may change.
    pub(crate) async fn change_file(&self, id: &str) -> Result<Place, Refusal> {
        let (bounds, place) = self.place(DriveItem::of(id)).await?;
        let is_made = self.is_made_file(&bounds, place.id()).await?;
        self.admit_change(&bounds, "file", &place, is_made).map(|()| place)
    }

    fn admit_change(&self, bounds: &Bounds, kind: &str, place: &Place, is_made: bool) -> Result<(), Refusal> {
        let (what, is_under) = (format!("{kind} {}", place.id()), |id: &str| place.is_under(id));
        if let Some(source) = bounds.locking(&is_under, is_made) {
            return Err(Refusal::locked(&what, source));
        }
        self.decide(&what, || bounds.reasons(&is_under, true));
        Ok(())
    }

    pub(crate) async fn is_made_file(&self, bounds: &Bounds, id: &str) -> Result<bool, Failure> {
        Ok(bounds.knows_created() && self.made.all().await?.contains(&format!("file:{id}")))
    }

    /// A file that is put in the folder must be inside. `is_made` says whether the file is the agent's own.
    pub(crate) async fn put_into(&self, id: &str, is_made: bool) -> Result<(), Refusal> {
        let (bounds, folder) = self.place(DriveItem::of(id)).await?;
        if !folder.is_folder() {
            return Err(Failure::usage("the parent is not a folder").with_hint("Pass a folder's id.").into());
        }
        self.admit_change(&bounds, "folder", &folder, is_made)
    }

    /// For a method that makes its file in My Drive.
    pub(crate) async fn put_into_my_drive(&self) -> Result<(), Refusal> {
        match self.put_into("root", true).await {
            Err(refusal) if refusal.reason.is_some() || refusal.failure.is_refusal() => {
                let mut outside =
                    Refusal::openly("the file would be put in My Drive, which is outside the fence");
                outside.failure.hint =
                    Some("Nothing was sent. Give a folder inside the fence as parent.".into());
                Err(outside)
            }
            verdict => verdict,
        }
    }

    /// The folder where a listing starts, or where new files go, if the fence has exactly one.
    pub async fn home_folder(&self, for_writing: bool) -> Option<String> {
        let writable = narrowing(&self.fence.write_within, Area::Drive).filter(|_| for_writing);
        let lists: Vec<_> = narrowing(&self.fence.within, Area::Drive).chain(writable).collect();
        for list in lists.iter().rev() {
            let [folder] = list.folders()[..] else { continue };
            let is_inside = match for_writing {
                _ if lists.len() == 1 => true,
                true => self.put_into(folder, true).await.is_ok(),
                false => self.see_file(DriveItem::of(folder)).await.is_ok(),
            };
            if is_inside {
                return Some(folder.to_owned());
            }
        }
        None
    }

    pub(crate) async fn match_files(
        &self,
        entries: &[&Entry],
    ) -> Result<Vec<Result<Match, &'static str>>, Failure> {
        let item = |entry: &&Entry| match entry {
            Entry::Folder(item) | Entry::File(item) => item.clone(),
            _ => DriveItem::default(),
        };
        let wanted: Vec<_> = entries.iter().map(item).collect();
        let found = self.look_up_items(&FILE, &wanted).await?;
        let matching = |(entry, item): (&&Entry, &DriveItem)| {
            let file = found[&item.id].as_ref().ok_or("this account sees no such item in Drive")?;
            match (entry, file["mimeType"] == FOLDER) {
                _ if target(file).is_some() => Err("it is a shortcut; give the id of its target"),
                (Entry::Folder(_), false) => Err("it is a file; write file:ID"),
                (Entry::File(_), true) => Err("it is a folder; write folder:ID"),
                _ => Ok(Match { id: text(&file["id"]).to_owned(), name: text(&file["name"]).to_owned() }),
            }
        };
        Ok(entries.iter().zip(&wanted).map(matching).collect())
    }

    /// What the entries name, with the keys that their links gave.
    pub(crate) fn entry_files(bounds: &Bounds) -> Vec<DriveItem> {
        let item = |(entry, found): (&Entry, &Match)| match entry {
            Entry::Folder(item) | Entry::File(item) => {
                Some(DriveItem { id: found.id.clone(), ..item.clone() })
            }
            _ => None,
        };
        bounds.matches.iter().filter_map(item).collect()
    }
}

impl Survey<'_> {
    /// Google fills a chip in a Doc or Sheet with the title of what it links to, which can also be an event.
    pub(crate) async fn see_chips(&self, body: &Value) -> Result<(), Refusal> {
        let mut addresses = Vec::new();
        find_chips(body, &mut addresses);
        let hides_any = [Area::Drive, Area::Calendar].into_iter().any(|area| self.fence.hides(area));
        for address in addresses.into_iter().filter(|_| hides_any).collect::<Vec<_>>() {
            if !self.see_linked_files(address).await? {
                return Err(Refusal::openly("a chip can link only to a file in Drive; use a plain link"));
            }
        }
        Ok(())
    }
}

fn find_chips<'a>(value: &'a Value, addresses: &mut Vec<&'a str>) {
    addresses.extend(value["richLinkProperties"]["uri"].as_str());
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_chips(item, addresses)),
        Value::Object(members) => members.values().for_each(|member| find_chips(member, addresses)),
        _ => {}
    }
}
