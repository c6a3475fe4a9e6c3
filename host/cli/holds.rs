//! `gatehouse pending`, `gatehouse approve` and `gatehouse deny`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use gatehouse_base::with_program_name;
use gatehouse_gateway::holds::{Answered, Hold, Holds, Review, State};
use gatehouse_gateway::{Account, Gateway};
use gatehouse_google::visible;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::launch::Launch;
use super::terminal::{confirm, print};
use crate::config::{Settings, origin};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the calls that wait for your approval
    Pending {
        /// Show everything that the call with this id would send
        id: Option<String>,
    },
    /// Show a call that `pending` lists, ask, and send it. This needs a terminal
    Approve { id: String },
    /// Refuse a call that `pending` lists
    Deny { id: String },
}

impl Command {
    pub async fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let (holds, flags) = (Holds::local(&launch.settings.paths.state), &launch.flags);
        let answered = match self {
            Self::Pending { id: None } => return list(&holds, launch).await,
            Self::Pending { id: Some(id) } => return show(&holds.review(id).await?, flags.wants_json()),
            Self::Approve { id } | Self::Deny { id } if flags.dry_run => {
                return show(&holds.review(id).await?, flags.wants_json());
            }
            Self::Deny { id } => holds.deny(id).await?,
            Self::Approve { id } => {
                ensure!(
                    io::stdin().is_terminal() && (flags.policy.force || !flags.no_input),
                    "approving needs a person at a terminal, so nothing was sent; `gatehouse review` approves in a browser"
                );
                let review = holds.review(id).await?;
                if review.hold.state != State::Waiting {
                    return report(&Answered::Already(review.hold), flags.wants_json());
                }
                eprintln!("{}", review.question());
                let (gateway, account) = holder(&launch.settings, &review)?;
                // Long content scrolls the title away.
                if !flags.policy.force && !confirm(&format!("{}\nAllow?", review.hold.titles.join("\n")))? {
                    eprintln!(
                        "{}",
                        with_program_name(&format!(
                            "Not sent. It waits until you run `gatehouse deny {}`.",
                            review.hold.id
                        ))
                    );
                    return Ok(ExitCode::FAILURE);
                }
                let answered = holds.approve(&review, &gateway, account.clone()).await?;
                account.journal.file_under_owner(&gateway.egress).await;
                answered
            }
        };
        report(&answered, flags.wants_json())
    }
}

/// The server that held a call as it would start now, but with the secrets that this process was given.
pub fn holder(own: &Settings, review: &Review) -> Result<(Arc<Gateway>, Arc<Account>)> {
    let build = || {
        let (flags, settings) = origin::restore(&review.origin, own)?;
        let launch = Launch { flags, settings: Arc::new(settings), demo: None };
        let gateway = launch.gateway()?;
        let account = launch.accounts(&gateway, false)?.first().clone();
        anyhow::Ok((gateway, account))
    };
    build().context("nothing was sent, since the settings of the server that held this call no longer work")
}

async fn list(holds: &Holds, launch: &Launch) -> Result<ExitCode> {
    let named = launch.flags.account.as_deref().filter(|account| account.contains('@'));
    let is_wanted = |hold: &Hold| {
        hold.state == State::Waiting
            && named
                .is_none_or(|named| hold.account.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(named)))
    };
    let waiting: Vec<_> = holds.list().await?.into_iter().filter(is_wanted).collect();
    for hold in &waiting {
        if launch.flags.wants_json() {
            // One whose content is damaged is still listed, so that it can be denied.
            print(holds.review(&hold.id).await.map_or_else(|_| summary(hold), |review| whole(&review)))?;
            continue;
        }
        let (account, hours) =
            (hold.account.as_deref().unwrap_or("-"), (hold.expires - Timestamp::now().as_second()) / 3600);
        print(format_args!("{}  {}  {}  expires in {hours} h", hold.id, visible(account), hold.tool))?;
        print(format_args!(
            "  {}\n  Held because {}.\n",
            hold.titles.join("\n  "),
            hold.reasons.join(", and ")
        ))?;
    }
    match (launch.flags.wants_json(), waiting.is_empty()) {
        (true, _) => Ok(ExitCode::SUCCESS),
        (_, true) => print("Nothing waits for you."),
        _ => print(with_program_name(
            "`gatehouse pending ID` shows one in full. Answer with `gatehouse approve ID` or `gatehouse deny ID`.",
        )),
    }
}

fn show(review: &Review, as_json: bool) -> Result<ExitCode> {
    match review.hold.state {
        _ if as_json => print(whole(review)),
        State::Waiting => print(review.question().trim_end()),
        _ => print(outcome(&review.hold)),
    }
}

fn report(answered: &Answered, as_json: bool) -> Result<ExitCode> {
    let (hold, text) = match answered {
        Answered::Now(hold) => (hold, outcome(hold)),
        Answered::Already(hold) => (hold, format!("This answer did nothing. {}", outcome(hold))),
        Answered::Changed(hold) => {
            let again = with_program_name("Run `gatehouse approve ID` again to see it as it is now.")
                .replace("ID", &hold.id);
            (
                hold,
                format!("Not sent: its target, or whom it reaches, has changed since it was held. {again}"),
            )
        }
    };
    let succeeded =
        matches!(answered, Answered::Now(hold) if matches!(hold.state, State::Done | State::Denied));
    if as_json {
        print(summary(hold))?;
    }
    if !succeeded {
        eprintln!("{text}");
        return Ok(ExitCode::FAILURE);
    }
    if as_json { Ok(ExitCode::SUCCESS) } else { print(text) }
}

fn outcome(hold: &Hold) -> String {
    let more =
        hold.outcome.iter().flat_map(|outcome| outcome.lines()).map(|line| format!(" {}", visible(line)));
    format!("{}: {}.{}", hold.id, hold.state.name(), with_program_name(&more.collect::<String>()))
}

fn summary(hold: &Hold) -> Value {
    let time = |seconds| Timestamp::from_second(seconds).unwrap_or_default().to_string();
    json!({
        "id": hold.id, "status": hold.state.name(), "account": hold.account, "client": hold.client, "tool": hold.tool,
        "created": time(hold.created), "expires": time(hold.expires), "summary": hold.titles.join("; "),
        "reasons": hold.reasons, "reaches": hold.reaches, "outcome": hold.outcome,
    })
}

fn whole(review: &Review) -> Value {
    let mut json = summary(&review.hold);
    let requests = review.requests.iter();
    json["requests"] = requests
        .map(|shown| json!({"title": shown.title, "reaches": shown.reaches, "details": shown.details}))
        .collect();
    json
}
