//! What a release stored keeps working, and what a later one stored is left alone. See tests/released/README.md.

mod fixture;
mod later;
mod sign_in;
mod state;
mod team;

use std::process::Command;

use gatehouse_harness::Rig;

const ANN: &str = "ann@example.com";
const BO: &str = "bo@example.org";

/// The program with the words of `line` and the fixtures' passwords, and without a token.
fn host(rig: &Rig, line: &str) -> Command {
    let mut command = rig.signed_out(&line.split_whitespace().collect::<Vec<_>>());
    command.env("GATEHOUSE_KEYRING_PASSWORD", "fixture").env("GATEHOUSE_SIGNING_PASSWORD", "fixture");
    command
}
