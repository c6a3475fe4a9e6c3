//! What is read around a write to a deck, and what undoing it may touch.

use std::collections::BTreeSet;

use serde_json::Value;

use super::sources;
use crate::json::{body, each_scalar, edits, text};
use crate::request::GoogleRequest;
use crate::undo::Undoable::Wholly;
use crate::undo::{Capture, Read, Record, Step, Undo, is_required_revision, written_file};

const UPDATE: &str = "slides.presentations.batchUpdate";
const GET: &str = "slides.presentations.get";

pub const UNDO: Undo = Undo {
    methods: &[("presentations.batchUpdate", Wholly), ("presentations.create", Wholly)],
    reserved: &[],
    file_makers: &["slides.presentations.create"],
    adopts: |_| false,
    capture,
    further: |_| Vec::new(),
    shortfall: |_| None,
    amend: |request, _| {
        request.ask_for(if request.method.id == UPDATE { "replies" } else { "presentationId,title" })
    },
    after: |record| Vec::from_iter(record.param("presentationId").map(read)),
    items: |record| written_file(record, "presentationId"),
    step,
};

/// The requests that can be undone, which are also the only ones that undoing sends. None mails anyone.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "createImage", "createLine", "createParagraphBullets", "createShape", "createSlide", "createTable", "deleteObject",
    "deleteParagraphBullets", "deleteText", "groupObjects", "insertText", "replaceAllText", "updateLineProperties",
    "updatePageElementAltText", "updatePageElementTransform", "updatePageElementsZOrder", "updatePageProperties",
    "updateParagraphStyle", "updateShapeProperties", "updateSlideProperties", "updateSlidesPosition",
    "updateTableCellProperties", "updateTableColumnProperties", "updateTableRowProperties", "updateTextStyle",
];

/// Of [`KINDS`], those that can be undone only on what the same batch makes, since that is then deleted.
#[rustfmt::skip]
const ON_NEW_OBJECTS: &[&str] = &[
    "groupObjects", "updateLineProperties", "updatePageProperties", "updateShapeProperties", "updateSlideProperties",
    "updateTableCellProperties", "updateTableColumnProperties", "updateTableRowProperties",
];

fn read(id: &str) -> Read {
    Read::new("deck", GET, &[("presentationId", id)])
}

/// The whole deck is read, unless the tool has read the revision that the write requires.
fn capture(request: &GoogleRequest) -> Capture {
    let Some(id) = request.param("presentationId") else {
        return Capture::wholly(Vec::new()).needing(&[GET, "drive.files.update"]);
    };
    let before = vec![read(id).unless_known(is_required_revision)];
    match obstacle(body(request)) {
        Some(why) => Capture { before, ..Capture::no(why) },
        None => Capture::wholly(before),
    }
}

fn obstacle(body: &Value) -> Option<String> {
    let mut made = BTreeSet::new();
    for (kind, edit) in edits(body) {
        let mut named = Vec::new();
        each_scalar("", edit, &mut |key, id| {
            if matches!(key, "objectId" | "childrenObjectIds") {
                named.push(text(id));
            }
        });
        let is_on_old = ON_NEW_OBJECTS.contains(&kind.as_str()) && !named.iter().all(|id| made.contains(id));
        if !KINDS.contains(&kind.as_str()) || is_on_old {
            return Some(format!("a request of the kind {kind} cannot be undone"));
        }
        if !matches!(edit["containsText"]["searchByRegex"], Value::Null | Value::Bool(false)) {
            return Some("a replacement by regular expression cannot be undone".into());
        }
        if kind.starts_with("create") && kind != "createParagraphBullets" {
            made.extend(named);
        }
        made.extend(edit["groupObjectId"].as_str());
    }
    None
}

/// Google may be sent to fetch only the images that the deck had.
fn step(request: &GoogleRequest, record: &Record) -> Option<Step> {
    let mut had = BTreeSet::new();
    each_scalar("", record.before("deck"), &mut |key, address| {
        if matches!(key, "sourceUrl" | "contentUrl") {
            had.insert(text(address));
        }
    });
    let is_edit = request.method.id == UPDATE
        && record.method == UPDATE
        && obstacle(body(request)).is_none()
        && sources::images(body(request)).iter().all(|address| had.contains(address));
    Some(Step::on([format!("file:{}", request.param("presentationId").filter(|_| is_edit)?)]))
}
