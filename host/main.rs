//! Gatehouse: an MCP server for Gmail, Drive, Docs, Sheets and Calendar.
//!
//! This crate is the command line and the wiring: `config` resolves the settings, and `cli` builds the libraries
//! from them and runs a subcommand. docs/architecture.md has the tour of those.

mod cli;
mod config;
mod logging;

use std::env;
use std::process::ExitCode;

use cli::CommandLine;
use config::Form;
use gatehouse_base::{Failure, with_program_name};
use tokio::runtime::Builder;

fn main() -> ExitCode {
    // Exits with code 2 on a mistake, and with 0 after printing help.
    let line = CommandLine::from_words(env::args_os()).unwrap_or_else(|error| error.exit());
    run(line).unwrap_or_else(|error| {
        eprintln!("{}", with_program_name(&format!("{error:#}")));
        error.downcast_ref::<Failure>().map_or(2, |failure| failure.exit as u8).into()
    })
}

fn run(line: CommandLine) -> anyhow::Result<ExitCode> {
    // One thread serves stdio: handing a small call to another costs more than running it.
    let is_http = matches!(line.flags.form, Form::Http | Form::Team);
    let mut runtime = if is_http { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(cli::run(line));
    // A compilation or a read of stdin may still be under way, and neither is worth waiting for.
    runtime.shutdown_background();
    gatehouse_files::REMOVALS.finish();
    logging::finish();
    outcome
}
