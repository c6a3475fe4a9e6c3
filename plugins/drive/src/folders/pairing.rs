//! Matching the files of a Drive folder to the entries of a local one.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::record::Pairs;
use super::{Local, Pair, names};
use crate::api::File;

/// How much of its id tells a file from another of its name.
const TAG_CHARS: usize = 8;

/// Every entry of both sides, by local name. `remotes` come oldest first, each with the name it asks for.
///
/// Of files that ask for one name, the first keeps it and the others are tagged with their ids. A file stays
/// with a local entry that it could have made, so that pairs hold from one run to the next.
///
/// `folder_id` gives the Drive folder that a local one was synced with. No other takes its place, since other
/// people may be able to open that.
pub(super) fn pair<'a, 'i>(
    locals: &'a [Local],
    remotes: Vec<(&'a File, String)>,
    recorded: &'a Pairs,
    folder_id: impl Fn(&str) -> Option<&'i str>,
) -> Vec<Pair<'a>> {
    let alone = |local: &'a Local| Pair { name: local.name.clone(), local: Some(local), ..Pair::default() };
    let mut pairs: BTreeMap<_, _> = locals.iter().map(|local| (local.name.clone(), alone(local))).collect();
    let spell = |(file, wanted): (&'a File, String)| {
        let safe = names::safe(&wanted);
        let tag = &file.id[file.id.floor_char_boundary(file.id.len().saturating_sub(TAG_CHARS))..];
        (file, [names::tagged(&safe, tag), wanted, safe])
    };
    let mut waiting: Vec<_> = remotes.into_iter().map(spell).collect();
    let synced = |name: &String, file: &File| recorded.get(name).filter(|synced| synced.id == file.id);
    let was_synced = |name: &String, file: &File| match file.is_folder() {
        true => folder_id(name) == Some(&file.id),
        false => synced(name, file).is_some(),
    };
    // The file that was synced under a name has the best claim to it. Then a file called `a.md` comes before
    // the export of a Doc called `a`.
    waiting.sort_by_key(|(file, [_, wanted, safe])| {
        (!was_synced(wanted, file) && !was_synced(safe, file), file.name != *wanted)
    });
    let mut by_folded = HashMap::<_, Vec<_>>::new();
    for local in locals {
        by_folded.entry(names::folded(&local.name)).or_default().push(&local.name);
    }
    let alike = |name: &str| by_folded.get(&names::folded(name)).into_iter().flatten().copied();
    let mut claim = |name: &String, file: &'a File| {
        let is_free = |local: &Local| {
            is_same_kind(local, file) && (!local.is_folder || folder_id(name).is_none_or(|id| id == file.id))
        };
        let pair =
            pairs.get_mut(name).filter(|pair| pair.remote.is_none() && pair.local.is_some_and(is_free));
        pair.map(|pair| (pair.remote, pair.synced) = (Some(file), synced(name, file))).is_some()
    };
    waiting.retain(|(file, spellings)| {
        let mut claim_own = |name: &String| was_synced(name, file) && claim(name, file);
        !spellings.iter().any(&mut claim_own) && !spellings.iter().any(|own| alike(own).any(&mut claim_own))
    });
    for choice in 0..3 {
        waiting.retain(|(file, spellings)| !claim(&spellings[choice], file));
    }
    waiting.retain(|(file, spellings)| {
        !spellings.iter().any(|own| alike(own).any(|name| names::look_equal(name, own) && claim(name, file)))
    });
    // Names that differ only in case are one name on macOS and Windows.
    let mut taken: HashSet<_> = pairs.keys().map(|name| names::folded(name)).collect();
    waiting.sort_by_key(|(_, [_, wanted, safe])| wanted != safe);
    for (file, [tagged, _, safe]) in waiting {
        let numbered = (2..).map(|number| names::tagged(&tagged, &number.to_string()));
        let mut choices = [safe, tagged.clone()].into_iter().chain(numbered);
        let name = choices.find(|name| taken.insert(names::folded(name))).expect("numbers do not run out");
        pairs.insert(name.clone(), Pair { name, remote: Some(file), ..Pair::default() });
    }
    pairs.into_values().collect()
}

/// A refused entry holds its name whatever it is, so that nothing is written in its stead.
fn is_same_kind(local: &Local, remote: &File) -> bool {
    local.is_folder == remote.is_folder() || local.refusal.is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each Drive file's id with its local name, and whether that exists. `remotes` are ids and names.
    fn paired(locals: &[String], remotes: &[(String, String)]) -> BTreeMap<String, (String, bool)> {
        let locals: Vec<_> =
            locals.iter().map(|name| Local { name: name.clone(), ..Local::default() }).collect();
        let files: Vec<_> =
            remotes.iter().map(|(id, _)| File { id: id.clone(), ..File::default() }).collect();
        let recorded = Pairs::new();
        let pairs = pair(
            &locals,
            files.iter().zip(remotes.iter().map(|(_, name)| name.clone())).collect(),
            &recorded,
            |_| None,
        );
        pairs
            .into_iter()
            .filter_map(|pair| Some((pair.remote?.id.clone(), (pair.name, pair.local.is_some()))))
            .collect()
    }

    fn local_names(locals: &[&str], remotes: &[(&str, &str)]) -> Vec<String> {
        let locals: Vec<_> = locals.iter().map(|name| name.to_string()).collect();
        let remotes: Vec<_> = remotes.iter().map(|(id, name)| (id.to_string(), name.to_string())).collect();
        paired(&locals, &remotes).into_values().map(|(name, _)| name).collect()
    }

    #[test]
    fn the_oldest_file_with_a_name_of_its_own_keeps_it() {
        let remotes = [("1", "a/b.txt"), ("2", "a_b.txt"), ("3", "A_B.txt")];
        assert_eq!(local_names(&[], &remotes), ["a_b (1).txt", "a_b.txt", "A_B (3).txt"]);
    }

    #[test]
    fn a_duplicate_does_not_inherit_the_local_file_of_one_that_was_deleted() {
        assert_eq!(local_names(&["a.txt", "a (2).txt"], &[("2", "a.txt")]), ["a (2).txt"]);
    }

    #[test]
    fn a_local_name_that_is_unsafe_elsewhere_finds_its_upload() {
        assert_eq!(local_names(&["a:b"], &[("1", "a:b")]), ["a:b"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn pairs_hold_however_far_a_run_got(files in prop::collection::vec(("[aA/_.]{0,2}", any::<bool>()), 0..12)) {
            let remotes: Vec<_> = (10..).zip(&files).map(|(id, (name, _))| (id.to_string(), name.clone())).collect();
            let first = paired(&[], &remotes);
            let distinct: HashSet<_> = first.values().map(|(name, _)| name.to_lowercase()).collect();
            prop_assert_eq!(distinct.len(), files.len());
            let saved = first.values().zip(&files).filter(|(_, (_, done))| *done);
            let saved: Vec<_> = saved.map(|((name, _), _)| name.clone()).collect();
            for (id, (name, exists)) in paired(&saved, &remotes) {
                prop_assert_eq!((&name, exists), (&first[&id].0, saved.contains(&name)));
            }
        }
    }
}
