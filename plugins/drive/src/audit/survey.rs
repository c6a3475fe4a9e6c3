//! Reading the items to audit, the folders above them, and who can open each.

use std::collections::{BTreeMap, BTreeSet};

use gatehouse_sdk::drive::{FOLDER, SHORTCUT};
use gatehouse_sdk::value::items;
use gatehouse_sdk::{Request, Result, Value, context, fetch_all, json, paging};
use serde::Deserialize;

use crate::{api, query};

const GRANT_FIELDS: &str = "permissions(id,type,role,emailAddress,domain,deleted,view,expirationTime,\
    allowFileDiscovery,permissionDetails(role,inherited,inheritedFrom))";

const FOLDERS_AT_ONCE: usize = 30;
const READS_AT_ONCE: usize = 100;

/// Milliseconds in which to make one more round of requests and report.
const TIME_NEEDED: u64 = 8000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub id: String,
    pub name: String,
    pub mime_type: String,
    pub parents: Vec<String>,
    pub drive_id: Option<String>,
    pub owners: Vec<Value>,
    shared: Option<bool>,
    has_augmented_permissions: Option<bool>,
    shortcut_details: Value,
    /// All who can open it, unless that is not known.
    pub permissions: Option<Vec<Value>>,
    /// A folder above the audited one is read only to tell where a grant comes from.
    #[serde(skip)]
    pub is_audited: bool,
}

/// Why something was not checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Stopped,
    Incomplete,
    Hidden,
    Shortcut,
    Group,
}

impl Gap {
    /// Its name in the result, and what it means.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Stopped => {
                ("stopped", "the limits of one call were reached. Audit the folders one at a time.")
            }
            Self::Incomplete => ("incompleteSearch", "Drive did not list every drive. Audit each by its id."),
            Self::Hidden => ("permissionsHidden", "Drive does not tell this account who can open these."),
            Self::Shortcut => ("shortcutTarget", "these shortcuts lead to files elsewhere."),
            Self::Group => ("groupMembers", "these groups of the domain may have members outside it."),
        }
    }
}

#[derive(Default)]
pub struct Survey {
    /// By id.
    pub items: BTreeMap<String, Item>,
    pub unchecked: Vec<(Gap, Value)>,
    /// Whether the caller named a folder.
    pub is_folder: bool,
}

fn fields() -> String {
    format!(
        "id,name,mimeType,parents,driveId,owners(emailAddress),shared,hasAugmentedPermissions,shortcutDetails(targetId),{GRANT_FIELDS}"
    )
}

fn has_room() -> bool {
    context::time_left() > TIME_NEEDED && context::requests_left() as usize > 2 * READS_AT_ONCE
}

impl Item {
    pub fn reference(&self) -> Value {
        json!({"id": self.id, "name": self.name})
    }
}

impl Survey {
    pub fn everything() -> Result<Self> {
        let mut survey = Self::default();
        let drives = Request::google("drive.drives.list").param("fields", "nextPageToken,drives(id,name)");
        for drive in crate::paging::all::<Item>(drives, "drives", 100)? {
            survey.add(Item { drive_id: Some(drive.id.clone()), mime_type: FOLDER.to_owned(), ..drive });
        }
        survey.list(query::NOT_TRASHED)?;
        Ok(survey)
    }

    pub fn below(folder: &str) -> Result<Self> {
        let get =
            |id: &str| api::on_file("drive.files.get", id).param("fields", fields()).send_json::<Item>();
        let (mut survey, top) = (Self { is_folder: true, ..Self::default() }, get(folder)?);
        let mut above = top.parents.first().cloned();
        let mut pending = Vec::from_iter(survey.add(top));
        // A folder that the account cannot see ends the way up, and its grants are reported as inherited.
        while let Some(Ok(folder)) = above.filter(|id| !survey.items.contains_key(id)).map(|id| get(&id)) {
            above = folder.parents.first().cloned();
            survey.items.insert(folder.id.clone(), folder);
        }
        while !pending.is_empty() {
            if !has_room() {
                let left = pending.iter().map(|id| (Gap::Stopped, survey.items[id].reference()));
                survey.unchecked.extend(left.collect::<Vec<_>>());
                break;
            }
            let folders: Vec<_> =
                pending.drain(..pending.len().min(FOLDERS_AT_ONCE)).map(|id| query::in_folder(&id)).collect();
            pending.extend(survey.list(&format!("({}) and {}", folders.join(" or "), query::NOT_TRASHED))?);
        }
        let leads_out = |item: &&Item| {
            item.mime_type == SHORTCUT
                && item.shortcut_details["targetId"].as_str().is_none_or(|id| !survey.items.contains_key(id))
        };
        let shortcuts: Vec<_> =
            survey.items.values().filter(leads_out).map(|item| (Gap::Shortcut, item.reference())).collect();
        survey.unchecked.extend(shortcuts);
        Ok(survey)
    }

    /// Gives its id if it is a folder that was not known yet.
    fn add(&mut self, item: Item) -> Option<String> {
        let (id, is_folder) = (item.id.clone(), item.mime_type == FOLDER);
        let is_new = self.items.insert(id.clone(), Item { is_audited: true, ..item }).is_none();
        (is_new && is_folder).then_some(id)
    }

    /// Gives the folders among what it finds.
    fn list(&mut self, query: &str) -> Result<Vec<String>> {
        let mask = format!("nextPageToken,incompleteSearch,files({})", fields());
        let mut folders = Vec::new();
        for answer in paging::answers(api::list(query, None).param("pageSize", 1000).param("fields", mask)) {
            let answer = answer?;
            if answer["incompleteSearch"] == true {
                self.unchecked.push((Gap::Incomplete, Value::Null));
            }
            for file in items(&answer["files"]) {
                match Item::deserialize(file) {
                    Ok(item) => folders.extend(self.add(item)),
                    Err(_) => self.unchecked.push((Gap::Hidden, json!({"id": file["id"]}))),
                }
            }
            if paging::next_token(&answer).is_some() && !has_room() {
                self.unchecked.push((Gap::Stopped, Value::Null));
                break;
            }
        }
        Ok(folders)
    }

    /// A listing leaves out the permissions in shared drives, and those of files that the account cannot share.
    pub fn read_permissions(&mut self) {
        let only_inherits = |item: &Item| {
            item.has_augmented_permissions == Some(false)
                && item.parents.first().is_some_and(|id| self.items.contains_key(id))
        };
        let unknown = self.items.values().filter(|item| item.permissions.is_none());
        let (heirs, mut wanted): (Vec<_>, Vec<_>) = unknown.partition(|item| only_inherits(item));
        // If there is no room for all, folders tell most.
        wanted.sort_by_key(|item| item.mime_type != FOLDER);
        let [heirs, wanted] =
            [heirs, wanted].map(|items| items.iter().map(|item| item.id.clone()).collect::<Vec<_>>());
        for ids in wanted.chunks(READS_AT_ONCE) {
            self.read_some(ids);
        }
        for id in heirs {
            self.inherit(&id);
        }
    }

    fn read_some(&mut self, ids: &[String]) {
        let request = |id: &String| {
            api::on_file("drive.permissions.list", id)
                .param("pageSize", 100)
                .param("fields", format!("nextPageToken,{GRANT_FIELDS}"))
        };
        let gap = if has_room() { Gap::Hidden } else { Gap::Stopped };
        let mut answers = fetch_all(ids.iter().filter(|_| gap == Gap::Hidden).map(request)).into_iter();
        for id in ids {
            let item = self.items.get_mut(id).expect("the id is that of an item");
            let first =
                answers.next().and_then(|answer| answer.and_then(|answer| answer.json::<Value>()).ok());
            item.permissions = first.and_then(|first| match paging::next_token(&first) {
                Some(_) => paging::answers(request(id))
                    .map(|page| Some(items(&page.ok()?["permissions"]).to_vec()))
                    .collect::<Option<Vec<_>>>()
                    .map(|pages| pages.concat()),
                None => Some(items(&first["permissions"]).to_vec()),
            });
            // Everything has an owner or a member, so an empty list is a hidden one.
            item.permissions.take_if(|grants| grants.is_empty() && item.shared != Some(false));
            if item.permissions.is_none() && item.is_audited {
                self.unchecked.push((gap, item.reference()));
            }
        }
    }

    /// Gives an item with no grants of its own those of the nearest folder that has some.
    fn inherit(&mut self, id: &str) {
        let source = self
            .lineage(&self.items[id])
            .find(|above| above.permissions.is_some() || above.has_augmented_permissions != Some(false));
        let inherited = |grant: &Value| {
            let mut grant = grant.clone();
            grant["permissionDetails"] = json!([{"inherited": true}]);
            grant
        };
        let grants = source
            .and_then(|source| source.permissions.as_ref())
            .map(|grants| grants.iter().map(inherited).collect());
        let item = self.items.get_mut(id).expect("the id is that of an item");
        item.permissions = grants;
        if item.permissions.is_none() && item.is_audited {
            self.unchecked.push((Gap::Hidden, item.reference()));
        }
    }

    /// `item`, then each known folder above it.
    pub fn lineage<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        let mut seen = BTreeSet::new();
        let all = std::iter::successors(Some(item), |item| self.items.get(item.parents.first()?));
        all.take_while(move |item| seen.insert(&item.id))
    }
}
