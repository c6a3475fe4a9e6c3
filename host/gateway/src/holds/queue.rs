//! Adding, listing, showing and denying holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gatehouse_base::{Exit, Failure, off_thread, unique_name};
use gatehouse_packer::digest;
use jiff::Timestamp;

use super::desktop;
use super::files::Files;
use super::hold::{Answered, Content, Hold, LIFETIME, Review, State, VERSION};
use super::store::Store;
use crate::audit::{Decision, Entry, Log};

/// What one account may have waiting. Nobody reads more, and a flood must not fill the disk.
const MAX_WAITING: usize = 100;
const MAX_WAITING_BYTES: usize = 256 << 20;

/// How long after its making a hold's outcome can be asked for.
const REMEMBERED: i64 = 7 * LIFETIME;

#[derive(Clone)]
pub struct Holds {
    pub(crate) store: Arc<dyn Store>,
    /// The state directory, whose audit log records a denial.
    state: PathBuf,
    /// The address of a team server's review page. Without one, the person is at this computer.
    pub(crate) review_url: Option<String>,
}

impl Holds {
    pub fn new(store: Arc<dyn Store>, state: &Path, review_url: Option<String>) -> Self {
        Self { store, state: state.to_owned(), review_url }
    }

    /// Those of every server and account that uses this state directory.
    pub fn local(state: &Path) -> Self {
        Self::new(Arc::new(Files(state.join("holds"))), state, None)
    }

    /// Oldest first, in every state. This is also what deletes the content of those that have expired.
    pub async fn list(&self) -> Result<Vec<Hold>, Failure> {
        let (now, mut holds) = (Timestamp::now().as_second(), Vec::new());
        for mut hold in self.store.list().await? {
            if let Some(lapsed) = hold.lapsed(now) {
                self.store.advance(&lapsed, None).await?;
                hold = lapsed;
            }
            if now - hold.created > REMEMBERED && !hold.is_open() {
                self.store.remove(&hold).await?;
            } else {
                holds.push(hold);
            }
        }
        holds.sort_by(|one, other| (one.created, &one.id).cmp(&(other.created, &other.id)));
        Ok(holds)
    }

    pub async fn find(&self, id: &str) -> Result<Hold, Failure> {
        self.list().await?.into_iter().find(|hold| hold.id == id.trim()).ok_or_else(|| Self::missing(id))
    }

    pub(crate) fn missing(id: &str) -> Failure {
        Failure::new(Exit::NotFound, "there is no held call with this id")
            .quoting(id)
            .with_hint("`gatehouse pending` lists those that wait. An outcome is kept for a week.")
    }

    pub async fn review(&self, id: &str) -> Result<Review, Failure> {
        let mut hold = self.find(id).await?;
        let mut content = Content::default();
        while hold.state == State::Waiting {
            let (text, expected) = (self.store.content(&hold).await?, hold.digest.clone());
            let intact = move || {
                let text = text.filter(|text| digest(text.as_bytes()) == expected);
                Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
            };
            if let Some(intact) = off_thread(intact).await? {
                content = intact;
                break;
            }
            // Another process may have answered it between the two reads.
            let seen = std::mem::replace(&mut hold, self.find(id).await?);
            if seen.revision == hold.revision {
                return Err(Failure::internal(format!(
                    "the held call {} is damaged, so it cannot be sent",
                    hold.id
                ))
                .with_hint("Deny it, and have the agent make the call again."));
            }
        }
        Ok(Review { hold, requests: content.shown, origin: content.origin, frozen: content.requests })
    }

    pub async fn deny(&self, id: &str) -> Result<Answered, Failure> {
        loop {
            let hold = self.find(id).await?;
            if hold.state != State::Waiting {
                return Ok(Answered::Already(hold));
            }
            let denied = hold.then(State::Denied, Some("The user denied it, so it was not sent.".to_owned()));
            if self.store.advance(&denied, None).await? {
                self.record_denial(&denied).await;
                return Ok(Answered::Now(denied));
            }
        }
    }

    async fn record_denial(&self, hold: &Hold) {
        if !hold.audited {
            return;
        }
        let entry = Entry {
            account: hold.account.clone(),
            client: hold.client.clone(),
            tool: Some(hold.tool.clone()),
            recipients: hold.reaches.clone(),
            decision: Some(Decision::Declined),
            reason: Some(format!("the user denied the held call {}", hold.id)),
            ..Entry::now(unique_name())
        };
        let log = Log::under(&self.state);
        let append =
            move || Ok(log.append(&entry.json().to_string(), std::time::Duration::from_secs(10)).err());
        if let Ok(Some(error)) = off_thread(append).await {
            tracing::warn!("cannot write the audit log: {error}");
        }
    }

    /// Keeps a call, of which `draft` says who made it. If the same call is open already, that is the answer.
    pub(crate) async fn add(
        &self,
        draft: Hold,
        reasons: Vec<String>,
        mut content: Content,
    ) -> Result<Hold, Failure> {
        let (id, now) = (unique_name(), Timestamp::now().as_second());
        let identities: Vec<_> = content.shown.iter().map(|shown| &shown.identity).collect();
        let key = digest(serde_json::json!([draft.account, draft.tool, identities]).to_string().as_bytes());
        content.id.clone_from(&id);
        let mut hold =
            Hold { version: VERSION, id, key, created: now, changed: now, expires: now + LIFETIME, ..draft };
        let (hold, text) = off_thread(move || {
            let text = hold.fill(reasons, &content);
            Ok((hold, text))
        })
        .await?;

        let mut open = self.open_of(&hold).await?;
        if !open.iter().any(|other| other.key == hold.key) {
            let bytes = open.iter().map(|other| other.bytes).sum::<usize>() + hold.bytes;
            if open.len() >= MAX_WAITING || bytes > MAX_WAITING_BYTES {
                return Err(Failure::refused("the request was not approved: too much is held already")
                    .with_hint("It was not sent. Have the user answer what waits first."));
            }
            if self.store.add(&hold, text).await? {
                if self.review_url.is_none() {
                    desktop::announce().await;
                }
                return Ok(hold);
            }
            open = self.open_of(&hold).await?;
        }
        let raced = || {
            Failure::new(Exit::Retryable, "the same call was answered a moment ago, so this one was not held")
        };
        open.into_iter().find(|other| other.key == hold.key).ok_or_else(raced)
    }

    async fn open_of(&self, hold: &Hold) -> Result<Vec<Hold>, Failure> {
        let mut holds = self.list().await?;
        holds.retain(|other| other.is_open() && other.account == hold.account);
        Ok(holds)
    }
}
