//! Which labels and which mail exist under a fence.
//!
//! A thread with a hidden message is hidden whole: replies quote it, and a search would let it be guessed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gatehouse_base::{Exit, Failure};
use serde_json::{Value, json};

use crate::fence::bounds::{Bounds, Match};
use crate::fence::entry::{Area, Entry};
use crate::fence::memory::Found;
use crate::fence::survey::{Lookup, Refusal, Survey, anonymous};
use crate::json::{items, text};
use crate::reads::take_rows;

pub const MESSAGE: Lookup = Lookup {
    method: "gmail.users.messages.get",
    id: "id",
    params: &[("format", "minimal"), ("fields", "id,threadId")],
};

pub const THREAD: Lookup = Lookup {
    method: "gmail.users.threads.get",
    id: "id",
    params: &[("format", "minimal"), ("fields", "messages(id,labelIds)")],
};

pub const DRAFT: Lookup = Lookup {
    method: "gmail.users.drafts.get",
    id: "id",
    params: &[("format", "minimal"), ("fields", "id,message(id,threadId)")],
};

/// The mailbox as the plugin sees it.
pub struct View {
    pub bounds: Arc<Bounds>,
    pub labels: Arc<Vec<Value>>,
    pub made: Arc<HashSet<String>>,
    /// Each label that is under a `--never` by its name, with the id of that entry's label.
    barred: HashMap<String, String>,
    /// The ids of the labels that this fence allows, joined. It tells this fence from others.
    fence_key: String,
}

pub fn bears(message: &Value, label: &str) -> bool {
    items(&message["labelIds"]).iter().any(|id| id == label)
}

/// Whether `name` is `parent` or is nested in it. Gmail takes names as the same whatever their case.
fn is_nested(name: &str, parent: &str) -> bool {
    format!("{name}/").to_lowercase().starts_with(&format!("{parent}/").to_lowercase())
}

impl View {
    pub fn label(&self, id: &str) -> Option<&Value> {
        self.labels.iter().find(|label| label["id"] == id)
    }

    /// The id of the `--never` label under which a label of this name would fall.
    pub fn barring_name(&self, name: &str) -> Option<&str> {
        let mut entries = self.bounds.never.iter().flat_map(|zone| &zone.entries);
        let falls_under = |(entry, id): &&(Entry, String)| {
            let present = self.label(id).map(|label| text(&label["name"]));
            present
                .into_iter()
                .chain([self.bounds.matches[entry].name.as_str()])
                .any(|it| is_nested(name, it))
        };
        entries.find(falls_under).map(|(_, id)| id.as_str())
    }

    /// A draft or a sent message bears no label of the fence, so it is inside by having been made under it.
    pub fn made_inside_mark(&self, id: &str) -> Option<String> {
        (!self.fence_key.is_empty()).then(|| format!("born:{}:{id}", self.fence_key))
    }

    pub fn was_made_inside(&self, id: &str) -> bool {
        self.made_inside_mark(id).is_some_and(|mark| self.made.contains(&mark))
    }

    /// Why a message does not exist.
    fn hiding(&self, message: &Value) -> Option<String> {
        let labels = items(&message["labelIds"]);
        let is_under =
            |id: &str| labels.iter().any(|own| self.barred.get(text(own)).is_some_and(|top| top == id));
        let outside = || match self.was_made_inside(text(&message["id"])) {
            true => None,
            false => self.bounds.hiding(&|id| bears(message, id)),
        };
        self.bounds.barring(&|id| bears(message, id) || is_under(id)).or_else(outside)
    }

    /// The thread's messages, if it exists for the plugin.
    pub fn messages<'a>(&self, thread: Option<&'a Value>) -> Result<&'a [Value], Refusal> {
        let messages = thread.map_or(&[][..], |thread| items(&thread["messages"]));
        match messages.iter().find_map(|message| self.hiding(message)) {
            None if !messages.is_empty() => Ok(messages),
            reason => Err(Refusal::missing(
                reason.map(|reason| format!("in its thread is a message, and {reason}")),
            )),
        }
    }

    /// Why a label does not exist. Gmail's own labels do, unless a `--never` names them.
    fn hiding_label(&self, id: &str) -> Result<(), Option<String>> {
        let label = self.label(id).ok_or(None)?;
        let is_it = |other: &str| other == id || self.barred.get(id).is_some_and(|top| top == other);
        let is_open = label["type"] == "system"
            || self.was_made_inside(id)
            || self.bounds.within.iter().any(|zone| zone.ids().any(|other| other == id));
        let reason = if is_open { self.bounds.barring(&is_it) } else { self.bounds.hiding(&is_it) };
        reason.map_or(Ok(()), |reason| Err(Some(reason)))
    }

    pub fn shows_label(&self, id: &str) -> bool {
        self.hiding_label(id).is_ok()
    }

    /// For a label in a request's path.
    pub fn see_label(&self, id: &str) -> Result<&Value, Refusal> {
        self.hiding_label(id).map_err(Refusal::missing)?;
        self.label(id).ok_or_else(|| Refusal::missing(None))
    }

    /// For a label anywhere else in a request, where Gmail calls an unknown one invalid.
    pub fn use_label(&self, id: &str) -> Result<(), Refusal> {
        self.hiding_label(id).map_err(|reason| {
            let mut failure =
                Failure::new(Exit::Error, "Invalid label").with_hint("List the labels to find its id.");
            failure.http_status = Some(400);
            Refusal { failure, ..Refusal::missing(reason) }
        })
    }
}

impl Survey<'_> {
    async fn labels(&self) -> Result<Arc<Vec<Value>>, Failure> {
        if let Some(known) = self.memory.labels.with(|labels| labels.clone()) {
            return Ok(known);
        }
        let list = self.reads.one("gmail.users.labels.list", &[("fields", "labels(id,name,type)")]).await;
        let labels = Arc::new(take_rows(&mut list.map_err(anonymous)?, "labels"));
        self.memory.labels.with(|known| *known = Some(labels.clone()));
        Ok(labels)
    }

    /// The mailbox, with labels that are read again unless they include all of `wanted`.
    pub(super) async fn view(&self, wanted: &[&str]) -> Result<View, Refusal> {
        let (bounds, mut labels) = (self.bounds(Area::Gmail).await?, self.labels().await?);
        let known: HashSet<_> = labels.iter().map(|label| text(&label["id"])).collect();
        if !wanted.iter().all(|id| known.contains(id)) {
            self.memory.labels.forget();
            labels = self.labels().await?;
        }
        let allowed = bounds.within.iter().chain(&bounds.write_within).flat_map(|zone| zone.ids());
        let fence_key = Vec::from_iter(std::collections::BTreeSet::from_iter(allowed)).join("+");
        let needs_made = !fence_key.is_empty() || bounds.knows_created();
        let made = if needs_made { self.made.all().await? } else { Arc::default() };
        let mut view = View { bounds, labels, made, barred: HashMap::new(), fence_key };
        let barred = |label: &Value| {
            Some((text(&label["id"]).to_owned(), view.barring_name(text(&label["name"]))?.to_owned()))
        };
        view.barred = view.labels.iter().filter_map(barred).collect();
        Ok(view)
    }

    /// The threads with these ids, and a view that knows every label on them.
    pub(super) async fn threads(&self, ids: &[&str]) -> Result<(View, HashMap<String, Found>), Refusal> {
        let threads = self.look_up(&THREAD, ids).await?;
        let messages = threads.values().flatten().flat_map(|thread| items(&thread["messages"]));
        let labels: Vec<_> = messages.flat_map(|message| items(&message["labelIds"])).map(text).collect();
        Ok((self.view(&labels).await?, threads))
    }

    /// Each of these messages with its labels, or why it does not exist.
    pub(super) async fn messages(
        &self,
        ids: &[&str],
    ) -> Result<(View, Vec<Result<Value, Refusal>>), Refusal> {
        let found = self.look_up(&MESSAGE, ids).await?;
        let threads: Vec<_> = found.values().flatten().map(|message| text(&message["threadId"])).collect();
        let (view, threads) = self.threads(&threads).await?;
        let verdict = |id: &&str| {
            let message = found[*id].as_ref().ok_or_else(|| Refusal::missing(None))?;
            let thread = view.messages(threads[text(&message["threadId"])].as_deref())?;
            thread
                .iter()
                .find(|other| other["id"] == message["id"])
                .cloned()
                .ok_or_else(|| Refusal::missing(None))
        };
        let verdicts = ids.iter().map(verdict).collect();
        Ok((view, verdicts))
    }

    /// The id of each draft's message.
    pub(super) async fn messages_of_drafts(&self, ids: &[&str]) -> Result<Vec<String>, Failure> {
        let drafts = self.look_up(&DRAFT, ids).await?;
        Ok(drafts.values().flatten().map(|draft| self.learn_message(&draft["message"])).collect())
    }

    /// Notes the thread of a message that Gmail has listed, and gives the message's id.
    pub(super) fn learn_message(&self, message: &Value) -> String {
        let id = text(&message["id"]);
        self.learn(&MESSAGE, id, json!({"id": id, "threadId": message["threadId"]}));
        id.to_owned()
    }

    pub(crate) async fn match_labels(
        &self,
        entries: &[&Entry],
    ) -> Result<Vec<Result<Match, &'static str>>, Failure> {
        self.memory.labels.forget();
        let labels = self.labels().await?;
        let matching = |entry: &&Entry| {
            let wanted = entry.to_string()["label:".len()..].to_lowercase();
            let by = |key: &str| labels.iter().find(|label| text(&label[key]).to_lowercase() == wanted);
            let label = by("name").or_else(|| by("id")).ok_or("this mailbox has no label of that name")?;
            Ok(Match { id: text(&label["id"]).to_owned(), name: text(&label["name"]).to_owned() })
        };
        Ok(entries.iter().map(matching).collect())
    }
}
