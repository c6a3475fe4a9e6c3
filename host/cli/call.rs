//! `gatehouse call`: one tool from a shell, under the same policy as over MCP.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use gatehouse_base::{Image, Progress, without_bom};
use gatehouse_gateway::{Approver, Caller, Door, Listing, Question, SEARCH_TOOL};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::launch::Launch;
use super::signals;
use super::terminal::{confirm, print};

/// What the logs call this client.
const CLIENT: &str = "gatehouse call";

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
        let accounts = launch.accounts(&gateway, false)?;
        if launch.settings.lean && self.tool == SEARCH_TOOL {
            return print(Listing::default().search(&gateway.catalog, &accounts, &arguments)?);
        }
        let door = Door::named(&self.tool).filter(|_| launch.settings.lean);
        let name = door.map_or(Ok(self.tool.clone()), |door| door.open(&mut arguments))?;
        let (tool, account) = accounts.route(&gateway, &name, &mut arguments, Some(CLIENT))?;
        gateway.admit_fence(&account).await?;
        gateway.clone().withdraw_abandoned_links(account.clone()).await;
        let (bar, progress) = progress_bar();
        let caller = Caller {
            cancelled: cancel_on_signal()?,
            progress: Some(progress),
            client: Some(CLIENT.to_owned()),
            approver: approver(),
            door,
            ..Caller::new(account.clone())
        };
        let mut envelope = gateway.call(tool, arguments, caller).await;
        bar.finish_and_clear();
        if !envelope.images.is_empty() {
            let image = |image: &Image| json!({"mimeType": image.mime_type, "data": BASE64_STANDARD.encode(&image.bytes)});
            envelope.json["images"] = envelope.images.iter().map(image).collect();
        }
        match envelope.text {
            Some(text) if envelope.json.is_null() => print(text)?,
            Some(text) => print(format_args!("{text}\nimages: {}", envelope.json["images"]))?,
            None => print(format_args!("{:#}", envelope.json))?,
        };
        account.journal.file_under_owner(&gateway.egress).await;
        Ok(envelope.exit_code.into())
    }

    fn arguments(&self) -> Result<Map<String, Value>> {
        let text = match self.arguments.as_str() {
            "-" => {
                &io::read_to_string(io::stdin()).context("cannot read the arguments from standard input")?
            }
            text => text,
        };
        serde_json::from_str(without_bom(text)).with_context(|| {
            format!(
                "the arguments must be one JSON object, such as '{{\"query\": \"budget\"}}' \
                 (`gatehouse explain {}` lists them)",
                self.tool
            )
        })
    }
}

/// A signal ends the call in good order, so that the result can say whether a change had been sent.
fn cancel_on_signal() -> Result<CancellationToken> {
    let cancelled = signals::stop()?;
    tokio::spawn(async {
        // Whoever presses Ctrl-C twice will not wait for that.
        if tokio::signal::ctrl_c().await.is_ok() && tokio::signal::ctrl_c().await.is_ok() {
            std::process::exit(130);
        }
    });
    Ok(cancelled)
}

/// A bar, and where to send its reports. It is drawn on stderr from the first report on, if that is a terminal.
fn progress_bar() -> (ProgressBar, watch::Sender<Option<Progress>>) {
    let (bar, (sender, mut reports)) = (ProgressBar::no_length(), watch::channel(None));
    let drawn = bar.clone();
    tokio::spawn(async move {
        while reports.changed().await.is_ok() && !drawn.is_finished() {
            let Some(Progress { done, total, message }) = reports.borrow_and_update().clone() else {
                continue;
            };
            let has_total = total.is_some_and(|total| total > 0);
            let template = if has_total { "[{bar:30}] {percent:>3}% {wide_msg}" } else { "{pos} {wide_msg}" };
            let style = ProgressStyle::with_template(template).expect("a fixed template");
            drawn.set_style(style.progress_chars("# "));
            drawn.update(|state| {
                state.set_len(total.unwrap_or_default());
                state.set_pos(done);
            });
            drawn.set_message(message.unwrap_or_default());
        }
    });
    (bar, sender)
}

/// Asks on the terminal. A pipe is not a person, so without one there is nobody to ask.
fn approver() -> Option<Approver> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return None;
    }
    let (approver, mut questions) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Some(Question { text, answer }) = questions.recv().await {
            let agreed = tokio::task::spawn_blocking(move || confirm(&format!("\n{text}\nAllow?"))).await;
            _ = answer.send(matches!(agreed, Ok(Ok(true))));
        }
    });
    Some(approver)
}
