//! Filters and the auto-reply.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, json};
use gatehouse_undo::compare::{self, Member, Reversal, same};
use gatehouse_undo::words::{UNANSWERED, brief};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::step::action;

pub const LIST_FILTERS: &str = "gmail.users.settings.filters.list";

const FILTER: &[Member] = &[("criteria", "criteria"), ("action", "action")];
const LABEL_LISTS: [&str; 2] = ["addLabelIds", "removeLabelIds"];

const VACATION: &[Member] = &[
    ("enableAutoReply", "on"),
    ("responseSubject", "subject"),
    ("responseBodyPlainText", "text"),
    ("responseBodyHtml", "HTML"),
    ("restrictToContacts", "contacts only"),
    ("restrictToDomain", "domain only"),
    ("startTime", "start"),
    ("endTime", "end"),
];

fn title(filter: &Value) -> String {
    let criteria = filter["criteria"].as_object().into_iter().flatten();
    let criteria: Vec<_> = criteria.map(|(key, value)| format!("{key} {}", brief(value))).collect();
    format!("the filter for {}", criteria.join(", "))
}

/// What making `filter` again would let someone have.
pub fn readmission(filter: &Value) -> Option<String> {
    let address = filter["action"]["forward"].as_str().filter(|address| !address.is_empty())?;
    Some(format!("have {} forward mail to {address} again", title(filter)))
}

pub fn names_label(filter: &Value, id: &str) -> bool {
    LABEL_LISTS.iter().any(|key| items(&filter["action"][key]).iter().any(|label| label == id))
}

pub fn describe(record: &Record) -> Description {
    let (old, written) = (record.before("filter"), record.answer.as_ref().unwrap_or(&record.body));
    match action(record) {
        "settings.filters.create" => {
            let forward =
                written["action"]["forward"].as_str().map(|address| format!(", which forwards to {address}"));
            let summary = format!("made {}{}", title(written), forward.unwrap_or_default());
            Description { after: compare::lines(FILTER, written), ..Description::of(summary) }
        }
        "settings.filters.delete" => Description {
            before: compare::lines(FILTER, old),
            readmits: Vec::from_iter(readmission(old)),
            ..Description::of(format!("deleted {}", title(old)))
        },
        _ => {
            let before = record.before("vacation");
            let mut description = compare::describe("the auto-reply", VACATION, before, written);
            if !same(&before["enableAutoReply"], &written["enableAutoReply"]) {
                let state = if written["enableAutoReply"] == true { "on" } else { "off" };
                description.summary = format!("switched the auto-reply {state}");
            }
            description
        }
    }
}

fn delete(job: &Job, id: &str) -> Result<()> {
    send(job, Request::google("gmail.users.settings.filters.delete").param("id", id)).map(drop)
}

/// A filter cannot be edited, so one that exists is as it was made.
pub fn remove_filter(job: &Job) -> Result<Outcome> {
    let made = job.record.answer();
    let Some(id) = made["id"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    if found(Request::google("gmail.users.settings.filters.get").param("id", id).send_json())?.is_some() {
        delete(job, id)?;
    }
    Ok(Outcome::restored(format!("{} is gone", title(made))))
}

pub fn remake_filter(job: &Job) -> Result<Outcome> {
    let (mut outcome, present) = (Outcome::default(), Request::google(LIST_FILTERS).send_json()?);
    ensure(job, job.record.before("filter"), &present, &mut outcome)?;
    Ok(outcome)
}

/// Replaces a filter that still names a deleted label with one that names the label made in its place.
pub fn follow_label(
    job: &Job,
    old: &Value,
    (old_id, new_id): (&str, &str),
    outcome: &mut Outcome,
) -> Result<()> {
    let present: Value = Request::google(LIST_FILTERS).send_json()?;
    let mut wanted = old.clone();
    for key in LABEL_LISTS {
        let labels = wanted["action"].get_mut(key).and_then(Value::as_array_mut).into_iter().flatten();
        for label in labels.filter(|label| **label == old_id) {
            *label = new_id.into();
        }
    }
    let Some(stale) = items(&present["filter"]).iter().find(|filter| filter["id"] == old["id"]) else {
        // An earlier attempt has replaced it, or someone has deleted it.
        let replacement = items(&present["filter"]).iter().find(|filter| is_like(filter, &wanted));
        outcome
            .remade
            .extend(replacement.map(|new| (text(&old["id"]).to_owned(), text(&new["id"]).to_owned())));
        return Ok(());
    };
    if !is_like(stale, &wanted) && ensure(job, &wanted, &present, outcome)? {
        delete(job, text(&old["id"]))?;
    }
    Ok(())
}

fn is_like(one: &Value, other: &Value) -> bool {
    compare::differing(FILTER, one, other).is_empty()
}

/// Makes `filter` unless it is among the `present` ones. Gives whether it now exists.
fn ensure(job: &Job, filter: &Value, present: &Value, outcome: &mut Outcome) -> Result<bool> {
    let stored =
        match (items(&present["filter"]).iter().find(|other| is_like(other, filter)), readmission(filter)) {
            (Some(twin), _) => Some(twin.clone()),
            (None, Some(step)) if !job.may_readmit => {
                outcome.withheld.push(step);
                return Ok(false);
            }
            (None, _) => {
                let create = Request::google("gmail.users.settings.filters.create");
                match send(job, create.json(&compare::pick(filter, FILTER))) {
                    Err(error) if error.status() == Some(400) => {
                        outcome
                            .left
                            .push(format!("{}, whose label or forwarding address is gone", title(filter)));
                        let labels = LABEL_LISTS.iter().flat_map(|key| items(&filter["action"][key]));
                        outcome.waits_for.extend(labels.map(|label| text(label).to_owned()));
                        return Ok(false);
                    }
                    stored => stored?,
                }
            }
        };
    outcome.restored.push(title(filter));
    let new = stored.filter(|stored| stored["id"] != filter["id"]);
    outcome.remade.extend(new.map(|new| (text(&filter["id"]).to_owned(), text(&new["id"]).to_owned())));
    Ok(true)
}

/// What the write changed goes back as one, so that no old text is switched on under someone's new dates.
pub fn reset_vacation(job: &Job) -> Result<Outcome> {
    let (before, left) =
        (job.record.before("vacation"), job.record.answer.as_ref().unwrap_or(&job.record.body));
    let now: Value = Request::google("gmail.users.settings.getVacation").send_json()?;
    let changed = compare::differing(VACATION, before, left);
    let mut reversal = Reversal::new("the auto-reply", before, left, &now);
    reversal.together(&changed);
    if !reversal.body.is_empty() {
        // An update replaces the whole resource.
        let mut vacation = json!({});
        for (key, _) in VACATION {
            vacation[key] =
                if reversal.body.contains_key(*key) || same(&before[key], &now[key]) { before } else { &now }
                    [key]
                    .clone();
        }
        let update =
            Request::google("gmail.users.settings.updateVacation").json(&compare::pick(&vacation, VACATION));
        if let Some(answer) = send(job, update)? {
            reversal.confirm(VACATION, &answer);
        }
    }
    Ok(reversal.outcome)
}
