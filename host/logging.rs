//! Log lines go to stderr, since on stdio stdout carries only protocol, and to files if any are named.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use gatehouse_base::{LogFile, lock, private};
use gatehouse_gateway::ACCESS;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, Registry};

use crate::config::{Var, Variables};

/// What the targets of our lines start with: the program's crate, and each of its libraries.
const OURS: [&str; 2] = ["host", "gatehouse"];

static FILES: Mutex<Vec<Arc<LogFile>>> = Mutex::new(Vec::new());

/// Libraries log URLs and whole messages, so no setting lets anything but our own lines through.
pub fn start(variables: &Variables) -> Result<()> {
    let shared = variables.get(Var::LogLevel).is_some_and(|given| given.name == "RUST_LOG");
    let parse = |text: &str| level(text, shared).context("use off, error, warn, info or debug");
    let level = variables.convert(Var::LogLevel, parse)?.unwrap_or(LevelFilter::WARN);
    let mut layers = vec![lines(LogFile::new(std::io::stderr()), &OURS, level)];
    for (var, target, level) in
        [(Var::LogFile, &OURS[..], level), (Var::AccessLogFile, &[ACCESS], LevelFilter::INFO)]
    {
        let Some((given, path)) = variables.get(var).zip(variables.path(var)?) else { continue };
        let file =
            private::append(&path).with_context(|| format!("{given}: cannot write {}", path.display()))?;
        layers.push(lines(LogFile::new(file), target, level));
    }
    tracing_subscriber::registry().with(layers).init();
    Ok(())
}

/// Writes the lines that still wait.
pub fn finish() {
    lock(&FILES).iter().for_each(|file| file.finish());
}

fn lines(file: LogFile, targets: &[&str], level: LevelFilter) -> Box<dyn Layer<Registry> + Send + Sync> {
    let file = Arc::new(file);
    lock(&FILES).push(file.clone());
    let lines = tracing_subscriber::fmt::layer().with_writer(file).with_target(false);
    lines.with_filter(Targets::new().with_targets(targets.iter().map(|target| (*target, level)))).boxed()
}

/// From a level, Python's name for one, or a `RUST_LOG` list. What a list says of other programs is passed over.
/// In a variable that is `shared` with them, a word that is not a level names a program.
fn level(setting: &str, shared: bool) -> Option<LevelFilter> {
    let (mut general, mut ours) = (LevelFilter::WARN, None);
    let named = |name: &str| match name {
        "warning" => Some(LevelFilter::WARN),
        "critical" | "fatal" => Some(LevelFilter::ERROR),
        name => name.parse().ok(),
    };
    for directive in setting.to_lowercase().split(',').map(str::trim).filter(|it| !it.is_empty()) {
        match directive.split_once('=') {
            None if OURS.contains(&directive) => ours = Some(LevelFilter::TRACE),
            None => general = named(directive).or(shared.then_some(general))?,
            Some((target, name)) if OURS.contains(&target) => ours = Some(named(name)?),
            Some(_) => {}
        }
    }
    Some(ours.unwrap_or(general))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_read_as_either_language_writes_it() {
        for (setting, expected) in [
            ("DEBUG", Some(LevelFilter::DEBUG)),
            ("Warning", Some(LevelFilter::WARN)),
            ("hyper=trace", Some(LevelFilter::WARN)),
            ("gatehouse=error, info,hyper=trace", Some(LevelFilter::ERROR)),
            ("loud", None),
        ] {
            assert_eq!(level(setting, false), expected, "{setting}");
        }
    }

    #[test]
    fn a_bare_name_in_rust_log_is_a_program() {
        assert_eq!(level("my_app", true), Some(LevelFilter::WARN));
        assert_eq!(level("info,my_app", true), Some(LevelFilter::INFO));
        assert_eq!(level("gatehouse", true), Some(LevelFilter::TRACE));
    }
}
