//! Software that we did not write agrees with us. `.ci/run` installs it and runs these tests.

mod approval;
mod calendar;
mod clients;
mod drive;
mod gmail;
mod google_client;
mod keyring;
mod sign_in;
mod vercel;

use std::path::Path;
use std::process::Command;

/// Node in this directory, able to run TypeScript.
fn node() -> Command {
    let mut node = Command::new("node");
    node.current_dir(here()).args(["--import", "tsx"]);
    node
}

/// The Python that has requirements.txt installed, in this directory.
fn python() -> Command {
    let mut python = Command::new(here().join(".venv/bin/python"));
    python.current_dir(here());
    python
}

fn here() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop"))
}
mod plugins;
