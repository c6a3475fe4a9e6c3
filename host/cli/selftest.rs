//! `gatehouse selftest`: real tools against the user's own account, with a report that is safe to share.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::BoxFuture;
use gatehouse_base::with_program_name;
use gatehouse_gateway::{Account, Caller, Gateway};
use gatehouse_google::APIS;
use gatehouse_google::trial::{Runner, TITLE, Trial};
use serde_json::{Value, json};

use super::launch::Launch;
use super::terminal::{print, table};

#[derive(clap::Args)]
#[group(skip)]
pub struct Command {
    /// Also create, check and remove a draft, a document, a spreadsheet and an event
    #[arg(long)]
    write: bool,
}

struct Run {
    gateway: Arc<Gateway>,
    account: Arc<Account>,
    /// Tool, outcome and cause. Google's messages can name people and files, so only its codes are kept.
    steps: Vec<[String; 3]>,
}

impl Command {
    /// Opens what the test needs and no more. A configured policy is still the ceiling.
    pub fn permit(&self, flags: &mut gatehouse_policy::Flags) {
        (flags.allow_write, flags.allow_gmail_delete) = (self.write, self.write);
        (flags.allow_delete, flags.force) = (self.write, self.write);
        (flags.allow_gmail_send, flags.allow_share, flags.allow_notify) = (false, false, false);
    }

    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let gateway = launch.gateway()?;
        let mut run =
            Run { account: launch.accounts(&gateway, false)?.first().clone(), gateway, steps: Vec::new() };
        for api in APIS {
            if run.gateway.catalog.switched_off(api.service).is_none() {
                (api.selftest)(Trial { runner: &mut run, writes: self.write }).await;
            }
        }
        run.report(launch.flags.wants_json())
    }
}

impl Runner for Run {
    fn run<'a>(&'a mut self, tool: &'a str, arguments: Value, expected: &'a str) -> BoxFuture<'a, Value> {
        Box::pin(async move {
            let result = self.call(tool, arguments).await;
            if !result.is_null() && !result.to_string().contains(expected) {
                self.steps.pop();
                self.record(tool, "failed", "what was written did not come back");
            }
            result
        })
    }

    fn skip(&mut self, tool: &str, cause: &str) {
        self.record(tool, "skipped", cause);
    }
}

impl Run {
    /// The result, or null if there was none.
    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let Ok(tool) = self.account.policy.find(&self.gateway.catalog, name).cloned() else {
            self.record(name, "skipped", "the policy does not offer it");
            return Value::Null;
        };
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let mut envelope = self.gateway.call(&tool, arguments, Caller::new(self.account.clone())).await;
        let stdout = envelope.json["stdout"].take();
        if envelope.exit_code == 0 {
            self.record(name, "ok", "");
            return stdout;
        }
        let codes = ["category", "http_status", "upstream_reason"].map(|key| &stdout["error"][key]);
        let codes: Vec<_> = codes.iter().filter(|code| !code.is_null()).map(ToString::to_string).collect();
        self.record(name, "failed", &codes.join(" ").replace('"', ""));
        Value::Null
    }

    fn record(&mut self, tool: &str, outcome: &str, cause: &str) {
        self.steps.push([tool, outcome, cause].map(str::to_owned));
    }

    fn report(self, as_json: bool) -> Result<ExitCode> {
        let any = |outcome| self.steps.iter().any(|step| step[1] == outcome);
        let passed = any("ok") && !any("failed");
        let program = format!("Gatehouse {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
        if as_json {
            let step = |[tool, outcome, cause]: &[String; 3]| json!({"tool": tool, "outcome": outcome, "cause": cause});
            let steps: Vec<_> = self.steps.iter().map(step).collect();
            print(format_args!("{:#}", json!({"program": program, "passed": passed, "steps": steps})))?;
        } else {
            print(format_args!("{program}\n{}", table(self.steps)))?;
        }
        if passed {
            return Ok(ExitCode::SUCCESS);
        }
        let advice = format!(
            "`gatehouse auth doctor --check` explains a sign-in problem, and --write needs `gatehouse auth login --allow-write`. \
             Anything titled {TITLE:?} that is left over can be deleted."
        );
        eprintln!("{}", with_program_name(&advice));
        Ok(ExitCode::FAILURE)
    }
}
