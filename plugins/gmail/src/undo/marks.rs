//! Each message's own labels, after a change to many.
//!
//! The opposite request would be wrong: a message that is archived twice was not in the inbox the second time.

use std::collections::{BTreeMap, BTreeSet};

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, fetch_all, json, paging};
use gatehouse_undo::pages::{is_whole, pages};
use gatehouse_undo::words::{counted, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use crate::api;

/// Together these say where a message is, so a person who has changed one has changed them all.
const PLACES: [&str; 3] = ["INBOX", "TRASH", "SPAM"];

const MOST_IDS: usize = 1000;
const MOST_HISTORY_PAGES: usize = 40;

/// What the write really did to one message.
#[derive(Debug, Default, PartialEq)]
struct Change {
    /// Each label that it put on (true) or took off.
    labels: BTreeMap<String, bool>,
    /// All of the message's labels at about that time, if they are known.
    seen: Option<BTreeSet<String>>,
}

/// By message id.
type Changes = BTreeMap<String, Change>;

fn set(labels: &Value) -> BTreeSet<String> {
    items(labels).iter().map(|label| text(label).to_owned()).collect()
}

/// The labels that the request adds (true) and removes. Gmail reads the name of a system label in any case.
fn asked(record: &Record) -> BTreeMap<String, bool> {
    let listed = |key: &'static str, adds| {
        items(&record.body[key]).iter().map(move |label| match text(label).trim() {
            own if own.starts_with("Label_") => (own.to_owned(), adds),
            system => (system.to_ascii_uppercase(), adds),
        })
    };
    listed("removeLabelIds", false).chain(listed("addLabelIds", true)).collect()
}

/// Unless the mailbox's history is needed and was not read to its end.
fn recorded(record: &Record) -> Option<Changes> {
    if record.before.contains_key("profile") {
        return is_whole(&record.after, "history")
            .then(|| of_history(record, pages(&record.after, "history")));
    }
    let asked = asked(record);
    let singles =
        record.before.iter().filter_map(|(name, read)| Some((name.strip_prefix("message ")?, read)));
    let threaded = items(&record.before("thread")["messages"]).iter().map(|one| (text(&one["id"]), one));
    let change = |(id, message): (&str, &Value)| {
        let before = set(&message["labelIds"]);
        let mut wanted = asked.clone();
        if let Some(left) = items(&record.answer()["messages"]).iter().find(|left| left["id"] == id) {
            let left = set(&left["labelIds"]);
            wanted.extend(PLACES.map(|place| (place.to_owned(), left.contains(place))));
        }
        wanted.retain(|label, adds| before.contains(label) != *adds);
        (!wanted.is_empty()).then(|| (id.to_owned(), Change { labels: wanted, seen: Some(before) }))
    };
    Some(singles.chain(threaded).filter(|(_, message)| message.is_object()).filter_map(change).collect())
}

/// The first change to a label since just before the write shows how it stood then, whatever came later.
fn of_history<'a>(record: &Record, pages: impl Iterator<Item = &'a Value>) -> Changes {
    let mut asked = asked(record);
    if ["TRASH", "SPAM"].iter().any(|place| asked.get(*place) == Some(&true)) {
        asked.entry("INBOX".to_owned()).or_insert(false);
    }
    let ids: BTreeMap<_, _> =
        items(&record.body["ids"]).iter().map(|id| (text(id).to_lowercase(), text(id))).collect();
    let (mut changes, mut met) = (Changes::new(), BTreeSet::new());
    for entry in pages.flat_map(|page| items(&page["history"])) {
        for (key, adds) in [("labelsAdded", true), ("labelsRemoved", false)] {
            for event in items(&entry[key]) {
                let Some(id) = ids.get(text(&event["message"]["id"])) else { continue };
                for label in items(&event["labelIds"]).iter().map(text) {
                    if met.insert((id, label)) && asked.get(label) == Some(&adds) {
                        let change = changes.entry((*id).to_owned()).or_default();
                        change.labels.insert(label.to_owned(), adds);
                        change.seen = event["message"].get("labelIds").map(set);
                    }
                }
            }
        }
    }
    changes
}

/// For a write after which the server was stopped. Gmail keeps its history for about a week.
fn looked_up(record: &Record) -> Result<Option<Changes>> {
    let request = Request::google("gmail.users.history.list")
        .param("startHistoryId", text(&record.before("profile")["historyId"]))
        .params("historyTypes", ["labelAdded", "labelRemoved"])
        .param("maxResults", 500);
    let mut pages = Vec::new();
    for answer in paging::answers(request).take(MOST_HISTORY_PAGES) {
        let Some(page) = found(answer)? else { return Ok(None) };
        pages.push(page);
    }
    let is_whole = pages.last().and_then(paging::next_token).is_none();
    Ok(is_whole.then(|| of_history(record, pages.iter())))
}

fn name(record: &Record, label: &str) -> String {
    let known = items(&record.before("labels")["labels"]).iter().find(|known| known["id"] == label);
    known.map_or(label, |known| text(&known["name"])).to_owned()
}

pub fn describe(record: &Record) -> Description {
    let (asked, changes) = (asked(record), recorded(record));
    let count = changes.as_ref().map_or(items(&record.body["ids"]).len(), BTreeMap::len);
    let mail = counted(count, "message");
    let summary = match &asked.iter().map(|(label, adds)| (label.as_str(), *adds)).collect::<Vec<_>>()[..] {
        [("INBOX", false)] => format!("archived {mail}"),
        [("INBOX", true)] => format!("moved {mail} to the inbox"),
        [("TRASH", true)] | [("INBOX", false), ("TRASH", true)] => format!("trashed {mail}"),
        [("TRASH", false)] => format!("took {mail} out of the trash"),
        [("UNREAD", adds)] => format!("marked {mail} as {}", if *adds { "unread" } else { "read" }),
        [("STARRED", adds)] => format!("{} {mail}", if *adds { "starred" } else { "unstarred" }),
        labels => {
            let told = |(label, adds): &(&str, bool)| {
                format!("{} {}", if *adds { "added" } else { "removed" }, quoted(&name(record, label)))
            };
            format!("{} on {mail}", labels.iter().map(told).collect::<Vec<_>>().join(", "))
        }
    };
    let lines = |present: bool| {
        let line = |(id, change): (&String, &Change)| {
            let labels = change.labels.iter().filter(|(_, adds)| **adds == present);
            let names: Vec<_> = labels.map(|(label, _)| name(record, label)).collect();
            format!("message {id}: {}\n", names.join(", "))
        };
        changes.iter().flatten().map(line).collect()
    };
    Description { before: lines(false), after: lines(true), ..Description::of(summary) }
}

impl Change {
    /// Whether the write changed the message's place, and someone has put it in yet another.
    fn was_moved_since(&self, now: &BTreeSet<String>) -> bool {
        let differs = |place: &str| match &self.seen {
            Some(seen) => seen.contains(place) != now.contains(place),
            None => place != "INBOX" && now.contains(place),
        };
        PLACES.iter().any(|place| self.labels.contains_key(*place))
            && PLACES.iter().any(|place| !self.labels.contains_key(*place) && differs(place))
    }
}

pub fn restore(job: &Job) -> Result<Outcome> {
    let Some(changes) =
        recorded(&job.record).map_or_else(|| looked_up(&job.record), |known| Ok(Some(known)))?
    else {
        return Ok(Outcome::lost(
            "the labels, since Gmail's history no longer shows which messages had them",
        ));
    };
    let mut answers =
        fetch_all(changes.keys().map(|id| api::get_message(id, "minimal").param("fields", "id,labelIds")));
    let deleted = deleted_labels(&changes)?;
    let mut groups = BTreeMap::<Vec<(&str, bool)>, Vec<&str>>::new();
    let (mut restored, mut left) = (0, BTreeMap::<&str, usize>::new());
    for ((id, change), answer) in changes.iter().zip(answers.drain(..)) {
        let Some(now) = found(answer.and_then(|answer| answer.json()))?.map(|now| set(&now["labelIds"]))
        else {
            *left.entry("deleted since").or_default() += 1;
            continue;
        };
        let (is_moved, mut obstacle, mut back) = (change.was_moved_since(&now), None, Vec::new());
        for (label, added) in change.labels.iter().filter(|(label, added)| now.contains(*label) == **added) {
            if is_moved && PLACES.contains(&label.as_str()) {
                obstacle = Some("moved since");
            } else if deleted.contains(label) {
                obstacle = Some("whose label has been deleted since");
            } else {
                back.push((label.as_str(), !added));
            }
        }
        match obstacle {
            Some(reason) => *left.entry(reason).or_default() += 1,
            None => restored += 1,
        }
        if !back.is_empty() {
            groups.entry(back).or_default().push(id);
        }
    }
    for (labels, ids) in groups {
        relabel(job, &ids, &labels)?;
    }
    let lost = unrecorded(&job.record)?;
    let restored = (restored > 0 || (left.is_empty() && lost == 0))
        .then(|| format!("the labels of {}", counted(restored, "message")));
    Ok(Outcome {
        restored: Vec::from_iter(restored),
        lost: Vec::from_iter(
            (lost > 0)
                .then(|| format!("the labels of {}, which could not be read", counted(lost, "message"))),
        ),
        left: left
            .into_iter()
            .map(|(reason, count)| format!("{}, {reason}", counted(count, "message")))
            .collect(),
        ..Outcome::default()
    })
}

/// How many of the messages that Gmail refused to show before the write do exist.
fn unrecorded(record: &Record) -> Result<usize> {
    let refused = record.before.iter().filter(|(_, read)| read.is_null());
    let requests =
        refused.filter_map(|(name, _)| Some(api::get_message(name.strip_prefix("message ")?, "minimal")));
    let exists = |answer: Result<_>| match answer {
        Err(error) if matches!(error.status(), Some(400 | 404)) => Ok(0),
        answer => answer.map(|_| 1),
    };
    fetch_all(requests).into_iter().map(exists).sum()
}

/// The user's labels that would have to go back on a message, and no longer exist.
fn deleted_labels(changes: &Changes) -> Result<BTreeSet<String>> {
    let removed = changes.values().flat_map(|change| &change.labels).filter(|(_, added)| !**added);
    let mut deleted: BTreeSet<_> =
        removed.map(|(label, _)| label.clone()).filter(|id| id.starts_with("Label_")).collect();
    if !deleted.is_empty() {
        for label in items(&Request::google("gmail.users.labels.list").send_json::<Value>()?["labels"]) {
            deleted.remove(text(&label["id"]));
        }
    }
    Ok(deleted)
}

/// Adds (true) and removes `labels`.
pub fn relabel(job: &Job, ids: &[&str], labels: &[(&str, bool)]) -> Result<()> {
    let listed =
        |wanted| labels.iter().filter(|(_, adds)| *adds == wanted).map(|(id, _)| *id).collect::<Value>();
    for ids in ids.chunks(MOST_IDS) {
        let body = json!({"ids": ids, "addLabelIds": listed(true), "removeLabelIds": listed(false)});
        send(job, Request::google("gmail.users.messages.batchModify").json(&api::without_empty(body)))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_change_to_a_label_counts_and_only_on_the_named_messages() {
        let record =
            Record { body: json!({"ids": ["A", "b"], "removeLabelIds": ["inbox"]}), ..Record::default() };
        let entry =
            |key: &str, id: &str| json!({key: [{"message": {"id": id}, "labelIds": ["INBOX", "UNREAD"]}]});
        let (added, removed) = ("labelsAdded", "labelsRemoved");
        let page = json!({"history": [entry(removed, "a"), entry(added, "b"), entry(removed, "b"), entry(removed, "c")]});
        let change = Change { labels: [("INBOX".to_owned(), false)].into(), seen: None };
        assert_eq!(of_history(&record, [&page].into_iter()), [("A".to_owned(), change)].into());
    }
}
