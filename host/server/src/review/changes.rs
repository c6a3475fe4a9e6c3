//! A run's changes, or one change, with before and after.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::response::Response;
use gatehouse_gateway::undo::{Listed, Selection, State};
use gatehouse_google::Undoable;
use maud::{Markup, html};
use serde::Deserialize;

use super::view::{Problem, count, page, shown, time};
use super::visit::Visit;

const CHANGES_PER_PAGE: usize = 25;

/// Among a run's changes, each write shows this many lines. The change's own page has them all.
const PREVIEWED_LINES: usize = 30;

#[derive(Deserialize)]
pub struct Chosen {
    run: Option<String>,
    change: Option<String>,
    /// How many of the newest changes earlier pages have shown.
    #[serde(default)]
    skip: usize,
}

impl Chosen {
    /// An empty selection would be the whole journal.
    pub fn selection(&self) -> Result<Selection, Problem> {
        if self.run.is_none() && self.change.is_none() {
            return Err(Problem::new(StatusCode::NOT_FOUND, "Not found", "Choose a run or a change."));
        }
        Ok(Selection { ids: self.change.iter().cloned().collect(), run: self.run.clone(), since: None })
    }
}

pub async fn show(
    Extension(visit): Extension<Arc<Visit>>,
    Path(account): Path<usize>,
    Query(chosen): Query<Chosen>,
) -> Result<Response, Problem> {
    let history = visit.history(account).await?;
    let (changes, mut listed) = (history.select(&chosen.selection()?)?, Vec::new());
    for change in changes.iter().rev().skip(chosen.skip).take(CHANGES_PER_PAGE) {
        listed.push(history.describe(change, true).await);
    }
    let (root, seen) = (&visit.root, chosen.skip + listed.len());
    let run = chosen.run.as_ref().filter(|_| chosen.change.is_none());
    let most_lines = if run.is_some() { PREVIEWED_LINES } else { usize::MAX };
    let body = html! {
        @if let Some(run) = run {
            p { "Newest first. " a href={ (root) "/undo/" (account) "?run=" (run) } { "Undo the whole run" } }
        }
        @for change in &listed { (card(root, account, change, most_lines)) }
        @if let Some(run) = run.filter(|_| seen < changes.len()) {
            p { a href={ (root) "/changes/" (account) "?run=" (run) "&skip=" (seen) } { "Older changes" } }
        }
    };
    let title =
        run.map_or("One change".to_owned(), |_| format!("A run of {}", count(changes.len(), "change")));
    Ok(page(root, &title, body))
}

fn card(root: &str, account: usize, change: &Listed, most_lines: usize) -> Markup {
    let is_undo = !change.undoes.is_empty();
    let verdict =
        if change.undoable == Undoable::No { "Cannot be undone" } else { "Cannot be wholly undone" };
    html! { article.card {
        h2 { @if is_undo { "Undo: " } (shown(&change.summary)) }
        p.quiet { (time(change.time.parse().unwrap_or_default())) " · " (shown(&change.tool)) @if let Some(remark) = change.state.remark() { " · " (remark) } }
        @for caveat in &change.caveats { p.notice { (verdict) ": " (shown(caveat)) } }
        @for write in &change.writes {
            @let rows = rows(write.diff.as_deref().unwrap_or_default());
            @if change.writes.len() > 1 { p { (shown(&write.summary)) } }
            @if !rows.is_empty() {
                table { @for (label, text) in rows.iter().take(most_lines) {
                    tr class=(label.to_lowercase()) { th scope="row" { (label) } td { (shown(text)) } }
                } }
            }
            @if rows.len() > most_lines {
                p { a href={ (root) "/changes/" (account) "?change=" (change.id) } { "Show all " (rows.len()) " lines" } }
            }
        }
        @if change.undoable != Undoable::No && change.state != State::Undone {
            p { a href={ (root) "/undo/" (account) "?change=" (change.id) } { "Undo this change" } }
        }
    } }
}

/// Each line of a unified diff, with the side that it belongs to.
fn rows(diff: &str) -> Vec<(&'static str, &str)> {
    let hunks = diff.lines().skip_while(|line| !line.starts_with("@@")).skip(1);
    let rows = hunks.filter_map(|line| match line.split_at_checked(1)? {
        ("-", text) => Some(("Before", text)),
        ("+", text) => Some(("After", text)),
        (" ", text) => Some(("", text)),
        ("@", _) => Some(("", "…")),
        _ => None,
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_looks_like_a_header_is_still_content() {
        let diff = "--- before\n+++ after\n@@ -1,2 +1,2 @@\n same\n--- a\n+@@ b\n@@ -9 +9 @@\n-é\n";
        let expected = [("", "same"), ("Before", "-- a"), ("After", "@@ b"), ("", "…"), ("Before", "é")];
        assert_eq!(rows(diff), expected);
    }
}
