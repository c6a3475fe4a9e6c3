//! Drafts, and the description of sent mail. Each version of a draft is a message with an id of its own.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, json};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};
use mail_parser::{MessageParser, MimeHeaders};

use super::marks::relabel;
use super::step::action;
use crate::api::{self, Answers};
use crate::message::Message;

const CREATE: &str = "gmail.users.drafts.create";

/// How many of the newest drafts are searched for one that an attempt may have made.
const MOST_SEARCHED: usize = 25;

/// What a person would recognise a message by.
#[derive(Default, PartialEq)]
struct Content {
    subject: String,
    recipients: String,
    lines: String,
}

impl Content {
    /// Of Google's `Message`, in the raw or the metadata format.
    fn of(message: &Value) -> Self {
        let raw = api::decode(text(&message["raw"])).unwrap_or_default();
        let Some(parsed) = MessageParser::default().parse(&raw) else {
            let message = Message::of(message).unwrap_or_default();
            let recipients = ["To", "Cc", "Bcc"].into_iter().flat_map(|name| message.addresses(name));
            let recipients = recipients.map(|mailbox| mailbox.email).collect::<Vec<_>>().join(", ");
            return Self {
                subject: message.header("Subject").into_owned(),
                recipients,
                lines: String::new(),
            };
        };
        let (mut recipients, mut lines) = (Vec::new(), String::new());
        for (name, list) in [("To", parsed.to()), ("Cc", parsed.cc()), ("Bcc", parsed.bcc())] {
            let list: Vec<_> =
                list.into_iter().flat_map(|list| list.iter()).filter_map(|one| one.address()).collect();
            if !list.is_empty() {
                lines += &format!("{name}: {}\n", list.join(", "));
            }
            recipients.extend(list);
        }
        let subject = parsed.subject().unwrap_or_default().to_owned();
        lines += &format!("Subject: {subject}\n");
        for part in parsed.attachments() {
            lines +=
                &format!("Attached: {} ({} bytes)\n", part.attachment_name().unwrap_or("a file"), part.len());
        }
        lines += &format!("\n{}\n", parsed.body_text(0).unwrap_or_default().replace('\r', "").trim_end());
        Self { subject, recipients: recipients.join(", "), lines }
    }

    fn title(&self) -> String {
        match (self.subject.as_str(), self.recipients.as_str()) {
            ("", "") => "a message".to_owned(),
            (subject, "") => quoted(subject),
            (subject, recipients) => format!("{} to {recipients}", quoted(subject)),
        }
    }
}

/// The draft's message before the write.
fn old(record: &Record) -> &Value {
    &record.before("draft")["message"]
}

/// The message that the write carried, unless that was an upload, and else the one before it.
fn title(record: &Record) -> String {
    let written = record.body.get("message").unwrap_or(&record.body);
    Content::of(if written["raw"].is_string() { written } else { old(record) }).title()
}

pub fn describe(record: &Record) -> Description {
    let verb = match action(record) {
        "drafts.create" => "drafted",
        "drafts.update" => "changed the draft",
        "drafts.delete" => "deleted the draft",
        _ => "sent",
    };
    let after = match &record.upload {
        Some((_, size)) => format!("(a message of {size} bytes)\n"),
        None => Content::of(record.body.get("message").unwrap_or(&record.body)).lines,
    };
    Description {
        before: Content::of(old(record)).lines,
        after,
        ..Description::of(format!("{verb} {}", title(record)))
    }
}

fn present(id: &str, format: &str) -> Result<Option<Value>> {
    Ok(found(api::get_draft(id, format).send_json())?.map(|mut draft| draft["message"].take()))
}

pub fn remove(job: &Job) -> Result<Outcome> {
    let made = job.record.answer();
    let Some(id) = made["id"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let draft = format!("the draft {}", title(&job.record));
    let has_later =
        |method: &str| job.later.iter().any(|later| later.method.ends_with(method) && !later.undone);
    Ok(match present(id, "minimal")? {
        None if job.attempts.is_empty() && !has_later("drafts.delete") => {
            Outcome::left(format!("{draft}, sent or deleted since"))
        }
        None => Outcome::restored(format!("{draft} is gone")),
        Some(now) if now["id"] != made["message"]["id"] || set_by_hand(&now).next().is_some() => {
            Outcome::left(format!("{draft}, changed since"))
        }
        Some(_) => {
            send(job, Request::google("gmail.users.drafts.delete").param("id", id))?;
            Outcome::restored(format!("{draft} is gone"))
        }
    })
}

pub fn rewrite(job: &Job) -> Result<Outcome> {
    let (record, id) = (&job.record, job.record.param("id").unwrap_or_default());
    let draft = format!("the draft {}", Content::of(old(record)).title());
    let Some(now) = present(id, "raw")? else {
        return Ok(Outcome::left(format!("{draft}, sent or deleted since")));
    };
    let is_from = |write: &Record| match &write.answer {
        Some(answer) => answer["message"]["id"] == now["id"],
        None => {
            write.body["message"]["raw"].is_string()
                && Content::of(&write.body["message"]) == Content::of(&now)
        }
    };
    let is_back = now["id"] == old(record)["id"]
        || now["raw"] == old(record)["raw"]
        || job.attempts.iter().any(is_from);
    let message = match () {
        () if is_back => Some(now.clone()),
        () if is_from(record) => store(job, Request::google("gmail.users.drafts.update").param("id", id))?
            .map(|mut draft| draft["message"].take()),
        () => return Ok(Outcome::left(format!("{draft}, changed since"))),
    };
    let mut outcome = Outcome::restored(draft);
    if let Some(message) = message {
        follow(job, &message, set_by_hand(&now), &mut outcome)?;
    }
    Ok(outcome)
}

pub fn remake(job: &Job) -> Result<Outcome> {
    let id = job.record.param("id").unwrap_or_default();
    let mut outcome = Outcome::restored(format!("the draft {}", title(&job.record)));
    if present(id, "minimal")?.is_some() {
        return Ok(outcome);
    }
    if let Some(draft) =
        made_already(job)?.map_or_else(|| store(job, Request::google(CREATE)), |made| Ok(Some(made)))?
    {
        outcome.remade.push((id.to_owned(), text(&draft["id"]).to_owned()));
        follow(job, &draft["message"], [].into_iter(), &mut outcome)?;
    }
    Ok(outcome)
}

/// The draft that an earlier attempt made, even if it was stopped before Google's answer came.
fn made_already(job: &Job) -> Result<Option<Value>> {
    let Some(attempt) = job.attempts.iter().rfind(|attempt| attempt.method == CREATE) else {
        return Ok(None);
    };
    if attempt.answer.is_some() {
        return Ok(attempt.answer.clone());
    }
    let newest: Value =
        Request::google("gmail.users.drafts.list").param("maxResults", MOST_SEARCHED).send_json()?;
    let requests = items(&newest["drafts"]).iter().map(|draft| api::get_draft(text(&draft["id"]), "raw"));
    let wanted = Content::of(old(&job.record));
    // Google's clock may be a little behind ours.
    let is_new = |message: &Value| {
        text(&message["internalDate"]).parse().is_ok_and(|time: i64| time > attempt.time - 60_000)
    };
    let drafts: Vec<Value> = Answers::to(requests).rest()?;
    Ok(drafts.into_iter().find(|draft| is_new(&draft["message"]) && Content::of(&draft["message"]) == wanted))
}

/// Stores the recorded bytes, in their thread if that still exists.
fn store(job: &Job, request: Request<'static>) -> Result<Option<Value>> {
    let old = old(&job.record);
    let raw = api::decode(text(&old["raw"]))?;
    let put = |mut message: Value| {
        if raw.len() > api::MAX_INLINE_BYTES {
            return send(
                job,
                request.clone().json(&json!({"message": message})).media("message/rfc822", &raw),
            );
        }
        message["raw"] = old["raw"].clone();
        send(job, request.clone().json(&json!({"message": message})))
    };
    if old["threadId"].is_string() && old["threadId"] != old["id"] {
        match put(json!({"threadId": old["threadId"]})) {
            Err(error) if error.status() == Some(404) => {}
            stored => return stored,
        }
    }
    put(json!({}))
}

/// The labels of a draft that Gmail does not set by itself.
fn set_by_hand(message: &Value) -> impl Iterator<Item = &str> {
    items(&message["labelIds"])
        .iter()
        .map(text)
        .filter(|label| *label == "STARRED" || label.starts_with("Label_"))
}

/// Gives the new `message` the old one's labels and `more`, and has older records name it.
fn follow<'a>(
    job: &'a Job,
    message: &Value,
    more: impl Iterator<Item = &'a str>,
    outcome: &mut Outcome,
) -> Result<()> {
    let (old, id) = (old(&job.record), text(&message["id"]));
    if old["id"] == id {
        return Ok(());
    }
    outcome.remade.push((text(&old["id"]).to_owned(), id.to_owned()));
    let is_lacking = |label: &&str| {
        !matches!(*label, "DRAFT" | "SENT") && !items(&message["labelIds"]).iter().any(|has| has == label)
    };
    let mut labels: Vec<_> = items(&old["labelIds"])
        .iter()
        .map(text)
        .chain(more)
        .filter(is_lacking)
        .map(|label| (label, true))
        .collect();
    labels.sort_unstable();
    labels.dedup();
    if !labels.is_empty() {
        match relabel(job, &[id], &labels) {
            Err(error) if error.status() == Some(400) => {
                outcome.left.push("the draft's labels, one of which has been deleted since".into())
            }
            other => other?,
        }
    }
    Ok(())
}
