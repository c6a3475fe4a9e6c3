//! `host config show`: each setting that was given, and where.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::{Format, Launch, print, table};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the directories in use, and each setting with its source. Secrets are hidden
    Show,
}

impl Command {
    pub fn run(&self, launch: &Launch) -> Result<ExitCode> {
        let settings = &launch.settings;
        let paths = &settings.paths;
        let mut directories = vec![
            ("config", &paths.config),
            ("data", &paths.data),
            ("cache", &paths.cache),
            ("state", &paths.state),
        ];
        directories
            .extend(paths.gog.iter().flat_map(|gog| [("gog_config", &gog.config), ("gog_data", &gog.data)]));
        let directories =
            directories.into_iter().map(|(name, path)| [name.to_owned(), path.display().to_string()]);
        let flags = launch
            .flags
            .given
            .iter()
            .map(|given| [given.flag.clone(), given.shown(), "command line".to_owned()]);
        let given = flags.chain(settings.variables.describe()).chain(settings.config.describe());
        if launch.flags.format() == Some(Format::Json) {
            let report = json!({
                "directories": directories.map(|[name, path]| (name, path)).collect::<serde_json::Value>(),
                "settings": given
                    .map(|[name, value, source]| json!({"name": name, "value": value, "source": source}))
                    .collect::<Vec<_>>(),
            });
            return print(format_args!("{report:#}"));
        }
        // The value goes last, since it can be a whole policy.
        let given = given.map(|[name, value, source]| [name, source, value]);
        let directories = table([["DIRECTORY", "PATH"].map(String::from)].into_iter().chain(directories));
        let given = table([["SETTING", "FROM", "VALUE"].map(String::from)].into_iter().chain(given));
        print(format_args!("{directories}\n\n{given}"))
    }
}
