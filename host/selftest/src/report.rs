//! What a run found. Nothing in it comes from the account or from Google, but for the codes of errors.

use gatehouse_base::Failure;
use serde::Serialize;
use serde_json::{Value, json};

/// From the least telling to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Skipped,
    Ok,
    Failed,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["skipped", "ok", "failed"][self as usize]
    }
}

#[derive(Serialize)]
pub struct Line {
    /// A tool, or `sign-in`, `undo` or `cleanup`.
    pub tool: String,
    pub outcome: Outcome,
    pub cause: String,
}

#[derive(Default)]
pub struct Report {
    pub lines: Vec<Line>,
    /// What the user should know, though it is no difference.
    pub notes: Vec<String>,
    /// Whether a sign-in with more scopes would help.
    pub needs_sign_in: bool,
}

impl Report {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.lines.iter().filter(|line| line.outcome == outcome).count()
    }

    pub(crate) fn add(&mut self, tool: &str, outcome: Outcome, cause: &str) {
        self.needs_sign_in |=
            ["auth_", "insufficientPermissions", "SCOPE"].iter().any(|code| cause.contains(code));
        self.lines.push(Line { tool: tool.to_owned(), outcome, cause: cause.to_owned() });
    }

    /// Leaves one line for each of `names`, with the most telling outcome of its steps.
    pub(crate) fn summarise<'a>(&mut self, names: impl Iterator<Item = &'a str>, untried: &str) {
        let summary = |name: &str| {
            let lines = || self.lines.iter().filter(|line| line.tool == name);
            let outcome = lines().map(|line| line.outcome).max().unwrap_or(Outcome::Skipped);
            let mut causes = Vec::new();
            for line in lines().filter(|line| line.outcome == outcome) {
                if !causes.contains(&line.cause.as_str()) {
                    causes.push(line.cause.as_str());
                }
            }
            let cause = if causes.is_empty() { untried.to_owned() } else { causes.join("; ") };
            Line { tool: name.to_owned(), outcome, cause }
        };
        self.lines = names.map(summary).collect();
    }
}

/// The codes in a result's `error`. Its messages can name people and files, and so could a reason that is no one word.
pub fn codes(error: &Value) -> String {
    let is_word =
        |word: &&str| word.len() <= 40 && word.chars().all(|it| it.is_ascii_alphabetic() || it == '_');
    let word = |key: &str| error[key].as_str().filter(is_word).map(str::to_owned);
    let codes =
        [word("category"), error["http_status"].as_u64().map(|it| it.to_string()), word("upstream_reason")];
    codes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn codes_of(failure: &Failure) -> String {
    let (category, status, reason) = (&failure.category, failure.http_status, &failure.upstream_reason);
    codes(&json!({"category": category, "http_status": status, "upstream_reason": reason}))
}
