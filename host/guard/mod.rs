//! What stands between a permitted write and the wire: recipient limits, approval, budgets and the audit log.
//!
//! A write is [`check`]ed on its own, [`approve`]d with the rest of its list, and then [`send`] lets it go.

mod approval;
pub mod audit;
mod budget;
mod settings;

use std::fs::File;
use std::io;
use std::path::Path;

pub use approval::{Approver, Question, Waiting};
use budget::Charge;
pub use settings::{Flags, Guards};

use crate::call::Call;
use crate::egress::Answer;
use crate::egress::inspect::{Effects, Recipient};
use crate::failure::Failure;
use crate::{policy, private};

/// The most recipients that a refusal names.
const MAX_NAMED: usize = 10;

fn guards(call: &Call) -> &Guards {
    call.account().policy.guards()
}

/// Whether it matters who exactly a request of these classes reaches.
pub fn needs_reach(call: &Call, effects: &Effects) -> bool {
    guards(call).recipients.is_some() || needs_approval(call, effects)
}

/// A dry run sends nothing, so it asks nobody.
pub fn needs_approval(call: &Call, effects: &Effects) -> bool {
    !call.settings().dry_run && !guards(call).confirm.is_disjoint(&effects.classes)
}

/// Holds what a request would really do against the policy.
pub async fn check(call: &Call, effects: &Effects) -> Result<(), Failure> {
    effects.classes.iter().try_for_each(|class| call.account().policy.admit_class(&call.tool, *class))?;
    admit_mail(call, effects)?;
    admit_recipients(call, effects)?;
    // Nobody should be asked about a request that could not go anyway.
    if needs_approval(call, effects) { charge(call, effects, Charge::Check).await } else { Ok(()) }
}

fn admit_mail(call: &Call, effects: &Effects) -> Result<(), Failure> {
    if effects.mails { policy::admit_mail(&call.gateway, call.account(), &call.tool) } else { Ok(()) }
}

fn admit_recipients(call: &Call, effects: &Effects) -> Result<(), Failure> {
    let own = Recipient::address(&call.account().key());
    let is_outside =
        |recipient: &&Recipient| own.as_ref() != Some(recipient) && !guards(call).allows(recipient);
    let outside: Vec<_> = effects.reaches.iter().filter(is_outside).map(ToString::to_string).collect();
    let problem = match effects.unbounded.first() {
        _ if outside.len() > MAX_NAMED => {
            format!(
                "it would reach {} and {} more",
                outside[..MAX_NAMED].join(", "),
                outside.len() - MAX_NAMED
            )
        }
        _ if !outside.is_empty() => format!("it would reach {}", outside.join(", ")),
        Some(reason) if guards(call).recipients.is_some() => {
            format!("its reach cannot be checked, because {reason}")
        }
        _ => return Ok(()),
    };
    Err(Failure::refused(format!("{} is blocked by the recipient limit: {problem}", effects.method)).with_hint(
        "It was not sent. Tell the user rather than trying another way: only they can change --allow-recipient.",
    ))
}

/// Asks once for those of `requests` that need it. A no ends the call, so that a plugin cannot ask until it is a yes.
pub async fn approve(call: &Call, mut requests: Vec<&Effects>) -> Result<(), Failure> {
    requests.retain(|effects| needs_approval(call, effects));
    if requests.is_empty() {
        return Ok(());
    }
    approval::ask(call, &requests).await.inspect_err(|refusal| {
        requests.iter().for_each(|effects| audit::declined(call, effects, refusal));
    })
}

/// Runs `sending` once the write is counted and on record.
pub async fn send(call: &Call, effects: &Effects, sending: impl Future<Output = Answer>) -> Answer {
    let approved = needs_approval(call, effects);
    let cleared = async {
        // Sending may have been switched off while the question was open.
        if approved {
            admit_mail(call, effects)?;
        }
        charge(call, effects, Charge::Spend).await
    };
    cleared.await.inspect_err(|refusal| audit::refused(call, effects, refusal))?;
    let intent = audit::intend(call, effects, approved).await?;
    let answer = sending.await;
    intent.conclude(&answer);
    answer
}

async fn charge(call: &Call, effects: &Effects, charge: Charge) -> Result<(), Failure> {
    let budgets = guards(call).budgets.iter().filter(|budget| effects.classes.contains(&budget.class));
    let budgets: Vec<_> = budgets.cloned().collect();
    if budgets.is_empty() {
        return Ok(());
    }
    let (directory, account) = (call.settings().paths.state.join("budgets"), call.account().key());
    let count =
        move || budget::charge(&directory, &account, &budgets, jiff::Timestamp::now().as_second(), charge);
    tokio::task::spawn_blocking(count)
        .await
        .map_err(|_| Failure::internal("the budget could not be counted"))?
}

/// Creates an owner-only directory, and keeps other processes out of it while the result lives.
fn lock_directory(directory: &Path) -> io::Result<File> {
    private::directory(directory)?;
    let lock = File::options().create(true).append(true).read(true).open(directory.join("lock"))?;
    lock.lock()?;
    Ok(lock)
}
