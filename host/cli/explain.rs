//! `gatehouse explain`: what the policy decides about one tool, and what the tool can reach.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;
use gatehouse_base::with_program_name;
use gatehouse_google::Method;
use gatehouse_policy::{gog, known_tool};
use serde_json::{Value, json};

use super::launch::Launch;
use super::terminal::{print, table};

#[derive(clap::Args)]
pub struct Command {
    /// Any tool's name, whether it is offered or not
    tool: String,
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let gateway = launch.gateway()?;
        let account = launch.accounts(&gateway, false)?.first().clone();
        let policy = &account.policy;
        let tool = known_tool(&gateway.catalog, &self.tool)?;
        let decision = policy.decide(tool);
        let blocked = if decision.is_ok() { gateway.admit_call(&account, tool).await.err() } else { None };
        let methods = |methods: &[&Method]| -> Vec<_> {
            methods.iter().map(|method| format!("{} ({})", method.id, method.class)).collect()
        };
        let gates = tool.may_need.iter().map(|class| match policy.admit_class(tool, *class) {
            Ok(()) => format!("{class}: allowed"),
            Err(refusal) => format!("{class}: {}", refusal.message),
        });
        let arguments = tool.arguments().into_owned().fields.into_iter();
        let arguments =
            arguments.map(|field| if field.required() { field.name + " (required)" } else { field.name });
        let report = json!({
            "tool": tool.spec.name,
            "offered": decision.is_ok(),
            "reason": with_program_name(&decision.unwrap_or_else(|reason| reason)),
            "blocked": blocked.map(|refusal| refusal.message.clone()),
            "in_gog": gog::has(tool),
            "command": tool.spec.command,
            "class": tool.class(),
            "may_need": gates.collect::<Vec<_>>(),
            "methods": methods(&tool.uses),
            "optional_methods": methods(&tool.may_use),
            "web": tool.spec.web.iter().map(|rule| format!("{} {}", rule.method, rule.url)).collect::<Vec<_>>(),
            "scopes": tool.uses.iter().map(|method| method.scope).collect::<BTreeSet<_>>(),
            "arguments": arguments.collect::<Vec<_>>(),
        });
        if launch.flags.wants_json() {
            return print(format_args!("{report:#}"));
        }
        print(table(report.as_object().into_iter().flatten().flat_map(|(key, value)| rows(key, value))))
    }
}

/// One row for each item, with the key beside the first.
fn rows(key: &str, value: &Value) -> Vec<[String; 2]> {
    let items = match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        Value::String(text) => vec![text.as_str()],
        Value::Bool(holds) => vec![if *holds { "yes" } else { "no" }],
        _ => Vec::new(),
    };
    let mut label = key.replace('_', " ");
    items.into_iter().map(|item| [std::mem::take(&mut label), item.to_owned()]).collect()
}
