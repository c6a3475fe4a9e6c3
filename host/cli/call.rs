//! `host call`: one tool from a shell, under the same policy as over MCP.

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::bar::Bar;
use super::{Launch, print, terminal};
use crate::auth::Accounts;
use crate::call::Caller;
use crate::egress::temporary;
use crate::guard::audit;

#[derive(clap::Args)]
pub struct Command {
    /// A name from --list-tools
    tool: String,
    /// A JSON object, or - to read one from standard input
    #[arg(default_value = "{}")]
    arguments: String,
}

impl Command {
    /// Prints the envelope and exits with its code.
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let gateway = launch.gateway()?;
        let mut arguments = self.arguments()?;
        let (accounts, client) = (Accounts::new(&gateway, false)?, Some("host call".to_owned()));
        let (tool, account) =
            accounts.route(&gateway.catalog, &self.tool, &mut arguments).inspect_err(|refusal| {
                audit::not_offered(&gateway, &accounts, client.clone(), &self.tool, refusal)
            })?;
        temporary::withdraw_abandoned(gateway.clone(), account.clone()).await;
        let (bar, progress) = Bar::start().unzip();
        let caller = Caller {
            account,
            cancelled: cancel_on_interrupt(),
            progress,
            client,
            peer: None,
            approver: terminal::approver(),
        };
        let envelope = gateway.call(tool, arguments, caller).await;
        drop(bar);
        print(format_args!("{:#}", envelope.json))?;
        Ok(envelope.exit_code.into())
    }

    fn arguments(&self) -> Result<Map<String, Value>> {
        let text = match self.arguments.as_str() {
            "-" => {
                &io::read_to_string(io::stdin()).context("cannot read the arguments from standard input")?
            }
            text => text,
        };
        serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(|| {
            format!(
                "the arguments must be one JSON object, such as '{{\"query\": \"budget\"}}' \
                 (`host explain {}` lists them)",
                self.tool
            )
        })
    }
}

/// Ctrl-C ends the call in good order, so that the result can say whether a change had been sent.
fn cancel_on_interrupt() -> CancellationToken {
    let token = CancellationToken::new();
    let cancelled = token.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            cancelled.cancel();
            // Whoever presses it again will not wait for that.
            _ = tokio::signal::ctrl_c().await;
            std::process::exit(130);
        }
    });
    token
}
