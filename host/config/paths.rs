//! Where our files live, and where gog keeps its own. Nothing here creates a directory.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::peers::GogPaths;
use super::variables::{Var, Variables, flag_or};

/// Stands for the home of a user who has none. What needs a file then fails, or does without, on its own.
const NO_HOME: &str = "/nonexistent";

#[derive(Clone)]
pub struct Paths {
    /// The one directory that the operator gave for all of these, if any.
    pub home: Option<PathBuf>,
    /// `config.json` and `.env`.
    pub config: PathBuf,
    /// Credentials.
    pub data: PathBuf,
    /// Installed plugins and the trust store.
    pub plugins: PathBuf,
    /// The copy of this program that `setup` keeps when `uvx` or `npx` runs it.
    pub programs: PathBuf,
    /// What can be deleted at any time.
    pub cache: PathBuf,
    /// Logs, and records that must survive a restart.
    pub state: PathBuf,
    /// We read these and never write them. The demo has none.
    pub gog: Option<GogPaths>,
    /// The user's real directories, ours and gog's, even in the demo.
    pub sensitive: Vec<PathBuf>,
}

impl Paths {
    /// `home_flag` is also gog's home, as it is on gog's command line.
    pub fn resolve(home_flag: Option<&Path>, variables: &Variables, demo: bool) -> Result<Self> {
        let home_or = |var| flag_or(home_flag.map(Path::to_owned), variables.path(var));
        let locate = |var, home: &Option<PathBuf>, name: &str, default: Option<PathBuf>| {
            let in_home = home.as_ref().map(|home| home.join(name));
            anyhow::Ok(variables.path(var)?.or(in_home).or(default))
        };
        let home = home_or(Var::Home)?;
        let ours = |var, name, default| {
            anyhow::Ok(locate(var, &home, name, default)?.unwrap_or_else(|| Path::new(NO_HOME).join(name)))
        };
        let config = ours(Var::ConfigDir, "config", platform(dirs::config_dir(), "config"))?;
        let data = ours(Var::DataDir, "data", platform(dirs::data_dir(), "data"))?;
        let cache = ours(Var::CacheDir, "cache", platform(dirs::cache_dir(), "cache"))?;
        let state =
            ours(Var::StateDir, "state", platform(dirs::state_dir().or_else(dirs::data_dir), "state"))?;

        let gog_home = home_or(Var::GogHome)?;
        let gog = GogPaths::locate(
            locate(Var::GogConfigDir, &gog_home, "config", None)?,
            locate(Var::GogDataDir, &gog_home, "data", None)?,
        );

        let mut sensitive = vec![config.clone(), data.clone(), cache.clone(), state.clone()];
        sensitive.extend(gog.iter().flat_map(|gog| [gog.config.clone(), gog.data.clone()]));
        let (plugins, programs) = (data.join("plugins"), data.join("bin"));
        if !demo {
            return Ok(Self { home, config, data, plugins, programs, cache, state, gog, sensitive });
        }
        // The demo shares only the program and the plugins, installed and compiled.
        let in_cache = dirs::cache_dir().map_or(NO_HOME.into(), |cache| cache.join("gatehouse-demo"));
        let demo = home.as_ref().map_or(in_cache, |home| home.join("demo"));
        let [config, data, state] = ["config", "data", "state"].map(|name| demo.join(name));
        Ok(Self { home, config, data, plugins, programs, cache, state, gog: None, sensitive })
    }
}

/// macOS and Windows have one place for several kinds of file, so there each kind gets a directory.
fn platform(base: Option<PathBuf>, kind: &str) -> Option<PathBuf> {
    let ours = base?.join("gatehouse");
    Some(if cfg!(any(windows, target_os = "macos")) { ours.join(kind) } else { ours })
}
