//! From flags and variables to what is cached, and where.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::{Paths, Var, Variables};

const DEFAULT_TTL_SECONDS: u32 = 1800;

#[derive(clap::Args)]
#[group(id = "caching")]
pub struct Flags {
    /// What to keep of Google's answers [default: memory]
    #[arg(long, global = true, value_name = "MODE", ignore_case = true)]
    #[arg(help_heading = "Installation", hide_short_help = true)]
    cache: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Mode {
    /// Labels, calendars and sheet structure, briefly
    Memory,
    /// Also sheet values, documents and folder listings, in a file
    Disk,
}

#[derive(Clone)]
pub struct Options {
    pub keeps_content: bool,
    /// Without one, content is kept in memory.
    pub path: Option<PathBuf>,
    pub ttl_seconds: u32,
    pub validates: bool,
}

impl Flags {
    pub fn resolve(&self, variables: &Variables, paths: &Paths, demo: bool) -> Result<Options> {
        let mode = self.cache.map_or_else(|| variables.choice(Var::Cache), |mode| Ok(Some(mode)))?;
        let named = variables.text(Var::CacheDbPath);
        let path = match named.as_deref() {
            Some(":memory:") => None,
            Some(_) => variables.path(Var::CacheDbPath)?,
            // The demo shares the cache directory, but its answers do not belong among the user's.
            None if demo => None,
            None => Some(paths.cache.join("answers").join("cache.db")),
        };
        Ok(Options {
            keeps_content: mode.map_or(named.is_some(), |mode| mode == Mode::Disk),
            path,
            ttl_seconds: variables.parse(Var::CacheTtl)?.unwrap_or(DEFAULT_TTL_SECONDS),
            validates: variables.switch(Var::CacheValidate)?.unwrap_or(true),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_stays_out_of_the_usual_file() {
        let variables = Variables::default();
        let has_file = |demo| {
            let paths = Paths::resolve(None, &variables, demo).unwrap();
            Flags { cache: Some(Mode::Disk) }.resolve(&variables, &paths, demo).unwrap().path.is_some()
        };
        assert!(has_file(false) && !has_file(true));
    }
}
