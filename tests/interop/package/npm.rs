//! The npm package's launcher. A shell stands in for the program, since it can report what it is sent.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;

use gatehouse_harness::{Finished, Page, Rig, Site, Value, json};

use super::targets::windows_program;
use super::{User, packaged, packaging, registered};

#[test]
#[ignore = "needs Python and Node"]
fn interop_the_npm_launcher_passes_on_signals_and_exit_codes_and_leaves_no_orphan() {
    let rig = Rig::new();
    let (user, [.., tarball, _]) = (User::new(&rig, "user"), packaged(&rig, Path::new("/bin/sh"), &[]));
    user.run(&["npm", "install", "--global", "--prefix", ".local", &tarball]);
    let npx = ["npx", &format!("file:{tarball}")];
    let said = Finished::of(user.command(&npx).args(["-c", r#"echo "$0"; echo b >&2; exit 7"#, "a  $b '"]));
    assert_eq!((said.code, said.stdout.as_str(), said.stderr.as_str()), (7, "a  $b '\n", "b\n"));
    assert_eq!(user.command(&["gatehouse", "-c", "kill -TERM $$"]).status().unwrap().signal(), Some(15));

    let launcher = &["gatehouse"][..];
    for (start, signal) in [(launcher, "INT"), (launcher, "TERM"), (launcher, "HUP"), (&npx, "TERM")] {
        // It ends by itself if the signal never comes.
        let script =
            format!("trap 'echo stopped; exit 9' {signal}; echo up; for _ in $(seq 300); do sleep 0.1; done");
        let mut command = user.command(start);
        command.args(["-c", &script]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut text).unwrap();
        user.run(&["sh", "-c", &format!("kill -{signal} {}", child.id())]);
        // The output ends only when every process that holds it has.
        output.read_to_string(&mut text).unwrap();
        assert_eq!(text, "up\nstopped\n", "{start:?} {signal}");
        assert!(child.wait().unwrap().code() == Some(9) || start == npx);
    }
}

#[test]
#[ignore = "needs Python and Node"]
fn interop_one_npm_name_installs_only_this_platforms_program() {
    let rig = Rig::new();
    let user = User::new(&rig, "user");
    Finished::of(packaging(&rig).arg("--npm-index")).fails(1, "put each platform's npm package there first");
    let [.., ours, _] = packaged(&rig, Path::new("/bin/sh"), &[]);
    let [.., windows, _] = packaged(&rig, &windows_program(&rig), &["--target=x86_64-pc-windows-msvc"]);
    let index = Finished::of(packaging(&rig).arg("--npm-index")).ok().lines().next().unwrap().to_owned();

    let files = Site::start(|visit| Page::Body(200, fs::read(&visit.target).unwrap()));
    let name = registered("npm");
    let mut listing = json!({"name": name, "dist-tags": {"latest": env!("CARGO_PKG_VERSION")}});
    for file in [&ours, &windows, &index] {
        let mut manifest: Value = user.run(&["tar", "-xOf", file, "package/package.json"]).parse().unwrap();
        manifest["dist"] = json!({"tarball": format!("{}{file}", files.url)});
        listing["versions"][manifest["version"].as_str().unwrap()] = manifest.clone();
    }
    let registry = Site::start(move |_| Page::Body(200, listing.to_string().into()));
    let online = |words: &[&str]| {
        let mut command = user.command(words);
        Finished::of(command.env_remove("npm_config_offline").env("npm_config_registry", &registry.url))
    };

    assert_eq!(online(&["npx", &name, "-c", "echo started"]).ok(), "started\n");
    online(&["npm", "install", "--global", "--prefix", ".local", &name]).ok();
    assert_eq!(user.run(&["gatehouse", "-c", "echo installed"]), "installed\n");
    assert!(files.visits().iter().all(|visit| visit.target != windows));
    online(&["npm", "install", "--prefix", "bare", "--omit=optional", &name]).ok();
    online(&["bare/node_modules/.bin/gatehouse"]).fails(1, "no program for linux-");
}
