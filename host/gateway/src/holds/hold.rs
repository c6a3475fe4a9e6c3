//! What is stored of a held call.

use std::collections::BTreeMap;

use gatehouse_base::with_program_name;
use gatehouse_google::Description;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::frozen::Frozen;
use crate::approval;

pub const VERSION: u32 = 1;

/// How long a hold waits, in seconds.
pub const LIFETIME: i64 = 86_400;

/// After so many seconds, the process that claimed a hold is taken to have died.
const SENDING_LIMIT: i64 = 3600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Waiting,
    /// Approved, and on its way.
    Sending,
    Done,
    /// Approved, but Google or the policy refused it.
    Failed,
    /// Approved and sent, but no answer came.
    Unknown,
    Denied,
    Expired,
}

/// A held call without its content. Times are in Unix seconds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hold {
    pub version: u32,
    pub id: String,
    /// Goes up with each change.
    pub revision: i64,
    pub state: State,
    /// Whose it is, as the credentials or Google say.
    pub account: Option<String>,
    pub client: Option<String>,
    pub tool: String,
    pub created: i64,
    pub expires: i64,
    /// When its state last changed.
    pub changed: i64,
    /// What each request would do.
    pub titles: Vec<String>,
    /// Why it was held.
    pub reasons: Vec<String>,
    pub reaches: Vec<String>,
    /// What became of it, in a sentence.
    pub outcome: Option<String>,
    /// The ids of what its requests made.
    pub made: Vec<String>,
    /// The same for a call that is repeated.
    pub key: String,
    /// The SHA-256 and size of its content.
    pub digest: String,
    pub bytes: usize,
    /// Whether its server keeps an audit log.
    pub audited: bool,
}

/// How the server that held a call was started, less its secrets. Its rules apply again when the call is approved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    /// Whether its command was `gatehouse mcp`.
    pub gog_form: bool,
    /// Which of its sign-ins made the call.
    pub account: Option<String>,
}

/// It is deleted once the hold is answered or has expired.
#[derive(Default, Serialize, Deserialize)]
pub struct Content {
    /// That of its hold, so that no two have one digest.
    pub id: String,
    pub origin: Origin,
    pub requests: Vec<Frozen>,
    pub shown: Vec<Description>,
}

/// A hold with all that would leave.
pub struct Review {
    pub hold: Hold,
    /// Empty unless it waits.
    pub requests: Vec<Description>,
    pub origin: Origin,
    pub(crate) frozen: Vec<Frozen>,
}

/// What came of a yes or a no.
pub enum Answered {
    /// This answer settled it.
    Now(Hold),
    /// It would now reach other people, or its target has changed. Nothing was sent, and it waits again.
    Changed(Hold),
    /// Another answer came first, or it has expired. This one did nothing.
    Already(Hold),
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Sending => "sending",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Denied => "denied",
            Self::Expired => "expired",
        }
    }
}

impl Hold {
    /// Whether its content is still needed, and a repeated call is the same call.
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Waiting | State::Sending)
    }

    /// Its next revision.
    pub(crate) fn then(&self, state: State, outcome: Option<String>) -> Self {
        Self {
            revision: self.revision + 1,
            state,
            outcome,
            changed: Timestamp::now().as_second(),
            ..self.clone()
        }
    }

    /// Its next revision, if time alone has brought one about.
    pub(crate) fn lapsed(&self, now: i64) -> Option<Self> {
        let (state, outcome) = match self.state {
            State::Waiting if now >= self.expires => {
                (State::Expired, "Nobody answered within a day, so it was not sent.")
            }
            State::Sending if now >= self.changed + SENDING_LIMIT => {
                (State::Unknown, "The process that was sending it stopped. Check whether it took effect.")
            }
            _ => return None,
        };
        Some(self.then(state, Some(outcome.to_owned())))
    }

    /// Takes on `content`, and gives that as it is stored.
    pub(crate) fn fill(&mut self, reasons: Vec<String>, content: &Content) -> String {
        let text = serde_json::to_string(content).expect("our own types serialise");
        let mut reaches: Vec<_> = content.shown.iter().flat_map(|shown| shown.reaches.clone()).collect();
        reaches.sort();
        reaches.dedup();
        self.titles = content.shown.iter().map(|shown| shown.title.clone()).collect();
        (self.reasons, self.reaches) = (reasons, reaches);
        (self.digest, self.bytes) = (gatehouse_packer::digest(text.as_bytes()), text.len());
        text
    }
}

impl Review {
    /// The whole question, as plain text that is safe to print.
    pub fn question(&self) -> String {
        let text = approval::question(
            &self.hold.tool,
            self.hold.account.as_deref(),
            &self.hold.reasons,
            &self.requests,
        );
        if self.requests.iter().all(|request| request.files.is_empty()) {
            return text;
        }
        text + &with_program_name(
            "With `gatehouse review` you can save the files that are not shown, and look at them.\n",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_that_is_never_concluded_becomes_unknown_and_never_waits_again() {
        let hold = Hold { state: State::Sending, expires: 10, ..Hold::default() };
        assert!(hold.lapsed(SENDING_LIMIT - 1).is_none());
        assert_eq!(hold.lapsed(SENDING_LIMIT).unwrap().state, State::Unknown);
    }
}
