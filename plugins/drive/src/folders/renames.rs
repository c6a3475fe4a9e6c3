//! Following a file that was renamed within its Drive folder, so that it does not end up under both names.

use std::collections::{HashMap, HashSet};

use super::record::Pairs;
use super::{Options, Pair, Place, names};
use crate::api::File;
use crate::upload::extension;

/// Gives its record to each local file that an earlier sync exported from one of `remotes`, and that is now
/// alone because the `format` is another.
pub(super) fn mark_exports<'a>(pairs: &mut [Pair<'a>], recorded: &'a Pairs, remotes: &[File]) {
    let exported: HashSet<_> =
        remotes.iter().filter(|file| file.is_google_type()).map(|file| &file.id).collect();
    for pair in pairs.iter_mut().filter(|pair| pair.remote.is_none()) {
        pair.synced = recorded.get(&pair.name).filter(|synced| exported.contains(&synced.id));
    }
}

/// Marks each local file whose Drive file is no longer among `remotes`, under any name.
pub(super) fn mark_departures(pairs: &mut [Pair], recorded: &Pairs, remotes: &[File]) {
    let present: HashSet<_> = remotes.iter().map(|file| &file.id).collect();
    for pair in pairs.iter_mut().filter(|pair| pair.remote.is_none()) {
        pair.has_left_drive = recorded.get(&pair.name).is_some_and(|synced| !present.contains(&synced.id));
    }
}

/// Gives its new name to each pair whose Drive file was renamed only in case.
pub(super) fn follow_case(pairs: &mut [Pair], place: &Place, options: &Options) {
    for pair in pairs.iter_mut().filter(|pair| options.downloads && pair.synced.is_some()) {
        if let (Some(local), Some(remote)) = (pair.local, pair.remote)
            && let Ok(name) = options.local_name(remote)
            && !names::look_equal(&name, &local.name)
            && names::folded(&name) == names::folded(&local.name)
            && place.locals.binary_search_by(|other| other.name.cmp(&name)).is_err()
        {
            (pair.name, pair.old_name) = (name, Some(local.name.as_str()));
        }
    }
    // A bookmark relies on this order.
    pairs.sort_by(|a, b| a.name.cmp(&b.name));
}

/// Joins each file that only Drive has to the local one that it was synced with under another name.
///
/// A file with unsynced changes is not joined, and so both are copied. One that cannot be read fails later.
pub(super) fn join<'a>(pairs: &mut Vec<Pair<'a>>, recorded: &'a Pairs, place: &Place, options: &Options) {
    let by_id: HashMap<_, _> = recorded.iter().map(|(name, synced)| (&*synced.id, (name, synced))).collect();
    let is_eligible =
        |pair: &Pair| options.downloads && !pair.is_folder() && options.excludes(&pair.name).is_none();
    let mut only_local = HashMap::new();
    let mut only_remote = Vec::new();
    for (index, pair) in pairs.iter().enumerate().filter(|(_, pair)| is_eligible(pair)) {
        match (pair.local, pair.remote) {
            (Some(local), None) => _ = only_local.insert(&local.name, (index, local)),
            (None, Some(remote)) => {
                only_remote.extend(by_id.get(&*remote.id).map(|known| (index, remote, *known)))
            }
            _ => {}
        }
    }
    for (index, remote, (from, synced)) in only_remote {
        let Some((other, local)) = only_local.remove(from) else { continue };
        let is_other_format = remote.is_google_type() && extension(from) != extension(&pairs[index].name);
        if !is_other_format && local.md5(place).is_ok_and(|md5| md5 == synced.md5) {
            pairs[other].local = None;
            let pair = &mut pairs[index];
            (pair.local, pair.synced, pair.old_name) = (Some(local), Some(synced), Some(from.as_str()));
        }
    }
    pairs.retain(|pair| pair.local.is_some() || pair.remote.is_some());
}
