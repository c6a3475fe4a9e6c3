//! From flags and variables to the file policy.

use std::path::PathBuf;

use anyhow::Result;

use super::maintenance::Maintenance;
use super::{FilePolicy, Mode};
use crate::config::{Settings, Var, absolute};

/// Variables that name a file of the host's own, which may lie outside its directories.
const PRIVATE_FILES: [Var; 6] = [
    Var::ServiceAccountPath,
    Var::ApplicationCredentials,
    Var::CredentialsPath,
    Var::TokenPath,
    Var::LogFile,
    Var::AccessLogFile,
];

#[derive(clap::Args)]
#[group(id = "files")]
pub struct Flags {
    /// A directory that tools may read and write; repeat it for more
    #[arg(long, global = true, value_name = "DIR", help_heading = "Local files")]
    file_root: Vec<PathBuf>,
    /// Which local files tools may use [default: roots, or off under `host mcp`]
    #[arg(long, global = true, value_name = "MODE", ignore_case = true)]
    #[arg(help_heading = "Local files", hide_short_help = true)]
    file_access: Option<Mode>,
    /// The tools that look after the first file root [default: off]
    #[arg(long, global = true, value_name = "LEVEL", ignore_case = true)]
    #[arg(help_heading = "Local files", hide_short_help = true)]
    file_maintenance_tools: Option<Maintenance>,
}

impl Flags {
    /// `default` applies unless a mode is set or `--file-root` is given. `protected` adds to the host's own files.
    pub fn policy(
        &self,
        settings: &Settings,
        default: Mode,
        mut protected: Vec<PathBuf>,
    ) -> Result<FilePolicy> {
        let (variables, paths) = (&settings.variables, &settings.paths);
        let mode =
            self.file_access.map_or_else(|| variables.choice(Var::FileAccess), |mode| Ok(Some(mode)))?;
        let mode = mode.unwrap_or(if self.file_root.is_empty() { default } else { Mode::Roots });
        let maintenance = match self.file_maintenance_tools {
            Some(level) => level,
            None => variables.choice(Var::FileMaintenanceTools)?.unwrap_or_default(),
        };
        let roots = match variables.text(Var::FileRoots) {
            Some(list) if self.file_root.is_empty() => {
                std::env::split_paths(&list).filter(|root| !root.as_os_str().is_empty()).collect()
            }
            _ => self.file_root.clone(),
        };
        protected.extend(paths.sensitive.iter().chain([&paths.config, &paths.data, &paths.state]).cloned());
        let named = PRIVATE_FILES.iter().filter_map(|var| variables.text(*var));
        protected.extend(named.map(|text| absolute(&text).unwrap_or_else(|_| text.into())));
        // SQLite keeps recent changes beside its database.
        let database = settings.cache.path.as_ref().map(|path| path.display());
        let beside = |suffix| Some(PathBuf::from(format!("{}{suffix}", database.as_ref()?)));
        protected.extend(["", "-wal", "-shm", "-journal"].into_iter().filter_map(beside));
        protected.extend(variables.text(Var::GcloudConfig).map(PathBuf::from));
        // The usual places hold credentials even when this process has been pointed elsewhere.
        let usual = [dirs::config_dir(), dirs::data_dir(), dirs::home_dir().map(|home| home.join(".config"))];
        let programs = |base: PathBuf| ["gatehouse", "gogcli", "gcloud"].map(|program| base.join(program));
        protected.extend(usual.into_iter().flatten().flat_map(programs));
        protected.extend(std::env::current_exe());
        FilePolicy::new(mode, &roots, &paths.data.join("exchange"), protected, maintenance)
    }
}
