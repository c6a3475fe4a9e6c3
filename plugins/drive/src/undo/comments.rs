//! Comments and replies.

use gatehouse_restore::{found, send};
use gatehouse_sdk::value::{items, text};
use gatehouse_sdk::{Request, Result, Value, json};
use gatehouse_undo::compare::{self, Member};
use gatehouse_undo::words::{UNANSWERED, quoted};
use gatehouse_undo::{Description, Job, Outcome, Record};

use super::step::{action, file_id, file_name, on};

const POSTED: &[Member] =
    &[("content", "text"), ("action", "action"), ("quotedFileContent", "quote"), ("anchor", "anchor")];

/// The comment or reply that the write made or deleted.
fn post(record: &Record) -> &Value {
    let thread = record.before("thread");
    match action(record) {
        "comments.delete" => thread,
        "replies.delete" => {
            let mut replies = items(&thread["replies"]).iter();
            replies.find(|reply| reply["id"].as_str() == record.param("replyId")).unwrap_or(&Value::Null)
        }
        _ => &record.body,
    }
}

fn title(record: &Record) -> String {
    let kind = if action(record).starts_with("replies.") { "reply" } else { "comment" };
    format!("the {kind} {} on {}", quoted(text(&post(record)["content"])), file_name(record))
}

/// Google mails whoever is named as `@ann@example.com` or `+ann@example.com`.
fn may_mention(post: &Value) -> bool {
    let is_mention =
        |word: &str| word.split_once(['@', '+', '＠']).is_some_and(|(_, rest)| rest.contains('@'));
    text(&post["content"]).split_whitespace().any(is_mention)
}

pub fn describe(record: &Record) -> Description {
    let lines = compare::lines(POSTED, post(record));
    if action(record).ends_with(".delete") {
        return Description { before: lines, ..Description::of(format!("deleted {}", title(record))) };
    }
    let thread = || {
        format!("the comment {} on {}", quoted(text(&record.before("thread")["content"])), file_name(record))
    };
    let summary = match text(&record.body["action"]) {
        "resolve" => format!("resolved {}", thread()),
        "reopen" => format!("reopened {}", thread()),
        _ => format!("posted {}", title(record)),
    };
    Description { after: lines, ..Description::of(summary) }
}

fn in_thread(method: &'static str, record: &Record) -> Request<'static> {
    let id = record.param("commentId").unwrap_or(text(&record.answer()["id"]));
    on(method, file_id(record)).param("commentId", id)
}

fn present(record: &Record) -> Result<Option<Value>> {
    let thread = found(in_thread("drive.comments.get", record).param("fields", "*").send_json())?;
    Ok(thread.filter(|thread| thread["deleted"] != true))
}

fn live_replies(thread: &Value) -> impl Iterator<Item = &Value> {
    items(&thread["replies"]).iter().filter(|reply| reply["deleted"] != true)
}

pub fn remove(job: &Job) -> Result<Outcome> {
    let (record, title) = (&job.record, title(&job.record));
    let Some(id) = record.answer()["id"].as_str() else { return Ok(Outcome::lost(UNANSWERED)) };
    let mut outcome = Outcome::restored(format!("{title} is gone"));
    if let Some(thread) = present(record)? {
        let ours = |reply: &Value| job.attempts.iter().any(|attempt| attempt.answer()["id"] == reply["id"]);
        let posts: Vec<_> = [&thread].into_iter().chain(live_replies(&thread)).collect();
        if let [made, later @ ..] =
            &posts[posts.iter().position(|post| post["id"] == id).unwrap_or(posts.len())..]
        {
            if !compare::same(&made["content"], &record.body["content"])
                || !later.iter().all(|reply| ours(reply))
            {
                return Ok(Outcome::left(format!("{title}, changed or answered since")));
            }
            if action(record) == "comments.create" {
                send(job, in_thread("drive.comments.delete", record))?;
            } else {
                remove_reply(job, &thread, later.iter().map(|reply| text(&reply["id"])).chain([id]))?;
            }
        }
    }
    if may_mention(&record.body) {
        outcome.lost.push("Google's mail to those who were mentioned".to_owned());
    }
    Ok(outcome)
}

/// Only a reply can resolve or reopen a thread. The one that takes the action back is then deleted too.
fn remove_reply<'a>(job: &Job, thread: &Value, ids: impl Iterator<Item = &'a str>) -> Result<()> {
    let (record, mut ids) = (&job.record, ids.map(str::to_owned).collect::<Vec<_>>());
    if record.body["action"].is_string()
        && !compare::same(&thread["resolved"], &record.before("thread")["resolved"])
    {
        let action = if thread["resolved"] == true { "reopen" } else { "resolve" };
        let reply =
            in_thread("drive.replies.create", record).param("fields", "id").json(&json!({"action": action}));
        ids.splice(..0, send(job, reply)?.map(|reply| text(&reply["id"]).to_owned()));
    }
    ids.iter().try_for_each(|id| {
        send(job, in_thread("drive.replies.delete", record).param("replyId", id)).map(drop)
    })
}

/// Only undo deletes posts, so this is the undoing of an undo.
pub fn repost(job: &Job) -> Result<Outcome> {
    let (record, title, old) = (&job.record, title(&job.record), post(&job.record));
    let (thread, is_reply) = (present(record)?, action(record) == "replies.delete");
    let request = match thread {
        None if is_reply => {
            return Ok(Outcome::left(format!("{title}, whose thread has been deleted since")));
        }
        None => on("drive.comments.create", file_id(record)),
        Some(thread) if is_reply && live_replies(&thread).all(|reply| reply["id"] != old["id"]) => {
            in_thread("drive.replies.create", record)
        }
        Some(_) => return Ok(Outcome::restored(title)),
    };
    let posted = match job.attempts.last() {
        _ if may_mention(old) => {
            return Ok(Outcome::lost(format!("{title}, which would mail those it mentions")));
        }
        Some(Record { answer: None, .. }) => {
            return Ok(Outcome::lost(format!("{title}, which may have been posted again")));
        }
        Some(attempt) => attempt.answer.clone(),
        None => send(job, request.param("fields", "id").json(&compare::pick(old, POSTED)))?,
    };
    let remade = posted.map(|new| (text(&old["id"]).to_owned(), text(&new["id"]).to_owned()));
    Ok(Outcome { remade: Vec::from_iter(remade), ..Outcome::restored(title) })
}
