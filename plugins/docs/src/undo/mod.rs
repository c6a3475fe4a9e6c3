//! Describing and undoing a journalled write.
//!
//! The record has the document as it was, and the batch. Simulating that gives what the write changed
//! ([`written`]). Each such place is looked for in the document as it is now, and put back if nobody has
//! changed it since ([`revert`], [`places`]).

mod describe;
mod places;
mod revert;
mod ties;
mod written;

use std::collections::HashMap;

use gatehouse_restore::{read_job, trash_file};
use gatehouse_sdk::{Result, Value, json};
use gatehouse_undo::{Action, Job, Outcome};

use self::revert::{Images, Reverted};
use self::written::{CREATE, Written};
use crate::api::{self, Target};
use crate::flat::compare::{self, NUMBERING};
use crate::flat::{Flat, FlatSegment};
use crate::model::{Document, string};
use crate::patch::Patch;
use crate::patch::settle::settle;
use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    let mut job = read_job(&args.job)?;
    drop(args);
    if matches!(job.action, Action::Describe | Action::Diff) {
        return Ok(json!(describe::record(&mut job.record, job.action == Action::Diff)));
    }
    let outcome = if job.record.method == CREATE { uncreate(&job) } else { restore(&mut job) };
    match outcome {
        Err(error) if error.status() == Some(404) => Ok(json!(Outcome::left("the document, which is gone"))),
        outcome => Ok(json!(outcome?)),
    }
}

/// What this host wrote into the document has been undone by now, so whatever it holds is someone else's.
fn uncreate(job: &Job) -> Result<Outcome> {
    let made = job.record.answer();
    let Some(id) = made["documentId"].as_str() else {
        return Ok(Outcome::lost("Google did not say whether it made the document"));
    };
    let document = Target::new(id, &None).read()?;
    let name = describe::quote(&document.title);
    let is_blank =
        matches!(&Flat::of(&document)?.tabs[..], [only] if only.segments.values().all(FlatSegment::is_blank));
    if !is_blank || made["title"].as_str().is_some_and(|title| title != document.title) {
        return Ok(Outcome::left(format!("{name}, which has been changed since")));
    }
    trash_file(job, id)?;
    Ok(Outcome::restored(format!("{name} goes to the trash")))
}

fn restore(job: &mut Job) -> Result<Outcome> {
    let Some(written) = Written::of(&mut job.record) else {
        return Ok(Outcome::lost("the record does not show what these requests changed"));
    };
    let target = Target::new(job.record.param("documentId").unwrap_or_default(), &None);
    // Google fetches an image again, and the address of a private one lasts only half an hour.
    for images in [Images::All, Images::Public] {
        match api::repeat_on_conflict(true, || attempt(job, &target, &written, images)) {
            Err(error) if api::is_image_refused(&error) => {}
            outcome => return outcome,
        }
    }
    api::repeat_on_conflict(true, || attempt(job, &target, &written, Images::None))
}

fn attempt(job: &Job, target: &Target, written: &Written, images: Images) -> Result<Outcome> {
    let document: Document = target.read()?;
    let (now, revision) = (Flat::of(&document)?, document.revision_id.clone());
    drop(document);
    // Where both ends of the write are proved, Google's own result stands in for the simulation.
    let (control, answer) = (&job.record.body["writeControl"], job.record.answer());
    let is_as_left = control["requiredRevisionId"] == *written.revision
        && !revision.is_empty()
        && string(&answer["writeControl"]["requiredRevisionId"]) == revision;
    let proved = is_as_left.then(|| written.as_found_in(&now));
    let written = proved.as_ref().unwrap_or(written);

    let Reverted { wanted, mut outcome, is_blocked } = revert::document(written, &now, images);
    if is_blocked {
        return Ok(Outcome { left: outcome.left, ..Outcome::default() });
    }
    let Ok(patch) = Patch::new(now, &wanted) else {
        return Ok(Outcome::left("the edit, as the table or text around it has been changed since"));
    };
    if !written.is_confirmed {
        outcome.lost.push("any replacement that Google made and the record does not explain".into());
    }
    if !patch.batch.is_empty() {
        outcome.lost.extend(ties::lost(job.record.param("documentId").unwrap_or_default(), written));
    }
    if job.action != Action::Restore || patch.batch.is_empty() {
        outcome
            .lost
            .extend(compare::differences(&patch.predicted, &wanted).take(NUMBERING).map(str::to_owned));
        return Ok(outcome);
    }
    let Patch { batch, made, .. } = patch;
    let settled = settle(target, wanted, made, target.apply(batch, &revision)?)?;
    outcome.lost.extend(settled.differences.iter().map(|what| (*what).to_owned()));
    let mut remade: HashMap<String, String> = outcome.remade.drain(..).chain(settled.renamed).collect();
    if is_as_left && outcome.left.is_empty() && outcome.lost.is_empty() {
        remade.insert(written.revision.clone(), settled.revision);
    }
    Ok(Outcome { remade: remade.into_iter().collect(), ..outcome })
}
