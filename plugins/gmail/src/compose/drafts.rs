//! Creating, rewriting and deleting drafts.

use gatehouse_mail::html;
use gatehouse_sdk::{Error, Reply, Request, Result, Value, args, json};

use super::mime::{Outgoing, Threading};
use super::senders::Senders;
use super::{Letter, files, reply};
use crate::api::{self, Answers};
use crate::message::sanitise::URL_REMOVED;
use crate::message::{self, Message, address};
use crate::tools::{CreateDraftArgs, DraftArgs, Recipients, UpdateDraftArgs};

const LISTS: [(Recipients, &str); 4] = [
    (Recipients::To, "To"),
    (Recipients::Cc, "Cc"),
    (Recipients::Bcc, "Bcc"),
    (Recipients::ReplyTo, "Reply-To"),
];

/// Headers that are written anew, besides `Content-*`, and those that Gmail adds when it stores a message.
#[rustfmt::skip]
const REWRITTEN: [&str; 12] = [
    "from", "to", "cc", "bcc", "reply-to", "subject", "date", "message-id", "in-reply-to", "references",
    "mime-version", "received",
];

/// What an update does with one list of addresses.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Keep,
    Replace,
    Clear,
}

pub fn create(args: CreateDraftArgs) -> Result<Reply> {
    let mut letter = Letter::try_from(args)?;
    letter.complete()?;
    save(letter, Request::google("gmail.users.drafts.create"))
}

/// Gmail replaces the whole message, so all that the caller did not name is read first and written again.
pub fn update(args: UpdateDraftArgs) -> Result<Reply> {
    let id = args.draft_id.trim().to_owned();
    let changes = changes(&args)?;
    let (keeps_files, keeps_thread) =
        (args.clear_attachments != Some(true), args.clear_reply_context != Some(true));
    let mut letter = Letter::try_from(args)?;
    if letter.quote || api::is_gog_form() {
        letter.require_body()?;
    }
    if !keeps_thread && (letter.target.is_some() || letter.quote || letter.reply_all) {
        return Err(Error::usage(
            "use only one of --clear-reply-context and a reply target, --quote or --reply-all",
        )
        .with_hint("A new target replaces the old reply context by itself."));
    }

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
    letter.mail.headers = other_headers(&old);
    if letter.mail.subject.is_empty() && letter.target.is_none() {
        letter.mail.subject = old.header("Subject").into_owned();
    }
    for ((list, header), change) in LISTS.into_iter().zip(changes) {
        let is_refilled = letter.reply_all && list == Recipients::To;
        if change == Change::Keep && !is_refilled {
            keep_list(&mut letter.mail, list, header, &old);
        }
    }
    check_links_survive(&letter, &mut old)?;
    keep_body(&mut letter, &mut old)?;
    if keeps_files {
        letter.mail.files = files::of_draft(&old)?;
    }
    files::add(&mut letter.mail.files, std::mem::take(&mut letter.attachments))?;
    let keeps_to = changes[0] == Change::Keep && !api::is_gog_form();
    let kept = [
        (Recipients::To, if keeps_to { old.addresses("To") } else { Vec::new() }),
        (Recipients::Cc, letter.mail.cc.clone()),
    ];
    if let Some(parent) = parent {
        // Answering all adds to the recipients that the draft has.
        if letter.reply_all && changes[1] == Change::Keep {
            letter.mail.cc.clear();
        }
        letter.answer(parent, &senders)?;
    } else if keeps_thread {
        carry_threading(&mut letter, &old);
    }
    for (list, mailboxes) in kept {
        for mailbox in mailboxes {
            if !letter.mail.recipients().any(|other| other.is(&mailbox.email)) {
                letter.mail.list(list).push(mailbox);
            }
        }
    }
    for ((list, _), change) in LISTS.into_iter().zip(changes) {
        if change == Change::Clear {
            letter.mail.list(list).clear();
        }
    }
    if api::is_gog_form() {
        warn_of_dropped(&mut letter, &old, &changes);
    }
    // Each update gives the message a new id, which the host checks as it would an etag.
    save(letter, Request::google("gmail.users.drafts.update").param("id", id).if_match(&old.id))
}

pub fn delete(args: DraftArgs) -> Result<Value> {
    let id = args.draft_id.trim();
    Request::google("gmail.users.drafts.delete").param("id", id).send()?;
    Ok(json!({"deleted": true, "draftId": id}))
}

/// The change to each of [`LISTS`]. gog's contract clears To when it is blank, and the copies when omitted.
fn changes(given: &UpdateDraftArgs) -> Result<[Change; 4]> {
    let (values, mut changes) = ([&given.to, &given.cc, &given.bcc, &given.reply_to], [Change::Keep; 4]);
    for (index, ((list, header), value)) in LISTS.into_iter().zip(values).enumerate() {
        let is_cleared = given.clear.iter().flatten().any(|cleared| *cleared == list);
        changes[index] = match (args::given(value), list) {
            (Some(_), _) if is_cleared => {
                return Err(Error::usage(format!("{header} is both given and in clear"))
                    .with_hint("A given list replaces the old one by itself."));
            }
            (Some(_), _) => Change::Replace,
            _ if is_cleared => Change::Clear,
            _ if !api::is_gog_form() => Change::Keep,
            (None, Recipients::Cc | Recipients::Bcc) => Change::Replace,
            _ if value.is_some() && given.reply_all != Some(true) => Change::Clear,
            _ => Change::Keep,
        };
    }
    Ok(changes)
}

/// A list with an unfinished entry, which a draft may have, is kept as it was typed.
fn keep_list(mail: &mut Outgoing, list: Recipients, header: &str, old: &Message) {
    *mail.list(list) = old.addresses(header);
    let typed = old.header(header);
    if !typed.trim().is_empty() && address::parse(header, Some(&typed)).is_err() {
        mail.headers.push((header.to_owned(), typed.into_owned()));
    }
}

fn other_headers(old: &Message) -> Vec<(String, String)> {
    let is_kept = |name: &str| {
        let name = name.to_ascii_lowercase();
        let is_about_content = name.starts_with("content-") && name != "content-language";
        !REWRITTEN.contains(&name.as_str()) && !is_about_content
    };
    old.headers().filter(|(name, _)| is_kept(name)).map(|(name, value)| (name.into(), value.into())).collect()
}

/// A body that was read without its links must not replace the one that has them.
fn check_links_survive(letter: &Letter, old: &mut Message) -> Result<()> {
    if ![&letter.mail.text, &letter.mail.html].into_iter().flatten().any(|body| body.contains(URL_REMOVED)) {
        return Ok(());
    }
    message::load_bodies(std::slice::from_mut(old))?;
    let body = old.body().without_enclosed();
    if [body.plain_text(), body.html()].into_iter().flatten().any(|body| body.contains(URL_REMOVED)) {
        return Ok(());
    }
    Err(Error::usage(format!("{URL_REMOVED} would replace a link in the draft"))
        .with_hint("Nothing was changed. Read the draft with gmail_get_draft, and edit that text."))
}

/// Keeps the old text and HTML if the caller gave neither.
fn keep_body(letter: &mut Letter, old: &mut Message) -> Result<()> {
    if letter.mail.html.is_some() {
        return Ok(());
    }
    message::load_bodies(std::slice::from_mut(old))?;
    let body = old.body().without_enclosed();
    let (text, markup) = (body.plain_text(), body.html());
    if letter.mail.text.is_none() {
        if !body.source().warnings.is_empty() {
            return Err(Error::failed("the draft's body cannot be read whole, so it cannot be kept")
                .with_hint("Give body or body_html, or edit the draft in Gmail."));
        }
        letter.mail.text = text.or_else(|| markup.is_none().then(String::new));
        letter.mail.html = markup;
    } else if markup.is_some_and(|markup| markup.trim_end() != html::of_text(&text.unwrap_or_default())) {
        letter.warnings.push(
            "The draft has an HTML body, which the plain body replaces. Pass body_html to keep formatting."
                .into(),
        );
    }
    Ok(())
}

/// The message that the draft already answers, when the letter needs its text or recipients.
fn own_parent(letter: &Letter, old: &Message) -> Result<Option<Message>> {
    if !letter.quote && !letter.reply_all {
        return Ok(None);
    }
    let request = reply::Target::Thread(old.thread_id.clone()).request(letter.quote);
    let mut earlier = reply::sent_or_received(request.send_json()?)?;
    let answered = old.ids("In-Reply-To");
    let parent = match earlier.iter().position(|message| message.ids("Message-ID") == answered) {
        Some(position) => Some(earlier.swap_remove(position)),
        None => reply::newest(earlier),
    };
    if parent.is_none() {
        letter.refuse_reply_options()?;
    }
    Ok(parent)
}

fn carry_threading(letter: &mut Letter, old: &Message) {
    let (in_reply_to, mut references) = (old.ids("In-Reply-To"), old.ids("References"));
    if references.is_empty() {
        references.clone_from(&in_reply_to);
    }
    if references.is_empty() {
        return;
    }
    letter.mail.threading = Some(Threading { thread_id: old.thread_id.clone(), in_reply_to, references });
    letter.warnings.push("Draft reply headers preserved. Pass clear_reply_context to drop them.".into());
}

fn warn_of_dropped(letter: &mut Letter, old: &Message, changes: &[Change]) {
    for ((list, header), change) in LISTS.into_iter().zip(changes) {
        let mut dropped = old.addresses(header);
        dropped.retain(|before| !letter.mail.recipients().any(|now| now.is(&before.email)));
        if *change == Change::Replace && letter.mail.list(list).is_empty() && !dropped.is_empty() {
            let held = address::emails(&dropped).join(", ");
            letter.warnings.push(format!("{header} was cleared because it was omitted. It held: \"{held}\""));
        }
    }
}

/// Gives Google's `Draft`.
pub(super) fn store(mail: &mut Outgoing, request: Request<'static>) -> Result<Value> {
    // Gmail's web page hard-wraps a plain-only draft when the user sends it.
    if mail.html.is_none() {
        mail.html = mail.text.as_deref().map(html::of_text);
    }
    mail.submit(request, |message| json!({"message": message}))
}

fn save(Letter { mut mail, target, warnings, .. }: Letter, request: Request<'static>) -> Result<Reply> {
    let draft = store(&mut mail, request)?;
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
