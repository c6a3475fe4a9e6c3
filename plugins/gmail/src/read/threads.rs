//! `gmail_search_threads`. Gmail lists only ids and snippets, and its snippets include hidden text, so each
//! thread is read.

use std::collections::HashSet;

use gatehouse_sdk::paging::{self, Cursor, Page};
use gatehouse_sdk::value::text;
use gatehouse_sdk::{Reply, Result, Value, args, fetch_all, json, output};
use serde::Deserialize;

use super::list::{self, Kind, Listing};
use super::view::{self, SNIPPET_CHARS};
use crate::api;
use crate::message::address::Mailbox;
use crate::message::{self, Message, sanitise};
use crate::tools::{SearchThreadsArgs, Writer};

/// So many whole threads are held at once.
const AT_ONCE: usize = 25;
const MOST_PEOPLE: usize = 10;

/// Gmail cannot search by the last writer, so up to this many threads are read to find `max` of them.
const LOOKED_THROUGH: u32 = 100;

const NOT_FETCHED: &str =
    "Some threads could not be read and have no snippet. Read them with gmail_get_thread.";

#[derive(Deserialize)]
struct Thread {
    messages: Vec<Message>,
}

pub fn search(args: SearchThreadsArgs) -> Result<Reply> {
    // Where the account wrote last, something is under Sent. Most threads are not, and need not be read.
    let only_sent = (args.last_from == Some(Writer::Me) && args.labels.iter().flatten().next().is_none())
        .then_some("in:sent");
    let most = args.max as usize;
    let listing = Listing {
        kind: Kind::Threads,
        query: args::given(&args.query).or(only_sent),
        label_ids: list::label_ids(&args.labels)?,
        spam_and_trash: args.include_spam_trash,
        max: if args.last_from.is_some() { args.max.max(LOOKED_THROUGH) } else { args.max },
        token: None,
    };
    let page = Page::read("threads", Cursor::of(&args.page_token), |token| listing.request_at(token), Some)?;
    // A thread that could not be read may be one that was asked for.
    let is_wanted = |row: &Value| match (args.last_from, row["lastFromMe"].as_bool()) {
        (Some(writer), Some(is_mine)) => is_mine == (writer == Writer::Me),
        _ => true,
    };
    let (mut positions, mut rows, mut read) = (Vec::new(), Vec::new(), 0);
    for chunk in page.rows.chunks(AT_ONCE) {
        for (position, row) in (read..).zip(described(chunk)).filter(|(_, row)| is_wanted(row)) {
            positions.push(position);
            rows.push(row);
        }
        read += chunk.len();
        if rows.len() >= most || !output::fits(&list::result("threads", &rows, "")) {
            break;
        }
    }
    let result = paging::fitted(rows.len().min(most), |count| {
        let rest = page.rest(positions.get(count).copied().unwrap_or(read));
        list::result("threads", &rows[..count], &rest.unwrap_or_default().to_string())
    });
    let is_missing = |row: &Value| row.get("count").is_none();
    let has_missing = result["threads"].as_array().is_some_and(|rows| rows.iter().any(is_missing));
    Ok(Reply::new(result).warn(has_missing.then_some(NOT_FETCHED)))
}

/// A row for each listed thread. One that cannot be read has only its id.
fn described(listed: &[Value]) -> Vec<Value> {
    let request = |thread: &Value| {
        api::get_thread(text(&thread["id"]), "full")
            .param("fields", "messages(id,labelIds,internalDate,snippet,payload)")
    };
    let mut rows: Vec<_> = listed.iter().map(|thread| json!({"id": thread["id"]})).collect();
    let (mut summaries, mut previewed) = (Vec::new(), Vec::new());
    for (position, answer) in fetch_all(listed.iter().map(request)).into_iter().enumerate() {
        let Ok(Thread { mut messages }) = answer.and_then(|answer| answer.json()) else { continue };
        let summary = summary(&listed[position]["id"], &messages);
        if let Some(last) =
            messages.iter().rposition(|message| listed[position]["snippet"] == message.snippet)
        {
            messages.truncate(last + 1);
        }
        if let Some(message) = messages.pop() {
            summaries.push((position, summary));
            previewed.push(message);
        }
    }
    let outcomes = message::load_each_body(&mut previewed);
    for (((position, mut row), message), outcome) in summaries.into_iter().zip(previewed).zip(outcomes) {
        if outcome.is_ok() {
            let visible = sanitise::as_sent(&message.body().visible(false).text, true);
            row["snippet"] = view::snippet(&visible, SNIPPET_CHARS).into();
            rows[position] = api::without_empty(row);
        }
    }
    rows
}

/// A draft is no message yet, and an out-of-office reply or a bounce is no answer.
fn summary(id: &Value, messages: &[Message]) -> Value {
    let written: Vec<_> = messages.iter().filter(|message| !message.has_label("DRAFT")).collect();
    let is_automatic = |message: &&Message| {
        let is_reply =
            message.header("Auto-Submitted").trim().to_ascii_lowercase().starts_with("auto-replied");
        is_reply || message.payload.is("multipart/report")
    };
    let last = written.iter().copied().rfind(|message| !is_automatic(message)).or(written.last().copied());
    json!({
        "id": id,
        "subject": written.first().copied().or(messages.first()).map(|first| first.header("Subject")),
        "people": people(&written),
        "count": written.len(),
        "lastFrom": last.and_then(|last| last.addresses("From").first().map(shown)),
        // Anyone can write the account's address into From, but not put a message under Sent.
        "lastFromMe": last.is_some_and(|last| last.has_label("SENT")),
        "lastDate": last.and_then(|last| api::rfc3339(&last.internal_date, &api::zone())),
        "hasDraft": (written.len() < messages.len()).then_some(true),
    })
}

/// On one line, since each marked string costs a marker.
fn people(messages: &[&Message]) -> String {
    let mut seen = HashSet::new();
    let all = messages
        .iter()
        .flat_map(|message| ["From", "To", "Cc"].map(|name| message.addresses(name)))
        .flatten();
    let all: Vec<_> = all.filter(|person| seen.insert(person.email.to_lowercase())).collect();
    let mut names: Vec<_> = all.iter().take(MOST_PEOPLE).map(shown).collect();
    names.extend((all.len() > MOST_PEOPLE).then(|| format!("and {} more", all.len() - MOST_PEOPLE)));
    names.join(", ")
}

fn shown(person: &Mailbox) -> String {
    match &person.name {
        Some(name) => format!("{} <{}>", view::snippet(name, 80), person.email),
        None => person.email.clone(),
    }
}
