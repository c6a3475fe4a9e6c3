//! Software that we did not write agrees with us. `.ci/run` installs it and runs these tests.

mod approval;
#[path = "../shipping/blocks.rs"]
mod blocks;
mod calendar;
mod clients;
mod conformance;
mod drive;
#[path = "../shipping/stored/fixture.rs"]
mod fixture;
mod gmail;
mod google_client;
mod keyring;
mod nginx;
mod postgres;
mod replicas;
mod review;
mod samples;
mod sign_in;
mod team;
mod vercel;
#[path = "../http/walk.rs"]
mod walk;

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

/// For a program that must be told its port.
fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn here() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop"))
}
mod package;
mod plugins;
