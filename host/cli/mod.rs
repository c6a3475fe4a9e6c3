//! The command line: [`Flags`] are parsed, a [`Launch`] resolves them, and a subcommand runs.

mod bar;
mod call;
mod explain;
mod flags;
mod launch;
mod list;
mod print;
mod selftest;
mod setup;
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

use crate::mcp;

pub async fn run(mut flags: Flags) -> Result<ExitCode> {
    if let Some(Command::Completions { shell }) = flags.command {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Flags::command(), crate::program::name(), &mut script);
        return print(String::from_utf8(script)?.trim_end());
    }
    if let Some(Command::Selftest(command)) = &flags.command {
        command.permit(&mut flags.policy);
    }
    let launch = &Launch::new(flags)?;
    if !launch.flags.compile.is_empty() {
        let gateway = launch.gateway()?;
        return gateway.sandbox.compile(&gateway.catalog, &launch.flags.compile).map(|()| ExitCode::SUCCESS);
    }
    match &launch.flags.command {
        Some(Command::Serve(command)) if !launch.flags.list_tools => command.run(launch).await,
        None | Some(Command::Mcp | Command::Serve(_) | Command::Completions { .. }) => {
            serve_stdio(launch).await
        }
        Some(Command::Users(command)) => command.run(launch).await,
        Some(Command::Setup(command)) => command.run(launch),
        Some(Command::Selftest(command)) => command.run(launch).await,
        Some(Command::Auth(command)) => command.run(launch).await,
        Some(Command::Call(command)) => command.run(launch).await,
        Some(Command::Explain(command)) => command.run(launch),
        Some(Command::Plugin(command)) => command.run(launch).await,
        Some(Command::Audit(command)) => command.run(launch),
        Some(Command::Config(command)) => command.run(launch),
    }
}

async fn serve_stdio(launch: &Launch) -> Result<ExitCode> {
    if launch.flags.list_tools {
        let gateway = launch.gateway()?;
        return list::tools(&gateway.catalog, &launch.accounts(&gateway)?, launch.flags.format());
    }
    mcp::stdio::serve(launch.server()?).await?;
    Ok(ExitCode::SUCCESS)
}
