//! The dot-file in which a sync remembers each pair by Drive id and content hash.
//!
//! Anyone who can write in the folder can write this file. So its names and ids are only compared with those
//! in the listings, and never opened or sent, and a local file is hashed afresh before it is replaced.

use std::collections::BTreeMap;
use std::rc::Rc;

use gatehouse_sdk::files::{self, Folder};
use gatehouse_sdk::{Class, Error, Result};
use serde::{Deserialize, Serialize};

use super::by_path::{move_within, take};

pub const NAME: &str = ".gatehouse-sync.json";

const VERSION: u64 = 1;
const MAX_BYTES: u32 = 64 << 20;

/// A local file and a Drive file, as they were when they last had the same content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Synced {
    pub id: String,
    pub md5: String,
    /// Spares hashing the new files of other sizes when this one has gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The local file's stamp when it had that hash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
}

/// The pairs in one folder, by local name.
pub type Pairs = BTreeMap<String, Synced>;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u64,
    /// By the id of the Drive folder at the top, and then by the path of each folder.
    syncs: BTreeMap<String, BTreeMap<String, Pairs>>,
    /// Each subfolder's Drive id, under the same keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    folders: BTreeMap<String, BTreeMap<String, String>>,
}

/// The record of a subfolder that is also synced by itself. That sync cannot see the outer record, so the
/// outer sync keeps both up to date.
struct Nested {
    prefix: String,
    folder: Rc<Folder>,
    record: Record,
}

#[derive(Default)]
pub struct Record {
    stored: Stored,
    top_id: String,
    unsaved: bool,
    /// Those of the folders that the walk is in, outermost first.
    nested: Vec<Nested>,
    /// Whether the file was unreadable, so that nothing is remembered.
    pub was_damaged: bool,
}

/// Whether some filesystem could take `name` for the record's. Some ignore case, and some invisible letters.
pub fn claims(name: &str) -> bool {
    let visible: String = name.to_uppercase().chars().filter(char::is_ascii_graphic).collect();
    visible.eq_ignore_ascii_case(NAME)
}

impl Record {
    pub fn load(folder: &Folder, top_id: &str) -> Result<Self> {
        let bytes =
            folder.open_file(NAME).map_err(Error::from).and_then(|file| files::read(&file, MAX_BYTES));
        match bytes {
            Ok(bytes) => Self::parse(&bytes, top_id),
            Err(error) if error.class() == Class::NotFound => {
                Ok(Self { top_id: top_id.to_owned(), ..Self::default() })
            }
            Err(error) => Err(error.context("the record of earlier syncs").with_hint(format!(
                "Remove {NAME} from the folder. If it is too large, sync the subfolders one at a time."
            ))),
        }
    }

    fn parse(bytes: &[u8], top_id: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        if serde_json::from_slice::<Head>(bytes).is_ok_and(|head| head.version > VERSION) {
            return Err(Error::failed(format!("{NAME} was written by a newer version of this server"))
                .with_hint("Upgrade the server. Nothing was synced."));
        }
        let stored = serde_json::from_slice::<Stored>(bytes).ok().filter(|stored| stored.version == VERSION);
        let was_damaged = stored.is_none();
        Ok(Self {
            stored: stored.unwrap_or_default(),
            top_id: top_id.to_owned(),
            unsaved: was_damaged,
            nested: Vec::new(),
            was_damaged,
        })
    }

    /// Until `leave`, also uses the record that the subfolder at `prefix` has of the Drive folder `id`, if any.
    pub fn enter(&mut self, prefix: &str, folder: &Rc<Folder>, id: &str) -> Result<()> {
        let record = Self::load(folder, id)?;
        if record.stored.syncs.contains_key(id) || record.stored.folders.contains_key(id) {
            self.nested.push(Nested { prefix: prefix.to_owned(), folder: folder.clone(), record });
        }
        Ok(())
    }

    pub fn leave(&mut self, prefix: &str, saves: bool) -> Result<()> {
        match self.nested.pop_if(|nested| nested.prefix == prefix) {
            Some(mut nested) if saves => nested.record.save(&nested.folder).map(drop),
            _ => Ok(()),
        }
    }

    /// Each nested record that covers `path`, with the path from its top.
    fn nested_at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (&'a Self, &'a str)> {
        self.nested.iter().filter_map(|nested| Some((&nested.record, path.strip_prefix(&nested.prefix)?)))
    }

    fn change_nested(&mut self, path: &str, change: impl Fn(&mut Self, &str)) {
        for nested in &mut self.nested {
            if let Some(path) = path.strip_prefix(&nested.prefix) {
                change(&mut nested.record, path);
            }
        }
    }

    pub fn pairs(&self, prefix: &str) -> Pairs {
        let own = self.stored.syncs.get(&self.top_id).and_then(|folders| folders.get(prefix));
        let mut pairs = own.cloned().unwrap_or_default();
        for (name, other) in self.nested_at(prefix).flat_map(|(record, prefix)| record.pairs(prefix)) {
            let synced = pairs.entry(name).or_insert_with(|| other.clone());
            // Either record may be the stale one, so neither side counts as unchanged.
            if (&synced.id, &synced.md5) != (&other.id, &other.md5) {
                *synced = Synced { md5: String::new(), stamp: None, ..other };
            }
        }
        pairs
    }

    pub fn set(&mut self, prefix: &str, name: &str, synced: Synced) {
        self.change_nested(prefix, |record, prefix| record.set(prefix, name, synced.clone()));
        let folders = self.stored.syncs.entry(self.top_id.clone()).or_default();
        let old = folders.entry(prefix.to_owned()).or_default().insert(name.to_owned(), synced.clone());
        self.unsaved |= old != Some(synced);
    }

    pub fn remove(&mut self, prefix: &str, name: &str) {
        self.change_nested(prefix, |record, prefix| record.remove(prefix, name));
        self.unsaved |= self.pairs_mut(prefix).and_then(|pairs| pairs.remove(name)).is_some();
    }

    /// The Drive folder that the local one at `path` was synced with.
    pub fn folder_id<'a>(&'a self, path: &str) -> Option<&'a str> {
        let nested = (self.nested.iter().rev())
            .find_map(|nested| nested.record.folder_id(path.strip_prefix(&nested.prefix)?));
        nested.or_else(|| Some(self.stored.folders.get(&self.top_id)?.get(path)?.as_str()))
    }

    pub fn set_folder_id(&mut self, path: &str, id: &str) {
        self.change_nested(path, |record, path| record.set_folder_id(path, id));
        let ids = self.stored.folders.entry(self.top_id.clone()).or_default();
        self.unsaved |= ids.insert(path.to_owned(), id.to_owned()).as_deref() != Some(id);
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.folder_id(path).is_some() || self.has_files_within(path)
    }

    /// Each place is a folder's path and a name in it.
    pub fn move_file(&mut self, from: (&str, &str), to: (&str, &str)) {
        if let Some(synced) = self.pairs_mut(from.0).and_then(|pairs| pairs.remove(from.1)) {
            self.set(to.0, to.1, Synced { stamp: None, ..synced });
        }
    }

    pub fn move_folder(&mut self, from: &str, to: &str) {
        self.forget_folder(to);
        self.unsaved |= move_within(self.stored.syncs.get_mut(&self.top_id), from, to);
        self.unsaved |= move_within(self.stored.folders.get_mut(&self.top_id), from, to);
    }

    pub fn forget_stamp(&mut self, prefix: &str, name: &str) {
        self.change_nested(prefix, |record, prefix| record.forget_stamp(prefix, name));
        self.unsaved |= self.pairs_mut(prefix).and_then(|pairs| pairs.get_mut(name)?.stamp.take()).is_some();
    }

    fn pairs_mut(&mut self, prefix: &str) -> Option<&mut Pairs> {
        self.stored.syncs.get_mut(&self.top_id)?.get_mut(prefix)
    }

    /// The paths of the folder at `prefix` and of those below it, where they hold a pair.
    pub fn folders_within(&self, prefix: &str) -> Vec<String> {
        self.paths_within(prefix).cloned().collect()
    }

    pub fn has_files_within(&self, prefix: &str) -> bool {
        self.paths_within(prefix).next().is_some()
    }

    fn paths_within(&self, prefix: &str) -> impl Iterator<Item = &String> {
        let folders = self.stored.syncs.get(&self.top_id).into_iter();
        let below = folders.flat_map(move |folders| folders.range(prefix.to_owned()..));
        let below = below.take_while(move |(path, _)| path.starts_with(prefix));
        below.filter(|(_, pairs)| !pairs.is_empty()).map(|(path, _)| path)
    }

    pub fn forget_folder(&mut self, path: &str) {
        self.forget_within(path, &|_| true);
    }

    /// Forgets what lies in the subfolders of `prefix` whose names no longer exist.
    pub(super) fn forget_missing_folders(&mut self, prefix: &str, exists: impl Fn(&str) -> bool) {
        self.forget_within(prefix, &|below| below.split_once('/').is_some_and(|(child, _)| !exists(child)));
    }

    fn forget_within(&mut self, prefix: &str, is_gone: &dyn Fn(&str) -> bool) {
        self.change_nested(prefix, |record, prefix| record.forget_within(prefix, is_gone));
        let Stored { syncs, folders, .. } = &mut self.stored;
        self.unsaved |= syncs.get_mut(&self.top_id).is_some_and(|all| !take(all, prefix, is_gone).is_empty());
        self.unsaved |=
            folders.get_mut(&self.top_id).is_some_and(|all| !take(all, prefix, is_gone).is_empty());
    }

    /// Gives the number of bytes written.
    pub fn save(&mut self, folder: &Folder) -> Result<usize> {
        let nested = self.nested.iter_mut().map(|nested| nested.record.save(&nested.folder));
        let nested_bytes = nested.sum::<Result<usize>>()?;
        if !self.unsaved {
            return Ok(nested_bytes);
        }
        self.stored.version = VERSION;
        let bytes = serde_json::to_vec(&self.stored).expect("every key is a string");
        if bytes.len() > MAX_BYTES as usize {
            return Err(Error::usage(format!("it would pass the limit of {} MiB", MAX_BYTES >> 20))
                .with_hint("Sync the subfolders one at a time."));
        }
        let sink = folder.create_file(NAME, true)?;
        sink.write(&bytes)?;
        sink.commit()?;
        self.unsaved = false;
        Ok(nested_bytes + bytes.len())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const RELEASED: &[u8] = include_bytes!("../../../../tests/released/0.2.0/sync/gatehouse-sync.json");

    #[test]
    fn each_drive_folder_has_pairs_of_its_own() {
        let record = Record::parse(RELEASED, "released-folder").unwrap();
        assert_eq!(record.pairs("notes/")["b.txt"].id, "released-b");
        assert!(Record::parse(RELEASED, "other").unwrap().pairs("notes/").is_empty());
    }

    #[test]
    fn a_newer_record_is_refused_and_a_damaged_one_is_empty() {
        assert!(Record::parse(br#"{"version": 2, "syncs": []}"#, "f").is_err());
        for bytes in ["", "[]", r#"{"version": 0, "syncs": {}}"#, r#"{"version": 1, "syncs": {"f": 1}}"#] {
            assert!(Record::parse(bytes.as_bytes(), "f").unwrap().was_damaged, "{bytes}");
        }
    }

    #[test]
    fn only_the_folders_that_are_gone_are_forgotten() {
        let mut record = Record::default();
        let paths = ["a/", "a/gone/", "a/gone/deep/", "a/kept/", "b/"];
        for path in paths {
            record.set(path, "f", Synced { id: "i".into(), md5: "m".into(), size: None, stamp: None });
        }
        record.forget_missing_folders("a/", |name| name == "kept");
        assert_eq!(paths.map(|path| record.pairs(path).len()), [1, 0, 0, 1, 1]);
    }

    #[test]
    fn every_spelling_of_its_name_is_claimed() {
        assert!(
            [NAME, ".Gatehouse-SYNC.json", ".gatehouſe-sync.json", ".gate\u{200c}house-sync.json"]
                .into_iter()
                .all(claims)
        );
        assert!(!claims("gatehouse-sync.json"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn a_record_that_is_cut_short_remembers_nothing(length in 0..RELEASED.trim_ascii_end().len()) {
            let record = Record::parse(&RELEASED[..length], "released-folder").unwrap();
            prop_assert!(record.was_damaged && record.pairs("").is_empty());
        }
    }
}
