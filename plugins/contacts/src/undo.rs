//! Describing and restoring one journalled write. Any plugin may have made it, so its body proves nothing.

use gatehouse_restore::{read_job, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, json};
use gatehouse_undo::compare::{self, Reversal};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Action, Description, Job, Outcome, Record};

use crate::person::{self, FIELDS};
use crate::tools::UndoArgs;

pub fn run(args: UndoArgs) -> Result<Value> {
    let job = read_job(&args.job)?;
    let write = Write::of(&job);
    Ok(match (job.action, write.action) {
        (Action::Describe | Action::Diff, _) => json!(write.describe()),
        (_, "createContact") => json!(write.remove()?),
        (_, "updateContact") => json!(write.revert()?),
        (_, "deleteContact") => json!(write.make_again()?),
        _ => json!(Outcome::lost("this kind of write")),
    })
}

struct Write<'a> {
    job: &'a Job,
    action: &'a str,
    id: &'a str,
    /// The saved fields before the write, and as it left them.
    before: Value,
    left: Value,
    subject: String,
}

/// What a write that got no answer would have left.
fn intended(record: &Record) -> Value {
    let Some(mask) = record.param("updatePersonFields") else { return record.body.clone() };
    let changes: Value = mask.split(',').map(|field| (field, record.body[field].clone())).collect();
    compare::patched(record.before("contact"), &changes)
}

fn has_photo(person: &Value) -> bool {
    items(&person["photos"]).iter().any(|photo| photo["default"] != true)
}

impl<'a> Write<'a> {
    fn of(job: &'a Job) -> Self {
        let record = &job.record;
        let id = record.param("resourceName").unwrap_or(text(&record.answer()["resourceName"]));
        let before = person::saved(record.before("contact"));
        let left = person::saved(&record.answer.clone().unwrap_or_else(|| intended(record)));
        let names = [&before, &left].map(|state| {
            state["names"][0]["unstructuredName"].as_str().or(state["emailAddresses"][0]["value"].as_str())
        });
        let subject = format!("contact {}", quoted(names[0].or(names[1]).unwrap_or(id)));
        Self { job, action: record.method.trim_start_matches("people."), id, before, left, subject }
    }

    fn describe(&self) -> Description {
        let summary = match self.action {
            "createContact" => format!("created the {}", self.subject),
            "deleteContact" => format!("deleted the {}", self.subject),
            _ => match compare::differing(FIELDS, &self.before, &self.left) {
                changed if changed.is_empty() => format!("{}: nothing changed", self.subject),
                changed => format!("{}: changed {}", self.subject, compare::names(&changed)),
            },
        };
        let [before, after] = [&self.before, &self.left].map(|state| compare::lines(FIELDS, state));
        Description { before, after, ..Description::of(summary) }
    }

    fn remove(&self) -> Result<Outcome> {
        if self.id.is_empty() {
            return Ok(Outcome::lost(UNANSWERED));
        }
        if let Some(now) = person::read_saved(self.id)? {
            if has_photo(&now) || !compare::same(&self.left, &person::saved(&now)) {
                return Ok(Outcome::left(format!("{}, which has changed", self.subject)));
            }
            send(self.job, Request::google("people.people.deleteContact").param("resourceName", self.id))?;
        }
        Ok(Outcome::restored(format!("removed the {}", self.subject)))
    }

    fn revert(&self) -> Result<Outcome> {
        let Some(read) = person::read_saved(self.id)? else {
            return Ok(Outcome::left(format!("{}, which has been deleted", self.subject)));
        };
        let now = person::saved(&read);
        let Reversal { body, outcome, .. } =
            Reversal::new(&self.subject, &self.before, &self.left, &now).each(FIELDS);
        if !body.is_empty() {
            send(self.job, person::replace(self.id, &read, body))?;
        }
        Ok(outcome)
    }

    fn make_again(&self) -> Result<Outcome> {
        let mut outcome = Outcome::restored(&self.subject);
        if self.job.attempts.is_empty() && person::read_saved(self.id)?.is_some() {
            return Ok(outcome);
        }
        let made = match self.job.attempts.last().map(|attempt| &attempt.answer) {
            Some(None) => {
                return Ok(Outcome::lost(format!(
                    "{}, which an earlier undo may have made again",
                    self.subject
                )));
            }
            Some(answer) => answer.clone(),
            None => send(self.job, Request::google("people.people.createContact").json(&self.before))?,
        };
        outcome.remade.extend(made.map(|made| (self.id.to_owned(), text(&made["resourceName"]).to_owned())));
        if has_photo(self.job.record.before("contact")) {
            outcome.lost.push(format!("{}: photo", self.subject));
        }
        Ok(outcome)
    }
}
