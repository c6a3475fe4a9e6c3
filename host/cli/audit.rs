//! `gatehouse audit`.

use std::collections::{HashMap, VecDeque};
use std::process::ExitCode;

use anyhow::{Context, Result};
use gatehouse_gateway::{Decision, Entry, Log, VERSION};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::launch::Launch;
use super::terminal::{headed, print};

/// The most ids or recipients in one cell of the table.
const MAX_LISTED: usize = 3;

#[derive(clap::Args)]
pub struct Command {
    /// From this time on: 30m, 2h or 7d ago, a UTC date, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
    /// Only this decision
    #[arg(long)]
    decision: Option<Decision>,
    /// Show the latest N entries that match
    #[arg(long, value_name = "N", default_value_t = 100)]
    last: usize,
    /// Only these tools or plugins; --tool NAME means the same
    #[arg(value_name = "TOOL")]
    tools: Vec<String>,
}

impl Command {
    pub fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let log = Log::under(&launch.settings.paths.state);
        let entries =
            self.read(&log, launch).with_context(|| format!("cannot read {}", log.path(0).display()))?;
        if launch.flags.wants_json() {
            let entries: Vec<_> = entries.iter().map(Entry::json).collect();
            return print(format_args!("{:#}", json!({"entries": entries})));
        }
        if entries.is_empty() {
            return print(format_args!("No entries match in {}", log.path(0).display()));
        }
        let heading =
            ["TIME (UTC)", "ACCOUNT", "TOOL", "METHOD", "DECISION", "OUTCOME", "RECIPIENTS", "DETAIL"];
        print(headed(heading, entries.iter().map(row)))
    }

    /// The latest matching entries, each with its outcome.
    fn read(&self, log: &Log, launch: &Launch) -> Result<VecDeque<Entry>> {
        let flags = &launch.flags;
        let tools: Vec<_> = gatehouse_base::entries(&self.tools)
            .chain(gatehouse_base::entries(&flags.policy.allow_tool))
            .collect();
        let (mut entries, mut positions) = (VecDeque::<Entry>::new(), HashMap::<String, usize>::new());
        let (mut dropped, mut unreadable) = (0_usize, 0_usize);
        for line in log.lines()? {
            match serde_json::from_slice::<Entry>(&line?).ok().filter(|entry| entry.version == VERSION) {
                None => unreadable += 1,
                Some(Entry { decision: None, id, outcome, http_status, result_id, .. }) => {
                    if let Some(intent) =
                        positions.get(&id).and_then(|position| entries.get_mut(position - dropped))
                    {
                        (intent.outcome, intent.http_status, intent.result_id) =
                            (outcome, http_status, result_id);
                    }
                }
                Some(mut entry) if self.matches(&entry, &tools, flags.account.as_deref()) => {
                    let was_sent = matches!(entry.decision, Some(Decision::Allowed | Decision::Approved));
                    entry.outcome = was_sent.then(|| "unknown".to_owned());
                    positions.insert(entry.id.clone(), dropped + entries.len());
                    entries.push_back(entry);
                    if entries.len() > self.last {
                        positions.remove(&entries.pop_front().unwrap_or_default().id);
                        dropped += 1;
                    }
                }
                Some(_) => {}
            }
        }
        if dropped > 0 {
            eprintln!("{dropped} earlier entries match too; raise --last to see them.");
        }
        if unreadable > 0 {
            eprintln!("Skipped {unreadable} lines that are damaged or from a newer release.");
        }
        Ok(entries)
    }

    fn matches(&self, entry: &Entry, tools: &[&str], account: Option<&str>) -> bool {
        let time = entry.time.parse().unwrap_or(Timestamp::MIN);
        let is_named =
            |name: &&str| [&entry.tool, &entry.plugin].iter().any(|own| own.as_deref() == Some(*name));
        self.since.is_none_or(|since| time >= since)
            && self.until.is_none_or(|until| time < until)
            && self.decision.is_none_or(|decision| entry.decision == Some(decision))
            && (tools.is_empty() || tools.iter().any(is_named))
            && account.is_none_or(|account| {
                entry.account.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(account))
            })
    }
}

fn row(entry: &Entry) -> [String; 8] {
    let listed = |items: &[String]| match items.len().saturating_sub(MAX_LISTED) {
        0 => items.join(" "),
        more => format!("{} +{more}", items[..MAX_LISTED].join(" ")),
    };
    let made = entry.result_id.iter().filter(|id| !entry.resources.contains(id));
    let ids: Vec<_> = entry.resources.iter().chain(made).cloned().collect();
    [
        entry.time.get(..19).map(|time| time.replace('T', " ")),
        entry.account.clone(),
        entry.tool.clone(),
        entry.method.clone(),
        json!(entry.decision).as_str().map(str::to_owned),
        entry.outcome.clone(),
        Some(listed(&entry.recipients) + if entry.recipients_incomplete { " ?" } else { "" }),
        entry.reason.clone().or_else(|| Some(listed(&ids))),
    ]
    .map(|cell| cell.filter(|cell| !cell.is_empty()).unwrap_or_else(|| "-".to_owned()))
}

pub fn time(text: &str) -> Result<Timestamp> {
    let ago = || {
        let length = match text.strip_suffix('d').and_then(|days| days.parse::<u16>().ok()) {
            Some(days) => SignedDuration::from_hours(24 * i64::from(days)),
            None => text.parse().ok()?,
        };
        Timestamp::now().checked_sub(length).ok()
    };
    let midnight = || TimeZone::UTC.to_timestamp(text.parse().ok()?).ok();
    let time = text.parse().ok().or_else(ago).or_else(midnight);
    time.context("write 30m, 2h, 7d, 2026-03-01 or 2026-03-01T09:00:00Z")
}
