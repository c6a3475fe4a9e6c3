//! The stages between a permitted request and the wire: classes, budgets and the audit log.

use gatehouse_base::{Failure, off_thread};
use gatehouse_google::{Effects, Sharing};
use gatehouse_packer::Class;
use gatehouse_policy::{Budget, Guards};
use jiff::Timestamp;

use super::admit::Admitted;
use super::approve;
use crate::audit::{Decision, Intent};
use crate::budget::{self, Charge};
use crate::call::Call;
use crate::reader::Reader;

fn guards(call: &Call) -> &Guards {
    call.account().policy.guards()
}

/// Whether it matters who exactly a request of these classes reaches.
pub fn needs_reach(call: &Call, effects: &Effects) -> bool {
    guards(call).limits_reach()
        || approve::is_needed(call, effects)
        || (effects.sharing == Sharing::Possible && guards(call).watches(Class::Share))
}

/// Holds the classes that a request really has against the policy.
pub async fn admit_classes(call: &Call, effects: &Effects) -> Result<(), Failure> {
    effects.classes.iter().try_for_each(|class| call.account().policy.admit_class(&call.tool, *class))?;
    if let Some(door) = call.caller.door {
        effects.classes.iter().try_for_each(|class| door.admit_class(*class))?;
    }
    if effects.mails { call.gateway.admit_mail(call.account(), &call.tool).await } else { Ok(()) }
}

/// Reads how many items a thread, folder, label or calendar holds, if a guard depends on that.
pub async fn count_items(call: &Call, request: &Admitted, effects: &mut Effects) -> Result<(), Failure> {
    if let Admitted::Google(write) = request
        && !request.is_read()
        && (guards(call).assistant || !applying(&guards(call).item_budgets, effects).is_empty())
        && let Some(items) = (write.method.api().count_items)(&Reader(&call.sender), write).await?
    {
        effects.items = items.max(1);
    }
    Ok(())
}

/// Nobody should be asked about a request that could not go anyway.
pub async fn check_budgets(call: &Call, effects: &Effects) -> Result<(), Failure> {
    if approve::is_needed(call, effects) { charge(call, effects, Charge::Check).await } else { Ok(()) }
}

/// A malformed read is only a mistake. Any other request that is stopped goes on record.
pub fn record_refusal(call: &Call, effects: &Effects, refusal: &Failure) {
    if (effects.classes.contains(&Class::Write) || refusal.is_refusal()) && !effects.is_on_record {
        call.record_refusal(effects, Decision::Refused, refusal);
    }
}

/// Counts a write and puts it on record. The caller then makes it and concludes the record.
pub async fn count_and_record(call: &Call, effects: &Effects) -> Result<Intent, Failure> {
    let approved = effects.approved;
    let cleared = async {
        // Sending may have been switched off while the question was open.
        if approved && effects.mails {
            call.gateway.admit_mail(call.account(), &call.tool).await?;
        }
        charge(call, effects, Charge::Spend).await
    };
    if let Err(refusal) = cleared.await {
        call.record_refusal(effects, Decision::Refused, &refusal);
        return Err(refusal);
    }
    call.recorder().intend(effects, approved).await
}

/// A request that one kind of budget refuses spends none of the other.
async fn charge(call: &Call, effects: &Effects, charge: Charge) -> Result<(), Failure> {
    let [for_requests, for_items] =
        [&guards(call).budgets, &guards(call).item_budgets].map(|budgets| applying(budgets, effects));
    if for_requests.is_empty() && for_items.is_empty() {
        return Ok(());
    }
    let (state, account, items) =
        (call.gateway.options.state.clone(), call.account().credentials.key(), effects.items);
    off_thread(move || {
        let now = || Timestamp::now().as_second();
        let charge_items = |charge| {
            budget::charge(&state.join("item-budgets"), &account, &for_items, (now(), items), charge)
        };
        charge_items(Charge::Check)?;
        budget::charge(&state.join("budgets"), &account, &for_requests, now(), charge)?;
        if charge == Charge::Spend { charge_items(charge) } else { Ok(()) }
    })
    .await
}

fn applying(budgets: &[Budget], effects: &Effects) -> Vec<Budget> {
    budgets.iter().filter(|budget| effects.counts_as(budget.class)).cloned().collect()
}
