//! Reading one message, thread or draft.

use gatehouse_sdk::value::take_items;
use gatehouse_sdk::{Error, Reply, Request, Result, Value, context, json, output};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::view::{self, View};
use super::{fit, lean};
use crate::api::{self, Answers};
use crate::link;
use crate::message::{self, Message};
use crate::tools::{Format, GetDraftArgs, GetMessageArgs, GetThreadArgs};

pub fn message(args: GetMessageArgs) -> Result<Reply> {
    let view = View::new(args.sanitize_content, args.keep_links, &args.headers)?;
    let format = format_name(args.format, &view)?;
    let resource: Value = api::get_message(&link::id(&args.message_id)?, format)
        .params("metadataHeaders", view.header_names.iter().filter(|_| format == "metadata"))
        .send_json()?;
    if format == "raw" {
        return uncut(json!({"message": resource}));
    }
    let message = with_body(&resource)?;
    let body = view.body(&message);
    let (offset, rest) = api::from_offset(&body, args.offset)?;
    let mut row = match view.sanitise {
        true => view.clean(&message, rest),
        false => detailed(json!({"message": resource}), &message, rest, &view),
    };
    if context::lean() {
        lean::message(&mut row, &view);
    }
    let wrap =
        |mut rows: Vec<Value>| if view.sanitise { json!({"message": rows[0]}) } else { rows.remove(0) };
    Ok(fit::rows(vec![row], &view, offset, wrap, ""))
}

pub fn draft(args: GetDraftArgs) -> Result<Reply> {
    let view = View::new(false, None, &None)?;
    let format = format_name(args.format, &view)?;
    let draft: Value = api::get_draft(&args.draft_id, format).send_json()?;
    if format == "raw" {
        return uncut(json!({"draft": draft}));
    }
    let message = with_body(&draft["message"])?;
    let mut row = detailed(draft, &message, &view.body(&message), &view);
    if context::lean() {
        lean::draft(&mut row, &view);
    }
    Ok(fit::rows(vec![row], &view, 0, |rows| json!({"draft": rows[0]}), ""))
}

pub fn thread(args: GetThreadArgs) -> Result<Reply> {
    let view = View::new(args.sanitize_content, args.keep_links, &None)?;
    let format = format_name(args.format, &view)?;
    let id = link::id(&args.thread_id)?;
    let with_url = args.include_url == Some(true);
    let account = context::account();
    let asks_address = with_url && args.account_index.is_none() && account.is_none();
    // A thread has no raw format of its own.
    let request = api::get_thread(&id, if format == "raw" { "minimal" } else { format });
    let profile = asks_address.then(|| Request::google("gmail.users.getProfile"));
    let mut answers = Answers::to([request].into_iter().chain(profile));
    let mut thread: Value = answers.take()?;
    let resources = take_items(&mut thread, "messages");
    if view.sanitise {
        thread = json!({"id": thread["id"]});
    }
    if with_url {
        let profile: Value = if asks_address { answers.take()? } else { json!({"emailAddress": account}) };
        thread["url"] =
            url(&id, args.account_index, profile["emailAddress"].as_str().unwrap_or_default()).into();
    }
    let wrap = |messages: Vec<Value>| {
        let mut result = json!({"thread": thread, "downloaded": null});
        result["thread"]["messages"] = messages.into();
        result
    };

    let mut messages = resources.iter().map(Message::of).collect::<Result<Vec<_>>>()?;
    if format == "raw" {
        return uncut(wrap(Answers::to(messages.iter().map(|one| api::get_message(&one.id, "raw"))).rest()?));
    }
    message::load_bodies(&mut messages)?;
    let row = |(message, mut resource): (&Message, Value)| {
        let body = view.body(message);
        if view.sanitise {
            return view.clean(message, &body);
        }
        resource["unsent"] = view::unsent(message).into();
        resource["body"] = body.into();
        api::without_empty(resource)
    };
    let mut rows: Vec<_> = messages.iter().zip(resources).map(row).collect();
    if context::lean() {
        rows = lean::thread(rows, &view, |rows| output::fits(&wrap(rows.to_vec())));
    }
    // Newest first, so that the oldest give way if not all fit.
    rows.reverse();
    Ok(fit::rows(rows, &view, 0, |rows| wrap(rows.into_iter().rev().collect()), "/thread"))
}

fn format_name(format: Option<Format>, view: &View) -> Result<&'static str> {
    Ok(match format.unwrap_or(Format::Full) {
        Format::Full => "full",
        Format::Metadata => "metadata",
        Format::Minimal => "minimal",
        Format::Raw if view.sanitise => {
            return Err(
                Error::usage("format=raw cannot be sanitised").with_hint("Add sanitize_content=false.")
            );
        }
        Format::Raw => "raw",
    })
}

fn with_body(resource: &Value) -> Result<Message> {
    let mut message = Message::of(resource)?;
    message::load_bodies(std::slice::from_mut(&mut message))?;
    Ok(message)
}

/// Adds what a reader needs to an object that holds Google's own resource.
fn detailed(mut holder: Value, message: &Message, body: &str, view: &View) -> Value {
    holder["headers"] = view.headers(message);
    holder["unsent"] = view::unsent(message).into();
    holder["unsubscribe"] = view::unsubscribe(&message.header("List-Unsubscribe")).into();
    holder["attachments"] = view::attachments(message).into();
    holder["body"] = body.into();
    api::without_empty(holder)
}

/// Part of a raw message is of no use.
fn uncut(result: Value) -> Result<Reply> {
    if !output::fits(&result) {
        return Err(Error::usage("the raw mail is larger than the output limit")
            .with_hint("Save it with dest_path, or read it with format=full."));
    }
    Ok(result.into())
}

fn url(thread_id: &str, account_index: Option<u32>, address: &str) -> String {
    let account = match account_index {
        Some(index) => format!("u/{index}/"),
        None => format!("?authuser={}", utf8_percent_encode(address, NON_ALPHANUMERIC)).replace("%2E", "."),
    };
    format!("https://mail.google.com/mail/{account}#all/{thread_id}")
}
