//! A run from start to finish: the sign-in, earlier runs' leftovers, the scripts and the cleanup.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use gatehouse_files::{FilePolicy, Mode};
use gatehouse_gateway::{Account, Gateway};
use gatehouse_google::scopes;
use gatehouse_policy::{GuardFlags, Guards};
use tokio_util::sync::CancellationToken;

use crate::cleanup::Cleaner;
use crate::ledger::Ledger;
use crate::report::{Outcome, Report, codes_of};
use crate::script;
use crate::steps::Steps;

/// How long an interrupted run waits for the call in flight, whose answer may name a new item.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// A few reads of the user's own items.
    Read,
    /// Also one scratch item for each service.
    Write,
    /// Every tool that can be tried on scratch items.
    All,
}

/// When `stopping` is cancelled, it cleans up and reports what it has. `announce` is told of each service in turn.
pub async fn run(
    gateway: Arc<Gateway>,
    account: Arc<Account>,
    level: Level,
    stopping: &CancellationToken,
    announce: impl Fn(&str),
) -> Result<Report> {
    let (mut report, state) = (Report::default(), &gateway.options.state);
    let address = match level {
        Level::Read => String::new(),
        _ => match stopping.run_until_cancelled(sign_in(&gateway, &account, level)).await {
            Some(Ok(address)) => address,
            Some(Err((cause, needs_sign_in))) => {
                report.add("sign-in", Outcome::Failed, &cause);
                report.needs_sign_in |= needs_sign_in;
                return Ok(report);
            }
            None => return Ok(report),
        },
    };
    let cleaner = Cleaner::new(gateway.clone(), account.clone());
    let mut ledger = None;
    if level != Level::Read {
        for earlier in Ledger::abandoned(state, &address) {
            match earlier {
                Ok(earlier) => clean(&cleaner, earlier, false, &mut report).await,
                Err(error) => {
                    let problem = format!("the record of an earlier run cannot be read: {error}");
                    report.add("cleanup", Outcome::Failed, problem.as_str())
                }
            }
        }
        ledger = Some(Ledger::begin(state, &address).context("cannot write in the state directory")?);
    }
    let tried = async {
        let [fenced, unfenced] = match ledger.as_ref().filter(|_| level == Level::All) {
            Some(ledger) => confine(&account, &address, ledger)?,
            None => [account.clone(), account.clone()],
        };
        let guards = account.policy.guards();
        let has_budgets = !(guards.budgets.is_empty() && guards.item_budgets.is_empty());
        let is_guarded = guards.asks() || guards.limits_reach() || has_budgets || !guards.fence.is_empty();
        let (cleaner, address, ledger, report) = (&cleaner, address.as_str(), ledger.as_mut(), &mut report);
        let mut steps = Steps { cleaner, fenced, unfenced, is_guarded, address, ledger, report, stopping };
        let sections: &[_] = match level {
            Level::Read => &["read"],
            Level::Write => &["read", "write"],
            Level::All => &["all"],
        };
        for (service, text) in script::scripts().filter(|(it, _)| gateway.catalog.switched_off(it).is_none())
        {
            let list: Vec<_> = sections.iter().flat_map(|section| script::steps(text, section)).collect();
            if !list.is_empty() && !stopping.is_cancelled() {
                announce(if service == "host" { "Gatehouse itself" } else { service });
                steps.run(service, list).await.context("cannot write in the state directory")?;
            }
        }
        anyhow::Ok(())
    };
    let overdue = async {
        stopping.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    let tried = tokio::select! { tried = tried => tried, () = overdue => Ok(()) };
    if let Some(ledger) = ledger {
        clean(&cleaner, ledger, true, &mut report).await;
    }
    if level == Level::All {
        report.add("cleanup", Outcome::Ok, "");
        let tools = gateway.catalog.tools().iter().map(|tool| tool.spec.name.as_str());
        let untried =
            if stopping.is_cancelled() { "the run was interrupted" } else { "there is no step for it" };
        report.summarise(tools.chain(["undo", "cleanup"]), untried);
    }
    tried.map(|()| report)
}

/// The account's address as Google gives it, since an `--account` label may be someone else's. Or else why the run
/// cannot begin, and whether signing in would help.
async fn sign_in(gateway: &Gateway, account: &Account, level: Level) -> Result<String, (String, bool)> {
    let access = account.credentials.access(None).await.map_err(|failure| (codes_of(&failure), false))?;
    let address = match account.credentials.source.proven_address() {
        Some(address) => Some(address.to_lowercase()),
        None => gateway.egress.owner_of(&access.token).await,
    };
    if level != Level::All {
        return Ok(address.unwrap_or_else(|| account.credentials.key()));
    }
    // The recipient limit takes the label for the account itself, and so would let that address be reached.
    let label = account.credentials.address().map(|label| label.to_lowercase());
    if label.zip(address.as_ref()).is_some_and(|(label, own)| label.contains('@') && label != *own) {
        return Err(("--account is not the account that the credentials belong to".to_owned(), false));
    }
    // Without every scope, it might make what it cannot remove.
    let missing = account.missing_scopes(&gateway.catalog);
    if !missing.is_empty() {
        return Err((format!("it lacks the scopes {}", scopes::short_list(&missing)), true));
    }
    address.ok_or_else(|| ("Google did not say whose account this is".to_owned(), true))
}

/// The account as it may reach only itself and the run's local files: with `--write-within created`, and without.
fn confine(account: &Account, address: &str, ledger: &Ledger) -> Result<[Arc<Account>; 2]> {
    let (scratch, mode) =
        (ledger.scratch(), if account.policy.file_tools().off { Mode::Off } else { Mode::Roots });
    let files = Arc::new(FilePolicy::new(mode, &[], &scratch.join("files"), Vec::new())?);
    let mut flags = GuardFlags { allow_recipient: vec![address.to_owned()], ..GuardFlags::default() };
    let unfenced = account.confined(&Guards::of_flags(&flags)?, files.clone(), &scratch);
    flags.fence.write_within = vec!["created".to_owned()];
    Ok([account.confined(&Guards::of_flags(&flags)?, files, &scratch), unfenced].map(Arc::new))
}

async fn clean(cleaner: &Cleaner, mut ledger: Ledger, is_this_run: bool, report: &mut Report) {
    let swept = cleaner.sweep(&mut ledger.record, is_this_run).await;
    for problem in swept.problems {
        report.add("cleanup", Outcome::Failed, &problem);
    }
    report.notes.extend(swept.notes);
    ledger.end(!swept.is_open);
}
