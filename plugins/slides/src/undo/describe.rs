//! A write to a deck in a person's words.

use std::collections::BTreeSet;

use gatehouse_sdk::Value;
use gatehouse_sdk::value::{items, text};
use gatehouse_undo::words::{counted, quoted};
use gatehouse_undo::{Description, Record};

use super::change::{Change, Written, slides};
use super::compare::key;
use super::rebuild;
use crate::content::Content;
use crate::markdown::render;
use crate::page;

/// Such as `slide 2 'Goals'`.
pub fn name(deck: &Value, slide: &Value) -> String {
    let number = slides(deck).iter().position(|other| key(other) == key(slide)).map_or(0, |at| at + 1);
    match Content::of(slide).name() {
        title if title.is_empty() => format!("slide {number}"),
        title => format!("slide {number} {}", quoted(&title)),
    }
}

pub fn record(record: &Record, with_text: bool) -> Description {
    let Some(id) = record.param("presentationId") else {
        return Description::of(format!("made the deck {}", quoted(text(&record.body["title"]))));
    };
    let (before, after) = (record.before("deck"), record.after("deck"));
    let changes =
        if before.is_null() || after.is_null() { Vec::new() } else { Written::new(record, after).changes() };
    let (mut added, mut deleted, mut edited, mut acts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for change in changes {
        match change {
            Change::Added(slide) => added.push(name(after, slide)),
            Change::Deleted(slide) => deleted.push(name(before, slide)),
            Change::Edited(slide, _) => edited.push(name(before, slide)),
            Change::Moved => acts.push("moved slides".to_owned()),
        }
    }
    for (verb, names) in [("added", added), ("deleted", deleted), ("edited", edited)] {
        match &names[..] {
            [] => {}
            [only] => acts.push(format!("{verb} {only}")),
            all => acts.push(format!("{verb} {}", counted(all.len(), "slide"))),
        }
    }
    if acts.is_empty() {
        acts.push(format!("sent {}", counted(items(&record.body["requests"]).len(), "edit")));
    }
    let markdown = |deck: &Value| {
        let shown = slides(deck).iter().filter(|_| with_text && !after.is_null());
        render::deck(&shown.map(|slide| render::slide(&Content::of(slide))).collect::<Vec<_>>())
    };
    let summary = format!("{}: {}", quoted(before["title"].as_str().unwrap_or(id)), acts.join(", "));
    Description {
        lost: losses(record),
        before: markdown(before),
        after: markdown(after),
        ..Description::of(summary)
    }
}

/// What cannot come back. The requests and the deck before them tell, so it is known before they are sent.
pub fn losses(record: &Record) -> Vec<String> {
    let (written, mut lost) = (Written::new(record, &Value::Null), Vec::new());
    let deleted: BTreeSet<_> = written.each("deleteObject").map(page::id).collect();
    for slide in slides(written.before).iter().filter(|slide| written.touches(slide)) {
        let (mut parts, is_deleted) = (BTreeSet::new(), deleted.contains(page::id(slide)));
        if is_deleted && slide["pageProperties"]["pageBackgroundFill"]["stretchedPictureFill"].is_object() {
            parts.insert("the background picture");
        }
        for element in page::elements(slide) {
            if is_deleted || deleted.contains(page::id(element)) {
                parts.extend(rebuild::losses(element));
                parts.extend(
                    (!is_deleted && !page::role(element).is_empty())
                        .then_some("a placeholder's tie to its layout"),
                );
                continue;
            }
            for leaf in
                page::leaves(std::slice::from_ref(element)).into_iter().filter(|leaf| written.touches(leaf))
            {
                parts.extend(deleted.contains(page::id(leaf)).then_some("a member of a group"));
                parts.extend(rebuild::text_losses(leaf));
            }
        }
        if !parts.is_empty() {
            lost.push(format!("on {}: {}", name(written.before, slide), Vec::from_iter(parts).join(", ")));
        }
    }
    let is_everywhere =
        written.each("replaceAllText").any(|request| items(&request["pageObjectIds"]).is_empty());
    let names_or_finds = |page: &Value| match is_everywhere {
        true => written.touches(page),
        false => written.names(page),
    };
    if ["layouts", "masters"].iter().flat_map(|kind| items(&written.before[kind])).any(names_or_finds) {
        lost.push("changes to the theme's layouts".to_owned());
    }
    lost
}
