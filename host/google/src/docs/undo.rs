//! What is read around a write, and what undoing it may touch.

use serde_json::Value;

use crate::json::{body, edits};
use crate::request::GoogleRequest;
use crate::undo::Undoable::Wholly;
use crate::undo::{Capture, Read, Record, Step, Undo, is_required_revision, written_file};

const UPDATE: &str = "docs.documents.batchUpdate";

pub const UNDO: Undo = Undo {
    methods: &[("documents.batchUpdate", Wholly), ("documents.create", Wholly)],
    reserved: &[],
    file_makers: &["docs.documents.create"],
    adopts: |_| false,
    capture,
    further: |_| Vec::new(),
    shortfall: |_| None,
    amend: |request, _| {
        request.ask_for(if request.method.id == UPDATE { "replies,writeControl" } else { "documentId,title" })
    },
    after: |_| Vec::new(),
    items: |record| written_file(record, "documentId"),
    step,
};

/// The requests that can be undone, which are also the only ones that undoing sends. None mails anyone.
#[rustfmt::skip]
const KINDS: &[&str] = &[
    "addDocumentTab", "createFooter", "createFootnote", "createHeader", "createNamedRange", "createParagraphBullets",
    "deleteContentRange", "deleteFooter", "deleteHeader", "deleteNamedRange", "deleteParagraphBullets", "deleteTab",
    "deleteTableColumn", "deleteTableRow", "insertDate", "insertInlineImage", "insertPageBreak", "insertPerson",
    "insertRichLink", "insertSectionBreak", "insertTable", "insertTableColumn", "insertTableRow", "insertText",
    "mergeTableCells", "pinTableHeaderRows", "replaceAllText", "unmergeTableCells", "updateDocumentStyle",
    "updateDocumentTabProperties", "updateNamedStyle", "updateParagraphStyle", "updateSectionStyle",
    "updateTableCellStyle", "updateTableColumnProperties", "updateTableRowStyle", "updateTextStyle",
];

/// The whole document is read, unless the tool has read the revision that the write requires.
fn capture(request: &GoogleRequest) -> Capture {
    if request.method.id != UPDATE {
        return Capture::wholly(Vec::new()).needing(&["docs.documents.get", "drive.files.update"]);
    }
    let params =
        [("documentId", request.param("documentId").unwrap_or_default()), ("includeTabsContent", "true")];
    let before =
        vec![Read::new("document", "docs.documents.get", &params).unless_known(is_required_revision)];
    match obstacle(body(request)) {
        Some(why) => Capture { before, ..Capture::no(why) },
        None if edits(body(request)).any(|(kind, _)| kind == "deleteTab") => Capture::partly(
            "a deleted tab comes back as a copy, without its comments and links to it",
            before,
        ),
        None => Capture::wholly(before),
    }
}

fn obstacle(body: &Value) -> Option<String> {
    let control = &body["writeControl"];
    if !control["targetRevisionId"].is_null()
        || !(control["writeMode"].is_null() || control["writeMode"] == "EDIT")
    {
        return Some(
            "a suggestion, or an edit that Google merges with other people's, cannot be undone".into(),
        );
    }
    edits(body).find_map(|(kind, edit)| match kind.as_str() {
        "replaceAllText"
            if !matches!(edit["containsText"]["searchByRegex"], Value::Null | Value::Bool(false)) =>
        {
            Some("a replacement by regular expression cannot be undone".into())
        }
        "updateDocumentTabProperties" if edit["fields"] != "title" => {
            Some("of a tab's properties, only the title can be put back".into())
        }
        kind if KINDS.contains(&kind) => None,
        kind => Some(format!("a request of the kind {kind} cannot be undone")),
    })
}

fn step(request: &GoogleRequest, record: &Record) -> Option<Step> {
    let is_edit = request.method.id == UPDATE && record.method == UPDATE && obstacle(body(request)).is_none();
    Some(Step::on([format!("file:{}", request.param("documentId").filter(|_| is_edit)?)]))
}
