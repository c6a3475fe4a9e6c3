//! Planning an undo and carrying it out, newest write first.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use gatehouse_base::{Failure, off_thread, private, unique_name};
use gatehouse_google::Undoable;
use gatehouse_google::undo::{Action, Outcome};
use gatehouse_packer::Class;
use serde::Serialize;

use super::history::{Change, History, Selection, State};
use super::listing::add_new;
use super::plugin::Task;
use crate::journal::{Attempt, Entry, now};

/// How long an undo waits for another to finish.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Serialize)]
pub struct Report {
    /// The undo's own id, if it wrote anything.
    pub id: Option<String>,
    /// Newest first.
    pub changes: Vec<Reported>,
}

#[derive(Default, Serialize)]
pub struct Reported {
    pub id: String,
    pub summary: String,
    pub result: Verdict,
    /// Whether an earlier undo had restored all of it.
    pub already: bool,
    pub restored: Vec<String>,
    pub left: Vec<String>,
    pub lost: Vec<String>,
    pub withheld: Vec<String>,
    pub error: Option<String>,
    /// The steps that would let someone back in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readmits: Vec<String>,
    /// Whether any of it came back, even if no part is named.
    #[serde(skip)]
    has_restored: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Restored,
    PartlyRestored,
    /// Someone has changed it since.
    Left,
    NotUndoable,
    /// It would let someone back in.
    Withheld,
    #[default]
    Failed,
}

/// Who may be let back in.
#[derive(Default)]
pub struct Readmission {
    /// The classes whose flags were given.
    pub classes: BTreeSet<Class>,
    /// The changes for which a person has said yes to that.
    pub changes: BTreeSet<String>,
}

impl Report {
    pub fn all_restored(&self) -> bool {
        self.changes.iter().all(|change| change.result == Verdict::Restored)
    }

    /// Whether carrying out this plan could change anything.
    pub fn has_work(&self) -> bool {
        self.changes.iter().any(|change| !change.already && change.result != Verdict::NotUndoable)
    }
}

impl Reported {
    /// Its result in a word or two, or with `is_plan` what would be done.
    pub fn verdict(&self, is_plan: bool) -> &'static str {
        match (self.result, is_plan) {
            (Verdict::Restored, _) if self.already => "restored already",
            (Verdict::Restored, true) => "restore",
            (Verdict::Restored, false) => "restored",
            (Verdict::PartlyRestored, true) => "partly restore",
            (Verdict::PartlyRestored, false) => "partly restored",
            (Verdict::Left, true) => "leave",
            (Verdict::Left, false) => "left",
            (Verdict::NotUndoable, _) => "not undoable",
            (Verdict::Withheld, _) => "skipped",
            (Verdict::Failed, true) => "cannot check",
            (Verdict::Failed, false) => "failed",
        }
    }

    fn add(&mut self, outcome: Result<Outcome, Failure>) {
        let Outcome { restored, left, lost, withheld, .. } = match outcome {
            Ok(outcome) => outcome,
            Err(failure) => {
                self.error.get_or_insert(failure.to_string().replace('\n', ". "));
                return;
            }
        };
        self.has_restored |=
            !restored.is_empty() || (left.is_empty() && lost.is_empty() && withheld.is_empty());
        self.restored.extend(restored);
        self.left.extend(left);
        add_new(&mut self.lost, lost);
        self.withheld.extend(withheld);
    }

    fn conclude(&mut self) {
        self.result = match (self.left.is_empty(), self.withheld.is_empty(), self.lost.is_empty()) {
            _ if self.error.is_some() => Verdict::Failed,
            (true, true, true) => Verdict::Restored,
            _ if self.has_restored => Verdict::PartlyRestored,
            (false, ..) => Verdict::Left,
            (_, false, _) => Verdict::Withheld,
            _ => Verdict::NotUndoable,
        };
    }
}

impl History {
    /// What [`History::undo`] would do if everyone may be let back in. It only reads.
    pub async fn plan(&self, selection: &Selection) -> Result<Report, Failure> {
        let changes = self.select_to_undo(selection)?;
        let (mut reports, writes) = self.begin_reports(&changes).await;
        let pending: BTreeSet<_> = writes.iter().map(|(position, _)| *position).collect();
        for &(position, place) in &writes {
            let head = &self.entries[position].head;
            let outcome = match self.settled(position) {
                Some(outcome) => Ok(outcome),
                // What it will find depends on the newer writes to its items, which are restored first.
                None if self
                    .later_writes(position)
                    .iter()
                    .any(|it| pending.contains(it) && self.settled(*it).is_none()) =>
                {
                    let lost = Some(head.caveat.clone()).filter(|_| head.undoable == Undoable::Partly);
                    reports[place].has_restored = true;
                    Ok(Outcome { lost: lost.into_iter().collect(), ..Outcome::default() })
                }
                None => self.ask_plugin(position, Task::to(Action::Plan)).await.0,
            };
            reports[place].add(outcome);
        }
        Ok(report(None, reports))
    }

    /// Restores the changes of `plan`, and no newer ones. It is safe to run again, however it ended.
    pub async fn undo(&mut self, plan: &Report, readmission: &Readmission) -> Result<Report, Failure> {
        let _lock = self.lock().await?;
        self.reload().await?;
        let ids: Vec<_> = plan.changes.iter().map(|change| change.id.clone()).collect();
        let changes = if ids.is_empty() {
            Vec::new()
        } else {
            self.select(&Selection { ids, ..Selection::default() })?
        };
        let (mut reports, writes) = self.begin_reports(&changes).await;
        let (id, mut writes, mut outcomes) = (unique_name(), VecDeque::from(writes), BTreeMap::new());
        let mut waiting: Vec<((usize, usize), Vec<String>)> = Vec::new();
        while let Some((position, place)) = writes.pop_front() {
            let agreed = readmission.changes.contains(&reports[place].id);
            let readmits = if agreed { Class::ALL.into() } else { readmission.classes.clone() };
            let outcome = match self.settled(position) {
                Some(outcome) => Ok(outcome),
                None => self.restore(position, &id, readmits).await,
            };
            if let Ok(Outcome { remade, waits_for, .. }) = &outcome {
                // Only a first try wakes others, so this ends. They go next, since older writes may build on them.
                if !outcomes.contains_key(&position) {
                    let woken =
                        waiting.extract_if(.., |(_, ids)| remade.iter().any(|(old, _)| ids.contains(old)));
                    for (write, _) in woken.collect::<Vec<_>>().into_iter().rev() {
                        writes.push_front(write);
                    }
                }
                if !waits_for.is_empty() {
                    waiting.push(((position, place), waits_for.clone()));
                }
            }
            outcomes.insert(position, (place, outcome));
        }
        for (place, outcome) in outcomes.into_values().rev() {
            reports[place].add(outcome);
            reports[place].readmits.clear();
        }
        self.gateway.audit.flush().await;
        let has_written = self.entries.iter().any(|entry| entry.head.change == id);
        Ok(report(has_written.then_some(id), reports))
    }

    /// Two undos at once could both take a step that must be taken only once. The lock ends with its process.
    async fn lock(&self) -> Result<std::fs::File, Failure> {
        let directory = self.gateway.options.state.join("journal");
        off_thread(move || {
            private::lock_file(&directory, "undo.lock", LOCK_PATIENCE)
                .map_err(|error| Failure::usage(format!("cannot lock {}: {error}", directory.display())))
        })
        .await
    }

    /// An empty report of each change, and all their writes with the place of their report, newest first.
    async fn begin_reports(&self, changes: &[Change]) -> (Vec<Reported>, Vec<(usize, usize)>) {
        let (mut reports, mut writes) = (Vec::new(), Vec::new());
        for (place, change) in changes.iter().enumerate() {
            let listed = self.describe(change, false).await;
            let open =
                listed.writes.into_iter().zip(&change.writes).filter(|(_, it)| self.settled(**it).is_none());
            reports.push(Reported {
                id: listed.id,
                summary: listed.summary,
                already: listed.state == State::Undone,
                readmits: open.flat_map(|(write, _)| write.readmits).collect(),
                ..Reported::default()
            });
            writes.extend(change.writes.iter().map(|&position| (position, place)));
        }
        writes.sort_by(|one, other| other.cmp(one));
        (reports, writes)
    }

    /// The outcome of a write that no plugin need look at.
    fn settled(&self, position: usize) -> Option<Outcome> {
        let head = &self.entries[position].head;
        if head.undoable == Undoable::No {
            let reason = if head.caveat.is_empty() { "it cannot be undone" } else { &head.caveat };
            return Some(Outcome { lost: vec![reason.to_owned()], ..Outcome::default() });
        }
        (self.states[position] == State::Undone).then(Outcome::default)
    }

    async fn restore(
        &mut self,
        position: usize,
        undo: &str,
        readmits: BTreeSet<Class>,
    ) -> Result<Outcome, Failure> {
        let task = |readmits| Task { action: Action::Restore, undo, readmits };
        let (mut outcome, was_refused) = self.ask_plugin::<Outcome>(position, task(readmits.clone())).await;
        self.catch_up().await?;
        // The flag that was given is not the one for this step, so the plugin must do without the step.
        if was_refused && !readmits.is_empty() {
            (outcome, _) = self.ask_plugin(position, task(BTreeSet::new())).await;
            self.catch_up().await?;
        }
        let outcome = outcome?;
        // A write whose answer has not come may yet land, so finding no trace of it settles nothing.
        let has_landed =
            self.entries[position].head.answered || self.standing_restorers(position).next().is_some();
        let complete =
            has_landed && outcome.left.is_empty() && outcome.lost.is_empty() && outcome.withheld.is_empty();
        if complete || !outcome.remade.is_empty() {
            let attempt =
                Attempt { change: undo.to_owned(), time: now(), complete, remade: outcome.remade.clone() };
            let Entry { head, attempts, .. } = &mut self.entries[position];
            self.remade.add(&head.method, attempt.time, &attempt.remade);
            attempts.push(attempt);
            self.store.save_attempts(&self.entries[position]).await?;
        }
        self.states[position] = self.state_of(position);
        Ok(outcome)
    }
}

fn report(id: Option<String>, mut changes: Vec<Reported>) -> Report {
    changes.iter_mut().for_each(Reported::conclude);
    changes.reverse();
    Report { id, changes }
}
