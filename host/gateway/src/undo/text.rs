//! Listings and reports for a terminal.

use std::fmt::Write;

use gatehouse_google::{Undoable, visible};

use super::history::grouped;
use super::listing::Listed;
use super::restore::Report;

/// A report names this many parts of each kind. Its JSON has them all.
const MAX_PARTS: usize = 10;

/// The changes of each run, in the order in which the runs began.
pub fn runs(changes: &[Listed]) -> Vec<Vec<&Listed>> {
    grouped(changes, |&change| &change.run)
}

/// With each write's diff, if it has one.
pub fn listing(changes: &[Listed]) -> String {
    let mut text = String::new();
    for run in runs(changes) {
        let Listed { run: id, time, client, .. } = run[0];
        let count = if run.len() == 1 { "1 change".to_owned() } else { format!("{} changes", run.len()) };
        let client = client.as_deref().map(|client| format!(" by {}", line(client))).unwrap_or_default();
        _ = writeln!(text, "Run {id}: {count}{client}, from {} {} UTC", &time[..10], &time[11..19]);
        for change in run {
            write_change(&mut text, change);
        }
        text.push('\n');
    }
    text.trim_end().to_owned()
}

fn write_change(text: &mut String, change: &Listed) {
    let Listed { id, time, summary, .. } = change;
    let undo = if change.tool == "undo" { "undo: " } else { "" };
    let state = change.state.remark().map(|remark| format!("  [{remark}]")).unwrap_or_default();
    _ = writeln!(text, "  {id}  {}  {undo}{}{state}", &time[11..19], line(summary));
    let verdict =
        if change.undoable == Undoable::No { "cannot be undone" } else { "cannot be wholly undone" };
    for caveat in &change.caveats {
        _ = writeln!(text, "      {verdict}: {}", line(caveat));
    }
    for write in &change.writes {
        let Some(diff) = &write.diff else { continue };
        _ = writeln!(text, "\n{} ({})", line(&write.summary), line(&write.method));
        for row in diff.lines() {
            _ = writeln!(text, "{}", line(row));
        }
    }
}

/// What an undo did, or with `is_plan` what it would do.
pub fn report(report: &Report, is_plan: bool) -> String {
    let mut text = String::new();
    for change in &report.changes {
        _ = writeln!(text, "  {}  {:<16}  {}", change.id, change.verdict(is_plan), line(&change.summary));
        for (label, parts) in [
            ("changed since", &change.left[..]),
            ("cannot come back", &change.lost),
            ("skipped, since it lets someone back in", &change.withheld),
            ("lets someone back in", &change.readmits),
            ("error", change.error.as_slice()),
        ] {
            for part in parts.iter().take(MAX_PARTS) {
                _ = writeln!(text, "      {label}: {}", line(part));
            }
            if parts.len() > MAX_PARTS {
                _ = writeln!(text, "      {label}: {} more, which --json lists", parts.len() - MAX_PARTS);
            }
        }
    }
    if report.changes.iter().any(|change| !change.withheld.is_empty()) {
        text.push_str("To let them back in, run it again without --yes, or with --allow-share (access, forwarding) or --allow-notify (guests).\n");
    }
    if let Some(id) = &report.id {
        _ = writeln!(text, "This undo is change {id}.");
    }
    text.trim_end().to_owned()
}

/// One line with its tabs, in which nothing can hide, steer a terminal or turn the text around.
pub fn line(text: &str) -> String {
    text.split('\t').map(visible).collect::<Vec<_>>().join("\t")
}
