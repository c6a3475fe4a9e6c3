//! Which of the named messages exist. Gmail's batch methods pass over unknown ids without a word.

use std::collections::HashSet;

use gatehouse_sdk::value::{take_items, text};
use gatehouse_sdk::{Error, Reply, Request, Result, Value, fetch_all, paging};

use crate::api;

/// So many ids cost one batch, and about as much time as a page of the mailbox's ids.
const BATCH: usize = 25;

#[derive(Default)]
pub struct Existing {
    pub found: Vec<String>,
    missing: Vec<String>,
    /// Those that Gmail gave no answer about.
    unconfirmed: Vec<String>,
}

impl Existing {
    pub fn among(ids: &[String]) -> Self {
        let unlisted = unlisted(ids);
        let request = |id: &&str| api::get_message(id, "minimal").param("fields", "id");
        let asked: Vec<&str> = ids.iter().map(String::as_str).filter(|id| unlisted.contains(id)).collect();
        let mut answers = fetch_all(asked.iter().map(request)).into_iter();
        let mut existing = Self::default();
        for id in ids {
            let error =
                if unlisted.contains(id.as_str()) { answers.next().and_then(Result::err) } else { None };
            let list = match error {
                None => &mut existing.found,
                Some(error) if error.status() == Some(404) => &mut existing.missing,
                Some(_) => &mut existing.unconfirmed,
            };
            list.push(id.clone());
        }
        existing
    }

    /// `result` with the count of the messages that were found, and the ids of the others.
    pub fn report(self, mut result: Value) -> Result<Reply> {
        if self.found.is_empty() && self.unconfirmed.is_empty() {
            return Err(Error::not_found("no message has any of these ids, so nothing was changed")
                .with_hint("Find the ids with gmail_search. For a thread's id use gmail_modify_thread."));
        }
        result["count"] = self.found.len().into();
        let mut warnings = Vec::new();
        for (key, ids, meaning) in [
            ("notFound", self.missing, "name no message, so nothing was done for them"),
            (
                "unconfirmed",
                self.unconfirmed,
                "were sent to Gmail but could not be looked up, and are not counted",
            ),
        ] {
            if !ids.is_empty() {
                warnings.push(format!("The ids in {key} {meaning}."));
                result[key] = ids.into();
            }
        }
        Ok(Reply::new(result).warn(warnings))
    }
}

/// The ids that are not among the mailbox's newest. Listing 500 costs less quota than getting a few.
fn unlisted(ids: &[String]) -> HashSet<&str> {
    let mut unlisted: HashSet<&str> = ids.iter().map(String::as_str).collect();
    let request = Request::google("gmail.users.messages.list")
        .param("includeSpamTrash", true)
        .param("maxResults", 500)
        .param("fields", "nextPageToken,messages(id)");
    let (mut answers, mut pages) = (paging::answers(request), 0);
    while unlisted.len() > BATCH * (pages + 1) {
        // The ids that a failed page would have held are asked for one by one.
        let Some(Ok(mut page)) = answers.next() else { break };
        for message in take_items(&mut page, "messages") {
            unlisted.remove(text(&message["id"]));
        }
        pages += 1;
    }
    unlisted
}
