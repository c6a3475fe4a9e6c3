//! A move is only inferred from local files, so it must show nobody more than uploading those files would.

use std::collections::{BTreeSet, HashMap};

use gatehouse_sdk::{Class, Result};

use crate::api::{self, File};
use crate::folders::transfer;
use crate::paging;

/// A folder with more subfolders is not looked through.
const MAX_FOLDERS: usize = 200;

/// What a move's new local path holds.
pub struct Arrived {
    /// The synced files, as the MD5 at the last sync by Drive id.
    pub synced: HashMap<String, String>,
    /// Whether it is a folder that also holds other files.
    pub has_others: bool,
}

impl Arrived {
    /// Whether the Drive item holds nothing else. A Google file always may: comments, history, other sheets.
    pub fn is_all_of(&self, item: &File) -> Result<bool> {
        let has_arrived = |file: &File| {
            file.md5_checksum.as_ref().is_some_and(|md5| self.synced.get(&file.id) == Some(md5))
        };
        if !item.is_folder() {
            return Ok(has_arrived(item));
        }
        let mut folders = vec![item.id.clone()];
        for _ in 0..MAX_FOLDERS {
            let Some(id) = folders.pop() else { break };
            for file in transfer::list(&id, || false)?.unwrap_or_default() {
                if file.is_folder() {
                    folders.push(file.id);
                } else if !has_arrived(&file) {
                    return Ok(false);
                }
            }
        }
        Ok(folders.is_empty())
    }
}

/// Whether someone may be able to open the item `id`, and none of `others`.
pub fn has_more_readers(id: &str, others: &[&str]) -> Result<bool> {
    let Some(mut more) = readers(id)? else { return Ok(true) };
    for other in others {
        let known = readers(other)?.unwrap_or_default();
        more.retain(|reader| !known.contains(reader));
    }
    Ok(!more.is_empty())
}

/// The ids of an item's permissions, if the account may list them.
fn readers(id: &str) -> Result<Option<BTreeSet<String>>> {
    let request = api::on_file("drive.permissions.list", id).param("fields", "nextPageToken,permissions(id)");
    match paging::all::<File>(request, "permissions", 100) {
        Ok(permissions) => Ok(Some(permissions.into_iter().map(|permission| permission.id).collect())),
        Err(error)
            if matches!(error.class(), Class::Retryable | Class::RateLimited | Class::AuthRequired) =>
        {
            Err(error)
        }
        Err(_) => Ok(None),
    }
}
