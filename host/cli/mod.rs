//! The command line: [`Flags`] are parsed, a [`Launch`] resolves them, and a subcommand runs.

mod bar;
mod call;
mod explain;
mod flags;
mod launch;
mod list;
mod print;
mod show;
mod terminal;
mod words;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use flags::Command;
pub use flags::{Flags, Format};
pub use launch::Launch;
pub use print::{print, table};

use crate::auth::Accounts;
use crate::egress::temporary;
use crate::mcp;

pub async fn run(flags: Flags) -> Result<ExitCode> {
    if let Some(Command::Completions { shell }) = flags.command {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Flags::command(), "host", &mut script);
        return print(String::from_utf8(script)?.trim_end());
    }
    let launch = &Launch::new(flags)?;
    match &launch.flags.command {
        None | Some(Command::Mcp | Command::Completions { .. }) => serve_stdio(launch).await,
        Some(Command::Auth(command)) => command.run(launch).await,
        Some(Command::Call(command)) => command.run(launch).await,
        Some(Command::Explain(command)) => command.run(launch),
        Some(Command::Plugin(command)) => command.run(launch).await,
        Some(Command::Audit(command)) => command.run(launch),
        Some(Command::Config(command)) => command.run(launch),
    }
}

async fn serve_stdio(launch: &Launch) -> Result<ExitCode> {
    let gateway = launch.gateway()?;
    let accounts = Accounts::new(&gateway, !launch.flags.is_gog_form())?;
    if launch.flags.list_tools {
        return list::tools(&gateway.catalog, &accounts, launch.flags.format());
    }
    accounts.admit_server(&gateway.catalog)?;
    for account in accounts.iter() {
        tokio::spawn(temporary::withdraw_abandoned(gateway.clone(), account.clone()));
    }
    mcp::stdio::serve(mcp::Server { gateway, accounts }).await?;
    Ok(ExitCode::SUCCESS)
}
