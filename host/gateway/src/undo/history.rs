//! One account's journal, grouped into changes, and what has become of each write.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use gatehouse_base::{Exit, Failure};
use gatehouse_google::undo::Later;
use jiff::Timestamp;
use serde::Serialize;

use super::remade::Remade;
use crate::account::Account;
use crate::gateway::Gateway;
use crate::journal::{Beginning, Entry, Store};

pub struct History {
    pub(super) gateway: Arc<Gateway>,
    pub(super) account: Arc<Account>,
    pub(super) store: Arc<Store>,
    /// The address that Google gave for a bare token.
    proven: Option<String>,
    /// Oldest first. A write is known by its position here.
    pub(super) entries: Vec<Entry>,
    positions: HashMap<String, usize>,
    /// For each write, those that were sent to restore it.
    restorers: Vec<Vec<usize>>,
    pub(super) states: Vec<State>,
    by_item: HashMap<String, Vec<usize>>,
    pub(super) remade: Remade,
    /// How many of the account's records no key opens.
    pub unreadable: usize,
}

/// The writes of one tool call, or of one undo.
pub struct Change {
    pub id: String,
    /// Oldest first, and never empty.
    pub(super) writes: Vec<usize>,
}

/// Changes that match all of these. With none, every change.
#[derive(Default)]
pub struct Selection {
    /// Ids of changes, or of any of their writes.
    pub ids: Vec<String>,
    pub run: Option<String>,
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Done,
    /// No answer came, so it may or may not have been applied.
    Unknown,
    PartlyUndone,
    Undone,
}

impl State {
    /// What to say beside a change in this state, if anything.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            Self::Done => None,
            Self::Unknown => Some("outcome unknown"),
            Self::PartlyUndone => Some("partly undone"),
            Self::Undone => Some("undone"),
        }
    }
}

/// The items that share a key, in the order of each key's first item.
pub(super) fn grouped<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}

impl History {
    pub async fn open(gateway: Arc<Gateway>, account: Arc<Account>) -> Result<Self, Failure> {
        let store = account.journal.store().await?.clone();
        let proven = account.journal.prove_owner(&gateway.egress).await?;
        let (entries, positions, restorers, states, by_item, remade, unreadable) = Default::default();
        let mut history = Self {
            gateway,
            account,
            store,
            proven,
            entries,
            positions,
            restorers,
            states,
            by_item,
            remade,
            unreadable,
        };
        history.reload().await?;
        Ok(history)
    }

    /// Reads the journal again. A [`Change`] from before is then void.
    pub(super) async fn reload(&mut self) -> Result<(), Failure> {
        (self.entries, self.positions, self.restorers, self.states, self.by_item, self.remade) =
            Default::default();
        self.unreadable = self.catch_up().await?;
        // A write's state follows from those of the later ones that restored it.
        for position in (0..self.entries.len()).rev() {
            self.states[position] = self.state_of(position);
        }
        Ok(())
    }

    pub(super) fn state_of(&self, position: usize) -> State {
        let entry = &self.entries[position];
        let was_taken_back = |undo: &str| {
            let mut writes =
                self.restorers[position].iter().filter(|&&it| self.entries[it].head.change == undo);
            writes.any(|&write| matches!(self.states[write], State::Undone | State::PartlyUndone))
        };
        let last = entry.attempts.iter().rfind(|attempt| attempt.complete);
        if last.is_some_and(|attempt| !was_taken_back(&attempt.change)) {
            State::Undone
        } else if self.standing_restorers(position).next().is_some() {
            State::PartlyUndone
        } else if entry.head.answered {
            State::Done
        } else {
            State::Unknown
        }
    }

    /// The writes that were sent to restore this one, and have not been undone themselves.
    pub(super) fn standing_restorers(&self, position: usize) -> impl Iterator<Item = usize> {
        self.restorers[position].iter().copied().filter(|&write| self.states[write] != State::Undone)
    }

    /// The changes that match, oldest first.
    pub fn select(&self, selection: &Selection) -> Result<Vec<Change>, Failure> {
        let missing = |kind: &str, id: &str| {
            Failure::new(Exit::NotFound, format!("this account's journal has no such {kind}")).quoting(id).with_hint(
                "`gatehouse changes` lists them. It may have expired, or be another account's or another --home's.",
            )
        };
        let mut wanted = BTreeSet::new();
        for id in &selection.ids {
            let is_it = |entry: &&Entry| entry.id == *id || entry.head.change == *id;
            wanted.insert(&self.entries.iter().find(is_it).ok_or_else(|| missing("change", id))?.head.change);
        }
        if let Some(run) =
            selection.run.as_ref().filter(|run| self.entries.iter().all(|entry| entry.run != **run))
        {
            return Err(missing("run", run));
        }
        let change_of = |&position: &usize| &self.entries[position].head.change;
        let change = |writes: Vec<usize>| Change { id: change_of(&writes[0]).clone(), writes };
        let mut changes: Vec<_> = grouped(0..self.entries.len(), change_of).into_iter().map(change).collect();
        changes.retain(|change| {
            let last = &self.entries[change.writes[change.writes.len() - 1]];
            (wanted.is_empty() || wanted.contains(&change.id))
                && selection.run.as_ref().is_none_or(|run| last.run == *run)
                && selection.since.is_none_or(|since| last.time >= since.as_microsecond())
        });
        Ok(changes)
    }

    /// The same, less the undos that are not named by their id.
    pub(super) fn select_to_undo(&self, selection: &Selection) -> Result<Vec<Change>, Failure> {
        let mut changes = self.select(selection)?;
        changes.retain(|change| {
            !selection.ids.is_empty() || self.entries[change.writes[0]].head.undoes.is_none()
        });
        Ok(changes)
    }

    /// The id of the change that the write `id` is part of.
    pub(super) fn change_of(&self, id: &str) -> Option<&String> {
        self.positions.get(id).map(|&position| &self.entries[position].head.change)
    }

    /// A write's record, with the ids that things have now.
    pub(super) async fn content(&self, position: usize) -> Result<Beginning, Failure> {
        let entry = &self.entries[position];
        let mut content = self.store.content(entry).await?;
        self.remade.follow(&mut content.record, entry.time);
        Ok(content)
    }

    /// The later writes to any of a write's items, to what they are in, or into them, oldest first.
    pub(super) fn later_writes(&self, position: usize) -> BTreeSet<usize> {
        let related = |item: &String| match item.strip_prefix("in:") {
            Some(holder) => vec![holder.to_owned()],
            None => vec![item.clone(), format!("in:{item}")],
        };
        let items = self.entries[position].head.items.iter().flat_map(related);
        let writes = items.filter_map(|item| self.by_item.get(&item));
        writes.flatten().copied().filter(|&write| write > position).collect()
    }

    pub(super) fn later(&self, position: usize) -> Vec<Later> {
        let later = |write: usize| {
            let Entry { head, time, .. } = &self.entries[write];
            let undone = self.states[write] == State::Undone;
            Later { method: head.method.clone(), time: time / 1000, undone, by_undo: head.undoes.is_some() }
        };
        self.later_writes(position).into_iter().map(later).collect()
    }

    /// Adds the writes that are newer than any here, and gives the number of those that do not open.
    pub(super) async fn catch_up(&mut self) -> Result<usize, Failure> {
        let since = self.entries.last().map_or(0, |entry| entry.time);
        let (entries, unreadable) = self.store.entries(self.proven.as_deref(), since).await?;
        for entry in entries {
            let position = self.entries.len();
            if *self.positions.entry(entry.id.clone()).or_insert(position) != position {
                continue;
            }
            self.restorers.push(Vec::new());
            self.states.push(State::Done);
            if let Some(&undone) = entry.head.undoes.as_ref().and_then(|id| self.positions.get(id)) {
                self.restorers[undone].push(position);
            }
            for item in &entry.head.items {
                self.by_item.entry(item.clone()).or_default().push(position);
            }
            for attempt in &entry.attempts {
                self.remade.add(&entry.head.method, attempt.time, &attempt.remade);
            }
            self.entries.push(entry);
        }
        Ok(unreadable)
    }
}
