//! Gatehouse: an MCP server for Gmail, Drive, Docs, Sheets and Calendar. docs/architecture.md has the tour.

mod auth;
mod cache;
mod call;
mod catalog;
mod cli;
mod config;
mod egress;
mod failure;
mod files;
mod google;
mod guard;
mod logging;
mod mcp;
mod output;
mod plugin;
mod policy;
mod private;
mod program;
mod sandbox;
mod serve;
mod team;

use std::process::ExitCode;

use failure::Failure;
use tokio::runtime::Builder;

fn main() -> ExitCode {
    let flags = cli::Flags::from_command_line();
    run(flags).unwrap_or_else(|error| {
        eprintln!("{}", program::spoken(&format!("{error:#}")));
        error.downcast_ref::<Failure>().map_or(2, |failure| failure.exit as u8).into()
    })
}

fn run(flags: cli::Flags) -> anyhow::Result<ExitCode> {
    // One thread serves stdio: handing a small call to another costs more than running it.
    let mut runtime =
        if flags.http().is_some() { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(cli::run(flags));
    // A compilation or a read of stdin may still be under way, and neither is worth waiting for.
    runtime.shutdown_background();
    outcome
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
