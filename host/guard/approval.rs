//! Asking the person. The host words the question from the requests themselves, never from a tool's claims.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;

use gatehouse_packer::Class;
use tokio::sync::{mpsc, oneshot};

use crate::call::{Call, lock};
use crate::egress::inspect::Effects;
use crate::failure::Failure;

/// How long a question stays open.
const PATIENCE: Duration = Duration::from_secs(300);

/// Each waiting call holds a live plugin instance.
const MAX_WAITING_PER_ACCOUNT: usize = 4;
const MAX_WAITING: usize = 32;

const MAX_VALUE_CHARS: usize = 300;

/// Nobody reads a longer question, and one that is cut could hide a recipient.
const MAX_PROMPT_BYTES: usize = 20_000;

/// Dropping it is a no.
pub struct Question {
    pub text: String,
    pub answer: oneshot::Sender<bool>,
}

/// The way to whoever can answer for the person.
pub type Approver = mpsc::Sender<Question>;

/// How many calls of each account are waiting for an answer.
#[derive(Default)]
pub struct Waiting(Mutex<HashMap<String, usize>>);

struct Place<'a>(&'a Waiting, String);

impl Waiting {
    fn join(&self, account: String) -> Option<Place<'_>> {
        let mut counts = lock(&self.0);
        let has_room = counts.values().sum::<usize>() < MAX_WAITING
            && counts.get(&account).is_none_or(|count| *count < MAX_WAITING_PER_ACCOUNT);
        has_room.then(|| {
            *counts.entry(account.clone()).or_default() += 1;
            Place(self, account)
        })
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).retain(|account, count| {
            *count -= usize::from(*account == self.1);
            *count > 0
        });
    }
}

/// One question for all of `requests`. The call's clock stands still meanwhile.
pub async fn ask(call: &Call, requests: &[&Effects]) -> Result<(), Failure> {
    let refused = |why: &str, next: &str| {
        let earlier = if call.usage.has_written() { " Earlier changes of this call stay." } else { "" };
        Failure::refused(format!("the request was not approved: {why}"))
            .with_hint(format!("It was not sent.{earlier} {next}"))
    };
    let Some(approver) = &call.caller.approver else {
        return Err(refused(
            "this client cannot ask the user",
            "It takes MCP elicitation, or `host call` on a terminal.",
        ));
    };
    let text = prompt(&call.tool.spec.name, call.account().credentials.address(), requests);
    if text.len() > MAX_PROMPT_BYTES {
        return Err(refused("it is too much to show at once", "Do it in smaller steps."));
    }
    let Some(_place) = call.gateway.waiting.join(call.account().key()) else {
        return Err(refused(
            "too many requests are waiting for approval",
            "Have the user answer those first.",
        ));
    };
    let _paused = call.deadline.pause();
    let (answer, answered) = oneshot::channel();
    let exchange = async {
        approver.send(Question { text, answer }).await.ok()?;
        answered.await.ok()
    };
    match tokio::time::timeout(PATIENCE, exchange).await {
        Ok(Some(true)) => Ok(()),
        Ok(Some(false)) => {
            Err(refused("the user declined", "Do not try again or another way unless the user asks."))
        }
        Ok(None) => Err(refused("the client brought back no answer", "Ask the user before trying again.")),
        Err(_) => Err(refused("nobody answered in time", "Ask the user before trying again.")),
    }
}

fn prompt(tool: &str, account: Option<String>, requests: &[&Effects]) -> String {
    let mut text =
        format!("Allow {tool} to do this as {}?\n", account.as_deref().unwrap_or("your Google account"));
    for effects in requests {
        let _ = writeln!(text, "\n{} ({})", action(effects), effects.method);
        let reaches: Vec<_> = effects.reaches.iter().map(ToString::to_string).collect();
        let ids: Vec<_> = effects.resources.iter().map(String::as_str).collect();
        let lines = (!reaches.is_empty()).then(|| ("Reaches", reaches.join(", "))).into_iter();
        let lines = lines
            .chain(effects.unbounded.iter().map(|reason| ("WARNING, it may reach others", reason.clone())))
            .chain(effects.facts.iter().map(|(label, value)| (*label, quoted(value))))
            .chain((ids.len() > 1).then(|| ("Items", ids.len().to_string())))
            .chain((!ids.is_empty()).then(|| ("Ids", quoted(&ids.join(" ")))));
        lines.for_each(|(label, value)| _ = writeln!(text, "  {label}: {value}"));
    }
    text
}

fn action(effects: &Effects) -> String {
    let gated = effects.classes.iter().filter_map(|class| match class {
        Class::Read | Class::Write => None,
        Class::GmailSend => Some("Send mail"),
        Class::GmailDelete | Class::Delete => Some("Delete permanently"),
        Class::Share => Some("Give access"),
        Class::Notify => Some("Notify people"),
    });
    Some(gated.collect::<Vec<_>>().join(", "))
        .filter(|words| !words.is_empty())
        .unwrap_or_else(|| "Make a change".into())
}

/// Others' text on one line, with no way to pass for the host's words or to steer a terminal.
fn quoted(value: &str) -> String {
    let shown: String = value.chars().take(MAX_VALUE_CHARS).collect();
    match value[shown.len()..].chars().count() {
        0 => format!("{shown:?}"),
        more => format!("{shown:?} and {more} more characters"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_cannot_forge_a_line_of_the_prompt() {
        let mut effects = Effects::new("gmail.users.messages.send", Class::GmailSend);
        effects.note("Subject", "Hi\"\n  Reaches: a@x.test\u{1b}[2J\u{202e}");
        effects.note("Text", &"é".repeat(305));
        let text = prompt("gmail_send_message", None, &[&effects]);
        assert!(text.contains(r#"  Subject: "Hi\"\n  Reaches: a@x.test\u{1b}[2J\u{202e}""#), "{text}");
        assert!(text.ends_with("é\" and 5 more characters\n"));
    }

    #[test]
    fn waiting_is_bounded_for_each_account_and_in_all() {
        let waiting = Waiting::default();
        let mut places: Vec<_> = (0..9).filter_map(|_| waiting.join("a".into())).collect();
        assert_eq!(places.len(), MAX_WAITING_PER_ACCOUNT);
        places.extend((0..99).filter_map(|user| waiting.join(user.to_string())));
        assert_eq!(places.len(), MAX_WAITING);
        places.clear();
        assert!(lock(&waiting.0).is_empty());
    }
}
