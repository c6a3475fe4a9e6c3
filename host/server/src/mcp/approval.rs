//! Carries the gateway's questions to the client, in either form of MCP elicitation.
//!
//! Before protocol 2026-07-28 the server sends a request of its own. From then on it answers `input_required`
//! and the client calls again, so the running call is parked in between and nothing is run twice.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gatehouse_base::{Failure, Progress, lock, unguessable};
use gatehouse_catalog::Tool;
use gatehouse_gateway::{Caller, Decision, Envelope, Gateway, Question};
use gatehouse_google::Effects;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, InputRequest,
    InputRequiredResult,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::result::result;

use super::question;

/// The key of our one input request.
const INPUT: &str = "approval";

/// Calls that wait for their client to come back, by account and handle. The gateway bounds and expires them.
#[derive(Default)]
pub struct Parked(Mutex<HashMap<(String, String), Paused>>);

/// A call, and where it awaits its answer.
type Paused = (Running, oneshot::Sender<bool>);

/// A call that can outlive the MCP request that began it.
struct Running {
    tool: Arc<Tool>,
    arguments: Map<String, Value>,
    task: JoinHandle<Envelope>,
    questions: mpsc::Receiver<Question>,
    progress: watch::Receiver<Option<Progress>>,
    cancelled: CancellationToken,
}

/// Runs `tool`, or resumes it if `request` carries a handle.
pub async fn call(
    gateway: &Arc<Gateway>,
    parked: &Parked,
    tool: &Arc<Tool>,
    request: CallToolRequestParams,
    caller: Caller,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let arguments = request.arguments.unwrap_or_default();
    let can_ask = || {
        let elicitation = context.client_capabilities().and_then(|able| able.elicitation);
        elicitation.is_some_and(|able| able.supports_form())
    };
    let running = match request.request_state {
        Some(handle) => match parked.take(caller.account.credentials.key(), handle, tool, &arguments) {
            Ok((running, answer)) => {
                let inputs = request.input_responses.unwrap_or_default();
                _ = answer.send(inputs.get(INPUT).is_some_and(is_yes));
                running
            }
            Err(refusal) => {
                let recorder = gateway.recorder(&caller.account, tool, caller.client.as_deref());
                recorder.stopped(&Effects::default(), Decision::Refused, &refusal);
                return Err(ErrorData::invalid_params(refusal.to_string(), None));
            }
        },
        None if caller.account.policy.guards().asks() && can_ask() => {
            Running::start(gateway, tool, arguments, &caller)
        }
        None => return Ok(result(gateway.call(tool, arguments, caller).await).into()),
    };
    running.follow(parked, &caller, context).await
}

impl Running {
    fn start(
        gateway: &Arc<Gateway>,
        tool: &Arc<Tool>,
        arguments: Map<String, Value>,
        caller: &Caller,
    ) -> Self {
        let (approver, questions) = mpsc::channel(1);
        let (reports, progress) = watch::channel(None);
        let caller = Caller {
            progress: Some(reports),
            client: caller.client.clone(),
            app: caller.app.clone(),
            peer: caller.peer,
            door: caller.door,
            approver: Some(approver),
            ..Caller::new(caller.account.clone())
        };
        let cancelled = caller.cancelled.clone();
        let (gateway, its_tool, its_arguments) = (gateway.clone(), tool.clone(), arguments.clone());
        let task = tokio::spawn(async move { gateway.call(&its_tool, its_arguments, caller).await });
        Self { tool: tool.clone(), arguments, task, questions, progress, cancelled }
    }

    /// Serves one MCP request: until the call ends, or has to be parked.
    async fn follow(
        mut self,
        parked: &Parked,
        caller: &Caller,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let cancel_if_abandoned = self.cancelled.clone().drop_guard();
        loop {
            tokio::select! {
                ended = &mut self.task => {
                    let envelope = ended.map_err(|_| ErrorData::internal_error("the call failed unexpectedly", None))?;
                    return Ok(result(envelope).into());
                }
                () = caller.cancelled.cancelled(), if !self.cancelled.is_cancelled() => self.cancelled.cancel(),
                Ok(()) = self.progress.changed() => {
                    if let Some(reports) = &caller.progress { reports.send_replace(self.progress.borrow().clone()); }
                }
                Some(Question { text, mut answer }) = self.questions.recv() => {
                    if context.protocol_version().is_some_and(|version| !version.has_initialize()) {
                        cancel_if_abandoned.disarm();
                        let inputs = [(INPUT.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form(text))))];
                        let handle = parked.add(caller.account.credentials.key(), self, answer);
                        return Ok(InputRequiredResult::new(Some(inputs.into()), Some(handle)).into());
                    }
                    let given_up = caller.cancelled.run_until_cancelled(answer.closed());
                    if let Some(said) = question::ask(&context.peer, form(text), given_up).await {
                        _ = answer.send(is_yes(&said));
                    }
                }
            }
        }
    }
}

impl Parked {
    fn add(&self, account: String, running: Running, answer: oneshot::Sender<bool>) -> String {
        let handle = unguessable();
        let mut parked = lock(&self.0);
        parked.retain(|_, (_, answer)| !answer.is_closed());
        parked.insert((account, handle.clone()), (running, answer));
        handle
    }

    /// A handle works once. With another tool or other arguments it is spent, and the parked call hears no.
    fn take(
        &self,
        account: String,
        handle: String,
        tool: &Arc<Tool>,
        arguments: &Map<String, Value>,
    ) -> Result<Paused, Failure> {
        let problem = match lock(&self.0).remove(&(account, handle)) {
            Some(parked) if Arc::ptr_eq(&parked.0.tool, tool) && parked.0.arguments == *arguments => {
                return Ok(parked);
            }
            Some(_) => "the approval was asked for another tool or other arguments",
            None => "this requestState is unknown, used or expired",
        };
        Err(Failure::refused(format!("{problem}, so nothing was done; call again without it")))
    }
}

/// Some clients accept a form with no fields unseen, so this one has a box to tick.
fn form(message: String) -> ElicitRequestParams {
    let schema = json!({
        "type": "object",
        "properties": {"approve": {"type": "boolean", "title": "Allow this once", "default": false}},
        "required": ["approve"],
    });
    let requested_schema = serde_json::from_value(schema).expect("a valid elicitation schema");
    ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema }
}

fn is_yes(result: &Value) -> bool {
    result["action"] == "accept" && result["content"]["approve"] == true
}
