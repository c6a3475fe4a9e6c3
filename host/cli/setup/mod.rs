//! `gatehouse setup CLIENT`: an MCP client's entry for this program, with the flags on this command line.

mod clients;
mod environment;
mod merge;

use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use clients::Client;
use gatehouse_base::{private, program};
use gatehouse_gateway::{Gateway, Listing};
use merge::{Entry, Syntax};

use super::launch::Launch;
use super::terminal::print;
use crate::config::GivenFlag;

/// Flags whose value is a path, which a client would resolve in a directory of its own choosing.
const PATH_FLAGS: [&str; 3] = ["--plugins", "--file-root", "--safety-profile"];

/// Flags that choose what a command prints. With the first, the server would exit at once.
const PRINTING_FLAGS: [&str; 3] = ["--list-tools", "--format", "--json"];

#[derive(clap::Args)]
#[group(skip)]
pub struct Command {
    #[arg(value_name = "CLIENT")]
    program: Client,
    /// Write the entry into the client's config file, after a backup. Otherwise it is only printed
    #[arg(long)]
    write: bool,
    /// The client's config file, if it is not in the usual place
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Command {
    pub fn run(&self, launch: &Launch) -> Result<ExitCode> {
        // A mistake in the flags should show here, not as a server that fails to start.
        let gateway = launch.gateway()?;
        let (entry, syntax) = (entry(launch)?, self.program.syntax());
        let file = self.file.clone().or_else(|| self.program.file());
        let file = file.context("cannot find your home directory; name the client's file with --file")?;
        if !self.write {
            eprintln!("This belongs in {}. --write puts it there.", file.display());
            let (text, args) = syntax.merge("", &entry)?;
            warn(self.program, &args, launch, &gateway);
            return print(text.trim_end());
        }
        let (backup, args) =
            write(&file, syntax, &entry).with_context(|| format!("{} is unchanged", file.display()))?;
        warn(self.program, &args, launch, &gateway);
        let kept = backup.map(|backup| format!(" The old file is {}.", backup.display())).unwrap_or_default();
        print(format_args!("Gatehouse is in {}.{kept} Restart the client.", file.display()))
    }
}

fn entry(launch: &Launch) -> Result<Entry> {
    let mut args = Vec::new();
    for given in launch.flags.given.iter().filter(|given| !PRINTING_FLAGS.contains(&given.flag.as_str())) {
        let GivenFlag { flag, values } = given;
        ensure!(
            !given.is_secret(),
            "{flag} would be stored in clear text; use `gatehouse auth login` instead"
        );
        if values.is_empty() {
            args.push(flag.clone());
        }
        for value in values {
            let is_path = PATH_FLAGS.contains(&flag.as_str()) && Path::new(value).exists();
            args.extend([flag.clone(), if is_path { text(path::absolute(value)?)? } else { value.clone() }]);
        }
    }
    let (env, forwarded) = (environment::to_store(launch), environment::to_forward());
    Ok(Entry { command: text(lasting_path(launch)?)?, args, env, forwarded })
}

/// A path to this program that will still lead to it when the client starts it.
fn lasting_path(launch: &Launch) -> Result<PathBuf> {
    if !program::is_cached(&env::current_exe()?) {
        return Ok(program::path()?);
    }
    let directory = &launch.settings.paths.programs;
    let copy = program::copy_into(directory)
        .with_context(|| format!("cannot copy this program from its cache to {}", directory.display()))?;
    eprintln!(
        "This program is in a cache that may be emptied, so the entry uses a copy, {}. \
         To upgrade it, run `setup` from the newer package.",
        copy.display()
    );
    Ok(copy)
}

/// Tells of what would not work in this client with these `args`.
fn warn(client: Client, args: &[String], launch: &Launch, gateway: &Gateway) {
    let has = |flag: &str| args.iter().any(|arg| arg == flag);
    // Credentials may be set up later, and without them there is no list to count.
    let listed = launch.accounts(gateway, true).map_or(0, |accounts| match has("--lean") {
        true => Listing::default().lean(&gateway.catalog, &accounts).len(),
        false => accounts.offered(&gateway.catalog).count(),
    });
    if let Some(cap) = client.tool_cap().filter(|cap| listed > *cap) {
        eprintln!(
            "Warning: these flags list {listed} tools, and this client is reported to take {cap} from all its servers \
             together. Shorten the list with --lean, --services or --allow-tool."
        );
    }
    if client == Client::ClaudeDesktop && has("--confirm") {
        eprintln!(
            "Warning: Claude Desktop cannot show the questions of --confirm, so those calls will be held for you."
        );
    }
}

fn text(path: PathBuf) -> Result<String> {
    path.to_str().map(str::to_owned).with_context(|| format!("{} is not valid Unicode", path.display()))
}

/// Gives the path of the backup, if one was needed, and the entry's arguments.
fn write(file: &Path, syntax: Syntax, entry: &Entry) -> Result<(Option<PathBuf>, Vec<String>)> {
    let old = match fs::read_to_string(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(file.parent().unwrap_or(Path::new("")))?;
            let (new, args) = syntax.merge("", entry)?;
            private::write(file, new.as_bytes())?;
            return Ok((None, args));
        }
        old => old?,
    };
    let (new, args) = syntax.merge(&old, entry)?;
    if new == old {
        return Ok((None, args));
    }
    let mut names = (1_u32..).map(|number| file.with_added_extension(format!("backup-{number}")));
    let backup = names.find(|name| !name.exists()).context("there is no free name for a backup")?;
    private::write(&backup, old.as_bytes())?;
    // The file may be a link into someone's dotfiles, and should stay one.
    private::write(&file.canonicalize()?, new.as_bytes())?;
    Ok((Some(backup), args))
}
