//! `gatehouse serve`, for one person and for a team.

mod clients;
mod company;
mod consent;
mod documents;
mod holds;
mod hosting;
mod members;
mod network;
mod owner;
mod review;
mod sessions;
mod storage;
mod tokens;
mod transports;
mod walk;

use gatehouse_harness::Rig;
use gatehouse_harness::http::Served;

const ANN: &str = "ann@example.com";
const BO: &str = "bo@example.org";

/// A server for one person, on a free port.
fn serve(rig: &Rig, arguments: &[&str], variables: &[(&str, &str)]) -> Served {
    Served::start(rig.command(&[&["serve"], arguments].concat()).env("PORT", "0").envs(variables.to_vec()))
}

fn team(arguments: &[&str]) -> (Rig, Served) {
    let rig = Rig::new();
    let server = Served::start(&mut rig.team(arguments));
    (rig, server)
}
