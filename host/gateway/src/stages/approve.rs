//! Gets a person's yes for the requests that need one: at once if they can be asked, or else by holding the call.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::future::try_join_all;
use gatehouse_base::Failure;
use gatehouse_google::{Description, Effects};
use gatehouse_packer::{Class, digest};
use gatehouse_policy::{HELD_TOOL, assistant};
use serde_json::json;

use super::admit::Admitted;
use super::recipients;
use crate::approval::Verdict;
use crate::audit::Decision;
use crate::call::Call;
use crate::holds::frozen::{Frozen, MAX_UPLOAD_BYTES};
use crate::holds::{Content, Hold, Origin};

/// A request that has passed the stages that decide.
pub type Cleared = (Admitted, Effects);

/// A dry run sends nothing, so it asks nobody.
pub fn is_needed(call: &Call, effects: &Effects) -> bool {
    !call.is_dry_run()
        && !call
            .account()
            .policy
            .guards()
            .reasons_to_ask(&call.gateway.catalog, &call.tool, effects)
            .is_empty()
}

/// Why a person must agree to a list of requests, if they must.
pub fn reasons<'a>(call: &Call, list: impl Iterator<Item = &'a Effects>) -> Vec<String> {
    let (guards, mut reasons) = (call.account().policy.guards(), Vec::new());
    if !guards.asks() {
        return reasons;
    }
    let mut items = call.unasked_items.load(Relaxed);
    for effects in list {
        // One yes covers the reads from Google of a tool that is confirmed by name.
        if effects.classes.contains(&Class::Write) {
            items = items.saturating_add(effects.items);
        } else if effects.unbounded.is_empty() && call.was_approved.load(Relaxed) {
            continue;
        }
        reasons.extend(guards.reasons_to_ask(&call.gateway.catalog, &call.tool, effects));
    }
    call.unasked_items.store(items, Relaxed);
    reasons.extend(assistant::too_many(items).filter(|_| guards.assistant));
    let mut seen = HashSet::new();
    reasons.retain(|reason| seen.insert(reason.clone()));
    if call.is_dry_run() && !reasons.is_empty() {
        call.note(&format!(
            "Outside a dry run this would wait for the user, because {}.",
            reasons.join(", and ")
        ));
        reasons.clear();
    }
    reasons
}

/// Asks once for a whole list. Anything but a yes ends the call, so that a plugin cannot ask until it is a yes.
pub async fn obtain(call: &Call, list: &mut [Result<Cleared, Failure>]) -> Result<(), Failure> {
    let reasons = reasons(call, list.iter().flatten().map(|(_, effects)| effects));
    if reasons.is_empty() {
        return Ok(());
    }
    let refused = list.iter().find_map(|checked| checked.as_ref().err().cloned());
    let cleared = list.iter_mut().flatten();
    let mut asked: Vec<_> =
        cleared.filter(|(request, effects)| !request.is_read() || is_needed(call, effects)).collect();
    let shown =
        try_join_all(asked.iter_mut().map(|(request, effects)| describe(call, request, effects))).await?;
    let (decision, failure) = match ask(call, &reasons, &shown).await {
        Verdict::Yes => {
            for (_, effects) in asked {
                effects.approved = true;
            }
            return Ok(());
        }
        Verdict::No(why, next) => (Decision::Declined, not_approved(call, why, next)),
        Verdict::Unanswered(why) => match obstacle(call, &asked) {
            Some(obstacle) => {
                (Decision::Declined, cannot_hold(call, &format!("{why}, and {obstacle}"), &reasons))
            }
            // Holding the rest would hide from the model that a part can never go.
            None => match refused {
                Some(refusal) => return Err(refusal),
                None => match hold(call, &mut asked, reasons, shown).await {
                    Ok(hold) => (Decision::Held, held(call, &hold)),
                    Err(failure) => (Decision::Refused, failure),
                },
            },
        },
    };
    for (_, effects) in asked {
        call.record_refusal(effects, decision, &failure);
    }
    Err(failure)
}

/// For the rest of a list that passed unasked, once its first write has turned out to need a yes.
pub async fn obtain_after_all(call: &Call, rest: &mut [Result<Cleared, Failure>]) -> Result<(), Failure> {
    // Its items have been counted already.
    call.unasked_items.store(0, Relaxed);
    obtain(call, rest).await
}

/// For a change that is no request, and so cannot be held.
pub async fn obtain_now(call: &Call, list: &mut [Effects], shown: Description) -> Result<(), Failure> {
    let reasons = reasons(call, list.iter());
    if reasons.is_empty() {
        return Ok(());
    }
    let failure = match ask(call, &reasons, &[shown]).await {
        Verdict::Yes => {
            for effects in list {
                effects.approved = true;
            }
            return Ok(());
        }
        Verdict::No(why, next) => not_approved(call, why, next),
        Verdict::Unanswered(why) => cannot_hold(call, why, &reasons),
    };
    for effects in list {
        call.record_refusal(effects, Decision::Declined, &failure);
    }
    Err(failure)
}

async fn ask(call: &Call, reasons: &[String], shown: &[Description]) -> Verdict {
    let verdict = call.gateway.waiting.ask(call.caller.approver.as_ref(), &call.sender, reasons, shown).await;
    if matches!(verdict, Verdict::Yes) {
        call.was_approved.store(true, Relaxed);
        call.unasked_items.store(0, Relaxed);
    }
    verdict
}

pub async fn describe(
    call: &Call,
    request: &mut Admitted,
    effects: &Effects,
) -> Result<Description, Failure> {
    let request = match request {
        Admitted::Google(request) => return request.method.api().describe(request, effects, call).await,
        Admitted::Web(request) => request,
    };
    let site = request.url.host_str().unwrap_or_default();
    let mut shown = Description {
        title: format!("Send a {} request to {site}", request.method),
        ..Description::of(effects)
    };
    shown.details.push(("Address".to_owned(), request.url.to_string()));
    shown.details.extend(request.headers());
    shown.details.extend(
        request.body().map(|body| ("Content".to_owned(), String::from_utf8_lossy(body).into_owned())),
    );
    shown.identity = digest(json!([shown.title, shown.details]).to_string().as_bytes());
    Ok(shown)
}

/// Only a call's last requests can outlive it.
fn obstacle(call: &Call, asked: &[&mut Cleared]) -> Option<&'static str> {
    let step = "it cannot be held, since the tool needs its answer to go on";
    if call.in_steps.load(Relaxed) || call.tool.takes_folder() {
        return Some(step);
    }
    asked.iter().find_map(|(request, _)| match request {
        _ if request.is_read() => Some(step),
        Admitted::Google(request) if request.temporary => Some(step),
        Admitted::Google(request)
            if request.media.as_ref().is_some_and(|media| media.size() > MAX_UPLOAD_BYTES) =>
        {
            Some("an upload of more than 40 MiB cannot be held")
        }
        _ => None,
    })
}

async fn hold(
    call: &Call,
    asked: &mut [&mut Cleared],
    reasons: Vec<String>,
    shown: Vec<Description>,
) -> Result<Hold, Failure> {
    let mut requests = Vec::new();
    for (request, _) in asked {
        requests.push(match request {
            Admitted::Google(request) => Frozen::of_google(request).await?,
            Admitted::Web(request) => Frozen::of_web(request),
        });
    }
    let account = call.account();
    let origin = Origin {
        account: account.credentials.source.proven_address(),
        ..call.gateway.options.origin.clone()
    };
    let draft = Hold {
        account: recipients::own_address(call).await?,
        client: call.caller.stored_name(),
        tool: call.tool.spec.name.clone(),
        audited: !account.policy.guards().unaudited,
        ..Hold::default()
    };
    account.holds.add(draft, reasons, Content { id: String::new(), origin, requests, shown }).await
}

fn held(call: &Call, Hold { id, reasons, .. }: &Hold) -> Failure {
    let policy = &call.account().policy;
    let outcome = match policy.offers_newer_tools() {
        true => format!(" {HELD_TOOL} gives the outcome."),
        false => String::new(),
    };
    let place = match &call.account().holds.review_url {
        Some(url) => format!("at {url}"),
        None => format!("with `gatehouse review` or `gatehouse approve {id}`"),
    };
    let mut failure = Failure::refused(format!("held, not done: {id} waits for the user, because {}", reasons.join(", and ")))
        .with_hint(format!(
            "It is not approved yet, so it was not sent. Do not repeat it or try another way: go on with other work, and tell the user \
             that they can answer within a day {place}.{outcome}"
        ));
    failure.resource = Some(("held_call".to_owned(), id.clone()));
    failure.details = Some(json!({"held": true, "id": id}));
    failure
}

fn cannot_hold(call: &Call, why: &str, reasons: &[String]) -> Failure {
    let next = format!(
        "It needs a yes because {}. Do it in calls of one write each, such as creating a file empty and then filling it, or have the user run it with `gatehouse call` on a terminal.",
        reasons.join(", and ")
    );
    not_approved(call, why, &next)
}

fn not_approved(call: &Call, why: &str, next: &str) -> Failure {
    let earlier = if call.sender.usage.has_written() { " Earlier changes of this call stay." } else { "" };
    Failure::refused(format!("the request was not approved: {why}"))
        .with_hint(format!("It was not sent.{earlier} {next}"))
}
