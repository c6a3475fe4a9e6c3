//! `files_info` and `files_cleanup`, which look after the first file root.

use anyhow::Result;
use futures_util::FutureExt;
use gatehouse_packer::Access;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Entry, Folder, Scope, cannot, off_thread};
use crate::call::Call;
use crate::catalog::Tool;
use crate::failure::Failure;
use crate::output::Reply;

const INFO: &str = "files_info";
const CLEANUP: &str = "files_cleanup";

/// The directory that cleanup never enters.
const KEEP: &str = "keep";

/// Files that a cleanup names in its result. Its counts cover all.
const MOST_LISTED: usize = 100;

/// Files in the whole tree.
const MAX_FILES: usize = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Maintenance {
    /// Neither tool
    #[default]
    Off,
    /// files_info
    Info,
    /// files_info and files_cleanup
    Full,
}

impl Maintenance {
    pub fn needed_by(tool: &Tool) -> Self {
        match tool.spec.name.as_str() {
            INFO => Self::Info,
            CLEANUP => Self::Full,
            _ => Self::Off,
        }
    }
}

pub fn tools() -> Result<[Tool; 2]> {
    let info_spec = json!({
        "name": INFO,
        "command": "files.info",
        "description": "List the files in the server's exchange directory, oldest first, with their count and size.",
        "args": {"fields": [{"name": "max", "wit": "", "type": "u32", "default": 100, "min": 1, "max": 1000}]},
    });
    let cleanup_spec = json!({
        "name": CLEANUP,
        "command": "files.cleanup",
        "description": "Delete the files in the server's exchange directory that meet every filter given, except \
                        under keep/. It only previews until dry_run is false.",
        "classes": ["delete"],
        "args": {"fields": [
            {"name": "older_than_hours", "wit": "", "type": "f64", "optional": true, "min": 0},
            {"name": "name_contains", "wit": "", "type": "string", "optional": true, "description": "In any case."},
            {"name": "dry_run", "wit": "", "type": "bool", "default": true},
        ]},
    });
    Ok([
        Tool::of_host(info_spec, |call, arguments| off_thread(move || info(&call, &arguments)).boxed())?,
        Tool::of_host(cleanup_spec, |call, arguments| {
            off_thread(move || cleanup(&call, &arguments)).boxed()
        })?,
    ])
}

#[derive(Serialize)]
struct Found {
    /// From the directory, with `/` between names.
    name: String,
    size: u64,
    modified: String,
    #[serde(skip)]
    time: Timestamp,
}

#[derive(Default)]
struct Selection {
    files: Vec<Found>,
    /// The files and folders that were passed over, each with the cause.
    failed: Vec<Value>,
}

fn info(call: &Call, arguments: &Map<String, Value>) -> Result<Reply, Failure> {
    let selection = select(call, |_, _, _| Ok(true))?;
    let most = arguments.get("max").and_then(Value::as_f64).unwrap_or_default();
    Ok(summary(call, selection, most as usize).into())
}

fn cleanup(call: &Call, arguments: &Map<String, Value>) -> Result<Reply, Failure> {
    let previewing = call.settings().dry_run || arguments.get("dry_run") != Some(&Value::Bool(false));
    let hours = arguments.get("older_than_hours").and_then(Value::as_f64);
    let needle = arguments.get("name_contains").and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let now = Timestamp::now();
    let selection = select(call, |folder, entry, path| {
        let kept = path.split_once('/').is_some_and(|(top, _)| top.eq_ignore_ascii_case(KEEP));
        let age_in_hours = now.duration_since(entry.modified).as_secs_f64() / 3600.0;
        let chosen = !kept
            && hours.is_none_or(|hours| age_in_hours > hours)
            && entry.name.to_lowercase().contains(&needle);
        if chosen && !previewing {
            folder
                .place
                .require()?
                .remove_file(&entry.name)
                .map_err(|error| cannot("delete", path, error))?;
        }
        Ok(chosen)
    })?;
    let mut result = summary(call, selection, MOST_LISTED);
    result["dry_run"] = previewing.into();
    Ok(result.into())
}

fn summary(call: &Call, Selection { files, failed }: Selection, most: usize) -> Value {
    let mut summary = json!({
        "path": call.account().files.first_root().to_string_lossy(),
        "count": files.len(),
        "total_size": files.iter().map(|file| file.size).sum::<u64>(),
        "files": files[..most.min(files.len())],
    });
    if files.len() > most {
        summary["truncated"] = true.into();
    }
    if !failed.is_empty() {
        summary["failed"] = failed.into();
    }
    summary
}

/// The files that `choose` takes, oldest first. Links and protected files are never shown to it.
fn select(
    call: &Call,
    mut choose: impl FnMut(&Folder, &Entry, &str) -> Result<bool, Failure>,
) -> Result<Selection, Failure> {
    let mut selection = Selection::default();
    let mut root = Scope::of(call).folder(".", Access::Read)?;
    let entries = root.entries()?;
    selection.walk(call, &mut root, &entries, "", &mut choose)?;
    selection.files.sort_by_key(|file| file.time);
    Ok(selection)
}

impl Selection {
    /// An entry fails alone: an error would hide what a cleanup has deleted so far.
    fn walk(
        &mut self,
        call: &Call,
        folder: &mut Folder,
        entries: &[Entry],
        prefix: &str,
        choose: &mut impl FnMut(&Folder, &Entry, &str) -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        for entry in entries.iter().filter(|entry| entry.refusal.is_none()) {
            self.check_limits(call)?;
            let name = format!("{prefix}{}", entry.name);
            if entry.is_folder {
                let opened = folder.open_folder(&entry.name, false);
                match opened.and_then(|inner| inner.entries().map(|below| (inner, below))) {
                    Ok((mut inner, below)) => {
                        self.walk(call, &mut inner, &below, &format!("{name}/"), choose)?
                    }
                    Err(failure) => self.fail(&name, &failure),
                }
                continue;
            }
            match choose(folder, entry, &name) {
                Ok(true) => {
                    let (size, time) = (entry.size, entry.modified);
                    self.files.push(Found { name, size, modified: format!("{time:.0}"), time });
                }
                Ok(false) => {}
                Err(failure) => self.fail(&name, &failure),
            }
        }
        Ok(())
    }

    fn fail(&mut self, name: &str, failure: &Failure) {
        self.failed.push(json!({"name": name, "error": failure.message}));
    }

    fn check_limits(&self, call: &Call) -> Result<(), Failure> {
        if call.caller.cancelled.is_cancelled() || call.deadline.remaining().is_zero() {
            return Err(Failure::internal("the call has ended"));
        }
        if self.files.len() + self.failed.len() >= MAX_FILES {
            return Err(Failure::usage(format!("the directory holds more than {MAX_FILES} files"))
                .with_hint("Give the server a directory of its own as its first --file-root."));
        }
        Ok(())
    }
}
