//! The subcommands. A [`CommandLine`] is parsed, a `Launch` resolves its flags, and the subcommand runs.

mod audit;
mod auth;
mod call;
mod changes;
mod demo;
mod explain;
mod holds;
mod launch;
mod list;
mod plugin;
mod review;
mod selftest;
mod serve;
mod setup;
mod show;
mod signals;
mod team;
mod terminal;
mod warm;
mod words;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};
use gatehouse_base::program;
use gatehouse_gateway::temporary;
use gatehouse_server::stdio;
use launch::Launch;

use crate::config::{Flags, Form, GivenFlag};

/// Gmail, Drive, Docs, Sheets and Calendar for an AI agent. With no command, serves MCP on stdio.
#[derive(clap::Parser)]
#[command(
    name = "gatehouse",
    version,
    propagate_version = true,
    max_term_width = 110,
    args_override_self = true
)]
#[command(disable_help_flag = true, disable_help_subcommand = true)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Stand in for the MCP server of gog, another Google CLI: offer only its 27 tools
    Mcp,
    /// Sign in, and manage accounts
    #[command(subcommand)]
    Auth(auth::Command),
    /// Add Gatehouse to an MCP client's config, with the flags given here
    Setup(setup::Command),
    /// Check that the tools work on your account
    Selftest(selftest::Command),
    /// Serve MCP over HTTP, to one person or a team
    Serve(serve::Command),
    /// List or revoke the users of `gatehouse serve --oauth`
    #[command(subcommand)]
    Users(team::UsersCommand),
    /// Run one tool and print its result
    Call(call::Command),
    /// Say whether a tool is offered, why, and what it can reach
    Explain(explain::Command),
    /// Install, trust, write and sign plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Serve the made-up workspace of --demo on 127.0.0.1, so that several processes can share it
    Emulator,
    /// Open a page to approve or deny waiting calls, and to see and undo changes
    Review(review::Command),
    /// List what agents have changed, or show one change in full
    Changes(changes::Changes),
    /// Undo the changes that `changes` lists
    Undo(changes::Undo),
    #[command(flatten)]
    Holds(holds::Command),
    /// Show recent writes and refusals
    Audit(audit::Command),
    /// Show the settings in force
    #[command(subcommand)]
    Config(show::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The short help only names these, so that it fits a screen.
const RARER_COMMANDS: [&str; 8] =
    ["pending", "approve", "deny", "audit", "explain", "users", "emulator", "completions"];

impl CommandLine {
    pub fn from_words(given: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut parser = Self::command();
        let given: Vec<_> = given.into_iter().collect();
        if given.iter().any(|word| word == "-h" || word == "--help") {
            parser = RARER_COMMANDS
                .iter()
                .fold(parser, |parser, name| parser.mut_subcommand(name, |it| it.hide(true)));
            parser = parser.after_help(format!("--help-all also has {}.", RARER_COMMANDS.join(", ")));
        }
        let matches = parser.try_get_matches_from_mut(words::tidy(&parser, given.into_iter()))?;
        let Self { command, mut flags } = Self::from_arg_matches(&matches)?;
        let command =
            command.or_else(|| serve::Command::of_transport(flags.peers.transport?).map(Command::Serve));
        flags.given = parser.get_arguments().filter_map(|arg| GivenFlag::of(arg, &matches)).collect();
        flags.form = match &command {
            Some(Command::Mcp) => Form::Gog,
            Some(Command::Serve(serve)) if serve.team.oauth => Form::Team,
            Some(Command::Serve(_)) => Form::Http,
            _ => Form::Usual,
        };
        Ok(Self { command, flags })
    }
}

pub async fn run(CommandLine { mut command, mut flags }: CommandLine) -> Result<ExitCode> {
    match &mut command {
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut CommandLine::command(), program::name(), &mut script);
            return terminal::print(String::from_utf8(script)?.trim_end());
        }
        Some(Command::Emulator) => return demo::serve(flags.wants_json()).await,
        Some(Command::Undo(command)) => command.take_gates(&mut flags.policy),
        Some(Command::Selftest(command)) => command.permit(&mut flags),
        _ => {}
    }
    let launch = &Launch::new(flags)?;
    let outcome = match &command {
        _ if !launch.flags.compile.is_empty() => warm::compile(&*launch.gateway()?, &launch.flags.compile),
        Some(Command::Serve(command)) if !launch.flags.list_tools => command.run(launch).await,
        None | Some(Command::Mcp | Command::Serve(_) | Command::Completions { .. } | Command::Emulator) => {
            serve_stdio(launch).await
        }
        Some(Command::Users(command)) => command.run(launch).await,
        Some(Command::Setup(command)) => command.run(launch),
        Some(Command::Selftest(command)) => command.run(launch).await,
        Some(Command::Auth(command)) => command.run(launch).await,
        Some(Command::Call(command)) => command.run(launch).await,
        Some(Command::Explain(command)) => command.run(launch).await,
        Some(Command::Plugin(command)) => command.run(launch).await,
        Some(Command::Changes(command)) => command.run(launch).await,
        Some(Command::Undo(command)) => command.run(launch).await,
        Some(Command::Review(command)) => command.run(launch).await,
        Some(Command::Holds(command)) => command.run(launch).await,
        Some(Command::Audit(command)) => command.run(launch),
        Some(Command::Config(command)) => command.run(launch).await,
    };
    temporary::withdraw_all().await;
    outcome
}

async fn serve_stdio(launch: &Launch) -> Result<ExitCode> {
    if launch.flags.list_tools {
        let gateway = launch.gateway()?;
        let list = if launch.settings.lean { list::lean } else { list::tools };
        return list(&gateway.catalog, &launch.accounts(&gateway, true)?, launch.flags.format());
    }
    stdio::serve(launch.server().await?, signals::stop()?).await?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(line: &str) -> Flags {
        let words = ["host"].into_iter().chain(line.split_whitespace());
        CommandLine::from_words(words.map(OsString::from)).unwrap().flags
    }

    #[test]
    fn the_flags_are_consistent() {
        CommandLine::command().debug_assert();
    }

    #[test]
    fn a_list_split_by_the_subcommand_keeps_both_halves() {
        let flags = flags("--select a -a mcp mcp --fields=b");
        assert!(flags.form == Form::Gog);
        assert_eq!((flags.select, flags.account), (vec!["a".into(), "b".into()], Some("mcp".into())));
    }

    #[test]
    fn a_switch_can_be_given_a_value() {
        let flags = flags("--dry-run=true --results-only=false --access-token=t");
        assert!(flags.dry_run && !flags.results_only);
        assert_eq!(
            flags.given.iter().map(|given| (given.flag.clone(), given.shown())).collect::<Vec<_>>(),
            [("--dry-run".into(), "true".into()), ("--access-token".into(), "(hidden)".into())]
        );
    }
}
