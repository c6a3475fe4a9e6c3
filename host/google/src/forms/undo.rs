//! What is read around a write to a form, and what undoing it may touch.

use gatehouse_packer::Class;

use super::inspect::{CREATE, GET, PUBLISH, UPDATE, publish_state, strings_under};
use crate::json::{body, edits, has_key_besides};
use crate::request::GoogleRequest;
use crate::undo::Undoable::Wholly;
use crate::undo::{Capture, Read, Record, Step, Undo, is_required_revision, written_file};

pub const UNDO: Undo = Undo {
    methods: &[("forms.batchUpdate", Wholly), ("forms.create", Wholly), ("forms.setPublishSettings", Wholly)],
    reserved: &[],
    file_makers: &[CREATE],
    adopts,
    capture,
    further: |_| Vec::new(),
    shortfall: |_| None,
    amend,
    after: |_| Vec::new(),
    items: |record| written_file(record, "formId"),
    step,
};

/// Undo reads the responses, so as to leave what people have answered since.
const RESPONSES: &str = "forms.forms.responses.list";

const KINDS: [&str; 6] =
    ["createItem", "deleteItem", "moveItem", "updateFormInfo", "updateItem", "updateSettings"];

/// An empty form that Drive made in a folder. Drive sees neither its questions nor its responses.
fn adopts(record: &Record) -> bool {
    record.method == "drive.files.create"
        && record.answer()["mimeType"] == "application/vnd.google-apps.form"
        && !has_key_besides(&record.body, &["name", "mimeType", "parents"])
}

fn capture(request: &GoogleRequest) -> Capture {
    let Some(id) = request.param("formId") else {
        return Capture::wholly(Vec::new()).needing(&[GET, RESPONSES, "drive.files.update"]);
    };
    let (read, body) = (Read::new("form", GET, &[("formId", id)]), body(request));
    if request.method.id == PUBLISH {
        return Capture::wholly(vec![read]);
    }
    let before = vec![read.unless_known(is_required_revision)];
    let capture = if !body["writeControl"]["targetRevisionId"].is_null() {
        Capture { before, ..Capture::no("an edit that Google merges with other people's cannot be undone") }
    } else if edits(body).any(|(kind, _)| !KINDS.contains(&kind.as_str())) {
        Capture { before, ..Capture::no("undo does not know this kind of edit") }
    } else if edits(body).any(|(kind, _)| kind == "deleteItem") {
        Capture::partly(
            "a removed question comes back without images, formatting or rules for answers",
            before,
        )
    } else {
        Capture::wholly(before)
    };
    capture.needing(&[RESPONSES])
}

/// The answer to an edit can hold the form as the edit left it.
fn amend(request: &mut GoogleRequest, _: &Record) {
    match (request.method.id, &mut request.body) {
        (UPDATE, Some(body)) => {
            body["includeFormInResponse"] = true.into();
            request.ask_for("form");
        }
        (CREATE, _) => request.ask_for("*"),
        _ => {}
    }
}

fn step(request: &GoogleRequest, record: &Record) -> Option<Step> {
    let id = request.param("formId").filter(|_| request.method.id == record.method)?;
    let step = Step::on([format!("file:{id}")]);
    if request.method.id == UPDATE {
        return strings_under(body(request), &["sourceUri"]).is_empty().then_some(step);
    }
    let (wanted, left) = (publish_state(body(request)), publish_state(&record.body));
    let opens = wanted.iter().zip(left).any(|(wanted, left)| *wanted && !left);
    (wanted == publish_state(record.before("form")))
        .then(|| Step { readmits: opens.then_some(Class::Share), ..step })
}
