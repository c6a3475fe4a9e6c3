//! Whether writes are journalled, for how long, and within how many bytes.

use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use gatehouse_gateway::journal::{JournalOptions, Limits};
use jiff::{Span, SpanRelativeTo};

use super::flags::{Flags, Form};
use super::settings::Settings;
use super::sign_in;
use super::variables::Var;

pub const DEFAULT_KEEP: &str = "7d";
pub const DEFAULT_SIZE: &str = "1GiB";

pub fn options(flags: &Flags, settings: &Settings) -> Result<JournalOptions> {
    let Settings { variables, config, .. } = settings;
    // The text in force, and the name of its source.
    let given = |flag: &Option<String>, var, key: &str| match flag {
        Some(text) => Ok((text.clone(), format!("--{}", key.replace('_', "-")))),
        None => config.unless_given(variables.get(var), key),
    };
    let (text, source) = given(&flags.undo_keep, Var::UndoKeep, "undo_keep")?;
    let keep = duration(if text.is_empty() { DEFAULT_KEEP } else { text.trim() })
        .with_context(|| format!("{source} cannot be {text:?}: use a time such as 12h or 30d"))?;
    let (text, source) = given(&flags.undo_max_size, Var::UndoMaxSize, "undo_max_size")?;
    let size = if text.is_empty() { DEFAULT_SIZE } else { text.trim() }.parse::<ByteSize>().ok();
    let max_bytes = size.map(|size| size.0).filter(|bytes| *bytes > 0);
    let max_bytes = max_bytes
        .with_context(|| format!("{source} cannot be {text:?}: use a size such as 500MB or 2GiB"))?;
    let is_off = flags.no_undo || variables.switch(Var::NoUndo)?.or(config.get("no_undo")?) == Some(true);
    Ok(JournalOptions {
        records: !is_off,
        limits: Limits { keep, max_bytes },
        many_runs: matches!(flags.form, Form::Http | Form::Team),
        secrets: if settings.demo { None } else { Some(sign_in::store(settings)?) },
    })
}

fn duration(text: &str) -> Option<Duration> {
    let length = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    length.try_into().ok().filter(|length: &Duration| length.as_secs() > 0)
}
