//! Describing and undoing a journalled write.
//!
//! The record has the deck before and after. [`change`] finds what the batch did, [`restore`] puts back each part
//! that is still as the batch left it ([`compare`]), and [`rebuild`] makes again what was deleted.

mod change;
mod compare;
mod describe;
mod rebuild;
mod restore;

use gatehouse_restore::{read_job, trash_file};
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Result, Value, json};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Action, Job, Outcome};

use self::change::Written;
use crate::api::{self, Deck};
use crate::content::Content;
use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    let job = read_job(&args.job)?;
    if matches!(job.action, Action::Describe | Action::Diff) {
        return Ok(json!(describe::record(&job.record, job.action == Action::Diff)));
    }
    let outcome = match job.record.param("presentationId") {
        Some(id) => revert(&job, id),
        None => uncreate(&job),
    };
    match outcome {
        Err(error) if error.status() == Some(404) => Ok(json!(Outcome::left("the deck, which is gone"))),
        outcome => Ok(json!(outcome?)),
    }
}

/// What this host wrote into the deck has been undone by now, so whatever it holds is someone else's.
fn uncreate(job: &Job) -> Result<Outcome> {
    let made = job.record.answer();
    let Some(id) = made["presentationId"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let deck = Deck::read(id)?;
    let name = format!("the deck {}", quoted(text(&deck.json["title"])));
    let is_blank = |slide: &Value| {
        let content = Content::of(slide);
        let only_placeholders =
            crate::page::elements(slide).iter().all(|element| !crate::page::role(element).is_empty());
        only_placeholders
            && content.name().is_empty()
            && content.blocks.is_empty()
            && content.notes().is_empty()
    };
    if deck.slides().len() > 1 || !deck.slides().iter().all(is_blank) || made["title"] != deck.json["title"] {
        return Ok(Outcome::left(format!("{name}, which has been changed since")));
    }
    trash_file(job, id)?;
    Ok(Outcome::restored(format!("{name} is in the trash")))
}

fn revert(job: &Job, id: &str) -> Result<Outcome> {
    let (record, mut deck) = (&job.record, Deck::read(id)?);
    let (before, after) = (record.before("deck"), record.after("deck"));
    if before.is_null() || after.is_null() {
        let is_as_before = !before.is_null() && Written::new(record, &deck.json).changes().is_empty();
        return Ok(match is_as_before {
            true => Outcome::restored("the deck is as it was"),
            false => Outcome::lost(
                "the deck was not read after the write, so its changes cannot be told from other people's",
            ),
        });
    }
    let written = Written::new(record, after);
    let (requests, mut outcome) = restore::plan(&written, &deck.json, true);
    outcome.lost = describe::losses(record);
    if job.action != Action::Restore || requests.is_empty() {
        return Ok(outcome);
    }
    match deck.apply(requests) {
        Err(error) if api::is_image_refused(&error) => {
            outcome.lost.push("the images, since Google can no longer fetch one of them".into());
            deck.apply(restore::plan(&written, &deck.json, false).0)?
        }
        answer => answer?,
    };
    // A slide that has been made again takes its notes only now.
    deck = Deck::read(id)?;
    deck.apply(restore::missing_notes(&written, &deck.json))?;
    if outcome.lost.is_empty() && outcome.left.is_empty() {
        outcome.lost = restore::differences(&written, &deck.json);
    }
    Ok(outcome)
}
