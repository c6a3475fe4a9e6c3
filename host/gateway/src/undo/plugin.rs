//! Running a built-in plugin's `@undo` function on one write.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gatehouse_base::{Failure, Provenance};
use gatehouse_google::undo::{Action, Job};
use gatehouse_google::{APIS, Method};
use gatehouse_packer::Class;
use serde::de::DeserializeOwned;
use serde_json::Map;

use super::history::History;
use crate::call::{Call, Caller};
use crate::journal::Beginning;
use crate::stages::Undoing;

/// What the logs call the client of an undo.
const CLIENT: &str = "gatehouse undo";

pub struct Task<'a> {
    pub action: Action,
    /// The id under which its writes are journalled.
    pub undo: &'a str,
    pub readmits: BTreeSet<Class>,
}

impl Task<'_> {
    /// A task that writes nothing.
    pub fn to(action: Action) -> Self {
        Self { action, undo: "", readmits: Class::ALL.into() }
    }
}

/// The function's answer, and whether the host refused it a step that lets someone back in.
pub type Answered<T> = (Result<T, Failure>, bool);

impl History {
    pub(super) async fn ask_plugin<T: DeserializeOwned>(
        &self,
        position: usize,
        task: Task<'_>,
    ) -> Answered<T> {
        match self.prepare(position, task).await {
            Ok((undoing, job)) => (undoing.run(job).await, undoing.withheld.load(Relaxed)),
            Err(failure) => (Err(failure), false),
        }
    }

    /// The function's surroundings, and its argument.
    async fn prepare(&self, position: usize, task: Task<'_>) -> Result<(Arc<Undoing>, String), Failure> {
        let entry = &self.entries[position];
        let Beginning { record, resource_keys } = self.content(position).await?;
        let restores = matches!(task.action, Action::Plan | Action::Restore);
        let method = Method::find(&entry.head.method);
        let adopter = APIS.iter().copied().find(|api| restores && (api.undo.adopts)(&record));
        let api = adopter.or(method.map(Method::api));
        let tool = api.and_then(|api| self.gateway.catalog.restorer(api.service));
        let (method, tool) =
            method.zip(tool).ok_or_else(|| Failure::usage("no built-in plugin can restore this"))?;
        let mut items = (method.api().undo.items)(&record);
        let mut job =
            Job { action: task.action, record, may_readmit: !task.readmits.is_empty(), ..Job::default() };
        if restores {
            job.later = self.later(position);
            for write in self.standing_restorers(position) {
                items.extend(self.entries[write].head.items.iter().cloned());
                job.attempts.push(self.content(write).await?.record);
            }
        }
        let caller = Caller { client: Some(CLIENT.to_owned()), ..Caller::new(self.account.clone()) };
        let call = Call::new(&self.gateway, tool, caller, Provenance::unmark(&mut Map::new()));
        call.sender.usage.keys.add(resource_keys);
        call.journal.change.get_or_init(|| task.undo.to_owned());
        call.journal.undoes.get_or_init(|| entry.id.clone());
        Ok(Undoing::new(call, job, items, task.readmits))
    }
}
