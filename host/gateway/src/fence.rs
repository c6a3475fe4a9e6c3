//! What an account keeps for its fence, and what is said of that fence to the model and the operator.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gatehouse_base::Failure;
use gatehouse_egress::Sender;
use gatehouse_google::fence::{Area, Entry, Fence, List, Memory, Seen, Survey};

use crate::created::{Created, Known};
use crate::reader::Reader;

#[derive(Default)]
pub struct FenceMemory {
    memory: Memory,
    created: Arc<Mutex<Known>>,
    /// Where the record of what was made is kept, if not in the state directory.
    directory: Option<PathBuf>,
}

impl FenceMemory {
    pub fn under(directory: &Path) -> Self {
        Self { directory: Some(directory.to_owned()), ..Self::default() }
    }
}

/// What one call keeps.
#[derive(Default)]
pub struct FenceNotes {
    pub seen: Seen,
    /// Why each item was let through, in a dry run.
    pub decisions: Mutex<Vec<String>>,
    /// Where a listing starts or a new file goes.
    pub home: std::sync::OnceLock<String>,
}

/// The parts from which a [`Survey`] is borrowed.
pub struct SurveyParts<'a> {
    fence: &'a Fence,
    memory: &'a Memory,
    reader: Reader<'a>,
    pub created: Created,
}

impl<'a> SurveyParts<'a> {
    pub fn new(fence: &'a Fence, kept: &'a FenceMemory, sender: &'a Sender, state: &Path) -> Self {
        let state = kept.directory.as_deref().unwrap_or(state);
        let created = Created::new(state, &sender.credentials.key(), kept.created.clone());
        Self { fence, memory: &kept.memory, reader: Reader(sender), created }
    }

    pub fn survey<'s>(&'s self, seen: &'s Seen) -> Survey<'s> {
        let Self { fence, memory, reader, created } = self;
        Survey { fence, memory, seen, reads: reader, made: created, afresh: false, decisions: None }
    }
}

/// What Google said of a fence's entries.
pub enum Verified {
    /// The name of what each one matches.
    Names(BTreeMap<Entry, String>),
    /// Why one matches nothing.
    Unmatched(String),
    /// Google could not be asked.
    Unknown(Failure),
}

/// Where the model may work. What a `--never` names stays unsaid.
pub fn instructions(fence: &Fence) -> Option<String> {
    let barred: Vec<_> = fence.never.iter().flat_map(|list| &list.entries).collect();
    let open = |list: &List| {
        let entries = list.entries.iter().filter(|entry| !barred.contains(entry)).map(|entry| match entry {
            Entry::Folder(_) => format!("{entry} with all below it"),
            Entry::Whole(area) => format!("all of {}", area.name()),
            Entry::Created => "what you create or have created".to_owned(),
            _ => entry.to_string(),
        });
        Some(entries.collect::<Vec<_>>().join(", "))
            .filter(|all| !all.is_empty())
            .unwrap_or("nothing".to_owned())
    };
    let mut sentences: Vec<_> =
        fence.within.iter().map(|list| format!("You can reach only: {}.", open(list))).collect();
    if Area::all().any(|area| fence.hides(area)) {
        sentences.push("A fence hides other items, and they look missing.".to_owned());
    }
    sentences.extend(fence.write_within.iter().map(|list| format!("You can change only: {}.", open(list))));
    let has_one_folder = |lists: &[List]| matches!(lists, [list] if list.folders().len() == 1);
    if has_one_folder(&fence.within) && fence.write_within.is_empty() {
        sentences.push("New files go to that folder, and a listing starts there.".to_owned());
    } else if has_one_folder(&fence.write_within) {
        sentences.push("New files go to that folder.".to_owned());
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
