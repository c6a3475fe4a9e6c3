//! Creating, rewriting and deleting drafts.

use gatehouse_sdk::{Error, Reply, Request, Result, Value, json};

use super::mime::Threading;
use super::senders::Senders;
use super::{Letter, files, reply};
use crate::api::{self, Answers};
use crate::message::{self, Message, address, html};
use crate::tools::{CreateDraftArgs, DraftArgs, UpdateDraftArgs};

pub fn create(args: CreateDraftArgs) -> Result<Reply> {
    let mut letter = Letter::try_from(args)?;
    letter.complete()?;
    save(letter, Request::google("gmail.users.drafts.create"))
}

/// Gmail replaces the whole message, so what should survive is read first and written again.
pub fn update(args: UpdateDraftArgs) -> Result<Reply> {
    let id = args.draft_id.trim().to_owned();
    let [to_omitted, cc_omitted, bcc_omitted, reply_to_omitted] =
        [&args.to, &args.cc, &args.bcc, &args.reply_to].map(Option::is_none);
    let (keeps_files, keeps_thread) =
        (args.clear_attachments != Some(true), args.clear_reply_context != Some(true));
    let mut letter = Letter::try_from(args)?;
    if !keeps_thread && (letter.target.is_some() || letter.quote || letter.reply_all) {
        return Err(Error::usage(
            "use only one of --clear-reply-context and a reply target, --quote or --reply-all",
        )
        .with_hint("A new target replaces the old reply context by itself."));
    }
    let clears_to = !to_omitted && letter.mail.to.is_empty() && !letter.reply_all;

    let parent = letter.target.as_ref().map(|target| target.request(letter.quote));
    let mut answers =
        Answers::to([api::get_draft(&id, "full"), Senders::request()].into_iter().chain(parent));
    let mut old = Message::of(&answers.take::<Value>()?["message"])?;
    let senders = Senders::of(answers.take())?;
    let parent = match &letter.target {
        Some(target) => Some(target.parent(answers.take()?)?),
        None => own_parent(&letter, &old)?,
    };

    letter.mail.from = match old.addresses("From").into_iter().next() {
        Some(kept) if letter.from.is_none() => Some(kept),
        _ => senders.choose(letter.from.as_deref(), parent.as_ref())?,
    };
    if to_omitted && !letter.reply_all {
        letter.mail.to = old.addresses("To");
    }
    if reply_to_omitted {
        letter.mail.reply_to = old.addresses("Reply-To");
    }
    if letter.mail.html.is_none() && has_own_html(&mut old)? {
        letter.warnings.push(
            "The draft has an HTML body, which the plain body replaces. Pass body_html to keep formatting."
                .into(),
        );
    }
    if keeps_files {
        letter.mail.files = files::carried_over(&old, letter.mail.html.as_deref())?;
    }
    files::add(&mut letter.mail.files, std::mem::take(&mut letter.attachments))?;
    if let Some(parent) = parent {
        letter.answer(parent, &senders)?;
    } else if keeps_thread {
        carry_threading(&mut letter, &old);
    }
    if clears_to {
        letter.mail.to.clear();
    }
    for (header, _) in [("Cc", cc_omitted), ("Bcc", bcc_omitted)].into_iter().filter(|(_, omitted)| *omitted)
    {
        warn_of_dropped(&mut letter, &old, header);
    }
    save(letter, Request::google("gmail.users.drafts.update").param("id", id))
}

pub fn delete(args: DraftArgs) -> Result<Value> {
    let id = args.draft_id.trim();
    Request::google("gmail.users.drafts.delete").param("id", id).send()?;
    Ok(json!({"deleted": true, "draftId": id}))
}

/// The message that the draft already answers, when the letter needs its text or recipients.
fn own_parent(letter: &Letter, old: &Message) -> Result<Option<Message>> {
    if !letter.quote && !letter.reply_all {
        return Ok(None);
    }
    let request = reply::Target::Thread(old.thread_id.clone()).request(letter.quote);
    let mut earlier = reply::sent_or_received(request.send_json()?)?;
    let answered = old.ids("In-Reply-To");
    if let Some(position) = earlier.iter().position(|message| message.ids("Message-ID") == answered) {
        earlier.truncate(position + 1);
    }
    if earlier.is_empty() {
        letter.refuse_reply_options()?;
    }
    Ok(earlier.pop())
}

fn carry_threading(letter: &mut Letter, old: &Message) {
    let (in_reply_to, mut references) = (old.ids("In-Reply-To"), old.ids("References"));
    if in_reply_to.is_empty() {
        return;
    }
    if references.is_empty() {
        references.clone_from(&in_reply_to);
    }
    letter.mail.threading = Some(Threading { thread_id: old.thread_id.clone(), in_reply_to, references });
    letter.warnings.push("Draft reply headers preserved. Pass clear_reply_context to drop them.".into());
}

/// Whether the draft has HTML other than what [`save`] makes of plain text.
fn has_own_html(old: &mut Message) -> Result<bool> {
    message::load_bodies(std::slice::from_mut(old))?;
    let derived = html::of_text(&old.plain()?);
    Ok(old.html()?.is_some_and(|html| html.trim_end() != derived))
}

fn warn_of_dropped(letter: &mut Letter, old: &Message, header: &str) {
    let mut dropped = old.addresses(header);
    dropped.retain(|before| !letter.mail.recipients().any(|now| now.is(&before.email)));
    if !dropped.is_empty() {
        let list = address::emails(&dropped).join(", ");
        letter.warnings.push(format!("{header} was cleared because it was omitted. It held: {list}"));
    }
}

fn save(Letter { mut mail, target, warnings, .. }: Letter, request: Request<'static>) -> Result<Reply> {
    // Gmail's web page hard-wraps a plain-only draft when the user sends it.
    if mail.html.is_none() {
        mail.html = mail.text.as_deref().map(html::of_text);
    }
    let draft = mail.submit(request, |message| json!({"message": message}))?;
    let (stored, threading) = (&draft["message"], mail.threading.as_ref());
    let result = json!({
        "draftId": draft["id"],
        "message": api::without_empty(
            json!({"id": stored["id"], "threadId": stored["threadId"], "labelIds": stored["labelIds"]})
        ),
        "threadId": stored["threadId"],
        "inReplyTo": threading.map(|threading| message::bracketed(&threading.in_reply_to)),
        "references": threading.map(|threading| message::bracketed(&threading.references)),
        "replyContextSource": threading.map(|_| if target.is_some() { "caller" } else { "carried" }),
    });
    Ok(Reply::new(mail.describe(result)).warn(warnings))
}
