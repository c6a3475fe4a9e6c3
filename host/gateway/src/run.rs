//! From a call's arguments to its envelope.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::future::BoxFuture;
use gatehouse_auth::Source;
use gatehouse_base::{Answer, Deadline, Exit, Failure, Progress, Provenance, Request, Stop, lock};
use gatehouse_catalog::{Tool, arguments};
use gatehouse_files::{REMOVALS, Scope};
use gatehouse_google::Effects;
use gatehouse_policy::gog;
use gatehouse_sandbox::Host;
use serde_json::{Map, Value, json};
use tokio::sync::OwnedMutexGuard;

use crate::access::Access;
use crate::audit::Decision;
use crate::call::{Call, Caller};
use crate::gateway::Gateway;
use crate::listing::{Hints, Traits};
use crate::output::{Envelope, Projected};
use crate::{stages, tools};

impl Gateway {
    /// Runs `tool`, which the caller's policy offers.
    pub async fn call(
        self: &Arc<Self>,
        tool: &Arc<Tool>,
        mut arguments: Map<String, Value>,
        caller: Caller,
    ) -> Envelope {
        let call = Arc::new(Call::new(self, tool, caller, Provenance::unmark(&mut arguments)));
        let access = Access::begin(call.caller.client.as_deref(), call.caller.peer, &tool.spec.name);
        call.account().journal.note_call(call.caller.run_key());
        let _withdrawal = call.links.guard();
        let opens_files = tool.opens_files(&arguments);
        let outcome = tokio::select! {
            biased;
            () = call.caller.cancelled.cancelled() => {
                Err(call.sender.interrupted(Failure::new(Exit::Cancelled, "the call was cancelled")))
            }
            () = call.sender.deadline.passed() => Err(call.sender.interrupted(timed_out(&call))),
            outcome = run(&call, arguments) => outcome,
        };
        let outcome = outcome.map_err(|failure| call.changes.disclose(failure));
        if let Err(failure) = &outcome
            && failure.is_refusal()
            && !failure.from_third_party
            && !call.refusal_recorded.load(Relaxed)
        {
            call.record_refusal(&Effects::default(), Decision::Refused, failure);
        }
        for warning in call.links.withdraw().await {
            call.note(&warning);
        }
        if opens_files {
            REMOVALS.flush().await;
        }
        if tool.writes() || call.refusal_recorded.load(Relaxed) {
            self.audit.flush().await;
        }
        access.end(outcome.as_ref().map_or_else(|failure| failure.exit.name(), |_| "ok"));
        let mut notes = std::mem::take(&mut *lock(&call.notes));
        let is_direct = matches!(call.account().credentials.source, Source::Direct(..));
        if is_direct && self.options.announces_direct_token && call.sender.usage.used_token.load(Relaxed) {
            notes.insert(0, "Note: Using direct access token".to_owned());
        }
        call.presenter().present(outcome, notes)
    }
}

async fn run(call: &Arc<Call>, arguments: Map<String, Value>) -> Result<Projected, Failure> {
    let (gateway, tool) = (&call.gateway, &call.tool);
    call.caller.door.iter().try_for_each(|door| door.admit_call(tool, &arguments))?;
    let arguments = call.account().policy.lock_arguments(tool, arguments)?;
    let arguments = arguments::check(tool, arguments)?;
    gateway.admit_call(call.account(), tool).await?;
    refuse_stand_in(call)?;
    stages::fence::find_home(call).await;
    let _turn = take_turn(call, &arguments).await;
    let outcome = match tool.plugin() {
        Some(plugin) => gateway.sandbox.run(&gateway.catalog, plugin, tool, call.clone(), &arguments).await,
        None => tools::run(call.clone(), arguments.clone()).await.map_err(Stop::from),
    };
    match outcome {
        Ok(reply) => Ok(gateway.options.output.projection.apply(tool, &arguments, reply)),
        Err(Stop::Failed(failure)) => Err(failure),
        // A refusal comes between requests, so no write is left in doubt.
        Err(Stop::Interrupted(failure)) if failure.is_refusal() => Err(failure),
        Err(Stop::Interrupted(failure)) => Err(call.sender.interrupted(failure)),
        Err(Stop::DryRun { would_send }) => {
            let mut preview = json!({"dry_run": true, "op": gog::operation(tool), "request": arguments});
            if let Some(request) = would_send {
                preview["would_send"] = request;
            }
            let mut decisions = std::mem::take(&mut *lock(&call.fence.decisions));
            decisions.dedup();
            if !decisions.is_empty() {
                preview["fence"] = decisions.into();
            }
            Ok(Projected { reply: preview.into(), key: None })
        }
    }
}

/// A tool that can overwrite would store the stand-in over the text that it stands for.
fn refuse_stand_in(call: &Call) -> Result<(), Failure> {
    let Some(stand_in) = call.provenance.stand_in.filter(|_| Hints::of(&call.tool).destructive) else {
        return Ok(());
    };
    Err(Failure::usage(format!("{stand_in} is not the real text, so it cannot be written back or sent"))
        .with_hint("Nothing was changed. Leave it out, and change only the passages or cells around it."))
}

/// Waits for other calls that could change the item between this one's read and its write.
async fn take_turn(call: &Call, arguments: &Map<String, Value>) -> Vec<OwnedMutexGuard<()>> {
    let Some(argument) = Traits::of(&call.tool).turn_argument() else { return Vec::new() };
    let given = arguments.get(argument).and_then(Value::as_str).unwrap_or_default().trim();
    let in_link = given.split_once("/d/").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    let item = format!("call:{}:{}", call.tool.service, in_link.unwrap_or(given));
    // The call before this one may be waiting for a person.
    let _paused = call.sender.deadline.pause();
    call.account().journal.take_turns([item].into()).await
}

fn timed_out(call: &Call) -> Failure {
    let seconds = call.gateway.options.timeout.as_secs();
    Failure::new(Exit::Timeout, format!("{} timed out after {seconds} s", call.tool.spec.name))
        .with_hint("Ask for less at once, or start the server with a larger --timeout-seconds.")
}

impl Host for Call {
    fn fetch(&self, requests: Vec<Request>) -> BoxFuture<'_, Result<Vec<Answer>, Stop>> {
        Box::pin(stages::fetch::fetch(self, requests))
    }

    fn requests_left(&self) -> usize {
        self.sender.usage.requests_left()
    }

    fn deadline(&self) -> &Deadline {
        &self.sender.deadline
    }

    fn files(&self) -> Arc<Scope> {
        let (policy, state) = (self.caller.account.files.clone(), self.gateway.options.state.clone());
        Scope::new(policy, state, self.tool.writes(), self.is_dry_run())
    }

    fn account(&self) -> Option<String> {
        self.sender.credentials.address()
    }

    fn granted_scopes(&self) -> Option<Vec<String>> {
        self.sender.credentials.granted_scopes()
    }

    fn default_folder(&self) -> Option<String> {
        self.fence.home.get().cloned()
    }

    fn output_size(&self, json: Value) -> usize {
        self.presenter().size(json)
    }

    fn begin_steps(&self) {
        self.in_steps.store(true, Relaxed);
    }

    fn note(&self, line: &str) {
        self.note(line);
    }

    fn report(&self, progress: Progress) {
        self.sender.report(progress);
    }
}
