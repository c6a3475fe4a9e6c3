//! A folder of `tests/released`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gatehouse_harness::emulator::oauth::{CLIENT_ID, CLIENT_SECRET};
use gatehouse_harness::{Rig, Value};

pub struct Fixture(pub &'static str);

impl Fixture {
    pub fn path(&self, name: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(self.0).join(name)
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Copies a file into a `directory` of the rig.
    pub fn place(&self, rig: &Rig, name: &str, directory: &str) -> PathBuf {
        rig.write(&format!("{directory}/{name}"), fs::read(self.path(name)).unwrap())
    }

    /// Has the emulator accept the refresh tokens that it gave out when the fixture was written.
    pub fn restore_google(&self, rig: &Rig) {
        for grant in self.json("google.json").as_array().unwrap() {
            let [token, email, scope] =
                ["refresh_token", "email", "scope"].map(|key| grant[key].as_str().unwrap());
            rig.google.accept_refresh_token(token, email, &scope.split(' ').collect::<Vec<_>>());
        }
    }

    /// A team server with the fixture's keys, and the address and OAuth client that it had.
    pub fn team(&self, rig: &Rig, line: &str) -> Command {
        let keys = self.json("keys.json");
        let mut command = rig.signed_out(&line.split(' ').collect::<Vec<_>>());
        command.envs([("BASE_URL", "http://localhost:8000"), ("PORT", "0")]);
        command.envs([("GOOGLE_CLIENT_ID", CLIENT_ID), ("GOOGLE_CLIENT_SECRET", CLIENT_SECRET)]);
        if !rig.home().join("data/team/keys.json").exists() {
            command.env("JWT_SECRET", keys["jwt_secret"].as_str().unwrap());
            command.env("STORAGE_ENCRYPTION_KEY", keys["storage_encryption_key"].as_str().unwrap());
        }
        command
    }
}
