//! Checking an account's fence at the start, and telling the operator what it decides.

use std::time::Duration;

use anyhow::{Result, bail};
use gatehouse_base::{Exit, Failure};
use gatehouse_google::fence::{Area, Entry, Seen};

use crate::account::Account;
use crate::fence::{SurveyParts, Verified};
use crate::gateway::Gateway;

/// How long the start waits for Google. A client gives up on a server that takes much longer.
const PATIENCE: Duration = Duration::from_secs(15);

impl Gateway {
    /// Finds each entry at Google, and the folders where a listing starts and new files go.
    async fn verify_fence(&self, account: &Account, with_homes: bool) -> (Verified, [Option<String>; 2]) {
        let Some(tool) = self.catalog.tools().first() else {
            return (Verified::Names([].into()), [None, None]);
        };
        let (sender, seen) = (self.sender(account, tool, PATIENCE), Seen::default());
        let survey_parts =
            SurveyParts::new(account.policy.fence(), &account.fence, &sender, &self.options.state);
        let survey = survey_parts.survey(&seen);
        let verified = match tokio::time::timeout(PATIENCE, survey.verify()).await {
            Ok(Ok(names)) => Verified::Names(names),
            Ok(Err(refusal)) => {
                refusal.reason.map_or(Verified::Unknown(refusal.failure), Verified::Unmatched)
            }
            Err(_) => Verified::Unknown(Failure::new(Exit::Timeout, "Google did not answer")),
        };
        match verified {
            Verified::Names(_) if with_homes => {
                (verified, [survey.home_folder(false).await, survey.home_folder(true).await])
            }
            _ => (verified, [None, None]),
        }
    }

    /// Stops the start if an entry matches nothing. If Google cannot be asked yet, each request asks first.
    pub async fn admit_fence(&self, account: &Account) -> Result<()> {
        if account.policy.fence().is_empty() {
            return Ok(());
        }
        match self.verify_fence(account, false).await.0 {
            Verified::Names(_) => {}
            Verified::Unmatched(problem) => {
                let whose =
                    account.credentials.address().map(|address| format!(" ({address})")).unwrap_or_default();
                bail!("{problem}{whose}. Correct or remove the entry; `gatehouse config show` checks it.");
            }
            Verified::Unknown(failure) => {
                tracing::warn!(
                    "the fence's entries are not checked yet, and no request passes until they are: {}",
                    failure.message
                );
            }
        }
        Ok(())
    }

    /// Each thing that the account's fence decides, and what it decides of it.
    pub async fn explain_fence(&self, account: &Account) -> Vec<[String; 2]> {
        let fence = account.policy.fence();
        let (verified, [listed, made]) = self.verify_fence(account, true).await;
        let mut rows = Vec::new();
        for (list, entry) in
            fence.lists().flat_map(|list| list.entries.iter().map(move |entry| (list, entry)))
        {
            let meaning = match (entry, &verified) {
                (Entry::Whole(area), _) => format!("all of {}", area.name()),
                (Entry::Created, _) => "what this account's agent has made".to_owned(),
                (_, Verified::Names(names)) => {
                    format!("matches {:?}", names.get(entry).map_or("", String::as_str))
                }
                _ => "not confirmed".to_owned(),
            };
            rows.push([format!("{entry} of {}", list.source), meaning]);
        }
        match verified {
            Verified::Names(_) => {}
            Verified::Unmatched(problem) => rows.push(["error".to_owned(), problem]),
            Verified::Unknown(failure) => rows.push(["not checked".to_owned(), failure.message.clone()]),
        }
        for area in [Area::Drive, Area::Gmail, Area::Calendar] {
            let reading = if fence.hides(area) { "reads are fenced" } else { "reads are open" };
            let state = match (fence.closes(area), fence.freezes(area)) {
                (Some(reason), _) => format!("off: {reason}"),
                (_, Some(reason)) => format!("{reading}; no writes: {reason}"),
                _ if fence.restricts(area) => format!("{reading}; writes are fenced"),
                _ => "not fenced".to_owned(),
            };
            rows.push([area.name().to_owned(), state]);
        }
        rows.extend(listed.map(|folder| ["a listing starts in".to_owned(), format!("folder:{folder}")]));
        rows.extend(made.map(|folder| ["new files go to".to_owned(), format!("folder:{folder}")]));
        let useless = self.catalog.tools().iter().filter(|tool| account.policy.is_fenced_off(tool));
        let useless: Vec<_> = useless.map(|tool| tool.spec.name.as_str()).collect();
        rows.extend((!useless.is_empty()).then(|| ["tools not offered".to_owned(), useless.join(", ")]));
        rows
    }
}
