//! Local files: the policy, the handles, large transfers and temporary links.

mod folders;
mod links;
mod maintenance;
mod policy;
mod saving;
mod transfers;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gatehouse_harness::emulator::drive::Content;
use gatehouse_harness::{Host, Outcome, Rig, json, plugins};

/// A rig whose hosts load the probe and have `root` as their file root.
struct Desk {
    rig: Rig,
    root: PathBuf,
}

impl Desk {
    fn new() -> Self {
        let rig = Rig::new();
        let root = rig.directory("root").canonicalize().unwrap();
        Self { rig, root }
    }

    /// Without the root.
    fn command(&self, arguments: &[&str]) -> Command {
        self.rig.command(&self.rig.loading(&plugins::probe(), &[&["--allow-write"], arguments].concat()))
    }

    fn start(&self, arguments: &[&str]) -> Host {
        Host::start(self.command(arguments).arg("--file-root").arg(&self.root))
    }

    /// Puts a file in Drive and gives its id.
    fn in_drive(&self, content: &[u8]) -> String {
        self.rig.google.with_account(|me| me.drive.add("remote", Content::Blob(content.into())).id.clone())
    }

    /// The content of each file in Drive that has this name.
    fn uploaded(&self, name: &str) -> Vec<Vec<u8>> {
        self.rig.google.with_account(|me| {
            let files = me.drive.files.iter().filter(|file| file.name == name);
            files.map(|file| file.blob().unwrap().bytes().to_vec()).collect()
        })
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }
}

fn upload(host: &mut Host, path: impl AsRef<Path>) -> Outcome {
    host.call("probe_upload", json!({"path": path.as_ref()}))
}

fn download(host: &mut Host, file_id: &str, path: impl AsRef<Path>) -> Outcome {
    host.call("probe_download", json!({"file_id": file_id, "dest_path": path.as_ref()}))
}

/// Sorted, hidden ones included.
fn names(directory: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    let mut names: Vec<_> = fs::read_dir(directory).unwrap().map(name).collect();
    names.sort();
    names
}
