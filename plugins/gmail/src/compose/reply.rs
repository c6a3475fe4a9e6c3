//! What a reply or a forward takes from the original.

use std::collections::HashSet;

use gatehouse_mail::{SHOWN_HEADERS, html};
use gatehouse_sdk::value::take_items;
use gatehouse_sdk::{Error, Request, Result, Value, args};

use super::mime::{Outgoing, Threading};
use super::senders::Senders;
use crate::message::Message;
use crate::message::address::Mailbox;
use crate::{api, link};

/// What the caller named to reply to.
pub enum Target {
    Message(String),
    Thread(String),
}

impl Target {
    pub fn of(message_id: &Option<String>, thread_id: &Option<String>) -> Result<Option<Self>> {
        Ok(match (args::given(message_id), args::given(thread_id)) {
            (Some(_), Some(_)) => {
                return Err(Error::usage("use only one of --reply-to-message-id or --thread-id")
                    .with_hint("reply_to_message_id alone also sets the thread."));
            }
            (Some(id), None) => Some(Self::Message(link::id(id)?)),
            (None, Some(id)) => Some(Self::Thread(link::id(id)?)),
            (None, None) => None,
        })
    }

    pub fn request(&self, with_body: bool) -> Request<'static> {
        let format = if with_body { "full" } else { "metadata" };
        match self {
            Self::Message(id) => api::get_message(id, format),
            Self::Thread(id) => api::get_thread(id, format),
        }
    }

    /// The message to reply to, from the answer to [`Self::request`].
    pub fn parent(&self, answer: Value) -> Result<Message> {
        let candidates = match self {
            Self::Message(_) => without_drafts(&[answer])?,
            Self::Thread(_) => sent_or_received(answer)?,
        };
        newest(candidates).ok_or_else(|| {
            Error::failed("cannot reply to an unsent message").with_hint(
                "It is a draft. Change it with gmail_update_draft, or reply to the message before it.",
            )
        })
    }
}

/// A thread's messages other than drafts, oldest first.
pub fn sent_or_received(mut thread: Value) -> Result<Vec<Message>> {
    without_drafts(&take_items(&mut thread, "messages"))
}

/// The last message that the conversation shows, which leaves out Trash and Spam unless it is all there.
pub fn newest(mut messages: Vec<Message>) -> Option<Message> {
    let is_shown = |message: &Message| !message.has_label("TRASH") && !message.has_label("SPAM");
    if messages.iter().any(is_shown) {
        messages.retain(is_shown);
    }
    messages.pop()
}

fn without_drafts(resources: &[Value]) -> Result<Vec<Message>> {
    let mut messages = resources.iter().map(Message::of).collect::<Result<Vec<_>>>()?;
    messages.retain(|message| !message.has_label("DRAFT"));
    Ok(messages)
}

pub fn threading(parent: &Message) -> Result<Threading> {
    let id = parent.ids("Message-ID").into_iter().next().ok_or_else(|| {
        Error::failed("the original has no Message-ID header")
            .with_hint("Write a new message instead of a reply.")
    })?;
    let mut references = parent.ids("References");
    if references.is_empty() {
        references = parent.ids("In-Reply-To");
    }
    references.retain(|other| *other != id);
    references.push(id.clone());
    Ok(Threading { thread_id: parent.thread_id.clone(), in_reply_to: vec![id], references })
}

/// Whether two subjects are the same but for their `Re:` and `Fwd:`.
pub fn same_topic(one: &str, other: &str) -> bool {
    let topic = |subject: &str| {
        let spaced = subject.to_lowercase().replace(':', ": ");
        let words = spaced.split_whitespace().skip_while(|word| matches!(*word, "re:" | "fw:" | "fwd:"));
        words.collect::<Vec<_>>().join(" ")
    };
    topic(one) == topic(other)
}

/// Fills To, and for `all` also Cc, where the caller gave none.
pub fn fill_recipients(mail: &mut Outgoing, parent: &Message, senders: &Senders, all: bool) {
    let (from, reply_to, to) =
        (parent.addresses("From"), parent.addresses("Reply-To"), parent.addresses("To"));
    // A web form can put the user's own address in From, and the visitor's in Reply-To.
    let from_self = !from.is_empty() && from.iter().all(|sender| senders.includes(sender));
    let is_own = parent.has_label("SENT") || (from_self && reply_to.is_empty());
    let writer = if reply_to.is_empty() { from } else { reply_to };
    let author = if is_own { to.clone() } else { writer };

    let mut seen: HashSet<String> = mail.recipients().map(|given| given.email.to_lowercase()).collect();
    let mut others = |list: Vec<Mailbox>| -> Vec<Mailbox> {
        list.into_iter()
            .filter(|one| !senders.includes(one) && seen.insert(one.email.to_lowercase()))
            .collect()
    };
    if mail.to.is_empty() {
        mail.to = others([author.clone(), if all { to } else { Vec::new() }].concat());
    }
    if all && mail.cc.is_empty() {
        mail.cc = others(parent.addresses("Cc"));
    }
    // A note to oneself is answered to oneself.
    if mail.recipients().next().is_none() {
        mail.to = author;
    }
}

pub fn quote(mail: &mut Outgoing, parent: &Message) {
    let lead = format!("On {}, {} wrote:", parent.header("Date"), parent.header("From"));
    let original = parent.body().visible(true).text;
    let quoted: Vec<_> = original.lines().map(|line| format!("> {line}")).collect();
    let markup = format!(
        "{}<blockquote class=\"gmail_quote\" style=\"margin:0 0 0 .8ex;border-left:1px solid #ccc;\
         padding-left:1ex\">{}</blockquote>",
        html::of_text(&lead),
        markup(parent, &original, true)
    );
    append(mail, &format!("{lead}\n{}", quoted.join("\n")), &markup);
}

/// Puts the original below the note, under its own headers.
pub fn enclose(mail: &mut Outgoing, original: &Message, with_pictures: bool) {
    let headers = SHOWN_HEADERS.map(|name| (name, original.header(name)));
    let lines = headers
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("\n{name}: {value}"));
    let lead = format!("---------- Forwarded message ---------{}", lines.collect::<String>());
    let text = original.body().visible(true).text;
    append(
        mail,
        &format!("{lead}\n\n{text}"),
        &format!("{}<br>{}", html::of_text(&lead), markup(original, &text, with_pictures)),
    );
}

fn markup(original: &Message, text: &str, with_pictures: bool) -> String {
    original
        .body()
        .html()
        .map_or_else(|| html::of_text(text), |source| html::quotable(&source, with_pictures))
}

fn append(mail: &mut Outgoing, text: &str, markup: &str) {
    let own = mail.html.take().unwrap_or_else(|| html::of_text(mail.text.as_deref().unwrap_or_default()));
    mail.html = Some(format!("{own}<br><div class=\"gmail_quote\">{markup}</div>"));
    mail.text = mail.text.take().map(|own| format!("{}\n\n{text}", own.trim_end()));
}

/// The subject of a reply to mail with this one.
pub fn subject(original: &str) -> String {
    let original = original.trim();
    let has_prefix = original.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("re:"));
    if has_prefix { original.to_owned() } else { format!("Re: {original}").trim_end().to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_and_case_do_not_change_the_topic() {
        assert!(same_topic("RE: Fwd:plan: A", "Plan: A"));
        assert!(!same_topic("Re: Plan B", "Plan A"));
    }
}
