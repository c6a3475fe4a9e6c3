//! From flags and variables to the file policy.

use std::path::PathBuf;

use anyhow::Result;
use gatehouse_files::{FilePolicy, Mode};
use gatehouse_policy::FileTools;

use super::flags::{Flags, Form};
use super::settings::Settings;
use super::text_file::absolute;
use super::variables::{Var, flag_or};

/// Variables that name a file of the host's own, which may lie outside its directories.
const PRIVATE_FILES: [Var; 6] = [
    Var::ServiceAccountPath,
    Var::ApplicationCredentials,
    Var::CredentialsPath,
    Var::TokenPath,
    Var::LogFile,
    Var::AccessLogFile,
];

/// The mode unless one is set. gog's server uses no local file, and switching from it widens nothing.
pub fn default_mode(flags: &Flags, settings: &Settings) -> Mode {
    let is_usual = flags.form == Form::Usual && !settings.config.is_inherited("mcp");
    if is_usual || !flags.file_root.is_empty() { Mode::Roots } else { Mode::Off }
}

pub fn policy(flags: &Flags, settings: &Settings) -> Result<(FilePolicy, FileTools)> {
    let Settings { variables, paths, .. } = settings;
    let mode = flag_or(flags.file_access, variables.choice(Var::FileAccess))?;
    let mode = mode.unwrap_or_else(|| default_mode(flags, settings));
    let maintenance = flag_or(flags.file_maintenance_tools, variables.choice(Var::FileMaintenanceTools))?;
    let roots = match variables.text(Var::FileRoots) {
        Some(list) if flags.file_root.is_empty() => {
            std::env::split_paths(&list).filter(|root| !root.as_os_str().is_empty()).collect()
        }
        _ => flags.file_root.clone(),
    };
    let profiles = flags.policy.safety_profile.iter().cloned().chain(variables.texts(Var::SafetyProfile));
    let mut protected: Vec<_> = profiles.map(PathBuf::from).filter(|path| path.is_file()).collect();
    protected.extend(flags.plugins.directories.clone());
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
    let policy = FilePolicy::new(mode, &roots, &paths.data.join("exchange"), protected)?;
    Ok((policy, FileTools { off: mode == Mode::Off, maintenance: maintenance.unwrap_or_default() }))
}
