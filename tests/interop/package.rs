//! Each package, installed from its file outside the checkout, in an empty home and with no network.

#[cfg(unix)]
mod npm;
mod targets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use gatehouse_harness::{Finished, Host, Rig, Value, binary, json};

/// The files that `scripts/package.py` makes of `program`, in the rig's directory `dist`.
fn packaged(rig: &Rig, program: &Path, more: &[&str]) -> [String; 5] {
    let made = Finished::of(packaging(rig).arg("--program").arg(program).args(more)).ok();
    made.lines().map(str::to_owned).collect::<Vec<_>>().try_into().unwrap()
}

fn packaging(rig: &Rig) -> Command {
    let mut python = crate::python();
    python.args(["../../scripts/package.py", "--compression=0", "--output"]).arg(rig.directory("dist"));
    python
}

/// Someone with an empty home, and Python and Node.
struct User(PathBuf);

impl User {
    fn new(rig: &Rig, name: &str) -> Self {
        Self(rig.directory(name))
    }

    fn command(&self, words: &[&str]) -> Command {
        let path = env::var_os("PATH").unwrap();
        let path = [self.0.join(".local/bin"), crate::here().join(".venv/bin")]
            .into_iter()
            .chain(env::split_paths(&path));
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.0).env_clear();
        command.env("HOME", &self.0).env("PATH", env::join_paths(path).unwrap());
        command.envs([("UV_OFFLINE", "1"), ("PIP_NO_INDEX", "1"), ("npm_config_offline", "true")]);
        command.envs([("npm_config_yes", "true"), ("npm_config_ignore_scripts", "true")]);
        command.envs([("npm_config_audit", "false"), ("npm_config_update_notifier", "false")]);
        // Compiling the plugins again for each user would take minutes in a debug build.
        command.env("GATEHOUSE_CACHE_DIR", binary().with_file_name("test-cache"));
        command
    }

    #[track_caller]
    fn run(&self, words: &[&str]) -> String {
        Finished::of(&mut self.command(words)).ok()
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    /// Reads mail and changes a sheet over stdio.
    #[track_caller]
    fn does_the_job(&self, gatehouse: &[&str]) {
        let mut host = Host::start(&mut self.command(&[gatehouse, &["--demo", "--assistant"]].concat()));
        assert!(
            host.call("gmail_search", json!({"query": "is:unread"})).ok().to_string().contains("subject")
        );
        let mut cell =
            json!({"spreadsheet_id": "demo-budget", "range": "H1", "values_json": r#"[["checked"]]"#});
        host.call("sheets_update_range", cell.clone()).ok();
        cell.as_object_mut().unwrap().remove("values_json");
        assert_eq!(host.call("sheets_read_range", cell).ok()["values"], json!([["checked"]]));
        let ended = host.close();
        assert_eq!((ended.code, ended.stdout.as_str()), (0, ""), "{ended:#?}");
    }

    /// The command that a message quotes, once it is known to work in this user's shell.
    #[track_caller]
    fn is_told(&self, gatehouse: &[&str]) -> String {
        let refused = Finished::of(&mut self.command(&[gatehouse, &["plugin", "remove", "tasks"]].concat()));
        refused.fails(2, " plugin list`");
        let quoted = refused.stderr.split('`').find_map(|part| part.strip_suffix(" plugin list")).unwrap();
        assert!(self.run(&["sh", "-c", &format!("{quoted} --version")]).contains(env!("CARGO_PKG_VERSION")));
        quoted.to_owned()
    }

    /// The entry that `setup` writes still starts a server when `cache` is gone.
    #[track_caller]
    fn keeps_a_client_without(&self, gatehouse: &[&str], cache: &str) {
        self.run(&[gatehouse, &["setup", "cursor", "--demo", "--write"]].concat());
        fs::remove_dir_all(self.0.join(cache)).unwrap();
        let entry = self.read(".cursor/mcp.json").parse::<Value>().unwrap()["mcpServers"]["gatehouse"].take();
        let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().unwrap());
        let mut server = self.command(&words.filter_map(Value::as_str).collect::<Vec<_>>());
        assert!(!Host::start(server.env("PATH", "")).tool_names().is_empty());
    }

    #[track_caller]
    fn has_the_licences_in(&self, directory: &str) {
        assert!(self.read(&format!("{directory}/LICENSE")).contains("Apache License"));
        let notices = self.read(&format!("{directory}/THIRD-PARTY-NOTICES.txt"));
        let host = ["\nwasmtime 48.", "(LICENSE-BoringSSL)", "SQLite", "\nThe Rust standard library\n"];
        for part in host.into_iter().chain(["\nmail-parser ", "\nhayro-cmap ", "Adobe"]) {
            assert!(notices.contains(part), "{part}");
        }
        assert!(!notices.contains("\nproptest "), "only tests use it");
    }
}

#[test]
#[ignore = "needs Python, uv and Node"]
fn interop_each_package_does_the_job_for_a_new_user() {
    let rig = Rig::new();
    let [archive, bundle, wheel, tarball, sums] = packaged(&rig, &binary(), &[]);
    let checked =
        Finished::of(Command::new("sha256sum").args(["--check", &sums]).current_dir(rig.directory("dist")));
    assert_eq!(checked.ok().lines().count(), 4);
    from_the_archive(&User::new(&rig, "archive"), &archive);
    from_the_bundle(&User::new(&rig, "bundle"), &bundle);
    from_the_wheel(&User::new(&rig, "wheel"), &wheel);
    from_the_npm_package(&User::new(&rig, "npm"), &tarball);
}

fn from_the_archive(user: &User, archive: &str) {
    user.run(&["tar", "--extract", "--strip-components=1", "--file", archive]);
    user.has_the_licences_in(".");
    user.does_the_job(&[user.0.join("gatehouse").to_str().unwrap()]);
}

fn from_the_bundle(user: &User, bundle: &str) {
    let mcpb = crate::here().join("node_modules/.bin/mcpb");
    user.run(&[mcpb.to_str().unwrap(), "unpack", bundle, "bundle"]);
    user.run(&[mcpb.to_str().unwrap(), "validate", "bundle/manifest.json"]);
    user.has_the_licences_in("bundle");
    let manifest: Value = user.read("bundle/manifest.json").parse().unwrap();
    assert_eq!(manifest["user_config"]["allow_write"]["default"], false);
    assert_eq!(manifest["privacy_policies"][0], "https://policies.google.com/privacy");
    let config = &manifest["server"]["mcp_config"];
    user.run(&["chmod", "-x", "bundle/gatehouse"]);
    for (writes, assists) in [(false, false), (true, false), (false, true)] {
        let filled = |word: &Value| {
            let word =
                word.as_str().unwrap().replace("${__dirname}", user.0.join("bundle").to_str().unwrap());
            word.replace("${user_config.allow_write}", &writes.to_string())
                .replace("${user_config.assistant}", &assists.to_string())
        };
        let words = [&config["command"]].into_iter().chain(config["args"].as_array().unwrap());
        let words: Vec<_> = words.map(filled).collect();
        // Which tools are offered shows only in the whole list.
        let mut words: Vec<_> = words.iter().map(String::as_str).filter(|word| *word != "--lean").collect();
        let tools = Host::start(&mut user.command(&words)).tool_names();
        let offered = ["google_authenticate", "docs_write", "gmail_send_message", "held_status"]
            .map(|name| tools.contains(&name.into()));
        assert_eq!(offered, [true, writes || assists, assists, assists]);
        if assists {
            words.retain(|word| *word != "--assistant=true");
            user.does_the_job(&words);
        }
    }
}

fn from_the_wheel(user: &User, wheel: &str) {
    let uvx = ["uvx", "--from", wheel, "gatehouse"];
    user.does_the_job(&uvx);
    assert_ne!(user.is_told(&uvx), "gatehouse");
    let dist = Path::new(wheel).parent().unwrap().to_str().unwrap();
    user.keeps_a_client_without(&["uvx", "--find-links", dist, &registered("pypi")], ".cache/uv");

    user.run(&["pip", "install", "--prefix", ".local", wheel]);
    user.does_the_job(&["gatehouse"]);
    assert_eq!(user.is_told(&["gatehouse"]), "gatehouse");
    let about = user.run(&["find", ".local", "-name", "*.dist-info"]);
    user.has_the_licences_in(&format!("{}/licenses", about.trim()));
    let mark = format!("mcp-name: {} ", server()["name"].as_str().unwrap());
    assert!(user.read(&format!("{}/METADATA", about.trim())).contains(&mark));
}

fn from_the_npm_package(user: &User, tarball: &str) {
    let npx = ["npx", &format!("file:{tarball}")];
    user.does_the_job(&npx);
    assert_ne!(user.is_told(&npx), "gatehouse");
    user.keeps_a_client_without(&npx, ".npm/_npx");

    user.run(&["npm", "install", "--global", "--prefix", ".local", tarball]);
    assert_eq!(user.is_told(&["gatehouse"]), "gatehouse");
    let package = format!(".local/lib/node_modules/{}", registered("npm"));
    user.has_the_licences_in(&package);
    assert_eq!(
        user.read(&format!("{package}/package.json")).parse::<Value>().unwrap()["mcpName"],
        server()["name"]
    );
}

fn server() -> Value {
    include_str!("../../server.json").parse().unwrap()
}

/// The name under which `server.json` says that this registry has the package.
fn registered(registry: &str) -> String {
    let server = server();
    let package = server["packages"].as_array().unwrap().iter().find(|it| it["registryType"] == registry);
    package.unwrap()["identifier"].as_str().unwrap().to_owned()
}
