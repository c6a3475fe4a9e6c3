//! `gatehouse changes` and `gatehouse undo`.

use std::mem::take;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use gatehouse_gateway::undo::{History, Readmission, Report, Selection, text};
use gatehouse_gateway::{Account, Gateway};
use gatehouse_packer::Class;
use jiff::Timestamp;
use serde_json::json;

use super::audit::time;
use super::launch::Launch;
use super::team;
use super::terminal::{confirm, print};

#[derive(clap::Args)]
#[group(skip)]
pub struct Choice {
    /// Changes, by the ids that `gatehouse changes` lists
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// The changes of one run, as `changes` lists it: one server process, or one session over HTTP
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// From this time on: 30m, 2h or 7d ago, a UTC date, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// On a team server, the changes of this user
    #[arg(long, value_name = "EMAIL")]
    user: Option<String>,
}

#[derive(clap::Args)]
pub struct Changes {
    #[command(flatten)]
    choice: Choice,
    /// Delete all records of changes, or those of --user. Those changes can no longer be undone
    #[arg(long, conflicts_with_all = ["ids", "run", "since"])]
    purge: bool,
}

#[derive(clap::Args)]
#[command(
    after_help = "--yes skips the question. Giving someone back access or an invitation is asked about \
                  separately; --allow-share and --allow-notify agree to those in advance."
)]
pub struct Undo {
    #[command(flatten)]
    choice: Choice,
    #[arg(skip)]
    readmits: Vec<Class>,
}

impl Choice {
    fn selection(&self) -> Selection {
        Selection { ids: self.ids.clone(), run: self.run.clone(), since: self.since }
    }

    async fn account(&self, launch: &Launch, gateway: &Gateway) -> Result<Arc<Account>> {
        if let Some(user) = &self.user {
            return team::member(launch, gateway, user).await;
        }
        let accounts = launch.accounts(gateway, false)?;
        ensure!(
            accounts.iter().count() == 1,
            "each account has a journal of its own; choose one with --account"
        );
        let account = accounts.first();
        if !(account.credentials.is_signed_out() && team::exists(&launch.settings)) {
            return Ok(account.clone());
        }
        match &launch.settings.account {
            Some(user) => team::member(launch, gateway, user).await,
            None => bail!("on a team server each user has a journal; choose one with --user EMAIL"),
        }
    }

    async fn history(&self, launch: &Launch, gateway: Arc<Gateway>) -> Result<History> {
        let account = self.account(launch, &gateway).await?;
        let history = History::open(gateway, account).await?;
        if history.unreadable > 0 {
            eprintln!(
                "{} records are left out, since no key opens them. Use the keyring, password or storage key that \
                 the server had.",
                history.unreadable
            );
        }
        Ok(history)
    }
}

impl Changes {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let gateway = launch.gateway()?;
        if self.purge {
            return self.purge(launch, &gateway).await;
        }
        let history = self.choice.history(launch, gateway).await?;
        let mut changes = Vec::new();
        for change in history.select(&self.choice.selection())? {
            changes.push(history.describe(&change, !self.choice.ids.is_empty()).await);
        }
        if launch.flags.wants_json() {
            let runs = text::runs(&changes).into_iter().map(|run| {
                let ids: Vec<_> = run.iter().map(|change| &change.id).collect();
                json!({"id": run[0].run, "client": run[0].client, "time": run[0].time, "changes": ids})
            });
            return print(format_args!(
                "{:#}",
                json!({"runs": runs.collect::<Vec<_>>(), "changes": changes})
            ));
        }
        if changes.is_empty() { print("No changes are on record.") } else { print(text::listing(&changes)) }
    }

    async fn purge(&self, launch: &Launch, gateway: &Gateway) -> Result<ExitCode> {
        ensure!(
            !gateway.options.dry_run,
            "--purge has no dry run; `gatehouse changes` lists what it would remove"
        );
        let count = match &self.choice.user {
            Some(user) => team::member(launch, gateway, user).await?.journal.purge().await?,
            None if team::exists(&launch.settings) => {
                let in_team = team::existing_store(&launch.settings).await?.purge_journals().await?;
                in_team + gateway.options.journals.purge().await?
            }
            None => gateway.options.journals.purge().await?,
        };
        match launch.flags.wants_json() {
            true => print(json!({"purged": count})),
            false => print(format_args!("Removed the records of {count} writes.")),
        }
    }
}

impl Undo {
    /// Here the gates say only who may be let back in, so they must not meet the policy for tools.
    pub fn take_gates(&mut self, flags: &mut gatehouse_policy::Flags) {
        let gates =
            [(Class::Share, take(&mut flags.allow_share)), (Class::Notify, take(&mut flags.allow_notify))];
        self.readmits = gates.into_iter().filter_map(|(class, given)| given.then_some(class)).collect();
    }

    /// Exits with 1 unless every change was restored.
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let Choice { ids, run, since, .. } = &self.choice;
        ensure!(
            !ids.is_empty() || run.is_some() || since.is_some(),
            "say what to undo: a change's id, --run ID or --since 10m; `gatehouse changes` lists them"
        );
        let (gateway, flags) = (launch.gateway()?, &launch.flags);
        let is_dry_run = gateway.options.dry_run;
        ensure!(
            is_dry_run || !gateway.rules.is_readonly(),
            "undo is blocked by --readonly; --dry-run shows its plan"
        );
        let mut history = self.choice.history(launch, gateway).await?;
        let plan = history.plan(&self.choice.selection()).await?;
        if is_dry_run || !plan.has_work() {
            let code = show(&plan, is_dry_run, flags.wants_json())?;
            return Ok(if is_dry_run { ExitCode::SUCCESS } else { code });
        }
        eprintln!("Plan, newest first:\n{}", text::report(&plan, true));
        let mut readmission =
            Readmission { classes: self.readmits.iter().copied().collect(), ..Default::default() };
        if !flags.policy.force {
            if flags.no_input || !confirm("Go ahead?")? {
                eprintln!("Nothing was changed. --yes skips the question.");
                return Ok(ExitCode::FAILURE);
            }
            // Whoever gives a flag has said whom they mean to let back in.
            for change in
                plan.changes.iter().filter(|change| self.readmits.is_empty() && !change.readmits.is_empty())
            {
                if confirm(&format!("Also {}?", text::line(&change.readmits.join(", and "))))? {
                    readmission.changes.insert(change.id.clone());
                }
            }
        }
        show(&history.undo(&plan, &readmission).await?, false, flags.wants_json())
    }
}

fn show(report: &Report, is_plan: bool, as_json: bool) -> Result<ExitCode> {
    match as_json {
        true => print(format_args!("{:#}", json!(report)))?,
        false if report.changes.is_empty() => print("Nothing to undo.")?,
        false => print(text::report(report, is_plan))?,
    };
    Ok(if report.all_restored() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
