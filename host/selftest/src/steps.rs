//! Carries out the steps of a script.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use gatehouse_base::{Provenance, private};
use gatehouse_catalog::Tool;
use gatehouse_gateway::undo::{History, Readmission, Selection};
use gatehouse_gateway::{Account, Caller, Question};
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::cleanup::{CLIENT, Cleaner, is_missing};
use crate::ledger::Ledger;
use crate::pattern::{Comparison, compare};
use crate::report::{Outcome, Report, codes, codes_of};
use crate::script::{Step, Variables, fill};

const SAMPLE: &str = "Grüße 😀 語";

/// The waits for an answer that lags, in milliseconds. They add up to half a minute.
const WAITS: [u64; 7] = [250, 750, 2000, 4000, 7000, 8000, 8000];

const NOT_ALLOWED: &str = "the policy does not allow it";

pub struct Steps<'a> {
    pub cleaner: &'a Cleaner,
    /// The account under the run's guards.
    pub fenced: Arc<Account>,
    /// The same without the fence, for the tools that `created` does not cover.
    pub unfenced: Arc<Account>,
    /// Whether the operator has guards of their own, so that a refusal is no fault.
    pub is_guarded: bool,
    pub address: &'a str,
    /// A run that only reads has none.
    pub ledger: Option<&'a mut Ledger>,
    pub report: &'a mut Report,
    pub stopping: &'a CancellationToken,
}

/// What lasts from step to step.
#[derive(Default)]
struct Memory {
    variables: Variables,
    defaults: Map<String, Value>,
    /// The last write's tool and start, unless it failed.
    written: Option<(String, Timestamp)>,
}

type Verdict = (Outcome, String);

fn skipped(cause: &str) -> Verdict {
    (Outcome::Skipped, cause.to_owned())
}

impl Steps<'_> {
    /// An error is one of the local disk.
    pub async fn run(&mut self, service: &str, steps: Vec<Step>) -> Result<()> {
        let mut memory = Memory::default();
        memory.variables.extend([("me".into(), self.address.into()), ("sample".into(), SAMPLE.into())]);
        for step in steps {
            if self.stopping.is_cancelled() {
                break;
            }
            memory.variables.extend(self.ledger.as_ref().map(|it| ("title".into(), it.next_title().into())));
            match (step.tool.as_str(), &self.ledger) {
                ("with", _) => memory.defaults = step.arguments,
                ("put", Some(ledger)) => put(&ledger.scratch().join("files"), &step, &memory.variables)?,
                _ if step.is("undo") => {
                    let (outcome, cause) = self.undo(&step, &mut memory).await?;
                    let cause = if cause.is_empty() { cause } else { format!("in {service}, {cause}") };
                    self.report.add("undo", outcome, &cause);
                }
                _ => self.step(&step, &mut memory).await?,
            }
        }
        Ok(())
    }

    async fn step(&mut self, step: &Step, memory: &mut Memory) -> Result<()> {
        let (began, checks) = (Timestamp::now(), memory.written.clone().filter(|_| step.is("then")));
        let (outcome, cause) = match &step.excuse {
            Some(excuse) if step.is("skip") => skipped(excuse),
            _ if self.cleaner.usable(&step.tool).await.is_none() => skipped(NOT_ALLOWED),
            _ if step.is("then") && checks.is_none() => skipped("the write before it did not work"),
            _ => self.attempt(step, memory).await?,
        };
        self.report.add(&step.tool, outcome, &cause);
        if let Some((write, _)) = checks.filter(|_| outcome == Outcome::Failed) {
            self.report.add(&write, outcome, &format!("read back by {}, {cause}", step.tool));
        }
        if self.cleaner.gateway.catalog.find(&step.tool).is_some_and(|tool| tool.writes()) {
            memory.written = (outcome == Outcome::Ok).then(|| (step.tool.clone(), began));
        }
        Ok(())
    }

    async fn undo(&mut self, step: &Step, memory: &mut Memory) -> Result<Verdict> {
        let Some((_, since)) = memory.written.take() else {
            return Ok(skipped("there was no write to undo"));
        };
        let undone = async {
            let mut history = History::open(self.cleaner.gateway.clone(), self.unfenced.clone()).await?;
            let plan = history.plan(&Selection { since: Some(since), ..Selection::default() }).await?;
            history.undo(&plan, &Readmission::default()).await
        };
        let cause = match undone.await {
            Ok(report) => match &report.changes[..] {
                [_] if report.all_restored() => return self.attempt(step, memory).await,
                [change] => format!("its result is \"{}\"", change.verdict(false)),
                changes => format!("the journal has {} changes, not 1", changes.len()),
            },
            Err(failure) => codes_of(&failure),
        };
        Ok((Outcome::Failed, cause))
    }

    async fn attempt(&mut self, step: &Step, memory: &mut Memory) -> Result<Verdict> {
        let Some(tool) = self.cleaner.usable(&step.tool).await else { return Ok(skipped(NOT_ALLOWED)) };
        let takes =
            |name: &str| tool.spec.args.iter().flat_map(|args| &args.fields).any(|it| it.name == name);
        let mut arguments = memory.defaults.clone();
        arguments.retain(|name, _| takes(name));
        arguments.extend(step.arguments.clone());
        let filled = [&arguments.into(), &step.expected].map(|value| fill(value, &memory.variables));
        let [Some(Value::Object(arguments)), Some(expected)] = filled else {
            return Ok(skipped(if tool.writes() { "nothing to work on" } else { "nothing to read" }));
        };
        if let Some((kind, ledger)) = step.makes().zip(self.ledger.as_mut()) {
            let Some(item) = self.cleaner.foresee(kind, ledger.next_title(), &arguments).await else {
                return Ok(skipped("the policy does not allow removing what it makes"));
            };
            ledger.record.items.push(item);
            ledger.save()?;
        }
        let mut waits = WAITS.iter().filter(|_| step.is("soon"));
        let (result, Comparison { mut differences, mut captures }) = loop {
            let result = self.call(&tool, arguments.clone()).await;
            let (comparison, error) = (compare(&expected, &result), &result["error"]);
            let may_lag =
                !comparison.differences.is_empty() && (error.is_null() || error["http_status"] == 404);
            let wait = waits.next().filter(|_| may_lag).map(|wait| Duration::from_millis(*wait));
            let Some(wait) = wait else { break (result, comparison) };
            if self.stopping.run_until_cancelled(sleep(wait)).await.is_none() {
                return Ok(skipped("the run was interrupted"));
            }
        };
        let error = &result["error"];
        if !error.is_null() && (expected["error"].is_null() || !differences.is_empty()) {
            return Ok(self.judge(step, error));
        }
        if step.makes().is_some()
            && let Some(difference) = self.claim(&mut captures).await?
        {
            captures.clear();
            differences.push(difference);
        }
        memory.variables.extend(captures);
        Ok(match differences.is_empty() || step.is("may") {
            true => (Outcome::Ok, String::new()),
            false if expected["error"].is_null() => (Outcome::Failed, differences.join(", ")),
            false => (Outcome::Failed, "it worked, where the emulator gives an error".to_owned()),
        })
    }

    fn judge(&self, step: &Step, error: &Value) -> Verdict {
        let is_refusal = error["http_status"].is_null()
            && ["permission_denied", "not_found", "rate_limited"].iter().any(|it| error["category"] == *it);
        match &step.excuse {
            _ if is_refusal && self.is_guarded => skipped(NOT_ALLOWED),
            Some(excuse) if is_refusal || error["http_status"] == 400 => skipped(excuse),
            _ => (Outcome::Failed, codes(error)),
        }
    }

    /// Puts the new item's id on record, or says why not. A wrong id must not lead later steps to something of the
    /// user's, so one that cannot be checked is not used. The cleanup then finds the item by its title.
    async fn claim(&mut self, captures: &mut Vec<(String, Value)>) -> Result<Option<String>> {
        let no_id = Some("the result does not give the new item's id".to_owned());
        let Some(ledger) = self.ledger.as_mut() else { return Ok(no_id) };
        let (item, name, id) = match (ledger.record.items.last_mut(), captures.first()) {
            (Some(item), Some((name, Value::String(id)))) if !id.is_empty() => (item, name, id),
            _ => return Ok(no_id),
        };
        // A new item can take a few seconds to be found by its id.
        let mut waits = WAITS[..4].iter();
        loop {
            match (self.cleaner.is_marked(item, id, &ledger.record.mark).await, waits.next()) {
                (Ok(true), _) => break,
                (Ok(false), _) => return Ok(no_id),
                (Err(failure), Some(wait)) if is_missing(&failure) => {
                    sleep(Duration::from_millis(*wait)).await
                }
                (Err(failure), _) => {
                    return Ok(Some(format!("the new item cannot be read ({})", codes_of(&failure))));
                }
            }
        }
        item.id = Some(id.clone());
        captures.push((format!("{name}_title"), item.title.clone().into()));
        ledger.save()?;
        Ok(None)
    }

    /// The result without its markers, and with the number of its images.
    async fn call(&self, tool: &Arc<Tool>, arguments: Map<String, Value>) -> Value {
        let account = if self.fenced.policy.is_fenced_off(tool) { &self.unfenced } else { &self.fenced };
        // Saying no to every question keeps a call from being held, and sent when the run is over.
        let (approver, mut questions) = mpsc::channel::<Question>(1);
        tokio::spawn(async move {
            while let Some(question) = questions.recv().await {
                _ = question.answer.send(false);
            }
        });
        let (client, approver) = (Some(CLIENT.to_owned()), Some(approver));
        let caller = Caller { client, approver, ..Caller::new(account.clone()) };
        let mut envelope = self.cleaner.gateway.call(tool, arguments, caller).await;
        let Value::Object(mut result) = envelope.json["stdout"].take() else { return json!({}) };
        Provenance::unmark(&mut result);
        result.insert("images".to_owned(), envelope.images.len().into());
        result.into()
    }
}

fn put(directory: &Path, step: &Step, variables: &Variables) -> Result<()> {
    let files = fill(&step.arguments.clone().into(), variables).unwrap_or_default();
    for (name, text) in files.as_object().into_iter().flatten() {
        let path = directory.join(name);
        private::directory(path.parent().unwrap_or(directory))?;
        std::fs::write(path, text.as_str().unwrap_or_default())?;
    }
    Ok(())
}
