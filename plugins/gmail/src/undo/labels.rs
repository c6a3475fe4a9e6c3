//! Labels themselves.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value};
use gatehouse_undo::compare::{self, Member, Reversal};
use gatehouse_undo::pages::{is_whole, pages};
use gatehouse_undo::words::{UNANSWERED, counted, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::marks::relabel;
use super::settings::{self, names_label};
use super::step::action;
use crate::api::Answers;

const MEMBERS: &[Member] = &[
    ("name", "name"),
    ("color", "colour"),
    ("labelListVisibility", "in the list of labels"),
    ("messageListVisibility", "in the list of messages"),
];

const CREATE: &str = "gmail.users.labels.create";
const TOO_MANY: &str = "the label on its older messages, which are too many to record";

fn left_as(record: &Record) -> Value {
    record.answer.clone().unwrap_or_else(|| compare::patched(record.before("label"), &record.body))
}

fn subject(record: &Record) -> String {
    format!(
        "the label {}",
        quoted(record.before("label")["name"].as_str().unwrap_or(text(&record.body["name"])))
    )
}

fn labelled(record: &Record) -> Vec<&str> {
    let messages = pages(&record.before, "labelled").flat_map(|page| items(&page["messages"]));
    messages.map(|message| text(&message["id"])).collect()
}

pub fn describe(record: &Record) -> Description {
    let (subject, before) = (subject(record), record.before("label"));
    match action(record) {
        "labels.patch" => compare::describe(&subject, MEMBERS, before, &left_as(record)),
        "labels.create" => Description {
            after: compare::lines(MEMBERS, &left_as(record)),
            ..Description::of(format!("made {subject}"))
        },
        _ => Description {
            before: compare::lines(MEMBERS, before),

            readmits: filters(record).filter_map(settings::readmission).collect(),
            ..Description::of(format!(
                "deleted {subject}, which was on {}",
                counted(labelled(record).len(), "message")
            ))
        },
    }
}

fn get(id: &str) -> Request<'static> {
    Request::google("gmail.users.labels.get").param("id", id)
}

pub fn remove(job: &Job) -> Result<Outcome> {
    let (made, subject) = (job.record.answer(), subject(&job.record));
    let Some(id) = made["id"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let mail =
        Request::google("gmail.users.messages.list").param("labelIds", id).param("includeSpamTrash", true);
    let mut answers =
        Answers::to([get(id), mail.param("maxResults", 1), Request::google(settings::LIST_FILTERS)]);
    if let Some(now) = found(answers.take())? {
        let (mail, filters): (Value, Value) = (answers.take()?, answers.take()?);
        if !items(&mail["messages"]).is_empty()
            || items(&filters["filter"]).iter().any(|filter| names_label(filter, id))
        {
            return Ok(Outcome::left(format!("{subject}, which is now in use")));
        }
        if !compare::differing(MEMBERS, made, &now).is_empty() {
            return Ok(Outcome::left(format!("{subject}, changed since")));
        }
        send(job, Request::google("gmail.users.labels.delete").param("id", id))?;
    }
    Ok(Outcome::restored(format!("{subject} is gone")))
}

pub fn restyle(job: &Job) -> Result<Outcome> {
    let (record, subject, left) = (&job.record, subject(&job.record), left_as(&job.record));
    let id = record.param("id").unwrap_or_default();
    let Some(now) = found(get(id).send_json())? else {
        return Ok(Outcome::left(format!("{subject}, deleted since")));
    };
    let mut reversal = Reversal::new(&subject, record.before("label"), &left, &now).each(MEMBERS);
    if !reversal.body.is_empty() {
        let patch =
            Request::google("gmail.users.labels.patch").param("id", id).json(&reversal.body.clone().into());
        match send(job, patch) {
            Ok(Some(answer)) => reversal.confirm(MEMBERS, &answer),
            Err(error) if error.status() == Some(409) => {
                return Ok(Outcome::left(format!("{subject}, whose name another label now has")));
            }
            other => _ = other?,
        }
    }
    Ok(reversal.outcome)
}

/// The filters that named the deleted label.
fn filters(record: &Record) -> impl Iterator<Item = &Value> {
    let id = record.param("id").unwrap_or_default();
    items(&record.before("filters")["filter"]).iter().filter(move |filter| names_label(filter, id))
}

pub fn remake(job: &Job) -> Result<Outcome> {
    let (record, subject) = (&job.record, subject(&job.record));
    let (old_id, old) = (record.param("id").unwrap_or_default(), record.before("label"));
    let all: Value = Request::google("gmail.users.labels.list").send_json()?;
    let is_old = |label: &&Value| label["id"] == old_id;
    let has_name = |label: &&Value| text(&label["name"]).to_lowercase() == text(&old["name"]).to_lowercase();
    let was_tried = job.attempts.iter().any(|attempt| attempt.method == CREATE);
    let all = items(&all["labels"]);
    let label = match all.iter().find(is_old).or(all.iter().find(has_name)) {
        Some(label) if was_tried => Some(label.clone()),
        Some(label) if is_old(&label) => return Ok(Outcome::restored(subject)),
        Some(_) => return Ok(Outcome::left(format!("{subject}, whose name another label now has"))),
        None => send(job, Request::google(CREATE).json(&compare::pick(old, MEMBERS)))?,
    };
    let (messages, new_id) = (labelled(record), label.as_ref().map_or(old_id, |label| text(&label["id"])));
    let mut outcome = Outcome::restored(format!("{subject}, on {}", counted(messages.len(), "message")));
    relabel(job, &messages, &[(new_id, true)])?;
    if !is_whole(&record.before, "labelled") {
        outcome.lost.push(TOO_MANY.to_owned());
    }
    for filter in filters(record) {
        settings::follow_label(job, filter, (old_id, new_id), &mut outcome)?;
    }
    if new_id != old_id {
        outcome.remade.push((old_id.to_owned(), new_id.to_owned()));
    }
    Ok(outcome)
}
