//! What a batch changed. Someone else's edit can fall between the two reads, so only what the batch names counts.

use std::collections::BTreeSet;

use gatehouse_sdk::Value;
use gatehouse_sdk::value::{items, text};
use gatehouse_undo::Record;

use super::compare::{find, key, same};
use crate::page;

pub struct Written<'a> {
    pub before: &'a Value,
    pub after: &'a Value,
    /// Each id in the requests and their replies.
    named: BTreeSet<&'a str>,
    /// In lower case.
    searched: Vec<String>,
    requests: &'a [Value],
}

pub enum Change<'a> {
    Added(&'a Value),
    Deleted(&'a Value),
    /// A slide before and after.
    Edited(&'a Value, &'a Value),
    Moved,
}

pub fn slides(deck: &Value) -> &[Value] {
    items(&deck["slides"])
}

fn strings<'a>(value: &'a Value, name: &str, wanted: fn(&str) -> bool, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) if wanted(name) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, name, wanted, found)),
        Value::Object(members) => {
            members.iter().for_each(|(name, member)| strings(member, name, wanted, found))
        }
        _ => {}
    }
}

/// The keys of those of `objects` that are in `others` too.
pub fn shared<'a>(objects: &'a [Value], others: &[Value]) -> Vec<&'a str> {
    objects.iter().filter(|object| find(others, object).is_some()).map(key).collect()
}

impl<'a> Written<'a> {
    pub fn new(record: &'a Record, after: &'a Value) -> Self {
        let (requests, mut named) = (items(&record.body["requests"]), Vec::new());
        for part in [&record.body, record.answer()] {
            strings(
                part,
                "",
                |name| name.contains("bjectId") && name != "layoutPlaceholderObjectId",
                &mut named,
            );
        }
        let searched =
            requests.iter().filter_map(|request| request["replaceAllText"]["containsText"]["text"].as_str());
        let searched = searched.map(str::to_lowercase).collect();
        Self { before: record.before("deck"), after, named: named.into_iter().collect(), searched, requests }
    }

    /// What each request of this kind holds.
    pub fn each(&self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.requests.iter().filter_map(move |request| request.get(kind))
    }

    /// Whether the batch names `object` or a part of it.
    pub fn names(&self, object: &Value) -> bool {
        let mut ids = Vec::new();
        strings(object, "", |name| matches!(name, "objectId" | "speakerNotesObjectId"), &mut ids);
        ids.iter().any(|id| self.named.contains(id))
    }

    /// Whether it names `object`, or searches for its text.
    pub fn touches(&self, object: &Value) -> bool {
        let mut runs = Vec::new();
        if !self.searched.is_empty() {
            strings(object, "", |name| name == "content", &mut runs);
        }
        let all = runs.concat().to_lowercase();
        self.names(object) || self.searched.iter().any(|wanted| all.contains(wanted))
    }

    pub fn has_moved(&self, slide: &Value) -> bool {
        self.each("updateSlidesPosition")
            .flat_map(|request| items(&request["slideObjectIds"]))
            .any(|id| text(id) == page::id(slide))
    }

    pub fn changed_notes(&self, was: &Value, is: &Value) -> bool {
        self.touches(&was["slideProperties"]["notesPage"]) && !same(page::notes(was).1, page::notes(is).1)
    }

    pub fn changes(&self) -> Vec<Change<'a>> {
        let (before, after, mut changes) = (slides(self.before), slides(self.after), Vec::new());
        for was in before.iter().filter(|slide| self.touches(slide)) {
            match find(after, was) {
                None => changes.push(Change::Deleted(was)),
                Some(is) if !same(was, is) || self.changed_notes(was, is) => {
                    changes.push(Change::Edited(was, is))
                }
                Some(_) => {}
            }
        }
        changes.extend(
            after
                .iter()
                .filter(|slide| find(before, slide).is_none() && self.touches(slide))
                .map(Change::Added),
        );
        if before.iter().any(|slide| self.has_moved(slide)) && shared(before, after) != shared(after, before)
        {
            changes.push(Change::Moved);
        }
        changes
    }
}
