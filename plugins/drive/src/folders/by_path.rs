//! Maps whose keys are paths, in which a folder's ends in `/`.

use std::collections::BTreeMap;

/// The entries in `folder`, each with its path from there.
pub fn within<'a, T>(
    files: &'a BTreeMap<String, T>,
    folder: &'a str,
) -> impl Iterator<Item = (&'a str, &'a T)> {
    files.range(folder.to_owned()..).map_while(move |(path, file)| Some((path.strip_prefix(folder)?, file)))
}

/// Removes the entries in `folder` that are `chosen` by their path from there, and gives them with that path.
pub fn take<T>(
    all: &mut BTreeMap<String, T>,
    folder: &str,
    chosen: &dyn Fn(&str) -> bool,
) -> Vec<(String, T)> {
    let paths = within(all, folder).map(|(below, _)| below);
    let paths: Vec<_> = paths.filter(|below| chosen(below)).map(str::to_owned).collect();
    paths
        .into_iter()
        .filter_map(|below| all.remove(&format!("{folder}{below}")).map(|entry| (below, entry)))
        .collect()
}

/// Says whether there was anything to move.
pub fn move_within<T>(all: Option<&mut BTreeMap<String, T>>, from: &str, to: &str) -> bool {
    let Some(all) = all else { return false };
    let moved = take(all, from, &|_| true);
    let has_moved = !moved.is_empty();
    all.extend(moved.into_iter().map(|(below, entry)| (format!("{to}{below}"), entry)));
    has_moved
}
