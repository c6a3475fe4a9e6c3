//! `gatehouse selftest`: real tools against the user's own account, with a report that is safe to share.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use gatehouse_base::with_program_name;
use gatehouse_policy::Maintenance;
use gatehouse_selftest::{Level, Line, Outcome};
use serde_json::json;

use super::launch::Launch;
use super::signals;
use super::terminal::{print, table};
use crate::config::Flags;

const GATES: &str = "--allow-gmail-send --allow-gmail-delete --allow-share --allow-delete --allow-notify";

#[derive(clap::Args)]
#[group(skip)]
pub struct Command {
    /// Also create, check and remove a draft, a document, a spreadsheet and an event
    #[arg(long)]
    write: bool,
    /// Try nearly every tool, and undo, on scratch items. It mails nobody but you
    #[arg(long)]
    all: bool,
}

impl Command {
    /// Opens what the test needs and no more. A configured policy is still the ceiling.
    pub fn permit(&self, flags: &mut Flags) {
        let (policy, writes) = (&mut flags.policy, self.write || self.all);
        [policy.allow_write, policy.allow_gmail_delete, policy.allow_delete, policy.force] = [writes; 4];
        [policy.allow_gmail_send, policy.allow_share, policy.allow_notify] = [self.all; 3];
        // It reads each whole result.
        (flags.lean, flags.results_only, flags.select) = (false, false, Vec::new());
        if self.all {
            flags.file_maintenance_tools.get_or_insert(Maintenance::Full);
            // A call may have to outlast a quota that is counted by the minute.
            flags.timeout_seconds = flags.timeout_seconds.saturating_mul(2);
        }
    }

    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let (gateway, stopping) = (launch.gateway()?, signals::stop()?);
        let account = launch.accounts(&gateway, false)?.first().clone();
        let level = if self.all {
            Level::All
        } else if self.write {
            Level::Write
        } else {
            Level::Read
        };
        // A closed terminal must not stop the cleanup.
        let say = |text: &str| _ = writeln!(io::stderr(), "{}", with_program_name(text));
        let announce = |service: &str| {
            if self.all {
                say(&format!("Trying the tools of {service}..."));
            }
        };
        let report = gatehouse_selftest::run(gateway, account, level, &stopping, announce).await?;
        let [ok, failed, skipped] =
            [Outcome::Ok, Outcome::Failed, Outcome::Skipped].map(|it| report.count(it));
        let passed = ok > 0 && failed == 0 && !stopping.is_cancelled();
        let program = format!("Gatehouse {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        if launch.flags.wants_json() {
            print(format_args!(
                "{:#}",
                json!({"program": program, "passed": passed, "steps": report.lines})
            ))?;
        } else if self.all {
            print(report.lines.iter().map(sentence).collect::<Vec<_>>().join("\n"))?;
            say(&format!("{program}: {ok} as in the emulator, {failed} different, {skipped} not tried."));
        } else {
            let rows = report.lines.iter().map(|line| [&line.tool, line.outcome.name(), &line.cause]);
            print(format_args!("{program}\n{}", table(rows)))?;
        }
        for note in &report.notes {
            say(&format!("Note: {note}. Its title starts with \"Gatehouse selftest\"."));
        }
        if report.needs_sign_in {
            let mut login = vec!["gatehouse auth login".to_owned()];
            login.extend((level != Level::Read).then(|| "--allow-write".to_owned()));
            login.extend(self.all.then(|| GATES.to_owned()));
            login.extend(launch.settings.with.iter().map(|service| format!("--with {service}")));
            say(&format!("`{}` gives the scopes that this needs.", login.join(" ")));
        } else if failed > 0 {
            say("`gatehouse auth doctor --check` explains a problem with the sign-in or with an API.");
        }
        Ok(if stopping.is_cancelled() { 130.into() } else { u8::from(!passed).into() })
    }
}

fn sentence(Line { tool, outcome, cause }: &Line) -> String {
    match outcome {
        Outcome::Ok => format!("{tool} ok"),
        Outcome::Failed => format!("{tool} differs: {cause}"),
        Outcome::Skipped => format!("{tool} skipped: {cause}"),
    }
}
